//! Batches of islands that are solved together, on copies of their bodies and constraints. Small islands are packed
//! into batches that stay in one core's cache for all their substeps. A large island's batch spreads each of its loops
//! over the cores instead.

use std::ops::Range;

use rayon::prelude::*;

use super::member::Member;
use crate::constants::{BodyFlags, FIRST_MANIFOLD_PHASE, JointFlags, STATIC_CONTACT, UNCOLOURED};
use crate::cpu::joints::{JointOrder, driver_of};
use crate::cpu::parallel::{MIN_ITEMS, each};
use crate::layout::{Contact, Joint, LinkPlace, State, Transmission};

/// In an iteration, the joints' colours and then the manifolds' colours come before these phases.
const SPLIT_PHASE: u32 = FIRST_MANIFOLD_PHASE + UNCOLOURED;
const SELF_CONTACT_PHASE: u32 = SPLIT_PHASE + 1;
const STATIC_PHASE: u32 = SPLIT_PHASE + 2;

/// The islands with one division of the step, as indices into the state.
#[derive(Default)]
pub(super) struct Group<'a> {
    pub bodies: Vec<usize>,
    /// Contacts with or without points. A pair that spans two islands is in no group: it was found not to touch in this
    /// step.
    pub contacts: Vec<usize>,
    /// Each joint's index and colour.
    pub joints: Vec<(usize, u32)>,
    pub trees: Vec<&'a [LinkPlace]>,
}

pub(super) enum Rows {
    Joint(Joint),
    Manifold(Contact),
}

pub(super) struct Constraint {
    /// The constraint's index in the state's joints or contacts.
    index: usize,
    pub bodies: [usize; 2],
    /// The indices of its dynamic bodies in `Batch::members`.
    pub members: [Option<usize>; 2],
    pub rows: Rows,
    pub transmission: Option<Box<JointTransmission>>,
}

pub(super) struct JointTransmission {
    pub record: Transmission,
    /// If the joint's gear is engaged, the indices of its driver's dynamic bodies in `Batch::members`.
    pub driver_members: Option<[Option<usize>; 2]>,
}

impl Constraint {
    /// Whether the iterations solve it. An articulated joint is there only for its gear, and for impacts.
    pub fn has_rows(&self) -> bool {
        !matches!(&self.rows, Rows::Joint(joint) if !joint.flags.has_rows())
    }

    /// The members that the row of its gear changes. One that both joints share is there twice.
    pub fn gear_members(&self) -> impl Iterator<Item = usize> + use<> {
        let (own, driver) = (self.members, self.transmission.as_ref().and_then(|it| it.driver_members));
        driver.into_iter().flat_map(move |driver| [own, driver]).flatten().flatten()
    }
}

pub(super) struct Batch {
    pub members: Vec<Member>,
    /// In solve order: each colour, the uncoloured constraints, the links' self-contacts, and then the static contacts
    /// by body and id.
    pub constraints: Vec<Constraint>,
    pub colours: Vec<Range<usize>>,
    pub uncoloured: Range<usize>,
    pub self_contacts: Range<usize>,
    /// The indices of the joints in `constraints`.
    pub joints: Vec<usize>,
    /// The indices of its articulations in the group's `trees`.
    pub trees: Vec<usize>,
    /// What their joints have become.
    pub articulated_joints: Vec<(Joint, Transmission)>,
}

/// A constraint, before it is copied into a batch.
#[derive(Clone, Copy)]
struct Entry {
    phase: u32,
    is_joint: bool,
    index: usize,
}

/// Packs whole islands into each batch, until it has enough bodies to be worth a thread.
pub(super) fn batches(state: &State, group: &Group, order: &JointOrder) -> Vec<Batch> {
    let island_of = |id: usize| state.bodies[id].island;
    let mut by_island = group.bodies.clone();
    by_island.sort_by_cached_key(|&id| island_of(id));
    let mut lists: Vec<(Vec<usize>, Vec<Entry>)> = Vec::new();
    // By body id: the body's batch, and its index there.
    let mut places = vec![(0, 0); state.bodies.len()];
    for island in by_island.chunk_by(|&one, &other| island_of(one) == island_of(other)) {
        if lists.last().is_none_or(|(ids, _)| ids.len() + island.len() > MIN_ITEMS) {
            lists.push(Default::default());
        }
        let batch = lists.len() - 1;
        for &id in island {
            places[id] = (batch, lists[batch].0.len());
            lists[batch].0.push(id);
        }
    }

    let mut trees = vec![Vec::new(); lists.len()];
    group.trees.iter().enumerate().for_each(|(index, tree)| trees[places[tree[1].body].0].push(index));
    let is_listed = |&&(index, _): &&(usize, u32)| state.features.bounces || state.joints[index].flags.has_rows();
    for &(index, colour) in group.joints.iter().filter(is_listed) {
        let owner = state.joints[index].bodies().into_iter().find(|&id| state.bodies[id].is(BodyFlags::DYNAMIC));
        let entry = Entry { phase: if colour == UNCOLOURED { SPLIT_PHASE } else { colour }, is_joint: true, index };
        owner.into_iter().for_each(|id| lists[places[id].0].1.push(entry));
    }
    let entry = |&index: &usize| {
        let contact @ &Contact { a, colour, count, .. } = &state.contacts[index];
        let phase = match colour {
            STATIC_CONTACT => STATIC_PHASE,
            _ if order.links.is_self_contact(contact.bodies()) => SELF_CONTACT_PHASE,
            _ => FIRST_MANIFOLD_PHASE + colour,
        };
        (count > 0).then_some((a as usize, Entry { phase, is_joint: false, index }))
    };
    for (owner, entry) in each(&group.contacts).filter_map(entry).collect::<Vec<_>>() {
        lists[places[owner].0].1.push(entry);
    }
    let batch =
        |((ids, entries), trees): ((Vec<_>, _), _)| Batch { trees, ..Batch::new(state, &ids, entries, &places, order) };
    lists.into_par_iter().zip(trees).map(batch).collect()
}

impl Batch {
    fn new(
        state: &State,
        ids: &[usize],
        mut entries: Vec<Entry>,
        places: &[(usize, usize)],
        order: &JointOrder,
    ) -> Self {
        // The sort is stable, so each body's static contacts stay in order of id.
        entries.par_sort_by_key(|entry| entry.phase);
        let start = |phase: u32| entries.partition_point(|entry| entry.phase < phase);
        let colours = (0..SPLIT_PHASE).map(|phase| start(phase)..start(phase + 1)).filter(|range| !range.is_empty());
        let constraint = |&Entry { is_joint, index, .. }: &Entry| {
            let (bodies, rows) = match is_joint {
                true => (state.joints[index].bodies(), Rows::Joint(state.joints[index])),
                false => (state.contacts[index].bodies(), Rows::Manifold(state.contacts[index])),
            };
            let members_of =
                |bodies: [usize; 2]| bodies.map(|id| state.bodies[id].is(BodyFlags::DYNAMIC).then_some(places[id].1));
            let transmission = (is_joint && state.joints[index].has(JointFlags::TRANSMITS)).then(|| {
                let driver_members = driver_of(&state.joints[index], state).map(|driver| members_of(driver.bodies()));
                Box::new(JointTransmission { record: state.transmission(index), driver_members })
            });
            Constraint { index, bodies, members: members_of(bodies), rows, transmission }
        };
        let mut batch = Self {
            members: each(ids)
                .map(|&id| Member::new(state.bodies[id], state.solver_bodies[id], order.jointed[id]))
                .collect(),
            constraints: each(&entries).map(constraint).collect(),
            colours: colours.collect(),
            uncoloured: start(SPLIT_PHASE)..start(SELF_CONTACT_PHASE),
            self_contacts: start(SELF_CONTACT_PHASE)..start(STATIC_PHASE),
            joints: (0..entries.len()).filter(|&place| entries[place].is_joint).collect(),
            trees: Vec::new(),
            articulated_joints: Vec::new(),
        };
        batch.members.iter_mut().for_each(|member| member.is_link = order.links.is_link(member.body.id as usize));
        for (index, constraint) in batch.constraints[batch.self_contacts.end..].iter().enumerate() {
            let Some(own) = constraint.members[0].map(|place| &mut batch.members[place].static_contacts) else {
                continue;
            };
            *own = if own.end == 0 { index } else { own.start }..index + 1;
        }
        for island in batch.members.chunk_by_mut(|one, other| one.body.island == other.body.island) {
            let size = island.len() as u32;
            island.iter_mut().for_each(|member| member.island_size = size);
        }
        for constraint in batch.constraints[batch.uncoloured.clone()].iter().filter(|own| own.has_rows()) {
            constraint
                .members
                .into_iter()
                .flatten()
                .chain(constraint.gear_members())
                .for_each(|place| batch.members[place].split_count += 1.0);
        }
        batch
    }

    pub fn store(&self, state: &mut State) {
        for member in &self.members {
            let id = member.body.id as usize;
            (state.bodies[id], state.solver_bodies[id]) = (member.final_body(), member.solver_body());
        }
        for Constraint { index, rows, transmission, .. } in &self.constraints {
            transmission.iter().for_each(|own| state.set_transmission(*index, own.record));
            match rows {
                Rows::Joint(joint) => state.joints[*index] = *joint,
                Rows::Manifold(contact) => state.contacts[*index] = *contact,
            }
        }
        store_articulated_joints(&self.articulated_joints, state);
    }
}

/// A gear's impulse is the only part of these records that the iterations change.
pub(super) fn store_articulated_joints(joints: &[(Joint, Transmission)], state: &mut State) {
    for &(joint, transmission) in joints {
        let id = joint.id as usize;
        state.joints[id] = joint;
        state.set_transmission(id, Transmission { gear_impulse: state.transmission(id).gear_impulse, ..transmission });
    }
}
