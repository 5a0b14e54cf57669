//! Tolerances and limits of the solver for articulations.

use super::declare::constants;

constants! {
    /// A joint whose speed is prescribed has this many times its articulated inertia on the diagonal.
    const RIGID_GAIN: f32 = 1e9;
    /// The most factorisations in a search for the joints' regimes, and those after which joints may only stiffen.
    const MAX_ACTIVE_SET_ROUNDS: u32 = 24;
    const GIVING_ROUNDS: u32 = 12;
    /// A contact never feels more than the articulation's mass over this. Motors that hold their joints would otherwise
    /// leave it an infinite mass to push against.
    const LINK_COMPLIANCE: f32 = 0.1;
    /// A link's static contact yields this share of what it would under a rigid body of that mass.
    const LINK_SOFTNESS: f32 = 0.1;
    /// Redundant joints leave a coordinate no inertia of its own. It keeps this share of the link's.
    const MIN_JOINT_INERTIA: f32 = 1e-6;
    /// The widest drive margin, in radii of the link. A wider one would pair a link that nothing holds back with all
    /// that is around it.
    const MAX_DRIVE_MARGIN: f32 = 4.0;

    /// When `place_articulations` runs.
    const PLACE_BEFORE_PASS: u32 = 0;
    const PLACE_AFTER_SUBSTEP: u32 = 1;
    const PLACE_AFTER_CLAMP: u32 = 2;
}
