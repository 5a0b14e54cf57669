"""Pictures of a world, and files for ParaView and Blender."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import FilePath, number, shaped, vector, whole_numbers
from ._core import Core

Colour: TypeAlias = Literal["body", "speed", "force", "sleep", "substeps"]


class Camera:
    """Draws worlds with no display. It frames the first that it is given and then stays there, as for a film."""

    def __init__(
        self,
        size: tuple[int, int] = (800, 450),
        *,
        seen_from: tuple[float, float] | None = None,
        zoom: float = 1.0,
        colour: Colour = "body",
    ) -> None:
        """`size` is the width and the height. `seen_from` is the angle round from +z and the angle up, in degrees."""
        width, height = (int(side) for side in shaped("size", whole_numbers("size", size), (2,)))
        angles = None if seen_from is None else vector("seen_from", seen_from, 2)
        self._shape = (height, width, 3)
        self._native = _native.Camera([width, height], angles, number("zoom", zoom), colour)

    def render(self, world: Core) -> NDArray[np.uint8]:
        """The picture, as RGB bytes with the shape (height, width, 3)."""
        return self._native.render(world._native).reshape(self._shape)

    def save(self, world: Core, path: FilePath) -> None:
        """Writes the picture as a PNG file."""
        self._native.save(world._native, path)


class VtkSeries:
    """A `.pvd` file for ParaView, with a frame for each call of `add_frame`. It is complete after every one."""

    def __init__(self, world: Core, path: FilePath, *, contacts: bool = False) -> None:
        """An existing series keeps its frames from before the world's present time, and loses the others.

        With `contacts`, each frame also has the contact network and its forces.
        """
        self._world, self._native = world._native, _native.VtkSeries(path, world._native, bool(contacts))

    def add_frame(self) -> None:
        """Writes the world as it now is."""
        self._native.add_frame(self._world)


class GltfAnimation:
    """A `.glb` or `.gltf` file for Blender. It is written by `close`, or at the end of a `with` block."""

    def __init__(self, world: Core, path: FilePath, *, speed: float = 1.0) -> None:
        """`speed` simulated seconds pass in each second of the animation."""
        self._world, self._native = world._native, _native.GltfAnimation(path, world._native, number("speed", speed))

    def add_frame(self) -> None:
        """Adds the world as it now is."""
        self._native.add_frame(self._world)

    def close(self) -> None:
        """Writes the file."""
        self._native.finish()

    def __enter__(self) -> "GltfAnimation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        # The frames would otherwise be lost in silence.
        if hasattr(self, "_native"):
            self.close()
