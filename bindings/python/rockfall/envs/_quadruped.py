"""The quadruped of `examples/quadruped.xml`, which is to walk forwards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._arguments import Floats
from .._records import Observation
from .._robots import Model
from ._base import RobotEnv

# The knees of the front legs and of the rear legs point at each other.
_STANDING = np.array([0, -0.723, 1.445] * 2 + [0, 0.723, -1.445] * 2, np.float32)
# How far an action of 1 moves a joint's target, in radians.
_REACH = 0.5
_SPEED = 1.0
_LOWEST = 0.15
_LEAST_UPRIGHT = 0.5


def _in_own_axes(rotations: Floats, vectors: ArrayLike) -> Floats:
    """With the quaternion (u, w), that is v + 2 u × (u × v − w v)."""
    axes, cosines, given = rotations[:, :3], rotations[:, 3:], np.asarray(vectors, np.float32)
    return np.asarray(given + 2 * np.cross(axes, np.cross(axes, given) - cosines * given), np.float32)


class QuadrupedEnv(RobotEnv):
    """A robot of 12 kg is to walk along +x at 1 m/s. An action moves the targets of its 12 PD drives, for 1/60 s.

    An observation has the torso's height; the upward direction, the velocity and the angular velocity in the torso's
    axes; and the joints' offsets from standing and their velocities. A step earns up to 1 for the velocity, less a
    little for turning and for effort. An episode ends when the robot falls, and is truncated after 1000 steps.
    """

    def __init__(self, num_envs: int = 1, **options: Any) -> None:  # noqa: ANN401
        """The options are those of `RobotEnv`. The torso comes before any other `links`."""
        model = Model.from_text(_native.QUADRUPED, format="mjcf")
        pose = dict(zip(model.joint_names, _STANDING.tolist(), strict=True))
        super().__init__(
            model.placed(joint_positions=pose, controls=pose),
            num_envs,
            links=["torso", *options.pop("links", ())],
            **options,
        )

    def action_ranges(self) -> Floats:
        return np.tile(np.array([-1, 1], np.float32), (len(_STANDING), 1))

    def act(self, actions: Floats) -> None:
        self.batch.set_targets(_STANDING + _REACH * actions)

    def features(self, state: Observation) -> Floats:
        vectors = [0, 1, 0], state.link_velocities[:, 0], state.link_angular_velocities[:, 0]
        of_torso = [_in_own_axes(state.link_rotations[:, 0], own) for own in vectors]
        height = state.link_positions[:, 0, 1:2]
        return np.hstack([height, *of_torso, state.joint_positions - _STANDING, state.joint_velocities])

    def reward(self, state: Observation, actions: Floats) -> ArrayLike:
        error = np.square(state.link_velocities[:, 0, ::2] - [_SPEED, 0]).sum(axis=1)
        turning = np.square(state.link_angular_velocities[:, 0]).sum(axis=1)
        return np.asarray(np.exp(-2 * error) - 0.01 * turning - 1e-4 * np.square(state.joint_efforts).sum(axis=1))

    def is_terminal(self, state: Observation) -> ArrayLike:
        # The torso's own z is up, as in its file.
        upright = _in_own_axes(state.link_rotations[:, 0], [0, 1, 0])[:, 2]
        return (state.link_positions[:, 0, 1] < _LOWEST) | (upright < _LEAST_UPRIGHT)

    def start(self, random: np.random.Generator) -> Mapping[str, ArrayLike]:
        return {"joint_positions": _STANDING + random.uniform(-0.03, 0.03, len(_STANDING))}
