//! Capacities, pages, replays and uploads change no result.

use glam::{DVec3, Vec3};

use super::random::is_long_run;
use super::{Fixture, device, new_device, random_bodies, state_of};
use crate::constants::{BodyFlags, EditKind};
use crate::gpu::block_on;
use crate::gpu::reservation::Reservation;
use crate::gpu::{Device, StepQueue};
use crate::layout::{Edit, Features, Shapes, State};
use crate::model::{Body, Error, Settings, Shape, Solver};
use crate::scene::Scene;
use crate::world::{Backend, World};

pub(super) fn bits(state: &State) -> Vec<[u32; 16]> {
    state.bodies.iter().zip(&state.solver_bodies).map(|(body, solver_body)| body.hash_words(solver_body)).collect()
}

pub(super) fn with_binding_limit(bytes: u64) -> Device {
    let mut device = device();
    device.info.binding_limit = bytes;
    device
}

/// Edits in every step, so that some fall on a step that is replayed and on those behind it. A long run goes on until
/// the bodies have piled up.
pub(super) fn run_with_edits(fixture: &mut Fixture) -> State {
    for step in 0..if is_long_run() { 40 } else { 12 } {
        for body in [2 + 13 * step, 3, 3] {
            fixture.step_queue.edits.bodies.push(Edit { body, ..Edit::new(EditKind::IMPULSE, Vec3::X * 9.0) }.into());
        }
        fixture
            .step_queue
            .edits
            .bodies
            .push(Edit { kind: EditKind::REMOVE, body: 5 + 7 * step, ..Edit::default() }.into());
        block_on(fixture.step_queue.step()).unwrap();
        assert!(fixture.step_queue.submissions.len() <= 3);
    }
    fixture.run(0)
}

#[test]
fn capacities_and_pages_change_nothing() {
    for solver in [Solver::Pgs, Solver::Jacobi] {
        let state = state_of(&random_bodies(21, 1100, DVec3::ZERO));
        let settings = |capacity| Settings {
            solver,
            contact_capacity: Some(capacity),
            max_substeps: 16,
            ..super::reference::undivided()
        };
        let mut ample = Fixture::new(&device(), &state, &settings(100_000));
        let expected = bits(&run_with_edits(&mut ample));

        let mut tight = Fixture::new(&device(), &state, &settings(0));
        assert!(bits(&run_with_edits(&mut tight)) == expected);
        assert!(tight.step_queue.replays > ample.step_queue.replays);

        let mut paged = Fixture::new(&with_binding_limit(400_000), &state, &settings(0));
        assert!(bits(&run_with_edits(&mut paged)) == expected);
        assert!(paged.step_queue.device_state.layout.params.page_count > 3);
    }
}

pub(super) fn crowd(count: usize, spacing: f64) -> State {
    let ball = |i: usize| Body::dynamic(Shape::sphere(0.5)).at([i % 8, i / 8 % 8, i / 64].map(|n| spacing * n as f64));
    state_of(&(0..count).map(ball).collect::<Vec<_>>())
}

#[test]
fn a_page_that_outgrows_a_binding_is_split() {
    let (state, settings) = (crowd(512, 0.5), Settings::default());
    let mut fixture = Fixture::new(&with_binding_limit(800_000), &state, &settings);
    assert_eq!(fixture.step_queue.device_state.layout.params.page_count, 1);
    assert!(bits(&fixture.run(3)) == bits(&Fixture::new(&device(), &state, &settings).run(3)));
    assert!(fixture.step_queue.device_state.layout.params.page_count > 1);
}

#[test]
fn past_the_devices_limit_the_error_names_it_and_the_state_can_be_read() {
    let state = crowd(512, 0.001);
    let mut fixture = Fixture::new(&with_binding_limit(100_000), &state, &Settings::default());
    let outcome = block_on(fixture.step_queue.step()).and_then(|()| block_on(fixture.step_queue.finish()));
    assert!(
        matches!(outcome, Err(Error::Limit { problem: message }) if message.contains("max_storage_buffer_binding_size"))
    );
    assert!(bits(&fixture.run(0)) == bits(&state));
    assert_eq!(fixture.step_queue.step_count(), 0);
}

/// An upload sorts the bodies into new slots and starts with no cached pairs.
#[test]
fn a_state_that_went_to_the_host_and_back_carries_on_the_same() {
    // Crushed bodies take all the substeps that they may, which only a long run has time for.
    let (device, default) = (device(), Settings::default());
    let settings = if is_long_run() { default } else { Settings { max_substeps: 32, ..default } };
    let mut bodies = random_bodies(22, 300, DVec3::ZERO);
    bodies.extend((0..5).map(|i| Body::dynamic(Shape::cuboid([0.5; 3])).at([-30.0, f64::from(i) - 3.5, 0.0])));
    let mut fixture = Fixture::new(&device, &state_of(&bodies), &settings);
    for steps in [7, 130] {
        let halfway = fixture.run(steps);
        assert!(bits(&Fixture::new(&device, &halfway, &settings).run(20)) == bits(&fixture.run(20)));
    }
    assert!(fixture.run(0).bodies.iter().any(|body| body.is(BodyFlags::ASLEEP)));
}

fn built_in(name: &str, bodies: usize) -> Fixture {
    let scene = Scene::built_in(name, Some(bodies)).unwrap();
    Fixture::new(&new_device(), &state_of(&scene.bodies), &scene.settings)
}

#[test]
fn a_steady_step_creates_nothing() {
    let mut fixture = built_in("pyramids", 1100);
    fixture.run(10);
    let objects = |fixture: &Fixture| {
        let buffers = &fixture.step_queue.device_state.buffers;
        (buffers.all().into_iter().cloned().collect::<Vec<_>>(), buffers.bind_groups(), fixture.compiled().len())
    };
    let before = objects(&fixture);
    fixture.run(20);
    assert!(objects(&fixture) == before);
}

#[test]
fn a_pile_takes_at_most_200_dispatches_for_four_substeps() {
    let scene = Scene::built_in("pile", Some(2000)).unwrap();
    let mut fixture =
        Fixture::new(&new_device(), &state_of(&scene.bodies), &Settings { max_substeps: 4, ..scene.settings });
    let mut most = 0;
    for _ in 0..60 {
        fixture.run(1);
        assert!((1..=200).contains(&fixture.step_queue.dispatches));
        most = most.max(fixture.step_queue.dispatches);
    }
    assert!(most > 100, "the pile never took a dispatch for each colour");
}

#[test]
fn kernels_that_a_scene_does_not_need_are_not_compiled() {
    let mut fixture = built_in("balls", 100);
    fixture.run(20);
    let compiled = fixture.compiled();
    let unneeded =
        ["build_box_manifolds", "build_convex_manifolds", "walk_parts", "wake_islands", "solve_colours", "measure"];
    assert!(!unneeded.iter().any(|name| compiled.contains(name)));
    assert_eq!(compiled.iter().filter(|name| **name == "solve_batches").count(), 1, "no restitution iteration");
}

#[test]
fn a_world_at_its_devices_limit_refuses_more_and_can_still_be_saved() {
    let mut world = World::on_device(Settings::default(), Some(with_binding_limit(512 * 128))).unwrap();
    let ball = Body::dynamic(Shape::sphere(0.5));
    let balls = world.insert_all(vec![ball.clone(); 512]).unwrap();
    assert!(matches!(world.insert(ball.clone()), Err(Error::Limit { .. })));
    assert!(matches!(world.reserve(1, &ball), Err(Error::Limit { .. })));

    let stepped = world.step();
    world.remove(balls[0]).unwrap();
    assert!(matches!(stepped.and_then(|()| world.finish()), Err(Error::Limit { .. })));
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    world.save(&file).unwrap();
    assert_eq!(World::load(&file, Backend::Cpu).unwrap().bodies(), balls[1..]);
}

#[test]
fn what_was_reserved_needs_no_new_kernel_and_no_new_layout() {
    let state = state_of(&[Body::dynamic(Shape::sphere(0.5))]);
    let features = Features { shapes: Shapes::Boxes, locks: true, bounces: true, events: true, ..Features::default() };
    let (device, reservation) = (new_device(), Reservation { features, ..Reservation::default() });
    let step_queue = block_on(StepQueue::new(&device, &state, &[], &Settings::default(), reservation)).unwrap();
    let mut fixture = Fixture { step_queue };
    let compiled = fixture.compiled().len();
    for wanted in [Features { shapes: Shapes::Boxes, ..Features::default() }, features] {
        assert!(fixture.step_queue.has_buffers_for(wanted));
        fixture.step_queue.enable(wanted).unwrap();
        fixture.run(20);
        assert_eq!(fixture.compiled().len(), compiled);
    }
}

#[test]
fn worlds_on_one_device_share_their_kernels() {
    let mut first = built_in("balls", 300);
    first.run(2);
    let (compiled, scene) = (first.compiled().len(), Scene::built_in("balls", Some(200)).unwrap());
    Fixture::new(&first.step_queue.device_state.device, &state_of(&scene.bodies), &scene.settings).run(2);
    assert_eq!(first.compiled().len(), compiled);
}

/// 1,000 grains of 2 cm, with gaps of 4 mm.
fn gravel(centre: Vec3, velocity: Vec3) -> impl Iterator<Item = Body> {
    let place = move |i: usize| centre + 0.024 * Vec3::from([i % 10, i / 10 % 10, i / 100].map(|n| n as f32));
    (0..1000).map(move |i| Body::dynamic(Shape::sphere(0.01)).at(place(i).as_dvec3()).velocity(velocity))
}

#[test]
fn thrown_gravel_needs_no_more_room_than_still_gravel() {
    let run = |velocity: Vec3| {
        let mut fixture =
            Fixture::new(&device(), &state_of(&Vec::from_iter(gravel(Vec3::ZERO, velocity))), &Settings::default());
        (fixture.run(3).contacts.len(), fixture.step_queue.device_bytes())
    };
    let (_, still_bytes) = run(Vec3::ZERO);
    for velocity in [Vec3::splat(5.0), Vec3::new(-90.0, 40.0, 3.0)] {
        let (pairs, bytes) = run(velocity);
        // The block has 2,700 pairs of nearest neighbours.
        assert!(pairs <= 2700 && bytes <= still_bytes, "{pairs} pairs in {bytes} bytes at {velocity}");
    }
}

/// The bullet's swept AABB takes in the whole block, but its path passes within a grain's width of a few dozen.
#[test]
fn a_bullet_pairs_only_with_what_is_on_its_path() {
    let bullet = Body::dynamic(Shape::sphere(0.005)).at([-0.5; 3]).velocity([100.0; 3]);
    let state = state_of(&Vec::from_iter(gravel(Vec3::ZERO, Vec3::ZERO).chain([bullet])));
    let contacts = Fixture::new(&device(), &state, &Settings::default()).run(1).contacts;
    let met = Vec::from_iter(contacts.iter().filter(|contact| contact.a == 1000).map(|contact| contact.b));
    assert!((0..10).all(|along| met.contains(&(111 * along))) && met.len() <= 64, "{met:?}");
}

/// Rows of 100 balls are small islands, and those of 200 are large. With small pages both kinds span several.
#[test]
fn impacts_pass_along_rows_alike_in_any_pages() {
    let ball = |row: i32, place: i32| {
        let ball = Body::dynamic(Shape::sphere(0.5)).at([f64::from(place), 0.0, 2.0 * f64::from(row)]);
        ball.restitution(1.0).friction(0.0).velocity(Vec3::X * f32::from(place == 0))
    };
    let balls = (0..8).flat_map(|row| (0..100 + 100 * (row % 2)).map(move |place| ball(row, place)));
    let (state, settings) = (state_of(&Vec::from_iter(balls)), Settings { gravity: Vec3::ZERO, ..Settings::default() });
    let expected = Fixture::new(&device(), &state, &settings).run(2);
    assert_eq!(expected.solver_bodies.iter().filter(|own| own.velocity.x > 0.9999).count(), 8);
    assert!(expected.solver_bodies[299].velocity.x > 0.9999);

    let mut paged = Fixture::new(&with_binding_limit(200_000), &state, &settings);
    assert!(bits(&paged.run(2)) == bits(&expected));
    assert!(paged.step_queue.device_state.layout.params.page_count > 3);
}
