// Builds a contact manifold from the candidate points in `polygon`: culls those out of reach, reduces the rest to four,
// and carries the old impulses over for warm starting.

import package::broadphase::bounds::activity_of;
import package::common::bindings::bodies;
import package::common::manifold::{
    Point, first_point, has_extra_points, header_of, load_point, offset_of, point_count, set_centre, set_rotation_a,
    set_rotation_b, set_twist_impulse, store_point,
};
import package::common::maths::rotate;
import package::constants::{FOLLOWS, HUGE, MARGIN, NEAR, REBUILT, TIE_TOLERANCE, USES_EXTRA_POINTS};
import package::narrowphase::clip::{polygon, polygon_size, reduce_to_four};
import package::narrowphase::pair::{
    ClosestPoint, Pair, clearance_of, follows, is_within_reach, keeps_impulses, new_point, set_frame, travel_in_step,
};
import package::narrowphase::time_of_impact::has_missed;
import package::narrowphase::update_contacts::{finish_update, motion_flag};

fn may_touch(pair: Pair, closest: ClosestPoint) -> bool {
    let reach = travel_in_step(pair) + pair.drive_margin;
    return clearance_of(pair, closest.separation) <= reach && !has_missed(pair, closest);
}

// The bodies are at least `gap` apart. `axes` rotates the candidates into world axes, and `kind` and `rotation` belong
// to the part of b. An empty manifold stores its clearance in its first point, for `recycle`.
fn build_manifold(index: u32, pair: Pair, normal: vec3f, gap: f32, axes: vec4f, kind: u32, rotation: vec4f) {
    let head = header_of(index);
    let state = head.state;
    keep_within_reach(pair, normal, axes);
    reduce_to_four(normal, TIE_TOLERANCE * pair.width);

    let keep = keeps_impulses(index, state, normal);
    let impulses = inherited_impulses(index, select(0u, point_count(state), keep));
    for (var k = 0u; k < polygon_size; k++) {
        let impulse = dot(impulses, vec4f(vec4u(0, 1, 2, 3) == vec4u(k)));
        store_point(index, k, new_point(pair, ClosestPoint(normal, polygon[k].xyz, polygon[k].w), impulse));
    }
    if polygon_size == 0u {
        // The step's event may still want the last point, which stays where it was on b.
        let anchor = first_point(index, true).anchor + pair.offset - offset_of(index);
        store_point(index, 0u, Point(anchor, 0.0, 0.0, clearance_of(pair, gap)));
    }
    set_frame(index, pair, normal, keep);
    if !keep || !has_extra_points(state) || polygon_size < 2u {
        set_twist_impulse(index, 0.0);
    }
    set_centre(index, friction_centre(MARGIN * pair.width));
    set_rotation_a(index, pair.a.rotation);
    set_rotation_b(index, pair.b.rotation);
    let activity = activity_of(head.a, bodies[head.a].flags) | activity_of(head.b, bodies[head.b].flags);
    let following = select(0u, FOLLOWS, follows(pair, head.b, kind, rotation, normal));
    finish_update(
        index,
        head,
        activity,
        NEAR | USES_EXTRA_POINTS | REBUILT | following | motion_flag(pair),
        polygon_size,
    );
}

// Culls the candidates that are out of reach, and rotates the rest into world axes.
fn keep_within_reach(pair: Pair, normal: vec3f, axes: vec4f) {
    var kept = 0u;
    for (var i = 0u; i < polygon_size; i++) {
        let closest = ClosestPoint(normal, rotate(axes, polygon[i].xyz), polygon[i].w);
        if is_within_reach(pair, closest) {
            polygon[kept] = vec4f(closest.anchor, closest.separation);
            kept++;
        }
    }
    polygon_size = kept;
}

// Each old point hands its impulse to the nearest new one, so the manifold goes on bearing the same load.
fn inherited_impulses(index: u32, old_count: u32) -> vec4f {
    var impulses = vec4f(0);
    for (var old = 0u; old < old_count; old++) {
        let point = load_point(index, old);
        var nearest = 0u;
        var min_distance = HUGE;
        for (var k = 0u; k < polygon_size; k++) {
            let gap = distance(polygon[k].xyz, point.anchor);
            if gap < min_distance {
                nearest = k;
                min_distance = gap;
            }
        }
        impulses += point.impulse * vec4f(vec4u(0, 1, 2, 3) == vec4u(nearest));
    }
    return impulses;
}

// The point at which friction acts: the mean of the points, with weights 1 / (1 + (max(s, 0) / margin)²) for
// separations s. So points well clear of the surface count for little.
fn friction_centre(margin: f32) -> vec3f {
    var sum = vec4f(0);
    for (var k = 0u; k < polygon_size; k++) {
        let clearance = max(polygon[k].w / margin, 0.0);
        sum += vec4f(polygon[k].xyz, 1.0) / (1.0 + clearance * clearance);
    }
    return sum.xyz / max(sum.w, 1e-30);
}
