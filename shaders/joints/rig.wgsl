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
}

// A motion of b relative to a, along a direction or about one, and how far it has gone.
struct Freedom {
    along: vec3f,
    about: vec3f,
    position: f32,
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
        case SLIDER { return slider_rig(stance); }
        case FIXED { return fixed_rig(stance); }
        case DISTANCE { return distance_rig(stance, design, joints[index].terms.goal); }
        default { return ball_rig(stance, design); }
    }
}

fn needs_frames(design: u32) -> bool {
    return (design & JOINT_KIND_BITS) != DISTANCE && !is_plain_ball(design);
}

// `offset` is from the centre of a to that of b.
fn stance_of(index: u32, design: u32, rotation_a: vec4f, rotation_b: vec4f, offset: vec3f, turn: vec3f) -> Stance {
    let lever_a = rotate(rotation_a, joints[index].anchor_a);
    let lever_b = rotate(rotation_b, joints[index].anchor_b);
    var stance = Stance(lever_a, lever_b, offset + lever_b - lever_a, rotation_a, rotation_b, turn);
    if needs_frames(design) {
        stance.frame_a = compose(rotation_a, joints[index].frame_a);
        stance.frame_b = compose(rotation_b, joints[index].frame_b);
    }
    return stance;
}

// Holds the two anchors together, and nothing else.
fn pinned(stance: Stance) -> Rig {
    return Rig(stance.lever_a, stance.lever_b, ALL_AXES, mat3x3f(), stance.gap, vec3f(0), Freedom(), Freedom());
}

// The turn that takes the frame of a to that of b, the short way round.
fn misalignment_of(stance: Stance) -> vec3f {
    let change = compose(stance.frame_b, conjugate(stance.frame_a));
    return 2.0 * sign_of(change.w) * change.xyz;
}

// About the axis, from -π to π.
fn twist_of(stance: Stance) -> f32 {
    let change = compose(conjugate(stance.frame_a), stance.frame_b);
    return 2.0 * atan2(sign_of(change.w) * change.x, max(abs(change.w), 1e-10));
}

fn across_axis(axes: mat3x3f) -> mat3x3f {
    return mat3x3f(vec3f(0), axes[1], axes[2]);
}
