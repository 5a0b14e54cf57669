// The wrench of any pair but two plain spheres, with its bodies in `body_a` and `body_b`. The force laws are those of
// `springs.wgsl`. A manifold's points share one normal spring, each in proportion to its own stiffness. Friction acts
// at the centre of pressure c, which is measured from x_a:
//
//   F = n Σ F_i + F_t,   c = Σ F_i r_i / Σ F_i
//   torque on a = −c × F − T,   torque on b = (c + x_a − x_b) × F + T
//
// F_i is the normal force at the point r_i, and T is the sum of the twisting and rolling torques.

import package::common::bindings::{
    EXTENDED_FRICTION, args, check_loops_finished, damped_mass_entry, lists, neighbour_entry, params,
};
import package::common::manifold::{
    deepest_point, has_extra_points, header_of, is_bonded, load_point, normal_of, offset_of, point_count, set_slop,
    set_state, set_stiffening_onset, set_total_impulse, set_twist_impulse, store_point, twist_impulse_of,
};
import package::common::threads::{Thread, advance, is_empty};
import package::constants::{BONDED, LOADED, MIN_INVERSE_MASS_FRACTION, SLIDING, USES_EXTRA_POINTS, WORKGROUP};
import package::constraint::body_pair::{
    Row, angular_coupling, body_a, body_b, inverse_effective_mass_of, min_inverse_effective_mass, new_row, row_at,
    speed_along,
};
import package::dem::bonds::compute_bond_force;
import package::dem::collide::{has_flat_pairs, with_count};
import package::dem::neighbour_list::general_pair_range;
import package::dem::normal_law::{ContactLaw, request_substeps, store_law};
import package::dem::patches::{
    PatchSums, load_dem_body, may_share_damping, patch_law_of, patch_sums_of, point_deflection, relative_velocity_at,
    tangent_inverse_mass_at,
};
import package::dem::springs::{
    FrictionFrame, Spring, SpringDashpotForce, coefficients, coordination_factor, friction_load, matched_stiffness,
    normal_force, normal_spring, position_correction_for, rolling_torque, spring_dashpot_force, tangential_force,
    tangential_spring, unloading_factor,
};
import package::dem::wrenches::{set_sliding_speed, store_wrench};
import package::layout::ManifoldHeader;
import package::materials::combine::friction_coefficients_of;
import package::materials::surface_velocity::surface_velocity_of;
import package::solver::contact::clear_impulses;
import package::solver::friction::inverse_inertia_bound;

// Stores each point's normal force. Returns the centre of pressure in xyz, and the total normal force in w.
fn apply_normal_forces(index: u32, state: u32, law: ContactLaw, sums: PatchSums, spring: Spring) -> vec4f {
    var sum = vec4f(0);
    for (var k = 0u; k < point_count(state); k++) {
        var point = load_point(index, k);
        let row = row_at(normal_of(index), point.anchor, offset_of(index));
        let deflection = point_deflection(law, point, row);
        let force = normal_force(law, spring, deflection, -point.separation, -speed_along(row));
        point.impulse = deflection.stiffness / sums.stiffness * force;
        store_point(index, k, point);
        sum += vec4f(point.anchor, 1.0) * point.impulse;
    }
    return vec4f(select(sums.centre / sums.stiffness, sum.xyz / sum.w, sum.w > 1e-30), sum.w);
}

// The friction torque about the normal, from a spring and dashpot that are limited to μ Σ F_i |r_i − c|.
fn twisting_torque(index: u32, state: u32, frame: FrictionFrame, centre: vec3f) -> vec3f {
    if !has_flat_pairs() || !has_extra_points(state) {
        return vec3f(0);
    }
    var moment = 0.0;
    for (var k = 0u; k < point_count(state); k++) {
        moment += load_point(index, k).impulse * distance(load_point(index, k).anchor, centre);
    }
    let row = new_row(vec3f(0), frame.normal, frame.normal);
    let inverse_effective_mass = max(angular_coupling(row, row), MIN_INVERSE_MASS_FRACTION * inverse_inertia_bound());
    let spring = tangential_spring(
        frame.spring,
        matched_stiffness(frame.spring, inverse_effective_mass),
        inverse_effective_mass,
        0.0,
    );
    let limits = coefficients(friction_coefficients_of(index), state) * moment;
    let result =
        spring_dashpot_force(spring, frame.normal * twist_impulse_of(index), frame.normal * speed_along(row), limits);
    set_twist_impulse(index, dot(result.history, frame.normal));
    return result.load;
}

// Clears the contact history of a pair that bears no load. Its wrench stays 0 until it bears one, so it is written only
// once.
fn release(place: u32, index: u32, state: u32) {
    if (state & LOADED) == 0u && args.item != 0u {
        return;
    }
    store_wrench(place, vec3f(0), vec3f(0), vec3f(0), vec3f(0));
    if (state & LOADED) != 0u {
        clear_impulses(index, state);
        set_total_impulse(index, 0.0);
        set_slop(index, 0.0);
        set_stiffening_onset(index, 0.0);
        set_state(index, state & ~(LOADED | SLIDING | BONDED));
    }
}

fn loaded_state(state: u32, friction: SpringDashpotForce) -> u32 {
    return (state & ~SLIDING) | LOADED | select(0u, SLIDING, EXTENDED_FRICTION && friction.slips);
}

fn patch_spring(index: u32, head: ManifoldHeader, law: ContactLaw, sums: PatchSums, middle: Row) -> Spring {
    let inverse_effective_mass = max(inverse_effective_mass_of(middle), min_inverse_effective_mass());
    let coordination = coordination_factor(head.a, head.b, vec2f(body_a.inverse_mass, body_b.inverse_mass));
    // The points' mean inverse effective mass exceeds the middle's by that of the rocking mode.
    let worst = max(inverse_effective_mass, sums.inverse_effective_mass / sums.points - inverse_effective_mass);
    var damped_mass = 1.0 / inverse_effective_mass;
    if may_share_damping(index, head) {
        damped_mass = bitcast<f32>(lists[damped_mass_entry(index)]);
    }
    let requested = Spring(sums.stiffness, 0.0, inverse_effective_mass, coordination);
    return normal_spring(law, requested, sums.points, damped_mass, worst);
}

fn compute_manifold_force(place: u32, index: u32, head: ManifoldHeader, law: ContactLaw, sums: PatchSums) {
    let normal = normal_of(index);
    let offset = offset_of(index);
    let middle = row_at(normal, sums.centre / sums.stiffness, offset);
    let spring = patch_spring(index, head, law, sums, middle);
    let loaded = apply_normal_forces(index, head.state, law, sums, spring);
    let centre = loaded.xyz;

    let frame = FrictionFrame(
        spring,
        normal,
        friction_load(law, loaded.w),
        unloading_factor(law, sums.depth, -speed_along(middle)),
        0.5 * (body_a.angular_velocity + body_b.angular_velocity),
        body_b.angular_velocity - body_a.angular_velocity,
    );
    let motion = relative_velocity_at(centre, offset) + surface_velocity_of(head.b) - surface_velocity_of(head.a);
    let friction =
        tangential_force(index, head.state, frame, law, motion, tangent_inverse_mass_at(normal, centre, offset));
    let couple =
        twisting_torque(index, head.state, frame, centre) + rolling_torque(index, frame, inverse_inertia_bound());

    let overlap = -deepest_point(index, head.state).separation;
    let force = normal * loaded.w + friction.load;
    let correction = normal * position_correction_for(law, overlap, head.a, head.b, spring);
    store_wrench(place, force, -cross(centre, force) - couple, cross(centre - offset, force) + couple, correction);
    set_total_impulse(index, loaded.w * params.dt);
    set_state(index, loaded_state(head.state, friction));
    store_law(index, head, law, loaded.w * spring.inverse_effective_mass);
    request_substeps(law, overlap, -speed_along(middle), spring.coordination);
    set_sliding_speed(index, select(0.0, length(motion - normal * dot(normal, motion)), friction.slips));
}

fn compute_contact_force(place: u32, index: u32) {
    var head = header_of(index);
    var sums = PatchSums();
    var law = ContactLaw();
    if point_count(head.state) > 0u {
        body_a = load_dem_body(head.a);
        body_b = load_dem_body(head.b);
        if is_bonded(head.state) {
            compute_bond_force(place, index, head);
            return;
        }
        law = patch_law_of(index, head);
        sums = patch_sums_of(index, head.state, law);
    }
    if sums.points > 0.0 {
        compute_manifold_force(place, index, head, law, sums);
        return;
    }
    // A sphere's contact that another has hidden (`static_contacts.wgsl`) loses its point.
    if (head.state & USES_EXTRA_POINTS) == 0u && point_count(head.state) > 0u {
        head.state = with_count(head.state, 0u);
        set_state(index, head.state);
    }
    release(place, index, head.state);
}

@compute @workgroup_size(WORKGROUP)
fn compute_contact_forces(thread: Thread) {
    var run = general_pair_range(thread);
    if is_empty(run) {
        return;
    }
    loop {
        compute_contact_force(run.item, lists[neighbour_entry(run.item)]);
        if !advance(&run) { break; }
    }
    check_loops_finished();
}
