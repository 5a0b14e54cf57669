//! Moves joints to and from the device, where they sit in the order in which an iteration takes them.

use super::buffers::Buffers;
use super::device::Device;
use super::transfer::Slots;
use crate::constants::{JointEditKind, JointFlags};
use crate::layout::{Joint, JointEdit, State, Transmission};
use crate::model::Result;

pub(super) struct JointSlots {
    /// Each joint's place, by id. A joint that comes later has its id as its place.
    places: Vec<u32>,
    /// The slots that a place has: the joint's, and in some worlds its transmission's.
    stride: u32,
}

impl JointSlots {
    /// Orders the joints by colour, and then by their bodies' slots. `waiting` are edits that have yet to be applied.
    pub fn new(State { joints, features, .. }: &State, waiting: &[JointEdit], bodies: &Slots) -> Self {
        // No iteration takes an articulated joint by its colour, so a tree's joints stay together.
        let colour_of = |flags: JointFlags| if flags.intersects(JointFlags::ARTICULATED) { 0 } else { flags.colour() };
        let key = |flags: JointFlags, b: u32| (colour_of(flags), bodies.of_id[b as usize]);
        let mut keys = Vec::from_iter(joints.iter().map(|joint| key(joint.flags, joint.b)));
        for edit in waiting.iter().filter(|edit| edit.kind == JointEditKind::CREATE) {
            keys.resize(keys.len().max(edit.joint as usize + 1), (0, 0));
            keys[edit.joint as usize] = key(edit.flags, edit.b);
        }
        let mut ids = Vec::from_iter(0..keys.len());
        ids.sort_by_key(|&id| keys[id]);
        let mut places = vec![0; ids.len()];
        (0..).zip(ids).for_each(|(place, id)| places[id] = place);
        Self { places, stride: features.joint_stride() }
    }

    pub fn of(&self, id: u32) -> u32 {
        self.places.get(id as usize).copied().unwrap_or(id) * self.stride
    }

    pub fn upload(&self, device: &Device, buffers: &Buffers, bodies: &Slots, state: &State) {
        let count = if state.joints.is_empty() { 0 } else { self.places.len() * self.stride as usize };
        let mut by_slot = vec![Joint::default(); count];
        for (id, joint) in state.joints.iter().enumerate() {
            let ([a, b], slot) = (joint.bodies().map(|id| bodies.of_id[id]), self.of(id as u32) as usize);
            by_slot[slot] = Joint { a, b, ..*joint };
            if self.stride > 1 {
                let mut transmission = state.transmission(id);
                transmission.params.driver = self.of(transmission.params.driver);
                by_slot[slot + 1] = transmission.to_slot();
            }
        }
        device.write(&buffers.joints, 0, &by_slot);
    }

    /// Reads this many slots into the state.
    pub async fn download(
        &self,
        device: &Device,
        buffers: &Buffers,
        bodies: &Slots,
        count: u32,
        state: &mut State,
    ) -> Result<()> {
        let by_slot: Vec<Joint> = device.read(&buffers.joints, 0..count as usize).await?;
        for id in 0..count / self.stride {
            let slot = self.of(id) as usize;
            let [a, b] = by_slot[slot].bodies().map(|slot| bodies.ids[slot]);
            state.joints.push(Joint { a, b, ..by_slot[slot] });
            if self.stride > 1 {
                let mut transmission = Transmission::from_slot(&by_slot[slot + 1]);
                let is_geared = by_slot[slot].has(JointFlags::GEARED);
                transmission.params.driver =
                    if is_geared { by_slot[transmission.params.driver as usize].id } else { 0 };
                state.transmissions.push(transmission);
            }
        }
        Ok(())
    }
}
