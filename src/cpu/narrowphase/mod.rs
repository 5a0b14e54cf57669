//! Contact generation. Points are relative to the centre of a, and normals point from a to b.

mod boxes;
mod clip;
mod pair;
mod rebuild;
mod recycle;
mod refresh;
mod spheres;

pub(super) use boxes::shapes_overlap;
pub(super) use refresh::refresh_pairs;
pub(super) use spheres::nearest_on_shape;
