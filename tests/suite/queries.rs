//! Casts and overlaps, against parry3d trying every body.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::SharedShape;
use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, Overlap, Ray, Settings, Shape};

use crate::support::*;

fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array())
}

fn parry(shape: &Shape, position: Vec3, rotation: Quat) -> (Pose, SharedShape) {
    let shape = match *shape {
        Shape::Sphere { radius, .. } => SharedShape::ball(radius),
        Shape::Box { half_extents: half, .. } => SharedShape::cuboid(half.x, half.y, half.z),
        _ => SharedShape::halfspace(Vector::Y),
    };
    (Pose::from_parts(vector(position), Rotation::from_array(rotation.to_array())), shape)
}

/// Bodies 60 times apart in size above a plane, after a few steps, and the same for parry.
fn scatter(backend: &Backend, random: &mut Random) -> (Run, Vec<(Pose, SharedShape)>) {
    let size =
        |index: usize, random: &mut Random| if index.is_multiple_of(100) { 3.0 } else { random.between(0.05, 0.6) };
    let mut shapes = Vec::from_iter((0..500).map(|index| {
        let size = size(index, random);
        random.shape(size)
    }));
    let placed = |shape: &Shape| {
        Body::dynamic(shape.clone()).at(random.vector(10.0)).rotation(random.rotation()).velocity(random.vector(9.0))
    };
    let mut bodies = Vec::from_iter(shapes.iter().map(placed));
    bodies.push(Body::fixed(Shape::plane()).at([0.0, -14.0, 0.0]).rotation(turn([1.0, 0.0, 1.0], 10.0)));
    shapes.push(Shape::plane());
    let mut run = Run::new(backend, Settings::default(), bodies);
    let states = run.after(3);
    (run, shapes.iter().zip(states).map(|(shape, state)| parry(shape, state.position, state.rotation)).collect())
}

fn parry_cast(body: &(Pose, SharedShape), origin: Vec3, direction: Vec3, radius: f32, reach: f32) -> Option<f32> {
    let ((pose, shape), direction) = (body, vector(direction));
    if radius == 0.0 {
        return shape.cast_ray(pose, &parry3d::query::Ray::new(vector(origin), direction), reach, true);
    }
    let (start, ball) = parry(&Shape::sphere(radius), origin, Quat::IDENTITY);
    let options = ShapeCastOptions::with_max_time_of_impact(reach);
    cast_shapes(pose, Vector::ZERO, &**shape, &start, direction, &*ball, options).unwrap().map(|hit| hit.time_of_impact)
}

on_both!(
    fn casts_agree_with_parry(backend: &Backend) {
        let mut random = Random::new(1);
        let (mut run, bodies) = scatter(backend, &mut random);
        let casts = Vec::from_iter((0..1500).map(|index: usize| {
            let direction =
                if index.is_multiple_of(5) { Vec3::AXES[index % 3] } else { random.vector(1.0).normalize() };
            let radius = if index.is_multiple_of(2) { 0.0 } else { random.between(0.01, 1.0) };
            (random.vector(13.0), direction, radius, if index.is_multiple_of(7) { 3.0 } else { 200.0 })
        }));
        let ray = |&(origin, direction, radius, reach): &(Vec3, Vec3, f32, f32)| {
            Ray::new(origin, 7.0 * direction, reach).radius(radius)
        };
        let hits = run.world.cast_rays(&Vec::from_iter(casts.iter().map(ray))).unwrap();
        assert!((700..1400).contains(&hits.iter().flatten().count()));

        for (hit, (origin, direction, radius, reach)) in hits.into_iter().zip(casts) {
            // A graze is decided by rounding, so the answer lies between those for a thinner and a thicker sphere.
            let slack = if radius == 0.0 { 0.0 } else { 2e-3 };
            let [latest, earliest] = [radius - slack, radius + slack].map(|radius| {
                bodies.iter().filter_map(|body| parry_cast(body, origin, direction, radius, reach)).fold(1e9, f32::min)
            });
            let distance = hit.map_or(1e9, |hit| hit.distance);
            assert!((earliest - 2e-3..=latest + 2e-3).contains(&distance), "{hit:?}, not {earliest} to {latest}");
            let Some(hit) = hit.filter(|hit| hit.distance > 0.0) else { continue };
            let (pose, shape) = &bodies[hit.body.index()];
            let outside = hit.position.as_vec3() + 0.5 * hit.normal;
            assert_near(shape.distance_to_point(pose, vector(outside), true), 0.5, 2e-3);
            assert_near((origin + direction * hit.distance).distance(hit.position.as_vec3()), radius, 2e-3);
        }
    }

    fn overlaps_agree_with_parry(backend: &Backend) {
        let mut random = Random::new(2);
        let (mut run, bodies) = scatter(backend, &mut random);
        let probes = Vec::from_iter((0..400).map(|index| {
            let size = if index % 50 == 0 { 30.0 } else { random.between(0.05, 2.0) };
            (random.shape(size), random.vector(15.0), random.rotation())
        }));
        let overlap = |(shape, position, rotation): &(Shape, Vec3, Quat)| {
            Overlap::new(shape.clone(), *position).rotation(*rotation)
        };
        let found = run.world.overlaps(&Vec::from_iter(probes.iter().map(overlap))).unwrap();
        assert!(found.iter().map(Vec::len).sum::<usize>() > 2000);
        assert_eq!(run.world.overlaps(&[overlap(&probes[0])]).unwrap(), found[..1]);

        for (found, (shape, position, rotation)) in found.iter().zip(&probes) {
            let (pose, shape) = parry(shape, *position, *rotation);
            for ((body_pose, body_shape), handle) in bodies.iter().zip(&run.handles) {
                let overlaps =
                    parry3d::query::intersection_test(body_pose, &**body_shape, &pose, &*shape).unwrap().intersecting;
                assert_eq!(found.contains(handle), overlaps, "body {} and {pose:?}", handle.index());
            }
        }
    }

    fn queries_follow_their_filters_and_the_latest_edits(backend: &Backend) {
        let at = |x: f64| Body::fixed(Shape::sphere(0.5)).at([1e5 + x, 0.0, 0.0]);
        let mut run =
            Run::new(backend, awake(), [at(1.0).sensor(), at(2.0).world(3), at(4.0), at(6.0).layers(2), at(8.0)]);
        let ray = Ray::new([1e5, 0.0, 0.0], Vec3::X, f32::INFINITY);
        let first =
            |run: &mut Run, ray: Ray| run.world.cast_ray(ray).unwrap().map(|hit| (hit.body.index(), hit.distance));
        for (ray, expected) in [
            (ray, (2, 3.5)),
            (ray.world(3), (1, 1.5)),
            (ray.mask(2), (3, 5.5)),
            (ray.ignoring(run.handles[2]).mask(1), (4, 7.5)),
        ] {
            assert_eq!(first(&mut run, ray), Some(expected));
        }
        run.world.remove(run.handles[2]).unwrap();
        run.world.set_pose(run.handles[4], [1e5 + 5.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
        assert_eq!((first(&mut run, ray), first(&mut run, ray.world(9))), (Some((4, 4.5)), None));
        let everything = Overlap::new(Shape::sphere(1e6), DVec3::ZERO);
        assert_eq!(run.world.overlaps(&[everything]).unwrap(), [&run.handles[3..]]);
        assert_invalid(run.world.cast_rays(&[ray, Ray::new(DVec3::ZERO, Vec3::ZERO, 1.0)]), "rays[1].direction");
        assert_eq!(run.world.cast_rays(&[]).unwrap(), []);
    }
);
