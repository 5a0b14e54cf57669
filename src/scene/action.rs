//! A scene's actions: edits to bodies that are scheduled by step or by time.

use glam::Vec3;

use crate::model::{Body, BodyHandle, Error, Result};
use crate::world::snapshot::format as saved;
use crate::world::{World, check_impulse, check_velocity};

/// An edit that takes effect after the state of `step` is read and before the next is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Action {
    pub step: u64,
    pub body: usize,
    pub effect: Effect,
}

/// An edit that takes effect at the first step that reaches `time`, whatever `dt` is by then. It follows that step's
/// other actions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimedAction {
    pub time: f64,
    pub body: usize,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Impulse(Vec3),
    SetVelocity(Vec3),
    Remove,
    Bond,
}

impl Effect {
    /// Applies the effect, unless the body has been removed.
    pub fn apply(self, world: &mut World, body: BodyHandle) -> Result<()> {
        match self {
            _ if !world.contains(body) => Ok(()),
            Effect::Impulse(impulse) => world.apply_impulse(body, impulse),
            Effect::SetVelocity(velocity) => world.set_velocity(body, velocity),
            Effect::Remove => world.remove(body),
            Effect::Bond => world.bond(body),
        }
    }
}

impl From<Effect> for saved::Effect {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Impulse(impulse) => Self::Impulse(impulse),
            Effect::SetVelocity(velocity) => Self::SetVelocity(velocity),
            Effect::Remove => Self::Remove,
            Effect::Bond => Self::Bond,
        }
    }
}

impl From<saved::Effect> for Effect {
    fn from(effect: saved::Effect) -> Self {
        match effect {
            saved::Effect::Impulse(impulse) => Self::Impulse(impulse),
            saved::Effect::SetVelocity(velocity) => Self::SetVelocity(velocity),
            saved::Effect::Remove => Self::Remove,
            saved::Effect::Bond => Self::Bond,
        }
    }
}

impl Action {
    fn validate(&self, bodies: &[Body]) -> Result<()> {
        let body = body_at("body", self.body, bodies)?;
        match self.effect {
            Effect::Impulse(impulse) => check_impulse(body.body_type, body.total_mass().recip(), impulse),
            Effect::SetVelocity(velocity) => check_velocity(body.body_type, velocity),
            Effect::Bond if body.material.bond.is_none() => Err(Error::invalid("body", "has no `bond`")),
            Effect::Remove | Effect::Bond => Ok(()),
        }
    }
}

pub(super) fn body_at<'a>(place: &str, index: usize, bodies: &'a [Body]) -> Result<&'a Body> {
    let problem = || format!("there is no body {index}: the scene has {}, counted from 0", bodies.len());
    bodies.get(index).ok_or_else(|| Error::invalid(place, problem()))
}

/// Validates the actions now, so that no mistake stops a run part of the way through. Returns them sorted, in two
/// lists: those given by step and those given by time.
pub(super) fn schedule(
    actions: Vec<(Action, Option<f64>)>,
    bodies: &[Body],
) -> Result<(Vec<Action>, Vec<TimedAction>)> {
    let mut numbered = Vec::from_iter(actions.into_iter().enumerate());
    numbered.sort_by_key(|(_, (action, time))| (action.step, time.map(|time| time.abs().to_bits())));
    let (mut by_step, mut by_time) = (Vec::new(), Vec::new());
    let mut removed = std::collections::HashMap::new();
    for (index, (action, time)) in numbered {
        let within = |error: Error| error.within(format_args!("actions[{index}]"));
        action.validate(bodies).map_err(within)?;
        if let Some(step) = removed.get(&action.body) {
            return Err(within(Error::invalid("body", format!("body {} was removed at step {step}", action.body))));
        }
        if action.effect == Effect::Remove {
            removed.insert(action.body, action.step);
        }
        match time {
            Some(time) => by_time.push(TimedAction { time, body: action.body, effect: action.effect }),
            None => by_step.push(action),
        }
    }
    Ok((by_step, by_time))
}
