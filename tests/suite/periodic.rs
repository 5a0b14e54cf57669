//! Periodic boundaries.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, ContactModel, Motion, Periodic, Probe, Scene, Settings, Shape, World};

use crate::grains::*;
use crate::support::*;

const SIDE: f64 = 0.25;

fn in_cell(mut settings: Settings, axes: [bool; 3], low: DVec3) -> Settings {
    settings.periodic = Some(Periodic::new(axes, low, low + SIDE));
    settings
}

/// Beads of two sizes and pellets that fly about in the cell.
fn gas(boxes: bool) -> Vec<Body> {
    let mut random = Random::new(8);
    let grain = |i: i32| {
        let shape = match i % 4 {
            0 if boxes => Shape::cuboid([0.02; 3]),
            0 => pellet(0.018),
            1 => Shape::sphere(0.012),
            _ => Shape::sphere(0.03),
        };
        let position = (DVec3::from([i % 4, i / 16, i / 4 % 4].map(f64::from)) + 0.5) * SIDE / 4.0;
        soft(Body::dynamic(shape)).at(position).velocity(random.vector(1.0)).restitution(0.9)
    };
    (0..64).map(grain).collect()
}

on_both!(
    fn each_child_of_a_compound_that_spans_the_cell_is_met_across_its_sides(backend: &Backend) {
        let settings = in_cell(hertz(5e-5, Vec3::ZERO), [true, false, true], DVec3::ZERO);
        for kind in [Body::fixed, Body::dynamic] {
            // The child at -0.12 has an image at 0.255 in the cell, and the one at 0.17 has one at 0.045.
            let children = [-0.12, 0.0, 0.17].map(|x| (Shape::sphere(0.015), [x, 0.0, 0.0], Quat::IDENTITY));
            let wall = soft(kind(Shape::compound(children))).at([0.125, 0.0, 0.1]).mass(1e4).restitution(1.0);
            let shots = [(0.22, 1.0), (0.08, -1.0)]
                .map(|(x, speed)| bead(0.01, [x, 0.0, 0.1]).velocity([speed, 0.0, 0.0]).restitution(1.0));
            let ends = Run::new(backend, settings.clone(), shots.into_iter().chain([wall])).after(400);
            for (end, [x, speed]) in ends.iter().zip([[0.22, -1.0], [0.08, 1.0]]) {
                assert_near(end.velocity.x, speed, 0.02);
                // Hertz's impact lasts 1.05 ms.
                assert_near(end.position.x, x - speed * 1.05e-3, 1e-4);
            }
        }
    }

    fn where_the_sides_of_the_cell_lie_changes_nothing(backend: &Backend) {
        let penalty = model(ContactModel::Penalty, |own| (own.gravity, own.dt) = (Vec3::ZERO, 4e-3));
        for (settings, boxes, steps) in [(hertz(5e-5, Vec3::ZERO), false, 800), (penalty, true, 10)] {
            let corners = [DVec3::ZERO, DVec3::new(0.03125, -0.09375, 3.125)];
            let runs = corners.map(|low| {
                (low, Run::new(backend, in_cell(settings.clone(), [true; 3], low), gas(boxes)).after(steps))
            });
            let cell = Periodic::new([true; 3], DVec3::ZERO, DVec3::splat(SIDE));
            for (one, other) in runs[0].1.iter().zip(&runs[1].1) {
                assert_at_most(cell.nearest_image(one.precise_position - other.precise_position).length() as f32, 1e-6);
            }
            for (low, ends) in &runs {
                assert!(
                    ends.iter().all(|end| (end.centre_of_mass - low).div_euclid(DVec3::splat(SIDE)) == DVec3::ZERO)
                );
            }
            let starts = Run::new(&Backend::Cpu, settings, gas(boxes)).after(0);
            assert!(starts.iter().zip(&runs[0].1).filter(|(start, end)| start.velocity != end.velocity).count() > 30);
        }
    }

    fn a_wall_that_spans_the_cell_carries_a_bead_round_and_round(backend: &Backend) {
        let plate = terrain(4, SIDE as f32 / 4.0, |_, _| 0.0);
        let sunk = 0.02 - f64::from(hertz_sink(0.02, mass(0.02) * G));
        let rolling = bead(0.02, [0.1, sunk, 0.1]).velocity([2.0, 0.0, 1.0]).angular_velocity([100.0, 0.0, -250.0]);
        let belt = soft(Body::kinematic(plate)).motion(Motion::translate([-3.0, 0.0, -1.0]));
        let mut run = Run::new(backend, in_cell(hertz(1e-4, DOWN), [true, false, true], DVec3::ZERO), [rolling, belt]);
        let end = run.after(1500)[0];
        assert_at_most(end.velocity.distance(Vec3::new(2.0, 0.0, 1.0)), 0.01);
        assert_at_most(
            end.position.distance(Vec3::new(0.15, sunk as f32, 0.0)).min(end.position.distance(Vec3::new(
                0.15,
                sunk as f32,
                0.25,
            ))),
            1e-3,
        );
    }

    fn a_periodic_cell_does_not_depend_on_reading_capacity_or_snapshots(backend: &Backend) {
        let fin = (Shape::cuboid([0.01, 0.01, 0.125]), [0.1, 0.01, 0.0], Quat::IDENTITY);
        let plate = Shape::compound([(Shape::cuboid([0.125, 0.01, 0.125]), [0.0; 3], Quat::IDENTITY), fin]);
        let belt = soft(Body::kinematic(plate)).at([0.0, -0.02, 0.0]).motion(Motion::translate([2.0, 0.3, 0.5]));
        let bodies = gas(false).into_iter().chain([belt]).collect();
        assert_repeats(backend, in_cell(hertz(5e-5, DOWN), [true, false, true], DVec3::ZERO), bodies, 1200);
    }
);

#[test]
fn a_flow_probe_counts_a_body_once_each_time_round() {
    let mut scene = Scene::new(in_cell(hertz(1e-4, Vec3::ZERO), [true, false, false], DVec3::ZERO));
    scene.add_body(bead(0.02, [0.05, 0.0, 0.0]).velocity([2.1, 0.0, 0.0])).unwrap();
    for (name, x) in [("middle", 0.125), ("low", 0.0), ("high", SIDE), ("near", 0.249)] {
        scene.add_probe(Probe::flow(name, [x, 0.0, 0.0], DVec3::X, None)).unwrap();
    }
    let mut playback = scene.start(Backend::Cpu).unwrap();
    (0..5000).for_each(|_| playback.step().unwrap());
    let totals = playback.take_probe_rows().pop().unwrap().values;
    totals.chunks(2).for_each(|columns| assert_near(columns[1] as f32 / mass(0.02), 4.0, 1e-5));
}

#[test]
fn what_a_periodic_cell_cannot_hold_is_refused() {
    let cell =
        |settings: Settings| World::with_backend(in_cell(settings, [true, false, false], DVec3::ZERO), Backend::Cpu);
    assert_invalid(cell(Settings::default()), "periodic");
    let mut world = cell(hertz(1e-4, DOWN)).unwrap();
    assert_invalid(world.insert(bead(0.07, [0.0; 3])), "shape");
    assert_invalid(world.insert(floor().rotation(turn([0.0, 0.0, 1.0], 10.0))), "rotation");
    world.insert(floor().rotation(turn([1.0, 0.0, 0.0], 10.0))).unwrap();
    assert_invalid(world.set_settings(in_cell(hertz(1e-4, DOWN), [true; 3], DVec3::ZERO)), "rotation");
    let mut flat = hertz(1e-4, DOWN);
    flat.periodic = Some(Periodic::new([true, true, false], [0.0; 3], [1.0, 0.0, 0.0]));
    assert_invalid(world.set_settings(flat), "periodic.high");
}
