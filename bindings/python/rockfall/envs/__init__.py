"""Vector environments for Gymnasium, each a batch of robots in one world. They need `pip install 'rockfall[gym]'`.

Importing this registers `rockfall/CartPole-v0` and `rockfall/Quadruped-v0` for `gymnasium.make_vec`.
"""

import gymnasium

from ._base import RobotEnv
from ._cart_pole import CartPoleEnv
from ._quadruped import QuadrupedEnv

__all__ = ["CartPoleEnv", "QuadrupedEnv", "RobotEnv"]

gymnasium.register("rockfall/CartPole-v0", vector_entry_point="rockfall.envs:CartPoleEnv", reward_threshold=475)
gymnasium.register("rockfall/Quadruped-v0", vector_entry_point="rockfall.envs:QuadrupedEnv")
