//! Decides which of a model's bodies collide: by layers where they can say it, and by filter joints elsewhere.

use std::collections::HashSet;

use glam::Vec3;

use super::groups::Group;
use super::{Assembly, Piece};
use crate::cpu::solids_overlap;
use crate::model::geometry::Solid;
use crate::model::{Body, BodyType, Result, check_within};
use crate::robot::description::{Description, Geom, WORLD, listed, ordered};
use crate::robot::pose::Pose;

const MAX_FILTERS: usize = 100_000;
/// Stands for this and every higher bit of `contype` or `conaffinity`, and for being in a `<pair>`. It lets too much
/// collide, which filter joints then rule out.
const SHARED_BIT: u32 = 1 << 14;

/// MuJoCo asks that either geom's `contype` meets the other's `conaffinity`, and Rockfall that each body's layers meet
/// the other's mask. With both words side by side, and swapped in the mask, the two rules agree. Layer 0 is left for
/// bodies with the default filter, which count as having 1 for both.
fn layers_and_mask(contype: u32, conaffinity: u32) -> (u32, u32) {
    let narrowed = |bits: u32| if bits < SHARED_BIT { bits } else { (bits % SHARED_BIT) | SHARED_BIT };
    match [contype, conaffinity].map(narrowed) {
        [1, 1] => (1, u32::MAX),
        [kind, affinity] => ((kind << 1) | (affinity << 16), (affinity << 1) | (kind << 16) | ((kind | affinity) & 1)),
    }
}

fn layers_meet(a: &Body, b: &Body) -> bool {
    let can_move = a.body_type == BodyType::Dynamic || b.body_type == BodyType::Dynamic;
    can_move && a.layers & b.mask != 0 && b.layers & a.mask != 0
}

/// MuJoCo's friction for each pair of the two bodies' geoms that the file lets collide.
fn frictions_between(one: &Piece, other: &Piece, description: &Description, groups: &[Group]) -> Vec<f32> {
    let is_parent = |parent: &Piece, child: &Piece| parent.group != WORLD && groups[child.group].parent == parent.group;
    let is_adjacent = !description.parents_collide && (is_parent(one, other) || is_parent(other, one));
    let mut frictions = Vec::new();
    for (link_a, a) in &one.geoms {
        for (link_b, b) in &other.geoms {
            let bits_meet = a.contype & b.conaffinity != 0 || b.contype & a.conaffinity != 0;
            let is_allowed = bits_meet && !is_adjacent && !description.excluded.contains(&ordered(*link_a, *link_b));
            if is_allowed || description.paired.contains(&ordered(a.id, b.id)) {
                frictions.push(if a.is_frictionless && b.is_frictionless { 0.0 } else { a.friction.max(b.friction) });
            }
        }
    }
    frictions
}

impl Assembly {
    pub(super) fn set_layers(&mut self, description: &Description) {
        let geoms = || self.pieces.iter().flat_map(|piece| &piece.geoms).map(|(_, geom)| geom);
        let has_ground = self.pieces.iter().any(|piece| piece.group == WORLD && !piece.geoms.is_empty());
        // Without a ground of its own, a model will meet one that has friction.
        let is_frictionless = has_ground && geoms().all(|geom| geom.is_frictionless);
        for (body, piece) in self.bodies.iter_mut().zip(&self.pieces) {
            let add = |[kind, affinity]: [u32; 2], (_, geom): &(usize, Geom)| {
                let paired = if description.paired_geoms.contains(&geom.id) { SHARED_BIT } else { 0 };
                [kind | geom.contype | paired, affinity | geom.conaffinity | paired]
            };
            let [contype, conaffinity] = piece.geoms.iter().fold([0; 2], add);
            (body.layers, body.mask) = layers_and_mask(contype, conaffinity);
            body.friction = if is_frictionless { 0.0 } else { body.friction };
        }
    }

    /// Finds the pairs that the layers let collide but the file does not, and the joints whose bodies do collide.
    pub(super) fn find_filtered_pairs(&mut self, description: &Description, groups: &[Group]) -> Result<()> {
        let jointed = HashSet::<[usize; 2]>::from_iter(self.joints.iter().map(|joint| ordered(joint.a, joint.b)));
        let (mut filtered, mut colliding) = (Vec::new(), HashSet::new());
        let (mut partial, mut other_friction) = (Vec::new(), None);
        for pair @ [a, b] in self.pairs_that_meet() {
            let [one, other] = pair.map(|body| &self.pieces[body]);
            let frictions = frictions_between(one, other, description, groups);
            match (frictions.is_empty(), jointed.contains(&pair)) {
                (true, false) => filtered.push(pair),
                (false, true) => _ = colliding.insert(pair),
                _ => {}
            }
            check_filter_count(filtered.len())?;
            let names = || [one, other].map(|piece| description.links[piece.link].name.as_str()).join("` with `");
            if (1..one.geoms.len() * other.geoms.len()).contains(&frictions.len()) {
                partial.push(names());
            }
            let mixed = (self.bodies[a].friction * self.bodies[b].friction).sqrt();
            if let Some(wanted) = frictions.iter().find(|&wanted| (mixed - wanted).abs() > 1e-3 * wanted) {
                other_friction.get_or_insert_with(|| format!("`{}` has {mixed:.2}, not {wanted:.2}", names()));
            }
        }
        self.filtered = filtered;
        self.joints.iter_mut().for_each(|joint| joint.joint.collide = colliding.contains(&ordered(joint.a, joint.b)));
        if !partial.is_empty() {
            let cause = "these bodies collide as wholes, though the file lets only some of their geoms collide";
            self.warnings.push(format!("{cause}: {}", listed(&partial)));
        }
        if let Some(example) = other_friction.filter(|_| description.is_mjcf) {
            let cause =
                "a contact's friction is the geometric mean, where MuJoCo's is the larger, or 0 at a `condim` of 1";
            self.warnings.push(format!("{cause}; for example, {example}"));
        }
        Ok(())
    }

    fn pairs_that_meet(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..self.bodies.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs.filter(|&[a, b]| layers_meet(&self.bodies[a], &self.bodies[b]))
    }

    /// The pairs that would collide, and that overlap with the bodies at these poses.
    pub fn overlapping_pairs(&self, poses: &[Pose]) -> Result<Vec<[usize; 2]>> {
        let solids_of = |(body, pose): (&Body, &Pose)| {
            let cooked = body.cooked();
            let (centre, rotation) = cooked.frame().to_solver(pose.position, pose.rotation.as_quat());
            let placed = cooked.solids().into_iter().map(|solid| solid.placed(centre, rotation.as_dquat()));
            Vec::from_iter(placed.filter(|_| !body.shape.is_plane()).map(|solid| (solid.bounds(), solid)))
        };
        let solids = Vec::from_iter(self.bodies.iter().zip(poses).map(solids_of));
        let overlap = |([low, high], one): &([Vec3; 2], Solid), (bounds, other): &([Vec3; 2], Solid)| {
            low.cmple(bounds[1]).all() && high.cmpge(bounds[0]).all() && solids_overlap(one, other)
        };
        let apart = self.joints.iter().filter(|joint| !joint.joint.collide).map(|joint| ordered(joint.a, joint.b));
        let apart = HashSet::<[usize; 2]>::from_iter(apart.chain(self.filtered.iter().copied()));
        let overlaps =
            |&[a, b]: &[usize; 2]| solids[a].iter().any(|one| solids[b].iter().any(|other| overlap(one, other)));
        let pairs = Vec::from_iter(self.pairs_that_meet().filter(|pair| !apart.contains(pair)).filter(overlaps));
        check_filter_count(pairs.len()).map(|()| pairs)
    }
}

fn check_filter_count(count: usize) -> Result<()> {
    check_within("the number of pairs of bodies that need a filter joint", count, 0..=MAX_FILTERS)
}
