//! The point of a wall that is nearest to a sphere, in more than `f32`'s precision. The CPU has `f64` for that.

use glam::{DVec3, Mat3, Quat, Vec3};

use crate::constants::{BOX, CYLINDER, TRIANGLE};
use crate::cpu::maths::{largest_axis, sign_of, unit_or};
use crate::cpu::shapes::{Collider, Convex, triangle_normal};

/// The plane of a face that the nearest point lies in, as its outward normal and its distance.
fn face_at(convex: &Convex, point: Vec3, normal: Vec3) -> Option<(Vec3, f32)> {
    let axis = match (convex.kind, convex.hull) {
        (_, Some(hull)) => {
            return hull.planes.iter().map(|plane| (plane.truncate(), plane.w)).find(|face| face.0 == normal);
        }
        (TRIANGLE, _) => {
            let outward = triangle_normal(convex.corners) * sign_of(triangle_normal(convex.corners).dot(point));
            return Some((outward, outward.dot(convex.corners.x_axis)));
        }
        (BOX, _) => largest_axis(normal.abs(), 0.0),
        (CYLINDER, _) => 1,
        _ => return None,
    };
    (normal[axis] != 0.0).then(|| (Vec3::AXES[axis] * sign_of(normal[axis]), convex.half_extents[axis]))
}

/// Returns the outward normal in the world's axes, and the distance. `centre` is the sphere's, from the wall's.
#[inline]
pub(super) fn nearest_on_wall(wall: Collider, part: u32, centre: DVec3) -> (Vec3, f32) {
    let mut upright = wall;
    upright.rotation = Quat::IDENTITY;
    let convex = upright.convex(part, Vec3::ZERO);
    let axes = Mat3::from_quat(wall.rotation * convex.rotation);
    let precise = axes.as_dmat3().transpose() * centre - convex.local(convex.centre).as_dvec3();
    let (mut normal, mut distance) = convex.nearest(precise.as_vec3(), true);

    // That point was rounded to the size of the part, so its height over the face is measured by itself.
    if let Some((up, level)) = face_at(&convex, precise.as_vec3(), normal) {
        let height = (precise.dot(up.as_dvec3()) - f64::from(level)) as f32;
        let mended = normal * distance + up * (height - up.dot(normal * distance));
        if distance > 0.0 && height > 0.0 {
            (normal, distance) = (unit_or(mended, normal), mended.length());
        } else if distance <= 0.0 && convex.kind != CYLINDER {
            distance = height;
        }
    }
    (axes * normal, distance)
}
