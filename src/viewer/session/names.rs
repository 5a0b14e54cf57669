//! The names that a scene gave its bodies, and their labels.

use std::collections::HashMap;

use glam::DVec3;
use rockfall::{BodyHandle, Playback, Result};

use super::Session;

/// More labels than this would hide the picture.
const MAX_LABELS: usize = 200;

pub(super) struct Names {
    /// In alphabetical order, each with its bodies.
    groups: Vec<(String, Vec<BodyHandle>)>,
    group_of: HashMap<BodyHandle, usize>,
}

impl Names {
    pub fn of(playback: &Playback) -> Self {
        let mut groups = Vec::from_iter(playback.names().map(|name| (name.to_owned(), playback.named(name))));
        groups.sort_by(|one, other| one.0.cmp(&other.0));
        let members =
            groups.iter().enumerate().flat_map(|(group, (_, bodies))| bodies.iter().map(move |&body| (body, group)));
        Self { group_of: members.collect(), groups }
    }

    pub fn of_body(&self, body: BodyHandle) -> Option<&str> {
        self.group_of.get(&body).map(|&group| self.groups[group].0.as_str())
    }
}

impl Session {
    /// Each name, at the first of its bodies that is shown.
    pub(super) async fn labels(&mut self) -> Result<Vec<(String, DVec3)>> {
        let (world, table) = (self.playback.world(), &self.instance_table);
        let is_shown =
            |&&body: &&BodyHandle| world.contains(body) && self.tiling.shift(table.body(body).world).is_some();
        let firsts = self.names.groups.iter().filter_map(|(_, bodies)| bodies.iter().find(is_shown));
        let bodies = Vec::from_iter(firsts.copied().take(MAX_LABELS));
        let states = world.read_async(|world| world.request_states_of(bodies)).await?.states;
        let label = |&(body, ref state): &(_, rockfall::BodyState)| {
            let centre = self.drawn_position(body, state)? + state.centre_of_mass - state.precise_position;
            Some((self.names.of_body(body)?.to_owned(), centre))
        };
        Ok(states.iter().filter_map(label).collect())
    }
}
