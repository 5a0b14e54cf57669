//! The force models under the loads of process equipment, and what is measured there.

use std::f32::consts::PI;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, BodyType, ContactModel, Fluid, Periodic, Region, Settings, Shape};

use crate::grains::*;
use crate::support::*;

fn penalty() -> Settings {
    Settings::for_model(ContactModel::Penalty)
}

/// A floor, and four planes round the square with this half side.
fn bin(half: f64) -> impl Iterator<Item = Body> {
    let side =
        move |inward: Vec3| floor().at(-half * inward.as_dvec3()).rotation(Quat::from_rotation_arc(Vec3::Y, inward));
    [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(side).into_iter().chain([floor()])
}

fn lattice([x, y, z]: [i32; 3]) -> impl Iterator<Item = DVec3> {
    (0..x * y * z).map(move |i| {
        DVec3::new(
            f64::from(i % x) - 0.5 * f64::from(x - 1),
            f64::from(i / (x * z)),
            f64::from(i / x % z) - 0.5 * f64::from(z - 1),
        )
    })
}

#[test]
fn the_cpu_gives_the_same_bits_for_four_pairs_at_once_as_for_one() {
    let ends = [0.0, 1.0].map(|adhesion_energy| {
        let mut random = Random::new(9);
        let grain = |cell: DVec3| {
            let body = bead(random.between(0.008, 0.0102), 0.02 * cell + 0.011 * DVec3::Y).velocity(random.vector(1.0));
            body.static_friction(0.7).rolling_friction(random.between(-0.3, 0.2).max(0.0))
        };
        // Cohesion anywhere in the world makes it take one pair at a time.
        let stranger = bead(0.01, [0.0, 9.0, 0.0]).adhesion_energy(adhesion_energy);
        let bodies = lattice([4, 4, 4]).map(grain).chain(bin(0.042)).chain([stranger]);
        let ends = Run::new(&Backend::Cpu, hertz(5e-5, DOWN), bodies).after(2000);
        Vec::from_iter(ends.iter().map(|end| (end.precise_position, end.velocity, end.angular_velocity)))
    });
    assert_eq!(ends[0], ends[1]);
}

on_both!(
    fn a_body_that_lands_on_several_contacts_has_the_restitution_asked_for(backend: &Backend) {
        let clump = |spots: &[[f32; 2]]| {
            Shape::compound(
                spots.iter().map(|&[x, z]| (Shape::sphere(0.05), [0.05 * x, 0.0, 0.05 * z], Quat::IDENTITY)),
            )
        };
        let row = clump(&[[-2.0, 0.0], [0.0, 0.0], [2.0, 0.0]]);
        let square = clump(&[[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]);
        let weightless = model(ContactModel::Penalty, |settings| settings.gravity = Vec3::ZERO);
        for (settings, steps) in [(hertz(1e-4, Vec3::ZERO), 200), (weightless, 3)] {
            let falling = |shape: &Shape, x: f64| {
                soft(Body::dynamic(shape.clone())).at([x, 0.051, 0.0]).velocity([0.0, -0.5, 0.0])
            };
            let bodies = [
                falling(&row, 0.0),
                falling(&square, 0.5),
                // This one lands on another like it.
                falling(&square, 5.0),
                soft(Body::dynamic(square.clone())).at([5.0, -0.05, 0.0]),
                soft(Body::fixed(terrain(16, 0.1, |_, _| 0.0))),
            ];
            let ends = Run::new(backend, settings, bodies.map(|body| body.restitution(0.5))).after(steps);
            for rebound in [ends[0].velocity.y, ends[1].velocity.y, ends[2].velocity.y - ends[3].velocity.y] {
                assert_near(rebound / 0.5, 0.5, 0.02);
            }
        }
    }

    fn a_small_grain_holds_far_out_on_a_large_wall_of_any_shape(backend: &Backend) {
        let (lean, half) = (turn([0.0, 0.0, 1.0], 20.0), [10.0, 2.0, 10.0]);
        let walls = [
            (Shape::plane(), 0.0),
            (terrain(1, 20.0, |_, _| 0.0), 0.0),
            (Shape::cuboid(half), 2.0),
            (Shape::hull(corners(half)), 2.0),
            (Shape::cylinder(2.0, 10.0), 2.0),
        ];
        let grip = |body: Body, world: u32| soft(body).friction(0.6).rolling_friction(0.5).world(world);
        let bodies = (0..).zip(walls).flat_map(|(world, (shape, top))| {
            let place = lean.as_dquat().normalize() * DVec3::new(6.0, top + 0.001, 3.0);
            [grip(bead(0.001, place), world), grip(Body::fixed(shape).rotation(lean), world)]
        });
        let mut run = Run::new(backend, hertz(5e-6, DOWN), bodies);
        let settled = run.after(3000);
        assert_at_most(drift(&settled, &run.after(3000)), 2e-8);
    }

    fn penalty_contact_bears_a_deep_column_and_a_heavy_lid(backend: &Backend) {
        let upright = |body: Body| body.lock_translation([true, false, true]);
        let column = (0..40).map(|level| upright(bead(0.005, [0.0, 0.005 + 0.01 * f64::from(level), 0.0])));
        let lid = Body::dynamic(Shape::cuboid([0.02, 0.005, 0.02])).at([1.0, 0.015, 0.0]).mass(1000.0 * mass(0.005));
        let others = [upright(bead(0.005, [1.0, 0.005, 0.0])), upright(lid).lock_rotation([true; 3]), floor()];
        let mut run = Run::new(backend, penalty(), column.chain(others));
        let ends = run.after(90);
        assert_near(ends[39].position.y, 0.395, 0.015 * 0.4);
        assert_near(ends[41].position.y, 0.015, 0.06 * 0.01);

        // The substeps fall again once the load has gone.
        assert!(run.world.statistics().unwrap().most_substeps > 32);
        run.world.remove([&run.handles[1..40], &run.handles[41..42]].concat()).unwrap();
        run.after(8);
        assert_eq!(run.world.statistics().unwrap().most_substeps, 32);
    }

    fn a_heavy_lid_that_bounces_on_penalty_contacts_gains_no_energy(backend: &Backend) {
        let upright = |body: Body| body.lock_translation([true, false, true]).restitution(0.5);
        let column = (0..10).map(|level| bead(0.005, [0.0, 0.005 + 0.01 * f64::from(level), 0.0]));
        let lid = bead(0.005, [0.0, 0.105, 0.0]).mass(1000.0 * mass(0.005));
        let mut run = Run::new(backend, penalty(), column.chain([lid, floor()]).map(upright));
        for _ in 0..20 {
            let lid = run.after(1)[10];
            assert_at_most(lid.position.y + 0.5 * lid.velocity.y.powi(2) / G, 0.1051);
        }
    }

    fn an_impact_needs_no_more_substeps(backend: &Backend) {
        let weightless = model(ContactModel::Penalty, |settings| settings.gravity = Vec3::ZERO);
        let ball = bead(0.05, [0.0, 0.11, 0.0]).velocity([0.0, -4.0, 0.0]).restitution(0.7);
        let mut run = Run::new(backend, weightless, [ball, floor().restitution(0.7)]);
        run.after(1);
        assert_eq!(run.world.statistics().unwrap().most_substeps, 32);
        assert_near(run.after(1)[0].velocity.y, 0.7 * 4.0, 0.08);
    }

    fn a_deep_packing_relaxes_within_its_box(backend: &Backend) {
        let quick = model(ContactModel::Penalty, |settings| settings.dt = 2e-3);
        for (settings, steps) in [(hertz(5e-5, DOWN), 1000), (quick, 25)] {
            // The grains overlap by 30% of their width, and a little more or less.
            let mut random = Random::new(3);
            let grain = |cell: DVec3| {
                bead(0.005, 0.007 * cell + 0.005 * DVec3::Y + random.vector(5e-4).as_dvec3()).elasticity(1e7, 0.3)
            };
            let mut run = Run::new(backend, settings, lattice([3, 5, 3]).map(grain).chain(bin(0.016)));
            for _ in 0..14 {
                let states = &run.after(steps)[..45];
                assert_at_most(top_speed(states), 0.7);
                assert_at_most(largest(states.iter().map(|state| state.position.y)), 0.075);
            }
            assert_at_most(run.world.statistics().unwrap().max_penetration, 2e-4);
        }
    }

    fn a_bed_in_equilibrium_keeps_its_overlaps(backend: &Backend) {
        let rubber = |body: Body| body.elasticity(YOUNG_MODULUS / 50.0, 0.3);
        let sink = |weights: i32| f64::from(hertz_sink(0.01, 50.0 * weights as f32 * mass(0.01) * G));
        let heights = (0..10).scan(-0.01, |y, level| {
            *y += 0.02 - sink(10 - level) * if level == 0 { 1.0 } else { 2_f64.cbrt() };
            Some(*y)
        });
        let mut run = Run::new(
            backend,
            hertz(1e-4, DOWN),
            heights.map(|y| bead(0.01, [0.0, y, 0.0])).chain([floor()]).map(rubber),
        );
        assert_at_most(drift(&run.after(0), &run.after(300)), 1e-7);
    }

    fn a_dynamic_wall_presses_with_its_weight_and_rests_on_other_walls(backend: &Backend) {
        let half = |x: f32| (Shape::cuboid([0.02, 0.005, 0.04]), [x, 0.0, 0.0], Quat::IDENTITY);
        let shapes = [Shape::cylinder(0.005, 0.04), Shape::compound([half(-0.02), half(0.02)])];
        // Two of each lid's beads lie under the seam of the second.
        let bodies = (0..).zip(shapes).flat_map(|(world, shape)| {
            let beads = [[0.02, 0.0], [-0.02, 0.0], [0.0, 0.02], [0.0, -0.02]].map(|[x, z]| bead(0.01, [x, 0.01, z]));
            let lid = soft(Body::dynamic(shape)).at([0.0, 0.025, 0.0]).mass(0.5).linear_damping(100.0);
            let lying = soft(Body::dynamic(Shape::cuboid([0.01; 3]))).at([1.0, 0.0101, 0.0]);
            [lid, lying, floor()].into_iter().chain(beads).map(move |body| body.world(world))
        });
        for ends in Run::new(backend, hertz(5e-5, DOWN), bodies).after(2000).chunks(7) {
            let load = 0.5 * G / 4.0;
            let sink = hertz_sink(0.01, load) + hertz_sink(0.01, load + mass(0.01) * G);
            assert_near((0.025 - ends[0].precise_position.y) as f32 / sink, 1.0, 0.01);
            assert_near(ends[1].position.y, 0.01, 1e-6);
        }
    }

    fn a_grain_reaches_its_terminal_velocity_and_follows_the_flow(backend: &Backend) {
        // Oil, water and a thin fluid: Stokes's regime, the one between, and Newton's.
        for (viscosity, radius, steps) in [(1.0, 1e-3, 40), (1e-3, 5e-4, 300), (1e-6, 1e-3, 400)] {
            let mut fluid = Fluid::new(1000.0, viscosity);
            fluid.velocity = Vec3::X * 0.1;
            let settings =
                model(ContactModel::Penalty, |own| (own.fluid, own.dt, own.substeps) = (Some(fluid), 1e-3, Some(2)));
            let cube = Body::dynamic(Shape::cuboid([radius * (PI / 6.0).cbrt(); 3])).at([1.0, 0.0, 0.0]);
            let bodies = [bead(radius, [0.0; 3]), soft(cube)].map(|body| body.velocity([0.1, 0.0, 0.0]));
            for end in Run::new(backend, settings, bodies).after(steps) {
                let (speed, reynolds) = (-end.velocity.y, -end.velocity.y * 2.0 * radius * 1000.0 / viscosity);
                let coefficient =
                    if reynolds > 1000.0 { 0.44 } else { 24.0 / reynolds * (1.0 + 0.15 * reynolds.powf(0.687)) };
                let drag = 0.5 * coefficient * 1000.0 * PI * radius * radius * speed * speed;
                assert_near(drag / (mass(radius) * G * (1.0 - 1000.0 / DENSITY)), 1.0, 0.002);
                assert_near(end.velocity.x, 0.1, 1e-6);
            }
        }
    }

    fn a_sliding_grain_presses_shears_and_wears_the_triangles_that_it_crosses(backend: &Backend) {
        let (weight, coefficient) = (mass(0.01) * G, 1e-9);
        let grain = bead(0.01, [-0.05, 0.01 - f64::from(hertz_sink(0.01, weight)), 0.03]).velocity([1.0, 0.0, 0.0]);
        let plate = soft(Body::fixed(terrain(2, 0.1, |_, _| 0.0))).wear_coefficient(coefficient);
        let mut run = Run::new(backend, hertz(5e-5, DOWN), [grain.lock_rotation([true; 3]), plate]);
        run.after(1000);
        run.world = reloaded(&mut run.world, backend);
        let slid = run.after(1000)[0].position.x + 0.05;
        let loads = run.world.triangle_loads(run.handles[1]).unwrap();
        let total = |value: fn(&rockfall::TriangleLoad) -> f64| loads.iter().map(value).sum::<f64>() as f32;
        assert_near(total(|load| load.area), 0.04, 1e-7);
        assert_near(total(|load| load.normal_impulse) / (weight * 0.1), 1.0, 0.002);
        assert_near(total(|load| load.shear_impulse.x) / (0.5 * weight * 0.1), 1.0, 0.005);
        assert_near(total(|load| load.worn_volume) / (coefficient * weight * slid), 1.0, 0.005);

        let surface = run.world.body_infos().unwrap()[1].1.shape.tessellate(rockfall::Tessellation::Coarse);
        for (load, corners) in loads.iter().zip(&surface.triangles) {
            let middle = corners.map(|corner| surface.positions[corner as usize]).iter().sum::<Vec3>() / 3.0;
            assert!(load.worn_volume == 0.0 || middle.z > 0.0, "{load:?} at {middle}");
        }
        assert_eq!(loads.iter().filter(|load| load.worn_volume > 0.0).count(), 3);
        assert_invalid(run.world.triangle_loads(run.handles[0]), "wall");
    }

    fn the_stress_in_a_bed_is_the_weight_above(backend: &Backend) {
        let mut settings = hertz(5e-5, DOWN);
        settings.periodic = Some(Periodic::new([true, false, true], [-0.0303, 0.0, -0.0303], [0.0303, 0.0, 0.0303]));
        let grain =
            |cell: DVec3| bead(0.01, cell * DVec3::new(0.0202, 0.02, 0.0202) + 0.01 * DVec3::Y).linear_damping(200.0);
        let mut run = Run::new(backend, settings, lattice([3, 8, 3]).map(grain).chain([floor()]));
        run.after(1500);
        let bulk =
            Region::between([-0.0303, 0.04, -0.0303], [0.0303, 0.08, 0.0303]).bulk_state(&mut run.world).unwrap();
        assert_eq!((bulk.bodies, bulk.coordination), (18, 2.0));
        assert_near(bulk.solid_fraction as f32, PI / 6.0 / 1.01_f32.powi(2), 1e-4);
        assert_near(bulk.stress.y_axis.y as f32 / (5.0 * mass(0.01) * G / 0.0202_f32.powi(2)), 1.0, 0.005);
        assert_near(bulk.stress.x_axis.x as f32, 0.0, 1e-3);
    }

    fn relaxation_and_stiffening_do_not_depend_on_reading_capacity_or_snapshots(backend: &Backend) {
        let mut random = Random::new(4);
        let mut grain = |cell: DVec3| bead(0.02, 0.03 * cell + 0.02 * DVec3::Y + random.vector(3e-3).as_dvec3());
        let lid = soft(Body::dynamic(Shape::cuboid([0.06, 0.01, 0.06]))).at([0.0, 0.115, 0.0]).mass(50.0);
        let bodies = Vec::from_iter(lattice([3, 3, 3]).map(&mut grain).chain(bin(0.062)).chain([lid]));
        assert_repeats(backend, hertz(1e-4, DOWN), bodies.clone(), 600);
        let quick = model(ContactModel::Penalty, |settings| settings.dt = 0.008);
        assert!(assert_repeats(backend, quick, bodies, 12).world.statistics().unwrap().most_substeps > 32);
    }
);

#[test]
fn a_wall_that_becomes_dynamic_rests_on_the_floor() {
    let block = soft(Body::fixed(Shape::cuboid([0.01; 3]))).at([0.0, 0.0101, 0.0]);
    let mut run = Run::new(&shared_gpu(), hertz(1e-4, DOWN), [block, floor()]);
    run.after(1);
    run.world.set_type(run.handles[0], BodyType::Dynamic).unwrap();
    assert_near(run.after(300)[0].position.y, 0.01, 1e-5);
}
