// The ball (spherical) joint: the two anchors coincide. `../axes.wgsl` has the notation.
//
//   C = x_b + r_b − x_a − r_a
//   dC/dt = v_b + ω_b × r_b − v_a − ω_a × r_a
//   J = [−E, [r_a]×, E, −[r_b]×]
//   K = (1/m_a + 1/m_b) E − [r_a]× I_a⁻¹ [r_a]× − [r_b]× I_b⁻¹ [r_b]×
//
// A cone may limit the swing φ between the two axes, and limits the twist θ about them. Each is a row J = [0, −t, 0,
// t], with K = t · (I_a⁻¹ + I_b⁻¹) t:
//
//   φ = atan2(|e_a × e_b|, e_a · e_b) ≤ cone     t = e_a × e_b / |e_a × e_b|
//   low ≤ θ ≤ high, with θ from `twist_of`       t = (e_a + e_b) / (1 + e_a · e_b)
//
// The first t is undefined when the axes are parallel and the second when they are opposed, so there each is set to 0.

import package::common::bindings::TRANSMISSIONS;
import package::common::maths::{angle_of, rotate};
import package::constants::{HAS_CONE, LIMITED, MIN_SWING, MIN_TWIST_COSINE, PASSIVE};
import package::joints::axes::{FreeAxis, JointAxes, JointFrames, point_constraint, rotation_between, twist_of};

fn ball_axes(frames: JointFrames, joint_flags: u32) -> JointAxes {
    var axes = point_constraint(frames);
    if TRANSMISSIONS && (joint_flags & PASSIVE) != 0u {
        axes.angular_error = rotation_between(frames);
    }
    if (joint_flags & (LIMITED | HAS_CONE)) != 0u {
        let axis_a = rotate(frames.frame_a, vec3f(1, 0, 0));
        let axis_b = rotate(frames.frame_b, vec3f(1, 0, 0));
        let cosine = dot(axis_a, axis_b);
        let bend = cross(axis_a, axis_b);
        let twisting = (axis_a + axis_b) / (1.0 + max(cosine, MIN_TWIST_COSINE)) * f32(cosine > MIN_TWIST_COSINE);
        axes.free = FreeAxis(vec3f(0), twisting, twist_of(frames), 0.0);
        let sine = max(length(bend), MIN_SWING);
        let bending = select(vec3f(0), bend / sine, sine > MIN_SWING);
        axes.swing = FreeAxis(vec3f(0), bending, angle_of(sine, cosine), 0.0);
    }
    return axes;
}
