"""Runs one model under given controls in Rockfall and in MuJoCo, and reports both in MuJoCo's axes."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# The seconds for which each row of controls is held.
PERIOD = 0.02
# Rockfall's limits are hard and do not bounce. Where the runs are compared, MuJoCo's get this `solref`: an overdamped
# spring that stops a joint within 0.1 ms.
HARD_LIMIT = (-1e6, -2e4)
# Takes a vector in Rockfall's world to the file's.
Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    # The amplitude of the controls: a share of each actuator's range, or for URDF a torque in N m.
    drive: float
    # Only URDF leaves this open.
    fixed_base: bool | None = None
    positions: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Conditions:
    dt: float
    contacts: bool
    limits: bool
    # Each row is by the name of a joint.
    controls: list[dict[str, float]]


@dataclass(frozen=True)
class Link:
    mass: float
    centre: Array
    inertia: Array


@dataclass(frozen=True)
class Run:
    """Each array has a row for the start, and one for the end of each period."""

    links: dict[str, Link]
    joints: dict[str, Array]
    positions: dict[str, Array]
    rotations: dict[str, Array]
    warnings: list[str]


def matrix_of(quaternion: Array) -> Array:
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, quaternion / np.linalg.norm(quaternion))
    return matrix.reshape(3, 3)


def run_rockfall(driver: str, backend: str, case: Case, conditions: Conditions) -> Run:
    request = {
        "file": str(case.file),
        "on_gpu": backend == "gpu",
        "fixed_base": case.fixed_base,
        "positions": case.positions,
        "hold": round(PERIOD / conditions.dt),
        **vars(conditions),
    }
    reply = json.loads(subprocess.check_output([driver], input=json.dumps(request), text=True))
    joints = np.array([sample["joints"] for sample in reply["samples"]])
    links, positions, rotations = {}, {}, {}
    for index, link in enumerate(reply["links"]):
        name, poses = link["name"], [sample["links"][index] for sample in reply["samples"]]
        links[name] = Link(link["mass"], np.array(link["centre"]), np.reshape(link["inertia"], (3, 3)))
        positions[name] = np.array([Y_UP_TO_Z_UP @ position for position, _ in poses])
        rotations[name] = np.array([Y_UP_TO_Z_UP @ matrix_of(np.roll(rotation, 1)) for _, rotation in poses])
    return Run(links, dict(zip(reply["joints"], joints.T, strict=True)), positions, rotations, reply["warnings"])


def compile_model(case: Case) -> Any:  # noqa: ANN401 (MuJoCo has no type stubs)
    spec = mujoco.MjSpec.from_file(str(case.file))
    spec.compiler.fusestatic = False
    if case.fixed_base is False:
        spec.worldbody.first_body().add_freejoint()
    return spec.compile()


def moving_joints(model: Any) -> dict[str, int]:  # noqa: ANN401
    """The index of each hinge and slider, by name."""
    kinds = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
    return {model.joint(index).name: index for index in range(model.njnt) if int(model.jnt_type[index]) in kinds}


def controls_for(case: Case, seconds: float) -> list[dict[str, float]]:
    """A sine for each actuated joint, each with its own frequency and phase."""
    model = compile_model(case)
    amplitudes = {name: case.drive for name in moving_joints(model)} if model.nu == 0 else {}
    for joint, (_, high) in zip(model.actuator_trnid[:, 0], model.actuator_ctrlrange, strict=True):
        amplitudes[model.joint(joint).name] = case.drive * high
    return [
        {
            name: float(amplitude * np.sin(2 * np.pi * (1 + 0.13 * index) * PERIOD * row + 1.7 * index + 1))
            for index, (name, amplitude) in enumerate(amplitudes.items())
        }
        for row in range(round(seconds / PERIOD))
    ]


def run_mujoco(case: Case, conditions: Conditions) -> Run:
    model = compile_model(case)
    model.opt.timestep, model.opt.integrator = conditions.dt, mujoco.mjtIntegrator.mjINT_RK4
    model.opt.iterations, model.opt.solver = 100, mujoco.mjtSolver.mjSOL_NEWTON
    if not conditions.contacts:
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    if not conditions.limits:
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_LIMIT)
    if not conditions.contacts:
        model.jnt_solref[:], model.jnt_solimp[:, :2], model.jnt_margin[:] = HARD_LIMIT, 0.9999, 0

    data, joints = mujoco.MjData(model), moving_joints(model)
    for name, index in joints.items():
        address = model.jnt_qposadr[index]
        start = np.clip(data.qpos[address], *model.jnt_range[index]) if model.jnt_limited[index] else data.qpos[address]
        data.qpos[address] = case.positions.get(name, start)
    samples = []
    for row in [None, *conditions.controls]:
        if row is not None:
            data.ctrl[:] = [row[model.joint(joint).name] for joint in model.actuator_trnid[:, 0]]
            if model.nu == 0:
                data.qfrc_applied[model.jnt_dofadr[list(joints.values())]] = [row[name] for name in joints]
            mujoco.mj_step(model, data, round(PERIOD / conditions.dt))
        mujoco.mj_kinematics(model, data)
        samples.append((data.qpos.copy(), data.xpos.copy(), data.xmat.copy()))
    qpos, xpos, xmat = (np.array(column) for column in zip(*samples, strict=True))

    bodies = {model.body(index).name or f"body{index}": index for index in range(1, model.nbody)}
    links = {}
    for name, index in bodies.items():
        axes = matrix_of(model.body_iquat[index])
        inertia = axes @ np.diag(model.body_inertia[index]) @ axes.T
        links[name] = Link(model.body_mass[index], model.body_ipos[index], inertia)
    return Run(
        links,
        {name: qpos[:, model.jnt_qposadr[index]] for name, index in joints.items()},
        {name: xpos[:, index] for name, index in bodies.items()},
        {name: xmat[:, index].reshape(-1, 3, 3) for name, index in bodies.items()},
        [],
    )
