//! The joints of a body.

use std::f32::consts::PI;

use glam::DVec3;

use super::Reader;
use super::compiler::range;
use crate::model::{Joint, JointKind, MAX_CHAIN, Passive, Result};
use crate::robot::description::{Link, Mount, TreeJoint, WORLD};
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

impl Reader {
    /// Reads a joint that has its defaults, and mounts the link on it.
    pub(super) fn read_joint(&mut self, element: &Element, frame: Pose, link: &mut Link) -> Result<()> {
        let kind = match element.choice("type", &["hinge", "slide", "ball", "free"])? {
            kind if kind == "free" || element.tag == "freejoint" => return self.read_free_joint(element, link),
            _ if link.mount == Mount::Free => return Err(element.error("a free body cannot have another joint")),
            "slide" => JointKind::Slider,
            "ball" => JointKind::Ball,
            _ => JointKind::Hinge,
        };
        let unit = if kind == JointKind::Slider { 1.0 } else { self.compiler.angle_unit };
        let position =
            |key| if kind == JointKind::Ball { Ok(0.0) } else { element.number_or(key, 0.0).map(|value| value * unit) };
        let passive = Passive { rest: position("springref")? as f32, ..passive_terms(element)? };
        let mut joint = Joint { passive, ..Joint::new(kind, DVec3::ZERO) };
        let limits = if self.is_enabled("limit")? { range(element, "limited", "range")? } else { None };
        match limits.map(|limits| limits.map(|limit| (limit * unit) as f32)) {
            Some([_, angle]) if kind == JointKind::Ball => {
                let angle = angle.min(PI);
                joint = joint.cone(angle).limits(-angle, angle);
                self.warn(element, "its `range` limits its swing and its twist separately, and not its whole angle");
            }
            limits => joint.limits = limits,
        }

        let index = self.description.joints.len();
        self.joints.add(element, Some((index, range(element, "actuatorfrclimited", "actuatorfrcrange")?)))?;
        self.description.joints.push(TreeJoint {
            name: element.get("name").map_or_else(|| format!("joint{index}"), String::from),
            anchor: frame.point(element.vector_or("pos", DVec3::ZERO)?),
            axis: frame.rotation
                * if kind == JointKind::Ball { DVec3::Z } else { element.direction_or("axis", DVec3::Z)? },
            reference: position("ref")?,
            joint,
        });
        check_count(element, link)?;
        link.mount = Mount::Jointed([link.joints(), &[index]].concat());
        Ok(())
    }

    fn read_free_joint(&mut self, element: &Element, link: &mut Link) -> Result<()> {
        if link.parent != WORLD || link.mount != Mount::Welded {
            return Err(element.error("a free joint must be the only joint of a child of the world"));
        }
        if passive_terms(element)?.acts() {
            self.warn(element, "a free joint's stiffness, damping, armature and friction are not supported");
        }
        link.mount = Mount::Free;
        self.joints.add(element, None)
    }
}

fn check_count(element: &Element, link: &Link) -> Result<()> {
    if link.joints().len() == MAX_CHAIN {
        return Err(element.error(format_args!("a body may have {MAX_CHAIN} joints at most")));
    }
    Ok(())
}

fn passive_terms(element: &Element) -> Result<Passive> {
    let term = |key| element.not_negative(key).map(|value| value.unwrap_or(0.0) as f32);
    let (stiffness, damping) = (term("stiffness")?, term("damping")?);
    Ok(Passive { stiffness, rest: 0.0, damping, armature: term("armature")?, friction: term("frictionloss")? })
}
