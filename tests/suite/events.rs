//! Contact points, contact events and sensors.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, Event, Settings, Shape};

use crate::support::*;

on_both!(
    fn a_resting_kilogram_reads_its_weight_at_any_number_of_substeps(backend: &Backend) {
        for (substeps, sleep) in [(1, false), (4, false), (8, false), (4, true)] {
            let settings = settings(|settings| (settings.substeps, settings.sleep) = (Some(substeps), sleep));
            let mut run =
                Run::new(backend, settings, [ground(), cube([2.0, 0.5, 0.0]).mass(1.0), ball([9.0, 0.5, 0.0])]);
            run.after(120);
            let points = run.world.contacts(run.handles[1]).unwrap();
            assert_eq!(points.len(), 4);
            assert_near(points.iter().map(|point| point.normal_force).sum(), G, 0.01 * G);
            for point in points {
                assert_eq!((point.a, point.b), (run.handles[1], run.handles[0]));
                assert!(point.normal.abs_diff_eq(Vec3::NEG_Y, 1e-3));
                assert!((point.position - 2.0 * DVec3::X).abs().abs_diff_eq(DVec3::new(0.5, 0.0, 0.5), 0.003));
            }
        }
    }

    fn a_sliding_cube_reads_its_friction(backend: &Backend) {
        let mut run = Run::new(backend, awake(), [ground(), cube([0.0, 0.5, 0.0]).mass(1.0).velocity([9.0, 0.0, 0.0])]);
        run.after(30);
        let friction: Vec3 = run.world.contacts(&run.handles).unwrap().iter().map(|point| point.friction_force).sum();
        assert_at_most(friction.distance(0.5 * G * Vec3::X), 0.1);
    }

    fn each_hard_bounce_begins_and_ends_once(backend: &Backend) {
        // It lands at 6.26, 3.13 and 1.57 m/s, and each landing takes one and a half times that in N·s.
        let bouncing = |x: f64| ball([x, 2.5, 0.0]).mass(1.0).restitution(0.5);
        let mut run = Run::new(backend, awake(), [ground().restitution(1.0), bouncing(0.0).events(3.0), bouncing(5.0)]);
        run.after(240);
        let events = run.world.take_events().unwrap();
        assert_eq!(events.len(), 4, "{events:?}");
        for (pair, expected) in events.chunks(2).zip([9.4, 4.7]) {
            let [Event::ContactBegan { a, b, impulse, position, .. }, Event::ContactEnded { .. }] = *pair else {
                panic!("{events:?}")
            };
            assert_eq!((a, b), (run.handles[1], run.handles[0]));
            assert_near(impulse, expected, 0.3);
            assert_at_most(position.length() as f32, 0.03);
        }
        assert_eq!(run.world.take_events().unwrap(), []);
    }

    fn a_contact_lasts_through_sleep_and_ends_when_a_body_goes(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), [ground(), cube([0.0, 0.6, 0.0]).events(0.0).tag(5)]);
        assert!(run.after(120)[1].asleep);
        run.world.apply_impulse(run.handles[1], Vec3::X).unwrap();
        run.after(120);
        assert!(matches!(run.world.take_events().unwrap()[..], [Event::ContactBegan { .. }]));
        run.world.remove(run.handles[1]).unwrap();
        run.after(1);
        assert!(
            matches!(run.world.take_events().unwrap()[..], [Event::ContactEnded { step: 241, a, .. }] if a.tag() == 5)
        );
    }

    fn a_sensor_notices_bodies_and_stops_none(backend: &Backend) {
        let gate = Body::fixed(Shape::cuboid([0.5, 5.0, 5.0])).sensor();
        let probe = Body::kinematic(Shape::cuboid([0.5; 3])).at([-3.01, 3.0, 0.0]).velocity([3.0, 0.0, 0.0]);
        let inside = Body::fixed(Shape::sphere(0.1)).at([0.0, -3.0, 0.0]);
        let mut run =
            Run::new(backend, weightless(), [gate, ball([-2.01, 0.0, 0.0]).velocity([6.0, 0.0, 0.0]), probe, inside]);
        assert_eq!(run.after(120)[1].velocity, 6.0 * Vec3::X);
        let seen = |event: Event| match event {
            Event::SensorEntered { step, sensor, body, .. } => (step, sensor.index(), body.index(), true),
            Event::SensorLeft { step, sensor, body, .. } => (step, sensor.index(), body.index(), false),
            other => panic!("{other:?}"),
        };
        let events = Vec::from_iter(run.world.take_events().unwrap().into_iter().map(seen));
        assert_eq!(events, [(11, 0, 1, true), (31, 0, 1, false), (41, 0, 2, true), (81, 0, 2, false)]);
    }

    fn a_sensor_that_is_moved_notices_a_sleeper_without_waking_it(backend: &Backend) {
        let sensor = Body::fixed(Shape::sphere(1.0)).at([9.0, 2.0, 0.0]).sensor();
        let mut run = Run::new(backend, Settings::default(), [ground(), cube([0.0, 0.5, 0.0]), sensor]);
        run.after(90);
        run.world.set_pose(run.handles[2], [0.0, 1.5, 0.0], Quat::IDENTITY).unwrap();
        assert!(run.after(1)[1].asleep);
        assert!(matches!(run.world.take_events().unwrap()[..], [Event::SensorEntered { step: 91, .. }]));
    }

    fn no_event_is_lost_or_repeated_across_replays(backend: &Backend) {
        let events = |capacity: u32, waits: bool| {
            let dropped = |i: i32| {
                ball([i % 20, i / 400, i / 20 % 20].map(|n| 1.05 * f64::from(n) + 0.6 + 1e-3 * f64::from(i % 7)))
            };
            let bodies = (0..1200).map(|i| dropped(i).events(0.0)).chain([ground()]);
            let mut run = Run::new(backend, settings(|settings| settings.contact_capacity = Some(capacity)), bodies);
            let mut events = Vec::new();
            for _ in 0..60 {
                run.world.step().unwrap();
                events.extend(if waits { run.world.take_events() } else { run.world.poll_events() }.unwrap());
            }
            run.world.remove(&run.handles).unwrap();
            run.after(1);
            events.extend(run.world.take_events().unwrap());
            assert_eq!(open_pairs(&events), 0);
            events.iter().map(describe_event).collect::<Vec<_>>()
        };
        let expected = events(100_000, true);
        assert!(expected.len() >= 2400);
        assert!(events(0, false) == expected);
    }
);
