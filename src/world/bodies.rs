//! Adding, replacing and removing bodies.

use glam::Vec3;

use super::World;
use crate::layout::{self, Change, Edit, Features};
use crate::model::{Body, BodyHandle, BodyType, Result};
use crate::{PLANE, REMOVE, RENEWED, REPLACE};

/// Bodies. These changes travel with the next step, as [edits](#edits) do.
impl World {
    /// Adds a body.
    ///
    /// On a GPU that has taken a step, a body needs a free place: one that was [reserved](Self::reserve), or left by a
    /// body removed at least four steps ago. Without one, or for a plane, the world moves to the host and back, and
    /// comes back with room to grow by a quarter.
    pub fn insert(&mut self, body: Body) -> Result<BodyHandle> {
        body.validate()?;
        self.id_count_with(1)?;
        self.insert_valid(&body)
    }

    /// Adds several bodies, and returns their handles in the same order. If any is invalid, none is added.
    pub fn insert_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyHandle>> {
        let bodies = Vec::from_iter(bodies);
        for (index, body) in bodies.iter().enumerate() {
            body.validate().map_err(|error| error.within(format_args!("bodies[{index}]")))?;
        }
        self.id_count_with(bodies.len())?;
        bodies.iter().map(|body| self.insert_valid(body)).collect()
    }

    /// Refusing here keeps a world from becoming one that its device cannot hold.
    fn id_count_with(&self, additional: usize) -> Result<usize> {
        let count = self.handles.id_count_with(additional, self.step_count())?;
        self.engine.check_body_count(count).map(|()| count)
    }

    fn insert_valid(&mut self, body: &Body) -> Result<BodyHandle> {
        let (record, mover) = layout::Body::new(body);
        let id = self.handles.next_id(self.step_count());
        self.engine.place(layout::Body { id, ..record }, mover)?;
        Ok(self.handles.insert(id, body))
    }

    /// Pays now for the memory and the kernels that `additional` more bodies `like` this one will need, so that
    /// inserting them causes no hitch. It never changes a result.
    pub fn reserve(&mut self, additional: usize, like: &Body) -> Result<()> {
        like.validate()?;
        let bodies = self.id_count_with(additional)?;
        self.engine.reserve(bodies, additional, Features::of(&layout::Body::new(like).0))
    }

    /// Makes a body into another, as if it were removed and inserted, but keeps its handle and so its tag. It needs no
    /// free place. Use it to change what has no edit of its own, or to start a numbered world afresh.
    pub fn replace(&mut self, handle: BodyHandle, body: Body) -> Result<()> {
        body.validate()?;
        let was_plane = self.handles.get(handle)?.shape == PLANE;
        let (record, mover) = layout::Body::new(&body);
        let record = layout::Body { id: handle.id, flags: record.flags | RENEWED, ..record };
        self.engine.enable(Features::of(&record))?;
        self.engine.change(Change::arriving(REPLACE, record, mover), was_plane || record.shape == PLANE)?;
        self.handles.replace(handle, &body);
        Ok(())
    }

    /// Removes bodies, and wakes whatever rested on them.
    pub fn remove(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<()> {
        self.edit(bodies.as_ref(), Edit::new(REMOVE, Vec3::ZERO), |_| Ok(()))?;
        let step = self.step_count();
        bodies.as_ref().iter().for_each(|body| self.handles.remove(body.id, step));
        Ok(())
    }

    /// Whether the handle names a body of this world.
    ///
    /// A body that leaves the [bounds](crate::Settings::bounds) still counts until three more steps are taken, or
    /// anything is read by waiting. Edits to it meanwhile succeed, and do nothing.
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
