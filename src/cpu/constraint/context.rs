//! What every contact and joint sees of the current solver iteration. The CPU reference of
//! `shaders/constraint/context.wgsl`.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::layout::{Body, Iteration, Params};

/// What a joint or a manifold sees of the iteration and of its two bodies, beside their motion.
pub(in crate::cpu) struct Context<'a> {
    pub iteration: Iteration,
    /// Whether substeps have relax iterations. Without them the solve iteration takes on friction, as in the
    /// textbook Baumgarte method.
    pub relaxed: bool,
    /// Whether the impact solver has run on the island in this collision pass.
    pub after_impacts: bool,
    pub island_size: u32,
    /// The substep's number in the step.
    pub substep: u32,
    /// The parameters for the island's own division of the step.
    pub params: &'a Params,
    pub bodies: [&'a Body; 2],
    pub surface_velocities: &'a BTreeMap<u32, Vec3>,
}
