//! The parts of the engine that only some worlds pay for.

use glam::Vec3;

use super::BodyInsert;
use crate::constants::{BOX, BodyFlags, COMPOSITE, PLANE};

/// The kinds of shape that the kernels handle. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shapes {
    /// Every contact has a sphere in it, and so one point, and every dynamic body has equal moments of inertia.
    #[default]
    Spheres,
    Boxes,
    /// Capsules, cylinders and hulls.
    Convex,
    /// Meshes and compounds.
    Composite,
}

impl Shapes {
    pub const ALL: [Self; 4] = [Self::Spheres, Self::Boxes, Self::Convex, Self::Composite];

    pub fn of(kind: u32, is_dynamic: bool) -> Self {
        match kind {
            COMPOSITE => Self::Composite,
            BOX if is_dynamic => Self::Boxes,
            ..=PLANE => Self::Spheres,
            _ => Self::Convex,
        }
    }

    /// For a body with these inverse moments of inertia, which are 0 unless it is dynamic.
    pub fn of_body(kind: u32, inverse_inertia: Vec3) -> Self {
        let for_inertia = if inverse_inertia == Vec3::splat(inverse_inertia.x) { Self::Spheres } else { Self::Boxes };
        Self::of(kind, inverse_inertia != Vec3::ZERO).max(for_inertia)
    }

    pub fn is_multi_point(self) -> bool {
        self >= Self::Boxes
    }

    pub fn has_parts(self) -> bool {
        self == Self::Composite
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features {
    pub shapes: Shapes,
    pub locks: bool,
    pub conveyors: bool,
    pub bounces: bool,
    /// Sensors, and bodies that ask for events.
    pub events: bool,
    /// Static and rolling friction, and named materials.
    pub extended_friction: bool,
    pub joints: bool,
    /// PD drives, passive terms and gears.
    pub transmissions: bool,
    /// Adhesion, liquid bridges and bonds. Adhesion that only a pair of materials has is in the settings.
    pub cohesion: bool,
    /// Under Hertz contact, dynamic bodies that are not made of spheres.
    pub dynamic_walls: bool,
}

impl Features {
    pub fn of(BodyInsert { body, material, .. }: &BodyInsert) -> Self {
        Self {
            shapes: Shapes::of_body(body.kind(), body.inverse_inertia),
            locks: body.is(BodyFlags::LOCK_BITS),
            conveyors: body.is(BodyFlags::HAS_SURFACE_VELOCITY),
            bounces: body.restitution > 0.0 || material.number != 0,
            events: body.is(BodyFlags::SENSOR | BodyFlags::REPORTS_EVENTS),
            extended_friction: material.extended_friction(),
            cohesion: material.has_cohesion(),
            ..Self::default()
        }
    }

    /// The slots that each joint takes on the device.
    pub fn joint_stride(self) -> u32 {
        1 + u32::from(self.transmissions)
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            shapes: self.shapes.max(other.shapes),
            locks: self.locks || other.locks,
            conveyors: self.conveyors || other.conveyors,
            bounces: self.bounces || other.bounces,
            events: self.events || other.events,
            extended_friction: self.extended_friction || other.extended_friction,
            joints: self.joints || other.joints,
            transmissions: self.transmissions || other.transmissions,
            cohesion: self.cohesion || other.cohesion,
            dynamic_walls: self.dynamic_walls || other.dynamic_walls,
        }
    }
}
