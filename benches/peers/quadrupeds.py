"""Times the trot of benches/robots.rs in MuJoCo, on all the cores, with its targets set in every step of 1/60 s."""

import argparse
import os
import time
from pathlib import Path

import mujoco  # type: ignore[import-not-found]
import numpy as np
from mujoco import rollout
from numpy.typing import NDArray

MODEL = Path(__file__).parents[2] / "examples" / "quadruped.xml"
WARM_UP_STEPS, STEPS = 20, 40


def targets(stride: float, phases: NDArray[np.float64]) -> NDArray[np.float64]:
    """The twelve targets of each robot, as `targets` in examples/trot/gait.rs has them."""
    angles = phases[:, None] + np.pi * np.arange(4)
    ahead, below = -0.5 * stride * np.cos(angles), 0.3 - 0.8 * stride * np.maximum(np.sin(angles), 0)
    bend = np.arccos(np.hypot(ahead, below) / 0.4) * np.array([1, 1, -1, -1])
    return np.stack([0 * bend, np.arctan2(ahead, below) - bend, 2 * bend], axis=2).reshape(len(phases), 12)


def world_steps_a_second(count: int, substeps: int) -> float:
    model = mujoco.MjModel.from_xml_path(str(MODEL))
    model.opt.timestep, model.opt.integrator = 1 / 60 / substeps, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    workers = [mujoco.MjData(model) for _ in os.sched_getaffinity(0)]
    workers[0].qpos[7:] = targets(0, np.zeros(1))[0]
    kind = mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.empty(mujoco.mj_stateSize(model, kind))
    mujoco.mj_getState(model, workers[0], start, kind)
    states, seconds = np.tile(start, (count, 1)), 0.0
    with rollout.Rollout(nthread=len(workers)) as pool:
        for step in range(WARM_UP_STEPS + STEPS):
            phases = 2 * np.pi * (3 * step / 60 + np.arange(count) % 61 / 61)
            controls = np.repeat(targets(0.1 * min(step / 10, 1), phases)[:, None], substeps, axis=1)
            began = time.perf_counter()
            states = pool.rollout(model, workers, states, controls)[0][:, -1]
            seconds += (time.perf_counter() - began) * (step >= WARM_UP_STEPS)
            if states[:, 3].min() < 0.2:
                raise SystemExit("a robot fell")
    return count * STEPS / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4096)
    count = parser.parse_args().count
    for substeps, meaning in (4, "as Rockfall has"), (8, "about its default step"):
        rate = world_steps_a_second(count, substeps)
        print(f"{count} worlds in MuJoCo: {rate:.0f} world steps a second, with {substeps} substeps, {meaning}")


if __name__ == "__main__":
    main()
