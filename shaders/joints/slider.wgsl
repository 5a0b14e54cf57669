// A slider: b moves along a line that is fixed in a, and does not turn.

fn slider_rig(stance: Stance) -> Rig {
    let axes = axes_of(stance.frame_a);
    var rig = fixed_rig(stance);
    // The rail bears on b wherever b now is.
    rig.lever_a += stance.gap;
    rig.held_along = across_axis(axes);
    rig.gap -= axes[0] * dot(axes[0], stance.gap);
    rig.free = Freedom(axes[0], vec3f(0), dot(axes[0], stance.gap));
    return rig;
}
