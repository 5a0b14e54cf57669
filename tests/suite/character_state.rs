//! Characters in a live world: timing, rollback, snapshots, edits, scene files and bad input.

use rockfall::glam::{Quat, Vec3};
use rockfall::{Backend, Body, BodyType, Character, ContactModel, Scene, Settings, Shape, World};

use crate::character::{STANDING, belt, hills, person};
use crate::support::*;

/// Characters among falling cubes. The world has the features of the courses in `character.rs`, and so their kernels.
fn crowd(backend: &Backend, contact_capacity: Option<u32>) -> World {
    let place = |index: u8| [f32::from(index % 4) - 1.5, 0.9, f32::from(index / 4) - 1.5];
    let people = (0..16).map(|index| person(place(index), -2.0 * Vec3::from(place(index))));
    let cubes = (0..16).map(|index| cube(Vec3::from(place(index)) * 1.1 + 2.9 * Vec3::Y).mass(10.0));
    let bodies = people.chain(cubes).chain([hills(), belt()]);
    Run::new(backend, settings(|own| own.contact_capacity = contact_capacity), bodies).world
}

fn play(world: &mut World, steps: u64, step: impl Fn(&mut World)) {
    for _ in 0..steps {
        let people = world.characters();
        world.jump(people[world.step_count() as usize % people.len()]).unwrap();
        if world.step_count() == 30 {
            world.remove(people[3]).and_then(|()| world.insert(person([4.0, 1.0, 0.0], Vec3::X))).unwrap();
        }
        step(world);
    }
}

fn plain_step(world: &mut World) {
    world.step().unwrap();
}

on_both!(
    fn results_do_not_depend_on_timing_replays_or_saving(backend: &Backend) {
        let hash_after = |world: &mut World, steps, step: fn(&mut World)| {
            play(world, steps, step);
            world.state_hash().unwrap()
        };
        let expected = hash_after(&mut crowd(backend, None), 40, plain_step);
        let polling = |world: &mut World| {
            while !world.try_step().unwrap() {
                std::thread::yield_now();
            }
        };
        assert_eq!(hash_after(&mut crowd(backend, Some(0)), 40, polling), expected);

        let mut world = crowd(backend, None);
        play(&mut world, 25, plain_step);
        let (checkpoint, bytes) = (world.request_checkpoint().unwrap(), world.request_snapshot().unwrap());
        assert_eq!(hash_after(&mut world, 15, |world| world.step().and_then(|()| world.finish()).unwrap()), expected);
        let (checkpoint, bytes) = (world.wait(checkpoint).unwrap(), world.wait(bytes).unwrap());
        world.restore(&checkpoint);
        assert_eq!(world.snapshot().unwrap(), bytes);
        assert_eq!(hash_after(&mut world, 15, plain_step), expected);
        assert_eq!(hash_after(&mut World::from_snapshot(&bytes, backend.clone()).unwrap(), 15, plain_step), expected);
    }
);

#[test]
fn a_step_with_characters_agrees_with_the_reference() {
    let mut world = crowd(&shared_gpu(), None);
    play(&mut world, 8, plain_step);
    assert_back_ends_agree(&mut world, 4);
}

/// Each step raises an event, which `poll_events` has only once that step has finished.
#[test]
fn a_step_with_characters_returns_before_the_device_has_finished_it() {
    let mut world = crowd(&shared_gpu(), None);
    let marker = world.insert(ball([50.0, 5.0, 0.0]).events(0.0)).unwrap();
    // These steps upload the world and find the sizes of its buffers.
    play(&mut world, 8, plain_step);
    let is_in_flight = |height: f64| {
        world.set_pose(marker, [50.0, height, 0.0], Quat::IDENTITY).unwrap();
        world.step().unwrap();
        let step = world.step_count();
        let is_missing = world.poll_events().unwrap().iter().all(|event| event.step() < step);
        is_missing && world.take_events().unwrap().iter().any(|event| event.step() == step)
    };
    assert!([0.49, 5.0].into_iter().cycle().take(200).any(is_in_flight));
}

fn standing(bodies: impl IntoIterator<Item = Body>) -> Run {
    let mut run =
        Run::new(&Backend::Cpu, Settings::default(), [person([0.0; 3], Vec3::ZERO)].into_iter().chain(bodies));
    run.after(30);
    run
}

#[test]
fn a_step_uses_nothing_from_the_two_before_it() {
    let mut run = standing([ground()]);
    let (own, floor) = (run.handles[0], run.handles[1]);
    assert_eq!(run.world.ground(own).unwrap().map(|ground| (ground.body, ground.normal)), Some((floor, Vec3::Y)));
    run.world.remove(floor).unwrap();
    // The first of these steps is the first without the floor.
    let falls = run.follow(0, 4).into_iter().map(|state| state.velocity.y < -0.1);
    assert_eq!(Vec::from_iter(falls), [false, false, false, true]);
}

#[test]
fn a_character_takes_the_edits_of_any_body() {
    let mut run = standing([ground(), Body::fixed(Shape::cuboid([1.0, 0.2, 1.0])).at([9.0, 0.0, 0.0]).layers(2)]);
    let own = run.handles[0];
    let assert_feet_at = |run: &mut Run, feet: [f32; 3]| {
        assert_at_most(run.after(60)[0].position.distance(Vec3::from(feet) + STANDING * Vec3::Y), 2e-3)
    };
    run.world.set_pose(own, [9.0, 1.5, 0.0], Quat::IDENTITY).unwrap();
    assert_feet_at(&mut run, [9.0, 0.2, 0.0]);
    run.world.set_layers(own, 1, 1).and_then(|()| run.world.set_mass(own, 8.0)).unwrap();
    assert_feet_at(&mut run, [9.0, 0.0, 0.0]);
    run.world.set_type(own, BodyType::Static).and_then(|()| run.world.walk(own, Vec3::X)).unwrap();
    assert_feet_at(&mut run, [9.0, 0.0, 0.0]);
    run.world.replace(own, person([-3.0, 0.0, 0.0], Vec3::ZERO)).unwrap();
    assert_feet_at(&mut run, [-3.0, 0.0, 0.0]);
    run.world.replace(own, ball([0.0, 0.5, 0.0])).unwrap();
    assert!(run.world.characters().is_empty());
    assert_near(run.after(10)[0].position.y, 0.5, 2e-3);
}

#[test]
fn a_snapshot_keeps_a_conveyor_that_has_just_been_removed() {
    let Run { mut world, handles } = standing([belt()]);
    world.remove(handles[1]).unwrap();
    let mut worlds = [reloaded(&mut world, &Backend::Cpu), world];
    worlds.iter_mut().for_each(|world| (0..5).for_each(|_| plain_step(world)));
    assert_eq!(worlds[0].state_hash().unwrap(), worlds[1].state_hash().unwrap());
}

#[test]
fn a_character_that_leaves_the_bounds_is_gone() {
    let bounded = settings(|own| own.bounds = Some([[-3.0; 3].into(), [3.0; 3].into()]));
    let mut run = Run::new(&Backend::Cpu, bounded, [person([0.0; 3], 5.0 * Vec3::X), ground()]);
    assert_eq!((run.survivors_after(90).len(), run.world.characters()), (1, Vec::new()));
}

#[test]
fn a_character_walks_where_z_is_up() {
    let (upright, z_up) = (turn([1.0, 0.0, 0.0], 90.0), settings(|own| own.gravity = -G * Vec3::Z));
    let floor = Body::fixed(Shape::plane()).rotation(upright);
    let mut run =
        Run::new(&Backend::Cpu, z_up, [person([0.0; 3], Vec3::Y).at([0.0, 0.0, 2.0]).rotation(upright), floor]);
    let end = run.after(90)[0];
    assert_at_most(end.velocity.distance(Vec3::Y).max((end.position.z - STANDING).abs()), 1e-3);
    assert_invalid(run.world.insert(person([5.0; 3], Vec3::ZERO)), "rotation");
}

#[test]
fn bad_characters_are_refused() {
    let Run { mut world, handles } = standing([ground()]);
    let good = || person([5.0; 3], Vec3::ZERO);
    assert_invalid(world.insert(ball([5.0; 3]).character(Character::default())), "shape");
    assert_invalid(world.insert(Body::kinematic(Shape::capsule(0.4, 0.3)).character(Character::default())), "type");
    assert_invalid(world.insert(good().lock_rotation([false; 3])), "lock_rotation");
    assert_invalid(world.walk(handles[0], [f32::NAN; 3]), "walk");
    assert_invalid(world.walk(&handles, Vec3::X), "body");
    let mut character = Character::default();
    character.max_slope = 45.0;
    assert_invalid(world.set_character(handles[0], character), "max_slope");
    (character.max_slope, character.step_height) = (1.0, 0.1);
    assert_invalid(world.insert(good().character(character)), "step_height");
    assert_eq!(world.character(handles[0]).unwrap(), Character::default());

    let penalty = Settings::for_model(ContactModel::Penalty);
    assert_invalid(World::with_backend(penalty.clone(), Backend::Cpu).unwrap().insert(good()), "character");
    assert_invalid(Run::new(&Backend::Cpu, Settings::default(), [good()]).world.set_settings(penalty), "character");
}

#[test]
fn a_scene_file_holds_characters() {
    let text = r#"{"version": 1, "bodies": [{"type": "static", "shape": {"type": "plane"}},
        {"shape": {"type": "capsule", "half_height": 0.4, "radius": 0.3}, "position": [0, 1.2, 0], "mass": 70,
         "character": {"walk": [0, 0, 2], "step_height": 0.5},
         "repeat": {"count": [3, 1, 1], "spacing": [1, 0, 0]}}]}"#;
    let (scene, mut written) = (Scene::parse(text).unwrap(), Vec::new());
    scene.write(&mut written).unwrap();
    assert_eq!(Scene::parse(str::from_utf8(&written).unwrap()).unwrap(), scene);
    let mut playback = scene.start(Backend::Cpu).unwrap();
    (0..60).for_each(|_| playback.step().unwrap());
    let people = playback.world().characters();
    assert_eq!(people.len(), 3);
    for state in playback.world().states_of(people).unwrap() {
        assert_at_most(state.velocity.distance(2.0 * Vec3::Z).max((state.position.y - 1.2).abs()), 1e-3);
    }
    assert_invalid(Scene::parse(&text.replace("0.5}", "-1}")), "character.step_height");
    assert_invalid(
        Scene::parse(&text.replace("1, \"bodies", "1, \"settings\": {\"gravity\": [9, 0, 0]}, \"bodies")),
        "rotation",
    );
}
