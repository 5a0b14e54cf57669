//! The host's record of the joints: their handles, which bodies they join, and their colours.
//!
//! The host knows the whole graph, so it gives each joint the lowest colour that its dynamic bodies have free. A chain
//! then needs two colours, and a net about four. A joint keeps its colour until its id is free, so that no choice
//! depends on how soon the host hears that one broke.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use super::ids::{Retired, is_free, new_generation};
use super::targets::{Target, Targets};
use crate::constants::{COLOURS, JointEditKind, UNCOLOURED};
use crate::layout::JointEdit;
use crate::model::{BodyHandle, Error, Gear, Joint, JointHandle, JointKind, MAX_JOINTS, Motor, Mount, Result};

#[derive(Clone, Copy)]
pub(super) struct JointEntry {
    pub generation: NonZeroU64,
    /// The step count when the joint was removed.
    pub removed: Option<u64>,
    pub bodies: [BodyHandle; 2],
    pub colour: u32,
    pub description: Joint,
    pub driver: Option<Driver>,
    pub mount: Mount,
}

/// The joint that another follows. Their gear is solved with the follower, whose colour therefore has to be free at the
/// driver's bodies too. That stays so once the driver is gone, since the host may hear of that sooner or later.
#[derive(Clone, Copy)]
pub(super) struct Driver {
    pub joint: JointHandle,
    pub bodies: [u32; 2],
    pub gear: Gear,
}

impl JointEntry {
    pub fn ids(&self) -> [u32; 2] {
        self.bodies.map(|body| body.id)
    }

    fn keeps_id(&self, step: u64) -> bool {
        !self.removed.is_some_and(|removed| is_free(removed, step))
    }

    /// The bodies that solving the joint changes.
    pub fn solved_bodies(&self) -> impl Iterator<Item = u32> + use<> {
        self.ids().into_iter().chain(self.driver.into_iter().flat_map(|driver| driver.bodies))
    }

    fn ends(&self, id: u32) -> impl Iterator<Item = (u32, u32, u32)> + use<> {
        let colour = self.colour;
        self.solved_bodies().map(move |body| (body, colour, id))
    }
}

#[derive(Clone, Default)]
pub(super) struct JointGraph {
    /// By id. A removed joint keeps its entry until the id is used again.
    entries: Vec<JointEntry>,
    retired: Retired,
    /// A body, a colour and a joint, for each of an entry's solved bodies.
    ends: BTreeSet<(u32, u32, u32)>,
    /// The id of a driver and of a follower, for each gear that there has been.
    gears: BTreeSet<(u32, u32)>,
    pub targets: Targets,
}

impl JointGraph {
    pub fn restore(entries: Vec<JointEntry>) -> Self {
        let retired = Retired::restore(entries.iter().map(|entry| (entry.generation, entry.removed)));
        let gears = (0..).zip(&entries).filter_map(|(id, entry)| Some((entry.driver?.joint.id, id))).collect();
        let ends = (0..).zip(&entries).flat_map(|(id, entry)| entry.ends(id)).collect();
        let mut graph = Self { ends, gears, retired, entries, targets: Targets::default() };
        for joint in Vec::from_iter((0..graph.entries.len() as u32).filter_map(|id| graph.of_id(id))) {
            graph.targets.set_motor(joint, graph.entries[joint.index()].description.motor);
        }
        graph
    }

    /// The targets of PD drives are out of date here. [`entry`](Self::entry) has them.
    pub fn entries(&self) -> &[JointEntry] {
        &self.entries
    }

    /// The ids that there will be once this many more joints are inserted.
    pub fn id_count_with(&self, additional: usize, step: u64) -> Result<usize> {
        let count = self.entries.len() + self.retired.shortage(additional, step);
        if count > MAX_JOINTS {
            return Err(Error::invalid("joints", format!("a world holds {MAX_JOINTS} at most")));
        }
        Ok(count)
    }

    /// The joints of a body that have these colours and whose ids are not yet free.
    fn at(&self, body: u32, [first, last]: [u32; 2], step: u64) -> impl Iterator<Item = u32> {
        let ids = self.ends.range((body, first, 0)..=(body, last, u32::MAX)).map(|&(.., id)| id);
        ids.filter(move |&id| self.entries[id as usize].keeps_id(step))
    }

    /// The joints whose solve changes a body, with those that were removed in the last few steps, in order of id.
    pub fn solved_with(&self, body: u32, step: u64) -> Vec<u32> {
        let mut ids = Vec::from_iter(self.at(body, [0, UNCOLOURED], step));
        ids.sort_unstable();
        ids
    }

    /// Those of them that are the body's own.
    pub fn of_body(&self, body: u32, step: u64) -> Vec<u32> {
        let mut ids = self.solved_with(body, step);
        ids.retain(|&id| self.entries[id as usize].ids().contains(&body));
        ids
    }

    /// The articulated joints that have this body as their child.
    pub fn chain_to(&self, child: u32, step: u64) -> Vec<u32> {
        let mut ids = self.of_body(child, step);
        ids.retain(|&id| {
            let entry = &self.entries[id as usize];
            entry.description.articulated && entry.removed.is_none() && entry.bodies[1].id == child
        });
        ids
    }

    /// Whether the joint follows another, or is followed.
    pub fn has_gear(&self, id: u32, step: u64) -> bool {
        self.entries[id as usize].driver.is_some_and(|driver| self.contains(driver.joint))
            || self.followers_of(id, step).any(|follower| follower.removed.is_none())
    }

    pub fn set_mount(&mut self, id: u32, mount: Mount) {
        self.entries[id as usize].mount = mount;
    }

    /// The joints that follow this one, with those that were removed in the last few steps.
    pub fn followers_of(&self, id: u32, step: u64) -> impl Iterator<Item = &JointEntry> {
        let handle = self.last_of(id);
        let entries = self.gears.range((id, 0)..=(id, u32::MAX)).map(|&(_, other)| &self.entries[other as usize]);
        entries.filter(move |entry| entry.keeps_id(step) && entry.driver.is_some_and(|driver| driver.joint == handle))
    }

    /// The joint then has to be [coloured](Self::colour) again.
    pub fn set_driver(&mut self, id: u32, driver: Option<Driver>) {
        self.entries[id as usize].ends(id).for_each(|end| _ = self.ends.remove(&end));
        self.entries[id as usize].driver = driver;
        self.gears.extend(driver.map(|driver| (driver.joint.id, id)));
    }

    /// The edit that tells a back end what the joint now is.
    pub fn edit_of(&self, kind: JointEditKind, id: u32) -> JointEdit {
        let entry = self.entry(id);
        let edit = JointEdit::new(kind, id, entry.ids(), &entry.description, entry.colour).mounted(entry.mount);
        let driver = entry.driver.filter(|driver| self.contains(driver.joint));
        driver.map_or(edit, |driver| edit.geared(driver.joint.id, driver.gear))
    }

    /// Gives a joint the lowest colour that no other has at either of its dynamic bodies.
    pub fn colour(&mut self, id: u32, is_dynamic: impl Fn(u32) -> bool, step: u64) {
        let entry = self.entries[id as usize];
        entry.ends(id).for_each(|end| _ = self.ends.remove(&end));
        let is_taken = |colour: u32| {
            entry.solved_bodies().any(|body| is_dynamic(body) && self.at(body, [colour; 2], step).next().is_some())
        };
        let is_solved = entry.description.kind != JointKind::Filter;
        let colour = (0..COLOURS).find(|&colour| is_solved && !is_taken(colour)).unwrap_or(UNCOLOURED);
        self.entries[id as usize].colour = colour;
        self.ends.extend(self.entries[id as usize].ends(id));
    }

    /// Returns the new joint's id. The joint has yet to be [coloured](Self::colour).
    pub fn insert(&mut self, bodies: [BodyHandle; 2], description: Joint, step: u64) -> u32 {
        let id = self.retired.free_ids(step).next().unwrap_or(self.entries.len() as u32);
        let entry = JointEntry {
            generation: new_generation(),
            removed: None,
            bodies,
            colour: UNCOLOURED,
            description,
            driver: None,
            mount: Mount::default(),
        };
        if let Some(old) = self.retired.fill(&mut self.entries, id, entry) {
            old.ends(id).for_each(|end| _ = self.ends.remove(&end));
        }
        self.targets.set_motor(self.last_of(id), description.motor);
        id
    }

    pub fn update(&mut self, id: u32, description: Joint) {
        self.entries[id as usize].description = description;
        self.targets.set_motor(self.last_of(id), description.motor);
    }

    /// Gives a live joint this motor if that changes only the target of a PD drive. Returns whether it did.
    pub fn retarget(&mut self, joint: JointHandle, motor: Motor) -> bool {
        let old = self.entries[joint.index()].description.motor;
        let is_alike = old.is_some_and(|old| (old.gains, old.max_force) == (motor.gains, motor.max_force));
        Target::of(&motor).is_some_and(|target| is_alike && self.targets.change(joint, |_| target))
    }

    pub fn remove(&mut self, id: u32, step: u64) {
        self.entries[id as usize] = self.entry(id);
        self.targets.set_motor(self.last_of(id), None);
        self.retired.retire(id, &mut self.entries[id as usize].removed, step);
    }

    /// The entry with its present target.
    pub fn entry(&self, id: u32) -> JointEntry {
        let mut entry = self.entries[id as usize];
        let drive = self.targets.get(id).zip(entry.description.motor).map(|(target, drive)| target.given_to(drive));
        entry.description.motor = drive.or(entry.description.motor);
        entry
    }

    pub fn contains(&self, handle: JointHandle) -> bool {
        let is_live = |entry: &JointEntry| entry.generation == handle.generation && entry.removed.is_none();
        self.entries.get(handle.index()).is_some_and(is_live)
    }

    pub fn get(&self, handle: JointHandle) -> Result<JointEntry> {
        self.contains(handle).then(|| self.entry(handle.id)).ok_or(Error::StaleHandle)
    }

    /// The handle of the joint that has the id, or had it last.
    pub fn last_of(&self, id: u32) -> JointHandle {
        let entry = &self.entries[id as usize];
        JointHandle { id, generation: entry.generation, tag: entry.description.tag }
    }

    pub fn of_id(&self, id: u32) -> Option<JointHandle> {
        self.entries[id as usize].removed.is_none().then(|| self.last_of(id))
    }
}
