//! Builds shapes from a scene file's entries, and caches them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat, DVec3, DVec4, Quat, Vec3};

use super::{ChildEntry, Kind, LENGTHS, Scale, ShapeEntry, UPS};
use crate::import::{self, Soup};
use crate::model::{Error, Result, Shape, SourceFile, check_within};
use crate::scene::file::values::{LenientU64, Numbers, look_up};

/// The shapes of one scene file. Equal entries share a shape, so that it is read and cooked once.
pub(in crate::scene::file) struct ShapeCache<'a> {
    /// The folder that paths are relative to.
    folder: &'a Path,
    made: HashMap<Vec<u8>, Shape>,
    /// The first hull or mesh that was made from each source, with its transform. Entries that differ only in their
    /// transform are derived from it.
    originals: Option<HashMap<Vec<u8>, (Shape, DMat3)>>,
    /// The files that have been read.
    pub inputs: Vec<PathBuf>,
}

impl<'a> ShapeCache<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, made: HashMap::new(), originals: Some(HashMap::new()), inputs: Vec::new() }
    }

    /// Stops deriving shapes from one another. A snapshot has only an emitter's own description to cook its shape from,
    /// and must get the same result.
    pub fn stop_sharing(&mut self) {
        self.originals = None;
        self.made.clear();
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
            Kind::Hull | Kind::Mesh | Kind::Compound | Kind::HeightField => {
                let key = key_of(entry)?;
                let shape = self.made.get(&key).cloned().map_or_else(|| self.make_custom(entry), Ok)?;
                Ok(self.made.entry(key).or_insert(shape).clone())
            }
        }
    }

    fn make_custom(&mut self, entry: &ShapeEntry) -> Result<Shape> {
        if let Some((heights, spacing)) = entry.heights.as_deref().zip(entry.spacing) {
            return Shape::height_field(heights, spacing.0);
        }
        if let Some(children) = &entry.children {
            let child = |(index, child)| {
                self.make_child(child).map_err(|error| error.within(format_args!("children[{index}].shape")))
            };
            return children.iter().enumerate().map(child).collect::<Result<Vec<_>>>().map(Shape::compound);
        }
        let (matrix, path) = (entry.transform()?, entry.file.as_deref().map(|file| self.locate(file)));
        let source_file =
            path.map(|path| SourceFile { path, is_scaled: entry.scale.is_some() || entry.units.is_some() });
        let key =
            key_of(&(entry.r#type, &entry.file, &entry.points, &entry.vertices, &entry.triangles, &entry.offset))?;
        if let Some((original, its_matrix)) = self.originals.as_ref().and_then(|originals| originals.get(&key)) {
            return Ok(original.transformed(matrix * its_matrix.inverse(), source_file));
        }
        let offset = entry.offset.as_deref().map_or(DVec3::ZERO, |offset| offset.0.into());
        let mut soup =
            source_file.as_ref().map_or_else(|| entry.own_soup(), |source_file| import::read(&source_file.path))?;
        self.inputs.append(&mut soup.buffers);
        let shape = soup.transformed(matrix, matrix * offset).into_shape(entry.r#type == Kind::Hull, source_file);
        if let Some(originals) = &mut self.originals {
            originals.insert(key, (shape.clone(), matrix));
        }
        Ok(shape)
    }

    /// A mesh in map coordinates may be brought back by its position, which then needs all its digits.
    fn make_child(&mut self, child: &ChildEntry) -> Result<(Shape, Vec3, Quat)> {
        let shape = self.make(&child.shape)?;
        let position = child.position.map_or(DVec3::ZERO, |position| position.0.into());
        let rotation = child.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        if position != DVec3::ZERO && shape.as_custom().is_some_and(|custom| custom.offset != DVec3::ZERO) {
            let turn = DQuat::from_vec4(DVec4::from(rotation.as_dquat()).normalize_or(DVec4::W));
            return Ok((shape.shifted(turn.conjugate() * position), Vec3::ZERO, rotation));
        }
        Ok((shape, position.as_vec3(), rotation))
    }

    /// Resolves a path and records it as an input. Backslashes are accepted, since a scene may have been written on
    /// Windows.
    pub fn locate(&mut self, file: &str) -> PathBuf {
        let plain = Some(self.folder.join(file)).filter(|path| crate::files::exists(path));
        self.inputs.push_mut(plain.unwrap_or_else(|| self.folder.join(file.replace('\\', "/")))).clone()
    }
}

fn key_of(entry: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(entry).map_err(|error| Error::invalid("type", error.to_string()))
}

impl ShapeEntry {
    fn own_soup(&self) -> Result<Soup> {
        let vertices = self.points.iter().chain(&self.vertices).flatten().map(|vertex| DVec3::from(vertex.0));
        let triangle = |corners: &Numbers<LenientU64, 3>| {
            let [a, b, c] = corners.0.map(|corner| corner.narrow("triangles (an index is out of range)"));
            Ok([a?, b?, c?])
        };
        Ok(Soup {
            vertices: vertices.collect(),
            triangles: self.triangles.iter().flatten().map(triangle).collect::<Result<_>>()?,
            ..Soup::default()
        })
    }

    /// The entry's linear map: it scales along the file's own axes, and then turns the up axis to +y.
    fn transform(&self) -> Result<DMat3> {
        let scale = match self.scale.as_deref() {
            None => [1.0; 3],
            Some(Scale::Even(scale)) => [*scale; 3],
            Some(Scale::ByAxis(scale)) => *scale,
        };
        scale.iter().try_for_each(|scale| check_within("scale (its size)", scale.abs(), 1e-9..=1e9))?;
        let unit = self.units.as_deref().map_or(Ok(1.0), |name| look_up("units", name, &LENGTHS))?;
        let up =
            self.up.as_deref().map_or(Ok(DMat3::IDENTITY), |name| look_up("up", name.trim_start_matches('+'), &UPS))?;
        Ok(up * DMat3::from_diagonal(DVec3::from(scale) * unit))
    }
}
