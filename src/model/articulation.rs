//! The rules that keep articulated joints a forest.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Body, BodyType, Error, Joint, Result};

/// More would leave a pair of bodies with redundant coordinates.
pub(crate) const MAX_CHAIN: usize = 6;

/// How an articulated joint sits in its tree. The joints between one pair of bodies are a *chain*.
// Snapshots store these under their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mount {
    /// The joint's place in its chain, from the parent.
    pub place: u32,
    /// Whether the chain has other joints.
    pub is_shared: bool,
    /// Whether the parent is static or kinematic.
    pub on_fixed_base: bool,
}

/// What the rules need to know of a body.
#[derive(Clone, Copy)]
pub(crate) struct LinkBody {
    pub index: usize,
    pub is_dynamic: bool,
    pub has_locks: bool,
}

impl LinkBody {
    pub fn new(index: usize, body: &Body) -> Self {
        let has_locks = body.locked_translation.contains(&true) || body.locked_rotation.contains(&true);
        Self { index, is_dynamic: body.body_type == BodyType::Dynamic, has_locks }
    }
}

impl Mount {
    /// Checks a new articulated joint. `chain_to` gives the joints that have a body as their child, each with its
    /// parent.
    pub fn new(joint: &Joint, [a, b]: [LinkBody; 2], chain_to: impl Fn(usize) -> Vec<(usize, Joint)>) -> Result<Self> {
        let chain = chain_to(b.index);
        let parent_of = |body: &usize| chain_to(*body).first().map(|&(parent, _)| parent);
        let mut ancestors = std::iter::successors(a.is_dynamic.then_some(a.index), parent_of);
        let mut joints = chain.iter().map(|(_, other)| other).chain([joint]);
        let problem = match chain.first() {
            _ if !b.is_dynamic => format!("body {} is the child, so it must be dynamic", b.index),
            _ if let Some(locked) = [a, b].iter().find(|body| body.is_dynamic && body.has_locks) => {
                format!("body {} has locked axes, which a link cannot have; use sliders and hinges", locked.index)
            }
            Some(&(parent, _)) if parent != a.index => {
                format!("body {} has body {parent} as its parent already; close a loop with an ordinary joint", b.index)
            }
            Some(_) if chain.len() >= MAX_CHAIN => format!("two bodies can have {MAX_CHAIN} such joints at most"),
            Some(_) if joints.any(|joint| joint.frames.is_none() && joint.position != 0.0) => {
                "joints that share their bodies need frames in order to start at a position other than 0".into()
            }
            None if ancestors.any(|ancestor| ancestor == b.index) => {
                format!("body {} descends from body {}; close a loop with an ordinary joint", a.index, b.index)
            }
            _ => {
                return Ok(Self {
                    place: chain.len() as u32,
                    is_shared: !chain.is_empty(),
                    on_fixed_base: !a.is_dynamic,
                });
            }
        };
        Err(Error::invalid("articulated", problem))
    }

    /// A gear measures a joint between its two bodies, which other joints of a chain would also move.
    pub fn check_gear(self, index: usize) -> Result<()> {
        if self.is_shared {
            let problem =
                format!("joint {index} shares its bodies with another articulated joint, so it takes no gear");
            return Err(Error::invalid("follows", problem));
        }
        Ok(())
    }
}

/// Checks articulated joints one after another, as a world would.
#[derive(Default)]
pub(crate) struct Forest {
    /// By child: its parent and each joint to that.
    chains: HashMap<usize, Vec<(usize, Joint)>>,
}

impl Forest {
    pub fn add(&mut self, joint: &Joint, bodies: [LinkBody; 2]) -> Result<Mount> {
        let mount = Mount::new(joint, bodies, |child| self.chains.get(&child).cloned().unwrap_or_default())?;
        self.chains.entry(bodies[1].index).or_default().push((bodies[0].index, *joint));
        Ok(mount)
    }

    pub fn chain_length(&self, child: usize) -> usize {
        self.chains.get(&child).map_or(0, Vec::len)
    }
}
