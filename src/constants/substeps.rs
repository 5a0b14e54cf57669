//! How islands choose their substeps, collision passes and intervals.

use super::declare::constants;

constants! {
    /// An island takes the least count of substeps times 2^d, where d is below this, in 2^p collision passes.
    const SUBSTEP_LEVELS: u32 = 8;
    const MAX_PASS_DOUBLINGS: u32 = 4;
    /// Intervals start and end on a clock that counts to this in a step.
    const WHOLE_STEP: u32 = 1 << MAX_PASS_DOUBLINGS;
    /// An impact is hard above the speed of a fall of this many steps.
    const HARD_IMPACT_FALL_STEPS: f32 = 2.0;
    /// At the default softness and bias, a contact yields by this times dt × impulse / mass, and a joint by this times
    /// substep × impulse / mass.
    const CONTACT_YIELD: f32 = 0.32;
    const JOINT_YIELD: f32 = 0.31;
    /// Mass splitting makes a manifold with no colour about this many times softer.
    const SPLIT_YIELD: f32 = 4.0;
    /// A strain is a yield over the width of the thinner body. This is the most in an island of up to `SMALL_ISLAND`
    /// bodies. A larger island's tolerance grows with its size, but it keeps within the next two.
    const STRAIN_TOLERANCE: f32 = 0.005;
    const SMALL_ISLAND: f32 = 128.0;
    const MEAN_STRAIN_TOLERANCE: f32 = 0.015;
    const CRUSHING_STRAIN: f32 = 0.25;
    /// What counts as much as `STRAIN_TOLERANCE`: the strain of an impact, the radians that a joint bends by, those
    /// that a jointed body turns through in a substep, and those that a spring swings through.
    const IMPACT_TOLERANCE: f32 = 0.025;
    const BENDING_TOLERANCE: f32 = 0.002;
    const TURN_TOLERANCE: f32 = 0.125;
    const SWING_TOLERANCE: f32 = 0.5;
    /// A joint's stiffness is not capped if its bare bodies would swing by no more than this in a substep.
    const UNCAPPED_SWING: f32 = 0.7;
    /// A column of n cubes buckles once strain × n² at its foot is about 1.9 (Greenhill 1881).
    const BUCKLING_TOLERANCE: f32 = 0.8;
    /// A contact may be in a column if the cosine between its normal and gravity is above this.
    const MIN_UPRIGHT_COSINE: f32 = 0.95;
    /// A load that is only predicted asks for no more than this many times the least count.
    const MAX_PREDICTED_NEED: f32 = 64.0;
    /// The count is halved when half of it would do with this much to spare.
    const HALVING_MARGIN: f32 = 1.4;
    /// An island's needs are summed in units of one over this.
    const NEED_UNITS: f32 = 16.0;
    /// The radians that a shape in contact may turn through in a collision pass. A mechanism's parts stay in contact as
    /// they turn, so their errors add up, whereas a loose convex body only tumbles.
    const MECHANISM_PASS_TURN: f32 = 0.06;
    const TUMBLING_PASS_TURN: f32 = 0.25;
    /// A cylinder touches with its end if the cosine between its axis and the normal is above this.
    const END_FACING: f32 = 0.9;
}
