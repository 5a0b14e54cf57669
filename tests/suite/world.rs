//! Handles, edits, statistics and bad input, through the library.

use rockfall::glam::{Quat, Vec3};
use rockfall::{Backend, Body, Error, Settings, Shape, World};

use crate::support::*;

on_both!(
    fn edits_apply_in_order_and_can_be_read_at_once(backend: &Backend) {
        let mut run = Run::new(backend, weightless(), [ball([0.0; 3]).mass(2.0)]);
        let body = run.handles[0];
        for _ in 0..2 {
            run.world.apply_impulse(body, [100.0, 0.0, 0.0]).unwrap();
            run.world.set_velocity(body, [0.0, 1.0, 0.0]).unwrap();
            (0..300).for_each(|_| run.world.apply_impulse(body, [0.0, 0.0, 0.5]).unwrap());
            assert_eq!(run.world.state(body).unwrap().velocity, Vec3::new(0.0, 1.0, 75.0));
            run.after(1);
        }
        assert_eq!(run.world.step_count(), 2);
    }

    fn a_stale_handle_is_an_error_and_never_another_body(backend: &Backend) {
        let mut run = Run::new(backend, awake(), [ground(), cube([0.0, 0.5, 0.0])]);
        let old = run.handles[1];
        run.after(5);
        run.world.remove(old).unwrap();
        run.after(1);
        let new = run.world.insert(ball([0.0, 2.0, 0.0])).unwrap();
        assert!(matches!(run.world.state(old), Err(Error::StaleHandle)));
        assert!(matches!(run.world.remove(old), Err(Error::StaleHandle)));
        assert_eq!(run.after(90).len(), 2);
        assert_near(run.world.state(new).unwrap().position.y, 0.5, 0.002);

        let mut other = Run::new(backend, awake(), [ground(), cube([0.0, 0.5, 0.0])]);
        assert!(matches!(other.world.state(new), Err(Error::StaleHandle)));
    }

    fn statistics_describe_a_resting_cube(backend: &Backend) {
        let sunk = cube([5.0, 0.3, 0.0]).mass(0.001);
        let flying = ball([0.0, 9.0, 0.0]).mass(2.0).gravity_scale(0.0).velocity([3.0, 0.0, 0.0]);
        let mut run = Run::new(backend, awake(), [ground(), cube([0.0, 0.5, 0.0]).mass(1.0), sunk, flying]);
        run.after(1);
        let first = run.world.statistics().unwrap();
        assert_near(first.max_penetration, 0.2, 1e-5);
        assert_eq!(first.deepest_pair, Some((run.handles[0], run.handles[2])));
        run.after(120);
        let last = run.world.statistics().unwrap();
        assert_eq!((last.pairs, last.contacts, last.colours), (2, 8, 0));
        assert_near(last.peak_force, G, 0.01 * G);
        assert_near(last.kinetic_energy as f32, 9.0, 1e-3);
        assert_near(last.rms_speed as f32, 3.0_f32.sqrt(), 1e-3);
        assert_at_most(last.residual, 1e-3);
    }

    fn an_empty_world_steps(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), []);
        assert!(run.after(3).is_empty());
        assert_eq!((run.world.step_count(), run.world.statistics().unwrap().pairs), (3, 0));
    }

    fn the_extremes_that_are_allowed_stay_finite(backend: &Backend) {
        let speck = Body::dynamic(Shape::cuboid([1e-6, 2e-6, 1e-6])).mass(1e-15).at([0.0, 1e-6, 0.0]);
        let moon = Body::dynamic(Shape::cuboid([1e5, 2e5, 1e5])).mass(1e18).at([5e5, 2e5, 0.0]);
        let shot = ball([-1e5, 1e3, 10.0]).velocity([1e6, -1e4, 0.0]).angular_velocity([1e6; 3]).restitution(1.0);
        let bodies = [Body::fixed(Shape::plane()).friction(1e3), speck.velocity([1.0, 0.0, 0.0]), moon, shot];
        assert!(Run::new(backend, Settings::default(), bodies).after(60).iter().all(|state| state.position.y > -1.0));
    }
);

#[test]
fn bad_input_names_its_place_and_changes_nothing() {
    let mut world = World::with_backend(Settings::default(), Backend::Cpu).unwrap();
    let good = || ball([0.0; 3]);
    for (body, place) in [
        (Body::dynamic(Shape::sphere(f32::NAN)), "shape.radius"),
        (Body::dynamic(Shape::cuboid([1.0, 0.0, 1.0])), "shape.half_extents"),
        (Body::dynamic(Shape::plane()), "type"),
        (good().at([f64::INFINITY, 0.0, 0.0]), "position"),
        (good().rotation(Quat::NAN), "rotation"),
        (good().angular_velocity(Vec3::NAN), "angular_velocity"),
        (good().mass(-1.0), "mass"),
        (good().density(0.0), "density"),
        (good().friction(-0.1), "friction"),
        (good().restitution(1.5), "restitution"),
        (good().linear_damping(-1.0), "linear_damping"),
        (ground().velocity(Vec3::X), "velocity"),
    ] {
        assert_invalid(world.insert(body), place);
    }
    assert!(world.states().unwrap().is_empty());

    let (floor, body) = (world.insert(ground()).unwrap(), world.insert(good()).unwrap());
    assert_invalid(world.apply_impulse(floor, Vec3::X), "body");
    assert_invalid(world.set_velocity(floor, Vec3::X), "body");
    assert_invalid(world.apply_impulse(body, Vec3::NAN), "impulse");
    assert_invalid(world.set_velocity(body, Vec3::INFINITY), "velocity");
    assert_eq!(world.state(body).unwrap().velocity, Vec3::ZERO);

    assert_invalid(World::with_backend(settings(|settings| settings.dt = f64::NAN), Backend::Cpu), "dt");
    assert_invalid(World::with_backend(settings(|settings| settings.iterations = 0), Backend::Cpu), "iterations");
    assert_invalid(World::with_backend(Settings::default(), Backend::Adapter("no such card".into())), "adapter");
}
