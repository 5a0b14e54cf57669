"""Robots from URDF and MJCF files, one at a time or in batches of thousands."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import NO_ROTATION, FilePath, Flags, Floats, number, numbers, shaped, vector, whole_number
from ._bodies import BodyMethods
from ._handles import Bodies, Joints
from ._records import LinkStates, Observation
from ._scenes import warn
from .errors import InvalidError


class Model:
    """A robot or another mechanism. Its file's z axis becomes the world's y, which is up."""

    def __init__(self, path: FilePath) -> None:
        """Reads a URDF or an MJCF file. Whatever changes the physics and is not supported gives a warning."""
        self._native = _native.Model.load(path)
        warn(self._native.warnings())

    @classmethod
    def from_text(cls, text: str, *, format: Literal["urdf", "mjcf"], folder: FilePath = "") -> "Model":
        """Reads the text of a file, whose paths are relative to `folder`."""
        if format not in ("urdf", "mjcf"):
            raise InvalidError(f"format: must be `urdf` or `mjcf`, not `{format}`")
        model = cls._of(_native.Model.parse(text, folder, format == "urdf"))
        warn(model._native.warnings())
        return model

    @classmethod
    def _of(cls, native: "_native.Model") -> "Model":
        model = cls.__new__(cls)
        model._native = native
        return model

    def placed(
        self,
        position: ArrayLike = (0.0, 0.0, 0.0),
        rotation: ArrayLike = NO_ROTATION,
        *,
        base: Literal["fixed", "floating"] | None = None,
        joint_positions: Mapping[str, float] | None = None,
        controls: Mapping[str, float] | None = None,
    ) -> "Model":
        """A copy that starts at this pose, with its joints and its actuators set by name."""
        if base not in (None, "fixed", "floating"):
            raise InvalidError(f"base: must be `fixed` or `floating`, not `{base}`")
        by_name = [
            [(key, number(key, own)) for key, own in (given or {}).items()] for given in (joint_positions, controls)
        ]
        pose = vector("position", position), vector("rotation", rotation, 4)
        return self._of(
            self._native.with_options(None if base is None else base == "fixed", by_name[0], by_name[1], pose)
        )

    @property
    def name(self) -> str:
        """The name in the file."""
        return self._native.name()

    @property
    def settings(self) -> dict[str, object]:
        """The step and the gravity that the file asks for, as in `World(**model.settings)`."""
        return dict(zip(("dt", "gravity"), self._native.settings(), strict=True))

    @property
    def joint_names(self) -> list[str]:
        """The names of the joints."""
        return self._native.joint_names()

    @property
    def link_names(self) -> list[str]:
        """The names of the links."""
        return [name for name, _ in self._native.links()]

    @property
    def link_masses(self) -> dict[str, float]:
        """Each link's mass, by its name."""
        return dict(self._native.links())

    @property
    def actuator_names(self) -> list[str]:
        """The names of the actuators, in the order of their controls."""
        return [name for name, _ in self._native.actuators()]

    @property
    def control_ranges(self) -> Floats:
        """The lowest and the highest control of each actuator, which may be infinite."""
        return np.array([ends for _, ends in self._native.actuators()], dtype=np.float32).reshape(-1, 2)

    def __repr__(self) -> str:
        return f"<Model `{self.name}`: {len(self.link_names)} links, {len(self.joint_names)} joints>"


class Robot:
    """One model in a world, from `World.add_model`."""

    def __init__(self, world: "_native.World", model: Model, number: int) -> None:
        self._world, self._native, self.model = world, _native.Robot(world, model._native, number), model
        bodies, joints = self._native.handles()
        self.bodies, self.joints = Bodies(bodies), Joints(joints)

    def body(self, link: str) -> Bodies:
        """The body of the link with this name. Links that are welded together have one body."""
        return Bodies(self._native.body(link))

    def joint(self, name: str) -> Joints:
        """The joint with this name."""
        return Joints(self._native.joint(name))

    def set_controls(self, controls: ArrayLike) -> None:
        """Gives each of the model's actuators its control, until it is set again."""
        self._native.set_controls(self._world, vector("controls", controls, len(self.model.actuator_names)))

    def link_states(self) -> LinkStates:
        """Reads the links, in the order of `Model.link_names`."""
        return LinkStates(**self._native.link_states(self._world))


class Batch:
    """Copies of one model, each in a numbered world of its own, from `World.add_batch`.

    Its arrays have a row for each copy. A value may also be one row, or one number, for all of them.
    """

    def __init__(self, native: "_native.Batch", model: Model, rows: int) -> None:
        self._native, self.model, self._rows = native, model, rows
        self._joint_names, self._link_names = native.names()
        self._actuator_count = len(model.actuator_names)

    def __len__(self) -> int:
        return self._rows

    @property
    def joint_names(self) -> list[str]:
        """The hinges and the sliders, in the order of a row."""
        return list(self._joint_names)

    @property
    def link_names(self) -> list[str]:
        """The links that `observe` reads. At first that is all of them."""
        return list(self._link_names)

    def watch_links(self, names: Iterable[str]) -> None:
        """Chooses the links that `observe` reads, and their order. Fewer are quicker."""
        self._native.watch_links([names] if isinstance(names, str) else list(names))
        self._link_names = self._native.names()[1]

    def bodies(self, link: str) -> Bodies:
        """This link's body in each row, as for `World.set` to give each a mass of its own."""
        return Bodies(self._native.bodies(link))

    def row(self, index: int) -> Bodies:
        """All the bodies of one row, with its scenery."""
        return Bodies(self._native.row(range(self._rows)[index]))

    @property
    def scenery(self) -> Bodies:
        """The bodies of the scenery, row by row."""
        return Bodies(self._native.scenery())

    def _array(self, name: str, value: ArrayLike, width: int | None = None) -> Floats:
        shape = (self._rows, len(self._joint_names) if width is None else width)
        array = shaped(name, numbers(name, value), shape, shape[1:], ())
        # A number that is too large becomes infinite, which the library refuses.
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(np.broadcast_to(array, shape), dtype=np.float32)

    def set_gains(self, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Makes each joint's motor a PD drive with these gains."""
        self._native.set_gains(self._array("stiffness", stiffness), self._array("damping", damping))

    def set_targets(self, targets: ArrayLike) -> None:
        """Sets the positions that the drives go to. Like the other terms, they hold until they are set again."""
        self._native.set("targets", self._array("targets", targets))

    def set_target_velocities(self, velocities: ArrayLike) -> None:
        """Sets the velocities that the drives' damping acts against."""
        self._native.set("target_velocities", self._array("velocities", velocities))

    def set_torques(self, torques: ArrayLike) -> None:
        """Sets the torques, or on sliders the forces, that the drives add."""
        self._native.set("torques", self._array("torques", torques))

    def set_controls(self, controls: ArrayLike) -> None:
        """Gives each of the model's actuators its control, in place of the terms above."""
        self._native.set("controls", self._array("controls", controls, self._actuator_count))

    def observe(self) -> Observation:
        """Reads the joints and the watched links, with one readback."""
        joints, links = (self._rows, len(self._joint_names)), (self._rows, len(self._link_names))
        shapes = [joints] * 3 + [(*links, width) for width in (3, 4, 3, 3, 3)]
        return Observation(*(own.reshape(shape) for own, shape in zip(self._native.observe(), shapes, strict=True)))

    def reset(
        self,
        mask: ArrayLike | None = None,
        *,
        joint_positions: ArrayLike | None = None,
        joint_velocities: ArrayLike | None = None,
        root_positions: ArrayLike | None = None,
        root_rotations: ArrayLike | None = None,
        root_velocities: ArrayLike | None = None,
        root_angular_velocities: ArrayLike | None = None,
    ) -> None:
        """Starts afresh the rows for which `mask` is true, or all. Each then runs bit for bit as a new one would.

        What is left out is as in the model, at rest. The root's position and rotation are given together.
        """
        chosen = np.ones(self._rows, np.bool_) if mask is None else numbers("mask", mask, kinds="b")
        given = {"joint_positions": joint_positions, "joint_velocities": joint_velocities}
        joints = [None if own is None else self._array(name, own) for name, own in given.items()]
        poses = velocities = None
        if root_positions is not None and root_rotations is not None:
            poses = [self._array("root_positions", root_positions, 3), self._array("root_rotations", root_rotations, 4)]
        elif root_positions is not None or root_rotations is not None:
            raise InvalidError("root_positions: are given together with `root_rotations`")
        if root_velocities is not None or root_angular_velocities is not None:
            given = {"root_velocities": root_velocities, "root_angular_velocities": root_angular_velocities}
            velocities = [self._array(name, 0 if own is None else own, 3) for name, own in given.items()]
        self._native.reset(
            np.ascontiguousarray(shaped("mask", chosen, (self._rows,)), np.bool_), joints, poses, velocities
        )

    def lost_rows(self) -> Flags:
        """For each row, whether it has left the world's bounds or has diverged. A reset puts it back."""
        return np.array(self._native.lost_rows(), dtype=np.bool_)


class RobotMethods(BodyMethods):
    def add_model(self, model: Model, *, world: int = 0) -> Robot:
        """Adds one robot, in this numbered world."""
        return Robot(self._native, _checked(model), whole_number("world", world))

    def add_batch(
        self, model: Model, rows: int, *, scenery: Sequence[Mapping[str, object]] = (), first_world: int = 0
    ) -> Batch:
        """Copies a model into this many numbered worlds. Each gets the `scenery`, which is bodies of a scene file."""
        first, count = whole_number("first_world", first_world), whole_number("rows", rows)
        end, text = whole_number("first_world + rows", first + count), self._scene_text(scenery)
        return Batch(_native.Batch(self._native, _checked(model)._native, text, "", first, end), model, count)


def _checked(model: object) -> Model:
    if not isinstance(model, Model):
        raise InvalidError(f"model: must be a Model, not {type(model).__name__}")
    return model
