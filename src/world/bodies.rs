//! Adding, replacing and removing bodies.

use glam::Vec3;

use super::triangle_loads::triangle_sensor_count;
use super::{Ticket, World};
use crate::constants::{BodyFlags, EditKind};
use crate::layout::{BodyEdit, BodyInsert, Edit, Features};
use crate::model::geometry::CookedShape;
use crate::model::{Body, BodyHandle, BodyType, Result, TimestepLimits};
use crate::simulation::StateEdit;

/// Bodies. These changes travel with the next step, as [edits](#edits) do.
impl World {
    /// Adds a body.
    ///
    /// On a GPU that has taken a step, a body needs a free place: one that was [reserved](Self::reserve), or left by a
    /// body removed at least four steps ago. Without one the world moves to the host and back, and comes back
    /// with room to grow by a quarter.
    pub fn insert(&mut self, body: Body) -> Result<BodyHandle> {
        self.check_body(&body)?;
        self.confirm_free_ids()?;
        self.id_count_with(1)?;
        self.engine.check_sensor_count(triangle_sensor_count(&body))?;
        let shape = self.engine.store(body.cooked())?;
        self.insert_valid(&body, shape)
    }

    /// Adds several bodies, and returns their handles in the same order. If any is invalid, none is added.
    pub fn insert_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyHandle>> {
        let bodies = Vec::from_iter(bodies);
        for (index, body) in bodies.iter().enumerate() {
            self.check_body(body).map_err(|error| error.within(format_args!("bodies[{index}]")))?;
        }
        self.confirm_free_ids()?;
        self.id_count_with(bodies.len())?;
        self.engine.check_sensor_count(bodies.iter().map(triangle_sensor_count).sum())?;
        let shapes = bodies.iter().map(|body| self.engine.store(body.cooked())).collect::<Result<Vec<_>>>()?;
        bodies.iter().zip(shapes).map(|(body, shape)| self.insert_valid(body, shape)).collect()
    }

    fn check_body(&self, body: &Body) -> Result<()> {
        body.validate()?;
        body.check_character_suits(self.settings())?;
        if TimestepLimits::applies_to(body, self.settings()) {
            TimestepLimits::of(body).check(body.body_type, self.settings())
        } else {
            Ok(())
        }
    }

    /// A force model's device may be many steps behind, and which ids are free must not depend on that.
    fn confirm_free_ids(&mut self) -> Result<()> {
        if self.settings().is_force_model() { self.confirm_steps() } else { Ok(()) }
    }

    /// Refusing here keeps a world from becoming one that its device cannot hold.
    pub(super) fn id_count_with(&self, additional: usize) -> Result<usize> {
        let count = self.handles.id_count_with(additional, self.step_count())?;
        self.engine.check_body_count(count).map(|()| count)
    }

    /// The shape must have been stored.
    fn new_body(&mut self, id: u32, ordinal: u32, body: &Body, shape: &CookedShape) -> BodyInsert {
        BodyInsert::new(id, ordinal, body, shape, self.engine.shapes.word_of(shape))
    }

    fn insert_valid(&mut self, body: &Body, shape: CookedShape) -> Result<BodyHandle> {
        let id = self.handles.next_id(self.step_count());
        let new_body = self.new_body(id, self.handles.ordinal_for(body, None), body, &shape);
        self.engine.simulation.apply(StateEdit::Insert(Box::new(new_body)))?;
        self.inserted.insert(id, body.solver_pose().0);
        self.characters.place(id, body);
        let handle = self.handles.insert(id, body, shape);
        self.equip(handle, body).map(|()| handle)
    }

    /// Sends what a new body has beyond its records.
    fn equip(&mut self, handle: BodyHandle, body: &Body) -> Result<()> {
        self.allow_dynamic_wall(handle)?;
        self.send_motions(handle)?;
        self.add_triangle_sensors(handle, body)
    }

    pub(super) fn allow_dynamic_wall(&mut self, handle: BodyHandle) -> Result<()> {
        let entry = self.handles.get(handle)?;
        if entry.timestep_limits.is_dynamic_wall(entry.body_type, self.settings()) {
            self.engine.enable(Features { dynamic_walls: true, ..Features::default() })?;
        }
        Ok(())
    }

    /// Pays now for the memory and the kernels that `additional` more bodies `like` this one will need, so that
    /// inserting them causes no stall. It never changes a result.
    pub fn reserve(&mut self, additional: usize, like: &Body) -> Result<()> {
        self.confirm_free_ids()?;
        let ticket = self.request_reserve(additional, like)?;
        self.wait(ticket)
    }

    /// [`reserve`](Self::reserve), without waiting.
    pub fn request_reserve(&mut self, additional: usize, like: &Body) -> Result<Ticket<()>> {
        self.check_body(like)?;
        let bodies = self.id_count_with(additional)?;
        let shape = self.engine.store(like.cooked())?;
        let dynamic_walls = TimestepLimits::of(like).is_dynamic_wall(like.body_type, self.settings());
        let features = Features { dynamic_walls, ..Features::of(&self.new_body(0, 0, like, &shape)) };
        self.engine.simulation.apply(StateEdit::Reserve { bodies, new_bodies: additional, features })?;
        self.request_prepare()
    }

    /// Makes a body into another, as if it were removed and inserted, but keeps its handle and so its tag. It needs no
    /// free place. Use it to change what has no edit of its own, or to start a numbered world afresh.
    pub fn replace(&mut self, handle: BodyHandle, body: Body) -> Result<()> {
        self.check_body(&body)?;
        self.handles.get(handle)?;
        self.engine.check_sensor_count(triangle_sensor_count(&body))?;
        let shape = self.engine.store(body.cooked())?;
        let mut new_body = self.new_body(handle.id, self.handles.ordinal_for(&body, Some(handle)), &body, &shape);
        new_body.body.flags |= BodyFlags::CONTACTS_DIRTY;
        self.engine.enable(Features::of(&new_body))?;
        self.remove_joints_of(handle)?;
        self.end_motions(&[handle])?;
        self.engine.edit_body(BodyEdit::inserting(EditKind::REPLACE, new_body))?;
        self.handles.replace(handle, &body, shape);
        self.characters.place(handle.id, &body);
        self.inserted.insert(handle.id, body.solver_pose().0);
        self.equip(handle, &body)
    }

    /// Removes bodies with their joints, and wakes whatever rested on them.
    pub fn remove(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<()> {
        self.check_handles(bodies.as_ref())?;
        bodies.as_ref().iter().try_for_each(|&body| self.remove_joints_of(body))?;
        self.end_motions(bodies.as_ref())?;
        self.edit(bodies.as_ref(), Edit::new(EditKind::REMOVE, Vec3::ZERO), |_| Ok(()))?;
        let step = self.step_count();
        for body in bodies.as_ref() {
            self.log_removed_body(body.id);
            self.handles.remove(body.id, step);
            self.characters.remove(body.id);
        }
        Ok(())
    }

    /// Whether the handle names a body of this world.
    ///
    /// A body that leaves the [bounds](crate::Settings::bounds), or is [set aside](crate::Event::Diverged), still
    /// counts until three more steps are taken, or anything is read by waiting; in a force model, until such a read or
    /// an insertion. Edits to it meanwhile succeed, and do nothing.
    pub fn contains(&self, body: BodyHandle) -> bool {
        self.handles.get(body).is_ok()
    }

    /// Every body, in order of [index](BodyHandle::index).
    pub fn bodies(&self) -> Vec<BodyHandle> {
        self.handles.all().collect()
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.handles.len()
    }

    /// What moves a body.
    pub fn body_type(&self, body: BodyHandle) -> Result<BodyType> {
        self.handles.get(body).map(|entry| entry.body_type)
    }
}
