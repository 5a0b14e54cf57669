//! Joints that are given by a frame on each body, or made at a position other than 0.

use std::f32::consts::TAU;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, Joint, Motor, Scene, Settings, Shape};

use crate::support::*;

on_both!(
    fn frames_give_a_joint_the_position_at_which_its_bodies_stand(backend: &Backend) {
        // The hull's centre of mass and principal axes are not those of its frame.
        let hull = Shape::hull(corners([0.3, 0.2, 0.1]).map(|corner| turn([1.0, 1.0, 0.0], 30.0) * corner + Vec3::X));
        let frames =
            [(Vec3::new(0.2, 1.0, 0.0), turn([1.0, 0.0, 1.0], 50.0)), (Vec3::Y * -0.5, turn([0.0, 1.0, 0.0], 20.0))];
        let (base, axis) = (turn([1.0, 2.0, 3.0], 25.0), Vec3::new(0.0, 0.6, 0.8));
        let pose_at = |angle: f32, travel: f32| {
            let rotation = base * frames[0].1 * Quat::from_axis_angle(axis, angle) * frames[1].1.conjugate();
            (base * (frames[0].0 + frames[0].1 * axis * travel) - rotation * frames[1].0, rotation)
        };
        let hinge = Joint::hinge([0.0; 3], axis);
        for (joint, start, position) in [
            (hinge, pose_at(0.7, 0.0), 0.7),
            (hinge.starting_at(7.0), pose_at(0.7, 0.0), 0.7 + TAU),
            (Joint::slider([0.0; 3], axis), pose_at(0.0, -0.4), -0.4),
        ] {
            let link = Body::dynamic(hull.clone()).at(start.0).rotation(start.1);
            let mut run = Run::new(backend, weightless(), [Body::fixed(hull.clone()).rotation(base), link]);
            let joint = run.join(0, 1, joint.frames(frames[0], frames[1]));
            assert_near(run.world.joint_state(joint).unwrap().position, position, 1e-5);
            assert_at_most(run.after(10)[1].position.distance(start.0), 1e-4);
            run.world = reloaded(&mut run.world, backend);
            run.world.change_joint(joint, |joint| joint.motor(Motor::position(0.0, 10.0, 1e4))).unwrap();
            let (last, (place, rotation)) = (run.after(150)[1], pose_at(0.0, 0.0));
            assert_at_most(last.position.distance(place) + last.rotation.angle_between(rotation), 2e-3);
        }
    }

    fn a_joint_that_starts_at_a_position_counts_its_limits_from_zero(backend: &Backend) {
        for joint in [Joint::hinge([0.0; 3], Vec3::Z), Joint::slider([0.0; 3], Vec3::Z)] {
            let mut run = Run::new(backend, weightless(), [post(), cube([0.0; 3])]);
            let joint = run.join(0, 1, joint.starting_at(8.0).limits(7.5, 9.0).motor(Motor::velocity(-2.0, 1e4)));
            assert_eq!(run.world.joint_state(joint).unwrap().position, 8.0);
            let last = run.after(60)[1];
            assert_near(run.world.joint_state(joint).unwrap().position, 7.5, 0.002);
            assert_near(last.position.z + last.rotation.to_scaled_axis().z, -0.5, 0.002);
        }
    }

    fn frames_that_are_apart_are_pulled_together(backend: &Backend) {
        let mut run =
            Run::new(backend, weightless(), [post(), cube([0.3, 0.0, 0.2]).rotation(turn([1.0, 1.0, 0.0], 20.0))]);
        run.join(0, 1, Joint::fixed([0.0; 3]).frames((DVec3::Z * 9.0, Quat::IDENTITY), (DVec3::X, Quat::IDENTITY)));
        let last = run.after(90)[1];
        assert_at_most(last.position.distance(-Vec3::X) + last.rotation.angle_between(Quat::IDENTITY), 2e-3);
    }
);

#[test]
fn frames_and_positions_that_make_no_sense_are_refused() {
    let mut run = Run::new(&Backend::Cpu, weightless(), [post(), cube([0.0; 3])]);
    let plain = (DVec3::ZERO, Quat::IDENTITY);
    for (joint, place) in [
        (Joint::ball([0.0; 3]).starting_at(1.0), "position"),
        (Joint::hinge([0.0; 3], Vec3::X).starting_at(f32::NAN), "position"),
        (Joint::slider([0.0; 3], Vec3::X).frames(plain, plain).starting_at(1.0), "position"),
        (Joint::rod([0.0; 3], [1.0; 3]).frames(plain, plain), "length"),
        (Joint::fixed([0.0; 3]).frames(plain, (DVec3::ZERO, Quat::NAN)), "frame_b.rotation"),
    ] {
        assert_invalid(run.world.insert_joint(run.handles[0], run.handles[1], joint), place);
    }
}

#[test]
fn centring_a_scene_keeps_its_joints_frames_in_place() {
    let far = Shape::cuboid([0.5; 3]).shifted([5000.0, 0.0, 0.0]);
    let mut scene = Scene::new(Settings::default());
    let [a, b] = [post(), Body::dynamic(far).at([-5000.0, 0.0, 0.0])].map(|body| scene.add_body(body).unwrap());
    let frames = Joint::fixed([0.0; 3]).frames((DVec3::Z * 9.0, Quat::IDENTITY), (DVec3::X * 5000.0, Quat::IDENTITY));
    scene.add_joint(a, b, frames).unwrap();
    let mut playback = scene.centred().start(Backend::Cpu).unwrap();
    (0..10).for_each(|_| playback.step().unwrap());
    assert_at_most(playback.states().unwrap()[b].unwrap().centre_of_mass.length() as f32, 0.005);
}
