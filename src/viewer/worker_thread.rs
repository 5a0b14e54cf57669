//! Runs the worker beside the window: on a thread of its own, or in a page as a task.

#[cfg(target_family = "wasm")]
pub(super) use as_task::Worker;
#[cfg(not(target_family = "wasm"))]
pub(super) use on_thread::Worker;

#[cfg(not(target_family = "wasm"))]
mod on_thread {
    use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
    use std::thread::JoinHandle;
    use std::time::Duration;

    use rockfall::{Error, Result};

    use crate::viewer::device::Device;
    use crate::viewer::worker::{Job, Report, WorkerState};

    pub(in crate::viewer) struct Worker {
        jobs: Option<Sender<Job>>,
        reports: Receiver<Report>,
        thread: Option<JoinHandle<()>>,
        pub busy: bool,
    }

    impl Worker {
        pub fn start(device: Device) -> Result<Self> {
            let ((jobs, queue), (outbox, reports)) = (channel(), channel());
            let work = move || {
                let mut state = WorkerState::new(device);
                queue.into_iter().map_while(|job| outbox.send(pollster::block_on(state.work(job))).ok()).for_each(drop);
            };
            let thread = std::thread::Builder::new().name("simulation".into()).spawn(work).map_err(Error::window)?;
            Ok(Self { jobs: Some(jobs), reports, thread: Some(thread), busy: false })
        }

        pub fn send(&mut self, job: Job) {
            self.busy = self.jobs.as_ref().is_some_and(|jobs| jobs.send(job).is_ok());
        }

        pub fn receive(&mut self, timeout: Duration) -> Result<Option<Report>> {
            match self.reports.recv_timeout(if self.busy { timeout } else { Duration::ZERO }) {
                Ok(report) => {
                    self.busy = false;
                    Ok(Some(report))
                }
                Err(RecvTimeoutError::Timeout) => Ok(None),
                Err(RecvTimeoutError::Disconnected) => Err(Error::window("the simulation's thread has stopped")),
            }
        }

        /// Waits for any job that is under way, and forgets its result.
        pub fn drop_report(&mut self) {
            _ = self.receive(Duration::MAX);
        }
    }

    /// A driver may crash if the process ends while a thread is using it.
    impl Drop for Worker {
        fn drop(&mut self) {
            self.jobs = None;
            _ = self.thread.take().map(JoinHandle::join);
        }
    }
}

#[cfg(target_family = "wasm")]
mod as_task {
    use std::cell::Cell;
    use std::rc::Rc;
    use std::time::Duration;

    use rockfall::Result;

    use crate::viewer::device::Device;
    use crate::viewer::worker::{Job, Report, WorkerState};

    pub(in crate::viewer) struct Worker {
        /// The task has the state while it works, and hands it back with its report.
        state: Option<WorkerState>,
        done: Rc<Cell<Option<(WorkerState, Report)>>>,
        pub busy: bool,
    }

    impl Worker {
        pub fn start(device: Device) -> Result<Self> {
            Ok(Self { state: Some(WorkerState::new(device)), done: Rc::default(), busy: false })
        }

        pub fn send(&mut self, job: Job) {
            let (Some(mut state), done) = (self.state.take(), Rc::clone(&self.done)) else { return };
            self.busy = true;
            wasm_bindgen_futures::spawn_local(async move {
                let report = state.work(job).await;
                done.set(Some((state, report)));
            });
        }

        pub fn receive(&mut self, _: Duration) -> Result<Option<Report>> {
            let Some((state, report)) = self.done.take() else { return Ok(None) };
            (self.state, self.busy) = (Some(state), false);
            Ok(Some(report))
        }

        /// A page never moves to another device, so it has no report to drop.
        pub fn drop_report(&mut self) {}
    }
}
