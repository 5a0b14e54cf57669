"""Checks the Hertz model against theory and LAMMPS, and draws the plots of docs/validation.md."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import chung_ooi
import hopper
import impacts
import powders
from engine import Engine, Finding
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def hertz(engine: Engine, left: Axes, right: Axes) -> list[Finding]:
    return impacts.head_on(engine, left) + impacts.restitution(engine, right)


# With the number of plots that each draws.
EXPERIMENTS: dict[str, tuple[Callable[..., list[Finding]], int]] = {
    "hertz": (hertz, 2),
    "oblique": (impacts.oblique, 2),
    "chung_ooi": (chung_ooi.impacts, 8),
    "beverloo": (hopper.beverloo, 3),
    "janssen": (powders.janssen, 1),
    "shear": (powders.shear_cell, 1),
    "cohesion": (powders.cohesive_heap, 1),
}


def conduct(name: str, engine: Engine, folder: Path) -> list[Finding]:
    experiment, count = EXPERIMENTS[name]
    rows, columns = (2, count // 2) if count > 4 else (1, count)
    figure = Figure(figsize=(max(4.2 * columns, 6), 3.6 * rows), layout="constrained")
    plots = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    findings = experiment(engine, *plots)
    for axes in plots:
        for line in axes.get_lines():
            line.set_markersize(4)
        for theory in [line for line in axes.get_lines() if line.get_color() == "k"][:1]:
            theory.set_label("theory")
        axes.legend(frameon=False)
        axes.grid(alpha=0.25)
    figure.savefig(folder / f"{name}.png", dpi=110)
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/validate", description=__doc__)
    parser.add_argument("experiments", nargs="*", default=list(EXPERIMENTS), help=f"any of {', '.join(EXPERIMENTS)}")
    parser.add_argument("--backend", default="gpu", choices=["gpu", "cpu"])
    parser.add_argument("--output", type=Path, default=Path("docs/images"), help="the folder for the plots")
    parser.add_argument("--rockfall", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not set(args.experiments) <= set(EXPERIMENTS):
        parser.error(f"the experiments are {', '.join(EXPERIMENTS)}")
    args.output.mkdir(parents=True, exist_ok=True)

    print("| figure | measured | expected | within | |\n| --- | ---: | ---: | ---: | --- |")
    passed = True
    for name in args.experiments:
        for finding in conduct(name, Engine(args.rockfall, args.backend), args.output):
            figures = f"{finding.measured:.5g} | {finding.expected:.5g} | {finding.tolerance:.2g}"
            print(f"| {finding.name} | {figures} | {'passes' if finding.passes() else 'FAILS'} |", flush=True)
            passed &= finding.passes()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
