//! The last stage of loading a scene: chooses the automatic time step, and checks the bodies against the contact model.

use std::sync::Arc;

use super::Scene;
use super::flow::TemplateSet;
use crate::model::{
    Body, BodyType, Error, Forest, LinkBody, Mount, Result, Settings, SpawnCell, TimestepLimits, check_initial_overlap,
};

/// The body or the emitter that a limit on the time step, or an error, comes from.
#[derive(Clone, Copy)]
pub(super) enum LimitSource {
    Body(usize),
    /// An emitter's limits are those of its smallest body.
    Emitter(usize),
}

impl LimitSource {
    /// Prefixes an error with the source's index in the scene, which for a body need not be that of an entry in a file.
    pub fn place(self, error: Error) -> Error {
        match self {
            Self::Body(index) => error.within(format_args!("bodies[{index}]")),
            Self::Emitter(index) => error.within(format_args!("emitters[{index}].body")),
        }
    }
}

impl Scene {
    /// Resolves `dt: "auto"`, and refuses what the flows or the contact model cannot take. `place` adds the location of
    /// its source to an error.
    pub(super) fn finalise(&mut self, place: impl Fn(LimitSource, Error) -> Error) -> Result<()> {
        let template_sets = self.flows.validate(|index| self.bodies.get(index).map(|body| body.body_type))?;
        if self.has_automatic_step {
            let advice =
                self.all_timestep_limits(&template_sets, |_| true).filter_map(
                    |(_, body_type, limits)| match body_type {
                        BodyType::Dynamic => Some(limits.advised_step(&self.settings)),
                        _ => limits.steps_for_motion(&self.settings).map(|[_, advised]| advised.max(1e-9)),
                    },
                );
            self.settings.dt = advice.fold(Settings::default().dt, f64::min);
        }
        if !self.joints.is_empty() {
            self.settings.check_takes_joints()?;
            self.check_articulations()?;
        }
        for (index, body) in self.bodies.iter().enumerate() {
            body.check_character_suits(&self.settings).map_err(|error| place(LimitSource::Body(index), error))?;
        }
        let spawn_cells = (0..).zip(&self.bodies).filter_map(|(index, body)| Some((index, SpawnCell::of(body)?)));
        check_initial_overlap(spawn_cells, &self.settings)
            .map_err(|(index, error)| place(LimitSource::Body(index as usize), error))?;
        self.check_timestep_limits(&template_sets).map_err(|(limit_source, error)| place(limit_source, error))
    }

    fn check_articulations(&self) -> Result<()> {
        let mut forest = Forest::default();
        for (index, (ends, joint)) in self.joints.iter().enumerate().filter(|(_, (_, joint))| joint.articulated) {
            let bodies = ends.map(|end| LinkBody::new(end, &self.bodies[end]));
            forest.add(joint, bodies).map_err(|error| error.within(format_args!("joints[{index}]")))?;
        }
        for (follower, index) in self.gears.iter().flat_map(|(&own, &(driver, _))| [(own, own), (own, driver)]) {
            let ([_, child], joint) = self.joints[index];
            let mount = Mount { is_shared: joint.articulated && forest.chain_length(child) > 1, ..Mount::default() };
            mount.check_gear(index).map_err(|error| error.within(format_args!("joints[{follower}]")))?;
        }
        Ok(())
    }

    fn all_timestep_limits(
        &self,
        template_sets: &[TemplateSet],
        counts: impl Fn(&Body) -> bool,
    ) -> impl Iterator<Item = (LimitSource, BodyType, TimestepLimits)> {
        let is_copy = |index: usize| index > 0 && has_same_limits(&self.bodies[index - 1], &self.bodies[index]);
        let distinct = self.bodies.iter().enumerate().filter(move |(index, body)| counts(body) && !is_copy(*index));
        let emitted = template_sets.iter().enumerate().map(|(index, template_set)| {
            (LimitSource::Emitter(index), BodyType::Dynamic, TimestepLimits::of(&template_set.smallest()))
        });
        distinct
            .map(|(index, body)| (LimitSource::Body(index), body.body_type, TimestepLimits::of(body)))
            .chain(emitted)
    }

    /// Checks every body against the contact model. Of those that are too stiff it reports the one with the tightest
    /// limit, so that one change of `dt` suits them all.
    fn check_timestep_limits(&self, template_sets: &[TemplateSet]) -> Result<(), (LimitSource, Error)> {
        let instant = Settings { dt: 0.0, ..self.settings.clone() };
        let (mut trial, mut tightest) = (self.settings.clone(), None);
        let applies = |body: &Body| TimestepLimits::applies_to(body, &self.settings);
        let mut shorter = quotable_steps().filter(|&step| step < self.settings.dt);
        for (limit_source, body_type, timestep_limits) in self.all_timestep_limits(template_sets, applies) {
            while timestep_limits.check(body_type, &trial).is_err() {
                // An error that remains at `dt = 0` is not one that a shorter step would remove.
                timestep_limits.check(body_type, &instant).map_err(|error| (limit_source, error))?;
                trial.dt = shorter.next().unwrap_or(0.0);
                tightest = Some((limit_source, timestep_limits));
            }
        }
        let Some((limit_source, timestep_limits)) = tightest else { return Ok(()) };
        timestep_limits.check(BodyType::Dynamic, &self.settings).map_err(|error| (limit_source, error))
    }
}

/// Every number of three significant figures, which is how a limit is quoted, from 10 s down.
fn quotable_steps() -> impl Iterator<Item = f64> {
    (-24..=-2)
        .rev()
        .flat_map(|power| (100..1000).rev().filter_map(move |figures| format!("{figures}e{power}").parse().ok()))
}

/// Whether two bodies have the same limits, so that the copies that a `repeat` makes are checked once.
fn has_same_limits(one: &Body, other: &Body) -> bool {
    let keys = |body: &Body| {
        (body.body_type, body.density, body.mass, body.material, body.sensor, body.ccd, body.event_impulse)
    };
    keys(one) == keys(other)
        && one.motions == other.motions
        && !one.shape.is_plane()
        && one.shape.as_custom().map(Arc::as_ptr) == other.shape.as_custom().map(Arc::as_ptr)
        && one.shape == other.shape
}
