//! Makes bodies in bulk.

use rockfall::{Body, BodyType, Error, Result, Shape};

use crate::{Row, Rows};

/// In the order of `BODY_TYPES` in Python's `_records.py`.
pub const BODY_TYPES: [BodyType; 3] = [BodyType::Dynamic, BodyType::Static, BodyType::Kinematic];

fn setter_of(key: &str) -> Result<fn(Body, Row) -> Body> {
    Ok(match key {
        "position" => |body, row| body.at(row.point()),
        "rotation" => |body, row| body.rotation(row.rotation()),
        "velocity" => |body, row| body.velocity(row.vector()),
        "angular_velocity" => |body, row| body.angular_velocity(row.vector()),
        "density" => |body, row| body.density(row.number()),
        "mass" => |body, row| body.mass(row.number()),
        "friction" => |body, row| body.friction(row.number()),
        "rolling_friction" => |body, row| body.rolling_friction(row.number()),
        "restitution" => |body, row| body.restitution(row.number()),
        "color" => |body, row| body.color((row.vector() * 255.0).round().as_u8vec3().into()),
        "world" => |body, row| body.world(row.integer()),
        "tag" => |body, row| body.tag((row.0[0] as u64) << 32 | row.0[1] as u64),
        "sphere" => |body, row| body.shape(Shape::sphere(row.number())),
        "box" => |body, row| body.shape(Shape::cuboid(row.vector())),
        "capsule" => |body, row| body.shape(Shape::capsule(row.number(), row.after(1).number())),
        "cylinder" => |body, row| body.shape(Shape::cylinder(row.number(), row.after(1).number())),
        other => return Err(Error::invalid(other, "cannot differ from row to row")),
    })
}

/// Copies of a body, which each column changes from row to row.
pub fn bodies_like(template: &Body, count: usize, columns: &[(String, Rows)]) -> Result<impl Iterator<Item = Body>> {
    let setters = columns.iter().map(|(key, rows)| Ok((setter_of(key)?, rows))).collect::<Result<Vec<_>>>()?;
    Ok((0..count).map(move |row| setters.iter().fold(template.clone(), |body, (set, rows)| set(body, rows.row(row)))))
}
