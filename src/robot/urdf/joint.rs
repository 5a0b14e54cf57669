//! URDF joints, with their actuators and mimics.

use glam::DVec3;

use crate::model::{Joint, JointKind, Result};
use crate::robot::actuator::UNLIMITED;
use crate::robot::description::{Description, Mount, TreeJoint};
use crate::robot::xml::Element;
use crate::robot::{Actuator, ModelGear};

const TYPES: [&str; 7] = ["revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical"];

/// Adds the joints that an element stands for, and returns how they hold the child link.
pub(super) fn read(element: &Element, description: &mut Description) -> Result<Mount> {
    let (name, _) = (element.needed("name")?, element.needed("type")?);
    let kind = element.choice("type", &TYPES)?;
    let axis = || element.child("axis").map_or(Ok(DVec3::X), |axis| axis.direction_or("xyz", DVec3::X));
    let freedoms = match kind {
        "fixed" => return Ok(Mount::Welded),
        "floating" => return Ok(Mount::Free),
        "spherical" => vec![("", JointKind::Ball, DVec3::Z)],
        "prismatic" => vec![("", JointKind::Slider, axis()?)],
        "planar" => {
            let (normal, (first, second)) = (axis()?, axis()?.any_orthonormal_pair());
            vec![("_x", JointKind::Slider, first), ("_y", JointKind::Slider, second), ("", JointKind::Hinge, normal)]
        }
        _ => vec![("", JointKind::Hinge, axis()?)],
    };
    let absent = Element::default();
    let [limit, dynamics] = ["limit", "dynamics"].map(|tag| element.child(tag).unwrap_or(&absent));
    let limits = match [bound(limit, "lower")?, bound(limit, "upper")?] {
        _ if kind == "continuous" => None,
        [None, None] => None,
        [lower, upper] => Some([lower, upper].map(|bound| bound.unwrap_or(0.0))),
    };
    // Reversed limits are how PyBullet's models say that there are none.
    let usable = limits.filter(|[lower, upper]| lower <= upper && matches!(kind, "revolute" | "prismatic"));
    if usable != limits {
        description.warnings.push(element.warning("its limits are reversed or do not suit its type, so it has none"));
    }
    // Exporters write an effort of 0 where none was given.
    let effort = bound(limit, "effort")?.filter(|&effort| effort > 0.0).unwrap_or(f32::INFINITY);
    let [damping, friction] = [dynamics.not_negative("damping")?, dynamics.not_negative("friction")?];

    let first = description.joints.len();
    for (suffix, kind, axis) in freedoms {
        let name = format!("{name}{suffix}");
        let joint = Joint { limits: usable, ..Joint::new(kind, DVec3::ZERO) };
        let joint = joint.damping(damping.unwrap_or(0.0) as f32).friction(friction.unwrap_or(0.0) as f32);
        if kind.has_one_freedom() {
            description.actuators.push(Actuator {
                name: name.clone(),
                joint: description.joints.len(),
                gain: 1.0,
                bias: 0.0,
                stiffness: 0.0,
                damping: 0.0,
                control_range: UNLIMITED,
                effort_range: [-effort, effort],
            });
        }
        description.joints.push(TreeJoint { name, anchor: DVec3::ZERO, axis, reference: 0.0, joint });
    }
    Ok(Mount::Jointed((first..description.joints.len()).collect()))
}

/// A limit, which unlike other numbers may be infinite.
fn bound(limit: &Element, key: &str) -> Result<Option<f32>> {
    match limit.get(key).and_then(|text| text.trim().parse::<f32>().ok()) {
        Some(bound) if bound.is_infinite() => Ok(Some(bound)),
        _ => Ok(limit.number(key)?.map(|bound| bound as f32)),
    }
}

/// Adds the gear of a joint's `<mimic>`, once all the joints are there.
pub(super) fn read_mimic(element: &Element, description: &mut Description) -> Result<()> {
    let index_of = |name: &str| description.joints.iter().position(|joint| joint.name == name);
    // A fixed joint has no index, and its mimic has nothing to move.
    let Some((mimic, follower)) = element.child("mimic").zip(index_of(element.needed("name")?)) else { return Ok(()) };
    let name = mimic.needed("joint")?;
    let driver = index_of(name).ok_or_else(|| mimic.error(format_args!("no joint that moves is named `{name}`")))?;
    let (ratio, offset) = (mimic.number_or("multiplier", 1.0)? as f32, mimic.number_or("offset", 0.0)? as f32);
    description.gears.push(ModelGear { follower, driver, ratio, offset });
    Ok(())
}
