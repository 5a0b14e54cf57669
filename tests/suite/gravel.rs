//! Gravel that goes several of its widths in a step, and has to meet its own front within that step.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, BodyState, Event, Joint, Motor, Settings, Shape};

use crate::support::*;

const WIDTH: f32 = 0.02;
const SPEED: f32 = 8.5;
/// A grain may go on for one interval after the one in front has stopped, and the least gap is a tenth of the width.
const MOST_OVERLAP: f32 = SPEED / 60.0 / 16.0 / WIDTH - 0.1;

/// Ten layers of a gram each, which fly along x towards `goal`.
fn gravel(side: usize, shape: &Shape, goal: DVec3) -> Vec<Body> {
    let mut random = Random::new(7);
    let grain = |i: usize| {
        let place = Vec3::from([i / side / side, i / side % side, i % side].map(|n| 1.2 * WIDTH * n as f32));
        let place = place * Vec3::new(-1.0, 1.0, 1.0) - 0.2 * Vec3::X + random.vector(0.05 * WIDTH);
        Body::dynamic(shape.clone()).at(goal + place.as_dvec3()).mass(0.001).velocity(SPEED * Vec3::X)
    };
    (0..10 * side * side).map(grain).collect()
}

fn beads(side: usize) -> Vec<Body> {
    gravel(side, &Shape::sphere(0.5 * WIDTH), DVec3::ZERO)
}

/// Its face is x = 0.
fn wall(make: fn(Shape) -> Body) -> Body {
    make(Shape::cuboid([0.5, 2.0, 2.0])).at([0.5, 0.0, 0.0])
}

/// Of the spheres within them, as a share of the width.
fn deepest_overlap(grains: &[BodyState]) -> f32 {
    let pairs = grains.iter().enumerate().flat_map(|(i, a)| grains[..i].iter().map(move |b| (a, b)));
    largest(pairs.map(|(a, b)| 1.0 - a.position.distance(b.position) / WIDTH))
}

/// The grains are the bodies from `first` on.
#[track_caller]
fn assert_piles_up(run: &mut Run, first: usize) -> Vec<BodyState> {
    for _ in 0..6 {
        assert_at_most(deepest_overlap(&run.after(1)[first..]), MOST_OVERLAP);
    }
    let states = run.after(0);
    let mean_speed = states[first..].iter().map(|grain| grain.velocity.x).sum::<f32>() / (states.len() - first) as f32;
    assert_at_most(mean_speed, 0.1 * SPEED);
    states
}

/// They take no part in the landing: a stack, a tumbling brick, a load on a turntable, a sleeper and a pendulum.
fn bystanders(backend: &Backend, others: Vec<Body>) -> Run {
    let brick = Body::dynamic(Shape::cuboid([0.1, 0.2, 0.4])).at([9.0, 9.0, 0.0]).linear_damping(0.5);
    let turntable = Body::kinematic(Shape::cuboid([2.0, 0.1, 2.0])).at([-9.0, 1.0, 0.0]);
    let mut bodies = pyramid(3);
    bodies.extend([brick.velocity([40.0, 3.0, 0.0]).angular_velocity([3.0, 9.0, 1.0]), ball([0.0, 5.0, -8.0]), post()]);
    bodies.extend([turntable.angular_velocity(Vec3::Y), cube([-8.0, 1.6, 0.0])]);
    let mut run = Run::new(backend, Settings::default(), bodies.into_iter().chain(others));
    run.join(9, 8, Joint::hinge([2.0, 5.0, -8.0], Vec3::Z));
    run
}

on_both! {
    fn it_piles_up_at_any_wall(backend: &Backend) {
        let upright = Quat::from_rotation_z(90f32.to_radians());
        let walls = [
            wall(Body::fixed),
            wall(Body::kinematic).velocity([-1.0, 0.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]),
            Body::fixed(Shape::plane()).rotation(upright),
            Body::fixed(terrain(40, 0.05, |_, _| 0.0)).rotation(upright),
        ];
        for wall in walls {
            let mut run = Run::new(backend, weightless(), [wall].into_iter().chain(beads(4)));
            let states = assert_piles_up(&mut run, 1);
            assert_at_most(largest(states[1..].iter().map(|grain| grain.position.x)), 0.0);
        }
    }

    fn cubes_pile_up_too(backend: &Backend) {
        let cubes = gravel(3, &Shape::cuboid([0.5 * WIDTH; 3]), DVec3::ZERO);
        assert_piles_up(&mut Run::new(backend, Settings::default(), [wall(Body::fixed)].into_iter().chain(cubes)), 1);
    }

    fn it_piles_up_in_a_large_island(backend: &Backend) {
        assert_piles_up(&mut Run::new(backend, weightless(), [wall(Body::fixed)].into_iter().chain(beads(9))), 1);
    }

    fn a_loose_cloud_meets_the_grains_that_have_come_to_rest(backend: &Backend) {
        let mut random = Random::new(1);
        let grain = |i: u8| {
            let place = Vec3::new(-4.0 - f32::from(i / 9), f32::from(i / 3 % 3), f32::from(i % 3)) * 2.5 * WIDTH;
            let place = (place + random.vector(0.7 * WIDTH)).as_dvec3();
            Body::dynamic(Shape::sphere(0.5 * WIDTH)).at(place).velocity(SPEED * Vec3::X)
        };
        let down_to_the_wall = settings(|settings| settings.gravity = G * Vec3::X);
        let mut run = Run::new(backend, down_to_the_wall, [wall(Body::fixed)].into_iter().chain((0..180).map(grain)));
        for _ in 0..8 {
            assert_at_most(deepest_overlap(&run.after(1)[1..]), 0.15);
        }
    }

    fn a_block_that_stops_it_takes_its_momentum(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), [wall(Body::dynamic).mass(2.0)].into_iter().chain(beads(4)));
        let states = assert_piles_up(&mut run, 1);
        let of_grains = states[1..].iter().map(|grain| 0.001 * grain.velocity).sum::<Vec3>();
        assert_at_most((2.0 * states[0].velocity + of_grains).distance(0.16 * SPEED * Vec3::X), 1e-4);
    }

    fn a_motor_on_a_moving_base_keeps_time_under_it(backend: &Backend) {
        let base = Body::kinematic(Shape::sphere(0.1)).at([3.0, 0.0, 0.0]).angular_velocity([1.0, 0.0, 0.0]);
        let disc = wall(Body::dynamic).mass(9.0);
        let mut run = Run::new(backend, weightless(), [base, disc].into_iter().chain(beads(4)));
        let motor = Motor::velocity(2.0, 1e6);
        let hinge = run.join(0, 1, Joint::hinge([0.5, 0.0, 0.0], Vec3::X).motor(motor));
        for step in 1..=6 {
            let states = run.after(1);
            assert_at_most(deepest_overlap(&states[2..]), MOST_OVERLAP);
            assert_near(states[0].rotation.to_scaled_axis().x, step as f32 / 60.0, 1e-5);
            let turned = (states[1].rotation * states[0].rotation.conjugate()).to_scaled_axis().x;
            assert_near(run.world.joint_state(hinge).unwrap().position, turned, 1e-4);
            assert_near(turned, 2.0 * step as f32 / 60.0, 2e-3);
        }
    }

    fn bystanders_keep_every_bit(backend: &Backend) {
        // Gravel lands in the second step, and again once the stack has fallen asleep.
        let clouds = [0.0, -6.0].map(|x| gravel(3, &Shape::sphere(0.5 * WIDTH), DVec3::new(x, 30.0, 0.0))).concat();
        let high_wall = wall(Body::fixed).at([0.5, 30.0, 0.0]);
        let scene = clouds.into_iter().chain([high_wall]).map(|body| body.gravity_scale(0.0));
        let (mut alone, mut beside) = (bystanders(backend, Vec::new()), bystanders(backend, scene.collect()));
        for _ in 0..10 {
            let own = alone.after(5);
            assert_eq!(beside.after(5)[..own.len()], own);
        }
        let states = beside.after(0);
        assert!(states[1].asleep && states[12..].iter().all(|grain| grain.velocity.x < 0.9 * SPEED));
    }

    fn a_body_that_flies_close_by_keeps_to_its_path(backend: &Backend) {
        // Its bounds meet those of the grains, but it passes the wall's edge and touches nothing.
        let grain = |x: f64, y: f64, z: f64| Body::dynamic(Shape::sphere(0.01)).at([x, y, z]).velocity(SPEED * Vec3::X);
        let passer = grain(-0.2, 0.019, 2.015).angular_velocity([0.0, 9.0, 0.0]).linear_damping(1.0);
        let others = [wall(Body::fixed), grain(-0.2, 0.0, 1.997), grain(-0.23, 0.0, 1.997)];
        let mut beside = Run::new(backend, Settings::default(), [passer.clone()].into_iter().chain(others));
        let (own, states) = (Run::new(backend, Settings::default(), [passer]).after(2)[0], beside.after(2));
        assert_ne!(states[0], own, "it took no interval");
        assert_at_most(states[0].position.distance(own.position), 0.05 * WIDTH);
        assert_at_most(states[0].velocity.distance(own.velocity), 0.002);
        assert_at_most(states[0].rotation.angle_between(own.rotation), 1e-3);
    }

    fn a_grain_that_rebounds_into_a_finished_island_stops_at_it(backend: &Backend) {
        // Two grains glance off the wall, towards a plate that has taken its whole step by then.
        let plate = Body::dynamic(Shape::cuboid([0.02, 0.002, 0.1])).at([-0.045, 0.05, 0.0]).mass(1.0);
        let grain = |back: f64| {
            let grain = Body::dynamic(Shape::sphere(0.01)).at([-0.02 - back, -0.01 - back, 0.0]);
            grain.velocity([6.0, 6.0, 0.0]).restitution(1.0).friction(0.0)
        };
        let bodies = [wall(Body::fixed).restitution(1.0), post(), plate, grain(0.0), grain(0.03)];
        let mut run = Run::new(backend, weightless(), bodies);
        run.join(1, 2, Joint::fixed([-0.045, 0.05, 0.0]));
        let first = run.after(1)[3];
        assert!(first.position.x < -0.03 && (0.035..0.045).contains(&first.position.y), "{first:?}");
        assert_at_most(run.after(1)[3].velocity.y, 0.1);
    }

    fn a_push_acts_once_on_bodies_that_collide_and_are_then_rewound(backend: &Backend) {
        let grain = |x: f64| Body::dynamic(Shape::sphere(0.01)).at([x, 0.0, 0.0]).velocity(SPEED * Vec3::X);
        // The grains pass through a corner of the first one's bounds.
        let pushed = ball([-0.55, 0.45, 0.45]).mass(1.0).velocity(Vec3::Y);
        let bodies = [pushed, ball([-0.55, 1.451, 0.45]).mass(1.0), wall(Body::fixed), grain(-0.06), grain(-0.09)];
        let mut run = Run::new(backend, weightless(), bodies);
        run.world.apply_force(run.handles[0], 60.0 * Vec3::Y).unwrap();
        run.world.apply_torque(run.handles[0], 6.0 * Vec3::Y).unwrap();
        let states = run.after(1);
        assert_near(states[0].velocity.y + states[1].velocity.y, 2.0, 1e-4);
        assert_near(states[0].angular_velocity.y + states[1].angular_velocity.y, 1.0, 1e-4);
    }

    fn a_weld_breaks_under_the_same_load_in_intervals(backend: &Backend) {
        let grain = |x: f64| Body::dynamic(Shape::sphere(0.01)).at([x, 0.0, 0.0]).mass(1e-6).velocity(SPEED * Vec3::X);
        for (force, holds) in [(90.0, true), (110.0, false)] {
            let bodies = [post(), wall(Body::dynamic).mass(1.0), grain(-0.02), grain(-0.05)];
            let mut run = Run::new(backend, weightless(), bodies);
            let weld = run.join(0, 1, Joint::fixed([0.5, 0.0, 0.0]).break_force(100.0));
            run.world.apply_force(run.handles[1], force * Vec3::Y).unwrap();
            run.after(1);
            run.world.take_events().unwrap();
            assert_eq!(run.world.contains_joint(weld), holds, "under {force} N");
        }
    }

    fn a_grain_that_has_landed_touches_the_wall_at_its_face(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), [wall(Body::fixed)].into_iter().chain(beads(2)));
        run.after(2);
        let points = run.world.contacts(run.handles[0]).unwrap();
        let touching = points.iter().filter(|point| point.separation < 0.01 * WIDTH);
        assert_at_most(largest(touching.map(|point| point.position.x.abs() as f32)), 0.1 * WIDTH);
    }

    fn events_give_the_impulse_of_all_the_intervals(backend: &Backend) {
        let row = (0..).zip(beads(1)).map(|(i, grain)| grain.at([-0.2 - 0.024 * f64::from(i), 0.0, 0.0]).events(0.0));
        let mut run = Run::new(backend, weightless(), [wall(Body::fixed)].into_iter().chain(row));
        let states = run.after(2);
        let events = run.world.take_events().unwrap();
        let at_wall = events.iter().filter_map(|event| match *event {
            Event::ContactBegan { b, impulse, .. } if b == run.handles[0] => Some(impulse),
            _ => None,
        });
        let lost = states[1..].iter().map(|grain| 0.001 * (SPEED - grain.velocity.x)).sum::<f32>();
        assert!(lost > 0.003 * SPEED);
        assert_near(at_wall.sum::<f32>(), lost, 1e-3 * lost);
    }

    fn each_contact_that_begins_ends(backend: &Backend) {
        let grains = beads(4).into_iter().map(|grain| grain.events(0.0));
        let mut run = Run::new(backend, weightless(), [wall(Body::fixed)].into_iter().chain(grains));
        run.after(8);
        run.world.remove(&run.handles).unwrap();
        run.after(1);
        let events = run.world.take_events().unwrap();
        assert!(events.len() > 300);
        assert_eq!(open_pairs(&events), 0);
    }

    fn a_snapshot_from_the_landing_carries_on_the_same(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), [wall(Body::fixed)].into_iter().chain(beads(4)));
        run.after(2);
        let mut resumed = Run { world: reloaded(&mut run.world, backend), handles: Vec::new() };
        assert_eq!(resumed.after(6), run.after(6));
    }
}
