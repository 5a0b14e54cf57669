//! Depths and normals against parry3d, on both back ends.

use glam::{DVec3, Vec3};
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;

use super::{Random, Rig, device, state_of};
use crate::cpu;
use crate::layout::{Contact, State};
use crate::model::{Body, Settings, Shape};

const TRIALS: usize = 1500;

fn parry(body: &Body, origin: DVec3) -> (Pose, SharedShape) {
    let vector = |v: Vec3| Vector::from_array(v.to_array());
    let shape = match body.shape {
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Box { half_extents } => SharedShape::cuboid(half_extents.x, half_extents.y, half_extents.z),
        Shape::Plane => SharedShape::halfspace(Vector::Y),
    };
    (
        Pose::from_parts(vector((body.position - origin).as_vec3()), Rotation::from_array(body.rotation.to_array())),
        shape,
    )
}

/// The signed distance, and the normal from a to b.
fn oracle(a: &Body, b: &Body) -> (f32, Vec3) {
    // parry 0.31 gives the wrong distance when the half-space comes second.
    if b.shape == Shape::Plane {
        let (distance, normal) = oracle(b, a);
        return (distance, -normal);
    }
    let ((pose_a, shape_a), (pose_b, shape_b)) = (parry(a, a.position), parry(b, a.position));
    let contact = parry3d::query::contact(&pose_a, &*shape_a, &pose_b, &*shape_b, 100.0).unwrap().unwrap();
    (contact.dist, Vec3::from_array(contact.normal1.to_array()))
}

/// How far a body extends from its centre along a direction.
fn reach(body: &Body, direction: Vec3) -> f32 {
    match body.shape {
        Shape::Sphere { radius } => radius,
        Shape::Box { half_extents } => (body.rotation.inverse() * direction).abs().dot(half_extents),
        Shape::Plane => f32::INFINITY,
    }
}

/// Pairs in worlds of their own, from well apart to 10 cm deep.
fn random_pairs() -> (Vec<Body>, State) {
    let mut random = Random::new(11);
    let mut bodies = Vec::new();
    for trial in 0..TRIALS {
        let a = Body::dynamic(random.shape(0.5)).rotation(random.rotation());
        let b = if trial % 8 == 0 { Body::fixed(Shape::plane()) } else { Body::dynamic(random.shape(0.5)) };
        let b = b.rotation(random.rotation()).at(random.vector(1.0).normalize() * 3.0);
        let (distance, normal) = oracle(&a, &b);
        let position = b.position - (normal * (distance - random.between(-0.1, 0.05))).as_dvec3();
        bodies.extend([a, b.at(position)]);
    }
    let mut state = state_of(&bodies);
    state.bodies.iter_mut().for_each(|body| body.world = body.id / 2);
    (bodies, state)
}

fn assert_agrees_with_parry(bodies: &[Body], state: &State) {
    let mut by_count = [0; 5];
    for trial in 0..TRIALS as u32 {
        let contact = state.contacts.iter().find(|contact| contact.a / 2 == trial && contact.count > 0);
        let [a, b] = contact.map_or([2 * trial as usize, 2 * trial as usize + 1], Contact::bodies);
        let (distance, normal) = oracle(&bodies[a], &bodies[b]);
        let separation =
            contact.and_then(|contact| contact.points().iter().map(|point| point.separation).reduce(f32::min));
        if distance > -0.002 {
            assert!(
                separation.is_none_or(|separation| separation > -0.004),
                "trial {trial}: {separation:?} at {distance}"
            );
            continue;
        }
        let (contact, separation) = (contact.expect("an overlap has a contact"), separation.unwrap());
        assert!((separation - distance).abs() < 0.003, "trial {trial}: {separation} instead of {distance}");
        // Another normal will do if it is as short a way out, within the tolerance for ties.
        let gap = || {
            let offset = (bodies[b].position - bodies[a].position).as_vec3();
            offset.dot(contact.normal) - reach(&bodies[a], contact.normal) - reach(&bodies[b], contact.normal)
        };
        assert!(
            contact.normal.dot(normal) > 0.997 || gap() > distance - 0.003,
            "trial {trial}: {} at {distance}",
            gap()
        );
        by_count[contact.count] += 1;
    }
    assert!(by_count.iter().sum::<usize>() > TRIALS / 2);
    assert!(by_count[1..].iter().all(|&count| count > 0), "{by_count:?}");
}

#[test]
fn depths_and_normals_agree_with_parry() {
    let settings = Settings { gravity: Vec3::ZERO, ..Settings::default() };
    let (bodies, mut state) = random_pairs();
    assert_agrees_with_parry(&bodies, &Rig::new(&device(), &state, &settings).run(1));
    cpu::step(&mut state, &settings);
    assert_agrees_with_parry(&bodies, &state);
}
