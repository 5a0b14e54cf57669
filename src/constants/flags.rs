//! Every word of flags that Rust or WGSL uses.

use super::declare::{constants, flags};

constants! {
    /// In `BodyFlags`, how the body's island divides a step: three bits for the doublings of its substeps, and three
    /// for those of its collision passes.
    const DOUBLINGS_SHIFT: u32 = 20;
    const PASS_DOUBLINGS_SHIFT: u32 = 23;
    const DOUBLINGS_BITS: u32 = 7;
    /// In `BodyFlags`, the steps in a row for which the island has had more substeps than it needs.
    const SURPLUS_SHIFT: u32 = 26;
    const SURPLUS_BITS: u32 = 3;
    /// Those fields, with `REPORTED` and `IN_INTERVALS`.
    const SUBSTEPPING_BITS: u32 = 0xff << DOUBLINGS_SHIFT | BodyFlags::REPORTED.bits() | BodyFlags::IN_INTERVALS.bits();

    /// The colour, in `ContactFlags`, `JointFlags` and `IterationFlags`.
    const COLOUR_BITS: u32 = 15;
    /// In `ContactFlags`, the number of points.
    const COUNT_SHIFT: u32 = 4;
    const COUNT_BITS: u32 = 7;
    /// In `ContactFlags`, what the last event said of the pair, if it has begun and not ended.
    const REPORT_SHIFT: u32 = 11;
    const REPORT_BITS: u32 = 3;
    /// In `ContactFlags`, once the manifold is ordered: its island's doublings.
    const STATE_DOUBLINGS_SHIFT: u32 = 24;

    /// In `JointFlags`, the kind of joint.
    const JOINT_KIND_BITS: u32 = 7 << 4;
    /// In `JointFlags`, an articulated joint's place among those between its two bodies.
    const CHAIN_SHIFT: u32 = 21;
    const CHAIN_BITS: u32 = 7;

    /// `SolverFlags` has this once for each of the body's uncoloured manifolds and joints. In a force model it has it
    /// for each contact that bore a load.
    const SPLIT_COUNT_UNIT: u32 = 1 << 14;

    /// In a root's `IslandMarks`, the first of four bits: one for each count of surplus steps that a body of the island
    /// has.
    const FIRST_SURPLUS_MARK: u32 = 1 << 6;
    /// The same for the counts of intervals that its bodies have had in this step.
    const FIRST_INTERVALS_MARK: u32 = 1 << 20;

    /// `IslandPlan` begins with the slot of the island's root. Then come two exponents of 2: twice the island's rounds
    /// of impacts, or 0 for none, and its size, rounded up.
    const PLAN_ROUNDS_SHIFT: u32 = 22;
    const PLAN_SIZE_SHIFT: u32 = 26;
    const EXPONENT_BITS: u32 = 15;
}

flags! {
    /// `Body::flags`. A body that is neither dynamic nor kinematic is static.
    struct BodyFlags(fields = 0xff << DOUBLINGS_SHIFT) {
        const DYNAMIC = 1 << 0;
        const KINEMATIC = 1 << 1;
        const ASLEEP = 1 << 2;
        const REMOVED = 1 << 3;
        /// The body is new, gone or changed since the last step, so its pairs need an update even if nothing moves.
        const EDITED = 1 << 4;
        /// A kinematic body whose velocity turns with it, which takes it round a fixed axis.
        const HAS_PIVOT = 1 << 5;
        /// The lock on translation along the world's x. Those for y and z follow it.
        const LOCKED_TRANSLATION = 1 << 6;
        const LOCKED_TRANSLATION_YZ = 3 << 7;
        /// The same for rotation.
        const LOCKED_ROTATION = 1 << 9;
        const LOCKED_ROTATION_YZ = 3 << 10;
        /// An external force or torque acts on the body in the next step.
        const HAS_FORCE = 1 << 12;
        /// A kinematic body that stops when the next step has taken it to its target.
        const HAS_TARGET = 1 << 13;
        /// The body's shape, type or layers have changed, so its pairs are dropped and found afresh.
        const CONTACTS_DIRTY = 1 << 14;
        const SENSOR = 1 << 15;
        const REPORTS_EVENTS = 1 << 16;
        const HAS_SURFACE_VELOCITY = 1 << 17;
        /// The body gets a time of impact against dynamic bodies even when it is slow.
        const CCD = 1 << 18;
        /// The body's motion is no longer finite, so the end of the step removes it.
        const HAS_DIVERGED = 1 << 19;
        /// The body's island has been reported for needing more than `max_substeps`.
        const REPORTED = 1 << 28;
        /// That report will name this body, at the end of the step.
        const UNRESOLVED = 1 << 29;
        /// Within a step: the island is ahead of the current interval, and can be rewound to join it.
        const REWINDS = 1 << 30;
        /// Within a step: each of the island's collision passes is an interval of its own.
        const IN_INTERVALS = 1 << 31;
    }
    aliases {
        const ROTATION_LOCKS = LOCKED_ROTATION | LOCKED_ROTATION_YZ;
        const LOCK_BITS = LOCKED_TRANSLATION | LOCKED_TRANSLATION_YZ | ROTATION_LOCKS;
        /// `Bounds::flags` has a copy of these, since the narrowphase loads it anyway.
        const MIRRORED_BODY_FLAGS = EDITED | CONTACTS_DIRTY | SENSOR | REWINDS;
    }

    /// `Bounds::flags`.
    struct BoundsFlags(fields = BodyFlags::MIRRORED_BODY_FLAGS.bits()) {
        /// The body has a new fat AABB, and so has to search for pairs.
        const BOUNDS_MOVED = 1 << 0;
        /// The body is awake, or has `BOUNDS_DRIVING`.
        const BOUNDS_ACTIVE = 1 << 1;
        /// The body acts on others whatever they do: a kinematic body in motion, or static geometry that is new,
        /// changed or gone.
        const BOUNDS_DRIVING = 1 << 2;
        const BOUNDS_ASLEEP = 1 << 3;
        /// The fat AABB does not tell which parts of a composite the body is near, because the body is fast, or is
        /// itself a composite or a plane in motion.
        const BOUNDS_PARTS_STALE = 1 << 5;
        /// The body had `BOUNDS_PARTS_STALE` in the last step.
        const BOUNDS_PARTS_WERE_STALE = 1 << 6;
        const BOUNDS_COMPOSITE = 1 << 7;
        /// The body has a drift (`drift_of`), or had one in the last step.
        const BOUNDS_DRIFTS = 1 << 8;
    }
    aliases {
        const BOUNDS_DIRTY = BOUNDS_MOVED | BOUNDS_PARTS_STALE | BOUNDS_PARTS_WERE_STALE;
    }

    /// `SolverBody::solver_flags`: the solver's work for a body in this step, so that most iterations read nothing
    /// else. It also has a copy of the body's locks.
    struct SolverFlags(fields = BodyFlags::LOCK_BITS.bits() | !(SPLIT_COUNT_UNIT - 1)) {
        /// The body is solved on chip.
        const BATCHED = 1 << 0;
        /// The body is integrated by itself. A link has `JOINTED` without this.
        const ACCELERATES = 1 << 1;
        const HAS_STATIC_CONTACTS = 1 << 2;
        const ANISOTROPIC_INERTIA = 1 << 3;
        /// The body has damping, or a gravity scale other than 1.
        const CUSTOM_GRAVITY_OR_DAMPING = 1 << 4;
        const APPLIES_FORCE = 1 << 5;
        const JOINTED = 1 << 12;
        /// The body's island has more than one collision pass.
        const IN_PASSES = 1 << 13;
    }
    aliases {
        /// The gyroscopic term, joints and collision passes need the rotation within the step. Other bodies rotate
        /// once, at its end.
        const ROTATES_IN_SUBSTEPS = ANISOTROPIC_INERTIA | JOINTED | IN_PASSES;
        /// In a force model, which has no use for the bit otherwise: the body is in motion.
        const MOVES = BATCHED;
        /// In a force model, likewise: the body is no sphere, so its rotation moves its surface.
        const ROTATION_USES_SKIN = HAS_STATIC_CONTACTS;
        /// In a force model, likewise: the body has been placed deep in another.
        const STARTS_DEEP = JOINTED;
    }

    /// `ManifoldHeader::state`.
    struct ContactFlags(
        fields = COLOUR_BITS
            | COUNT_BITS << COUNT_SHIFT
            | REPORT_BITS << REPORT_SHIFT
            | DOUBLINGS_BITS << STATE_DOUBLINGS_SHIFT
    ) {
        const IN_USE = 1 << 7;
        /// The two swept AABBs overlapped when the pair was last updated.
        const NEAR = 1 << 8;
        /// The pair is near and has no closed form, so its `ExtraPoints` are in use.
        const USES_EXTRA_POINTS = 1 << 9;
        /// The pair is near and both bodies are spheres, so the normal passes through both centres.
        const SPHERE_SPHERE = 1 << 10;
        /// The contact was created in this step. A body with `CONTACTS_DIRTY` drops all its others.
        const JUST_CREATED = 1 << 13;
        /// The contact is dropped, but its slot is not free until `report_events` has raised its end event.
        const ENDED = 1 << 14;
        /// For the narrowphase of the same step: the two parts are not near.
        const PARTS_APART = 1 << 15;
        /// Likewise: the walk of the composite no longer finds the two parts.
        const PARTS_GONE = 1 << 16;
        /// The manifold's points were built in this step.
        const REBUILT = 1 << 17;
        /// A joint between the two bodies keeps them from colliding.
        const JOINT_FILTERED = 1 << 18;
        /// In a force model, until the neighbour list has been sorted.
        const IN_NEIGHBOUR_LIST = 1 << 19;
        /// In a force model: the contact bore a load in the last substep.
        const LOADED = 1 << 20;
        /// In a force model: the contact slipped in the last substep.
        const SLIDING = 1 << 21;
        /// The points travel over b with a, so their lever arms on b change within the pass.
        const FOLLOWS = 1 << 22;
        /// The contact bore a load in an earlier collision pass. With a sensor: the shapes overlapped within the step.
        const TOUCHED = 1 << 23;
        /// Once the manifold is ordered: its island has later collision passes.
        const IN_LATER_PASSES = 1 << 27;
        /// The bodies move past each other fast enough for an impact or a rotation to call for substeps.
        const IN_MOTION = 1 << 28;
        /// The impact solver has run in this collision pass, and has filled the separation cache.
        const AFTER_IMPACTS = 1 << 29;
        /// The manifold has a hit in the current round.
        const IMPACTING = 1 << 30;
        /// The manifold has had a hit in this collision pass, so its impact impulses count.
        const IMPACTED = 1 << 31;
    }
    aliases {
        const OF_LAST_STEP = REBUILT | FOLLOWS | TOUCHED | IN_MOTION | AFTER_IMPACTS | IMPACTING | IMPACTED;
        /// In the constraint model, which has no use for the bit otherwise: the impact solver's last search found a
        /// hit.
        const HAS_HIT = LOADED;
        /// In a force model, which has no use for the bit otherwise: a bond joins the two.
        const BONDED = IN_LATER_PASSES;
    }

    /// `GraphNode::marks`: what a step finds out about a body, and gathers at the root of its island.
    struct IslandMarks(fields = (15 * FIRST_SURPLUS_MARK) | (31 * FIRST_INTERVALS_MARK)) {
        /// A body with `BOUNDS_DRIVING` touches this awake body, which resets its sleep timer.
        const KEPT_AWAKE = 1 << 0;
        const CANNOT_SLEEP = 1 << 1;
        /// The body has something to rest on.
        const SUPPORTED = 1 << 2;
        /// The body is slow enough to sleep on a support, and too fast to sleep with none.
        const DRIFTING = 1 << 3;
        /// On a root: wakes a sleeping or rewound island.
        const WAKE_UP = 1 << 4;
        /// The body's entry in `islands` may hold a need for substeps.
        const HAS_NEEDS = 1 << 5;
        /// A body has been reported as out of substeps.
        const WAS_REPORTED = 1 << 10;
        /// A body owns more than `MAX_SERIAL_CONSTRAINTS`, or is a link, so the island cannot join a batch.
        const HAS_BUSY_BODY = 1 << 11;
        const SPANS_PAGES = 1 << 12;
        /// A manifold joins two dynamic bodies.
        const HAS_CONTACTS = 1 << 13;
        /// A joint has no colour.
        const HAS_SPLIT_JOINTS = 1 << 14;
        /// A body may have two static contacts.
        const MAY_HAVE_INTERNAL_EDGES = 1 << 15;
        /// A body has a static contact.
        const HAS_SUPPORT = 1 << 16;
        const HAS_JOINT = 1 << 17;
        /// A contact has an impact that is hard beside its bodies' weights.
        const HAS_IMPACT = 1 << 18;
        /// A fast body's path crosses another's, so that the two may collide if either is stopped.
        const IN_STREAM = 1 << 19;
        /// A contact is expected to bounce in this interval.
        const HAS_BOUNCE = 1 << 25;
        /// A contact or its owner has some restitution.
        const CAN_BOUNCE = 1 << 26;
        /// A contact of this body bore a load in the last substep. Only worlds with restitution note it.
        const BEARS_LOAD = 1 << 27;
        /// A contact that is `NEARLY_ELASTIC` is expected to bounce.
        const HAS_ELASTIC_BOUNCE = 1 << 28;
        /// The body belongs to an articulation. This is not gathered at the root.
        const IS_LINK = 1 << 29;
        /// Only in `IntervalEnd::marks`: the island can be rewound. The shaders copy it as the body flag `REWINDS`.
        const CAN_REWIND = BodyFlags::REWINDS.bits();
        /// A constraint treats two dynamic bodies as free, or an ordinary joint treats one so. The links' responses leave
        /// that out, so their static contacts are soft. Only worlds with transmissions note it.
        const IS_COUPLED = 1 << 31;
    }
    aliases {
        /// These call for dispatches that a step can otherwise leave out.
        const OPTIONAL_WORK = HAS_CONTACTS | HAS_SPLIT_JOINTS | MAY_HAVE_INTERNAL_EDGES;
        /// Only in `Demand::work`: a large island with more than one round of impacts has a joint.
        const HAS_LISTED_JOINTS = HAS_JOINT;
    }

    /// `Joint::flags`.
    struct JointFlags(fields = COLOUR_BITS | JOINT_KIND_BITS | CHAIN_BITS << CHAIN_SHIFT) {
        const LIMITED = 1 << 7;
        const HAS_CONE = 1 << 8;
        const VELOCITY_MOTOR = 1 << 9;
        const POSITION_MOTOR = 1 << 10;
        const HAS_SPRING = 1 << 11;
        const BREAKABLE = 1 << 12;
        /// The two bodies collide with each other.
        const COLLIDES = 1 << 13;
        /// A PD drive, or a plain force.
        const PD_MOTOR = 1 << 14;
        /// The joint has a stiffness, a damping, an armature or friction.
        const PASSIVE = 1 << 15;
        /// The joint follows another, its driver. The device clears this once the driver is gone.
        const GEARED = 1 << 16;
        /// Only in a `JointEdit`: the anchors and the frames are in the bodies' own axes, not in the world.
        const IN_LOCAL_FRAMES = 1 << 17;
        /// The joint is solved in reduced coordinates. The next two are for such a joint.
        const ARTICULATED = 1 << 18;
        /// Its parent is static or kinematic.
        const ON_FIXED_BASE = 1 << 19;
        /// Other articulated joints join the same two bodies, so their poses do not tell its position.
        const SHARES_BODIES = 1 << 20;
    }
    aliases {
        const MOTORS = VELOCITY_MOTOR | POSITION_MOTOR | PD_MOTOR;
        const DRIVEN = MOTORS | HAS_SPRING | PASSIVE;
        /// These use the joint's `Transmission`.
        const TRANSMITS = PD_MOTOR | PASSIVE | GEARED | ARTICULATED;
    }

    /// What follows an iteration of the solver. They sit above the colour in `DispatchArgs::item`.
    struct IterationFlags(fields = COLOUR_BITS) {
        /// The bodies' positions are integrated.
        const THEN_MOVE = 1 << 4;
        /// A single workgroup goes on through all the later colours.
        const AND_LATER_COLOURS = 1 << 5;
        const ENDS_SUBSTEP = 1 << 6;
    }

    /// `SolverScratch::island_plan`.
    struct IslandPlan(fields = (1 << PLAN_SIZE_SHIFT) - 1 + (EXPONENT_BITS << PLAN_SIZE_SHIFT)) {
        /// A contact or a joint holds the body, so it is not taken to fall while it waits for a hit.
        const HELD = 1 << 30;
        const ISLAND_HAS_JOINT = 1 << 31;
    }

    /// `Link::flags`.
    struct LinkFlags(fields = 0) {
        /// The link is a dynamic body. Otherwise it is a fixed base, or the frame between two joints of a chain.
        const HAS_MASS = 1 << 0;
        /// The link's joint is not the first of its chain.
        const CHAINED = 1 << 1;
        /// The link's joint is a slider, and not a hinge.
        const SLIDES = 1 << 2;
        /// The link has more than one child.
        const FORKS = 1 << 3;
        /// The link comes straight after its parent.
        const FIRST_CHILD = 1 << 4;
        /// No later link has the same parent, so a sweep towards the root comes to this one first.
        const LAST_CHILD = 1 << 5;
        /// Something besides the tree and plain gravity acts on the link in this collision pass, or it is the root. So
        /// its body is kept up to date in every substep, and not only at the end of the pass.
        const UPDATES_BODY = 1 << 6;
        /// The link has static contacts in this collision pass.
        const ON_STATIC_GEOMETRY = 1 << 7;
        /// The link has self-contacts in this collision pass.
        const ON_OTHER_LINKS = 1 << 8;
        /// On a root: some link has.
        const TOUCHES_ITSELF = 1 << 9;
        /// On a root: constraints may treat the links as free bodies in this collision pass.
        const MAY_BE_COUPLED = 1 << 10;
        /// On a root: the substep is the last of the collision pass, whose reactions are kept.
        const IN_LAST_SUBSTEP = 1 << 11;
        /// On a root: every link has a pending impulse, and not only those with `UPDATES_BODY`.
        const ALL_PENDING = 1 << 12;
    }
    aliases {
        /// The flags that never change.
        const TOPOLOGY = HAS_MASS | CHAINED | SLIDES | FORKS | FIRST_CHILD | LAST_CHILD;
    }

    /// The piece of its force law on which an articulated joint is in a substep.
    struct Regime(fields = 0) {
        const AT_LOWER_LIMIT = 1 << 0;
        const AT_UPPER_LIMIT = 1 << 1;
        /// Friction holds the joint still.
        const STUCK = 1 << 2;
        /// The joint slips against friction, towards lower positions.
        const SLIPS_BACK = 1 << 3;
        /// The motor gives its largest force, or the negative of that.
        const AT_MAX_FORCE = 1 << 4;
        const AT_MIN_FORCE = 1 << 5;
    }
    aliases {
        const AT_LIMIT = AT_LOWER_LIMIT | AT_UPPER_LIMIT;
        /// The joint's speed is prescribed.
        const HELD_JOINT = AT_LIMIT | STUCK;
        const SATURATED = AT_MAX_FORCE | AT_MIN_FORCE;
    }

    /// `Pose::flags`. Users' shaders depend on these.
    struct PoseFlags(fields = 0) {
        const POSE_ALIVE = 1 << 0;
        const POSE_ASLEEP = 1 << 1;
    }
}

impl BodyFlags {
    /// Given the lock along x, the one that is this many axes further on.
    pub const fn lock_on(self, axis: u32) -> Self {
        Self::from_bits_retain(self.bits() << axis)
    }
}

impl JointFlags {
    pub fn colour(self) -> u32 {
        self.bits() & COLOUR_BITS
    }

    pub fn is_filter(self) -> bool {
        self.bits() & JOINT_KIND_BITS == super::FILTER
    }

    /// Whether the solver's iterations have rows for the joint or for its gear.
    pub fn has_rows(self) -> bool {
        !self.is_filter() && self & (Self::ARTICULATED | Self::GEARED) != Self::ARTICULATED
    }
}
