// Contact recycling (Box3D's idea). A manifold keeps its normal n and lever arms r_a and r_b while its bodies barely
// move, and only its separations are updated:
//   s = s_built + n · (Δx + θ_b × r_b − θ_a × r_a),
// where Δx is the relative translation, and θ each body's rotation, since the manifold was built. Recycling saves the
// clipping, and tall walls buckle without it.

import package::common::manifold::{
    first_point, load_point, normal_of, offset_of, point_count, relative_motion, rotation_a_of, rotation_b_of,
    set_separation,
};
import package::common::maths::{compose, conjugate, sign_of};
import package::common::threads::{StridedRange, advance, is_empty};
import package::constants::RECYCLE_TRAVEL;
import package::narrowphase::pair::{Pair, max_point_motion, travel_in_step};

// The small rotation from one orientation to another, as a vector.
fn turn_between(before: vec4f, after: vec4f) -> vec3f {
    let change = compose(after, conjugate(before));
    return 2.0 * sign_of(change.w) * change.xyz;
}

// Updates the manifold's separations, or returns false if it has to be rebuilt.
fn recycle(index: u32, state: u32, pair: Pair) -> bool {
    let offset = offset_of(index);
    let travel = pair.offset - offset;
    let turn_a = turn_between(rotation_a_of(index), pair.a.rotation);
    let turn_b = turn_between(rotation_b_of(index), pair.b.rotation);
    // An empty manifold keeps its clearance in its first point.
    let clearance =
        select(0.0, first_point(index, false).built_separation - pair.drive_margin, point_count(state) == 0u);
    if max_point_motion(pair, travel, turn_a, turn_b) + travel_in_step(pair) >= RECYCLE_TRAVEL * pair.width
        + clearance {
        return false;
    }
    var run = StridedRange(0u, point_count(state), 1u);
    if is_empty(run) {
        return true;
    }
    let normal = normal_of(index);
    loop {
        let point = load_point(index, run.item);
        let moved = relative_motion(vec3f(0), turn_a, travel, turn_b, point.anchor, offset);
        set_separation(index, run.item, point.built_separation + dot(normal, moved));
        if !advance(&run) { break; }
    }
    return true;
}
