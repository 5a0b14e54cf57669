//! The force models, extended friction and wall force sensors against the CPU reference.

use glam::{DVec3, Quat, Vec3};

use super::queue::with_binding_limit;
use super::reference::assert_matches_reference;
use super::{Random, RandomShape, device, random_bodies, random_bodies_of};
use crate::gpu::Device;
use crate::model::{Body, BodyType, ContactModel, MaterialPair, Settings, Shape};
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
    assert_matches_reference(with_extended_friction(random_bodies(44, 400, DVec3::ZERO), 45), settings, 15);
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
