//! The error estimates for adaptive substepping: what each manifold and joint needs of its island. The CPU reference of
//! `shaders/substeps/needs.wgsl`.
//!
//! A need is the multiple of the minimum count of substeps that brings an error within a small island's tolerance. A
//! soft constraint's strain falls with the square of the count, so its need is `√(strain / tolerance)`.

use glam::Vec3;

use super::bounces::expected_impact_speed;
use crate::constants::{
    BENDING_TOLERANCE, BUCKLING_TOLERANCE, BodyFlags, CAPSULE, COARSE_PER_METRE, COMPOSITE, CONTACT_YIELD, CYLINDER,
    FAST_TRAVEL, HARD_IMPACT_FALL_STEPS, HINGE, HUGE, IMPACT_TOLERANCE, IslandMarks, JOINT_YIELD, JOINTED_PASS_TRAVEL,
    JointFlags, LINK_COMPLIANCE, MAX_PREDICTED_NEED, MECHANISM_PASS_TURN, MIN_UPRIGHT_COSINE, MOTOR_SATURATION,
    NEARLY_ELASTIC, PLANE, SPHERE, SPLIT_YIELD, STATIC_CONTACT, STATIC_SOFTNESS, STRAIN_TOLERANCE, SWING_TOLERANCE,
    TUMBLING_PASS_TURN, TURN_TOLERANCE, UNCOLOURED,
};
use crate::cpu::joints::{JointOrder, inertia_for_load};
use crate::cpu::maths::{magnitude, median, unit_or};
use crate::layout::{Body, Contact, Joint, Params, SolverBody, State};

#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// The need from the loads of the last step.
    pub measured: f32,
    /// The need from those loads, and from all that is predicted for this step.
    pub overall: f32,
    /// The needs against buckling: of a column whose own weight makes the measured load, and of each metre of a column
    /// that bears that load.
    pub buckling: f32,
    pub buckling_per_metre: f32,
    /// The highest of the contacts that may be in a column, and the complement of the lowest. See [`height_of`].
    pub top: u32,
    pub bottom: u32,
    /// The strain that each newton would give a contact that is closing, and the force of the strongest motor.
    pub closing_compliance: f32,
    pub motor_force: f32,
    /// The same two for any contact, and for a motor that may reach its speed in this step, before anything is seen to
    /// close.
    pub compliance: f32,
    pub starting_force: f32,
    /// What the static contacts and the self-contacts of links need if the island `IS_COUPLED`.
    pub if_coupled: f32,
    /// The collision passes that rotating shapes need.
    pub passes: f32,
    /// The intervals in a step that keep an impact's bodies from being fast, where they may hit again or be hit, and
    /// the count of manifolds that need more than one.
    pub intervals: f32,
    pub impacts: u32,
    /// What the constraints tell of supports, joints, impacts and bounces.
    pub marks: IslandMarks,
}

impl Needs {
    /// The larger of each need, with all the impacts and marks.
    pub fn max(self, other: Self) -> Self {
        Self {
            measured: self.measured.max(other.measured),
            overall: self.overall.max(other.overall),
            buckling_per_metre: self.buckling_per_metre.max(other.buckling_per_metre),
            top: self.top.max(other.top),
            bottom: self.bottom.max(other.bottom),
            buckling: self.buckling.max(other.buckling),
            closing_compliance: self.closing_compliance.max(other.closing_compliance),
            motor_force: self.motor_force.max(other.motor_force),
            compliance: self.compliance.max(other.compliance),
            starting_force: self.starting_force.max(other.starting_force),
            if_coupled: self.if_coupled.max(other.if_coupled),
            passes: self.passes.max(other.passes),
            intervals: self.intervals.max(other.intervals),
            impacts: self.impacts + other.impacts,
            marks: self.marks | other.marks,
        }
    }
}

pub(super) fn need_for(strain: f32) -> f32 {
    (strain / STRAIN_TOLERANCE).sqrt()
}

fn mass_of(solver_body: &SolverBody) -> f32 {
    if solver_body.inverse_mass > 0.0 { solver_body.inverse_mass.recip() } else { 0.0 }
}

fn weight_of(body: &Body, solver_body: &SolverBody, params: &Params) -> Vec3 {
    params.gravity * body.gravity_scale * mass_of(solver_body)
}

/// A body's height against gravity, in the units of a position's upper words, and offset to be positive.
fn height_of(body: &Body, down: Vec3) -> u32 {
    (-body.coarse.as_vec3().dot(down) as i32).cast_unsigned() ^ 1 << 31
}

/// The smaller width among whichever of the two bodies are dynamic.
pub(super) fn thinner_width(bodies: [&Body; 2]) -> f32 {
    bodies.iter().filter(|body| body.is(BodyFlags::DYNAMIC)).map(|body| body.width).fold(HUGE, f32::min)
}

fn is_mechanism(body: &Body, jointed: &[bool]) -> bool {
    jointed[body.id as usize] || body.is(BodyFlags::KINEMATIC) || body.kind() == COMPOSITE
}

/// The collision passes that a body's rotation needs. Rotation about an axis of symmetry changes no contact.
fn passes_for(body: &Body, solver_body: &SolverBody, is_mechanism: bool, params: &Params) -> f32 {
    let angular_velocity = match body.kind() {
        SPHERE => Vec3::ZERO,
        CAPSULE | CYLINDER | PLANE => solver_body.angular_velocity.cross(body.rotation * Vec3::Y),
        _ => solver_body.angular_velocity,
    };
    angular_velocity.length() * params.dt / if is_mechanism { MECHANISM_PASS_TURN } else { TUMBLING_PASS_TURN }
}

pub(super) fn of_manifold(
    contact: &Contact,
    state: &State,
    JointOrder { jointed, links, .. }: &JointOrder,
    in_stream: &[bool],
    params: &Params,
) -> Needs {
    let ids = contact.bodies();
    let ([a, b], [solver_body_a, solver_body_b]) =
        (ids.map(|id| &state.bodies[id]), ids.map(|id| &state.solver_bodies[id]));
    let (normal, width) = (contact.normal, thinner_width([a, b]));
    let inverse_effective_mass = solver_body_a.inverse_mass + solver_body_b.inverse_mass;
    let is_self_contact = links.is_self_contact(ids);
    let feels_tree = is_self_contact || (contact.colour == STATIC_CONTACT && links.is_link(ids[0]));
    let softness = match contact.colour {
        _ if is_self_contact => STATIC_SOFTNESS,
        STATIC_CONTACT => STATIC_SOFTNESS,
        UNCOLOURED => SPLIT_YIELD,
        _ => 1.0,
    };
    let compliance = CONTACT_YIELD * softness * params.dt * params.load_time * inverse_effective_mass / width;
    // A load that has passed by the last substep was an impact, and has an impact's tolerance.
    let mean_load = contact.total_impulse / params.dt;
    let load = (contact.load() / params.load_time).max(mean_load * STRAIN_TOLERANCE / IMPACT_TOLERANCE).min(mean_load);
    // Each body bears on the other with the part of its weight that points that way.
    let weight =
        weight_of(a, solver_body_a, params).dot(normal).max(-weight_of(b, solver_body_b, params).dot(normal)).max(0.0);

    let point = contact.deepest_point();
    let speed_a = (solver_body_a.velocity + solver_body_a.angular_velocity.cross(point.anchor)).dot(normal);
    let speed_b =
        -(solver_body_b.velocity + solver_body_b.angular_velocity.cross(point.anchor - contact.offset)).dot(normal);
    let approach = (speed_a + speed_b).max(0.0);
    let is_closing = approach * params.horizon - point.separation.max(0.0) > STRAIN_TOLERANCE * width;
    let mut predicted = need_for(compliance * weight);
    if is_closing && b.is(BodyFlags::DYNAMIC) {
        // A mass M at speed v sinks v √(M / k) into a spring. Here k ≈ 1 / (K h²), for an inverse effective mass K.
        let behind = |speed: f32, solver_body: &SolverBody| {
            speed.clamp(0.0, approach) * (mass_of(solver_body) * inverse_effective_mass).sqrt()
        };
        let depth = 0.5 * behind(speed_a, solver_body_a).max(behind(speed_b, solver_body_b)) * params.substep;
        predicted = predicted.max(depth / (IMPACT_TOLERANCE * width));
    }

    let is_hard = is_closing && approach > HARD_IMPACT_FALL_STEPS * params.gravity.length() * params.dt;
    // A jointed body does not count, since the bodies that fly with it are mostly those that it is joined to.
    let is_followed = params.is_later_interval() || ids.iter().any(|&id| in_stream[id] && !jointed[id]);
    let has_joint = ids.iter().any(|&id| jointed[id]);
    // The impact may set a free body going where no search has looked.
    let may_hit_again = b.is(BodyFlags::DYNAMIC) && !has_joint;
    let restitution = contact.material.restitution_or_damping;
    let bounce_speed = if restitution > 0.0 { expected_impact_speed(contact, state, width, params) } else { 0.0 };
    let speed = bounce_speed.max(if is_closing && (is_followed || may_hit_again) { approach } else { 0.0 });
    let intervals = speed * params.dt / (FAST_TRAVEL * width);
    let measured = need_for(compliance * load);
    let mut needs = Needs {
        measured,
        overall: measured.max(predicted.min(MAX_PREDICTED_NEED)),
        closing_compliance: if is_closing { compliance } else { 0.0 },
        compliance,
        passes: passes_for(a, solver_body_a, !feels_tree && is_mechanism(a, jointed), params).max(passes_for(
            b,
            solver_body_b,
            !is_self_contact && is_mechanism(b, jointed),
            params,
        )),
        intervals,
        impacts: u32::from(intervals > 1.0),
        marks: IslandMarks::HAS_SUPPORT.when(!b.is(BodyFlags::DYNAMIC))
            | IslandMarks::IS_COUPLED.when(b.is(BodyFlags::DYNAMIC) && !is_self_contact)
            | IslandMarks::HAS_IMPACT.when(is_hard)
            | IslandMarks::CAN_BOUNCE.when(restitution + a.restitution > 0.0)
            | (IslandMarks::HAS_BOUNCE | IslandMarks::HAS_IMPACT).when(bounce_speed > 0.0)
            | IslandMarks::HAS_ELASTIC_BOUNCE.when(bounce_speed > 0.0 && restitution > NEARLY_ELASTIC),
        ..Needs::default()
    };
    if has_joint {
        // The impact solver shifts bodies against their motors and limits, by up to the travel in a collision pass.
        needs.passes = needs.passes.max(bounce_speed * params.dt / width / JOINTED_PASS_TRAVEL);
    }
    if feels_tree {
        let Needs { overall, passes, intervals, impacts, marks, .. } = needs;
        // A link that lands is set turning, by up to its speed over its radius.
        let turning = f32::from(is_closing) * approach / a.radius * params.substep / TURN_TOLERANCE;
        // A motor that holds its speed meets only the least response K, so the link sinks by ½ F h² K.
        let inverse_mass: f32 = ids.into_iter().filter_map(|id| links.tree_mass(id)).map(f32::recip).sum();
        let compliance = 0.5 * params.substep * params.substep * LINK_COMPLIANCE * inverse_mass / width;
        return Needs {
            compliance,
            closing_compliance: if is_closing { compliance } else { 0.0 },
            overall: turning.min(MAX_PREDICTED_NEED),
            if_coupled: overall,
            passes,
            intervals,
            impacts,
            marks,
            ..Needs::default()
        };
    }
    let down = unit_or(params.gravity, Vec3::ZERO);
    if contact.count > 1 && b.is(BodyFlags::DYNAMIC) && weight > 0.0 && normal.dot(down).abs() > MIN_UPRIGHT_COSINE {
        // A column of n bodies, each of height l on a face of breadth s, buckles by yield × l × n² / s².
        let height = contact.offset.dot(normal).abs().max(width);
        let breadth = if height < 1.5 * width { median(2.0 * a.half_extents).max(width) } else { width };
        let for_each_body = (compliance * load * width * height / BUCKLING_TOLERANCE).sqrt() / breadth;
        (needs.buckling, needs.buckling_per_metre) = (for_each_body * load / weight, for_each_body / height);
        let (level, reach) = (height_of(a, down), (height * COARSE_PER_METRE).min(1e8) as u32 + 1);
        (needs.top, needs.bottom) = (level + reach, !(level - reach));
    }
    needs
}

/// For a joint that is solved by Jacobi, `counts` are the joints among which each body's mass may be split.
pub(super) fn of_joint(joint: &Joint, state: &State, counts: Option<[f32; 2]>, params: &Params) -> Needs {
    let ids = joint.bodies();
    let ([a, b], solver_bodies) = (ids.map(|id| &state.bodies[id]), ids.map(|id| &state.solver_bodies[id]));
    let (width, h) = (thinner_width([a, b]), params.substep);
    // An uncoloured joint has split masses, and also twice the softness.
    let softness_scales = counts.map_or([1.0; 2], |counts| counts.map(|count| 2.0 * count));
    let inverse_effective_mass =
        solver_bodies[0].inverse_mass * softness_scales[0] + solver_bodies[1].inverse_mass * softness_scales[1];
    let per_impulse = if joint.has(JointFlags::ARTICULATED) { 0.0 } else { JOINT_YIELD * h };
    let turning = |body: &Body| magnitude(body.inverse_inertia * (body.rotation.conjugate() * joint.torque * h));

    let stretch = per_impulse * magnitude(joint.impulse) * inverse_effective_mass / width;
    let bend = per_impulse * (turning(a) * softness_scales[0] + turning(b) * softness_scales[1]);
    let measured = need_for(stretch).max((bend / BENDING_TOLERANCE).sqrt());

    // Enough substeps make inertia inflation needless.
    let inertias = inertia_for_load(joint, joint.torque * h, params);
    let inflation = (inertias[0] * a.inverse_inertia.max_element()).max(inertias[1] * b.inverse_inertia.max_element());
    let weight =
        magnitude(weight_of(a, solver_bodies[0], params)).max(magnitude(weight_of(b, solver_bodies[1], params)));
    let angular_velocity = solver_bodies[0].angular_velocity.length().max(solver_bodies[1].angular_velocity.length());
    let mut predicted = need_for(per_impulse * weight * h * inverse_effective_mass / width).max(inflation.sqrt());
    predicted = predicted.max(angular_velocity * h / TURN_TOLERANCE);
    let mut overall = measured.max(predicted.min(MAX_PREDICTED_NEED));
    if joint.has(JointFlags::HAS_SPRING) {
        overall = overall.max(joint.params.stiffness.sqrt() * h / SWING_TOLERANCE);
    }
    let marks = IslandMarks::HAS_JOINT | IslandMarks::IS_COUPLED.when(joint.flags.has_rows());
    let mut needs = Needs { measured, overall, marks, ..Needs::default() };
    if joint.has(JointFlags::VELOCITY_MOTOR | JointFlags::POSITION_MOTOR) {
        let (lever, speed) = match joint.kind() {
            HINGE => (
                a.radius.min(b.radius).max(width),
                solver_bodies[0].angular_velocity.distance(solver_bodies[1].angular_velocity),
            ),
            _ => (1.0, solver_bodies[0].velocity.distance(solver_bodies[1].velocity)),
        };
        let remaining = if joint.has(JointFlags::POSITION_MOTOR) {
            (joint.params.target_position - joint.position).abs()
        } else {
            HUGE
        };
        let start_travel = lever * ((joint.params.speed.abs() * params.dt).min(remaining) - speed * params.dt);
        let is_stalled = state.transmission(joint.id as usize).motor_impulse(joint).abs()
            > MOTOR_SATURATION * joint.params.max_force * params.load_time;
        needs.motor_force = joint.params.max_force / lever;
        needs.starting_force =
            if start_travel > IMPACT_TOLERANCE * width && !is_stalled { needs.motor_force } else { 0.0 };
    }
    needs
}
