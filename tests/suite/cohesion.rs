//! Adhesion, liquid bridges and bonds, against their closed forms.

use std::f32::consts::PI;

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, Bond, ContactModel, Liquid, MaterialPair, Settings, Shape, World};

use crate::grains::*;
use crate::support::*;

/// The first body's gaps and normal forces, as the second is drawn away or it leaves by itself, until it lets go.
fn pulled_apart(run: &mut Run, every: usize) -> Vec<[f32; 2]> {
    let sample = || {
        run.after(every);
        run.world.contacts(run.handles[0]).unwrap().first().map(|point| [point.separation, point.normal_force])
    };
    std::iter::from_fn(sample).take(1000).collect()
}

/// A row of bonded spheres along x, of which the first is fixed.
fn cantilever(count: i32, bond: Bond) -> impl Iterator<Item = Body> {
    let link = |index: i32| {
        if index == 0 {
            soft(Body::fixed(Shape::sphere(0.01)))
        } else {
            bead(0.01, [0.02 * f64::from(index), 0.0, 0.0])
        }
    };
    (0..=count).map(move |index| link(index).bond(bond))
}

fn bonds_in(world: &mut World) -> usize {
    world.contacts(world.bodies()).unwrap().iter().filter(|point| point.is_bonded).count()
}

on_both!(
    fn adhesion_follows_the_jkr_curve_until_it_lets_go(backend: &Backend) {
        let (work, radius) = (2.0, 0.005);
        let mut settings = hertz(1e-6, Vec3::ZERO);
        settings.material_pairs = vec![MaterialPair::new(1, 2).adhesion_energy(work)];
        let heavy = |body: Body| body.mass(1e6).restitution(1.0);
        let mixed = [
            heavy(bead(0.01, [0.0; 3])).adhesion_energy(4.0),
            heavy(bead(0.01, [0.01999, 0.0, 0.0])).adhesion_energy(1.0),
        ];
        let measured = [heavy(bead(radius, [0.0, 0.00499, 0.0])).material(1), floor().material(2).restitution(1.0)];
        for ([first, second], away) in [(mixed, Vec3::NEG_X), (measured, Vec3::Y)] {
            let curve =
                pulled_apart(&mut Run::new(backend, settings.clone(), [first.velocity(0.02 * away), second]), 2);
            let (pull_off, unloaded) = (1.5 * PI * work * radius, (4.5 * PI * work * radius * radius / MODULUS).cbrt());
            for &[gap, force] in curve.iter().filter(|[gap, _]| *gap < 0.0) {
                let contact = unloaded * (0.5 + 0.5 * (1.0 + force / pull_off).sqrt()).powf(2.0 / 3.0);
                assert_near(contact * contact / radius - (2.0 * PI * work * contact / MODULUS).sqrt(), -gap, 2e-8);
            }
            assert_near(largest(curve.iter().map(|[_, force]| -force)) / pull_off, 1.0, 0.002);
            let rupture = 0.5 * unloaded * unloaded / radius / 6_f32.cbrt();
            assert_near(curve.last().unwrap()[0] / rupture, 1.0, 0.02);
        }
    }

    fn a_liquid_bridge_forms_on_touching_and_pulls_until_it_ruptures(backend: &Backend) {
        let (volume, angle, radius) = (1e-9_f32, 0.5_f32, 0.005);
        let liquid = Liquid::new(volume).surface_tension(0.05).contact_angle(angle);
        let wet = |x: f64| bead(radius, [x, 0.0, 0.0]).mass(1e6).liquid(liquid);
        let pair = [wet(0.0).velocity([-1.0, 0.0, 0.0]), wet(0.009999)];
        let curve = pulled_apart(&mut Run::new(backend, hertz(5e-6, Vec3::ZERO), pair), 2);
        for &[gap, force] in &curve {
            let scaled = 0.5 * gap / (volume / radius).sqrt();
            assert_near(
                -force * (1.0 + 2.1 * scaled + 10.0 * scaled * scaled) / (2.0 * PI * radius * 0.05 * angle.cos()),
                1.0,
                0.002,
            );
        }
        assert_near(curve.last().unwrap()[0] / ((1.0 + 0.5 * angle) * volume.cbrt()), 1.0, 0.01);

        let mut apart = Run::new(backend, hertz(5e-6, Vec3::ZERO), [wet(0.0), wet(0.0101)]);
        assert!(pulled_apart(&mut apart, 2).is_empty());
    }

    fn a_sticky_grain_feels_one_contact_on_a_seam(backend: &Backend) {
        let sticky = |body: Body| body.adhesion_energy(1.0).liquid(Liquid::new(1e-10));
        let grains = [[0.13, 0.05], [0.1, 0.0], [0.0, 0.0]].map(|[x, z]| sticky(bead(0.005, [x, 0.004999, z])));
        let plate = sticky(soft(Body::fixed(terrain(2, 0.2, |_, _| 0.0))));
        let ends = Run::new(backend, hertz(2e-5, -DOWN), grains.into_iter().chain([plate])).after(500);
        for end in &ends[..3] {
            assert_near(end.position.y, ends[0].position.y, 1e-8);
            assert!(end.position.y < 0.005);
        }
    }

    fn a_bonded_beam_bends_stretches_and_twists_as_a_rod_does(backend: &Backend) {
        let (length, area) = (0.08_f32, PI * 1e-4);
        let (second_moment, shear_modulus) = (0.25 * area * 1e-4, YOUNG_MODULUS / 2.6);
        let damped = |body: Body| body.linear_damping(900.0).angular_damping(900.0);
        let mut run = Run::new(backend, hertz(2e-5, Vec3::ZERO), cantilever(4, Bond::new(1e9)).map(damped));
        for _ in 0..1500 {
            run.world.apply_force(run.handles[4], [0.2, -0.1, 0.0]).unwrap();
            run.world.apply_torque(run.handles[4], [0.01, 0.0, 0.0]).unwrap();
            run.world.step().unwrap();
        }
        let tip = run.after(0)[4];
        let flexibility =
            length.powi(3) / (3.0 * YOUNG_MODULUS * second_moment) + length / (0.9 * shear_modulus * area);
        assert_near(-tip.position.y / (0.1 * flexibility), 1.0, 0.01);
        assert_near((tip.precise_position.x - 0.08) as f32 / (0.2 * length / (YOUNG_MODULUS * area)), 1.0, 0.02);
        assert_near(2.0 * tip.rotation.x / (0.01 * length / (2.0 * shear_modulus * second_moment)), 1.0, 0.01);
    }

    fn a_bonded_beam_breaks_at_its_strength(backend: &Backend) {
        let (area, strength) = (PI * 0.008 * 0.008, 1e4);
        // The bond at the root has its middle 5 cm from the tip. Only the tip has weight, and it comes on slowly.
        let in_bending = strength * area * 0.008 / (4.0 * 0.05);
        let cases = [
            (Vec3::NEG_Y * in_bending, strength),
            (Vec3::X * strength * area, strength),
            (Vec3::Z * 50.0 * area, 50.0),
        ];
        for (load, shear_strength) in cases {
            let bond = Bond::new(strength).shear_strength(shear_strength).radius(0.8);
            let damping = if load.x > 0.0 { 1e4 } else { 1500.0 };
            let beam = |world: u32, share: f32| {
                let link = move |(index, body): (i32, Body)| body.gravity_scale(if index == 3 { share } else { 0.0 });
                (0..)
                    .zip(cantilever(3, bond))
                    .map(link)
                    .map(move |body| body.linear_damping(damping).angular_damping(damping).world(world))
            };
            let settings = hertz(2.5e-5, load / mass(0.01));
            let mut run = Run::new(backend, settings, beam(0, 0.98).chain(beam(1, 1.02)));
            run.after(if load.x > 0.0 { 400 } else { 2000 });
            let whole = |run: &mut Run, bodies: std::ops::Range<usize>| {
                run.world.contacts(&run.handles[bodies]).unwrap().iter().filter(|point| point.is_bonded).count() == 3
            };
            assert_eq!([whole(&mut run, 0..4), whole(&mut run, 4..8)], [true, false], "{load}");
        }
    }

    fn a_settled_column_is_cemented_with_its_load_and_then_hangs_from_the_floor(backend: &Backend) {
        let cement = |body: Body| body.bond(Bond::new(1e6).gap(0.0)).linear_damping(300.0);
        let grains = (0..3).map(|level| bead(0.01, [0.0, 0.01001 + 0.02001 * f64::from(level), 0.0]));
        let mut run = Run::new(backend, hertz(2e-5, DOWN), grains.chain([floor()]).map(cement));
        let settled = run.after(2500);
        assert_eq!(bonds_in(&mut run.world), 0);
        run.world.bond(run.handles[3]).unwrap();
        run.after(1);
        assert_eq!(bonds_in(&mut run.world), 1);
        run.world.bond(&run.handles).unwrap();
        run.world = reloaded(&mut run.world, backend);
        assert_at_most(drift(&settled, &run.after(100)), 1e-8);
        run.world.set_settings(hertz(2e-5, -DOWN)).unwrap();
        assert_at_most(drift(&settled, &run.after(500)), 1e-5);
        assert_eq!(bonds_in(&mut run.world), 3);
    }

    fn cohesion_does_not_depend_on_reading_capacity_or_snapshots(backend: &Backend) {
        let mut random = Random::new(6);
        let grain = |i: i32| {
            let position = 0.0201 * DVec3::from([i % 3, i / 9, i / 3 % 3].map(f64::from)) + 0.0101 * DVec3::Y;
            let body = bead(0.01, position).velocity(random.vector(0.3) - Vec3::Y).adhesion_energy(5.0);
            if i % 4 == 0 { body.liquid(Liquid::new(1e-8)) } else { body.bond(Bond::new([1e9, 2e4][i as usize % 2])) }
        };
        let plate = soft(Body::fixed(terrain(4, 0.05, |x, _| 0.1 * x * x))).adhesion_energy(5.0);
        let bodies = Vec::from_iter((0..27).map(grain).chain([plate]));
        let mut start = Run::new(backend, hertz(2e-5, DOWN), bodies.clone());
        start.after(1);
        let left = bonds_in(&mut assert_repeats(backend, hertz(2e-5, DOWN), bodies, 600).world);
        assert!((1..bonds_in(&mut start.world)).contains(&left), "some bonds should have broken, and {left} are left");
    }
);

#[test]
fn cohesion_is_refused_where_it_would_do_nothing_or_blow_up() {
    let grain = || bead(0.01, [0.0; 3]);
    for kind in [ContactModel::Constraint, ContactModel::Penalty] {
        let mut world = World::with_backend(Settings::for_model(kind), Backend::Cpu).unwrap();
        assert_invalid(world.insert(grain().adhesion_energy(0.1)), "adhesion_energy");
        assert_invalid(world.insert(grain().liquid(Liquid::new(1e-9))), "liquid");
        assert_invalid(world.insert(grain().bond(Bond::new(1e6))), "bond");
    }
    let mut world = World::with_backend(hertz(5e-5, DOWN), Backend::Cpu).unwrap();
    assert_invalid(world.insert(grain().liquid(Liquid::new(1e-9).contact_angle(20.0))), "liquid.contact_angle");
    assert_invalid(world.insert(grain().bond(Bond::new(f32::NAN))), "bond.tensile_strength");
    assert_invalid(world.insert(grain().bond(Bond::new(1e6))), "young_modulus");
    let plain = world.insert(grain()).unwrap();
    assert_invalid(world.bond(plain), "body");
}
