//! A scene file's shapes.

mod shape_cache;

use glam::{DMat3, DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

#[cfg(test)]
use super::schema;
use super::values::{LenientU64, Numbers, check_keys, look_up, name_of, presence};
use crate::model::{Result, Shape, ShapeDesc, ShapeKind};
use crate::scene::table::LENGTHS;
pub(super) use shape_cache::ShapeCache;

/// Rotations that take a file's up axis to +y.
const UPS: [(&str, DMat3); 3] = [
    ("x", DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z)),
    ("y", DMat3::IDENTITY),
    ("z", DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y)),
];

// One struct reads every type, because a tagged enum would lose the place of a mistake inside it.
#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a shape: an object with a `type`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "shape", extend("allOf" = needed_keys())))]
pub(super) struct ShapeEntry {
    /// A plane is solid below its own y = 0.
    #[cfg_attr(test, schemars(with = "String", extend("enum" = schema::words(&KINDS))))]
    r#type: Kind,
    /// The radius of a sphere, a capsule or a cylinder (m).
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e6)))]
    radius: Option<f32>,
    /// Half the height along y, without a capsule's ends (m).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6)))]
    half_height: Option<f32>,
    /// Half a box's size along each axis (m).
    half_extents: Option<Numbers<f32, 3>>,
    /// The points of a hull.
    points: Option<Box<[Numbers<f64, 3>]>>,
    /// The vertices of a mesh.
    vertices: Option<Box<[Numbers<f64, 3>]>>,
    /// The triangles of a mesh, as indices of vertices from 0.
    triangles: Option<Box<[Numbers<LenientU64, 3>]>>,
    /// The rows of a height field (m). Each runs along x, and they follow each other along z.
    heights: Option<Box<[Box<[f32]>]>>,
    /// The size of a height field's cells along x and along z (m).
    spacing: Option<Numbers<f32, 2>>,
    /// The shapes that make up a compound.
    children: Option<Box<[ChildEntry]>>,
    /// A hull or a mesh from STL, OBJ, glTF or GLB, relative to this file.
    file: Option<Box<str>>,
    /// Added to a hull's or a mesh's numbers first, in their own units and axes.
    offset: Option<Box<Numbers<f64, 3>>>,
    /// A number, or one for each axis. A negative one mirrors.
    scale: Option<Box<Scale>>,
    /// The units of a hull's or a mesh's numbers.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&LENGTHS))))]
    units: Option<Box<str>>,
    /// The axis of a hull or a mesh that becomes +y.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&UPS))))]
    up: Option<Box<str>>,
}

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a child: an object with a `shape`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "child"))]
struct ChildEntry {
    /// Any shape but a plane.
    shape: ShapeEntry,
    /// The position in the compound's frame (m).
    position: Option<Numbers<f64, 3>>,
    /// A quaternion [x, y, z, w], of any length.
    #[cfg_attr(test, schemars(extend("default" = [0, 0, 0, 1])))]
    rotation: Option<Numbers<f32, 4>>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a number, or one for each of the three axes")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
enum Scale {
    Even(f64),
    ByAxis([f64; 3]),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "snake_case")]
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
    HeightField,
}

const KINDS: [(&str, Kind); 9] = [
    ("sphere", Kind::Sphere),
    ("box", Kind::Box),
    ("plane", Kind::Plane),
    ("capsule", Kind::Capsule),
    ("cylinder", Kind::Cylinder),
    ("hull", Kind::Hull),
    ("mesh", Kind::Mesh),
    ("compound", Kind::Compound),
    ("height_field", Kind::HeightField),
];

/// The type is checked as it is read, so that an unknown shape is refused for its type and not for its keys.
impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = || KINDS.map(|(name, _)| name).join("`, `");
        look_up("", &name, &KINDS).map_err(|_| format!("`{name}` is not a shape; expected one of `{}`", known()))
    }
}

impl Kind {
    /// The keys that a shape needs, and those that it may have.
    fn keys(self, has_file: bool) -> (&'static [&'static str], &'static [&'static str]) {
        let transforms = &["offset", "scale", "units", "up"];
        match self {
            Self::Sphere => (&["radius"], &[]),
            Self::Box => (&["half_extents"], &[]),
            Self::Plane => (&[], &[]),
            Self::Capsule | Self::Cylinder => (&["radius", "half_height"], &[]),
            Self::Hull | Self::Mesh if has_file => (&["file"], transforms),
            Self::Hull => (&["points"], transforms),
            Self::Mesh => (&["vertices", "triangles"], transforms),
            Self::Compound => (&["children"], &[]),
            Self::HeightField => (&["heights", "spacing"], &[]),
        }
    }
}

/// A sphere may take its radius from a table or from `sizes`, and a hull or a mesh its points from a `file`.
#[cfg(test)]
fn needed_keys() -> Vec<serde_json::Value> {
    let is_fixed = |kind: Kind| kind != Kind::Sphere && kind.keys(false) == kind.keys(true);
    schema::needed_by_type(&KINDS, |kind| if is_fixed(kind) { kind.keys(false).0 } else { &[] })
}

impl ShapeEntry {
    /// Gives a sphere a placeholder radius if it has none, for when its size is given elsewhere.
    pub fn allow_no_radius(&mut self) {
        self.radius = self.radius.or((self.r#type == Kind::Sphere).then_some(0.5));
    }

    fn check_keys(&self) -> Result<()> {
        let (needed, optional) = self.r#type.keys(self.file.is_some());
        let keys = presence!(
            self: radius, half_height, half_extents, points, vertices, triangles, children, file, offset, scale,
                units, up, heights, spacing
        );
        let source = match (optional.is_empty(), &self.file) {
            (true, _) => "",
            (false, Some(_)) => " from a `file`",
            (false, None) => " with no `file`",
        };
        check_keys(&keys, needed, optional, &format!("a {}{source}", name_of(self.r#type, &KINDS).unwrap_or_default()))
    }
}

/// Geometry that came from a mesh file is written inline, so that the scene stands alone.
impl From<&Shape> for ShapeEntry {
    fn from(shape: &Shape) -> Self {
        let of = |kind: Kind| Self { r#type: kind, ..Self::default() };
        let round = |kind: Kind, half_height: f32, radius: f32| Self {
            half_height: Some(half_height),
            radius: Some(radius),
            ..of(kind)
        };
        let list = |points: &[Vec3]| Some(points.iter().map(|point| shortest(*point)).collect());
        let custom = match shape.0 {
            ShapeKind::Sphere { radius } => return Self { radius: Some(radius), ..of(Kind::Sphere) },
            ShapeKind::Box { half_extents } => {
                return Self { half_extents: Some(Numbers(half_extents.into())), ..of(Kind::Box) };
            }
            ShapeKind::Plane => return of(Kind::Plane),
            ShapeKind::Capsule { half_height, radius } => return round(Kind::Capsule, half_height, radius),
            ShapeKind::Cylinder { half_height, radius } => return round(Kind::Cylinder, half_height, radius),
            ShapeKind::Custom(ref custom) => custom,
        };
        // A compound has no `offset` key, so its children's positions carry the offset.
        let shifted = |position: Vec3| Numbers((custom.offset + position.as_dvec3()).into());
        let child = |(shape, position, rotation): &(Shape, Vec3, Quat)| ChildEntry {
            shape: shape.into(),
            position: Some(if custom.offset == DVec3::ZERO { shortest(*position) } else { shifted(*position) }),
            rotation: (*rotation != Quat::IDENTITY).then_some(Numbers(rotation.to_array())),
        };
        let offset = (custom.offset != DVec3::ZERO).then(|| Numbers(custom.offset.into()).into());
        match custom.desc() {
            ShapeDesc::Hull(points) => Self { points: list(points), offset, ..of(Kind::Hull) },
            ShapeDesc::Mesh(mesh) => {
                let triangles =
                    mesh.triangles.iter().map(|corners| Numbers(corners.map(|corner| LenientU64(corner.into()))));
                Self { vertices: list(&mesh.vertices), triangles: Some(triangles.collect()), offset, ..of(Kind::Mesh) }
            }
            ShapeDesc::Compound(children) => {
                Self { children: Some(children.iter().map(child).collect()), ..of(Kind::Compound) }
            }
        }
    }
}

/// The vector with the fewest digits that read back as the same `f32`.
fn shortest(vector: Vec3) -> Numbers<f64, 3> {
    Numbers(vector.to_array().map(|number| number.to_string().parse().unwrap_or(number.into())))
}
