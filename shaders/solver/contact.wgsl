// One sweep's work on one manifold, whose bodies are in `side_a` and `side_b`.

override SWEEP: u32 = BIASED;
// With no unbiased sweep, the biased one takes on friction and restitution, as in the textbook method.
override RELAXED: bool = true;

fn solve_manifold(index: u32, softness: f32) {
    let state = manifolds[index].state;
    if SWEEP == WARM_START {
        warm_start(index, state);
    } else if SWEEP == REBOUND {
        rebound(index, state);
    } else {
        solve_contact(index, state, softness);
    }
}

fn warm_start(index: u32, state: u32) {
    manifolds[index].total_impulse = 0.0;
    if params.warm_start == 0u {
        forget_impulses(index, state);
        return;
    }
    let normal = manifolds[index].normal;
    let offset = manifolds[index].offset;
    var centre = manifolds[index].first.anchor;
    var force = normal * manifolds[index].first.impulse;
    var torque = cross(centre, force);
    if has_footprint(state) {
        for (var k = 0u; k < point_count(state) - 1u; k++) {
            let share = normal * footprints[index].others[k].impulse;
            force += share;
            torque += cross(footprints[index].others[k].anchor, share);
        }
        centre = footprints[index].centre;
        torque += normal * footprints[index].twist_impulse;
    }
    let friction = manifolds[index].friction_impulse;
    force += friction;
    torque += cross(centre, friction);
    push(new_row(force, torque, torque - cross(offset, force)), 1.0);
}

fn forget_impulses(index: u32, state: u32) {
    manifolds[index].first.impulse = 0.0;
    manifolds[index].friction_impulse = vec3f(0);
    if has_footprint(state) {
        for (var k = 0u; k < 3u; k++) {
            footprints[index].others[k].impulse = 0.0;
        }
        footprints[index].twist_impulse = 0.0;
    }
}

struct Surface {
    normal: vec3f,
    offset: vec3f,
    slop: f32,
    softness: f32,
}

// Returns the point's new accumulated impulse.
fn solve_point(surface: Surface, point: Point) -> f32 {
    let row = row_at(surface.normal, point.anchor, surface.offset);
    let separation = point.separation + travel_along(row);
    // A gap may close, but no more, and rigidly.
    var wanted = -max(separation, 0.0) / params.substep;
    let softness = select(0.0, surface.softness, SWEEP == BIASED && separation <= SOFTNESS_ONSET * surface.slop);
    if SWEEP == BIASED && separation <= 0.0 {
        wanted = min(params.bias_rate * max(-separation - surface.slop, 0.0), params.max_push_speed);
        if !RELAXED && point.separation <= 0.0 {
            wanted = max(wanted, point.rebound);
        }
    }
    let rigid = point.impulse + (wanted - speed_along(row)) / inverse_mass_of(row);
    let impulse = max(rigid * (1.0 - softness), 0.0);
    push(row, impulse - point.impulse);
    return impulse;
}

// Returns the sum of the impulses, and of their moments about the centre.
fn solve_other_points(index: u32, others: u32, surface: Surface, centre: vec3f) -> vec2f {
    var sums = vec2f(0);
    for (var i = 0u; i < others; i++) {
        let k = select(i, others - 1u - i, SWEEP == UNBIASED);
        let point = footprints[index].others[k];
        let impulse = solve_point(surface, point);
        footprints[index].others[k].impulse = impulse;
        sums += impulse * vec2f(1.0, distance(point.anchor, centre));
    }
    return sums;
}

// The unbiased sweep visits the points in reverse, which cancels the lean that a fixed order gives a stack.
fn solve_contact(index: u32, state: u32, softness: f32) {
    let surface = Surface(manifolds[index].normal, manifolds[index].offset, manifolds[index].slop, softness);
    let first = manifolds[index].first;
    var centre = first.anchor;
    var sums = vec2f(0);
    if has_footprint(state) {
        centre = footprints[index].centre;
        if SWEEP == UNBIASED {
            sums = solve_other_points(index, point_count(state) - 1u, surface, centre);
        }
    }
    let impulse = solve_point(surface, first);
    manifolds[index].first.impulse = impulse;
    if SWEEP == BIASED && has_footprint(state) {
        sums = solve_other_points(index, point_count(state) - 1u, surface, centre);
    }
    if SWEEP == BIASED && RELAXED {
        return;
    }

    sums += impulse * vec2f(1.0, distance(first.anchor, centre));
    let limits = manifolds[index].friction * sums;
    if has_footprint(state) {
        footprints[index].twist_impulse = solve_twist(surface.normal, footprints[index].twist_impulse, limits.y);
    }
    manifolds[index].friction_impulse = solve_sliding(surface, centre, manifolds[index].friction_impulse, limits.x);
    if (task.item & ENDS_SUBSTEP) != 0u {
        manifolds[index].total_impulse += sums.x;
    }
}
