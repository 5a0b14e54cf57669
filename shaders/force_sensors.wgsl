// Wall force sensors, which add up the impulse that contacts give to chosen walls. The sums are 128-bit fixed point, in
// units of 2^-64, so they come out the same in any order and lose nothing over millions of substeps.

import package::common::bindings::{
    EXTENDED_FRICTION, PARTS, args, bodies, force_sensors, is_contact_slot, lists, materials, neighbour_entry, params,
    sliding_speed_entry,
};
import package::common::body_flags::is_awake;
import package::common::manifold::{
    colour_of, friction_impulse_of, has_extra_points, header_of, impact_friction_of, impact_impulse_of, impact_twist_of,
    load_point, normal_of, parts_of, point_count, twist_impulse_of,
};
import package::common::position::offset_to_point;
import package::common::threads::{Thread, first_item};
import package::constants::{FORCE_SENSOR_WORDS, IMPACTED, LOADED, STATIC_CONTACT, WORKGROUP};
import package::dem::neighbour_list::general_pair_range;
import package::dem::wrenches::{WRENCH_FORCE, WRENCH_TORQUE, wrench_of, wrench_vector};
import package::intervals::clock::is_later_interval;
import package::layout::ManifoldHeader;
import package::materials::combine::rolling_load_of;
import package::materials::static_friction::friction_point;
import package::substeps::division::{begins_later_pass, doublings_in_interval, doublings_of, scale_for_doublings};

// Adds a float to one sum, a word at a time, and carries or borrows into the next word.
fn add_to_force_sensor(force_sensor: u32, component: u32, value: f32) {
    let bits = bitcast<u32>(value);
    // Where the mantissa's lowest bit goes.
    let shift = i32((bits >> 23u) & 255u) - 150 + 64;
    let mantissa = ((bits & 0x7fffffu) | 0x800000u) >> u32(clamp(-shift, 0, 31));
    let place = u32(max(shift, 0));
    var amount = mantissa << (place % 32u);
    var upper = (mantissa >> 1u) >> (31u - place % 32u);
    for (var word = place / 32u; word < FORCE_SENSOR_WORDS && (amount | upper) != 0u; word++) {
        let signed_amount = select(amount, ~amount + 1u, value < 0.0);
        let before = atomicAdd(&force_sensors[force_sensor].sums[component][word], signed_amount);
        amount = upper + u32(select(before + amount < before, before < amount, value < 0.0));
        upper = 0u;
    }
}

// `moment` is about the centre of the body in `slot`.
fn accumulate_wall_impulse(wall: u32, slot: u32, impulse: vec3f, moment: vec3f) {
    let force_sensor = materials[wall].force_sensor - 1u;
    let arm =
        -offset_to_point(slot, force_sensors[force_sensor].origin.coarse, force_sensors[force_sensor].origin.fine);
    let about_origin = moment + cross(arm, impulse);
    var values = array(impulse.x, impulse.y, impulse.z, about_origin.x, about_origin.y, about_origin.z);
    for (var component = 0u; component < 6u; component++) {
        add_to_force_sensor(force_sensor, component, values[component]);
    }
}

fn is_on_force_sensor(head: ManifoldHeader) -> bool {
    return point_count(head.state) > 0u && colour_of(head.state) == STATIC_CONTACT
        && materials[head.b].force_sensor != 0u;
}

// Runs after each substep of the constraint solver, and with `args.item` after the impact solver. A sleeping body goes
// on exerting its stored load, which is counted in the first substeps of the step.
@compute @workgroup_size(WORKGROUP)
fn accumulate_wall_manifolds(thread: Thread) {
    let index = first_item(thread);
    if !is_contact_slot(index) || !is_on_force_sensor(header_of(index)) {
        return;
    }
    let head = header_of(index);
    let flags = select(0u, bodies[head.a].flags, is_awake(bodies[head.a].flags));
    let is_impacted = (head.state & IMPACTED) != 0u && begins_later_pass(head.a);
    let is_done = doublings_in_interval(flags) < args.doublings || (flags == 0u && is_later_interval());
    if is_done || (args.item != 0u && !is_impacted) {
        return;
    }
    let share = select(scale_for_doublings(doublings_of(flags)), 1.0, args.item != 0u);
    accumulate_wall_manifold(index, share, args.item != 0u);
}

// Adds this fraction of a manifold's stored impulses, or of those of its impacts.
fn accumulate_wall_manifold(index: u32, share: f32, is_of_impacts: bool) {
    let head = header_of(index);
    let normal = normal_of(index);
    let centre = friction_point(index);
    var impulse = select(friction_impulse_of(index), impact_friction_of(index), is_of_impacts);
    var moment = cross(centre, impulse);
    if has_extra_points(head.state) {
        moment += normal * select(twist_impulse_of(index), impact_twist_of(index), is_of_impacts);
    }
    if EXTENDED_FRICTION && !is_of_impacts {
        moment += rolling_load_of(index);
    }
    for (var k = 0u; k < point_count(head.state); k++) {
        let point = load_point(index, k);
        let own = normal * select(point.impulse, impact_impulse_of(index, k), is_of_impacts);
        impulse += own;
        moment += cross(point.anchor, own);
    }
    accumulate_wall_impulse(head.b, head.a, impulse * share, moment * share);
}

// A mesh that wears has a sensor for each triangle. Its sums are the normal impulse, the shear impulse, and the normal
// force times the distance slid, which Archard's law turns into a volume.
fn accumulate_triangle_load(index: u32, wall: u32, impulse: vec3f) {
    let force_sensor = materials[wall].triangle_sensors + parts_of(index).y - 2u;
    let pressed = dot(impulse, normal_of(index));
    let shear = impulse - normal_of(index) * pressed;
    let sliding = max(pressed, 0.0) * bitcast<f32>(lists[sliding_speed_entry(index)]);
    var values = array(pressed, shear.x, shear.y, shear.z, sliding);
    for (var component = 0u; component < 5u; component++) {
        add_to_force_sensor(force_sensor, component, values[component]);
    }
}

// Runs in each substep of a force model.
@compute @workgroup_size(WORKGROUP)
fn accumulate_wall_wrenches(thread: Thread) {
    let run = general_pair_range(thread);
    for (var place = run.item; place < run.end; place += run.stride) {
        let index = lists[neighbour_entry(place)];
        let head = header_of(index);
        if point_count(head.state) == 0u || colour_of(head.state) != STATIC_CONTACT || (head.state & LOADED) == 0u {
            continue;
        }
        let impulse = wrench_vector(wrench_of(place), WRENCH_FORCE) * params.substep;
        if is_on_force_sensor(head) {
            let moment = -wrench_vector(wrench_of(place), WRENCH_TORQUE) * params.substep;
            accumulate_wall_impulse(head.b, head.a, impulse, moment);
        }
        if PARTS && materials[head.b].triangle_sensors != 0u {
            accumulate_triangle_load(index, head.b, impulse);
        }
    }
}
