"""A flat-bottomed silo, against its weight and against Beverloo's law: W = C ρ √g (D − k d)^2.5."""

import itertools
import math
import random
import statistics

from engine import Engine, Finding, Json, hertz_scene, sphere
from matplotlib.axes import Axes

G, DENSITY, GRAIN = 9.81, 2500, 0.01
SAND: Json = {"young_modulus": 5e6, "poisson_ratio": 0.3, "density": DENSITY, "friction": 0.5, "restitution": 0.4}
SILO_RADIUS, LAYERS, SEGMENTS = 12 * GRAIN, 36, 36
OPENINGS = [6 * GRAIN, 7.5 * GRAIN, 9 * GRAIN, 11 * GRAIN]
# Beverloo's mean value. It is not fitted.
K = 1.4
# In seconds. The flow is measured once it is steady.
SETTLING, STEADY_FROM, DISCHARGE = 0.8, 0.3, 0.9


def silo(opening: float) -> Json:
    """The opening is a polygon with the area of a circle this wide."""
    hole = opening / 2 * math.sqrt(math.tau / SEGMENTS / math.sin(math.tau / SEGMENTS))
    rings = [(hole, 0.0), (SILO_RADIUS, 0.0), (SILO_RADIUS, 1.2 * LAYERS * GRAIN)]
    angles = [math.tau * segment / SEGMENTS for segment in range(SEGMENTS)]
    vertices = [[radius * math.cos(angle), y, radius * math.sin(angle)] for radius, y in rings for angle in angles]
    edges = [(at, at - at % SEGMENTS + (at + 1) % SEGMENTS) for at in range(2 * SEGMENTS)]
    triangles = [corners for a, b in edges for corners in ([a, b, a + SEGMENTS], [b, b + SEGMENTS, a + SEGMENTS])]
    return {"name": "silo", "type": "static", "shape": {"type": "mesh", "vertices": vertices, "triangles": triangles}}


def loose_grains() -> list[Json]:
    """Sizes vary by a tenth either way and speeds are random, so that no crystal forms."""
    dice, cell = random.Random(1), 1.12 * GRAIN
    places = itertools.product(range(LAYERS), range(-12, 13), range(-12, 13))
    return [
        sphere(
            GRAIN / 2 * dice.uniform(0.9, 1.1),
            [x * cell, (y + 0.5) * cell, z * cell],
            velocity=[dice.uniform(-0.2, 0.2) for _ in range(3)],
        )
        for y, x, z in places
        if math.hypot(x, z) * cell < SILO_RADIUS - 0.62 * GRAIN
    ]


def mass_of(grain: Json) -> float:
    return float(4 / 3 * math.pi * grain["shape"]["radius"] ** 3 * DENSITY)


def fill(engine: Engine, axes: Axes) -> tuple[list[Json], float, Finding]:
    """Returns the settled grains and their bulk density."""
    grains = loose_grains()
    scene = hertz_scene(SAND, [silo(0), *grains], dt="auto", probe_interval=0.01)
    record = engine.run({**scene, "probes": [{"name": "walls", "type": "force", "wall": "silo"}]}, SETTLING)
    weight = G * sum(map(mass_of, grains))
    axes.axhline(weight, color="k", linewidth=1)
    axes.plot(
        [row["time"] for row in record.probes], [-row["walls.force_y"] for row in record.probes], label="Rockfall"
    )
    axes.set(title=f"Filling with {len(grains):,} grains", xlabel="time (s)", ylabel="load on the walls (N)")
    load = statistics.mean(-row["walls.force_y"] for row in record.probes[-10:])

    ends = record.frames[-1][1:]
    settled = [{"shape": grain["shape"], "position": end["position"]} for grain, end in zip(grains, ends, strict=True)]
    height = 2 * statistics.mean(end["position"][1] for end in ends)
    bulk_density = weight / G / (math.pi * SILO_RADIUS**2 * height)
    return settled, bulk_density, Finding("load on the walls (N)", load, weight, 0.01 * weight)


def discharge(engine: Engine, grains: list[Json], opening: float, axes: Axes) -> float:
    scene = hertz_scene(SAND, [silo(opening), *grains], dt="auto", probe_interval=0.02)
    scene["sinks"] = [{"region": {"shape": {"type": "plane"}, "position": [0, -4 * GRAIN, 0]}}]
    scene["probes"] = [{"name": "outlet", "type": "flow", "sink": 0}]
    rows = engine.run(scene, DISCHARGE).probes
    times, masses = ([row[column] for row in rows] for column in ("time", "outlet.total_mass"))
    axes.plot(times, masses, label=f"D = {opening / GRAIN:g} d")
    axes.set(title="Discharge", xlabel="time (s)", ylabel="mass that has left (kg)")
    first = sum(time < STEADY_FROM for time in times)
    return statistics.linear_regression(times[first:], masses[first:]).slope


def beverloo(engine: Engine, left: Axes, middle: Axes, right: Axes) -> list[Finding]:
    grains, bulk_density, load = fill(engine, left)
    flows = [discharge(engine, grains, opening, middle) for opening in OPENINGS]
    widths = [opening - K * GRAIN for opening in OPENINGS]
    exponent = statistics.linear_regression(list(map(math.log, widths)), list(map(math.log, flows))).slope
    units = [bulk_density * math.sqrt(G) * width**2.5 for width in widths]
    constant = statistics.geometric_mean(flow / unit for flow, unit in zip(flows, units, strict=True))

    in_grains = [width / GRAIN for width in widths]
    right.loglog(in_grains, [0.58 * unit for unit in units], "k-", linewidth=1)
    right.loglog(in_grains, flows, "o", label=f"Rockfall: exponent {exponent:.2f}")
    right.set(title="Beverloo's law", xlabel=f"(D − {K} d) / d", ylabel="mass flow (kg/s)")
    right.minorticks_off()
    right.set_xticks(in_grains, [f"{width:.1f}" for width in in_grains])
    right.set_yticks(flows, [f"{flow:.2f}" for flow in flows])
    return [load, Finding("Beverloo's exponent", exponent, 2.5, 0.2), Finding("Beverloo's C", constant, 0.58, 0.1)]
