//! Decides which of a model's bodies collide: by layers where they can say it, and by filter joints elsewhere.

use std::collections::HashSet;

use glam::Vec3;

use super::Assembly;
use super::groups::Group;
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

    /// Finds the pairs that the layers let collide but the file does not.
    pub(super) fn find_filtered_pairs(&mut self, description: &Description, groups: &[Group]) -> Result<()> {
        let jointed = HashSet::<[usize; 2]>::from_iter(self.joints.iter().map(|joint| ordered(joint.a, joint.b)));
        let (mut colliding, mut partial, mut other_friction) = (HashSet::new(), Vec::new(), None);
        for pair @ [a, b] in self.pairs_that_meet().collect::<Vec<_>>() {
            let [one, other] = pair.map(|body| &self.pieces[body]);
            let is_parent = |parent: usize, child: usize| parent != WORLD && groups[child].parent == parent;
            let is_adjacent = !description.parents_collide
                && (is_parent(one.group, other.group) || is_parent(other.group, one.group));
            let names =
                || format!("{}` with `{}", description.links[one.link].name, description.links[other.link].name);
            let friction = (self.bodies[a].friction * self.bodies[b].friction).sqrt();
            let mut count = 0;
            for ((link, geom), (other_link, other_geom)) in
                one.geoms.iter().flat_map(|geom| other.geoms.iter().map(move |other| (geom, other)))
            {
                let bits_meet =
                    geom.contype & other_geom.conaffinity != 0 || other_geom.contype & geom.conaffinity != 0;
                let is_allowed =
                    bits_meet && !is_adjacent && !description.excluded.contains(&ordered(*link, *other_link));
                if is_allowed || description.paired.contains(&ordered(geom.id, other_geom.id)) {
                    count += 1;
                    let is_frictionless = geom.is_frictionless && other_geom.is_frictionless;
                    let wanted = if is_frictionless { 0.0 } else { geom.friction.max(other_geom.friction) };
                    if description.is_mjcf && other_friction.is_none() && (friction - wanted).abs() > 1e-3 * wanted {
                        other_friction = Some(format!("`{}` has {friction:.2}, and {wanted:.2} in MuJoCo", names()));
                    }
                }
            }
            match (count, jointed.contains(&pair)) {
                (0, false) => self.filtered.push(pair),
                (1.., true) => _ = colliding.insert(pair),
                _ => {}
            }
            if (1..one.geoms.len() * other.geoms.len()).contains(&count) {
                partial.push(names());
            }
        }
        self.joints.iter_mut().for_each(|joint| joint.joint.collide = colliding.contains(&ordered(joint.a, joint.b)));
        if !partial.is_empty() {
            self.warnings.push(format!(
                "bodies collide as wholes, though the file lets only some of their geoms: {}",
                listed(&partial)
            ));
        }
        self.warnings.extend(other_friction.map(|example| {
            format!(
                "a contact takes the geometric mean of two frictions, whatever the `condim`, so some differ: {example}"
            )
        }));
        check_filter_count(self.filtered.len())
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
