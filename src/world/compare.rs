//! Steps the CPU twin from the GPU's own state, and measures how far the two differ at each stage.

use glam::Vec3;

use super::World;
use crate::cpu;
use crate::layout::{Contact, Params, Region, State};
use crate::model::{Error, Result};

/// What has the largest difference. Numbers are ids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Body(u32),
    Pair(u32, u32),
    Joint(u32),
}

/// One quantity that a stage computes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub stage: &'static str,
    pub quantity: &'static str,
    /// The largest difference, or for a discrete quantity the number of mismatches.
    pub size: f64,
    pub subject: Option<Subject>,
    pub step: u64,
}

struct Report {
    step: u64,
    differences: Vec<Difference>,
}

impl Report {
    fn largest(&mut self, stage: &'static str, quantity: &'static str, sizes: impl Iterator<Item = (Subject, f32)>) {
        // A NaN must count as the largest, whatever its sign.
        let worst = sizes.map(|(subject, size)| (subject, size.abs())).max_by(|a, b| a.1.total_cmp(&b.1));
        let worst = worst.filter(|(_, size)| *size != 0.0);
        let (size, subject) = (worst.map_or(0.0, |(_, size)| size.into()), worst.map(|(subject, _)| subject));
        self.differences.push(Difference { stage, quantity, size, subject, step: self.step });
    }

    fn mismatches(&mut self, stage: &'static str, quantity: &'static str, subjects: impl Iterator<Item = Subject>) {
        let subjects: Vec<Subject> = subjects.collect();
        let (size, subject) = (subjects.len() as f64, subjects.first().copied());
        self.differences.push(Difference { stage, quantity, size, subject, step: self.step });
    }
}

impl World {
    /// Takes one step on the GPU, and the same step from the same state on the CPU.
    pub(crate) fn step_and_compare(&mut self) -> Result<Vec<Difference>> {
        self.prepare()?;
        self.finish()?;
        let mut cpu = self.engine.state()?.into_owned();
        let cpu_bounds = cpu::broadphase::swept_bounds(&cpu, &Params::new(self.settings()));
        self.step()?;
        self.finish()?;
        let mut gpu = self.engine.state()?.into_owned();
        // Two devices can round to different counts. So the choice is compared by itself, and the CPU then takes the
        // GPU's. A divided step leaves only its last choices and bounds, so there each keeps its own.
        let (mut other_choices, mut is_divided) = (Vec::new(), false);
        cpu::step_with(&mut cpu, self.settings(), |cpu| {
            is_divided = cpu::is_step_divided(cpu);
            let both = cpu.bodies.iter_mut().zip(&gpu.bodies);
            for (own, theirs) in both.filter(|(_, theirs)| theirs.is_awake() && !is_divided) {
                other_choices.extend((own.substepping() != theirs.substepping()).then_some(Subject::Body(own.id)));
                own.set_substepping(theirs.substepping());
            }
        });
        let is_force_model = self.settings().is_force_model();
        for state in [&mut gpu, &mut cpu] {
            state.contacts = state.lasting_contacts(is_force_model).copied().collect();
        }
        let gpu_bounds = self
            .simulation()
            .ok_or_else(|| Error::NoAdapter { problem: "a comparison needs one".into() })?
            .swept_bounds()?;

        let mut report = Report { step: gpu.step, differences: Vec::new() };
        // A force model's bounds include leashes, which each back end chooses for itself.
        if is_force_model {
            name_seams_alike(&mut cpu, &gpu);
        } else {
            compare_bounds(&mut report, &gpu_bounds, if is_divided { &[] } else { &cpu_bounds });
        }
        compare_contacts(&mut report, &gpu, &cpu);
        report.mismatches("islands", "choices of substeps", other_choices.into_iter());
        compare_bodies(&mut report, &gpu, &cpu);
        compare_joints(&mut report, &gpu, &cpu);
        Ok(report.differences)
    }
}

fn compare_bounds(report: &mut Report, gpu: &[Region], cpu: &[Option<Region>]) {
    let gap = |a: &Region, b: &Region| (a.low - b.low).abs().max((a.high - b.high).abs()).max_element();
    let gaps = (0..).zip(gpu.iter().zip(cpu)).filter_map(|(id, (a, b))| Some((Subject::Body(id), gap(a, b.as_ref()?))));
    report.largest("bounds", "corner (m)", gaps);
}

fn counterpart<'a>(contact: &Contact, other: &'a State) -> Option<&'a Contact> {
    other.contacts.binary_search_by_key(&contact.key(), Contact::key).ok().map(|index| &other.contacts[index])
}

/// Rounding decides which of the triangles that share an edge holds a sphere's one contact there.
fn name_seams_alike(cpu: &mut State, gpu: &State) {
    let mut unmatched = Vec::from_iter(gpu.contacts.iter().filter(|contact| counterpart(contact, cpu).is_none()));
    for contact in cpu.contacts.iter_mut().filter(|contact| counterpart(contact, gpu).is_none()) {
        let is_alike = |other: &&Contact| {
            (other.bodies(), other.parts[0], other.count) == (contact.bodies(), contact.parts[0], 1)
                && other.normal.distance(contact.normal) < crate::SNAP_ANGLE
        };
        if let Some(place) = unmatched.iter().position(is_alike) {
            contact.parts = unmatched.swap_remove(place).parts;
        }
    }
    cpu.contacts.sort_by_key(Contact::key);
}

fn compare_contacts(report: &mut Report, gpu: &State, cpu: &State) {
    let subject = |contact: &Contact| Subject::Pair(contact.a, contact.b);
    let lone = [(gpu, cpu), (cpu, gpu)]
        .into_iter()
        .flat_map(|(one, other)| one.contacts.iter().filter(move |contact| counterpart(contact, other).is_none()));
    report.mismatches("broadphase", "pairs that one lacks", lone.map(subject));

    let both = || gpu.contacts.iter().filter_map(|contact| Some((contact, counterpart(contact, cpu)?)));
    report.mismatches(
        "narrowphase",
        "point counts",
        both().filter(|(a, b)| a.count != b.count).map(|(a, _)| subject(a)),
    );
    let alike = || both().filter(|(a, b)| a.count == b.count && a.count > 0);
    let points = || alike().flat_map(|(a, b)| a.points().iter().zip(b.points()).map(move |(p, q)| (subject(a), p, q)));
    report.largest("narrowphase", "normal", alike().map(|(a, b)| (subject(a), a.normal.distance(b.normal))));
    report.largest("narrowphase", "point (m)", points().map(|(pair, p, q)| (pair, p.anchor.distance(q.anchor))));
    report.largest("narrowphase", "separation (m)", points().map(|(pair, p, q)| (pair, p.separation - q.separation)));
    report.mismatches(
        "events",
        "pairs in contact",
        both().filter(|(a, b)| a.report != b.report).map(|(a, _)| subject(a)),
    );
    report.mismatches("colouring", "colours", both().filter(|(a, b)| a.colour != b.colour).map(|(a, _)| subject(a)));
}

fn compare_bodies(report: &mut Report, gpu: &State, cpu: &State) {
    let bodies = || gpu.bodies.iter().zip(&cpu.bodies).map(|(a, b)| (Subject::Body(a.id), a, b));
    let movers = || (0..).zip(gpu.movers.iter().zip(&cpu.movers)).map(|(id, (a, b))| (Subject::Body(id), a, b));
    report.mismatches(
        "islands",
        "asleep or awake",
        bodies().filter(|(_, a, b)| a.flags != b.flags).map(|(body, ..)| body),
    );
    report.largest("solve", "velocity (m/s)", movers().map(|(body, a, b)| (body, a.velocity.distance(b.velocity))));
    report.largest("solve", "spin (rad/s)", movers().map(|(body, a, b)| (body, a.spin.distance(b.spin))));
    report.largest("integration", "position (m)", bodies().map(|(body, a, b)| (body, a.offset_to(b).length())));
    let angle = |turn: glam::Quat| 2.0 * Vec3::length(turn.xyz());
    let turns = bodies().map(|(body, a, b)| (body, angle(a.rotation * b.rotation.conjugate())));
    report.largest("integration", "rotation (rad)", turns);
}

fn compare_joints(report: &mut Report, gpu: &State, cpu: &State) {
    let joints = || (0..).zip(gpu.joints.iter().zip(&cpu.joints)).map(|(id, (a, b))| (Subject::Joint(id), a, b));
    let differing = joints().filter(|(_, a, b)| a.status != b.status);
    report.mismatches("joints", "holding or broken", differing.map(|(joint, ..)| joint));
    report.largest("joints", "angle or travel", joints().map(|(joint, a, b)| (joint, a.position - b.position)));
}

/// Keeps the worse of each quantity.
pub(crate) fn keep_worst(worst: &mut Vec<Difference>, latest: Vec<Difference>) {
    if worst.is_empty() {
        *worst = latest;
        return;
    }
    for (worst, latest) in worst.iter_mut().zip(latest) {
        if latest.size.total_cmp(&worst.size).is_gt() {
            *worst = latest;
        }
    }
}
