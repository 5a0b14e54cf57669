//! An open device, whose faults become errors.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::Poll;

use bytemuck::Pod;

use super::adapters::{choose, describe, describe_info, list, new_instance};
use super::kernels::{COHERENCE, Kernels};
use super::waiting::{block_on, poll_once, until};
use crate::model::{Error, Result};
use crate::simulation::DeviceInfo;

/// The most work in one submission. Its unit is one thread of an ordinary kernel, which we take to cost an integrated
/// card 50 ns. That makes 0.4 s, and a desktop resets a card that is busy with one submission for 2 s.
pub(super) const MAX_WORK: u64 = 1 << 23;

#[derive(Clone)]
pub(crate) struct Device {
    pub info: DeviceInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// `MAX_WORK`, unless a test has lowered it.
    pub(super) max_work: u64,
    pub(super) kernels: Arc<Kernels>,
    /// If the device was chosen automatically, the adapters to try before the CPU should it fail to compile.
    pub fallbacks: Option<Vec<wgpu::Adapter>>,
    /// The kernels that are ready, and those that have been asked for, since the device was opened.
    pub compilation_counts: Arc<[AtomicUsize; 2]>,
    /// The first failure. Nothing on the device can be trusted after it.
    fault: Arc<OnceLock<String>>,
    /// Error scopes that have been closed and have not yet answered. Only a browser takes time over that.
    pending_scopes: Arc<Mutex<Vec<ScopeResult>>>,
}

/// The first error of some scopes.
#[cfg(not(target_family = "wasm"))]
type ScopeResult = Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>;
#[cfg(target_family = "wasm")]
type ScopeResult = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

static DEVICE_IDS: AtomicU64 = AtomicU64::new(0);

impl Device {
    pub fn find(wanted: Option<&str>) -> Result<Self> {
        Self::open(choose(list(&new_instance()), wanted)?)
    }

    /// Opens the first of these adapters that can be opened. The rest are its fallbacks.
    pub async fn first_of(mut adapters: Vec<wgpu::Adapter>) -> Option<Self> {
        while !adapters.is_empty() {
            match Self::request(adapters.remove(0)).await {
                Ok(device) => return Some(Self { fallbacks: Some(adapters), ..device }),
                Err(error) => log::warn!("{error}"),
            }
        }
        None
    }

    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        block_on(Self::request(adapter))
    }

    pub async fn request(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("rockfall"),
            required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | COHERENCE),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| Error::NoAdapter {
            problem: format!("{} cannot be opened: {error}", describe(&adapter)),
        })?;
        let opened = Self::shared(&device, &queue)?;
        let (on_error, on_loss) = (Arc::clone(&opened.fault), Arc::clone(&opened.fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("the device was lost: {message}")));
        Ok(opened)
    }

    /// Wraps somebody else's device, whose error handlers are left alone.
    pub fn shared(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let limits = device.limits();
        if limits.max_storage_buffers_per_shader_stage < 8 || limits.max_compute_workgroups_per_dimension < 65_535 {
            let need = "8 storage buffers in a compute shader, as wgpu::Limits::default() has";
            return Err(Error::NoAdapter {
                problem: format!("the device's limits are too low: the solver needs {need}"),
            });
        }
        Ok(Self {
            info: DeviceInfo {
                id: DEVICE_IDS.fetch_add(1, Ordering::Relaxed),
                description: describe_info(&device.adapter_info()).into(),
                binding_limit: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 30),
            },
            device: device.clone(),
            queue: queue.clone(),
            kernels: Arc::new(Kernels::new(device)),
            max_work: MAX_WORK,
            fallbacks: None,
            compilation_counts: Arc::default(),
            fault: Arc::default(),
            pending_scopes: Arc::default(),
        })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Device { problem: fault.clone() }))
    }

    /// Marks the device as failed. Returns the first failure, which may be an earlier one.
    pub fn fail(&self, problem: impl Into<String>) -> Error {
        Error::Device { problem: self.fault.get_or_init(|| problem.into()).clone() }
    }

    /// Only a device that has been lost or destroyed fails to wait or to map a buffer.
    pub fn lost(&self, symptom: impl std::fmt::Display) -> Error {
        self.fail(format!("the device was lost: {symptom}"))
    }

    /// Runs the work in error scopes, to keep wgpu's errors from the device's own handler, which may be somebody else's
    /// and by default panics. The work is dropped as soon as the device has failed.
    pub async fn scoped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.check()?;
        let outcome = match self.until_error(work).await {
            Ok(outcome) => outcome,
            Err(error) => {
                // Whatever is made on a lost device is invalid, and using it is only a symptom. A read shows whether
                // the device was lost.
                let test_read =
                    async { self.read::<u32>(&self.buffer("loss check", 4, wgpu::BufferUsages::COPY_SRC), 0..1).await };
                let mut test_read = pin!(test_read);
                poll_fn(|context| match self.check() {
                    Ok(()) => self.catching(|| test_read.as_mut().poll(context)).0.map(drop),
                    Err(_) => Poll::Ready(()),
                })
                .await;
                Err(self.fail(error))
            }
        };
        self.check().and(outcome)
    }

    /// Scopes belong to a thread, so each poll of the work has its own.
    async fn until_error<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Result<T>, String> {
        let mut work = pin!(work);
        poll_fn(|context| match self.check().map(|()| self.catching(|| work.as_mut().poll(context))) {
            Ok((_, Some(error))) => Poll::Ready(Err(error.to_string())),
            Ok((poll, None)) => poll.map(Ok),
            Err(fault) => Poll::Ready(Ok(Err(fault))),
        })
        .await
    }

    /// [`scoped`](Self::scoped), for a caller that may block.
    pub fn with_error_scope<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        block_on(self.scoped(async { work() }))
    }

    /// [`scoped`](Self::scoped), for work that never waits.
    pub fn catch_errors<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        match self.catching(work) {
            (_, Some(error)) => Err(self.fail(error.to_string())),
            (outcome, None) => self.check().and(outcome),
        }
    }

    /// An error that is not known at once becomes the device's failure in a later [`poll`](Self::poll).
    fn catching<T>(&self, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes =
            Scopes(Vec::from([Internal, Validation, OutOfMemory].map(|kind| self.device.push_error_scope(kind))));
        let (outcome, mut scope_result) = (work(), scopes.close());
        let error = poll_once(scope_result.as_mut()).unwrap_or_else(|_| {
            self.pending_scopes.lock().unwrap_or_else(PoisonError::into_inner).push(scope_result);
            None
        });
        (outcome, error)
    }

    /// Creates a buffer whose size depends on the world. A refusal leaves the device as it was.
    pub fn allocate(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        match self.catching(|| self.buffer(label, size, usage)) {
            (buffer, None) => Ok(buffer),
            (_, Some(_)) => {
                Err(Error::Limit { problem: format!("it has no memory for {:.1} MB of {label}", size as f64 / 1e6) })
            }
        }
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The resources take bindings 0, 1, 2 and so on.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        self.queue.write_buffer(buffer, offset as u64, bytemuck::cast_slice(values));
    }

    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        // wgpu panics if the driver reports a loss while it waits.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(how)));
        polled.map_err(|_| self.lost("its driver gave up"))?.map_err(|_| self.lost("it takes no more work"))?;
        self.pending_scopes.lock().unwrap_or_else(PoisonError::into_inner).retain_mut(|scope_result| {
            poll_once(scope_result.as_mut()).map(|error| error.map(|error| self.fail(error.to_string()))).is_err()
        });
        self.check()
    }

    /// Pending until a callback of this submission has set the flag.
    pub(super) async fn until_set(&self, flag: &AtomicBool, submission: wgpu::SubmissionIndex) {
        // Another thread that polls the same device may be the one to run the callback.
        let is_set = || flag.load(Ordering::Acquire);
        if !is_set() {
            let (device, how) =
                (self.clone(), wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
            // A task that has just fallen back to this device is the only one that knows to poll it. The device keeps
            // a failure, for the task to find.
            let poll_and_check = || {
                _ = self.poll(wgpu::PollType::Poll);
                is_set()
            };
            until(|| is_set() || poll_and_check(), move || Ok(_ = device.poll(how.clone()))).await;
        }
    }

    /// Pending until the device has done all that was submitted or written so far.
    pub(super) async fn queue_done(&self) {
        let (submission, done) = (self.queue.submit([]), Arc::new(AtomicBool::new(false)));
        let flag = Arc::clone(&done);
        self.queue.on_submitted_work_done(move || set_by_callback(&flag));
        self.until_set(&done, submission).await;
    }
}

pub(super) fn set_by_callback(flag: &AtomicBool) {
    flag.store(true, Ordering::Release);
    crate::event_loop::note_callback();
}

/// Open error scopes, which have to be popped in reverse, in a panic too.
struct Scopes(Vec<wgpu::ErrorScopeGuard>);

impl Scopes {
    fn close(mut self) -> ScopeResult {
        let scope_results = Vec::from_iter(std::iter::from_fn(|| self.0.pop()).map(wgpu::ErrorScopeGuard::pop));
        Box::pin(async {
            for scope_result in scope_results {
                if let Some(error) = scope_result.await {
                    return Some(error);
                }
            }
            None
        })
    }
}

impl Drop for Scopes {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}
