// Works out each listed pair's effort. Two plain spheres have a kernel of their own, which moves as few words as it can.

// The force and the shove act on b, and their opposites on a. Each torque is about its own body's centre.
fn store_effort(place: u32, force: vec3f, torque_a: vec3f, torque_b: vec3f, shove: vec3f) {
    let effort = &efforts[effort_of(place)];
    (*effort).force = force;
    (*effort).torques[0].vector = torque_a;
    (*effort).torques[1].vector = torque_b;
    if !IS_HERTZ {
        (*effort).shove_x = shove.x;
        (*effort).torques[0].shove = shove.y;
        (*effort).torques[1].shove = shove.z;
    }
}

// A pair that is not pressed has no history. Its effort stays 0 until it is.
fn release(place: u32, index: u32, state: u32) {
    if (state & PRESSED) == 0u && task.item != 0u {
        return;
    }
    store_effort(place, vec3f(0), vec3f(0), vec3f(0), vec3f(0));
    if (state & PRESSED) != 0u {
        forget_impulses(index, state);
        set_total_impulse(index, 0.0);
        set_state(index, state & ~(PRESSED | SLIDING));
    }
}

fn pressed(state: u32, friction: Resistance) -> u32 {
    return (state & ~SLIDING) | PRESSED | select(0u, SLIDING, GRIPS && friction.slips);
}

@compute @workgroup_size(WORKGROUP)
fn press_central(thread: Thread) {
    var run = central_pairs(thread);
    if is_empty(run) {
        return;
    }
    loop {
        press_spheres(run.item, lists[listed_entry(run.item)]);
        if !advance(&run) { break; }
    }
}

fn press_spheres(place: u32, index: u32) {
    let head = head_of(index);
    let radii = vec2f(bodies[head.a].radius, bodies[head.b].radius);
    let offset = offset_between(head.a, head.b);
    let distance = length(offset);
    let overlap = radii.x + radii.y - distance;
    if overlap <= 0.0 {
        release(place, index, with_count(head.state, 0u));
        return;
    }
    let a = &movers[head.a];
    let b = &movers[head.b];
    let normal = select(vec3f(0, -1, 0), offset / distance, distance > 1e-6 * radii.y);
    let levers = radii - 0.5 * overlap;
    let spin_a = (*a).spin;
    let spin_b = (*b).spin;
    let motion = (*b).velocity - (*a).velocity + cross(normal, spin_a * levers.x + spin_b * levers.y);
    let approach = -dot(motion, normal);
    let inverse_masses = vec2f((*a).inverse_mass, (*b).inverse_mass);
    let inverse_inertias = 2.5 * inverse_masses / (radii * radii);
    let response = inverse_masses.x + inverse_masses.y;

    let law = law_of(index);
    let crowding = crowding_of(head.a, head.b, inverse_masses);
    let spring = normal_spring(law, stiffness_at(law, overlap, response), 1.0, response, response, crowding);
    let load = normal_force(spring, overlap, approach);
    let seat = Seat(spring, normal, load, unloading(overlap, approach), 0.5 * (spin_a + spin_b), spin_b - spin_a);
    let friction = resist_slip(index, head.state, seat, law, motion, response + dot(levers * levers, inverse_inertias));
    let rolling = resist_rolling(index, seat, inverse_inertias.x + inverse_inertias.y);
    let moment = cross(friction.load, normal);
    let shove = normal * shove_for(overlap, head.a, head.b, spring);
    store_effort(place, normal * load + friction.load, moment * levers.x - rolling, moment * levers.y + rolling, shove);

    let state = pressed(with_count(head.state, 1u), friction);
    if state != head.state || is_last_tick() {
        set_state(index, state);
        store_touch(index, Touch(normal, normal * levers.x, -overlap), offset);
        set_first_impulse(index, load);
        set_total_impulse(index, load * params.dt);
    }
}
