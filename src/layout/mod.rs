//! The records that Rust and WGSL share, and a world's state in terms of them.

mod body;
mod change;
mod contact;
mod declare;
mod features;
mod inbox;
mod joint;
mod library;
mod messages;
mod params;
mod partial;
mod position;
mod records;
mod retune;
mod schedule;

use std::collections::BTreeMap;

pub(crate) use body::{Dynamics, type_flags};
pub(crate) use change::{Batch, Change};
pub(crate) use contact::{
    Cell, Contact, Footprint, Key, Manifold, Point, cell_count, from_columns, has_closed_form, to_columns,
};
pub(crate) use features::{Features, Shapes};
pub(crate) use inbox::Inbox;
pub(crate) use library::{Library, cells_of};
pub(crate) use messages::*;
pub(crate) use params::Params;
pub(crate) use records::*;
pub(crate) use retune::contacts_need_retuning;
pub(crate) use schedule::{Sweep, is_sleep_step, sweeps};

#[cfg(test)]
pub(crate) fn describe_records() -> Vec<declare::Description> {
    [records::describe(), messages::describe()].concat()
}

/// Whatever changes a result, in a form that belongs to neither back end. Bodies are named by id throughout.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub step: u64,
    /// All that its bodies have ever needed. That chooses the kernels, and with them the rounding.
    pub features: Features,
    pub bodies: Vec<Body>,
    pub movers: Vec<Mover>,
    /// Of the bodies that are `PUSHED`.
    pub pushes: BTreeMap<u32, Push>,
    /// Of the bodies that have `CONVEYS`.
    pub surface_velocities: BTreeMap<u32, glam::Vec3>,
    pub shapes: Library,
    /// One for each pair of bodies or parts whose swept bounds overlapped, sorted by key.
    pub contacts: Vec<Contact>,
    /// By id.
    pub joints: Vec<Joint>,
}

impl State {
    /// Puts a body at its id.
    pub fn place(&mut self, Arrival { body, mover, surface_velocity, .. }: Arrival) {
        let id = body.id as usize;
        self.pad(id + 1);
        (self.bodies[id], self.movers[id]) = (body, mover);
        self.surface_velocities.extend(body.is(crate::CONVEYS).then_some((body.id, surface_velocity)));
        self.features = self.features.with(Features::of(&body));
    }

    /// Adds removed bodies until there are `count` at least.
    pub fn pad(&mut self, count: usize) {
        let ids = self.bodies.len() as u32..count as u32;
        self.bodies.extend(ids.map(|id| Body { id, flags: crate::REMOVED, ..Body::default() }));
        self.movers.resize(self.bodies.len(), Mover::default());
    }
}
