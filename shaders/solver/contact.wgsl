// One sweep's work on one manifold, whose bodies are in `side_a` and `side_b`.

override SWEEP: u32 = BIASED;
// With no unbiased sweep, the biased one takes on friction and restitution, as in the textbook method.
override RELAXED: bool = true;

// A push along the line between two spheres' centres turns neither, so it needs no spins and no lever arms.
fn turns_bodies(state: u32) -> bool {
    return SWEEP != BIASED || !RELAXED || (state & CENTRAL) == 0u;
}

// Bodies do not move between an unbiased sweep and the next biased one, so the one leaves its separations for the
// other, which then reads half as much of each body.
fn leave_separation(index: u32, k: u32, separation: f32) {
    if RELAXED {
        lists[separation_entry(index, k)] = bitcast<u32>(separation);
    }
}

fn separation_now(index: u32, k: u32, point: Point, row: Row) -> f32 {
    if SWEEP == BIASED && RELAXED {
        return bitcast<f32>(lists[separation_entry(index, k)]);
    }
    let separation = point.separation + travel_along(row);
    leave_separation(index, k, separation);
    return separation;
}

fn solve_manifold(index: u32, state: u32, softness: f32) {
    if SWEEP == WARM_START {
        warm_start(index, state);
    } else if SWEEP == REBOUND {
        rebound(index, state);
    } else {
        solve_contact(index, state, softness);
    }
}

fn warm_start(index: u32, state: u32) {
    set_total_impulse(index, 0.0);
    if params.warm_start == 0u {
        forget_impulses(index, state);
    }
    let normal = normal_of(index);
    let offset = offset_of(index);
    let first = first_point(index, true);
    leave_separation(index, 0u, first.separation);
    var centre = first.anchor;
    var force = normal * first.impulse;
    var torque = cross(centre, force);
    if has_footprint(state) {
        var run = Run(1u, point_count(state), 1u);
        loop {
            let point = other_point(index, run.item - 1u);
            leave_separation(index, run.item, point.separation);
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
    if GRIPS {
        torque += rolling_load_of(index);
    }
    push(new_row(force, torque, torque - cross(offset, force)), 1.0);
}

fn forget_impulses(index: u32, state: u32) {
    set_first_impulse(index, 0.0);
    set_friction_impulse(index, vec3f(0));
    set_rolling_load(index, vec3f(0));
    if has_footprint(state) {
        for (var k = 0u; k < 3u; k++) {
            set_other_impulse(index, k, 0.0);
        }
        set_twist_impulse(index, 0.0);
    }
}

struct Surface {
    normal: vec3f,
    offset: vec3f,
    slop: f32,
    softness: f32,
}

// Returns the point's new accumulated impulse.
fn solve_point(index: u32, k: u32, surface: Surface, point: Point) -> f32 {
    let row = row_at(surface.normal, point.anchor, surface.offset);
    let separation = separation_now(index, k, point, row);
    // A gap may close, but no more, and rigidly.
    var wanted = -max(separation, 0.0) / params.substep;
    let softness = select(0.0, surface.softness, SWEEP == BIASED && separation <= SOFTNESS_ONSET * surface.slop);
    if SWEEP == BIASED && separation <= 0.0 {
        wanted = min(params.bias_rate * max(-separation - surface.slop, 0.0), params.max_push_speed);
        if !RELAXED && point.separation <= 0.0 {
            wanted = max(wanted, point.rebound);
        }
    }
    let impulse = max(impulse_for(row, wanted, point.impulse) * (1.0 - softness), 0.0);
    push(row, impulse - point.impulse);
    return impulse;
}

// Returns the sum of the impulses, and of their moments about the centre.
fn solve_other_points(index: u32, others: u32, surface: Surface, centre: vec3f) -> vec2f {
    var sums = vec2f(0);
    var run = Run(0u, others, 1u);
    loop {
        let k = select(run.item, others - 1u - run.item, SWEEP == UNBIASED);
        let point = other_point(index, k);
        let impulse = solve_point(index, k + 1u, surface, point);
        set_other_impulse(index, k, impulse);
        sums += impulse * vec2f(1.0, distance(point.anchor, centre));
        if !advance(&run) { break; }
    }
    return sums;
}

// The unbiased sweep visits the points in reverse, which cancels the lean that a fixed order gives a stack.
fn solve_contact(index: u32, state: u32, softness: f32) {
    var surface = Surface(normal_of(index), vec3f(0), head_of(index).slop, softness);
    if turns_bodies(state) {
        surface.offset = offset_of(index);
    }
    let first = first_point(index, turns_bodies(state));
    var centre = first.anchor;
    var sums = vec2f(0);
    if has_footprint(state) {
        centre = centre_of(index);
        if SWEEP == UNBIASED {
            sums = solve_other_points(index, point_count(state) - 1u, surface, centre);
        }
    }
    let impulse = solve_point(index, 0u, surface, first);
    set_first_impulse(index, impulse);
    if SWEEP == BIASED && has_footprint(state) {
        sums = solve_other_points(index, point_count(state) - 1u, surface, centre);
    }
    if SWEEP == BIASED && RELAXED {
        return;
    }

    sums += impulse * vec2f(1.0, distance(first.anchor, centre));
    let limits = friction_of(index) * sums;
    if has_footprint(state) {
        set_twist_impulse(index, solve_twist(surface.normal, twist_impulse_of(index), limits.y));
    }
    if GRIPS && grip_of(index).rolling > 0.0 {
        set_rolling_load(index, solve_rolling(rolling_load_of(index), grip_of(index).rolling * sums.x));
    }
    set_friction_impulse(index, solve_sliding(index, surface, centre, limits.x));
    if (task.item & ENDS_SUBSTEP) != 0u {
        set_total_impulse(index, total_impulse_of(index) + sums.x);
    }
}
