// The articulated-body algorithm (Featherstone 2008), for impulses. `spatial.wgsl` has the notation, and
// `joint_law.wgsl` each joint's gain g and residual r. From the leaves to the root, with the link's own inertia and
// impulse to begin with:
//
//   U = I S      D = Sᵀ U + g      I_parent += Xᵀ (I − U Uᵀ / D) X      P_parent += Xᵀ (P − U (r + Sᵀ P) / D)
//
// A floating root has ΔV = I⁻¹ P, and a fixed one none. Then, from the root to the leaves:
//
//   Δw = (r + Sᵀ P − Uᵀ X ΔV_parent) / D      ΔV = X ΔV_parent + S Δw
//
// Each sweep takes time in proportion to the links.

import package::articulations::joint_law::renew_law;
import package::articulations::links::{link_is, link_momentum, set_body_velocity, tree_end, tree_root};
import package::articulations::spatial::{
    SpatialMatrix, at_child, at_parent, inertia_at_parent, matrix_sum, pack_matrix, plus_outer, response_at_child,
    scaled_matrix, spatial_dot, spatial_inverse, symmetric_from, trace_of, transformed, uncoupled, unpack_matrix,
};
import package::common::bindings::{links, solver_bodies};
import package::common::threads::{StridedRange, advance};
import package::constants::{HAS_CHILDREN, HAS_MASS, HAS_STATIC_CONTACTS, LAST_CHILD, MIN_JOINT_INERTIA};
import package::joints::transmission::transmission_params_of;
import package::layout::JointLaw;
import package::substeps::division::substep;

// Where a factorisation takes each joint's law from. In an instant only armatures act.
const ARMATURES_ALONE: u32 = 0;
const LAWS_GUESSED: u32 = 1;
const LAWS_RENEWED: u32 = 2;
const LAWS_KEPT: u32 = 3;

// Adds the link's own inertia and contacts to what its children have passed on, and stores the sums.
fn sum_inertia(link: u32) -> SpatialMatrix {
    var inertia = SpatialMatrix();
    var users = 0u;
    if link_is(link, HAS_CHILDREN) {
        inertia = unpack_matrix(links[link].inertia);
        users = links[link].users;
    }
    if link_is(link, HAS_MASS) {
        inertia = matrix_sum(inertia, uncoupled(symmetric_from(links[link].moments), links[link].mass));
        users += u32((solver_bodies[links[link].slot].solver_flags & HAS_STATIC_CONTACTS) != 0u);
    }
    if links[tree_root].is_last_substep != 0u {
        links[link].inertia = pack_matrix(inertia);
    }
    links[link].users = users;
    return inertia;
}

// Finds the articulated inertias, and the root's response.
fn factor_tree(laws: u32) {
    var link = tree_end - 1u;
    loop {
        let inertia = sum_inertia(link);
        let axis = links[link].axis;
        let momentum = transformed(inertia, axis);
        let size = trace_of(inertia.angular) * dot(axis[0], axis[0]) + trace_of(inertia.linear) * dot(axis[1], axis[1]);
        let axis_inertia = max(spatial_dot(axis, momentum), MIN_JOINT_INERTIA * size);
        links[link].axis_momentum = momentum;
        links[link].axis_inertia = axis_inertia;
        if laws == ARMATURES_ALONE {
            links[link].law = JointLaw();
            links[link].law.gain = transmission_params_of(links[link].joint).armature;
        } else if laws != LAWS_KEPT {
            renew_law(link, laws == LAWS_GUESSED);
        }
        let kept = plus_outer(inertia, momentum, momentum * (-1.0 / (axis_inertia + links[link].law.gain)));
        var passed = inertia_at_parent(kept, links[link].offset);
        var users = min(links[link].users, 1u);
        let parent = &links[links[link].parent];
        if !link_is(link, LAST_CHILD) {
            passed = matrix_sum(passed, unpack_matrix((*parent).inertia));
            users += (*parent).users;
        }
        (*parent).inertia = pack_matrix(passed);
        (*parent).users = users;
        link--;
        if link == tree_root { break; }
    }
    if link_is(tree_root, HAS_MASS) {
        links[tree_root].inertia = pack_matrix(spatial_inverse(sum_inertia(tree_root)));
    }
}

// D.
fn diagonal_of(link: u32) -> f32 {
    return links[link].axis_inertia + links[link].law.gain;
}

// Passes the pending impulses and the joints' residuals through the tree, and changes every velocity by them.
fn propagate_impulses() {
    var link = tree_end - 1u;
    loop {
        let pending = links[link].pending;
        let taken = (links[link].law.residual + spatial_dot(links[link].axis, pending)) / diagonal_of(link);
        links[links[link].parent].pending += at_parent(pending - links[link].axis_momentum * taken, links[link].offset);
        link--;
        if link == tree_root { break; }
    }
    var change = mat2x3f();
    if link_is(tree_root, HAS_MASS) {
        change = transformed(unpack_matrix(links[tree_root].inertia), links[tree_root].pending);
    }
    change_link_velocity(tree_root, change);
    let keeps_reactions = links[tree_root].is_last_substep != 0u;
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let carried = at_child(links[(*own).parent].change, (*own).offset);
        let axis = (*own).axis;
        let pending = (*own).pending;
        let load = spatial_dot(axis, pending) - spatial_dot((*own).axis_momentum, carried);
        let gained = ((*own).law.residual + load) / diagonal_of(run.item);
        change = carried + axis * gained;
        if keeps_reactions {
            (*own).reaction += transformed(unpack_matrix((*own).inertia), change) - pending;
        }
        (*own).speed += gained;
        (*own).impulse += (*own).axis_inertia * gained - load;
        (*own).law.residual = 0.0;
        change_link_velocity(run.item, change);
        if !advance(&run) { break; }
    }
}

fn change_link_velocity(link: u32, change: mat2x3f) {
    let velocity = links[link].velocity + change;
    links[link].velocity = velocity;
    links[link].pending = mat2x3f();
    if link_is(link, HAS_CHILDREN) {
        links[link].change = change;
    }
    if link_is(link, HAS_MASS) {
        set_body_velocity(links[link].slot, velocity);
    }
}

// Finds the responses Ω of the links that lead to static contacts:
//
//   Ω = n ((E − S Uᵀ / D) X Ω_parent Xᵀ (E − U Sᵀ / D) + S Sᵀ / D)
//
// With n = 1 that is the link's true response. Each link solves its contacts apart from the others, so n counts the
// users among which the link's mass is split (Tonge et al. 2012): itself, and each branch from it that has contacts.
// The impulses then never overshoot together, and four feet that press alike each feel a quarter of the torso.
fn find_responses() {
    if links[tree_root].users == 0u {
        return;
    }
    var response = SpatialMatrix();
    if link_is(tree_root, HAS_MASS) {
        response = scaled_matrix(unpack_matrix(links[tree_root].inertia), f32(links[tree_root].users));
    }
    links[tree_root].response = pack_matrix(response);
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let own = &links[run.item];
        if (*own).users != 0u {
            let carried = response_at_child(unpack_matrix(links[(*own).parent].response), (*own).offset);
            let inverse_diagonal = 1.0 / diagonal_of(run.item);
            let share = (*own).axis_momentum * inverse_diagonal;
            let felt = transformed(carried, share);
            let axis = (*own).axis;
            let column = axis * (0.5 * (spatial_dot(share, felt) + inverse_diagonal)) - felt;
            response = plus_outer(plus_outer(carried, column, axis), axis, column);
            (*own).response = pack_matrix(scaled_matrix(response, f32((*own).users)));
        }
        if !advance(&run) { break; }
    }
}

// The force that the link needs in order to have this acceleration: (I α + ω × I ω, m a).
fn bias_force(link: u32, spin: vec3f, bias: mat2x3f) -> mat2x3f {
    let gyroscopic = cross(spin, symmetric_from(links[link].moments) * spin);
    return link_momentum(link, bias) + mat2x3f(gyroscopic, vec3f(0));
}

fn set_bias(link: u32, spin: vec3f, bias: mat2x3f, replaces: bool, time: f32) {
    if link_is(link, HAS_MASS) {
        var force = bias_force(link, spin, bias);
        if replaces {
            force -= bias_force(link, links[link].spin, links[link].bias);
        }
        links[link].pending -= force * time;
    }
    links[link].spin = spin;
    links[link].bias = bias;
}

// Makes the pending impulses allow for the centrifugal, Coriolis and gyroscopic terms. With (s, t) = S w:
//
//   α = α_parent + ω_parent × s      a = a_parent + α_parent × d + ω_parent × (ω_parent × d + t) + ω × t
//
// The velocities are half a substep behind the poses, as in the leapfrog method, and the terms are taken at their mean
// over the substep. A first estimate has only the old velocities, which would gain energy, so a later one `replaces`
// it. Between intervals the velocities are level with the poses, so the terms at their ends are halved (`is_half`).
fn add_bias(replaces: bool, is_half: bool) {
    let time = substep() * select(1.0, 0.5, is_half);
    let weight = select(0.0, 0.5, replaces && !is_half);
    let now = links[tree_root].velocity[0];
    set_bias(tree_root, now + (links[tree_root].start_spin - now) * weight, mat2x3f(), replaces, time);
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let parent = &links[(*own).parent];
        let relative = (*own).axis * ((*own).speed + ((*own).start_speed - (*own).speed) * weight);
        let carried = (*parent).spin;
        let spin = carried + relative[0];
        let offset = (*own).offset;
        let linear = cross(carried, cross(carried, offset) + relative[1]) + cross(spin, relative[1]);
        let bias = at_child((*parent).bias, offset) + mat2x3f(cross(carried, relative[0]), linear);
        set_bias(run.item, spin, bias, replaces, time);
        if !advance(&run) { break; }
    }
}
