// What a joint's PD drive, passive spring and gear add to its needs (`needs.wgsl`).

import package::common::bindings::{bodies, joints, params, solver_bodies};
import package::constants::{
    ARTICULATED, BENDING_TOLERANCE, IMPACT_TOLERANCE, JOINT_KIND_BITS, JOINT_YIELD, MAX_PREDICTED_NEED,
    MOTOR_SATURATION, PD_MOTOR, SLIDER, STRAIN_TOLERANCE, SWING_TOLERANCE, UNCAPPED_SWING,
};
import package::joints::transmission::{
    free_inverse_masses_of, gear_inverse_masses_of, is_gear_engaged, motor_impulse_of, transmission_of,
};
import package::substeps::needs::{Needs, thinner_width};

fn with_transmission_needs(index: u32, of_joint: Needs) -> Needs {
    let joint = &joints[index];
    let terms = transmission_of(index).params;
    let h = params.substep;
    let inverse_masses = vec2f(solver_bodies[(*joint).a].inverse_mass, solver_bodies[(*joint).b].inverse_mass);
    let width = thinner_width((*joint).a, (*joint).b, inverse_masses);
    let is_slider = ((*joint).flags & JOINT_KIND_BITS) == SLIDER;
    // The yield of the free coordinate for a unit of K λ, over its tolerance.
    let compliance = JOINT_YIELD * h / select(BENDING_TOLERANCE, STRAIN_TOLERANCE * width, is_slider);
    let of_bodies = dot(free_inverse_masses_of(index), vec2f(1));
    var needs = of_joint;

    // A passive spring swings at ω² = k K − (c K / 2)².
    let response = of_bodies / (1.0 + terms.armature * of_bodies);
    let decay = min(0.5 * terms.damping * response, 1e15);
    let frequency = sqrt(clamp(terms.stiffness * response - decay * decay, 0.0, 1e30));
    // The cap on a stiffness follows the bodies alone, whatever armature or damper slows them.
    // An articulated joint has no such cap, and its drive does not make it yield.
    let of_yielding = select(of_bodies, 0.0, ((*joint).flags & ARTICULATED) != 0u);
    let uncapped = sqrt(vec2f(terms.stiffness, terms.motor_stiffness)) * (sqrt(of_yielding) * h / UNCAPPED_SWING);
    needs.overall = max(needs.overall, max(frequency * h / SWING_TOLERANCE, uncapped.x));

    if is_gear_engaged(index) {
        let load = abs(transmission_of(index).gear_impulse) * dot(gear_inverse_masses_of(index), vec4f(1));
        needs.measured = max(needs.measured, sqrt(compliance * load));
        needs.overall = max(needs.overall, needs.measured);
    }

    if ((*joint).flags & PD_MOTOR) != 0u {
        // The joint's torque leaves out what the drive gives to the passive terms.
        let yields = sqrt(compliance * abs(motor_impulse_of(index)) * of_bodies);
        needs.overall = max(needs.overall, min(yields, uncapped.y));

        let targets = (*joint).params;
        let lever = select(max(min(bodies[(*joint).a].radius, bodies[(*joint).b].radius), width), 1.0, is_slider);
        let error = targets.target_position - (*joint).position;
        let wanted = terms.motor_force + terms.motor_stiffness * error
            + terms.motor_damping * (targets.speed - (*joint).lag);
        let force = clamp(wanted, -targets.max_force, targets.max_force);
        needs.motor_force = abs(force) / lever;
        // A drive that is as good as rigid never has its whole force, so one that is at its target does not count.
        let is_off_target = terms.motor_stiffness == 0.0 || lever * abs(error) > IMPACT_TOLERANCE * width;
        let is_rising = abs(motor_impulse_of(index)) < MOTOR_SATURATION * abs(force) * params.load_time;
        if is_off_target && is_rising {
            needs.starting_force = needs.motor_force;
            let predicted = sqrt(compliance * abs(force) * h * of_yielding);
            needs.overall = max(needs.overall, min(predicted, MAX_PREDICTED_NEED));
        }
    }
    return needs;
}
