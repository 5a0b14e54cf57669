//! The prescribed motions of kinematic bodies, in every contact model.

use std::f64::consts::{FRAC_PI_2, TAU};

use rockfall::glam::{DQuat, DVec3, Vec3};
use rockfall::{Backend, Body, BodyType, Joint, Motion, Settings, Shape, World};

use crate::grains::*;
use crate::support::*;

fn block(position: [f64; 3]) -> Body {
    soft(Body::kinematic(Shape::cuboid([0.3, 0.05, 0.3]))).at(position)
}

on_both!(
    fn motions_add_up_between_their_times(backend: &Backend) {
        let circle = [
            Motion::oscillate([0.2, 0.0, 0.0], 1.3).start(0.11),
            Motion::oscillate([0.0, 0.2, 0.0], 1.3).start(0.11).phase(FRAC_PI_2),
        ];
        let bodies = [
            circle
                .into_iter()
                .fold(block([0.0; 3]), Body::motion)
                .motion(Motion::translate([0.0, 0.0, 1.0]).start(0.02).stop(0.21)),
            block([5.0, 0.0, 0.0])
                .motion(Motion::rotate([0.0, 3.0, 0.0]).pivot([4.0, 0.0, 0.0]))
                .motion(Motion::translate([0.0, 1.0, 0.0])),
            block([9.0, 0.0, 0.0]).motion(Motion::rock([0.0, 0.0, 0.4], 2.0).pivot([9.0, 1.0, 0.0]).stop(0.305)),
        ];
        for mut settings in every_model(DOWN) {
            let mut run = Run::new(backend, settings.clone(), bodies.clone());
            run.after(10);
            settings.dt /= 2.0;
            run.world.set_settings(settings).unwrap();
            run.after(10);
            run.world = reloaded(&mut run.world, backend);
            let (ends, time) = (run.after(20), run.world.time());
            let (sine, cosine) = (TAU * 1.3 * (time - 0.11)).sin_cos();
            let (turned, rocked) =
                (DQuat::from_rotation_y(3.0 * time), DQuat::from_rotation_z(0.4 * (TAU * 2.0 * 0.305).sin()));
            let expected = [
                (DVec3::new(0.2 * sine, 0.2 * (cosine - 1.0), 0.19), DQuat::IDENTITY),
                (DVec3::new(4.0, time, 0.0) + turned * DVec3::X, turned),
                (DVec3::new(9.0, 1.0, 0.0) - rocked * DVec3::Y, rocked),
            ];
            for (end, (position, rotation)) in ends.iter().zip(expected) {
                assert_at_most(end.precise_position.distance(position) as f32, 1e-5);
                assert!(end.rotation.as_dquat().abs_diff_eq(rotation, 1e-5), "{end:?}");
            }
        }
    }

    fn a_shaker_throws_its_load_only_above_one_g(backend: &Backend) {
        for settings in every_model(DOWN) {
            let shaker = |x: f64, peak: f32| {
                // It starts from the bottom of its stroke, at rest.
                let shaking = Motion::oscillate(Vec3::Y * peak * G / (TAU as f32 * 5.0).powi(2), 5.0)
                    .phase(-FRAC_PI_2)
                    .start(0.05);
                [block([x, -0.05, 0.0]).motion(shaking), bead(0.05, [x, 0.05, 0.0]).restitution(0.0)]
            };
            let mut run = Run::new(backend, settings, [shaker(0.0, 0.85), shaker(1.0, 1.6)].concat());
            let frames = Vec::from_iter((0..27).map(|_| run.after(1)));
            let gap = |first: usize| {
                largest(frames.iter().map(|frame| frame[first + 1].position.y - frame[first].position.y - 0.1))
            };
            assert_at_most(gap(0), 5e-5);
            assert!(gap(2) > 0.003, "{}", gap(2));
        }
    }

    fn a_jointed_body_follows_the_path_and_not_its_chords(backend: &Backend) {
        let shaking = Motion::oscillate([0.1, 0.0, 0.0], 5.0).phase(-FRAC_PI_2);
        let mut run = Run::new(backend, weightless(), [block([0.0; 3]).motion(shaking), ball([0.0, 2.0, 0.0])]);
        run.join(0, 1, Joint::fixed([0.0, 2.0, 0.0]));
        // The velocity is greatest a quarter of the way through a cycle, and the last chord has 4.5% less.
        assert_near(run.after(15)[1].velocity.x / (0.1 * TAU as f32 * 5.0), 1.0, 0.01);
    }

    fn a_motion_ends_with_a_velocity_a_type_or_the_body(backend: &Backend) {
        let moving = |x: f64| block([x, 0.0, 0.0]).motion(Motion::translate([0.0, 1.0, 0.0]));
        let mut run = Run::new(backend, Settings::default(), [0.0, 1.0, 2.0, 3.0].map(moving));
        run.after(6);
        run.world.set_velocity(run.handles[0], Vec3::ZERO).unwrap();
        run.world.set_type(run.handles[1], BodyType::Static).unwrap();
        run.world.set_type(run.handles[1], BodyType::Kinematic).unwrap();
        run.world.replace(run.handles[2], block([2.0, 0.1, 0.0])).unwrap();
        run.world.remove(run.handles[3]).unwrap();
        run.after(5);
        run.world.insert(block([3.0, 0.1, 0.0])).unwrap();
        run.after(5).iter().for_each(|end| assert_near(end.position.y, 0.1, 1e-6));
    }
);

#[test]
fn a_motion_that_cannot_be_followed_is_refused() {
    let mut world = World::with_backend(Settings::default(), Backend::Cpu).unwrap();
    let shaking = |frequency: f64| Motion::oscillate([0.0, 1e-3, 0.0], frequency);
    let complaint = world.insert(block([0.0; 3]).motion(shaking(50.0))).unwrap_err().to_string();
    assert!(complaint.contains("`dt` to 5e-3 or less"), "{complaint}");
    assert_invalid(world.insert(ball([0.0; 3]).motion(shaking(1.0))), "motion");
    assert_invalid(world.insert(block([0.0; 3]).velocity(Vec3::X).motion(shaking(1.0))), "motion");
    assert_invalid(world.insert(block([0.0; 3]).motion(shaking(0.0))), "motion[0].frequency");
    assert_invalid(world.insert(block([0.0; 3]).motion(shaking(1.0).start(2.0).stop(1.0))), "motion[0].stop");
    world.insert(block([0.0; 3]).motion(shaking(15.0))).unwrap();
    assert_invalid(world.set_settings(settings(|settings| settings.dt = 0.1)), "motion");
}
