"""Calibrates the friction of some grains to a measured angle of repose, and plots the sweep.

Grains are poured on a rough floor. The sweep finds the heap's slope at each friction, and the friction that
gives the wanted slope is read off that curve and then run as a check.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np

import rockfall

RADIUS = 0.01
SCENE = {
    "materials": {"sand": {"density": 2500, "friction": 0.5, "rolling_friction": 0.15}},
    "bodies": [
        {"type": "static", "shape": {"type": "plane"}, "friction": 1, "rolling_friction": 0.3},
    ],
    "emitters": [
        {
            "region": {"shape": {"type": "box", "half_extents": [0.035, 0.02, 0.035]}, "position": [0, 0.14, 0]},
            "body": {"shape": {"type": "sphere", "radius": RADIUS}, "material": "sand"},
            "rate": 250,
            "total": 1000,
        }
    ],
}


def angle_of_repose(world: rockfall.World) -> dict[str, float]:
    """A cone with the slope tan θ has its mass at a mean radius of twice its mean height over tan θ."""
    grains = world.positions[1:]
    radii = np.hypot(*(grains[:, ::2] - np.median(grains[:, ::2], axis=0)).T)
    # The few grains that have rolled away are no part of the heap.
    in_heap = radii < 2.2 * np.median(radii)
    return {"angle": float(np.degrees(np.arctan(2 * grains[in_heap, 1].mean() / radii[in_heap].mean())))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--angle", type=float, default=30, help="the measured angle, in degrees")
    parser.add_argument("--cluster", help="the address of a Ray cluster")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--store", default="angle_of_repose_runs")
    parser.add_argument("--plot", default="angle_of_repose.png")
    options = parser.parse_args()

    def angles_at(frictions: list[float]) -> list[float]:
        table = rockfall.sweep(
            SCENE,
            {"materials.sand.friction": frictions},
            seconds=5,
            measure=angle_of_repose,
            store=options.store,
            cluster=options.cluster,
            backend=options.backend,
            progress=True,
        )
        print(table)
        if any(table["error"]):
            raise SystemExit("a run failed")
        return list(table["angle"])

    frictions = [0.02, 0.05, 0.1, 0.2, 0.35, 0.6]
    angles = angles_at(frictions)
    if not min(angles) <= options.angle <= max(angles):
        raise SystemExit(f"these frictions give {min(angles):.1f}° to {max(angles):.1f}°, and not {options.angle}°")
    friction = round(float(np.interp(options.angle, np.maximum.accumulate(angles), frictions)), 3)
    [checked] = angles_at([friction])
    print(f"a friction of {friction} gives {checked:.1f}°")

    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    axes.plot(frictions, angles, "o-", label="sweep")
    axes.axhline(options.angle, color="grey", linestyle=":", label="measured")
    axes.plot(friction, checked, "*", markersize=14, label=f"calibrated: {friction}")
    axes.set(xlabel="friction", ylabel="angle of repose (°)")
    axes.legend()
    figure.savefig(options.plot)


if __name__ == "__main__":
    main()
