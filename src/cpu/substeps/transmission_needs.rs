//! What a joint's PD drive, passive spring and gear need of its island. The CPU reference of
//! `shaders/substeps/transmission_needs.wgsl`.

use super::needs::{Needs, thinner_width};
use crate::constants::{
    BENDING_TOLERANCE, IMPACT_TOLERANCE, JOINT_YIELD, JointFlags, MAX_PREDICTED_NEED, MOTOR_SATURATION, SLIDER,
    STRAIN_TOLERANCE, SWING_TOLERANCE, UNCAPPED_SWING,
};
use crate::cpu::joints::{driver_of, free_inverse_masses_of, gear_inverse_masses_of};
use crate::layout::{Joint, Params, State};

pub(super) fn needs_of_transmission(joint: &Joint, state: &State, params: &Params) -> Needs {
    let ([a, b], transmission) = (joint.bodies().map(|id| &state.bodies[id]), state.transmission(joint.id as usize));
    let (terms, h, width, is_slider) =
        (transmission.params, params.substep, thinner_width([a, b]), joint.kind() == SLIDER);
    // The yield of the free coordinate for a unit of K λ, over its tolerance.
    let compliance = JOINT_YIELD * h / if is_slider { STRAIN_TOLERANCE * width } else { BENDING_TOLERANCE };
    let of_bodies: f32 = free_inverse_masses_of(joint, state).iter().sum();

    // A passive spring swings at ω² = k K − (c K / 2)².
    let response = of_bodies / (1.0 + terms.armature * of_bodies);
    let decay = (0.5 * terms.damping * response).min(1e15);
    let frequency = (terms.stiffness * response - decay * decay).clamp(0.0, 1e30).sqrt();
    // The cap on a stiffness follows the bodies alone, whatever armature or damper slows them.
    // An articulated joint has no such cap, and its drive does not make it yield.
    let of_yielding = if joint.has(JointFlags::ARTICULATED) { 0.0 } else { of_bodies };
    let uncapped = |stiffness: f32| stiffness.sqrt() * (of_yielding.sqrt() * h / UNCAPPED_SWING);
    let mut needs =
        Needs { overall: (frequency * h / SWING_TOLERANCE).max(uncapped(terms.stiffness)), ..Needs::default() };

    if let Some(driver) = driver_of(joint, state) {
        let load = transmission.gear_impulse.abs() * gear_inverse_masses_of(joint, driver, state).iter().sum::<f32>();
        needs.measured = (compliance * load).sqrt();
        needs.overall = needs.overall.max(needs.measured);
    }

    if joint.has(JointFlags::PD_MOTOR) {
        // The joint's torque leaves out what the drive gives to the passive terms.
        let yields = (compliance * transmission.motor_impulse(joint).abs() * of_bodies).sqrt();
        needs.overall = needs.overall.max(yields.min(uncapped(terms.motor_stiffness)));

        let (targets, lever) = (joint.params, if is_slider { 1.0 } else { a.radius.min(b.radius).max(width) });
        let error = targets.target_position - joint.position;
        let wanted =
            terms.motor_force + terms.motor_stiffness * error + terms.motor_damping * (targets.speed - joint.lag);
        let force = wanted.abs().min(targets.max_force);
        needs.motor_force = force / lever;
        // A drive that is as good as rigid never has its whole force, so one that is at its target does not count.
        let is_off_target = terms.motor_stiffness == 0.0 || lever * error.abs() > IMPACT_TOLERANCE * width;
        let is_rising = transmission.motor_impulse(joint).abs() < MOTOR_SATURATION * force * params.load_time;
        if is_off_target && is_rising {
            needs.starting_force = needs.motor_force;
            needs.overall = needs.overall.max((compliance * force * h * of_yielding).sqrt().min(MAX_PREDICTED_NEED));
        }
    }
    needs
}
