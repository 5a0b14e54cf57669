//! Trees of links in reduced coordinates.

use std::f32::consts::{FRAC_PI_2, PI};

use rockfall::glam::{DVec3, Mat3, Quat, Vec3};
use rockfall::{Backend, Body, BodyState, BodyType, Event, Joint, JointHandle, Motor, Scene, Settings, Shape, World};

use crate::support::*;

fn hinge(anchor: impl Into<DVec3>, axis: Vec3) -> Joint {
    Joint::hinge(anchor, axis).articulated()
}

/// A bar of 1 m along x that starts at this point, and meets nothing.
fn bar(start: Vec3, mass: f32) -> Body {
    Body::dynamic(Shape::cuboid([0.5, 0.02, 0.04])).mass(mass).at(start + 0.5 * Vec3::X).mask(0)
}

/// A bar of 3 kg on a hinge to body 0. Its moment about the hinge is 1 kg·m².
fn arm(backend: &Backend, settings: Settings, change: impl FnOnce(Joint) -> Joint) -> (Run, JointHandle) {
    let mut run = Run::new(backend, settings, [post(), bar(Vec3::ZERO, 3.0)]);
    let joint = run.join(0, 1, change(hinge(Vec3::ZERO, Vec3::Z)));
    (run, joint)
}

/// The kinetic and potential energy of the dynamic bodies, their momentum, and their angular momentum about the origin.
pub fn totals(run: &mut Run) -> (f32, Vec3, Vec3) {
    let (gravity, mut totals) = (run.world.settings().gravity, (0.0, Vec3::ZERO, Vec3::ZERO));
    for (body, state) in run.world.states().unwrap() {
        if run.world.body_type(body).unwrap() == BodyType::Dynamic {
            let (mass, inertia) = (run.world.mass(body).unwrap(), run.world.inertia(body).unwrap());
            let (axes, centre) = (Mat3::from_quat(state.rotation * inertia.axes), state.centre_of_mass.as_vec3());
            let spin = axes * (inertia.moments * (axes.transpose() * state.angular_velocity));
            totals.0 += 0.5 * (mass * state.velocity.length_squared() + spin.dot(state.angular_velocity));
            totals.0 -= mass * gravity.dot(centre);
            totals.1 += mass * state.velocity;
            totals.2 += spin + centre.cross(mass * state.velocity);
        }
    }
    totals
}

fn point_of(state: &BodyState, local: Vec3) -> Vec3 {
    state.position + state.rotation * local
}

/// A floating box with two legs of two links, a chain of a slider and two hinges, a gear, and every kind of drive. It
/// falls on the ground, and a cube falls on it.
fn contraption(backend: &Backend) -> Run {
    let link = |x: f32, y: f32| Body::dynamic(Shape::cuboid([0.05, 0.15, 0.05])).mass(0.3).at(Vec3::new(x, y, 0.0));
    let torso = Body::dynamic(Shape::cuboid([0.4, 0.1, 0.2])).mass(5.0).at([0.0, 0.8, 0.0]);
    let load = Body::dynamic(Shape::cuboid([0.1; 3])).mass(1.0).at([0.2, 1.1, 0.05]);
    let legs = [link(-0.3, 0.5), link(-0.3, 0.2), link(0.3, 0.5), link(0.3, 0.2), link(-0.1, 1.1)];
    let mut run = Run::new(backend, Settings::default(), [ground(), torso].into_iter().chain(legs).chain([load]));
    let hip = run.join(1, 2, hinge([-0.3, 0.65, 0.0], Vec3::Z).motor(Motor::pd(0.4, 30.0, 1.0).max_force(8.0)));
    let knee = run.join(2, 3, hinge([-0.3, 0.35, 0.0], Vec3::Z));
    run.world.follow(knee, hip, -2.0, 0.0).unwrap();
    run.join(1, 4, hinge([0.3, 0.65, 0.0], Vec3::Z).motor(Motor::position(-0.3, 2.0, 20.0)));
    run.join(4, 5, hinge([0.3, 0.35, 0.0], Vec3::Z).limits(0.1, 0.8).friction(0.1).armature(0.01));
    run.join(1, 6, Joint::slider([-0.1, 0.95, 0.0], Vec3::Y).articulated().stiffness(200.0).damping(2.0));
    run.join(1, 6, hinge([-0.1, 0.95, 0.0], Vec3::X).limits(-0.5, 0.5));
    run.join(1, 6, hinge([-0.1, 0.97, 0.0], Vec3::Y).motor(Motor::velocity(3.0, 1.0)));
    run
}

/// Two fingers of 50 g that slide towards each other on a palm, 2 cm apart. A floating palm lies on the ground.
fn pincers(backend: &Backend, is_floating: bool, motor: Motor) -> Run {
    let (shape, height) = (Shape::cuboid([0.1, 0.02, 0.05]), Vec3::Y * 0.02);
    let palm = if is_floating { Body::dynamic(shape).mass(2.0) } else { Body::fixed(shape) }.at(height);
    let finger = |x: f32| Body::dynamic(Shape::cuboid([0.01, 0.03, 0.01])).mass(0.05).at(Vec3::new(x, 0.08, 0.0));
    let mut run = Run::new(backend, Settings::default(), [ground(), palm, finger(-0.02), finger(0.02)]);
    for (finger, side) in [(2, -1.0), (3, 1.0)] {
        let slider = Joint::slider(Vec3::new(0.02 * side, 0.08, 0.0), Vec3::X * -side).limits(-0.05, 0.05);
        run.join(1, finger, slider.articulated().motor(motor));
    }
    run
}

on_both!(
    fn links_that_press_on_each_other_bear_their_motors_in_few_substeps(backend: &Backend) {
        let motors = [
            (Motor::pd(0.03, 2e3, 50.0), 40.0),
            (Motor::pd(0.03, 1e6, 1e3).max_force(100.0), 100.0),
            (Motor::velocity(0.1, 500.0), 500.0),
            (Motor::force(20.0), 20.0),
        ];
        for ((motor, force), is_floating) in motors.into_iter().flat_map(|case| [(case, false), (case, true)]) {
            let mut run = pincers(backend, is_floating, motor);
            let gap = |states: &[BodyState]| states[3].position.x - states[2].position.x - 0.02;
            let deepest = largest((0..25).map(|_| -gap(&run.after(1))));
            assert!(deepest < 0.005, "{motor:?} went {deepest} m deep");
            let [settled, later] = [45, 5].map(|steps| run.after(steps));
            assert_near(gap(&later), 0.0, 3e-4);
            // Two equal forces leave the fingers free to slide together, so only their gap has to be still.
            assert_near(gap(&later), gap(&settled), 2e-5);
            let contacts = run.world.contacts([run.handles[2]]).unwrap();
            assert_near(contacts.iter().map(|point| point.normal_force).sum::<f32>(), force, 0.02 * force);
            assert!(run.world.statistics().unwrap().most_substeps <= 8, "{motor:?}");
        }
    }

    fn a_sleeping_arm_that_is_thrown_at_a_wall_stops_there(backend: &Backend) {
        let mut settings = Settings::default();
        settings.gravity = Vec3::ZERO;
        let link = |x: f32| Body::dynamic(Shape::sphere(0.03)).mass(0.1).at(Vec3::X * x);
        let wall = Body::fixed(Shape::cuboid([0.05, 0.5, 0.5])).at([0.4, -0.55, 0.0]);
        let mut run = Run::new(backend, settings, [post(), link(0.1), link(0.25), link(0.4), wall]);
        let joints = [0, 1, 2].map(|parent| {
            let anchor = Vec3::X * (0.15 * parent as f32);
            run.join(parent, parent + 1, hinge(anchor, Vec3::Z).motor(Motor::pd(0.0, 300.0, 3.0)))
        });
        assert!(run.after(45)[3].asleep);
        run.world.change_joint(joints[0], |joint| joint.motor(Motor::pd(-0.3, 300.0, 3.0))).unwrap();
        assert_near(run.after(1)[3].position.y, -0.02, 0.002);
    }

    fn a_tree_that_claps_in_free_flight_keeps_its_momentum(backend: &Backend) {
        let mut settings = Settings::default();
        settings.gravity = Vec3::ZERO;
        let arm =
            |x: f32, mass: f32| Body::dynamic(Shape::capsule(0.2, 0.03)).mass(mass).at(Vec3::new(x, 0.3, 0.02 * x));
        let torso = Body::dynamic(Shape::cuboid([0.2, 0.05, 0.1])).mass(4.0);
        let mut run = Run::new(backend, settings, [torso, arm(-0.15, 0.2), arm(0.15, 1.0)]);
        for (link, side) in [(1, -1.0), (2, 1.0)] {
            run.join(
                0,
                link,
                hinge(Vec3::new(0.15 * side, 0.05, 0.0), Vec3::Z * side).motor(Motor::pd(0.5, 10.0, 0.3)),
            );
        }
        run.after(90);
        let force: f32 = run.world.contacts([run.handles[1]]).unwrap().iter().map(|point| point.normal_force).sum();
        let (_, momentum, angular_momentum) = totals(&mut run);
        assert!(force > 1.0, "{force} N");
        assert_at_most(momentum.length().max(angular_momentum.length()), 0.01);
    }

    fn a_tonne_on_a_light_chain_stretches_nothing_and_keeps_its_energy(backend: &Backend) {
        let links = [0.1, 0.1, 1000.0].into_iter().enumerate().map(|(index, mass)| bar(Vec3::X * index as f32, mass));
        let mut run = Run::new(backend, awake(), std::iter::once(post()).chain(links));
        let turned = Quat::from_rotation_z(-FRAC_PI_2 + 0.3);
        run.join(0, 1, hinge(Vec3::ZERO, Vec3::Z));
        (1..3).for_each(|index| _ = run.join(index, index + 1, hinge(Vec3::X * index as f32, Vec3::Z).armature(10.0)));
        // The links follow a base that is moved.
        run.world.set_pose(run.handles[0], [0.0, 0.0, -9.0], turned).unwrap();
        run.after(1);
        let (start, swing) = (totals(&mut run).0, 1000.0 * G * 2.5 * (1.0 - 0.3_f32.cos()));
        for _ in 0..12 {
            let states = run.after(10);
            let gap =
                |index: usize| point_of(&states[index], 0.5 * Vec3::X) - point_of(&states[index + 1], -0.5 * Vec3::X);
            assert_at_most(gap(1).length().max(gap(2).length()), 1e-5);
            assert_near(totals(&mut run).0, start, 0.02 * swing);
        }
    }

    fn a_free_tree_keeps_its_momentum_and_its_energy_to_second_order(backend: &Backend) {
        let (impulse, point) = (Vec3::new(0.0, 2.0, 1.0), Vec3::new(0.2, 0.0, 0.0));
        let errors_with = |substeps: u32| {
            let mut settings = weightless();
            settings.substeps = Some(substeps);
            let mut run =
                Run::new(backend, settings, (0..4).map(|index| bar(Vec3::X * index as f32, 1.0 + index as f32)));
            for (index, axis) in [(1, Vec3::Z), (2, Vec3::Y), (3, Vec3::new(0.0, 1.0, 1.0))] {
                run.join(index - 1, index, hinge(Vec3::X * index as f32, axis));
            }
            run.world.apply_impulse_at(run.handles[0], impulse, point).unwrap();
            run.after(1);
            let start = totals(&mut run).0;
            run.after(180);
            let (energy, momentum, angular_momentum) = totals(&mut run);
            assert_near(energy, start, 0.001 * start);
            [momentum.distance(impulse), angular_momentum.distance(point.cross(impulse))]
        };
        // The first link cracks like a whip on the way.
        for (coarse, fine) in errors_with(4).into_iter().zip(errors_with(8)) {
            assert_at_most(coarse, 0.05);
            assert_at_most(fine, coarse / 3.0);
        }
    }

    fn drives_and_passive_terms_follow_their_equations(backend: &Backend) {
        let after = |gravity: bool, steps: usize, change: &dyn Fn(Joint) -> Joint| {
            let (mut run, joint) = arm(backend, if gravity { awake() } else { weightless() }, change);
            run.after(steps);
            run.world.joint_state(joint).unwrap()
        };
        let weight = 1.5 * G;
        assert_near(after(false, 30, &|joint| joint.motor(Motor::force(2.0))).velocity, 1.0, 0.002);
        assert_near(after(false, 30, &|joint| joint.motor(Motor::force(2.0)).armature(3.0)).velocity, 0.25, 0.001);
        assert_near(after(false, 30, &|joint| joint.motor(Motor::force(2.0)).friction(0.5)).velocity, 0.75, 0.002);
        assert_near(after(false, 30, &|joint| joint.motor(Motor::velocity(9.0, 4.0))).velocity, 2.0, 0.004);
        assert_near(after(false, 60, &|joint| joint.motor(Motor::force(2.0)).damping(10.0)).velocity, 0.2, 0.001);
        assert_near(after(false, 60, &|joint| joint.stiffness(PI * PI).rest(0.5)).position, 1.0, 0.015);
        assert_near(after(true, 30, &|joint| joint.friction(1.01 * weight)).position, 0.0, 1e-6);
        assert_near(after(true, 60, &|joint| joint.motor(Motor::position(0.5, 2.0, 99.0))).position, 0.5, 1e-4);
        assert_near(after(true, 30, &|joint| joint.limits(-0.2, 1.0)).position, -0.2, 1e-5);
        let outside = after(false, 60, &|joint| joint.limits(0.2, 1.0));
        assert_near(outside.position, 0.2, 1e-3);
        assert_near(outside.velocity, 0.0, 1e-3);
        let sagged = after(true, 60, &|joint| joint.motor(Motor::pd(0.0, 1000.0, 60.0)));
        assert_near(sagged.position, -weight / 1000.0, 1e-5);
        assert_near(sagged.effort, weight, 0.01);
        assert_at_most(sagged.force.distance(Vec3::Y * (3.0 * G)), 0.01);
        assert_at_most(sagged.torque.distance(Vec3::Z * weight), 0.01);
        assert_near(after(true, 5, &|joint| joint.motor(Motor::pd(0.3, 1e15, 0.0))).position, 0.3, 1e-5);
        let weak = after(true, 6, &|joint| joint.motor(Motor::pd(0.3, 1e15, 0.0).max_force(5.0)));
        assert_near(weak.effort, 5.0, 1e-3);
        assert_near(weak.velocity, 0.1 * (5.0 - weight), 0.005);
        // A wheel that has made 100,000 radians still turns by its speed.
        let (mut run, _) = arm(backend, weightless(), |joint| joint.starting_at(1e5).motor(Motor::velocity(0.1, 1e3)));
        let [before, later] = [1, 60].map(|steps| run.after(steps)[1].rotation);
        assert_near((later * before.conjugate()).to_scaled_axis().z, 0.1, 1e-4);
    }

    fn several_joints_between_two_bodies_act_in_order(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), [post(), bar(Vec3::ZERO, 1.0)]);
        let joints = [
            Joint::slider(Vec3::ZERO, Vec3::Y).articulated(),
            hinge(Vec3::ZERO, Vec3::Z),
            hinge(0.2 * Vec3::X, Vec3::Y),
        ];
        let targets = [0.7, 0.5, -1.1];
        let joints = [0, 1, 2].map(|index| run.join(0, 1, joints[index].motor(Motor::pd(targets[index], 400.0, 40.0))));
        let state = run.after(120)[1];
        let (first, second) = (Quat::from_rotation_z(0.5), Quat::from_rotation_y(-1.1));
        assert_at_most(
            state.position.distance(0.7 * Vec3::Y + first * (0.2 * Vec3::X + second * (0.3 * Vec3::X))),
            1e-3,
        );
        assert_near(run.world.joint_state(joints[2]).unwrap().position, -1.1, 1e-3);
        run.world.remove_joints(joints[1]).unwrap();
        assert!(run.world.joints().is_empty());
        assert_at_most(run.after(1)[1].position.distance(state.position), 1e-3);
    }

    fn a_light_foot_carries_a_heavy_body_in_the_least_substeps(backend: &Backend) {
        let foot = Body::dynamic(Shape::cuboid([0.2, 0.01, 0.2])).mass(0.05).at([0.0, 0.21, 0.0]);
        let mut run = Run::new(backend, awake(), [ground(), foot, cube([0.0, 0.9, 0.0]).mass(500.0)]);
        run.join(2, 1, Joint::slider([0.0, 0.2, 0.0], Vec3::Y).articulated().limits(0.0, 0.01));
        let lowest = run.follow(1, 90).into_iter().map(|state| state.position.y).fold(1.0, f32::min);
        assert_near(lowest, 0.01, 0.01);
        let states = run.after(1);
        assert_near(states[1].position.y, 0.01, 5e-4);
        assert_at_most(top_speed(&states), 1e-3);
        let load: f32 = run.world.contacts(run.handles[1]).unwrap().iter().map(|point| point.normal_force).sum();
        assert_near(load, 500.05 * G, 5.0);
        assert_eq!(run.world.statistics().unwrap().most_substeps, 4);
    }

    fn a_heavy_load_rests_on_a_light_link_on_the_ground(backend: &Backend) {
        let plate = |x: f32| Body::dynamic(Shape::cuboid([0.5, 0.025, 0.5])).mass(0.5).at(Vec3::new(x, 0.025, 0.0));
        let mut run =
            Run::new(backend, awake(), [ground(), plate(0.0), plate(1.2), cube([0.0, 0.55, 0.0]).mass(200.0)]);
        run.join(1, 2, hinge([0.6, 0.025, 0.0], Vec3::Z));
        let states = run.after(90);
        assert_near(states[3].position.y, 0.55, 0.002);
        assert_at_most(top_speed(&states), 1e-3);
    }

    fn links_carry_other_bodies_and_close_loops(backend: &Backend) {
        let tray = Body::dynamic(Shape::cuboid([0.5, 0.02, 0.5])).mass(0.2).at([0.0, -0.02, 0.0]);
        let mut run = Run::new(backend, awake(), [post(), tray, cube([0.0, 0.5, 0.0]).mass(20.0)]);
        let lift = Joint::slider(Vec3::ZERO, Vec3::Y).articulated().motor(Motor::velocity(0.2, 1e3));
        let lift = run.join(0, 1, lift);
        assert_near(run.after(60)[2].position.y, 0.7, 0.003);
        assert_near(run.world.joint_state(lift).unwrap().effort, 20.2 * G, 2.0);

        // A parallelogram, whose top stays level.
        let side = |x: f32| Body::dynamic(Shape::cuboid([0.02, 0.5, 0.02])).mass(1.0).at(Vec3::new(x, -0.5, 0.0));
        let mut run = Run::new(backend, awake(), [post(), side(0.0), bar(-Vec3::Y, 1.0), side(1.0)]);
        run.join(0, 1, hinge(Vec3::ZERO, Vec3::Z).motor(Motor::position(0.8, 2.0, 200.0)));
        run.join(1, 2, hinge(-Vec3::Y, Vec3::Z));
        run.join(0, 3, hinge(Vec3::X, Vec3::Z));
        run.join(2, 3, Joint::ball([1.0, -1.0, 0.0]));
        let states = run.after(90);
        assert_at_most(states[2].rotation.angle_between(Quat::IDENTITY), 0.003);
        assert_near(states[3].rotation.to_scaled_axis().z, 0.8, 0.003);
    }

    fn a_kinematic_base_swings_its_links(backend: &Backend) {
        let base = Body::kinematic(Shape::sphere(0.01)).angular_velocity([0.0, 2.0, 0.0]);
        let mut run = Run::new(backend, weightless(), [base, bar(Vec3::ZERO, 1.0)]);
        let slider = run.join(0, 1, Joint::slider(Vec3::ZERO, Vec3::X).articulated());
        run.after(60);
        // A bead on a turning rod is at r₀ cosh(ω t).
        assert_near(run.world.joint_state(slider).unwrap().position + 0.5, 0.5 * 2.0_f32.cosh(), 0.01);
    }

    fn a_kick_does_not_pass_through_a_thin_wall(backend: &Backend) {
        let wall = Body::fixed(Shape::cuboid([0.005, 1.0, 1.0])).at([0.3, 0.0, 0.0]);
        let mut run = Run::new(backend, weightless(), [post(), Body::dynamic(Shape::sphere(0.03)).mass(0.1), wall]);
        run.join(
            0,
            1,
            Joint::slider(Vec3::ZERO, Vec3::X).articulated().motor(Motor::pd(1.0, 1e4, 0.0).max_force(500.0)),
        );
        let path = run.follow(1, 30);
        assert_at_most(largest(path.iter().map(|state| state.position.x)), 0.295);
        assert_near(path[29].position.x, 0.265, 0.001);
    }

    fn an_articulation_leaves_as_a_whole_and_splits_at_a_removed_joint(backend: &Backend) {
        let mut bounded = weightless();
        bounded.bounds = Some([DVec3::splat(-3.0), DVec3::splat(3.0)]);
        let bars = [0.0, 1.0, 2.0].map(|x| bar(Vec3::X * x, 1.0).events(0.0));
        let mut run = Run::new(backend, bounded, bars);
        let joints = [1, 2].map(|index| run.join(index - 1, index, hinge(Vec3::X * index as f32, Vec3::Z)));
        run.after(2);
        run.world.remove_joints(joints[0]).unwrap();
        run.world.apply_impulse(run.handles[2], [4.0, 0.0, 0.0]).unwrap();
        assert_near(run.after(1)[1].velocity.x, 2.0, 1e-4);
        assert_eq!(run.survivors_after(20).len(), 1);
        let events = run.world.take_events().unwrap();
        assert!(
            matches!(events[..], [Event::LeftBounds { step, .. }, Event::LeftBounds { step: other, .. }] if step == other)
        );
        run.after(5);
        let new = run.world.insert(ball([0.0, 2.0, 0.0]).velocity([1.0, 0.0, 0.0])).unwrap();
        run.after(30);
        assert_near(run.world.state(new).unwrap().position.x, 0.5, 1e-4);
    }

    fn a_filter_joint_only_keeps_two_bodies_from_colliding(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), [ground(), cube([0.0, 0.5, 0.0]), cube([0.1, 1.6, 0.0])]);
        run.join(1, 2, Joint::filter());
        assert_at_most(run.after(60)[2].position.distance(Vec3::new(0.1, 0.5, 0.0)), 0.005);
    }

    fn articulations_repeat_across_reads_and_snapshots(backend: &Backend) {
        let (mut straight, mut interrupted) = (contraption(backend), contraption(backend));
        straight.after(50);
        interrupted.follow(1, 25);
        let mut resumed = reloaded(&mut interrupted.world, backend);
        (0..25).for_each(|_| resumed.step().unwrap());
        assert_eq!(resumed.state_hash().unwrap(), straight.world.state_hash().unwrap());
    }
);

#[test]
fn the_back_ends_agree_on_articulations() {
    assert_back_ends_agree(&mut pincers(&shared_gpu(), true, Motor::pd(0.03, 2e3, 50.0)).world, 12);
    assert_back_ends_agree(&mut contraption(&shared_gpu()).world, 60);
}

#[test]
fn a_ball_bounces_off_the_whole_of_an_articulation() {
    let paddle = Body::dynamic(Shape::cuboid([0.05, 0.5, 0.5])).mass(0.2).restitution(1.0);
    let shot =
        Body::dynamic(Shape::sphere(0.1)).mass(1.0).restitution(1.0).at([-1.0, 0.0, 0.0]).velocity([5.0, 0.0, 0.0]);
    let mut run = Run::new(&Backend::Cpu, weightless(), [post(), paddle, shot]);
    run.join(0, 1, Joint::slider(Vec3::ZERO, Vec3::Y).articulated());
    assert_near(run.after(30)[2].velocity.x, -5.0, 0.1);
}

#[test]
fn joints_that_form_no_tree_are_refused() {
    let bodies = [post(), cube([0.0; 3]), cube([2.0, 0.0, 0.0]), cube([4.0, 0.0, 0.0]).lock_rotation([true; 3])];
    let mut run = Run::new(&Backend::Cpu, Settings::default(), bodies);
    let (joint, handles) = (hinge(Vec3::ZERO, Vec3::Z), run.handles.clone());
    let first = run.join(1, 2, joint);
    let world: &mut World = &mut run.world;
    for (a, b, joint) in [(1, 0, joint), (0, 2, joint), (2, 1, joint), (2, 3, joint), (1, 2, joint.starting_at(1.0))] {
        assert_invalid(world.insert_joint(handles[a], handles[b], joint), "articulated");
    }
    for joint in [Joint::ball(Vec3::ZERO).articulated(), joint.break_force(1.0)] {
        assert_invalid(world.insert_joint(handles[0], handles[1], joint), "articulated");
    }
    assert_invalid(world.set_type(handles[1], BodyType::Static), "type");
    let [other, _] = [(0, 1), (1, 2)].map(|(a, b)| world.insert_joint(handles[a], handles[b], joint).unwrap());
    assert_invalid(world.follow(other, first, 1.0, 0.0), "follows");

    let body = r#"{"shape": {"type": "sphere", "radius": 0.1}}"#;
    let joint = |a, b| {
        format!(
            r#"{{"type": "hinge", "articulated": true, "a": {a}, "b": {b}, "anchor": [0, 0, 0], "axis": [0, 0, 1]}}"#
        )
    };
    let text = format!(r#"{{"version": 1, "bodies": [{body}, {body}], "joints": [{}, {}]}}"#, joint(0, 1), joint(1, 0));
    assert_invalid(Scene::parse(&text), "joints[1].articulated");
}
