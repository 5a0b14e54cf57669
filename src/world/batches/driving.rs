//! Drives a batch's joints from arrays.

use super::RobotBatch;
use crate::model::{Error, MAX_GAIN, MAX_SPEED, Motor, Result, check_within};
use crate::robot::motors_of;
use crate::world::World;
use crate::world::targets::Target;

/// Each of these takes a row for each copy, and holds until it is set again. If any number is invalid, none is set.
/// Whatever is set between two steps reaches the device in one upload.
///
/// A joint's effort is `torque + stiffness × (target − position) + damping × (target velocity − velocity)`, within the
/// largest force of the motor that it had.
impl World {
    /// Sets the joints' stiffness and damping, which makes each motor a [PD drive](Motor::pd). One that had no
    /// target holds the position at which the model starts.
    pub fn set_gains(&mut self, batch: &RobotBatch, stiffness: &[f32], damping: &[f32]) -> Result<()> {
        for (name, gains) in [("stiffness", stiffness), ("damping", damping)] {
            batch.check_rows(name, gains, batch.columns.len(), MAX_GAIN, |_| true)?;
            gains.iter().try_for_each(|&gain| check_within(name, gain, 0.0..=MAX_GAIN))?;
        }
        for (index, &joint) in batch.joints.iter().enumerate() {
            if let Some(drive) = self.drive_of(batch, index) {
                self.set_motor(joint, Motor { gains: Some([stiffness[index], damping[index]]), ..drive })?;
            }
        }
        Ok(())
    }

    /// Sets the joints' target positions. A joint with no [stiffness](Self::set_gains) does not go there.
    pub fn set_targets(&mut self, batch: &RobotBatch, positions: &[f32]) -> Result<()> {
        batch.check_rows("targets", positions, batch.columns.len(), MAX_SPEED as f32, |_| true)?;
        self.retarget(batch, |index, old| Target { position: positions[index], ..old })
    }

    /// Sets the joints' target velocities.
    pub fn set_target_velocities(&mut self, batch: &RobotBatch, velocities: &[f32]) -> Result<()> {
        batch.check_rows("target_velocities", velocities, batch.columns.len(), MAX_SPEED as f32, |_| true)?;
        self.retarget(batch, |index, old| Target { velocity: velocities[index], ..old })
    }

    /// Sets the joints' torques, or on sliders their forces.
    pub fn set_torques(&mut self, batch: &RobotBatch, torques: &[f32]) -> Result<()> {
        batch.check_rows("torques", torques, batch.columns.len(), MAX_GAIN, |_| true)?;
        self.retarget(batch, |index, old| Target { force: torques[index], ..old })
    }

    /// Gives each robot its [controls](Self::set_controls). A row has one for each of the model's actuators.
    pub fn set_batch_controls(&mut self, batch: &RobotBatch, controls: &[f32]) -> Result<()> {
        let actuators = &batch.model.actuators;
        batch.check_rows("controls", controls, actuators.len(), f32::MAX, |_| true)?;
        let mut motors = Vec::with_capacity(controls.len());
        for (row, (robot, own)) in batch.robots().zip(controls.chunks(actuators.len().max(1))).enumerate() {
            for (joint, motor) in motors_of(actuators, own) {
                motor.validate().map_err(|error: Error| error.within(format_args!("controls[{row}]")))?;
                motors.extend(self.contains_joint(robot.joints()[joint]).then_some((robot.joints()[joint], motor)));
            }
        }
        motors.into_iter().try_for_each(|(joint, motor)| self.set_motor(joint, motor))
    }

    /// `change` is given each joint's index in the array, and its target. The joints of lost rows are left out.
    fn retarget(&mut self, batch: &RobotBatch, change: impl Fn(usize, Target) -> Target) -> Result<()> {
        for (index, &joint) in batch.joints.iter().enumerate() {
            if !self.joints.targets.change(joint, |old| change(index, old))
                && let Some(drive) = self.drive_of(batch, index)
                && let Some(old) = Target::of(&drive)
            {
                self.set_motor(joint, change(index, old).given_to(drive))?;
            }
        }
        Ok(())
    }

    /// The PD drive of the joint with this index in the arrays. Any other motor becomes one that does nothing yet.
    fn drive_of(&self, batch: &RobotBatch, index: usize) -> Option<Motor> {
        let motor = self.joints.get(batch.joints[index]).ok()?.description.motor;
        motor.filter(|motor| motor.gains.is_some()).or_else(|| {
            let start = batch.model.joints[batch.columns[index % batch.columns.len()]].joint.position;
            let max_force = motor.map(|motor| motor.max_force).filter(|&force| force > 0.0);
            Some(Motor::pd(start, 0.0, 0.0).max_force(max_force.unwrap_or(f32::INFINITY)))
        })
    }
}
