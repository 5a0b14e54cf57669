// 64-bit fixed point in two words, for positions and for sums that must not depend on their order.

import package::constants::COARSE_PER_METRE;
import package::layout::Position;

const WORD: f32 = 4294967296.0;
const MAX_FRACTION: f32 = 2147483520.0;

// A value as the nearest whole number, and a signed remainder in units of 2^-32.
struct Split {
    whole: vec3i,
    fraction: vec3i,
}

fn split(value: vec3f) -> Split {
    let bounded = clamp(value, vec3f(-1e9), vec3f(1e9));
    let whole = round(bounded);
    return Split(vec3i(whole), vec3i(min(round((bounded - whole) * WORD), vec3f(MAX_FRACTION))));
}

fn join(value: Split) -> vec3f {
    return vec3f(value.whole) + vec3f(value.fraction) / WORD;
}

// The carry into the upper word when `fraction` is added to the lower one.
fn carry(lower: vec3u, fraction: vec3i) -> vec3i {
    return vec3i(lower + bitcast<vec3u>(fraction) < lower) - vec3i(fraction < vec3i(0));
}

// end − start.
fn difference(start: Position, end: Position) -> Position {
    return Position(end.coarse - start.coarse - vec3i(end.fine < start.fine), end.fine - start.fine);
}

// Reading the lower word as signed keeps a small negative length exact.
fn to_metres(coarse: vec3i, fine: vec3u) -> vec3f {
    return join(Split(coarse + vec3i(fine >> vec3u(31u)), bitcast<vec3i>(fine))) / COARSE_PER_METRE;
}
