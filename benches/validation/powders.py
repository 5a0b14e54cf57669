"""Beds of grains: a silo against Janssen's law, and a shear cell and a cohesive heap against LAMMPS."""

import itertools
import math
import random
import statistics

import lammps
from engine import FLOOR, Engine, Finding, Json, hertz_scene, sphere
from matplotlib.axes import Axes

G, DENSITY, GRAIN, STEP = 9.81, 2500, 0.01, 5e-5
BEADS: Json = {"young_modulus": 1e7, "poisson_ratio": 0.3, "density": DENSITY, "friction": 0.5, "restitution": 0.5}
SEEDS = (1, 2, 3)


def loose_grains(counts: list[int], cell: list[float], corner: list[float], seed: int) -> list[Json]:
    """Sizes vary by a tenth either way and speeds are random, so that no crystal forms. Lengths are in grains."""
    dice = random.Random(seed)
    return [
        sphere(
            GRAIN / 2 * dice.uniform(0.9, 1.1),
            [GRAIN * (low + (index + 0.5) * size) for index, size, low in zip(place, cell, corner, strict=True)],
            velocity=[dice.uniform(-0.2, 0.2) for _ in range(3)],
        )
        for place in itertools.product(*map(range, counts))
    ]


def rough_wall(along: range, across: range, height: float, **keys: object) -> list[Json]:
    return [sphere(GRAIN / 2, [GRAIN * (x + 0.5), height, GRAIN * (z + 0.5)], **keys) for x in along for z in across]


def beside_lammps(name: str, ours: list[float], theirs: list[float]) -> Finding:
    """The means over the seeds may differ by 5%, or by the range of LAMMPS's own."""
    mean = statistics.fmean(theirs)
    return Finding(name, statistics.fmean(ours), mean, max(0.05 * abs(mean), max(theirs) - min(theirs)))


def janssen(engine: Engine, axes: Axes) -> list[Finding]:
    """σ = ρ g λ (1 − exp(−z / λ)), with λ = W / 4 μ K. The walls rise slowly, so that their friction is all in use."""
    width, slab, slabs = 9 * GRAIN, 6 * GRAIN, 12
    grains = loose_grains([8, 110, 8], [1.12, 1.105, 1.12], [-4.48, 0, -4.48], 1)
    rising = {"type": "kinematic", "motion": [{"type": "translate", "velocity": [0, 0.02, 0], "start": 0.7}]}
    walls: list[Json] = [
        {
            "name": f"wall {index}",
            "shape": {"type": "box", "half_extents": [0.05, 1, 0.05]},
            "position": [x * (width / 2 + 0.05), 0.6, z * (width / 2 + 0.05)],
            **rising,
        }
        for index, (x, z) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)])
    ]
    scene = hertz_scene(BEADS, [*walls, FLOOR, *grains], dt=STEP, probe_interval=0.02)
    shape = {"type": "box", "half_extents": [width / 2, slab / 2, width / 2]}
    heights = [(index + 0.5) * slab + 2 * GRAIN for index in range(slabs)]
    regions = [{"shape": shape, "position": [0, height, 0]} for height in heights]
    scene["probes"] = [{"name": str(index), "type": "bulk", "region": region} for index, region in enumerate(regions)]
    scene["probes"].append({"name": "wall", "type": "force", "wall": "wall 0"})
    record = engine.run(scene, 2.2)

    def mean(column: str) -> float:
        return statistics.fmean(row[column] for row in record.probes if row["time"] > 1.5)

    stresses = [mean(f"{index}.stress_yy") for index in range(slabs)]
    ratio = sum(mean(f"{index}.stress_xx") + mean(f"{index}.stress_zz") for index in range(slabs)) / (2 * sum(stresses))
    density = DENSITY * statistics.fmean(mean(f"{index}.solid_fraction") for index in range(slabs))
    length = width / (4 * -mean("wall.force_y") / mean("wall.force_x") * ratio)
    top = 2 * statistics.fmean(body["position"][1] for body in record.frames[-1][5:])
    depths, limit = [top - height for height in heights], density * G * length

    def theory(depth: float) -> float:
        return limit * (1 - math.exp(-depth / length))

    smooth = [top * index / 100 for index in range(101)]
    axes.plot(smooth, [theory(depth) for depth in smooth], "k-", linewidth=1)
    axes.plot(depths, stresses, "o", label="Rockfall")
    axes.plot([0, 1.3 * length], [0, 1.3 * limit], ":", color="grey", label="a liquid of the same density")
    axes.set(title="A silo", xlabel="depth (m)", ylabel="vertical stress (Pa)")
    deep = statistics.fmean(theory(depth) for depth in depths[:6])
    error = math.sqrt(statistics.fmean((s - theory(depth)) ** 2 for s, depth in zip(stresses, depths, strict=True)))
    return [
        Finding("stress in the silo's lower half (Pa)", statistics.fmean(stresses[:6]), deep, 0.1 * deep),
        Finding("rms error of the profile, over its limit", error / limit, 0, 0.1),
    ]


def shear_cell(engine: Engine, axes: Axes) -> list[Finding]:
    """A weightless bed of fixed volume between two rough walls, one of which slides."""
    along, across, height, speed, seconds, interval = 12, 8, 11.94 * GRAIN, 2.5, 4, 0.1
    box, area = [[0, -GRAIN, 0], [along * GRAIN, height + GRAIN, across * GRAIN]], along * across * GRAIN**2
    walls = rough_wall(range(along), range(across), 0, type="static", name="floor")
    walls += rough_wall(range(along), range(across), height, type="kinematic", velocity=[speed, 0, 0])
    samples = round(interval / STEP)
    commands = f"""
region low block INF INF INF {height / 2} INF INF
group low region low
group floor intersect walls low
group lid subtract walls low
fix loads floor store/force
fix still walls freeze
fix slide lid move linear {speed} 0 0
compute load floor reduce sum f_loads[1] f_loads[2]
fix out all ave/time 5 {samples // 5} {samples} c_load[1] c_load[2] file out.txt
timestep {STEP}
run {round(seconds / STEP)}"""
    runs: dict[str, list[list[list[float]]]] = {"Rockfall": [], "LAMMPS": []}
    for seed in SEEDS:
        bodies = walls + loose_grains([12, 11, 8], [1, 0.99, 1], [0, 0.525, 0], seed)
        periodic = {"axes": "xz", "low": box[0], "high": box[1]}
        # The lattice overlaps a little, and LAMMPS would not relax that.
        settings = {
            "periodic": periodic,
            "max_initial_overlap": 1,
            "probe_interval": interval,
            "flow_interval": interval,
        }
        scene = hertz_scene(BEADS, bodies, dt=STEP, gravity=[0, 0, 0], **settings)
        rows = engine.run({**scene, "probes": [{"name": "on", "type": "force", "wall": "floor"}]}, seconds).probes
        runs["Rockfall"].append([[row["time"], row["on.force_x"], row["on.force_y"]] for row in rows])
        runs["LAMMPS"].append([[n * STEP, x, y] for n, x, y in lammps.run(BEADS, bodies, box, "xz", commands)])
    means = {}
    for (name, courses), style in zip(runs.items(), ("o", "-"), strict=True):
        for column, sign, stress in ((2, -1, "normal"), (1, 1, "shear")):
            stresses = [[sign * row[column] / area for row in course] for course in courses]
            means[name, stress] = [statistics.fmean(course[10:]) for course in stresses]
            strains = [row[0] * speed / height for row in courses[0]]
            curve = [statistics.fmean(values) for values in zip(*stresses, strict=True)]
            axes.plot(strains[2:], curve[2:], style, color=f"C{2 - column}", label=f"{name}, {stress}", linewidth=1)
    axes.set(title="A periodic shear cell", xlabel="strain", ylabel="stress on the floor (Pa)", ylim=(0, None))
    return [
        beside_lammps(f"{stress} stress in the shear cell (Pa)", means["Rockfall", stress], means["LAMMPS", stress])
        for stress in ("normal", "shear")
    ]


def cohesive_heap(engine: Engine, axes: Axes) -> list[Finding]:
    """A column slumps onto a rough floor. Adhesion can hold up about five grains."""
    half, across, seconds, sticky = 70, 6, 1.2, {**BEADS, "adhesion_energy": 5}
    box = [[-half * GRAIN, -GRAIN, 0], [half * GRAIN, 1, across * GRAIN]]
    floor, periodic = rough_wall(range(-half, half), range(across), 0, type="static"), {"low": box[0], "high": box[1]}
    commands = f"""
fix weight grains gravity {G} vector 0 -1 0
fix still walls freeze
timestep {STEP}
run {round(seconds / STEP)}
write_dump grains custom out.txt x y z"""

    def bodies(seed: int) -> list[Json]:
        return floor + loose_grains([12, 30, 5], [1.2] * 3, [-7.2, 0.6, 0], seed)

    def in_rockfall(material: Json, seed: int) -> list[list[float]]:
        scene = hertz_scene(material, bodies(seed), dt=STEP, periodic={"axes": "xz", **periodic})
        return [body["position"] for body in engine.run(scene, seconds).frames[-1][len(floor) :]]

    ours = [in_rockfall(sticky, seed) for seed in SEEDS]
    theirs = [[row for row in lammps.run(sticky, bodies(seed), box, "xz", commands) if len(row) == 3] for seed in SEEDS]
    dry = [in_rockfall(BEADS, SEEDS[0])]
    for heaps, style, label in ((ours, "o", "Rockfall"), (theirs, "-", "LAMMPS"), (dry, ":", "Rockfall, dry")):
        columns = range(-48, 48, 3)
        slices = [[y for heap in heaps for x, y, _ in heap if low <= x / GRAIN < low + 3] for low in columns]
        surface = [2 * statistics.fmean(ys) / GRAIN if ys else 0 for ys in slices]
        axes.plot([low + 1.5 for low in columns], surface, style, label=label, linewidth=1)
    axes.set(title="A cohesive heap", xlabel="distance (grains)", ylabel="height (grains)")
    heights = [[statistics.fmean(y for _, y, _ in heap) / GRAIN for heap in heaps] for heaps in (ours, theirs)]
    spreads = [[statistics.pstdev(x for x, _, _ in heap) / GRAIN for heap in heaps] for heaps in (ours, theirs)]
    return [
        beside_lammps("mean height of the heap's grains (grains)", *heights),
        beside_lammps("rms spread of the heap (grains)", *spreads),
    ]
