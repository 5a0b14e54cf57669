//! Layers, locked axes, bounds and numbered worlds.

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, Error, Event, Settings, Shape};

use crate::support::*;

on_both!(
    fn bodies_meet_only_if_each_is_in_the_others_mask(backend: &Backend) {
        let falling = [(0b01, !0), (0b10, !0), (0b01, 0b10)];
        let falling = (0..)
            .zip(falling)
            .map(|(i, (layers, mask))| ball([3.0 * f64::from(i), 0.5, 0.0]).layers(layers).mask(mask));
        let mut run = Run::new(backend, Settings::default(), falling.chain([ground().mask(0b01)]));
        assert_eq!(
            run.after(90)[..3].iter().map(|state| state.position.y > 0.0).collect::<Vec<_>>(),
            [true, false, false]
        );
        run.world.set_layers(run.handles[3], 0b100, 0b100).unwrap();
        assert_near(run.after(60)[0].velocity.y, -G, 0.01);
    }

    fn locked_axes_do_not_move_at_all(backend: &Backend) {
        let flat = |body: Body| body.lock_translation([false, false, true]).lock_rotation([true, true, false]);
        let plank = |i: i32| {
            Body::dynamic(Shape::cuboid([0.6, 0.2, 0.4])).at([0.3 * f64::from(i % 3), 1.0 + f64::from(i), 0.0])
        };
        let planks = (0..8).map(|i| flat(plank(i).velocity([0.0, 0.0, 3.0]).angular_velocity([2.0, 2.0, 1.0])));
        let striker = ball([0.4, 0.6, -4.0]).velocity([0.0, 0.0, 6.0]);
        let states = Run::new(backend, awake(), planks.chain([striker, ground()])).after(240);
        for state in &states[..8] {
            assert_eq!((state.position.z, state.rotation.x, state.rotation.y), (0.0, 0.0, 0.0));
            assert!((0.19..4.0).contains(&state.position.y) && state.rotation.z != 0.0);
        }
    }

    fn a_ball_that_cannot_turn_slides_to_a_stop(backend: &Backend) {
        let sliding = ball([0.0, 0.5, 0.0]).velocity([5.0, 0.0, 0.0]).lock_rotation([true; 3]);
        assert_near(Run::new(backend, awake(), [ground(), sliding]).after(90)[1].position.x, 25.0 / G, 0.06);
    }

    fn a_body_with_every_axis_locked_bears_a_load(backend: &Backend) {
        let pinned = |y: f64| cube([0.0, y, 0.0]).lock_translation([true; 3]).lock_rotation([true; 3]);
        let states = Run::new(backend, awake(), [ground(), pinned(0.3), pinned(1.0), cube([0.0, 2.1, 0.0])]).after(90);
        assert_eq!([states[1].position.y, states[2].position.y], [0.3, 1.0]);
        assert_near(states[3].position.y, 2.0, 0.005);
    }

    fn a_body_that_leaves_the_bounds_is_removed(backend: &Backend) {
        let bounded = settings(|settings| settings.bounds = Some([DVec3::splat(-5.0), DVec3::splat(5.0)]));
        let floor = Body::fixed(Shape::cuboid([1.0, 9.0, 1.0])).at([0.0, -9.0, 0.0]);
        let bodies =
            [floor, ball([0.0, 0.5, 0.0]), ball([3.0, 0.0, 0.0]).events(f32::INFINITY).tag(7), ball([-3.0, 0.0, 0.0])];
        let mut run = Run::new(backend, bounded, bodies);
        assert_eq!((run.after(60).len(), run.survivors_after(1).len()), (4, 2));
        let events = run.world.take_events().unwrap();
        assert!(matches!(events[..], [Event::LeftBounds { step: 61, body, .. }] if body.tag() == 7), "{events:?}");
        assert!(matches!(run.world.state(run.handles[3]), Err(Error::StaleHandle)));
    }

    fn polling_does_not_hasten_the_end_of_a_handle(backend: &Backend) {
        let bounded = settings(|settings| settings.bounds = Some([DVec3::splat(-5.0), DVec3::splat(5.0)]));
        let mut run = Run::new(backend, bounded, [ball([9.0; 3]).events(0.0)]);
        run.world.step().unwrap();
        wait_until("it has left", || !run.world.poll_events().unwrap().is_empty());
        for _ in 0..3 {
            assert!(run.world.contains(run.handles[0]));
            run.world.step().unwrap();
        }
        assert_eq!(run.world.body_count(), 0);
    }

    fn numbered_worlds_never_meet_and_one_can_start_afresh(backend: &Backend) {
        let slider = |world: u32| {
            cube([0.0, 0.5, 0.0]).velocity(4.0 * Vec3::X).friction(0.2 + 0.004 * world as f32).world(world)
        };
        let floor =
            |world: u32| if world.is_multiple_of(2) { ground() } else { Body::fixed(Shape::plane()) }.world(world);
        let mut run = Run::new(backend, Settings::default(), (0..200).map(slider).chain((0..200).map(floor)));
        let distance = |world: usize| 8.0 / (G * (0.5 * (0.2 + 0.004 * world as f32)).sqrt());
        let before = run.after(150);
        (0..200).for_each(|world| assert_near(before[world].position.x, distance(world), 0.02));

        run.world.replace(run.handles[77], slider(77)).unwrap();
        assert_eq!(run.after(0)[77].position.x, 0.0);
        let mut after = run.after(150);
        assert_near(after[77].position.x, before[77].position.x, 1e-4);
        after[77] = before[77];
        assert_eq!(after, before);
    }

    fn a_numbered_world_runs_the_same_among_others(backend: &Backend) {
        let wall = |world: u32| pyramid(5).into_iter().map(move |body| body.world(world));
        let mut alone = Run::new(backend, Settings::default(), wall(0));
        let interleaved = wall(1).zip(wall(0)).flat_map(<[Body; 2]>::from);
        let mut among = Run::new(backend, Settings::default(), wall(2).chain(interleaved));
        let mut own = Vec::from_iter(among.handles[17..].iter().copied().step_by(2));
        among.world.remove([among.handles[9], among.handles[4]]).unwrap();
        let mut compare = |alone: &mut Run, among: &mut Run, newcomers: &[Body]| {
            alone.world.insert_all(newcomers.to_vec()).unwrap();
            own.extend(among.world.insert_all(newcomers.to_vec()).unwrap());
            among.after(20);
            assert_eq!(alone.after(20), Vec::from_iter(own.iter().map(|&body| among.world.state(body).unwrap())));
        };
        compare(&mut alone, &mut among, &[]);

        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        among.world.save(&file).unwrap();
        among.world = rockfall::World::load(&file, backend.clone()).unwrap();
        // These two take the ids that another world has freed, and start at one point.
        compare(&mut alone, &mut among, &vec![cube([0.2, 5.6, 0.1]).velocity([1.0, -2.0, 0.0]); 2]);
    }
);
