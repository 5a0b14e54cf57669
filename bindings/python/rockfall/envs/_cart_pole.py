"""A pole to balance on a cart, with the sizes and the rules of Barto, Sutton and Anderson (1983)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Floats
from .._records import Observation
from .._robots import Model
from ._base import RobotEnv

_MODEL = """
<mujoco model="cart_pole">
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom name="rail" type="box" pos="0 0 -0.1" size="2.6 0.03 0.02" contype="1"/>
    <body name="cart">
      <joint name="slide" type="slide" axis="1 0 0"/>
      <geom type="box" size="0.2 0.1 0.07" mass="1" contype="2"/>
      <body name="pole">
        <joint name="hinge" axis="0 1 0"/>
        <geom type="capsule" fromto="0 0 0 0 0 1" size="0.02" mass="0.1" contype="2"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="slide" gear="10" ctrlrange="-1 1"/></actuator>
</mujoco>
"""
_TRACK = 2.4
_MOST_LEAN = np.radians(12)


class CartPoleEnv(RobotEnv):
    """An action from -1 to 1 pushes the cart with up to 10 N, for 0.02 s.

    An observation has the cart's position, the pole's angle, and the rates of both. Each step earns 1. An episode ends
    when the pole leans by 12° or the cart is 2.4 m out, and is truncated after 500 steps.
    """

    def __init__(self, num_envs: int = 1, **options: Any) -> None:  # noqa: ANN401
        """The options are those of `RobotEnv`."""
        defaults: dict[str, Any] = {"links": [], "max_episode_steps": 500, "dt": 0.02, "sleep": False}
        super().__init__(Model.from_text(_MODEL, format="mjcf"), num_envs, **(defaults | options))

    def reward(self, state: Observation, actions: Floats) -> ArrayLike:
        return 1.0

    def is_terminal(self, state: Observation) -> ArrayLike:
        return (np.abs(state.joint_positions) > [_TRACK, _MOST_LEAN]).any(axis=1)

    def start(self, random: np.random.Generator) -> Mapping[str, ArrayLike]:
        positions, velocities = random.uniform(-0.05, 0.05, (2, 2))
        return {"joint_positions": positions, "joint_velocities": velocities}
