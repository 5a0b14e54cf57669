//! What `run` and `bench` report at the end.

use std::time::Duration;

use serde::Serialize;

use crate::model::Result;
use crate::scene::Playback;

#[derive(Serialize)]
pub(super) struct Summary {
    pub steps: u64,
    pub bodies: usize,
    pub joints: usize,
    pub backend: &'static str,
    pub adapter: Option<String>,
    pub ms_per_step: f64,
    pub host_ms_per_step: f64,
    pub startup_ms: f64,
    pub contacts: usize,
    pub max_penetration: f32,
    pub asleep: usize,
    pub most_substeps: u32,
    pub mean_substeps: f32,
    pub set_aside: usize,
    pub dispatches_per_step: u32,
    pub replays: u32,
    pub device_bytes: u64,
    pub state_hash: String,
}

pub(super) fn milliseconds_per_step(time: Duration, steps: u64) -> f64 {
    time.as_secs_f64() * 1e3 / steps.max(1) as f64
}

impl Summary {
    pub fn new(playback: &mut Playback, startup: Duration, stepping: Duration, steps: u64) -> Result<Self> {
        let bodies = playback.handles().len();
        let world = playback.world();
        let statistics = world.statistics()?;
        let figures = world.simulation().map(|gpu| (gpu.dispatches, gpu.replays, gpu.device_bytes(), gpu.host_time));
        let (dispatches_per_step, replays, device_bytes, host_time) = figures.unwrap_or_default();
        Ok(Self {
            steps,
            bodies,
            joints: world.joints().len(),
            backend: if world.adapter().is_some() { "gpu" } else { "cpu" },
            adapter: world.adapter(),
            ms_per_step: milliseconds_per_step(stepping, steps),
            host_ms_per_step: milliseconds_per_step(host_time, steps),
            startup_ms: startup.as_secs_f64() * 1e3,
            contacts: statistics.contacts,
            max_penetration: statistics.max_penetration,
            asleep: statistics.asleep,
            most_substeps: statistics.most_substeps,
            mean_substeps: statistics.mean_substeps,
            set_aside: 0,
            dispatches_per_step,
            replays,
            device_bytes,
            state_hash: format!("{:016x}", world.state_hash()?),
        })
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { steps, bodies, ms_per_step, startup_ms, contacts, max_penetration, asleep, .. } = self;
        writeln!(formatter, "{steps} steps of {bodies} bodies on {}", self.adapter.as_deref().unwrap_or("the CPU"))?;
        writeln!(formatter, "  time         {ms_per_step:.3} ms a step, after {startup_ms:.0} ms to start")?;
        writeln!(formatter, "  contacts     {contacts} points, {:.3} mm deep at most", max_penetration * 1e3)?;
        if self.joints > 0 {
            writeln!(formatter, "  joints       {} hold", self.joints)?;
        }
        writeln!(formatter, "  asleep       {asleep} bodies")?;
        if self.most_substeps > 0 {
            writeln!(
                formatter,
                "  substeps     {} at most, and {:.1} on average",
                self.most_substeps, self.mean_substeps
            )?;
        }
        if self.set_aside > 0 {
            writeln!(formatter, "  set aside    {} bodies, which --events lists", self.set_aside)?;
        }
        if self.adapter.is_some() {
            let megabytes = self.device_bytes as f64 / 1e6;
            writeln!(formatter, "  device       {} dispatches a step, {megabytes:.1} MB", self.dispatches_per_step)?;
            writeln!(formatter, "  host         {:.3} ms a step to record and encode", self.host_ms_per_step)?;
        }
        write!(formatter, "  state hash   {}", self.state_hash)
    }
}
