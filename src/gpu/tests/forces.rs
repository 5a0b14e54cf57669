//! The force models, extended friction and wall force sensors against the CPU reference.

use glam::{DVec3, Quat, Vec3};

use super::queue::with_binding_limit;
use super::reference::{TOLERANCE, assert_matches_reference, compared};
use super::{Random, RandomShape, device, random_bodies, random_bodies_of};
use crate::gpu::Device;
use crate::model::{
    Body, BodyType, Bond, ContactModel, Fluid, Liquid, MaterialPair, Motion, Periodic, Settings, Shape,
};
use crate::world::World;

/// The bodies with static and rolling friction, named materials, conveyors and locks here and there.
fn with_extended_friction(bodies: Vec<Body>, seed: u32) -> Vec<Body> {
    let mut random = Random::new(!seed);
    let vary = |body: Body| {
        let body = body.elasticity(random.between(2e4, 2e5), random.between(0.0, 0.5)).material(random.below(4) as u32);
        match random.below(8) {
            0 | 1 => body.rolling_friction(random.between(0.0, 0.3)),
            2 | 3 => body.static_friction(1.2),
            4 => body.surface_velocity([1.0, 0.0, 2.0]),
            5 => body.lock_translation([true, false, false]).lock_rotation([false, true, false]),
            _ => body,
        }
    };
    bodies.into_iter().map(vary).collect()
}

fn settings(model: ContactModel, dt: f64, substeps: u32) -> Settings {
    let material_pairs = vec![MaterialPair::new(1, 2).friction(0.05), MaterialPair::new(3, 3).restitution(0.9)];
    Settings { dt, substeps: Some(substeps), material_pairs, ..Settings::for_model(model) }
}

/// Spheres and clumps, among static geometry of every shape.
fn grains(seed: u32, count: usize) -> Vec<Body> {
    let shape = |size: f32, is_dynamic, random: &mut Random| match (is_dynamic, random.below(4)) {
        (true, 0) => Shape::compound([-0.5, 0.4].map(|x| (Shape::sphere(size), [x * size, 0.0, 0.0], Quat::IDENTITY))),
        (true, _) => Shape::sphere(size),
        (false, _) => RandomShape::any(7, size, random).shape,
    };
    with_extended_friction(random_bodies_of(seed, count, DVec3::ZERO, shape), seed)
}

#[test]
fn hertz_contact_matches_the_reference() {
    let mut world = assert_matches_reference(grains(41, 500), settings(ContactModel::Hertz, 4e-3, 2), 30);
    assert!(world.statistics().unwrap().contacts > 150);
}

/// The kinematic bodies have prescribed motions in place of their velocities.
fn with_motions(body: Body) -> Body {
    if body.body_type != BodyType::Kinematic || body.shape.is_plane() {
        return body;
    }
    let rocking = Motion::rock(0.05 * body.angular_velocity, 3.0).pivot(body.position + 0.3).stop(0.07);
    let motions = vec![Motion::oscillate(0.05 * body.velocity, 4.0).start(0.01), rocking];
    Body { velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, motions, ..body }
}

#[test]
fn cohesion_motions_and_a_fluid_in_a_periodic_cell_match_the_reference() {
    let mut random = Random::new(47);
    let vary = |body: Body| match random.below(4) {
        0 => body.adhesion_energy(300.0),
        1 => body.adhesion_energy(100.0).liquid(Liquid::new(1e-4).surface_tension(20.0).contact_angle(0.3)),
        _ => body.bond(Bond::new(2e3).young_modulus(2e4).gap(0.2).radius(0.7)),
    };
    let fits = |body: &Body| !body.shape.is_plane() || body.body_type == BodyType::Static;
    let bodies = Vec::from_iter(grains(47, 500).into_iter().filter(fits).map(with_motions).map(vary));
    let settings = Settings {
        periodic: Some(Periodic::new([true, false, true], [-4.4; 3], [4.4; 3])),
        fluid: Some(Fluid { velocity: Vec3::X, ..Fluid::new(100.0, 1.0) }),
        ..settings(ContactModel::Hertz, 4e-3, 2)
    };
    let mut world = assert_matches_reference(bodies, settings, 30);
    let contacts = world.contacts(world.bodies()).unwrap();
    assert!(contacts.iter().filter(|point| point.is_bonded).count() > 20);
    assert!(contacts.iter().filter(|point| !point.is_bonded && point.normal_force < 0.0).count() > 20);
}

#[test]
fn dynamic_walls_and_stiffening_match_the_reference() {
    let bodies = with_extended_friction(random_bodies(48, 300, DVec3::ZERO), 48);
    assert_matches_reference(bodies.clone(), settings(ContactModel::Hertz, 2e-3, 1), 15);
    let stiffening = Settings { substeps: None, max_substeps: 64, ..settings(ContactModel::Penalty, 2e-3, 1) };
    let loaded = (0..3).map(|level| Body::dynamic(Shape::sphere(0.01)).at([0.0, 0.01 + 0.02 * f64::from(level), 0.0]));
    let loaded = loaded.zip([0.01, 0.01, 1e3]).map(|(body, mass)| body.mass(mass)).chain([Body::fixed(Shape::plane())]);
    assert_eq!(assert_matches_reference(loaded.collect(), stiffening, 8).statistics().unwrap().most_substeps, 64);
}

#[test]
fn prescribed_motions_in_the_constraint_solver_match_the_reference() {
    let bodies = random_bodies(49, 300, DVec3::ZERO).into_iter().map(with_motions);
    assert_matches_reference(bodies.collect(), super::reference::undivided(), 10);
}

#[test]
fn penalty_contact_matches_the_reference() {
    let mut settings = settings(ContactModel::Penalty, 1.0 / 60.0, 1);
    let mut world =
        assert_matches_reference(with_extended_friction(random_bodies(42, 400, DVec3::ZERO), 42), settings.clone(), 15);
    assert!(world.statistics().unwrap().contacts > 50);
    (settings.stiffness, settings.damping, settings.max_penetration) = (Some(100.0), Some(5.0), Some(0.02));
    assert_matches_reference(with_extended_friction(random_bodies(43, 400, DVec3::ZERO), 43), settings, 15);
}

#[test]
fn extended_friction_in_the_constraint_solver_matches_the_reference() {
    // A nearly elastic pair would allow hundreds of rounds of impacts, each of which magnifies rounding.
    let mut settings =
        Settings { restitution_threshold: Some(1.0), ..settings(ContactModel::Constraint, 1.0 / 60.0, 4) };
    settings.material_pairs[1] = MaterialPair::new(3, 3).restitution(0.6);
    let mut bodies = with_extended_friction(random_bodies(44, 400, DVec3::ZERO), 45);
    let mut world = World::on_device(settings.clone(), Some(device())).unwrap();
    world.insert_all(bodies.clone()).unwrap();
    compared(&mut world, 15, TOLERANCE);
    // The bounces of a body that a kinematic one crushes magnify the last bit into millimetres a second, on the CPU too.
    bodies.retain(|body| body.body_type != BodyType::Kinematic);
    assert_matches_reference(bodies, settings, 15);
}

#[test]
fn wall_force_sensors_match_the_reference_and_account_for_all_momentum() {
    for (model, substeps) in [(ContactModel::Constraint, 4), (ContactModel::Penalty, 32), (ContactModel::Hertz, 16)] {
        let mut random = Random::new(45);
        let made = |body: Body| body.elasticity(1e6, 0.3).restitution(0.5).rolling_friction(0.1);
        let balls = Vec::from_iter((0..40).map(|place| {
            let ball = Body::dynamic(Shape::sphere(0.2)).at([f64::from(place), 0.3, 2.0]).mass(3.0 + place as f32);
            made(ball.velocity(random.vector(1.0) - 2.0 * Vec3::Y).angular_velocity(random.vector(5.0)))
        }));
        let [gpu, cpu] = [Some(device()), None].map(|device| {
            let mut world =
                World::on_device(Settings { gravity: Vec3::ZERO, ..settings(model, 0.005, substeps) }, device).unwrap();
            let handles = world.insert_all(balls.clone()).unwrap();
            let floor = world.insert(made(Body::fixed(Shape::plane()))).unwrap();
            world.add_force_sensor(floor).unwrap();
            (0..40).for_each(|_| world.step().unwrap());
            let ends = world.states_of(handles).unwrap();
            let lost = balls.iter().zip(ends).map(|(ball, end)| ball.total_mass() * (ball.velocity - end.velocity));
            let reading = world.wall_impulse(floor).map(|impulse| [impulse.linear, impulse.angular]).unwrap();
            assert!(reading[0].distance(lost.sum::<Vec3>().as_dvec3()) < 1e-4 * reading[0].length(), "{model:?}");
            reading
        });
        assert!(gpu.iter().zip(cpu).all(|(gpu, cpu)| gpu.distance(cpu) < 1e-3 * cpu.length()), "{model:?}");
    }
}

#[test]
fn capacities_and_pages_change_nothing_in_a_force_model() {
    let hash = |device: Device, capacity: u32| {
        let settings = Settings { contact_capacity: Some(capacity), ..settings(ContactModel::Hertz, 4e-3, 2) };
        let mut world = World::on_device(settings, Some(device)).unwrap();
        let bodies = grains(46, 2000);
        let handles = world.insert_all(bodies.clone()).unwrap();
        for (step, (body, handle)) in bodies.iter().zip(handles).take(60).enumerate() {
            if step % 9 == 4 && body.body_type == BodyType::Dynamic {
                world.set_velocity(handle, [9.0, 0.0, 0.0]).unwrap();
            }
            world.step().unwrap();
        }
        (world.state_hash().unwrap(), world.step_queue().unwrap().device_state.layout.params.page_count)
    };
    let (ample, tight) = (hash(device(), 100_000), hash(with_binding_limit(1_000_000), 0));
    assert!(ample.0 == tight.0 && tight.1 > ample.1, "{ample:?} and {tight:?}");
}
