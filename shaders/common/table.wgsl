// The table: counters and lists that last for one step or interval, which begins by clearing them. src/gpu/table.rs
// sizes its parts, which come in this order.

import package::common::bindings::{args, params};
import package::constants::{BATCH_BODIES, BATCH_CLASSES, COLOURS, SCAN_BLOCK, SPLIT_COUNT_UNIT};

// Stands for no entry, wherever a key or an index is expected.
const NO_KEY: u32 = 0xffffffffu;

// 1. The counting sort of the grid's cells.
// 2. The counting sort of the manifolds, page by page (`graph/order.wgsl`).
fn first_order_key() -> u32 {
    return (params.cell_count / SCAN_BLOCK + 1u) * SCAN_BLOCK;
}

// 3. The counting sort of the joints, from `params.first_joint_key` (`joints/order.wgsl`).
// 4. Batches. They are numbered by group: those of each page, and last those whose islands span several pages.
fn batch_total() -> u32 {
    return params.page_count * params.page_batches + params.spanning_batches;
}

// Each class of each group has the count of its islands, and in the next word its first batch.
fn class_key(batch_class: u32) -> u32 {
    return params.first_class_key + 2u * batch_class;
}

// Each batch has the slots of its bodies, and then the counts of those at the front and at the back of that list.
fn member_key(batch: u32, place: u32) -> u32 {
    return class_key((params.page_count + 1u) * BATCH_CLASSES) + batch * (BATCH_BODIES + 2u) + place;
}

// The kernels that solve batches and impacts have no binding to spare for `counters.loop_cut`.
fn loop_cut_key() -> u32 {
    return member_key(batch_total(), 0u);
}

// The last impact iteration that is known to have work: for the large islands, or for the batches that span pages.
fn impacts_end_key(is_spanning: bool) -> u32 {
    return loop_cut_key() + 1u + u32(is_spanning);
}

// The number of the impact iteration: for its constraints, and for its bodies.
fn impact_iteration_key(is_for_bodies: bool) -> u32 {
    return loop_cut_key() + 3u + u32(is_for_bodies);
}

// The lengths of a page's two lists for the impact solver: of bodies, and then of manifolds.
fn listed_count_key(page: u32, list: u32) -> u32 {
    return loop_cut_key() + 5u + 2u * page + list;
}

// 5. Six columns of one word for each body, and then twelve words for each body. A force model has only the columns,
// and needs them for the fifth.
fn body_key(column: u32, slot: u32) -> u32 {
    return params.first_body_key + column * params.page_count * params.page_slots + slot;
}

// Where and how the body is solved (`graph/batches.wgsl`).
fn placement_key(slot: u32) -> u32 { return body_key(0u, slot); }
// This word has the next bit if the body's motion has diverged.
const DIVERGED_BIT: u32 = SPLIT_COUNT_UNIT / 2u;
fn diverged_key(slot: u32) -> u32 { return body_key(1u, slot); }
// The bits of the inertia that the body's joints need, as an f32.
fn min_inertia_key(slot: u32) -> u32 { return body_key(2u, slot); }
// A root has the complement of the id of the body that its island's report names.
fn reported_key(slot: u32) -> u32 { return body_key(3u, slot); }
// The page's lists of the bodies with static contacts, and of those in large islands that doubled their substeps.
fn static_body_key(item: u32) -> u32 { return body_key(4u, args.page * params.page_slots + item); }
fn divided_body_key(item: u32) -> u32 { return body_key(5u, args.page * params.page_slots + item); }
// Until the first of those lists is filled, its column has the head of the chain of contact slots that each body owns
// (`broadphase/create_contacts.wgsl`).
fn kept_head_key(slot: u32) -> u32 { return body_key(4u, slot); }
// The impact solver (`solver/impacts`) has the other bits of the second column, and borrows two that are idle while it
// runs. It leaves zeros in the first of those.
fn impact_progress_key(slot: u32) -> u32 { return diverged_key(slot); }
fn impact_restitution_key(slot: u32) -> u32 { return min_inertia_key(slot); }
fn impact_clock_key(slot: u32) -> u32 { return reported_key(slot); }
// The colouring's proposals and the Jacobi sums use the twelve words in turn, and each leaves zeros for the other.
fn proposal_key(slot: u32, colour: u32) -> u32 { return body_key(6u, 0u) + COLOURS * slot + colour; }
fn sum_key(slot: u32, word: u32) -> u32 { return proposal_key(slot, word); }
// So does a round of impacts before it has any sums, for the priority of the body's first hit and the count of its
// hits.
fn priority_key(slot: u32) -> u32 { return sum_key(slot, 0u); }
fn impact_count_key(slot: u32) -> u32 { return sum_key(slot, 1u); }
// After those, a link counts its self-contacts there as its collision pass begins.
fn self_contact_count_key(slot: u32) -> u32 { return sum_key(slot, 0u); }
// Motion clamping has words that the solver no longer needs. They are the deepest overlap of the body's static
// contacts, and the share of its motion that it gives up, in all and for its own cast alone.
fn static_overlap_key(slot: u32) -> u32 { return reported_key(slot); }
fn clamped_share_key(slot: u32) -> u32 { return sum_key(slot, 0u); }
fn own_share_key(slot: u32) -> u32 { return sum_key(slot, 1u); }
// Its leader's slot plus 1, and the fraction of its motion that takes it to where the leader began.
fn leader_key(slot: u32) -> u32 { return sum_key(slot, 2u); }
fn leader_fraction_key(slot: u32) -> u32 { return sum_key(slot, 3u); }

// 6. The joints in the order in which they are solved, and then the chains of `joints/collision_filter.wgsl`.
fn joint_order_key(place: u32) -> u32 {
    return params.first_joint_place + place;
}

// 7. The summaries of crowded buckets, from `params.first_summary` (`broadphase/crowds.wgsl`).
// 8. Each body's contacts in a force model, from `params.first_adjacency` (`dem/body_contacts.wgsl`). This part is not
// cleared.
