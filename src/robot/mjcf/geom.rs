//! Geoms, which give a body its shape and, by default, its mass.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::Reader;
use super::compiler::z_along;
use crate::model::{Result, Shape, check_within};
use crate::robot::description::{Geom, MAX_GEOMS, color_of};
use crate::robot::mass::Mass;
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

const TYPES: [&str; 8] = ["sphere", "capsule", "cylinder", "box", "ellipsoid", "mesh", "plane", "hfield"];
const ELLIPSOID_POINTS: u32 = 256;

impl Reader {
    /// The geom's `contype` and `conaffinity`.
    fn contact_bits(&self, element: &Element) -> Result<[u32; 2]> {
        let bits = |key| element.number_or(key, 1.0).map(|bits| bits as i64 as u32);
        Ok(if self.is_enabled("contact")? { [bits("contype")?, bits("conaffinity")?] } else { [0; 2] })
    }

    pub(super) fn collides(&self, element: &Element) -> Result<bool> {
        let is_paired = element.get("name").is_some_and(|name| self.paired_geoms.contains(name));
        Ok(is_paired || self.contact_bits(element)? != [0; 2])
    }

    pub(super) fn has_mass(&self, element: &Element) -> Result<bool> {
        let [first, last] = self.compiler.inertia_groups;
        let amount = element.number("mass")?.or(element.number("density")?);
        Ok(amount != Some(0.0) && (first..=last).contains(&element.number_or("group", 0.0)?))
    }

    /// Reads a geom that has its defaults. It is in `frame`, and both results are in the body's frame.
    pub(super) fn read_geom(&mut self, element: &Element, frame: Pose) -> Result<(Geom, Mass)> {
        let kind = element.choice("type", &TYPES)?;
        if kind != "mesh" && element.get("mesh").is_some() {
            return Err(element.error(format_args!("fitting a {kind} to a mesh is not supported; add type=\"mesh\"")));
        }
        let (mut size, mut pose) = (DVec3::from(element.padded("size", [0.0; 3])?), self.compiler.pose(element)?);
        if let Some(ends) = element.numbers::<6>("fromto")? {
            let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
            pose = Pose { position: from.midpoint(to), rotation: z_along(element.unit("fromto", from - to)?) };
            let half = from.distance(to) / 2.0;
            size =
                if matches!(kind, "box" | "ellipsoid") { DVec3::new(size.x, size.x, half) } else { size.with_y(half) };
        }
        let (shape, volume) = self.shape_of(element, kind, size)?;
        let is_along_y = matches!(kind, "capsule" | "cylinder" | "plane" | "hfield");
        let pose = frame * pose * if is_along_y { Pose::Y_TO_Z } else { Pose::default() };
        let density = match element.not_negative("mass")? {
            Some(mass) if volume.mass > 0.0 => mass / volume.mass,
            _ => element.not_negative("density")?.unwrap_or(1000.0),
        };

        self.geom_count += 1;
        check_within("the number of geoms", self.geom_count, 0..=MAX_GEOMS)?;
        self.geoms.add(element, self.geom_count)?;
        let [contype, conaffinity] = self.contact_bits(element)?;
        let of_material = element.get("material").and_then(|name| self.assets.colors.get(name)).copied();
        let geom = Geom {
            id: self.geom_count,
            shape,
            pose,
            contype,
            conaffinity,
            friction: element.padded("friction", [1.0])?[0] as f32,
            is_frictionless: element.number("condim")? == Some(1.0),
            color: element.numbers("rgba")?.map(color_of).or(of_material),
        };
        Ok((geom, volume.scaled(density).placed(pose)))
    }

    /// The shape, and its mass at a density of 1.
    fn shape_of(&mut self, element: &Element, kind: &str, size: DVec3) -> Result<(Shape, Mass)> {
        let [radius, half_height, _] = size.as_vec3().to_array();
        let shape = match kind {
            "mesh" => return self.assets.mesh(element),
            "hfield" => return Ok((self.assets.height_field(element)?, Mass::NONE)),
            "plane" => return Ok((Shape::plane(), Mass::NONE)),
            "capsule" => Shape::capsule(half_height, radius),
            "cylinder" => Shape::cylinder(half_height, radius),
            "box" => Shape::cuboid(size.as_vec3()),
            "ellipsoid" => Shape::hull((0..ELLIPSOID_POINTS).map(|index| (on_unit_sphere(index) * size).as_vec3())),
            _ => Shape::sphere(radius),
        };
        let mass = Mass::of_shape(&shape)
            .map_err(|error| element.error(format_args!("`size` does not suit a {kind}: {error}")))?;
        Ok((shape, if kind == "ellipsoid" { mass_of_ellipsoid(size.abs()) } else { mass }))
    }
}

/// A point of a Fibonacci lattice, which covers the sphere evenly.
fn on_unit_sphere(index: u32) -> DVec3 {
    let z = 1.0 - 2.0 * f64::from(index) / f64::from(ELLIPSOID_POINTS - 1);
    let (sine, cosine) = (f64::from(index) * TAU * 0.5 * (3.0 - 5_f64.sqrt())).sin_cos();
    (DVec3::new(cosine, sine, 0.0) * (1.0 - z * z).sqrt()).with_z(z)
}

fn mass_of_ellipsoid(radii: DVec3) -> Mass {
    let DVec3 { x, y, z } = radii * radii / 5.0;
    Mass::of_entries(1.0, [y + z, z + x, x + y, 0.0, 0.0, 0.0]).scaled(4.0 / 3.0 * PI * radii.element_product())
}
