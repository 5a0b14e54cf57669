//! Casts of shapes, against parry3d's.

use parry3d::math::Pose;
use parry3d::query::{ShapeCastOptions, cast_shapes, contact};
use rockfall::glam::Vec3;
use rockfall::{Backend, Body, Ray, Shape, ShapeCast};

use crate::random_shape::{KINDS, Parts, RandomShape, vector};
use crate::support::*;

/// Parry's cast can end a few millimetres inside a round shape, so its own contact there corrects it by Newton's
/// method.
fn parrys_distance(moving: &Parts, direction: Vec3, still: &Parts) -> Option<f32> {
    let pairs = moving.iter().flat_map(|one| still.iter().map(move |other| (one, other)));
    let distances = pairs.filter_map(|((pose, shape), (other_pose, other))| {
        let (options, along) = (ShapeCastOptions::with_max_time_of_impact(20.0), vector(direction));
        let hit = cast_shapes(pose, along, &**shape, other_pose, vector(Vec3::ZERO), &**other, options).unwrap()?;
        let mut distance = hit.time_of_impact - 0.02;
        for short_by in [2e-3, 0.0] {
            let moved = Pose::from_translation(along * distance) * *pose;
            let contact = contact(other_pose, &**other, &moved, &**shape, 1.0).unwrap().unwrap();
            distance += contact.dist / -contact.normal1.dot(along) - short_by;
        }
        Some(distance)
    });
    distances.reduce(f32::min)
}

on_both!(
    fn casts_of_every_shape_at_every_other_agree_with_parry(backend: &Backend) {
        let (mut random, mut bodies, mut casts, mut trials) = (Random::new(1), Vec::new(), Vec::new(), Vec::new());
        for (world, kinds) in (0..).zip((0..48 * 6).map(|index| [KINDS[index % 6], KINDS[index / 6 % 8]])) {
            let [moving, still] = kinds.map(|kind| RandomShape::new(kind, 0.5, &mut random));
            let [rotation, other_rotation] = [(); 2].map(|()| random.rotation());
            let start = other_rotation * (random.vector(1.0) + 4.0 * Vec3::Y);
            let direction = (random.vector(1.1) - start).normalize();
            bodies.push(Body::fixed(still.shape.clone()).rotation(other_rotation).world(world));
            casts.push(ShapeCast::new(moving.shape.clone(), start, direction, 20.0).rotation(rotation).world(world));
            trials.push((kinds, moving, (start, rotation), direction, still.placed(Vec3::ZERO, other_rotation)));
        }
        let hits = Run::new(backend, weightless(), bodies).world.cast_shapes(&casts).unwrap();
        assert!((100..280).contains(&hits.iter().flatten().count()));
        for ((kinds, moving, (start, rotation), direction, still), hit) in trials.into_iter().zip(hits) {
            let wanted = parrys_distance(&moving.placed(start, rotation), direction, &still);
            assert_eq!(hit.is_some(), wanted.is_some(), "{kinds:?}: {hit:?}, {wanted:?}");
            let Some((hit, wanted)) = hit.zip(wanted) else { continue };
            assert!((hit.distance - wanted).abs() < 1e-3, "{kinds:?}: {hit:?}, {wanted}");
            // The point lies on both shapes, and the normal opposes the motion.
            for parts in [moving.placed(start + direction * hit.distance, rotation), still] {
                let gaps = parts
                    .iter()
                    .map(|(pose, shape)| shape.distance_to_point(pose, vector(hit.position.as_vec3()), true));
                let gap = gaps.fold(f32::MAX, f32::min);
                assert!(gap < 2e-3, "{kinds:?}: {hit:?} is {gap} away");
            }
            assert!(hit.normal.is_normalized() && hit.normal.dot(direction) < 0.0, "{kinds:?}: {hit:?}");
        }
    }

    fn a_cast_finds_the_first_of_many_and_obeys_its_filters(backend: &Backend) {
        let row = (0..50).map(|index| ball([3.0 * f64::from(index), 0.0, 1.2]).layers(1 << (index / 20)));
        let mut run = Run::new(backend, weightless(), row.chain([ground().at([0.0, -1.51, 0.0])]));
        // A ray along the same line would miss them all, and the box passes just above the ground.
        assert_eq!(run.world.cast_ray(Ray::new([-10.0, 0.0, 0.0], Vec3::X, 500.0)).unwrap(), None);
        let from = |x: f64, reach: f32| ShapeCast::new(Shape::cuboid([1.0, 0.5, 2.0]), [x, 0.0, 0.0], Vec3::X, reach);
        let far = from(-10.0, f32::INFINITY);
        let casts = [
            far.clone(),
            far.clone().ignoring(run.handles[0]),
            far.clone().mask(4),
            far.world(1),
            from(-10.0, 8.0),
            from(6.0, 1.0),
        ];
        let hits = run.world.cast_shapes(&casts).unwrap();
        let found = Vec::from_iter(
            hits.iter().map(|hit| hit.map(|hit| (hit.body.index(), (hit.distance * 1e3).round() / 1e3))),
        );
        assert_eq!(found, [Some((0, 8.5)), Some((1, 11.5)), Some((40, 128.5)), None, None, Some((2, 0.0))]);
        assert_invalid(run.world.cast_shapes(&[from(0.0, -1.0)]), "casts[0].max_distance");
        assert_invalid(run.world.cast_shape(ShapeCast::new(Shape::plane(), [0.0; 3], Vec3::X, 1.0)), "shape");
    }
);
