// Gathers each island's needs at its root, and chooses how it divides the step.

// Marks on a root: a bit for each count of surplus steps that one of its bodies has, and whether one has been reported.
const FIRST_SURPLUS_MARK: u32 = 64;
const WAS_REPORTED: u32 = 1024;
// In Body::flags: the report will name this body, at the end of the step.
const UNRESOLVED: u32 = 536870912;

// All but `overall`.
fn needs_at(slot: u32) -> Needs {
    let island = &nodes[slot].island;
    var needs = Needs();
    needs.measured = bitcast<f32>(atomicLoad(&(*island).measured));
    needs.passes = bitcast<f32>(atomicLoad(&(*island).passes));
    if FOOTPRINTS {
        needs.top = atomicLoad(&(*island).top);
    }
    if needs.top != 0u {
        needs.bottom = atomicLoad(&(*island).bottom);
        needs.buckling = bitcast<f32>(atomicLoad(&(*island).buckling));
        needs.buckling_per_metre = bitcast<f32>(atomicLoad(&(*island).buckling_per_metre));
    }
    if params.joint_count != 0u {
        needs.closing_compliance = bitcast<f32>(atomicLoad(&(*island).closing_compliance));
        needs.motor_force = bitcast<f32>(atomicLoad(&(*island).motor_force));
        needs.compliance = bitcast<f32>(atomicLoad(&(*island).compliance));
        needs.starting_force = bitcast<f32>(atomicLoad(&(*island).starting_force));
    }
    return needs;
}

// Floats that are not negative compare as their bits do. Most needs are too small to change any choice, and reading
// first spares a large island's root nearly every other write. `overall` is left to the caller.
fn raise_needs(slot: u32, needs: Needs) {
    let island = &nodes[slot].island;
    if needs.measured > least_measured() && bitcast<u32>(needs.measured) > atomicLoad(&(*island).measured) {
        atomicMax(&(*island).measured, bitcast<u32>(needs.measured));
    }
    if needs.passes > 1.0 && bitcast<u32>(needs.passes) > atomicLoad(&(*island).passes) {
        atomicMax(&(*island).passes, bitcast<u32>(needs.passes));
    }
    if needs.top != 0u {
        if needs.top > atomicLoad(&(*island).top) {
            atomicMax(&(*island).top, needs.top);
        }
        if needs.bottom > atomicLoad(&(*island).bottom) {
            atomicMax(&(*island).bottom, needs.bottom);
        }
        if bitcast<u32>(needs.buckling) > atomicLoad(&(*island).buckling) {
            atomicMax(&(*island).buckling, bitcast<u32>(needs.buckling));
        }
        if bitcast<u32>(needs.buckling_per_metre) > atomicLoad(&(*island).buckling_per_metre) {
            atomicMax(&(*island).buckling_per_metre, bitcast<u32>(needs.buckling_per_metre));
        }
    }
    if params.joint_count != 0u {
        if bitcast<u32>(needs.closing_compliance) > atomicLoad(&(*island).closing_compliance) {
            atomicMax(&(*island).closing_compliance, bitcast<u32>(needs.closing_compliance));
        }
        if bitcast<u32>(needs.motor_force) > atomicLoad(&(*island).motor_force) {
            atomicMax(&(*island).motor_force, bitcast<u32>(needs.motor_force));
        }
        if bitcast<u32>(needs.compliance) > atomicLoad(&(*island).compliance) {
            atomicMax(&(*island).compliance, bitcast<u32>(needs.compliance));
        }
        if bitcast<u32>(needs.starting_force) > atomicLoad(&(*island).starting_force) {
            atomicMax(&(*island).starting_force, bitcast<u32>(needs.starting_force));
        }
    }
}

// A measured need counts beside the overall one only if it crushes a large island, or is past the most substeps.
fn least_measured() -> f32 {
    return min(sqrt(CRUSHING_STRAIN / STRAIN_TOLERANCE) / HALVING_MARGIN, f32(1u << params.most_doublings));
}

fn add_needs(slot: u32, needs: Needs) {
    raise_needs(slot, needs);
    atomicMax(&nodes[slot].own_need, bitcast<u32>(abs(needs.overall)));
}

// Passes a body's needs on to its island's root. Returns its overall need.
fn gather_needs(slot: u32, root: u32) -> f32 {
    let bits = atomicLoad(&nodes[slot].own_need);
    if bitcast<f32>(bits) * HALVING_MARGIN > 1.0 && bits > atomicLoad(&nodes[root].island.overall) {
        atomicMax(&nodes[root].island.overall, bits);
    }
    raise_needs(root, needs_at(slot));
    return bitcast<f32>(bits);
}

// Each part is cleared only if the step can have written it.
fn clear_needs(slot: u32) {
    let island = &nodes[slot].island;
    atomicStore(&nodes[slot].own_need, 0u);
    atomicStore(&(*island).measured, 0u);
    atomicStore(&(*island).passes, 0u);
    if FOOTPRINTS && atomicLoad(&(*island).top) != 0u {
        atomicStore(&(*island).buckling, 0u);
        atomicStore(&(*island).buckling_per_metre, 0u);
        atomicStore(&(*island).top, 0u);
        atomicStore(&(*island).bottom, 0u);
    }
    if params.joint_count != 0u {
        atomicStore(&(*island).closing_compliance, 0u);
        atomicStore(&(*island).motor_force, 0u);
        atomicStore(&(*island).compliance, 0u);
        atomicStore(&(*island).starting_force, 0u);
    }
    if atomicLoad(&(*island).size) != 0u {
        atomicStore(&(*island).overall, 0u);
        atomicStore(&(*island).size, 0u);
        atomicStore(&(*island).need_sum, 0u);
        atomicStore(&(*island).doublings_sum, 0u);
        atomicStore(&(*island).reported_id, 0u);
    }
}

// What a body adds to its island's size, sum of needs and sum of doublings.
fn sums_of(need: f32, flags: u32) -> vec3u {
    return vec3u(1u, u32(min(need, f32(1u << SUBSTEP_LEVELS)) * NEED_UNITS), doublings_of(flags));
}

fn add_sums(root: u32, sums: vec3u) {
    if sums.x != 0u {
        atomicAdd(&nodes[root].island.size, sums.x);
        atomicAdd(&nodes[root].island.need_sum, sums.y);
        atomicAdd(&nodes[root].island.doublings_sum, sums.z);
    }
}

fn history_marks(flags: u32) -> u32 {
    let surplus = (FIRST_SURPLUS_MARK << ((flags >> SURPLUS_SHIFT) & SURPLUS_BITS)) & ~FIRST_SURPLUS_MARK;
    return surplus | select(0u, WAS_REPORTED, (flags & REPORTED) != 0u);
}

// The fewest that give this multiple.
fn doublings_for(need: f32, most: u32) -> u32 {
    let rounded_up = (bitcast<u32>(max(need, 1.0)) + 0x7fffffu) >> 23u;
    return min(rounded_up - 127u, most);
}

// Returns the flags that its bodies are to have. The count rises at once. It falls by half, after some steps in which
// that would have done with room to spare.
fn choice_of(root: u32, count: u32) -> u32 {
    let needs = needs_at(root);
    let marks = atomicLoad(&nodes[root].marks);
    let size = f32(count);
    // How many times a small island's tolerance its own is.
    let leniency = max(size / SMALL_ISLAND, 1.0);
    let measured = needs.measured / sqrt(min(leniency, CRUSHING_STRAIN / STRAIN_TOLERANCE));
    // A load may be a blow or one heavy body, so a column is also no taller than the island's upright contacts reach.
    let extent = f32(max(needs.top, ~needs.bottom) - ~needs.bottom) / COARSE_PER_METRE;
    let buckling = min(needs.buckling, needs.buckling_per_metre * extent) / leniency;
    let pressed = max(needs.closing_compliance * needs.motor_force, needs.compliance * needs.starting_force);
    let driven = min(need_for(pressed), LARGEST_PREDICTION);
    let worst = max(bitcast<f32>(atomicLoad(&nodes[root].island.overall)), driven) / sqrt(leniency);
    let mean = f32(atomicLoad(&nodes[root].island.need_sum)) / (NEED_UNITS * size) / need_for(MEAN_STRAIN_TOLERANCE);
    let need = max(max(worst, buckling), max(mean, measured));

    let most = params.most_doublings;
    let before = min((2u * atomicLoad(&nodes[root].island.doublings_sum) + count) / (2u * count), most);
    let pass_doublings = doublings_for(needs.passes / leniency, MOST_PASS_DOUBLINGS);
    let surplus_steps = firstLeadingBit(((marks / FIRST_SURPLUS_MARK) & 15u) | 1u);
    let has_surplus = max(doublings_for(HALVING_MARGIN * need, most), pass_doublings) < before;
    let falls = has_surplus && surplus_steps == SURPLUS_BITS;
    let doublings = max(max(doublings_for(need, most), min(pass_doublings, most)), before - u32(falls));
    let is_unresolved = params.has_automatic_substeps != 0u && before == most && measured > f32(1u << most);
    return (doublings << DOUBLINGS_SHIFT) | (pass_doublings << PASS_DOUBLINGS_SHIFT)
        | (select(0u, surplus_steps + 1u, has_surplus && !falls) << SURPLUS_SHIFT)
        | select(0u, REPORTED, is_unresolved || (marks & WAS_REPORTED) != 0u);
}

@compute @workgroup_size(WORKGROUP)
fn choose_substeps(@builtin(global_invocation_id) thread: vec3u) {
    let root = thread.x;
    if root >= params.body_count || all_is_still() || halted() {
        return;
    }
    let size = atomicLoad(&nodes[root].island.size);
    if size == 0u || !is_awake(bodies[root].flags) {
        return;
    }
    let choice = choice_of(root, size);
    atomicStore(&nodes[root].island.doublings_sum, choice);
    if doublings_of(choice) != 0u {
        atomicAdd(&control.divided[doublings_of(choice)], size);
    }
    if pass_doublings_of(choice) != 0u {
        atomicMax(&control.pass_doublings[doublings_of(choice)], pass_doublings_of(choice));
    }
}

// Whether the step's commands have the substeps and the passes that the islands chose.
fn choices_are_recorded() -> bool {
    var fits = true;
    var for_one_workgroup = 0u;
    for (var doublings = 0u; doublings < SUBSTEP_LEVELS; doublings++) {
        let count = atomicLoad(&control.divided[doublings]);
        let passes = (params.recorded_passes >> (3u * doublings)) & DOUBLINGS_BITS;
        fits &= count == 0u || doublings <= params.recorded_doublings;
        fits &= atomicLoad(&control.pass_doublings[doublings]) <= passes;
        for_one_workgroup += select(0u, count, doublings >= params.few_from);
    }
    return fits && for_one_workgroup <= MOST_FOR_ONE_WORKGROUP;
}

// Too few are handled as a full buffer is, except that the step is taken up again from here.
@compute @workgroup_size(1)
fn check_substeps() {
    if !halted() && !choices_are_recorded() {
        atomicStore(&control.lacks_substeps, 1u);
        atomicStore(&control.shortfall, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn adopt_substeps(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || all_is_still() || halted() || !is_awake(bodies[slot].flags) {
        return;
    }
    let root = bodies[slot].island;
    let choice = atomicLoad(&nodes[root].island.doublings_sum);
    if choice != (bodies[slot].flags & SUBSTEPPING_BITS) {
        change_flags(slot, SUBSTEPPING_BITS, choice);
    }
    if doublings_of(choice) != 0u {
        atomicAdd(&control.tallies[slot / params.page_slots].divided[doublings_of(choice)], 1u);
    }
    if (choice & REPORTED) != 0u && (atomicLoad(&nodes[root].marks) & WAS_REPORTED) == 0u {
        if atomicLoad(&nodes[slot].own_need) == atomicLoad(&nodes[root].island.overall) {
            atomicMax(&nodes[root].island.reported_id, ~bodies[slot].id);
        }
    }
}

// The page's bodies that have doubled their substeps at least this often. They lead its list of divided bodies.
fn divided_from(least: u32) -> u32 {
    var count = 0u;
    for (var doublings = least; doublings < SUBSTEP_LEVELS; doublings++) {
        count += atomicLoad(&control.tallies[task.page].divided[doublings]);
    }
    return count;
}

fn note_choice(slot: u32, flags: u32) {
    let doublings = doublings_of(flags);
    if doublings != 0u {
        let place = divided_from(doublings + 1u) + atomicAdd(&control.tallies[task.page].divided_listed[doublings], 1u);
        workspaces[task.page * params.page_slots + place].divided = slot;
    }
    if (flags & REPORTED) != 0u && atomicLoad(&nodes[bodies[slot].island].island.reported_id) == ~bodies[slot].id {
        change_flags(slot, 0u, UNRESOLVED);
    }
}
