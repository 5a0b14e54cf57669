//! Fitting a scene's step to its bodies, and checking its bodies against its contact model.

use super::Scene;
use crate::model::{Body, BodyType, Demands, Error, Result, Settings};

/// What in a scene asks something of the step.
#[derive(Clone, Copy)]
pub(super) enum Claimant {
    Body(usize),
}

impl Claimant {
    /// For a scene that has no file, and so no entries.
    pub fn place(self, error: Error) -> Error {
        match self {
            Self::Body(index) => error.within(format_args!("bodies[{index}]")),
        }
    }
}

impl Scene {
    /// Resolves `dt: "auto"`, and refuses what the contact model cannot take. `place` says where a mistake stands.
    pub(super) fn fit(&mut self, place: impl Fn(Claimant, Error) -> Error) -> Result<()> {
        if self.has_automatic_step {
            let dynamic = self.claims().filter(|(_, body_type, _)| *body_type == BodyType::Dynamic);
            let advice = dynamic.map(|(_, _, demands)| demands.advised_step(&self.settings));
            self.settings.dt = advice.fold(Settings::default().dt, f64::min);
        }
        if !self.joints.is_empty() {
            self.settings.check_takes_joints()?;
        }
        if self.settings.is_force_model() {
            return self.check_demands().map_err(|(claimant, error)| place(claimant, error));
        }
        Ok(())
    }

    fn claims(&self) -> impl Iterator<Item = (Claimant, BodyType, Demands)> {
        let is_copy = |index: usize| index > 0 && asks_the_same(&self.bodies[index - 1], &self.bodies[index]);
        let distinct = self.bodies.iter().enumerate().filter(move |(index, _)| !is_copy(*index));
        distinct.map(|(index, body)| (Claimant::Body(index), body.body_type, Demands::of(body)))
    }

    /// Of the bodies that are too stiff it reports the one with the tightest limit, so that one change mends them all.
    fn check_demands(&self) -> Result<(), (Claimant, Error)> {
        let instant = Settings { dt: 0.0, ..self.settings.clone() };
        let (mut trial, mut tightest) = (self.settings.clone(), None);
        let mut shorter = quotable_steps().filter(|&step| step < self.settings.dt);
        for (claimant, body_type, demands) in self.claims() {
            while demands.check(body_type, &trial).is_err() {
                // No step would mend this.
                demands.check(body_type, &instant).map_err(|error| (claimant, error))?;
                trial.dt = shorter.next().unwrap_or(0.0);
                tightest = Some((claimant, demands));
            }
        }
        let Some((claimant, demands)) = tightest else { return Ok(()) };
        demands.check(BodyType::Dynamic, &self.settings).map_err(|error| (claimant, error))
    }
}

/// Every number of three figures, as a limit is quoted, from 10 s down.
fn quotable_steps() -> impl Iterator<Item = f64> {
    (-24..=-2)
        .rev()
        .flat_map(|power| (100..1000).rev().filter_map(move |figures| format!("{figures}e{power}").parse().ok()))
}

/// The copies that a `repeat` makes are looked at once.
fn asks_the_same(one: &Body, other: &Body) -> bool {
    let keys = |body: &Body| {
        (body.body_type, body.density, body.mass, body.material, body.sensor, body.ccd, body.event_impulse)
    };
    keys(one) == keys(other) && !matches!(one.shape.0, crate::model::Form::Custom(_)) && one.shape == other.shape
}
