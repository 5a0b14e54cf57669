"""The methods of a `World` that make, read and remove bodies."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Doubles, Flags, Floats, as_json, count_of, rows, side_by_side, whole_numbers
from ._core import Core
from ._handles import Bodies, rows_of
from ._records import BODY_TYPES, Contacts, Properties, States, with_handles
from .errors import InvalidError
from .shapes import Shape

# The keys that may have a row for each body, with the shape of one item.
_BODY_ITEMS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(["position", "velocity", "angular_velocity", "color"], (3,)),
    "rotation": (4,),
    **dict.fromkeys(["density", "mass", "friction", "rolling_friction", "restitution", "world", "tag"], ()),
}
_SHAPE_ITEMS: dict[str, dict[str, tuple[int, ...]]] = {
    "sphere": {"radius": ()},
    "box": {"half_extents": (3,)},
    "capsule": {"half_height": (), "radius": ()},
    "cylinder": {"half_height": (), "radius": ()},
}


def _varying(keys: Mapping[str, Any], items: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """The count of rows for each key that has them."""
    counts = {key: count_of((keys[key], len(item))) for key, item in items.items() if key in keys}
    return {key: count for key, count in counts.items() if count is not None}


def _column(key: str, value: ArrayLike, count: int) -> Doubles:
    if key == "tag":
        # A double does not hold 64 bits.
        tags = whole_numbers(key, value, bits=64)
        return side_by_side(rows(key, tags >> np.uint64(32), count), rows(key, tags & np.uint64(2**32 - 1), count))
    column = rows(key, whole_numbers(key, value) if key == "world" else value, count, *_BODY_ITEMS[key])
    if key == "color" and ((column < 0) | (column > 1)).any():
        raise InvalidError("color: each number must be from 0 to 1")
    return column


class BodyMethods(Core):
    def add(self, shape: Shape, *, name: str | None = None, **keys: object) -> Bodies:
        """Adds one body or many, and returns them. If any is invalid, none is added.

        The keys are those of a body in a scene file, such as `type="static"`, `position` and `friction`. These may be
        arrays with a row for each body: `position`, `rotation`, `velocity`, `angular_velocity`, `density`, `mass`,
        `friction`, `rolling_friction`, `restitution`, `color`, `world`, `tag`, and the size of a primitive shape.
        """
        if not isinstance(shape, Mapping):
            raise InvalidError(f"shape: must be a dict, as `rockfall.shapes` makes, not {type(shape).__name__}")
        if not isinstance(name, str | None):
            raise InvalidError(f"name: must be one text for all the bodies, not {type(name).__name__}")
        given: dict[str, Any] = keys
        kind = str(shape.get("type")).lower()
        sizes = _SHAPE_ITEMS.get(kind, {})
        of_body, of_shape = _varying(given, _BODY_ITEMS), _varying(shape, sizes)
        count = next(iter({**of_body, **of_shape}.values()), None)
        columns = []
        if count is not None:
            for key in {"repeat", "table"} & given.keys():
                raise InvalidError(f"{key}: cannot be used with arrays")
            columns = [(key, _column(key, given[key], count)) for key in of_body]
            if of_shape and sizes.keys() <= shape.keys():
                parts = [rows(f"shape.{key}", shape[key], count, *item) for key, item in sizes.items()]
                columns.append((kind, side_by_side(*parts)))
        if count == 0:
            return Bodies(np.empty((0, 3), np.uint64))
        # The first row stands in for the others, so that the keys are checked together as a scene file's are.
        first_shape = {**shape, **{key: np.asarray(shape[key])[0] for key in of_shape}}
        entry = {**given, **{key: np.asarray(given[key])[0] for key in of_body}, "shape": first_shape}
        added = Bodies(self._native.add(self._scene_text([entry]), "", count, columns))
        if name is not None:
            self._names[name] = self._names[name] + added if name in self._names else added
        return added

    def _scene_text(self, entries: Sequence[Mapping[str, object]]) -> str:
        bodies = ", ".join(as_json(entry) for entry in entries)
        return f'{{"version": 1, "materials": {as_json(self._materials)}, "bodies": [{bodies}]}}'

    def remove(self, bodies: Bodies) -> None:
        """Removes bodies, with their joints."""
        self._native.remove(rows_of(Bodies, "bodies", bodies))

    def named(self, name: str) -> Bodies:
        """The bodies that the scene or `add` gave this name, with any that have since been removed."""
        found = Bodies(self._native.named(name))
        found = found + self._names[name] if name in self._names else found
        if not found:
            raise InvalidError(f"name: no body is named `{name}`")
        return found

    def contains(self, bodies: Bodies) -> Flags:
        """For each body, whether it is still in this world."""
        return np.array(self._native.contains(rows_of(Bodies, "bodies", bodies)), dtype=np.bool_)

    @property
    def bodies(self) -> Bodies:
        """All the bodies, in the order of the rows of `positions`. Until one is removed, that is the scene's order."""
        return Bodies(self._native.bodies())

    @property
    def positions(self) -> Doubles:
        """A row for each of `bodies`. It waits for the steps so far, and is a copy: use `set` to move bodies."""
        return _read_only(self._native.positions())

    @property
    def rotations(self) -> Floats:
        """A quaternion `[x, y, z, w]` for each of `bodies`. To read several arrays at once, use `states`."""
        return _read_only(self.states().rotations)

    @property
    def velocities(self) -> Floats:
        """The velocity of each body's centre of mass. To read several arrays at once, use `states`."""
        return _read_only(self.states().velocities)

    @property
    def angular_velocities(self) -> Floats:
        """A row for each of `bodies`. To read several arrays at once, use `states`."""
        return _read_only(self.states().angular_velocities)

    def states(self, bodies: Bodies | None = None) -> States:
        """Reads these bodies, or all of them, with one readback."""
        return States(
            **with_handles(self._native.states(None if bodies is None else rows_of(Bodies, "bodies", bodies)))
        )

    def properties(self) -> Properties:
        """The type, the mass and the size of each of `bodies`."""
        columns = with_handles(self._native.properties())
        return Properties(**{**columns, "types": np.array(BODY_TYPES)[columns["types"]]})

    def contacts(self, bodies: Bodies | None = None) -> Contacts:
        """The contact points of these bodies, or of all of them, with their forces in the last step."""
        chosen = rows_of(Bodies, "bodies", self.bodies if bodies is None else bodies)
        return Contacts(**with_handles(self._native.contacts(chosen)))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """An assignment to `world.positions[0]` would otherwise do nothing, in silence."""
    array.flags.writeable = False
    return array
