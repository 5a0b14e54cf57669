//! A character on each kind of ground. The courses are numbered worlds of one run, which the tests share.

use std::collections::HashMap;
use std::sync::OnceLock;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Body, BodyState, Character, Shape, World};

use crate::support::*;

/// From the centre of the capsule down to the feet.
pub const STANDING: f32 = 1.075;
const SECONDS: f32 = 3.0;

pub fn person(feet: [f32; 3], walk: impl Into<Vec3>) -> Body {
    let mut character = Character::default();
    character.walk = walk.into();
    Body::dynamic(Shape::capsule(0.425, 0.3)).at(Vec3::from(feet) + STANDING * Vec3::Y).mass(80.0).character(character)
}

fn hill(x: f32, z: f32) -> f32 {
    0.4 * (0.9 * x).sin() * (0.7 * z).cos() + 0.5
}

pub fn hills() -> Body {
    let line = || (-30..=30).map(|index| 0.5 * index as f32);
    let rows = Vec::from_iter(line().map(|z| Vec::from_iter(line().map(|x| hill(x, z)))));
    Body::fixed(Shape::height_field(&rows, [0.5; 2]).unwrap())
}

pub fn belt() -> Body {
    ground().surface_velocity([0.0, 0.0, 1.5])
}

/// It begins at this x.
fn step(x: f32, height: f32) -> Body {
    Body::fixed(Shape::cuboid([50.0, 0.5 * height, 90.0])).at(Vec3::new(x + 50.0, 0.5 * height, 0.0))
}

/// It rises from x = 2.
fn slope(degrees: f32) -> Body {
    Body::fixed(Shape::plane()).at([2.0, 0.0, 0.0]).rotation(turn([0.0, 0.0, 1.0], degrees))
}

fn deck() -> Body {
    Body::kinematic(Shape::cuboid([4.0, 0.5, 4.0])).at([0.0, -0.5, 0.0])
}

/// Each course starts with its character. The second body is the one that a test may watch.
fn courses(walk: Vec3) -> Vec<(&'static str, Vec<Body>)> {
    let (walker, stander) = (|| person([0.0; 3], walk), |feet| person(feet, Vec3::ZERO));
    let crate_of = |mass| Body::dynamic(Shape::cuboid([0.4, 0.4, 0.9])).at([1.0, 0.4, 0.0]).mass(mass);
    let stairs = || (0..8).map(|index| step(2.0 + 0.28 * index as f32, 0.18 * (index + 1) as f32)).chain([ground()]);
    let scales = Body::dynamic(Shape::cuboid([1.0, 0.1, 1.0])).at([0.0, 0.1, 0.0]).mass(20.0);
    vec![
        ("flat", vec![walker(), ground()]),
        ("low step", vec![walker(), step(2.0, 0.3), ground()]),
        ("high step", vec![walker(), step(2.0, 0.6), ground()]),
        ("upstairs", [walker()].into_iter().chain(stairs()).collect()),
        ("downstairs", [person([5.0, 1.44, 0.0], -walk)].into_iter().chain(stairs()).collect()),
        ("gentle slope", vec![walker(), slope(40.0), ground()]),
        ("steep slope", vec![walker(), slope(60.0), ground()]),
        ("on a gentle slope", vec![stander([2.0, 0.0, 0.0]), slope(40.0)]),
        ("on a steep slope", vec![person([2.0, 0.0, 0.0], walk), slope(60.0)]),
        ("turntable", vec![stander([2.0, 0.0, 0.0]), deck().angular_velocity([0.0, 1.0, 0.0])]),
        ("lift", vec![stander([0.0; 3]), deck()]),
        ("conveyor", vec![stander([0.0; 3]), belt()]),
        ("light crate", vec![person([0.0; 3], Vec3::X), crate_of(20.0), ground()]),
        ("heavy crate", vec![person([0.0; 3], Vec3::X), crate_of(150.0), ground()]),
        ("scales", vec![stander([0.0, 0.2, 0.0]), scales, ground()]),
        ("jump", vec![stander([0.0; 3]), ground()]),
        ("jump on a platform", vec![stander([0.0; 3]), deck().velocity([2.0, 0.0, 0.0])]),
        ("fall", vec![stander([0.0, 5.0, 0.0]), ground()]),
        ("throw", vec![stander([0.0; 3]), ground()]),
        ("hills", vec![person([0.0, 0.5, 0.0], walk.clamp_length_max(4.5)), hills()]),
    ]
}

#[derive(Clone, Copy)]
struct Sample {
    time: f32,
    feet: Vec3,
    velocity: Vec3,
    is_grounded: bool,
    other: BodyState,
}

struct Trial {
    walk: Vec3,
    tracks: HashMap<&'static str, Vec<Sample>>,
    /// The force of the floor on the scales, at the end.
    load: f32,
}

impl Trial {
    fn run(backend: &Backend, rate: f32, walk: Vec3) -> Self {
        let mut world = World::with_backend(settings(|own| own.dt = f64::from(rate).recip()), backend.clone()).unwrap();
        let mut handles = HashMap::new();
        for (number, (name, bodies)) in (0..).zip(courses(walk)) {
            let bodies = world.insert_all(bodies.into_iter().map(|body| body.world(number))).unwrap();
            handles.insert(name, [bodies[0], bodies[1]]);
        }
        let mut tracks = HashMap::<_, Vec<_>>::new();
        for count in 1..=(SECONDS * rate) as u32 {
            let time = count as f32 / rate;
            // The second jump is asked for in the air.
            if [1.0, 1.3].map(|time| (time * rate) as u32).contains(&count) {
                world.jump([handles["jump"][0], handles["jump on a platform"][0]]).unwrap();
            }
            if count == rate as u32 {
                world.apply_impulse(handles["throw"][0], [0.0, 80.0 * 6.0, 0.0]).unwrap();
            }
            let lifted = DVec3::Y * f64::from(0.5 - (2.0 * time).cos());
            world.set_target(handles["lift"][1], lifted, Quat::IDENTITY).unwrap();
            world.step().unwrap();
            let states = world.states().unwrap();
            for (&name, &[own, other]) in &handles {
                let (BodyState { position, velocity, .. }, other) = (states[own.index()].1, states[other.index()].1);
                let (feet, is_grounded) = (position - STANDING * Vec3::Y, world.ground(own).unwrap().is_some());
                tracks.entry(name).or_default().push(Sample { time, feet, velocity, is_grounded, other });
            }
        }
        let load = world.contacts(handles["scales"][1]).unwrap().iter().map(|point| point.normal_force).sum();
        Self { walk, tracks, load }
    }

    fn end(&self, course: &str) -> Sample {
        *self.tracks[course].last().unwrap()
    }

    /// The largest value from this time on.
    fn most(&self, course: &str, from: f32, value: impl Fn(&Sample) -> f32) -> f32 {
        largest(self.tracks[course].iter().filter(|sample| sample.time >= from).map(value))
    }

    fn stays_grounded(&self, course: &str) -> bool {
        self.tracks[course].iter().all(|sample| sample.is_grounded || sample.time < 0.3)
    }
}

/// A walk at the default step. The CPU also takes other steps, speeds and angles of approach.
fn trials(backend: &Backend) -> &'static [Trial] {
    static TRIALS: [OnceLock<Vec<Trial>>; 2] = [OnceLock::new(), OnceLock::new()];
    let is_cpu = matches!(backend, Backend::Cpu);
    let ways = [(60.0, 3.0, 0.0), (60.0, 7.0, 25.0), (30.0, 2.0, -35.0), (144.0, 4.0, 50.0)];
    let run = |&(rate, speed, degrees)| Trial::run(backend, rate, turn([0.0, 1.0, 0.0], degrees) * Vec3::X * speed);
    TRIALS[usize::from(is_cpu)].get_or_init(|| ways[..if is_cpu { ways.len() } else { 1 }].iter().map(run).collect())
}

on_both!(
    fn it_climbs_low_steps_without_slowing(backend: &Backend) {
        for trial in trials(backend) {
            let flat = trial.end("flat");
            assert_at_most(flat.velocity.distance(trial.walk).max(flat.feet.y.abs()), 1e-3);
            for (course, height) in [("low step", 0.3), ("upstairs", 1.44)] {
                assert_at_most(trial.end(course).feet.distance(flat.feet.with_y(height)), 0.02);
                assert_at_most(trial.most(course, 0.0, |it| it.feet.y), height + 0.05);
            }
            assert_near(trial.end("downstairs").feet.y, 0.0, 1e-3);
            assert!(["low step", "upstairs", "downstairs"].iter().all(|course| trial.stays_grounded(course)));
        }
    }

    fn a_high_step_stops_it_and_it_slides_along(backend: &Backend) {
        for trial in trials(backend) {
            let end = trial.end("high step");
            assert_near(end.feet.x, 1.7, 0.02);
            assert_near(end.velocity.z, trial.walk.z, 0.02);
            assert_at_most(trial.most("high step", 0.0, |it| it.feet.y), 0.15);
        }
    }

    fn it_climbs_a_gentle_slope_and_stands_still_on_it(backend: &Backend) {
        for trial in trials(backend) {
            let end = trial.end("gentle slope");
            assert_near(end.feet.x, trial.end("flat").feet.x, 0.02);
            assert_near(end.feet.y, (end.feet.x - 2.0) * 40_f32.to_radians().tan(), 0.01);
            assert!(trial.stays_grounded("gentle slope"));
            assert_at_most(trial.most("on a gentle slope", 1.0, |it| it.feet.distance(2.0 * Vec3::X)), 1e-3);
        }
    }

    fn a_steep_slope_stops_it_and_does_not_hold_it(backend: &Backend) {
        for trial in trials(backend) {
            assert_at_most(trial.most("steep slope", 2.0, |it| it.feet.y.max(it.feet.x - 2.0)), 0.1);
            assert!(trial.end("on a steep slope").feet.y < -10.0 && !trial.end("on a steep slope").is_grounded);
        }
    }

    fn it_rides_a_turntable_a_lift_and_a_conveyor(backend: &Backend) {
        for trial in trials(backend) {
            let place = |it: &Sample| it.other.rotation.conjugate() * (it.feet - it.other.position);
            let last = place(&trial.end("turntable"));
            assert_at_most(trial.most("turntable", 1.0, |it| place(it).distance(last)), 0.005);
            assert_near(last.with_y(0.0).length(), 2.0, 0.1);
            assert_at_most(trial.most("lift", 1.0, |it| place(it).distance(0.5 * Vec3::Y)), 0.1);
            assert_at_most(trial.end("conveyor").velocity.distance(1.5 * Vec3::Z), 1e-3);
            assert!(trial.stays_grounded("turntable") && trial.stays_grounded("lift"));
        }
    }

    // Friction holds the crates with 98 N and 736 N, and the character pushes with 500 N.
    fn it_pushes_a_light_crate_and_loads_what_it_stands_on(backend: &Backend) {
        for trial in trials(backend) {
            assert_near(trial.end("light crate").other.velocity.x, 1.0, 0.2);
            assert_at_most(trial.most("heavy crate", 1.0, |it| it.other.velocity.length()), 1e-3);
            assert_at_most(trial.end("heavy crate").other.position.x, 1.15);
            assert_near(trial.load, 100.0 * G, 5.0);
        }
    }

    fn it_jumps_from_the_ground_alone_and_lands_without_bouncing(backend: &Backend) {
        for trial in trials(backend) {
            for (course, speed) in [("jump", 5.0), ("jump on a platform", 5.0), ("throw", 6.0)] {
                assert_near(trial.most(course, 0.0, |it| it.feet.y), speed * speed / (2.0 * G), 0.1);
            }
            for course in ["jump", "jump on a platform", "throw", "fall"] {
                assert_near(trial.end(course).feet.y, 0.0, 1e-3);
            }
            assert_at_most(trial.most("fall", 1.1, |it| it.feet.y), 0.01);
            let place = |it: &Sample| it.feet.x - it.other.position.x;
            let last = place(&trial.end("jump on a platform"));
            assert_at_most(trial.most("jump on a platform", 0.9, |it| (place(it) - last).abs()), 0.01);
        }
    }

    fn it_follows_a_height_field(backend: &Backend) {
        for trial in trials(backend) {
            assert_at_most(trial.most("hills", 0.5, |it| (it.feet.y - hill(it.feet.x, it.feet.z)).abs()), 0.06);
            assert_at_most(trial.end("hills").velocity.with_y(0.0).distance(trial.walk.clamp_length_max(4.5)), 1e-3);
            assert!(trial.stays_grounded("hills"));
        }
    }
);

#[test]
fn the_back_ends_walk_alike() {
    let [cpu, gpu] = [Backend::Cpu, shared_gpu()].map(|backend| &trials(&backend)[0].tracks);
    for (course, track) in cpu {
        let gap = largest(track.iter().zip(&gpu[course]).map(|(one, other)| one.feet.distance(other.feet)));
        assert!(gap < 5e-3, "{course}: {gap} m apart");
    }
}
