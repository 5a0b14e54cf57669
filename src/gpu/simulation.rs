//! The GPU back end: a queue of edits, steps and reads, and the one task in progress that the first of them needs.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};

use super::device::Device;
use super::residency::{Residency, Task};
use super::waiting::poll_once;
use crate::cpu::CpuSimulation;
use crate::layout::State;
use crate::model::{Error, Result, Settings};
use crate::simulation::{DeviceInfo, Progress, Read, Results, Simulation, StateEdit};

enum Operation {
    Edit(StateEdit),
    Step,
    Read(u64, Read),
}

/// A task owns the state for as long as it runs, and returns it with its result.
type Outcome = (Box<Residency>, Result<()>);
#[cfg(not(target_family = "wasm"))]
type Running = Pin<Box<dyn Future<Output = Outcome> + Send>>;
#[cfg(target_family = "wasm")]
type Running = Pin<Box<dyn Future<Output = Outcome>>>;

pub(crate) struct GpuSimulation {
    queue: VecDeque<Operation>,
    /// How many of the queue's operations are steps.
    queued_steps: u64,
    /// The state, while no task has it. Exactly one of this and `running` is set.
    idle: Option<Box<Residency>>,
    /// The task in progress. The mutex is never locked. It only keeps a world `Sync`.
    running: Option<Mutex<Running>>,
    /// This and the rest are copied from the state after each task, so that they can be read during the next.
    device: Option<Device>,
    step_count: u64,
    finished_steps: u64,
    results: Results,
}

impl GpuSimulation {
    pub fn new(device: Device, state: State, settings: Settings) -> Self {
        Self {
            queue: VecDeque::new(),
            queued_steps: 0,
            running: None,
            device: Some(device.clone()),
            step_count: state.step,
            finished_steps: state.step,
            results: Results::default(),
            idle: Some(Box::new(Residency::new(device, state, settings))),
        }
    }

    /// Applies the edits at the head of the queue, and returns the task that the first other operation needs.
    fn next_task(&mut self, residency: &mut Residency) -> Result<Option<Task>> {
        while let Some(Operation::Edit(edit)) = self.queue.front() {
            if let Some(task) = residency.task_before(edit) {
                return Ok(Some(task));
            }
            residency.apply(edit)?;
            self.queue.pop_front();
        }
        Ok(match self.queue.pop_front() {
            Some(Operation::Step) => {
                self.queued_steps -= 1;
                Some(Task::Step)
            }
            Some(Operation::Read(ticket, read)) => Some(Task::Read(ticket, read)),
            _ => None,
        })
    }

    fn start(&mut self, mut residency: Box<Residency>, task: Task) {
        self.running = Some(Mutex::new(Box::pin(async move {
            let outcome = residency.run(task).await;
            (residency, outcome)
        })));
    }

    fn end_task(&mut self, mut residency: Box<Residency>) {
        self.results.append(&mut residency.take_results());
        self.step_count = residency.step_count() + self.queued_steps;
        self.finished_steps = residency.finished_steps();
        if self.device.as_ref().map(|device| device.info.id) != residency.device().map(|device| device.info.id) {
            self.device = residency.device().cloned();
        }
        (self.idle, self.running) = (Some(residency), None);
    }

    /// Follows an error. The edits stay, since the world has already given out their handles.
    fn drop_steps_and_reads(&mut self, error: &Error) {
        self.step_count -= std::mem::take(&mut self.queued_steps);
        self.queue.retain(|operation| {
            if let Operation::Read(ticket, _) = operation {
                self.results.replies.push_back((*ticket, Err(error.duplicate())));
            }
            matches!(operation, Operation::Edit(_))
        });
    }

    fn advance(&mut self) -> Result<Progress> {
        // Each task takes in what has come back, so a poll with nothing else to do runs one that does only that.
        let mut fallback = self.running.is_none().then_some(Task::Collect);
        loop {
            if let Some(running) = &mut self.running {
                let (residency, outcome) =
                    match poll_once(running.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut()) {
                        Ok(outcome) => outcome,
                        Err(blocker) => return Ok(Progress::Waiting(blocker)),
                    };
                self.end_task(residency);
                outcome?;
            }
            let Some(mut residency) = self.idle.take() else { return Ok(Progress::Ready) };
            match self.next_task(&mut residency).map(|task| task.or(fallback.take())) {
                Ok(Some(task)) => self.start(residency, task),
                done => {
                    self.idle = Some(residency);
                    return done.map(|_| Progress::Ready);
                }
            }
        }
    }

    #[cfg(test)]
    pub fn step_queue(&mut self) -> Option<&mut super::StepQueue> {
        self.idle.as_mut()?.steps.as_mut()
    }
}

impl Simulation for GpuSimulation {
    fn apply(&mut self, edit: StateEdit) -> Result<()> {
        match &mut self.idle {
            Some(residency) if self.queue.is_empty() && residency.task_before(&edit).is_none() => {
                return residency.apply(&edit);
            }
            _ => self.queue.push_back(Operation::Edit(edit)),
        }
        Ok(())
    }

    fn step(&mut self) {
        self.queue.push_back(Operation::Step);
        self.queued_steps += 1;
        self.step_count += 1;
    }

    fn request(&mut self, ticket: u64, read: Read) {
        self.queue.push_back(Operation::Read(ticket, read));
    }

    fn poll(&mut self) -> Result<Progress> {
        // This runs the callbacks that tasks wait for. The device keeps a failure, for the task to find.
        self.device.iter().for_each(|device| _ = device.poll(wgpu::PollType::Poll));
        self.advance().inspect_err(|error| self.drop_steps_and_reads(error))
    }

    fn take(&mut self) -> Results {
        std::mem::take(&mut self.results)
    }

    fn step_count(&self) -> u64 {
        self.step_count
    }

    fn finished_steps(&self) -> u64 {
        self.finished_steps
    }

    fn restarted(&self, state: State, settings: Settings) -> Box<dyn Simulation> {
        match &self.device {
            Some(device) => Box::new(Self::new(device.clone(), state, settings)),
            None => Box::new(CpuSimulation::new(state, settings)),
        }
    }

    fn device(&self) -> Option<&DeviceInfo> {
        self.device.as_ref().map(|device| &device.info)
    }

    fn check(&self) -> Result<()> {
        // A device that fails before it has the state may yet give way to another.
        let steps = self.idle.as_ref().and_then(|residency| residency.steps.as_ref());
        steps.map_or(Ok(()), |steps| steps.device_state.device.check())
    }
}
