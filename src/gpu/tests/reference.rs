//! Each stage against its CPU reference, on seeded random input.

use std::collections::HashSet;

use glam::DVec3;

use super::random_shape::any_joint;
use super::{Fixture, Random, device, random_bodies, random_bodies_with_options, state_of};
use crate::constants::{BodyFlags, COLOURS, PLANE, STATIC_CONTACT, UNCOLOURED};
use crate::cpu;
use crate::cpu::broadphase::{drift_of, find_pairs, moving_aabbs_overlap, pair_of, swept_bounds};
use crate::gpu::block_on;
use crate::layout::{Params, State};
use crate::model::{Body, BodyType, Settings, Shape, Solver};
use crate::world::World;
use crate::world::compare::{Difference, differences_from_nudged_steps, keep_worst};

fn brute_force(state: &State, params: &Params) -> Vec<(u32, u32)> {
    let bounds = swept_bounds(state, params);
    let drift = |id: usize| drift_of(&state.bodies[id], &state.solver_bodies[id], params);
    let mut pairs = Vec::new();
    for (one, a) in bounds.iter().enumerate() {
        for (other, b) in bounds.iter().enumerate().take(one) {
            let overlapping = a.zip(*b).filter(|(a, b)| a.low.max(b.low).cmple(a.high.min(b.high)).all());
            if overlapping.is_some_and(|(a, b)| moving_aabbs_overlap(&a, drift(one), &b, drift(other))) {
                pairs.extend(pair_of(state, one, other));
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

#[test]
fn the_hash_sweep_and_prune_and_brute_force_find_the_same_pairs() {
    // Later intervals would add pairs of their own.
    let (device, settings) = (device(), undivided());
    let params = Params::new(&settings);
    for (seed, centre) in [(1, DVec3::ZERO), (2, DVec3::new(-5000.0, 300.0, 9000.0)), (3, DVec3::ZERO)] {
        let mut state = state_of(&random_bodies(seed, 1200, centre));
        for solver_body in state.solver_bodies.iter_mut().step_by(3).filter(|_| seed == 3) {
            solver_body.velocity *= 10.0;
        }
        for body in state.bodies.iter_mut().filter(|body| seed == 2 && body.id % 3 == 0) {
            body.world = 1;
        }
        let mut fixture = Fixture::new(&device, &state, &settings);
        // Later steps rely on the pairs kept from earlier ones.
        for _ in 0..25 {
            let mut swept = find_pairs(&state, &swept_bounds(&state, &params), &params).pairs;
            let after = fixture.run(1);
            assert_eq!(after.contacts.iter().map(|contact| (contact.a, contact.b)).collect::<Vec<_>>(), swept);
            swept.retain(|&(_, b)| state.bodies[b as usize].shape != PLANE);
            assert_eq!(swept, brute_force(&state, &params));
            assert!(swept.len() > 300);
            state = after;
        }
    }
}

pub(super) fn assert_valid_colouring(state: &State) {
    let mut taken = HashSet::new();
    for contact in state.contacts.iter().filter(|contact| contact.count > 0) {
        assert_eq!(contact.colour == STATIC_CONTACT, !state.bodies[contact.b as usize].is(BodyFlags::DYNAMIC));
        assert!(contact.colour >= COLOURS || contact.bodies().iter().all(|&body| taken.insert((body, contact.colour))));
    }
}

#[test]
fn colourings_are_valid_and_identical() {
    let settings = Settings { max_substeps: 8, ..Settings::default() };
    let mut state = state_of(&random_bodies(3, 600, DVec3::ZERO));
    let mut fixture = Fixture::new(&device(), &state, &settings);
    let colours = |state: &State| state.contacts.iter().map(|contact| contact.colour).collect::<Vec<_>>();
    for _ in 0..10 {
        cpu::step(&mut state, &settings);
        let after = fixture.run(1);
        assert_valid_colouring(&after);
        assert_eq!(colours(&after), colours(&state));
        state = after;
    }
    let hubs = state.contacts.iter().filter(|contact| contact.count > 0 && contact.colour == UNCOLOURED);
    assert!(hubs.count() > 0, "the scene should also leave something to Jacobi");
}

#[test]
fn a_new_pile_is_coloured_in_its_first_step() {
    let cube = |i: i32| Body::dynamic(Shape::cuboid([0.5; 3])).at([i % 10, i / 100, i / 10 % 10].map(f64::from));
    let spheres: Vec<Body> = (0..1000).map(|i| Body { shape: Shape::sphere(0.5), ..cube(i) }).collect();
    let state = Fixture::new(&device(), &state_of(&spheres), &Settings::default()).run(1);
    let touching: Vec<_> = state.contacts.iter().filter(|contact| contact.count > 0).collect();
    assert_eq!(touching.len(), 2700);
    assert!(touching.iter().filter(|contact| contact.colour == UNCOLOURED).count() < 54);
    assert_valid_colouring(&state);
}

pub(super) fn assert_matches_reference(bodies: Vec<Body>, settings: Settings, steps: usize) -> World {
    let mut world = World::on_device(settings, Some(device())).unwrap();
    world.insert_all(bodies).unwrap();
    assert_world_agrees(world, steps)
}

/// In m/s: a few times what plain rounding makes in one step.
pub(super) const TOLERANCE: f32 = 2e-4;

fn assert_world_agrees(world: World, steps: usize) -> World {
    assert_stages_agree(world, steps, TOLERANCE, |_| true)
}

/// Whatever is past the tolerance has to be shown to come of rounding.
pub(super) fn compared(world: &mut World, steps: usize, tolerance: f32) -> Vec<Difference> {
    let mut worst = Vec::new();
    (0..steps).for_each(|_| keep_worst(&mut worst, world.step_and_compare(tolerance).unwrap()));
    assert!(!worst.iter().any(|difference| difference.fails), "{worst:#?}");
    worst
}

/// Even what comes of rounding has to be small, in the stages that `is_smooth` takes. A driver's rounding may put a
/// step across a threshold, such as the one between sticking and sliding. Then the same bounds hold against one of the
/// CPU's nudged steps, which has crossed it too: the GPU's step is backward stable.
fn assert_stages_agree(mut world: World, steps: usize, tolerance: f32, is_smooth: impl Fn(&str) -> bool) -> World {
    let settings = world.settings().clone();
    let is_large = |difference: &Difference| is_smooth(difference.stage) && !is_small(difference, &settings);
    for _ in 0..steps {
        let start = world.read_state().unwrap();
        let large = Vec::from_iter(compared(&mut world, 1, tolerance).into_iter().filter(is_large));
        if !large.is_empty() {
            // AABBs are found before any threshold, and a nudged step does not report them.
            assert!(large.iter().all(|difference| difference.stage != "bounds"), "{large:#?}");
            let mut nudged = differences_from_nudged_steps(&start, world.read_state().unwrap(), &settings);
            assert!(nudged.any(|differences| !differences.iter().any(is_large)), "{large:#?}");
        }
    }
    world
}

fn is_small(difference: &Difference, settings: &Settings) -> bool {
    let bound = match difference.quantity {
        // At an internal edge the deepest contact counts, and depths that round alike allow √(2 × 10⁻⁷) between
        // normals. A point turns with its normal, on a lever of up to 2 m.
        "normal" if settings.contact_model == crate::ContactModel::Hertz => 1e-3,
        "point (m)" if settings.contact_model == crate::ContactModel::Hertz => 2e-3,
        "corner (m)" | "normal" | "separation (m)" | "position (m)" => 1e-4,
        "point (m)" | "rotation (rad)" | "angle or travel" => 1e-3,
        "velocity (m/s)" => 3e-3,
        "spin (rad/s)" => 1e-1,
        _ => 0.0,
    };
    difference.size.max(difference.largest_apart) <= bound && (bound > 0.0 || difference.apart == 0)
}

/// Some of the random bodies are crushed between kinematic ones. Hundreds of substeps would magnify their rounding past
/// any bound, and so would the long chains of bounces that a low threshold allows.
pub(super) fn undivided() -> Settings {
    Settings { max_substeps: 4, restitution_threshold: Some(1.0), ..Settings::default() }
}

#[test]
fn every_stage_matches_the_reference_with_gauss_seidel() {
    assert_matches_reference(random_bodies(4, 400, DVec3::ZERO), undivided(), 15);
    assert_matches_reference(random_bodies(5, 1100, DVec3::ZERO), undivided(), 5);
}

#[test]
fn added_substeps_and_later_passes_match_the_reference() {
    let mut most = Vec::new();
    for (name, bodies) in [("marbles", Some(100)), ("gripper", None), ("gears", None), ("blocks", None)] {
        let scene = crate::Scene::built_in(name, bodies).unwrap();
        let mut world = World::on_device(scene.settings, Some(device())).unwrap();
        let handles = world.insert_all(scene.bodies).unwrap();
        for ([a, b], joint) in scene.joints {
            world.insert_joint(handles[a], handles[b], joint).unwrap();
        }
        // Where two teeth meet edge to face, rounding picks the points. The motion that comes of them has to agree.
        let is_smooth = |stage: &str| name != "gears" || stage != "narrowphase";
        most.push(assert_stages_agree(world, 20, TOLERANCE, is_smooth).statistics().unwrap().most_substeps);
    }
    assert!(most.iter().all(|&count| count >= 16), "{most:?}");
}

#[test]
fn only_rounding_separates_the_gpu_from_the_reference_in_a_divided_step() {
    let grain = |i: i32| {
        let place = DVec3::from([i % 5, i / 25, i / 5 % 5].map(f64::from)) * 0.024;
        let jitter = 1e-3 * DVec3::from([1.0, 2.3, 4.1].map(|rate| (rate * f64::from(i)).sin()));
        Body::dynamic(Shape::sphere(0.01)).at(place + jitter + 0.05 * DVec3::Y).velocity([0.0, -4.0, 0.0])
    };
    let mut world = World::on_device(Settings::default(), Some(device())).unwrap();
    world.insert_all((0..150).map(grain).chain([Body::fixed(Shape::plane())])).unwrap();
    compared(&mut world, 4, 5.0 * TOLERANCE);
    assert!(world.step_queue().unwrap().dispatches > 100, "the step should have been divided");
}

#[test]
fn every_stage_matches_the_reference_with_jacobi() {
    assert_matches_reference(
        random_bodies(51, 400, DVec3::ZERO),
        Settings { solver: Solver::Jacobi, ..undivided() },
        15,
    );
}

#[test]
fn every_stage_matches_the_reference_in_the_textbook_setting() {
    let textbook =
        Settings { substeps: Some(1), iterations: 8, relax_iterations: 0, softness: 0.0, ..Settings::default() };
    assert_matches_reference(random_bodies(53, 400, DVec3::ZERO), Settings { warm_start: false, ..textbook }, 15);
}

#[test]
fn every_stage_matches_the_reference_with_locks_layers_sensors_and_events() {
    let mut world = assert_matches_reference(random_bodies_with_options(9, 400), undivided(), 15);
    assert!(world.take_events().unwrap().len() > 100);
}

#[test]
fn every_kind_of_joint_matches_the_reference() {
    let jacobi = Settings { solver: Solver::Jacobi, ..undivided() };
    for (seed, count, settings) in [(10, 700, undivided()), (11, 200, jacobi)] {
        let (bodies, mut random) = (random_bodies_with_options(seed, count), Random::new(seed));
        let mut world = World::on_device(settings, Some(device())).unwrap();
        let handles = world.insert_all(bodies.clone()).unwrap();
        for (one, body) in bodies.iter().enumerate().take(count) {
            let distance = |other: &usize| (1e3 * bodies[*other].position.distance(body.position)) as u32;
            // One body is a hub, with more joints than there are colours.
            let other =
                if one % 30 == 0 { Some(7) } else { (0..count).filter(|&other| other != one).min_by_key(distance) };
            let joint = any_joint(body.position.as_vec3(), &mut random);
            // Locks may leave a joint no way to hold, unless one end is free.
            let is_free = |body: &Body| body.body_type == BodyType::Dynamic && !body.locked_rotation.contains(&true);
            if is_free(body) || is_free(&bodies[other.unwrap()]) {
                world.insert_joint(handles[one], handles[other.unwrap()], joint).unwrap();
            }
        }
        // The hub's joints are metres long and overconstrain it, which magnifies rounding.
        let before = world.joints().len();
        let after = assert_stages_agree(world, 10, 5.0 * TOLERANCE, |_| true).joints().len();
        assert!(after > count / 2 && after < before * 19 / 20, "{after} of {before} joints did not break");
    }
}

#[test]
fn sleeping_and_waking_match_the_reference() {
    let mut bodies = vec![Body::fixed(Shape::plane())];
    let stacked =
        |i: i32| Body::dynamic(Shape::cuboid([0.5; 3])).at([3.0 * f64::from(i / 4), 0.5 + f64::from(i % 4), 0.0]);
    bodies.extend((0..12).map(stacked));
    bodies.push(Body::dynamic(Shape::sphere(0.5)).at([-8.0, 0.5, 0.0]).velocity([5.0, 0.0, 0.0]).friction(0.0));
    let mut world = assert_matches_reference(bodies, Settings::default(), 100);
    let asleep: Vec<bool> = world.states().unwrap().iter().map(|(_, state)| state.asleep).collect();
    assert_eq!(asleep[1..13], [[false; 4], [true; 4], [true; 4]].concat(), "only the stack that was struck is awake");
}

#[test]
fn statistics_match_the_reference() {
    let settings = Settings::default();
    let mut fixture = Fixture::new(&device(), &state_of(&random_bodies(8, 500, DVec3::ZERO)), &settings);
    let state = fixture.run(10);
    let total = |partial_stats: &[crate::layout::PartialStats]| {
        crate::layout::PartialStats::total(partial_stats, settings.dt, |_| None)
    };
    let gpu = total(&block_on(fixture.step_queue.device_state.measure()).unwrap());
    let cpu = total(&cpu::measure(&state, &Params::new(&settings)));
    assert_eq!((gpu.pairs, gpu.contacts, gpu.colours), (cpu.pairs, cpu.contacts, cpu.colours));
    assert_eq!((gpu.peak_force, gpu.max_penetration), (cpu.peak_force, cpu.max_penetration));
    for (a, b) in [
        (gpu.kinetic_energy, cpu.kinetic_energy),
        (gpu.rms_speed, cpu.rms_speed),
        (gpu.residual.into(), cpu.residual.into()),
    ] {
        assert!(b > 0.0 && (a / b - 1.0).abs() < 1e-4, "{a} and {b}");
    }
}

#[test]
fn impacts_match_the_reference() {
    // Under Jacobi the cradle's joints have no colour.
    for (name, solver, steps) in
        [("pool", Solver::Pgs, 60), ("cradle", Solver::Pgs, 25), ("cradle", Solver::Jacobi, 25)]
    {
        let scene = crate::Scene::built_in(name, None).unwrap();
        let mut world = World::on_device(Settings { solver, ..scene.settings }, Some(device())).unwrap();
        let handles = world.insert_all(scene.bodies).unwrap();
        for ([a, b], joint) in scene.joints {
            world.insert_joint(handles[a], handles[b], joint).unwrap();
        }
        scene.actions.iter().for_each(|action| action.effect.apply(&mut world, handles[action.body]).unwrap());
        compared(&mut world, steps, 5.0 * TOLERANCE);
    }
}
