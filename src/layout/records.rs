//! What the device keeps. The shaders have the same records, in `package::layout`.
//! Where a field names a body, it is a slot on the device and an id in a [`State`](super::State).

use glam::{IVec3, Quat, UVec3, Vec3};

use super::declare::records;
use crate::constants::{BoundsFlags, ContactFlags, IslandMarks, IslandPlan, IterationKind, JointFlags, JointStatus};
use crate::constants::{COLOURS, FORCE_SENSOR_WORDS, JOINT_KEYS, LEVELS, MAX_PAGES, SUBSTEP_LEVELS};

records! {
    /// What differs between two dispatches of one kernel.
    struct DispatchArgs {
        page: u32,
        /// A colour, a round or a part of the table, with an iteration's flags above it.
        item: u32,
        /// Only islands that have doubled their substeps this often have any left.
        doublings: u32,
        /// Whether the step has gone on before the collision pass or the warm start that it is part of.
        is_later_pass: u32,
        /// For batches: the first of them, and how many whole substeps they take. If none, they take these phases of
        /// one iteration of this kind.
        first_batch: u32,
        substeps: u32,
        iteration_kind: IterationKind,
        phases: u32,
    }

    /// What every iteration reads of a body: one cache line.
    struct SolverBody {
        velocity: Vec3,
        inverse_mass: f32,
        angular_velocity: Vec3,
        /// The inverse inertia if that is the same about every axis. Otherwise this is negative, and `SolverScratch`
        /// has the tensor.
        inverse_inertia: f32,
        /// The motion so far in this step or interval, as is `delta_rotation`.
        delta_position: Vec3,
        /// The substeps by which the body has moved in this interval. In a force model, what is left of its Verlet
        /// skin.
        elapsed: f32,
        delta_rotation: Vec3,
        /// The body's `SolverFlags` for this step, on the device. In a force model their multiple of `SPLIT_COUNT_UNIT`
        /// is state.
        solver_flags: u32,
    }

    /// The rest of the solver's scratch for a body.
    struct SolverScratch {
        /// The inverse inertia in world axes, with `inertia_products` as yz, xz, xy.
        inertia_diagonal: Vec3,
        /// The body's place in its batch if it has one, or its link's index if that has self-contacts.
        place: u32,
        inertia_products: Vec3,
        /// The limit that inertia inflation sets for this step, if the body is `JOINTED`.
        max_inverse_inertia: f32,
        /// The substep's velocities before any contact acted. In the impact solver, those before the round.
        free_velocity: Vec3,
        /// An entry in the page's list of bodies for the impact solver. It is not about this body.
        listed_body: u32,
        free_angular_velocity: Vec3,
        /// The body's motion in the collision passes before this one, if it is `IN_PASSES`. While the impact solver
        /// runs, the first of these counts its rounds.
        earlier_substeps_moved: u32,
        earlier_delta_position: Vec3,
        /// What the solver needs to know of the body's island.
        island_plan: IslandPlan,
        earlier_delta_rotation: Vec3,
        /// These two count while the body has `HAS_FORCE`, and are state, not scratch.
        force: Vec3 as packed,
        torque: Vec3 as packed,
        /// This is state too, while the body has `HAS_SURFACE_VELOCITY`. It is in the body's own axes.
        surface_velocity: Vec3 as packed,
    }

    /// Where a body's last interval took it, while a step is divided.
    struct IntervalEnd {
        coarse: IVec3,
        /// When the interval started, in parts of `WHOLE_STEP`, as is `end`. That is 0 for a body that does not move in
        /// this step.
        start: u32,
        fine: UVec3,
        end: u32,
        rotation: Quat,
        velocity: Vec3,
        /// The marks of the island's root, with `CAN_REWIND` if the island can be rewound.
        marks: IslandMarks,
        angular_velocity: Vec3,
        start_velocity: Vec3 as packed,
        start_angular_velocity: Vec3 as packed,
        /// The motion in all the body's intervals so far, as is `delta_rotation`.
        delta_position: Vec3 as packed,
        delta_rotation: Vec3 as packed,
        _end: u32,
    }

    /// What only some worlds ask of a body's surface.
    struct Material {
        /// The named material's number. 0 is none, as it is for the other fields.
        number: u32,
        static_friction: f32,
        rolling_friction: f32,
        /// (1 − ν²) / E and (2 − ν) / G, which add up over a pair.
        compliance: f32,
        shear_compliance: f32,
        /// The number of the body's wall force sensor, from 1.
        force_sensor: u32,
        /// If the body is a mesh that wears, the number of its first part's sensor. Each other part has the next.
        triangle_sensors: u32,
        adhesion_energy: f32,
        liquid_volume: f32,
        surface_tension: f32,
        contact_angle: f32,
        /// Young's modulus of its bonds. The fields from here on are 0 if it has none.
        bond_modulus: f32,
        bond_shear_modulus: f32,
        /// These two are shares of a sphere's radius.
        bond_radius: f32,
        bond_gap: f32,
        tensile_strength: f32,
        shear_strength: f32,
        /// Whether it forms bonds in the next substep.
        is_bonding: u32,
        _pad: [u32; 2],
    }

    /// The values for a pair of named materials. One that was not given is negative.
    struct MaterialPair {
        low: u32,
        high: u32,
        friction: f32,
        static_friction: f32,
        rolling_friction: f32,
        restitution: f32,
        adhesion_energy: f32,
    }

    /// One prescribed motion of a kinematic body. Its times are in steps.
    struct MotionTerm {
        /// A velocity or an angular velocity, or for an oscillation an amplitude.
        vector: Vec3,
        rotates: u32,
        /// From the pivot to the body's centre, in the body's axes.
        arm: Vec3,
        body: u32,
        /// For a body's first term, how many it has. It is 0 for the others.
        count: u32,
        start_step: u32,
        start_fraction: f32,
        stop_step: u32,
        stop_fraction: f32,
        /// 0 unless it oscillates.
        cycles_per_step: f32,
        /// The phase at step 0, and what each step adds to it, in units of 2⁻³² cycles. So it keeps its precision
        /// however long the run is.
        phase: u32,
        phase_rate: u32,
        phase_rate_fraction: f32,
        _pad: [u32; 3],
    }

    /// All the impulse that a wall has been given, and its moment about `origin`.
    struct WallForceSensor {
        origin: Position,
        /// The sums are signed, in units of 2⁻⁶⁴, the lowest word first.
        sums: [[u32; FORCE_SENSOR_WORDS as usize]; 6] as atomic,
    }

    struct FatAabb {
        low: Vec3,
        /// A bit for each plane that the fat AABB reaches.
        planes: u32,
        high: Vec3,
        /// The longest side, or 0 for a fat AABB that stays out of the grid.
        extent: f32,
    }

    struct Bounds {
        /// The corners of all that the body may cover in this step.
        swept_low: Vec3,
        flags: BoundsFlags,
        swept_high: Vec3,
        /// The place among the bodies of its cell.
        rank: u32,
        /// How far a fast body's AABB moves within the swept one, and within `next_fat_aabb`.
        drift: Vec3,
        /// An entry in the list of the slots that have to search. It is not about this body.
        pair_query: u32,
        fat_drift: Vec3,
        /// A copy of a link's `drive_margin`, or the reach of a grain's cohesion, for the kernels that have no binding
        /// to spare.
        extra_reach: f32,
        /// The fat AABB that this step asks for. It becomes `fat_aabb` when the step finishes.
        next_fat_aabb: FatAabb,
        /// The fat AABB whose pairs all have contact slots.
        fat_aabb: FatAabb,
    }

    struct GridEntry {
        low: Vec3,
        slot: u32,
        high: Vec3,
        row: u32,
    }

    /// What the root of an island gathers. The first thirteen are the bits of the largest `Needs`.
    struct Island {
        measured: u32 as atomic,
        overall: u32 as atomic,
        buckling: u32 as atomic,
        buckling_per_metre: u32 as atomic,
        top: u32 as atomic,
        bottom: u32 as atomic,
        closing_compliance: u32 as atomic,
        motor_force: u32 as atomic,
        compliance: u32 as atomic,
        starting_force: u32 as atomic,
        if_coupled: u32 as atomic,
        passes: u32 as atomic,
        intervals: u32 as atomic,
        /// The manifolds that need more than one interval.
        impacts: u32 as atomic,
        size: u32 as atomic,
        need_sum: u32 as atomic,
        /// The sum of the doublings that the island's bodies had in the last step.
        doublings_sum: u32 as atomic,
        /// The flags that the island's bodies are to have.
        choice: u32 as atomic,
        /// If the island is small: which islands it may share a batch with, and its place among those.
        batch_class: u32 as atomic,
        rank: u32 as atomic,
    }

    /// A body in the contact graph: the words that several threads write at once.
    struct GraphNode {
        /// A bit for each colour that one of the body's manifolds has.
        colours: u32 as atomic,
        marks: IslandMarks as atomic,
        split_count: u32 as atomic,
        parent: u32 as atomic,
        /// The bits of the body's own overall need.
        own_need: u32 as atomic,
        /// The static contacts and uncoloured constraints that the body owns.
        serial_count: u32 as atomic,
        /// The body's manifolds that came to the colouring in this collision pass, and those of them that have won a
        /// colour.
        pending: u32 as atomic,
        claimed: u32 as atomic,
        /// The body's joints at work, those of them that have no colour, and the sum of their couplings.
        joint_count: u32 as atomic,
        joint_split_count: u32 as atomic,
        joint_coupling: u32 as atomic,
        /// The bits of the inertia that the last step left the body with.
        last_inertia: u32 as atomic,
        /// This is state, not scratch: see [`State::ordinals`](super::State::ordinals).
        ordinal: u32,
        /// For a link: the slot of the body at the root of its tree. The host sets it.
        root_body: u32,
        /// For a link: how far its drives may take it from the path that it is on.
        drive_margin: f32,
        /// For a link: the mass of its whole tree.
        tree_mass: f32,
    }

    /// The first cell of a manifold. [`Contact`](super::Contact) documents the fields of the cells.
    struct ManifoldHeader {
        a: u32,
        b: u32,
        state: ContactFlags,
        slop: f32,
    }

    struct AnchorFriction {
        anchor: Vec3,
        friction: f32,
    }

    struct ImpactParts {
        /// Scratch: the first point's normal impulse from the impacts of this collision pass.
        impact_impulse: f32,
        built_separation: f32,
        part_a: u32,
        part_b: u32,
    }

    /// A point's separation, with the normal for the first point and the anchor for the others.
    struct VectorSeparation {
        vector: Vec3,
        separation: f32,
    }

    struct Impulses {
        friction: Vec3,
        impulse: f32,
    }

    struct OffsetTotalImpulse {
        offset: Vec3,
        total_impulse: f32,
    }

    /// A value for each point after the first. The impulses have the twist impulse beside them.
    struct ExtraPointValues {
        values: [f32; 3],
        twist: f32,
    }

    /// What users may change of a joint. The joint's flags say which of them count.
    struct JointParams {
        low: f32,
        high: f32,
        cone: f32,
        /// A position motor's target, or the length of a rod or a spring.
        target_position: f32,
        /// A velocity motor's target, or the most that a position motor may have.
        speed: f32,
        /// A motor's largest force or torque.
        max_force: f32,
        /// A spring's stiffness for each kilogram, as is `damping`.
        stiffness: f32,
        damping: f32,
        break_force: f32,
        break_torque: f32,
    }

    /// What users may change of a `Transmission`.
    struct TransmissionParams {
        /// A PD drive's gains, and the force that it adds. Its targets and its limit are in `JointParams`.
        motor_stiffness: f32,
        motor_damping: f32,
        motor_force: f32,
        /// The passive terms.
        stiffness: f32,
        rest: f32,
        damping: f32,
        armature: f32,
        friction: f32,
        /// A gear keeps the joint at `ratio` times the position of the joint `driver`, plus `offset`.
        ratio: f32,
        offset: f32,
        driver: u32,
    }

    /// What only some joints have: a PD drive, passive terms, or a gear. Its vectors are in world axes for a ball
    /// joint. A hinge or a slider uses only their x, and counts their impulses in its `drive_impulse` too.
    struct Transmission {
        params: TransmissionParams,
        _pad: u32,
        /// The impulse of the spring, the damper and the armature.
        passive_impulse: Vec3,
        /// The gear's impulse along this joint's free axis.
        gear_impulse: f32,
        friction_impulse: Vec3,
        /// The speed of the armature's rotor, which is the joint's at the end of the last substep.
        rotor_speed: Vec3 as packed,
        /// Scratch: the joint's position when the substep began.
        start_position: Vec3 as packed,
        /// An articulated joint's position: whole turns or metres, and the radians or metres beyond those. Apart, they
        /// keep their precision however far the joint has gone. Its speed is the x of `rotor_speed`.
        whole_units: f32,
        remainder: f32,
        _end: u32,
    }

    /// The first half is all that a plain ball joint needs.
    struct Joint {
        a: u32,
        b: u32,
        /// The host's word: a colour, a kind and options.
        flags: JointFlags,
        /// The device's word: whether the joint holds.
        status: JointStatus,
        /// The anchor in the body's own axes, as are the other anchor and the frames.
        anchor_a: Vec3,
        /// The angle, the travel or the length, after the last step.
        position: f32,
        anchor_b: Vec3,
        /// Scratch: the joint's place among the joints of its key.
        rank: u32,
        /// Scratch: from the centre of a to that of b when the step began.
        offset: Vec3,
        id: u32,
        /// The impulse on b, accumulated over one substep, with its moments about the two centres. It includes the next
        /// three.
        impulse: Vec3,
        /// The impulse of the motor or the spring, with that of any passive terms.
        drive_impulse: f32,
        moment_a: Vec3,
        limit_impulse: f32,
        moment_b: Vec3,
        cone_impulse: f32,
        /// The torque on b, about its anchor, after the last step.
        torque: Vec3,
        /// How far a velocity motor is behind where its speed should have taken it. For any other motor, its speed.
        lag: f32,
        /// The two frames turn x to the joint's axis, and are the same in the world where its position is 0.
        frame_a: Quat,
        frame_b: Quat,
        params: JointParams,
        /// Only in a readback: the rate of change of `position`, and the motor's part of `drive_impulse`.
        velocity: f32,
        motor_impulse: f32,
        /// What rounding took from the longer of the two anchors, in world axes.
        anchor_remainder: Vec3,
        /// The mass or the inertia that a position motor has felt behind it.
        driven_mass: f32,
        /// Scratch: the impulse and the angular impulse so far in the time over which a breaking load is averaged.
        impulse_sum: Vec3,
        /// The inertia that the joint has raised each body's to, at least.
        min_inertia_a: f32,
        angular_sum: Vec3,
        min_inertia_b: f32,
    }

    /// A point in fixed point: the upper and the lower words.
    struct Position {
        coarse: IVec3,
        _pad: u32,
        fine: UVec3,
        _end: u32,
    }

    /// The use of one page's contact slots.
    struct ContactPool {
        /// The height of the stack of free slots.
        free: u32 as atomic,
        /// No slot from here on has ever been in use.
        used: u32 as atomic,
        /// How many contacts came with an upload; 0 after the first step.
        restored: u32,
    }

    /// The lengths of one page's work lists in this step.
    struct ListCounts {
        found: u32 as atomic,
        relisted: u32 as atomic,
        found_parts: u32 as atomic,
        stale: u32 as atomic,
        stale_convex: u32 as atomic,
        pending: u32 as atomic,
        static_contacts: u32 as atomic,
        /// The manifolds of large islands that have a colour, and those with each colour or with none.
        coloured: u32,
        by_colour: [u32; COLOURS as usize + 1],
        /// The manifolds of small islands, but for the static contacts.
        batched: u32,
        /// The pairs of plain spheres in a force model's neighbour list. Its other pairs count as `coloured`.
        sphere_pairs: u32,
        raw_events: u32 as atomic,
        /// The longest that three of the lists were in the collision passes before this one.
        earlier_stale: u32,
        earlier_pending: u32,
        earlier_static_contacts: u32,
        /// By doublings: the page's bodies in large islands, and how many of them have been listed. Those with none
        /// are not counted.
        divided: [u32; SUBSTEP_LEVELS as usize] as atomic,
        divided_listed: [u32; SUBSTEP_LEVELS as usize] as atomic,
    }

    /// What the islands' choices need of a step's commands.
    struct Demand {
        /// By doublings: the bodies of the large islands that chose them, and the most pass doublings of any island.
        bodies: [u32; SUBSTEP_LEVELS as usize] as atomic,
        pass_doublings: [u32; SUBSTEP_LEVELS as usize] as atomic,
        /// For the fullest page, and then for the islands that span pages: the batches, and their most doublings plus
        /// 1.
        batches: [u32; 2] as atomic,
        batch_levels: [u32; 2] as atomic,
        /// The `OPTIONAL_WORK` that any island has.
        work: IslandMarks as atomic,
        /// The most interval doublings of any island.
        interval_doublings: u32 as atomic,
        /// The most rounds of impacts of any island: in a page's batch, in a batch that spans pages, and large.
        impact_rounds: [u32; 3] as atomic,
        /// The bodies of the large islands that have more than one round.
        listed_bodies: u32 as atomic,
    }

    /// Every counter and flag. Each step or interval clears the fields from `occupied_levels` on.
    struct Counters {
        step: u32,
        /// The substeps of the next step that a force model has taken. In a divided step, the start of the last
        /// interval that is committed, plus 1.
        substep_index: u32,
        /// While this is not 0, steps do nothing. It is how many contact slots the fullest page lacked, or 1 after a
        /// step that finished with more raw events than travel with it, that `lacks_substeps`, or that has a
        /// `substep_change`.
        overflow_count: u32 as atomic,
        loop_cut: u32 as atomic,
        pools: [ContactPool; MAX_PAGES as usize],
        occupied_levels: u32 as atomic,
        moved_levels: u32 as atomic,
        static_levels: u32 as atomic,
        pair_queries: u32 as atomic,
        /// Whether any body is active, or has a new fat AABB.
        any_active: u32 as atomic,
        /// 0, or one more than the substeps that the DEM batch was cut to.
        stop: u32 as atomic,
        /// The fastest that a body went beyond what its own speed predicted, in widths a substep.
        max_excess_speed: f32 as atomic,
        /// The sum and the count of the speeds of a sample of the dynamic bodies.
        speed_sum: u32 as atomic,
        speed_count: u32 as atomic,
        /// The most that any penalty contact has asked for in this substep, and the change that ended the DEM batch.
        substep_request: u32 as atomic,
        substep_change: u32,
        /// Whether the islands chose more than the step's commands have room for.
        lacks_substeps: u32 as atomic,
        demand: Demand,
        /// The joints of large islands, by their keys.
        joint_key_counts: [u32; JOINT_KEYS as usize],
        level_extents: [f32; LEVELS as usize] as atomic,
        /// For queries: the range of cells that each level has entries in.
        level_spans: [[u32; 6]; LEVELS as usize] as atomic,
        list_counts: [ListCounts; MAX_PAGES as usize],
    }
}
