// A ball joint: the bodies share a point. A cone limits how far their axes part, and limits how far they twist.

// It has no axis, no position and no torque.
fn is_plain_ball(design: u32) -> bool {
    return (design & (JOINT_KIND_BITS | LIMITED | CONED)) == BALL;
}

fn ball_rig(stance: Stance, design: u32) -> Rig {
    var rig = pinned(stance);
    if !is_plain_ball(design) {
        let axis_a = rotate(stance.frame_a, vec3f(1, 0, 0));
        let axis_b = rotate(stance.frame_b, vec3f(1, 0, 0));
        let cosine = dot(axis_a, axis_b);
        let bend = cross(axis_a, axis_b);
        // Twist has no meaning when the axes are opposed, and its rate grows without bound near there.
        rig.free = Freedom(vec3f(0), (axis_a + axis_b) / max(1.0 + cosine, 0.01), twist_of(stance));
        rig.swing = Freedom(vec3f(0), unit_or(bend, tangent_of(axis_a)), atan2(max(length(bend), 1e-10), cosine));
    }
    return rig;
}
