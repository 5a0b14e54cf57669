// A bond is a short beam between two spheres, which takes the place of their contact until it breaks (Potyondy and
// Cundall 2004). `materials/cohesion.wgsl` gives its stiffnesses. Its normal force follows the overlap since it formed.
// Its shear force and its moment grow by increments, and are stored as a contact's friction and rolling load are. With
// its radius r, it breaks when either stress passes its strength:
//
//   σ = −F_n / (π r²) + 4 |M_bend| / (π r³),   τ = |F_s| / (π r²) + 2 |M_twist| / (π r³)

import package::common::bindings::params;
import package::common::manifold::{
    first_point, normal_of, offset_of, set_first_impulse, set_friction_impulse, set_slop, set_state, set_total_impulse,
};
import package::constants::{BONDED, FULL_TURN, MAX_SLIP_DAMPING};
import package::constraint::body_pair::{body_a, body_b, inverse_effective_mass_of, min_inverse_effective_mass, row_at};
import package::dem::patches::{relative_velocity_at, tangent_inverse_mass_at};
import package::dem::springs::{coordination_factor, turned_rolling_load, turned_shear_force};
import package::dem::wrenches::{set_sliding_speed, store_wrench};
import package::layout::ManifoldHeader;
import package::materials::cohesion::{BondLaw, bond_law_of};
import package::materials::combine::{normal_law_of, set_rolling_load};
import package::solver::friction::inverse_inertia_bound;

// The dashpot beside one of a bond's springs, with the cap that keeps a body's dashpots together stable.
fn bond_damping(ratio: f32, stiffness: f32, inverse_effective_mass: f32, coordination: f32) -> f32 {
    let max_damping = MAX_SLIP_DAMPING / (params.substep * inverse_effective_mass * coordination);
    return min(2.0 * ratio * sqrt(stiffness / inverse_effective_mass), max_damping);
}

fn is_past_strength(bond: BondLaw, normal: vec3f, compression: f32, shear: vec3f, moment: vec3f) -> bool {
    let area = 0.5 * FULL_TURN * bond.radius * bond.radius;
    let twist = dot(moment, normal);
    let tension = 4.0 * length((moment - normal * twist) / bond.radius) - compression;
    return tension > bond.tensile_strength * area
        || length(shear) + 2.0 * abs(twist) / bond.radius > bond.shear_strength * area;
}

// The bodies are in `body_a` and `body_b`.
fn compute_bond_force(place: u32, index: u32, head: ManifoldHeader) {
    let bond = bond_law_of(index);
    let normal = normal_of(index);
    let offset = offset_of(index);
    let point = first_point(index, true);
    let velocity = relative_velocity_at(point.anchor, offset);
    let slip = velocity - normal * dot(normal, velocity);
    let spin = body_b.angular_velocity - body_a.angular_velocity;
    let twist = normal * dot(normal, spin);
    let mean_spin = 0.5 * (body_a.angular_velocity + body_b.angular_velocity);

    let compression = bond.axial * (-point.separation - head.slop);
    let shear = turned_shear_force(index, normal, mean_spin) - slip * (bond.shear * params.substep);
    let moment = turned_rolling_load(index, mean_spin)
        - (twist * bond.twisting + (spin - twist) * bond.bending) * params.substep;
    let holds = f32(!is_past_strength(bond, normal, compression, shear, moment));

    let ratio = normal_law_of(index).restitution_or_damping;
    let z = coordination_factor(head.a, head.b, vec2f(body_a.inverse_mass, body_b.inverse_mass));
    let along = max(inverse_effective_mass_of(row_at(normal, point.anchor, offset)), min_inverse_effective_mass());
    let across = tangent_inverse_mass_at(normal, point.anchor, offset);
    let load = holds * (compression - dot(velocity, normal) * bond_damping(ratio, bond.axial, along, z));
    let force = normal * load + holds * (shear - slip * bond_damping(ratio, bond.shear, across, z));
    let couple = holds * (moment - spin * bond_damping(ratio, bond.bending, inverse_inertia_bound(), z));
    let torque_a = -cross(point.anchor, force) - couple;
    store_wrench(place, force, torque_a, cross(point.anchor - offset, force) + couple, vec3f(0));

    set_friction_impulse(index, holds * shear);
    set_rolling_load(index, holds * moment);
    set_first_impulse(index, load);
    set_total_impulse(index, load * params.dt);
    set_sliding_speed(index, 0.0);
    if holds == 0.0 {
        // The overlap that the bond leaves has to relax, or the spheres would spring apart.
        set_slop(index, max(-point.separation, 0.0));
        set_state(index, head.state & ~BONDED);
    }
}
