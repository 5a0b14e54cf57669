//! Joints that follow others.

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, Joint, JointHandle, Motor, Settings, Shape, Solver};

use crate::support::*;

/// Rotors on hinges, in a row along x, on the first body.
fn train(backend: &Backend, settings: Settings, carrier: Body, count: usize) -> (Run, Vec<JointHandle>) {
    let place = |index: usize| DVec3::X * index as f64;
    let mut run =
        Run::new(backend, settings, std::iter::once(carrier).chain((0..count).map(|index| rotor(place(index)))));
    let joints = (0..count).map(|index| run.join(0, index + 1, Joint::hinge(place(index), Vec3::Z))).collect();
    (run, joints)
}

fn push(run: &mut Run, joint: JointHandle, force: f32) {
    run.world.change_joint(joint, |joint| joint.motor(Motor::force(force))).unwrap();
}

on_both!(
    fn a_driver_feels_each_followers_inertia_by_the_square_of_its_ratio(backend: &Backend) {
        // Sixteen followers are more than there are colours.
        for (solver, followers) in [(Solver::Pgs, 1), (Solver::Jacobi, 1), (Solver::Pgs, 5), (Solver::Pgs, 16)] {
            let (mut run, joints) = train(backend, settings(|it| it.solver = solver), post(), followers + 1);
            joints[1..].iter().for_each(|&joint| run.world.follow(joint, joints[0], -2.0, 0.0).unwrap());
            push(&mut run, joints[0], 0.02 * (1.0 + 4.0 * followers as f32) * 10.0);
            run.after(60);
            let [driver, follower] = [0, followers].map(|index| run.world.joint_state(joints[index]).unwrap());
            assert_near(driver.velocity, 10.0, 0.02);
            assert_near(follower.position, -2.0 * driver.position, 0.01);
        }
    }

    fn a_pinion_holds_up_a_rack(backend: &Backend) {
        let (mut run, joints) = train(backend, Settings::default(), post(), 1);
        run.handles.push(run.world.insert(cube([3.0, 0.0, 0.0]).mass(5.0)).unwrap());
        let rack = run.join(0, 2, Joint::slider([3.0, 0.0, 0.0], Vec3::Y));
        run.world.follow(rack, joints[0], 0.1, 0.05).unwrap();
        run.world.change_joint(joints[0], |joint| joint.motor(Motor::position(2.0, 5.0, 100.0))).unwrap();
        assert_near(run.after(90)[2].position.y, 0.25, 0.003);
        assert_near(run.world.joint_state(joints[0]).unwrap().effort, 0.1 * 5.0 * G, 0.02);
    }

    fn a_sleeping_load_falls_when_either_joint_of_its_gear_goes(backend: &Backend) {
        for (rack_follows, ends_gear_only) in [(true, false), (false, false), (false, true)] {
            let (mut run, joints) = train(backend, Settings::default(), post(), 1);
            run.handles.push(run.world.insert(cube([3.0, 0.0, 0.0]).mass(5.0)).unwrap());
            let (pinion, rack) = (joints[0], run.join(0, 2, Joint::slider([3.0, 0.0, 0.0], Vec3::Y)));
            run.world.change_joint(pinion, |joint| joint.friction(100.0)).unwrap();
            let (follower, driver, ratio) = if rack_follows { (rack, pinion, 0.1) } else { (pinion, rack, 10.0) };
            run.world.follow(follower, driver, ratio, 0.0).unwrap();
            assert!(run.after(60)[2].asleep);
            if ends_gear_only { run.world.stop_following(pinion) } else { run.world.remove_joints(pinion) }.unwrap();
            assert_near(run.after(6)[2].velocity.y, -0.1 * G, 0.01);
        }
    }

    fn gears_on_a_free_carrier_keep_its_angular_momentum(backend: &Backend) {
        let carrier = Body::dynamic(Shape::sphere(0.1)).at([0.5, 0.0, 0.0]).mass(1.0).inertia([0.01; 3]);
        let (mut run, joints) = train(backend, weightless(), carrier, 2);
        run.world.follow(joints[1], joints[0], 3.0, 0.0).unwrap();
        push(&mut run, joints[0], 0.5);
        let spins = Vec::from_iter(run.after(60).iter().map(|state| state.angular_velocity.z));
        assert_at_most(2.0, spins[1]);
        assert_near(spins[2] - spins[0], 3.0 * (spins[1] - spins[0]), 0.01);
        assert_near(0.51 * spins[0] + 0.02 * (spins[1] + spins[2]), 0.0, 1e-3);
    }

    fn geared_joints_wake_together_and_part_when_the_driver_goes(backend: &Backend) {
        for way in 0..3 {
            let (mut run, joints) = train(backend, Settings::default(), post(), 2);
            run.world.follow(joints[1], joints[0], 1.0, 0.0).unwrap();
            assert!(run.after(40)[1..].iter().all(|state| state.asleep));
            run.world.apply_angular_impulse(run.handles[1], Vec3::Z * 0.04).unwrap();
            assert_near(run.after(10)[2].angular_velocity.z, 1.0, 1e-3);
            match way {
                0 => run.world.stop_following(joints[1]),
                1 => run.world.remove_joints(joints[0]),
                _ => run.world.change_joint(joints[0], |joint| joint.break_force(1.0)),
            }
            .unwrap();
            run.after(6);
            // This takes the id of a driver that is gone.
            run.handles.push(run.world.insert(rotor([5.0, 0.0, 0.0])).unwrap());
            run.join(0, 3, Joint::hinge([5.0, 0.0, 0.0], Vec3::Z));
            push(&mut run, joints[1], 0.02);
            let spins = Vec::from_iter(run.after(30).iter().map(|state| state.angular_velocity.z));
            assert_at_most(Vec3::from_slice(&spins[1..]).distance(Vec3::new(1.0, 1.5, 0.0)), 2e-3);
        }
    }
);

#[test]
fn gears_that_make_no_sense_are_refused() {
    let (mut run, joints) = train(&Backend::Cpu, Settings::default(), post(), 2);
    let ball = run.join(1, 2, Joint::ball([0.5, 0.0, 0.0]));
    run.handles.extend(run.world.insert_all([post().world(1), rotor([0.0; 3]).world(1)]).unwrap());
    let elsewhere = run.join(3, 4, Joint::hinge([0.0; 3], Vec3::Z));
    for (driver, ratio) in [(joints[0], 1.0), (ball, 1.0), (elsewhere, 1.0), (joints[1], f32::NAN)] {
        assert_invalid(run.world.follow(joints[0], driver, ratio, 0.0), "follows");
    }
}
