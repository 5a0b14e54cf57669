//! The limits that a body puts on the time step, and its checks against the contact model.

use std::f64::consts::PI;

use glam::Vec3;

use super::geometry::CookedShape;
use super::{Body, BodyType, ContactModel, Error, Material, Result, Settings};
use crate::constants::{HUGE, PENALTY_PHASE_STEP, PLANE, SPHERE};

/// The maximum and the advised substep for Hertz contact, as fractions of the Rayleigh time.
const RAYLEIGH_FRACTIONS: [f64; 2] = [0.3, 0.2];
/// The maximum and the advised `ω h` for penalty contact, in radians, where `ω = √(k / m)` and `h` is the substep.
const PENALTY_PHASES: [f64; 2] = [0.5, PENALTY_PHASE_STEP as f64];
/// A step that no stiffness limits is this fraction of `√(width / gravity)`, and no longer than the default.
const FALL_TIME_FRACTION: f64 = 0.1;
/// A grain with twelve bonds is as hard to integrate as one whose Rayleigh time is this many times `R √(ρ / E)`, for
/// bonds as wide as itself.
const BONDED_RAYLEIGH_TIME: f64 = 1.5;
/// The most and the advised cycles of a prescribed oscillation in a step, or in a force model in a substep.
const CYCLES: [f64; 2] = [0.25, 0.05];

/// The properties of a body that limit the time step and the choice of contact model.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TimestepLimits {
    mass: f32,
    pub width: f32,
    has_elasticity: bool,
    /// The Rayleigh time of a sphere, or of a clump's smallest sphere. Other shapes have none.
    rayleigh_time: Option<f64>,
    pub is_sensor: bool,
    has_ccd: bool,
    reports_contacts: bool,
    /// The key of its first kind of cohesion.
    cohesion: Option<&'static str>,
    pub wears: bool,
    /// The highest frequency of its prescribed motions.
    pub frequency: Option<f64>,
    plane_normal: Option<Vec3>,
}

/// The time that a surface wave takes to go half way round a sphere: `π R √(ρ / G) / (0.1631 ν + 0.8766)`, with the
/// shear modulus `G = E / (2 (1 + ν))`. Bonds are stiffer than contacts, and shorten it.
fn rayleigh_time(material: &Material, shape: &CookedShape, mass: f32) -> Option<f64> {
    let (modulus, ratio) = material.elasticity().map(|(modulus, ratio)| (f64::from(modulus), f64::from(ratio)))?;
    let radius = match shape.geometry.as_ref().and_then(|geometry| geometry.parts()) {
        Some(parts) if parts.solids.iter().all(|solid| solid.kind == SPHERE) => {
            parts.solids.iter().map(|solid| solid.half_extents.x).reduce(f32::min)?
        }
        _ => (shape.properties.kind == SPHERE).then_some(shape.properties.radius)?,
    };
    let (density, shear_modulus) =
        (f64::from(mass) / f64::from(shape.properties.volume), modulus / (2.0 + 2.0 * ratio));
    let unbonded = PI * (density / shear_modulus).sqrt() / (0.1631 * ratio + 0.8766);
    let bonded = material.bond.zip(material.bond_modulus()).map_or(unbonded, |(bond, modulus)| {
        BONDED_RAYLEIGH_TIME * (density / f64::from(modulus)).sqrt() / f64::from(bond.radius)
    });
    Some(f64::from(radius) * unbonded.min(bonded))
}

/// Rounds down to three significant figures, so that a limit quoted in an error is itself allowed.
fn rounded_down(value: f64) -> f64 {
    let unit = 10_f64.powf(value.log10().floor() - 2.0);
    format!("{:.2e}", (value / unit + 1e-12).floor() * unit).parse().unwrap_or(value)
}

impl TimestepLimits {
    /// The body must be valid.
    pub fn of(body: &Body) -> Self {
        Self::new(body, &body.cooked(), body.total_mass())
    }

    /// Uses this shape and mass in place of the body's own.
    pub fn new(body: &Body, shape: &CookedShape, mass: f32) -> Self {
        Self {
            mass,
            width: shape.properties.width,
            has_elasticity: body.material.elasticity().is_some(),
            rayleigh_time: rayleigh_time(&body.material, shape, mass),
            is_sensor: body.sensor,
            has_ccd: body.ccd,
            reports_contacts: body.event_impulse.is_some_and(|impulse| impulse < HUGE),
            cohesion: body.material.cohesion(),
            wears: body.material.wear_coefficient.is_some() && shape.triangles().any(|corners| corners.is_some()),
            frequency: body.motions.iter().filter_map(|motion| motion.frequency).reduce(f64::max),
            plane_normal: (shape.properties.kind == PLANE).then(|| body.rotation.normalize() * Vec3::Y),
        }
    }

    /// Whether the body has anything that [`check`](Self::check) could refuse under these settings.
    pub fn applies_to(body: &Body, settings: &Settings) -> bool {
        let Body { material, motions, .. } = body;
        settings.is_force_model()
            || material.cohesion().is_some()
            || material.wear_coefficient.is_some()
            || !motions.is_empty()
    }

    /// Whether a body of this type is a dynamic wall: under Hertz contact, one that is not made of spheres.
    pub fn is_dynamic_wall(&self, body_type: BodyType, settings: &Settings) -> bool {
        settings.contact_model == ContactModel::Hertz
            && body_type == BodyType::Dynamic
            && self.rayleigh_time.is_none()
            && !self.is_sensor
    }

    /// The maximum and the advised `dt` for its prescribed oscillations, if it has any.
    pub fn steps_for_motion(&self, settings: &Settings) -> Option<[f64; 2]> {
        let evaluations = if settings.is_force_model() { settings.substep_count() } else { 1 };
        let [limit, advised] =
            self.frequency.map(|frequency| CYCLES.map(|own| own * f64::from(evaluations) / frequency))?;
        Some([limit, rounded_down(advised)])
    }

    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, rayleigh_time: self.rayleigh_time.map(|time| time * f64::from(mass / self.mass).sqrt()), ..self }
    }

    /// The maximum and the advised substep for a dynamic body, if a stiffness limits it.
    fn substeps(&self, settings: &Settings) -> Option<[f64; 2]> {
        match settings.contact_model {
            _ if self.is_sensor => None,
            ContactModel::Hertz => self.rayleigh_time.map(|time| RAYLEIGH_FRACTIONS.map(|share| share * time)),
            _ => settings
                .stiffness
                .map(|stiffness| PENALTY_PHASES.map(|phase| phase * f64::from(self.mass / stiffness).sqrt())),
        }
    }

    /// The advised `dt` for a dynamic body.
    pub fn advised_step(&self, settings: &Settings) -> f64 {
        let fall = FALL_TIME_FRACTION * f64::from(self.width / settings.gravity.length()).sqrt();
        let by_stiffness = self.substeps(settings).map(|[_, best]| best * f64::from(settings.substep_count()));
        let (advised, usual) = (by_stiffness.unwrap_or(fall), Settings::default().dt);
        if advised < usual { rounded_down(advised).max(1e-9) } else { usual }
    }

    pub fn check(&self, body_type: BodyType, settings: &Settings) -> Result<()> {
        let (model, is_dynamic) = (settings.contact_model, body_type == BodyType::Dynamic);
        if let Some([limit, _]) = self.steps_for_motion(settings).filter(|[limit, _]| settings.dt > *limit) {
            let limit = rounded_down(limit);
            let problem =
                format!("its `frequency` needs a shorter step. Set `dt` to {limit:e} or less, or to \"auto\"");
            return Err(Error::invalid("motion", problem));
        }
        if let Some(key) = self.cohesion.filter(|_| model != ContactModel::Hertz) {
            return Err(Error::invalid(key, "needs the `contact_model` to be `hertz`"));
        }
        if self.wears && model == ContactModel::Constraint {
            return Err(Error::invalid("wear_coefficient", "needs the `contact_model` to be `hertz` or `penalty`"));
        }
        if let Some(periodic) = &settings.periodic {
            self.plane_normal.map_or(Ok(()), |normal| periodic.check_plane(normal))?;
            periodic.check_width(if is_dynamic { self.width } else { 0.0 })?;
        }
        if model == ContactModel::Constraint || self.is_sensor {
            return Ok(());
        }
        if self.has_ccd {
            return Err(Error::invalid("ccd", "a force model sweeps nothing; take it out, and shorten `dt` instead"));
        }
        if self.reports_contacts && settings.substep_count() > 1 {
            let problem = "in a force model a contact can begin and end within a step, so events need `substeps` of 1";
            return Err(Error::invalid("events", problem));
        }
        if model == ContactModel::Hertz && !self.has_elasticity {
            return Err(Error::invalid(
                "young_modulus",
                "`hertz` needs it and `poisson_ratio` on every body, walls too",
            ));
        }
        match self.substeps(settings) {
            Some([max_substep, _]) if is_dynamic && settings.substep() > max_substep => {
                Err(too_stiff(max_substep, settings))
            }
            _ => Ok(()),
        }
    }
}

fn too_stiff(max_substep: f64, settings: &Settings) -> Error {
    let (place, reason) = match settings.contact_model {
        ContactModel::Hertz => ("young_modulus", "0.3 of its Rayleigh time"),
        _ => ("mass", "half a radian of its swing at this `stiffness`"),
    };
    let [limit, step] = [1, settings.substep_count()].map(|count| rounded_down(max_substep * f64::from(count)));
    let advice = format!("Set `dt` to {step:e} or less, or to \"auto\", or raise `substeps`");
    let substep = settings.substep();
    Error::invalid(place, format!("a substep of {substep:.2e} s is over the limit of {limit:e} s, {reason}. {advice}"))
}
