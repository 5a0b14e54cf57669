//! Joints in the constraint graph: the collision filter, waking, and the order in which joints are solved.

use std::collections::HashSet;

use super::axes::offset_of;
use super::transmission::{driver_of, gear_inverse_masses_of};
use crate::constants::{
    BALL, BodyFlags, COUPLING_UNITS, DISTANCE, JointFlags, JointStatus, MAX_COUPLING, SERVO_GAIN, SETTLED_ERROR,
    UNCOLOURED,
};
use crate::cpu::articulations::LinkRoots;
use crate::cpu::broadphase::is_active;
use crate::layout::{Joint, State};
use crate::model::Solver;

#[derive(Default)]
pub(in crate::cpu) struct JointLinks {
    /// The pairs that must not collide, with the lower id first.
    filtered: HashSet<[u32; 2]>,
    /// The bodies of each joint that has an active body, and whether its motor is running.
    pub active: Vec<([usize; 2], bool)>,
}

impl JointLinks {
    pub fn are_joined(&self, a: u32, b: u32) -> bool {
        self.filtered.contains(&[a.min(b), a.max(b)])
    }
}

/// Whether a PD drive or a passive spring has yet to settle. Its dampers c hold it `c w / k` from where it will. With
/// no stiffness k, a force or a target velocity never lets it.
fn is_settling(joint: &Joint, state: &State) -> bool {
    let (own, is_pd) = (state.transmission(joint.id as usize), joint.has(JointFlags::PD_MOTOR));
    let stiffness = own.params.stiffness + f32::from(is_pd) * own.params.motor_stiffness;
    let damping = own.params.damping + f32::from(is_pd) * own.params.motor_damping;
    let speed = if joint.has(JointFlags::PASSIVE) { own.rotor_speed.length() } else { joint.lag.abs() };
    let pushes = is_pd && (own.params.motor_force != 0.0 || joint.params.speed != 0.0);
    if stiffness > 0.0 { damping * speed > SETTLED_ERROR * stiffness } else { pushes }
}

/// Whether the joint's motor is running at its set speed, or the joint is settling. However slow that is, the bodies
/// must not sleep.
fn is_motor_running(joint: &Joint, state: &State, substep: f32) -> bool {
    if joint.has(JointFlags::PD_MOTOR | JointFlags::PASSIVE) && is_settling(joint, state) {
        return true;
    }
    let is_far = SERVO_GAIN * (joint.params.target_position - joint.position).abs() > joint.params.speed * substep;
    joint.params.speed != 0.0
        && (joint.has(JointFlags::VELOCITY_MOTOR) || (joint.has(JointFlags::POSITION_MOTOR) && is_far))
}

/// A dynamic body of the joint and one of its driver, which its gear keeps in one island.
pub(in crate::cpu) fn gear_edge_of(joint: &Joint, state: &State) -> Option<[usize; 2]> {
    let owner = |joint: &Joint| joint.bodies().into_iter().rfind(|&id| state.bodies[id].is(BodyFlags::DYNAMIC));
    let driver = driver_of(joint, state)?;
    Some([owner(joint)?, owner(driver)?])
}

pub(in crate::cpu) fn link_joints(state: &mut State, substep: f32) -> JointLinks {
    let mut links = JointLinks::default();
    for joint in &mut state.joints {
        if joint.status == JointStatus::ACTIVE
            && joint.bodies().iter().any(|&id| state.bodies[id].is(BodyFlags::REMOVED))
        {
            joint.status = JointStatus::FREE;
        }
    }
    for (id, transmission) in state.transmissions.iter().enumerate() {
        if state.joints[id].has(JointFlags::GEARED)
            && state.joints[transmission.params.driver as usize].status != JointStatus::ACTIVE
        {
            state.joints[id].flags &= !JointFlags::GEARED;
        }
    }
    let has_active = |pair: &[usize; 2]| pair.iter().any(|&id| is_active(&state.bodies[id], &state.solver_bodies[id]));
    for joint in state.joints.iter().filter(|joint| joint.status == JointStatus::ACTIVE) {
        links
            .filtered
            .extend((!joint.has(JointFlags::COLLIDES)).then_some([joint.a.min(joint.b), joint.a.max(joint.b)]));
        if has_active(&joint.bodies()) && !joint.flags.is_filter() {
            links.active.push((joint.bodies(), is_motor_running(joint, state, substep)));
        }
        links.active.extend(gear_edge_of(joint, state).filter(has_active).map(|pair| (pair, false)));
    }
    links
}

pub(in crate::cpu) struct JointOrder {
    /// The id and the colour of each joint that is solved in this step.
    pub awake_joints: Vec<(usize, u32)>,
    /// For each dynamic body: how many of those joints it has, and whether it has any.
    pub counts: Vec<u32>,
    pub jointed: Vec<bool>,
    pub links: LinkRoots,
}

/// Each body's fraction of the joint's inverse effective mass, in `COUPLING_UNITS`. A distance joint has a single row,
/// which counts for half.
fn couplings_of(joint: &Joint, state: &State) -> [u32; 2] {
    let bodies = joint.bodies().map(|id| &state.bodies[id]);
    let turning = bodies.map(|body| body.inverse_inertia.max_element());
    let levers = [joint.anchor_a, joint.anchor_b];
    let linear = [0, 1]
        .map(|end| state.solver_bodies[joint.bodies()[end]].inverse_mass + turning[end] * levers[end].length_squared());
    [0, 1].map(|end| {
        let share = |inverse_masses: [f32; 2]| inverse_masses[end] / (inverse_masses[0] + inverse_masses[1]).max(1e-30);
        let coupling = match joint.kind() {
            BALL => share(linear),
            DISTANCE => 0.5 * share(linear),
            _ => share(linear).max(share(turning)),
        };
        (coupling * COUPLING_UNITS + 0.5) as u32
    })
}

/// A joint keeps the host's colour unless Gauss-Seidel would be unstable at one of its bodies.
pub(in crate::cpu) fn order_joints(state: &mut State, solver: Solver) -> JointOrder {
    let ids = Vec::from_iter((0..state.joints.len()).filter(|&id| state.joints[id].is_joint_awake(&state.bodies)));
    let (mut counts, mut couplings) = (vec![0; state.bodies.len()], vec![0; state.bodies.len()]);
    for &id in &ids {
        let joint = &mut state.joints[id];
        joint.offset = offset_of(joint, joint.bodies().map(|id| &state.bodies[id]));
        let joint = &state.joints[id];
        let of_gear = driver_of(joint, state).into_iter().flat_map(|driver| {
            let inverse_masses = gear_inverse_masses_of(joint, driver, state);
            let sum = inverse_masses.iter().sum::<f32>().max(1e-30);
            [joint.bodies(), driver.bodies()]
                .into_iter()
                .flatten()
                .zip(inverse_masses.map(|own| (own / sum * COUPLING_UNITS + 0.5) as u32))
        });
        let ends = joint.bodies().into_iter().zip(couplings_of(joint, state)).chain(of_gear);
        for (body, coupling) in ends.filter(|&(body, _)| state.bodies[body].is(BodyFlags::DYNAMIC)) {
            (counts[body], couplings[body]) = (counts[body] + 1, couplings[body] + coupling);
        }
    }
    let colour_of = |joint: &Joint| {
        let mut bodies = std::iter::once(joint).chain(driver_of(joint, state)).flat_map(Joint::bodies);
        let is_stable = bodies.all(|body| couplings[body] as f32 <= MAX_COUPLING * COUPLING_UNITS);
        if solver == Solver::Pgs && is_stable { joint.colour() } else { UNCOLOURED }
    };
    let awake_joints = ids.into_iter().map(|id| (id, colour_of(&state.joints[id]))).collect();
    JointOrder {
        awake_joints,
        jointed: counts.iter().map(|&count| count > 0).collect(),
        counts,
        links: LinkRoots::new(state),
    }
}
