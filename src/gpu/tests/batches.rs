//! Small islands on chip, and the dispatches that a step takes.

use glam::DVec3;

use super::queue::{bits, with_binding_limit};
use super::reference::assert_matches_reference;
use super::{Fixture, device, random_bodies, state_of};
use crate::constants::{BATCH_BODIES, BodyFlags, COLOURS};
use crate::layout::State;
use crate::model::{Body, Joint, Settings, Shape};
use crate::scene::Scene;
use crate::world::World;

/// Columns of cubes on a floor, side by side.
fn columns(heights: &[u32]) -> Vec<Body> {
    let cube =
        |x: u32, y: u32| Body::dynamic(Shape::cuboid([0.5; 3])).at([2.0 * f64::from(x), 0.5 + f64::from(y), 0.0]);
    let cubes = (0..).zip(heights).flat_map(|(x, &height)| (0..height).map(move |y| cube(x, y)));
    cubes.chain([Body::fixed(Shape::plane())]).collect()
}

/// One island of this many balls, which touch in a row.
fn row_of_balls(count: u32, z: f64) -> impl Iterator<Item = Body> {
    (0..count).map(move |x| Body::dynamic(Shape::sphere(0.5)).at([0.999 * f64::from(x), 0.5, z]))
}

#[test]
fn walls_take_at_most_30_dispatches_however_many_they_are() {
    for bodies in [220, 2200] {
        let scene = Scene::built_in("pyramids", Some(bodies)).unwrap();
        let mut fixture =
            Fixture::new(&device(), &state_of(&scene.bodies), &Settings { sleep: true, ..scene.settings });
        fixture.run(15);
        assert!(fixture.step_queue.dispatches <= 30, "{} for {bodies} bodies", fixture.step_queue.dispatches);
    }
}

fn dispatched(world: &mut World, kernel: &str) -> usize {
    world.finish().unwrap();
    let commands =
        world.step_queue().unwrap().device_state.record_interval(0, Default::default(), &Default::default()).unwrap();
    commands.iter().filter(|command| command.as_dispatch().is_some_and(|own| own.kernel == kernel)).count()
}

#[test]
fn a_chain_has_no_dispatch_for_contacts_or_internal_edges_until_it_meets_them() {
    let mut world = World::on_device(Settings::default(), Some(device())).unwrap();
    let link = |x: u32| Body::dynamic(Shape::sphere(0.4)).at([f64::from(x), 0.4, 0.0]);
    let links = world.insert_all((0..200).map(link).chain(columns(&[]))).unwrap();
    for (x, pair) in (0..).zip(links[..200].windows(2)) {
        world.insert_joint(pair[0], pair[1], Joint::ball([f64::from(x) + 0.5, 0.4, 0.0])).unwrap();
    }
    (0..3).for_each(|_| world.step().unwrap());
    assert_eq!(["solve_colours", "remove_internal_edges"].map(|kernel| dispatched(&mut world, kernel)), [0, 0]);

    let rider = world.insert(link(7).at([7.0, 1.25, 0.0])).unwrap();
    (0..20).for_each(|_| world.step().unwrap());
    assert!(dispatched(&mut world, "solve_colours") > 0 && dispatched(&mut world, "remove_internal_edges") == 0);
    assert!((world.state(rider).unwrap().position.y - 1.2).abs() < 0.005);

    world.insert(Body::fixed(Shape::cuboid([0.5; 3])).at([50.0, 0.4, 0.9])).unwrap();
    world.step().unwrap();
    assert!(dispatched(&mut world, "remove_internal_edges") > 0);
}

#[test]
fn a_column_takes_three_colours_at_most() {
    let state = Fixture::new(&device(), &state_of(&columns(&[8; 10])), &Settings::default()).run(1);
    let colours =
        Vec::from_iter(state.contacts.iter().map(|contact| contact.colour).filter(|&colour| colour < COLOURS));
    assert_eq!(colours.len(), 70);
    assert!(colours.iter().all(|&colour| colour < 3), "{colours:?}");
}

#[test]
fn islands_on_either_side_of_each_batch_size_match_the_reference() {
    let sizes = [1, 2, 3, 4, 5, 31, 32, 33, 64, 65, BATCH_BODIES - 1, BATCH_BODIES, BATCH_BODIES + 1];
    let rows = (0..).zip(sizes).flat_map(|(row, size)| row_of_balls(size, 2.0 * f64::from(row)));
    let jostled = rows.enumerate().map(|(index, body)| body.velocity([0.1 * (index % 3) as f32, 0.0, 0.0]));
    assert_matches_reference(jostled.chain(columns(&[])).collect(), Settings::default(), 5);
}

/// The first is more than one dispatch may loop over, and the second takes several.
#[test]
fn many_iterations_and_many_substeps_match_the_reference() {
    assert_matches_reference(columns(&[3, 5]), Settings { iterations: 70, ..Settings::default() }, 3);
    assert_matches_reference(columns(&[3, 5]), Settings { substeps: Some(75), ..Settings::default() }, 3);
}

#[test]
fn a_small_island_that_spans_pages_gives_the_same_bits() {
    let run = |device| {
        let mut world = World::on_device(Settings::default(), Some(device)).unwrap();
        let bouncing = row_of_balls(100, -3.0).map(|ball| ball.restitution(0.5).velocity([0.0, -2.0, 0.0]));
        let balls = world.insert_all(bouncing).unwrap();
        world.insert_all(columns(&[6; 20]).into_iter().map(|body| body.restitution(0.5))).unwrap();
        for (x, pair) in (0..).zip(balls.windows(2)).take(70) {
            world.insert_joint(pair[0], pair[1], Joint::ball([0.999 * (f64::from(x) + 0.5), 0.5, -3.0])).unwrap();
        }
        (0..5).for_each(|_| world.step().unwrap());
        let hash = world.state_hash().unwrap();
        (hash, world.step_queue().unwrap().device_state.timetable.spanning_batches(0).is_some())
    };
    let (whole, paged) = (run(device()), run(with_binding_limit(160_000)));
    assert_eq!((whole.1, paged.1), (false, true));
    assert_eq!(whole.0, paged.0);
}

#[test]
fn an_articulation_that_spans_pages_gives_the_same_bits() {
    let run = |device, contact_capacity| {
        let mut world = World::on_device(Settings { contact_capacity, ..Settings::default() }, Some(device)).unwrap();
        let balls = world.insert_all(row_of_balls(100, -3.0).map(|ball| ball.velocity([0.0, -2.0, 0.0]))).unwrap();
        world.insert_all(columns(&[6; 20])).unwrap();
        for (x, pair) in (0..).zip(balls.windows(2)).take(90) {
            let hinge = Joint::hinge([0.999 * (f64::from(x) + 0.5), 0.5, -3.0], [0.0, 0.0, 1.0]);
            world.insert_joint(pair[0], pair[1], hinge.articulated()).unwrap();
        }
        (0..5).for_each(|_| world.step().unwrap());
        let hash = world.state_hash().unwrap();
        (hash, world.step_queue().unwrap().device_state.layout.params.page_count > 1)
    };
    // The second world also runs out of contact slots, and replays its first step.
    let (whole, paged) = (run(device(), None), run(with_binding_limit(160_000), Some(8)));
    assert_eq!((whole.1, paged.1), (false, true));
    assert_eq!(whole.0, paged.0);
}

#[test]
fn colours_and_sleep_do_not_depend_on_the_step_number() {
    let (state, settings) = (state_of(&columns(&[2, 4, 6])), Settings::default());
    let [mut early, mut late] =
        [0, 1005].map(|step| Fixture::new(&device(), &State { step, ..state.clone() }, &settings));
    let sleepers = |state: &State| state.bodies.iter().filter(|body| body.is(BodyFlags::ASLEEP)).count();
    for _ in 0..90 {
        let (one, other) = (early.run(1), late.run(1));
        assert!(bits(&one) == bits(&other) && sleepers(&one) == sleepers(&other));
    }
    assert_eq!(sleepers(&early.run(0)), 12);
}

#[test]
fn a_step_that_is_cut_into_submissions_gives_the_same_bits() {
    let (state, settings) =
        (state_of(&random_bodies(23, 300, DVec3::ZERO)), Settings { max_substeps: 8, ..Settings::default() });
    let mut hurried = device();
    hurried.max_work = 20_000;
    let mut fixture = Fixture::new(&hurried, &state, &settings);
    fixture.step_queue.take_stage_times();
    assert!(bits(&fixture.run(5)) == bits(&Fixture::new(&device(), &state, &settings).run(5)));

    let device_state = &mut fixture.step_queue.device_state;
    let commands = device_state.record_interval(0, Default::default(), &Default::default()).unwrap();
    let pieces = device_state.split_into_submissions(&commands);
    assert_eq!(pieces.iter().map(|piece| piece.len()).sum::<usize>(), commands.len());
    assert!(pieces.iter().all(|piece| crate::gpu::commands::count_dispatches(piece) <= 4), "each is 4,096 at least");
}
