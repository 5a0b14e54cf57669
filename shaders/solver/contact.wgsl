// The contact constraint: one iteration on one manifold, whose bodies are in `body_a` and `body_b`. For a point with
// lever arms r_a and r_b, and the normal n from a to b:
//
//   C = (x_b + r_b − x_a − r_a) · n ≥ 0
//   J = [−n, −(r_a × n), n, r_b × n]
//   K = J M⁻¹ Jᵀ = 1/m_a + 1/m_b + (r_a × n) · I_a⁻¹ (r_a × n) + (r_b × n) · I_b⁻¹ (r_b × n)
//   λ ← max((1 − σ) (λ + (v* − J v) / K), 0)
//
// λ is the accumulated impulse, σ the softness, h the substep and v* the target speed. A gap is a speculative contact,
// with v* = −C / h. For an overlap, a solve iteration has the Baumgarte bias v* = β / dt × max(−C − slop, 0), which
// `solve_point` scales and caps. A relax iteration has neither that bias nor softness.

import package::common::bindings::{EXTENDED_FRICTION, lists, params, separation_entry, solver_scratch};
import package::common::manifold::{
    Point, centre_of, first_point, friction_impulse_of, friction_of, has_extra_points, header_of, load_of, load_point,
    normal_of, offset_of, other_point, point_count, set_first_impulse, set_friction_impulse, set_other_impulse,
    set_total_impulse, set_twist_impulse, total_impulse_of, twist_impulse_of,
};
import package::common::threads::{StridedRange, advance};
import package::constants::{
    AFTER_IMPACTS, ENDS_SUBSTEP, EXPONENT_BITS, FOLLOWS, IMPACTED, PLAN_SIZE_SHIFT, RELAX, SOFTNESS_ONSET, SOLVE,
    THEN_MOVE, WARM_START,
};
import package::constraint::body_pair::{
    Row, apply_impulse, body_a, body_b, displacement_along, impulse_for, inverse_effective_mass_of, new_row, row_at,
};
import package::constraint::context::{
    RELAXED, is_first_substep, iteration_flags, iteration_kind, needs_angular_terms, reads_cached_separations,
    solves_friction,
};
import package::intervals::clock::is_later_interval;
import package::layout::ManifoldHeader;
import package::materials::combine::{friction_coefficients_of, rolling_load_of, set_rolling_load};
import package::solver::friction::{ContactFrame, solve_rolling, solve_sliding, solve_twist};
import package::substeps::division::{begins_later_pass, needs_warm_start, scale_for_doublings, substep, substep_scale};

// What an iteration needs of a manifold, one word from each column. These are loaded first, so that their cache misses
// overlap.
struct Preloaded {
    // The first point's impulse, and its separation as `stored_separation` gives it.
    impulse: f32,
    separation: f32,
    friction: f32,
    total_impulse: f32,
}

fn preload_manifold(index: u32) -> Preloaded {
    var preloaded = Preloaded(first_point(index, false).impulse, stored_separation(index, 0u), 0.0, 0.0);
    if solves_friction() {
        preloaded.friction = friction_of(index);
        preloaded.total_impulse = total_impulse_of(index);
    }
    return preloaded;
}

// Bodies do not move between a relax iteration and the next solve iteration. So the first caches its separations for
// the second, which then reads half as much of each body.
fn cache_separation(index: u32, k: u32, separation: f32) {
    if RELAXED {
        lists[separation_entry(index, k)] = bitcast<u32>(separation);
    }
}

// The separation that was cached for this iteration, or else the one from the start of the collision pass.
fn stored_separation(index: u32, k: u32) -> f32 {
    if reads_cached_separations() {
        return bitcast<f32>(lists[separation_entry(index, k)]);
    }
    return load_point(index, k).separation;
}

fn current_separation(index: u32, k: u32, stored: f32, row: Row, frame: ContactFrame) -> f32 {
    if reads_cached_separations() {
        return stored;
    }
    let separation = stored + frame.separation + displacement_along(row);
    cache_separation(index, k, separation);
    return separation;
}

fn solve_manifold(index: u32, head: ManifoldHeader, preloaded: Preloaded, softness: f32) {
    if iteration_kind == WARM_START {
        if is_first_substep {
            begin_manifold(index, head.state);
        }
        if is_first_substep || needs_warm_start(head.a) {
            let fills_cache = (is_first_substep || begins_later_pass(head.a)) && (head.state & AFTER_IMPACTS) == 0u;
            warm_start(index, head.state, preloaded, fills_cache);
        }
    } else {
        solve_contact(index, head, preloaded, softness);
    }
}

fn begin_manifold(index: u32, state: u32) {
    if !is_later_interval() && (state & IMPACTED) == 0u {
        set_total_impulse(index, 0.0);
    }
    if params.warm_start == 0u {
        clear_impulses(index, state);
    }
}

fn warm_start(index: u32, state: u32, preloaded: Preloaded, fills_cache: bool) {
    let normal = normal_of(index);
    var offset = offset_of(index);
    if (state & FOLLOWS) != 0u {
        offset += offset_shift();
    }
    if fills_cache {
        cache_separation(index, 0u, preloaded.separation);
    }
    var centre = first_point(index, true).anchor;
    // `begin_manifold` may have cleared the impulse since it was loaded.
    var force = normal * select(preloaded.impulse, 0.0, is_first_substep && params.warm_start == 0u);
    var torque = cross(centre, force);
    if has_extra_points(state) {
        var run = StridedRange(1u, point_count(state), 1u);
        loop {
            let point = other_point(index, run.item - 1u);
            if fills_cache {
                cache_separation(index, run.item, point.separation);
            }
            force += normal * point.impulse;
            torque += cross(point.anchor, normal * point.impulse);
            if !advance(&run) { break; }
        }
        centre = centre_of(index);
        torque += normal * twist_impulse_of(index);
    }
    let friction = friction_impulse_of(index);
    force += friction;
    torque += cross(centre, friction);
    if EXTENDED_FRICTION {
        torque += rolling_load_of(index);
    }
    apply_impulse(new_row(force, torque, torque - cross(offset, force)), 1.0);
}

fn clear_impulses(index: u32, state: u32) {
    set_first_impulse(index, 0.0);
    set_friction_impulse(index, vec3f(0));
    set_rolling_load(index, vec3f(0));
    if has_extra_points(state) {
        for (var k = 0u; k < 3u; k++) {
            set_other_impulse(index, k, 0.0);
        }
        set_twist_impulse(index, 0.0);
    }
}

fn relative_substep_motion() -> vec3f {
    return (body_b.velocity - body_a.velocity) * substep();
}

// Points that travel over b have their lever arms taken at the middle of the substep, so a body that rides on b moves
// along the chord of its arc. Returns how far b has then moved, relative to a.
fn offset_shift() -> vec3f {
    let travel = body_b.delta_position - body_a.delta_position;
    return travel + relative_substep_motion()
        * select(-0.5 * f32(any(travel != vec3f(0))), 0.5, iteration_kind == SOLVE);
}

// Moves the frame of a manifold whose points travel over b. Separations are linearised about the middle of the
// collision pass so far.
fn advance_frame(index: u32, state: u32, frame: ptr<function, ContactFrame>) {
    let travel = body_b.delta_position - body_a.delta_position;
    let shift = offset_shift();
    (*frame).offset += shift;
    (*frame).separation = dot(cross(shift - 0.5 * travel, (*frame).normal), body_b.delta_rotation);
    // Warm starting has repeated the last substep's impulse at its old lever arm, so correct the torque on b.
    if iteration_kind == SOLVE && (iteration_flags & THEN_MOVE) != 0u && any(travel != vec3f(0)) {
        let impulse = friction_impulse_of(index) + (*frame).normal * load_of(index, state);
        apply_impulse(new_row(vec3f(0), vec3f(0), cross(impulse, relative_substep_motion())), 1.0);
    }
}

// The cap on the bias. Along a row of overlapping bodies the pushes would add up. So two dynamic bodies have half the
// setting, less the speed that their centre of mass already has along the normal.
fn max_push_speed_along(normal: vec3f) -> f32 {
    let share_of_a = body_b.inverse_mass / (body_a.inverse_mass + body_b.inverse_mass);
    let speed = abs(dot(normal, mix(body_b.velocity, body_a.velocity, share_of_a)));
    return select(0.5 * params.max_push_speed - speed, params.max_push_speed, body_b.inverse_mass == 0.0);
}

// However fast they go, two of an island's n bodies may part at 2 / n of the setting. Even a row of all n then gives
// its ends no more than the setting.
fn min_push_speed_of(slot: u32) -> f32 {
    let exponent = (solver_scratch[slot].island_plan >> PLAN_SIZE_SHIFT) & EXPONENT_BITS;
    return params.max_push_speed * min(2.0 * scale_for_doublings(exponent), 1.0);
}

// Solves one point's normal row, and returns its new accumulated impulse.
fn solve_point(index: u32, state: u32, k: u32, frame: ContactFrame, point: Point) -> f32 {
    let row = row_at(frame.normal, point.anchor, frame.offset);
    let separation = current_separation(index, k, point.separation, row, frame);
    // Speculative contact: a gap may close within the substep, but no more, and the row is rigid.
    var target_speed = -max(separation, 0.0) / substep();
    let touches = separation <= SOFTNESS_ONSET * frame.slop;
    let softness = select(0.0, frame.softness, iteration_kind == SOLVE && touches);
    if iteration_kind == SOLVE && separation <= 0.0 {
        // The bias doubles with the substeps, but only for the overlap that the load explains. The rest is corrected at
        // the undivided rate, or a rise in the count of substeps would release energy.
        let undivided = params.bias_rate * max(-separation - frame.slop, 0.0);
        let yield_speed = softness / (1.0 - softness) * point.impulse * inverse_effective_mass_of(row);
        // A soft row gives way at σ / (1 − σ) × λ K, so a cap below that would let a loaded contact sink for ever.
        target_speed = min(undivided / substep_scale, yield_speed + undivided);
        let cap = max(frame.max_push_speed, yield_speed);
        if target_speed > cap {
            target_speed = min(target_speed, max(cap, min_push_speed_of(header_of(index).a)));
        }
    }
    // A relax iteration would brake for the next substep, and so spoil a bounce that is due in the next pass.
    let waits = iteration_kind == RELAX && (state & AFTER_IMPACTS) != 0u && point.impulse == 0.0 && !touches;
    let impulse = select(max(impulse_for(row, target_speed, point.impulse) * (1.0 - softness), 0.0), 0.0, waits);
    apply_impulse(row, impulse - point.impulse);
    return impulse;
}

// Solves the points after the first. Returns Σ λ and Σ λ × (distance from the centre), which limit friction.
fn solve_other_points(index: u32, state: u32, frame: ContactFrame, centre: vec3f) -> vec2f {
    let others = point_count(state) - 1u;
    var sums = vec2f(0);
    var run = StridedRange(0u, others, 1u);
    loop {
        let k = select(run.item, others - 1u - run.item, iteration_kind == RELAX);
        var point = other_point(index, k);
        point.separation = stored_separation(index, k + 1u);
        let impulse = solve_point(index, state, k + 1u, frame, point);
        set_other_impulse(index, k, impulse);
        sums += impulse * vec2f(1.0, distance(point.anchor, centre));
        if !advance(&run) { break; }
    }
    return sums;
}

// Solves the normal rows and then friction. A relax iteration visits the points in reverse, which cancels the lean that
// a fixed order gives a stack.
fn solve_contact(index: u32, head: ManifoldHeader, preloaded: Preloaded, softness: f32) {
    let state = head.state;
    var frame = ContactFrame(normal_of(index), vec3f(0), head.slop, softness, 0.0, 0.0);
    if iteration_kind == SOLVE {
        frame.max_push_speed = max_push_speed_along(frame.normal);
    }
    if needs_angular_terms(state) {
        frame.offset = offset_of(index);
    }
    if (state & FOLLOWS) != 0u {
        advance_frame(index, state, &frame);
    }
    var first = first_point(index, needs_angular_terms(state));
    first.impulse = preloaded.impulse;
    first.separation = preloaded.separation;
    var centre = first.anchor;
    var sums = vec2f(0);
    if has_extra_points(state) {
        if solves_friction() {
            centre = centre_of(index);
        }
        if iteration_kind == RELAX {
            sums = solve_other_points(index, state, frame, centre);
        }
    }
    let impulse = solve_point(index, state, 0u, frame, first);
    set_first_impulse(index, impulse);
    if iteration_kind == SOLVE && has_extra_points(state) {
        sums = solve_other_points(index, state, frame, centre);
    }
    if !solves_friction() {
        return;
    }

    sums += impulse * vec2f(1.0, distance(first.anchor, centre));
    let limits = preloaded.friction * sums;
    if has_extra_points(state) {
        set_twist_impulse(index, solve_twist(frame.normal, twist_impulse_of(index), limits.y));
    }
    if EXTENDED_FRICTION && friction_coefficients_of(index).rolling > 0.0 {
        set_rolling_load(
            index,
            solve_rolling(rolling_load_of(index), friction_coefficients_of(index).rolling * sums.x),
        );
    }
    set_friction_impulse(index, solve_sliding(index, frame, centre, friction_impulse_of(index), limits.x));
    if (iteration_flags & ENDS_SUBSTEP) != 0u {
        set_total_impulse(index, preloaded.total_impulse + sums.x * substep_scale);
    }
}
