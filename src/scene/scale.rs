//! A shape at another size.

use crate::model::geometry::Mesh;
use crate::model::{Form, Recipe, Shape};

/// About its own origin. A hull, a mesh or a compound has to be prepared anew.
pub(super) fn scaled(shape: &Shape, factor: f32) -> Shape {
    let recipe = match &shape.0 {
        Form::Sphere { radius } => return Shape::sphere(radius * factor),
        Form::Box { half_extents } => return Shape::cuboid(half_extents * factor),
        Form::Capsule { half_height, radius } => return Shape::capsule(half_height * factor, radius * factor),
        Form::Cylinder { half_height, radius } => return Shape::cylinder(half_height * factor, radius * factor),
        Form::Custom(custom) if factor != 1.0 => &custom.recipe,
        Form::Custom(_) | Form::Plane => return shape.clone(),
    };
    match recipe {
        Recipe::Hull(points) => Shape::hull(points.iter().map(|point| point * factor)),
        Recipe::Mesh(Mesh { vertices, triangles }) => {
            Shape::mesh(vertices.iter().map(|vertex| vertex * factor), triangles.iter().copied())
        }
        Recipe::Compound(children) => Shape::compound(
            children.iter().map(|(child, position, rotation)| (scaled(child, factor), position * factor, *rotation)),
        ),
    }
}
