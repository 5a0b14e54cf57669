//! Joints hold, in machines of real sizes and masses, at the default settings.

use std::f32::consts::TAU;

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, Joint, Motor, Scene, Shape};

use crate::support::*;

/// Bars along x from the origin, each joined to the one before, and the first to a post.
fn bars(backend: &Backend, half: [f32; 3], masses: &[f32], joint: impl Fn(DVec3) -> Joint) -> Run {
    let at = |bars: f64| DVec3::X * 2.0 * f64::from(half[0]) * bars;
    let bar =
        |(index, &mass): (i32, &f32)| Body::dynamic(Shape::cuboid(half)).at(at(f64::from(index) + 0.5)).mass(mass);
    let mut run = Run::new(backend, awake(), [post()].into_iter().chain((0..).zip(masses).map(bar)));
    (0..masses.len()).for_each(|index| _ = run.join(index, index + 1, joint(at(index as f64))));
    run
}

on_both!(
    fn a_gripper_lifts_and_shakes_a_cube(backend: &Backend) {
        let mut gripper = Scene::built_in("gripper", None).unwrap().start(backend.clone()).unwrap();
        let [held, last] = [45, 135].map(|steps| {
            (0..steps).for_each(|_| gripper.step().unwrap());
            Vec::from_iter(gripper.states().unwrap().into_iter().flatten().map(|state| state.position))
        });
        assert_near(last[1].y - held[1].y, 0.1, 1e-4);
        assert_near(last[2].x - last[3].x, 0.05, 0.0003);
        assert_at_most((last[4] - last[1]).distance(held[4] - held[1]), 0.001);
    }

    fn a_gear_train_keeps_its_ratios(backend: &Backend) {
        let mut train = Scene::built_in("gears", None).unwrap().start(backend.clone()).unwrap();
        (0..60).for_each(|_| train.step().unwrap());
        let hinges = train.joints().to_vec();
        for (state, teeth) in train.world().joint_states(hinges).unwrap().into_iter().zip([16.0, -32.0, 20.0, -40.0]) {
            // Half a turn of the first gear, in teeth.
            assert_near(state.unwrap().position / TAU * teeth, 8.0, 0.1);
        }
    }

    fn a_welded_boom_holds_its_line(backend: &Backend) {
        let mut run = bars(backend, [0.5, 0.1, 0.1], &[40.0; 12], Joint::fixed);
        let (first, last) = (run.after(0), run.after(120));
        assert_at_most(drift(&first, &last) / 12.0, 0.01);
    }

    // A rise in the count stiffens joints that are already stretched, which must not feed the swing.
    fn a_tonne_swings_on_a_light_chain_and_gains_no_energy(backend: &Backend) {
        let masses = [[1.0; 20].as_slice(), &[1000.0]].concat();
        let swing = bars(backend, [0.25, 0.05, 0.05], &masses, Joint::ball).follow(21, 200);
        assert_at_most(largest(swing.iter().map(|end| end.position.length())) - 10.25, 0.05);
        let energy_as_height = swing.iter().map(|end| end.position.y + 0.5 * end.velocity.length_squared() / G);
        assert_at_most(largest(energy_as_height.map(f32::abs)), 0.15);
    }

    fn stops_carry_a_chain(backend: &Backend) {
        let stop = 5_f32.to_radians();
        let mut run = bars(backend, [0.125, 0.03, 0.03], &[0.9; 8], |at| Joint::hinge(at, Vec3::Z).limits(-stop, stop));
        run.after(240);
        let hinges = run.world.joints();
        run.world
            .joint_states(hinges)
            .unwrap()
            .iter()
            .for_each(|hinge| assert_near(hinge.unwrap().position, -stop, 0.003));
    }

    fn a_light_hub_carries_heavy_spokes(backend: &Backend) {
        for count in [5, 11, 30] {
            let outward =
                |index: u8| (turn([0.0, 1.0, 0.0], 360.0 * f32::from(index) / f32::from(count)) * Vec3::X).as_dvec3();
            let spoke = |index: u8| Body::dynamic(Shape::cuboid([0.1; 3])).at(1.5 * outward(index)).mass(5.0);
            let mut run =
                Run::new(backend, awake(), [post(), ball([0.0; 3]).mass(1.0)].into_iter().chain((0..count).map(spoke)));
            (0..count).for_each(|index| _ = run.join(1, 2 + usize::from(index), Joint::fixed(outward(index))));
            run.join(0, 1, Joint::fixed([0.0; 3]));
            let (first, last) = (run.after(0), run.after(45));
            assert_at_most(drift(&first, &last), 0.01);
        }
    }

    fn a_far_static_body_holds_a_small_chain_still(backend: &Backend) {
        let far = Body::fixed(Shape::cuboid([1.0; 3])).at([1e5, -3e4, 17.0]).rotation(turn([1.0, 2.0, 3.0], 30.0));
        let link =
            |i: i32| Body::dynamic(Shape::cuboid([0.005, 0.025, 0.005])).at([0.3, -0.025 - 0.05 * f64::from(i), 0.0]);
        let mut run = Run::new(backend, awake(), [far].into_iter().chain((0..4).map(link)));
        (0..4).for_each(|index| _ = run.join(index, index + 1, Joint::ball([0.3, -0.05 * index as f64, 0.0])));
        let (first, last) = (run.after(0), run.after(60));
        assert_at_most(drift(&first, &last), 2e-4);
        assert_at_most(top_speed(&last), 1e-4);
    }

    fn a_position_motor_stops_what_it_swings(backend: &Backend) {
        for (load, torque) in [(10.0, 80.0), (1000.0, 5000.0), (1000.0, 1e5)] {
            let arm = Body::dynamic(Shape::cuboid([0.5, 0.05, 0.05])).at([0.5, 0.0, 0.0]).mass(1.0);
            let weight = Body::dynamic(Shape::sphere(0.2)).at([1.2, 0.0, 0.0]).mass(load);
            let mut run = Run::new(backend, weightless(), [post(), arm, weight]);
            run.join(0, 1, Joint::hinge([0.0; 3], Vec3::Z).motor(Motor::position(1.0, f32::INFINITY, torque)));
            run.join(1, 2, Joint::fixed([1.0, 0.0, 0.0]));
            let angles =
                Vec::from_iter(run.follow(2, 120).iter().map(|state| state.position.y.atan2(state.position.x)));
            assert_at_most(largest(angles.clone()), 1.01);
            assert_near(angles[119], 1.0, 0.01);
        }
    }

    fn a_stiff_spring_is_as_stiff_as_asked(backend: &Backend) {
        let mut run = Run::new(backend, awake(), [post(), ball([0.0, -1.0, 0.0]).gravity_scale(100.0)]);
        run.join(0, 1, Joint::spring([0.0; 3], [0.0, -1.0, 0.0], 100.0, 1.0));
        let expected = 100.0 * G / (100.0 * TAU).powi(2);
        assert_near(-1.0 - run.after(30)[1].position.y, expected, 0.02 * expected);
    }

    fn a_fast_hinge_keeps_its_pin_and_its_speed(backend: &Backend) {
        let arm = Body::dynamic(Shape::cuboid([0.1, 0.02, 0.02])).at([0.1, 0.0, 0.0]);
        let mut run = Run::new(
            backend,
            weightless(),
            [post(), arm.angular_velocity([0.0, 0.0, 300.0]).velocity([0.0, 30.0, 0.0])],
        );
        run.join(0, 1, Joint::hinge([0.0; 3], Vec3::Z));
        let states = run.follow(1, 60);
        assert_at_most(largest(states.iter().map(|state| (state.position.length() - 0.1).abs())), 3e-4);
        assert_near(states[59].angular_velocity.z, 300.0, 1.0);
    }

    fn a_gyroscope_precesses_and_stays_level(backend: &Backend) {
        let rate = G * 0.1 / (0.5 * 0.2 * 0.2 * 200.0);
        let disc = Body::dynamic(Shape::cylinder(0.01, 0.2)).at([0.1, 0.0, 0.0]).rotation(turn([0.0, 0.0, 1.0], -90.0));
        let mut run = Run::new(
            backend,
            awake(),
            [post(), disc.angular_velocity([200.0, rate, 0.0]).velocity([0.0, 0.0, -0.1 * rate])],
        );
        run.join(0, 1, Joint::ball([0.0; 3]));
        let axle = run.after(120)[1].rotation * Vec3::Y;
        assert_near(axle.y, 0.0, 0.005);
        assert_near((-axle.z).atan2(axle.x), 2.0 * rate, 0.02 * rate);
    }

    // Stopping 1 kg at 1 m/s takes 240 N over dt / 4. A fast spin gives the island more substeps, and adds no load.
    fn a_breaking_load_is_averaged_over_a_quarter_of_a_step(backend: &Backend) {
        for (spin, strength, holds) in
            [(0.0, 260.0, true), (0.0, 220.0, false), (900.0, 260.0, true), (900.0, 220.0, false)]
        {
            let bob = ball([0.0, -1.0, 0.0]).mass(1.0).velocity([0.0, -1.0, 0.0]).angular_velocity([0.0, spin, 0.0]);
            let mut run = Run::new(backend, weightless(), [post(), bob]);
            let joint = run.join(0, 1, Joint::ball([0.0, -1.0, 0.0]).break_force(strength));
            let speed = -run.after(2)[1].velocity.y;
            assert_eq!(run.world.statistics().unwrap().most_substeps > 64, spin > 0.0);
            assert_eq!(run.world.contains_joint(joint), holds, "{spin} rad/s and {strength} N");
            assert_near(speed, (1.0 - strength / 240.0).max(0.0), 0.01);
        }
    }
);
