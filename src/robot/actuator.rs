//! Actuators, which turn a control into a joint's motor.

use crate::model::Motor;

pub(super) const UNLIMITED: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// Drives one hinge or slider of a [`Model`](super::Model) from one number, its control.
///
/// The joint's effort is `gain × control + bias − stiffness × position − damping × velocity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Actuator {
    pub(crate) name: String,
    /// An index of the model's joints.
    pub(crate) joint: usize,
    /// This and the next three terms include the gear, and so does `effort_range`.
    pub(crate) gain: f32,
    pub(crate) bias: f32,
    pub(crate) stiffness: f32,
    pub(crate) damping: f32,
    pub(crate) control_range: [f32; 2],
    pub(crate) effort_range: [f32; 2],
}

impl Actuator {
    /// Its name in the file, or else that of its joint.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The index of its joint among the model's.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// The range to which a control is clamped. Either end may be infinite.
    pub fn control_range(&self) -> [f32; 2] {
        self.control_range
    }

    /// The motor that a control stands for.
    pub fn motor(&self, control: f32) -> Motor {
        let force = self.gain * clamped(control, self.control_range) + self.bias;
        let [low, high] = self.effort_range;
        let is_plain = self.stiffness == 0.0 && self.damping == 0.0;
        let force = if is_plain { clamped(force, self.effort_range) } else { force };
        affine_motor(force, self.stiffness, self.damping).max_force(high.max(-low))
    }
}

/// Unlike `f32::clamp`, this takes any range. A NaN stays one, for the motor's check to find.
pub(super) fn clamped(value: f32, [low, high]: [f32; 2]) -> f32 {
    if value.is_nan() { value } else { value.max(low).min(high) }
}

/// The motor whose effort is `force − stiffness × position − damping × velocity`. The force becomes a target where it
/// can, since a drive that is stiffer than the substep can carry keeps its target but not its stiffness.
fn affine_motor(force: f32, stiffness: f32, damping: f32) -> Motor {
    if stiffness > 0.0 {
        Motor::pd(force / stiffness, stiffness, damping)
    } else if damping > 0.0 {
        Motor::pd(0.0, 0.0, damping).target_velocity(force / damping)
    } else {
        Motor::force(force)
    }
}

/// The motor of each actuated joint, in order of joints, given a control for each actuator. Actuators that share a
/// joint add up, and so do their caps.
pub(crate) fn motors_of(actuators: &[Actuator], controls: &[f32]) -> Vec<(usize, Motor)> {
    let each = actuators.iter().zip(controls).map(|(actuator, &control)| (actuator.joint, actuator.motor(control)));
    let mut motors = Vec::from_iter(each);
    motors.sort_by_key(|&(joint, _)| joint);
    motors.dedup_by(|(joint, motor), (earlier_joint, earlier)| {
        if joint == earlier_joint {
            *earlier = sum(*earlier, *motor);
        }
        joint == earlier_joint
    });
    motors
}

fn sum(one: Motor, other: Motor) -> Motor {
    let terms = |motor: Motor| {
        let ([stiffness, damping], [velocity, force]) = (motor.gains.unwrap_or_default(), motor.feedforward);
        glam::Vec3::new(force + stiffness * motor.target.unwrap_or(0.0) + damping * velocity, stiffness, damping)
    };
    let [force, stiffness, damping] = (terms(one) + terms(other)).to_array();
    affine_motor(force, stiffness, damping).max_force(one.max_force + other.max_force)
}
