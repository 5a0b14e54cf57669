//! The `<contact>` and `<equality>` sections.

use glam::DVec3;

use super::Reader;
use super::compiler::unit_quaternion;
use super::defaults::MAIN;
use crate::model::{JointKind, Result};
use crate::robot::ModelGear;
use crate::robot::description::{Loop, WORLD, ordered};
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

impl Reader {
    pub(super) fn read_contact(&mut self, element: &Element) -> Result<()> {
        if element.tag == "exclude" {
            let pair = ordered(*self.links.find(element, "body1")?, *self.links.find(element, "body2")?);
            self.description.excluded.insert(pair);
        } else if element.tag == "pair" && self.is_enabled("contact")? {
            let pair = ordered(*self.geoms.find(element, "geom1")?, *self.geoms.find(element, "geom2")?);
            self.description.paired.insert(pair);
            self.description.paired_geoms.extend(pair);
        }
        Ok(())
    }

    pub(super) fn read_equality(&mut self, element: &Element) -> Result<()> {
        let element = &self.defaults.class_of(element, MAIN)?.apply("equality", element);
        if element.choice("active", &["true", "false"])? == "false" || !self.is_enabled("equality")? {
            return Ok(());
        }
        match element.tag.as_str() {
            "connect" => self.read_loop(element, JointKind::Ball),
            "weld" => self.read_loop(element, JointKind::Fixed),
            "joint" => self.read_gear(element),
            _ => Ok(()),
        }
    }

    fn read_loop(&mut self, element: &Element, kind: JointKind) -> Result<()> {
        let ends = if element.get("site1").is_some() {
            [*self.sites.find(element, "site1")?, *self.sites.find(element, "site2")?]
        } else {
            let first = *self.links.find(element, "body1")?;
            let second = element.get("body2").map_or(Ok(&WORLD), |_| self.links.find(element, "body2"))?;
            let poses = self.description.link_poses(|index| self.description.joints[index].reference);
            let second_in_first = poses[first].inverse() * poses[*second];
            let anchor = Pose::shift(element.vector_or("anchor", DVec3::ZERO)?);
            // A connect's anchor is in the first body. A weld's is in the second, and `relpose` puts it in the first.
            let [x, y, z, quaternion @ ..] = element.numbers::<7>("relpose")?.unwrap_or_default();
            let given = unit_quaternion(quaternion).map(|rotation| Pose { position: DVec3::new(x, y, z), rotation });
            match kind {
                JointKind::Ball => [(first, anchor), (*second, second_in_first.inverse() * anchor)],
                _ => [(first, given.unwrap_or(second_in_first * anchor)), (*second, anchor)],
            }
        };
        let name =
            element.get("name").map_or_else(|| format!("equality{}", self.description.loops.len()), String::from);
        self.description.loops.push(Loop { name, kind, ends });
        Ok(())
    }

    /// The polynomial relates the two joints' distances from their `ref`.
    fn read_gear(&mut self, element: &Element) -> Result<()> {
        let follower = *self.joints.find(element, "joint1")?;
        let driver = element.get("joint2").map(|_| self.joints.find(element, "joint2")).transpose()?.copied().flatten();
        let [constant, ratio, higher @ ..] = element.padded("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
        let Some(((follower, _), (driver, _))) = follower.zip(driver).filter(|_| higher == [0.0; 3]) else {
            self.warn(element, "only a linear equality between two joints is supported, so this is left out");
            return Ok(());
        };
        let joints = &self.description.joints;
        let offset = (constant + joints[follower].reference - ratio * joints[driver].reference) as f32;
        self.description.gears.push(ModelGear { follower, driver, ratio: ratio as f32, offset });
        Ok(())
    }
}
