// Every buffer of the simulation. A kernel is given those that it uses, eight storage buffers at most.

import package::layout::{
    Body, BodyInsert, BodyReadback, Bounds, ContactReadback, Control, Counters, DispatchArgs, Edit, ExtraPointColumns,
    GraphNode, GridEntry, IntervalEnd, Island, Joint, JointEdit, Link, ManifoldColumns, Material, MaterialPair,
    MotionTerm, Params, PartialStats, Pose, Position, Query, QueryHit, RawEvent, SolverBody, SolverScratch,
    WallForceSensor, WatchedFrame,
};

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> args: DispatchArgs;
@group(0) @binding(2) var<storage, read_write> counters: Counters;

// One entry for each body slot.
@group(0) @binding(3) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(4) var<storage, read_write> solver_bodies: array<SolverBody>;
@group(0) @binding(5) var<storage, read_write> solver_scratch: array<SolverScratch>;
@group(0) @binding(6) var<storage, read_write> bounds: array<Bounds>;
@group(0) @binding(7) var<storage, read_write> graph_nodes: array<GraphNode>;

// The table that `table.wgsl` lays out. `counts` and `starts` are two views of one buffer.
@group(0) @binding(8) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> starts: array<u32>;
@group(0) @binding(10) var<storage, read_write> block_totals: array<u32>;
@group(0) @binding(11) var<storage, read_write> grid: array<GridEntry>;
@group(0) @binding(12) var<storage, read_write> found: array<vec2u>;

// The contact slots and work lists of the page that `args.page` names.
@group(0) @binding(13) var<storage, read_write> manifolds: array<ManifoldColumns>;
@group(0) @binding(14) var<storage, read_write> extra_points: array<ExtraPointColumns>;
@group(0) @binding(15) var<storage, read_write> lists: array<u32>;

@group(0) @binding(16) var<storage, read_write> partial_stats: array<PartialStats>;

// The page's contact slots and the `found` buffer again, as plain words for compaction.
@group(0) @binding(17) var<storage, read_write> raw_manifolds: array<vec4u>;
@group(0) @binding(18) var<storage, read_write> raw_extra_points: array<vec4u>;
@group(0) @binding(19) var<storage, read_write> gathered: array<vec4u>;

// The page's raw events of this step, with room for one from each contact slot and each body.
@group(0) @binding(20) var<storage, read_write> raw_events: array<RawEvent>;

// The page's scratch for the parts of composites (`broadphase/pair_table.wgsl`).
@group(0) @binding(21) var<storage, read_write> pair_table: array<atomic<u32>>;

// The shape pool, which has every hull and composite once.
@group(0) @binding(22) var<storage, read_write> shapes: array<vec4u>;

// Joints have slots of their own, which the kernels call `index`.
@group(0) @binding(23) var<storage, read_write> joints: array<Joint>;

// `materials` is by body slot, `material_pairs` is sorted by the two materials' numbers, and `force_sensors` is by
// `Material::force_sensor`, less 1.
@group(0) @binding(24) var<storage, read_write> materials: array<Material>;
@group(0) @binding(25) var<storage, read_write> material_pairs: array<MaterialPair>;
@group(0) @binding(26) var<storage, read_write> force_sensors: array<WallForceSensor>;

// The wrench of each pair in a force model's neighbour list. Before a DEM batch's first substep, the same buffer holds
// the keys that sort each body's contacts (`dem/body_contacts.wgsl`).
@group(0) @binding(27) var<storage, read_write> wrenches: array<f32>;
@group(0) @binding(28) var<storage, read_write> adjacency_keys: array<vec4u>;

// One entry for each body slot. Only roots and a few other bodies use theirs, so they are apart from `graph_nodes`.
@group(0) @binding(29) var<storage, read_write> islands: array<Island>;
// One entry for each body slot, once a step has been divided into intervals.
@group(0) @binding(30) var<storage, read_write> interval_ends: array<IntervalEnd>;
// The links of every articulation.
@group(0) @binding(31) var<storage, read_write> links: array<Link>;
// The prescribed motions of kinematic bodies. Those of one body are next to each other.
@group(0) @binding(32) var<storage, read_write> motion_terms: array<MotionTerm>;

// Attachments: buffers that come and go with the host's requests.
struct Edits { count: u32, blast_levels: u32, list: array<Edit> }
struct JointEdits { count: u32, list: array<JointEdit> }
struct Controls { header: vec4u, list: array<Control> }
struct WatchedFrames { count: u32, list: array<WatchedFrame> }
struct ContactReadbacks { count: atomic<u32>, list: array<ContactReadback> }
struct Selection { header: vec4u, list: array<u32> }
struct Queries { count: u32, list: array<Query> }
struct QueryHits { count: atomic<u32>, loop_cut: atomic<u32>, list: array<QueryHit> }
@group(0) @binding(33) var<storage, read_write> edits: Edits;
@group(0) @binding(34) var<storage, read_write> new_bodies: array<BodyInsert>;
@group(0) @binding(35) var<storage, read_write> poses: array<Pose>;
@group(0) @binding(36) var<uniform> pose_origin: Position;
@group(0) @binding(37) var<storage, read_write> selection: Selection;
@group(0) @binding(38) var<storage, read_write> contact_readbacks: ContactReadbacks;
@group(0) @binding(39) var<storage, read_write> body_readbacks: array<BodyReadback>;
@group(0) @binding(40) var<storage, read_write> queries: Queries;
@group(0) @binding(41) var<storage, read_write> hits: QueryHits;
@group(0) @binding(42) var<storage, read_write> joint_edits: JointEdits;
@group(0) @binding(43) var<storage, read_write> joint_copies: array<Joint>;
@group(0) @binding(44) var<storage, read_write> controls: Controls;
@group(0) @binding(45) var<storage, read_write> watched_joints: Selection;
@group(0) @binding(46) var<storage, read_write> watched_frames: WatchedFrames;
@group(0) @binding(47) var<storage, read_write> observation: array<f32>;

// Whether any pair can touch at several points. If none can, `extra_points` is not used.
override MULTI_POINT: bool = true;
// Whether any body has a locked axis.
override LOCKS: bool = true;
// Whether there is any shape but spheres, boxes and planes, and whether any is a composite.
override CONVEX: bool = true;
override PARTS: bool = true;
// Whether any body has a surface velocity, and whether there is any joint.
override CONVEYORS: bool = true;
override JOINTS: bool = true;
// Whether any joint has a PD drive, a passive term or a gear, or is articulated.
override TRANSMISSIONS: bool = true;
// Whether any body has static or rolling friction, or a named material.
override EXTENDED_FRICTION: bool = true;
// Whether the force model is Hertz's, and not the linear one.
override IS_HERTZ: bool = false;
// Whether Hertz contact has a dynamic body that is not made of spheres.
override DYNAMIC_WALLS: bool = true;
// Whether any pair may have adhesion, a liquid bridge or a bond.
override COHESION: bool = true;
// Whether any axis is periodic, and whether any kinematic body has a prescribed motion.
override PERIODIC: bool = true;
override MOTIONS: bool = true;

// `lists` holds eight lists of `params.capacity` entries, or six in a world of spheres, and then any combined
// materials. All the lists but the first serve several stages in turn. The separations outlast a later collision pass
// of another island.
fn free_entry(index: u32) -> u32 { return index; }
// Each contact slot in use leaves an entry spare at the far end of the free list.
fn listed_entry(index: u32) -> u32 { return params.capacity - 1u - index; }
fn stale_entry(index: u32) -> u32 { return params.capacity + index; }
fn choice_entry(index: u32) -> u32 { return params.capacity + index; }
fn order_entry(index: u32) -> u32 { return params.capacity + index; }
fn pending_entry(index: u32) -> u32 { return 2u * params.capacity + index; }
fn rank_entry(index: u32) -> u32 { return 2u * params.capacity + index; }
fn stale_convex_entry(index: u32) -> u32 { return 3u * params.capacity + index; }
fn key_entry(index: u32) -> u32 { return 3u * params.capacity + index; }
fn impact_friction_entry(index: u32, axis: u32) -> u32 { return (2u + axis) * params.capacity + index; }
fn separation_entry(index: u32, k: u32) -> u32 { return (4u + k) * params.capacity + index; }
fn adjacency_rank_entry(index: u32, side: u32) -> u32 { return (2u + side) * params.capacity + index; }
fn neighbour_entry(index: u32) -> u32 { return 4u * params.capacity + index; }
fn merge_list_entry(index: u32) -> u32 { return 5u * params.capacity + index; }
fn damped_mass_entry(index: u32) -> u32 { return 6u * params.capacity + index; }
fn sliding_speed_entry(index: u32) -> u32 { return 7u * params.capacity + index; }

// A full page turns the rest of its step, and every step queued behind it, into no-ops.
fn halted() -> bool {
    return atomicLoad(&counters.overflow_count) != 0u;
}

// Whether no body is awake, in motion or newly placed. No pair can then change, and there is nothing to solve.
fn all_is_still() -> bool {
    return atomicLoad(&counters.any_active) == 0u;
}

fn is_contact_slot(index: u32) -> bool {
    return index < atomicLoad(&counters.pools[args.page].used) && !halted();
}

// Old Mesa drivers give a thread 65,535 loop repetitions and then silently leave each loop after one. Call this after
// loops whose length depends on data. The count comes from a uniform so that the loop is not folded away.
fn loops_were_cut() -> bool {
    let wanted = min(params.capacity, 2u);
    var repetitions = 0u;
    while repetitions < wanted {
        repetitions++;
    }
    return repetitions != wanted;
}

fn check_loops_finished() {
    if loops_were_cut() {
        atomicStore(&counters.loop_cut, 1u);
    }
}
