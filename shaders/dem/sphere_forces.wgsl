// The fast path for two plain spheres, which finds the contact and its wrench in one kernel, with the least memory
// traffic. The force laws are those of `springs.wgsl`. With the radii R and the offset d = x_b − x_a:
//
//   n = d / |d|,   δ = R_a + R_b − |d|,   and the levers l = R − δ / 2
//   relative velocity at the contact = v_b − v_a + n × (l_a ω_a + l_b ω_b)
//   force on b = F_n n + F_t,   torque on each = l F_t × n ± the rolling torque
//
// Most neighbours touch, so a pair that does not takes the same path with no load, and adjacent threads never branch
// apart.

import package::common::bindings::{bodies, lists, neighbour_entry, params, solver_bodies};
import package::common::manifold::{header_of, set_first_impulse, set_state, set_total_impulse};
import package::common::position::offset_between;
import package::common::threads::{Thread, advance, is_empty};
import package::constants::{HUGE, LOADED, SLIDING, WORKGROUP};
import package::dem::clock::is_last_substep;
import package::dem::cohesion::cohesion_range;
import package::dem::collide::{store_closest_point, with_count};
import package::dem::contact_forces::loaded_state;
import package::dem::neighbour_list::sphere_pair_range;
import package::dem::normal_law::{contact_law_of, deflection_at, request_substeps, store_law};
import package::dem::springs::{
    FrictionFrame, Spring, coordination_factor, friction_load, normal_force, normal_spring, position_correction_for,
    rolling_torque, tangential_force, unloading_factor,
};
import package::dem::wrenches::store_wrench;
import package::narrowphase::pair::ClosestPoint;

@compute @workgroup_size(WORKGROUP)
fn compute_sphere_forces(thread: Thread) {
    var run = sphere_pair_range(thread);
    if is_empty(run) {
        return;
    }
    loop {
        compute_sphere_force(run.item, lists[neighbour_entry(run.item)]);
        if !advance(&run) { break; }
    }
}

fn compute_sphere_force(place: u32, index: u32) {
    let head = header_of(index);
    let radii = vec2f(bodies[head.a].radius, bodies[head.b].radius);
    let offset = offset_between(head.a, head.b);
    let distance = length(offset);
    let touches = distance < radii.x + radii.y + cohesion_range(index, head.state);
    let overlap = select(radii.x, radii.x + radii.y - distance, touches);
    let a = &solver_bodies[head.a];
    let b = &solver_bodies[head.b];
    let normal = select(vec3f(0, -1, 0), offset / distance, distance > 1e-6 * radii.y);
    let levers = radii - 0.5 * overlap;
    let angular_velocity_a = (*a).angular_velocity;
    let angular_velocity_b = (*b).angular_velocity;
    let motion =
        (*b).velocity - (*a).velocity + cross(normal, angular_velocity_a * levers.x + angular_velocity_b * levers.y);
    let approach = -dot(motion, normal);
    let inverse_masses = vec2f((*a).inverse_mass, (*b).inverse_mass);
    let inverse_inertias = vec2f((*a).inverse_inertia, (*b).inverse_inertia);
    let inverse_effective_mass = inverse_masses.x + inverse_masses.y;

    var law = contact_law_of(index, head, overlap, approach);
    let deflection = deflection_at(law, overlap, inverse_effective_mass);
    let coordination = coordination_factor(head.a, head.b, inverse_masses);
    let requested = Spring(deflection.stiffness, 0.0, inverse_effective_mass, coordination);
    let spring = normal_spring(law, requested, 1.0, 1.0 / inverse_effective_mass, inverse_effective_mass);
    let load = select(0.0, normal_force(law, spring, deflection, overlap, approach), touches);
    let frame = FrictionFrame(
        spring,
        normal,
        select(0.0, friction_load(law, load), touches),
        unloading_factor(law, deflection.depth, approach),
        0.5 * (angular_velocity_a + angular_velocity_b),
        angular_velocity_b - angular_velocity_a,
    );
    let friction = tangential_force(
        index,
        head.state,
        frame,
        law,
        motion,
        inverse_effective_mass + dot(levers * levers, inverse_inertias),
    );
    let rolling = rolling_torque(index, frame, inverse_inertias.x + inverse_inertias.y);
    let moment = cross(friction.load, normal);
    let correction = normal * position_correction_for(law, overlap * f32(touches), head.a, head.b, spring);
    store_wrench(
        place,
        normal * load + friction.load,
        moment * levers.x - rolling,
        moment * levers.y + rolling,
        correction,
    );

    request_substeps(law, select(-HUGE, overlap, touches), approach, coordination);
    law.rest_overlap *= f32(touches);
    law.onset *= f32(touches);
    store_law(index, head, law, load * inverse_effective_mass);

    let apart = with_count(head.state, 0u) & ~(LOADED | SLIDING);
    let state = select(apart, loaded_state(with_count(head.state, 1u), friction), touches);
    if state != head.state || is_last_substep() {
        set_state(index, state);
        store_closest_point(index, ClosestPoint(normal, normal * levers.x, -overlap), offset);
        set_first_impulse(index, load);
        set_total_impulse(index, load * params.dt);
    }
}
