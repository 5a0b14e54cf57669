//! The laws by which two surfaces attract: JKR adhesion, and liquid bridges.

use crate::constants::{JKR_ITERATIONS, JKR_LEAST_OVERLAP, JKR_LEAST_ROOT, JKR_TOUCHING_ROOT};
use crate::layout::Cohesion;

/// Solves `x⁴ − ⅔ x = δ / δ₀` for the larger root, by Newton's method from above.
pub(super) fn jkr_root(relative_overlap: f32) -> f32 {
    let excess = (relative_overlap - JKR_LEAST_OVERLAP).max(0.0);
    let near_rupture = JKR_LEAST_ROOT + (excess / 6.0).sqrt() / JKR_LEAST_ROOT;
    let start = near_rupture.min(relative_overlap.max(0.0).sqrt().sqrt() + JKR_TOUCHING_ROOT);
    let improve = |x: f32, _| {
        let cube = x * x * x;
        x - (x * (cube - 2.0 / 3.0) - relative_overlap) / (4.0 * cube - 2.0 / 3.0).max(0.01)
    };
    (0..JKR_ITERATIONS).fold(start, improve).max(JKR_LEAST_ROOT)
}

impl Cohesion {
    /// The gap up to which a contact that has a point keeps it.
    pub(super) fn range(&self) -> f32 {
        self.adhesion_range.max(self.bridge_range)
    }

    pub(super) fn bridge_force_at(&self, gap: f32) -> f32 {
        let scaled = gap.max(0.0) * self.bridge_scale;
        if gap < self.bridge_range { self.bridge_force / (1.0 + scaled * (1.05 + 2.5 * scaled)) } else { 0.0 }
    }
}
