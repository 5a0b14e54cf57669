// What a fluid in uniform flow does to a body, which does not disturb it. The body counts as the sphere of its volume V
// and diameter d. With its speed u through the fluid, and Re = ρ u d / μ:
//
//   buoyancy = −ρ V g
//   drag = max(3 π μ d u (1 + 0.15 Re^0.687), 0.44 π/8 ρ d² u²)   (Schiller and Naumann 1933, and Newton's regime)
//   torque = −π μ d³ ω                                           (Stokes)

import package::common::bindings::{params, solver_bodies};
import package::constants::FULL_TURN;
import package::shapes::shape_pool::volume_of;

struct FluidEffect {
    // The share of its weight that the body has left.
    weight_share: f32,
    // The rates at which its velocity through the fluid and its spin decay.
    drag: f32,
    spin_drag: f32,
}

fn has_fluid() -> bool {
    return params.fluid_viscosity > 0.0;
}

fn fluid_effect_on(slot: u32) -> FluidEffect {
    let volume = volume_of(slot);
    let inverse_mass = solver_bodies[slot].inverse_mass;
    let diameter = pow(12.0 / FULL_TURN * volume, 1.0 / 3.0);
    let speed = distance(solver_bodies[slot].velocity, params.fluid_velocity);
    let reynolds = max(params.fluid_density * speed * diameter / params.fluid_viscosity, 1e-20);
    let stokes = 1.5 * FULL_TURN * params.fluid_viscosity * diameter * inverse_mass;
    let drag = stokes * max(1.0 + 0.15 * pow(reynolds, 0.687), 0.44 / 24.0 * reynolds);
    return FluidEffect(1.0 - params.fluid_density * volume * inverse_mass, drag, 10.0 / 3.0 * stokes);
}
