// The point of a wall that is nearest to a sphere, in more than f32's precision. A millimetre grain sinks in by a tenth
// of a micron, and f32 resolves only half a micron at 6 m from the wall's centre. The rounding of the wall's own axes
// and faces does no harm, since it is the same wherever the grain is.

import package::common::bindings::{CONVEX, PARTS, params};
import package::common::fixed::to_metres;
import package::common::maths::{axes_of, compose, conjugate, largest, largest_axis, rotate, sign_of, signs_of, unit_or};
import package::common::position::{moved_by, offset_from};
import package::constants::{BOX, CYLINDER, HULL, TRIANGLE};
import package::layout::Position;
import package::shapes::nearest::{Nearest, nearest_on_convex};
import package::shapes::shape_pool::{Collider, Convex, convex_of, face_plane, hull_at, triangle_normal};

// Keeps a compiler from merging a value's arithmetic with what follows.
fn opaque(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) | vec3u(params.zero));
}

// offset · direction − distance for three unit directions, with an error of about 2^-34 of the offset. The leading 12
// bits of the offset and 10 of a direction have an exact product, which cancels the distance before the rest is added.
fn heights_along(directions: mat3x3f, offset: Position, distances: vec3f) -> vec3f {
    let rounded = to_metres(offset.coarse, offset.fine);
    let unit = bitcast<f32>((bitcast<u32>(max(largest(abs(rounded)), 1e-6)) & 0x7f800000u) - (11u << 23u));
    let leading = round(rounded / unit) * unit;
    let trailing = offset_from(moved_by(Position(), leading), offset);
    let scaled = directions * 1024.0;
    let coarse = mat3x3f(round(scaled[0]), round(scaled[1]), round(scaled[2])) * (1.0 / 1024.0);
    let fine = directions - coarse;
    let rest = leading * mat3x3f(opaque(fine[0]), opaque(fine[1]), opaque(fine[2])) + trailing * directions;
    return opaque(opaque(leading * coarse) - distances) + rest;
}

// The plane of a face that the nearest point lies in, as its outward normal and its distance. It is 0 if there is none.
fn face_at(convex: Convex, point: vec3f, nearest: Nearest) -> vec4f {
    if PARTS && convex.kind == TRIANGLE {
        let normal = triangle_normal(convex.corners);
        return vec4f(normal, dot(normal, convex.corners[0])) * sign_of(dot(normal, point));
    }
    if CONVEX && convex.kind == HULL {
        let hull = hull_at(convex.hull);
        for (var face = 0u; face < hull.face_count; face++) {
            if all(face_plane(hull, face).xyz == nearest.normal) {
                return face_plane(hull, face);
            }
        }
    }
    let axis = select(largest_axis(abs(nearest.normal), 0.0), vec3f(0, 1, 0), convex.kind == CYLINDER);
    let has_face = (convex.kind == BOX || convex.kind == CYLINDER) && dot(axis, nearest.normal) != 0.0;
    return vec4f(axis * signs_of(nearest.normal), dot(axis, convex.half_extents)) * f32(has_face);
}

// The sphere's centre is at `offset` plus `arm` from the wall's centre. The normal is in the world's axes.
fn nearest_on_wall(wall: Collider, part: u32, offset: Position, arm: vec3f) -> Nearest {
    var upright = wall;
    upright.rotation = vec4f(0, 0, 0, 1);
    let convex = convex_of(upright, part, vec3f(0));
    let axes = axes_of(compose(wall.rotation, convex.rotation));
    let centre = rotate(conjugate(convex.rotation), convex.centre);
    let point = heights_along(axes, offset, centre) + arm * axes;
    var nearest = nearest_on_convex(convex, point, true);

    // The point is still rounded to the size of the part, so its height over the face is measured by itself.
    let face = face_at(convex, point, nearest);
    if any(face.xyz != vec3f(0)) {
        let up = axes * face.xyz;
        let height = heights_along(mat3x3f(up, up, up), offset, vec3f(face.w + dot(face.xyz, centre))).x + dot(arm, up);
        let outward = nearest.normal * nearest.distance;
        let mended = outward + face.xyz * (height - dot(outward, face.xyz));
        if nearest.distance > 0.0 && height > 0.0 {
            nearest = Nearest(unit_or(mended, nearest.normal), length(mended));
        } else if nearest.distance <= 0.0 && convex.kind != CYLINDER {
            nearest.distance = height;
        }
    }
    return Nearest(axes * nearest.normal, nearest.distance);
}
