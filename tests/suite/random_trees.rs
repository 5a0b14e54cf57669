//! Seeded articulations of every size that are dropped into a pen.

use rockfall::glam::Vec3;
use rockfall::{Backend, Body, Joint, Motor, Settings, Shape};

use crate::articulations::totals;
use crate::support::*;

/// Up to ten links of about this size, with masses up to 1,000 times apart. Only an odd seed has motors.
fn random_tree(backend: &Backend, seed: u32, size: f32) -> Run {
    let mut random = Random::new(seed);
    let walls = [Vec3::Y, Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|normal| {
        let at = if normal == Vec3::Y { Vec3::ZERO } else { normal * (-25.0 * size) };
        Body::fixed(Shape::plane()).rotation(rockfall::glam::Quat::from_rotation_arc(Vec3::Y, normal)).at(at)
    });
    let (mut run, mut centres) = (Run::new(backend, Settings::default(), walls), Vec::<Vec3>::new());
    for index in 0..2 + random.below(9) {
        let parent = random.below(index.max(1));
        let step = |random: &mut Random| random.vector(1.0).normalize().with_y(random.between(0.0, 0.8)).normalize();
        let centre = loop {
            let centre = centres
                .get(parent)
                .map_or(Vec3::Y * (2.0 * size), |&own| own + step(&mut random) * (size * random.between(2.1, 3.5)));
            if centres.iter().all(|other| other.distance(centre) > 2.05 * size) {
                break centre;
            }
        };
        let shape = match random.below(3) {
            0 => Shape::sphere(size * random.between(0.3, 1.0)),
            1 => Shape::capsule(0.7 * size, size * random.between(0.15, 0.3)),
            _ => Shape::cuboid((random.vector(0.2) + 0.35) * size),
        };
        let link = Body::dynamic(shape).at(centre).rotation(random.rotation()).friction(random.between(0.0, 1.2));
        let mass = size.powi(3) * 10_f32.powf(random.between(1.0, 4.0));
        run.handles.push(run.world.insert(link.mass(mass)).unwrap());
        centres.push(centre);
        let (anchor, weight) = (0.5 * (centre + centres[parent]), mass * G * size);
        for _ in 0..if index == 0 { 0 } else { 1 + random.below(3) / 2 } {
            let (axis, is_slider) = (random.vector(1.0), random.below(5) == 0);
            let mut joint = Joint::slider(anchor, axis).limits(-0.3 * size, 0.3 * size);
            if !is_slider {
                joint = match random.below(4) {
                    0 => Joint::hinge(anchor, axis).friction(0.3 * weight),
                    1 => Joint::hinge(anchor, axis).damping(0.05 * weight),
                    _ => Joint::hinge(anchor, axis).limits(-random.between(0.0, 1.5), random.between(0.0, 1.5)),
                };
                let motors =
                    [Motor::pd(0.5, 1e4 * weight, weight), Motor::velocity(2.0, 1.0), Motor::position(0.7, 3.0, 1.0)];
                joint = joint.motor(if seed % 2 == 1 {
                    motors[random.below(3)].max_force(3.0 * weight)
                } else {
                    Motor::OFF
                });
            }
            run.join(5 + parent, 5 + index, joint.articulated());
        }
    }
    run
}

fn size_for(seed: u32) -> f32 {
    [0.1, 1.0, 0.02, 5.0][seed as usize / 2 % 4]
}

#[test]
fn random_trees_stay_above_the_floor_and_gain_no_energy_if_passive() {
    for seed in seeds(8) {
        let mut run = random_tree(&Backend::Cpu, seed, size_for(seed));
        let start = totals(&mut run).0;
        for _ in 0..30 {
            let lowest = -largest(run.after(5)[5..].iter().map(|link| -link.position.y));
            let energy = totals(&mut run).0;
            assert!(lowest > 0.0, "seed {seed} has a link at {lowest} m");
            assert!(seed % 2 == 1 || energy < 1.01 * start, "seed {seed} went from {start} J to {energy} J");
        }
    }
}

#[test]
fn the_back_ends_agree_on_random_trees() {
    for seed in seeds(2) {
        assert_back_ends_agree(&mut random_tree(&shared_gpu(), seed, size_for(seed)).world, 30);
    }
}
