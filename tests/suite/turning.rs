//! Bodies that turn far within a step: free, jointed or in contact.

use rockfall::glam::{Quat, Vec3};
use rockfall::{Backend, Body, BodyState, Event, Joint, Motor, Settings, Shape};

use crate::support::*;

/// More substeps must never make a result worse.
fn with_each_count(base: Settings) -> [Settings; 3] {
    [None, Some(16), Some(64)].map(|substeps| {
        let mut settings = base.clone();
        settings.substeps = substeps;
        settings
    })
}

fn riding_crate() -> Body {
    Body::dynamic(Shape::cuboid([0.25; 3]))
        .at([2.0, 0.25, 0.0])
        .mass(50.0)
        .velocity([0.0, 0.0, -2.0])
        .angular_velocity(Vec3::Y)
}

fn place_on(table: &BodyState, rider: &BodyState) -> Vec3 {
    table.rotation.inverse() * (rider.position - table.position)
}

/// Of a box, about the origin.
fn angular_momentum(state: &BodyState, half: [f32; 3], mass: f32) -> Vec3 {
    let squares = Vec3::from(half) * Vec3::from(half);
    let inertia = mass / 3.0 * (squares.element_sum() - squares);
    state.rotation * (inertia * (state.rotation.inverse() * state.angular_velocity))
        + mass * state.position.cross(state.velocity)
}

on_both!(
    fn a_crate_keeps_its_place_on_a_turntable(backend: &Backend) {
        for settings in with_each_count(awake()) {
            let table = Body::kinematic(Shape::cylinder(0.1, 3.0)).at([0.0, -0.1, 0.0]).angular_velocity(Vec3::Y);
            let mut run = Run::new(backend, settings, [table, riding_crate()]);
            let (first, last) = (run.after(30), run.after(180));
            assert_at_most(place_on(&first[0], &first[1]).distance(place_on(&last[0], &last[1])), 0.001);
        }
    }

    fn a_free_turntable_keeps_its_speed_under_a_crate(backend: &Backend) {
        for settings in with_each_count(awake()) {
            let table =
                Body::dynamic(Shape::cylinder(0.1, 3.0)).at([0.0, -0.1, 0.0]).mass(50.0).angular_velocity(Vec3::Y);
            let mut run = Run::new(backend, settings, [post(), table, riding_crate()]);
            run.join(0, 1, Joint::hinge([0.0, -0.1, 0.0], Vec3::Y));
            assert_near(run.after(180)[1].angular_velocity.y, 1.0, 0.002);
        }
    }

    fn a_top_keeps_its_spin_and_its_lean(backend: &Backend) {
        let parts = [(Shape::cylinder(0.005, 0.05), Vec3::ZERO), (Shape::sphere(0.004), -0.04 * Vec3::Y)];
        let (shape, lean) =
            (Shape::compound(parts.map(|(shape, place)| (shape, place, Quat::IDENTITY))), turn([0.0, 0.0, 1.0], 15.0));
        let top =
            Body::dynamic(shape).at([0.0, 0.004 + 0.04 * 15_f64.to_radians().cos(), 0.0]).rotation(lean).friction(0.0);
        // It starts in steady precession, at 3.2 rad/s.
        let last = Run::new(backend, awake(), [ground(), top.angular_velocity(lean * Vec3::Y * 96.9 + 3.2 * Vec3::Y)])
            .after(90)[1];
        assert_near((last.rotation.inverse() * last.angular_velocity).y, 100.0, 1.0);
        assert_near((last.rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees(), 15.0, 1.0);
    }

    fn a_bolt_keeps_its_angular_momentum_and_its_energy(backend: &Backend) {
        let half = [0.004, 0.03, 0.005];
        let bolt = Body::dynamic(Shape::cuboid(half)).mass(0.04).angular_velocity([25.0, 150.0, 10.0]);
        let mut run = Run::new(backend, weightless(), [bolt]);
        let [first, last] = [run.after(0)[0], run.after(600)[0]].map(|state| {
            let momentum = angular_momentum(&state, half, 0.04);
            (momentum, momentum.dot(state.angular_velocity))
        });
        assert_at_most(first.0.distance(last.0) / first.0.length(), 0.002);
        assert_near(last.1 / first.1, 1.0, 0.01);
    }

    // With a fixed count the links' inertias are raised, and with none they need not be.
    fn motors_cannot_turn_a_floating_robot(backend: &Backend) {
        for substeps in [None, Some(4), Some(16)] {
            let links = [
                ([0.19, 0.06, 0.05], 7.0, [0.0, 0.0, 0.0]),
                ([0.03, 0.03, 0.03], 0.68, [0.19, 0.0, 0.07]),
                ([0.02, 0.1, 0.02], 1.15, [0.19, -0.1, 0.14]),
                ([0.02, 0.1, 0.02], 0.15, [0.19, -0.3, 0.14]),
            ];
            let link = |(half, mass, place): ([f32; 3], f32, [f64; 3])| {
                Body::dynamic(Shape::cuboid(half)).mass(mass).at(place).mask(0)
            };
            let floating = settings(|settings| {
                (settings.gravity, settings.sleep, settings.substeps) = (Vec3::ZERO, false, substeps)
            });
            let mut run = Run::new(backend, floating, links.map(link));
            let hinges = [
                ([0.19, 0.0, 0.05], Vec3::X, 9.0),
                ([0.19, 0.0, 0.14], Vec3::Z, -13.0),
                ([0.19, -0.2, 0.14], Vec3::Z, 17.0),
            ];
            for (index, (anchor, axis, speed)) in hinges.into_iter().enumerate() {
                run.join(
                    index,
                    index + 1,
                    Joint::hinge(anchor, axis).limits(-12.0, 12.0).motor(Motor::velocity(speed, 24.0)),
                );
            }
            let last = run.after(180);
            let momentum: Vec3 =
                last.iter().zip(links).map(|(state, (half, mass, _))| angular_momentum(state, half, mass)).sum();
            // The leg alone has about 0.5 kg·m²/s while it swings.
            assert_at_most(momentum.length(), 0.001);
        }
    }

    fn a_coasting_car_does_not_speed_up(backend: &Backend) {
        for settings in with_each_count(awake()) {
            let axles = [[1.4, 0.35, 0.9], [1.4, 0.35, -0.9], [-1.4, 0.35, 0.9], [-1.4, 0.35, -0.9]];
            let wheel = |axle: [f64; 3]| {
                let wheel = Body::dynamic(Shape::cylinder(0.1, 0.35)).at(axle).rotation(turn([1.0, 0.0, 0.0], 90.0));
                wheel.mass(20.0).angular_velocity([0.0, 0.0, -20.0 / 0.35])
            };
            let chassis = Body::dynamic(Shape::cuboid([2.0, 0.25, 0.7])).at([0.0, 0.6, 0.0]).mass(1200.0);
            let parts = [chassis].into_iter().chain(axles.map(wheel)).map(|part| part.velocity([20.0, 0.0, 0.0]));
            let mut run = Run::new(backend, settings, parts.chain([Body::fixed(Shape::plane())]));
            (1..).zip(axles).for_each(|(wheel, axle)| _ = run.join(0, wheel, Joint::hinge(axle, Vec3::Z)));
            assert_near(run.after(120)[0].velocity.x, 19.99, 0.02);
        }
    }

    // It has bounced clear again before the step's last collision pass.
    fn a_blow_early_in_a_step_is_reported(backend: &Backend) {
        let bar = Body::dynamic(Shape::cuboid([0.5, 0.05, 0.05])).at([0.0, 0.06, 0.0]).restitution(1.0).events(0.0);
        let bar = bar.velocity([0.0, -20.0, 0.0]).angular_velocity([0.0, 100.0, 0.0]);
        let mut run = Run::new(backend, awake(), [ground().restitution(1.0).friction(0.0), bar]);
        let after = run.after(1)[1];
        assert!(after.position.y > 0.25 && run.world.contacts(run.handles[1]).unwrap().is_empty(), "{after:?}");
        let events = run.world.take_events().unwrap();
        let [Event::ContactBegan { impulse, .. }] = events[..] else { panic!("{events:?}") };
        assert_near(impulse, 10.0 * 40.0, 10.0);
        run.after(1);
        assert!(matches!(run.world.take_events().unwrap()[..], [Event::ContactEnded { .. }]));
    }
);
