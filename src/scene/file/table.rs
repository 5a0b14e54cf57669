//! A body entry's `table`: one body for each row.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::Quat;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::body::BodyEntry;
use super::material::Materials;
use super::options::Color;
use super::shape::{UNITS, Workshop};
use super::values::{Named, look_up};
use crate::model::{Body, Error, Form, MAX_BODIES, Result, Shape, check_within};
use crate::scene::scale::scaled;
use crate::scene::table::{Dialect, Field, Mark, Row, Table};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    file: String,
    units: Option<String>,
    decimal: Option<String>,
    #[serde(default)]
    columns: Named<Option<String>>,
}

/// A path stands for an object with that `file`.
#[derive(Default)]
pub(super) struct TableEntry(Keys);

impl<'de> Deserialize<'de> for TableEntry {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for TableEntry {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("the path of a CSV file, or an object with a `file`")
    }

    fn visit_str<E>(self, file: &str) -> Result<Self, E> {
        Ok(Self(Keys { file: file.into(), ..self.0 }))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        Keys::deserialize(MapAccessDeserializer::new(map)).map(Self)
    }
}

/// Where a table's bodies came from.
pub(super) struct Rows {
    pub path: PathBuf,
    /// For each body.
    pub lines: Vec<u32>,
    /// Each with the index of its body in the scene.
    pub names: Vec<(usize, String)>,
}

/// Makes bodies from rows. What many rows share is made once.
struct Press<'a, 'b> {
    entry: BodyEntry,
    workshop: &'a mut Workshop<'b>,
    materials: &'a Materials,
    /// The entry's own body.
    plain: Body,
    by_material: HashMap<String, Body>,
    /// By the bits of the scale.
    shapes: HashMap<u32, Shape>,
}

impl TableEntry {
    /// `entry` gives whatever a row does not.
    pub fn expand(
        self,
        mut entry: BodyEntry,
        bodies: &mut Vec<Body>,
        workshop: &mut Workshop,
        materials: &Materials,
    ) -> Result<Rows> {
        let path = workshop.locate(&self.0.file);
        let in_table = |error: Error| Error::invalid("table", format!("{}: {error}", path.display()));
        let table = Table::read(&path, &self.dialect().map_err(|error| error.within("table"))?).map_err(in_table)?;
        if let Some(line) = table.line_past(MAX_BODIES - bodies.len()) {
            let problem = format!("this body takes the scene past the limit of {MAX_BODIES}");
            return Err(in_table(Error::invalid(format!("line {line}"), problem)));
        }
        if table.has(Field::Radius) || table.has(Field::Diameter) {
            entry.shape.allow_no_radius();
        }
        let plain = entry.to_body(workshop, materials)?;
        let mut press =
            Press { entry, workshop, materials, plain, by_material: HashMap::new(), shapes: HashMap::new() };
        let (mut lines, mut names) = (Vec::new(), Vec::new());
        for row in table.rows() {
            let row = row.map_err(in_table)?;
            names.extend(row.text(Field::Name).map(|name| (bodies.len(), name.into())));
            lines.push(row.line() as u32);
            bodies.push(press.body(&row).map_err(|error| in_table(row.place(error)))?);
        }
        if lines.is_empty() {
            return Err(in_table(Error::invalid("no bodies", "there is no row under the headings")));
        }
        Ok(Rows { path, lines, names })
    }

    fn dialect(self) -> Result<Dialect> {
        let Keys { units, decimal, columns, .. } = self.0;
        Ok(Dialect {
            length: units.map(|name| look_up("units", &name, &UNITS)).transpose()?,
            decimal: decimal
                .map(|mark| look_up("decimal", &mark, &[(".", Mark::Point), (",", Mark::Comma)]))
                .transpose()?,
            aliases: columns.0,
        })
    }
}

impl Press<'_, '_> {
    fn body(&mut self, row: &Row) -> Result<Body> {
        let mut body = row.text(Field::Material).map_or(Ok(self.plain.clone()), |name| self.made_of(name))?;
        let mut rotation = body.rotation.to_array();
        for &(field, precise) in row.numbers() {
            let value = precise as f32;
            match field {
                Field::Position(axis) => body.position[axis] = precise,
                Field::Velocity(axis) => body.velocity[axis] = value,
                Field::Spin(axis) => body.angular_velocity[axis] = value,
                Field::Rotation(axis) => rotation[axis] = value,
                Field::Radius => body.shape = with_radius(&body.shape, value)?,
                Field::Diameter => body.shape = with_radius(&body.shape, 0.5 * value)?,
                Field::Scale => body.shape = self.at_scale(value)?,
                Field::Density => body = body.density(value),
                Field::Friction => body.friction = value,
                Field::Restitution => body.restitution = value,
                Field::Mass | Field::Material | Field::Name | Field::Color => {}
            }
        }
        // Other programs write a mass and a density side by side, and the mass is what their solver used.
        let mass = row.numbers().iter().find(|(field, _)| *field == Field::Mass);
        body.mass = mass.map(|&(_, mass)| mass as f32).or(body.mass);
        body.rotation = Quat::from_array(rotation);
        body.color = row.text(Field::Color).map(|hex| Color::Hex(hex.into()).to_bytes()).transpose()?.or(body.color);
        body.validate().map(|()| body)
    }

    fn made_of(&mut self, material: &str) -> Result<Body> {
        if !self.by_material.contains_key(material) {
            self.entry.material = Some(self.materials.spelling_of(material).into());
            self.by_material.insert(material.into(), self.entry.to_body(self.workshop, self.materials)?);
        }
        Ok(self.by_material[material].clone())
    }

    fn at_scale(&mut self, scale: f32) -> Result<Shape> {
        check_within("shape (its scale)", scale, 1e-9..=1e9)?;
        let make = || scaled(&self.plain.shape, scale);
        if self.plain.shape.as_custom().is_none() {
            return Ok(make());
        }
        Ok(self.shapes.entry(scale.to_bits()).or_insert_with(make).clone())
    }
}

fn with_radius(shape: &Shape, radius: f32) -> Result<Shape> {
    match shape.0 {
        Form::Sphere { .. } => Ok(Shape::sphere(radius)),
        Form::Capsule { half_height, .. } => Ok(Shape::capsule(half_height, radius)),
        Form::Cylinder { half_height, .. } => Ok(Shape::cylinder(half_height, radius)),
        ref other => Err(Error::invalid("shape", format!("a {other} has no radius; size it with a `scale` column"))),
    }
}
