//! PD drives, plain forces, and a joint's stiffness, damping, armature and friction, against their closed forms.

use std::f32::consts::{E, TAU};

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, Joint, JointHandle, JointState, Motor, Scene, Settings, Shape, Solver};

use crate::support::*;

/// The rotor on a hinge, and on a slider with the same number for its mass.
fn rigs(backend: &Backend, change: impl Fn(Joint) -> Joint) -> [(Run, JointHandle); 2] {
    [(Joint::hinge([0.0; 3], Vec3::Z), 1.0), (Joint::slider([0.0; 3], Vec3::Z), 0.02)].map(|(joint, mass)| {
        let mut run = Run::new(backend, weightless(), [post(), rotor([0.0; 3]).mass(mass)]);
        let joint = run.join(0, 1, change(joint));
        (run, joint)
    })
}

fn state_after(run: &mut Run, joint: JointHandle, steps: usize) -> JointState {
    run.after(steps);
    run.world.joint_state(joint).unwrap()
}

fn set_speed(run: &mut Run, speed: f32, joint: JointHandle) {
    match run.world.joint_info(joint).unwrap().kind {
        rockfall::JointKind::Slider => run.world.set_velocity(run.handles[1], Vec3::Z * speed).unwrap(),
        _ => run.world.set_angular_velocity(run.handles[1], Vec3::Z * speed).unwrap(),
    }
}

/// A level arm of links that are 20 cm long and weigh 150 g. The last weighs `tip`.
fn arm(
    backend: &Backend,
    settings: Settings,
    links: usize,
    tip: f32,
    joint: impl Fn(DVec3) -> Joint,
) -> (Run, Vec<JointHandle>) {
    let start = |index: usize| DVec3::X * 0.2 * index as f64;
    let link = |index: usize| {
        let mass = if index + 1 == links { tip } else { 0.15 };
        Body::dynamic(Shape::cuboid([0.1, 0.01, 0.01])).mass(mass).at(start(index) + DVec3::X * 0.1).mask(0)
    };
    let mut run = Run::new(backend, settings, std::iter::once(post()).chain((0..links).map(link)));
    let joints = (0..links).map(|index| run.join(index, index + 1, joint(start(index)))).collect();
    (run, joints)
}

on_both!(
    fn a_pd_drive_is_a_spring_and_a_damper(backend: &Backend) {
        for (mut run, joint) in rigs(backend, |joint| joint.motor(Motor::pd(1.0, 2.0, 0.4))) {
            for step in 1..=40 {
                let (state, phase) = (state_after(&mut run, joint, 1), step as f32 / 6.0);
                assert_near(state.position, 1.0 - (1.0 + phase) * (-phase).exp(), 0.015);
                assert_near(state.velocity, 10.0 * phase * (-phase).exp(), 0.15);
                assert_near(state.effort, 2.0 * (1.0 - state.position) - 0.4 * state.velocity, 0.04);
            }
        }
    }

    fn a_force_accelerates_the_body_and_the_armature(backend: &Backend) {
        let motors = [Motor::force(0.4), Motor::pd(1e3, 1e9, 1.0).max_force(0.4), Motor::velocity(1e3, 0.4)];
        for (motor, armature) in
            motors.into_iter().flat_map(|motor| [0.0, 0.06, 20.0].map(|armature| (motor, armature)))
        {
            for (mut run, joint) in rigs(backend, |joint| joint.motor(motor).armature(armature)) {
                let (state, speed) = (state_after(&mut run, joint, 15), 0.1 / (0.02 + armature));
                assert_near(state.velocity, speed, 1e-3 * speed);
                assert_near(state.effort, 0.4, 1e-4);
            }
        }
    }

    fn a_drive_follows_its_velocity_and_adds_its_force(backend: &Backend) {
        let motor = Motor::pd(0.0, 0.0, 0.5).target_velocity(3.0).plus_force(0.1);
        for (mut run, joint) in rigs(backend, |joint| joint.motor(motor).damping(0.1).friction(0.4)) {
            assert_near(state_after(&mut run, joint, 40).velocity, (1.5 + 0.1 - 0.4) / 0.6, 1e-3);
        }
    }

    fn friction_and_damping_slow_a_joint_from_the_speed_that_is_set(backend: &Backend) {
        for armature in [0.0, 0.02] {
            let scale = 1.0 + armature / 0.02;
            for ([friction, damping], left) in [([0.1, 0.0], 5.0), ([0.0, 0.02], 10.0 / E), ([0.3, 0.0], 0.0)] {
                let resisted =
                    |joint: Joint| joint.friction(friction * scale).damping(damping * scale).armature(armature);
                let mut on_ball = Run::new(backend, weightless(), [post(), rotor([0.0; 3])]);
                let ball = on_ball.join(0, 1, resisted(Joint::ball([0.0; 3]).axis(Vec3::Z)));
                for (mut run, joint) in rigs(backend, resisted).into_iter().chain([(on_ball, ball)]) {
                    run.after(2);
                    set_speed(&mut run, 10.0, joint);
                    let last = run.after(60)[1];
                    assert_near(last.velocity.z + last.angular_velocity.z, left, 0.02);
                }
            }
        }
    }

    fn a_passive_spring_swings_about_its_rest_position(backend: &Backend) {
        // The period is 1 s.
        for (mut run, joint) in rigs(backend, |joint| joint.stiffness(0.05 * TAU * TAU).rest(0.3).armature(0.03)) {
            assert_near(state_after(&mut run, joint, 30).position, 0.6, 0.002);
            assert_near(state_after(&mut run, joint, 105).position, 0.3, 0.01);
        }
        let mut run =
            Run::new(backend, weightless(), [post(), ball([0.0; 3]).mass(1.0).angular_velocity([6.0, 0.0, 8.0])]);
        run.join(0, 1, Joint::ball([0.0; 3]).stiffness(0.1 * TAU * TAU));
        assert_at_most(run.after(15)[1].rotation.to_scaled_axis().distance(Vec3::new(6.0, 0.0, 8.0) / TAU), 0.01);
    }

    fn a_drive_droops_by_its_load_over_its_stiffness_at_any_gains(backend: &Backend) {
        // The first joint bears two light links and 1 kg at 0.5 m.
        let load = G * (0.15 * 0.4 + 0.5);
        for (stiffness, damping) in [(100.0, 10.0), (1e4, 1e3), (1e6, 1e4), (1e12, 1e9), (1e18, 0.0)] {
            let driven = |anchor| Joint::hinge(anchor, Vec3::Z).motor(Motor::pd(0.0, stiffness, damping));
            let (mut run, joints) = arm(backend, awake(), 3, 1.0, driven);
            let state = state_after(&mut run, joints[0], 120);
            assert_near(-state.position, load / stiffness, 0.002);
            assert_near(state.effort, load, 0.02 * load);
            assert_at_most(top_speed(&run.after(0)), 0.01);
        }
    }

    fn friction_holds_an_arm_that_it_can_and_lets_the_rest_fall(backend: &Backend) {
        let load = G * 0.15 * 4.0 * 0.4;
        for (share, holds) in [(1.3, true), (0.8, false)] {
            for joint in [Joint::ball, |anchor| Joint::hinge(anchor, Vec3::Z)] {
                let (mut run, _) = arm(backend, awake(), 4, 0.15, |anchor: DVec3| joint(anchor).friction(share * load));
                let [early, late] = [60, 120].map(|steps| run.after(steps)[4].position.y);
                assert_eq!(late > -0.02 && (late - early).abs() < 0.002, holds, "{early} {late}");
            }
        }
    }

    fn a_change_of_step_keeps_what_a_spring_and_a_drive_bear(backend: &Backend) {
        let held = |anchor| Joint::hinge(anchor, Vec3::Z).motor(Motor::pd(0.0, 10.0, 0.5)).stiffness(10.0);
        let (mut run, joints) = arm(backend, awake(), 1, 1.0, held);
        let before = state_after(&mut run, joints[0], 90);
        run.world.set_settings(settings(|it| (it.dt, it.sleep) = (0.002, false))).unwrap();
        for steps in [0, 200] {
            assert_near(state_after(&mut run, joints[0], steps).effort, before.effort, 0.005);
        }
    }

    fn an_impulse_is_shared_with_the_armature_whenever_state_is_read(backend: &Backend) {
        for reads in [false, true] {
            let [_, (mut run, joint)] = rigs(backend, |joint| joint.armature(0.18));
            for speed in [None, Some(2.0)] {
                speed.into_iter().for_each(|speed| set_speed(&mut run, speed, joint));
                if reads {
                    run.after(0);
                }
                run.world.apply_impulse(run.handles[1], Vec3::Z * 0.2).unwrap();
                assert_near(state_after(&mut run, joint, 3).velocity, speed.unwrap_or(0.0) + 1.0, 1e-3);
            }
        }
    }

    fn a_light_link_has_its_whole_stiffness(backend: &Backend) {
        let hinge = Joint::hinge([0.0; 3], Vec3::Z);
        // The first two swing at 10 rad/s, and the last comes to rest.
        for (joint, steps, position) in [
            (hinge.armature(1.0).stiffness(100.0).rest(1.0), [19, 19], [2.0, 0.0]),
            (hinge.armature(1.0).motor(Motor::pd(1.0, 100.0, 0.0)), [19, 19], [2.0, 0.0]),
            (hinge.motor(Motor::pd(0.0, 1000.0, 20.0).plus_force(100.0)), [40, 7], [0.1, 0.1]),
        ] {
            let mut run = Run::new(backend, weightless(), [post(), rotor([0.0; 3]).mass(0.01)]);
            let joint = run.join(0, 1, joint);
            for (steps, position) in steps.into_iter().zip(position) {
                assert_near(state_after(&mut run, joint, steps).position, position, 0.03);
            }
        }
    }

    fn a_damped_joint_creeps_on_to_where_its_spring_or_its_drive_takes_it(backend: &Backend) {
        let pulls: [fn(Joint) -> Joint; 2] =
            [|joint| joint.motor(Motor::pd(0.01, 1.0, 0.0)), |joint| joint.stiffness(1.0).rest(0.01)];
        for (mut run, joint) in pulls.into_iter().flat_map(|pull| rigs(backend, move |joint| pull(joint).damping(1.5)))
        {
            assert_near(state_after(&mut run, joint, 240).position, 0.01, 1.1e-3);
        }
    }

    fn a_drive_sleeps_only_once_it_has_settled(backend: &Backend) {
        for (mut run, joint) in rigs(backend, |joint| joint.motor(Motor::pd(0.01, 1.0, 1.5))) {
            assert!(run.after(360)[1].asleep);
            let state = run.world.joint_state(joint).unwrap();
            assert!((state.position - 0.01).abs() < 1.1e-3 && state.velocity == 0.0, "{state:?}");
            run.world.change_joint(joint, |joint| joint.motor(Motor::force(1e-6))).unwrap();
            assert!(!run.after(60)[1].asleep);
        }
    }

    fn transmissions_that_come_to_a_running_world_resume_bit_for_bit(backend: &Backend) {
        let hash = |reloads: bool| {
            let (mut run, joints) = arm(backend, awake(), 5, 0.5, |anchor| Joint::hinge(anchor, Vec3::Z));
            for step in 0..24 {
                let world = &mut run.world;
                match step {
                    3 => world.change_joint(joints[0], |joint| joint.motor(Motor::pd(0.5, 20.0, 1.0)).armature(0.01)),
                    6 => world.follow(joints[1], joints[3], -0.5, 0.1),
                    9 => world.change_joint(joints[2], |joint| joint.friction(0.05).damping(0.01).stiffness(1.0)),
                    18 => world.remove_joints(joints[3]),
                    _ => Ok(()),
                }
                .unwrap();
                if reloads && step % 2 == 0 {
                    run.world = reloaded(&mut run.world, backend);
                }
                run.world.step().unwrap();
            }
            run.world.state_hash().unwrap()
        };
        assert_eq!(hash(true), hash(false));
    }
);

#[test]
fn the_back_ends_agree_on_transmissions() {
    // The longer arm is a large island.
    for (solver, links) in [(Solver::Pgs, 12), (Solver::Jacobi, 12), (Solver::Pgs, 132)] {
        let mixed = |anchor: DVec3| {
            let (hinge, slider) = (Joint::hinge(anchor, [0.0, 0.3, 1.0]), Joint::slider(anchor, [1.0, 0.2, 0.0]));
            match (anchor.x / 0.2).round() as usize % 6 {
                0 => hinge.motor(Motor::pd(0.3, 5.0, 0.2).plus_force(0.1).max_force(1.0)).armature(0.002),
                1 => slider.stiffness(50.0).rest(0.01).damping(1.0).armature(0.1).limits(-0.02, 0.02),
                2 => Joint::ball(anchor).friction(0.01).damping(0.01).stiffness(0.5).armature(0.001),
                3 => hinge.friction(0.02).motor(Motor::velocity(0.5, 0.1)),
                4 => slider.motor(Motor::force(0.2)).friction(0.1),
                _ => hinge.damping(0.02),
            }
        };
        let (mut run, joints) = arm(&shared_gpu(), settings(|it| it.solver = solver), links, 0.3, mixed);
        for (follower, driver, ratio) in [(5, 6, -1.5), (3, 9, 0.5), (4, 0, 0.02)] {
            run.world.follow(joints[follower], joints[driver], ratio, 0.0).unwrap();
        }
        assert_back_ends_agree(&mut run.world, 12);
    }
}

#[test]
fn transmissions_that_make_no_sense_are_refused() {
    let mut run = Run::new(&Backend::Cpu, weightless(), [post(), cube([0.0; 3])]);
    let hinge = Joint::hinge([0.0; 3], Vec3::X);
    for (joint, place) in [
        (hinge.damping(-1.0), "damping"),
        (hinge.armature(f32::INFINITY), "armature"),
        (hinge.motor(Motor::pd(0.0, f32::NAN, 1.0)), "motor.stiffness"),
        (hinge.motor(Motor::velocity(1.0, 1.0).plus_force(1.0)), "motor.force"),
        (Joint::fixed([0.0; 3]).friction(1.0), "friction"),
        (Joint::ball([0.0; 3]).stiffness(1.0).rest(1.0), "rest"),
    ] {
        assert_invalid(run.world.insert_joint(run.handles[0], run.handles[1], joint), place);
    }
}

#[test]
fn a_scene_file_keeps_every_key_of_a_robots_joint() {
    let text = r#"{"version": 1, "bodies": [
        {"shape": {"type": "sphere", "radius": 0.2}, "repeat": {"count": [3, 1, 1], "spacing": [1, 0, 0]}}], "joints": [
        {"type": "hinge", "a": 0, "b": 1, "axis": [0, 0, 1], "frame_a": {"position": [1, 0, 0]},
         "frame_b": {"rotation": [0, 0, 0.1, 1]}, "follows": {"joint": "rack", "ratio": 2, "offset": 0.1},
         "stiffness": 1, "rest": 0.2, "damping": 2, "armature": 3, "friction": 4},
        {"type": "slider", "name": "rack", "a": 1, "b": 2, "anchor": [2, 0, 0], "axis": [1, 0, 0], "position": 0.5,
         "motor": {"position": 1, "velocity": 2, "stiffness": 30, "damping": 4, "force": 5, "max_force": 60}}]}"#;
    let (scene, mut written) = (Scene::parse(text).unwrap(), Vec::new());
    scene.write(&mut written).unwrap();
    let written = str::from_utf8(&written).unwrap();
    assert_eq!(Scene::parse(written).unwrap(), scene);
    for key in ["frame_b", "offset", "rest", "armature", "friction", "\"force", "\"velocity", "\"position\":0.5"] {
        assert!(written.contains(key), "{key} is not in {written}");
    }
    assert_invalid(
        Scene::parse(&text.replace("\"joint\": \"rack\"", "\"joint\": \"rock\"")),
        "joints[0].follows.joint",
    );
    assert_invalid(Scene::parse(&text.replace("\"stiffness\": 30,", "")), "joints[1].motor.stiffness");
}
