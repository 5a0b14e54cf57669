//! The force models, against mechanics.

use rockfall::glam::{DVec3, Vec3};
use rockfall::{Backend, Body, ContactModel, Event, Joint, MaterialPair, Settings, Shape, Solver};

use crate::grains::*;
use crate::support::*;

/// Beads and pellets that fall into a hollow of a mesh.
fn pour() -> Vec<Body> {
    let mut random = Random::new(5);
    let grain = |i: i32| {
        let shape = if i % 4 == 0 { pellet(0.03) } else { Shape::sphere(random.between(0.035, 0.05)) };
        let position = 0.11 * Vec3::from([i % 4, i / 16, i / 4 % 4].map(|n| n as f32)) + Vec3::new(-0.16, 0.13, -0.16);
        soft(Body::dynamic(shape).at(position).velocity(random.vector(0.5)).rolling_friction(0.05).static_friction(0.7))
    };
    (0..64).map(grain).chain([soft(Body::fixed(terrain(8, 0.15, |x, z| x * x + z * z)))]).collect()
}

on_both!(
    fn an_elastic_impact_follows_hertz(backend: &Backend) {
        let (radii, speed, dt) = ([0.01, 0.03], 2.0, 5e-6);
        let pair = [bead(radii[0], [0.0; 3]).velocity([speed, 0.0, 0.0]), bead(radii[1], [0.04, 0.0, 0.0])];
        let mut run = Run::new(backend, hertz(dt, Vec3::ZERO), pair.map(|body| body.restitution(1.0)));
        let frames = Vec::from_iter((0..250).map(|_| run.after(1)));
        let overlaps =
            frames.iter().map(|pair| 0.04 - (pair[1].precise_position.x - pair[0].precise_position.x) as f32);

        let [mass, radius] = [radii.map(mass), radii].map(|[one, other]| one * other / (one + other));
        let depth = (15.0 * mass * speed * speed / (16.0 * MODULUS * radius.sqrt())).powf(0.4);
        assert_near(largest(overlaps.clone()) / depth, 1.0, 0.002);
        let duration = overlaps.filter(|&overlap| overlap > 0.0).count() as f32 * dt as f32;
        assert_near(duration, 2.9433 * depth / speed, dt as f32);
        assert_near(frames[249][1].velocity.x - frames[249][0].velocity.x, speed, 1e-3);
    }

    fn the_restitution_asked_for_is_delivered(backend: &Backend) {
        let penalty = model(ContactModel::Penalty, |settings| settings.gravity = Vec3::ZERO);
        for (settings, steps) in [(hertz(1e-4, Vec3::ZERO), 300), (penalty, 6)] {
            let trials = Vec::from_iter([0.15, 0.4, 0.7, 0.95].into_iter().flat_map(|e| [(e, 0.05), (e, 1.0)]));
            let ball = |(place, &(e, speed)): (i32, &(f32, f32))| {
                bead(0.05, [place as f32, 0.05 + 0.0031 * speed, 0.0].map(f64::from))
                    .velocity([0.0, -speed, 0.0])
                    .restitution(e)
            };
            let bodies = (0..).zip(&trials).map(ball).chain([floor().restitution(1.0)]);
            for (&(e, speed), end) in trials.iter().zip(Run::new(backend, settings, bodies).after(steps)) {
                assert_near(end.velocity.y / speed, e, 0.02);
            }
        }
    }

    fn a_sphere_sinks_alike_into_faces_seams_and_corners_and_a_clump_shares_its_weight(backend: &Backend) {
        let spots = [[0.13, 0.05], [-0.1, 0.0], [0.1, -0.1], [-0.2, -0.2], [-0.2001, 0.2002]];
        let clump = soft(Body::dynamic(pellet(0.05)).at([0.2, 0.05, 0.3])).mass(mass(0.05) * 2.0);
        let tiles = [0.9, 1.1].map(|x| soft(Body::fixed(Shape::cuboid([0.1; 3])).at([x, -0.1, 0.0])));
        let bodies =
            spots.map(|[x, z]| bead(0.05, [x, 0.05, z])).into_iter().chain([clump, bead(0.05, [1.0, 0.05, 0.0])]);
        let scenery = tiles.into_iter().chain([soft(Body::fixed(terrain(4, 0.2, |_, _| 0.0)))]);
        for end in &Run::new(backend, hertz(2.5e-4, DOWN), bodies.chain(scenery)).after(600)[..7] {
            assert_near((0.05 - end.precise_position.y) as f32 / hertz_sink(0.05, mass(0.05) * G), 1.0, 0.01);
        }
    }

    fn a_sphere_rolls_over_seams_as_over_a_plane(backend: &Backend) {
        let ends = [floor(), soft(Body::fixed(terrain(16, 0.06, |_, _| 0.0)))].map(|ground| {
            let ball = bead(0.05, [-0.3, 0.05, -0.1]).velocity([1.0, 0.0, 0.4]);
            Run::new(backend, hertz(2.5e-4, DOWN), [ball, ground]).after(1600)[0]
        });
        assert_near(ends[0].velocity.x, 5.0 / 7.0, 0.005);
        assert_at_most(ends[0].velocity.distance(ends[1].velocity), 1e-3);
    }

    fn a_moving_mesh_strikes_as_a_wall_at_rest_does(backend: &Backend) {
        let bat = soft(Body::kinematic(terrain(4, 0.2, |_, _| 0.0))).velocity([0.0, 1.0, 0.0]).restitution(1.0);
        let ball = bead(0.05, [0.0, 0.06, 0.0]).restitution(0.6);
        let end = Run::new(backend, hertz(1e-4, Vec3::ZERO), [ball, bat]).after(300)[0];
        assert_at_most(end.velocity.distance(Vec3::Y * 1.6), 0.01);
    }

    fn a_sliding_impact_follows_rigid_body_theory(backend: &Backend) {
        let made = |body: Body| body.friction(0.1).restitution(0.9).elasticity(1e10, 0.3);
        let ball = made(bead(0.05, [0.0, 0.0501, 0.0]).velocity([1.2, -1.0, 1.6]));
        let end = Run::new(backend, hertz(1e-5, Vec3::ZERO), [ball, made(floor())]).after(200)[0];
        let lost = 0.1 * 1.9 * Vec3::new(0.6, 0.0, 0.8);
        assert_at_most(end.velocity.distance(Vec3::new(1.2, 0.9, 1.6) - lost), 0.003);
        assert_at_most((0.05 * end.angular_velocity).distance(2.5 * Vec3::Y.cross(lost)), 0.005);
    }

    fn penalty_contact_treats_a_gram_like_a_hundred_kilos_in_every_shape(backend: &Backend) {
        let half = [0.2, 0.1, 0.15];
        let shapes = [Shape::sphere(0.1), Shape::cuboid(half), Shape::cylinder(0.1, 0.2), Shape::hull(corners(half))];
        let pairs = (0..).zip(shapes).flat_map(|(x, shape): (i32, Shape)| {
            [(0.0, 1e-3), (1.0, 100.0)].map(|(z, mass)| Body::dynamic(shape.clone()).at([x.into(), 0.15, z]).mass(mass))
        });
        let ends = Run::new(backend, Settings::for_model(ContactModel::Penalty), pairs.chain([ground()])).after(30);
        for pair in ends.chunks_exact(2) {
            assert!((1e-6..1e-4).contains(&(0.1 - pair[0].position.y)), "{pair:?}");
            assert_near(pair[0].position.y, pair[1].position.y, 1e-6);
        }
        assert_at_most(top_speed(&ends), 1e-4);
    }

    fn a_stiffness_that_is_set_takes_effect_at_once(backend: &Backend) {
        let spring = |stiffness: f32| {
            model(ContactModel::Penalty, |settings| {
                (settings.stiffness, settings.damping) = (Some(stiffness), Some(150.0))
            })
        };
        let mut run = Run::new(backend, spring(4e3), [ball([0.0, 0.5, 0.0]).mass(2.0), floor()]);
        for stiffness in [4e3, 1e3] {
            run.world.set_settings(spring(stiffness)).unwrap();
            assert_near((0.5 - run.after(70)[0].position.y) * stiffness / (2.0 * G), 1.0, 0.005);
        }
    }

    fn a_deep_overlap_is_corrected_by_its_share(backend: &Backend) {
        let settings = model(ContactModel::Penalty, |settings| {
            (settings.gravity, settings.substeps, settings.stiffness) = (Vec3::ZERO, Some(1), Some(1e-3));
            (settings.max_penetration, settings.position_correction) = (Some(0.1), 0.25);
        });
        let end = Run::new(backend, settings, [ball([0.0, 0.2, 0.0]), floor()]).after(1)[0];
        assert_near(end.position.y, 0.2 + 0.25 * (0.3 - 0.1), 1e-5);
        assert_at_most(end.velocity.y, 1e-6);
    }

    fn static_friction_holds_what_kinetic_friction_lets_slide(backend: &Backend) {
        let (sine, cosine) = 22_f32.to_radians().sin_cos();
        for settings in every_model(G * Vec3::new(sine, -cosine, 0.0)) {
            let grip = |body: Body| body.friction(0.3).static_friction(0.6).lock_rotation([true; 3]);
            let sunk = match settings.contact_model {
                ContactModel::Hertz => hertz_sink(0.05, mass(0.05) * G * cosine),
                _ => 0.0,
            };
            let tiles =
                [0.0, 1.0].map(|z| grip(bead(0.05, [0.0, 0.05 - f64::from(sunk), z])).velocity([z as f32, 0.0, 0.0]));
            let mut run =
                Run::new(backend, settings, tiles.into_iter().chain([floor().friction(0.3).static_friction(0.6)]));
            let [early, late] = [15, 30].map(|steps| run.after(steps));
            assert_near(late[0].position.x, early[0].position.x, 1e-5);
            assert_near(late[1].velocity.x - early[1].velocity.x, 0.5 * G * (sine - 0.3 * cosine), 0.005);
        }
    }

    fn rolling_friction_stops_a_ball_and_a_conveyor_carries_one(backend: &Backend) {
        for settings in every_model(DOWN) {
            let rolled = bead(0.05, [0.0, 0.05, 0.0]).velocity([0.7, 0.0, 0.0]).angular_velocity([0.0, 0.0, -14.0]);
            let carried = bead(0.05, [0.0, 0.05, 0.0]).lock_rotation([true; 3]).world(1);
            let belt = floor().surface_velocity([0.0, 0.0, 0.8]).world(1);
            let ends = Run::new(backend, settings, [rolled.rolling_friction(0.2), carried, floor(), belt]).after(45);
            assert_near(ends[0].position.x, 0.7 * 0.7 * 0.7 / (0.2 * G), 0.01);
            assert_at_most(ends[0].velocity.length(), 0.005);
            assert_at_most(ends[1].velocity.distance(0.8 * Vec3::Z), 0.002);
        }
    }

    fn a_measured_pair_overrules_the_mixing_rules(backend: &Backend) {
        for mut settings in every_model(DOWN) {
            settings.material_pairs =
                vec![MaterialPair::new(3, 1).friction(0.1), MaterialPair::new(1, 1).friction(0.9)];
            let slider = |material: u32| {
                let body = bead(0.05, [0.0, 0.05, f64::from(material)]).material(material);
                body.velocity([3.0, 0.0, 0.0]).lock_rotation([true; 3])
            };
            let ends = Run::new(backend, settings, [slider(1), slider(2), floor().material(3)]).after(30);
            assert_near(ends[0].velocity.x, 3.0 - 0.1 * G / 2.0, 0.01);
            assert_near(ends[1].velocity.x, 3.0 - 0.5 * G / 2.0, 0.02);
        }
    }

    fn a_slow_grain_keeps_its_motion_far_from_the_origin(backend: &Backend) {
        // A step adds 10⁻¹⁴ m, and a thirtieth of the last bit of a speed or of a rotation.
        let grain = bead(1e-3, [5e3, 0.0, 0.0]).velocity([1e-8, 1.0, 0.0]).angular_velocity([0.0, 4e-3, 0.0]);
        let start = turn([0.0, 1.0, 0.0], 90.0);
        let end = Run::new(backend, hertz(1e-6, Vec3::Y * 4e-3), [grain.rotation(start)]).after(10_000)[0];
        assert_near((end.precise_position.x - 5e3) as f32 / 1e-10, 1.0, 0.05);
        assert_near((end.velocity.y - 1.0) / 4e-5, 1.0, 0.02);
        assert_near(2.0 * (end.rotation * start.inverse()).y / 4e-5, 1.0, 0.03);
    }

    fn results_do_not_depend_on_reading_capacity_or_snapshots(backend: &Backend) {
        let penalty = model(ContactModel::Penalty, |settings| settings.dt = 0.01);
        for (settings, steps) in [(hertz(1.5e-4, DOWN), 1500), (penalty, 24)] {
            assert!(assert_repeats(backend, settings, pour(), steps).world.statistics().unwrap().contacts > 20);
        }
    }

    fn events_and_bounds_keep_their_steps(backend: &Backend) {
        let mut settings = hertz(1e-4, Vec3::ZERO);
        settings.bounds = Some([DVec3::splat(-1.0), DVec3::new(1.0, 0.07, 1.0)]);
        let ball = bead(0.05, [0.0, 0.06005, 0.0]).velocity([0.0, -1.0, 0.0]).restitution(1.0).events(0.0);
        let mut run = Run::new(backend, settings, [ball, floor().restitution(1.0)]);
        assert_eq!(run.survivors_after(400).len(), 1);
        let events = run.world.take_events().unwrap();
        let [
            Event::ContactBegan { step: began, .. },
            Event::ContactEnded { step: ended, .. },
            Event::LeftBounds { step: left, .. },
        ] = events[..]
        else {
            panic!("{events:?}");
        };
        let depth = (15.0 * mass(0.05) / (16.0 * MODULUS * 0.05_f32.sqrt())).powf(0.4);
        assert_eq!(began, 102);
        assert_near((ended - began) as f32, 2.9433 * depth / 1e-4, 1.0);
        assert_near((left - ended) as f32, 200.0, 2.0);
    }
);

#[test]
fn what_a_model_cannot_take_is_refused_and_nothing_is_lost() {
    let mut run = Run::new(&Backend::Cpu, hertz(1e-5, DOWN), [floor(), bead(0.01, [0.0, 1.0, 0.0])]);
    let Run { world, handles } = &mut run;
    let complaint = world.insert(bead(1e-3, [0.0; 3])).unwrap_err().to_string();
    assert!(["8.37e-6", "Rayleigh", "`dt`", "`substeps`"].iter().all(|part| complaint.contains(part)), "{complaint}");
    assert_invalid(world.insert(ball([0.0; 3])), "young_modulus");
    assert_invalid(world.insert(bead(0.1, [0.0; 3]).ccd()), "ccd");
    assert_invalid(world.insert_joint(handles[0], handles[1], Joint::ball([0.0; 3])), "joints");
    assert_invalid(world.set_settings(hertz(1e-3, DOWN)), "young_modulus");
    type Change = fn(&mut Settings);
    let changes: [(&str, Change); 4] = [
        ("sleep", |settings| settings.sleep = true),
        ("solver", |settings| settings.solver = Solver::Jacobi),
        ("stiffness", |settings| settings.stiffness = Some(1.0)),
        ("position_correction", |settings| settings.position_correction = 0.9),
    ];
    for (place, change) in changes {
        assert_invalid(world.set_settings(model(ContactModel::Hertz, change)), place);
    }
    world.step().unwrap();
    assert_invalid(world.set_settings(Settings::default()), "contact_model");
    assert_eq!((world.body_count(), world.settings()), (2, &hertz(1e-5, DOWN)));
}
