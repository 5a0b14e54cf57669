use std::collections::HashMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::values::{Numbers, Whole, look_up};
use crate::model::{Error, Result, suggest};
use crate::scene::action::{Action, Effect};

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an action: an object with `step`, `type` and `body`")]
pub(super) struct ActionEntry {
    step: Whole,
    r#type: String,
    body: Reference,
    value: Option<Numbers<f32, 3>>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a body's index (a whole number from 0) or its name")]
enum Reference {
    Index(Whole),
    Name(String),
}

impl Reference {
    fn resolve(&self, names: &HashMap<String, Vec<usize>>) -> Result<usize> {
        let name = match self {
            Self::Index(index) => return Ok(index.narrow("body")? as usize),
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
        Err(Error::invalid("body", problem))
    }
}

impl ActionEntry {
    pub fn into_action(self, names: &HashMap<String, Vec<usize>>) -> Result<Action> {
        type WithValue = Option<fn(Vec3) -> Effect>;
        let kinds: [(&str, WithValue); 3] =
            [("impulse", Some(Effect::Impulse)), ("set_velocity", Some(Effect::SetVelocity)), ("remove", None)];
        let effect = match (look_up("type", &self.r#type, &kinds)?, self.value) {
            (Some(effect), Some(value)) => effect(value.0.into()),
            (None, None) => Effect::Remove,
            (Some(_), None) => return Err(Error::invalid("value", format!("is needed by `{}`", self.r#type))),
            (None, Some(_)) => return Err(Error::invalid("value", "has no meaning for `remove`")),
        };
        Ok(Action { step: self.step.0, body: self.body.resolve(names)?, effect })
    }
}

impl From<&Action> for ActionEntry {
    fn from(action: &Action) -> Self {
        let (kind, value) = match action.effect {
            Effect::Impulse(value) => ("impulse", Some(value)),
            Effect::SetVelocity(value) => ("set_velocity", Some(value)),
            Effect::Remove => ("remove", None),
        };
        Self {
            step: Whole(action.step),
            r#type: kind.into(),
            body: Reference::Index(Whole(action.body as u64)),
            value: value.map(|value| Numbers(value.into())),
        }
    }
}
