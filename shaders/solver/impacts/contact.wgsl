// A manifold's part in each phase of a round (`rounds.wgsl`). Its rows are those of `solver/contact.wgsl` and
// `solver/friction.wgsl`, rigid and with no bias. The rebound follows Poisson's hypothesis:
//
//   compression   λ ← max(λ − (J v − g (t + h / 2)) / K, 0), for a hit at time t
//   rebound       v ← v + e M⁻¹ Jᵀ λ
//
// Friction is limited by all the normal impulse that the manifold's impacts have had in this collision pass.

import package::common::access::{ON_CHIP, select_bodies};
import package::common::bindings::{args, counts, listed_entry, lists, separation_entry};
import package::common::manifold::{
    colour_of, friction_of, has_extra_points, header_of, impact_friction_of, impact_impulse_of, impact_twist_of,
    load_point, normal_of, offset_of, point_count, set_impact_friction, set_impact_impulse, set_impact_twist, set_state,
    set_total_impulse, total_impulse_of,
};
import package::common::maths::magnitude;
import package::common::table::{impact_count_key, impact_restitution_key, priority_key, listed_count_key};
import package::constants::{
    AFTER_IMPACTS, FOLLOWS, HAS_HIT, IMPACTED, IMPACTING, IMPACT_CONVERGENCE, IMPACT_POINT_ITERATIONS, STATIC_CONTACT,
    TIE_TOLERANCE,
};
import package::constraint::body_pair::{
    ConstraintBody, LOAD_ALL, apply_impulse, body_a, body_b, displacement_along, impulse_for, load_constraint_body,
    load_static_body, row_at, since_pass_began,
};
import package::constraint::divergence::velocities_are_bounded;
import package::constraint::jacobi::add_to_jacobi_sums;
import package::layout::ManifoldHeader;
import package::materials::combine::restitution_of;
import package::materials::static_friction::friction_point;
import package::solver::friction::{ContactFrame, solve_sliding, solve_twist};
import package::solver::impacts::progress::{
    COMPRESSING, FINDING, IMPACTS_DONE, REBOUNDING, SELECTING, clock_of, deciding_body_of, has_sweeps_for_friction,
    hit_priority_of, impact_iteration, impact_phase_of, impact_split_count_of, is_in_jointed_island, is_listed,
    mark_unsettled,
};
import package::solver::impacts::time::{Approach, approach_of, hit_of};
import package::substeps::division::is_first_pass;

// Within a round, the separation cache has each point's λ, or this for a point that takes no part.
const IDLE_POINT: f32 = -1.0;

fn round_impulse_of(index: u32, k: u32) -> f32 {
    return bitcast<f32>(lists[separation_entry(index, k)]);
}

fn set_round_impulse(index: u32, k: u32, impulse: f32) {
    lists[separation_entry(index, k)] = bitcast<u32>(impulse);
}

fn iterate_impact(index: u32) {
    let head = header_of(index);
    let phase = impact_phase_of(head.a);
    if phase == IMPACTS_DONE || point_count(head.state) == 0u || (phase != FINDING && (head.state & IMPACTING) == 0u) {
        return;
    }
    if !ON_CHIP && impact_iteration == 0u && is_listed(head.a) {
        lists[listed_entry(atomicAdd(&counts[listed_count_key(args.page, 1u)], 1u))] = index;
    }
    let is_static = colour_of(head.state) == STATIC_CONTACT;
    var split_counts = vec2f(impact_split_count_of(head.a), impact_split_count_of(select(head.b, head.a, is_static)));
    // A search finds what it did before, unless the last round has moved one of the bodies.
    if phase == FINDING && impact_iteration != 0u && (head.state & HAS_HIT) == 0u && all(split_counts == vec2f(0)) {
        return;
    }
    split_counts = select(split_counts, vec2f(1), vec2(phase < COMPRESSING) | vec2(false, is_static));
    select_bodies(head.a, head.b);
    body_a = load_impact_body(head.a, split_counts.x);
    if is_static {
        body_b = load_static_body(head.b, 0.0);
    } else {
        body_b = load_impact_body(head.b, split_counts.y);
    }
    let approach = approach_of(head, normal_of(index));
    if phase < COMPRESSING {
        find_hits(index, head, approach, phase == SELECTING);
    } else if has_highest_restitution(index, head) {
        let is_shared = any(split_counts > vec2f(1)) || is_in_jointed_island(head.a);
        let has_more = solve_impact(index, head, approach, phase, is_shared);
        if velocities_are_bounded() {
            add_to_jacobi_sums(head.a, head.b, split_counts);
        }
        if has_more && (friction_of(index) == 0.0 || has_sweeps_for_friction(head.a)) {
            mark_unsettled(head.a);
        }
    }
}

fn load_impact_body(slot: u32, split_count: f32) -> ConstraintBody {
    let side = load_constraint_body(slot, split_count, LOAD_ALL);
    if args.is_later_pass != 0u {
        return since_pass_began(slot, side);
    }
    return side;
}

// Tells the bodies of the manifold's first hit. Or, once they know their earliest, selects the points that tie with it.
// The search comes last in a collision pass, so it leaves the separations for the first solve iteration.
fn find_hits(index: u32, head: ManifoldHeader, approach: Approach, selects: bool) {
    let other = select(head.b, head.a, body_b.inverse_mass == 0.0);
    var earliest_priority = 0.0;
    if selects {
        let of_a = atomicLoad(&counts[priority_key(head.a)]);
        earliest_priority = bitcast<f32>(max(of_a, atomicLoad(&counts[priority_key(other)])));
    }
    // What `advance_frame` adds to a separation.
    let travel = select(vec3f(0), body_b.delta_position - body_a.delta_position, (head.state & FOLLOWS) != 0u);
    let by_frame = -0.5 * dot(cross(travel, normal_of(index)), body_b.delta_rotation);
    var own_priority = 0.0;
    for (var k = 0u; k < point_count(head.state); k++) {
        let point = load_point(index, k);
        let row = row_at(normal_of(index), point.anchor, offset_of(index));
        let separation = point.separation + displacement_along(row);
        let hit = hit_of(approach, row, separation, point.impulse > 0.0);
        let priority = max(hit_priority_of(hit.time), 0.0);
        let takes_part = priority > 0.0 && (earliest_priority - priority) * hit.speed <= TIE_TOLERANCE * approach.width;
        own_priority = max(own_priority, select(0.0, priority, takes_part));
        set_round_impulse(index, k, select(separation + by_frame, select(IDLE_POINT, 0.0, takes_part), selects));
    }

    var state = (head.state & ~(IMPACTING | select(0u, IMPACTED, impact_iteration == 0u))) | AFTER_IMPACTS;
    if !selects {
        state = select(state & ~HAS_HIT, state | HAS_HIT, own_priority > 0.0);
    }
    if own_priority > 0.0 {
        state |= IMPACTING;
        let restitution = bitcast<u32>(restitution_of(index, head.a, head.b));
        for (var end = 0u; end <= u32(other != head.a); end++) {
            let slot = select(head.a, other, end != 0u);
            if selects {
                atomicAdd(&counts[impact_count_key(slot)], 1u);
                atomicMax(&counts[impact_restitution_key(deciding_body_of(slot))], restitution);
            } else {
                atomicMax(&counts[priority_key(deciding_body_of(slot))], bitcast<u32>(own_priority));
            }
        }
        mark_unsettled(head.a);
        if selects && (state & IMPACTED) == 0u {
            state |= IMPACTED;
            clear_impact_impulses(index, state);
        }
    }
    if state != head.state {
        set_state(index, state);
    }
}

fn clear_impact_impulses(index: u32, state: u32) {
    for (var k = 0u; k < point_count(state); k++) {
        set_impact_impulse(index, k, 0.0);
    }
    set_impact_friction(index, vec3f(0));
    if has_extra_points(state) {
        set_impact_twist(index, 0.0);
    }
    if is_first_pass() {
        set_total_impulse(index, 0.0);
    }
}

// Unequal rebounds could add energy to a body that is squeezed between two others. So of the manifolds that tie at a
// body, those with a lower restitution wait for a later round.
fn has_highest_restitution(index: u32, head: ManifoldHeader) -> bool {
    let other = select(head.b, head.a, body_b.inverse_mass == 0.0);
    let highest = max(
        atomicLoad(&counts[impact_restitution_key(deciding_body_of(head.a))]),
        atomicLoad(&counts[impact_restitution_key(deciding_body_of(other))]),
    );
    return bitcast<u32>(restitution_of(index, head.a, head.b)) == highest;
}

// Gives each point its rebound, after which the round has only friction left to solve.
fn rebound(index: u32, head: ManifoldHeader) {
    let restitution = restitution_of(index, head.a, head.b);
    var added = 0.0;
    for (var k = 0u; k < point_count(head.state); k++) {
        let impulse = max(round_impulse_of(index, k), 0.0);
        apply_impulse(row_at(normal_of(index), load_point(index, k).anchor, offset_of(index)), restitution * impulse);
        set_impact_impulse(index, k, impact_impulse_of(index, k) + (1.0 + restitution) * impulse);
        set_round_impulse(index, k, IDLE_POINT);
        added += (1.0 + restitution) * impulse;
    }
    set_total_impulse(index, total_impulse_of(index) + added);
}

// Returns whether the phase needs another sweep. A manifold that shares its bodies with no other is exact in one.
fn solve_impact(index: u32, head: ManifoldHeader, approach: Approach, phase: u32, is_shared: bool) -> bool {
    let frame = ContactFrame(normal_of(index), offset_of(index), 0.0, 0.0, 0.0, 0.0);
    let target_speed = approach.pull * (clock_of(head.a) + approach.half_substep);
    let centre = friction_point(index);
    let momentum = (length(body_a.velocity) + length(body_b.velocity)) / (body_a.inverse_mass + body_b.inverse_mass);
    var must_rebound = phase == REBOUNDING;
    var has_changed = false;
    var iterations = 0u;
    loop {
        var change = 0.0;
        var sums = vec2f(0);
        for (var k = 0u; k < point_count(head.state); k++) {
            let anchor = load_point(index, k).anchor;
            let before = round_impulse_of(index, k);
            var impulse = 0.0;
            if before != IDLE_POINT {
                let row = row_at(frame.normal, anchor, frame.offset);
                impulse = max(impulse_for(row, target_speed, before), 0.0);
                apply_impulse(row, impulse - before);
                set_round_impulse(index, k, impulse);
                change += abs(impulse - before);
            }
            sums += (impact_impulse_of(index, k) + impulse) * vec2f(1.0, distance(anchor, centre));
        }
        if friction_of(index) > 0.0 {
            let limits = friction_of(index) * sums;
            if has_extra_points(head.state) {
                set_impact_twist(index, solve_twist(frame.normal, impact_twist_of(index), limits.y));
            }
            let before = impact_friction_of(index);
            let friction = solve_sliding(index, frame, centre, before, limits.x);
            set_impact_friction(index, friction);
            change += magnitude(friction - before);
        }
        iterations++;
        let has_converged = change <= IMPACT_CONVERGENCE * (sums.x + momentum);
        has_changed |= !has_converged && (is_shared || iterations == IMPACT_POINT_ITERATIONS);
        if has_converged || iterations == IMPACT_POINT_ITERATIONS {
            if !must_rebound { break; }
            rebound(index, head);
            must_rebound = false;
            has_changed = is_in_jointed_island(head.a);
            iterations = 0u;
        }
    }
    return has_changed;
}
