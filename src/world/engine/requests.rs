//! Asks the state, wherever it is. Unless they say otherwise, these need [`Engine::finish`] first.

use std::borrow::Cow;

use glam::DVec3;

use super::Engine;
use crate::cpu;
use crate::gpu::Device;
use crate::layout::{Answer, Body, Gauge, Glimpse, Mover, Params, Partial, Pose, Probe, Sighting, State};
use crate::model::Result;

type Bodies<'a> = (Cow<'a, [Body]>, Cow<'a, [Mover]>);

impl Engine {
    pub fn state(&mut self) -> Result<Cow<'_, State>> {
        let downloaded = self.simulation().map(|simulation| simulation.state()).transpose()?;
        Ok(downloaded.map_or(Cow::Borrowed(&self.host), Cow::Owned))
    }

    pub fn bodies(&mut self) -> Result<Bodies<'_>> {
        Ok(match self.simulation().map(|simulation| simulation.bodies()).transpose()? {
            Some((bodies, movers)) => (bodies.into(), movers.into()),
            None => ((&self.host.bodies).into(), (&self.host.movers).into()),
        })
    }

    /// No id may be given twice.
    pub fn glimpses(&mut self, ids: &[u32]) -> Result<Vec<Glimpse>> {
        if let Some(simulation) = self.simulation() {
            return simulation.resident.glimpses(ids);
        }
        Ok(ids.iter().map(|&id| self.host.bodies[id as usize].glimpse(&self.host.movers[id as usize])).collect())
    }

    /// The same, by way of the inbox. Only a force model waits for anything.
    pub fn request_glimpses(&mut self, ids: Vec<u32>) -> Result<()> {
        self.submit_steps()?;
        match self.simulation() {
            Some(simulation) => simulation.request_states(ids),
            None => {
                let glimpses = self.glimpses(&ids)?;
                self.inbox.readings.push_back((self.host.step, glimpses));
            }
        }
        Ok(())
    }

    pub fn gauge(&mut self, index: usize) -> Result<Gauge> {
        match self.simulation() {
            Some(simulation) => Ok(simulation.resident.gauges()?[index]),
            None => Ok(self.host.gauges[index]),
        }
    }

    pub fn measure(&mut self) -> Result<Vec<Partial>> {
        match self.simulation() {
            Some(simulation) => simulation.resident.measure(),
            None => Ok(cpu::measure(&self.host, &Params::new(&self.settings))),
        }
    }

    /// `chosen` has a bit for each id.
    pub fn list_contacts(&mut self, chosen: &[u32]) -> Result<Vec<Sighting>> {
        match self.simulation() {
            Some(simulation) => simulation.resident.list_contacts(chosen),
            None => Ok(cpu::list_contacts(&self.host, chosen, &Params::new(&self.settings))),
        }
    }

    pub fn cast_probes(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        match self.simulation() {
            Some(simulation) => simulation.resident.cast_probes(probes),
            None => Ok(cpu::cast_probes(&self.host, probes)),
        }
    }

    pub fn find_overlaps(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        match self.simulation() {
            Some(simulation) => simulation.resident.find_overlaps(probes),
            None => Ok(cpu::find_overlaps(&self.host, probes)),
        }
    }

    /// It waits for nothing. Returns false, having done nothing, if the state is not on that device.
    pub fn export_poses_on(&mut self, device: &Device, buffers: [&wgpu::Buffer; 2], forces: bool) -> bool {
        let [poses, origin] = buffers;
        let here = self.simulation().filter(|simulation| simulation.resident.device.is(device));
        here.map(|simulation| simulation.resident.export_poses(poses, origin, forces)).is_some()
    }

    pub fn poses(&mut self, origin: DVec3, forces: bool) -> Result<Vec<Pose>> {
        let dt = self.settings.dt as f32;
        let state = self.state()?;
        let mut poses = cpu::export_poses(&state, origin);
        if forces {
            cpu::export_forces(&state, dt, &mut poses);
        }
        Ok(poses)
    }
}
