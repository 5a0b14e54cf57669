// The laws by which two surfaces attract. Each begins when they touch, and lasts until the gap passes its range.
//
// Adhesion (Johnson, Kendall and Roberts 1971). With the work of adhesion w, the pull-off force is F_c = 3/2 π w R, and
// the contact's radius with no load is a₀ = (9 π w R² / 2 E*)^⅓. With δ₀ = a₀² / R and x = √(a / a₀):
//
//   δ = δ₀ (x⁴ − ⅔ x),   F_e = 4 F_c (x⁶ − x³)
//
// A liquid bridge of volume V, across the gap s (Willett et al. 2000), where R is twice the pair's effective radius:
//
//   F = 2 π R γ cos θ / (1 + 1.05 ŝ + 2.5 ŝ²),   ŝ = s √(R / V)

import package::common::bindings::COHESION;
import package::common::manifold::point_count;
import package::constants::{JKR_ITERATIONS, JKR_LEAST_OVERLAP, JKR_LEAST_ROOT, JKR_TOUCHING_ROOT};
import package::materials::cohesion::{ADHESION_VECTOR, BRIDGE_VECTOR};
import package::materials::combine::material_vector;

// The gap up to which a contact that has a point keeps it.
fn cohesion_range(index: u32, state: u32) -> f32 {
    if !COHESION {
        return 0.0;
    }
    let range = max(material_vector(index, ADHESION_VECTOR).z, material_vector(index, BRIDGE_VECTOR).z);
    return select(0.0, range, point_count(state) > 0u);
}

// Solves x⁴ − ⅔ x = δ / δ₀ for the larger root. The left side is convex, so Newton's method falls to it from either of
// two upper bounds. The first is close near rupture, where the root is double.
fn jkr_root(relative_overlap: f32) -> f32 {
    let excess = max(relative_overlap - JKR_LEAST_OVERLAP, 0.0);
    let near_rupture = JKR_LEAST_ROOT + sqrt(excess / 6.0) / JKR_LEAST_ROOT;
    var x = min(near_rupture, sqrt(sqrt(max(relative_overlap, 0.0))) + JKR_TOUCHING_ROOT);
    for (var i = 0u; i < JKR_ITERATIONS; i++) {
        let cube = x * x * x;
        x -= (x * (cube - 2.0 / 3.0) - relative_overlap) / max(4.0 * cube - 2.0 / 3.0, 0.01);
    }
    return max(x, JKR_LEAST_ROOT);
}

fn bridge_force(index: u32, gap: f32) -> f32 {
    let bridge = material_vector(index, BRIDGE_VECTOR);
    let scaled = clamp(gap, 0.0, bridge.z) * bridge.y;
    return select(0.0, bridge.x / (1.0 + scaled * (1.05 + 2.5 * scaled)), gap < bridge.z);
}
