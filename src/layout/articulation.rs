//! The trees that a world's articulated joints form, and the device's record for each of their links.

use std::collections::HashSet;
use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::declare::{Wgsl, records};
use super::{Joint, JointEdit};
use crate::constants::{
    CHAIN_BITS, CHAIN_SHIFT, JOINT_KIND_BITS, JointEditKind, JointFlags, JointStatus, LinkFlags, Regime, SLIDER,
};

/// Two vectors that WGSL adds and scales together, as a `mat2x3f`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct VectorPair([Vec4; 2]);

impl Wgsl for VectorPair {
    const IS_ALIGNED: bool = true;

    fn name() -> String {
        "mat2x3f".into()
    }
}

records! {
    /// A symmetric 6 × 6 matrix. Its two symmetric blocks are each a diagonal and the products yz, xz and xy.
    struct PackedMatrix {
        angular: VectorPair,
        linear: VectorPair,
        coupling_xy: VectorPair,
        coupling_z: Vec3,
        _end: u32,
    }

    /// The linear law that an articulated joint follows in a substep.
    struct JointLaw {
        regime: Regime,
        /// The impulse that is lost for each unit of speed gained.
        gain: f32,
        /// The impulse that the law calls for at the present speed, less what the joint has had.
        residual: f32,
        /// The speeds between which the regime holds. For a joint that is held, those that take it to its limits.
        min_speed: f32,
        max_speed: f32,
        /// The impulse of friction and the passive terms at the speed that the substep began with, and their part of
        /// `gain`.
        passive_impulse: f32,
        passive_gain: f32,
        /// The motor's impulse while friction or a limit holds the joint, and otherwise the most that it can give
        /// before the joint gives way.
        motor_impulse: f32,
    }

    /// The acceleration that the velocities alone give a link, and its angular velocity.
    struct LinkBias {
        acceleration: VectorPair,
        spin: Vec3,
        _end: u32,
    }

    /// A link and the joint to its parent. Only the first eight fields outlast a collision pass.
    /// `src/cpu/articulations/mod.rs` documents the others.
    struct Link {
        /// These three are indices of links, and each articulation's are in depth-first order from `root` to `end`.
        parent: u32,
        root: u32,
        end: u32,
        flags: LinkFlags,
        /// The joint's slot, and that of the body at the end of its chain.
        joint: u32,
        slot: u32,
        /// Entries in two lists, which are not about this link: of the roots, and of the links that have mass.
        listed_root: u32,
        listed_link: u32,
        offset: Vec3,
        mass: f32,
        /// The joint's direction, and the link's origin from its anchor.
        direction: Vec3,
        speed: f32,
        arm: Vec3,
        impulse: f32,
        axis_momentum: VectorPair,
        axis_inertia: f32,
        /// Sᵀ P in the propagation that is under way.
        axial_impulse: f32,
        start_speed: f32,
        /// The speed at which the bias was last estimated.
        bias_speed: f32,
        law: JointLaw,
        moments: VectorPair,
        pending: VectorPair,
        principal_moments: Vec3,
        split_count: u32,
        /// What follows is for the last substep of a pass, or for roots, forks and links with `UPDATES_BODY`. So a
        /// sweep loads only four cache lines of most links.
        rotation: Quat,
        reaction: VectorPair,
        travel: Vec3,
        _travel: u32,
        velocity: VectorPair,
        repeated: VectorPair,
        response: PackedMatrix,
        /// On a fork: what its later children pass to it, or take from it, in the sweep that is under way. Once the
        /// tree is factored, a root has the inverse of its articulated inertia.
        exchanged: VectorPair,
        inertia: PackedMatrix,
        bias: LinkBias,
        replaced_bias: LinkBias,
        /// These two are on a root.
        start_spin: Vec3,
        total_mass: f32,
        /// Fills the last cache line.
        spare: VectorPair,
    }
}

/// What a link's drives may add to its motion in a step: a travel, a rotation, and a bound on how far that takes any
/// point.
#[derive(Clone, Copy, Default)]
pub(crate) struct DriveMargin {
    pub travel: Vec3,
    pub turn: Vec3,
    pub reach: f32,
}

/// Where a link is in its tree. Joints and bodies are named by id.
#[derive(Clone, Copy)]
pub(crate) struct LinkPlace {
    /// Counted from the root. A root has no parent and no joint.
    pub parent: usize,
    pub joint: usize,
    pub body: usize,
    pub flags: LinkFlags,
}

/// It follows from the joints, so it is not state. Each tree starts with its root, which may be a fixed base.
#[derive(Default)]
pub(crate) struct Articulations {
    pub links: Vec<LinkPlace>,
    pub trees: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct Edge {
    joint: usize,
    bodies: [usize; 2],
    flags: JointFlags,
}

impl Articulations {
    /// `waiting` are edits that have yet to be applied to the joints. Children are in order of ordinal, which fixes the
    /// order of sums.
    pub fn new(joints: &[Joint], waiting: &[JointEdit], ordinals: &[u32]) -> Self {
        let edge_of = |(joint, own): (usize, &Joint)| {
            (own.status == JointStatus::ACTIVE).then_some(Edge { joint, bodies: own.bodies(), flags: own.flags })
        };
        let mut by_id = Vec::from_iter(joints.iter().enumerate().map(edge_of));
        for edit in waiting.iter().filter(|edit| edit.changes_topology()) {
            let (joint, bodies) = (edit.joint as usize, [edit.a as usize, edit.b as usize]);
            by_id.resize(by_id.len().max(joint + 1), None);
            by_id[joint] = (edit.kind == JointEditKind::CREATE).then_some(Edge { joint, bodies, flags: edit.flags });
        }
        let mut edges =
            Vec::from_iter(by_id.into_iter().flatten().filter(|edge| edge.flags.intersects(JointFlags::ARTICULATED)));
        edges.sort_by_key(|Edge { bodies: [a, b], flags, .. }| {
            (*a, ordinals[*b], *b, flags.bits() >> CHAIN_SHIFT & CHAIN_BITS)
        });

        let children = HashSet::<usize>::from_iter(edges.iter().map(|edge| edge.bodies[1]));
        let mut all = Self::default();
        for own in edges.chunk_by(|one, other| one.bodies[0] == other.bodies[0]) {
            if own[0].flags.intersects(JointFlags::ON_FIXED_BASE) {
                chains_of(own).for_each(|chain| all.add_tree(chain, LinkFlags::empty(), &edges));
            } else if !children.contains(&own[0].bodies[0]) {
                all.add_tree(own, LinkFlags::HAS_MASS, &edges);
            }
        }
        all
    }

    fn add_tree(&mut self, from_root: &[Edge], flags: LinkFlags, edges: &[Edge]) {
        let mut links = vec![LinkPlace { parent: 0, joint: from_root[0].joint, body: from_root[0].bodies[0], flags }];
        let mut stack = Vec::from_iter(chains_of(from_root).rev().map(|chain| (0, chain)));
        while let Some((mut parent, chain)) = stack.pop() {
            let body = chain[0].bodies[1];
            for (place, edge) in chain.iter().enumerate() {
                let flags = LinkFlags::CHAINED.when(place > 0)
                    | LinkFlags::HAS_MASS.when(place + 1 == chain.len())
                    | LinkFlags::SLIDES.when(edge.flags.bits() & JOINT_KIND_BITS == SLIDER);
                links.push(LinkPlace { parent, joint: edge.joint, body, flags });
                parent = links.len() - 1;
            }
            let [first, end] = [body, body + 1].map(|body| edges.partition_point(|edge| edge.bodies[0] < body));
            stack.extend(chains_of(&edges[first..end]).rev().map(|chain| (parent, chain)));
        }
        for index in (1..links.len()).rev() {
            let parent = links[index].parent;
            let (is_first, is_last) = (parent + 1 == index, !links[parent].flags.intersects(LinkFlags::FORKS));
            links[index].flags |= LinkFlags::FIRST_CHILD.when(is_first) | LinkFlags::LAST_CHILD.when(is_last);
            links[parent].flags |= LinkFlags::FORKS.when(!is_first);
        }
        self.trees.push(self.links.len()..self.links.len() + links.len());
        self.links.extend(links);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[LinkPlace]> {
        self.trees.iter().map(|tree| &self.links[tree.clone()])
    }
}

fn chains_of(edges: &[Edge]) -> impl DoubleEndedIterator<Item = &[Edge]> {
    edges.chunk_by(|one, other| one.bodies == other.bodies)
}
