"""The eight impact tests of Chung and Ooi (Granular Matter 13, 2011), in Rockfall and in LAMMPS."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import lammps
from engine import FLOOR, Engine, Finding, Json, hertz_scene, sphere
from matplotlib.axes import Axes

# Young's modulus, Poisson's ratio and density.
SOLIDS = {
    "glass": (4.8e10, 0.2, 2800),
    "limestone": (2e10, 0.25, 2500),
    "aluminium": (7e10, 0.3, 2699),
    "aluminium alloy": (7e10, 0.33, 2700),
    "magnesium alloy": (4e10, 0.35, 1800),
    "aluminium oxide": (3.8e11, 0.23, 4000),
    "cast iron": (1.13e11, 0.25, 7200),
    "steel": (2.08e11, 0.3, 7850),
    "polyethylene": (1e9, 0.4, 1400),
    "nylon": (2.5e9, 0.4, 1000),
    "copper": (1.2e11, 0.35, 8900),
}
# The steps in a run, of which an impact lasts about a third.
STEPS = 800
# The plane is rigid, as nearly as Young's modulus can say.
RIGID = 1e13


@dataclass
class Impact:
    """A sphere comes down onto a plane, or onto another sphere. It slides along x and spins about z."""

    radius: float
    speed: float
    friction: float
    restitution: float = 1
    slide: float = 0
    spin: float = 0
    # "plane", "twin" (its mirror image) or "large" (five times as wide, and a thousand times as dense).
    target: str = "plane"

    def material(self, solid: str) -> Json:
        elastic = dict(zip(("young_modulus", "poisson_ratio", "density"), SOLIDS[solid], strict=True))
        return {**elastic, "friction": self.friction, "restitution": self.restitution}

    def spheres(self, solid: str) -> list[Json]:
        radius, spin = self.radius, [0, 0, self.spin]
        first = sphere(radius, [0, radius, 0], velocity=[self.slide, -self.speed, 0], angular_velocity=spin)
        if self.target == "twin":
            return [first, sphere(radius, [0, -radius, 0], velocity=[0, self.speed, 0], angular_velocity=spin)]
        if self.target == "large":
            return [first, sphere(5 * radius, [0, -5 * radius, 0], density=1000 * SOLIDS[solid][2])]
        return [first]

    def step(self, solid: str) -> float:
        young, poisson, density = SOLIDS[solid]
        hertz_time = 2.87 * self.radius * ((4 / 3 * math.pi * density * (2 - 2 * poisson**2) / young) ** 2) ** 0.2
        return float(f"{2 * hertz_time / self.speed**0.2 / STEPS:.2g}")


# The first sphere's normal velocity, tangential velocity and spin × radius, over its normal speed before.
Outcome = list[float]


def in_rockfall(engine: Engine, impact: Impact, solid: str) -> list[Outcome]:
    floors = [{**FLOOR, "young_modulus": RIGID}] if impact.target == "plane" else []
    bodies, step = impact.spheres(solid) + floors, impact.step(solid)
    scene = hertz_scene(impact.material(solid), bodies, dt=step, gravity=[0, 0, 0])
    states = [frame[0] for frame in engine.run(scene, STEPS * step, 20).frames]
    rows = [[state["velocity"][1], state["velocity"][0], state["angular_velocity"][2]] for state in states]
    return [[vy / impact.speed, vx / impact.speed, spin * impact.radius / impact.speed] for vy, vx, spin in rows]


def in_lammps(impact: Impact, solid: str) -> list[Outcome]:
    material, reach = impact.material(solid), 30 * impact.radius
    floor = f"fix floor all wall/gran granular {lammps.law(material, RIGID)} yplane 0 NULL"
    commands = f"""{floor if impact.target == "plane" else ""}
group first id 1
dump out first custom 20 out.txt vy vx omegaz
dump_modify out format float %.10g
timestep {impact.step(solid)}
run {STEPS}"""
    rows = lammps.run(material, impact.spheres(solid), [[-reach] * 3, [reach] * 3], "", commands)
    states = [row for row in rows if len(row) == 3]
    return [[vy / impact.speed, vx / impact.speed, spin * impact.radius / impact.speed] for vy, vx, spin in states]


@dataclass
class Test:
    title: str
    solids: tuple[str, str]
    impact: Callable[[float], Impact]
    # What varies. With no label there is one impact, and its course is drawn.
    label: str = ""
    values: tuple[float, ...] = (0,)


SPINS = (0.175, 0.4, 0.8, 1.5, 3, 4.5, 6, 8, 12, 21)
TESTS = [
    Test("Two spheres, elastic", ("glass", "limestone"), lambda _: Impact(0.01, 10, 0.35, target="twin")),
    Test("A plane, elastic", ("aluminium", "magnesium alloy"), lambda _: Impact(0.1, 0.2, 0)),
    Test(
        "A plane, damped",
        ("aluminium oxide", "cast iron"),
        lambda restitution: Impact(0.0025, 3.9, 0, restitution),
        "restitution",
        (0.2, 0.4, 0.6, 0.8, 1),
    ),
    Test(
        "A plane, at an angle",
        ("aluminium oxide", "aluminium alloy"),
        lambda angle: Impact(
            0.0025, 3.9 * math.cos(math.radians(angle)), 0.092, 0.98, 3.9 * math.sin(math.radians(angle))
        ),
        "angle from the normal (°)",
        (5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 85),
    ),
    Test(
        "A plane, sliding",
        ("steel", "polyethylene"),
        lambda slide: Impact(1e-3, 5, 0.3, slide=slide),
        "tangential speed (m/s)",
        (0.1, 1, 2, 3, 4, 6, 8, 10, 15, 30, 70),
    ),
    Test(
        "A plane, spinning",
        ("aluminium alloy", "nylon"),
        lambda spin: Impact(0.1, 0.2, 0.4, 0.5, spin=spin),
        "spin (rad/s)",
        SPINS,
    ),
    Test(
        "Two spheres, spinning",
        ("aluminium alloy", "copper"),
        lambda spin: Impact(0.1, 0.2, 0.4, 0.5, spin=spin, target="twin"),
        "spin (rad/s)",
        SPINS,
    ),
    Test(
        "A large sphere, spinning",
        ("aluminium alloy", "nylon"),
        lambda spin: Impact(0.1, 0.2, 0.4, 0.5, spin=spin, target="large"),
        "spin (rad/s)",
        SPINS,
    ),
]


def conduct(number: int, test: Test, engine: Engine, axes: Axes) -> Finding:
    """It compares the whole course of each impact, and not only its end."""
    worst, impacts = 0.0, [test.impact(value) for value in test.values]
    shown, measure = (0, "normal velocity") if number <= 3 else (1, "change of tangential velocity")
    for solid, colour in zip(test.solids, ("C0", "C1"), strict=True):
        ours = [in_rockfall(engine, impact, solid) for impact in impacts]
        theirs = [in_lammps(impact, solid) for impact in impacts]
        for courses in zip(ours, theirs, strict=True):
            for outcomes in zip(*courses, strict=True):
                worst = max(worst, *(abs(one - other) for one, other in zip(*outcomes, strict=True)))
        for courses_of, style in ((theirs, "-"), (ours, "o")):
            label = solid if style == "o" else None
            if test.label:
                changes = [course[-1][shown] - shown * course[0][shown] for course in courses_of]
                axes.plot(test.values, changes, style, color=colour, label=label, linewidth=1)
            else:
                times = [20e6 * impacts[0].step(solid) * index for index in range(len(courses_of[0]))]
                axes.plot(times, [row[0] for row in courses_of[0]], style, color=colour, label=label, linewidth=1)
    axes.set(title=f"{number}. {test.title}", xlabel=test.label or "time (µs)", ylabel=f"{measure} / normal speed")
    return Finding(f"test {number}: largest difference from LAMMPS", worst, 0, 0.02)


def impacts(engine: Engine, *plots: Axes) -> list[Finding]:
    return [
        conduct(number, test, engine, axes) for number, (test, axes) in enumerate(zip(TESTS, plots, strict=True), 1)
    ]
