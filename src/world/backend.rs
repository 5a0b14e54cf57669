//! The choice of back end, and where the state is at the moment.

use std::borrow::Cow;

use crate::cpu;
use crate::gpu::{Device, Kernels, Simulation, device};
use crate::layout::{Body, Edit, Mover, Params, Partial, State};
use crate::model::{Error, Result, Settings};

/// Where a world runs. `WGPU_BACKEND` narrows the choice of graphics API.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The best GPU adapter, or the CPU if there is none.
    #[default]
    Auto,
    /// The best GPU adapter, a software one included. Having none is an error.
    Gpu,
    /// The adapter with this number in [`Backend::adapters`], or with this text in its description.
    Adapter(String),
    /// The reference solver, on one thread.
    Cpu,
}

impl Backend {
    /// Describes the adapters that can run the solver, the best first.
    pub fn adapters() -> Vec<String> {
        device::adapters(&device::new_instance()).iter().map(device::describe).collect()
    }

    pub(crate) fn open(&self) -> Result<Option<Device>> {
        match self {
            Self::Auto => Device::find(None).map(Some).or_else(|error| match error {
                Error::NoAdapter(_) => Ok(None),
                other => Err(other),
            }),
            Self::Gpu => Device::find(None).map(Some),
            Self::Adapter(wanted) => Device::find(Some(wanted)).map(Some),
            Self::Cpu => Ok(None),
        }
    }
}

/// The state is on the host for the CPU, and for a GPU while bodies are being inserted.
pub(super) struct Engine {
    host: State,
    gpu: Option<Gpu>,
    /// Sleepers do not look at scenery that stands still, so new scenery has to wake them.
    pub new_scenery: bool,
}

struct Gpu {
    device: Device,
    kernels: Kernels,
    /// While there is one, it has the state.
    simulation: Option<Simulation>,
}

impl Engine {
    pub fn new(device: Option<Device>) -> Result<Self> {
        let gpu = device.map(|device| Kernels::new(&device).map(|kernels| Gpu { device, kernels, simulation: None }));
        Ok(Self { host: State::default(), gpu: gpu.transpose()?, new_scenery: false })
    }

    pub fn adapter(&self) -> Option<String> {
        self.gpu.as_ref().map(|gpu| device::describe(&gpu.device.adapter))
    }

    pub fn step_count(&self) -> u64 {
        self.gpu.as_ref().and_then(|gpu| gpu.simulation.as_ref()).map_or(self.host.step, Simulation::step_count)
    }

    pub fn simulation(&mut self) -> Option<&mut Simulation> {
        self.resident().map(|(simulation, _)| simulation)
    }

    fn resident(&mut self) -> Option<(&mut Simulation, &mut Kernels)> {
        self.gpu.as_mut().and_then(|gpu| Some((gpu.simulation.as_mut()?, &mut gpu.kernels)))
    }

    pub fn on_host(&mut self) -> Result<&mut State> {
        self.finish()?;
        if let Some(Gpu { simulation: place, .. }) = &mut self.gpu
            && let Some(simulation) = place
        {
            self.host = simulation.state()?;
            *place = None;
        }
        Ok(&mut self.host)
    }

    pub fn prepare(&mut self, settings: &Settings) -> Result<()> {
        if std::mem::take(&mut self.new_scenery) {
            self.host.bodies.iter_mut().for_each(Body::wake);
        }
        if let Some(gpu) = self.gpu.as_mut().filter(|gpu| gpu.simulation.is_none()) {
            gpu.simulation = Some(Simulation::new(&gpu.device, &mut gpu.kernels, &self.host, settings)?);
            self.host = State::default();
        }
        Ok(())
    }

    pub fn edit(&mut self, edit: Edit) {
        match self.simulation() {
            Some(simulation) => simulation.edit(edit),
            None => cpu::apply_edit(&mut self.host, &edit),
        }
    }

    pub fn step(&mut self, settings: &Settings) -> Result<()> {
        self.prepare(settings)?;
        match self.resident() {
            Some((simulation, kernels)) => simulation.step(kernels)?,
            None => cpu::step(&mut self.host, settings),
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.resident().map_or(Ok(()), |(simulation, kernels)| simulation.finish(kernels))
    }

    pub fn state(&mut self) -> Result<State> {
        self.finish()?;
        match self.simulation() {
            Some(simulation) => simulation.state(),
            None => Ok(self.host.clone()),
        }
    }

    pub fn body(&mut self, id: u32) -> Result<(Body, Mover)> {
        self.finish()?;
        match self.simulation() {
            Some(simulation) => simulation.body(id),
            None => Ok((self.host.bodies[id as usize], self.host.movers[id as usize])),
        }
    }

    pub fn bodies(&mut self) -> Result<(Cow<'_, [Body]>, Cow<'_, [Mover]>)> {
        self.finish()?;
        Ok(match self.simulation().map(|simulation| simulation.bodies()).transpose()? {
            Some((bodies, movers)) => (bodies.into(), movers.into()),
            None => ((&self.host.bodies).into(), (&self.host.movers).into()),
        })
    }

    pub fn measure(&mut self, settings: &Settings) -> Result<Vec<Partial>> {
        self.finish()?;
        match self.resident() {
            Some((simulation, kernels)) => simulation.measure(kernels),
            None => Ok(cpu::measure(&self.host, &Params::new(settings))),
        }
    }
}
