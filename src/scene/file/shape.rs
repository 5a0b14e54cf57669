use serde::{Deserialize, Serialize};

use super::values::{Numbers, look_up};
use crate::model::{Error, Result, Shape};

/// One struct for every type, because a tagged enum would lose the place of a mistake inside it.
#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a shape: an object with a `type`")]
pub(super) struct ShapeEntry {
    r#type: Kind,
    radius: Option<f32>,
    half_extents: Option<Numbers<f32, 3>>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
enum Kind {
    #[default]
    Sphere,
    Box,
    Plane,
}

/// Checked as it is read, so that an unknown shape is refused for its type and not for its keys.
impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match look_up("", &name, &[("sphere", Self::Sphere), ("box", Self::Box), ("plane", Self::Plane)]) {
            Ok(kind) => Ok(kind),
            Err(_) => Err(format!("`{name}` is not a shape; expected one of `sphere`, `box`, `plane`")),
        }
    }
}

impl ShapeEntry {
    pub fn to_shape(&self) -> Result<Shape> {
        match (self.r#type, self.radius, self.half_extents) {
            (Kind::Sphere, Some(radius), None) => Ok(Shape::sphere(radius)),
            (Kind::Box, None, Some(half_extents)) => Ok(Shape::cuboid(half_extents.0)),
            (Kind::Plane, None, None) => Ok(Shape::plane()),
            (Kind::Sphere, None, _) => Err(Error::invalid("radius", "a sphere needs one")),
            (Kind::Box, _, None) => Err(Error::invalid("half_extents", "a box needs them")),
            (Kind::Box | Kind::Plane, Some(_), _) => Err(Error::invalid("radius", "only a sphere has one")),
            (Kind::Sphere | Kind::Plane, _, Some(_)) => Err(Error::invalid("half_extents", "only a box has them")),
        }
    }
}

impl From<&Shape> for ShapeEntry {
    fn from(shape: &Shape) -> Self {
        match *shape {
            Shape::Sphere { radius } => Self { r#type: Kind::Sphere, radius: Some(radius), ..Self::default() },
            Shape::Box { half_extents } => {
                Self { r#type: Kind::Box, half_extents: Some(Numbers(half_extents.into())), ..Self::default() }
            }
            Shape::Plane => Self { r#type: Kind::Plane, ..Self::default() },
        }
    }
}
