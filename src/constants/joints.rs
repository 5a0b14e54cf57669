//! Tolerances and gains of the joint solver.

use super::declare::constants;

constants! {
    const FULL_TURN: f32 = 6.2831855;
    /// Stands for a limit that there is not.
    const NO_LIMIT: f32 = 1e15;
    /// A body's inertia is at least this many times the moment of a joint's load, times the substep squared.
    const INERTIA_INFLATION: f32 = 4.0;
    /// Once the load is gone, the body keeps this share of that inertia in each step.
    const INFLATION_KEPT: f32 = 0.9;
    /// A row that keeps less than this share of its inverse effective mass beside the rows before it adds nothing to
    /// them. Locked axes leave more rounding behind.
    const RANK_TOLERANCE: f32 = 1e-10;
    const RANK_TOLERANCE_WITH_LOCKS: f32 = 1e-4;
    /// A load that an earlier iteration capped can stay at exactly the strength, and rounding must not decide whether
    /// it breaks.
    const BREAKING_LOAD: f32 = 0.9999;
    /// In radians. Axes closer than this have only rounding to say which way they part.
    const MIN_SWING: f32 = 1e-3;
    /// The share of its way that a position motor wants to go in an undivided substep.
    const SERVO_GAIN: f32 = 0.1;
    /// A motor counts as saturated above this share of its largest force.
    const MOTOR_SATURATION: f32 = 0.9;
    /// A PD drive or a spring is on its way while its dampers hold back this much of its travel, in radians or metres.
    const SETTLED_ERROR: f32 = 1e-3;
    /// Warm starting sums a joint's bias over time, which sets long chains oscillating unless their softness is half
    /// the bias, divided by the iterations that they get in a substep. This leaves a margin.
    const SOFTNESS_FOR_BIAS: f32 = 0.62;
    /// In an island that has doubled its substeps, a joint's error beyond its yield is corrected at this share of the
    /// undivided rate, which is about a contact's.
    const JOINT_RECOVERY: f32 = 0.2;
    /// A joint's coupling at a body is that body's share of its inverse effective mass. Warm-started Gauss-Seidel is
    /// unstable where they add up to more than this, as on a light hub with heavy spokes. They are summed in units of
    /// one over the second.
    const MAX_COUPLING: f32 = 3.5;
    const COUPLING_UNITS: f32 = 64.0;
    /// Impulses act at one point between the two anchors, but no further from them than this share of their levers.
    const MAX_ANCHOR_SHIFT: f32 = 0.25;
    /// A jointed body turns fast above this many radians in a substep.
    const FAST_TURN: f32 = 0.25;
    /// Twist has no meaning when a ball joint's axes are opposed. It is left free below this cosine.
    const MIN_TWIST_COSINE: f32 = -0.95;
}
