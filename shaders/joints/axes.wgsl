// What each kind of joint gives the solver: its constrained axes, their errors, and its free axes. `rows.wgsl` turns
// these into Jacobian rows, and `solve.wgsl` solves them.
//
// The notation of this folder, with all vectors in world axes:
//
//   x, v, ω, m, I   a body's centre of mass, velocity, angular velocity, mass and inertia tensor
//   r               the lever from its centre to its anchor
//   q, e            the rotation of its joint frame, and that frame's x axis, which is the joint's axis
//   t₁, t₂          the other two axes of a's joint frame
//   d               the gap between the anchors, x_b + r_b − x_a − r_a
//   u, M            the velocities (v_a, ω_a, v_b, ω_b), and the mass matrix diag(m_a E, I_a, m_b E, I_b)
//   C, J, K         a constraint's error, its Jacobian with dC/dt = J u, and its inverse effective mass J M⁻¹ Jᵀ
//   λ, h            the accumulated impulse, and the substep
//   E, [r]×         the 3 × 3 identity, and the matrix of the cross product with r
//
// λ is stored for an undivided substep h₀, and the inverse masses in `body_a` and `body_b` carry the factor
// `substep_scale` = h / h₀ instead. So a force is λ / h₀, and a true effective mass is `substep_scale` / K.

import package::common::bindings::{bodies, joints};
import package::common::maths::{angle_of, compose, conjugate, limited, rotate, sign_of};
import package::common::position::{moved_by, offset_between, offset_to_point};
import package::constants::{
    BALL, DISTANCE, DYNAMIC, FAST_TURN, HAS_CONE, JOINT_KIND_BITS, KINEMATIC, LIMITED, MAX_ANCHOR_SHIFT, PASSIVE,
};
import package::constraint::body_pair::{body_a, body_b};
import package::layout::Position;
import package::substeps::division::substep;

// The current anchors, frames and relative motion of a joint's two bodies, in world axes.
struct JointFrames {
    // r_a, r_b and d.
    lever_a: vec3f,
    lever_b: vec3f,
    gap: vec3f,
    // q_a and q_b. They are set only if `needs_orientations`.
    frame_a: vec4f,
    frame_b: vec4f,
    // The rotation vector of b relative to a, so far in the step.
    delta_rotation: vec3f,
    gap_velocity: vec3f,
    // ω_a and ω_b, capped at what a substep can follow.
    angular_velocity_a: vec3f,
    angular_velocity_b: vec3f,
    // The fraction of the gap that each lever takes up.
    gap_fractions: vec2f,
}

// A degree of freedom of b relative to a: a translation `along` a direction or a rotation `about` one, and its
// coordinate.
struct FreeAxis {
    along: vec3f,
    about: vec3f,
    position: f32,
    // The change of `position` in this step. It is set only for an axis that can have a motor.
    moved: f32,
}

struct JointAxes {
    // From each centre to the point at which the impulses act.
    lever_a: vec3f,
    lever_b: vec3f,
    // The constrained translations and rotations. Each column is a unit direction at right angles to the others, or
    // else zero.
    constrained_along: mat3x3f,
    constrained_about: mat3x3f,
    gap: vec3f,
    // The angular rows' C, as a vector in world axes. The `gap` above is that of the linear rows. A ball joint
    // with passive terms has the rotation vector of b's frame from a's here.
    angular_error: vec3f,
    // (dJ/dt) u: the acceleration of the linear error if the velocities stay as they are.
    gap_acceleration: vec3f,
    // The axis of the limits, motor or spring, and that of a ball joint's cone limit.
    free: FreeAxis,
    swing: FreeAxis,
}

const ALL_AXES = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

// A ball joint with no limits and no passive terms has no axis, no position and no torque.
fn is_plain_ball(joint_flags: u32) -> bool {
    return (joint_flags & (JOINT_KIND_BITS | LIMITED | HAS_CONE | PASSIVE)) == BALL;
}

fn needs_orientations(joint_flags: u32) -> bool {
    return (joint_flags & JOINT_KIND_BITS) != DISTANCE && !is_plain_ball(joint_flags);
}

// Equal and opposite impulses at two different points would not conserve angular momentum, so they act at one, nearer
// to the heavier body's anchor. The gap then turns with the lighter body, so that body's fraction falls when it spins
// fast.
fn compute_gap_fractions() -> vec2f {
    let turns = vec2f(length(body_a.angular_velocity), length(body_b.angular_velocity)) * (substep() / FAST_TURN);
    let inverse_masses = vec2f(body_a.inverse_mass, body_b.inverse_mass);
    return inverse_masses / (inverse_masses.x + inverse_masses.y) / max(turns * turns, vec2f(1));
}

// The lever in the body's own axes. A static body is taken to be centred on its anchor, so that a far centre costs no
// precision.
fn lever_of(slot: u32, anchor: vec3f) -> vec3f {
    return select(anchor, vec3f(0), is_static(slot));
}

fn is_static(slot: u32) -> bool {
    return (bodies[slot].flags & (DYNAMIC | KINEMATIC)) == 0u;
}

fn anchor_position(slot: u32, anchor: vec3f) -> Position {
    return moved_by(Position(bodies[slot].coarse, bodies[slot].fine), rotate(bodies[slot].rotation, anchor));
}

// x_b − x_a, with a static body centred on its anchor as in `lever_of`.
fn joint_offset(index: u32) -> vec3f {
    let ends = vec2u(joints[index].a, joints[index].b);
    let is_a = is_static(ends.x);
    if !is_a && !is_static(ends.y) {
        return offset_between(ends.x, ends.y);
    }
    let anchor = select(joints[index].anchor_b, joints[index].anchor_a, is_a);
    let other = select(joints[index].anchor_a, joints[index].anchor_b, is_a);
    let point = anchor_position(select(ends.y, ends.x, is_a), anchor);
    let remainder = joints[index].anchor_remainder * f32(dot(anchor, anchor) >= dot(other, other));
    let to_anchor = offset_to_point(select(ends.x, ends.y, is_a), point.coarse, point.fine) + remainder;
    return select(to_anchor, -to_anchor, is_a);
}

// The frames for the bodies in `body_a` and `body_b`. `offset` is x_b − x_a.
fn joint_frames_of(index: u32, joint_flags: u32, rotation_a: vec4f, rotation_b: vec4f, offset: vec3f) -> JointFrames {
    let lever_a = rotate(rotation_a, lever_of(joints[index].a, joints[index].anchor_a));
    let lever_b = rotate(rotation_b, lever_of(joints[index].b, joints[index].anchor_b));
    let angular_velocity_a = limited(body_a.angular_velocity, 2.0 * FAST_TURN / substep());
    let angular_velocity_b = limited(body_b.angular_velocity, 2.0 * FAST_TURN / substep());
    var frames = JointFrames(
        lever_a, lever_b, offset + lever_b - lever_a, rotation_a, rotation_b,
        body_b.delta_rotation - body_a.delta_rotation,
        body_b.velocity + cross(body_b.angular_velocity, lever_b) - body_a.velocity
            - cross(body_a.angular_velocity, lever_a),
        angular_velocity_a, angular_velocity_b, compute_gap_fractions(),
    );
    if needs_orientations(joint_flags) {
        frames.frame_a = compose(rotation_a, joints[index].frame_a);
        frames.frame_b = compose(rotation_b, joints[index].frame_b);
    }
    return frames;
}

// The centripetal acceleration of b's anchor relative to a's: ω_b × (ω_b × r_b) − ω_a × (ω_a × r_a).
fn gap_acceleration_at(frames: JointFrames, lever_a: vec3f, lever_b: vec3f) -> vec3f {
    return cross(frames.angular_velocity_b, cross(frames.angular_velocity_b, lever_b))
        - cross(frames.angular_velocity_a, cross(frames.angular_velocity_a, lever_a));
}

// The point-to-point constraint C = d, as `kinds/ball.wgsl` states it. The other kinds of joint start from this.
fn point_constraint(frames: JointFrames) -> JointAxes {
    let max_shift = MAX_ANCHOR_SHIFT * (length(frames.lever_a) + length(frames.lever_b));
    let shift = frames.gap * min(1.0, max_shift / max(length(frames.gap), 1e-20));
    let lever_a = frames.lever_a + shift * frames.gap_fractions.x;
    let lever_b = frames.lever_b - shift * frames.gap_fractions.y;
    let gap_acceleration = gap_acceleration_at(frames, lever_a, lever_b);
    return JointAxes(
        lever_a,
        lever_b,
        ALL_AXES,
        mat3x3f(),
        frames.gap,
        vec3f(0),
        gap_acceleration,
        FreeAxis(),
        FreeAxis(),
    );
}

// The rotation vector from a's frame to b's, the short way round and to first order: 2 sign(p.w) p.xyz, with
// p = q_b q_a⁻¹.
fn misalignment_of(frames: JointFrames) -> vec3f {
    let change = compose(frames.frame_b, conjugate(frames.frame_a));
    return 2.0 * sign_of(change.w) * change.xyz;
}

// The same rotation vector, exactly.
fn rotation_between(frames: JointFrames) -> vec3f {
    let change = compose(frames.frame_b, conjugate(frames.frame_a));
    let sine = max(length(change.xyz), 1e-12);
    return change.xyz * (2.0 * sign_of(change.w) * angle_of(sine, abs(change.w)) / sine);
}

// The twist about the joint's axis, from −π to π: 2 atan(p.x / p.w), with p = q_a⁻¹ q_b.
fn twist_of(frames: JointFrames) -> f32 {
    let change = compose(conjugate(frames.frame_a), frames.frame_b);
    return 2.0 * angle_of(sign_of(change.w) * change.x, abs(change.w));
}

fn across_axis(basis: mat3x3f) -> mat3x3f {
    return mat3x3f(vec3f(0), basis[1], basis[2]);
}
