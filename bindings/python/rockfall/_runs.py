"""The runs of a sweep: how each is made from the scene, carried out, and kept."""

import functools
import hashlib
import json
import os
import re
import tempfile
import types
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arguments import FilePath, as_json, plain
from ._scenes import Scene, document_of, materials_of, prepare
from ._world import World
from .errors import InvalidError

Measure: TypeAlias = Callable[[World], Mapping[str, object]]
Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """What all the runs share."""

    steps: int
    seconds: float | None
    measure: Measure | None
    backend: str

    @functools.cached_property
    def fingerprint(self) -> object:
        """It is taken once, before any run can change what `measure` holds."""
        return _fingerprint(self.measure)


@dataclass(frozen=True)
class Run:
    """It starts as a snapshot, which holds the scene's meshes, so another machine needs none of its files."""

    key: str
    snapshot: bytes
    materials: dict[str, Any]


def carry_out(plan: Plan, run: Run, backend: str) -> Row:
    try:
        world = World.resume(run.snapshot, backend=backend)
        world._materials = run.materials
        if plan.seconds is None:
            world.step(plan.steps)
        else:
            world.run(plan.seconds)
        measured = asdict(world.statistics()) if plan.measure is None else plan.measure(world)
        if not isinstance(measured, Mapping):
            raise InvalidError(f"measure: must return a dict, not {type(measured).__name__}")
        for name in {"error", "state_hash"} & measured.keys():
            raise InvalidError(f"measure: `{name}` is the name of one of the table's own columns")
        # A kept row comes back from JSON, and a new one has to be the same.
        return dict(json.loads(json.dumps({**measured, "state_hash": world.state_hash}, default=_as_list)))
    except Exception as error:
        return failure(error)


def _as_list(value: object) -> object:
    if not hasattr(value, "tolist"):
        raise InvalidError(f"measure: must return numbers, text, lists or arrays, not {type(value).__name__}")
    return value.tolist()


def failure(error: BaseException) -> Row:
    return {"error": f"{type(error).__name__}: {error}"}


def make_run(scene: Scene | Callable[..., Scene], values: Mapping[str, object], plan: Plan) -> Run:
    """The key stands for all that decides the result, so a change to any of it makes a new run."""
    given = dict(values)
    if callable(scene):
        scene, given = scene(**given), {}
    document, bodies, folder = document_of(scene), None, Path()
    if document is None:
        bodies = given.pop("bodies", None)
        for path in given:
            if not path.startswith("settings."):
                raise InvalidError(f"{path}: only `bodies` and `settings.KEY` can vary in a built-in scene or a model")
        given = {path.removeprefix("settings."): value for path, value in given.items()}
    else:
        for path, value in given.items():
            _set(document, path, value)
        folder = folder if isinstance(scene, Mapping) else Path(scene).parent
        scene, given = document, {}
    count: Any = bodies
    prepared = prepare(scene, count, given, folder)
    digest = hashlib.sha256(
        as_json(
            [_native.VERSION, scene, count, given, plan.steps, plan.seconds, plan.backend, plan.fingerprint]
        ).encode()
    )
    for file in sorted(prepared.input_files()):
        digest.update(file.read_bytes())
    return Run(digest.hexdigest()[:32], prepared.start("cpu").snapshot(), materials_of(scene, prepared))


def _fingerprint(value: object, depth: int = 0) -> object:
    """Stands for a function by its code and the constants that it holds, and is the same in every process."""

    def of_each(*parts: object) -> list[object]:
        return [_fingerprint(part, depth + 1) for part in parts] if depth < 8 else []

    if isinstance(value, functools.partial):
        return of_each(value.func, value.args, *value.keywords.items())
    if isinstance(value, types.MethodType):
        return of_each(value.__func__, value.__self__)
    if isinstance(value, types.FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        constant = [own for own in held if not isinstance(own, list | dict | set)]
        return of_each(value.__code__, value.__defaults__, value.__kwdefaults__, *constant)
    if isinstance(value, types.CodeType):
        return of_each(value.co_code, value.co_names, *value.co_consts)
    if isinstance(value, dict):
        return of_each(*value.items())
    if isinstance(value, tuple | list):
        return of_each(*value)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray | np.generic):
        return repr(value.tolist())
    if isinstance(value, str | bytes | int | float | os.PathLike | None):
        return repr(value)
    is_own_callable = callable(value) and not isinstance(value, type)
    return [
        type(value).__qualname__,
        *(of_each(type(value).__call__, getattr(value, "__dict__", None)) if is_own_callable else []),
    ]


def _set(document: dict[str, Any], path: str, value: object) -> None:
    """A path is keys with dots between. In a list, a part is an index, or the name that some entries have."""
    *parents, last = re.sub(r"\[(\d+)\]", r".\1", path).split(".")
    places: list[Any] = [document]
    for part in parents:
        if part == "settings":
            document.setdefault(part, {})
        places = [place[key] for place in places for key in _keys_in(place, part, path, is_new=False)]
    for place in places:
        for key in _keys_in(place, last, path, is_new=True):
            place[key] = plain(path, value)


def _keys_in(place: object, part: str, path: str, *, is_new: bool) -> list[str] | list[int]:
    if isinstance(place, dict) and (is_new or part in place):
        return [part]
    if isinstance(place, list):
        named = [index for index, own in enumerate(place) if isinstance(own, dict) and own.get("name") == part]
        if found := named or [index for index in range(len(place)) if str(index) == part]:
            return found
    raise InvalidError(f"{path}: the scene has no `{part}` there")


class Store:
    """A folder with a file for each run that has finished. With no folder it keeps nothing."""

    def __init__(self, folder: FilePath | None) -> None:
        self._folder = None if folder is None else Path(folder)
        if self._folder is not None:
            self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Row | None:
        """A file that is damaged counts as none, and its run is done again."""
        try:
            return (
                None
                if self._folder is None
                else dict(json.loads((self._folder / f"{key}.json").read_bytes())["result"])
            )
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def put(self, key: str, values: Mapping[str, object], row: Row) -> None:
        """A failure is not kept, so that it is tried again."""
        if self._folder is None or "error" in row:
            return
        with tempfile.NamedTemporaryFile("w", dir=self._folder, suffix=".part", delete=False) as file:
            json.dump({"parameters": repr(values), "result": row}, file)
        os.replace(file.name, self._folder / f"{key}.json")
