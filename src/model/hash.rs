//! The integer hash behind everything that looks random and has to repeat.

/// Chris Wellons's lowbias32, as `hash` in `shaders/common/maths.wgsl` has it.
pub(crate) fn hash(value: u32) -> u32 {
    let x = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}
