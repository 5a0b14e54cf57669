// A manifold's points as one patch, and the damping that several patches share.
//
// A dashpot is calibrated for the mass that its spring has to stop. When a clump lands on several spheres, or a box on
// several triangles, their springs act side by side and stop that mass once. So contact i is damped for its share:
//
//   m_i = m k_i / K,   K = Σ k_j max(n_i · n_j, 0)²
//
// The sum is over the contacts with the same other body, or with any static geometry. Its terms also weight the point
// at which the effective mass m is taken. Contacts at right angles move apart from each other, and share nothing.

import package::common::bindings::{
    COHESION, LOCKS, MULTI_POINT, bodies, check_loops_finished, damped_mass_entry, lists, neighbour_entry,
    solver_bodies,
};
import package::common::locks::{freedom, world_inverse_inertia};
import package::common::manifold::{
    Point, colour_of, deepest_point, header_of, is_bonded, is_of_parts, load_point, normal_of, offset_of, point_count,
    relative_motion,
};
import package::common::maths::tangent_of;
import package::common::threads::Thread;
import package::constants::{HIDDEN, LOCKED_TRANSLATION, SPHERE, STATIC_CONTACT, WORKGROUP};
import package::constraint::body_pair::{
    ConstraintBody, Row, body_a, body_b, inverse_effective_mass_of, min_inverse_effective_mass, row_at, speed_along,
};
import package::dem::body_contacts::{body_contacts_of, contact_at_entry, is_owned_entry, is_static_entry};
import package::dem::neighbour_list::general_pair_range;
import package::dem::normal_law::{ContactLaw, Deflection, contact_law_of, deflection_at};
import package::layout::ManifoldHeader;

fn own_inverse_inertia(slot: u32) -> mat3x3f {
    let even = solver_bodies[slot].inverse_inertia;
    if (MULTI_POINT || LOCKS) && even < 0.0 {
        return world_inverse_inertia(slot, bodies[slot].inverse_inertia);
    }
    return mat3x3f(even, 0, 0, 0, even, 0, 0, 0, even);
}

fn load_dem_body(slot: u32) -> ConstraintBody {
    let solver_body = &solver_bodies[slot];
    let free = freedom((*solver_body).solver_flags, LOCKED_TRANSLATION);
    let inverse_inertia = own_inverse_inertia(slot);
    return ConstraintBody(
        (*solver_body).velocity,
        (*solver_body).angular_velocity,
        vec3f(0),
        vec3f(0),
        (*solver_body).inverse_mass,
        inverse_inertia,
        free,
    );
}

// Sums over the points that bear a load.
struct PatchSums {
    points: f32,
    stiffness: f32,
    inverse_effective_mass: f32,
    // The sum of the points' positions, each times its stiffness.
    centre: vec3f,
    // The most that any point has.
    depth: f32,
}

// The stiffness is 0 if the point bears no load, or if locked axes leave it nothing to move.
fn point_deflection(law: ContactLaw, point: Point, row: Row) -> Deflection {
    let inverse_effective_mass = inverse_effective_mass_of(row);
    let overlaps = (point.separation < 0.0) && (-point.separation >= law.rest_overlap);
    let coheres = COHESION && law.is_hertz && point.separation < HIDDEN;
    if !(overlaps || coheres) || inverse_effective_mass <= min_inverse_effective_mass() {
        return Deflection();
    }
    return deflection_at(law, -point.separation, inverse_effective_mass);
}

fn patch_law_of(index: u32, head: ManifoldHeader) -> ContactLaw {
    let deepest = deepest_point(index, head.state);
    let approach = -speed_along(row_at(normal_of(index), deepest.anchor, offset_of(index)));
    return contact_law_of(index, head, -deepest.separation, approach);
}

fn patch_sums_of(index: u32, state: u32, law: ContactLaw) -> PatchSums {
    var sums = PatchSums();
    for (var k = 0u; k < point_count(state); k++) {
        let point = load_point(index, k);
        let row = row_at(normal_of(index), point.anchor, offset_of(index));
        let deflection = point_deflection(law, point, row);
        if deflection.stiffness > 0.0 {
            sums.points += 1.0;
            sums.stiffness += deflection.stiffness;
            sums.inverse_effective_mass += inverse_effective_mass_of(row);
            sums.centre += point.anchor * deflection.stiffness;
            sums.depth = max(sums.depth, deflection.depth);
        }
    }
    return sums;
}

// A plain sphere's contacts with walls have been merged, and two convex bodies have only one.
fn may_share_damping(index: u32, head: ManifoldHeader) -> bool {
    let is_static = colour_of(head.state) == STATIC_CONTACT;
    return MULTI_POINT && !is_bonded(head.state)
        && select(is_of_parts(index), bodies[head.a].shape != SPHERE, is_static);
}

fn damped_mass_of(index: u32, head: ManifoldHeader) -> f32 {
    let is_static = colour_of(head.state) == STATIC_CONTACT;
    let run = body_contacts_of(head.a);
    var own = 0.0;
    var sum = vec4f(0);
    for (var entry = run.item; entry < run.end && (!is_static || is_static_entry(entry)); entry++) {
        if !is_owned_entry(entry) {
            continue;
        }
        let other = contact_at_entry(entry);
        let others = header_of(other);
        if point_count(others.state) > 0u && !is_bonded(others.state) && (is_static || others.b == head.b) {
            let sums = patch_sums_of(other, others.state, patch_law_of(other, others));
            let alignment = max(dot(normal_of(index), normal_of(other)), 0.0);
            sum += vec4f(sums.centre, sums.stiffness) * (alignment * alignment);
            own = select(own, sums.stiffness, other == index);
        }
    }
    let row = row_at(normal_of(index), sum.xyz / max(sum.w, 1e-30), offset_of(index));
    return own / max(sum.w, 1e-30) / max(inverse_effective_mass_of(row), min_inverse_effective_mass());
}

@compute @workgroup_size(WORKGROUP)
fn share_damping(thread: Thread) {
    let run = general_pair_range(thread);
    for (var place = run.item; place < run.end; place += run.stride) {
        let index = lists[neighbour_entry(place)];
        let head = header_of(index);
        if point_count(head.state) > 0u && may_share_damping(index, head) {
            body_a = load_dem_body(head.a);
            body_b = load_dem_body(head.b);
            lists[damped_mass_entry(index)] = bitcast<u32>(damped_mass_of(index, head));
        }
    }
    check_loops_finished();
}

// The mean inverse effective mass across the normal, at a point.
fn tangent_inverse_mass_at(normal: vec3f, point: vec3f, offset: vec3f) -> f32 {
    let tangent = tangent_of(normal);
    let along = inverse_effective_mass_of(row_at(tangent, point, offset));
    let across = inverse_effective_mass_of(row_at(cross(normal, tangent), point, offset));
    return max(0.5 * (along + across), min_inverse_effective_mass());
}

// The velocity of b relative to a, at a point.
fn relative_velocity_at(point: vec3f, offset: vec3f) -> vec3f {
    return relative_motion(
        body_a.velocity, body_a.angular_velocity, body_b.velocity, body_b.angular_velocity, point, offset,
    );
}
