//! The force models.

use super::declare::constants;

constants! {
    /// The radians that a penalty contact swings through in a substep, unless its stiffness is given.
    const PENALTY_PHASE_STEP: f32 = 0.25;
    /// The default of `max_penetration`, as a share of the smaller body's width.
    const DEFAULT_PENETRATION: f32 = 0.1;
    /// A penalty contact stiffens from this share of its thinner body's width on.
    const STIFFENING_ONSET: f32 = 0.005;
    /// A stiffened contact's onset falls only while the bodies part or close at less than this share of the speed at
    /// which a rest overlap shrinks.
    const ONSET_REST_SPEED: f32 = 0.25;
    /// The substeps of penalty contact halve if no contact then turns through more than twice this, in radians.
    const HALVING_PHASE: f32 = 0.4;
    /// `Counters::substep_request` and `substep_change`.
    const HALVE_SUBSTEPS: u32 = 1;
    const KEEP_SUBSTEPS: u32 = 2;
    const DOUBLE_SUBSTEPS: u32 = 3;
    const LN_2: f32 = std::f32::consts::LN_2;
    /// A rest overlap shrinks at this share of the speed √(g R), while the contact's force is under this many times
    /// the weight of its effective mass.
    const RELAXATION_SPEED: f32 = 0.05;
    const MAX_RELAXATION_WEIGHTS: f32 = 600.0;
    /// The least depth that a stiffness is taken at, in metres, so that none is 0.
    const MIN_DEPTH: f32 = 1e-18;
    /// The separation of a contact that another has hidden.
    const HIDDEN: f32 = 1e15;
    /// JKR's x⁴ − ⅔ x has its least value at x = 6^-⅓, and is 0 at (⅔)^⅓.
    const JKR_LEAST_ROOT: f32 = 0.550_321_2;
    const JKR_LEAST_OVERLAP: f32 = -0.275_160_6;
    const JKR_TOUCHING_ROOT: f32 = 0.873_580_5;
    const JKR_ITERATIONS: u32 = 4;
    /// Adhesion acts across no more than this share of a grain's width.
    const ADHESION_REACH: f32 = 0.04;
    /// A bond breaks by about this strain, however strong it is.
    const MAX_BOND_STRAIN: f32 = 0.25;
    /// Timoshenko's κ for a round section.
    const SHEAR_COEFFICIENT: f32 = 0.9;
    /// In place of a substep's index, for `follow_motions`.
    const BEFORE_BATCH: u32 = MAX_BATCH_SUBSTEPS;
    /// A prescribed motion's velocity at either end of a step is its mean over this share of the step.
    const END_WINDOW: f32 = 0.0078125;
    /// With d = -ln(restitution), a contact that never pulls needs the damping ratio d × exp(a + b d + c d²). The terms
    /// are fitted to impacts that were integrated finely, and hold to 0.0001 down to a restitution of 0.01.
    const PENALTY_DECAY: f32 = -1.14451;
    const HERTZ_DECAY: f32 = -1.23573;
    const DECAY_SLOPE: f32 = 0.20121;
    const DECAY_CURVE: f32 = 0.01228;
    /// A dashpot sees a velocity that is half a substep old. It is stiffened by this much for each radian of a substep.
    const PENALTY_LAG: f32 = 0.3;
    const HERTZ_LAG: f32 = 0.13;
    /// The share of a body's slip that all its dashpots together may take in a substep.
    const MAX_SLIP_DAMPING: f32 = 0.5;
    /// A wrench is a force and two torques, and for penalty contact a position correction too.
    const HERTZ_WRENCH_WORDS: u32 = 9;
    const PENALTY_WRENCH_WORDS: u32 = 12;
    /// The most substeps in a DEM batch.
    const MAX_BATCH_SUBSTEPS: u32 = 128;
    /// Beyond the Verlet skin that all have, each body gets this many times the path that its own speed predicts. So
    /// one fast grain does not lengthen the neighbour list of a whole bed.
    const OWN_SKIN: f32 = 1.25;
    /// Speeds are summed in units of one over this.
    const SPEED_UNITS: f32 = 1048576.0;
    /// Multiples of the golden ratio are spread as evenly as any sequence is. This is its fraction, in units of 2^-32.
    const GOLDEN_STEP: u32 = 2654435769;
    /// A rotation this near to unit length is left alone, or mending its last bit would undo a slow turn.
    const NORM_TOLERANCE: f32 = 3e-7;
    /// A wall force sensor counts impulse in units of 2^-64, in this many words.
    const FORCE_SENSOR_WORDS: u32 = 4;
}
