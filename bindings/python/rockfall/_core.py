"""What all parts of a `World` share."""

from pathlib import Path
from typing import Any

from ._handles import Bodies
from ._native import World as NativeWorld
from ._scenes import document_of


class Core:
    _native: NativeWorld
    _backend: str
    # The names of the bodies that were added later. The native world knows the scene's.
    _names: dict[str, Bodies]
    # The scene's materials, or the file that has them, which is read again only if a new body names one.
    _materials: dict[str, Any] | Path

    def _adopt(self, native: NativeWorld, backend: str, materials: dict[str, Any] | Path) -> None:
        self._native, self._backend, self._names, self._materials = native, backend, {}, materials

    def _known_materials(self) -> dict[str, Any]:
        if isinstance(self._materials, Path):
            self._materials = (document_of(self._materials) or {}).get("materials", {})
        assert isinstance(self._materials, dict)
        return self._materials
