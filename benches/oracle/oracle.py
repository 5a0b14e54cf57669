"""Compares Rockfall with MuJoCo on the models of Gymnasium and PyBullet, and prints the tables of docs/models.md."""

import argparse
import sys
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from engines import Case, Conditions, Run, compile_model, controls_for, run_mujoco, run_rockfall

MASS_TOLERANCE = 0.01
# In radians, and in metres for a slider.
MOTION_TOLERANCE = 0.02
# MuJoCo has converged if halving its step changes no joint by more than this.
CONVERGENCE = 0.002
STEP = 0.0002
# MuJoCo needs a shorter step to resolve limits that are as hard as Rockfall's.
STEP_WITH_LIMITS = 0.00002

GYMNASIUM = Path(str(distribution("gymnasium").locate_file("gymnasium/envs/mujoco/assets")))
PYBULLET = Path(str(distribution("pybullet").locate_file("pybullet_data")))
OTHERS = [
    Case("kuka_iiwa", PYBULLET / "kuka_iiwa/model.urdf", 0.5, True, {"lbr_iiwa_joint_2": 0.1}),
    Case("laikago", PYBULLET / "laikago/laikago_toes_zup.urdf", 0.1, False),
    Case("features", Path(__file__).with_name("features.xml"), 0.3),
]
DRIVES = {"hopper": 0.2, "walker2d": 0.02, "half_cheetah": 1.0, "ant": 0.1, "humanoid": 0.1}


def verdict(passes: bool) -> str:
    return "passes" if passes else "FAILS"


def mass_errors(ours: Run, theirs: Run) -> list[float]:
    """The largest relative errors in mass and in inertia, and in the centre over the radius of gyration."""
    errors = []
    for name, reference in theirs.links.items():
        link, moments = ours.links[name], np.linalg.eigvalsh(reference.inertia)
        if reference.mass == 0:
            errors.append([link.mass, 0, 0])
            continue
        # Against the least moment, so that this bounds the error about every axis.
        inertia = np.linalg.norm(link.inertia - reference.inertia, 2) / moments[0]
        centre = np.linalg.norm(link.centre - reference.centre) / np.sqrt(moments[0] / reference.mass)
        errors.append([abs(link.mass / reference.mass - 1), inertia, centre])
    return [float(error) for error in np.max(errors, axis=0)]


def joint_gap(one: Run, other: Run) -> float:
    return float(np.max([np.abs(one.joints[name] - angles) for name, angles in other.joints.items()]))


def link_gaps(one: Run, other: Run) -> tuple[float, float]:
    """The largest angle and the largest distance between the two runs' links, which covers a floating base too."""
    chords = [np.linalg.norm(one.rotations[name] - turns, axis=(1, 2)) for name, turns in other.rotations.items()]
    distances = [np.linalg.norm(one.positions[name] - places, axis=1) for name, places in other.positions.items()]
    return float(2 * np.arcsin(min(np.max(chords) / np.sqrt(8), 1))), float(np.max(distances))


def check_loading(driver: str, backend: str, cases: list[Case]) -> bool:
    """Each model runs for two seconds at its own step, with its contacts and limits."""
    print(f"\n| model, on the {backend} | links | mass | inertia | centre | lowest link | warnings | |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |")
    passed = True
    for case in cases:
        conditions = Conditions(compile_model(case).opt.timestep, True, True, controls_for(case, 2))
        ours, theirs = run_rockfall(driver, backend, case, conditions), run_mujoco(case, conditions)
        errors = mass_errors(ours, theirs)
        lowest = [min(places[:, 2].min() for places in run.positions.values()) for run in (ours, theirs)]
        # Contacts differ, so the runs part. A link that went through the floor would be metres lower.
        passes = max(errors) <= MASS_TOLERANCE and lowest[0] > lowest[1] - 0.1
        figures = " | ".join(f"{error:.1e}" for error in errors)
        heights = f"{lowest[0]:.2f} m against {lowest[1]:.2f}"
        print(f"| {case.name} | {len(ours.links)} | {figures} | {heights} | {len(ours.warnings)} | {verdict(passes)} |")
        passed &= passes
    return passed


def check_motion(driver: str, backend: str, cases: list[Case]) -> bool:
    """One second under given controls with no contact, without joint limits and then with them."""
    print(f"\n| model, on the {backend} | limits | swing | MuJoCo at half the step | joints | links | links (m) | |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |")
    passed = True
    for case in cases:
        for limits in (False, True):
            conditions = Conditions(STEP, False, limits, controls_for(case, 1))
            step = STEP_WITH_LIMITS if limits else STEP
            theirs, finer = (run_mujoco(case, replace(conditions, dt=dt)) for dt in (step, step / 2))
            ours = run_rockfall(driver, backend, case, conditions)
            swing = max(np.ptp(angles) for angles in theirs.joints.values())
            change, gap, (angle, distance) = joint_gap(theirs, finer), joint_gap(ours, finer), link_gaps(ours, finer)
            passes = change <= CONVERGENCE and all(error <= MOTION_TOLERANCE for error in (gap, angle, distance))
            figures = f"{swing:.2f} | {change:.1e} | {gap:.4f} | {angle:.4f} | {distance:.4f}"
            print(f"| {case.name} | {'on' if limits else 'off'} | {figures} | {verdict(passes)} |", flush=True)
            passed &= passes
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/oracle", description=__doc__)
    parser.add_argument("models", nargs="*", help="the models to check, by default all")
    parser.add_argument("--backend", action="append", choices=["gpu", "cpu"], help="by default both")
    parser.add_argument("--driver", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    cases = [Case(file.stem, file, DRIVES.get(file.stem, 0.3)) for file in sorted(GYMNASIUM.glob("*.xml"))] + OTHERS
    if not set(args.models) <= {case.name for case in cases}:
        parser.error(f"the models are {', '.join(case.name for case in cases)}")
    cases = [case for case in cases if case.name in args.models or not args.models]

    passed = True
    for backend in args.backend or ["cpu", "gpu"]:
        passed &= check_loading(args.driver, backend, cases)
        passed &= check_motion(args.driver, backend, [case for case in cases if case.name in DRIVES or case in OTHERS])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
