//! Edits bodies in bulk, with a value for each or one for all.

use rockfall::{BodyHandle, BodyType, Error, Result};

use crate::stand_ins::StandIns;
use crate::{Row, Rows, in_row};

type Edit = fn(&mut rockfall::World, BodyHandle, Row) -> Result<()>;

fn edit_named(name: &str) -> Result<Edit> {
    Ok(match name {
        "pose" => |world, body, row| world.set_pose(body, row.point(), row.after(3).rotation()),
        "target" => |world, body, row| world.set_target(body, row.point(), row.after(3).rotation()),
        "velocity" => |world, body, row| world.set_velocity(body, row.vector()),
        "angular_velocity" => |world, body, row| world.set_angular_velocity(body, row.vector()),
        "surface_velocity" => |world, body, row| world.set_surface_velocity(body, row.vector()),
        "mass" => |world, body, row| world.set_mass(body, row.number()),
        "inertia" => |world, body, row| world.set_inertia(body, row.vector()),
        "friction" => |world, body, row| world.set_friction(body, row.number()),
        "restitution" => |world, body, row| world.set_restitution(body, row.number()),
        "gravity_scale" => |world, body, row| world.set_gravity_scale(body, row.number()),
        "linear_damping" => |world, body, row| world.set_linear_damping(body, row.number()),
        "angular_damping" => |world, body, row| world.set_angular_damping(body, row.number()),
        "layers" => |world, body, row| world.set_layers(body, row.integer(), row.after(1).integer()),
        "force" => |world, body, row| world.apply_force(body, row.vector()),
        "force_at" => |world, body, row| world.apply_force_at(body, row.vector(), row.after(3).point()),
        "impulse" => |world, body, row| world.apply_impulse(body, row.vector()),
        "impulse_at" => |world, body, row| world.apply_impulse_at(body, row.vector(), row.after(3).point()),
        "torque" => |world, body, row| world.apply_torque(body, row.vector()),
        "angular_impulse" => |world, body, row| world.apply_angular_impulse(body, row.vector()),
        "walk" => |world, body, row| world.walk(body, row.vector()),
        other => return Err(Error::invalid(other, "is no edit")),
    })
}

/// Applies the named edits and gives the bodies a type, or fails and changes nothing. Any edits of mass and inertia
/// must come first.
pub fn edit_all(
    world: &mut rockfall::World,
    bodies: &[BodyHandle],
    body_type: Option<BodyType>,
    edits: &[(String, Rows)],
) -> Result<()> {
    let mass_edits = edits.iter().take_while(|(name, _)| ["mass", "inertia"].contains(&name.as_str())).count();
    let pushes = edits.iter().any(|(name, _)| ["force", "impulse", "torque"].iter().any(|own| name.contains(own)));
    let edits = edits.iter().map(|(name, rows)| Ok((edit_named(name)?, rows))).collect::<Result<Vec<_>>>()?;
    let can_fail_midway = bodies.len() * edits.len() + usize::from(body_type.is_some()) > 1;
    if can_fail_midway {
        let mut stand_ins = StandIns::new(world.settings())?;
        for (row, &body) in bodies.iter().enumerate() {
            let stand_in = stand_ins.of(body_type.unwrap_or(world.body_type(body)?), world.character(body).is_ok());
            if pushes {
                stand_ins.copy_mass(stand_in, world, body)?;
            }
            let mut tries = edits.iter().map(|(edit, rows)| edit(&mut stand_ins.world, stand_in, rows.row(row)));
            tries.try_for_each(|tried| tried).map_err(in_row(row))?;
        }
    }
    let apply = |world: &mut rockfall::World, edits: &[(Edit, &Rows)]| {
        let mut all = edits.iter().flat_map(|edit| bodies.iter().enumerate().map(move |own| (edit, own)));
        all.try_for_each(|((edit, rows), (row, &body))| edit(world, body, rows.row(row)).map_err(in_row(row)))
    };
    // Whether a body can take a mass or a type depends on its shape, which a stand-in lacks. So those go first,
    // and are undone if any fails.
    let (of_mass, others) = edits.split_at(mass_edits);
    let changed = if of_mass.is_empty() { &[] } else { bodies };
    let kept = changed.iter().map(|&body| Ok((world.mass(body)?, world.inertia(body)?)));
    let kept = kept.collect::<Result<Vec<_>>>()?;
    let outcome = apply(world, of_mass).and_then(|()| body_type.map_or(Ok(()), |own| world.set_type(bodies, own)));
    if outcome.is_ok() {
        return apply(world, others);
    }
    for (&body, (mass, inertia)) in changed.iter().zip(kept) {
        if (world.mass(body)?, world.inertia(body)?.moments) != (mass, inertia.moments) {
            world.set_mass(body, mass).and_then(|()| world.set_inertia(body, inertia.moments))?;
        }
    }
    outcome
}
