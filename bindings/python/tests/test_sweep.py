import os
import signal
from functools import partial

import numpy as np
import pytest
from conftest import TETRAHEDRON

import rockfall

GRID = {"materials.stone.friction": np.array([0.2, 0.4, -1]), "bodies.rock.velocity": [[2, 0, 0], [3, 0, 0]]}


def slide(world):
    return {"x": world.positions[1, 0], "mass": world.properties().masses[1:]}


def test_each_row_is_a_run_and_a_failure_is_a_row(scene_file):
    table = rockfall.sweep(scene_file, GRID, seconds=2, measure=slide, backend="cpu")
    assert table.columns == [*GRID, "x", "mass", "state_hash", "error"]
    speeds, frictions = np.array([2, 3, 2, 3]), np.sqrt(0.5 * np.array([0.2, 0.2, 0.4, 0.4]))
    assert np.allclose(table["x"][:4], speeds**2 / (2 * frictions * 9.81), rtol=0.03)
    assert np.isnan(table["x"][4:]).all() and "materials.stone.friction" in table[5]["error"]
    assert not table["error"][:4].any()


def test_a_run_is_the_one_that_load_gives(scene_file):
    for scene, grid, direct in [
        (scene_file, {"settings.dt": [0.01]}, {"dt": 0.01}),
        ("small", {"bodies": [12], "settings.sleep": [False]}, {"bodies": 12, "sleep": False}),
    ]:
        world = rockfall.load(scene, backend="cpu", **direct)
        world.step(20)
        assert rockfall.sweep(scene, grid, steps=20, backend="cpu")[0]["state_hash"] == world.state_hash


def test_a_function_makes_the_scene():
    def scene(height):
        return {"bodies": [{"shape": rockfall.shapes.sphere(1 / height), "position": [0, height, 0]}]}

    table = rockfall.sweep(
        scene, {"height": range(3)}, measure=lambda world: {"y": world.positions[0, 1]}, backend="cpu"
    )
    assert table[0]["error"].startswith("ZeroDivisionError") and list(table["y"][1:]) == [1, 2]


def test_an_interrupted_sweep_goes_on_and_notices_a_changed_mesh(scene_file, tmp_path):
    calls = []

    def measure(world):
        calls.append(world)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return slide(world)

    def run():
        return rockfall.sweep(scene_file, GRID, steps=5, measure=measure, store=tmp_path / "runs", backend="cpu")

    with pytest.raises(KeyboardInterrupt):
        run()
    table = run()
    assert len(calls) == 5 and table == run() and len(calls) == 5
    assert table == rockfall.sweep(scene_file, GRID, steps=5, measure=slide, backend="cpu")
    next((tmp_path / "runs").iterdir()).write_text("{")
    assert table == run() and len(calls) == 6
    (tmp_path / "rock.obj").write_text(TETRAHEDRON.replace("v 1 0 0", "v 2 0 0"))
    assert run()[0]["mass"] == pytest.approx([2 * table[0]["mass"][0]])


def test_a_table_keeps_text_as_text(tmp_path):
    table = rockfall.Table(["=name", "value"], [{"=name": "@<b>", "value": -1.5}])
    table.to_csv(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().split() == ["'=name,value", "'@<b>,-1.5"]
    assert "<td>@&lt;b&gt;</td>" in table._repr_html_()


@pytest.mark.on_demand
def test_two_ray_nodes_give_the_local_results_although_a_worker_is_killed(scene_file, tmp_path, monkeypatch):
    for name, value in [("RAY_USAGE_STATS_ENABLED", "0"), ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")]:
        monkeypatch.setenv(name, value)
    # Without this file, Ray asks the clouds' metadata services where it is, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(os.path.dirname(os.path.dirname(rockfall.__file__))))
    import ray
    from ray.cluster_utils import Cluster

    def measure(world):
        world.step(10)
        (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
        if world.velocities[1, 0] > 2.5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        world.step(2000)
        return {"x": world.positions[1, 0], "mass": world.properties().masses[1:]}

    grid = {**GRID, "bodies[1].position": [[0, 0, 0], [0, 1, 0], [0, 2, 0]]}
    options = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
    cluster = Cluster(initialize_head=True, head_node_args={**options, "include_dashboard": False})
    try:
        cluster.add_node(**options)
        table = rockfall.sweep(scene_file, grid, measure=measure, cluster=cluster.address, backend="cpu")
    finally:
        cluster.shutdown()
    assert table == rockfall.sweep(scene_file, grid, steps=2010, measure=slide, backend="cpu")
    assert (tmp_path / "killed").exists() and len(list(tmp_path.glob("node-*"))) == 2


def test_a_kept_run_belongs_to_its_own_measure(tmp_path):
    def scaled(world, factor):
        return {"value": factor}

    def closed_over(factor):
        return lambda world: {"value": factor}

    measures = [partial(scaled, factor=1), partial(scaled, factor=2), closed_over(3), closed_over(4)]
    measures += [lambda world: {"value": 5}, lambda world: {"value": 6}]
    tables = [rockfall.sweep({}, {}, measure=own, store=tmp_path, backend="cpu") for own in measures]
    assert [table[0]["value"] for table in tables] == [1, 2, 3, 4, 5, 6]
