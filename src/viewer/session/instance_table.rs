//! The render instance data of each body in a session, kept up to date as bodies are inserted and removed.

use rockfall::{Body, BodyHandle, BodyInfo, Result, Shape};

use crate::viewer::device::Device;
use crate::viewer::render::{InstanceData, MeshletBuilder, Surfaces};

pub(super) struct InstanceTable {
    /// For each index, the last body that had it, as that body was inserted.
    bodies: Vec<(Option<BodyHandle>, BodyInfo)>,
    meshlet_builder: MeshletBuilder,
    pub instance_data: wgpu::Buffer,
    pub surfaces: Surfaces,
    /// Rises whenever the table changes.
    pub generation: u64,
}

fn instance_buffer(device: &Device, count: usize) -> wgpu::Buffer {
    device.buffer("instance data", (count.max(1) * size_of::<InstanceData>()) as u64, wgpu::BufferUsages::VERTEX)
}

impl InstanceTable {
    pub fn new(device: &Device) -> Result<Self> {
        let mut meshlet_builder = MeshletBuilder::default();
        let surfaces = meshlet_builder.build(device, std::iter::empty())?;
        Ok(Self {
            bodies: Vec::new(),
            meshlet_builder,
            instance_data: instance_buffer(device, 0),
            surfaces,
            generation: 0,
        })
    }

    pub fn contains_body(&self, body: BodyHandle) -> bool {
        self.bodies.get(body.index()).is_some_and(|(known, _)| *known == Some(body))
    }

    /// Whether the table has this body, with the same shape, type and colour.
    pub fn draws_as(&self, body: BodyHandle, info: &BodyInfo) -> bool {
        let look = |info: &BodyInfo| (info.body_type, info.is_sensor, info.color);
        self.contains_body(body) && self.body(body).shape == info.shape && look(self.body(body)) == look(info)
    }

    /// The body must be in the table.
    pub fn body(&self, body: BodyHandle) -> &BodyInfo {
        &self.bodies[body.index()].1
    }

    /// What is at each index.
    pub fn infos(&self) -> impl Iterator<Item = &BodyInfo> {
        self.bodies.iter().map(|(_, body)| body)
    }

    /// Some of these bodies may have been removed from the world.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyHandle, &BodyInfo)> {
        self.bodies.iter().filter_map(|(handle, body)| Some(((*handle)?, body)))
    }

    /// Adds bodies. Afterwards there is instance data for each of the first `count` indices, even for a body that was
    /// inserted and removed between two frames.
    pub fn insert(&mut self, device: &Device, new_bodies: Vec<(BodyHandle, BodyInfo)>, count: usize) -> Result<()> {
        let count = new_bodies.iter().map(|(handle, _)| handle.index() + 1).fold(count, usize::max);
        let mut first_changed = self.bodies.len();
        if count > first_changed {
            self.bodies.resize(count, (None, Body::dynamic(Shape::sphere(1.0)).info()?));
        }
        let mut needs_surfaces = false;
        for (handle, body) in new_bodies {
            let place = &mut self.bodies[handle.index()];
            needs_surfaces |= MeshletBuilder::is_needed_for(&body) || MeshletBuilder::is_needed_for(&place.1);
            (*place, first_changed) = ((Some(handle), body), first_changed.min(handle.index()));
        }
        if (count * size_of::<InstanceData>()) as u64 > self.instance_data.size() {
            (self.instance_data, first_changed) = (instance_buffer(device, count + count / 4), 0);
        }
        self.generation += u64::from(first_changed < self.bodies.len());
        let changed = self.bodies.iter().enumerate().skip(first_changed);
        let instance_data = Vec::from_iter(changed.map(|(index, (_, body))| InstanceData::new(index, body)));
        device.write(&self.instance_data, first_changed * size_of::<InstanceData>(), &instance_data);
        if needs_surfaces {
            self.surfaces = self.meshlet_builder.build(device, self.bodies.iter().map(|(_, body)| body))?;
        }
        Ok(())
    }
}
