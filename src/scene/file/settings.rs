use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::values::{Numbers, Whole, look_up, name_of};
use crate::model::{Error, Result, Settings, Solver};
use crate::scene::text::{parse, reword};

const SOLVERS: [(&str, Solver); 2] = [("pgs", Solver::Pgs), ("jacobi", Solver::Jacobi)];

#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object of settings")]
pub(super) struct SettingsEntry {
    gravity: Option<Numbers<f32, 3>>,
    dt: Option<f64>,
    solver: Option<String>,
    substeps: Option<Whole>,
    iterations: Option<Whole>,
    relax_iterations: Option<Whole>,
    baumgarte: Option<f32>,
    slop: Option<f32>,
    softness: Option<f32>,
    max_push_speed: Option<f32>,
    restitution_threshold: Option<f32>,
    warm_start: Option<bool>,
    sleep: Option<bool>,
    bounds: Option<Bounds>,
    contact_model: Option<String>,
    contact_capacity: Option<Whole>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with the corners `low` and `high`")]
struct Bounds {
    low: Numbers<f64, 3>,
    high: Numbers<f64, 3>,
}

impl SettingsEntry {
    pub fn into_settings(self) -> Result<Settings> {
        self.applied_to(&Settings::default())
    }

    fn applied_to(self, base: &Settings) -> Result<Settings> {
        let count = |place: &str, given: Option<Whole>| given.map(|whole| whole.narrow(place)).transpose();
        self.contact_model.map(|name| look_up("contact_model", &name, &[("constraint", ())])).transpose()?;
        let settings = Settings {
            gravity: self.gravity.map_or(base.gravity, |gravity| gravity.0.into()),
            dt: self.dt.unwrap_or(base.dt),
            solver: self.solver.map_or(Ok(base.solver), |name| look_up("solver", &name, &SOLVERS))?,
            substeps: count("substeps", self.substeps)?.or(base.substeps),
            iterations: count("iterations", self.iterations)?.unwrap_or(base.iterations),
            relax_iterations: count("relax_iterations", self.relax_iterations)?.unwrap_or(base.relax_iterations),
            baumgarte: self.baumgarte.unwrap_or(base.baumgarte),
            slop: self.slop.or(base.slop),
            softness: self.softness.unwrap_or(base.softness),
            max_push_speed: self.max_push_speed.unwrap_or(base.max_push_speed),
            restitution_threshold: self.restitution_threshold.unwrap_or(base.restitution_threshold),
            warm_start: self.warm_start.unwrap_or(base.warm_start),
            sleep: self.sleep.unwrap_or(base.sleep),
            bounds: self.bounds.map(|bounds| [bounds.low.0.into(), bounds.high.0.into()]).or(base.bounds),
            contact_capacity: count("contact_capacity", self.contact_capacity)?.or(base.contact_capacity),
            ..base.clone()
        };
        settings.validate()?;
        Ok(settings)
    }
}

impl From<&Settings> for SettingsEntry {
    fn from(settings: &Settings) -> Self {
        let whole = |count: u32| Whole(count.into());
        Self {
            gravity: Some(Numbers(settings.gravity.into())),
            dt: Some(settings.dt),
            solver: name_of(settings.solver, &SOLVERS),
            substeps: settings.substeps.map(whole),
            iterations: Some(whole(settings.iterations)),
            relax_iterations: Some(whole(settings.relax_iterations)),
            baumgarte: Some(settings.baumgarte),
            slop: settings.slop,
            softness: Some(settings.softness),
            max_push_speed: Some(settings.max_push_speed),
            restitution_threshold: Some(settings.restitution_threshold),
            warm_start: Some(settings.warm_start),
            sleep: Some(settings.sleep),
            bounds: settings.bounds.map(|[low, high]| Bounds { low: Numbers(low.into()), high: Numbers(high.into()) }),
            contact_model: None,
            contact_capacity: settings.contact_capacity.map(whole),
        }
    }
}

/// `value` is JSON, except that a word needs no quotes and a list no brackets.
pub(in crate::scene) fn with_setting(settings: &Settings, key: &str, value: &str) -> Result<Settings> {
    let value: Value = parse(value).or_else(|_| parse(&format!("[{value}]"))).unwrap_or_else(|_| value.into());
    if value.is_null() {
        return Err(Error::invalid(key, "needs a value"));
    }
    let entry = SettingsEntry::deserialize(Value::from_iter([(key, value)]));
    entry.map_err(|error| Error::invalid(key, reword(&error.to_string())))?.applied_to(settings)
}
