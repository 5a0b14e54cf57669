//! What the tests of the force models share.

use std::f32::consts::PI;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, ContactModel, Settings, Shape};

use crate::support::*;

pub const YOUNG_MODULUS: f32 = 1e8;
pub const DENSITY: f32 = 2600.0;
/// E* of two bodies.
pub const MODULUS: f32 = YOUNG_MODULUS / (2.0 * (1.0 - 0.3 * 0.3));

pub fn soft(body: Body) -> Body {
    body.elasticity(YOUNG_MODULUS, 0.3).density(DENSITY).restitution(0.2)
}

pub fn bead(radius: f32, position: impl Into<DVec3>) -> Body {
    soft(Body::dynamic(Shape::sphere(radius)).at(position))
}

pub fn floor() -> Body {
    soft(Body::fixed(Shape::plane()))
}

pub fn model(model: ContactModel, change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::for_model(model);
    change(&mut settings);
    settings
}

pub fn hertz(dt: f64, gravity: Vec3) -> Settings {
    model(ContactModel::Hertz, |settings| (settings.dt, settings.gravity) = (dt, gravity))
}

pub const DOWN: Vec3 = Vec3::new(0.0, -G, 0.0);

/// Each with a step of 1/60 s, for beads with a radius of 5 cm.
pub fn every_model(gravity: Vec3) -> [Settings; 3] {
    [(ContactModel::Constraint, 4), (ContactModel::Penalty, 32), (ContactModel::Hertz, 64)].map(|(kind, substeps)| {
        model(kind, |settings| (settings.gravity, settings.substeps, settings.sleep) = (gravity, Some(substeps), false))
    })
}

pub fn mass(radius: f32) -> f32 {
    4.0 / 3.0 * PI * radius.powi(3) * DENSITY
}

/// Of a sphere that bears this many newtons on a flat wall.
pub fn hertz_sink(radius: f32, load: f32) -> f32 {
    (0.75 * load / (MODULUS * radius.sqrt())).powf(2.0 / 3.0)
}

/// Two spheres in a row along z.
pub fn pellet(radius: f32) -> Shape {
    Shape::compound([-0.6, 0.6].map(|z| (Shape::sphere(radius), [0.0, 0.0, z * radius], Quat::IDENTITY)))
}

/// Runs the bodies straight through, and again with little room, reads and a snapshot on the way. Returns the first run.
pub fn assert_repeats(backend: &Backend, settings: Settings, bodies: Vec<Body>, steps: usize) -> Run {
    let mut straight = Run::new(backend, settings.clone(), bodies.clone());
    straight.after(steps);

    let mut cramped = settings;
    cramped.contact_capacity = Some(1);
    let mut broken = Run::new(backend, cramped, bodies);
    broken.world = reloaded(&mut broken.world, backend);
    (0..6).for_each(|_| _ = broken.after(steps / 12 + 1));
    broken.world = reloaded(&mut broken.world, backend);
    broken.after(steps - 6 * (steps / 12 + 1));
    assert_eq!(broken.world.state_hash().unwrap(), straight.world.state_hash().unwrap());
    straight
}
