// One sweep's work on one joint.

// The accumulated impulses of its motor or spring, its limits and its cone.
var<private> drive_impulses: vec3f;

// 2 under Jacobi, which needs twice the softness to be stable, and otherwise 1.
var<private> caution: f32;

fn joint_softness() -> f32 {
    return caution * params.joint_yield * joint_bias_rate() * params.substep;
}

fn joint_bias_rate() -> f32 {
    return select(0.0, params.joint_bias_rate, SWEEP == BIASED);
}

fn has_drives(design: u32) -> bool {
    return (design & (DRIVEN | LIMITED | CONED)) != 0u;
}

// A dynamic body with a joint has turned already.
fn rotation_now(slot: u32, side: Side) -> vec4f {
    if side.inverse_mass == 0.0 {
        return compose(rotation_by(side.turn), bodies[slot].rotation);
    }
    return bodies[slot].rotation;
}

// Returns false if it overflowed.
fn solve_joint(index: u32, a: u32, b: u32, own_caution: f32) -> bool {
    caution = own_caution;
    let design = joints[index].design;
    let offset = joints[index].offset + side_b.travel - side_a.travel;
    let stance = stance_of(index, design, rotation_now(a, side_a), rotation_now(b, side_b), offset);
    let rig = rig_of(index, design, stance);
    given = Wrench(joints[index].impulse, joints[index].moment_a, joints[index].moment_b);
    drive_impulses = vec3f(0);
    if has_drives(design) {
        drive_impulses = vec3f(joints[index].drive_impulse, joints[index].limit_impulse, joints[index].cone_impulse);
    }

    if SWEEP == WARM_START {
        let last = realigned(rig);
        given = Wrench();
        give_instead(last);
        scale_impulses(f32(params.warm_start));
    } else if (design & BREAKABLE) != 0u && joints[index].status == SNAPPED {
        // The next substep would repeat what it gave in the last.
        scale_impulses(f32(SWEEP != BIASED));
    } else {
        solve_rows(index, design, rig, a, b);
        if (design & BREAKABLE) != 0u {
            strain(index, design, rig);
        }
    }

    let is_tame = sides_are_tame();
    if !is_tame {
        given = Wrench();
        drive_impulses = vec3f(0);
        blame_either(a, b);
    } else if (task.item & ENDS_SUBSTEP) != 0u {
        let angular = angular_impulse(rig, given.impulse, given.moment_b, drive_impulses);
        let least = least_inertias_for(index, given.impulse, angular, drive_impulses.x + drive_impulses.y);
        ask_for_more_inertia(a, side_a, least.x);
        ask_for_more_inertia(b, side_b, least.y);
    }

    joints[index].impulse = given.impulse;
    joints[index].moment_a = given.moment_a;
    joints[index].moment_b = given.moment_b;
    if has_drives(design) {
        joints[index].drive_impulse = drive_impulses.x;
        joints[index].limit_impulse = drive_impulses.y;
        joints[index].cone_impulse = drive_impulses.z;
    }
    return is_tame;
}

// About the anchor, and only such as the joint can give as it now stands.
fn angular_impulse(rig: Rig, impulse: vec3f, moment_b: vec3f, drives: vec3f) -> vec3f {
    let held = rig.held_about * ((moment_b - cross(rig.lever_b, impulse)) * rig.held_about);
    return held + rig.free.about * (drives.x + drives.y) + rig.swing.about * drives.z;
}

// Warm starting repeats the last substep's impulses, but the bodies have moved since. These are the same impulses for
// the rows as they now stand; the stale ones would brake or drive a motion that is free.
fn realigned(rig: Rig) -> Wrench {
    let held = rig.held_along * (given.impulse * rig.held_along);
    let impulse = held + rig.free.along * (drive_impulses.x + drive_impulses.y);
    let angular = angular_impulse(rig, given.impulse, given.moment_b, drive_impulses);
    return Wrench(impulse, cross(rig.lever_a, impulse) + angular, cross(rig.lever_b, impulse) + angular);
}

// Takes back a share of what the held rows gave. If they yielded to a drive's load too, and it not to theirs, a loop of
// loads could gain energy.
fn soften(rig: Rig) {
    let free = drive_impulses.x + drive_impulses.y;
    let along = rig.free.along * free;
    let about = rig.free.about * free + rig.swing.about * drive_impulses.z;
    let moment_a = given.moment_a - cross(rig.lever_a, along) - about;
    let moment_b = given.moment_b - cross(rig.lever_b, along) - about;
    give(new_row(given.impulse - along, moment_a, moment_b), -joint_softness());
}

fn scale_impulses(share: f32) {
    give_instead(Wrench(given.impulse * share, given.moment_a * share, given.moment_b * share));
    drive_impulses *= share;
}

// Softness gives way at the second speed, so a cap below it would let a loaded joint creep apart for ever.
fn largest_closing_speed(rig: Rig) -> f32 {
    let softness = joint_softness();
    let response = inverse_mass_of(joint_row(rig, unit_or(given.impulse, vec3f(0)), vec3f(0), 0.0).row);
    return params.max_push_speed + 2.0 * softness / (1.0 - softness) * response * magnitude(given.impulse);
}

// One such body makes all of a joint's rows independent, however much heavier it is than the other.
fn is_free(slot: u32, side: Side) -> bool {
    return side.inverse_mass != 0.0 && (movers[slot].duties & LOCK_BITS) == 0u;
}

fn solve_rows(index: u32, design: u32, rig: Rig, a: u32, b: u32) {
    let has_free_end = !LOCKS || is_free(a, side_a) || is_free(b, side_b);
    least_share = select(INDEPENDENT_OF_LOCKS, INDEPENDENT, has_free_end);
    if SWEEP == BIASED {
        give_instead(realigned(rig));
    }
    let rate = joint_bias_rate();
    var closing = -rig.gap * rate;
    if length(closing) > params.max_push_speed {
        closing *= min(1.0, largest_closing_speed(rig) / length(closing));
    }
    let linear = hold_along(rig, closing);
    var angular = Triple();
    if any(rig.held_about[2] != vec3f(0)) {
        angular = hold_about(rig, -rig.tilt * rate, linear);
    }
    if SWEEP == BIASED {
        soften(rig);
    }
    if !has_drives(design) {
        return;
    }

    let terms = joints[index].terms;
    let drive = drive_of(rig, rig.free, linear, angular);
    if (design & (VELOCITY_MOTOR | POSITION_MOTOR)) != 0u {
        var wanted = servo_speed(drive, terms, drive_impulses.x);
        if (design & VELOCITY_MOTOR) != 0u {
            wanted = terms.speed + catching_up(index, drive, terms, drive_impulses.x);
        }
        drive_impulses.x = solve_motor(drive, wanted, terms.strength, drive_impulses.x);
    }
    // A spring's force follows from where its substep began.
    if (design & SPRUNG) != 0u && SWEEP == BIASED {
        let mass = 1.0 / (movers[a].inverse_mass + movers[b].inverse_mass);
        drive_impulses.x = solve_spring(drive, terms, mass, drive_impulses.x);
    }
    if (design & LIMITED) != 0u {
        let load = drive_impulses.x + drive_impulses.y;
        drive_impulses.y = solve_limits(drive, terms.low, terms.high, drive_impulses.y, load);
    }
    if (design & CONED) != 0u {
        let swing = drive_of(rig, rig.swing, linear, angular);
        drive_impulses.z = solve_limits(swing, -FARTHEST_LIMIT, terms.cone, drive_impulses.z, drive_impulses.z);
    }
}

// A joint passes on no more than it can bear, or a thread would stop a cannonball before it broke.
fn strain(index: u32, design: u32, rig: Rig) {
    let angular = angular_impulse(rig, given.impulse, given.moment_b, drive_impulses);
    let bearable = vec2f(joints[index].terms.break_force, joints[index].terms.break_torque) * params.substep;
    let loads = vec2f(magnitude(given.impulse), magnitude(angular)) / bearable;
    if max(loads.x, loads.y) > BREAKING_LOAD {
        scale_impulses(min(1.0 / max(loads.x, loads.y), 1.0));
        // A spring has had its say by the time that the bodies move.
        if (task.item & (ENDS_SUBSTEP | select(0u, THEN_MOVE, (design & SPRUNG) != 0u))) != 0u {
            joints[index].status = SNAPPED;
        }
    }
}
