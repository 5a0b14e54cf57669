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
import package::articulations::links::{
    has_any, link_frame_of, link_inertia_of, momentum_at, set_body_velocity, set_tree_flag, tree_end, tree_flags,
    tree_root,
};
import package::articulations::spatial::{
    SpatialMatrix, at_child, at_parent, inertia_at_parent, matrix_sum, pack_matrix, plus_outer, response_at_child,
    scaled_matrix, spatial_dot, spatial_inverse, trace_of, transformed, uncoupled, unpack_matrix,
};
import package::common::bindings::links;
import package::common::threads::{StridedRange, advance};
import package::constants::{
    ALL_PENDING, FIRST_CHILD, FORKS, HAS_MASS, IN_LAST_SUBSTEP, LAST_CHILD, MIN_JOINT_INERTIA, ON_OTHER_LINKS,
    ON_STATIC_GEOMETRY, UPDATES_BODY,
};
import package::joints::transmission::transmission_params_of;
import package::layout::JointLaw;

// Where a factorisation takes each joint's law from. In an instant only armatures act.
const ARMATURES_ALONE: u32 = 0;
const LAWS_GUESSED: u32 = 1;
const LAWS_RENEWED: u32 = 2;
const LAWS_KEPT: u32 = 3;

// The articulated inertia I. `passed` is from the link's first child.
fn articulated_inertia_of(link: u32, flags: u32, passed: SpatialMatrix) -> SpatialMatrix {
    let own = link_inertia_of(link);
    var inertia = matrix_sum(passed, uncoupled(own.moments, own.mass));
    if has_any(flags, FORKS) {
        inertia = matrix_sum(inertia, unpack_matrix(links[link].inertia));
    }
    return inertia;
}

// Returns the gain g.
fn take_law(link: u32, axis_inertia: f32, laws: u32) -> f32 {
    if laws == LAWS_KEPT {
        return links[link].law.gain;
    }
    var law = JointLaw();
    if laws == ARMATURES_ALONE {
        law.gain = transmission_params_of(links[link].joint).armature;
    } else {
        law = renew_law(link, axis_inertia, laws == LAWS_GUESSED);
    }
    links[link].law = law;
    return law.gain;
}

// Finds U and D for each joint, and I⁻¹ for the root.
fn factor_tree(laws: u32) {
    var passed = SpatialMatrix();
    var link = tree_end - 1u;
    loop {
        let flags = links[link].flags;
        let frame = link_frame_of(link, flags);
        let inertia = articulated_inertia_of(link, flags, passed);
        let axis = frame.axis;
        let momentum = transformed(inertia, axis);
        let size = trace_of(inertia.angular) * dot(axis[0], axis[0]) + trace_of(inertia.linear) * dot(axis[1], axis[1]);
        let axis_inertia = max(spatial_dot(axis, momentum), MIN_JOINT_INERTIA * size);
        let diagonal = axis_inertia + take_law(link, axis_inertia, laws);
        links[link].axis_momentum = momentum;
        links[link].axis_inertia = axis_inertia;
        passed = inertia_at_parent(plus_outer(inertia, momentum, momentum * (-1.0 / diagonal)), frame.offset);
        if !has_any(flags, FIRST_CHILD) {
            let fork = &links[links[link].parent];
            if !has_any(flags, LAST_CHILD) {
                passed = matrix_sum(passed, unpack_matrix((*fork).inertia));
            }
            (*fork).inertia = pack_matrix(passed);
            passed = SpatialMatrix();
        }
        link--;
        if link == tree_root { break; }
    }
    if has_any(tree_flags, HAS_MASS) {
        links[tree_root].inertia = pack_matrix(spatial_inverse(articulated_inertia_of(tree_root, tree_flags, passed)));
    }
}

// D.
fn diagonal_of(link: u32) -> f32 {
    return links[link].axis_inertia + links[link].law.gain;
}

fn pending_impulse_on(link: u32, flags: u32) -> mat2x3f {
    if has_any(flags, UPDATES_BODY) || has_any(tree_flags, ALL_PENDING) {
        return links[link].pending;
    }
    return mat2x3f();
}

// The impulse P. `passed` is from the link's first child.
fn articulated_impulse_on(link: u32, flags: u32, passed: mat2x3f) -> mat2x3f {
    var impulse = passed + pending_impulse_on(link, flags);
    if has_any(flags, FORKS) {
        impulse += links[link].exchanged;
    }
    return impulse;
}

// Finds Sᵀ P for each joint, and returns the root's P.
fn gather_impulses() -> mat2x3f {
    var passed = mat2x3f();
    var link = tree_end - 1u;
    loop {
        let flags = links[link].flags;
        let frame = link_frame_of(link, flags);
        let impulse = articulated_impulse_on(link, flags, passed);
        let axial_impulse = spatial_dot(frame.axis, impulse);
        let taken = (links[link].law.residual + axial_impulse) / diagonal_of(link);
        passed = at_parent(impulse - links[link].axis_momentum * taken, frame.offset);
        links[link].axial_impulse = axial_impulse;
        if !has_any(flags, FIRST_CHILD) {
            let fork = &links[links[link].parent];
            if !has_any(flags, LAST_CHILD) {
                passed += (*fork).exchanged;
            }
            (*fork).exchanged = passed;
            passed = mat2x3f();
        }
        link--;
        if link == tree_root { break; }
    }
    return articulated_impulse_on(tree_root, tree_flags, passed);
}

// Passes the pending impulses and the joints' residuals through the tree, and changes every velocity by them. Returns
// the root's change.
fn propagate_impulses() -> mat2x3f {
    let impulse = gather_impulses();
    var root_change = mat2x3f();
    if has_any(tree_flags, HAS_MASS) {
        root_change = transformed(unpack_matrix(links[tree_root].inertia), impulse);
    }
    var change = root_change;
    apply_change(tree_root, tree_flags, change);
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let flags = (*own).flags;
        if !has_any(flags, FIRST_CHILD) {
            change = links[(*own).parent].exchanged;
        }
        let frame = link_frame_of(run.item, flags);
        let carried = at_child(change, frame.offset);
        let load = (*own).axial_impulse - spatial_dot((*own).axis_momentum, carried);
        let residual = (*own).law.residual;
        let axis_inertia = (*own).axis_inertia;
        let gained = (residual + load) / (axis_inertia + (*own).law.gain);
        change = carried + frame.axis * gained;
        (*own).speed += gained;
        (*own).impulse += axis_inertia * gained - load;
        if residual != 0.0 {
            (*own).law.residual = 0.0;
        }
        if has_any(tree_flags, IN_LAST_SUBSTEP) {
            (*own).reaction += momentum_at(link_inertia_of(run.item), change) - pending_impulse_on(run.item, flags);
        }
        apply_change(run.item, flags, change);
        if !advance(&run) { break; }
    }
    set_tree_flag(ALL_PENDING, false);
    return root_change;
}

fn apply_change(link: u32, flags: u32, change: mat2x3f) {
    if has_any(flags, FORKS) {
        links[link].exchanged = change;
    }
    if has_any(flags, UPDATES_BODY) {
        let velocity = links[link].velocity + change;
        links[link].velocity = velocity;
        links[link].pending = mat2x3f();
        set_body_velocity(links[link].slot, velocity);
    }
}

// Finds the responses Ω of the links that lead to static contacts or self-contacts:
//
//   Ω = n ((E − S Uᵀ / D) X Ω_parent Xᵀ (E − U Sᵀ / D) + S Sᵀ / D)
//
// With n = 1 that is the link's true response. Each link solves its contacts apart from the others, so its mass is
// split n ways (Tonge et al. 2012): for its static contacts, for each self-contact, and for each branch from it that
// has contacts. The impulses then never overshoot together, and four feet that press alike each feel a quarter of the
// torso.
fn find_responses() {
    let root_count = links[tree_root].split_count;
    if root_count == 0u {
        return;
    }
    var response = SpatialMatrix();
    if has_any(tree_flags, HAS_MASS) {
        response = scaled_matrix(unpack_matrix(links[tree_root].inertia), f32(root_count));
    }
    links[tree_root].response = pack_matrix(response);
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let split_count = (*own).split_count;
        if split_count != 0u {
            let flags = (*own).flags;
            if !has_any(flags, FIRST_CHILD) {
                response = unpack_matrix(links[(*own).parent].response);
            }
            let frame = link_frame_of(run.item, flags);
            let carried = response_at_child(response, frame.offset);
            let inverse_diagonal = 1.0 / diagonal_of(run.item);
            let share = (*own).axis_momentum * inverse_diagonal;
            let felt = transformed(carried, share);
            let column = frame.axis * (0.5 * (spatial_dot(share, felt) + inverse_diagonal)) - felt;
            let whole = plus_outer(plus_outer(carried, column, frame.axis), frame.axis, column);
            response = scaled_matrix(whole, f32(split_count));
            if has_any(flags, FORKS | ON_STATIC_GEOMETRY | ON_OTHER_LINKS) {
                (*own).response = pack_matrix(response);
            }
        }
        if !advance(&run) { break; }
    }
}
