//! The midphase: finds the pairs of parts that are near, afresh in every step. The CPU reference of
//! `broadphase/parts.wgsl`.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::bounds::{extra_reach_of, is_active, skin_of};
use crate::constants::{FAST_TRAVEL, HUGE, MARGIN, PLANE, ROUNDING_PAD, SPHERE, TRIANGLE};
use crate::cpu::maths::aligned_extents;
use crate::cpu::parallel::each;
use crate::cpu::periodic::images_near;
use crate::cpu::shapes::{Collider, SweptAabb};
use crate::layout::{FatAabb, Key, Params, State};

/// Returns a key for each pair of bodies, and for each of its pairs of parts.
pub(crate) fn with_parts(state: &State, pairs: &[(u32, u32)], bounds: &[Option<FatAabb>], params: &Params) -> Vec<Key> {
    let of_parts =
        |&pair: &(u32, u32)| state.features.shapes.has_parts().then(|| near_parts(state, pair, bounds, params));
    let keys_of =
        |pair: &(u32, u32)| std::iter::once((pair.0, pair.1, [0; 2])).chain(of_parts(pair).into_iter().flatten());
    each(pairs).flat_map_iter(keys_of).collect()
}

fn near_parts(state: &State, (a, b): (u32, u32), bounds: &[Option<FatAabb>], params: &Params) -> Vec<Key> {
    let [one, other] = [a, b].map(|id| (id as usize, Collider::new(&state.bodies[id as usize], &state.shapes)));
    // The body with more parts has its BVH walked, once for each part of the other.
    let walks_a = one.1.part_numbers().end() > other.1.part_numbers().end();
    let [(id, body), (tree_id, tree)] = if walks_a { [other, one] } else { [one, other] };
    let mut keys = Vec::new();
    for part in body.part_numbers().filter(|_| tree.parts().is_some()) {
        let swept_box = swept_part_aabb(state, [id, tree_id], part, bounds[id], params);
        let near = swept_box.parts_in(&tree).into_iter().filter(|&other| swept_box.overlaps_part(&tree, other));
        keys.extend(near.map(|other| (a, b, if walks_a { [other, part] } else { [part, other] })));
    }
    keys
}

/// The volume that a part of the first body may cover in this step, in the frame of the second.
fn swept_part_aabb(state: &State, ids: [usize; 2], part: u32, swept: Option<FatAabb>, params: &Params) -> SweptAabb {
    let ([body, tree], [solver_body, tree_solver_body]) =
        (ids.map(|id| &state.bodies[id]), ids.map(|id| &state.solver_bodies[id]));
    let (into_tree, origin) = (tree.rotation.conjugate(), tree.position().as_vec3());
    let is_fast =
        is_active(body, solver_body) && solver_body.velocity.length() * params.horizon > FAST_TRAVEL * body.width;
    let (mut swept_box, mut fall) =
        (SweptAabb { motion: -tree_solver_body.velocity, ..SweptAabb::default() }, tree.gravity_scale.abs());
    let (axes, tree_skin) = (Mat3::from_quat(into_tree), skin_of(tree, tree_solver_body, 0.0, params));
    let is_compound = || Collider::new(tree, &state.shapes).convex(1, Vec3::ZERO).kind != TRIANGLE;
    let radius = if params.is_periodic() && is_compound() { tree.radius } else { 0.0 };
    if let Some(aabb) = swept.filter(|_| part == 0 && !is_fast) {
        let half_extents = 0.5 * (aabb.high - aabb.low);
        let (centre, span) =
            images_near(0.5 * (aabb.low + aabb.high) - origin, half_extents + tree_skin, radius, params);
        (swept_box.centre, swept_box.extents) = (into_tree * centre, aligned_extents(axes, half_extents + span));
    } else {
        let mut collider = Collider::new(body, &state.shapes);
        collider.rotation = into_tree * collider.rotation;
        let reach = body.radius + skin_of(body, solver_body, 0.0, params) + extra_reach_of(body, state, params);
        let (centre, span) =
            images_near(params.offset_between(tree, body), Vec3::splat(reach + tree_skin), radius, params);
        let convex = collider.convex(part, into_tree * centre);
        let mut lever = if body.shape == SPHERE { 0.0 } else { body.radius };
        swept_box = SweptAabb {
            centre: convex.centre,
            extents: convex.extents(),
            motion: swept_box.motion + solver_body.velocity,
            ..swept_box
        };
        if body.shape == PLANE {
            lever = convex.centre.length() + tree.radius;
            (swept_box.normal, swept_box.extents) =
                (convex.rotation * Vec3::Y, Vec3::splat(swept_box.motion.length() * params.horizon));
        }
        swept_box.extents += (solver_body.angular_velocity.length() * params.horizon).min(2.0) * lever
            + MARGIN * body.width.min(tree.width);
        swept_box.extents += skin_of(body, solver_body, lever, params) + extra_reach_of(body, state, params);
        swept_box.extents += aligned_extents(axes, span);
        fall = fall.max(body.gravity_scale.abs());
    }
    swept_box.motion = into_tree * swept_box.motion * params.horizon;
    let farthest = (swept_box.centre.abs() + swept_box.extents).length() + swept_box.motion.length();
    let lever = tree.radius.min(if body.shape == PLANE { HUGE } else { farthest });
    swept_box.extents += tree_solver_body.angular_velocity.length() * params.horizon * lever
        + fall * params.gravity.length() * params.step_horizon() * params.step_horizon();
    swept_box.extents += skin_of(tree, tree_solver_body, lever, params) + extra_reach_of(tree, state, params);
    swept_box.extents += 2.0 * ROUNDING_PAD * (origin.abs().max_element() + farthest);
    swept_box
}
