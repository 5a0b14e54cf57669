//! How an action or a joint names a body.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::values::Whole;
use crate::model::{Error, Result, suggest};

/// The indices of the bodies that have each name.
pub(super) type Names = HashMap<String, Vec<usize>>;

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a body's index (a whole number from 0) or its name")]
pub(super) enum Reference {
    Index(Whole),
    Name(String),
}

impl From<usize> for Reference {
    fn from(index: usize) -> Self {
        Self::Index(Whole(index as u64))
    }
}

impl Reference {
    pub fn resolve(&self, place: &str, names: &Names) -> Result<usize> {
        let name = match self {
            Self::Index(index) => return Ok(index.narrow(place)? as usize),
            Self::Name(name) => name,
        };
        let problem = match names.get(name).map(Vec::as_slice) {
            Some(&[index]) => return Ok(index),
            Some(several) => format!("{} bodies are named `{name}`; give an index", several.len()),
            None if (1..=20).contains(&names.len()) => {
                let mut known: Vec<&str> = names.keys().map(String::as_str).collect();
                known.sort_unstable();
                format!("no body is named `{name}`; {}", suggest(name, &known))
            }
            None => format!("no body is named `{name}`"),
        };
        Err(Error::invalid(place, problem))
    }
}
