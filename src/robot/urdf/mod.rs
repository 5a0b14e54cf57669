//! Reads URDF, the Unified Robot Description Format of ROS.
//!
//! The urdf-rs crate is not used, since it passes over what it does not know and its errors give no line.

mod joint;
mod link;

use std::collections::HashMap;
use std::path::Path;

use glam::{DQuat, DVec3, DVec4, EulerRot};

use super::description::{Description, Link, MAX_LINKS, Mount, WORLD};
use super::pose::Pose;
use super::xml::{Element, Vocabulary, unsupported};
use crate::model::{Result, check_within};
use link::LinkReader;

const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        ("robot", "name version", "link joint"),
        ("link", "name type", "inertial collision contact"),
        ("inertial", "", "origin mass inertia"),
        ("origin", "xyz rpy quat_xyzw", ""),
        ("mass lateral_friction", "value", ""),
        ("inertia", "ixx iyy izz ixy ixz iyz", ""),
        ("collision", "name", "origin geometry"),
        ("geometry", "name", "box cylinder capsule sphere mesh plane"),
        ("box", "size", ""),
        ("cylinder capsule sphere", "radius length", ""),
        ("mesh", "filename scale", ""),
        ("plane", "normal", ""),
        ("contact", "", "lateral_friction"),
        ("joint", "name type dont_collapse", "origin parent child axis limit dynamics mimic"),
        ("parent child", "link", ""),
        ("axis", "xyz", ""),
        ("limit", "lower upper effort velocity=0", ""),
        ("dynamics", "damping friction", ""),
        ("mimic", "joint multiplier offset", ""),
    ],
    cosmetic: "visual material calibration",
};

pub(super) fn read(root: &Element, folder: &Path) -> Result<Description> {
    if let Some(element) = root.children.iter().find(|child| child.tag.starts_with("xacro:")) {
        return Err(element.error("this is a xacro file; expand it with xacro first"));
    }
    let mut description = Description {
        name: root.get("name").unwrap_or_default().into(),
        links: vec![Link::new("world", WORLD, Pose::default(), Mount::Welded)],
        warnings: unsupported(root, &VOCABULARY),
        ..Description::default()
    };
    let (mut reader, mut joints) = (LinkReader::new(root, folder)?, Vec::new());
    let mut indices = HashMap::new();
    for (element, joint) in in_tree_order(root)? {
        let name = element.needed("name")?;
        let mut link = Link::new(name, WORLD, Pose::default(), Mount::Free);
        if let Some(joint) = joint {
            link.parent = indices[end_of(joint, "parent")?];
            link.pose = origin_of(joint)?;
            link.mount = joint::read(joint, &mut description)?;
            joints.push(joint);
        }
        reader.fill(&mut link, element, &mut description.warnings)?;
        if joint.is_none() && name == "world" {
            link.mount = Mount::Fixed;
        }
        indices.insert(name, description.links.len());
        description.links.push(link);
    }
    joints.into_iter().try_for_each(|joint| joint::read_mimic(joint, &mut description))?;
    fix_massless_root(&mut description);
    description.inputs = reader.hulls.inputs;
    Ok(description)
}

/// A root with no mass cannot float, and it is how PyBullet's models ask for a fixed base.
fn fix_massless_root(description: &mut Description) {
    let (links, root) = (&mut description.links, WORLD + 1);
    let mut is_in_root = vec![false; links.len()];
    for (index, link) in links.iter().enumerate().skip(root) {
        is_in_root[index] = index == root || (link.mount == Mount::Welded && is_in_root[link.parent]);
    }
    if links.iter().zip(is_in_root).all(|(link, is_in_root)| !is_in_root || link.mass.mass == 0.0) {
        links[root].mount = Mount::Fixed;
    }
}

fn end_of<'a>(joint: &'a Element, end: &str) -> Result<&'a str> {
    joint.needed_child(end)?.needed("link")
}

/// Each link with the joint to its parent, depth first from the root, and siblings in the order of their joints.
fn in_tree_order(root: &Element) -> Result<Vec<(&Element, Option<&Element>)>> {
    let (links, _) = (by_name(root, "link")?, by_name(root, "joint")?);
    check_within("the number of links", links.len(), 1..=MAX_LINKS)?;
    let (mut children, mut parents) = (HashMap::<&str, Vec<_>>::new(), HashMap::new());
    for joint in root.all("joint") {
        let [parent, child] = [end_of(joint, "parent")?, end_of(joint, "child")?];
        if let Some(name) = [parent, child].into_iter().find(|name| !links.contains_key(name)) {
            return Err(joint.error(format_args!("no link is named `{name}`")));
        }
        if parents.insert(child, joint).is_some() {
            return Err(joint.error(format_args!("`{child}` has a parent already, and URDF cannot describe a loop")));
        }
        children.entry(parent).or_default().push((links[child], Some(joint)));
    }
    let name_of = |link: &'_ Element| link.get("name").unwrap_or_default().to_owned();
    let mut roots = root.all("link").filter(|link| !parents.contains_key(name_of(link).as_str()));
    let (mut stack, mut order) = (Vec::from_iter(roots.next().map(|link| (link, None))), Vec::new());
    if let Some(second) = roots.next() {
        return Err(second.error(format_args!("no joint leads to this link or to `{}`", name_of(stack[0].0))));
    }
    while let Some((link, joint)) = stack.pop() {
        order.push((link, joint));
        stack.extend(children.remove(name_of(link).as_str()).into_iter().flatten().rev());
    }
    match root.all("link").find(|link| children.contains_key(name_of(link).as_str())) {
        Some(link) => Err(link.error("the joints above this link form a cycle")),
        None => Ok(order),
    }
}

fn by_name<'a>(root: &'a Element, tag: &'a str) -> Result<HashMap<&'a str, &'a Element>> {
    let mut named = HashMap::new();
    for element in root.all(tag) {
        if let Some(first) = named.insert(element.needed("name")?, element) {
            return Err(element.error(format_args!("the {tag} on {} has the same name", first.place())));
        }
    }
    Ok(named)
}

/// The pose in an element's `<origin>`. Roll, pitch and yaw are about the fixed x, y and z axes, in that order.
fn origin_of(element: &Element) -> Result<Pose> {
    let Some(origin) = element.child("origin") else { return Ok(Pose::default()) };
    let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
    let rotation = match origin.numbers("quat_xyzw")? {
        Some(quaternion) => {
            let unit = DVec4::from(quaternion).try_normalize();
            DQuat::from_vec4(unit.ok_or_else(|| origin.error("`quat_xyzw` cannot be zero"))?)
        }
        None => DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
    };
    Ok(Pose { position: origin.vector_or("xyz", DVec3::ZERO)?, rotation })
}
