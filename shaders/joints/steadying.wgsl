// A joint's load swings a light link into line, and would swing it further each time if that took under a substep. So
// while it bears the load, the link has enough inertia to prevent that.

// For a and for b. `angular` is the impulse about the anchor, and `axial` that of the drive and the limits.
fn least_inertias_for(index: u32, impulse: vec3f, angular: vec3f, axial: f32) -> vec2f {
    let kind = joints[index].design & JOINT_KIND_BITS;
    let travel = select(0.0, abs(joints[index].position), kind == SLIDER);
    // Only a torque that turns with a body counts, and not a hinge's about its own axis.
    let whole = magnitude(angular);
    var bending = select(0.0, whole, kind == BALL);
    if kind == HINGE {
        bending = sqrt(max(whole - abs(axial), 0.0)) * sqrt(whole + abs(axial));
    }
    let levers = vec2f(length(joints[index].anchor_a) + travel, length(joints[index].anchor_b));
    return clamp(STEADYING * params.substep * (magnitude(impulse) * levers + bending), vec2f(1.0 / HUGE), vec2f(HUGE));
}

fn ask_for_inertia(slot: u32, least: f32) {
    atomicMax(&nodes[slot].least_inertia, bitcast<u32>(least));
}

// Within a step it seldom has to rise.
fn ask_for_more_inertia(slot: u32, side: Side, least: f32) {
    if side.inverse_mass != 0.0 && least * workspaces[slot].most_inverse_inertia > 1.0 {
        ask_for_inertia(slot, least);
    }
}

// Returns whether any was asked for.
fn grant_inertia(slot: u32) -> bool {
    let bits = atomicLoad(&nodes[slot].least_inertia);
    if bits != 0u {
        atomicStore(&nodes[slot].least_inertia, 0u);
        let most = min(largest(bodies[slot].inverse_inertia), 1.0 / bitcast<f32>(bits));
        workspaces[slot].most_inverse_inertia = most;
        movers[slot].inverse_inertia = min(movers[slot].inverse_inertia, most);
    }
    return bits != 0u;
}

// Returns the duty that joints bring.
fn begin_steadying(slot: u32) -> u32 {
    return select(0u, JOINTED, grant_inertia(slot));
}

// Inverted, about its own axes.
fn moments_of(slot: u32, duties: u32) -> vec3f {
    if (duties & JOINTED) != 0u {
        return min(bodies[slot].inverse_inertia, vec3f(workspaces[slot].most_inverse_inertia));
    }
    return bodies[slot].inverse_inertia;
}

// Its angular momentum stays the same, and so does what warm starting will add to that.
fn raise_inertia(slot: u32, duties: u32) {
    if atomicLoad(&nodes[slot].least_inertia) == 0u {
        return;
    }
    let before = moments_of(slot, duties);
    grant_inertia(slot);
    let axes = axes_of(bodies[slot].rotation);
    let kept = moments_of(slot, duties) / before;
    let free = freedom(duties, LOCKED_ROTATION);
    movers[slot].spin = axes * (kept * (movers[slot].spin * axes)) * free;
    workspaces[slot].free_spin = axes * (kept * (workspaces[slot].free_spin * axes)) * free;
    if (duties & UNEVEN_INERTIA) != 0u {
        turn_inertia(slot, duties);
    }
}
