"""What all parts of a `World` share."""

from typing import Any

from ._handles import Bodies
from ._native import World as NativeWorld


class Core:
    _native: NativeWorld
    _backend: str
    # The names of the bodies that were added later. The native world knows the scene's.
    _names: dict[str, Bodies]
    # The scene's materials, for new bodies to name.
    _materials: dict[str, Any]

    def _adopt(self, native: NativeWorld, backend: str, materials: dict[str, Any]) -> None:
        self._native, self._backend, self._names, self._materials = native, backend, {}, materials
