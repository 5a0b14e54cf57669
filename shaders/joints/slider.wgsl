// A slider: b moves along a line that is fixed in a, and does not turn.

// `before` is the travel when the step began.
fn slider_rig(stance: Stance, before: f32) -> Rig {
    let axes = axes_of(stance.frame_a);
    let travel = dot(axes[0], stance.gap);
    var rig = fixed_rig(stance);
    // The rail bears on b wherever b now is.
    rig.lever_a = stance.lever_a + stance.gap;
    rig.lever_b = stance.lever_b;
    rig.held_along = across_axis(axes);
    rig.gap -= axes[0] * travel;
    rig.curvature = curvature_at(stance, stance.lever_a, stance.lever_b)
        + cross(stance.spin_a, cross(stance.spin_a, stance.gap) - 2.0 * stance.gap_velocity);
    rig.free = Freedom(axes[0], vec3f(0), travel, travel - before);
    return rig;
}
