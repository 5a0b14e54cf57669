//! Hulls, round shapes and composites on the device.

use glam::{DVec3, Vec3};

use super::queue::{bits, run_with_edits, with_binding_limit};
use super::reference::assert_valid_colouring;
use super::{Fixture, Random, RandomShape, device, random_bodies_of, state_of};
use crate::constants::CYLINDER;
use crate::cpu;
use crate::layout::{Contact, State};
use crate::model::geometry::Part;
use crate::model::{Body, BodyType, Error, Settings, Shape};
use crate::world::World;

/// Bodies of every shape, with conveyors, and fast bodies that ask for `ccd`.
pub(super) fn every_shape(seed: u32, count: usize) -> State {
    let vary = |(index, body): (usize, Body)| match index % 9 {
        0 => body.surface_velocity([1.0, 0.0, 2.0]),
        4 if body.body_type == BodyType::Dynamic => Body { velocity: 12.0 * body.velocity, ..body.ccd() },
        _ => body,
    };
    let shape =
        |size, is_dynamic, random: &mut Random| RandomShape::any(if is_dynamic { 6 } else { 7 }, size, random).shape;
    state_of(&Vec::from_iter(random_bodies_of(seed, count, DVec3::ZERO, shape).into_iter().enumerate().map(vary)))
}

/// The value that 99% of them do not exceed.
fn most(mut values: Vec<f32>) -> f32 {
    assert!(values.len() > 3000);
    values.sort_by(f32::total_cmp);
    values[values.len() * 99 / 100]
}

fn has_cylinder(contact: &Contact, state: &State) -> bool {
    contact.bodies().into_iter().zip(contact.parts).any(|(id, part)| {
        let body = &state.bodies[id];
        match state.shapes.get(body.shape).and_then(|geometry| geometry.parts()) {
            Some(parts) => match parts.list[part as usize - 1] {
                Part::Solid(index) => parts.solids[index as usize].kind == CYLINDER,
                _ => false,
            },
            None => body.kind() == CYLINDER,
        }
    })
}

/// On a cylinder, GJK and EPA only approach the answer, and rounding decides where they stop.
#[test]
fn every_shape_matches_the_reference() {
    let (mut state, settings) = (every_shape(31, 500), super::reference::undivided());
    let mut fixture = Fixture::new(&device(), &state, &settings);
    let (mut flat, mut round, mut speeds, mut lone) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for _ in 0..40 {
        // A later collision pass starts from poses that already differ, so manifolds are compared in a step with none.
        let (mut collided, one_pass) = (state.clone(), Settings { substeps: Some(1), ..settings.clone() });
        cpu::step(&mut collided, &one_pass);
        let gpu = Fixture::new(&device(), &state, &one_pass).run(1);
        let matching = |contact: &Contact| gpu.contacts.binary_search_by_key(&contact.key(), Contact::key).ok();
        let pairs = Vec::from_iter(
            collided.contacts.iter().filter_map(|contact| Some((contact, &gpu.contacts[matching(contact)?]))),
        );
        lone += collided.contacts.len() + gpu.contacts.len() - 2 * pairs.len();
        for (one, other) in pairs.into_iter().filter(|(one, other)| one.count + other.count > 0) {
            let gap = (one.deepest_point().separation - other.deepest_point().separation).abs();
            let differences = [one.normal.distance(other.normal), gap, one.count.abs_diff(other.count) as f32];
            if has_cylinder(one, &state) { &mut round } else { &mut flat }.push(differences);
        }
        cpu::step(&mut state, &settings);
        let gpu = fixture.run(1);
        assert_valid_colouring(&gpu);
        assert!(gpu.contacts.is_sorted_by(|one, other| one.key() < other.key()), "a key has two contact slots");
        speeds.extend(
            gpu.solver_bodies
                .iter()
                .zip(&state.solver_bodies)
                .map(|(one, other)| one.velocity.distance(other.velocity)),
        );
        state = gpu;
    }
    let [flat, round] =
        [flat, round].map(|all| [0, 1, 2].map(|quantity| most(all.iter().map(|one| one[quantity]).collect())));
    let alike = speeds.iter().filter(|&&difference| difference < 1e-2).count() as f32 / speeds.len() as f32;
    let figures = format!("{lone} lone keys; normal, gap and count: {flat:?}, and {round:?} with a cylinder; {alike}");
    assert!(lone <= 2 && flat[0] < 1e-4 && flat[1] < 1e-5 && flat[2] == 0.0, "{figures}");
    assert!(round[0] < 0.03 && round[1] < 2e-3 && alike > 0.9, "{figures}");
}

#[test]
fn capacities_pages_and_uploads_change_nothing_for_parts() {
    let (state, settings) = (every_shape(32, 600), |capacity| Settings {
        contact_capacity: Some(capacity),
        max_substeps: 16,
        ..super::reference::undivided()
    });
    let mut ample = Fixture::new(&device(), &state, &settings(100_000));
    let halfway = run_with_edits(&mut ample);
    let mut tight = Fixture::new(&with_binding_limit(700_000), &state, &settings(0));
    assert!(bits(&run_with_edits(&mut tight)) == bits(&halfway));
    assert!(tight.step_queue.replays > 0 && tight.step_queue.device_state.layout.params.page_count > 1);
    assert!(bits(&Fixture::new(&device(), &halfway, &settings(0)).run(20)) == bits(&ample.run(20)));
}

#[test]
fn a_shape_is_stored_once_and_only_while_it_is_used() {
    let mut world = World::on_device(Settings::default(), Some(with_binding_limit(200_000))).unwrap();
    let rock =
        |seed: u32| Body::dynamic(RandomShape::new(super::random_shape::Kind::Hull, 0.5, &mut Random::new(seed)).shape);
    let cells = |world: &mut World| {
        world.prepare().map(|()| world.step_queue().unwrap().device_state.shapes.cell_count).unwrap()
    };
    let kept = world
        .insert_all([rock(0), rock(1).at([3.0, 0.0, 0.0]), Body::fixed(Shape::plane()).at([0.0, -1.0, 0.0])])
        .unwrap();
    let before = cells(&mut world);
    world.insert_all((0..50).map(|world| rock(1).world(1 + world))).unwrap();
    assert_eq!(cells(&mut world), before);

    // Together these would overflow the binding several times.
    for seed in 2..500 {
        world.replace(kept[0], rock(seed)).unwrap();
    }
    (0..200).for_each(|_| world.step().unwrap());
    assert!(cells(&mut world) < 8000);
    assert!(world.states_of(&kept[..2]).unwrap().iter().all(|state| (-0.9..-0.4).contains(&state.centre_of_mass.y)));

    let strip =
        Shape::mesh((0..9000).map(|i| Vec3::new(i as f32, (i % 2) as f32, 0.0)), (0..8998).map(|i| [i, i + 1, i + 2]));
    assert!(matches!(world.insert(Body::fixed(strip)), Err(Error::Limit { .. })));
    assert_eq!(world.body_count(), 53);
}
