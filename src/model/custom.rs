//! Hulls, meshes and compounds. Each is cooked (validated and converted to the solver's form) on first use, and the
//! result is cached.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

use super::check::{MAX_DISTANCE, SIZES};
use super::geometry::{CompositeBuilder, CookedShape, Geometry, Hull, Mesh, PrincipalFrame, is_far};
use super::{Error, Result, Shape, compound};

const MAX_NESTING: u32 = 16;

/// A hull, a mesh or a compound, with its cached geometry.
pub(crate) struct Custom {
    definition: Definition,
    /// Where the description's origin lies in the shape's frame. It is 0 unless `f32` would be too coarse for the
    /// shape.
    pub offset: DVec3,
    pub source_file: Option<SourceFile>,
    /// How deeply compounds are nested in this shape.
    depth: u32,
    has_mesh: bool,
    /// The cooked geometry with meshes as surfaces, and with meshes as solids. An error is kept as its place and its
    /// problem.
    cooked: [OnceLock<Result<Arc<Geometry>, [String; 2]>>; 2],
    /// The geometry of a surface that was centred, moved back into the user's frame.
    uncentred: OnceLock<Arc<Geometry>>,
    /// The solid about the last centre of mass and principal axes that a body gave it.
    reframed: Mutex<Option<Arc<Geometry>>>,
    /// A mesh's repaired triangles, if they are closed.
    closed: OnceLock<Option<Mesh>>,
}

enum Definition {
    Given(ShapeDesc),
    /// A linear transform of a shape that was given. Its own description is made only on demand.
    Transformed {
        original: Arc<Custom>,
        matrix: DMat3,
        desc: OnceLock<ShapeDesc>,
    },
}

/// The file that a shape came from.
#[derive(Clone)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    /// Whether the user gave a scale or units for the file.
    pub is_scaled: bool,
}

/// A hull, a mesh or a compound as the user described it.
#[derive(Clone, PartialEq)]
pub(crate) enum ShapeDesc {
    Hull(Vec<Vec3>),
    Mesh(Mesh),
    Compound(Vec<(Shape, Vec3, Quat)>),
}

impl ShapeDesc {
    /// Applies a linear map, which for a compound must be a uniform scale. A mirror would flip the triangles' winding,
    /// so they are reversed.
    fn transformed(&self, matrix: DMat3) -> Self {
        let image = |point: &Vec3| (matrix * point.as_dvec3()).as_vec3();
        match self {
            Self::Hull(points) => Self::Hull(points.iter().map(image).collect()),
            Self::Mesh(mesh) => {
                let mut triangles = mesh.triangles.clone();
                triangles.iter_mut().filter(|_| matrix.determinant() < 0.0).for_each(|corners| corners.reverse());
                Self::Mesh(Mesh { vertices: mesh.vertices.iter().map(image).collect(), triangles })
            }
            Self::Compound(children) => {
                let child = |(shape, position, rotation): &(Shape, Vec3, Quat)| {
                    (shape.scaled(matrix.x_axis.x as f32), image(position), *rotation)
                };
                Self::Compound(children.iter().map(child).collect())
            }
        }
    }
}

impl Custom {
    pub fn new(desc: ShapeDesc, offset: DVec3, source_file: Option<SourceFile>) -> Self {
        let children = if let ShapeDesc::Compound(children) = &desc { &children[..] } else { &[] };
        let nested = || children.iter().filter_map(|(shape, ..)| shape.as_custom());
        let depth = nested().map(|child| child.depth + 1).max().unwrap_or(0);
        let has_mesh = matches!(desc, ShapeDesc::Mesh(_)) || nested().any(|child| child.has_mesh);
        let (cooked, uncentred, reframed, closed) = Default::default();
        Self {
            definition: Definition::Given(desc),
            offset,
            source_file,
            depth,
            has_mesh,
            cooked,
            uncentred,
            reframed,
            closed,
        }
    }

    /// A mesh, or with no triangles a hull. One that is far from its origin is centred before it is rounded to `f32`.
    pub fn of_points(points: Vec<DVec3>, triangles: Option<Vec<[u32; 3]>>, source_file: Option<SourceFile>) -> Self {
        let grow = |[low, high]: [DVec3; 2], point: &DVec3| [low.min(*point), high.max(*point)];
        let [low, high] = match &triangles {
            Some(list) => list
                .iter()
                .flatten()
                .filter_map(|&corner| points.get(corner as usize))
                .fold([DVec3::MAX, DVec3::MIN], grow),
            None => points.iter().fold([DVec3::MAX, DVec3::MIN], grow),
        };
        // A power of two makes the subtraction exact.
        let (middle, size) = (low.midpoint(high), low.distance(high));
        let unit = (size.log2().floor() - 3.0).exp2();
        let offset = Some((middle / unit).round() * unit).filter(|offset| offset.is_finite() && is_far(middle, size));
        let offset = offset.unwrap_or_default();
        let vertices = Vec::from_iter(points.into_iter().map(|point| (point - offset).as_vec3()));
        match triangles {
            Some(triangles) => Self::new(ShapeDesc::Mesh(Mesh { vertices, triangles }), offset, source_file),
            None => Self::new(ShapeDesc::Hull(vertices), offset, source_file),
        }
    }

    /// This shape under a linear map. The two share the work of cooking.
    pub(super) fn transformed(self: &Arc<Self>, matrix: DMat3, source_file: Option<SourceFile>) -> Self {
        let offset = matrix * self.offset;
        let (original, matrix) = match &self.definition {
            Definition::Given(_) => (self.clone(), matrix),
            Definition::Transformed { original, matrix: earlier, .. } => (original.clone(), matrix * *earlier),
        };
        let (desc, cooked, uncentred, reframed, closed) = Default::default();
        Self {
            definition: Definition::Transformed { original, matrix, desc },
            offset,
            source_file,
            cooked,
            uncentred,
            reframed,
            closed,
            ..**self
        }
    }

    pub fn desc(&self) -> &ShapeDesc {
        match &self.definition {
            Definition::Given(desc) => desc,
            Definition::Transformed { original, matrix, desc } => {
                desc.get_or_init(|| original.desc().transformed(*matrix))
            }
        }
    }

    /// The shape that this one is a transform of, or else itself. It tells everything but the size, without building a
    /// description.
    pub fn original(&self) -> &Self {
        if let Definition::Transformed { original, .. } = &self.definition { original } else { self }
    }

    pub fn closed_mesh(&self) -> Option<&Mesh> {
        let ShapeDesc::Mesh(mesh) = self.desc() else { return None };
        self.closed.get_or_init(|| mesh.closed()).as_ref()
    }

    pub(super) fn geometry(&self, as_solid: bool) -> Result<Arc<Geometry>> {
        let as_solid = as_solid && self.has_mesh;
        let cooked = self.cooked[usize::from(as_solid)].get_or_init(|| match self.cook(as_solid) {
            Ok(geometry) => Ok(Arc::new(geometry)),
            Err(Error::Invalid { place, problem }) => Err([place, problem]),
            Err(other) => Err(["type".into(), other.to_string()]),
        });
        cooked.clone().map_err(|[place, problem]| match &self.source_file {
            Some(SourceFile { path, .. }) => Error::invalid("file", format!("{}: {place}: {problem}", path.display())),
            None => Error::invalid(place, problem),
        })
    }

    /// The geometry as a surface whose solver frame is the user's, so that it spins about the user's origin.
    pub(super) fn about_origin(&self) -> Result<Arc<Geometry>> {
        let geometry = self.geometry(false)?;
        if geometry.properties.volume.is_finite() || geometry.frame.centre == DVec3::ZERO {
            return Ok(geometry);
        }
        let mut builder = CompositeBuilder::default();
        if self.uncentred.get().is_none() {
            builder.add(&geometry.into(), DVec3::ZERO, DQuat::IDENTITY)?;
        }
        Ok(self.uncentred.get_or_init(|| Arc::new(builder.assemble(None))).clone())
    }

    /// Copies of a body share the result of `reframe`.
    pub(super) fn reframed(&self, frame: PrincipalFrame, reframe: impl FnOnce() -> Arc<Geometry>) -> Arc<Geometry> {
        let mut last = self.reframed.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|geometry| geometry.frame != frame);
        last.get_or_insert_with(reframe).clone()
    }

    fn cook(&self, as_solid: bool) -> Result<Geometry> {
        if !self.offset.abs().cmple(DVec3::splat(MAX_DISTANCE)).all() {
            let place = if self.has_mesh { "vertices" } else { "points" };
            let problem = format!(
                "they lie around {:.0}, past ±{MAX_DISTANCE:e} m; bring them nearer with an `offset`",
                self.offset
            );
            return Err(Error::invalid(place, problem));
        }
        let mut geometry = self.cook_from_original(as_solid).map_or_else(|| self.cook_from_desc(as_solid), Ok)?;
        geometry.frame.centre += self.offset;
        Ok(geometry)
    }

    /// Transforms the original's cooked geometry. Returns `None` for a surface, which gains nothing by that, and if
    /// either shape is past a limit.
    fn cook_from_original(&self, as_solid: bool) -> Option<Geometry> {
        let Definition::Transformed { original, matrix, .. } = &self.definition else { return None };
        let cooked = CookedShape::from((as_solid || !self.has_mesh).then(|| original.geometry(as_solid))?.ok()?);
        let mut geometry = cooked.transformed(*matrix).ok()?;
        geometry.frame.centre += *matrix * (cooked.frame().centre - original.offset);
        let reach = geometry.frame.centre.length() + f64::from(geometry.properties.radius);
        (reach <= MAX_DISTANCE && geometry.properties.width >= 10.0 * SIZES.start()).then_some(geometry)
    }

    fn cook_from_desc(&self, as_solid: bool) -> Result<Geometry> {
        match self.desc() {
            ShapeDesc::Hull(points) => Hull::around(points).map(Geometry::of_hull),
            ShapeDesc::Mesh(mesh) if as_solid => mesh.solid(),
            ShapeDesc::Mesh(mesh) => Ok(CompositeBuilder::from(mesh.cleaned()?).assemble(None)),
            ShapeDesc::Compound(_) if self.depth > MAX_NESTING => {
                Err(Error::invalid("children", format!("compounds may be nested {MAX_NESTING} deep at most")))
            }
            ShapeDesc::Compound(children) => compound::assemble(children, as_solid),
        }
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.offset == other.offset && self.desc() == other.desc())
    }
}

impl std::fmt::Debug for Custom {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.original().desc() {
            ShapeDesc::Hull(points) => write!(formatter, "hull of {} points", points.len()),
            ShapeDesc::Mesh(mesh) => write!(formatter, "mesh of {} triangles", mesh.triangles.len()),
            ShapeDesc::Compound(children) => write!(formatter, "compound of {} shapes", children.len()),
        }
    }
}
