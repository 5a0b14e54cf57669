//! [`World`]: one interface over both back ends.

mod backend;
pub(crate) mod compare;
mod handles;

use glam::Vec3;

pub use backend::Backend;
use backend::Engine;
use handles::Handles;

use crate::gpu::{Device, Simulation};
use crate::layout::{self, Edit, Partial};
use crate::model::{
    Body, BodyHandle, BodyState, BodyType, Error, MAX_SPEED, Result, Settings, Statistics, check_vector,
};
use crate::{IMPULSE, REMOVE, SET_VELOCITY};

/// Bodies, and the solver that moves them.
///
/// On a GPU, [`step`](Self::step) returns without waiting for its result, and the methods that read wait for every
/// step so far. That is why they take `&mut self`, and why an error from one step may surface in a later call.
pub struct World {
    settings: Settings,
    handles: Handles,
    engine: Engine,
}

impl World {
    /// An empty world on the best GPU, or on the CPU if there is no adapter.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_backend(settings, Backend::Auto)
    }

    /// An empty world on the given back end.
    pub fn with_backend(settings: Settings, backend: Backend) -> Result<Self> {
        Self::on_device(settings, backend.open()?)
    }

    /// `None` is the CPU.
    pub(crate) fn on_device(settings: Settings, device: Option<Device>) -> Result<Self> {
        settings.validate()?;
        Ok(Self { settings, handles: Handles::default(), engine: Engine::new(device)? })
    }

    /// The settings that the world was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The GPU adapter's name and driver, or `None` on the CPU.
    pub fn adapter(&self) -> Option<String> {
        self.engine.adapter()
    }

    /// The number of steps taken.
    pub fn step_count(&self) -> u64 {
        self.engine.step_count()
    }

    /// Adds a body. After the first step on a GPU this moves the whole world to the host and back, once for any
    /// number of bodies inserted between two steps.
    pub fn insert(&mut self, body: Body) -> Result<BodyHandle> {
        body.validate()?;
        let state = self.engine.on_host()?;
        let (mut record, mover) = layout::Body::new(&body);
        let handle = self.handles.insert(body.body_type, record.inverse_mass, state.step)?;
        record.id = handle.id;
        state.place(record, mover);
        self.engine.new_scenery |= body.body_type != BodyType::Dynamic;
        Ok(handle)
    }

    /// Removes a body, and wakes whatever rested on it.
    pub fn remove(&mut self, body: BodyHandle) -> Result<()> {
        self.handles.remove(body, self.engine.step_count())?;
        self.edit(body, REMOVE, Vec3::ZERO);
        Ok(())
    }

    /// Gives a dynamic body an impulse at its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, body: BodyHandle, impulse: impl Into<Vec3>) -> Result<()> {
        let (impulse, entry) = (impulse.into(), self.handles.get(body)?);
        check_impulse(entry.body_type, entry.inverse_mass, impulse)?;
        self.edit(body, IMPULSE, impulse);
        Ok(())
    }

    /// Sets the velocity of a dynamic or kinematic body.
    pub fn set_velocity(&mut self, body: BodyHandle, velocity: impl Into<Vec3>) -> Result<()> {
        let velocity = velocity.into();
        check_velocity(self.handles.get(body)?.body_type, velocity)?;
        self.edit(body, SET_VELOCITY, velocity);
        Ok(())
    }

    fn edit(&mut self, body: BodyHandle, kind: u32, value: Vec3) {
        self.engine.edit(Edit { value, kind, body: body.id, ..Edit::default() });
    }

    /// Uploads the bodies and compiles the kernels that they need, which the next step would otherwise do.
    pub fn prepare(&mut self) -> Result<()> {
        self.engine.prepare(&self.settings)
    }

    /// Advances the world by [`Settings::dt`].
    pub fn step(&mut self) -> Result<()> {
        self.engine.step(&self.settings)
    }

    /// Waits until the device has finished every step.
    pub fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }

    /// Reads one body.
    pub fn state(&mut self, body: BodyHandle) -> Result<BodyState> {
        self.handles.get(body)?;
        let (record, mover) = self.engine.body(body.id)?;
        record.state(&mover)
    }

    /// Reads every body, in the order of insertion, except that a new body may take the place of a removed one.
    pub fn states(&mut self) -> Result<Vec<(BodyHandle, BodyState)>> {
        let (bodies, movers) = self.engine.bodies()?;
        let live =
            bodies.iter().zip(&*movers).filter_map(|(body, mover)| Some((self.handles.of_id(body.id)?, body, mover)));
        live.map(|(handle, body, mover)| Ok((handle, body.state(mover)?))).collect()
    }

    /// Measures the last step.
    pub fn statistics(&mut self) -> Result<Statistics> {
        Ok(Partial::total(&self.engine.measure(&self.settings)?, self.settings.dt, |id| self.handles.of_id(id)))
    }

    /// A hash of every body's pose and velocities. Equal hashes mean that two runs agree bit for bit.
    pub fn state_hash(&mut self) -> Result<u64> {
        let (bodies, movers) = self.engine.bodies()?;
        let live = bodies.iter().zip(&*movers).filter(|(body, _)| self.handles.of_id(body.id).is_some());
        // FNV-1a, a word at a time.
        let words = live.flat_map(|(body, mover)| body.state_words(mover));
        Ok(words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)))
    }

    /// `None` on the CPU, and on a GPU until the world is prepared.
    pub(crate) fn simulation(&mut self) -> Option<&mut Simulation> {
        self.engine.simulation()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("adapter", &self.adapter()).field("step_count", &self.step_count()).finish_non_exhaustive()
    }
}

pub(crate) fn check_impulse(body_type: BodyType, inverse_mass: f32, impulse: Vec3) -> Result<()> {
    if body_type != BodyType::Dynamic {
        return Err(Error::invalid("body", "only a dynamic body can take an impulse"));
    }
    check_vector("impulse (divided by the mass)", impulse * inverse_mass, MAX_SPEED)
}

pub(crate) fn check_velocity(body_type: BodyType, velocity: Vec3) -> Result<()> {
    if body_type == BodyType::Static {
        return Err(Error::invalid("body", "a static body cannot move; make it kinematic"));
    }
    check_vector("velocity", velocity, MAX_SPEED)
}
