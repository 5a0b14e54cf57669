//! A snapshot's contents, as version 2 has them: MessagePack, with every field and variant stored under its name.
//! Each file has the stored types of one part, and their conversions.
//!
//! Users' files depend on these names. A new field needs a default, and a new variant nothing at all; neither needs a
//! new version. A file with a name that is not known here is refused, since it would not open whole.

pub(super) mod bodies;
pub(super) mod contacts;
mod events;
mod flows;
mod handle;
pub(super) mod joints;
mod material;
mod motion;
mod script;
pub(super) mod settings;
mod shape_desc;
pub(super) mod shapes;
mod table;
pub(super) mod values;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model;
use crate::world::characters::SavedCharacters;
use bodies::Body;
use contacts::Contact;
use events::Event;
pub(crate) use flows::*;
pub(crate) use handle::Handle;
use joints::Joint;
pub(crate) use script::*;
use settings::Settings;
use shapes::Geometry;
use table::rows;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contents {
    #[serde(with = "Settings")]
    pub settings: model::Settings,
    pub step: u64,
    /// The step count and the time when `dt` last changed.
    pub epoch: (u64, f64),
    /// The most that the world has ever had: 0 spheres, 1 a dynamic box, 2 any other convex shape, 3 a composite.
    pub shape_level: u8,
    pub features: Features,
    pub shapes: Vec<Geometry>,
    /// By index, removed ones included.
    #[serde(with = "rows")]
    pub bodies: Vec<Body>,
    /// By numbered world, the `ordinal` of its next body.
    #[serde(default)]
    pub next_ordinals: BTreeMap<u32, u32>,
    /// Sorted by pair, and then by parts.
    #[serde(with = "rows")]
    pub contacts: Vec<Contact>,
    /// By index, removed ones included.
    #[serde(with = "rows")]
    pub joints: Vec<Joint>,
    /// The events that had not been taken.
    pub events: Vec<Event>,
    pub gauges: Vec<Gauge>,
    /// How often penalty contact has doubled the world's substeps.
    #[serde(default)]
    pub dem_doublings: u32,
    pub script: Option<PlaybackState>,
    #[serde(default, skip_serializing_if = "SavedCharacters::is_empty")]
    pub characters: SavedCharacters,
}

/// What the world has ever had.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Features {
    pub locks: bool,
    pub conveyors: bool,
    pub bounces: bool,
    pub events: bool,
    /// Static or rolling friction, or a named material.
    pub grips: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transmissions: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cohesion: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dynamic_walls: bool,
}

/// A wall force sensor: the impulse on a wall, and its moment about a point.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gauge {
    /// In units of 2⁻⁴⁰ m.
    pub origin: [i64; 3],
    /// Signed, in units of 2⁻⁶⁴, the lowest word first.
    pub sums: [[u32; 4]; 6],
}
