"""Runs spheres in LAMMPS, with the contact law that Rockfall has."""

import functools
import math
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from engine import Json

# LAMMPS turns a restitution into Tsuji's damping by a polynomial with these coefficients.
TSUJI = (1.2728, -4.2783, 11.087, -22.348, 27.467, -18.022, 4.8218)


def root_of(falling: Callable[[float], float], value: float, low: float, high: float) -> float:
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > value else (low, middle)
    return low


def rebound(damping: float) -> float:
    """The restitution of a Hertz contact that never pulls, in units of its mass, stiffness and speed."""
    overlap, speed, step = 0.0, 1.0, 5e-4
    while (overlap := overlap + speed * step) > 0:
        speed -= max(overlap**1.5 + damping * overlap**0.25 * speed, 0) * step
    return -speed


@functools.cache
def restitution_to_ask(restitution: float) -> float:
    """The polynomial is for a dashpot that can pull, so with `limit_damping` it would deliver too much."""
    damping = root_of(rebound, restitution, 0, 4)
    return root_of(lambda e: sum(factor * e**power for power, factor in enumerate(TSUJI)), damping, -0.5, 1.1)


def law(material: Json, other_modulus: float | None = None) -> str:
    """For two bodies of this material, one of which may have another Young's modulus."""
    young, poisson = material["young_modulus"], material["poisson_ratio"]
    young = statistics.harmonic_mean([young, other_modulus or young])
    modulus, shear_modulus = young / (2 - 2 * poisson**2), young / (4 * (1 + poisson) * (2 - poisson))
    asked = restitution_to_ask(material["restitution"])
    # Rockfall damps slip at the normal spring's damping ratio. A sphere's mass against slip is 2/7 of its own.
    slip_damping = math.sqrt(4 * shear_modulus / modulus * 2 / 7)
    rest = f"tangential mindlin_rescale/force {8 * shear_modulus} {slip_damping} {material['friction']} damping tsuji"
    if work := material.get("adhesion_energy"):
        return f"jkr {young} {asked} {poisson} {work / 2} {rest}"
    return f"hertz {4 / 3 * modulus} {asked} {rest} limit_damping"


def run(material: Json, spheres: list[Json], box: list[list[float]], periodic: str, commands: str) -> list[list[float]]:
    """Returns the rows that `commands` write to out.txt. Spheres that are not dynamic are in the group `walls`."""
    atoms, velocities = [], []
    for number, body in enumerate(spheres, 1):
        kind, density = 2 if "type" in body else 1, body.get("density", material["density"])
        atoms.append([number, kind, 2 * body["shape"]["radius"], density, *body["position"]])
        velocities.append([number, *body.get("velocity", [0] * 3), *body.get("angular_velocity", [0] * 3)])
    sides = [f"{low} {high} {axis}lo {axis}hi" for axis, low, high in zip("xyz", *box, strict=True)]
    tables = ["\n".join(" ".join(map(str, row)) for row in table) for table in (atoms, velocities)]
    data = "\n".join(["Spheres\n", f"{len(spheres)} atoms", "2 atom types", *sides])
    script = f"""
units si
atom_style sphere
boundary {" ".join("p" if axis in periodic else "f" for axis in "xyz")}
newton off
comm_modify vel yes
read_data spheres.data
group grains type 1
group walls type 2
neighbor {0.3 * min(body["shape"]["radius"] for body in spheres)} bin
neigh_modify delay 0 exclude type 2 2
pair_style granular
pair_coeff * * {law(material)}
fix motion grains nve/sphere
{commands}
"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spheres.data").write_text(f"{data}\n\nAtoms\n\n{tables[0]}\n\nVelocities\n\n{tables[1]}\n")
        done = subprocess.run(["lmp", "-log", "none"], input=script, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"LAMMPS failed:\n{done.stdout[-500:]}{done.stderr}")
        lines = Path(folder, "out.txt").read_text().splitlines()
    return [[float(word) for word in line.split()] for line in lines if line[0] in "-0123456789"]
