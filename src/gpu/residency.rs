//! Where a GPU world's state is: on the device, or on the host while its buffers are being laid out afresh.

use std::time::Duration;

use super::buffer_layout::max_bodies;
use super::device::Device;
use super::reservation::Reservation;
use super::step_queue::StepQueue;
use crate::constants::{EVERY_BODY, EditKind, JointEditKind};
use crate::cpu::CpuSimulation;
use crate::layout::{BodyEdit, EditList, Features, State, contacts_need_retuning};
use crate::model::{Error, MAX_BODIES, Result, Settings};
use crate::simulation::{Read, Reply, Results, Simulation, StateEdit};

/// Work that may have to wait for the device.
pub(super) enum Task {
    /// Moves the state to the device, and compiles its kernels.
    Upload,
    /// Moves the state to the host.
    Download,
    /// Lets the steps in flight finish.
    Drain,
    /// Lets the steps in flight finish, and applies the edits since.
    Finish,
    /// Takes in the steps that have finished, and grows the buffers and replays the steps that need it.
    Collect,
    Step,
    Read(u64, Read),
}

pub(super) struct Residency {
    /// `None` once every adapter has failed, from when on the host takes the steps.
    device: Option<Device>,
    /// The step queue has the state while there is one, and otherwise `host` has it.
    pub steps: Option<StepQueue>,
    host: CpuSimulation,
    reservation: Reservation,
    /// Edits that wait for the state to reach the device, since the host would round them differently.
    waiting: EditList,
    /// Whether any of the waiting edits is for every body, and so must not reach a body that is inserted after it.
    is_waiting_for_all: bool,
    /// The replays and the host time so far, once the state has come back from the device.
    earlier_usage: Option<(u32, Duration)>,
}

impl Residency {
    pub fn new(device: Device, state: State, settings: Settings) -> Self {
        Self {
            device: Some(device),
            steps: None,
            host: CpuSimulation::new(state, settings),
            reservation: Reservation::default(),
            waiting: EditList::default(),
            is_waiting_for_all: false,
            earlier_usage: None,
        }
    }

    pub fn device(&self) -> Option<&Device> {
        self.device.as_ref()
    }

    pub fn step_count(&self) -> u64 {
        self.steps.as_ref().map_or(self.host.state.step, StepQueue::step_count)
    }

    pub fn finished_steps(&self) -> u64 {
        self.steps.as_ref().map_or(self.host.state.step, |steps| steps.finished)
    }

    pub fn take_results(&mut self) -> Results {
        self.steps.iter_mut().for_each(|steps| self.host.results.append(&mut steps.results));
        self.host.take()
    }

    /// The task that has to run before this edit can be applied.
    pub fn task_before(&self, edit: &StateEdit) -> Option<Task> {
        let steps = self.steps.as_ref();
        let download = || (steps.is_some() || !self.waiting.is_empty()).then_some(Task::Download);
        let finish = || steps.map_or(!self.waiting.is_empty(), |steps| !steps.is_finished()).then_some(Task::Finish);
        let enable = |features: Features| match steps? {
            steps if !steps.has_buffers_for(features) => Some(Task::Download),
            // Earlier steps must not be replayed with other kernels.
            steps => (!steps.has(features) && !steps.is_drained()).then_some(Task::Drain),
        };
        match edit {
            StateEdit::Insert(_) if self.is_waiting_for_all => Some(Task::Upload),
            StateEdit::Insert(new_body) if !steps?.has_slot(new_body.body.id) => Some(Task::Download),
            StateEdit::Insert(new_body) => enable(Features::of(new_body)),
            &StateEdit::Enable(features) => enable(features),
            // The trees of links are laid out on the host.
            StateEdit::Joint(edit) if edit.changes_topology() => steps.map(|_| Task::Download),
            StateEdit::Body(_) | StateEdit::Joint(_) | StateEdit::Controls(_) | StateEdit::AddShape(..) => None,
            StateEdit::Flush => finish(),
            &StateEdit::Reserve { bodies, new_bodies, features } => {
                let is_new = self.reservation.with(bodies, new_bodies, features) != self.reservation;
                (steps.is_some() && is_new).then_some(Task::Download)
            }
            StateEdit::Settings(new) if steps.is_some() && !contacts_need_retuning(&self.host.settings, new) => {
                finish()
            }
            StateEdit::Settings(_)
            | StateEdit::CompactShapes(_)
            | StateEdit::AddForceSensor(_)
            | StateEdit::AddTriangleSensors(..)
            | StateEdit::Motions(..) => download(),
        }
    }

    /// The edit must have no [task before it](Self::task_before).
    pub fn apply(&mut self, edit: &StateEdit) -> Result<()> {
        self.reserve_for(edit);
        let Some(device) = &self.device else {
            self.host.edit(edit);
            return Ok(());
        };
        let edits = self.steps.as_mut().map_or(&mut self.waiting, |steps| &mut steps.edits);
        match edit {
            StateEdit::Body(edit) => {
                edits.bodies.push(edit.clone());
                self.is_waiting_for_all |= self.steps.is_none() && edit.edit.body == EVERY_BODY;
                return Ok(());
            }
            StateEdit::Joint(edit) => {
                // Controls are left over only from a step that failed, and this edit is later.
                edits.controls.retain(|control| control.joint != edit.joint || edit.kind == JointEditKind::MATCH_ROTOR);
                edits.joints.push(*edit);
                return Ok(());
            }
            StateEdit::Controls(controls) => {
                *edits = std::mem::take(edits).then(EditList { controls: controls.clone(), ..EditList::default() });
                return Ok(());
            }
            _ => {}
        }
        let Some(steps) = &mut self.steps else {
            self.host.edit(edit);
            return Ok(());
        };
        match edit {
            StateEdit::Insert(new_body) => {
                steps.enable(Features::of(new_body))?;
                steps.edits.bodies.push(BodyEdit::inserting(EditKind::PLACE, **new_body));
            }
            &StateEdit::Enable(features) => steps.enable(features)?,
            StateEdit::AddShape(geometry, cells) => {
                device.catch_errors(|| steps.device_state.add_shape(geometry, cells))?
            }
            StateEdit::Settings(settings) => {
                device.catch_errors(|| steps.device_state.retune(settings))?;
                steps.edits.bodies.push(BodyEdit::waking_all());
                self.host.settings = Settings::clone(settings);
            }
            _ => {}
        }
        Ok(())
    }

    fn reserve_for(&mut self, edit: &StateEdit) {
        let reservation = &mut self.reservation;
        match *edit {
            StateEdit::Reserve { bodies, new_bodies, features } => {
                *reservation = reservation.with(bodies, new_bodies, features)
            }
            StateEdit::Joint(edit) => *reservation = reservation.with_joint(edit.joint, edit.flags),
            // A world that has outgrown its slots on the device is likely to grow further.
            StateEdit::Insert(ref new_body)
                if self.steps.is_none() && (self.host.state.step > 0 || self.earlier_usage.is_some()) =>
            {
                let id = new_body.body.id as usize;
                if id >= reservation.bodies {
                    reservation.bodies = (id + id / 4 + 64).min(MAX_BODIES);
                }
            }
            _ => {}
        }
    }

    pub async fn run(&mut self, task: Task) -> Result<()> {
        match task {
            Task::Upload => self.upload().await,
            Task::Download => self.download().await,
            Task::Finish => self.finish().await,
            Task::Drain | Task::Collect => {
                let Some((device, steps)) = self.device.as_ref().zip(self.steps.as_mut()) else { return Ok(()) };
                device.scoped(steps.drive(matches!(task, Task::Drain))).await
            }
            Task::Step => {
                self.upload().await?;
                match self.device.as_ref().zip(self.steps.as_mut()) {
                    Some((device, steps)) => device.scoped(steps.step()).await,
                    None => {
                        self.host.step();
                        Ok(())
                    }
                }
            }
            Task::Read(ticket, read) => {
                let reply = self.read(ticket, read).await;
                let outcome = reply.as_ref().map(drop).map_err(Error::duplicate);
                // The replies that came while this read waited were asked for before it.
                self.steps.iter_mut().for_each(|steps| self.host.results.append(&mut steps.results));
                self.host.results.replies.extend(reply.transpose().map(|reply| (ticket, reply)));
                outcome
            }
        }
    }

    /// Returns `None` if the reply is to come later, from the step queue.
    async fn read(&mut self, ticket: u64, read: Read) -> Result<Option<Reply>> {
        if matches!(
            read,
            Read::Prepare
                | Read::Casts(_)
                | Read::NextCasts(..)
                | Read::ShapeCasts(_)
                | Read::Overlaps(_)
                | Read::StageTimes
                | Read::ExportPoses(..)
        ) {
            self.upload().await?;
        }
        if !matches!(
            read,
            Read::Prepare
                | Read::LatestBodies(_)
                | Read::NextCasts(..)
                | Read::Arrival(_)
                | Read::ExportPoses(..)
                | Read::Usage
        ) {
            self.finish().await?;
        }
        match self.device.as_ref().zip(self.steps.as_mut()) {
            Some((device, steps)) => device.scoped(steps.answer(ticket, read)).await,
            None => Ok(self.host.answer_or_keep(ticket, read)),
        }
    }

    async fn upload(&mut self) -> Result<()> {
        while let Some(device) = self.device.as_ref().filter(|_| self.steps.is_none()) {
            let CpuSimulation { state, settings, .. } = &mut self.host;
            state.pad(self.reservation.bodies.min(max_bodies(device.info.binding_limit) as usize));
            match device.scoped(StepQueue::new(device, state, &self.waiting.joints, settings, self.reservation)).await {
                Ok(mut steps) => {
                    (steps.edits, *state) = (std::mem::take(&mut self.waiting), State::default());
                    (steps.replays, steps.host_time) = self.earlier_usage.unwrap_or_default();
                    (self.steps, self.is_waiting_for_all) = (Some(steps), false);
                }
                Err(error @ Error::Device { .. }) if device.fallbacks.is_some() => self.fall_back(&error).await,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Goes on to the next adapter, or to the CPU. The state is still on the host.
    async fn fall_back(&mut self, error: &Error) {
        let Some(failed) = self.device.take() else { return };
        self.device = Device::first_of(failed.fallbacks.unwrap_or_default()).await;
        let name = self.device.as_ref().map_or("the CPU", |device| &device.info.description);
        log::warn!("{} cannot run this world, so it runs on {name}: {error}", failed.info.description);
        if self.device.is_none() {
            let EditList { bodies, joints, controls } = std::mem::take(&mut self.waiting);
            let edits = bodies.into_iter().map(StateEdit::Body).chain(joints.into_iter().map(StateEdit::Joint));
            edits.chain([StateEdit::Controls(controls)]).for_each(|edit| self.host.edit(&edit));
            self.is_waiting_for_all = false;
        }
    }

    async fn finish(&mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            self.upload().await?;
        }
        let Some((device, steps)) = self.device.as_ref().zip(self.steps.as_mut()) else { return Ok(()) };
        device.scoped(steps.finish()).await
    }

    async fn download(&mut self) -> Result<()> {
        self.finish().await?;
        let Some((device, steps)) = self.device.as_ref().zip(self.steps.as_mut()) else { return Ok(()) };
        self.host.state = device.scoped(steps.state()).await?;
        self.host.results.append(&mut steps.results);
        self.earlier_usage = Some((steps.replays, steps.host_time));
        self.steps = None;
        Ok(())
    }
}
