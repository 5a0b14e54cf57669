"""Times a settled bed of Hertz spheres in Rockfall and in LAMMPS, from the same positions and on the same cores."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Both engines start the bed with no friction stored, so it creeps a little before they are timed.
SETTLING_STEPS, WARM_UP_STEPS, TIMED_STEPS = 6000, 512, 512
# As a share of the largest diameter. From half of this to twice it, LAMMPS takes about the same time.
SKIN = 0.1


@dataclass
class Result:
    ms_per_step: float
    contacts: int


def half_width(scene: Json) -> float:
    return float(max(wall["position"][0] for wall in scene["bodies"][:5]))


def lammps_input(scene: Json, folder: Path) -> str:
    """All of the scene's bodies are of one material, and its first five are the floor and the walls."""
    grains, half = scene["bodies"][5:], half_width(scene)
    top, widest = max(grain["position"][1] for grain in grains), max(2 * grain["shape"]["radius"] for grain in grains)
    atoms = (
        f"{number} 1 {2 * grain['shape']['radius']} {grain['density']} {' '.join(map(str, grain['position']))}\n"
        for number, grain in enumerate(grains, 1)
    )
    box = f"{-half} {half} xlo xhi\n0 {top + widest} ylo yhi\n{-half} {half} zlo zhi"
    (folder / "grains.data").write_text(
        f"Grains\n\n{len(grains)} atoms\n1 atom types\n{box}\n\nAtoms\n\n{''.join(atoms)}"
    )
    normal = "hertz/material {young_modulus} {restitution} {poisson_ratio}".format(**grains[0])
    friction = grains[0].get("friction", 0.5)
    law = f"{normal} tangential mindlin_rescale/force NULL 1 {friction} damping tsuji limit_damping"
    return f"""
units si
atom_style sphere
boundary f f f
newton off
comm_modify vel yes
processors * 1 *
read_data grains.data
neighbor {SKIN * widest} bin
neigh_modify delay 0
pair_style granular
pair_coeff * * {law}
fix motion all nve/sphere
fix weight all gravity 9.81 vector 0 -1 0
fix floor all wall/gran granular {law} yplane 0 NULL
fix across all wall/gran granular {law} xplane {-half} {half}
fix along all wall/gran granular {law} zplane {-half} {half}
timestep {scene["settings"]["dt"]}
"""


def lammps(script: str, folder: Path, cores: int) -> str:
    (folder / "grains.in").write_text(script)
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    command = ["mpirun", *as_root, "--use-hwthread-cpus", "-np", str(cores), "lmp", "-log", "none", "-in", "grains.in"]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def settled(scene: Json, folder: Path, cores: int) -> Json:
    dump = "write_dump all custom bed.txt id x y z modify sort id format float %.10g"
    lammps(f"{lammps_input(scene, folder)}run {SETTLING_STEPS}\n{dump}\n", folder, cores)
    for grain, line in zip(scene["bodies"][5:], (folder / "bed.txt").read_text().splitlines()[9:], strict=True):
        grain["position"] = [float(word) for word in line.split()[1:]]
    return scene


def time_lammps(bed: Path, folder: Path, cores: int) -> Result:
    scene = json.loads(bed.read_text())
    count = "compute each all contact/atom\ncompute sum all reduce sum c_each\nthermo_style custom c_sum\nrun 0"
    log = lammps(f"{lammps_input(scene, folder)}run {WARM_UP_STEPS}\nrun {TIMED_STEPS}\n{count}\n", folder, cores)
    seconds = float(re.findall(r"Loop time of (\S+)", log)[1])
    return Result(1e3 * seconds / TIMED_STEPS, int(re.findall(r"c_sum\s+(\d+)", log)[-1]) // 2 + wall_contacts(scene))


def wall_contacts(scene: Json) -> int:
    """At the start. LAMMPS counts only those between grains."""
    half = half_width(scene)
    grains = ((grain["shape"]["radius"], grain["position"]) for grain in scene["bodies"][5:])
    return sum(gap < radius for radius, (x, y, z) in grains for gap in (y, half - abs(x), half - abs(z)))


def time_rockfall(rockfall: str, bed: Path, backend: str) -> Result:
    flags = ["--skip", str(WARM_UP_STEPS), "--steps", str(TIMED_STEPS), "--backend", backend, "--json"]
    summary = json.loads(subprocess.check_output([rockfall, "bench", str(bed), *flags]))
    return Result(summary["ms_per_step"], summary["contacts"])


def main() -> int:
    parser = argparse.ArgumentParser(prog="benches/peers/grains", description=__doc__)
    parser.add_argument("--bodies", type=int, default=100_000, help="how many spheres (default: 100000)")
    parser.add_argument("--runs", type=int, default=3, help="how many runs to take the median of (default: 3)")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)), help="for LAMMPS (default: all)")
    parser.add_argument("--rockfall", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if min(args.bodies, args.runs, args.cores) < 1:
        parser.error("give at least one body, one run and one core")

    bed = args.cache / f"bed-{args.bodies}.json"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not bed.exists():
            print("LAMMPS settles the bed, once.", file=sys.stderr)
            loose = subprocess.check_output([args.rockfall, "scenes", "grains", "--bodies", str(args.bodies)])
            bed.write_text(json.dumps(settled(json.loads(loose), folder, args.cores)))
        rounds = [
            [time_lammps(bed, folder, args.cores), *(time_rockfall(args.rockfall, bed, own) for own in ("cpu", "gpu"))]
            for _ in range(args.runs)
        ]

    print(f"Adapter {subprocess.check_output([args.rockfall, 'adapters'], text=True).splitlines()[0]}\n")
    print("| engine | ms a step | million particle-steps a second | speed beside LAMMPS | contacts |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for column, engine in enumerate([f"LAMMPS, {args.cores} ranks", "Rockfall on the CPU", "Rockfall on the adapter"]):
        time = statistics.median(results[column].ms_per_step for results in rounds)
        ratio = statistics.median(results[0].ms_per_step / results[column].ms_per_step for results in rounds)
        print(
            f"| {engine} | {time:.1f} | {args.bodies / time / 1e3:.2f} | {ratio:.2f} | {rounds[0][column].contacts} |"
        )
    # The times mean something only if all have the same work.
    return 0 if all(math.isclose(own.contacts, rounds[0][0].contacts, rel_tol=0.05) for own in rounds[0]) else 1


if __name__ == "__main__":
    sys.exit(main())
