//! The description of a probe.

use glam::DVec3;

use super::{Region, Sink};
use crate::model::{BodyType, Error, MAX_DISTANCE, Result, check_vector, check_within};

/// Measures a flow, a mass, a stress or a force in a running scene, for [`Scene::add_probe`](crate::Scene::add_probe). Its name
/// heads its [columns](crate::Playback::probe_columns).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Probe {
    pub(crate) name: String,
    pub(crate) measure: Measure,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Measure {
    /// The net flow along the normal, through all of a plane or within a radius of the point.
    Plane {
        point: DVec3,
        normal: DVec3,
        radius: Option<f64>,
    },
    /// The flow into the sink with this index.
    Sink(usize),
    Mass(Region),
    Bulk(Region),
    /// The force on the scene's bodies with these indices, and its torque about a fixed point.
    Wall {
        bodies: Vec<usize>,
        about: DVec3,
    },
}

impl Probe {
    /// The net flow of mass through a plane, along its normal: `mass_flow` and `total_mass`. A radius makes the plane a
    /// disc about the point.
    pub fn flow(
        name: impl Into<String>,
        point: impl Into<DVec3>,
        normal: impl Into<DVec3>,
        radius: Option<f64>,
    ) -> Self {
        Self { name: name.into(), measure: Measure::Plane { point: point.into(), normal: normal.into(), radius } }
    }

    /// The flow of mass into the scene's sink with this index: `mass_flow` and `total_mass`.
    pub fn sink(name: impl Into<String>, sink: usize) -> Self {
        Self { name: name.into(), measure: Measure::Sink(sink) }
    }

    /// The `mass` of the dynamic bodies in a region.
    pub fn mass(name: impl Into<String>, region: Region) -> Self {
        Self { name: name.into(), measure: Measure::Mass(region) }
    }

    /// The [state](Region::bulk_state) of the dynamic bodies in a region at the end of each interval: `stress_xx` to
    /// `stress_yz`, `solid_fraction` and `coordination`.
    pub fn bulk(name: impl Into<String>, region: Region) -> Self {
        Self { name: name.into(), measure: Measure::Bulk(region) }
    }

    /// The mean force on the scene's static or kinematic bodies with these indices, and its torque about a fixed point:
    /// `force_x` to `torque_z`.
    pub fn force(name: impl Into<String>, walls: impl IntoIterator<Item = usize>, about: impl Into<DVec3>) -> Self {
        Self { name: name.into(), measure: Measure::Wall { bodies: walls.into_iter().collect(), about: about.into() } }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = String> {
        let quantities: &[&str] = match self.measure {
            Measure::Plane { .. } | Measure::Sink(_) => &["mass_flow", "total_mass"],
            Measure::Mass(_) => &["mass"],
            Measure::Bulk(_) => &[
                "stress_xx",
                "stress_yy",
                "stress_zz",
                "stress_xy",
                "stress_xz",
                "stress_yz",
                "solid_fraction",
                "coordination",
            ],
            Measure::Wall { .. } => &["force_x", "force_y", "force_z", "torque_x", "torque_y", "torque_z"],
        };
        quantities.iter().map(|quantity| format!("{}.{quantity}", self.name))
    }

    pub(in crate::scene) fn validate(&self, sinks: &[Sink], type_of: impl Fn(usize) -> Option<BodyType>) -> Result<()> {
        if self.name.trim().is_empty() || self.name.contains(char::is_control) {
            return Err(Error::invalid("name", "must be one line of text, to head the probe's columns"));
        }
        match &self.measure {
            &Measure::Plane { point, normal, radius } => {
                check_vector("point", point, MAX_DISTANCE)?;
                check_within("normal (its length)", normal.length(), 1e-9..=1e9)?;
                radius.map_or(Ok(()), |radius| check_within("radius", radius, 1e-9..=MAX_DISTANCE))
            }
            &Measure::Sink(index) if index >= sinks.len() => {
                Err(Error::invalid("sink", format!("there is no sink {index}: the scene has {}", sinks.len())))
            }
            Measure::Sink(_) => Ok(()),
            Measure::Mass(region) => region.validate(),
            Measure::Bulk(region) => region.validate_with_volume(),
            Measure::Wall { bodies, about } => {
                check_vector("about", *about, MAX_DISTANCE)?;
                check_walls(bodies, type_of).map_err(|problem| Error::invalid("wall", problem))
            }
        }
    }
}

fn check_walls(bodies: &[usize], type_of: impl Fn(usize) -> Option<BodyType>) -> Result<(), String> {
    let mut seen = std::collections::HashSet::new();
    for &index in bodies {
        match type_of(index) {
            None => return Err(format!("there is no body {index}")),
            Some(BodyType::Dynamic) => {
                return Err(format!("body {index} is dynamic, and a wall is static or kinematic"));
            }
            Some(_) if !seen.insert(index) => return Err(format!("body {index} is given twice")),
            Some(_) => {}
        }
    }
    if bodies.is_empty() { Err("needs a body".into()) } else { Ok(()) }
}
