//! Thresholds and limits of the impact solver.

use super::declare::constants;

constants! {
    /// The default restitution threshold is the speed of a fall through this share of the thinner body's width.
    const THRESHOLD_DROP: f32 = 0.05;
    /// That fall is under the part of gravity that acts along the normal, or under this share of it if that is more.
    const MIN_THRESHOLD_GRAVITY: f32 = 0.01;
    /// No threshold is below this many widths a second, which rounding can give to bodies at rest.
    const MIN_THRESHOLD: f32 = 1e-4;

    /// In a collision pass an island of n bodies has this many rounds, or the second constant over n² if that is less.
    /// It has at least one.
    const USUAL_ROUNDS: u32 = 32;
    const USUAL_IMPACT_WORK: u32 = 1 << 21;
    /// A bounce with more restitution than this passes through many more bodies before it dies away. An island that has
    /// one takes the second constant for each body, but from the third to the fourth in all.
    const NEARLY_ELASTIC: f32 = 0.85;
    const ELASTIC_ROUNDS_PER_BODY: u32 = 4;
    const MIN_ELASTIC_ROUNDS: u32 = 64;
    const AMPLE_ELASTIC_ROUNDS: u32 = 256;
    /// A larger one has a round for each body, which takes an impact to the end of a row, up to this many.
    const MAX_ROUNDS: u32 = 1 << 14;
    /// Compression takes no more sweeps than this, or than half the count of rounds. Settling has a quarter as many.
    const MAX_IMPACT_SWEEPS: u32 = 120;
    /// Friction converges slowly, and keeps no energy anyway. In an island of n bodies, a manifold that has some asks
    /// for this many sweeps over n at most, but from the second constant to the third. So does a joint.
    const FRICTION_SWEEP_WORK: u32 = 1 << 15;
    const MIN_FRICTION_SWEEPS: u32 = 4;
    const MAX_FRICTION_SWEEPS: u32 = 32;
    /// The iterations of an island that has a single round: find, select, rebound and find.
    const SINGLE_ROUND_ITERATIONS: u32 = 4;
    /// The most times that an iteration goes over the points of one manifold.
    const IMPACT_POINT_ITERATIONS: u32 = 8;
    /// An impulse has converged once it changes by less than this share of itself and of the momentum that
    /// the two bodies could exchange. That is near rounding, so a sweep more or less changes next to nothing.
    const IMPACT_CONVERGENCE: f32 = 1e-6;
    /// A hit counts for a collision pass if it is due within this many times the pass's length.
    const IMPACT_LOOK_AHEAD: f32 = 1.02;
    /// A jointed body that bounces closes by no more than this share of the width in a collision pass.
    const JOINTED_PASS_TRAVEL: f32 = 0.05;
    /// In `DispatchArgs::item`, for an iteration whose number the device keeps. Each set of arguments takes a bind
    /// group, and a driver has only so many.
    const NEXT_ITERATION: u32 = 1 << 30;
    /// The most bodies of large islands that a single workgroup may be given to solve impacts for.
    const MAX_LISTED_BODIES: u32 = 4096;
}
