//! What goes wrong in one place harms nothing else.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::interop::{PoseBuffer, SharedDevice};
use rockfall::{Backend, Body, ContactModel, Error, Event, Joint, Ray, Settings, Shape, Solver, World};

use crate::support::*;

fn stacked_balls() -> Vec<Body> {
    vec![Body::fixed(Shape::plane()), ball([0.0, 0.5, 0.0]), ball([0.0, 1.5, 0.0])]
}

fn every_solver() -> [Settings; 3] {
    let jacobi = settings(|settings| (settings.solver, settings.sleep) = (Solver::Jacobi, false));
    [awake(), jacobi, Settings::for_model(ContactModel::Penalty)]
}

/// It lies on the stack.
fn speck() -> Body {
    Body::dynamic(Shape::sphere(1e-3)).mass(1e-6).at([0.0, 2.0009, 0.0])
}

on_both!(
    fn a_body_that_leaves_the_range_is_set_aside_and_reported(backend: &Backend) {
        for settings in every_solver() {
            let rocket = |body: Body| body.at([9e5, 1e5, 0.0]).velocity([1e6, 0.0, 0.0]);
            let rockets = [rocket(ball([0.0; 3])), rocket(Body::kinematic(Shape::sphere(0.5)).world(1))];
            let mut run = Run::new(backend, settings.clone(), stacked_balls().into_iter().chain(rockets));
            assert_eq!(run.survivors_after(190), Run::new(backend, settings, stacked_balls()).after(190));
            let events = run.world.take_events().unwrap();
            let left = |place: usize| {
                let own = run.handles[place];
                let is_own =
                    |event: &Event| matches!(*event, Event::LeftRange { step: 186 | 187, body, .. } if body == own);
                events.iter().any(is_own)
            };
            assert!(events.len() == 2 && left(3) && left(4), "{events:?}");
            assert!(matches!(run.world.state(run.handles[3]), Err(Error::StaleHandle)));
        }
    }

    fn a_spin_that_overflows_reaches_no_other_body(backend: &Backend) {
        for (settings, is_impulse) in every_solver().into_iter().flat_map(|one| [(one.clone(), true), (one, false)]) {
            let mut run = Run::new(backend, settings.clone(), stacked_balls().into_iter().chain([speck()]));
            let (speck, far) = (run.handles[3], [0.0, 1e6, 0.0]);
            let joint = (settings.contact_model == ContactModel::Constraint)
                .then(|| run.join(2, 3, Joint::ball([0.0, 2.0, 0.0]).collide(true)));
            let push = if is_impulse { World::apply_impulse_at } else { World::apply_force_at };
            push(&mut run.world, speck, [1e-3, 0.0, 0.0], far).unwrap();

            let (states, calm) = (run.survivors_after(1), Run::new(backend, settings, stacked_balls()).after(1));
            let events = run.world.take_events().unwrap();
            assert!(matches!(events[..], [Event::Diverged { step: 1, body, .. }] if body == speck), "{events:?}");
            assert!(states.len() == 3 && !joint.is_some_and(|joint| run.world.contains_joint(joint)));
            for (state, calm) in states.iter().zip(calm) {
                // Jacobi converges a little otherwise for having had the speck to share with.
                assert_at_most(state.velocity.distance(calm.velocity), 0.01);
                assert_at_most(state.angular_velocity.length(), 1e-4);
            }
            assert!(run.world.statistics().unwrap().peak_force.is_finite());
            assert_eq!(Run { world: reloaded(&mut run.world, backend), handles: vec![] }.after(9), run.after(9));
        }
    }

    fn a_crowd_at_one_point_is_refused_until_it_is_spread_out(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), vec![ball([0.0; 3]); 3000]);
        let refusal = run.world.step().unwrap_err().to_string();
        assert!(refusal.starts_with("bodies[0].position: 3000 bodies start on top of each other"), "{refusal}");
        for (place, &body) in (0..).zip(&run.handles) {
            run.world.set_pose(body, DVec3::X * f64::from(2 * place), Quat::IDENTITY).unwrap();
        }
        assert_eq!((top_speed(&run.after(1)), run.world.step_count()), (0.0, 1));

        let mut sparks = Run::new(backend, weightless(), vec![ball([0.0; 3]).layers(2).mask(1); 1000]);
        assert_eq!(top_speed(&sparks.after(1)), 0.0);
        let mut grains = Run::new(backend, Settings::for_model(ContactModel::Penalty), vec![ball([0.0; 3]); 60]);
        assert_invalid(grains.world.step(), "position");
    }

    fn a_smaller_crowd_parts_gently(backend: &Backend) {
        for body in [ball([0.0; 3]), cube([0.0; 3])] {
            let mut run = Run::new(backend, weightless(), vec![body; 60]);
            assert_at_most(largest((0..24).map(|_| top_speed(&run.after(10)))), 10.0);
            assert_at_most(run.world.statistics().unwrap().max_penetration, 0.05);
        }
    }

    fn a_pile_left_alone_does_not_creep(backend: &Backend) {
        let mut random = Random::new(5);
        let wall = |side: f32| {
            Body::fixed(Shape::plane()).at(Vec3::X * 2.0 * side).rotation(turn([0.0, 0.0, 1.0], 90.0 * side))
        };
        let place = |i: u8| Vec3::new(f32::from(i % 2) * 1.8 - 0.9, 1.0 + 1.8 * f32::from(i / 2), 0.0);
        let cubes = (0..16).map(|i| cube(place(i) + random.vector(0.1)).rotation(random.rotation()));
        let mut run = Run::new(&Backend::Cpu, awake(), [ground(), wall(1.0), wall(-1.0)].into_iter().chain(cubes));
        let settled = run.after(900);
        run.world = reloaded(&mut run.world, backend);
        let steps = if *backend == Backend::Cpu || is_long_run() { 20_000 } else { 300 };
        assert_at_most(drift(&settled, &run.after(steps)), 1e-3);
    }
);

#[test]
fn a_lost_device_gives_errors_and_its_snapshot_carries_on() {
    let (device, queue) = open_device();
    let shared = SharedDevice::new(&device, &queue).unwrap();
    let mut run = Run::new(&Backend::Shared(shared.clone()), awake(), stacked_balls());
    let (file, mut poses) = (tempfile::NamedTempFile::new().unwrap().into_temp_path(), PoseBuffer::new(&shared));
    let saved = run.after(5);
    run.world.save(&file).and_then(|()| run.world.step()).unwrap();
    device.destroy();

    let world = &mut run.world;
    let outcomes = [
        (0..9).try_for_each(|_| world.step()),
        world.states().map(drop),
        world.cast_ray(Ray::new([0.0; 3], Vec3::X, 1.0)).map(drop),
        poses.update(world),
        world.save(&file),
        World::load(&file, Backend::Shared(shared)).and_then(|mut world| world.step()),
    ];
    for outcome in outcomes {
        assert!(matches!(&outcome, Err(Error::Device { problem, .. }) if problem.contains("lost")), "{outcome:?}");
    }
    assert_eq!(Run { world: World::load(&file, Backend::Cpu).unwrap(), handles: vec![] }.after(0), saved);
}

#[test]
fn a_world_can_move_to_another_thread() {
    let mut run = Run::new(&shared_gpu(), awake(), stacked_balls());
    run.after(1);
    assert_eq!(std::thread::spawn(move || run.after(1).len()).join().unwrap(), 3);
}
