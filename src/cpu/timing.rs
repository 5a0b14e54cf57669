//! The time that each stage takes, by the host's clock.

use std::time::Duration;

use web_time::Instant;

use crate::stage::{NAMES, Stage};

#[derive(Default)]
pub(super) struct Timer {
    /// `None` until the times are first taken, so that a world that nobody times never reads the clock.
    last_reading: Option<Instant>,
    totals: [Duration; NAMES.len()],
}

impl Timer {
    pub fn begin_step(&mut self) {
        self.last_reading = self.last_reading.map(|_| Instant::now());
    }

    /// Gives the stage all the time since the last one ended.
    pub fn end(&mut self, stage: Stage) {
        if let Some(last_reading) = &mut self.last_reading {
            let start = std::mem::replace(last_reading, Instant::now());
            self.totals[stage as usize] += *last_reading - start;
        }
    }

    /// Leaves out the edits, which are applied as they come, outside any step.
    pub fn take(&mut self) -> Vec<(&'static str, Duration)> {
        self.last_reading = Some(Instant::now());
        NAMES.into_iter().zip(std::mem::take(&mut self.totals)).skip(Stage::Edits as usize + 1).collect()
    }
}
