//! The buoyancy and the drag of a fluid in uniform flow.

use std::f32::consts::PI;

use crate::cpu::shapes::Collider;
use crate::layout::{Body, Params, ShapePool, SolverBody};

pub(super) struct FluidEffect {
    /// The share of its weight that the body has left.
    pub weight_share: f32,
    /// The rates at which its velocity through the fluid and its spin decay.
    pub drag: f32,
    pub spin_drag: f32,
}

impl FluidEffect {
    #[inline(always)]
    pub fn on(body: &Body, solver_body: &SolverBody, shapes: &ShapePool, params: &Params) -> Self {
        if params.fluid_viscosity == 0.0 {
            return Self { weight_share: 1.0, drag: 0.0, spin_drag: 0.0 };
        }
        Self::in_fluid(body, solver_body, shapes, params)
    }

    fn in_fluid(body: &Body, solver_body: &SolverBody, shapes: &ShapePool, params: &Params) -> Self {
        let volume = Collider::new(body, shapes).volume();
        let (diameter, speed) = ((6.0 / PI * volume).cbrt(), solver_body.velocity.distance(params.fluid_velocity));
        let reynolds = params.fluid_density * speed * diameter / params.fluid_viscosity;
        let stokes = 3.0 * PI * params.fluid_viscosity * diameter * solver_body.inverse_mass;
        Self {
            weight_share: 1.0 - params.fluid_density * volume * solver_body.inverse_mass,
            drag: stokes * (1.0 + 0.15 * reynolds.powf(0.687)).max(0.44 / 24.0 * reynolds),
            spin_drag: 10.0 / 3.0 * stokes,
        }
    }
}
