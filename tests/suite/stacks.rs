//! Resting contact at the default settings, with sleeping off.

use rockfall::glam::DVec3;
use rockfall::{Backend, Body, BodyState, Scene, Shape, Solver};

use crate::support::*;

fn assert_stands(backend: &Backend, bodies: impl IntoIterator<Item = Body>, steps: usize, most_drift: f32) {
    let mut run = Run::new(backend, awake(), bodies);
    let (first, last) = (run.after(0), run.after(steps));
    assert_at_most(drift(&first, &last), most_drift);
    assert_at_most(top_speed(&last), 0.02);
}

fn column(origin: DVec3) -> impl Iterator<Item = Body> {
    (0..12).map(move |i| cube(origin + DVec3::new(0.02 * (-1.0_f64).powi(i), f64::from(i) + 0.5, 0.0)))
}

on_both!(
    fn a_column_of_twelve_stands(backend: &Backend) {
        assert_stands(backend, column(DVec3::ZERO).chain([ground()]), 600, 0.08);
    }

    fn a_column_stands_a_hundred_kilometres_out(backend: &Backend) {
        assert_stands(backend, column(DVec3::new(1e5, 0.0, -1e5)).chain([Body::fixed(Shape::plane())]), 600, 0.08);
    }

    fn a_pyramid_of_820_stands(backend: &Backend) {
        assert_stands(backend, pyramid(40), 600, 0.25);
    }

    fn one_plate_carries_400_cubes(backend: &Backend) {
        let plate = Body::dynamic(Shape::cuboid([13.0, 0.5, 13.0])).at([0.0, 0.5, 0.0]);
        let cubes = (0..400).map(|i| cube([1.25 * (f64::from(i / 20) - 9.5), 1.5, 1.25 * (f64::from(i % 20) - 9.5)]));
        assert_stands(backend, cubes.chain([ground(), plate]), 240, 0.02);
    }

    fn one_plate_rests_on_400_pegs(backend: &Backend) {
        let plate = Body::dynamic(Shape::cuboid([13.0, 0.5, 13.0])).at([0.0, 0.7, 0.0]);
        let peg = |i: i32| Body::fixed(Shape::sphere(0.2)).at([f64::from(i / 20) - 9.5, 0.0, f64::from(i % 20) - 9.5]);
        assert_stands(backend, (0..400).map(peg).chain([plate]), 120, 0.01);
    }

    fn a_heavy_cube_rests_on_a_light_one(backend: &Backend) {
        let bodies = [ground(), cube([0.0, 0.5, 0.0]).mass(1.0), cube([0.0, 1.7, 0.0]).mass(100.0)];
        let states = Run::new(backend, awake(), bodies).after(300);
        assert_near(states[2].position.y, 1.5, 0.04);
        assert_at_most(top_speed(&states), 0.02);
    }

    fn crossed_edges_meet(backend: &Backend) {
        let ridge = Body::fixed(Shape::cuboid([2.0, 0.5, 0.5])).rotation(turn([1.0, 0.0, 0.0], 45.0));
        let beam =
            Body::dynamic(Shape::cuboid([0.5, 0.5, 2.0])).at([0.0, 1.6, 0.0]).rotation(turn([0.0, 0.0, 1.0], 45.0));
        assert_near(Run::new(backend, awake(), [ridge, beam]).after(40)[1].position.y, 2.0_f32.sqrt(), 0.01);
    }

    fn the_size_of_the_floor_does_not_matter(backend: &Backend) {
        for half in [1.0, 100.0, 10_000.0] {
            let floor = Body::fixed(Shape::cuboid([half, 1.0, half])).at([0.0, -1.0, 0.0]);
            let small = [(Shape::cuboid([0.1; 3]), 0.0), (Shape::sphere(0.1), 0.5)]
                .map(|(shape, x)| Body::dynamic(shape).at([x + 0.3 * f64::from(half), 0.15, 0.0]));
            for state in &Run::new(backend, awake(), small.into_iter().chain([floor])).after(120)[..2] {
                assert_near(state.position.y, 0.1, 0.001);
            }
        }
    }

    fn coincident_bodies_part_gently(backend: &Backend) {
        let twins = [cube([0.0; 3]), cube([0.0; 3]), ball([20.0, 0.0, 0.0]), ball([20.0, 0.0, 0.0])];
        let mut run = Run::new(backend, weightless(), twins);
        assert_at_most(largest((0..120).map(|_| top_speed(&run.after(1)))), 3.1);
        for pair in run.after(0).chunks(2) {
            assert!((0.97..7.0).contains(&pair[0].position.distance(pair[1].position)));
        }
    }

    fn sizes_a_hundred_times_apart_collide(backend: &Backend) {
        let tower = [(5.0, 5.0), (1.5, 11.52), (0.5, 13.54), (0.15, 14.21), (0.05, 14.43)]
            .map(|(half, y)| Body::dynamic(Shape::cuboid([half; 3])).at([0.0, y, 0.0]));
        let grit = (0..40).map(|i| Body::dynamic(Shape::sphere(0.05)).at([4.5, 10.3, 0.2 * f64::from(i - 20)]));
        let states = Run::new(backend, awake(), tower.into_iter().chain(grit).chain([ground()])).after(120);
        assert_near(states[4].position.y, 14.35, 0.03);
        states[5..45].iter().for_each(|grain| assert_near(grain.position.y, 10.05, 0.02));
    }

    fn a_pile_settles_in_its_bin(backend: &Backend) {
        for (solver, count, half_bin) in [(Solver::Pgs, 1000, 6.5), (Solver::Jacobi, 216, 4.1)] {
            let mut scene = Scene::built_in("pile", Some(count)).unwrap();
            scene.settings.solver = solver;
            let mut playback = scene.start(backend.clone()).unwrap();
            (0..480).for_each(|_| playback.step().unwrap());
            let states: Vec<BodyState> = playback.states().unwrap().into_iter().flatten().skip(5).collect();
            assert!(states.iter().all(
                |BodyState { position, .. }| position.y > 0.45 && position.x.abs().max(position.z.abs()) < half_bin
            ));
            assert_at_most(states.iter().map(|state| state.velocity.length()).sum::<f32>() / count as f32, 0.02);
            assert_at_most(playback.world().statistics().unwrap().max_penetration, 0.03);
        }
    }
);
