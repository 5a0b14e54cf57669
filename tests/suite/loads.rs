//! Rigid bodies stay rigid under load, at the default settings, whatever their size and their masses.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, ContactModel, Event, Joint, Motor, Scene, Settings, Shape};

use crate::support::*;

/// A size from 1 mm to 100 m and a ratio of masses from 1 to 1000. The first seeds take the extremes.
fn scale_of(seed: u32, random: &mut Random) -> (f32, f32) {
    let drawn = (10_f32.powf(random.between(-3.0, 2.0)), 10_f32.powf(random.between(0.0, 3.0)));
    [(1e-3, 1000.0), (100.0, 1000.0)].get(seed as usize).copied().unwrap_or(drawn)
}

fn block(size: f32, place: [f32; 3]) -> Body {
    Body::dynamic(Shape::cuboid([0.5 * size; 3])).at((size * Vec3::from(place)).as_dvec3())
}

fn floor() -> Body {
    Body::fixed(Shape::plane())
}

/// Twice the tolerance. A millimetre under a thousand times its weight would need 1,500 substeps for that, and says so.
fn largest_yield(run: &mut Run) -> f32 {
    let events = run.world.take_events().unwrap();
    if events.iter().any(|event| matches!(event, Event::OutOfSubsteps { .. })) { 0.035 } else { 0.01 }
}

#[track_caller]
fn assert_share(what: &str, error: f32, (size, ratio): (f32, f32), most: f32) {
    assert!(error <= most * size, "{what} is {} of {size} m, at a ratio of {ratio}", error / size);
}

/// Beads of 5 mm in a square tube, about 60 deep once they have settled.
fn beads(side: usize) -> Vec<Body> {
    let made = |body: Body| body.density(2500.0).friction(0.0).elasticity(5e7, 0.3);
    let (mut random, half) = (Random::new(1), 0.0028 * side as f32);
    let wall = |normal: Vec3| {
        floor().at((-half * normal.with_y(0.0)).as_dvec3()).rotation(Quat::from_rotation_arc(Vec3::Y, normal))
    };
    let walls = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(wall);
    let bead = |index: usize| {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|place| place as f32));
        let place = 0.0056 * (cell + 0.5) - half * Vec3::new(1.0, 0.0, 1.0) + random.vector(0.00028);
        Body::dynamic(Shape::sphere(0.0025)).at(place.as_dvec3())
    };
    walls.into_iter().chain((0..side * side * 83).map(bead)).map(made).collect()
}

on_both!(
    fn stacks_keep_their_height(backend: &Backend) {
        for seed in seeds(5) {
            let mut random = Random::new(seed);
            let scale @ (size, ratio) = scale_of(seed, &mut random);
            let count = 2 + random.below(4);
            let layer = |index: usize| {
                let place = [random.between(-0.05, 0.05), index as f32 + 0.5, random.between(-0.05, 0.05)];
                block(size, place).density(if index + 1 == count { 100.0 * ratio } else { 100.0 })
            };
            let mut run = Run::new(backend, awake(), Vec::from_iter((0..count).map(layer).chain([floor()])));
            let (first, settled, last) = (run.after(0), run.after(50), run.after(10));
            assert_share("the sinking of a layer", drift(&first, &last) / count as f32, scale, largest_yield(&mut run));
            assert_share("the motion of a layer", drift(&settled, &last) / count as f32, scale, 0.005);
        }
    }

    fn chains_keep_their_length(backend: &Backend) {
        for seed in seeds(5) {
            let mut random = Random::new(seed);
            let scale @ (size, ratio) = scale_of(seed, &mut random);
            let count = 3 + random.below(5);
            let along = turn([0.0, 0.0, 1.0], random.between(0.0, 45.0));
            let point = |distance: f32| (along * Vec3::NEG_Y * 2.0 * size * distance).as_dvec3();
            let link = |index: usize| {
                let link = Body::dynamic(Shape::cuboid(size * Vec3::new(0.5, 1.0, 0.5))).rotation(along);
                link.at(point(index as f32 + 0.5)).density(if index + 1 == count { 100.0 * ratio } else { 100.0 })
            };
            let mut run = Run::new(backend, awake(), [post().mask(0)].into_iter().chain((0..count).map(link)));
            (0..count).for_each(|index| _ = run.join(index, index + 1, Joint::ball(point(index as f32))));
            let reach = largest(run.follow(count, 60).iter().map(|end| end.position.length()));
            let stretch = reach - point(count as f32 - 0.5).length() as f32;
            assert_share("the stretch of a link", stretch / count as f32, scale, largest_yield(&mut run));
        }
    }

    // The jaw presses with up to a thousand times the weight of what it holds against a wall.
    fn pinches_hold_their_load(backend: &Backend) {
        for seed in seeds(5) {
            let scale @ (size, ratio) = scale_of(seed, &mut Random::new(seed));
            let wall = floor().rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::X));
            let mut run =
                Run::new(backend, awake(), [wall, block(size, [0.5, 0.0, 0.0]), block(size, [1.5, 0.0, 0.0])]);
            let press = Motor::velocity(-(G * size).sqrt(), ratio.max(4.0) * G * 1000.0 * size.powi(3));
            run.join(0, 2, Joint::slider(DVec3::X * f64::from(1.5 * size), Vec3::X).motor(press));
            let (first, settled, last) = (run.after(0), run.after(30), run.after(30));
            let closing = first[2].position.x - last[2].position.x;
            assert_share("the closing of the jaw", closing / 2.0, scale, largest_yield(&mut run));
            assert_share("the slip", drift(&first, &last), scale, 0.05);
            assert_share("the creep", drift(&settled, &last), scale, 0.005);
        }
    }

    fn a_column_of_fifty_stands(backend: &Backend) {
        let cubes = (0..50).map(|i| cube([0.02 * (-1.0_f64).powi(i), f64::from(i) + 0.5, 0.0]));
        let mut run = Run::new(backend, awake(), cubes.chain([ground()]));
        let (first, last) = (run.after(0), run.after(600));
        assert_at_most(drift(&first, &last), 0.15);
    }

    fn a_tonne_lands_on_a_kilogram(backend: &Backend) {
        let bodies = [ground(), cube([0.0, 0.5, 0.0]).mass(1.0), cube([0.1, 1.7, 0.0]).mass(1000.0)];
        let heights =
            Vec::from_iter(Run::new(backend, awake(), bodies).follow(2, 120).iter().map(|state| state.position.y));
        assert_at_most(1.5 + largest(heights.iter().map(|height| -height)), 0.03);
        assert_near(heights[119], 1.5, 0.008);
    }

    fn thirty_coins_keep_their_height(backend: &Backend) {
        let coin = |i: i32| Body::dynamic(Shape::cylinder(0.001, 0.012)).at([0.0, 0.001 + 0.00201 * f64::from(i), 0.0]);
        let last = Run::new(backend, awake(), (0..30).map(coin).chain([ground()])).after(40);
        assert_near(last[29].position.y + 0.001, 0.06, 0.0005);
        assert_at_most(top_speed(&last), 0.002);
    }

    fn marbles_fill_a_jar(backend: &Backend) {
        let mut jar = Scene::built_in("marbles", Some(150)).unwrap().start(backend.clone()).unwrap();
        (0..40).for_each(|_| jar.step().unwrap());
        let marbles = Vec::from_iter(jar.states().unwrap().into_iter().flatten().skip(5).map(|state| state.position));
        assert!(marbles.len() == 150 && marbles.iter().all(|centre| centre.x.abs().max(centre.z.abs()) < 0.0192));
        assert_at_most(jar.world().statistics().unwrap().max_penetration, 0.0002);
    }

    fn a_toy_tower_stands(backend: &Backend) {
        let mut tower = Scene::built_in("blocks", None).unwrap().start(backend.clone()).unwrap();
        let [first, last] = [0, 60].map(|steps| {
            (0..steps).for_each(|_| tower.step().unwrap());
            Vec::from_iter(tower.states().unwrap().into_iter().flatten())
        });
        assert_at_most(drift(&first, &last), 0.0015);
    }
);

/// Of such a bed's centre of mass, under Hertz contact. Only a long run has time to measure it again, or for the CPU.
const HERTZ_HEIGHT: f32 = 0.1475;

/// The solid fraction goes as one over the height of the centre of mass.
#[test]
fn a_deep_bed_of_beads_packs_as_hertz_grains_do() {
    let settled_height = |backend: &Backend, settings: Settings| {
        let steps = (0.6 / settings.dt) as usize;
        let states = Run::new(backend, settings, beads(5)).after(steps);
        states[5..].iter().map(|bead| bead.position.y).sum::<f32>() / (states.len() - 5) as f32
    };
    let (mut expected, mut backends) = (HERTZ_HEIGHT, vec![shared_gpu()]);
    if is_long_run() {
        let mut hertz = Settings::for_model(ContactModel::Hertz);
        hertz.dt = 1.5e-5;
        expected = settled_height(&Backend::Cpu, hertz);
        backends.push(Backend::Cpu);
    }
    for backend in backends {
        assert_near(settled_height(&backend, awake()) / expected, 1.0, 0.05);
    }
}
