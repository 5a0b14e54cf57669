"""A rigid-body and particle solver for any GPU, with NumPy arrays in and out.

`load` starts a scene, and `World` an empty world. `rockfall.envs` has environments for Gymnasium, and `sweep` runs a
scene over a grid of parameters. Units are SI, +y is up, and a rotation is a quaternion `[x, y, z, w]`.
"""

from . import _native, shapes
from ._handles import Bodies, Joints
from ._output import Camera, GltfAnimation, VtkSeries
from ._records import (
    BulkState,
    Contacts,
    Events,
    Hits,
    JointStates,
    LinkStates,
    Observation,
    Properties,
    States,
    Statistics,
    TriangleLoads,
    WallImpulses,
)
from ._robots import Batch, Model, Robot
from ._scenes import Scene, adapters, built_in_scenes
from ._sweep import sweep
from ._table import Table
from ._world import Checkpoint, World, load
from .errors import DeviceError, FileError, InvalidError, RockfallError, RockfallWarning, StaleHandleError

__version__: str = _native.VERSION

__all__ = [
    "Batch",
    "Bodies",
    "BulkState",
    "Camera",
    "Checkpoint",
    "Contacts",
    "DeviceError",
    "Events",
    "FileError",
    "GltfAnimation",
    "Hits",
    "InvalidError",
    "JointStates",
    "Joints",
    "LinkStates",
    "Model",
    "Observation",
    "Properties",
    "Robot",
    "RockfallError",
    "RockfallWarning",
    "Scene",
    "StaleHandleError",
    "States",
    "Statistics",
    "Table",
    "TriangleLoads",
    "VtkSeries",
    "WallImpulses",
    "World",
    "adapters",
    "built_in_scenes",
    "load",
    "shapes",
    "sweep",
]
