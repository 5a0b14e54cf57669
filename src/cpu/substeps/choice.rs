//! Adaptive substepping: gathers each island's needs, and chooses how it divides the step. The CPU reference of
//! `shaders/substeps/gather.wgsl` and `choice.wgsl`.

use rayon::prelude::*;

use super::needs::{self, Needs, need_for};
use super::transmission_needs::needs_of_transmission;
use crate::constants::{
    BodyFlags, COARSE_PER_METRE, CRUSHING_STRAIN, HALVING_MARGIN, IslandMarks, JointFlags, MAX_PASS_DOUBLINGS,
    MAX_PREDICTED_NEED, MEAN_STRAIN_TOLERANCE, NEED_UNITS, OUT_OF_SUBSTEPS, SMALL_ISLAND, STRAIN_TOLERANCE,
    SUBSTEP_LEVELS, SURPLUS_BITS, UNCOLOURED,
};
use crate::cpu::joints::JointOrder;
use crate::layout::{Contact, Division, Params, RawEvent, State, Substepping};

#[derive(Clone, Copy, Default)]
struct Island {
    largest: Needs,
    size: u32,
    /// The sums of its bodies' overall needs, in `NEED_UNITS`, and of their doublings in the last step.
    need_sum: u32,
    doublings_sum: u32,
    surplus_steps: u32,
    /// The most that any of its bodies has had in this step.
    interval_doublings: u32,
    is_reported: bool,
}

/// The fewest doublings that meet the need: `⌈log₂ need⌉`.
fn doublings_for(need: f32, most: u32) -> u32 {
    (0..most).find(|&doublings| need <= (1 << doublings) as f32).unwrap_or(most)
}

impl Island {
    /// The island's tolerance, as a multiple of a small island's.
    fn tolerance_scale(&self) -> f32 {
        (self.size as f32 / SMALL_ISLAND).max(1.0)
    }

    /// The need from the loads that the island bore in the last step.
    fn measured_need(&self) -> f32 {
        self.largest.measured / self.tolerance_scale().min(CRUSHING_STRAIN / STRAIN_TOLERANCE).sqrt()
    }

    fn need(&self) -> f32 {
        let (largest, size) = (self.largest, self.size as f32);
        // A load may come from an impact or one heavy body, so a column's height is also limited to the vertical extent
        // of the island's upright contacts.
        let extent = largest.top.saturating_sub(!largest.bottom) as f32 / COARSE_PER_METRE;
        let buckling = largest.buckling.min(largest.buckling_per_metre * extent) / self.tolerance_scale();
        let pressed =
            (largest.closing_compliance * largest.motor_force).max(largest.compliance * largest.starting_force);
        let driven = need_for(pressed).min(MAX_PREDICTED_NEED);
        let of_links = if largest.marks.intersects(IslandMarks::IS_COUPLED) { largest.if_coupled } else { 0.0 };
        let worst = largest.overall.max(driven).max(of_links) / self.tolerance_scale().sqrt();
        let mean = self.need_sum as f32 / (NEED_UNITS * size) / need_for(MEAN_STRAIN_TOLERANCE);
        worst.max(buckling).max(mean).max(self.measured_need())
    }

    /// The count of substeps rises at once. It halves only after some steps in which half would have done with room to
    /// spare.
    fn choose(&self, params: &Params) -> Substepping {
        let most = params.max_doublings;
        let before = ((2 * self.doublings_sum + self.size) / (2 * self.size)).min(most);
        let impacts = (self.largest.impacts as f32 / self.tolerance_scale()).min(1.0);
        // Intervals do not lengthen within a step, or an island would be rewound again and again.
        let least = self.interval_doublings.max(params.min_interval_doublings());
        let interval_doublings =
            doublings_for(self.largest.intervals * impacts, most.min(MAX_PASS_DOUBLINGS)).max(least);
        let in_intervals = interval_doublings > 0;
        let turning = doublings_for(self.largest.passes / self.tolerance_scale(), MAX_PASS_DOUBLINGS);
        let pass_doublings = if in_intervals { turning.min(most).max(interval_doublings) } else { turning };
        let need = self.need();
        let has_surplus = doublings_for(HALVING_MARGIN * need, most).max(pass_doublings) < before;
        let (falls, surplus_steps) = match self.surplus_steps {
            steps if params.is_later_interval() => (false, steps),
            steps if has_surplus && steps < SURPLUS_BITS => (false, steps + 1),
            _ => (has_surplus, 0),
        };
        let doublings = doublings_for(need, most).max(pass_doublings.min(most)).max(before - u32::from(falls));
        let is_unresolved =
            params.has_automatic_substeps != 0 && before == most && self.measured_need() > (1 << most) as f32;
        Substepping {
            division: Division { doublings, pass_doublings, in_intervals },
            surplus_steps,
            is_reported: self.is_reported || is_unresolved,
        }
    }
}

/// Returns the needs by body. A manifold's go to its owner, and a joint's to its second body if that is dynamic.
fn gather_needs(state: &State, joints: &JointOrder, in_stream: &[bool], params: &Params) -> Vec<Needs> {
    let mut all = vec![Needs::default(); state.bodies.len()];
    let is_solved = |contact: &&Contact| contact.count > 0 && state.bodies[contact.a as usize].is_awake();
    let needs_of = |contact: &Contact| needs::of_manifold(contact, state, joints, in_stream, params);
    let owned = state.contacts.par_chunk_by(|one, other| one.a == other.a);
    let most =
        |own: &[Contact]| Some((own[0].a as usize, own.iter().filter(is_solved).map(needs_of).reduce(Needs::max)?));
    for (owner, needs) in owned.filter_map(most).collect::<Vec<_>>() {
        all[owner] = needs;
    }
    for &(id, colour) in &joints.awake_joints {
        let joint = &state.joints[id];
        let [a, b] = joint.bodies();
        let own = &mut all[if state.bodies[b].is(BodyFlags::DYNAMIC) { b } else { a }];
        let counts = (colour == UNCOLOURED).then(|| [a, b].map(|id| joints.counts[id] as f32));
        *own = own.max(needs::of_joint(joint, state, counts, params));
        if joint.has(JointFlags::TRANSMITS) {
            *own = own.max(needs_of_transmission(joint, state, params));
        }
    }
    all
}

/// Returns a raw event for each island that has just run out of substeps, and the islands' marks by their labels.
pub(in crate::cpu) fn choose_substeps(
    state: &mut State,
    joints: &JointOrder,
    in_stream: &[bool],
    params: &Params,
) -> (Vec<RawEvent>, Vec<IslandMarks>) {
    let needs = gather_needs(state, joints, in_stream, params);
    let mut islands = vec![Island::default(); state.bodies.len()];
    for (body, own) in state.bodies.iter().zip(&needs).filter(|(body, _)| body.is_awake()) {
        let (island, before) = (&mut islands[body.island as usize], body.substepping());
        island.largest = island.largest.max(*own);
        island.size += 1;
        island.need_sum =
            island.need_sum.wrapping_add((own.overall.min((1 << SUBSTEP_LEVELS) as f32) * NEED_UNITS) as u32);
        island.doublings_sum += before.division.doublings;
        island.surplus_steps = island.surplus_steps.max(before.surplus_steps);
        island.interval_doublings = island.interval_doublings.max(before.division.interval_doublings());
        island.is_reported |= before.is_reported;
    }
    let choices = Vec::from_iter(islands.iter().map(|island| (island.size > 0).then(|| island.choose(params))));
    let mut raw_events = Vec::new();
    for (body, own) in state.bodies.iter_mut().zip(&needs).filter(|(body, _)| body.is_awake()) {
        let (island, choice) = (&mut islands[body.island as usize], choices[body.island as usize].unwrap_or_default());
        body.set_substepping(choice);
        if choice.is_reported && !island.is_reported && own.overall == island.largest.overall {
            island.is_reported = true;
            raw_events.push(RawEvent { a: body.id, kind: OUT_OF_SUBSTEPS, ..RawEvent::default() });
        }
    }
    (raw_events, islands.iter().map(|island| island.largest.marks).collect())
}
