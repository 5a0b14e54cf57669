//! The narrowphase's CPU reference: contact generation. Points are relative to the centre of a, and normals point from
//! a to b.

mod boxes;
mod build_manifold;
mod ccd_internal_edges;
mod clip;
mod convex;
mod epa;
mod feature_clip;
mod features;
mod gjk;
mod internal_edges;
mod overlap;
mod pair;
mod recycle;
mod sensor_sweep;
mod spheres;
mod time_of_impact;
mod update_contacts;

pub(super) use internal_edges::{find_internal_edges, remove_internal_edges};
pub(super) use overlap::{closest_point_between, shapes_overlap};
pub(super) use sensor_sweep::sweep_sensors;
pub(super) use update_contacts::{can_touch, collide, update_contacts, update_for_later_pass};
