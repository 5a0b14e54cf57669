//! An entry of a scene file's `actions`.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::reference::{IndexOrName, Names};
#[cfg(test)]
use super::schema;
use super::values::{LenientU64, Numbers, look_up};
use crate::model::{Error, Result, check_within};
use crate::scene::action::{Action, Effect, TimedAction};
use crate::scene::clock::{MAX_TIME, step_at};

/// What makes an effect from the action's `value`, or the effect itself if it has none.
type WithValue = Result<fn(Vec3) -> Effect, Effect>;

const KINDS: [(&str, WithValue); 4] = [
    ("impulse", Ok(Effect::Impulse)),
    ("set_velocity", Ok(Effect::SetVelocity)),
    ("remove", Err(Effect::Remove)),
    ("bond", Err(Effect::Bond)),
];

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an action: an object with `step` or `time`, `type` and `body`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "action", extend("allOf" = needed_keys())))]
pub(super) struct ActionEntry {
    /// The action takes effect after this step.
    step: Option<LenientU64>,
    /// Seconds, in place of `step`.
    #[cfg_attr(test, schemars(range(min = 0)))]
    time: Option<f64>,
    /// What happens.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&KINDS))))]
    r#type: String,
    /// A body's name or index.
    body: IndexOrName,
    /// The impulse (N s) or the velocity (m/s).
    value: Option<Numbers<f32, 3>>,
}

#[cfg(test)]
fn needed_keys() -> Vec<serde_json::Value> {
    schema::needed_by_type(&KINDS, |effect| if effect.is_ok() { &["value"] } else { &[] })
}

impl ActionEntry {
    /// Also returns the action's time, if it is given by time and not by step.
    pub fn into_action(self, names: &Names, dt: f64) -> Result<(Action, Option<f64>)> {
        let effect = match (look_up("type", &self.r#type, &KINDS)?, self.value) {
            (Ok(effect), Some(value)) => effect(value.0.into()),
            (Err(effect), None) => effect,
            (Ok(_), None) => return Err(Error::invalid("value", format!("is needed by `{}`", self.r#type))),
            (Err(_), Some(_)) => return Err(Error::invalid("value", format!("has no meaning for `{}`", self.r#type))),
        };
        let step = match (self.step, self.time) {
            (Some(step), None) => step.0,
            (None, Some(time)) => check_within("time", time, 0.0..=MAX_TIME).map(|()| step_at(time, dt))?,
            (Some(_), Some(_)) => return Err(Error::invalid("time", "give `step` or `time`, not both")),
            (None, None) => return Err(Error::invalid("step", "is needed, or a `time`")),
        };
        Ok((Action { step, body: self.body.resolve("body", names)?, effect }, self.time))
    }
}

impl From<&Action> for ActionEntry {
    fn from(action: &Action) -> Self {
        let (kind, value) = match action.effect {
            Effect::Impulse(value) => ("impulse", Some(value)),
            Effect::SetVelocity(value) => ("set_velocity", Some(value)),
            Effect::Remove => ("remove", None),
            Effect::Bond => ("bond", None),
        };
        Self {
            step: Some(LenientU64(action.step)),
            time: None,
            r#type: kind.into(),
            body: action.body.into(),
            value: value.map(|value| Numbers(value.into())),
        }
    }
}

impl From<&TimedAction> for ActionEntry {
    fn from(&TimedAction { time, body, effect }: &TimedAction) -> Self {
        Self { step: None, time: Some(time), ..Self::from(&Action { step: 0, body, effect }) }
    }
}
