//! Sorts links into the groups that each move as one body.

use crate::model::{JointKind, MAX_CHAIN};
use crate::robot::Base;
use crate::robot::description::{Description, Mount, WORLD};

/// Links that are welded together. The first group is the world's.
pub(super) struct Group {
    /// The first link is the one that the rest are welded to. There are none if the group was a massless link between
    /// two joints.
    pub links: Vec<usize>,
    pub parent: usize,
    /// From the parent to this group.
    pub joints: Vec<usize>,
    pub is_static: bool,
}

pub(super) fn groups_of(description: &Description, base: Option<Base>) -> Vec<Group> {
    let mut groups = vec![Group { links: vec![WORLD], parent: WORLD, joints: Vec::new(), is_static: true }];
    let mut group_of = vec![WORLD];
    for (index, (link, mount)) in description.links.iter().zip(mounts(description, base)).enumerate().skip(1) {
        let parent = group_of[link.parent];
        if mount == Mount::Welded {
            groups[parent].links.push(index);
            group_of.push(parent);
        } else {
            group_of.push(groups.len());
            let (joints, is_static) = (link.joints().to_vec(), mount == Mount::Fixed);
            groups.push(Group { links: vec![index], parent, joints, is_static });
        }
    }
    (1..groups.len()).for_each(|index| remove_if_massless(&mut groups, index, description));
    groups
}

/// Each link's mount. A choice of base applies to the roots that have joints below them, so that loose objects beside a
/// robot stay as they are, or to every root that is a body if none has.
fn mounts(description: &Description, base: Option<Base>) -> Vec<Mount> {
    let links = &description.links;
    let mut mounts = Vec::from_iter(links.iter().map(|link| link.mount.clone()));
    let Some(base) = base else { return mounts };
    let mut has_joints = Vec::from_iter(links.iter().map(|link| !link.joints().is_empty()));
    (1..links.len()).rev().for_each(|index| has_joints[links[index].parent] |= has_joints[index]);
    for (index, link) in links.iter().enumerate().skip(1) {
        let is_root = link.mount == Mount::Free || (link.parent == WORLD && link.joints().is_empty());
        if is_root && (has_joints[index] || (!has_joints[WORLD] && link.mount != Mount::Welded)) {
            mounts[index] = if base == Base::Fixed { Mount::Fixed } else { Mount::Free };
        }
    }
    mounts
}

/// URDF has one joint for each link, so a universal joint is written with a massless link in its middle. Its joints
/// go to its child.
fn remove_if_massless(groups: &mut [Group], index: usize, description: &Description) {
    let has_no_effect = |&link: &usize| {
        let is_in_loop = description.loops.iter().any(|closing| closing.ends.iter().any(|(end, _)| *end == link));
        let link = &description.links[link];
        link.mass.mass == 0.0 && !is_in_loop && !link.geoms.iter().any(|geom| description.collides(geom))
    };
    if groups[index].joints.is_empty() || !groups[index].links.iter().all(has_no_effect) {
        return;
    }
    let children = Vec::from_iter((index + 1..groups.len()).filter(|&child| groups[child].parent == index));
    let [child] = children[..] else { return };
    let joints = [&groups[index].joints[..], &groups[child].joints].concat();
    let can_share = |&joint: &usize| {
        let is_geared = description.gears.iter().any(|gear| [gear.follower, gear.driver].contains(&joint));
        description.joints[joint].joint.kind != JointKind::Ball && !is_geared
    };
    if !groups[child].joints.is_empty() && joints.len() <= MAX_CHAIN && joints.iter().all(can_share) {
        (groups[child].parent, groups[child].joints) = (groups[index].parent, joints);
        (groups[index].links, groups[index].joints) = Default::default();
    }
}
