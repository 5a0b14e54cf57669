//! The body that one row of a table describes.

use std::collections::{HashMap, HashSet};
use std::f32::consts::PI;

use glam::Quat;

use super::body::BodyEntry;
use super::material::Materials;
use super::options::Color;
use super::shape::ShapeCache;
use super::values::Named;
use crate::model::{Body, Error, Result, Shape, ShapeKind, check_within};
use crate::scene::table::{Field, Row};

/// A size within this fraction of the entry's is the entry's. ParaView writes five digits.
const SAME_SIZE: f32 = 1e-4;

/// Makes a body from each row, and caches the materials and the shapes that rows share.
pub(super) struct BodyMaker<'a, 'b> {
    entry: BodyEntry,
    /// The material for each type.
    types: Option<HashMap<String, String>>,
    shape_cache: &'a mut ShapeCache<'b>,
    materials: &'a Materials,
    /// The entry's own body.
    plain: Body,
    by_material: HashMap<String, Body>,
    /// Scaled shapes, by the bits of the scale.
    shapes: HashMap<u32, Shape>,
    /// The first row's time, which all rows must have.
    time: Option<String>,
    /// The types that selected no material.
    pub unused_types: HashSet<String>,
}

impl<'a, 'b> BodyMaker<'a, 'b> {
    pub fn new(
        entry: BodyEntry,
        types: Option<Named<String>>,
        shape_cache: &'a mut ShapeCache<'b>,
        materials: &'a Materials,
    ) -> Result<Self> {
        let (plain, types) = (entry.to_body(shape_cache, materials)?, types.map(|types| types.0.into_iter().collect()));
        let (by_material, shapes, time, unused_types) = Default::default();
        Ok(Self { entry, types, shape_cache, materials, plain, by_material, shapes, time, unused_types })
    }

    pub fn body(&mut self, row: &Row) -> Result<Body> {
        self.check_time(row)?;
        let mut body = match (row.text(Field::Material), row.text(Field::Type)) {
            (Some(material), _) => self.made_of(material)?,
            (None, Some(kind)) => self.of_type(kind)?,
            (None, None) => self.plain.clone(),
        };
        let kind = row.numbers().iter().find(|(field, _)| *field == Field::Kind).map(|&(_, kind)| kind);
        kind.map_or(Ok(()), |kind| self.check_kind(kind))?;
        let mut rotation = body.rotation.to_array();
        for &(field, precise) in row.numbers() {
            let value = precise as f32;
            match field {
                Field::Position(axis) => body.position[axis] = precise,
                Field::Velocity(axis) => body.velocity[axis] = value,
                Field::AngularVelocity(axis) => body.angular_velocity[axis] = value,
                Field::Rotation(axis) => rotation[axis] = value,
                Field::Radius if kind.is_some() => body.shape = self.with_volume_of_sphere(value)?,
                Field::Radius => body.shape = with_radius(&body.shape, value)?,
                Field::Diameter => body.shape = with_radius(&body.shape, 0.5 * value)?,
                Field::Scale => body.shape = self.at_scale(value)?,
                Field::Density => body = body.density(value),
                Field::Friction => body.friction = value,
                Field::Restitution => body.restitution = value,
                Field::Mass
                | Field::Material
                | Field::Type
                | Field::Kind
                | Field::Time
                | Field::Name
                | Field::Color => {}
            }
        }
        // Other programs write a mass and a density side by side, and the mass is what their solver used.
        let mass = row.numbers().iter().find(|(field, _)| *field == Field::Mass);
        body.mass = mass.map(|&(_, mass)| mass as f32).or(body.mass);
        body.rotation = Quat::from_array(rotation);
        body.color = row.text(Field::Color).map(|hex| Color::Hex(hex.into()).to_bytes()).transpose()?.or(body.color);
        let body = body.with_inertia_scaled_from(&self.plain);
        body.validate().map(|()| body)
    }

    fn check_time(&mut self, row: &Row) -> Result<()> {
        match row.text(Field::Time).map(|time| (time, self.time.get_or_insert_with(|| time.into()))) {
            Some((time, first)) if time != first => Err(Error::invalid(
                "time",
                format!("`{time}` follows `{first}`, and a table holds the bodies at one time"),
            )),
            _ => Ok(()),
        }
    }

    fn check_kind(&self, kind: f64) -> Result<()> {
        if kind == f64::from(self.plain.cooked().properties.kind) {
            return Ok(());
        }
        let advice = "export each shape to a table of its own, or leave the column out with `columns`";
        Err(Error::invalid("kind", format!("shape {kind} is not the entry's {}; {advice}", self.plain.shape.0)))
    }

    /// The body for a row's type, whose material comes from `types`, or else is the one of that name. A bare number
    /// keeps the entry's material, unless some material is named by a number.
    fn of_type(&mut self, kind: &str) -> Result<Body> {
        let number = kind.parse::<f64>().ok();
        let name = number.map_or(kind.into(), |number| number.to_string());
        if let Some(types) = &self.types {
            let missing = || Error::invalid("types", format!("it has no material for type `{name}`"));
            return self.made_of(&types.get(&name).or(types.get(kind)).ok_or_else(missing)?.clone());
        }
        if number.is_some() && !self.materials.has_numbers() {
            self.unused_types.insert(name);
            return Ok(self.plain.clone());
        }
        self.made_of(&name)
    }

    /// The entry's shape, scaled to the volume of a sphere of this radius. That is what `radius` means in Rockfall's
    /// VTK files.
    fn with_volume_of_sphere(&mut self, radius: f32) -> Result<Shape> {
        if matches!(self.plain.shape.0, ShapeKind::Sphere { .. }) {
            return Ok(Shape::sphere(radius));
        }
        let scale = radius / (0.75 / PI * self.plain.cooked().properties.volume).cbrt();
        self.at_scale(if (scale - 1.0).abs() < SAME_SIZE { 1.0 } else { scale })
    }

    fn made_of(&mut self, material: &str) -> Result<Body> {
        if !self.by_material.contains_key(material) {
            self.entry.material = Some(self.materials.spelling_of(material).into());
            self.by_material.insert(material.into(), self.entry.to_body(self.shape_cache, self.materials)?);
        }
        Ok(self.by_material[material].clone())
    }

    fn at_scale(&mut self, scale: f32) -> Result<Shape> {
        check_within("shape (its scale)", scale, 1e-9..=1e9)?;
        let make = || self.plain.shape.scaled(scale);
        if self.plain.shape.as_custom().is_none() {
            return Ok(make());
        }
        Ok(self.shapes.entry(scale.to_bits()).or_insert_with(make).clone())
    }
}

fn with_radius(shape: &Shape, radius: f32) -> Result<Shape> {
    match shape.0 {
        ShapeKind::Sphere { .. } => Ok(Shape::sphere(radius)),
        ShapeKind::Capsule { half_height, .. } => Ok(Shape::capsule(half_height, radius)),
        ShapeKind::Cylinder { half_height, .. } => Ok(Shape::cylinder(half_height, radius)),
        ref other => Err(Error::invalid("shape", format!("a {other} has no radius; size it with a `scale` column"))),
    }
}
