"""Lists of bodies and of joints, which are arrays and have no Python object for each."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidError

Own = TypeVar("Own", bound="Handles")


class Handles:
    """What `Bodies` and `Joints` share. A handle is a row of three words, and a row of zeros stands for none."""

    __slots__ = ("_rows",)

    def __init__(self, rows: NDArray[np.uint64]) -> None:
        self._rows = np.ascontiguousarray(rows).reshape(-1, 3)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self: Own, which: int | slice | ArrayLike) -> Own:
        """Takes an index, a slice, a list of indices or a mask, as an array does. The result is always a list."""
        index: Any = which
        return type(self)(self._rows[index, :])

    def __iter__(self: Own) -> Iterator[Own]:
        return (self[index] for index in range(len(self)))

    def __add__(self: Own, other: Own) -> Own:
        return type(self)(np.concatenate([self._rows, rows_of(type(self), "the other list", other)]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and np.array_equal(self._rows, other._rows)

    def __hash__(self) -> int:
        return hash(self._rows.tobytes())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({np.array2string(self.indices, separator=', ', threshold=10)})"

    @property
    def indices(self) -> NDArray[np.int64]:
        """Each one's place in an array of your own, or -1 for none. A removed one's is given to a later one."""
        return np.where(self._rows[:, 1] == 0, -1, self._rows[:, 0].astype(np.int64))

    @property
    def tags(self) -> NDArray[np.uint64]:
        """The numbers that they were given as `tag`."""
        return self._rows[:, 2].copy()

    def isin(self: Own, others: Own) -> NDArray[np.bool_]:
        """For each, whether it is among the others."""
        whole = np.dtype((np.void, 24))
        return np.isin(self._rows.view(whole)[:, 0], rows_of(type(self), "others", others).view(whole)[:, 0])


class Bodies(Handles):
    """Some bodies of a world. A body that is removed stays an error for ever, and never names another."""

    __slots__ = ()


class Joints(Handles):
    """Some joints of a world. A joint that is removed or breaks stays an error for ever, and never names another."""

    __slots__ = ()


def rows_of(kind: type[Handles], name: str, given: object, count: int | None = None) -> NDArray[np.uint64]:
    """The rows of an argument. With a `count` there must be that many, or one that stands for all."""
    if not isinstance(given, kind):
        raise InvalidError(f"{name}: must be {kind.__name__}, not {type(given).__name__}")
    if count is None or len(given) == count:
        return given._rows
    if len(given) != 1:
        raise InvalidError(f"{name}: must have {' or '.join({'1': 0, str(count): 0})}, not {len(given)}")
    return given._rows.repeat(count, axis=0)
