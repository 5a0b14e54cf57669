//! Adding, changing, removing and reading joints.

use super::joint_graph::{Driver, JointEntry};
use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::constants::{JointEditKind, JointStatus};
use crate::layout::{JointEdit, Params};
use crate::model::{BodyHandle, BodyType, Error, Gear, Joint, JointHandle, JointState, Motor, Result};
use crate::simulation::{Read, Reply, StateEdit};

/// Joints. Changes to them travel with the next step, as [edits](#edits) do, and wake their bodies.
impl World {
    /// Joins two bodies, as they stand now. To fasten one to the world, join it to any static body.
    ///
    /// The first after a step waits for the steps in flight, to learn whether either body has left or was set aside.
    pub fn insert_joint(&mut self, a: BodyHandle, b: BodyHandle, joint: Joint) -> Result<JointHandle> {
        joint.validate()?;
        self.settings().check_takes_joints()?;
        // Even a joint to a body that is gone would take an id and a colour, and so change later results.
        self.confirm_steps()?;
        Joint::check_bodies([a.index(), b.index()], [self.handles.get(a)?.world, self.handles.get(b)?.world])?;
        let (step, mount) = (self.step_count(), self.mount_for(&joint, [a, b])?);
        self.engine.allow_joints(self.joints.id_count_with(1, step)?, joint.has_transmission())?;
        self.engine.wake_ends([a.id, b.id])?;
        if mount.is_shared {
            self.share_bodies_of(b)?;
        }
        let id = self.joints.insert([a, b], joint, step);
        self.joints.set_mount(id, mount);
        self.colour_joint(JointEditKind::CREATE, id)?;
        Ok(self.joints.last_of(id))
    }

    /// The joint's description, as [`change_joint`](Self::change_joint) would be given it.
    pub fn joint(&self, joint: JointHandle) -> Result<Joint> {
        self.joints.get(joint).map(|entry| entry.description)
    }

    /// Changes anything of a joint but its kind, its anchors, its axis, its frames, its starting position and its tag.
    pub fn change_joint(&mut self, joint: JointHandle, change: impl FnOnce(Joint) -> Joint) -> Result<()> {
        let entry = self.joints.get(joint)?;
        let changed = change(entry.description);
        changed.check_update(&entry.description)?;
        // A control loop that sets the same motor in every step must not keep its machine awake.
        if changed != entry.description {
            self.engine.allow_joints(self.joints.entries().len(), changed.has_transmission())?;
            self.engine.wake_ends(entry.ids())?;
            self.joints.update(joint.id, changed);
            if changed.passive.acts() && !entry.description.passive.acts() {
                self.engine.rotor_dirty_bodies.extend(entry.ids());
            }
            self.send_joint(JointEditKind::UPDATE, joint.id)?;
        }
        Ok(())
    }

    /// Gives a live joint a valid motor. That takes no edit if only a PD drive's target changes.
    pub(super) fn set_motor(&mut self, joint: JointHandle, motor: Motor) -> Result<()> {
        if self.joints.retarget(joint, motor) { Ok(()) } else { self.change_joint(joint, |joint| joint.motor(motor)) }
    }

    /// Ends the edits before a step or a read.
    pub(super) fn end_edit_list(&mut self) -> Result<()> {
        self.engine.end_edit_list();
        let controls = self.joints.targets.take_controls();
        if controls.is_empty() { Ok(()) } else { self.engine.simulation.apply(StateEdit::Controls(controls)) }
    }

    /// Gears a hinge or a slider to another: its position is kept at `ratio` times the driver's, plus `offset`. Each
    /// feels the other's load. A joint has one driver at most, and is free again once that is gone.
    #[doc(alias = "mimic", alias = "gear")]
    pub fn follow(&mut self, joint: JointHandle, driver: JointHandle, ratio: f32, offset: f32) -> Result<()> {
        // A gear to a joint that has broken would still take a colour, and so change later results.
        self.confirm_steps()?;
        let (entries, gear) = ([self.joints.get(joint)?, self.joints.get(driver)?], Gear { ratio, offset });
        let world_of = |entry: &JointEntry| self.handles.entries()[entry.bodies[0].index()].world;
        gear.validate(
            [0, 1].map(|end| ([joint, driver][end].index(), entries[end].description.kind, world_of(&entries[end]))),
        )?;
        entries[0].mount.check_gear(joint.index()).and(entries[1].mount.check_gear(driver.index()))?;
        self.engine.allow_joints(self.joints.entries().len(), true)?;
        self.engine.wake_ends(entries[1].ids())?;
        self.set_driver(joint, Some(Driver { joint: driver, bodies: entries[1].ids(), gear }))
    }

    /// Frees a joint from the one that it [follows](Self::follow).
    pub fn stop_following(&mut self, joint: JointHandle) -> Result<()> {
        self.confirm_steps()?;
        self.set_driver(joint, None)
    }

    fn set_driver(&mut self, joint: JointHandle, driver: Option<Driver>) -> Result<()> {
        self.joints.get(joint)?;
        self.wake_with_gears(joint.id)?;
        self.joints.set_driver(joint.id, driver);
        self.colour_joint(JointEditKind::UPDATE, joint.id)
    }

    /// Removes one joint, or a list. Removing or [replacing](Self::replace) a body removes its joints too.
    ///
    /// [Articulated](Joint::articulated) joints between the same two bodies go together.
    pub fn remove_joints(&mut self, joints: impl AsRef<[JointHandle]>) -> Result<()> {
        joints.as_ref().iter().try_for_each(|&joint| self.joints.get(joint).map(drop))?;
        for id in Vec::from_iter(joints.as_ref().iter().flat_map(|&joint| self.chain_of(joint))) {
            self.wake_with_gears(id)?;
            self.joints.remove(id, self.step_count());
            self.send_joint(JointEditKind::DESTROY, id)?;
        }
        Ok(())
    }

    /// Whether the handle names a joint of this world.
    ///
    /// A joint that breaks still counts until three more steps are taken, or anything is read by waiting. Changes to it
    /// meanwhile succeed, and only wake its bodies.
    pub fn contains_joint(&self, joint: JointHandle) -> bool {
        self.joints.contains(joint)
    }

    /// Every joint, in order of [index](JointHandle::index).
    pub fn joints(&self) -> Vec<JointHandle> {
        (0..self.joints.entries().len() as u32).filter_map(|id| self.joints.of_id(id)).collect()
    }

    /// A body's joints, in the same order.
    pub fn joints_of(&self, body: BodyHandle) -> Result<Vec<JointHandle>> {
        self.handles.get(body)?;
        Ok(self.joints.of_body(body.id, self.step_count()).into_iter().filter_map(|id| self.joints.of_id(id)).collect())
    }

    /// The bodies `a` and `b` of a joint.
    pub fn joint_bodies(&self, joint: JointHandle) -> Result<[BodyHandle; 2]> {
        self.joints.get(joint).map(|entry| entry.bodies)
    }

    /// Reads one joint, after waiting for every step. It is an error if the joint has broken by then.
    pub fn joint_state(&mut self, joint: JointHandle) -> Result<JointState> {
        self.joint_states(joint)?.pop().flatten().ok_or(Error::StaleHandle)
    }

    /// Reads some joints in the order given, at a cost in proportion to their number. One that is gone is `None`.
    pub fn joint_states(&mut self, joints: impl AsRef<[JointHandle]>) -> Result<Vec<Option<JointState>>> {
        self.read(|world| world.request_joint_states(joints))
    }

    /// [`joint_states`](Self::joint_states), without waiting.
    pub fn request_joint_states(
        &mut self,
        joints: impl AsRef<[JointHandle]>,
    ) -> Result<Ticket<Vec<Option<JointState>>>> {
        let frames_of = |&joint: &JointHandle| {
            let frames = self.joints.get(joint).ok()?.ids().map(|id| self.handles.entries()[id as usize].frame());
            Some(frames.map(Option::unwrap_or_default))
        };
        let frames = Vec::from_iter(joints.as_ref().iter().map(frames_of));
        let ids = joints.as_ref().iter().filter(|&&joint| self.contains_joint(joint)).map(|joint| joint.id).collect();
        let substep = Params::new(self.settings()).substep;
        self.request(Read::Joints(ids), move |_, reply| {
            expect_reply!(Reply::Joints(records) = reply);
            let mut records = records.into_iter();
            let state = |frames: Option<_>| {
                let (frames, record) = (frames?, records.next()?);
                (record.status == JointStatus::ACTIVE).then(|| record.state(frames, substep))
            };
            Ok(frames.into_iter().map(state).collect())
        })
    }

    /// Joints that have just broken wake their bodies too, since the host may or may not have had their events.
    pub(super) fn remove_joints_of(&mut self, body: BodyHandle) -> Result<()> {
        for id in self.joints.of_body(body.id, self.step_count()) {
            self.wake_with_gears(id)?;
        }
        self.remove_joints(self.joints_of(body)?)
    }

    /// Wakes the bodies of a joint, of its driver and of its followers, since a gear that ends no longer wakes them.
    fn wake_with_gears(&mut self, id: u32) -> Result<()> {
        let entry = self.joints.entries()[id as usize];
        let mut pairs = Vec::from_iter(std::iter::once(entry.ids()).chain(entry.driver.map(|driver| driver.bodies)));
        pairs.extend(self.joints.followers_of(id, self.step_count()).map(JointEntry::ids));
        pairs.into_iter().try_for_each(|pair| self.engine.wake_ends(pair))
    }

    /// Only dynamic bodies need their joints' colours to differ, so one that becomes dynamic needs new colours.
    pub(super) fn recolour_joints_of(&mut self, body: BodyHandle) -> Result<()> {
        let joints = self.joints.solved_with(body.id, self.step_count());
        joints.into_iter().try_for_each(|id| self.colour_joint(JointEditKind::UPDATE, id))
    }

    /// A velocity that is set holds for the armatures of the bodies' joints too, or those would take most of it back.
    pub(super) fn match_rotors_to(&mut self, bodies: &[BodyHandle]) -> Result<()> {
        if !self.engine.has_transmissions {
            return Ok(());
        }
        let mut joints = Vec::from_iter(bodies.iter().flat_map(|body| self.joints.of_body(body.id, self.step_count())));
        joints.retain(|&id| self.joints.entries()[id as usize].description.passive.acts());
        joints.into_iter().try_for_each(|id| self.send_joint(JointEditKind::MATCH_ROTOR, id))
    }

    fn colour_joint(&mut self, kind: JointEditKind, id: u32) -> Result<()> {
        let (bodies, step) = (self.handles.entries(), self.step_count());
        self.joints.colour(id, |body| bodies[body as usize].body_type == BodyType::Dynamic, step);
        self.send_joint(kind, id)
    }

    pub(super) fn send_joint(&mut self, kind: JointEditKind, id: u32) -> Result<()> {
        self.send_joint_edit(self.joints.edit_of(kind, id))
    }

    pub(super) fn send_joint_edit(&mut self, mut edit: JointEdit) -> Result<()> {
        let entry = &self.joints.entries()[edit.joint as usize];
        if edit.creates() {
            let frames = entry.ids().map(|id| self.handles.entries()[id as usize].frame().unwrap_or_default());
            edit = edit.placed(&entry.description, frames);
        }
        if (edit.creates() || edit.kind == JointEditKind::MATCH_ROTOR) && entry.description.passive.acts() {
            self.engine.rotor_dirty_bodies.extend(entry.ids());
        }
        self.engine.simulation.apply(StateEdit::Joint(edit))
    }
}
