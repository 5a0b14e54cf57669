//! The mass and the geometry of a URDF link.

use std::collections::HashMap;
use std::path::Path;

use glam::{DQuat, DVec3};

use super::origin_of;
use crate::model::{Result, Shape};
use crate::robot::description::{Geom, Link, color_of};
use crate::robot::mass::Mass;
use crate::robot::meshes::{Hulls, locate};
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

pub(super) struct LinkReader<'a> {
    folder: &'a Path,
    /// The colour of each named material.
    colors: HashMap<&'a str, [u8; 3]>,
    pub hulls: Hulls,
}

impl<'a> LinkReader<'a> {
    pub fn new(root: &'a Element, folder: &'a Path) -> Result<Self> {
        let in_links = root.all("link").flat_map(|link| link.all("visual")).flat_map(|visual| visual.all("material"));
        let mut colors = HashMap::new();
        for material in in_links.chain(root.all("material")) {
            colors.extend(material.get("name").zip(own_color(material)?));
        }
        Ok(Self { folder, colors, hulls: Hulls::default() })
    }

    pub fn fill(&mut self, link: &mut Link, element: &Element, warnings: &mut Vec<String>) -> Result<()> {
        link.mass = element.child("inertial").map_or(Ok(Mass::NONE), mass_of)?;
        let material = element.all("visual").find_map(|visual| visual.child("material"));
        let named = material.and_then(|material| self.colors.get(material.get("name")?).copied());
        let color = material.map(own_color).transpose()?.flatten().or(named);
        let friction = element.child("contact").and_then(|contact| contact.child("lateral_friction"));
        let friction = friction.map(|friction| friction.not_negative("value")).transpose()?.flatten();
        for collision in element.all("collision") {
            let geom = self.geom_of(collision)?;
            link.geoms.push(Geom { color, friction: friction.map_or(geom.friction, |given| given as f32), ..geom });
        }
        for visual in element.all("visual").filter(|_| element.child("collision").is_none()) {
            match self.geom_of(visual) {
                Ok(geom) => link.geoms.push(Geom { color, ..geom.visual() }),
                Err(error) => warnings.push(format!("{error}; this <visual> is not drawn")),
            }
        }
        Ok(())
    }

    fn geom_of(&mut self, element: &Element) -> Result<Geom> {
        let geometry = element.needed_child("geometry")?;
        let form = geometry.children.first().ok_or_else(|| geometry.error("needs a shape in it"))?;
        let size = |key: &str| form.number(key)?.map(|size| size as f32).ok_or_else(|| form.missing(key));
        let (shape, turn) = match form.tag.as_str() {
            "sphere" => (Shape::sphere(size("radius")?), Pose::default()),
            "cylinder" => (Shape::cylinder(size("length")? / 2.0, size("radius")?), Pose::Y_TO_Z),
            "capsule" => (Shape::capsule(size("length")? / 2.0, size("radius")?), Pose::Y_TO_Z),
            "box" => {
                let size = DVec3::from(form.numbers("size")?.ok_or_else(|| form.missing("size"))?);
                (Shape::cuboid(size.as_vec3() / 2.0), Pose::default())
            }
            "plane" => {
                let normal = form.direction_or("normal", DVec3::Z)?;
                (Shape::plane(), Pose::turn(DQuat::from_rotation_arc(DVec3::Y, normal)))
            }
            "mesh" => {
                let (filename, scale) = (form.needed("filename")?, form.vector_or("scale", DVec3::ONE)?);
                let hull = locate(filename, self.folder).and_then(|path| self.hulls.get(&path, scale));
                (hull.map_err(|error| form.error(error))?, Pose::default())
            }
            _ => return Err(form.error("is not a shape; expected box, cylinder, capsule, sphere, plane or mesh")),
        };
        shape.cooked(true).map_err(|error| form.error(error))?;
        Ok(Geom::new(shape, origin_of(element)? * turn))
    }
}

fn own_color(material: &Element) -> Result<Option<[u8; 3]>> {
    material.child("color").map(|color| color.padded("rgba", [1.0; 4]).map(color_of)).transpose()
}

fn mass_of(inertial: &Element) -> Result<Mass> {
    let mass = inertial.needed_child("mass")?;
    let mass = mass.not_negative("value")?.ok_or_else(|| mass.missing("value"))?;
    let mut entries = [0.0; 6];
    if let Some(inertia) = inertial.child("inertia").filter(|_| mass > 0.0) {
        for (entry, key) in entries.iter_mut().zip(["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]) {
            *entry = inertia.number_or(key, 0.0)?;
        }
    }
    Ok(Mass::of_entries(mass, entries).placed(origin_of(inertial)?))
}
