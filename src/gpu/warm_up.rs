//! Compiles a world's kernels before its first step, by running halted steps, which change nothing.

use super::commands::Command;
use super::compiling::Compilation;
use super::device_state::DeviceState;
use super::stages::StepOptions;
use super::timetable::Timetable;
use crate::constants::EVERY_BODY;
use crate::layout::{Edit, Features, Schedule, Shapes};
use crate::model::Result;

impl DeviceState {
    pub async fn warm_up(&mut self) -> Result<()> {
        self.set_overflow_count(1);
        let layout = self.layout;
        (self.layout.params.substeps, self.layout.params.max_doublings) = (layout.params.substeps.min(2), 0);
        let edits = self
            .write_body_edits(&[Edit { body: EVERY_BODY, ..Edit::default() }.into()], layout.reservation.new_bodies)?;
        let options = StepOptions { edits, repack: !layout.is_small() };
        for features in features_to_precompile(layout.features, layout.reservation.features) {
            self.layout.features = features;
            self.timetable = Timetable::for_warm_up(&self.layout);
            self.buffers.fit_event_buffers(&self.device, &self.layout)?;
            let mut schedule = Schedule::new(&self.settings);
            schedule.substep.dedup_by_key(|iteration| iteration.kind);
            let commands = self.record(|recorder| match layout.params.is_force_model() {
                true => recorder.dem_batch(1, options),
                false => recorder.interval(&schedule, options),
            });
            self.submit_while_compiling(&commands).await;
            if layout.params.max_doublings > 0 {
                let commands = self.record(|recorder| recorder.kernels_for_intervals());
                self.submit_while_compiling(&commands).await;
            }
        }
        self.layout = layout;
        self.set_overflow_count(0);
        self.device.queue_done().await;
        self.device.check()
    }

    /// Some drivers compile a kernel when its pipeline is made, which other threads do side by side. Others finish
    /// only when it first runs, so each is submitted as soon as it is made.
    async fn submit_while_compiling(&mut self, commands: &[Command]) {
        let mut first = 0;
        if let Some(compilation) = Compilation::start(&self.device, commands) {
            for (job, command) in compilation.first_uses().into_iter().enumerate() {
                compilation.compiled(job).await;
                self.submit_commands(&commands[first..=command]);
                first = command + 1;
                // A browser compiles in another process, which draws the page only between two kernels.
                if cfg!(target_family = "wasm") {
                    self.device.queue_done().await;
                }
            }
        }
        self.submit_commands(&commands[first..]);
    }
}

/// Reserved features may come into use in any order, and these three choose the kernels' variant.
fn features_to_precompile(now: Features, reserved: Features) -> Vec<Features> {
    let mut all = Vec::new();
    for shapes in Shapes::ALL.into_iter().filter(|shapes| (now.shapes..=reserved.shapes).contains(shapes)) {
        for [locks, conveyors] in [[false, false], [false, true], [true, false], [true, true]] {
            if [now.locks, reserved.locks].contains(&locks) && [now.conveyors, reserved.conveyors].contains(&conveyors)
            {
                all.push(Features { shapes, locks, conveyors, ..reserved });
            }
        }
    }
    all
}
