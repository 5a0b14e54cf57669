//! How an action, a joint or a probe names a body, and a gear a joint.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::values::LenientU64;
use crate::model::{Error, Result, suggest};

/// The indices of the bodies, or of the joints, that have each name.
pub(super) type Names = HashMap<String, Vec<usize>>;

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected an index (a whole number from 0) or a name")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(super) enum IndexOrName {
    Index(LenientU64),
    Name(String),
}

impl From<usize> for IndexOrName {
    fn from(index: usize) -> Self {
        Self::Index(LenientU64(index as u64))
    }
}

impl IndexOrName {
    /// A name stands for all the bodies that share it.
    pub fn resolve_all(&self, place: &str, names: &Names) -> Result<Vec<usize>> {
        match self {
            Self::Name(name) if names.contains_key(name) => Ok(names[name].clone()),
            _ => self.resolve(place, names).map(|index| vec![index]),
        }
    }

    pub fn resolve(&self, place: &str, names: &Names) -> Result<usize> {
        self.resolve_among(["body", "bodies"], place, names)
    }

    /// `thing` and `things` are what the names belong to.
    pub fn resolve_among(&self, [thing, things]: [&str; 2], place: &str, names: &Names) -> Result<usize> {
        let name = match self {
            Self::Index(index) => return Ok(index.narrow(place)? as usize),
            Self::Name(name) => name,
        };
        let problem = match names.get(name).map(Vec::as_slice) {
            Some(&[index]) => return Ok(index),
            Some(several) => format!("{} {things} are named `{name}`; give an index", several.len()),
            None => not_named(thing, name, names.keys()),
        };
        Err(Error::invalid(place, problem))
    }
}

/// The message for a name that no `thing` has.
pub(super) fn not_named<'a>(thing: &str, name: &str, known: impl ExactSizeIterator<Item = &'a String>) -> String {
    if !(1..=20).contains(&known.len()) {
        return format!("no {thing} is named `{name}`");
    }
    let mut known: Vec<&str> = known.map(String::as_str).collect();
    known.sort_unstable();
    format!("no {thing} is named `{name}`; {}", suggest(name, &known))
}
