//! Changing a world between its steps.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Blast, Body, BodyType, Error, Settings, Shape, Solver};

use crate::support::*;

on_both!(
    fn a_body_inserted_into_a_running_world_lands_on_what_is_there(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), [Body::fixed(Shape::plane()), ball([0.0, 0.5, 0.0])]);
        assert!(run.after(90)[1].asleep);
        run.world.insert_all([cube([3.0, 1.0, 0.0]), cube([3.0, 2.5, 0.0])]).unwrap();
        run.after(5);
        run.world.insert(ball([3.0, 4.0, 0.0])).unwrap();
        let states = run.after(120);
        states[1..].iter().zip([0.5, 0.5, 1.5, 2.5]).for_each(|(state, y)| assert_near(state.position.y, y, 0.01));
    }

    fn indices_are_reused_and_old_handles_stay_stale(backend: &Backend) {
        let mut run = Run::new(backend, awake(), [ground()]);
        let mut gone = Vec::new();
        for tag in 0..40 {
            let body = run.world.insert(ball([0.0, 0.5, 0.0]).tag(tag)).unwrap();
            assert!(body.index() <= 5 && body.tag() == tag);
            assert_near(run.after(1)[1].position.y, 0.5, 0.002);
            assert!(gone.iter().all(|&old| matches!(run.world.set_velocity(old, Vec3::X), Err(Error::StaleHandle))));
            run.world.remove(body).unwrap();
            gone.push(body);
        }
        assert_eq!(run.world.bodies(), run.handles);
    }

    fn a_removed_body_leaves_no_contact_on_a_turning_plane(backend: &Backend) {
        let turntable = Body::kinematic(Shape::plane()).angular_velocity(Vec3::Y).events(0.0);
        let mut run = Run::new(backend, awake(), [turntable, ball([0.0, 0.5, 0.0])]);
        run.after(2);
        run.world.remove(run.handles[1]).unwrap();
        run.after(4);
        assert_eq!(open_pairs(&run.world.take_events().unwrap()), 0);
        assert_eq!(run.world.insert(ball([0.0, 0.5, 0.0])).unwrap().index(), 1);
        run.after(2);
        assert_eq!(run.world.statistics().unwrap().contacts, 1);
    }

    fn a_list_takes_an_edit_whole_or_not_at_all(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), [ball([0.0, 5.0, 0.0]), ball([0.0, 9.0, 0.0]), ground()]);
        run.after(1);
        assert_invalid(run.world.set_velocity(&run.handles, Vec3::X), "body");
        assert_invalid(run.world.insert_all([ball([9.0; 3]), ball([f64::NAN; 3])]), "bodies[1].position");
        assert_eq!((top_speed(&run.after(1)), run.world.body_count()), (0.0, 3));
        run.world.set_velocity(&run.handles[..2], Vec3::X).unwrap();
        assert!(run.after(1)[..2].iter().all(|state| state.velocity == Vec3::X));
    }

    fn moving_a_support_drops_its_sleeping_load(backend: &Backend) {
        for support in [ground(), Body::fixed(Shape::plane())] {
            let mut run = Run::new(backend, Settings::default(), [support, cube([0.0, 0.5, 0.0])]);
            let states = run.after(90);
            assert!(states[1].asleep);
            run.world.set_pose(run.handles[0], states[0].precise_position - DVec3::Y, Quat::IDENTITY).unwrap();
            assert_near(run.after(90)[1].position.y, -0.5, 0.003);
            run.world.set_pose(run.handles[1], [40.0, 0.0, 0.0], turn([0.0, 1.0, 0.0], 30.0)).unwrap();
            let moved = run.after(90)[1];
            assert_at_most(moved.position.distance(Vec3::new(40.0, -0.5, 0.0)), 0.003);
            assert_near(moved.rotation.to_axis_angle().1.to_degrees(), 30.0, 0.1);
        }
    }

    fn a_kinematic_body_reaches_its_target_and_stops(backend: &Backend) {
        let mut run =
            Run::new(backend, weightless(), [Body::kinematic(Shape::cuboid([0.5; 3])), ball([1.5, 0.0, 0.0])]);
        for step in 1..=60 {
            run.world.set_target(run.handles[0], [0.02 * f64::from(step), 0.0, 0.0], Quat::IDENTITY).unwrap();
            run.world.step().unwrap();
        }
        assert_near(run.after(30)[1].velocity.x, 1.2, 0.01);
        assert_near(run.after(0)[0].position.x, 1.2, 1e-5);
        for degrees in [3.0, 100.0] {
            let wanted = turn([1.0, 2.0, 3.0], degrees);
            run.world.set_target(run.handles[0], [0.0, 9.0, 0.0], -wanted).unwrap();
            assert!(run.after(3)[0].rotation.abs_diff_eq(wanted, 1e-3));
        }
        assert_invalid(run.world.set_target(run.handles[1], DVec3::ZERO, Quat::IDENTITY), "body");
    }

    fn a_change_of_type_holds_a_body_and_lets_it_go(backend: &Backend) {
        let shelf = Body::fixed(Shape::cuboid([1.0, 0.5, 1.0])).at([0.0, 3.5, 0.0]).mass(50.0);
        let mut run = Run::new(backend, Settings::default(), [ground(), shelf, ball([0.0, 4.5, 0.0]).mass(10.0)]);
        assert!(run.after(90)[2].asleep);
        run.world.set_type(run.handles[1], BodyType::Dynamic).unwrap();
        assert_near(run.after(20)[2].velocity.y, -G / 3.0, 0.02);
        run.world.set_type(run.handles[1], BodyType::Static).unwrap();
        let height = run.after(0)[1].position.y;
        assert_near(run.after(60)[2].position.y, height + 1.0, 0.01);
        run.world.set_type(run.handles[1], BodyType::Dynamic).unwrap();
        assert_near(run.after(120)[2].position.y, 1.5, 0.01);
        let on_ground: f32 = run.world.contacts(run.handles[0]).unwrap().iter().map(|point| point.normal_force).sum();
        assert_near(on_ground, 60.0 * G, 0.6 * G);
    }

    fn a_new_material_reaches_contacts_that_exist(backend: &Backend) {
        let sliding = cube([0.0, 0.5, 0.0]).velocity([5.0, 0.0, 0.0]).friction(0.0);
        let mut run = Run::new(backend, awake(), [ground(), sliding, ball([0.0, 2.5, 9.0])]);
        assert_near(run.after(10)[1].velocity.x, 5.0, 1e-3);
        run.world.set_friction(run.handles[1], 0.5).unwrap();
        run.world.set_restitution([run.handles[0], run.handles[2]], 1.0).unwrap();
        assert_near(run.after(30)[1].velocity.x, 5.0 - 0.25 * G, 0.02);
        assert_near(largest(run.follow(2, 60).iter().map(|state| state.position.y)), 2.5, 0.02);
    }

    fn forces_last_one_step_and_impulses_act_at_once(backend: &Backend) {
        // A 6 kg cube of side 1 has an inertia of 1.
        let mut run = Run::new(backend, weightless(), (0..4).map(|i| cube([0.0, 0.0, 5.0 * f64::from(i)]).mass(6.0)));
        let [pushed, levered, struck, twisted] = run.handles[..] else { panic!("there are four") };
        for _ in 0..2 {
            run.world.apply_force(pushed, [180.0, 0.0, 0.0]).unwrap();
        }
        run.world.apply_force_at(levered, [360.0, 0.0, 0.0], [0.0, 0.5, 5.0]).unwrap();
        run.world.apply_impulse_at(struck, [6.0, 0.0, 0.0], [0.0, 0.5, 10.0]).unwrap();
        run.world.apply_torque(twisted, [0.0, 0.0, -60.0]).unwrap();
        run.world.apply_angular_impulse(twisted, [0.0, 0.0, -2.0]).unwrap();
        assert_eq!(
            run.after(0).iter().map(|state| state.angular_velocity.z.round()).collect::<Vec<_>>(),
            [0.0, 0.0, -3.0, -2.0]
        );
        for (state, (speed, spin)) in run.after(5).iter().zip([(1.0, 0.0), (1.0, -3.0), (1.0, -3.0), (0.0, -3.0)]) {
            assert_near(state.velocity.x, speed, 1e-4);
            assert_near(state.angular_velocity.z, spin, 1e-4);
        }
    }

    fn a_blast_falls_off_with_distance_and_keeps_its_place_among_edits(backend: &Backend) {
        let balls = [[2.0, 0.0, 0.0], [0.0, -6.0, 0.0], [0.0, 0.0, 8.5], [-4.0, 0.0, 0.0]].map(ball);
        let mut run = Run::new(backend, weightless(), balls.into_iter().chain([ball([2.0, 0.0, 0.0]).world(1)]));
        assert!(run.after(60).iter().all(|state| state.asleep));
        run.world.set_velocity(run.handles[0], Vec3::Z).unwrap();
        run.world.blast(Blast::new(DVec3::ZERO, 8.0, 4.0)).unwrap();
        run.world.set_velocity(run.handles[3], Vec3::Z).unwrap();
        run.world.insert(ball([0.0, 3.0, 0.0])).unwrap();
        let expected = [Vec3::new(3.0, 0.0, 1.0), Vec3::NEG_Y, Vec3::ZERO, Vec3::Z, Vec3::ZERO, Vec3::ZERO];
        let states = run.after(1);
        states
            .iter()
            .zip(expected)
            .for_each(|(state, velocity)| assert_at_most(state.velocity.distance(velocity), 1e-5));
        assert!(states[2].asleep && states[4].asleep);
    }

    fn a_stack_stays_calm_when_its_settings_change(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), pyramid(5));
        let resting = run.after(120);
        run.world.set_settings(settings(|settings| (settings.solver, settings.dt) = (Solver::Jacobi, 0.01))).unwrap();
        assert_at_most(largest((0..20).map(|_| top_speed(&run.after(1)))), 0.02);
        assert_at_most(drift(&resting, &run.after(80)), 0.01);
        assert_near(run.world.time() as f32, 3.0, 1e-6);
        run.world.set_settings(settings(|settings| settings.gravity.y = G)).unwrap();
        assert_near(run.after(60)[15].velocity.y, G, 0.3);
    }

    fn reserving_changes_no_result(backend: &Backend) {
        let hash = |reserve: bool| {
            let mut run = Run::new(backend, awake(), [Body::fixed(Shape::plane()), ball([0.0, 0.5, 0.0])]);
            let piece = |i: i32| cube([0.3 * f64::from(i % 3), 2.0 + 1.1 * f64::from(i), 0.1]).restitution(0.2);
            if reserve {
                run.world.reserve(100, &piece(0)).unwrap();
            }
            for i in 0..100 {
                run.world.step().unwrap();
                run.world.insert(piece(i)).unwrap();
            }
            run.world.state_hash().unwrap()
        };
        assert_eq!(hash(true), hash(false));
    }

    fn a_reading_that_does_not_wait_belongs_to_its_step(backend: &Backend) {
        let bodies =
            || pyramid(6).into_iter().chain((0..20).map(|i| ball([0.1 * f64::from(i), 7.0 + f64::from(i), 0.0])));
        let mut waiting = Run::new(backend, awake(), bodies());
        let mut hurried = Run::new(
            backend,
            settings(|settings| (settings.sleep, settings.contact_capacity) = (false, Some(0))),
            bodies(),
        );
        let chosen = [30, 2, 30].map(|index| hurried.handles[index]);
        let mut readings = Vec::new();
        for _ in 0..60 {
            hurried.world.step().unwrap();
            hurried.world.request_states(chosen).unwrap();
            readings.extend(hurried.world.poll_states().unwrap());
        }
        hurried.world.finish().unwrap();
        readings.extend(std::iter::from_fn(|| hurried.world.poll_states().unwrap()));
        assert!(readings.iter().map(|reading| reading.step).eq(1..=60));
        for reading in readings {
            let states = waiting.after(1);
            assert_eq!(reading.states, chosen.map(|body| (body, states[body.index()])));
        }
    }
);
