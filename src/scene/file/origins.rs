//! Which entry of the file each body came from.

use std::ops::Range;

use super::reference::Names;
use crate::model::Error;
use crate::scene::fit::Claimant;

#[derive(Default)]
pub(super) struct Origins {
    /// The first body of each entry.
    firsts: Vec<u32>,
    pub names: Names,
}

impl Origins {
    /// Notes the bodies that the next entry made.
    pub fn note(&mut self, bodies: Range<usize>, name: Option<String>) {
        self.firsts.push(bodies.start as u32);
        if let Some(name) = name {
            self.names.entry(name).or_default().extend(bodies);
        }
    }

    pub fn place(&self, claimant: Claimant, error: Error) -> Error {
        let Claimant::Body(body) = claimant else { return claimant.place(error) };
        let entry = self.firsts.partition_point(|&first| first as usize <= body) - 1;
        let name = self.names.iter().find(|(_, bodies)| bodies.contains(&body)).map(|(name, _)| name.as_str());
        error.within(format_args!("bodies[{entry}]")).naming("body", name)
    }
}
