import numpy as np
import pytest

import rockfall
from rockfall import shapes

GLASS = {"density": 2500, "young_modulus": 1e7, "poisson_ratio": 0.25}
WEIGHT = 2500 * 4 / 3 * np.pi * 0.01**3 * 9.81


def test_a_column_gives_its_stress_and_its_load_on_each_triangle(tmp_path):
    cell = {"axes": "xz", "low": [0, 0, 0], "high": [0.1, 0, 0.1]}
    world = rockfall.World(contact_model="hertz", dt=1e-4, periodic=cell, backend="cpu")
    square = [[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]
    floor = world.add(shapes.mesh(square, [[0, 1, 2], [0, 2, 3]]), type="static", wear_coefficient=0, **GLASS)
    world.add(shapes.sphere(0.01), position=[[0.02, 0.01, 0.04], [0.02, 0.03, 0.04]], **GLASS)
    world.step(1000)

    loads = world.triangle_loads(floor)
    assert list(loads.areas) == [2, 2]
    assert sorted(loads.normal_impulses) == pytest.approx([0, 2 * WEIGHT * 0.1], rel=1e-3)
    bulk = world.bulk_state([0, 0, 0], [0.1, 0.04, 0.1])
    assert (bulk.bodies, bulk.coordination) == (2, 1.5)
    assert bulk.stress[1, 1] == pytest.approx(WEIGHT / 0.1**2, rel=0.01)
    rockfall.VtkSeries(world, tmp_path / "run.pvd", contacts=True).add_frame()
    assert 'NumberOfLines="2"' in next(tmp_path.glob("*/contacts_*.vtp")).read_text()


def test_grains_bond_when_they_are_told_to():
    world = rockfall.World(contact_model="hertz", dt=2e-5, backend="cpu")
    cement = {**GLASS, "bond": {"tensile_strength": 1e6}}
    floor = world.add(shapes.plane(), type="kinematic", motion=[{"type": "translate", "velocity": [0, 1, 0]}], **cement)
    grain = world.add(shapes.sphere(0.01), position=[0, 0.011, 0], **cement)
    world.step(80)
    assert list(world.contacts().bonded) == [False]
    world.bond(floor + grain)
    world.step()
    assert list(world.contacts().bonded) == [True]
