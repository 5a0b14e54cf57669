"""The methods of a `World` that cast rays and shapes, and find overlaps.

Each takes a batch, and sees the world after every step and edit so far. A value is one for all, or has a row for each.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import (
    ALL_LAYERS,
    NO_ROTATION,
    Doubles,
    as_json,
    count_of,
    rows,
    side_by_side,
    whole_number,
    whole_numbers,
)
from ._core import Core
from ._handles import Bodies, rows_of
from ._records import Hits, with_handles
from .shapes import Shape

_Filter: TypeAlias = tuple[int, int, Doubles, NDArray[np.uint64] | None]


def _batch(
    values: dict[str, tuple[ArrayLike, tuple[int, ...]]], mask: int, world: ArrayLike, ignoring: Bodies | None
) -> tuple[Doubles, _Filter]:
    """Each value comes with the shape of one of its items."""
    count = count_of(*((value, len(item)) for value, item in values.values()), (world, 0))
    count = 1 if count is None else count
    table = side_by_side(*(rows(name, value, count, *item) for name, (value, item) in values.items()))
    ignored = None if ignoring is None else rows_of(Bodies, "ignoring", ignoring, count)
    return table, (count, whole_number("mask", mask), rows("world", whole_numbers("world", world), count), ignored)


class QueryMethods(Core):
    def cast_rays(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        max_distance: ArrayLike,
        *,
        radius: ArrayLike = 0.0,
        mask: int = ALL_LAYERS,
        world: ArrayLike = 0,
        ignoring: Bodies | None = None,
    ) -> Hits:
        """Finds what each ray, or with a `radius` each sphere, hits first. Each value may have a row for each ray.

        A ray meets only the bodies in its numbered `world` that are on a layer of `mask`, and not the one that it is
        `ignoring`.
        """
        values: dict[str, tuple[ArrayLike, tuple[int, ...]]] = {
            "origin": (origin, (3,)),
            "direction": (direction, (3,)),
        }
        values |= {"max_distance": (max_distance, ()), "radius": (radius, ())}
        return Hits(**with_handles(self._native.cast_rays(*_batch(values, mask, world, ignoring))))

    def cast_shapes(
        self,
        shape: Shape,
        position: ArrayLike,
        direction: ArrayLike,
        max_distance: ArrayLike,
        *,
        rotation: ArrayLike = NO_ROTATION,
        mask: int = ALL_LAYERS,
        world: ArrayLike = 0,
        ignoring: Bodies | None = None,
    ) -> Hits:
        """Finds what a convex shape hits first, from each position. The other arguments are as in `cast_rays`."""
        values: dict[str, tuple[ArrayLike, tuple[int, ...]]] = {
            "position": (position, (3,)),
            "rotation": (rotation, (4,)),
        }
        values |= {"direction": (direction, (3,)), "max_distance": (max_distance, ())}
        batch = _batch(values, mask, world, ignoring)
        return Hits(**with_handles(self._native.cast_shapes(as_json(shape, "shape"), *batch)))

    def overlaps(
        self,
        shape: Shape,
        position: ArrayLike,
        *,
        rotation: ArrayLike = NO_ROTATION,
        mask: int = ALL_LAYERS,
        world: ArrayLike = 0,
        ignoring: Bodies | None = None,
    ) -> list[Bodies]:
        """Lists the bodies that a shape overlaps, at each position. The other arguments are as in `cast_rays`."""
        batch = _batch({"position": (position, (3,)), "rotation": (rotation, (4,))}, mask, world, ignoring)
        return [Bodies(found) for found in self._native.overlaps(as_json(shape, "shape"), *batch)]
