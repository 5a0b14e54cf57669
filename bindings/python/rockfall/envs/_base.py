"""The environment for any URDF or MJCF model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._arguments import Doubles, FilePath, Flags, Floats, numbers, shaped, whole_number
from .._output import Camera
from .._records import Observation
from .._robots import Model
from .._world import World
from ..errors import InvalidError


class RobotEnv(VectorEnv[Floats, Floats, NDArray[Any]]):
    """Copies of one model that are stepped together. A task overrides `reward`, and whichever other hooks it needs.

    As it stands, an action has a control for each of the model's actuators, or if there are none a torque for each
    joint. An observation has the joints' positions and velocities, and an episode ends only at its time limit. A robot
    that leaves the world's bounds or diverges is truncated.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        model: Model | FilePath,
        num_envs: int = 1,
        *,
        scenery: Sequence[Mapping[str, object]] = (),
        links: Sequence[str] | None = None,
        frame_skip: int = 1,
        max_episode_steps: int | None = 1000,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        backend: str = "auto",
        **settings: object,
    ) -> None:
        """`links` are those that the hooks see, by default all. An action lasts for `frame_skip` steps of the world.

        `scenery` is as in `World.add_batch`, and the settings as in `World`.
        """
        if render_mode not in (None, "rgb_array"):
            raise InvalidError(f"render_mode: must be `rgb_array` or None, not `{render_mode}`")
        for name, count in [
            ("num_envs", num_envs),
            ("frame_skip", frame_skip),
            ("max_episode_steps", max_episode_steps),
        ]:
            if count is not None and whole_number(name, count) == 0:
                raise InvalidError(f"{name}: must be 1 or more")
        self.model = model if isinstance(model, Model) else Model(model)
        self.world = World(backend=backend, **settings)
        self.batch = self.world.add_batch(self.model, num_envs, scenery=scenery)
        if links is not None:
            self.batch.watch_links(links)
        self.num_envs, self.frame_skip, self.max_episode_steps = num_envs, frame_skip, max_episode_steps
        self.autoreset_mode, self.render_mode = AutoresetMode(autoreset_mode), render_mode
        self.dt: float = self.world.settings["dt"] * frame_skip
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode, "render_fps": 1 / self.dt}

        self.model_state = self.batch.observe()
        low, high = self.action_ranges().T
        self.single_action_space = spaces.Box(low, high, dtype=np.float32)
        self.single_observation_space = spaces.Box(
            -np.inf, np.inf, self.features(self.model_state).shape[1:], np.float32
        )
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

        self._low, self._high = low, high
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._ages = np.zeros(num_envs, np.int64)
        self._has_ended: Flags | None = None
        self._camera: Camera | None = None

    def action_ranges(self) -> Floats:
        """A row with the lowest and the highest value of each number in an action. Actions are clipped to these."""
        if self.model.actuator_names:
            return self.model.control_ranges
        return np.tile(np.array([-np.inf, np.inf], np.float32), (len(self.batch.joint_names), 1))

    def act(self, actions: Floats) -> None:
        """Gives the batch its actions."""
        (self.batch.set_controls if self.model.actuator_names else self.batch.set_torques)(actions)

    def features(self, state: Observation) -> NDArray[np.floating[Any]]:
        """What the agent sees, with a row for each environment."""
        return np.hstack([state.joint_positions, state.joint_velocities])

    def reward(self, state: Observation, actions: Floats) -> ArrayLike:
        """The reward for the step that has led to this state: one number, or one for each environment."""
        return 0.0

    def is_terminal(self, state: Observation) -> ArrayLike:
        """Whether each episode has ended, as when a robot has fallen."""
        return False

    def start(self, random: np.random.Generator) -> Mapping[str, ArrayLike]:
        """One environment's first state, as one row for each of some keywords of `Batch.reset`.

        `model_state` has the state in which the model starts.
        """
        return {}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Starts every environment afresh, or those of `options["reset_mask"]`.

        A seed `s` gives the environments `s`, `s + 1` and so on. Each draws from a generator of its own, so its
        episodes do not depend on the others.
        """
        mask = np.ones(self.num_envs, np.bool_)
        if options is not None and "reset_mask" in options:
            mask = shaped("reset_mask", numbers("reset_mask", options["reset_mask"], kinds="b"), mask.shape)
        seeds: Sequence[int | None] = [None] * self.num_envs if seed is None else []
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(seed, seed + self.num_envs)
        elif seed is not None:
            seeds = seed
        if len(seeds) != self.num_envs:
            raise InvalidError(f"seed: must have one for each of the {self.num_envs} environments, not {len(seeds)}")
        for row in np.flatnonzero(mask):
            if (own := seeds[int(row)]) is not None:
                self._generators[row] = seeding.np_random(whole_number("seed", own, bits=64))[0]
        self._has_ended = ~mask if self._has_ended is None else self._has_ended & ~mask
        self._restart(mask)
        return self._seen(self.batch.observe()), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Doubles, Flags, Flags, dict[str, Any]]:
        """Takes a step in every environment, and resets those that have ended as `autoreset_mode` says."""
        ended, mode = self._has_ended, self.autoreset_mode
        if ended is None or (mode == AutoresetMode.DISABLED and ended.any()):
            raise ResetNeeded("call `reset` before `step`, and with autoreset disabled for each episode that ends")
        given = shaped("actions", numbers("actions", actions), (self.num_envs, len(self._low)))
        clipped = np.clip(given, self._low, self._high).astype(np.float32)
        self.act(clipped)
        self.world.step(self.frame_skip)
        self._ages += 1
        self._restart(ended)

        state = self.batch.observe()
        is_lost = self.batch.lost_rows()
        counts = ~ended & ~is_lost
        rewards = np.where(
            counts, shaped("reward", np.asarray(self.reward(state, clipped), np.float64), ended.shape, ()), 0.0
        )
        terminated = counts & shaped("is_terminal", np.asarray(self.is_terminal(state), np.bool_), ended.shape, ())
        truncated = is_lost | (self._ages >= (self.max_episode_steps or np.inf))
        seen, infos = self._seen(state), dict[str, Any]()
        self._has_ended = terminated | truncated
        if mode == AutoresetMode.SAME_STEP and self._has_ended.any():
            for row in np.flatnonzero(self._has_ended):
                self._add_info(infos, {"final_obs": seen[row], "final_info": {}}, int(row))
            self._restart(self._has_ended)
            seen, self._has_ended = self._seen(self.batch.observe()), np.zeros_like(ended)
        return seen, rewards, terminated, truncated, infos

    def _seen(self, state: Observation) -> Floats:
        return np.array(self.features(state), dtype=np.float32)

    def _restart(self, mask: Flags) -> None:
        if not mask.any():
            return
        starts = {row: self.start(self._generators[row]) for row in np.flatnonzero(mask).tolist()}
        for keys in dict.fromkeys(frozenset(own) for own in starts.values()):
            rows = [row for row, own in starts.items() if own.keys() == keys]
            arrays = {}
            for key in keys:
                width = {"root_rotations": 4}.get(key, 3 if key.startswith("root_") else len(self.batch.joint_names))
                arrays[key] = np.zeros((self.num_envs, width))
                for row in rows:
                    arrays[key][row] = shaped(key, np.asarray(starts[row][key]), (width,), ())
            self.batch.reset(np.isin(np.arange(self.num_envs), rows), **arrays)
        self._ages[mask] = 0

    def render(self) -> tuple[Any, ...] | None:
        """With `render_mode="rgb_array"`, a picture of each environment."""
        if self.render_mode is None:
            return None
        camera = self._camera = self._camera or Camera((480, 360))
        whole = World.resume(self.world.snapshot(), backend="cpu")
        all_bodies, checkpoint = whole.bodies, whole.checkpoint()
        frames = []
        for row in range(self.num_envs):
            whole.restore(checkpoint)
            whole.remove(all_bodies[~all_bodies.isin(self.batch.row(row))])
            frames.append(camera.render(whole))
        return tuple(frames)
