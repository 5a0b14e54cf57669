// What acts on a motion that a joint leaves free: limits, motors and springs. Each returns its new accumulated impulse.

struct Drive {
    // It disturbs none of the held rows.
    row: Row,
    mass: f32,
    // Its speed when the held rows have theirs, less the speed along `row`.
    carried: f32,
    position: f32,
    largest_push: f32,
}

fn drive_of(rig: Rig, motion: Freedom, linear: Triple, angular: Triple) -> Drive {
    let own = beside_all(beside_all(joint_row(rig, motion.along, motion.about, 0.0), linear), angular);
    let largest_push = select(HUGE, params.max_push_speed, any(motion.along != vec3f(0)));
    return Drive(own.row, mass_of(own), -own.wanted, motion.position, largest_push);
}

fn drive_speed(drive: Drive) -> f32 {
    return speed_along(drive.row) + drive.carried;
}

// The fastest that it may near a stop this far ahead: a gap may close, but no more.
fn closing_speed(drive: Drive, gap: f32) -> f32 {
    return select(max(gap * joint_bias_rate(), -drive.largest_push), gap / params.substep, gap > 0.0);
}

fn solve_limits(drive: Drive, low: f32, high: f32, before: f32) -> f32 {
    let unchecked = drive_speed(drive) - before / max(drive.mass, 1e-30);
    let allowed = clamp(unchecked, -closing_speed(drive, drive.position - low), HUGE);
    let impulse = (min(allowed, closing_speed(drive, high - drive.position)) - unchecked) * drive.mass;
    give(drive.row, impulse - before);
    return impulse;
}

// It nears its goal no faster than half of its strength can stop it.
fn servo_speed(drive: Drive, terms: Terms) -> f32 {
    let way = terms.goal - drive.position;
    let stoppable = sqrt(terms.strength) * sqrt(abs(way) / max(drive.mass, 1e-20));
    return sign_of(way) * min(min(terms.speed, stoppable), SERVO_GAIN * abs(way) / params.substep);
}

fn solve_motor(drive: Drive, design: u32, terms: Terms, before: f32) -> f32 {
    let wanted = select(terms.speed, servo_speed(drive, terms), (design & POSITION_MOTOR) != 0u);
    let most = terms.strength * params.substep;
    let impulse = clamp(before + (wanted - drive_speed(drive)) * drive.mass, -most, most);
    give(drive.row, impulse - before);
    return impulse;
}

// Looking ahead makes a spring stable, and damps it. So it looks only as far ahead as its stiffness calls for, and a
// soft one swings on. `mass` is the one that its frequency is for.
fn solve_spring(drive: Drive, terms: Terms, mass: f32, before: f32) -> f32 {
    let h = params.substep;
    let stiffness = terms.stiffness * mass * h;
    let ahead = h * stiffness * h / max(drive.mass + stiffness * h, 1e-30);
    let damping = stiffness * ahead + terms.damping * mass * h;
    let lack = -stiffness * (drive.position - terms.goal) - damping * drive_speed(drive) - before;
    let change = lack * (drive.mass / max(drive.mass + damping, 1e-30));
    give(drive.row, change);
    return before + change;
}
