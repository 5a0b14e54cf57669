// Periodic boundaries. Along a periodic axis with the period L, a body has an image at every multiple of L, and two
// bodies meet by the images whose centres are nearest. `params.period` is 0 along the other axes.

import package::common::bindings::{bodies, params};
import package::common::fixed::{difference, to_metres};
import package::constants::ROUNDING_PAD;
import package::layout::{FatAabb, Position};

// The whole number of periods nearest to an offset.
fn periods_in(offset: vec3f) -> vec3f {
    return round(offset * params.inverse_period);
}

// point − periods × L, exactly. The product of the lower words is taken in two halves.
fn less_periods(point: Position, periods: vec3f) -> Position {
    let count = vec3u(min(abs(periods), vec3f(65535)));
    let low = (params.cell_size.fine & vec3u(0xffffu)) * count;
    let high = (params.cell_size.fine >> vec3u(16u)) * count;
    let fine = low + (high << vec3u(16u));
    let coarse = params.cell_size.coarse * vec3i(count) + vec3i(high >> vec3u(16u)) + vec3i(fine < low);
    let sum = point.fine + fine;
    let is_added = periods < vec3f(0);
    return Position(
        point.coarse + select(-coarse - vec3i(point.fine < fine), coarse + vec3i(sum < fine), is_added),
        select(point.fine - fine, sum, is_added),
    );
}

// The periods by which a point lies outside the cell, or 1 or −1 if rounding would hide that it does.
fn periods_outside(point: Position) -> vec3f {
    let within = difference(params.cell_low, point);
    let is_past = difference(params.cell_size, within).coarse >= vec3i(0);
    let periods = floor(to_metres(within.coarse, within.fine) * params.inverse_period);
    let outside = select(select(vec3f(0), max(periods, vec3f(1)), is_past), periods, within.coarse < vec3i(0));
    return select(vec3f(0), outside, params.period > vec3f(0));
}

// Brings a body's centre into the cell. The second move mends what the rounding of the first has left.
fn wrap_into_cell(slot: u32) {
    var centre = Position(bodies[slot].coarse, bodies[slot].fine);
    if any(periods_outside(centre) != vec3f(0)) {
        centre = less_periods(centre, periods_outside(centre));
        centre = less_periods(centre, periods_outside(centre));
        bodies[slot].coarse = centre.coarse;
        bodies[slot].fine = centre.fine;
    }
}

fn cell_corner() -> vec3f {
    return to_metres(params.cell_low.coarse, params.cell_low.fine);
}

// The image of an AABB that has its centre in the cell.
fn wrapped_aabb(aabb: FatAabb) -> FatAabb {
    let shift = params.period * floor((0.5 * (aabb.low + aabb.high) - cell_corner()) * params.inverse_period);
    let pad = ROUNDING_PAD * params.period;
    return FatAabb(aabb.low - shift - pad, 0u, aabb.high - shift + pad, 0.0);
}

// The periods that take b nearest to a, for two AABBs that have their centres in the cell or close to it.
fn nearest_image(a: FatAabb, b: FatAabb) -> vec3f {
    return clamp(periods_in(0.5 * ((a.low - b.low) + (a.high - b.high))), vec3f(-1), vec3f(1));
}

// It rounds alike for (a, b) and (b, a), so every kernel gives the same answer.
fn images_overlap(a: FatAabb, b: FatAabb) -> bool {
    let shift = nearest_image(a, b) * params.period;
    return all(a.low - b.high <= shift) && all(b.low - a.high <= -shift);
}

// The axes along which another image becomes the nearest before an offset has changed by `reach`. That happens between
// a grain and a wall that spans the cell.
fn may_change_image(offset: vec3f, reach: vec3f) -> vec3<bool> {
    return (params.period > vec3f(0)) & (abs(offset) + reach > 0.49 * params.period);
}
