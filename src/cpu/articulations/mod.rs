//! Articulations: trees of links in reduced coordinates. `shaders/articulations/dynamics.wgsl` has the method.

mod dynamics;
mod joint_law;
mod kinematics;
mod margins;
mod regimes;
mod spatial;
mod substep;
mod upkeep;

use glam::{Mat3A, Quat, Vec3, Vec3A};

pub(crate) use margins::find_drive_margins;
pub(super) use spatial::{Spatial, SpatialMatrix};
pub(super) use upkeep::{LinkRoots, articulations_of, bodies_of, pose_edited_links, remove_lost_articulations};

use super::joints::offset_of;
use super::solver::Member;
use crate::constants::{BodyFlags, JointFlags, JointStatus, LinkFlags};
use crate::layout::{Joint, JointLaw, LinkPlace, Params, State, Transmission};

/// A link and the joint to its parent. Its origin is its centre of mass, or between two joints of a chain the anchor of
/// the first. Vectors are in world axes, and impulses are those of this substep.
#[derive(Clone, Default)]
pub(super) struct Link {
    parent: usize,
    flags: LinkFlags,
    /// Its index among the members, if it has mass.
    pub member: Option<usize>,
    joint: Joint,
    transmission: Transmission,
    /// From the parent's body to this link's, when the interval began.
    start_offset: Vec3,
    rotation: Quat,
    /// The origin, from where the link's body began the interval.
    travel: Vec3A,
    /// The origin, from the parent's.
    offset: Vec3A,
    /// S: the velocity for a unit of the joint's speed.
    axis: Spatial,
    mass: f32,
    /// The link's own inertia tensor.
    moments: Mat3A,
    velocity: Spatial,
    /// The angular velocity at the middle of the substep, and the acceleration that the velocities alone then give.
    spin: Vec3A,
    bias: Spatial,
    /// The impulse that has yet to be passed through the tree.
    pending: Spatial,
    /// The impulse of contacts and ordinary joints, which the next substep repeats in place of a warm start.
    repeated: Spatial,
    /// The impulse that the joint gives the link, in the last substep of a collision pass.
    reaction: Spatial,
    /// The articulated inertia I, with U = I S and Sᵀ I S.
    inertia: SpatialMatrix,
    axis_momentum: Spatial,
    axis_inertia: f32,
    /// One for all the link's static contacts, and one for each self-contact.
    pub contact_count: u32,
    /// That, and the branches from here that have contacts. The link's mass is split among them.
    split_count: u32,
    /// The change of velocity for an impulse, as each of those sees it.
    pub response: SpatialMatrix,
    law: JointLaw,
    /// The joint's speed now and when the substep began, and its impulse along the axis so far.
    speed: f32,
    start_speed: f32,
    impulse: f32,
}

impl Link {
    fn is(&self, flags: LinkFlags) -> bool {
        self.flags.intersects(flags)
    }

    fn own_inertia(&self) -> SpatialMatrix {
        SpatialMatrix::uncoupled(self.moments, self.mass)
    }

    fn momentum_of(&self, velocity: Spatial) -> Spatial {
        Spatial::new(self.moments * velocity.angular, velocity.linear * self.mass)
    }

    pub fn add_constraint_impulse(&mut self, impulse: Spatial) {
        self.pending += impulse;
        self.repeated += impulse;
    }
}

/// An articulation, as the solver holds it for one collision pass.
pub(super) struct Articulation<'a> {
    pub links: Vec<Link>,
    pub total_mass: f32,
    /// The root's angular velocity when the substep began.
    start_spin: Vec3A,
    /// The id of the root's body.
    root: usize,
    /// The substeps by which the links have moved in this interval.
    substeps_moved: u32,
    /// Whether the substep is the last of the collision pass, whose reactions are kept.
    is_last_substep: bool,
    state: &'a State,
    params: &'a Params,
}

/// Whether the tree still exists. The device may have removed its links, whose ids may have been used again.
fn exists(tree: &[LinkPlace], state: &State) -> bool {
    let joint = &state.joints[tree[1].joint];
    joint.status == JointStatus::ACTIVE
        && joint.has(JointFlags::ARTICULATED)
        && !state.bodies[tree[1].body].is(BodyFlags::REMOVED)
}

pub(super) fn is_awake(tree: &[LinkPlace], state: &State) -> bool {
    exists(tree, state) && state.bodies[tree[1].body].is_awake()
}

impl<'a> Articulation<'a> {
    /// `member_of` gives a body's index among the members.
    pub fn new(
        tree: &[LinkPlace],
        mut member_of: impl FnMut(usize) -> usize,
        substeps_moved: u32,
        state: &'a State,
        params: &'a Params,
    ) -> Self {
        let link = |&LinkPlace { parent, joint, body, flags }: &LinkPlace| {
            let (joint, transmission) = (state.joints[joint], state.transmission(joint));
            Link {
                parent,
                flags,
                member: flags.intersects(LinkFlags::HAS_MASS).then(|| member_of(body)),
                start_offset: offset_of(&joint, joint.bodies().map(|id| &state.bodies[id])),
                speed: transmission.rotor_speed.x,
                impulse: (joint.drive_impulse + joint.limit_impulse) * params.substep_scale(),
                joint,
                transmission,
                moments: Mat3A::ZERO,
                ..Link::default()
            }
        };
        let (links, root) = (tree.iter().map(link).collect(), tree[0].body);
        Self {
            links,
            total_mass: 0.0,
            start_spin: Vec3A::ZERO,
            root,
            substeps_moved,
            is_last_substep: false,
            state,
            params,
        }
    }

    /// The joints' records, with their positions, speeds and impulses.
    pub fn into_joints(self) -> impl Iterator<Item = (Joint, Transmission)> + use<> {
        self.links.into_iter().skip(1).map(|link| (link.joint, link.transmission))
    }

    fn write_velocities(&self, members: &[Member]) {
        for link in &self.links {
            link.member.iter().for_each(|&member| {
                members[member].set_velocities(link.velocity.linear.into(), link.velocity.angular.into())
            });
        }
    }
}
