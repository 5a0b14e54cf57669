use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::reference::{Names, Reference};
use super::values::{Numbers, Whole, look_up};
use crate::model::{Error, Result};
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

impl ActionEntry {
    pub fn into_action(self, names: &Names) -> Result<Action> {
        type WithValue = Option<fn(Vec3) -> Effect>;
        let kinds: [(&str, WithValue); 3] =
            [("impulse", Some(Effect::Impulse)), ("set_velocity", Some(Effect::SetVelocity)), ("remove", None)];
        let effect = match (look_up("type", &self.r#type, &kinds)?, self.value) {
            (Some(effect), Some(value)) => effect(value.0.into()),
            (None, None) => Effect::Remove,
            (Some(_), None) => return Err(Error::invalid("value", format!("is needed by `{}`", self.r#type))),
            (None, Some(_)) => return Err(Error::invalid("value", "has no meaning for `remove`")),
        };
        Ok(Action { step: self.step.0, body: self.body.resolve("body", names)?, effect })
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
            body: action.body.into(),
            value: value.map(|value| Numbers(value.into())),
        }
    }
}
