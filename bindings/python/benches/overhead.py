"""Times three jobs in Python, in turns with the Rust program that does the same, and prints the ratios."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import rockfall

QUADRUPED = Path(__file__).parents[3] / "examples" / "quadruped.xml"
STANDING = np.array([0, -0.723, 1.445] * 2 + [0, 0.723, -1.445] * 2, np.float32)
# These are the same in overhead.rs.
PILE_BODIES, ROBOTS, SPHERES, STEPS = 10_000, 512, 100_000, 30


def timed_steps(step: Callable[[int], object]) -> float:
    step(0)
    start = time.perf_counter()
    for count in range(1, STEPS + 1):
        step(count)
    return time.perf_counter() - start


def pile(backend: str) -> float:
    world = rockfall.load("pile", bodies=PILE_BODIES, backend=backend)

    def step(_: int) -> object:
        world.step()
        return world.positions

    return timed_steps(step)


def quadrupeds(backend: str) -> float:
    world = rockfall.World(backend=backend)
    batch = world.add_batch(rockfall.Model(QUADRUPED), ROBOTS)
    batch.reset(joint_positions=STANDING)
    targets = np.tile(STANDING, (ROBOTS, 1))

    def step(count: int) -> object:
        batch.set_targets(targets * np.float32(1 + 0.1 * (count % 2)))
        world.step()
        return batch.observe()

    return timed_steps(step)


def spheres(backend: str) -> float:
    world, index = rockfall.World(backend=backend), np.arange(SPHERES)
    positions, radii = np.stack([index % 100, index // 10_000, index // 100 % 100], axis=1), 0.3 + 1e-6 * index
    start = time.perf_counter()
    world.add(rockfall.shapes.sphere(radii), position=positions)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the Rust program, built from overhead.rs")
    parser.add_argument("--backend", default="gpu", choices=["gpu", "cpu"])
    options = parser.parse_args()
    for job in pile, quadrupeds, spheres:
        command = [options.program, job.__name__, options.backend]
        pairs = [(job(options.backend), float(subprocess.check_output(command))) for _ in range(5)]
        python, rust = (1e3 * statistics.median(own) for own in zip(*pairs, strict=True))
        ratio = statistics.median(ours / theirs for ours, theirs in pairs)
        print(f"{job.__name__}: {python:.0f} ms in Python and {rust:.0f} ms in Rust; the median ratio is {ratio:.2f}")


if __name__ == "__main__":
    main()
