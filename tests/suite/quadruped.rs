//! A quadruped of 12 kg with 150 g shins, on twelve PD drives, at default settings.

use std::f32::consts::{PI, TAU};

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, BodyState, Joint, JointHandle, Motor, Settings, Shape};

use crate::support::*;

/// The length of a thigh and of a shin, and the height of the hips above the feet when it stands.
const SEGMENT: f32 = 0.2;
const HEIGHT: f32 = 0.3;
const FOOT: f32 = 0.02;
/// Along x, which is forwards, and along z. Diagonal legs are two apart.
const CORNERS: [[f32; 2]; 4] = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];

/// The angles of the hip and the knee that put a foot this far ahead of its hip, and this far below it. The knees point
/// at each other.
fn angles_for(leg: usize, ahead: f32, below: f32) -> [f32; 2] {
    let bend = (ahead.hypot(below) / (2.0 * SEGMENT)).acos() * CORNERS[leg][0];
    [ahead.atan2(below) - bend, 2.0 * bend]
}

/// Returns each leg's joints: for abduction, at the hip, and at the knee. The torso is body 1.
fn quadruped(backend: &Backend, is_articulated: bool) -> (Run, [[JointHandle; 3]; 4]) {
    let torso = Body::dynamic(Shape::cuboid([0.2, 0.05, 0.06])).mass(5.4).at(Vec3::Y * (HEIGHT + FOOT));
    let mut run = Run::new(backend, Settings::default(), [ground().friction(1.0), torso]);
    let legs = std::array::from_fn(|leg| {
        let ([x, z], [hip_angle, knee_angle]) = (CORNERS[leg], angles_for(leg, 0.0, HEIGHT));
        let hip = Vec3::new(0.19 * x, HEIGHT + FOOT, 0.13 * z);
        let knee = hip - Quat::from_rotation_z(hip_angle) * Vec3::Y * SEGMENT;
        let segment = |top: Vec3, angle: f32, mass: f32| {
            let (shape, rotation) = (Shape::capsule(0.5 * SEGMENT, FOOT), Quat::from_rotation_z(angle));
            Body::dynamic(shape).mass(mass).at(top - rotation * Vec3::Y * (0.5 * SEGMENT)).rotation(rotation)
        };
        let links = [
            Body::dynamic(Shape::sphere(0.04)).mass(0.6).at(hip),
            segment(hip, hip_angle, 0.9),
            segment(knee, hip_angle + knee_angle, 0.15),
        ];
        let first = run.handles.len();
        run.handles.extend(run.world.insert_all(links.map(|link| link.friction(1.0))).unwrap());
        let joints = [(1, hip, Vec3::X, 0.0), (first, hip, Vec3::Z, hip_angle), (first + 1, knee, Vec3::Z, knee_angle)];
        std::array::from_fn(|link| {
            let (parent, anchor, axis, angle) = joints[link];
            let joint = Joint::hinge(DVec3::from(anchor), axis).starting_at(angle);
            run.join(parent, first + link, if is_articulated { joint.articulated() } else { joint })
        })
    });
    (run, legs)
}

/// The height of the lower end of each shin.
fn feet_of(states: &[BodyState]) -> impl Iterator<Item = f32> {
    states[2..]
        .iter()
        .skip(2)
        .step_by(3)
        .map(|shin| shin.position.y - (shin.rotation * Vec3::Y).y * 0.5 * SEGMENT - FOOT)
}

/// Sets the targets for this phase of a trot. With no `stride` it stands.
fn drive(run: &mut Run, legs: &[[JointHandle; 3]; 4], [stiffness, damping]: [f32; 2], stride: f32, phase: f32) {
    for (leg, joints) in legs.iter().enumerate() {
        let (sine, cosine) = (phase + PI * leg as f32).sin_cos();
        let [hip, knee] = angles_for(leg, -0.5 * stride * cosine, HEIGHT - 0.8 * stride * sine.max(0.0));
        for (&joint, target) in joints.iter().zip([0.0, hip, knee]) {
            let motor = Motor::pd(target, stiffness, damping).max_force(30.0);
            run.world.change_joint(joint, |joint| joint.motor(motor)).unwrap();
        }
    }
}

on_both!(
    fn a_quadruped_stands_still_and_trots(backend: &Backend) {
        // The height and the distance are MuJoCo's, for the same robot and targets at a step of 1/1920 s.
        let cases = [([25.0, 0.5], 0.3043, 0.89), ([60.0, 2.0], 0.3137, 1.45)];
        for ((gains, height, distance), is_articulated) in
            cases.into_iter().flat_map(|case| [(case, true), (case, false)])
        {
            let (mut run, legs) = quadruped(backend, is_articulated);
            drive(&mut run, &legs, gains, 0.0, 0.0);
            let [settled, later] = [180, 30].map(|steps| run.after(steps));
            assert_at_most(drift(&settled, &later), 1e-3);
            assert_near(later[1].position.y, height, 0.003);
            let mut torso = later[1];
            for step in 0..180 {
                drive(&mut run, &legs, gains, 0.1, 3.0 * TAU * step as f32 / 60.0);
                torso = run.after(1)[1];
                assert!((torso.rotation * Vec3::Y).y > 0.95 && torso.position.y > 0.2, "{gains:?}: {torso:?}");
            }
            let substeps = run.world.statistics().unwrap().most_substeps;
            assert!(!is_articulated || substeps <= 8, "{gains:?}: {substeps} substeps");
            assert_near(torso.position.x - later[1].position.x, distance, 0.15);
        }
    }

    fn feet_that_random_targets_throw_about_do_not_sink(backend: &Backend) {
        let terrain = Shape::height_field(&[[0.0; 9]; 9], [0.5, 0.5]).unwrap();
        for (seed, floor) in [ground(), Body::fixed(terrain)].into_iter().enumerate() {
            let (mut run, legs) = quadruped(backend, true);
            run.world.replace(run.handles[0], floor.friction(1.0)).unwrap();
            let (mut random, mut depths, mut most_substeps) = (Random::new(seed as u32), Vec::new(), 0);
            for _ in 0..120 {
                for (leg, joints) in legs.iter().enumerate() {
                    let [hip, knee] = angles_for(leg, 0.0, HEIGHT);
                    for (&joint, target) in joints.iter().zip([0.0, hip, knee]) {
                        let motor = Motor::pd(target + random.between(-0.4, 0.4), 25.0, 0.5).max_force(30.0);
                        run.world.change_joint(joint, |joint| joint.motor(motor)).unwrap();
                    }
                }
                depths.extend(feet_of(&run.after(1)).map(|height| -height));
                most_substeps = most_substeps.max(run.world.statistics().unwrap().most_substeps);
            }
            depths.sort_by(f32::total_cmp);
            assert_at_most(depths[depths.len() * 98 / 100], 0.05 * FOOT);
            assert_at_most(depths[depths.len() - 1], 0.5 * FOOT);
            assert!(most_substeps <= 16, "{most_substeps} substeps");
        }
    }
);
