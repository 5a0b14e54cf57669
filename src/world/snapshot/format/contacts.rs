//! Contacts and their manifolds.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::table::{nested, table};

table! {
    pub(crate) struct Contact {
        a: u32,
        b: u32,
        /// Counted from 1 in a composite; 0 is the whole body.
        parts: [u32; 2],
        colour: Colour,
        report: Report,
        friction: f32,
        slop: f32,
        manifold: Option<Manifold> => "nested",
        /// Unless it has a closed form.
        recycling: Option<Recycling> => "nested",
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Report {
    None,
    InContact,
    SensedByA,
    SensedByB,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Colour {
    Graph(u32),
    Uncoloured,
    Anchored,
}

table! {
    pub(crate) struct Manifold {
        normal: Vec3,
        offset: Vec3,
        points: Vec<Point> => "nested",
        centre: Vec3,
        friction_impulse: Vec3,
        twist_impulse: f32,
        total_impulse: f32,
        rolling_load: Vec3,
        is_sliding: bool,
    }
}

table! {
    pub(crate) struct Point {
        anchor: Vec3,
        separation: f32,
        impulse: f32,
        rebound: f32,
        built_separation: f32,
    }
}

table! {
    /// The pose in which a manifold was built, and its clearance if it has no points.
    pub(crate) struct Recycling {
        offset: Vec3,
        rotations: [Quat; 2],
        clearance: f32,
    }
}
