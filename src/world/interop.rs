//! Running a world on your own wgpu device, and drawing it with your own pipeline.
//!
//! This is the only module that names wgpu's types. Use the [`wgpu`] that it re-exports, or the same major version.
//! `examples/own_renderer` is a whole program.

use glam::DVec3;
pub use wgpu;

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::gpu::{self, Device};
pub use crate::layout::PoseMeasure;
use crate::layout::{Pose, Position};
use crate::model::{Error, MAX_DISTANCE, Result, check_vector};
use crate::simulation::{Read, Reply};

const USAGE: wgpu::BufferUsages =
    wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::VERTEX).union(wgpu::BufferUsages::COPY_SRC);

/// The adapters of an instance that can run the solver, the best first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    gpu::adapters::list(instance)
}

/// Picks an adapter as [`Backend::Adapter`](crate::Backend::Adapter) does, or with `None` the first.
pub fn choose_adapter(adapters: Vec<wgpu::Adapter>, wanted: Option<&str>) -> Result<wgpu::Adapter> {
    gpu::adapters::choose(adapters, wanted)
}

/// An adapter's name and driver, as in [`Backend::adapters`](crate::Backend::adapters).
pub fn describe_adapter(adapter: &wgpu::Adapter) -> String {
    gpu::adapters::describe(adapter)
}

/// A device and its queue, for [`Backend::Shared`](crate::Backend::Shared).
///
/// WebGPU's default limits and no features are enough; with `MEMORY_DECORATION_COHERENT`, large islands take fewer
/// dispatches. Its error handlers stay yours, and Rockfall's own errors do not reach them.
///
/// Make one and clone it: a world and a pose buffer know that they share a device by
/// sharing this, and worlds that share it compile each kernel once.
#[derive(Clone)]
pub struct SharedDevice(pub(crate) Device);

impl SharedDevice {
    /// Fails if the device's limits are too low for the solver.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Device::shared(device, queue).map(Self)
    }

    /// Opens a device with the limits and the features that suit the solver best. Its errors do not panic: they come
    /// from [`check`](Self::check), and from the worlds on it.
    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        Device::open(adapter).map(Self)
    }

    /// [`open`](Self::open), for a browser.
    pub async fn open_async(adapter: wgpu::Adapter) -> Result<Self> {
        Device::request(adapter).await.map(Self)
    }

    /// How many kernels have been compiled, and how many its worlds have asked for so far, for a progress bar.
    pub fn compilation_progress(&self) -> [usize; 2] {
        self.0.compilation_counts.each_ref().map(|count| count.load(std::sync::atomic::Ordering::Relaxed))
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// Returns the device's first failure, if it has had one. Nothing on it can be trusted after that.
    pub fn check(&self) -> Result<()> {
        self.0.check()
    }

    /// Waits for all that has been submitted, and reads a buffer with the usage `COPY_SRC` and a size that is a
    /// multiple of 4.
    pub fn read_buffer(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
        if !buffer.usage().contains(wgpu::BufferUsages::COPY_SRC) || !buffer.size().is_multiple_of(4) {
            return Err(Error::invalid("buffer", "needs the usage `COPY_SRC`, and a size that is a multiple of 4"));
        }
        gpu::block_on(self.0.scoped(self.0.read(buffer, 0..buffer.size() as usize)))
    }

    /// Measures the bytes that a kernel that only copies reads and writes in a second. No stage can be faster.
    pub fn copy_bandwidth(&self) -> Result<f64> {
        gpu::copy_bandwidth(&self.0)
    }
}

impl PartialEq for SharedDevice {
    fn eq(&self, other: &Self) -> bool {
        self.0.info.id == other.0.info.id
    }
}

impl Eq for SharedDevice {}

impl std::fmt::Debug for SharedDevice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("SharedDevice").field(&self.0.info.description).finish()
    }
}

/// Every body's pose, in a buffer to bind as storage or as instance data.
///
/// It is indexed by [`BodyHandle::index`](crate::BodyHandle::index), and each entry is 64 bytes:
///
/// ```wgsl
/// struct Pose {
///     position: vec3f,           // from the origin, which is the world's unless you set it
///     flags: u32,                // 1: alive, 2: asleep. Draw nothing that is not alive
///     rotation: vec4f,           // x, y, z, w
///     previous_position: vec3f,  // one step earlier
///     measure: f32,              // what `set_measure` asks for, and by default 0
///     previous_rotation: vec4f,
/// }
/// ```
///
/// The previous rotation is the step's mean turn undone, which is exact unless the axis of spin moved within the step.
#[derive(Debug)]
pub struct PoseBuffer {
    device: SharedDevice,
    buffer: wgpu::Buffer,
    origin: wgpu::Buffer,
    origin_metres: DVec3,
    measure: PoseMeasure,
    count: u32,
    generation: u64,
}

impl PoseBuffer {
    /// An empty buffer on this device.
    pub fn new(device: &SharedDevice) -> Self {
        Self {
            buffer: device.0.buffer("poses", size_of::<Pose>() as u64, USAGE),
            origin: device.0.buffer("pose origin", size_of::<Position>() as u64, wgpu::BufferUsages::UNIFORM),
            device: device.clone(),
            origin_metres: DVec3::ZERO,
            measure: PoseMeasure::Nothing,
            count: 0,
            generation: 0,
        }
    }

    /// Measures positions from this point, from the next update on. Near the camera, it keeps a far-off scene steady.
    pub fn set_origin(&mut self, origin: impl Into<DVec3>) -> Result<()> {
        let origin = origin.into();
        check_vector("origin", origin, 4.0 * MAX_DISTANCE)?;
        self.origin_metres = origin;
        self.device.0.with_error_scope(|| {
            self.device.0.write(&self.origin, 0, &[Position::new(origin)]);
            Ok(())
        })
    }

    /// Chooses what updates put in each entry's `measure`.
    pub fn set_measure(&mut self, measure: PoseMeasure) {
        self.measure = measure;
    }

    /// Sets the [measure](Self::set_measure) to the largest contact force, or to nothing.
    pub fn set_forces(&mut self, forces: bool) {
        self.set_measure(if forces { PoseMeasure::Force } else { PoseMeasure::Nothing });
    }

    /// Brings the buffer up to the world's last step, for whatever is submitted to the queue from now on.
    ///
    /// For a world on the same device this is one dispatch. It waits only in a force model, or while a stream of fast
    /// bodies is landing. Edits since the last step show once the world has been read or [finished](World::finish). Any
    /// other world, on the CPU for example, is copied over.
    pub fn update(&mut self, world: &mut World) -> Result<()> {
        self.device.clone().0.with_error_scope(|| {
            let ticket = self.request_update(world)?;
            world.wait(ticket)
        })
    }

    /// [`update`](Self::update), without waiting. The buffer is up to date for whatever is submitted after the answer
    /// has arrived, which in most steps is at once.
    pub fn request_update(&mut self, world: &mut World) -> Result<Ticket<()>> {
        let (device, count) = (self.device.0.clone(), world.handles.entries().len());
        if (count * size_of::<Pose>()) as u64 > self.buffer.size() {
            self.buffer = device.allocate("poses", ((count + count / 4) * size_of::<Pose>()) as u64, USAGE)?;
            self.generation += 1;
        }
        self.count = count as u32;
        let buffer = self.buffer.clone();
        if world.engine.simulation.device().is_some_and(|own| own.id == device.info.id) {
            return world.request(Read::ExportPoses([buffer, self.origin.clone()], self.measure), |_, _| Ok(()));
        }
        world.request(Read::Poses(self.origin_metres, self.measure), move |_, reply| {
            expect_reply!(Reply::Poses(poses) = reply);
            device.catch_errors(|| {
                device.write(&buffer, 0, &poses[..count]);
                Ok(())
            })
        })
    }

    /// The buffer, with the usages `STORAGE`, `VERTEX` and `COPY_SRC`. An update may replace it with a larger one.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Changes whenever the buffer is replaced. Bind groups made before then are out of date.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The number of entries in use, alive or not: the instances to draw.
    pub fn count(&self) -> u32 {
        self.count
    }
}
