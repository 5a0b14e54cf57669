//! A scene file's `settings`, and the `--set` changes to them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::options::Axes;
#[cfg(test)]
use super::schema;
use super::values::{LenientU64, Numbers, look_up, name_of, unless};
use crate::model::{ContactModel, Error, Fluid, Periodic, Result, Settings, Solver};
use crate::scene::Scene;
use crate::scene::text::{from_value, parse};

const SOLVERS: [(&str, Solver); 2] = [("pgs", Solver::Pgs), ("jacobi", Solver::Jacobi)];
const MODELS: [(&str, ContactModel); 3] =
    [("constraint", ContactModel::Constraint), ("penalty", ContactModel::Penalty), ("hertz", ContactModel::Hertz)];

#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object of settings")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "settings"))]
pub(super) struct SettingsEntry {
    /// The acceleration of gravity (m/s²).
    #[cfg_attr(test, schemars(extend("default" = Settings::default().gravity)))]
    gravity: Option<Numbers<f32, 3>>,
    /// The fixed step in seconds, 1/60 by default, or "auto".
    dt: Option<Step>,
    /// Graph-coloured Gauss-Seidel, or mass-splitting Jacobi.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&SOLVERS))))]
    solver: Option<String>,
    /// A count for every body, or "auto", the default: each island takes what it needs, from 4, or 6 for `jacobi`. That
    /// is from 32 for all of `penalty`, and 1 for `hertz`.
    substeps: Option<Substeps>,
    /// The most substeps that an island may choose.
    #[cfg_attr(test, schemars(range(min = 1, max = 1000), extend("default" = Settings::default().max_substeps)))]
    max_substeps: Option<LenientU64>,
    /// Solve iterations in a substep, which include the bias that pushes overlaps apart.
    #[cfg_attr(test, schemars(range(min = 1, max = 1000), extend("default" = Settings::default().iterations)))]
    iterations: Option<LenientU64>,
    /// Relax iterations in a substep, which have no bias.
    #[cfg_attr(test, schemars(range(min = 0, max = 1000), extend("default" = Settings::default().relax_iterations)))]
    relax_iterations: Option<LenientU64>,
    /// Overlap is pushed out at this / dt × (depth − slop). Use 0.1 to 0.2.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3), extend("default" = Settings::default().baumgarte)))]
    baumgarte: Option<f32>,
    /// The overlap left alone (m). By default 0.1% of the smaller body's width, 1 mm at most.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    slop: Option<f32>,
    /// How much a contact yields.
    #[cfg_attr(test, schemars(range(min = 0, max = 0.99), extend("default" = Settings::default().softness)))]
    softness: Option<f32>,
    /// The cap on the Baumgarte speed (m/s).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = Settings::default().max_push_speed)))]
    max_push_speed: Option<f32>,
    /// Slower impacts do not bounce (m/s). The default, "auto", follows the bodies' size and gravity.
    restitution_threshold: Option<Threshold>,
    /// Whether a step starts from the last step's impulses.
    #[cfg_attr(test, schemars(extend("default" = Settings::default().warm_start)))]
    warm_start: Option<bool>,
    /// Whether resting bodies fall asleep. On by default, except in a force model.
    sleep: Option<bool>,
    /// A dynamic body whose centre leaves this box is removed.
    bounds: Option<Bounds>,
    /// The constraint solver, or a force model.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&MODELS))))]
    contact_model: Option<String>,
    /// N/m, for `penalty`. By default it follows each contact's mass.
    #[cfg_attr(test, schemars(range(min = 1e-9, max = 1e18)))]
    stiffness: Option<f32>,
    /// N s/m, for `penalty`. By default it follows the restitution.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e18)))]
    damping: Option<f32>,
    /// For `penalty`: the overlap past which bodies are also moved apart (m).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6)))]
    max_penetration: Option<f32>,
    /// For `penalty`: the share of the overlap beyond `max_penetration` that is removed in a substep.
    #[cfg_attr(test, schemars(range(min = 0.2, max = 0.8)))]
    #[cfg_attr(test, schemars(extend("default" = Settings::default().position_correction)))]
    position_correction: Option<f32>,
    /// In a force model, a body that starts deeper than this share of its radius in another has its overlaps relaxed.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    #[cfg_attr(test, schemars(extend("default" = Settings::default().max_initial_overlap)))]
    max_initial_overlap: Option<f32>,
    /// Periodic boundaries, in a force model.
    periodic: Option<PeriodicEntry>,
    /// The fluid that gives drag and buoyancy, in a force model.
    fluid: Option<FluidEntry>,
    /// The pairs that the GPU has room for at the start. It never changes a result.
    contact_capacity: Option<LenientU64>,
    /// Seconds between the updates of emitters, sinks and probes.
    #[cfg_attr(test, schemars(range(min = 1e-9, max = 1e9), extend("default" = Scene::default().flows.interval)))]
    flow_interval: Option<f64>,
    /// Seconds between the probes' rows.
    #[cfg_attr(test, schemars(range(min = 1e-9, max = 1e9), extend("default" = Scene::default().flows.probe_interval)))]
    probe_interval: Option<f64>,
}

/// Seconds, or `None` for "auto".
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "Value", into = "Value")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[cfg_attr(test, schemars(extend("anyOf" = [{"type": "number", "minimum": 1e-9, "maximum": 10}, {"const": "auto"}])))]
struct Step(Option<f64>);

impl TryFrom<Value> for Step {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if value.is_number() || is_auto(&value) {
            return Ok(Self(value.as_f64()));
        }
        Err(format!("must be a number of seconds or \"auto\", not {value}"))
    }
}

impl From<Step> for Value {
    fn from(step: Step) -> Self {
        step.0.map_or("auto".into(), Into::into)
    }
}

/// A count, or `None` for "auto".
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "Value")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[cfg_attr(test, schemars(extend("anyOf" = [{"type": "integer", "minimum": 1, "maximum": 1000}, {"const": "auto"}])))]
struct Substeps(Option<LenientU64>);

impl TryFrom<Value> for Substeps {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if value.is_number() || is_auto(&value) {
            return value.as_f64().map(LenientU64::try_from).transpose().map(Self);
        }
        Err(format!("must be a whole number or \"auto\", not {value}"))
    }
}

/// A speed, or `None` for "auto".
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "Value")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[cfg_attr(test, schemars(extend("anyOf" = [{"type": "number", "minimum": 0, "maximum": 1e6}, {"const": "auto"}])))]
struct Threshold(Option<f32>);

impl TryFrom<Value> for Threshold {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if value.is_number() || is_auto(&value) {
            return Ok(Self(value.as_f64().map(|speed| speed as f32)));
        }
        Err(format!("must be a speed in m/s or \"auto\", not {value}"))
    }
}

fn is_auto(value: &Value) -> bool {
    value.as_str().is_some_and(|word| word.eq_ignore_ascii_case("auto"))
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with the corners `low` and `high`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "bounds"))]
struct Bounds {
    /// The lowest corner.
    low: Numbers<f64, 3>,
    /// The highest corner.
    high: Numbers<f64, 3>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `axes`, and the corners `low` and `high`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "periodic"))]
struct PeriodicEntry {
    /// The periodic axes, as in "xz". The corners count only along these.
    axes: Axes,
    /// The cell's lowest corner.
    low: Numbers<f64, 3>,
    /// The cell's highest corner.
    high: Numbers<f64, 3>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `density` and a `viscosity`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "fluid"))]
struct FluidEntry {
    /// The density (kg/m³).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6)))]
    density: f32,
    /// The dynamic viscosity (Pa s).
    #[cfg_attr(test, schemars(range(min = 1e-12, max = 1e9)))]
    viscosity: f32,
    /// The velocity of the flow (m/s).
    velocity: Option<Numbers<f32, 3>>,
}

impl From<FluidEntry> for Fluid {
    fn from(FluidEntry { density, viscosity, velocity }: FluidEntry) -> Self {
        Self { density, viscosity, velocity: velocity.map(|velocity| velocity.0.into()).unwrap_or_default() }
    }
}

impl SettingsEntry {
    /// Changes the scene's settings. An automatic step is only recorded here, and resolved once the bodies are known.
    pub fn apply(self, scene: &mut Scene) -> Result<()> {
        scene.has_automatic_step = self.dt.map_or(scene.has_automatic_step, |step| step.0.is_none());
        scene.flows.interval = self.flow_interval.unwrap_or(scene.flows.interval);
        scene.flows.probe_interval = self.probe_interval.unwrap_or(scene.flows.probe_interval);
        scene.flows.check_intervals()?;
        self.applied_to(&scene.settings).map(|settings| scene.settings = settings)
    }

    fn applied_to(self, base: &Settings) -> Result<Settings> {
        let count = |place: &str, given: Option<LenientU64>| given.map(|whole| whole.narrow(place)).transpose();
        let model = self.contact_model.map(|name| look_up("contact_model", &name, &MODELS)).transpose()?;
        let settings = Settings {
            gravity: self.gravity.map_or(base.gravity, |gravity| gravity.0.into()),
            dt: self.dt.and_then(|step| step.0).unwrap_or(base.dt),
            contact_model: model.unwrap_or(base.contact_model),
            solver: self.solver.map_or(Ok(base.solver), |name| look_up("solver", &name, &SOLVERS))?,
            substeps: self.substeps.map_or(Ok(base.substeps), |given| count("substeps", given.0))?,
            max_substeps: count("max_substeps", self.max_substeps)?.unwrap_or(base.max_substeps),
            iterations: count("iterations", self.iterations)?.unwrap_or(base.iterations),
            relax_iterations: count("relax_iterations", self.relax_iterations)?.unwrap_or(base.relax_iterations),
            baumgarte: self.baumgarte.unwrap_or(base.baumgarte),
            slop: self.slop.or(base.slop),
            softness: self.softness.unwrap_or(base.softness),
            max_push_speed: self.max_push_speed.unwrap_or(base.max_push_speed),
            restitution_threshold: self.restitution_threshold.map_or(base.restitution_threshold, |given| given.0),
            warm_start: self.warm_start.unwrap_or(base.warm_start),
            sleep: self.sleep.unwrap_or(base.sleep && model.is_none_or(|model| model == ContactModel::Constraint)),
            stiffness: self.stiffness.or(base.stiffness),
            damping: self.damping.or(base.damping),
            max_penetration: self.max_penetration.or(base.max_penetration),
            position_correction: self.position_correction.unwrap_or(base.position_correction),
            bounds: self.bounds.map(|bounds| [bounds.low.0.into(), bounds.high.0.into()]).or(base.bounds),
            max_initial_overlap: self.max_initial_overlap.unwrap_or(base.max_initial_overlap),
            periodic: self.periodic.map(|own| Periodic::new(own.axes.0, own.low.0, own.high.0)).or(base.periodic),
            fluid: self.fluid.map(Into::into).or(base.fluid),
            contact_capacity: count("contact_capacity", self.contact_capacity)?.or(base.contact_capacity),
            ..base.clone()
        };
        settings.validate()?;
        Ok(settings)
    }
}

impl From<&Scene> for SettingsEntry {
    fn from(scene: &Scene) -> Self {
        let settings = &scene.settings;
        let whole = |count: u32| LenientU64(count.into());
        Self {
            gravity: Some(Numbers(settings.gravity.into())),
            dt: Some(Step((!scene.has_automatic_step).then_some(settings.dt))),
            solver: name_of(settings.solver, &SOLVERS),
            substeps: settings.substeps.map(|count| Substeps(Some(whole(count)))),
            max_substeps: (settings.max_substeps != Settings::default().max_substeps)
                .then_some(whole(settings.max_substeps)),
            iterations: Some(whole(settings.iterations)),
            relax_iterations: Some(whole(settings.relax_iterations)),
            baumgarte: Some(settings.baumgarte),
            slop: settings.slop,
            softness: Some(settings.softness),
            max_push_speed: Some(settings.max_push_speed),
            restitution_threshold: settings.restitution_threshold.map(|speed| Threshold(Some(speed))),
            warm_start: Some(settings.warm_start),
            sleep: Some(settings.sleep),
            bounds: settings.bounds.map(|[low, high]| Bounds { low: Numbers(low.into()), high: Numbers(high.into()) }),
            contact_model: name_of(settings.contact_model, &MODELS).filter(|_| settings.is_force_model()),
            stiffness: settings.stiffness,
            damping: settings.damping,
            max_penetration: settings.max_penetration,
            position_correction: Some(settings.position_correction)
                .filter(|&share| share != Settings::default().position_correction),
            max_initial_overlap: unless(settings.max_initial_overlap, Settings::default().max_initial_overlap),
            periodic: settings.periodic.map(|Periodic { axes, low, high }| PeriodicEntry {
                axes: Axes(axes),
                low: Numbers(low.into()),
                high: Numbers(high.into()),
            }),
            fluid: settings.fluid.map(|Fluid { density, viscosity, velocity }| FluidEntry {
                density,
                viscosity,
                velocity: Some(Numbers(velocity.into())),
            }),
            contact_capacity: settings.contact_capacity.map(whole),
            flow_interval: (!scene.flows.is_empty()).then_some(scene.flows.interval),
            probe_interval: (!scene.flows.probes.is_empty()).then_some(scene.flows.probe_interval),
        }
    }
}

/// Applies `--set`s, each `KEY=VALUE`, all at once: one may be allowed only by another that follows it.
pub(in crate::scene) fn apply_changes(scene: &mut Scene, changes: &[String]) -> Result<()> {
    let within = |error: Error| error.within("--set settings");
    let mut all = serde_json::Map::new();
    for change in changes {
        let no_value = || Error::invalid("--set", format!("expected KEY=VALUE, not `{change}`"));
        let (key, value) = change.split_once('=').ok_or_else(no_value)?;
        all.insert(key.trim().into(), read_value(key.trim(), value.trim()).map_err(within)?);
    }
    let entry = from_value::<SettingsEntry>(&all.into());
    entry.map_err(|(_, problem)| Error::invalid("--set", problem))?.apply(scene).map_err(within)
}

/// Parses the value of a `--set`. It is JSON, except that a word needs no quotes and a list no brackets.
fn read_value(key: &str, value: &str) -> Result<Value> {
    let value: Value = parse(value).or_else(|_| parse(&format!("[{value}]"))).unwrap_or_else(|_| value.into());
    if value.is_null() {
        return Err(Error::invalid(key, "needs a value"));
    }
    let entry = from_value::<SettingsEntry>(&Value::from_iter([(key, value.clone())]));
    entry.map(|_| value).map_err(|(_, problem)| Error::invalid(key, problem))
}
