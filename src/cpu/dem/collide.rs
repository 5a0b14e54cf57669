//! The narrowphase of each DEM substep, for every pair in the neighbour list but two plain spheres.

use std::collections::HashSet;

use glam::Vec3;
use rayon::prelude::*;

use super::walls::nearest_on_wall;
use crate::constants::{SPHERE, STATIC_CONTACT, TRIANGLE};
use crate::cpu::narrowphase::collide;
use crate::cpu::parallel::each_mut;
use crate::cpu::shapes::Collider;
use crate::layout::{Cohesion, Contact, DemBatch, Key, Params, Point, Position, State};

pub(super) struct ClosestPoint {
    normal: Vec3,
    /// In the middle of the overlap.
    anchor: Vec3,
    pub separation: f32,
    offset: Vec3,
}

/// The centre of a compound's child, from its body's. A mesh has no children, and repeats as a whole.
fn child_arm(body: Collider, part: u32) -> Vec3 {
    Some(body.convex(part, Vec3::ZERO)).filter(|convex| convex.kind != TRIANGLE).map_or(Vec3::ZERO, |own| own.centre)
}

/// One of the two parts must be a sphere.
#[inline]
pub(super) fn closest_to_sphere(contact: &Contact, state: &State, params: &Params) -> ClosestPoint {
    let bodies = contact.bodies().map(|id| &state.bodies[id]);
    let mut offset = Position::length_of(params.exact_offset_between(bodies[0], bodies[1]));
    let [a, b] = bodies.map(|body| Collider::new(body, &state.shapes));
    if params.is_periodic() {
        // A compound may span the cell, and each of its children then has another image.
        let between = offset.as_vec3() + child_arm(b, contact.parts[1]) - child_arm(a, contact.parts[0]);
        offset -= (between * params.inverse_period).round().as_dvec3() * params.cell_size.position().metres();
    }
    let first = a.convex(contact.parts[0], Vec3::ZERO);
    let (ball, (normal, distance), centre, sign) = if first.kind == SPHERE {
        (first, nearest_on_wall(b, contact.parts[1], first.centre.as_dvec3() - offset), first.centre, -1.0)
    } else {
        let ball = b.convex(contact.parts[1], Vec3::ZERO);
        let centre = ball.centre.as_dvec3() + offset;
        (ball, nearest_on_wall(a, contact.parts[0], centre), centre.as_vec3(), 1.0)
    };
    let radius = ball.half_extents.x;
    let anchor = centre - normal * (0.5 * (distance + radius));
    ClosestPoint { normal: sign * normal, anchor, separation: distance - radius, offset: offset.as_vec3() }
}

/// The gap below which the contact has a point.
fn range_of(contact: &Contact, cohesion: &Cohesion) -> f32 {
    let kept = if contact.count > 0 { cohesion.range() } else { 0.0 };
    if contact.is_bonded { cohesion.bond.range } else { kept.max(cohesion.bond.forming_gap.unwrap_or(0.0)) }
}

/// Returns the static contacts with no sphere whose manifolds were rebuilt. A manifold with no points is never
/// recycled, since its cached clearance would depend on when the pair was listed.
pub(super) fn collide_neighbours(state: &State, dem_batch: &mut DemBatch, params: &Params) -> HashSet<Key> {
    let rebuilt = each_mut(&mut dem_batch.general_pairs).enumerate().filter_map(|(place, contact)| {
        if contact.material.is_flat {
            let is_rebuilt = collide(contact, contact.count > 0, state, 0.0, params);
            return (is_rebuilt && contact.colour == STATIC_CONTACT).then(|| contact.key());
        }
        let ClosestPoint { normal, anchor, separation, offset } = closest_to_sphere(contact, state, params);
        let range = dem_batch.cohesion.get(place).map_or(0.0, |cohesion| range_of(contact, cohesion));
        (contact.count, contact.normal, contact.offset) = (usize::from(separation < range), normal, offset);
        contact.points[0] = Point { anchor, separation, built_separation: separation, ..Point::default() };
        contact.centre = anchor;
        None
    });
    rebuilt.collect()
}
