use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::values::{Numbers, Whole, look_up, name_of, presence};
use crate::model::{Error, Form, Origin, Recipe, Result, Shape, check_within};
use crate::scene::import::{self, Soup};

/// One struct for every type, because a tagged enum would lose the place of a mistake inside it.
#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a shape: an object with a `type`")]
pub(super) struct ShapeEntry {
    r#type: Kind,
    radius: Option<f32>,
    half_height: Option<f32>,
    half_extents: Option<Numbers<f32, 3>>,
    points: Option<Box<[Numbers<f32, 3>]>>,
    vertices: Option<Box<[Numbers<f32, 3>]>>,
    triangles: Option<Box<[Numbers<Whole, 3>]>>,
    children: Option<Box<[ChildEntry]>>,
    file: Option<Box<str>>,
    scale: Option<Box<Scale>>,
    units: Option<Box<str>>,
    up: Option<Box<str>>,
}

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a child: an object with a `shape`")]
struct ChildEntry {
    shape: ShapeEntry,
    position: Option<Numbers<f32, 3>>,
    rotation: Option<Numbers<f32, 4>>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a number, or one for each of the three axes")]
enum Scale {
    Even(f64),
    ByAxis([f64; 3]),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
enum Kind {
    #[default]
    Sphere,
    Box,
    Plane,
    Capsule,
    Cylinder,
    Hull,
    Mesh,
    Compound,
}

const KINDS: [(&str, Kind); 8] = [
    ("sphere", Kind::Sphere),
    ("box", Kind::Box),
    ("plane", Kind::Plane),
    ("capsule", Kind::Capsule),
    ("cylinder", Kind::Cylinder),
    ("hull", Kind::Hull),
    ("mesh", Kind::Mesh),
    ("compound", Kind::Compound),
];

/// In metres.
pub(in crate::scene) const UNITS: [(&str, f64); 7] =
    [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("um", 1e-6), ("km", 1000.0), ("in", 0.0254), ("ft", 0.3048)];

/// Each turns a file's up into +y, and mirrors nothing.
const UPS: [(&str, DMat3); 3] = [
    ("x", DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z)),
    ("y", DMat3::IDENTITY),
    ("z", DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y)),
];

/// Checked as it is read, so that an unknown shape is refused for its type and not for its keys.
impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = || KINDS.map(|(name, _)| name).join("`, `");
        look_up("", &name, &KINDS).map_err(|_| format!("`{name}` is not a shape; expected one of `{}`", known()))
    }
}

/// Makes the shapes of one file. Entries that are alike share one, so it is read and prepared once.
pub(super) struct Workshop<'a> {
    /// What paths are relative to.
    folder: &'a Path,
    made: HashMap<Vec<u8>, Shape>,
}

impl<'a> Workshop<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, made: HashMap::new() }
    }

    pub fn make(&mut self, entry: &ShapeEntry) -> Result<Shape> {
        entry.check_keys()?;
        let size = |size: Option<f32>| size.unwrap_or_default();
        match entry.r#type {
            Kind::Sphere => Ok(Shape::sphere(size(entry.radius))),
            Kind::Box => Ok(Shape::cuboid(entry.half_extents.map_or([0.0; 3], |half| half.0))),
            Kind::Plane => Ok(Shape::plane()),
            Kind::Capsule => Ok(Shape::capsule(size(entry.half_height), size(entry.radius))),
            Kind::Cylinder => Ok(Shape::cylinder(size(entry.half_height), size(entry.radius))),
            Kind::Hull | Kind::Mesh | Kind::Compound => {
                let key = serde_json::to_vec(entry).map_err(|error| Error::invalid("type", error.to_string()))?;
                let shape = self.made.get(&key).cloned().map_or_else(|| self.make_custom(entry), Ok)?;
                Ok(self.made.entry(key).or_insert(shape).clone())
            }
        }
    }

    fn make_custom(&mut self, entry: &ShapeEntry) -> Result<Shape> {
        if let Some(children) = &entry.children {
            let child = |(index, child): (usize, &ChildEntry)| {
                let shape =
                    self.make(&child.shape).map_err(|error| error.within(format_args!("children[{index}].shape")))?;
                let rotation = child.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
                Ok((shape, child.position.map_or([0.0; 3], |position| position.0), rotation))
            };
            return children.iter().enumerate().map(child).collect::<Result<Vec<_>>>().map(Shape::compound);
        }
        let (matrix, path) = (entry.transform()?, entry.file.as_deref().map(|file| self.locate(file)));
        let soup = path.as_deref().map_or_else(|| entry.own_soup(), import::read)?.transformed(matrix, DVec3::ZERO);
        let origin = path.map(|path| Origin { path, is_scaled: entry.scale.is_some() || entry.units.is_some() });
        Ok(Shape::custom(soup.into_recipe(entry.r#type == Kind::Hull), origin))
    }

    /// A scene may have been written on Windows.
    pub fn locate(&self, file: &str) -> PathBuf {
        Some(self.folder.join(file))
            .filter(|path| path.exists())
            .unwrap_or_else(|| self.folder.join(file.replace('\\', "/")))
    }
}

impl ShapeEntry {
    /// For a sphere whose size is given elsewhere.
    pub fn allow_no_radius(&mut self) {
        self.radius = self.radius.or((self.r#type == Kind::Sphere).then_some(0.5));
    }

    fn check_keys(&self) -> Result<()> {
        let transforms = ["scale", "units", "up"];
        let (needed, optional): (&[&str], &[&str]) = match self.r#type {
            Kind::Sphere => (&["radius"], &[]),
            Kind::Box => (&["half_extents"], &[]),
            Kind::Plane => (&[], &[]),
            Kind::Capsule | Kind::Cylinder => (&["radius", "half_height"], &[]),
            Kind::Hull | Kind::Mesh if self.file.is_some() => (&["file"], &transforms),
            Kind::Hull => (&["points"], &transforms),
            Kind::Mesh => (&["vertices", "triangles"], &transforms),
            Kind::Compound => (&["children"], &[]),
        };
        let keys = presence!(
            self: radius, half_height, half_extents, points, vertices, triangles, children, file, scale, units, up
        );
        let name = || name_of(self.r#type, &KINDS).unwrap_or_default();
        if let Some((key, _)) = keys.iter().find(|(key, is_given)| !is_given && needed.contains(key)) {
            let otherwise = if optional.is_empty() { "" } else { ", or a `file`" };
            return Err(Error::invalid(*key, format!("a {} needs this key{otherwise}", name())));
        }
        if let Some((key, _)) =
            keys.iter().find(|(key, is_given)| *is_given && !needed.contains(key) && !optional.contains(key))
        {
            let source = if needed == ["file"] { " from a `file`" } else { "" };
            return Err(Error::invalid(*key, format!("has no meaning for a {}{source}", name())));
        }
        Ok(())
    }

    fn own_soup(&self) -> Result<Soup> {
        let vertices = self.points.iter().chain(&self.vertices).flatten().map(|vertex| Vec3::from(vertex.0).as_dvec3());
        let triangle = |corners: &Numbers<Whole, 3>| {
            let [a, b, c] = corners.0.map(|corner| corner.narrow("triangles (an index is out of range)"));
            Ok([a?, b?, c?])
        };
        Ok(Soup {
            vertices: vertices.collect(),
            triangles: self.triangles.iter().flatten().map(triangle).collect::<Result<_>>()?,
        })
    }

    /// It is scaled along its own axes, and then stood up.
    fn transform(&self) -> Result<DMat3> {
        let scale = match self.scale.as_deref() {
            None => [1.0; 3],
            Some(Scale::Even(scale)) => [*scale; 3],
            Some(Scale::ByAxis(scale)) => *scale,
        };
        scale.iter().try_for_each(|scale| check_within("scale (its size)", scale.abs(), 1e-9..=1e9))?;
        let unit = self.units.as_deref().map_or(Ok(1.0), |name| look_up("units", name, &UNITS))?;
        let up =
            self.up.as_deref().map_or(Ok(DMat3::IDENTITY), |name| look_up("up", name.trim_start_matches('+'), &UPS))?;
        Ok(up * DMat3::from_diagonal(DVec3::from(scale) * unit))
    }
}

/// What came from a file is written out, so that the scene stands alone.
impl From<&Shape> for ShapeEntry {
    fn from(shape: &Shape) -> Self {
        let of = |kind: Kind| Self { r#type: kind, ..Self::default() };
        let round = |kind: Kind, half_height: f32, radius: f32| Self {
            half_height: Some(half_height),
            radius: Some(radius),
            ..of(kind)
        };
        let list = |points: &[Vec3]| Some(points.iter().map(|point| Numbers(point.to_array())).collect());
        let recipe = match shape.0 {
            Form::Sphere { radius } => return Self { radius: Some(radius), ..of(Kind::Sphere) },
            Form::Box { half_extents } => {
                return Self { half_extents: Some(Numbers(half_extents.into())), ..of(Kind::Box) };
            }
            Form::Plane => return of(Kind::Plane),
            Form::Capsule { half_height, radius } => return round(Kind::Capsule, half_height, radius),
            Form::Cylinder { half_height, radius } => return round(Kind::Cylinder, half_height, radius),
            Form::Custom(ref custom) => &custom.recipe,
        };
        let child = |(shape, position, rotation): &(Shape, Vec3, Quat)| ChildEntry {
            shape: shape.into(),
            position: Some(Numbers(position.to_array())),
            rotation: (*rotation != Quat::IDENTITY).then_some(Numbers(rotation.to_array())),
        };
        match recipe {
            Recipe::Hull(points) => Self { points: list(points), ..of(Kind::Hull) },
            Recipe::Mesh(mesh) => {
                let triangles =
                    mesh.triangles.iter().map(|corners| Numbers(corners.map(|corner| Whole(corner.into()))));
                Self { vertices: list(&mesh.vertices), triangles: Some(triangles.collect()), ..of(Kind::Mesh) }
            }
            Recipe::Compound(children) => {
                Self { children: Some(children.iter().map(child).collect()), ..of(Kind::Compound) }
            }
        }
    }
}
