use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};

use super::check::{MAX_DISTANCE, MAX_SOLIDS, SIZES, check_rotation, check_vector, check_within};
use super::geometry::{Geometry, Hull, Measures, Mesh, Pieces, Prepared};
use super::{Error, Result};
use crate::{BOX, CAPSULE, CYLINDER, PLANE, SPHERE};

/// Stands in for a plane's size: larger than any other body, so the other one sets the tolerances.
const PLANE_SIZE: f32 = 1e9;
const DEEPEST_NESTING: u32 = 16;

/// What a body collides as, in the body's own frame. It is checked when the body is inserted.
///
/// A clone is cheap, and shares the work of preparing a hull, a mesh or a compound. A world stores equal shapes once.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub(crate) Form);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Sphere { radius: f32 },
    Box { half_extents: Vec3 },
    Plane,
    Capsule { half_height: f32, radius: f32 },
    Cylinder { half_height: f32, radius: f32 },
    Custom(Arc<Custom>),
}

/// A shape that takes work to prepare, which is done once.
pub(crate) struct Custom {
    pub recipe: Recipe,
    pub origin: Option<Origin>,
    /// Of compounds within compounds.
    depth: u32,
    has_mesh: bool,
    /// With its meshes as surfaces, and as solids. An error is kept as its place and its problem.
    prepared: [OnceLock<Result<Arc<Geometry>, [String; 2]>>; 2],
}

/// The file that a shape came from.
pub(crate) struct Origin {
    pub path: PathBuf,
    /// Whether the user said what its numbers mean.
    pub is_scaled: bool,
}

#[derive(PartialEq)]
pub(crate) enum Recipe {
    Hull(Vec<Vec3>),
    Mesh(Mesh),
    Compound(Vec<(Shape, Vec3, Quat)>),
}

impl Shape {
    /// A solid ball.
    pub fn sphere(radius: f32) -> Self {
        Self(Form::Sphere { radius })
    }

    /// A solid box that reaches `half_extents` from its centre along each axis.
    pub fn cuboid(half_extents: impl Into<Vec3>) -> Self {
        Self(Form::Box { half_extents: half_extents.into() })
    }

    /// Everything below the body's own y = 0. A plane cannot be dynamic.
    pub fn plane() -> Self {
        Self(Form::Plane)
    }

    /// A rod along y with round ends. `half_height` leaves the ends out.
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self(Form::Capsule { half_height, radius })
    }

    /// A rod or a disc along y with flat ends. It is truly round, and so rolls smoothly.
    pub fn cylinder(half_height: f32, radius: f32) -> Self {
        Self(Form::Cylinder { half_height, radius })
    }

    /// The smallest convex solid around the points. If that has more than 256 corners, the 256 that stand out most are
    /// kept.
    pub fn hull(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self::custom(Recipe::Hull(points.into_iter().map(Into::into).collect()), None)
    }

    /// Triangles, each given by three indices of vertices. They collide on both sides, and need not be welded, closed
    /// or wound alike.
    ///
    /// A dynamic body or a sensor takes the solid that the mesh encloses, as convex parts. Finding those for a concave
    /// mesh takes up to a few seconds, and they fit it only roughly.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let vertices = vertices.into_iter().map(Into::into).collect();
        Self::custom(Recipe::Mesh(Mesh { vertices, triangles: triangles.into_iter().collect() }), None)
    }

    /// Several shapes that move as one, each with its position and its rotation. None may be a plane. Where they
    /// overlap, the mass counts twice.
    pub fn compound(children: impl IntoIterator<Item = (Self, impl Into<Vec3>, Quat)>) -> Self {
        let children = children.into_iter().map(|(shape, position, rotation)| (shape, position.into(), rotation));
        Self::custom(Recipe::Compound(children.collect()), None)
    }

    pub(crate) fn custom(recipe: Recipe, origin: Option<Origin>) -> Self {
        let children = if let Recipe::Compound(children) = &recipe { &children[..] } else { &[] };
        let nested = || children.iter().filter_map(|(shape, ..)| shape.as_custom());
        let depth = nested().map(|child| child.depth + 1).max().unwrap_or(0);
        let has_mesh = matches!(recipe, Recipe::Mesh(_)) || nested().any(|child| child.has_mesh);
        Self(Form::Custom(Arc::new(Custom { recipe, origin, depth, has_mesh, prepared: Default::default() })))
    }

    pub(crate) fn as_custom(&self) -> Option<&Arc<Custom>> {
        if let Form::Custom(custom) = &self.0 { Some(custom) } else { None }
    }

    pub(crate) fn is_plane(&self) -> bool {
        self.0 == Form::Plane
    }

    /// Checks and prepares it. With `as_solid`, a mesh stands for what it encloses.
    pub(crate) fn prepared(&self, as_solid: bool) -> Result<Prepared> {
        let size = |place: &str, size: f32| check_within(place, size, SIZES).map(|()| size);
        let (kind, half_extents) = match self.0 {
            Form::Sphere { radius } => (SPHERE, Vec3::splat(size("radius", radius)?)),
            Form::Box { half_extents } => {
                half_extents.to_array().into_iter().try_for_each(|half| check_within("half_extents", half, SIZES))?;
                (BOX, half_extents)
            }
            Form::Plane => (PLANE, Vec3::splat(PLANE_SIZE)),
            Form::Capsule { half_height, radius } => {
                check_within("half_height", half_height, 0.0..=*SIZES.end())?;
                (CAPSULE, Vec3::new(size("radius", radius)?, half_height + radius, radius))
            }
            Form::Cylinder { half_height, radius } => {
                (CYLINDER, Vec3::new(size("radius", radius)?, size("half_height", half_height)?, radius))
            }
            Form::Custom(ref custom) => return custom.geometry(as_solid).map(Prepared::from),
        };
        Ok(Prepared { measures: Measures::of_primitive(kind, half_extents), geometry: None })
    }
}

impl Custom {
    fn geometry(&self, as_solid: bool) -> Result<Arc<Geometry>> {
        let as_solid = as_solid && self.has_mesh;
        let prepared = self.prepared[usize::from(as_solid)].get_or_init(|| match self.prepare(as_solid) {
            Ok(geometry) => Ok(Arc::new(geometry)),
            Err(Error::Invalid { place, problem }) => Err([place, problem]),
            Err(other) => Err(["type".into(), other.to_string()]),
        });
        prepared.clone().map_err(|[place, problem]| match &self.origin {
            Some(Origin { path, .. }) => Error::invalid("file", format!("{}: {place}: {problem}", path.display())),
            None => Error::invalid(place, problem),
        })
    }

    fn prepare(&self, as_solid: bool) -> Result<Geometry> {
        match &self.recipe {
            Recipe::Hull(points) => Hull::around(points).map(Geometry::of_hull),
            Recipe::Mesh(mesh) if as_solid => mesh.cleaned()?.solid(),
            Recipe::Mesh(mesh) => Pieces::from(mesh.cleaned()?).assemble(),
            Recipe::Compound(_) if self.depth > DEEPEST_NESTING => {
                Err(Error::invalid("children", format!("compounds may be nested {DEEPEST_NESTING} deep at most")))
            }
            Recipe::Compound(children) => {
                check_within("children (their number)", children.len(), 0..=MAX_SOLIDS)?;
                let mut pieces = Pieces::default();
                for (index, child) in children.iter().enumerate() {
                    add_child(&mut pieces, child, as_solid)
                        .map_err(|error| error.within(format_args!("children[{index}]")))?;
                }
                pieces.assemble()
            }
        }
    }
}

fn add_child(pieces: &mut Pieces, (shape, position, rotation): &(Shape, Vec3, Quat), as_solid: bool) -> Result<()> {
    if shape.is_plane() {
        return Err(Error::invalid("shape", "a plane cannot be part of a compound; use a large box"));
    }
    check_vector("position", *position, MAX_DISTANCE)?;
    check_rotation(*rotation)?;
    let prepared = shape.prepared(as_solid).map_err(|error| error.within("shape"))?;
    pieces.add(&prepared, position.as_dvec3(), rotation.as_dquat().normalize())
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.recipe == other.recipe
    }
}

impl std::fmt::Debug for Custom {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.recipe {
            Recipe::Hull(points) => write!(formatter, "hull of {} points", points.len()),
            Recipe::Mesh(mesh) => write!(formatter, "mesh of {} triangles", mesh.triangles.len()),
            Recipe::Compound(children) => write!(formatter, "compound of {} shapes", children.len()),
        }
    }
}

impl std::fmt::Display for Form {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Sphere { .. } => formatter.write_str("sphere"),
            Self::Box { .. } => formatter.write_str("box"),
            Self::Plane => formatter.write_str("plane"),
            Self::Capsule { .. } => formatter.write_str("capsule"),
            Self::Cylinder { .. } => formatter.write_str("cylinder"),
            Self::Custom(custom) => write!(formatter, "{custom:?}"),
        }
    }
}
