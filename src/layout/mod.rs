//! The records that Rust and WGSL share, and a world's state in terms of them.

mod body;
mod contact;
mod params;
mod partial;
mod records;
mod schedule;

pub(crate) use contact::{Cell, Contact, Footprint, Manifold, Point, cell_count, from_columns, to_columns};
pub(crate) use params::Params;
pub(crate) use records::*;
pub(crate) use schedule::{Sweep, is_sleep_step, sweeps};

/// Whatever changes a result, in a form that belongs to neither back end. Bodies are named by id throughout.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub step: u64,
    pub bodies: Vec<Body>,
    pub movers: Vec<Mover>,
    /// One for each pair whose swept bounds overlapped, sorted by key.
    pub contacts: Vec<Contact>,
}

impl State {
    /// Puts a body at its id, which is either the next one or that of a removed body.
    pub fn place(&mut self, body: Body, mover: Mover) {
        let id = body.id as usize;
        self.bodies.resize(self.bodies.len().max(id + 1), body);
        self.movers.resize(self.bodies.len(), mover);
        (self.bodies[id], self.movers[id]) = (body, mover);
    }
}
