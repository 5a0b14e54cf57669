//! Chooses the length of a force model's DEM batches, and the common part of its Verlet skins. Nothing here changes a
//! result. `shaders/dem/neighbour_list.wgsl` defines the skins, and `report_speed` in `shaders/dem/batch.wgsl` measures
//! the speeds.

use crate::constants::{MAX_BATCH_SUBSTEPS, OWN_SKIN, SPEED_UNITS};
use crate::layout::Counters;

/// The limits of the common skin, as shares of a body's width.
const MIN_SKIN: f32 = 0.004;
const MAX_SKIN: f32 = 0.25;
/// The factor that leaves room for the bodies to speed up.
const SLACK: f32 = 1.5;
/// A longer batch spreads the cost of the neighbour list, and its thicker skins list more pairs. The two balance when
/// the substeps times the skin is about this.
const BALANCE: f32 = 2.0;
/// How much of the last excess speed is remembered after each batch.
const MEMORY: f32 = 0.8;
/// The most bodies times substeps in a batch, so that a submission stays short, even on a slow device.
const MAX_BODY_SUBSTEPS: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct BatchPlan {
    pub substep_count: u32,
    /// The common skin, as a share of each body's width.
    pub skin: f32,
}

pub(super) struct SkinTuner {
    /// The most that any body went beyond the part of its skin that its own speed gave it. This and `mean_speed` are in
    /// widths a substep.
    max_excess_speed: f32,
    mean_speed: f32,
    max_skin: f32,
}

impl Default for SkinTuner {
    fn default() -> Self {
        Self { max_excess_speed: 1e-4, mean_speed: 0.0, max_skin: MAX_SKIN }
    }
}

impl SkinTuner {
    /// A typical skin for N substeps is `speed` × N, so N × skin = `BALANCE` gives N = √(`BALANCE` / `speed`).
    pub fn plan(&self, bodies: u32) -> BatchPlan {
        let speed = SLACK * self.max_excess_speed + OWN_SKIN * self.mean_speed;
        let best = (BALANCE / speed).sqrt().min(self.max_skin / speed) as u32;
        let substep_count = best.min(MAX_BATCH_SUBSTEPS).min(MAX_BODY_SUBSTEPS / bodies.max(1)).max(1);
        BatchPlan {
            substep_count,
            skin: (SLACK * self.max_excess_speed * substep_count as f32).clamp(MIN_SKIN, self.max_skin),
        }
    }

    /// Takes in the speeds that a batch has measured. The clamp guards against a body that has diverged.
    pub fn update(&mut self, counters: &Counters) {
        self.max_excess_speed = counters.max_excess_speed.max(MEMORY * self.max_excess_speed).clamp(1e-9, 1.0);
        self.mean_speed = counters.speed_sum as f32 / SPEED_UNITS / counters.speed_count.max(1) as f32;
    }

    /// Follows a batch that listed too many pairs. Returns whether a thinner skin could list fewer.
    pub fn shrink_skin(&mut self, failed: BatchPlan) -> bool {
        self.max_skin = (0.5 * failed.skin).clamp(MIN_SKIN, self.max_skin);
        failed.skin > MIN_SKIN
    }
}
