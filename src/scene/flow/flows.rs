//! The descriptions of all a scene's emitters, sinks and probes.

use std::collections::HashSet;

use super::{Emitter, Probe, Sink, TemplateSet};
use crate::model::{BodyType, Error, Result, check_within};
use crate::scene::clock::MAX_TIME;

/// The limit on the number of emitters, and likewise of sinks and of probes.
pub(super) const MAX_OF_EACH: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flows {
    pub emitters: Vec<Emitter>,
    pub sinks: Vec<Sink>,
    pub probes: Vec<Probe>,
    /// The seconds between flow updates, in which emitters, sinks and probes all run. It is rounded to whole steps.
    pub interval: f64,
    /// The seconds between the probes' rows.
    pub probe_interval: f64,
}

impl Default for Flows {
    fn default() -> Self {
        Self { emitters: Vec::new(), sinks: Vec::new(), probes: Vec::new(), interval: 0.005, probe_interval: 0.1 }
    }
}

impl Flows {
    pub fn is_empty(&self) -> bool {
        self.emitters.is_empty() && self.sinks.is_empty() && self.probes.is_empty()
    }

    pub(in crate::scene) fn check_intervals(&self) -> Result<()> {
        check_intervals(self.interval, self.probe_interval)
    }

    /// Returns each emitter's templates. `type_of` gives the type of each of the scene's bodies, by index.
    pub(in crate::scene) fn validate(&self, type_of: impl Fn(usize) -> Option<BodyType>) -> Result<Vec<TemplateSet>> {
        self.check_intervals()?;
        if crate::minimal::IS_MINIMAL {
            return Ok(Vec::new());
        }
        let sink_name: fn(&Sink) -> Option<&str> = |sink| sink.name.as_deref();
        check_each("sink", &self.sinks, sink_name, |sink| sink.region.validate())?;
        check_each("probe", &self.probes, |probe| Some(&probe.name), |probe| probe.validate(&self.sinks, &type_of))?;
        check_each("emitter", &self.emitters, |emitter| emitter.name.as_deref(), Emitter::validate)
    }
}

pub(in crate::scene) fn check_intervals(flow_interval: f64, probe_interval: f64) -> Result<()> {
    check_within("flow_interval", flow_interval, 1e-9..=MAX_TIME)?;
    check_within("probe_interval", probe_interval, 1e-9..=MAX_TIME)
}

fn check_each<T, U>(
    thing: &str,
    list: &[T],
    name_of: fn(&T) -> Option<&str>,
    check: impl Fn(&T) -> Result<U>,
) -> Result<Vec<U>> {
    check_within(&format!("{thing}s (their number)"), list.len(), 0..=MAX_OF_EACH)?;
    let mut names = HashSet::new();
    let checked = list.iter().enumerate().map(|(index, item)| {
        let outcome = match name_of(item) {
            Some(name) if !names.insert(name) => Err(Error::invalid("name", format!("an earlier {thing} has it too"))),
            _ => check(item),
        };
        outcome.map_err(|error| error.within(format_args!("{thing}s[{index}]")).naming(thing, name_of(item)))
    });
    checked.collect()
}
