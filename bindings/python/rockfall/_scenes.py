"""Scenes as users name them: a file, a built-in name, or a dict with a scene file's keys."""

import json
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _native
from ._arguments import FilePath, as_changes, as_json, whole_number
from .errors import InvalidError, RockfallWarning

Scene: TypeAlias = FilePath | Mapping[str, Any]


def adapters() -> list[str]:
    """Describes the GPU adapters that can run the solver, the best first."""
    return _native.adapters()


def built_in_scenes() -> dict[str, str]:
    """The names that `load` takes in place of a file, each with its description."""
    return dict(_native.built_in_scenes())


def prepare(scene: Scene, bodies: int | None, settings: Mapping[str, object], folder: FilePath = "") -> _native.Scene:
    """Reads and checks a scene. The paths in a dict are relative to `folder`."""
    if not isinstance(scene, Mapping):
        count = None if bodies is None else whole_number("bodies", bodies)
        return _native.Scene.load(scene, count, as_changes(settings))
    if bodies is not None:
        raise InvalidError("bodies: applies only to a built-in scene")
    own = scene.get("settings", {})
    merged = (
        {**own, **{key: value for key, value in settings.items() if value is not None}}
        if isinstance(own, Mapping)
        else own
    )
    return _native.Scene.parse(as_json({"version": 1, "bodies": [], **scene, "settings": merged}), folder)


def document_of(scene: Scene) -> dict[str, Any] | None:
    """A copy of a scene file's keys. A built-in scene and a model have none."""
    text = as_json(scene) if isinstance(scene, Mapping) else _native.read_document(scene)
    document = None if text is None else json.loads(text)
    return document if isinstance(document, dict) else None


def materials_of(scene: Scene, prepared: _native.Scene) -> dict[str, Any]:
    if not prepared.has_materials():
        return {}
    document = {"materials": scene["materials"]} if isinstance(scene, Mapping) else scene
    return dict((document_of(document) or {}).get("materials", {}))


def warn(messages: Iterable[str]) -> None:
    """The warnings are shown at the caller of whatever calls this."""
    for message in messages:
        warnings.warn(message, RockfallWarning, stacklevel=3)
