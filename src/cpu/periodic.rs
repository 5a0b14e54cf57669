//! Periodic boundaries. The CPU reference of `shaders/common/periodic.wgsl`.

use glam::{BVec3, I64Vec3, Vec3};

use crate::constants::ROUNDING_PAD;
use crate::layout::{Body, FatAabb, Params, Position};

/// Brings a body's centre into the cell.
pub(super) fn wrap_into_cell(body: &mut Body, params: &Params) {
    let [low, size] = [params.cell_low, params.cell_size].map(|corner| corner.position().to_fixed());
    let centre = body.centre().to_fixed();
    let is_outside = size.cmpgt(I64Vec3::ZERO) & (centre.cmplt(low) | centre.cmpge(low + size));
    if is_outside.any() {
        let wrapped = low + (centre - low).rem_euclid(size.max(I64Vec3::ONE));
        body.move_to(Position::from_fixed(I64Vec3::select(is_outside, wrapped, centre)));
    }
}

/// The images of an AABB that together cover all of it within the cell. Two bodies can meet only if some of theirs
/// overlap.
pub(super) fn images_in_cell(aabb: FatAabb, params: &Params) -> impl Iterator<Item = FatAabb> + use<> {
    let (corner, period) = (params.cell_low.position().metres().as_vec3(), params.period);
    let shift = period * ((aabb.low.midpoint(aabb.high) - corner) * params.inverse_period).floor();
    let (low, high) = (aabb.low - shift - ROUNDING_PAD * period, aabb.high - shift + ROUNDING_PAD * period);
    let is_periodic = period.cmpgt(Vec3::ZERO);
    let (before, after) = (is_periodic & high.cmpge(corner + period), is_periodic & low.cmple(corner));
    let along = move |axis: usize| -i8::from(before.test(axis))..=i8::from(after.test(axis));
    let images = along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])));
    images.map(move |image| period * Vec3::from(image.map(f32::from))).map(move |shift| FatAabb {
        low: low + shift,
        high: high + shift,
        ..aabb
    })
}

/// The axes along which another image becomes the nearest before an offset has changed by `reach`.
pub(super) fn may_change_image(offset: Vec3, reach: Vec3, params: &Params) -> BVec3 {
    params.period.cmpgt(Vec3::ZERO) & (offset.abs() + reach).cmpgt(0.49 * params.period)
}

/// The centre and the half extents of a box that holds the offset to each image of a body that may touch a composite.
/// `reach` is the body's size and travel. The composite's children lie within `radius`, which is 0 for a mesh.
pub(super) fn images_near(offset: Vec3, reach: Vec3, radius: f32, params: &Params) -> (Vec3, Vec3) {
    let nearest = offset - params.period * (offset * params.inverse_period).round();
    let span = (0.5 * params.period).max(Vec3::splat(radius));
    let may_change = may_change_image(nearest, reach + (span - 0.5 * params.period), params);
    (Vec3::select(may_change, Vec3::ZERO, nearest), Vec3::select(may_change, span, Vec3::ZERO))
}
