// Packs small islands into batches, each of which one workgroup solves on chip. Whether an island is small depends on
// the state alone. Its batch and its bodies' places there come from atomics, and no result depends on them.

import package::common::bindings::{counters, counts, graph_nodes, islands, params, solver_scratch};
import package::common::table::{class_key, member_key, placement_key};
import package::constants::{
    BATCH_BODIES, BATCH_CLASSES, CAN_BOUNCE, DOUBLINGS_BITS, DOUBLINGS_SHIFT, HAS_BOUNCE, HAS_BUSY_BODY,
    HAS_ELASTIC_BOUNCE, HAS_IMPACT, HAS_JOINT, HAS_LISTED_JOINTS, HAS_SUPPORT, IS_COUPLED, IS_LINK,
    MAX_SINGLE_WORKGROUP_BODIES, MAY_HAVE_INTERNAL_EDGES, OPTIONAL_WORK, SIZE_CLASSES, SPANS_PAGES, SUBSTEP_LEVELS,
    UNRESOLVED,
};

// No body of a batch owns more static contacts and uncoloured constraints than this, which bounds one lane's work in an
// iteration.
const MAX_SERIAL_CONSTRAINTS: u32 = 24;
// The `Island::batch_class` of a large island.
const NO_CLASS: u32 = 0xffffffffu;
// A body's placement has its batch plus 1 in these bits, or 0 in a large island. Above them is its island's choice of
// substeps, in the same bits as in `Body::flags`.
const BATCH_BITS: u32 = (1u << DOUBLINGS_SHIFT) - 1u;
// A link's placement has this if its island `IS_COUPLED`.
const COUPLED_BIT: u32 = UNRESOLVED;

fn placement_of(slot: u32) -> u32 {
    return atomicLoad(&counts[placement_key(slot)]);
}

fn is_batched(placement: u32) -> bool {
    return (placement & BATCH_BITS) != 0u;
}

fn batch_of(placement: u32) -> u32 {
    return (placement & BATCH_BITS) - 1u;
}

// What an awake body adds to the marks of its island's root.
fn batching_marks(slot: u32, root: u32) -> u32 {
    let serial_count = atomicLoad(&graph_nodes[slot].serial_count);
    let own = atomicLoad(&graph_nodes[slot].marks);
    var marks = own
        & (OPTIONAL_WORK | HAS_SUPPORT | HAS_JOINT | HAS_IMPACT | HAS_BOUNCE | HAS_ELASTIC_BOUNCE | CAN_BOUNCE);
    marks |= own & IS_COUPLED;
    marks |= select(0u, MAY_HAVE_INTERNAL_EDGES, serial_count > 1u);
    marks |= select(0u, HAS_BUSY_BODY, serial_count > MAX_SERIAL_CONSTRAINTS || (own & IS_LINK) != 0u);
    if params.page_count > 1u && slot / params.page_slots != root / params.page_slots {
        marks |= SPANS_PAGES;
    }
    return marks;
}

// A batch holds 2 to this power of the class's islands.
fn islands_in_a_batch_log2(batch_class: u32) -> u32 {
    return batch_class % SIZE_CLASSES;
}

// Gives an island its class and its rank there, or counts it as large. The classes with the most substeps come first,
// so that their workgroups start first.
fn classify_island(root: u32, size: u32, doublings: u32, impact_rounds: u32) {
    let marks = atomicLoad(&graph_nodes[root].marks);
    var batch_class = NO_CLASS;
    if size > BATCH_BODIES || (marks & HAS_BUSY_BODY) != 0u {
        atomicAdd(&counters.demand.bodies[doublings], size);
    } else {
        let group = select(root / params.page_slots, params.page_count, (marks & SPANS_PAGES) != 0u);
        let size_class = SIZE_CLASSES - 1u - firstLeadingBit(2u * size - 1u);
        batch_class = group * BATCH_CLASSES + (SUBSTEP_LEVELS - 1u - doublings) * SIZE_CLASSES + size_class;
        atomicStore(&islands[root].rank, atomicAdd(&counts[class_key(batch_class)], 1u));
    }
    atomicStore(&islands[root].batch_class, batch_class);
    if impact_rounds != 0u {
        let kind = select(u32((marks & SPANS_PAGES) != 0u), 2u, batch_class == NO_CLASS);
        atomicMax(&counters.demand.impact_rounds[kind], impact_rounds);
    }
    let has_lists = batch_class == NO_CLASS && impact_rounds > 1u;
    if has_lists {
        atomicAdd(&counters.demand.listed_bodies, size);
    }
    // Optional work matters less for a small island, since a batch has all its iterations in one dispatch anyway.
    let optional = select(MAY_HAVE_INTERNAL_EDGES, OPTIONAL_WORK, batch_class == NO_CLASS);
    let work = marks & (optional | select(0u, HAS_LISTED_JOINTS, has_lists));
    if (atomicLoad(&counters.demand.work) & work) != work {
        atomicOr(&counters.demand.work, work);
    }
}

var<workgroup> class_batches: array<u32, BATCH_CLASSES>;

// Whether the step's recorded commands cover the optional work, impacts, collision passes and intervals of every
// island, and the substeps of the large ones.
fn choices_are_recorded() -> bool {
    var fits = (atomicLoad(&counters.demand.work) & ~params.recorded_work) == 0u;
    fits &= atomicLoad(&counters.demand.interval_doublings) <= params.recorded_interval_doublings;
    let demand = &counters.demand.impact_rounds;
    let impacts = vec3u(atomicLoad(&(*demand)[0]), atomicLoad(&(*demand)[1]), atomicLoad(&(*demand)[2]));
    fits &= all(impacts <= params.recorded_impact_rounds);
    fits &= atomicLoad(&counters.demand.listed_bodies) <= params.recorded_listed_bodies;
    var total = 0u;
    var for_one_workgroup = 0u;
    for (var doublings = 0u; doublings < SUBSTEP_LEVELS; doublings++) {
        let count = atomicLoad(&counters.demand.bodies[doublings]);
        let passes = (params.recorded_passes >> (3u * doublings)) & DOUBLINGS_BITS;
        fits &= count == 0u || doublings < params.recorded_levels;
        fits &= atomicLoad(&counters.demand.pass_doublings[doublings]) <= passes;
        total += count;
        for_one_workgroup += select(0u, count, doublings >= params.few_from);
    }
    return fits && total <= params.recorded_bodies && for_one_workgroup <= MAX_SINGLE_WORKGROUP_BODIES;
}

// A workgroup numbers the batches of one group (a page, or the islands that span pages), with a lane for each class. If
// the islands need more than the step's commands have room for, the step halts as it does for a full buffer, and
// resumes from their choice of substeps.
@compute @workgroup_size(BATCH_CLASSES)
fn number_batches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let key = class_key(group.x * BATCH_CLASSES + lane);
    let shift = islands_in_a_batch_log2(lane);
    let count = (atomicLoad(&counts[key]) + (1u << shift) - 1u) >> shift;
    class_batches[lane] = count;
    workgroupBarrier();

    var fits = group.x != 0u || lane != 0u || choices_are_recorded();
    if count != 0u {
        var earlier = 0u;
        for (var other = 0u; other < lane; other++) {
            earlier += class_batches[other];
        }
        atomicStore(&counts[key + 1u], group.x * params.page_batches + earlier);
        let spans = group.x == params.page_count;
        let levels = SUBSTEP_LEVELS - lane / SIZE_CLASSES;
        atomicMax(&counters.demand.batches[u32(spans)], earlier + count);
        atomicMax(&counters.demand.batch_levels[u32(spans)], levels);
        fits &= earlier + count <= select(params.recorded_batches.x, params.recorded_batches.y, spans);
        fits &= levels <= select(params.recorded_batch_levels.x, params.recorded_batch_levels.y, spans);
    }
    if !fits {
        atomicStore(&counters.lacks_substeps, 1u);
        atomicStore(&counters.overflow_count, 1u);
    }
}

// Adds a body to its island's batch, and returns the batch plus 1. Bodies that may have static contacts take the places
// at the front and the others those at the back, so that neighbouring lanes take the same branches.
fn join_batch(slot: u32, root: u32, batch_class: u32) -> u32 {
    let rank = atomicLoad(&islands[root].rank);
    let batch = atomicLoad(&counts[class_key(batch_class) + 1u]) + (rank >> islands_in_a_batch_log2(batch_class));
    let is_at_back = atomicLoad(&graph_nodes[slot].serial_count) == 0u;
    let earlier = atomicAdd(&counts[member_key(batch, BATCH_BODIES + u32(is_at_back))], 1u);
    let place = select(earlier, BATCH_BODIES - 1u - earlier, is_at_back);
    atomicStore(&counts[member_key(batch, place)], slot);
    solver_scratch[slot].place = place;
    return batch + 1u;
}
