//! Each kind of joint against mechanics.

use std::f32::consts::{PI, TAU};

use rockfall::glam::{Quat, Vec3};
use rockfall::{Backend, Body, BodyState, BodyType, Event, Joint, Motor, Settings, Shape, Solver};

use crate::support::*;

const ORIGIN: [f64; 3] = [0.0; 3];
const ENDLESS: f32 = f32::INFINITY;

/// A metre long and a kilogram, along x from the origin. About that end its inertia is `ARM_INERTIA`.
fn arm() -> Body {
    Body::dynamic(Shape::cuboid([0.5, 0.05, 0.05])).at([0.5, 0.0, 0.0]).mass(1.0)
}

const ARM_INERTIA: f32 = 1.0 / 3.0 + 0.01 / 12.0;

fn held(backend: &Backend, settings: Settings, body: Body, joint: Joint) -> (Run, rockfall::JointHandle) {
    let mut run = Run::new(backend, settings, [post(), body]);
    let joint = run.join(0, 1, joint);
    (run, joint)
}

/// Links of half a metre and a kilogram, but for the last, from the origin in a direction.
fn chain(backend: &Backend, settings: Settings, links: usize, last_mass: f32, direction: Vec3) -> Run {
    let link = |k: usize| {
        let link = Body::dynamic(Shape::cuboid([0.05, 0.25, 0.05])).at(direction * (0.5 * k as f32 + 0.25));
        link.rotation(Quat::from_rotation_arc(Vec3::NEG_Y, direction)).mass(if k + 1 == links {
            last_mass
        } else {
            1.0
        })
    };
    let mut run = Run::new(backend, settings, std::iter::once(post()).chain((0..links).map(link)));
    (0..links).for_each(|k| _ = run.join(k, k + 1, Joint::ball(direction * 0.5 * k as f32)));
    run
}

/// The sum of a chain's gaps.
fn stretch(states: &[BodyState]) -> f32 {
    let end = |link: &BodyState, side: f32| link.position + link.rotation * Vec3::Y * 0.25 * side;
    let gaps = states[1..].windows(2).map(|pair| end(&pair[0], -1.0).distance(end(&pair[1], 1.0)));
    end(&states[1], 1.0).length() + gaps.sum::<f32>()
}

/// In seconds, between the first and the last time that it falls through 0.
fn period(values: &[f32]) -> f32 {
    let falls = values.windows(2).zip(0_u16..).filter(|(pair, _)| pair[0] > 0.0 && pair[1] <= 0.0);
    let times = Vec::from_iter(falls.map(|(pair, step)| (f32::from(step) + pair[0] / (pair[0] - pair[1])) / 60.0));
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32
}

on_both!(
    fn a_pendulum_keeps_its_time_and_its_swing_on_any_joint(backend: &Backend) {
        let start = 2.0 * Vec3::new(0.2_f32.sin(), -0.2_f32.cos(), 0.0);
        let joints =
            [Joint::ball(ORIGIN), Joint::hinge(ORIGIN, Vec3::Z), Joint::rod(ORIGIN, start), Joint::rope(ORIGIN, start)];
        let bobs = [Body::dynamic(Shape::sphere(0.005)).at(start).mask(0)].into_iter().cycle().take(4);
        let mut run = Run::new(backend, awake(), std::iter::once(post()).chain(bobs));
        joints.into_iter().zip(1..).for_each(|(joint, bob)| _ = run.join(0, bob, joint));
        let frames = Vec::from_iter((0..420).map(|_| run.after(1)));
        for bob in 1..=4 {
            let xs = Vec::from_iter(frames.iter().map(|states| states[bob].position.x));
            assert_near(period(&xs), TAU * (2.0 / G).sqrt() * 1.0025, 0.005);
            assert_near(largest(xs[240..].to_vec()) / start.x, 1.0, 0.005);
        }
    }

    fn a_whirling_pair_keeps_its_momentum_and_its_energy(backend: &Backend) {
        let weight = |side: f32| {
            ball(Vec3::X * side).velocity(Vec3::Y * side * 10.0 + Vec3::Z).angular_velocity(Vec3::Z * 10.0).mass(2.0)
        };
        let mut run = Run::new(backend, weightless(), [weight(-1.0), weight(1.0)]);
        let joint = run.join(0, 1, Joint::ball(ORIGIN));
        let end = run.after(300);
        assert!((end[0].velocity + end[1].velocity).abs_diff_eq(2.0 * Vec3::Z, 1e-3));
        let speed = 0.5 * end[0].velocity.distance(end[1].velocity);
        assert_near(speed, 10.0, 0.1);
        assert_near(run.world.joint_state(joint).unwrap().force.length(), 2.0 * speed * speed, 2.0);
    }

    fn a_joint_reports_the_load_that_it_bears(backend: &Backend) {
        for solver in [Solver::Pgs, Solver::Jacobi] {
            let (mut run, weld) =
                held(backend, settings(|settings| settings.solver = solver), arm(), Joint::fixed(ORIGIN));
            let end = run.after(90)[1];
            assert!(end.asleep && end.position.abs_diff_eq(0.5 * Vec3::X, 2e-4), "{end:?}");
            let state = run.world.joint_state(weld).unwrap();
            assert!(state.force.abs_diff_eq(G * Vec3::Y, 0.01) && state.torque.abs_diff_eq(0.5 * G * Vec3::Z, 0.01));
            assert_eq!(state.local_anchors, [9.0 * Vec3::Z, -0.5 * Vec3::X]);
        }
    }

    fn a_motor_accelerates_by_its_cap_and_counts_whole_turns_up_to_a_limit(backend: &Backend) {
        let hinge = Joint::hinge(ORIGIN, [0.0, 0.0, -3.0]).motor(Motor::velocity(8.0, 2.0)).limits(-1.0, 20.0);
        let (mut run, hinge) = held(backend, weightless(), arm(), hinge);
        assert_near(run.after(30)[1].angular_velocity.z, -0.5 * 2.0 / ARM_INERTIA, 0.01);
        assert_near(run.world.joint_state(hinge).unwrap().torque.z, -2.0, 1e-3);
        assert_near(run.after(90)[1].angular_velocity.z, -8.0, 1e-3);
        let end = run.after(120)[1];
        assert_near(run.world.joint_state(hinge).unwrap().position, 20.0, 1e-3);
        assert!(end.position.abs_diff_eq(Quat::from_rotation_z(-20.0) * Vec3::X * 0.5, 1e-3));
    }

    fn a_wheel_that_turns_more_than_once_in_a_step_keeps_its_axle_and_its_count(backend: &Backend) {
        let hinge = Joint::hinge(ORIGIN, Vec3::X).motor(Motor::velocity(400.0, ENDLESS));
        let (mut run, hinge) = held(backend, awake(), ball([0.3, 0.0, 0.0]), hinge);
        let end = run.after(60)[1];
        assert!(end.position.abs_diff_eq(0.3 * Vec3::X, 1e-3) && (end.rotation * Vec3::X).abs_diff_eq(Vec3::X, 1e-3));
        assert_near(run.world.joint_state(hinge).unwrap().position, 400.0, 0.5);
    }

    fn a_position_motor_arrives_holds_and_sleeps_unless_it_is_too_weak(backend: &Backend) {
        let servo = |target: f32, speed: f32, force: f32| {
            Joint::hinge(ORIGIN, Vec3::Z).motor(Motor::position(target, speed, force))
        };
        for (target, speed) in [(1.0, ENDLESS), (-7.0, 4.0)] {
            let (mut run, hinge) = held(backend, Settings::default(), arm(), servo(target, speed, 20.0));
            let mut farthest = 0.0_f32;
            for _ in 0..200 {
                assert_at_most(run.after(1)[1].angular_velocity.length(), 1.001 * speed);
                farthest = farthest.max(run.world.joint_state(hinge).unwrap().position / target);
            }
            assert!((0.999..1.01).contains(&farthest) && run.after(0)[1].asleep, "{farthest}");
            assert_near(run.world.joint_state(hinge).unwrap().position, target, 0.002);
        }
        let (mut run, hinge) =
            held(backend, Settings::default(), arm().angular_damping(20.0), servo(0.0, 1.0, 0.25 * G));
        run.after(400);
        assert_near(run.world.joint_state(hinge).unwrap().position, -PI / 3.0, 0.01);
    }

    fn a_slider_runs_down_its_rail_to_a_stop_and_a_motor_lifts_it_back(backend: &Backend) {
        let down = Vec3::new(1.0, -1.0, 0.0).normalize();
        let (mut run, rail) = held(
            backend,
            Settings::default(),
            cube([0.0, 0.0, 2.0]).mass(1.0),
            Joint::slider(ORIGIN, down).limits(-1.0, 3.0),
        );
        assert!(run.after(30)[1].velocity.abs_diff_eq(down * 0.5 * G * -down.y, 0.01));
        let end = run.after(120)[1];
        assert!(end.asleep && end.position.abs_diff_eq(3.0 * down + 2.0 * Vec3::Z, 2e-3) && end.rotation.w > 0.99999);
        run.world.change_joint(rail, |rail| rail.motor(Motor::velocity(-0.005, 100.0))).unwrap();
        run.after(120);
        assert_near(run.world.joint_state(rail).unwrap().position, 2.99, 5e-4);
    }

    fn a_rail_on_a_free_body_keeps_the_angular_momentum(backend: &Backend) {
        let spinning = |x: f32| ball(Vec3::X * x).mass(1.0).velocity(Vec3::Y * x).angular_velocity(Vec3::Z);
        let mut run = Run::new(backend, weightless(), [spinning(-1.0), spinning(1.0)]);
        let rail = run.join(0, 1, Joint::slider(ORIGIN, Vec3::X));
        let end = run.after(180);
        assert_near(
            end.iter().map(|body| body.position.cross(body.velocity).z + 0.1 * body.angular_velocity.z).sum(),
            2.2,
            0.01,
        );
        assert_near(
            run.world.joint_state(rail).unwrap().position,
            end[0].position.distance(end[1].position) - 2.0,
            1e-3,
        );
        assert!(end[1].position.length() > 2.5);
    }

    fn a_cone_and_twist_limits_stop_a_ball_joint(backend: &Backend) {
        let socket = Joint::ball(ORIGIN).axis(Vec3::X).cone(0.5).limits(-0.2, 0.3);
        for (torque, twist) in [(0.01, 0.3), (-0.01, -0.2)] {
            let (mut run, socket) = held(backend, awake(), arm().angular_damping(10.0), socket);
            for _ in 0..240 {
                run.world.apply_torque(run.handles[1], Vec3::X * torque).unwrap();
                assert_at_most(run.after(1)[1].position.angle_between(Vec3::X), 0.505);
            }
            assert_near(run.after(0)[1].position.y, -0.5 * 0.5_f32.sin(), 2e-3);
            assert_near(run.world.joint_state(socket).unwrap().position, twist, 5e-3);
        }
    }

    fn a_rope_is_slack_until_it_is_taut_and_limits_free_a_rod(backend: &Backend) {
        let below = [0.0, -1.0, 0.0];
        for joint in [Joint::rope(ORIGIN, below).length(3.0), Joint::rod(ORIGIN, below).limits(0.5, 3.0)] {
            let (mut run, rope) = held(backend, Settings::default(), ball(below).mass(2.0), joint);
            assert_near(run.after(30)[1].velocity.y, -0.5 * G, 1e-3);
            assert_eq!(run.world.joint_state(rope).unwrap().force, Vec3::ZERO);
            assert_at_most(largest(run.follow(1, 60).iter().map(|state| -state.position.y)), 3.001);
            let state = run.world.joint_state(rope).unwrap();
            assert!(
                (state.position - 3.0).abs() < 1e-3 && state.force.abs_diff_eq(2.0 * G * Vec3::Y, 0.05),
                "{state:?}"
            );
        }
    }

    fn a_spring_has_its_frequency_and_its_damping_and_a_stiff_one_is_stable(backend: &Backend) {
        let below = [0.0, -1.0, 0.0];
        let heights = |frequency: f32, damping: f32| {
            let spring = Joint::spring(ORIGIN, below, frequency, damping);
            let sag = G / (TAU * frequency).powi(2);
            let states = held(backend, awake(), ball(below), spring).0.follow(1, 200);
            Vec::from_iter(states.iter().map(|state| (state.position.y + 1.0 + sag) / sag))
        };
        let (free, damped) = (heights(1.0, 0.0), heights(1.0, 0.1));
        assert_near(period(&free), 1.0, 0.002);
        assert_near(largest(free[150..].to_vec()), 1.0, 0.005);
        assert_near(largest(damped[30..90].to_vec()), (-TAU * 0.1 / 0.99_f32.sqrt()).exp(), 0.005);
        assert_at_most(largest(heights(1.0, 1.0).iter().map(|height| -height)), 1e-3);
        let stiff = Joint::spring(ORIGIN, below, 1e4, 0.0).length(0.9);
        assert_near(held(backend, awake(), ball(below), stiff).0.after(30)[1].position.y, -0.9, 2e-4);
    }

    fn a_heavy_chain_stretches_less_than_rapiers_and_none_flies_apart(backend: &Backend) {
        // Rapier 0.36 reaches 0.685 m, and then stays near 0.46 m.
        let mut run = chain(backend, awake(), 20, 100.0, Vec3::NEG_Y);
        let stretches = Vec::from_iter((0..300).map(|_| stretch(&run.after(1))));
        assert_at_most(largest(stretches.clone()), 0.5);
        assert_at_most(largest(stretches[240..].to_vec()), 0.35);
        let coarse = settings(|settings| settings.substeps = Some(1));
        for (settings, mass, most) in [(awake(), 1000.0, 6.0), (coarse, 100.0, 8.0)] {
            let mut run = chain(backend, settings, 10, mass, Vec3::X);
            assert_at_most(largest((0..60).map(|_| stretch(&run.after(5)))), most);
        }
    }

    fn a_rope_of_many_slack_lengths_hangs_still(backend: &Backend) {
        let knot = |k: u8| Vec3::NEG_Y * 0.1 * f32::from(k);
        let bead = |k: u8| Body::dynamic(Shape::sphere(0.02)).at(knot(k)).mass(if k == 10 { 1.0 } else { 0.1 });
        let mut run = Run::new(backend, Settings::default(), std::iter::once(post()).chain((1..=10).map(bead)));
        (0..10).for_each(|k| _ = run.join(k.into(), usize::from(k) + 1, Joint::rope(knot(k), knot(k + 1))));
        let end = run.after(300)[10];
        assert!(end.asleep && end.position.abs_diff_eq(Vec3::NEG_Y, 0.02), "{end:?}");
    }

    fn an_arm_is_held_level_by_brakes_by_position_motors_or_by_limits(backend: &Backend) {
        let holds: [fn(Joint) -> Joint; 3] = [
            |hinge| hinge.motor(Motor::velocity(0.0, ENDLESS)),
            |hinge| hinge.motor(Motor::position(0.0, ENDLESS, ENDLESS)),
            |hinge| hinge.limits(0.0, 1.0),
        ];
        for hold in holds {
            let link =
                |k: u8| Body::dynamic(Shape::cuboid([0.25, 0.04, 0.04])).at(Vec3::X * (0.5 * f32::from(k) + 0.25));
            let links = (0..3).map(|k| link(k).mass(4.0 / f32::from(1_u8 << k)));
            let turret = Body::dynamic(Shape::cuboid([0.1; 3])).mass(5.0);
            let mut run = Run::new(backend, awake(), [post(), turret].into_iter().chain(links));
            run.join(0, 1, hold(Joint::hinge(ORIGIN, Vec3::Y)));
            (1..4).for_each(|k| _ = run.join(k, k + 1, hold(Joint::hinge([0.5 * (k - 1) as f64, 0.0, 0.0], Vec3::Z))));
            let start = run.after(0);
            let end = run.after(480);
            assert_at_most(drift(&start, &end), 0.05);
            assert_at_most(top_speed(&end), 0.01);
        }
    }

    fn a_cloth_of_the_stiffest_springs_gains_no_energy(backend: &Backend) {
        // Enough substeps leave no damping, and 10 kHz springs are warmed by the rounding of their lengths. The cloth
        // has 88 J/kg to fall through.
        let fixed = [(Solver::Pgs, Some(4), 0.0), (Solver::Jacobi, Some(6), 0.0)];
        for (solver, substeps, most) in fixed.into_iter().chain([(Solver::Pgs, None, 0.05)]) {
            let settings = settings(|settings| (settings.solver, settings.substeps) = (solver, substeps));
            let knot = |k: usize| 0.1 * Vec3::new((k % 6) as f32, 0.0, (k / 6) as f32);
            let bead = |k: usize| {
                Body::new([BodyType::Static, BodyType::Dynamic][usize::from(k > 5)], Shape::sphere(0.01)).at(knot(k))
            };
            let mut run = Run::new(backend, settings, (0..36).map(bead));
            for (a, b) in
                (0..36).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| knot(a).distance(knot(b)) < 0.15)
            {
                run.join(a, b, Joint::spring(knot(a), knot(b), 1e4, 0.0));
            }
            let energy = |body: &BodyState| 0.5 * body.velocity.length_squared() + G * body.position.y;
            assert_at_most(largest((0..30).map(|_| run.after(10).iter().map(energy).sum())), most);
        }
    }

    fn machines_of_light_parts_with_strong_motors_and_long_levers_stay_calm(backend: &Backend) {
        let mut random = Random::new(3);
        let mut run = Run::new(backend, weightless(), []);
        for index in 0..240 {
            let half = Vec3::from([(); 3].map(|()| random.between(0.03, 0.6)));
            let part = Body::dynamic(Shape::cuboid(half)).at(random.vector(0.5)).world(index as u32 / 4).mask(0);
            run.handles.push(run.world.insert(part.velocity(random.vector(3.0))).unwrap());
            if index % 4 > 0 {
                let hinge = Joint::hinge(random.vector(4.0), random.vector(1.0)).limits(-0.05, 0.05);
                run.join(index - 1, index, hinge.motor(Motor::velocity(2.0, 1e4)));
            }
        }
        assert_at_most(largest((0..20).map(|_| top_speed(&run.after(3)))), 30.0);
    }

    fn a_tiny_locked_body_passes_its_locks_on_to_a_heavy_one(backend: &Backend) {
        let pin = Body::dynamic(Shape::cuboid([0.02; 3])).lock_rotation([false, true, true]);
        let block = cube([0.3, 0.6, 0.2]).angular_velocity([1.0, 2.0, 3.0]);
        let mut run = Run::new(backend, weightless(), [pin, block]);
        run.join(0, 1, Joint::fixed([0.1, 0.1, 0.0]));
        let spin = run.after(30)[1].angular_velocity;
        assert!(spin.abs_diff_eq(Vec3::X, 0.01), "{spin}");
    }

    fn a_door_that_starts_outside_its_limits_is_eased_to_the_nearer(backend: &Backend) {
        let (mut run, hinge) = held(backend, weightless(), arm(), Joint::hinge(ORIGIN, Vec3::Z).limits(1.0, 1.5));
        assert_at_most(run.after(1)[1].position.y, 3.0 / 60.0);
        run.after(120);
        assert_near(run.world.joint_state(hinge).unwrap().position, 1.0, 0.01);
    }

    fn a_spring_breaks_as_soon_as_it_is_overloaded(backend: &Backend) {
        let spring =
            |k: u8| Joint::spring(ORIGIN, [0.0, -1.0, 0.0], 2.0, 0.0).length(0.5).break_force(50.0 + f32::from(k));
        let mut run = Run::new(backend, weightless(), [post(), ball([0.0, -1.0, 0.0]).mass(1.0)]);
        (0..10).for_each(|k| _ = run.join(0, 1, spring(k)));
        run.after(1);
        assert_eq!(run.world.joints(), []);
    }

    fn a_hub_with_more_joints_than_colours_carries_them_all(backend: &Backend) {
        let place = |k: u8| Quat::from_rotation_y(TAU * f32::from(k) / 40.0) * Vec3::X * 8.0;
        let hub = cube(ORIGIN).mass(400.0).lock_rotation([true; 3]);
        let loads = (0..40).map(|k| ball(place(k) - Vec3::Y).mass(10.0));
        let mut run = Run::new(backend, awake(), [post(), hub].into_iter().chain(loads));
        (0..40).for_each(|k| _ = run.join(1, 2 + usize::from(k), Joint::rod(place(k), place(k) - Vec3::Y)));
        let hook = run.join(0, 1, Joint::ball(ORIGIN));
        let start = run.after(0);
        // The hook has no colour either, so it yields as if the hub had a 29th of its mass.
        assert_at_most(drift(&start, &run.after(120)), 0.01);
        assert_near(run.world.joint_state(hook).unwrap().force.y / G, 800.0, 1.0);
    }

    fn a_planar_linkage_of_locked_bodies_closes_its_loop(backend: &Backend) {
        let corners = [[0.0, 0.0], [0.0, 1.0], [3.0, 2.5], [3.0, 0.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        let bar = |k: usize| {
            ball(corners[k].midpoint(corners[k + 1]))
                .mask(0)
                .lock_translation([false, false, true])
                .lock_rotation([true, true, false])
        };
        let mut run = Run::new(backend, awake(), [post(), bar(0), bar(1), bar(2)]);
        let hinges = [0, 1, 2, 3].map(|k| run.join(k, (k + 1) % 4, Joint::hinge(corners[k], Vec3::Z)));
        run.world.change_joint(hinges[0], |crank| crank.motor(Motor::velocity(PI, ENDLESS))).unwrap();
        let start = run.after(0);
        assert_at_most(drift(&start, &run.after(240)), 0.05);
        assert_near(hinges.iter().map(|&hinge| run.world.joint_state(hinge).unwrap().position).sum(), 0.0, 1e-3);
    }

    fn a_joint_breaks_by_force_or_by_torque_and_says_so_once(backend: &Backend) {
        let weld = Joint::fixed(ORIGIN);
        let joints = [
            weld.break_force(1.05 * G),
            weld.break_force(0.95 * G).tag(7),
            weld.break_torque(0.53 * G),
            weld.break_torque(0.47 * G).tag(8),
        ];
        let mut run = Run::new(backend, Settings::default(), std::iter::once(post()).chain(vec![arm().mask(0); 4]));
        let joints = Vec::from_iter(joints.into_iter().zip(1..).map(|(joint, arm)| run.join(0, arm, joint)));
        let fallen = Vec::from_iter(run.after(60).iter().map(|state| state.position.y < -4.5));
        assert_eq!(fallen, [false, false, true, false, true]);
        let broken = run.world.take_events().unwrap().into_iter().map(|event| match event {
            Event::JointBroke { step, joint, a, b, .. } => (step, joint.tag(), a.index(), b.index()),
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(broken), [(1, 7, 0, 2), (1, 8, 0, 4)]);
        assert_eq!(run.world.joints(), [joints[0], joints[2]]);
        assert!(run.world.joint_states(&joints).unwrap().iter().map(Option::is_some).eq([true, false, true, false]));
    }

    fn a_thread_does_not_stop_a_cannonball(backend: &Backend) {
        let shot = ball(ORIGIN).mass(10.0).velocity([50.0, 0.0, 0.0]);
        let (mut run, thread) = held(backend, weightless(), shot, Joint::ball(ORIGIN).break_force(240.0));
        // One substep of its strength.
        assert_near(run.after(5)[1].velocity.x, 49.9, 1e-3);
        assert!(!run.world.contains_joint(thread));
    }
);
