"""Single impacts, against Hertz's theory and the rigid-body theory of friction."""

import itertools
import math

from engine import FLOOR, Engine, Finding, Json, hertz_scene, sphere
from matplotlib.axes import Axes

RADIUS, YOUNG_MODULUS, POISSON_RATIO, DENSITY = 0.01, 4.8e10, 0.2, 2800
GLASS: Json = {"young_modulus": YOUNG_MODULUS, "poisson_ratio": POISSON_RATIO, "density": DENSITY}
MASS = 4 / 3 * math.pi * RADIUS**3 * DENSITY
# Of two such spheres: F = STIFFNESS × overlap^1.5.
STIFFNESS = 4 / 3 * YOUNG_MODULUS / (2 - 2 * POISSON_RATIO**2) * math.sqrt(RADIUS / 2)
WEIGHTLESS = [0, 0, 0]


def hertz_pulse(speed: float) -> list[tuple[float, float]]:
    """Times and forces, from the energy integral. Putting overlap = deepest × sin θ takes away its singularity."""
    deepest, slices = (5 / 8 * MASS * speed**2 / STIFFNESS) ** 0.4, 2000
    middles = ((index + 0.5) * math.pi / 2 / slices for index in range(slices))
    pauses = (math.cos(angle) / math.sqrt(1 - math.sin(angle) ** 2.5) * math.pi / 2 / slices for angle in middles)
    times = [deepest / speed * total for total in itertools.accumulate(pauses, initial=0.0)]
    rise = [(time, STIFFNESS * (deepest * math.sin(i * math.pi / 2 / slices)) ** 1.5) for i, time in enumerate(times)]
    return rise + [(2 * times[-1] - time, force) for time, force in reversed(rise)]


def head_on(engine: Engine, axes: Axes) -> list[Finding]:
    dt, speeds = 4e-7, [2, 8, 20]
    pairs = [
        sphere(RADIUS, [side * RADIUS, speed, 0], velocity=[-side * speed / 2, 0, 0])
        for speed in speeds
        for side in (-1, 1)
    ]
    frames = engine.run(hertz_scene({**GLASS, "restitution": 1}, pairs, dt=dt, gravity=WEIGHTLESS), 7e-5, 1).frames
    findings = []
    for index, speed in enumerate(speeds):
        velocities = [frame[2 * index + 1]["velocity"][0] for frame in frames]
        forces = [MASS * (after - before) / dt for before, after in itertools.pairwise(velocities)]
        pulse = hertz_pulse(speed)
        axes.plot([1e6 * time for time, _ in pulse], [force / 1e3 for _, force in pulse], "k-", linewidth=1)
        shown = range(0, len(forces), 4)
        axes.plot([1e6 * dt * i for i in shown], [forces[i] / 1e3 for i in shown], "o", label=f"{speed} m/s")
        peak, duration = max(force for _, force in pulse), pulse[-1][0]
        findings += [
            Finding(f"peak force at {speed} m/s (N)", max(forces), peak, 0.005 * peak),
            Finding(f"duration at {speed} m/s (µs)", 1e6 * dt * sum(f > 0 for f in forces), 1e6 * duration, 1e6 * dt),
        ]
    axes.set(title="Two glass spheres, head on", xlabel="time (µs)", ylabel="force (kN)")
    return findings


def restitution(engine: Engine, axes: Axes) -> list[Finding]:
    """At the automatic step, which is the one that users get."""
    asked, findings = [tenths / 10 for tenths in range(1, 11)], []
    axes.plot([0, 1], [0, 1], "k-", linewidth=1)
    for speed, marker in ((0.1, "o"), (5, "x")):
        balls = [sphere(RADIUS, [e, RADIUS + 2e-5 * speed, 0], velocity=[0, -speed, 0], restitution=e) for e in asked]
        scene = hertz_scene({**GLASS, "restitution": 1}, [FLOOR, *balls], dt="auto", gravity=WEIGHTLESS)
        delivered = [ball["velocity"][1] / speed for ball in engine.run(scene, 6e-4).frames[-1][1:]]
        axes.plot(asked, delivered, marker, label=f"{speed} m/s")
        worst = max(abs(one - other) for one, other in zip(asked, delivered, strict=True))
        findings.append(Finding(f"largest error in restitution at {speed} m/s", worst, 0, 0.02))
    axes.set(title="A sphere on a plane", xlabel="restitution asked for", ylabel="restitution delivered")
    return findings


def oblique(engine: Engine, left: Axes, right: Axes) -> list[Finding]:
    friction, bounce, degrees = 0.1, 0.98, list(range(2, 88, 3))
    angles = [math.radians(angle) for angle in degrees]
    balls = [sphere(RADIUS, [0, RADIUS, a], velocity=[math.tan(a), -1, 0]) for a in angles]
    material = {**GLASS, "friction": friction, "restitution": bounce}
    last = engine.run(hertz_scene(material, [FLOOR, *balls], dt=4e-7, gravity=WEIGHTLESS), 2e-4).frames[-1][1:]

    def rigid(angle: float) -> float:
        """The speed that friction takes: all that it can, or as much as leaves the sphere rolling."""
        return min(friction * (1 + bounce), 2 / 7 * math.tan(angle))

    lost = [math.tan(angle) - ball["velocity"][0] for angle, ball in zip(angles, last, strict=True)]
    spins = [-RADIUS * ball["angular_velocity"][2] for ball in last]
    smooth = [math.radians(tenths / 10) for tenths in range(880)]
    for axes, values, factor, label in ((left, lost, 1, "tangential speed lost"), (right, spins, 2.5, "spin × radius")):
        axes.plot([math.degrees(angle) for angle in smooth], [factor * rigid(a) for a in smooth], "k-", linewidth=1)
        axes.plot(degrees, values, "o", label="Rockfall")
        axes.set(xlabel="angle from the normal (°)", ylabel=f"{label}, over normal speed")
    left.set_title("Oblique impact: speed")
    right.set_title("Oblique impact: spin")

    sliding = [i for i, angle in enumerate(angles) if math.tan(angle) > 3.5 * friction * (1 + bounce)]
    energies = [
        (math.hypot(*ball["velocity"]) ** 2 + 0.4 * spin**2) * math.cos(angle) ** 2
        for angle, ball, spin in zip(angles, last, spins, strict=True)
    ]
    return [
        Finding(
            "largest error in speed lost, sliding", max(abs(lost[i] - rigid(angles[i])) for i in sliding), 0, 0.002
        ),
        Finding(
            "largest error in spin, sliding", max(abs(spins[i] - 2.5 * rigid(angles[i])) for i in sliding), 0, 0.005
        ),
        Finding("largest share of energy gained", max(max(energies) - 1, 0), 0, 0),
    ]
