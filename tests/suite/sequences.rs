//! Seeded random sequences of edits, steps, reads and snapshots. `ROCKFALL_SEEDS=N` runs more of them.

use rockfall::glam::DVec3;
use rockfall::{
    Backend, Blast, Body, BodyHandle, BodyType, Checkpoint, Comparison, Error, Event, JointHandle, Overlap, Ray,
    Settings, Shape, Solver, World,
};

use crate::random_shape::{RandomShape, any_joint};
use crate::support::*;

const TYPES: [BodyType; 3] = [BodyType::Dynamic, BodyType::Kinematic, BodyType::Static];
const ROOM: f32 = 2.5;

/// `kinds` is how many kinds of shape there may be.
fn random_body(random: &mut Random, kinds: usize) -> Body {
    let (size, body_type) = (random.between(0.2, 0.7), TYPES[random.below(12).saturating_sub(9)]);
    let sensor = random.below(12) == 0;
    // As a solid, a mesh takes seconds to prepare.
    let kinds = if body_type == BodyType::Dynamic || sensor { kinds.min(6) } else { kinds };
    let body = Body::new(body_type, RandomShape::any(kinds, size, random).shape);
    let body = body.at(random.vector(ROOM)).rotation(random.rotation()).world((random.below(8) / 7) as u32);
    match random.below(12) {
        _ if sensor => body.sensor(),
        0 => body.ccd().velocity(random.vector(30.0) * f32::from(body_type == BodyType::Dynamic)),
        1..=4 => body.events(0.0),
        5 => body.lock_translation([true, false, false]).lock_rotation([false, true, true]),
        6 => body.layers(2).mask(1),
        7 => body.restitution(0.6),
        _ => body,
    }
}

fn random_settings(random: &mut Random, capacity: u32) -> Settings {
    settings(|settings| {
        settings.solver = if random.below(4) == 0 { Solver::Jacobi } else { Solver::Pgs };
        settings.dt = [0.02, 0.05][random.below(2)];
        settings.sleep = random.below(4) > 0;
        settings.bounds = Some([DVec3::splat(-6.0), DVec3::splat(6.0)]);
        settings.contact_capacity = Some(capacity);
    })
}

struct Sequence {
    world: World,
    random: Random,
    kinds: usize,
    /// Every body that there has been.
    handles: Vec<BodyHandle>,
    removed: Vec<BodyHandle>,
    joints: Vec<JointHandle>,
    events: Vec<Event>,
}

impl Sequence {
    fn new(backend: &Backend, seed: u32, capacity: u32) -> Self {
        let (mut random, kinds) = (Random::new(seed), [2, 7][seed as usize % 2]);
        let mut world = World::with_backend(random_settings(&mut random, capacity), backend.clone()).unwrap();
        let floor = Body::fixed(Shape::plane()).at([0.0, -f64::from(ROOM), 0.0]).restitution(0.5);
        let floor = floor.surface_velocity([0.3 * f32::from(kinds > 2), 0.0, 0.0]);
        let turntable =
            Body::kinematic(Shape::plane()).at([0.0, -2.0, 0.0]).angular_velocity([0.0, 0.3, 0.0]).events(0.0);
        let handles = world
            .insert_all([floor, turntable].into_iter().chain((0..30).map(|_| random_body(&mut random, kinds))))
            .unwrap();
        Self { world, random, kinds, handles, removed: Vec::new(), joints: Vec::new(), events: Vec::new() }
    }

    fn cap_substeps(&mut self) {
        let mut settings = self.world.settings().clone();
        if std::mem::replace(&mut settings.max_substeps, 4) != 4 {
            self.world.set_settings(settings).unwrap();
        }
    }

    fn act(&mut self) {
        let Self { world, random, kinds, handles, .. } = self;
        let body = handles[random.below(handles.len())];
        let (vector, point) = (random.vector(3.0), random.vector(ROOM));
        let was_removed = self.removed.contains(&body);
        let outcome = match random.below(27) {
            0 => {
                self.removed.push(body);
                world.remove(body)
            }
            1 => world.set_pose(body, point, random.rotation()),
            2 => world.set_target(body, point, random.rotation()),
            3 => world.set_type(body, TYPES[random.below(3)]),
            4 => world.set_layers(body, 1 + random.below(3) as u32, 1 + random.below(3) as u32),
            5 => world.set_velocity(body, vector),
            6 => world.set_angular_velocity(body, vector),
            7 => world.set_friction(body, random.between(0.0, 1.0)),
            8 => world.set_restitution(body, random.between(0.0, 1.0)),
            9 => world.apply_impulse_at(body, 100.0 * vector, point),
            10 => world.apply_force_at(body, 3000.0 * vector, point),
            11 => world.replace(body, random_body(random, *kinds)),
            12 => return world.blast(Blast::new(point, 2.0, 3.0)).unwrap(),
            13 if random.below(3) == 0 => {
                let capacity = world.settings().contact_capacity.unwrap();
                return world.set_settings(random_settings(random, capacity)).unwrap();
            }
            13..=15 => {
                return handles
                    .extend(world.insert_all((0..random.below(6)).map(|_| random_body(random, *kinds))).unwrap());
            }
            16 if *kinds > 2 => world.set_surface_velocity(body, vector * random.below(2) as f32),
            17 | 18 => {
                let inserted = world.insert_joint(body, handles[random.below(handles.len())], any_joint(point, random));
                inserted.map(|joint| self.joints.push(joint))
            }
            19 if !self.joints.is_empty() => {
                // Whether a joint that has just broken can be edited depends on whether anything was read.
                world.finish().unwrap();
                let joint = self.joints[random.below(self.joints.len())];
                let outcome = match random.below(2) {
                    0 => world.remove_joints(joint),
                    _ => world.change_joint(joint, |joint| joint.collide(true).break_force(5e3)),
                };
                return assert!(matches!(outcome, Ok(()) | Err(Error::StaleHandle)));
            }
            _ => return (0..1 + random.below(3).pow(3)).for_each(|_| world.step().unwrap()),
        };
        assert!(matches!(outcome, Ok(()) | Err(Error::StaleHandle | Error::Invalid { .. })), "{outcome:?}");
        assert!(!was_removed || matches!(outcome, Err(Error::StaleHandle)));
    }

    /// Does something that must change no result.
    fn meddle(&mut self, backend: &Backend, random: &mut Random) {
        let world = &mut self.world;
        match random.below(30) {
            0 => assert!(world.states().unwrap().iter().all(|(body, _)| !self.removed.contains(body))),
            1 => assert!(world.statistics().unwrap().kinetic_energy.is_finite()),
            2 => _ = world.cast_ray(Ray::new(random.vector(ROOM), random.vector(1.0), 9.0)).unwrap(),
            3 => {
                _ = world
                    .overlaps(&[Overlap::new(
                        RandomShape::any(self.kinds.min(6), 1.0, random).shape,
                        random.vector(ROOM),
                    )])
                    .unwrap()
            }
            4 => _ = world.finish().and_then(|()| world.contacts(world.bodies())).unwrap(),
            5 => world.request_states(world.bodies()).unwrap(),
            6 => assert!(world.poll_states().unwrap().is_none_or(|reading| reading.step <= world.step_count())),
            7 => self.events.extend(world.poll_events().unwrap()),
            8 => world.reserve(random.below(50), &random_body(random, self.kinds)).unwrap(),
            9 => self.world = reloaded(world, backend),
            _ => {}
        }
    }

    fn finish(mut self) -> (u64, Vec<usize>, Vec<String>) {
        let hash = self.world.state_hash().unwrap();
        self.world.remove(self.world.bodies()).unwrap();
        self.world.step().unwrap();
        self.events.extend(self.world.take_events().unwrap());
        assert_eq!(open_pairs(&self.events), 0);
        (hash, self.handles.iter().map(|body| body.index()).collect(), self.events.iter().map(describe_event).collect())
    }
}

on_both!(
    fn reads_snapshots_and_tiny_capacities_change_nothing(backend: &Backend) {
        for seed in seeds(4) {
            let (mut plain, mut meddled) = (Sequence::new(backend, seed, 10_000), Sequence::new(backend, seed, 0));
            let mut whim = Random::new(!seed);
            for _ in 0..300 {
                plain.act();
                meddled.act();
                meddled.meddle(backend, &mut whim);
            }
            let (plain, meddled) = (plain.finish(), meddled.finish());
            plain.2.iter().zip(&meddled.2).for_each(|(one, other)| assert_eq!(one, other, "seed {seed}"));
            assert_eq!(plain, meddled, "seed {seed}");
            assert!(plain.2.len() > 10, "seed {seed} has too few events to tell");
        }
    }
);

/// The largest difference in velocity, in the step from `start`, that the CPU shows against itself too when its last
/// bits are nudged. Every other difference must be within 0.001 m/s.
fn gap_from_rounding(start: &Checkpoint) -> f64 {
    let mut world = World::with_backend(Settings::default(), shared_gpu()).unwrap();
    let mut comparison = Comparison::new(1e-3).unwrap();
    world.restore(start);
    comparison.step(&mut world).unwrap();
    assert!(comparison.passes(), "{:?}", comparison.differences());
    let velocity = comparison.differences().iter().find(|difference| difference.quantity == "velocity (m/s)");
    velocity.unwrap().largest_apart
}

#[test]
fn the_back_ends_take_the_same_edits_the_same_way() {
    // Even seeds have spheres and boxes alone. Other shapes agree only to within GJK's tolerance, which the deep
    // overlaps here would magnify; the library's own tests compare those.
    for seed in seeds(4).map(|seed| 2 * seed) {
        let [mut gpu, mut cpu] = [shared_gpu(), Backend::Cpu].map(|backend| Sequence::new(&backend, seed, 0));
        for round in 0..150 {
            // Each action starts from one state, and takes few substeps, so that rounding has no time to grow.
            cpu.world = reloaded(&mut gpu.world, &Backend::Cpu);
            (cpu.handles, cpu.removed, cpu.joints) = (gpu.handles.clone(), gpu.removed.clone(), gpu.joints.clone());
            let before = gpu.world.step_count();
            let [(on_gpu, _), (on_cpu, start)] = [&mut gpu, &mut cpu].map(|sequence| {
                // Only the CPU's start is kept: a read would hide a fault in how the GPU joins an edit to a step.
                let start_of = |world: &mut World| world.adapter().is_none().then(|| world.checkpoint().unwrap());
                sequence.cap_substeps();
                let mut start = start_of(&mut sequence.world);
                sequence.act();
                sequence.cap_substeps();
                if sequence.world.step_count() == before {
                    start = start_of(&mut sequence.world);
                    sequence.world.step().unwrap();
                }
                (sequence.world.states().unwrap(), start)
            });
            if gpu.world.step_count() == before + 1 {
                assert_eq!(on_gpu.len(), on_cpu.len());
                for ((one, a), (other, b)) in on_gpu.iter().zip(&on_cpu) {
                    let gap = (a.velocity - b.velocity).abs().max_element();
                    let agree = a.position.abs_diff_eq(b.position, 1e-3)
                        && (gap <= 0.02 || f64::from(gap) <= gap_from_rounding(start.as_ref().unwrap()));
                    assert!(
                        one.index() == other.index() && a.asleep == b.asleep && agree,
                        "{seed}, {round}: {a:?} {b:?}"
                    );
                }
            }
        }
    }
}
