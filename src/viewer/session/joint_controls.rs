//! Moving joints by hand: driving a vehicle, and posing a robot with sliders.

use std::collections::HashSet;
use std::f32::consts::PI;

use glam::Vec2;
use rockfall::{BodyHandle, BodyType, JointHandle, JointKind, Motor, Playback, Result, World};

use super::Session;
use crate::viewer::render::JointSlider;

/// The name of the body that makes a scene's vehicle.
const CHASSIS: &str = "chassis";
/// The wheels' top speed as a multiple of the scene's own, and the shares of their force that drive and that brake.
/// Wheels that are short of their speed share the load, as they would through a differential.
const TOP_SPEED: f32 = 2.5;
const DRIVING_FORCE: f32 = 0.5;
const BRAKING_FORCE: f32 = 0.2;
/// The most that a wheel is steered, in radians.
const STEERING_LOCK: f32 = 0.5;
const MAX_SLIDERS: usize = 64;
/// The natural frequency, in rad/s, with which a slider moves a joint that has no motor with a target.
const POSING_FREQUENCY: f32 = 40.0;

pub(super) struct Vehicle {
    pub chassis: BodyHandle,
    /// The hinges with velocity motors, each with its velocity and force, and those with position motors.
    wheels: Vec<(JointHandle, [f32; 2])>,
    steering: Vec<(JointHandle, Motor)>,
}

/// The bodies that joints connect to this one, and those joints, in the world's order. A static body ends a branch.
fn mechanism_of(world: &World, first: BodyHandle) -> Result<(HashSet<BodyHandle>, Vec<JointHandle>)> {
    let (mut bodies, mut joints, mut pending) = (HashSet::from([first]), Vec::new(), vec![first]);
    while let Some(body) = pending.pop().filter(|_| bodies.len() <= 4 * MAX_SLIDERS) {
        for joint in world.joints_of(body)? {
            joints.push(joint);
            for end in world.joint_bodies(joint)? {
                let is_passed = world.body_type(end)? == BodyType::Dynamic || world.joint(joint)?.is_articulated();
                pending.extend((is_passed && bodies.insert(end)).then_some(end));
            }
        }
    }
    joints.sort_by_key(|joint| joint.index());
    joints.dedup();
    Ok((bodies, joints))
}

impl Vehicle {
    pub fn find(playback: &mut Playback) -> Result<Option<Self>> {
        let (named, world) = (playback.named(CHASSIS), playback.world());
        let Some(&chassis) = named.iter().find(|&&body| world.contains(body)) else { return Ok(None) };
        let mut vehicle = Self { chassis, wheels: Vec::new(), steering: Vec::new() };
        for joint in mechanism_of(world, chassis)?.1 {
            let is_hinge = world.joint_info(joint)?.kind == JointKind::Hinge;
            let Some(motor) = world.joint(joint)?.given_motor().filter(|_| is_hinge) else { continue };
            vehicle.wheels.extend(motor.as_velocity().map(|drive| (joint, drive)));
            vehicle.steering.extend(motor.target().map(|_| (joint, motor)));
        }
        Ok(Some(vehicle).filter(|vehicle| !vehicle.wheels.is_empty()))
    }
}

impl Session {
    pub fn drive(&mut self, input: Vec2) -> Result<()> {
        let (Some(Vehicle { wheels, steering, .. }), world) = (&self.vehicle, self.playback.world()) else {
            return Ok(());
        };
        let speed = TOP_SPEED * wheels.iter().map(|(_, [velocity, _])| velocity.abs()).fold(0.0, f32::max);
        let share = if input.y == 0.0 { BRAKING_FORCE } else { DRIVING_FORCE };
        let turning = wheels
            .iter()
            .map(|&(joint, [own, force])| (joint, Motor::velocity(input.y * speed.copysign(own), share * force)));
        let steered = steering.iter().map(|&(joint, motor)| (joint, motor.with_target(-input.x * STEERING_LOCK)));
        for (joint, motor) in turning.chain(steered) {
            if world.contains_joint(joint) {
                world.change_joint(joint, |joint| joint.motor(motor))?;
            }
        }
        Ok(())
    }

    /// A joint with no target of its own gets a PD drive that suits its mechanism's mass and size.
    pub fn pose(&mut self, joint: JointHandle, position: f32) -> Result<()> {
        let world = self.playback.world();
        let own = world.joint(joint)?.given_motor().filter(|motor| motor.target().is_some());
        let links = mechanism_of(world, world.joint_bodies(joint)?[1])?.0;
        let links =
            links.iter().map(|&body| self.instance_table.body(body)).filter(|body| body.body_type == BodyType::Dynamic);
        let (mass, radius) =
            links.fold((0.0, 0.0_f32), |(mass, radius), link| (mass + link.mass, radius.max(link.shape.radius())));
        let inertia = if world.joint_info(joint)?.kind == JointKind::Hinge { mass * radius * radius } else { mass };
        let drive = Motor::pd(0.0, inertia * POSING_FREQUENCY.powi(2), 2.0 * inertia * POSING_FREQUENCY);
        world.change_joint(joint, |joint| joint.motor(own.unwrap_or(drive).with_target(position)))
    }

    /// The hinges and sliders of the selected body's mechanism, or else of the first articulation.
    pub(super) async fn sliders(&mut self) -> Result<Vec<JointSlider>> {
        let world = self.playback.world();
        let has_joints = |&body: &BodyHandle| world.joints_of(body).is_ok_and(|joints| !joints.is_empty());
        let first_link = self.first_link.filter(has_joints);
        let Some(body) = self.picker.selected.filter(has_joints).or(first_link) else {
            return Ok(Vec::new());
        };
        let mut joints = mechanism_of(world, body)?.1;
        joints.retain(|&joint| {
            world.joint_info(joint).is_ok_and(|info| matches!(info.kind, JointKind::Hinge | JointKind::Slider))
        });
        joints.truncate(MAX_SLIDERS);
        let states = world.read_async(|world| world.request_joint_states(&joints)).await?;
        let slider = |(joint, position): (JointHandle, f32)| {
            let (info, [_, link]) = (world.joint_info(joint)?, world.joint_bodies(joint)?);
            let reach =
                if info.kind == JointKind::Hinge { PI } else { 4.0 * self.instance_table.body(link).shape.radius() };
            Ok(JointSlider {
                joint,
                name: self.names.of_body(link).map_or_else(|| format!("joint {}", joint.index()), String::from),
                range: info.limits.filter(|ends| ends.iter().all(|end| end.is_finite())).unwrap_or([-reach, reach]),
                position: world.joint(joint)?.given_motor().and_then(|motor| motor.target()).unwrap_or(position),
            })
        };
        joints.iter().zip(states).filter_map(|(&joint, state)| Some((joint, state?.position))).map(slider).collect()
    }
}

/// A link of the world's first articulation.
pub(super) fn first_link(world: &World) -> Option<BodyHandle> {
    let joint =
        world.joints().into_iter().find(|&joint| world.joint(joint).is_ok_and(|joint| joint.is_articulated()))?;
    world.joint_bodies(joint).ok().map(|[_, link]| link)
}
