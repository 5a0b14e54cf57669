//! Makes the joints and the gears between a model's bodies.

use glam::DVec3;

use super::Assembly;
use super::groups::Group;
use crate::model::{Error, Gear, Joint, Result};
use crate::robot::ModelJoint;
use crate::robot::description::Description;
use crate::robot::pose::Pose;

impl Assembly {
    /// The pose of a body with every joint at 0.
    pub(super) fn body_at_zero(&self, body: usize) -> Pose {
        self.at_zero[self.pieces[body].link] * self.pieces[body].frame
    }

    /// Adds a joint whose frames are given in the file's world, with every joint at 0.
    fn add_joint(&mut self, name: &str, [a, b]: [usize; 2], frames: [Pose; 2], joint: Joint) -> Result<()> {
        let [on_a, on_b] =
            [(a, frames[0]), (b, frames[1])].map(|(body, frame)| self.body_at_zero(body).inverse() * frame);
        let joint = joint.frames(on_a.frame(), on_b.frame());
        let joint = ModelJoint { name: name.into(), a, b, joint };
        joint.validate()?;
        self.joints.push(joint);
        Ok(())
    }

    /// The joints keep the indices that they have in the description.
    pub(super) fn add_tree_joints(&mut self, description: &Description, groups: &[Group]) -> Result<()> {
        let mut group_of = vec![0; description.joints.len()];
        groups
            .iter()
            .enumerate()
            .for_each(|(index, group)| group.joints.iter().for_each(|&joint| group_of[joint] = index));
        for link in &description.links {
            let mut pose = self.at_zero[link.parent] * link.pose;
            for &index in link.joints() {
                let (described, group) = (&description.joints[index], &groups[group_of[index]]);
                let mut joint = described.joint.axis(described.axis.as_vec3());
                if joint.kind.has_one_freedom() {
                    joint = joint.articulated();
                } else if group.joints.len() > 1 {
                    let problem = "a ball joint must be its body's only joint; write it as three hinges";
                    return Err(Error::invalid(format!("joint `{}`", described.name), problem));
                }
                let ends = [group.parent, group_of[index]].map(|group| self.body_of_group[group]);
                self.add_joint(&described.name, ends, [pose * Pose::shift(described.anchor); 2], joint)?;
                pose = pose * described.motion(-described.reference);
            }
        }
        Ok(())
    }

    pub(super) fn add_loops(&mut self, description: &Description, groups: &[Group]) -> Result<()> {
        let group_of = |link: usize| groups.iter().position(|group| group.links.contains(&link));
        for closing in &description.loops {
            let ends = closing.ends.map(|(link, _)| self.body_of_group[group_of(link).unwrap_or_default()]);
            if ends[0] == ends[1] {
                self.warnings.push(format!("`{}` joins links that are welded together, and is left out", closing.name));
                continue;
            }
            let frames = closing.ends.map(|(link, frame)| self.at_zero[link] * frame);
            self.add_joint(&closing.name, ends, frames, Joint::new(closing.kind, DVec3::ZERO))?;
        }
        Ok(())
    }

    pub(super) fn add_gears(&mut self, description: &Description, groups: &[Group]) -> Result<()> {
        let is_alone = |joint: usize| groups.iter().any(|group| group.joints == [joint]);
        for &gear in &description.gears {
            let [follower, driver] = [gear.follower, gear.driver].map(|joint| &self.joints[joint]);
            let ends = [(gear.follower, follower.joint.kind, 0), (gear.driver, driver.joint.kind, 0)];
            let checked = Gear { ratio: gear.ratio, offset: gear.offset }.validate(ends);
            checked.map_err(|error| error.within(format_args!("joint `{}`", follower.name)))?;
            let cause = if !(is_alone(gear.follower) && is_alone(gear.driver)) {
                "one of them shares its body with another joint"
            } else if self.gears.iter().any(|earlier| earlier.follower == gear.follower) {
                "it follows another joint already"
            } else {
                self.gears.push(gear);
                continue;
            };
            self.warnings.push(format!("`{}` does not follow `{}`, since {cause}", follower.name, driver.name));
        }
        Ok(())
    }
}
