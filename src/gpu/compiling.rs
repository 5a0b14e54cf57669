//! Compiles kernels on other threads, so that a poll does not have to wait for them.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::commands::Command;
use super::device::Device;
use super::kernels::Variant;
use super::waiting::{until, yield_now};

/// With more threads than this, the slowest kernel alone would set the time.
const MAX_THREADS: usize = 8;

/// The kernels that some commands need and the device does not have, in the order of their first use.
pub(super) struct Compilation {
    shared: Arc<Shared>,
    threads: Vec<thread::JoinHandle<()>>,
}

struct Shared {
    device: Device,
    jobs: Vec<Job>,
    next_job: AtomicUsize,
}

struct Job {
    /// The index of the first command that needs the kernel.
    command: usize,
    kernel: &'static str,
    variant: Variant,
    done: OnceLock<()>,
}

impl Shared {
    /// Returns false if no job was left.
    fn compile_next(&self) -> bool {
        let Some(job) = self.jobs.get(self.next_job.fetch_add(1, Ordering::Relaxed)) else { return false };
        let device = &self.device;
        // The device keeps a failure, for the caller to find.
        let compile =
            || device.catch_errors(|| Ok(device.kernels.get(job.kernel).pipeline(&device.device, job.variant)));
        if catch_unwind(AssertUnwindSafe(compile)).is_err() {
            device.fail(format!("the kernel `{}` could not be compiled", job.kernel));
        }
        device.compilation_counts[0].fetch_add(1, Ordering::Relaxed);
        _ = job.done.set(());
        true
    }
}

impl Compilation {
    /// Returns `None` if every kernel is compiled already.
    pub fn start(device: &Device, commands: &[Command]) -> Option<Self> {
        let mut seen = HashSet::new();
        let job = |(command, own): (usize, &Command)| {
            let (kernel, variant) = own.as_dispatch().map(|dispatch| (dispatch.kernel, dispatch.variant))?;
            let is_new = !device.kernels.is_compiled(kernel, variant) && seen.insert((kernel, variant));
            is_new.then(|| Job { command, kernel, variant, done: OnceLock::new() })
        };
        let jobs = Some(Vec::from_iter(commands.iter().enumerate().filter_map(job))).filter(|jobs| !jobs.is_empty())?;
        device.compilation_counts[1].fetch_add(jobs.len(), Ordering::Relaxed);
        let shared = Arc::new(Shared { device: device.clone(), jobs, next_job: AtomicUsize::new(0) });
        let threads = (0..thread_count(device).min(shared.jobs.len())).filter_map(|_| spawn(&shared)).collect();
        Some(Self { shared, threads })
    }

    /// The index of the first command that needs each kernel.
    pub fn first_uses(&self) -> Vec<usize> {
        self.shared.jobs.iter().map(|job| job.command).collect()
    }

    /// Pending until this kernel of the list is compiled. With no threads, each poll compiles one.
    pub async fn compiled(&self, job: usize) {
        let (shared, done) = (Arc::clone(&self.shared), &self.shared.jobs[job].done);
        while self.threads.is_empty() && done.get().is_none() {
            shared.compile_next();
            yield_now().await;
        }
        let wait = move || {
            shared.jobs[job].done.wait();
            Ok(())
        };
        until(|| done.get().is_some(), wait).await
    }
}

/// A thread that outlived its world could still be in the driver when the program ends.
impl Drop for Compilation {
    fn drop(&mut self) {
        let jobs = self.shared.jobs.len();
        let dropped = jobs.saturating_sub(self.shared.next_job.fetch_max(jobs, Ordering::Relaxed));
        self.shared.device.compilation_counts[1].fetch_sub(dropped, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Device {
    /// Pending until every kernel of these commands is compiled.
    pub(super) async fn compile(&self, commands: &[Command]) {
        if let Some(compilation) = Compilation::start(self, commands) {
            for job in 0..compilation.shared.jobs.len() {
                compilation.compiled(job).await;
            }
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn spawn(shared: &Arc<Shared>) -> Option<thread::JoinHandle<()>> {
    let shared = Arc::clone(shared);
    // naga recurses, so it gets the stack that a main thread has.
    let builder = thread::Builder::new().name("compiler".into()).stack_size(8 << 20);
    builder.spawn(move || while shared.compile_next() {}).ok()
}

#[cfg(target_family = "wasm")]
fn spawn(_: &Arc<Shared>) -> Option<thread::JoinHandle<()>> {
    None
}

/// One core is left to the driver: Linux can crowd a software driver's threads onto one core for the whole run if they
/// find the others busy at the start.
fn thread_count(device: &Device) -> usize {
    // OpenGL has one context, and wgpu panics in a thread that waits a few seconds for it.
    if device.device.adapter_info().backend == wgpu::Backend::Gl {
        return 0;
    }
    thread::available_parallelism().map_or(1, |cores| cores.get() - 1).clamp(1, MAX_THREADS)
}
