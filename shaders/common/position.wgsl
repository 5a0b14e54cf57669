// Arithmetic on positions, which are 64-bit fixed point (`fixed.wgsl`). Only differences and outputs are f32.

import package::common::bindings::{PERIODIC, bodies, params};
import package::common::fixed::{carry, difference, split, to_metres};
import package::common::periodic::{less_periods, periods_in};
import package::constants::{COARSE_LIMIT, COARSE_PER_METRE};
import package::layout::Position;

fn position_of(slot: u32) -> vec3f {
    return to_metres(bodies[slot].coarse, bodies[slot].fine);
}

fn offset_from(start: Position, end: Position) -> vec3f {
    let offset = difference(start, end);
    return to_metres(offset.coarse, offset.fine);
}

fn offset_to_point(slot: u32, coarse: vec3i, fine: vec3u) -> vec3f {
    return offset_from(Position(bodies[slot].coarse, bodies[slot].fine), Position(coarse, fine));
}

// The offset from a to the nearest image of b, in fixed point.
fn exact_offset_between(a: u32, b: u32) -> Position {
    let offset = difference(Position(bodies[a].coarse, bodies[a].fine), Position(bodies[b].coarse, bodies[b].fine));
    if PERIODIC {
        return less_periods(offset, periods_in(to_metres(offset.coarse, offset.fine)));
    }
    return offset;
}

fn offset_between(a: u32, b: u32) -> vec3f {
    let offset = exact_offset_between(a, b);
    return to_metres(offset.coarse, offset.fine);
}

// Moves a body. A short move seldom changes the upper words, so they are written only if it does.
fn translate(slot: u32, travel: vec3f) {
    let change = split(travel * COARSE_PER_METRE);
    let fine = bodies[slot].fine;
    let upper = change.whole + carry(fine, change.fraction);
    if any(upper != vec3i(0)) {
        bodies[slot].coarse = clamp(bodies[slot].coarse + upper, vec3i(-COARSE_LIMIT), vec3i(COARSE_LIMIT));
    }
    bodies[slot].fine = fine + bitcast<vec3u>(change.fraction);
}

fn moved_by(point: Position, travel: vec3f) -> Position {
    let change = split(travel * COARSE_PER_METRE);
    let coarse = point.coarse + change.whole + carry(point.fine, change.fraction);
    return Position(coarse, point.fine + bitcast<vec3u>(change.fraction));
}

fn is_below(one: Position, other: Position) -> bool {
    return any((one.coarse < other.coarse) | ((one.coarse == other.coarse) & (one.fine < other.fine)));
}

fn is_out_of_bounds(slot: u32) -> bool {
    let centre = Position(bodies[slot].coarse, bodies[slot].fine);
    return is_below(centre, params.bounds_low) || is_below(params.bounds_high, centre);
}
