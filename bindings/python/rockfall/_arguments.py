"""Checks what callers give, and turns it into contiguous arrays and the JSON of a scene file."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidError

FilePath: TypeAlias = str | os.PathLike[str]
Doubles: TypeAlias = NDArray[np.float64]
Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

NO_ROTATION = (0.0, 0.0, 0.0, 1.0)
ALL_LAYERS = 2**32 - 1


def numbers(name: str, value: ArrayLike, *, kinds: str = "fiu") -> NDArray[Any]:
    """Any array of finite numbers. `kinds` are NumPy's letters for the types that it may have."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidError(f"{name}: its rows differ in length") from None
    if array.dtype.kind not in kinds and array.size > 0:
        wanted = {"fiu": "real numbers", "iu": "whole numbers", "b": "booleans"}[kinds]
        raise InvalidError(f"{name}: must have {wanted}, not {array.dtype}")
    if np.ma.is_masked(value):
        raise InvalidError(f"{name}: has masked entries")
    if array.dtype.kind == "f" and not (is_finite := np.isfinite(array)).all():
        place = tuple(np.argwhere(~is_finite)[0])
        raise InvalidError(f"{name}{''.join(f'[{index}]' for index in place)}: must be finite, not {array[place]}")
    return array


def whole_numbers(name: str, value: ArrayLike, *, bits: int = 32) -> NDArray[np.uint64]:
    array = numbers(name, value, kinds="iu")
    if array.size > 0 and not 0 <= int(array.min()) <= int(array.max()) < 2**bits:
        raise InvalidError(f"{name}: must be from 0 to {2**bits - 1}")
    return array.astype(np.uint64)


def whole_number(name: str, value: int, *, bits: int = 32) -> int:
    return int(shaped(name, whole_numbers(name, value, bits=bits), ()))


def shaped(name: str, array: NDArray[Any], *shapes: tuple[int, ...]) -> NDArray[Any]:
    """The array, if it has one of these shapes."""
    if array.shape not in shapes:
        wanted = " or ".join(str(shape) for shape in dict.fromkeys(shapes))
        raise InvalidError(f"{name}: must have the shape {wanted}, not {array.shape}")
    return array


def vector(name: str, value: ArrayLike, width: int = 3) -> list[float]:
    return [float(part) for part in shaped(name, numbers(name, value), (width,))]


def number(name: str, value: float) -> float:
    return float(shaped(name, numbers(name, value), ()))


def rows(name: str, value: ArrayLike, count: int, *item: int) -> Doubles:
    """One item for all, or one for each of `count`, as a matrix with one row or `count` of them."""
    array = shaped(name, numbers(name, value), item, (count, *item))
    return np.ascontiguousarray(array, dtype=np.float64).reshape(-1, item[0] if item else 1)


def side_by_side(*parts: Doubles) -> Doubles:
    """Joins the results of `rows`."""
    count = next((len(part) for part in parts if len(part) != 1), 1)
    return np.hstack([np.broadcast_to(part, (count, part.shape[1])) for part in parts])


def count_of(*values: tuple[ArrayLike, int]) -> int | None:
    """The rows of the first value that has them. Each comes with the dimensions of one of its items."""
    for value, dimensions in values:
        try:
            if np.ndim(value) == dimensions + 1:
                return int(np.shape(value)[0])
        except ValueError:
            # `numbers` names the value whose rows differ in length.
            continue
    return None


def plain(name: str, value: object) -> object:
    """The same value in Python's own lists, numbers and text. A key whose value is `None` is left out."""
    if isinstance(value, Mapping):
        prefix = f"{name}." if name else ""
        return {str(key): plain(f"{prefix}{key}", own) for key, own in value.items() if own is not None}
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        return numbers(name, value).tolist()
    if isinstance(value, np.ndarray | np.generic):
        return plain(name, value.tolist())
    if isinstance(value, list | tuple):
        return [plain(f"{name}[{index}]", own) for index, own in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float):
        return number(name, value) if value - value != 0 else value
    if value is None or isinstance(value, str | int):
        return value
    raise InvalidError(f"{name}: a scene cannot hold {type(value).__name__}")


def as_json(value: object, name: str = "") -> str:
    return json.dumps(plain(name, value))


def as_changes(settings: Mapping[str, object]) -> list[str]:
    """Settings as the command's `--set` takes them."""
    return [f"{key}={as_json(value, key)}" for key, value in settings.items() if value is not None]
