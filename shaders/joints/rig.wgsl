// What a kind of joint tells the solver: which motions it holds, how far they have drifted, and which it leaves free.

// How its bodies stand at the moment, in world axes.
struct Stance {
    // From each centre to its anchor, and from the anchor of a to that of b.
    lever_a: vec3f,
    lever_b: vec3f,
    gap: vec3f,
    // The joint's axis is x in both.
    frame_a: vec4f,
    frame_b: vec4f,
    // Of b relative to a, so far in the step.
    turn: vec3f,
    // How much of the gap each lever takes up.
    shares: vec2f,
}

// A motion of b relative to a, along a direction or about one, and how far it has gone.
struct Freedom {
    along: vec3f,
    about: vec3f,
    position: f32,
    // In this step, if it can have a motor.
    moved: f32,
}

struct Rig {
    // To where the impulses act.
    lever_a: vec3f,
    lever_b: vec3f,
    // Each column is a unit direction that is held, at right angles to the others, or else zero.
    held_along: mat3x3f,
    held_about: mat3x3f,
    gap: vec3f,
    tilt: vec3f,
    // What limits, a motor or a spring act on, and what a cone does.
    free: Freedom,
    swing: Freedom,
}

const ALL_AXES = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

fn rig_of(index: u32, design: u32, stance: Stance) -> Rig {
    switch design & JOINT_KIND_BITS {
        case HINGE { return hinge_rig(stance, joints[index].position); }
        case SLIDER { return slider_rig(stance, joints[index].position); }
        case FIXED { return fixed_rig(stance); }
        case DISTANCE { return distance_rig(stance, design, joints[index].terms.goal); }
        default { return ball_rig(stance, design); }
    }
}

fn needs_frames(design: u32) -> bool {
    return (design & JOINT_KIND_BITS) != DISTANCE && !is_plain_ball(design);
}

// Impulses at two points would not keep the angular momentum, so they act at one, nearer to the anchor of the heavier
// body. That makes the gap turn with the lighter one, which must not be fast.
fn shares_of_gap() -> vec2f {
    let turns = vec2f(length(side_a.spin), length(side_b.spin)) * (params.substep / FAST_TURN);
    let inverse_masses = vec2f(side_a.inverse_mass, side_b.inverse_mass);
    return inverse_masses / (inverse_masses.x + inverse_masses.y) / max(turns * turns, vec2f(1));
}

// Of `side_a` and `side_b`. `offset` is from the centre of a to that of b.
fn stance_of(index: u32, design: u32, rotation_a: vec4f, rotation_b: vec4f, offset: vec3f) -> Stance {
    let lever_a = rotate(rotation_a, joints[index].anchor_a);
    let lever_b = rotate(rotation_b, joints[index].anchor_b);
    let turn = side_b.turn - side_a.turn;
    var stance = Stance(lever_a, lever_b, offset + lever_b - lever_a, rotation_a, rotation_b, turn, shares_of_gap());
    if needs_frames(design) {
        stance.frame_a = compose(rotation_a, joints[index].frame_a);
        stance.frame_b = compose(rotation_b, joints[index].frame_b);
    }
    return stance;
}

// Holds the two anchors together, and nothing else.
fn pinned(stance: Stance) -> Rig {
    let largest_shift = LARGEST_SHIFT * (length(stance.lever_a) + length(stance.lever_b));
    let shift = stance.gap * min(1.0, largest_shift / max(length(stance.gap), 1e-20));
    let lever_a = stance.lever_a + shift * stance.shares.x;
    let lever_b = stance.lever_b - shift * stance.shares.y;
    return Rig(lever_a, lever_b, ALL_AXES, mat3x3f(), stance.gap, vec3f(0), Freedom(), Freedom());
}

// The turn that takes the frame of a to that of b, the short way round.
fn misalignment_of(stance: Stance) -> vec3f {
    let change = compose(stance.frame_b, conjugate(stance.frame_a));
    return 2.0 * sign_of(change.w) * change.xyz;
}

// About the axis, from -π to π.
fn twist_of(stance: Stance) -> f32 {
    let change = compose(conjugate(stance.frame_a), stance.frame_b);
    return 2.0 * angle_of(sign_of(change.w) * change.x, abs(change.w));
}

fn across_axis(axes: mat3x3f) -> mat3x3f {
    return mat3x3f(vec3f(0), axes[1], axes[2]);
}
