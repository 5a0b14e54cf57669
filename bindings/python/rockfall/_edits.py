"""The methods of a `World` that change and push bodies.

Each value is one for all the bodies, or an array with a row for each. Edits travel with the next step.
"""

from numpy.typing import ArrayLike

from ._arguments import Doubles, number, rows, side_by_side, vector, whole_number, whole_numbers
from ._core import Core
from ._handles import Bodies, rows_of
from ._records import BODY_TYPES
from .errors import InvalidError


class EditMethods(Core):
    def set(
        self,
        bodies: Bodies,
        *,
        type: str | None = None,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
        surface_velocity: ArrayLike | None = None,
        mass: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
        friction: ArrayLike | None = None,
        restitution: ArrayLike | None = None,
        gravity_scale: ArrayLike | None = None,
        linear_damping: ArrayLike | None = None,
        angular_damping: ArrayLike | None = None,
        layers: ArrayLike | None = None,
        mask: ArrayLike | None = None,
    ) -> None:
        """Changes bodies. Each value is one for all of them, or has a row for each. If any is invalid, nothing changes.

        `inertia` is three principal moments. `layers` and `mask` are bits, and are set together. A position without a
        rotation, or the reverse, waits for the steps so far in order to keep the other.
        """
        handles = rows_of(Bodies, "bodies", bodies)
        count = len(handles)
        if type is not None and type not in BODY_TYPES:
            raise InvalidError(f"type: must be `dynamic`, `static` or `kinematic`, not `{type}`")
        edits = [] if mass is None else [("mass", rows("mass", mass, count))]
        edits += [] if inertia is None else [("inertia", rows("inertia", inertia, count, 3))]
        if position is not None or rotation is not None:
            if position is None or rotation is None:
                now = self._native.states(handles)
                position = now["positions"] if position is None else position
                rotation = now["rotations"] if rotation is None else rotation
            edits.append(("pose", _pose(position, rotation, count)))
        scalars = {"friction": friction, "restitution": restitution, "gravity_scale": gravity_scale}
        scalars |= {"linear_damping": linear_damping, "angular_damping": angular_damping}
        vectors = {"velocity": velocity, "angular_velocity": angular_velocity}
        vectors |= {"surface_velocity": surface_velocity}
        edits += [(key, rows(key, value, count)) for key, value in scalars.items() if value is not None]
        edits += [(key, rows(key, value, count, 3)) for key, value in vectors.items() if value is not None]
        if layers is not None and mask is not None:
            bits = [rows(key, whole_numbers(key, value), count) for key, value in [("layers", layers), ("mask", mask)]]
            edits.append(("layers", side_by_side(*bits)))
        elif layers is not None or mask is not None:
            raise InvalidError("layers: is set together with `mask`")
        self._native.edit(handles, None if type is None else BODY_TYPES.index(type), edits)

    def move_to(self, bodies: Bodies, position: ArrayLike, rotation: ArrayLike | None = None) -> None:
        """Takes kinematic bodies to these poses over the next step. They push and carry others on the way.

        Without a rotation it waits for the steps so far, in order to keep the one that each has.
        """
        handles = rows_of(Bodies, "bodies", bodies)
        rotation = self._native.states(handles)["rotations"] if rotation is None else rotation
        self._native.edit(handles, None, [("target", _pose(position, rotation, len(handles)))])

    def apply_force(self, bodies: Bodies, force: ArrayLike, *, at: ArrayLike | None = None) -> None:
        """Applies a force for the next step, at each centre of mass or `at` a point in the world."""
        self._push(bodies, "force", force, at)

    def apply_impulse(self, bodies: Bodies, impulse: ArrayLike, *, at: ArrayLike | None = None) -> None:
        """Applies an impulse, at each centre of mass or `at` a point in the world."""
        self._push(bodies, "impulse", impulse, at)

    def apply_torque(self, bodies: Bodies, torque: ArrayLike) -> None:
        """Applies a torque for the next step."""
        self._push(bodies, "torque", torque)

    def apply_angular_impulse(self, bodies: Bodies, impulse: ArrayLike) -> None:
        """Changes the bodies' angular momentum."""
        self._push(bodies, "angular_impulse", impulse)

    def blast(self, centre: ArrayLike, *, radius: float, speed: float, world: int = 0) -> None:
        """Throws the dynamic bodies within `radius` away from `centre`, the nearest at this speed."""
        given = vector("centre", centre), number("radius", radius), number("speed", speed)
        self._native.blast(*given, whole_number("world", world))

    def bond(self, bodies: Bodies) -> None:
        """Forms a bond wherever one of these bodies touches another, in the next step. Both need the key `bond`."""
        self._native.bond(rows_of(Bodies, "bodies", bodies))

    def walk(self, characters: Bodies, velocity: ArrayLike) -> None:
        """Sets the velocity at which bodies that were added with `character={}` try to walk."""
        self._push(characters, "walk", velocity)

    def jump(self, characters: Bodies) -> None:
        """Makes characters jump, if they stand on something."""
        self._native.jump(rows_of(Bodies, "characters", characters))

    def _push(self, bodies: Bodies, kind: str, value: ArrayLike, at: ArrayLike | None = None) -> None:
        handles = rows_of(Bodies, "bodies", bodies)
        values = rows(kind, value, len(handles), 3)
        if at is not None:
            kind, values = f"{kind}_at", side_by_side(values, rows("at", at, len(handles), 3))
        self._native.edit(handles, None, [(kind, values)])


def _pose(position: ArrayLike, rotation: ArrayLike, count: int) -> Doubles:
    return side_by_side(rows("position", position, count, 3), rows("rotation", rotation, count, 4))
