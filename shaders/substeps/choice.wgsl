// Adaptive substepping: each island chooses its substeps, collision passes and intervals from the needs at its root
// (`needs.wgsl`).

import package::common::bindings::{
    all_is_still, args, bodies, counters, counts, graph_nodes, halted, islands, params, solver_scratch,
};
import package::common::body_flags::{change_flags, is_awake};
import package::common::table::{divided_body_key, placement_key, reported_key};
import package::constants::{
    ASLEEP, COARSE_PER_METRE, CRUSHING_STRAIN, DOUBLINGS_SHIFT, FIRST_INTERVALS_MARK, FIRST_SURPLUS_MARK,
    HALVING_MARGIN, IN_INTERVALS, IS_COUPLED, MAX_PASS_DOUBLINGS, MAX_PREDICTED_NEED, MEAN_STRAIN_TOLERANCE, NEED_UNITS,
    PASS_DOUBLINGS_SHIFT, REPORTED, SMALL_ISLAND, STRAIN_TOLERANCE, SUBSTEPPING_BITS, SUBSTEP_LEVELS, SURPLUS_BITS,
    SURPLUS_SHIFT, UNRESOLVED, WAS_REPORTED, WORKGROUP,
};
import package::graph::batches::{COUPLED_BIT, NO_CLASS, classify_island, is_batched, join_batch};
import package::graph::sleep::{fall_asleep, is_ready_to_sleep};
import package::graph::union_find::root_of;
import package::intervals::clock::{is_later_interval, is_step_divided, min_interval_doublings, note_interval_start};
import package::substeps::bounces::{impact_rounds_for, island_plan_for, keep_falling_speed};
import package::joints::graph::is_marked_as_link;
import package::substeps::division::{doublings_in_interval, doublings_of, interval_doublings_of, pass_doublings_of};
import package::substeps::gather::needs_at;
import package::substeps::needs::need_for;

fn history_marks(flags: u32) -> u32 {
    let surplus = (FIRST_SURPLUS_MARK << ((flags >> SURPLUS_SHIFT) & SURPLUS_BITS)) & ~FIRST_SURPLUS_MARK;
    let intervals = (FIRST_INTERVALS_MARK << interval_doublings_of(flags)) & ~FIRST_INTERVALS_MARK;
    return surplus | intervals | select(0u, WAS_REPORTED, (flags & REPORTED) != 0u);
}

// The fewest doublings that meet the need: ⌈log₂ need⌉, read from the float's exponent.
fn doublings_for(need: f32, most: u32) -> u32 {
    let rounded_up = (bitcast<u32>(max(need, 1.0)) + 0x7fffffu) >> 23u;
    return min(rounded_up - 127u, most);
}

// Returns the flags that the island's bodies are to have. The count of substeps rises at once. It halves only after
// some steps in which half would have done with room to spare.
fn choice_of(root: u32, count: u32) -> u32 {
    let needs = needs_at(root);
    let marks = atomicLoad(&graph_nodes[root].marks);
    let size = f32(count);
    // The island's tolerance, as a multiple of a small island's.
    let tolerance_scale = max(size / SMALL_ISLAND, 1.0);
    let measured = needs.measured / sqrt(min(tolerance_scale, CRUSHING_STRAIN / STRAIN_TOLERANCE));
    // A load may come from an impact or one heavy body, so a column's height is also limited to the vertical extent of
    // the island's upright contacts.
    let extent = f32(max(needs.top, ~needs.bottom) - ~needs.bottom) / COARSE_PER_METRE;
    let buckling = min(needs.buckling, needs.buckling_per_metre * extent) / tolerance_scale;
    let pressed = max(needs.closing_compliance * needs.motor_force, needs.compliance * needs.starting_force);
    let driven = min(need_for(pressed), MAX_PREDICTED_NEED);
    let of_links = select(0.0, needs.if_coupled, (marks & IS_COUPLED) != 0u);
    let worst = max(max(bitcast<f32>(atomicLoad(&islands[root].overall)), driven), of_links) / sqrt(tolerance_scale);
    let mean = f32(atomicLoad(&islands[root].need_sum)) / (NEED_UNITS * size) / need_for(MEAN_STRAIN_TOLERANCE);
    let need = max(max(worst, buckling), max(mean, measured));

    let most = params.max_doublings;
    let before = min((2u * atomicLoad(&islands[root].doublings_sum) + count) / (2u * count), most);
    let impacts = min(f32(atomicLoad(&islands[root].impacts)) / tolerance_scale, 1.0);
    // Intervals do not lengthen within a step, or an island would be rewound again and again.
    let least = max(min_interval_doublings(), firstLeadingBit(((marks / FIRST_INTERVALS_MARK) & 31u) | 1u));
    let interval_doublings = max(doublings_for(needs.intervals * impacts, min(most, MAX_PASS_DOUBLINGS)), least);
    var pass_doublings = doublings_for(needs.passes / tolerance_scale, MAX_PASS_DOUBLINGS);
    if interval_doublings != 0u {
        pass_doublings = max(min(pass_doublings, most), interval_doublings);
    }
    var surplus_steps = firstLeadingBit(((marks / FIRST_SURPLUS_MARK) & 15u) | 1u);
    var falls = false;
    if !is_later_interval() {
        let has_surplus = max(doublings_for(HALVING_MARGIN * need, most), pass_doublings) < before;
        falls = has_surplus && surplus_steps == SURPLUS_BITS;
        surplus_steps = select(0u, surplus_steps + 1u, has_surplus && !falls);
    }
    let doublings = max(max(doublings_for(need, most), min(pass_doublings, most)), before - u32(falls));
    let is_unresolved = params.has_automatic_substeps != 0u && before == most && measured > f32(1u << most);
    return (doublings << DOUBLINGS_SHIFT) | (pass_doublings << PASS_DOUBLINGS_SHIFT) | (surplus_steps << SURPLUS_SHIFT)
        | select(0u, IN_INTERVALS, interval_doublings != 0u)
        | select(0u, REPORTED, is_unresolved || (marks & WAS_REPORTED) != 0u);
}

@compute @workgroup_size(WORKGROUP)
fn choose_substeps(@builtin(global_invocation_id) thread: vec3u) {
    let root = thread.x;
    if root >= params.body_count || all_is_still() || halted() {
        return;
    }
    if root_of(root) != root || !is_awake(bodies[root].flags) {
        return;
    }
    var choice = ASLEEP;
    if !is_ready_to_sleep(root) {
        let size = atomicLoad(&islands[root].size);
        choice = choice_of(root, size);
        let impact_rounds = impact_rounds_for(atomicLoad(&graph_nodes[root].marks), size, choice);
        classify_island(root, size, doublings_in_interval(choice), impact_rounds);
    }
    atomicStore(&islands[root].choice, choice);
    if (choice & IN_INTERVALS) != 0u {
        atomicMax(&counters.demand.interval_doublings, pass_doublings_of(choice));
    } else if pass_doublings_of(choice) != 0u {
        atomicMax(&counters.demand.pass_doublings[doublings_of(choice)], pass_doublings_of(choice));
    }
}

// Applies each island's choice to its bodies, and gives those of small islands their batches.
@compute @workgroup_size(WORKGROUP)
fn adopt_choices(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || all_is_still() || halted() || !is_awake(bodies[slot].flags) {
        return;
    }
    let root = root_of(slot);
    let choice = atomicLoad(&islands[root].choice);
    if choice == ASLEEP {
        fall_asleep(slot);
        return;
    }
    if choice != (bodies[slot].flags & SUBSTEPPING_BITS) {
        keep_falling_speed(slot, choice);
        change_flags(slot, SUBSTEPPING_BITS, choice);
    }
    var placement = choice;
    let batch_class = atomicLoad(&islands[root].batch_class);
    if batch_class != NO_CLASS {
        placement |= join_batch(slot, root, batch_class);
    } else if doublings_in_interval(choice) != 0u {
        atomicAdd(&counters.list_counts[slot / params.page_slots].divided[doublings_in_interval(choice)], 1u);
    }
    if is_marked_as_link(slot) && (atomicLoad(&graph_nodes[root].marks) & IS_COUPLED) != 0u {
        placement |= COUPLED_BIT;
    }
    solver_scratch[slot].island_plan = island_plan_for(slot, root, choice);
    if is_step_divided() {
        note_interval_start(slot, root);
    }
    if placement != 0u {
        atomicStore(&counts[placement_key(slot)], placement);
    }
    if (choice & REPORTED) != 0u && (atomicLoad(&graph_nodes[root].marks) & WAS_REPORTED) == 0u {
        if atomicLoad(&graph_nodes[slot].own_need) == atomicLoad(&islands[root].overall) {
            atomicMax(&counts[reported_key(root)], ~bodies[slot].id);
        }
    }
}

// The count of the page's bodies in large islands with at least this many doublings. They come first in its list.
fn divided_from(least: u32) -> u32 {
    var count = 0u;
    for (var doublings = least; doublings < SUBSTEP_LEVELS; doublings++) {
        count += atomicLoad(&counters.list_counts[args.page].divided[doublings]);
    }
    return count;
}

// Lists a body of a large island that has doubled its substeps, and flags the body that its island's report names.
fn note_choice(slot: u32, placement: u32) {
    let doublings = doublings_in_interval(placement);
    if doublings != 0u && !is_batched(placement) {
        let item =
            divided_from(doublings + 1u) + atomicAdd(&counters.list_counts[args.page].divided_listed[doublings], 1u);
        atomicStore(&counts[divided_body_key(item)], slot);
    }
    if (placement & REPORTED) != 0u && atomicLoad(&counts[reported_key(root_of(slot))]) == ~bodies[slot].id {
        change_flags(slot, 0u, UNRESOLVED);
    }
}
