//! From a joint's description to its records, and back to what users read.

use std::f32::consts::TAU;

use glam::{DQuat, DVec3, Quat, Vec3};

use super::{Body, Division, Joint, JointEdit, JointParams, Position, Transmission, TransmissionParams};
use crate::constants::{
    BALL, BodyFlags, CHAIN_SHIFT, HINGE, HUGE, JOINT_KIND_BITS, JointEditKind, JointFlags, JointStatus, NO_LIMIT,
};
use crate::model::geometry::PrincipalFrame;
use crate::model::{self, Gear, JointKind, JointState, Motor, Mount, Passive};

fn flags_of(given: &model::Joint, colour: u32) -> JointFlags {
    let motor = given.motor.filter(|motor| motor.max_force > 0.0);
    let options = [
        (given.range().is_some(), JointFlags::LIMITED),
        (given.cone.is_some(), JointFlags::HAS_CONE),
        (motor.is_some_and(|motor| motor.target.is_none()), JointFlags::VELOCITY_MOTOR),
        (motor.is_some_and(|motor| motor.target.is_some() && motor.gains.is_none()), JointFlags::POSITION_MOTOR),
        (motor.is_some_and(|motor| motor.gains.is_some()), JointFlags::PD_MOTOR),
        (given.passive.acts(), JointFlags::PASSIVE),
        (given.spring.is_some(), JointFlags::HAS_SPRING),
        (given.break_force.min(given.break_torque).is_finite(), JointFlags::BREAKABLE),
        (given.collide, JointFlags::COLLIDES),
        (given.articulated, JointFlags::ARTICULATED),
    ];
    options
        .into_iter()
        .filter(|(is_set, _)| *is_set)
        .fold(JointFlags::from_bits_retain(given.kind.bits() | colour), |flags, (_, option)| flags | option)
}

fn params_of(given: &model::Joint) -> JointParams {
    let [low, high] = given.range().unwrap_or_default().map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT));
    let Motor { target, speed, max_force, gains, feedforward: [velocity, _] } = given.motor.unwrap_or(Motor::OFF);
    let [frequency, damping_ratio] = given.spring.unwrap_or_default();
    JointParams {
        low,
        high,
        cone: given.cone.unwrap_or(0.0),
        target_position: target.unwrap_or(given.rest_length()),
        speed: if gains.is_some() { velocity } else { speed.min(HUGE) },
        max_force: max_force.min(HUGE),
        stiffness: (TAU * frequency).powi(2),
        damping: 2.0 * damping_ratio * TAU * frequency,
        break_force: given.break_force.min(HUGE),
        break_torque: given.break_torque.min(HUGE),
    }
}

fn transmission_params_of(given: &model::Joint) -> TransmissionParams {
    let Motor { gains, feedforward: [_, motor_force], .. } = given.motor.unwrap_or(Motor::OFF);
    let ([motor_stiffness, motor_damping], Passive { stiffness, rest, damping, armature, friction }) =
        (gains.unwrap_or_default(), given.passive);
    let unused = TransmissionParams::default();
    TransmissionParams {
        motor_stiffness,
        motor_damping,
        motor_force,
        stiffness,
        rest,
        damping,
        armature,
        friction,
        ..unused
    }
}

impl JointEdit {
    /// The description must be valid. A `CREATE` also has to be [placed](Self::placed).
    pub fn new(kind: JointEditKind, joint: u32, [a, b]: [u32; 2], given: &model::Joint, colour: u32) -> Self {
        let (flags, params, transmission) = (flags_of(given, colour), params_of(given), transmission_params_of(given));
        Self { joint, kind, flags, a, b, params, transmission, ..Self::default() }
    }

    /// Adds the anchors and the frames. `shapes` are the principal frames of the two bodies.
    pub fn placed(mut self, given: &model::Joint, shapes: [PrincipalFrame; 2]) -> Self {
        let axis = given.axis.unwrap_or(Vec3::X).as_dvec3().normalize();
        let (frame, start) = (DQuat::from_rotation_arc(DVec3::X, axis), f64::from(given.position));
        let mut ends = [(given.anchor, frame), (given.anchor_b.unwrap_or(given.anchor), frame)];
        if let Some(frames) = given.frames {
            for (((anchor, frame), (origin, rotation)), shape) in ends.iter_mut().zip(frames).zip(shapes) {
                let (rotation, into_body) = (rotation.as_dquat().normalize(), shape.rotation.as_dquat().conjugate());
                (*anchor, *frame) =
                    (into_body * (origin + rotation * *anchor - shape.centre), into_body * rotation * *frame);
            }
            self.flags |= JointFlags::IN_LOCAL_FRAMES;
        } else if given.kind == JointKind::Slider {
            ends[0].0 -= axis * start;
        } else {
            ends[0].1 *= DQuat::from_rotation_x(-start);
        }
        [self.anchor_a, self.anchor_b] = ends.map(|(anchor, _)| Position::new(anchor));
        [self.frame_a, self.frame_b] = ends.map(|(_, frame)| frame.as_quat());
        Self { position: given.position + given.separation(), ..self }
    }

    pub fn mounted(self, Mount { place, is_shared, on_fixed_base }: Mount) -> Self {
        let options = JointFlags::SHARES_BODIES.when(is_shared) | JointFlags::ON_FIXED_BASE.when(on_fixed_base);
        Self { flags: self.flags | options | JointFlags::from_bits_retain(place << CHAIN_SHIFT), ..self }
    }

    pub fn creates(&self) -> bool {
        matches!(self.kind, JointEditKind::CREATE | JointEditKind::RECREATE)
    }

    /// Whether the edit changes which bodies are links of which articulation.
    pub fn changes_topology(&self) -> bool {
        self.flags.intersects(JointFlags::ARTICULATED)
            && matches!(self.kind, JointEditKind::CREATE | JointEditKind::DESTROY)
    }

    /// Makes the joint follow the one with this id.
    pub fn geared(self, driver: u32, Gear { ratio, offset }: Gear) -> Self {
        let transmission = TransmissionParams { ratio, offset, driver, ..self.transmission };
        Self { flags: self.flags | JointFlags::GEARED, transmission, ..self }
    }
}

/// On the device a transmission takes the slot after its joint's, as a joint that is `FREE`, because the solver's
/// kernels have no binding to spare. `shaders/joints/transmission.wgsl` has the same conversions.
impl Transmission {
    pub fn to_slot(self) -> Joint {
        let TransmissionParams { motor_stiffness, motor_damping, motor_force, ratio, .. } = self.params;
        let TransmissionParams { stiffness, rest, damping, armature, friction, offset, driver, .. } = self.params;
        Joint {
            anchor_a: Vec3::new(motor_stiffness, motor_damping, motor_force),
            frame_b: Quat::from_xyzw(stiffness, rest, damping, armature),
            offset: Vec3::new(friction, offset, ratio),
            id: driver,
            impulse: self.passive_impulse,
            drive_impulse: self.gear_impulse,
            moment_a: self.friction_impulse,
            moment_b: self.rotor_speed,
            torque: self.start_position,
            anchor_b: Vec3::X * self.whole_units,
            position: self.remainder,
            ..Joint::default()
        }
    }

    pub fn from_slot(slot: &Joint) -> Self {
        let mut params = TransmissionParams { driver: slot.id, ..TransmissionParams::default() };
        [params.motor_stiffness, params.motor_damping, params.motor_force] = slot.anchor_a.to_array();
        [params.stiffness, params.rest, params.damping, params.armature] = slot.frame_b.to_array();
        [params.friction, params.offset, params.ratio] = slot.offset.to_array();
        Self {
            params,
            passive_impulse: slot.impulse,
            gear_impulse: slot.drive_impulse,
            friction_impulse: slot.moment_a,
            rotor_speed: slot.moment_b,
            start_position: slot.torque,
            whole_units: slot.anchor_b.x,
            remainder: slot.position,
            ..Self::default()
        }
    }

    /// The impulse of the passive terms and of friction: on a ball joint, and along the free axis of any other.
    pub fn resistance(&self, joint: &Joint) -> (Vec3, f32) {
        let sum = self.passive_impulse + self.friction_impulse;
        if joint.kind() == BALL { (sum, 0.0) } else { (Vec3::ZERO, sum.x) }
    }

    /// The motor's part of the joint's `drive_impulse`.
    pub fn motor_impulse(&self, joint: &Joint) -> f32 {
        if joint.has(JointFlags::MOTORS) { joint.drive_impulse - self.resistance(joint).1 } else { 0.0 }
    }

    /// An articulated joint's position.
    pub fn coordinate(&self, joint: &Joint) -> f32 {
        self.whole_units * joint.unit() + self.remainder
    }

    /// Adds to an articulated joint's position.
    pub fn advance(&mut self, joint: &Joint, change: f32) {
        let whole = ((self.remainder + change) / joint.unit()).round_ties_even();
        (self.whole_units, self.remainder) = (self.whole_units + whole, self.remainder + change - whole * joint.unit());
    }

    pub fn scale_passive_impulses(&mut self, scale: f32) {
        (self.passive_impulse, self.friction_impulse) = (self.passive_impulse * scale, self.friction_impulse * scale);
    }
}

impl Joint {
    pub fn bodies(&self) -> [usize; 2] {
        [self.a as usize, self.b as usize]
    }

    pub fn kind(&self) -> u32 {
        self.flags.bits() & JOINT_KIND_BITS
    }

    pub fn colour(&self) -> u32 {
        self.flags.colour()
    }

    /// A whole turn of a hinge, or a metre.
    fn unit(&self) -> f32 {
        if self.kind() == HINGE { TAU } else { 1.0 }
    }

    /// Whether the joint has any of these options.
    pub fn has(&self, options: JointFlags) -> bool {
        self.flags.intersects(options)
    }

    /// A joint's two bodies are awake together, if they are dynamic.
    pub fn is_joint_awake(&self, bodies: &[Body]) -> bool {
        self.status == JointStatus::ACTIVE
            && !self.flags.is_filter()
            && self.bodies().iter().any(|&id| bodies[id].is_awake())
    }

    /// How the joint's island divides a step.
    pub fn division(&self, bodies: &[Body]) -> Division {
        let [a, b] = self.bodies().map(|id| &bodies[id]);
        if b.is(BodyFlags::DYNAMIC) { b.division() } else { a.division() }
    }

    pub fn min_inertias(&self) -> [f32; 2] {
        [self.min_inertia_a, self.min_inertia_b]
    }

    pub fn clear_impulses(&mut self) {
        (self.impulse, self.moment_a, self.moment_b) = Default::default();
        (self.drive_impulse, self.limit_impulse, self.cone_impulse) = Default::default();
    }

    pub fn scale_impulses(&mut self, scale: f32) {
        for impulse in [&mut self.impulse, &mut self.moment_a, &mut self.moment_b] {
            *impulse *= scale;
        }
        for impulse in [&mut self.drive_impulse, &mut self.limit_impulse, &mut self.cone_impulse] {
            *impulse *= scale;
        }
    }

    /// `frames` are the principal frames of the two bodies' shapes.
    pub fn state(&self, frames: [PrincipalFrame; 2], substep: f32) -> JointState {
        let anchor = |frame: PrincipalFrame, anchor: Vec3| frame.centre.as_vec3() + frame.rotation * anchor;
        JointState {
            position: self.position,
            velocity: self.velocity,
            effort: self.motor_impulse / substep,
            force: self.impulse / substep,
            torque: self.torque,
            local_anchors: [anchor(frames[0], self.anchor_a), anchor(frames[1], self.anchor_b)],
            local_axes: [frames[0].rotation * self.frame_a * Vec3::X, frames[1].rotation * self.frame_b * Vec3::X],
        }
    }
}
