//! Steps the CPU reference from the GPU's own state, and measures how far the two differ at each stage.
//!
//! A step has thresholds, such as whether a point is within reach, and across one the last bit can change the outcome.
//! So a large difference is put to a test: the CPU takes the step again, from states whose last bits are nudged. If it
//! then differs from itself in the same place and about as much, rounding explains the difference, which is counted
//! apart.

mod measure;

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::World;
use super::tickets::expect_reply;
use crate::cpu;
use crate::layout::{FatAabb, Params, State, Substepping};
use crate::model::{Error, Result, Settings, check_within, hash};
use crate::simulation::{Read, Reply};
pub use measure::Subject;
use measure::{Gap, Quantity};

/// In m/s. Plain rounding stays below this, so a smaller difference is never counted apart.
const ROUNDING: f32 = 1e-4;
/// Nudged steps are tried until all is explained, or this many have been.
const MAX_TRIALS: u32 = 48;
/// A nudge is a share of the number that it changes: 1, 4 or 16 times the last bit.
const NUDGES: [f32; 3] = [f32::EPSILON, 4.0 * f32::EPSILON, 16.0 * f32::EPSILON];
/// A nudge explains a difference if it makes one of at least this share of it.
const AS_MUCH: f32 = 0.25;

/// How the GPU and the CPU reference differ in one quantity that a stage computes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The stage of the step, such as `narrowphase`. The names may change.
    pub stage: &'static str,
    /// The quantity, with its unit, such as `velocity (m/s)`.
    pub quantity: &'static str,
    /// The largest difference that is not counted apart, or for a discrete quantity the number of such mismatches.
    pub size: f64,
    /// Where that difference is, if there is one.
    pub subject: Option<Subject>,
    /// The step count after the step that had it.
    pub step: u64,
    /// Whether it is past the tolerance. One that is counts as larger than any that is not.
    pub fails: bool,
    /// How many differences were counted apart, because they move no body or rounding explains them.
    pub apart: usize,
    /// The largest of those.
    pub largest_apart: f64,
}

/// Checks a world on a GPU against the CPU reference. Both take each step from the same state, so differences do not
/// build up.
#[derive(Clone, Debug)]
pub struct Comparison {
    tolerance: f32,
    worst: Vec<Difference>,
}

impl Comparison {
    /// A velocity may differ by `tolerance` m/s in one step, and anything else in proportion. 0.001 suits most scenes.
    pub fn new(tolerance: f32) -> Result<Self> {
        check_within("tolerance", tolerance, 0.0..=1e9).map(|()| Self { tolerance, worst: Vec::new() })
    }

    /// [Steps](World::step) the world, which must be on a GPU, and takes the same step on the CPU.
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        world.step_and_compare(self.tolerance).map(|latest| keep_worst(&mut self.worst, latest))
    }

    /// The worst difference in each quantity so far, in the order of the stages.
    pub fn differences(&self) -> &[Difference] {
        &self.worst
    }

    /// Whether every difference so far is within the tolerance.
    pub fn passes(&self) -> bool {
        !self.worst.iter().any(|difference| difference.fails)
    }
}

/// A step on the CPU.
struct Reference {
    state: State,
    /// By id, the substeps that the GPU's awake bodies would have chosen. A divided step has none.
    choices: Vec<Option<Substepping>>,
}

impl World {
    /// Takes one step on the GPU, and the same step from the same state on the CPU. The tolerance is a speed.
    pub(crate) fn step_and_compare(&mut self, tolerance: f32) -> Result<Vec<Difference>> {
        self.prepare()?;
        if self.adapter().is_none() {
            return Err(Error::NoAdapter { problem: "a comparison needs one".into() });
        }
        self.steer_characters()?;
        let (start, settings) = (self.read_state()?, self.settings().clone());
        self.step()?;
        let gpu = lasting(self.read_state()?, &settings);
        let cpu = Reference::step(start.clone(), &gpu, &settings);
        let gpu_bounds = self.read(|world| {
            world.request(Read::SweptBounds, |_, reply| {
                expect_reply!(Reply::SweptBounds(bounds) = reply);
                Ok(bounds)
            })
        })?;

        // A force model's bounds include Verlet skins, which each back end chooses for itself. A divided step
        // leaves only its last.
        let has_bounds = !settings.is_force_model() && !cpu.choices.is_empty();
        let cpu_bounds = if has_bounds { swept_bounds(start.clone(), &Params::new(&settings)) } else { Vec::new() };
        let bounds = Difference::new(measure::of_bounds(&gpu_bounds, &cpu_bounds), Vec::new(), tolerance, gpu.step);
        Ok([bounds].into_iter().chain(cpu.judge(&gpu, &start, &settings, tolerance)).collect())
    }
}

fn swept_bounds(mut state: State, params: &Params) -> Vec<Option<FatAabb>> {
    cpu::follow_in_step(&mut state, params.dt);
    cpu::find_drive_margins(&mut state, params);
    cpu::broadphase::swept_bounds(&state, params)
}

fn lasting(state: State, settings: &Settings) -> State {
    State { contacts: state.lasting_contacts(settings.is_force_model()).copied().collect(), ..state }
}

fn choices_of(state: &State) -> Vec<Option<Substepping>> {
    state.bodies.iter().map(|body| body.is_awake().then(|| body.substepping())).collect()
}

impl Reference {
    /// Two devices can round to different counts of substeps. So the choice is compared by itself, and the CPU then
    /// takes the GPU's. A divided step leaves only its last choices, so there each keeps its own.
    fn step(mut state: State, gpu: &State, settings: &Settings) -> Self {
        let mut choices = Vec::new();
        cpu::step_with(&mut state, settings, |state| {
            let is_divided = cpu::is_step_divided(state);
            for (own, theirs) in state.bodies.iter_mut().zip(&gpu.bodies).filter(|_| !is_divided) {
                choices.push(theirs.is_awake().then(|| own.substepping()));
                if theirs.is_awake() {
                    own.set_substepping(theirs.substepping());
                }
            }
        });
        let mut state = lasting(state, settings);
        if settings.is_force_model() {
            measure::name_seams_alike(&mut state, gpu);
        }
        Self { state, choices }
    }

    /// Both it and `gpu` came from `start`.
    fn judge(&self, gpu: &State, start: &State, settings: &Settings, tolerance: f32) -> Vec<Difference> {
        let mut quantities =
            Vec::from_iter(self.differences_from(gpu, &choices_of(gpu)).into_iter().map(|own| (own, Vec::new())));
        let is_suspect = |gap: &Gap| gap.speed > tolerance.max(ROUNDING);
        for trial in 0..MAX_TRIALS {
            if !quantities.iter().any(|(quantity, _)| quantity.gaps.iter().any(is_suspect)) {
                break;
            }
            let nudged = Self::step(nudged(start, trial), gpu, settings);
            for ((quantity, apart), own) in
                quantities.iter_mut().zip(self.differences_from(&nudged.state, &nudged.choices))
            {
                let mut spread = HashMap::new();
                for Gap { subject, size, .. } in own.gaps {
                    spread.entry(subject).and_modify(|most: &mut f32| *most = most.max(size)).or_insert(size);
                }
                let is_explained = |gap: &Gap| spread.get(&gap.subject).is_some_and(|&size| size >= AS_MUCH * gap.size);
                apart.extend(quantity.gaps.extract_if(.., |gap| is_suspect(gap) && is_explained(gap)));
            }
        }
        quantities.into_iter().map(|(quantity, apart)| Difference::new(quantity, apart, tolerance, gpu.step)).collect()
    }

    fn differences_from(&self, other: &State, choices: &[Option<Substepping>]) -> Vec<Quantity> {
        let contacts =
            measure::of_contacts(other, &self.state).into_iter().chain([measure::of_choices(choices, &self.choices)]);
        contacts.chain(measure::of_bodies(other, &self.state)).chain(measure::of_joints(other, &self.state)).collect()
    }
}

/// The awake bodies' poses and velocities change by about as much as rounding changes them within a step.
fn nudged(start: &State, trial: u32) -> State {
    let (mut state, share) = (start.clone(), NUDGES[trial as usize % NUDGES.len()]);
    for (body, solver_body) in state.bodies.iter_mut().zip(&mut state.solver_bodies).filter(|(body, _)| body.is_awake())
    {
        let [place, turn, velocity, angular_velocity] = [0, 1, 2, 3].map(|part| {
            let bits = hash(hash(4 * trial + part).wrapping_add(body.id));
            share * (Vec3::from([0, 10, 20].map(|shift| (bits >> shift & 1023) as f32)) / 512.0 - 1.0)
        });
        body.move_to(body.centre().moved((place * body.radius).as_dvec3()));
        body.rotation = (Quat::from_vec4(turn.extend(1.0)) * body.rotation).normalize();
        solver_body.velocity += velocity * solver_body.velocity.length();
        solver_body.angular_velocity += angular_velocity * solver_body.angular_velocity.length();
        body.obey_locks(solver_body);
    }
    // A prescribed motion takes its velocities from its phase, which is a whole word for a cycle.
    for (term, index) in state.motions.values_mut().flatten().zip(0..) {
        let change = hash(hash(trial).wrapping_add(index)).cast_signed() as f32 * share;
        term.phase = term.phase.wrapping_add_signed(change as i32);
    }
    state
}

impl Difference {
    fn new(mut quantity: Quantity, mut apart: Vec<Gap>, tolerance: f32, step: u64) -> Self {
        apart.extend(quantity.gaps.extract_if(.., |gap| quantity.is_discrete && gap.speed == 0.0));
        let Quantity { stage, name, is_discrete, gaps } = quantity;
        let fails = |gap: &Gap| gap.speed > tolerance;
        let worst =
            gaps.iter().max_by(|one, other| fails(one).cmp(&fails(other)).then(one.size.total_cmp(&other.size)));
        Self {
            stage,
            quantity: name,
            size: if is_discrete { gaps.len() as f64 } else { worst.map_or(0.0, |gap| gap.size.into()) },
            subject: worst.map(|gap| gap.subject),
            step,
            fails: worst.is_some_and(fails),
            apart: apart.len(),
            largest_apart: if is_discrete { 0.0 } else { apart.iter().map(|gap| gap.size).fold(0.0, f32::max).into() },
        }
    }
}

/// Keeps the worse of each quantity, and adds up those that were counted apart.
pub(crate) fn keep_worst(worst: &mut Vec<Difference>, latest: Vec<Difference>) {
    if worst.is_empty() {
        *worst = latest;
        return;
    }
    for (worst, latest) in worst.iter_mut().zip(latest) {
        let (apart, largest_apart) = (worst.apart + latest.apart, worst.largest_apart.max(latest.largest_apart));
        let is_worse = latest.fails.cmp(&worst.fails).then(latest.size.total_cmp(&worst.size)).is_gt();
        *worst = Difference { apart, largest_apart, ..if is_worse { latest } else { *worst } };
    }
}

/// How `gpu`, which came from `start`, differs from each nudged step of the CPU. Only what moves no body is counted
/// apart.
#[cfg(test)]
pub(crate) fn differences_from_nudged_steps(
    start: &State,
    gpu: State,
    settings: &Settings,
) -> impl Iterator<Item = Vec<Difference>> {
    let gpu = lasting(gpu, settings);
    (0..MAX_TRIALS).map(move |trial| {
        let quantities =
            Reference::step(nudged(start, trial), &gpu, settings).differences_from(&gpu, &choices_of(&gpu));
        quantities.into_iter().map(|quantity| Difference::new(quantity, Vec::new(), 0.0, gpu.step)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Scene};

    #[test]
    fn a_back_end_with_a_fault_fails_in_a_tumbling_pile() {
        let mut playback = Scene::built_in("pile", Some(60)).unwrap().start(Backend::Cpu).unwrap();
        (0..40).for_each(|_| playback.step().unwrap());
        let (settings, start) = (playback.world().settings().clone(), playback.world().read_state().unwrap());
        let failures = |fault: fn(&mut State)| {
            let mut faulty = start.clone();
            fault(&mut faulty);
            cpu::step(&mut faulty, &settings);
            let differences =
                Reference::step(start.clone(), &faulty, &settings).judge(&faulty, &start, &settings, 1e-3);
            Vec::from_iter(
                differences.iter().filter(|difference| difference.fails).map(|difference| difference.quantity),
            )
        };
        assert!(failures(|_| ()).is_empty());
        assert!(
            failures(|state| state.bodies.iter_mut().for_each(|body| body.gravity_scale *= 0.98))
                .contains(&"velocity (m/s)")
        );
        assert!(failures(|state| state.bodies[10].mask = 0).contains(&"contacts that one lacks"));
    }
}
