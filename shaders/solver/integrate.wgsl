// Semi-implicit Euler, for one body and one substep.

fn forces_of(slot: u32) -> vec3f {
    return vec3f(bodies[slot].gravity_scale, bodies[slot].linear_damping, bodies[slot].angular_damping);
}

fn turn_inertia(slot: u32, duties: u32) {
    let world = world_inverse_inertia(slot, moments_of(slot, duties));
    set_inertia_terms(slot, vec3f(world[0].x, world[1].y, world[2].z), vec3f(world[1].z, world[0].z, world[0].y));
}

// Normals and lever arms hold for the whole pass, so warm starting a substep would repeat just what the contacts did
// to the body in the one before. That is known without visiting them. Otherwise a warm-start sweep follows.
fn begin_substep(slot: u32, duties: u32, repeats_last: bool) {
    let warm_velocity = (mover_of(slot).velocity - workspaces[slot].free_velocity) * f32(repeats_last);
    accelerate(slot, duties, warm_velocity, (mover_of(slot).spin - workspaces[slot].free_spin) * f32(repeats_last));
}

fn accelerate(slot: u32, duties: u32, warm_velocity: vec3f, warm_spin: vec3f) {
    var forces = vec3f(1, 0, 0);
    if (duties & OWN_FORCES) != 0u {
        forces = forces_of(slot);
    }
    let h = substep();
    var velocity = mover_of(slot).velocity + params.gravity * forces.x * h;
    var spin = mover_of(slot).spin;
    if (duties & HAS_PUSH) != 0u {
        velocity += to_vector(workspaces[slot].force) * mover_of(slot).inverse_mass * h;
        spin += inverse_inertia_of(slot) * to_vector(workspaces[slot].torque) * h;
    }
    velocity = velocity * freedom(duties, LOCKED_TRANSLATION) / (1.0 + h * forces.y);
    spin /= 1.0 + h * forces.z;
    workspaces[slot].free_velocity = velocity;
    workspaces[slot].free_spin = spin;
    set_velocity(slot, velocity + warm_velocity);
    set_spin(slot, spin + warm_spin);
}

// The turn that a free body with this angular momentum makes in a substep, in its own axes (Dullweber et al. 1997).
//
// The energy ½ Σ Lᵢ² / Iᵢ is split into a part with the middle moment about every axis, and what the other two axes
// have beyond it. Each part alone is a steady turn. Past a radian the last two are cut short, or they could gain
// energy.
fn free_turn(momentum: vec3f, inverse_inertia: vec3f) -> vec4f {
    let middle = median(inverse_inertia);
    let excess = inverse_inertia - middle;
    let time = substep() / max(length(excess * momentum) * substep(), 1.0);
    let above = max(excess, vec3f(0)) * (0.5 * time);
    let steady = rotation_by(momentum * (middle * substep()));
    let below = min(excess, vec3f(0)) * time;
    return turned_on(turned_on(turned_on(steady, above, momentum), below, momentum), above, momentum);
}

fn turned_on(change: vec4f, rates: vec3f, momentum: vec3f) -> vec4f {
    return compose(change, rotation_by(rates * rotate(conjugate(change), momentum)));
}

fn integrate_pose(slot: u32, duties: u32) {
    let turn = mover_of(slot).spin * substep();
    add_motion(slot, mover_of(slot).velocity * substep(), turn);
    // A lock takes up the gyroscopic torque.
    if FOOTPRINTS && (duties & (UNEVEN_INERTIA | (7u * LOCKED_ROTATION))) == UNEVEN_INERTIA {
        turn_freely(slot, duties);
    } else if (duties & TURNS) != 0u {
        turn_body(slot, turn);
    }
}

// An uneven body keeps its angular momentum as it turns, and so does what warm starting will add to that.
fn turn_freely(slot: u32, duties: u32) {
    let moments = moments_of(slot, duties) / largest(moments_of(slot, duties));
    let before = rotation_of(slot);
    let momentum = rotate(conjugate(before), mover_of(slot).spin) / moments;
    let free_momentum = rotate(conjugate(before), workspaces[slot].free_spin) / moments;
    let change = normalize(free_turn(momentum, moments));
    let after = normalize(compose(before, change));
    set_rotation(slot, after);
    set_spin(slot, rotate(after, moments * rotate(conjugate(change), momentum)));
    workspaces[slot].free_spin = rotate(after, moments * rotate(conjugate(change), free_momentum));
    turn_inertia(slot, duties);
}

fn turn_body(slot: u32, turn: vec3f) {
    set_rotation(slot, normalize(compose(rotation_by(turn), rotation_of(slot))));
}
