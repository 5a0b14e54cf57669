//! The descriptions of emitters, sinks and probes, to and from a snapshot. What is read has yet to be validated.

use super::{Basis, Flows, Sizes};
use crate::world::snapshot::{convert, format as saved};

fn all<'a, T: 'a, U: From<&'a T>>(list: &'a [T]) -> Vec<U> {
    list.iter().map(Into::into).collect()
}

/// Converts the types whose two forms have the same fields and variants. `$from` and `$to` name the modules of the two
/// forms.
macro_rules! one_way {
    ($from:ident => $to:ident) => {
        impl From<&$from::Emitter> for $to::Emitter {
            fn from(emitter: &$from::Emitter) -> Self {
                convert!(emitter => Self {
                    random_rotation, start, stop, seed;
                    name: emitter.name.clone(),
                    region: (&emitter.region).into(),
                    body: emitter.body.clone(),
                    sizes: emitter.sizes.as_ref().map(Into::into),
                    rate: emitter.rate.as_ref().map(Into::into),
                    total: emitter.total.as_ref().map(Into::into)
                })
            }
        }

        impl From<&$from::Region> for $to::Region {
            fn from(region: &$from::Region) -> Self {
                convert!(region => Self { position, rotation; shape: region.shape.clone() })
            }
        }

        impl From<&$from::Distribution> for $to::Distribution {
            fn from(spread: &$from::Distribution) -> Self {
                match *spread {
                    $from::Distribution::Uniform { min, max } => Self::Uniform { min, max },
                    $from::Distribution::Normal { mean, deviation, min, max } => {
                        Self::Normal { mean, deviation, min, max }
                    }
                    $from::Distribution::LogNormal { median, geometric_deviation, min, max } => {
                        Self::LogNormal { median, geometric_deviation, min, max }
                    }
                    $from::Distribution::List(ref list) => Self::List(list.clone()),
                }
            }
        }

        impl From<&$from::Amount> for $to::Amount {
            fn from(amount: &$from::Amount) -> Self {
                match *amount {
                    $from::Amount::Bodies(count) => Self::Bodies(count),
                    $from::Amount::Kilograms(mass) => Self::Kilograms(mass),
                }
            }
        }

        impl From<&$from::Sink> for $to::Sink {
            fn from(sink: &$from::Sink) -> Self {
                Self { name: sink.name.clone(), region: (&sink.region).into() }
            }
        }

        impl From<&$from::Probe> for $to::Probe {
            fn from(probe: &$from::Probe) -> Self {
                let measure = match probe.measure {
                    $from::Measure::Plane { point, normal, radius } => $to::Measure::Plane { point, normal, radius },
                    $from::Measure::Sink(index) => $to::Measure::Sink(index),
                    $from::Measure::Mass(ref region) => $to::Measure::Mass(region.into()),
                    $from::Measure::Bulk(ref region) => $to::Measure::Bulk(region.into()),
                    $from::Measure::Wall { ref bodies, about } => $to::Measure::Wall { bodies: bodies.clone(), about },
                };
                Self { name: probe.name.clone(), measure }
            }
        }
    };
}

one_way!(super => saved);
one_way!(saved => super);

impl From<&Flows> for saved::Description {
    fn from(flows: &Flows) -> Self {
        let Flows { emitters, sinks, probes, .. } = flows;
        convert!(flows => Self {
            interval, probe_interval; emitters: all(emitters), sinks: all(sinks), probes: all(probes)
        })
    }
}

impl From<&saved::Description> for Flows {
    fn from(saved: &saved::Description) -> Self {
        let saved::Description { emitters, sinks, probes, .. } = saved;
        // Emitters of one shape share the work of cooking it.
        let mut emitters: Vec<super::Emitter> = all(emitters);
        for index in 0..emitters.len().min(super::flows::MAX_OF_EACH) {
            let first = emitters.iter().find(|other| other.body.shape == emitters[index].body.shape);
            emitters[index].body.shape = first.unwrap_or(&emitters[index]).body.shape.clone();
        }
        convert!(saved => Self {
            interval, probe_interval; emitters: emitters, sinks: all(sinks), probes: all(probes)
        })
    }
}

impl From<&Sizes> for saved::Sizes {
    fn from(sizes: &Sizes) -> Self {
        Self { spread: (&sizes.spread).into(), is_by_mass: sizes.by == Basis::Mass }
    }
}

impl From<&saved::Sizes> for Sizes {
    fn from(saved: &saved::Sizes) -> Self {
        Self { spread: (&saved.spread).into(), by: if saved.is_by_mass { Basis::Mass } else { Basis::Number } }
    }
}
