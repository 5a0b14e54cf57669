//! Tolerances and limits of the contact solver.

use super::declare::constants;

constants! {
    const STATIC_SOFTNESS: f32 = 0.25;
    /// A gap below this share of the slop is solved softly, as a touch. A speculative row stops a point exactly at the
    /// surface, so a switch at zero would leave the choice to rounding.
    const SOFTNESS_ONSET: f32 = 0.1;
    /// Locks can leave a row unable to move anything. Below this share of its unlocked inverse effective mass, it does
    /// nothing.
    const MIN_INVERSE_MASS_FRACTION: f32 = 1e-6;
    /// Added to the diagonal of friction's 2 x 2 system, which locks can make singular. It slows convergence by as
    /// much.
    const FRICTION_REGULARISATION: f32 = 1e-4;
    const GYROSCOPIC_ITERATIONS: u32 = 3;
    /// A turn is built from a small one that is doubled this many times.
    const TURN_DOUBLINGS: u32 = 3;
    /// Repeating the last substep's change of velocity also repeats its rounding, so after this many the stored
    /// impulses are applied afresh.
    const WARM_START_INTERVAL: u32 = 8;

    /// A contact at its limit is sliding if it slips faster than this share of the speed that gravity gives in a step,
    /// plus this many widths a second.
    const GRAVITY_SLIP: f32 = 0.02;
    const MIN_SLIP: f32 = 1e-4;
}
