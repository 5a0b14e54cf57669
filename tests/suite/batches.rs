//! Copies of one robot, which are driven, read and reset by arrays.

use std::f32::consts::TAU;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, Observation, RobotBatch, Settings, Shape, Start, World};

use crate::gait;
use crate::support::*;

/// Each robot has a cube that falls on its back.
fn quadrupeds(backend: &Backend, settings: Settings, count: u32) -> (World, RobotBatch) {
    let mut world = World::with_backend(settings, backend.clone()).unwrap();
    let load = Body::dynamic(Shape::cuboid([0.05; 3])).mass(0.5).at([0.0, 0.45, 0.0]);
    let batch = world.insert_batch(&gait::quadruped().unwrap(), &[load], 0..count).unwrap();
    (world, batch)
}

fn trot(world: &mut World, batch: &RobotBatch, strides: &[f32], steps: std::ops::Range<u32>) -> Observation {
    for step in steps {
        let targets = strides.iter().flat_map(|&stride| gait::targets(stride, 3.0 * TAU * step as f32 / 60.0));
        world.set_targets(batch, &Vec::from_iter(targets)).and_then(|()| world.step()).unwrap();
    }
    world.observe(batch).unwrap()
}

/// The bits of all that is observed of one row.
fn row_of(observation: &Observation, batch: &RobotBatch, row: usize) -> Vec<u32> {
    let arrays = [
        observation.joint_positions(),
        observation.joint_velocities(),
        observation.joint_efforts(),
        observation.link_positions().as_flattened(),
        observation.link_rotations().as_flattened(),
        observation.link_velocities().as_flattened(),
        observation.link_angular_velocities().as_flattened(),
        observation.contact_forces().as_flattened(),
    ];
    arrays
        .iter()
        .flat_map(|array| array.chunks(array.len() / batch.rows()).nth(row).unwrap())
        .map(|own| own.to_bits())
        .collect()
}

on_both!(
    fn a_reset_row_runs_as_a_fresh_one_and_the_others_do_not_notice(backend: &Backend) {
        let strides = [0.1, 0.08, 0.12];
        let (mut undisturbed, fresh) = quadrupeds(backend, Settings::default(), 3);
        let [early, late] = [0..20, 20..40].map(|steps| trot(&mut undisturbed, &fresh, &strides, steps));

        let (mut world, mut batch) = quadrupeds(backend, Settings::default(), 3);
        trot(&mut world, &batch, &strides, 0..20);
        world.reset(&mut batch, &[false, true, false], Start::default()).unwrap();
        for step in 0..20 {
            let phases = [20 + step, step, 20 + step].map(|step| 3.0 * TAU * step as f32 / 60.0);
            let targets = Vec::from_iter((0..3).flat_map(|row| gait::targets(strides[row], phases[row])));
            world.set_targets(&batch, &targets).and_then(|()| world.step()).unwrap();
        }
        let after = world.observe(&batch).unwrap();
        for (row, expected) in [&late, &early, &late].into_iter().enumerate() {
            assert!(row_of(&after, &batch, row) == row_of(expected, &fresh, row), "row {row} differs");
        }

        let (mut new, mut new_batch) = quadrupeds(backend, Settings::default(), 3);
        let (positions, velocities) = (Vec::from_iter((0..3).flat_map(|_| gait::targets(0.1, 1.0))), [0.5; 36]);
        let start = Start::default().joint_positions(&positions).joint_velocities(&velocities);
        let hashes = [(&mut world, &mut batch), (&mut new, &mut new_batch)].map(|(world, batch)| {
            world.reset(batch, &[true; 3], start).unwrap();
            trot(world, batch, &strides, 0..15);
            world.state_hash().unwrap()
        });
        assert_eq!(hashes[0], hashes[1]);
    }

    fn an_observation_has_what_the_handles_read(backend: &Backend) {
        let (mut world, mut batch) = quadrupeds(backend, Settings::default(), 2);
        world.set_gains(&batch, &[60.0; 24], &[2.0; 24]).unwrap();
        let standing = trot(&mut world, &batch, &[0.0; 2], 0..60);
        let on_robot: f32 =
            standing.contact_forces()[standing.contact_forces().len() / 2..].iter().map(|force| force[1]).sum();
        assert_near(on_robot, 12.0 * G, 0.1);
        assert_near(standing.contact_forces()[0][1], -0.5 * G, 0.01);

        batch.watch_links(["rear_left_shin", "torso"]).unwrap();
        let (observation, robot) = (trot(&mut world, &batch, &[0.0, 0.1], 0..7), batch.robots().nth(1).unwrap());
        let (knee, column) = (
            world.joint_state(robot.joint("rear_left_knee").unwrap()).unwrap(),
            12 + batch.joint("rear_left_knee").unwrap(),
        );
        assert_eq!(observation.joint_positions()[column], knee.position);
        assert_near(observation.joint_velocities()[column], knee.velocity, 1e-3);
        assert_near(observation.joint_efforts()[column], knee.effort, 1e-4);
        let shin = world.link_state(robot, "rear_left_shin").unwrap();
        assert_at_most(shin.position.as_vec3().distance(observation.link_positions()[2].into()), 1e-5);
        assert!(shin.rotation.abs_diff_eq(Quat::from_array(observation.link_rotations()[2]), 1e-5));
        assert_at_most(shin.velocity.distance(observation.link_velocities()[2].into()), 1e-4);
        assert_eq!(shin.angular_velocity, observation.link_angular_velocities()[2].into());
    }

    fn new_targets_wake_a_robot_and_outlast_a_snapshot(backend: &Backend) {
        let (mut world, batch) = quadrupeds(backend, Settings::default(), 1);
        world.set_gains(&batch, &[60.0; 12], &[2.0; 12]).unwrap();
        trot(&mut world, &batch, &[0.0], 0..150);
        assert_eq!(world.statistics().unwrap().asleep, 14);
        world.set_torques(&batch, &[3.0; 12]).unwrap();
        let mut resumed = reloaded(&mut world, backend);
        let hashes = [&mut world, &mut resumed].map(|world| {
            (0..3).for_each(|_| world.step().unwrap());
            assert!(world.observe(&batch).unwrap().joint_velocities()[2].abs() > 0.01);
            world.state_hash().unwrap()
        });
        assert_eq!(hashes[0], hashes[1]);
    }
);

#[test]
fn a_reset_starts_from_the_given_state() {
    let (mut world, mut batch) =
        quadrupeds(&Backend::Cpu, settings(|own| (own.gravity, own.dt) = (Vec3::ZERO, 1e-5)), 1);
    batch.watch_links(["torso"]).unwrap();
    let (positions, velocities) = ([0.3; 12], std::array::from_fn::<_, 12, _>(|joint| joint as f32 - 5.0));
    let (place, rotation, linear, angular) =
        ([[1.0, 2.0, 3.0]], [turn([1.0, 2.0, 0.5], 70.0).to_array()], [[0.5, 0.0, 1.0]], [[0.0, 2.0, 1.0]]);
    let start = Start::default().joint_positions(&positions).joint_velocities(&velocities);
    world.reset(&mut batch, &[true], start.root_poses(&place, &rotation).root_velocities(&linear, &angular)).unwrap();
    world.set_gains(&batch, &[0.0; 12], &[0.0; 12]).unwrap();
    // A step would change the velocities if the links' did not fit the joints'.
    for _ in 0..2 {
        let now = world.observe(&batch).unwrap();
        assert_at_most(largest(now.joint_positions().iter().map(|own| (own - 0.3).abs())), 1e-3);
        assert_at_most(
            largest(now.joint_velocities().iter().zip(velocities).map(|(own, given)| (own - given).abs())),
            0.01,
        );
        for (own, given) in
            [(now.link_positions(), place), (now.link_velocities(), linear), (now.link_angular_velocities(), angular)]
        {
            assert_at_most(Vec3::from(own[0]).distance(given[0].into()), 0.01);
        }
        assert_at_most(Quat::from_array(now.link_rotations()[0]).angle_between(Quat::from_array(rotation[0])), 1e-3);
        world.step().unwrap();
    }
}

#[test]
fn a_row_that_leaves_the_bounds_comes_back_at_its_reset() {
    let bounded = settings(|settings| settings.bounds = Some([DVec3::splat(-2.0), DVec3::splat(2.0)]));
    let (mut world, mut batch) = quadrupeds(&Backend::Cpu, bounded, 2);
    let (thrown, none) = ([[0.0, 30.0, 0.0]; 2], [[0.0; 3]; 2]);
    world.reset(&mut batch, &[true, false], Start::default().root_velocities(&thrown, &none)).unwrap();
    let before = world.checkpoint().unwrap();
    // The robot leaves in the last of these steps, and nothing has been read since.
    (0..4).for_each(|_| world.step().unwrap());
    world.reset(&mut batch, &[true; 2], Start::default()).unwrap();
    let observation = trot(&mut world, &batch, &[0.1; 2], 0..20);
    assert_eq!((world.lost_rows(&batch), world.body_count()), (vec![false; 2], 2 * 15));
    assert!(row_of(&observation, &batch, 0) == row_of(&observation, &batch, 1));

    world.restore(&before);
    assert_eq!(world.lost_rows(&batch), [true, false]);
    assert_invalid(world.reset(&mut batch, &[true; 2], Start::default()), "batch");
}

#[test]
fn gains_keep_the_targets_that_were_set_before_them() {
    let (mut world, batch) = quadrupeds(&Backend::Cpu, weightless(), 1);
    let targets = Vec::from_iter(gait::targets(0.1, 1.0).map(|angle| 1.1 * angle));
    world.set_gains(&batch, &[0.0; 12], &[0.0; 12]).and_then(|()| world.set_targets(&batch, &targets)).unwrap();
    world.set_gains(&batch, &[60.0; 12], &[2.0; 12]).unwrap();
    let positions = world.observe(&batch).unwrap().joint_positions().to_vec();
    (0..30).for_each(|_| world.step().unwrap());
    let error = |positions: &[f32]| largest(positions.iter().zip(&targets).map(|(own, target)| (own - target).abs()));
    assert!(error(&positions) > 0.1);
    assert_at_most(error(world.observe(&batch).unwrap().joint_positions()), 0.01);
}

#[test]
fn a_bad_array_is_refused_and_changes_nothing() {
    let (mut world, mut batch) = quadrupeds(&Backend::Cpu, Settings::default(), 2);
    let (before, mut bad) = (world.snapshot().unwrap(), [0.1; 24]);
    bad[14] = f32::NAN;
    assert_invalid(world.set_targets(&batch, &[0.0; 12]), "targets");
    assert_invalid(world.set_torques(&batch, &bad), "torques[1][2]");
    assert_invalid(world.set_batch_controls(&batch, &bad), "controls[1][2]");
    assert_invalid(world.set_gains(&batch, &[1.0; 24], &[-1.0; 24]), "damping");
    assert_invalid(world.reset(&mut batch, &[true], Start::default()), "mask");
    assert_invalid(
        world.reset(&mut batch, &[true; 2], Start::default().joint_positions(&bad)),
        "joint_positions[1][2]",
    );
    assert_invalid(
        world.reset(&mut batch, &[true; 2], Start::default().root_poses(&[[0.0; 3]; 2], &[[0.0; 4]; 2])),
        "root",
    );
    assert_invalid(batch.watch_links(["tail"]), "tail");
    assert!(world.snapshot().unwrap() == before);
    assert!(World::with_backend(Settings::default(), Backend::Cpu).unwrap().observe(&batch).is_err());
    assert!(world.insert_batch(&gait::quadruped().unwrap(), &[], 0..u32::MAX).is_err());
}
