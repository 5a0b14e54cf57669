//! An entry of a scene file's `probes`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::reference::{IndexOrName, Names, not_named};
use super::region::RegionEntry;
#[cfg(test)]
use super::schema;
use super::shape::ShapeCache;
use super::values::{Numbers, check_keys, look_up, presence};
use crate::model::{Error, Result};
use crate::scene::Scene;
use crate::scene::flow::{Measure, Probe, Sink};

#[derive(Clone, Copy)]
enum Kind {
    Flow,
    Mass,
    Bulk,
    Force,
}

const KINDS: [(&str, Kind); 4] =
    [("flow", Kind::Flow), ("mass", Kind::Mass), ("bulk", Kind::Bulk), ("force", Kind::Force)];

impl Kind {
    /// The keys that a probe needs, those that it may have, and what an error calls it.
    fn keys(self, has_sink: bool) -> (&'static [&'static str], &'static [&'static str], &'static str) {
        match self {
            Self::Flow if has_sink => (&["sink"], &[], "the flow into a `sink`"),
            Self::Flow => (&["point", "normal"], &["radius"], "a `flow` probe with no `sink`"),
            Self::Mass => (&["region"], &[], "a `mass` probe"),
            Self::Bulk => (&["region"], &[], "a `bulk` probe"),
            Self::Force => (&["wall"], &["about"], "a `force` probe"),
        }
    }
}

/// A flow needs either a plane or a `sink`.
#[cfg(test)]
fn needed_keys() -> Vec<serde_json::Value> {
    schema::needed_by_type(&KINDS, |kind| if matches!(kind, Kind::Flow) { &[] } else { kind.keys(false).0 })
}

#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a probe: an object with `name` and `type`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "probe", extend("allOf" = needed_keys())))]
pub(super) struct ProbeEntry {
    /// The name that heads the probe's columns.
    name: String,
    /// What the probe measures.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&KINDS))))]
    r#type: String,
    /// A point on the plane of a `flow` probe.
    point: Option<Numbers<f64, 3>>,
    /// The direction in which a flow counts.
    normal: Option<Numbers<f64, 3>>,
    /// Makes the plane a disc (m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    radius: Option<f64>,
    /// The flow into this sink, by name or index.
    sink: Option<IndexOrName>,
    /// The region of a `mass` or a `bulk` probe.
    region: Option<RegionEntry>,
    /// The bodies of a `force` probe, by name or index.
    wall: Option<Wall>,
    /// The point that the torque is about.
    about: Option<Numbers<f64, 3>>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a body's index (a whole number from 0), a name, or a list of them")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
enum Wall {
    One(IndexOrName),
    Several(Vec<IndexOrName>),
}

impl Wall {
    fn resolve(self, names: &Names) -> Result<Vec<usize>> {
        let references = match self {
            Self::One(reference) => vec![reference],
            Self::Several(references) => references,
        };
        let bodies = references.iter().map(|reference| reference.resolve_all("wall", names));
        Ok(bodies.collect::<Result<Vec<_>>>()?.concat())
    }
}

fn find_sink(reference: &IndexOrName, sinks: &[Sink]) -> Result<usize> {
    match reference {
        IndexOrName::Index(index) => Ok(index.narrow("sink")? as usize),
        IndexOrName::Name(name) => sinks.iter().position(|sink| sink.name.as_ref() == Some(name)).ok_or_else(|| {
            let known = Vec::from_iter(sinks.iter().filter_map(|sink| sink.name.as_ref()));
            Error::invalid("sink", not_named("sink", name, known.into_iter()))
        }),
    }
}

impl ProbeEntry {
    /// The scene must already have its bodies and its sinks.
    pub fn into_probe(self, scene: &Scene, names: &Names, shape_cache: &mut ShapeCache) -> Result<Probe> {
        let kind = look_up("type", &self.r#type, &KINDS)?;
        let (needed, optional, owner) = kind.keys(self.sink.is_some());
        check_keys(&presence!(self: point, normal, radius, sink, region, wall, about), needed, optional, owner)?;
        let [point, normal, about] =
            [self.point, self.normal, self.about].map(|given| given.map(|given| DVec3::from(given.0)));
        let measure = match (self.sink, self.region, self.wall) {
            (Some(sink), ..) => Measure::Sink(find_sink(&sink, &scene.flows.sinks)?),
            (_, Some(region), _) if matches!(kind, Kind::Bulk) => Measure::Bulk(region.into_region(shape_cache)?),
            (_, Some(region), _) => Measure::Mass(region.into_region(shape_cache)?),
            (.., Some(wall)) => {
                let bodies = wall.resolve(names)?;
                let first = bodies.first().and_then(|&index| scene.bodies.get(index));
                Measure::Wall { about: about.or(first.map(|body| body.position)).unwrap_or_default(), bodies }
            }
            _ => Measure::Plane {
                point: point.unwrap_or_default(),
                normal: normal.unwrap_or_default(),
                radius: self.radius,
            },
        };
        Ok(Probe { name: self.name, measure })
    }

    pub fn new(probe: &Probe, sinks: &[Sink]) -> Self {
        let of = |kind: &str| Self { name: probe.name.clone(), r#type: kind.into(), ..Self::default() };
        let numbers = |vector: DVec3| Some(Numbers(vector.to_array()));
        match probe.measure {
            Measure::Plane { point, normal, radius } => {
                Self { point: numbers(point), normal: numbers(normal), radius, ..of("flow") }
            }
            Measure::Sink(index) => {
                Self { sink: Some(sinks[index].name.clone().map_or(index.into(), IndexOrName::Name)), ..of("flow") }
            }
            Measure::Mass(ref region) => Self { region: Some(region.into()), ..of("mass") },
            Measure::Bulk(ref region) => Self { region: Some(region.into()), ..of("bulk") },
            Measure::Wall { ref bodies, about } => {
                let wall = Wall::Several(bodies.iter().map(|&index| index.into()).collect());
                Self { wall: Some(wall), about: numbers(about), ..of("force") }
            }
        }
    }
}
