//! Impacts that pass through several bodies, or come several to a step, at default settings.

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, BodyState, Event, Joint, Settings, Shape};

use crate::support::*;

const POOL_BALL: f64 = 0.028575;

fn elastic(radius: f64, position: impl Into<DVec3>) -> Body {
    Body::dynamic(Shape::sphere(radius as f32)).at(position).restitution(1.0).friction(0.0).mass(1.0)
}

fn bouncy_ground(restitution: f32) -> Body {
    ground().restitution(restitution)
}

/// A cue ball at 8 m/s, and a triangle of touching balls.
fn rack(rows: i32) -> Vec<Body> {
    let place = |row: i32, k: i32| POOL_BALL * DVec3::new(3f64.sqrt() * f64::from(row), 0.0, f64::from(2 * k - row));
    let racked = (0..rows).flat_map(|row| (0..=row).map(move |k| elastic(POOL_BALL, place(row, k))));
    std::iter::once(elastic(POOL_BALL, [-0.3, 0.0, 0.0]).velocity([8.0, 0.0, 0.0])).chain(racked).collect()
}

/// Balls of 1 m, each of which touches an earlier one, with their masses.
fn cluster(seed: u32, count: usize, mass_ratio: f32) -> (Vec<Body>, Vec<f32>) {
    let (mut random, mut places) = (Random::new(seed), vec![DVec3::ZERO]);
    while places.len() < count {
        let beside = places[random.below(places.len())];
        let place = beside + random.vector(1.0).as_dvec3().normalize();
        if places.iter().all(|other| other.distance(place) > 0.999_99) {
            places.push(place);
        }
    }
    let masses = Vec::from_iter(places.iter().map(|_| mass_ratio.powf(random.between(0.0, 1.0))));
    let ball = |(place, mass): (DVec3, &f32)| elastic(0.5, place).mass(*mass).velocity(random.vector(3.0));
    (places.into_iter().zip(&masses).map(ball).collect(), masses)
}

/// The kinetic energy and the momentum of balls of 1 m.
fn energy_and_momentum(states: &[BodyState], masses: &[f32]) -> (f32, Vec3) {
    let energy = |state: &BodyState| state.velocity.length_squared() + 0.1 * state.angular_velocity.length_squared();
    let all = || states.iter().zip(masses);
    (
        all().map(|(state, mass)| 0.5 * mass * energy(state)).sum(),
        all().map(|(state, mass)| state.velocity * mass).sum(),
    )
}

/// The entries (`true`) and exits of sensors, with their steps.
fn crossings(run: &mut Run, steps: usize) -> Vec<(u64, bool)> {
    (0..steps).for_each(|_| run.world.step().unwrap());
    let crossing = |event| match event {
        Event::SensorEntered { step, .. } => (step, true),
        Event::SensorLeft { step, .. } => (step, false),
        other => panic!("{other:?}"),
    };
    run.world.take_events().unwrap().into_iter().map(crossing).collect()
}

on_both!(
    fn a_row_sends_off_as_many_balls_as_strike_it(backend: &Backend) {
        for (count, strikers, gap, speed) in
            [(5, 1, 0.0, 3.0), (5, 2, 0.0, 3.0), (5, 3, 0.001, 0.1), (200, 1, 0.0, 3.0), (600, 1, 0.0, 3.0)]
        {
            let ball = |index: usize| {
                let strikes = f32::from(index < strikers);
                let x = index as f64 * (1.0 + gap) - 0.02 * f64::from(strikes * speed);
                elastic(0.5, [x, 0.0, 0.0]).velocity([speed * strikes, 0.0, 0.0])
            };
            let states = Run::new(backend, weightless(), (0..count).map(ball)).after(10);
            for (index, state) in states.iter().enumerate() {
                assert_near(state.velocity.x, speed * f32::from(index >= count - strikers), 1e-4 * speed);
            }
        }
    }

    fn a_break_keeps_its_energy_and_its_symmetry(backend: &Backend) {
        // The larger racks are large islands.
        for rows in [5, 17, 45] {
            let states = Run::new(backend, weightless(), rack(rows)).after(6);
            assert_near(states.iter().map(|state| state.velocity.length_squared()).sum(), 64.0, 0.05);
            assert_near(states.iter().map(|state| state.velocity.x).sum(), 8.0, 1e-3);
            for row in 0..rows as usize {
                let racked = &states[1 + row * (row + 1) / 2..][..=row];
                for (one, other) in racked.iter().zip(racked.iter().rev()) {
                    assert_at_most(one.velocity.distance(other.velocity * Vec3::new(1.0, 1.0, -1.0)), 1e-3);
                }
            }
        }
    }

    fn a_close_packed_block_keeps_its_energy(backend: &Backend) {
        let cells =
            (0..1728).map(|index| [index % 12, index / 12 % 12, index / 144]).filter(|[x, y, z]| (x + y + z) % 2 == 0);
        let packed = cells.map(|cell| elastic(0.5, cell.map(|k| f64::from(k) * 0.5f64.sqrt())));
        let striker = elastic(0.5, [-1.05, 4.24, 4.25]).velocity([20.0, 0.0, 0.0]);
        let states = Run::new(backend, weightless(), packed.chain([striker])).after(5);
        assert_near(states.iter().map(|state| state.velocity.length_squared()).sum(), 400.0, 1.0);
    }

    fn random_elastic_clusters_keep_energy_and_momentum(backend: &Backend) {
        for seed in 0..12 {
            let (bodies, masses) =
                cluster(seed, [8, 30, 100, 300][seed as usize % 4], [1.0, 10.0, 100.0][seed as usize % 3]);
            let mut run = Run::new(backend, weightless(), bodies);
            let [before, after] = [0, 15].map(|steps| energy_and_momentum(&run.after(steps), &masses));
            assert_at_most(0.995, after.0 / before.0);
            assert_at_most(after.0 / before.0, 1.0001);
            assert_at_most(after.1.distance(before.1), 1e-5 * masses.iter().sum::<f32>());
        }
    }

    fn no_mix_of_restitution_and_friction_adds_energy(backend: &Backend) {
        for seed in 20..28 {
            let ((bodies, masses), mut random) = (cluster(seed, 40, 100.0), Random::new(seed));
            let vary = |body: Body| {
                let restitution = random.between(-0.3, 2.0).clamp(0.0, 1.0);
                body.restitution(restitution).friction(random.between(0.0, 1.0) * (seed % 2) as f32)
            };
            let mut run = Run::new(backend, weightless(), Vec::from_iter(bodies.into_iter().map(vary)));
            let energies = Vec::from_iter((0..10).map(|step| energy_and_momentum(&run.after(step.min(1)), &masses).0));
            energies.windows(2).for_each(|pair| assert_at_most(pair[1], 1.0001 * pair[0]));
        }
    }

    // One side of the light ball is dead and the other elastic, and both close on it at once.
    fn a_squeezed_ball_gains_no_energy_from_unequal_rebounds(backend: &Backend) {
        let heavy = |x: f32| elastic(0.5, [f64::from(x), 0.0, 0.0]).mass(50.0).velocity([-x, 0.0, 0.0]);
        let bodies = [heavy(-1.0).restitution(0.0), elastic(0.5, [0.0; 3]), heavy(1.0)];
        let (energy, momentum) =
            energy_and_momentum(&Run::new(backend, weightless(), bodies).after(5), &[50.0, 1.0, 50.0]);
        assert_at_most(energy, 50.0);
        assert_at_most(momentum.length(), 1e-3);
    }

    // Thirty balls at a restitution of 0.2 would collide infinitely often.
    fn an_inelastic_collapse_ends_with_the_row_in_order(backend: &Backend) {
        let ball =
            |index: i32| elastic(0.5, [f64::from(index), 0.0, 0.0]).velocity([3.0 * f32::from(index == 0), 0.0, 0.0]);
        let states = Run::new(backend, weightless(), (0..30).map(|index| ball(index).restitution(0.2))).after(30);
        assert_near(states.iter().map(|state| state.velocity.x).sum(), 3.0, 1e-3);
        for pair in states.windows(2) {
            assert_at_most(0.99, pair[1].position.x - pair[0].position.x);
            assert_at_most(pair[1].velocity.x, 0.2);
        }
    }

    // The tip of a hinged rod has a third of its mass, and that of a free one a quarter.
    fn a_hinged_rod_rebounds_with_the_mass_that_its_hinge_gives_it(backend: &Backend) {
        let wall = Body::fixed(Shape::cuboid([0.5, 2.0, 2.0])).at([0.7, 0.0, 0.0]).restitution(1.0);
        let rod = Body::dynamic(Shape::cuboid([0.02, 0.5, 0.02])).at([0.0, -0.5, 0.0]).restitution(1.0).friction(0.0);
        let mut run = Run::new(
            backend,
            weightless(),
            [wall, post(), rod.velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, 2.0])],
        );
        run.join(1, 2, Joint::hinge([0.0; 3], [0.0, 0.0, 1.0]));
        assert_near(run.after(20)[2].angular_velocity.z, -2.0, 0.01);
    }

    fn a_hit_does_not_use_up_its_step(backend: &Backend) {
        for (speed, gap) in [(2.0, 0.005), (5.0, 0.02), (60.0, 0.003), (60.0, 0.3), (200.0, 0.1)] {
            let row = [-0.3, 0.0, 0.06 + gap].map(|x| elastic(0.03, [x, 0.0, 0.0]));
            let [striker, others @ ..] = row;
            let last = Run::new(backend, weightless(), [striker.velocity([speed, 0.0, 0.0])].into_iter().chain(others))
                .after(15)[2];
            assert_near(last.velocity.x, speed, 1e-3 * speed);
            assert_near(last.position.x, 0.25 * speed - 0.18, 0.07 * speed / 60.0);
        }
        let wall = |x: f64| Body::fixed(Shape::cuboid([0.5, 2.0, 2.0])).at([x, 0.0, 0.0]).restitution(1.0);
        let ball = Run::new(
            backend,
            weightless(),
            [wall(-1.0), wall(1.0), elastic(0.05, [0.0; 3]).velocity([102.0, 0.0, 0.0])],
        )
        .after(3)[2];
        assert_near(ball.position.x, -0.3, 0.005);
    }

    // A step has no intervals with a fixed count of substeps, and they are too long for the faster shots.
    fn past_the_bound_on_hits_bodies_keep_their_order(backend: &Backend) {
        let slabs = [-0.015, 0.015].map(|y| (Shape::cuboid([0.03, 0.015, 0.03]), [0.0, y, 0.0], Quat::IDENTITY));
        // Each row has its places, how many of its first bodies are shot, and the mass of the very first.
        let rows: [(&[f64], usize, f32); 5] = [
            (&[-0.3, 0.0, 0.2], 1, 1.0),
            (&[-0.3, 0.0, 0.2], 1, 100.0),
            (&[-0.3, 0.0], 1, 100.0),
            (&[-0.3, 0.0, 0.06, 0.12, 0.4, 0.7], 1, 1.0),
            (&[-0.9, -0.7, -0.5, -0.3], 4, 1.0),
        ];
        for (substeps, speed) in [(Some(4), 60.0), (None, 600.0), (None, 3000.0)] {
            let (mut bodies, mut lanes) = (Vec::new(), Vec::new());
            for shape in [Shape::sphere(0.03), Shape::cuboid([0.03; 3]), Shape::compound(slabs.clone())] {
                for (restitution, (places, shot, mass)) in
                    [0.0, 0.5, 1.0].into_iter().flat_map(|e| rows.map(|row| (e, row)))
                {
                    let row = places.iter().enumerate().map(|(index, &x)| {
                        let body =
                            Body::dynamic(shape.clone()).at([x, 0.0, 0.0]).mass(if index == 0 { mass } else { 1.0 });
                        body.velocity([speed * f32::from(index < shot), 0.0, 0.0])
                    });
                    let wall = Body::fixed(Shape::cuboid([0.01, 20.0, 20.0])).at([1.0, 0.0, 0.0]);
                    let (first, world) = (bodies.len(), lanes.len() as u32);
                    bodies
                        .extend(row.chain([wall]).map(|body| body.restitution(restitution).friction(0.0).world(world)));
                    lanes.push(first..bodies.len());
                }
            }
            let mut settings = weightless();
            settings.substeps = substeps;
            let mut run = Run::new(backend, settings, bodies);
            for _ in 0..4 {
                let states = run.after(1);
                for (lane, pair) in
                    lanes.iter().flat_map(|lane| states[lane.clone()].windows(2).map(move |pair| (lane, pair)))
                {
                    // Bodies that have been knocked out of line may pass each other.
                    let offset = pair[1].position - pair[0].position;
                    assert!(offset.x > 0.0 || offset.y.hypot(offset.z) > 0.02, "{speed} m/s, {lane:?}: {offset}");
                }
            }
        }
    }

    // The second ball is struck and reaches the third within one step, at some of these timings.
    fn a_cut_follows_the_line_of_centres_at_any_timing(backend: &Backend) {
        let r = POOL_BALL;
        for timing in 0..8 {
            let striker = elastic(r, [-0.2 - 0.003 * f64::from(timing), 0.0, 0.0]).velocity([1.5, 0.0, 0.0]);
            let cut = elastic(r, [3f64.sqrt() * r + 0.004, 0.0, r]);
            let velocity = Run::new(backend, weightless(), [striker, elastic(r, [0.0; 3]), cut]).after(15)[2].velocity;
            assert_near(velocity.z.atan2(velocity.x).to_degrees(), 30.0, 0.1);
            assert_near(velocity.length(), 1.5 * 30f32.to_radians().cos(), 0.005);
        }
    }

    fn a_bullet_that_misses_a_dynamic_body_is_not_deflected(backend: &Backend) {
        for target in [Shape::sphere(0.5), Shape::cuboid([0.5; 3]), Shape::capsule(0.2, 0.3)] {
            let shot = Body::dynamic(Shape::sphere(0.05)).at([-10.3, 0.57, 0.0]).velocity([200.0, 0.0, 0.0]);
            let states = Run::new(backend, weightless(), [shot, Body::dynamic(target)]).after(8);
            assert_eq!((states[0].velocity, states[1].velocity), (200.0 * Vec3::X, Vec3::ZERO));
        }
    }

    fn small_balls_bounce_by_default_and_bouncy_stacks_rest(backend: &Backend) {
        for width in [0.01, 0.057, 1.0] {
            let ball = elastic(0.5 * width, [0.0, 2.5 * width, 0.0]).restitution(0.8);
            let cube = |level: i32| {
                let cube = Body::dynamic(Shape::cuboid([0.5 * width as f32; 3])).restitution(1.0);
                cube.at([3.0 * width, width * (f64::from(level) + 0.5), 0.0])
            };
            let mut settings = awake();
            settings.dt = width.sqrt().min(1.0) / 60.0;
            let mut run = Run::new(backend, settings, [bouncy_ground(1.0), ball].into_iter().chain((0..5).map(cube)));
            run.after(45);
            let top = (0..45).map(|_| run.after(1)[1].position.y).fold(0.0, f32::max);
            assert_near(top / width as f32 - 0.5, 2.0 * 0.64, 0.01);
            run.after(400).iter().for_each(|state| assert_at_most(state.velocity.length(), 0.01 * width as f32));
        }
    }

    // The marble takes 4 substeps in flight and 32 at each bounce. The table is a dynamic body that does not fall.
    fn an_elastic_marble_keeps_its_height(backend: &Backend) {
        let table = Body::dynamic(Shape::cuboid([1.0, 0.25, 1.0])).at([5.0, 0.25, 0.0]).restitution(1.0);
        let marbles = [[0.0, 0.205, 0.0], [5.0, 0.705, 0.0]].map(|place| elastic(0.005, place).mass(0.001));
        let mut run = Run::new(backend, awake(), [bouncy_ground(1.0), table].into_iter().chain(marbles));
        run.after(240);
        let tops = (0..30)
            .map(|_| run.after(1))
            .fold([0.0f32; 2], |tops, states| [0, 1].map(|k| tops[k].max(states[2 + k].position.y)));
        assert_near(tops[0], 0.205, 0.002);
        assert_near(tops[1], 0.705, 0.004);
    }

    fn a_sliding_cube_bounces_flat_and_a_ball_leaves_rolling(backend: &Backend) {
        let cube = Body::dynamic(Shape::cuboid([0.4; 3])).at([0.0, 1.4, 0.0]).velocity([6.0, 0.0, 0.0]).friction(0.3);
        let ball = Body::dynamic(Shape::sphere(0.4)).at([0.0, 1.4, 5.0]).velocity([2.0, 0.0, 0.0]).friction(2.0);
        let states = Run::new(backend, awake(), [ground().friction(0.3), cube, ball].map(|body| body.restitution(0.5)))
            .after(35);
        assert_near(states[1].velocity.x, 6.0 - 0.3 * 1.5 * (2.0 * G).sqrt(), 0.01);
        assert_at_most(states[1].angular_velocity.length(), 0.01);
        assert_near(states[2].velocity.x, 2.0 * 5.0 / 7.0, 0.001);
    }

    fn pushes_out_of_overlap_do_not_add_up(backend: &Backend) {
        let row = Vec::from_iter((0..100).map(|index| ball([0.5 * f64::from(index), 0.0, 0.0])));
        let lattice = Vec::from_iter(
            (0..125).map(|index| cube([index % 5, index / 5 % 5, index / 25].map(|k| 0.8 * f64::from(k)))),
        );
        let crowd = Vec::from_iter((0..60).map(|index| cube([0.001 * f64::from(index), 0.0, 0.0]).restitution(0.8)));
        for bodies in [row, lattice, crowd] {
            let (mut run, most) = (Run::new(backend, weightless(), bodies), 2.0 * Settings::default().max_push_speed);
            let fastest = (0..40).flat_map(|_| run.after(1)).map(|state| state.velocity.length()).fold(0.0, f32::max);
            assert_at_most(fastest, most);
            assert_at_most(0.1, fastest);
        }
    }

    fn a_sensor_reports_a_body_that_crosses_it_within_a_step(backend: &Backend) {
        let gates = [
            Shape::cuboid([0.01, 1.0, 1.0]),
            Shape::sphere(0.2),
            Shape::cylinder(0.5, 0.1),
            Shape::mesh(
                [[0.0, -1.0, -1.0], [0.0, 1.0, 0.0], [0.0, -1.0, 1.0], [0.02, 0.0, 0.0]],
                [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
            ),
        ];
        for (gate, bullet) in gates.into_iter().zip([
            Shape::cuboid([0.01; 3]),
            Shape::sphere(0.01),
            Shape::capsule(0.02, 0.01),
            Shape::sphere(0.01),
        ]) {
            let shot = |y: f64| Body::dynamic(bullet.clone()).at([-7.0, y, 0.0]).velocity([300.0, 0.0, 0.0]);
            let mut run = Run::new(backend, weightless(), [Body::fixed(gate).sensor(), shot(0.0), shot(1.05)]);
            assert_eq!(crossings(&mut run, 4), [(2, true), (2, false)]);
        }
    }

    fn a_sensor_follows_the_path_that_a_body_really_takes(backend: &Backend) {
        let gate = |x: f64| Body::fixed(Shape::cuboid([0.01, 1.0, 1.0])).at([x, 0.0, 0.0]).sensor();
        let wall = Body::fixed(Shape::cuboid([0.1, 2.0, 2.0])).restitution(1.0);
        // It bounces back to where it began. The gate behind the wall sees nothing.
        let shot = elastic(0.02, [-1.0, 0.0, 0.0]).velocity([100.0, 0.0, 0.0]);
        let mut run = Run::new(backend, weightless(), [gate(-0.5), gate(0.3), wall, shot]);
        assert_eq!(crossings(&mut run, 3), [(1, true), (1, false)]);

        let blade = Body::kinematic(Shape::cuboid([1.0, 0.01, 0.1])).angular_velocity([0.0, 0.0, 60.0]).sensor();
        let mut run = Run::new(backend, weightless(), [blade, elastic(0.02, [0.7, 0.4, 0.0])]);
        assert_eq!(crossings(&mut run, 2), [(1, true), (1, false)]);
    }
);

/// The links whip about, so they stray from their paths while they lie within each other.
#[test]
fn stopping_stray_bodies_does_not_part_interlocked_links() {
    let sides = [-0.025, 0.025].map(|x| (Shape::capsule(0.06, 0.01), [x, 0.0, 0.0], Quat::IDENTITY));
    let ends = [-0.06, 0.06].map(|y| (Shape::capsule(0.025, 0.01), [0.0, y, 0.0], turn([0.0, 0.0, 1.0], 90.0)));
    let (shape, lean) = (Shape::compound([sides, ends].concat()), turn([0.0, 0.0, 1.0], 30.0));
    for nudge in [0.0, 0.001, 0.002, 0.003, 0.004, 0.005] {
        let link = |place: u8| {
            let body = match place {
                0 => Body::fixed(shape.clone()),
                _ => Body::dynamic(shape.clone()).density(7800.0).velocity([0.0, 0.0, nudge]),
            };
            let rotation = lean * turn([0.0, 1.0, 0.0], 90.0 * f32::from(place));
            body.at((lean * Vec3::new(0.0, -0.1 * f32::from(place), 0.0)).as_dvec3()).rotation(rotation)
        };
        let mut run = Run::new(&Backend::Cpu, Settings::default(), (0..11).map(link));
        for states in (0..180).map(|_| run.after(2)) {
            states[1..].windows(2).for_each(|pair| assert_at_most(pair[0].position.distance(pair[1].position), 0.106));
        }
    }
}
