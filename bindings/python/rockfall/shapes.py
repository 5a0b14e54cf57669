"""Shapes, as the dicts of a scene file. In `World.add`, the size of a primitive may have a row for each body."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ._arguments import FilePath

Shape: TypeAlias = Mapping[str, Any]

__all__ = ["Shape", "box", "capsule", "compound", "cylinder", "from_file", "hull", "mesh", "plane", "sphere"]


def sphere(radius: ArrayLike) -> Shape:
    """A ball."""
    return {"type": "sphere", "radius": radius}


def box(half_extents: ArrayLike) -> Shape:
    """A box that reaches this far from its centre along x, y and z."""
    return {"type": "box", "half_extents": half_extents}


def plane() -> Shape:
    """All that lies below its own y = 0. It cannot be dynamic."""
    return {"type": "plane"}


def capsule(half_height: ArrayLike, radius: ArrayLike) -> Shape:
    """All within `radius` of a segment along y."""
    return {"type": "capsule", "half_height": half_height, "radius": radius}


def cylinder(half_height: ArrayLike, radius: ArrayLike) -> Shape:
    """A cylinder along y."""
    return {"type": "cylinder", "half_height": half_height, "radius": radius}


def hull(points: ArrayLike) -> Shape:
    """The convex hull of some points."""
    return {"type": "hull", "points": points}


def mesh(vertices: ArrayLike, triangles: ArrayLike) -> Shape:
    """A triangle mesh. Each triangle has three indices of vertices."""
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def from_file(path: FilePath, *, convex: bool = False, **keys: object) -> Shape:
    """The mesh in an STL, OBJ or glTF file, or its hull. The keys are a scene file's, such as `scale`."""
    return {"type": "hull" if convex else "mesh", "file": path, **keys}


def compound(*children: Mapping[str, object]) -> Shape:
    """One rigid shape made of several. Each child has a `shape`, and may have a `position` and a `rotation`."""
    return {"type": "compound", "children": children}
