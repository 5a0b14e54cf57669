//! How long a force model's legs and leashes are. Nothing here changes a result.

use crate::LONGEST_LEG;

/// As shares of a body's width.
const SHORTEST_LEASH: f32 = 0.004;
const LONGEST_LEASH: f32 = 0.25;
/// Room for the bodies to speed up.
const SLACK: f32 = 1.5;
/// A longer leg spreads the cost of listing, and its longer leashes list more pairs. They balance when the ticks times
/// the leash is about this.
const BALANCE: f32 = 2.0;
/// How much of the last pace is remembered after each leg.
const MEMORY: f32 = 0.8;
/// A submission stays short, even on a slow device.
const MOST_BODY_TICKS: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub ticks: u32,
    pub leash: f32,
}

pub(super) struct Pacing {
    /// In widths a tick.
    pace: f32,
    longest_leash: f32,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { pace: 1e-4, longest_leash: LONGEST_LEASH }
    }
}

impl Pacing {
    pub fn stride(&self, bodies: u32) -> Stride {
        let pace = SLACK * self.pace;
        let best = (BALANCE / pace).sqrt().min(self.longest_leash / pace) as u32;
        let ticks = best.min(LONGEST_LEG).min(MOST_BODY_TICKS / bodies.max(1)).max(1);
        Stride { ticks, leash: (pace * ticks as f32).clamp(SHORTEST_LEASH, self.longest_leash) }
    }

    /// A body that is no longer finite has no pace.
    pub fn note(&mut self, pace: f32) {
        self.pace = pace.max(MEMORY * self.pace).clamp(1e-9, 1.0);
    }

    /// For when that stride listed too many pairs. Returns whether a shorter one could list fewer.
    pub fn rein_in(&mut self, failed: Stride) -> bool {
        self.longest_leash = (0.5 * failed.leash).clamp(SHORTEST_LEASH, self.longest_leash);
        failed.leash > SHORTEST_LEASH
    }
}
