//! How long a force model's legs and leashes are. Nothing here changes a result.

use crate::layout::Control;
use crate::{LONGEST_LEG, OWN_LEASH, PACE_UNITS};

/// As shares of a body's width.
const SHORTEST_LEASH: f32 = 0.004;
const LONGEST_LEASH: f32 = 0.25;
/// Room for the bodies to speed up.
const SLACK: f32 = 1.5;
/// A longer leg spreads the cost of listing, and its longer leashes list more pairs. They balance when the ticks times
/// the leash is about this.
const BALANCE: f32 = 2.0;
/// How much of the last surprise is remembered after each leg.
const MEMORY: f32 = 0.8;
/// A submission stays short, even on a slow device.
const MOST_BODY_TICKS: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub ticks: u32,
    pub leash: f32,
}

pub(super) struct Pacing {
    /// In widths a tick: the most that a body goes beyond its own leash, and the mean speed.
    surprise: f32,
    mean_pace: f32,
    longest_leash: f32,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { surprise: 1e-4, mean_pace: 0.0, longest_leash: LONGEST_LEASH }
    }
}

impl Pacing {
    pub fn stride(&self, bodies: u32) -> Stride {
        let pace = SLACK * self.surprise + OWN_LEASH * self.mean_pace;
        let best = (BALANCE / pace).sqrt().min(self.longest_leash / pace) as u32;
        let ticks = best.min(LONGEST_LEG).min(MOST_BODY_TICKS / bodies.max(1)).max(1);
        Stride { ticks, leash: (SLACK * self.surprise * ticks as f32).clamp(SHORTEST_LEASH, self.longest_leash) }
    }

    /// A body that is no longer finite has no pace.
    pub fn note(&mut self, control: &Control) {
        self.surprise = control.surprise.max(MEMORY * self.surprise).clamp(1e-9, 1.0);
        self.mean_pace = control.pace_sum as f32 / PACE_UNITS / control.pace_count.max(1) as f32;
    }

    /// For when that stride listed too many pairs. Returns whether a shorter one could list fewer.
    pub fn rein_in(&mut self, failed: Stride) -> bool {
        self.longest_leash = (0.5 * failed.leash).clamp(SHORTEST_LEASH, self.longest_leash);
        failed.leash > SHORTEST_LEASH
    }
}
