//! The names that a scene file gives its bodies.

use std::collections::HashMap;

/// Each name has the indices of its bodies, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyNames(pub HashMap<String, Vec<usize>>);

impl BodyNames {
    pub fn of(&self, index: usize) -> Option<&str> {
        self.0.iter().find(|(_, bodies)| bodies.contains(&index)).map(|(name, _)| name.as_str())
    }
}

/// They serve only for messages, so scenes that differ in nothing else are equal.
impl PartialEq for BodyNames {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
