"""What a world's reads return. Each array has a row for each body, joint, point or event, in the world's axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Doubles, Flags, Floats
from ._handles import Bodies, Joints

BODY_TYPES = ("dynamic", "static", "kinematic")
_HANDLES = {"bodies": Bodies, "a": Bodies, "b": Bodies, "joints": Joints}


def with_handles(columns: dict[str, Any]) -> dict[str, Any]:
    """Wraps those of a native read's columns that are handles."""
    return {name: _HANDLES[name](own) if name in _HANDLES else own for name, own in columns.items()}


@dataclass(frozen=True, eq=False)
class States:
    """How bodies stand and move. A position is that of the shape's frame, and a velocity that of the centre of mass."""

    bodies: Bodies
    positions: Doubles
    centres_of_mass: Doubles
    rotations: Floats
    velocities: Floats
    angular_velocities: Floats
    asleep: Flags


@dataclass(frozen=True, eq=False)
class Properties:
    """What bodies are. A type is `dynamic`, `static` or `kinematic`, and a radius is that of a bounding sphere."""

    bodies: Bodies
    types: NDArray[np.str_]
    masses: Floats
    radii: Floats
    volumes: Floats
    frictions: Floats
    restitutions: Floats


@dataclass(frozen=True, eq=False)
class Contacts:
    """Contact points. A normal points from `a` to `b`, and a separation is negative where the two overlap."""

    a: Bodies
    b: Bodies
    positions: Doubles
    normals: Floats
    separations: Floats
    normal_forces: Floats
    friction_forces: Floats
    bonded: Flags


@dataclass(frozen=True, eq=False)
class Events:
    """What has happened, in order of step.

    A kind is `contact_began`, `contact_ended`, `sensor_entered`, `sensor_left`, `left_bounds`, `left_range`,
    `diverged`, `out_of_substeps` or `joint_broke`. A sensor is `a`. Only `contact_began` has an impulse, a position and
    a normal. Where an event has no second body or no joint, that has the index -1.
    """

    kinds: NDArray[np.str_]
    steps: NDArray[np.int64]
    a: Bodies
    b: Bodies
    joints: Joints
    impulses: Floats
    positions: Doubles
    normals: Floats

    def __len__(self) -> int:
        return len(self.kinds)


@dataclass(frozen=True, eq=False)
class Hits:
    """The first hit of each cast. A miss has an infinite distance, the body -1, and NaN for its position and normal."""

    bodies: Bodies
    distances: Floats
    positions: Doubles
    normals: Floats


@dataclass(frozen=True, eq=False)
class JointStates:
    """Each joint's angle or travel, its rate, its motor's effort, and the force and the torque that it bears."""

    positions: Floats
    velocities: Floats
    efforts: Floats
    forces: Floats
    torques: Floats


@dataclass(frozen=True, eq=False)
class LinkStates:
    """The pose and the velocities of each link's own frame."""

    positions: Doubles
    rotations: Floats
    velocities: Floats
    angular_velocities: Floats


@dataclass(frozen=True, eq=False)
class Observation:
    """A batch's state. The joints' arrays have the shape (rows, joints), and the links' (rows, links, 3 or 4)."""

    joint_positions: Floats
    joint_velocities: Floats
    joint_efforts: Floats
    link_positions: Floats
    link_rotations: Floats
    link_velocities: Floats
    link_angular_velocities: Floats
    contact_forces: Floats


@dataclass(frozen=True, eq=False)
class WallImpulses:
    """The impulses that walls have had so far. A change in these, divided by its time, is a mean force or torque."""

    linear: Doubles
    angular: Doubles


@dataclass(frozen=True, eq=False)
class TriangleLoads:
    """All that contacts have done to each triangle of a wall. An impulse over a time and the area is a mean stress."""

    areas: Doubles
    normal_impulses: Doubles
    shear_impulses: Doubles
    worn_volumes: Doubles


@dataclass(frozen=True, eq=False)
class BulkState:
    """The dynamic bodies in a region, taken together. `stress` is a 3 × 3 tensor, with compression positive."""

    bodies: int
    stress: Doubles
    solid_fraction: float
    coordination: float


@dataclass(frozen=True)
class Statistics:
    """The whole world after its last step, as `rockfall run --stats` has it."""

    pairs: int
    contacts: int
    asleep: int
    most_substeps: int
    mean_substeps: float
    peak_force: float
    max_penetration: float
    kinetic_energy: float
    rms_speed: float
    residual: float
