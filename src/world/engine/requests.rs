//! Asks the state, wherever it is. Unless they say otherwise, these need [`Engine::finish`] first.

use std::borrow::Cow;

use glam::DVec3;

use super::Engine;
use crate::cpu;
use crate::gpu::{Device, Resident, Simulation};
use crate::layout::{Answer, Body, Gauge, Glimpse, Mover, Params, Partial, Pose, PoseMeasure, Probe, Sighting, State};
use crate::model::Result;

type Bodies<'a> = (Cow<'a, [Body]>, Cow<'a, [Mover]>);

impl Engine {
    pub fn state(&mut self) -> Result<Cow<'_, State>> {
        Ok(self.on_device(|simulation| simulation.state())?.map_or(Cow::Borrowed(&self.host), Cow::Owned))
    }

    pub fn bodies(&mut self) -> Result<Bodies<'_>> {
        Ok(match self.on_device(|simulation| simulation.bodies())? {
            Some((bodies, movers)) => (bodies.into(), movers.into()),
            None => ((&self.host.bodies).into(), (&self.host.movers).into()),
        })
    }

    pub(super) fn ask<T>(
        &mut self,
        device: impl FnOnce(&mut Resident) -> Result<T>,
        host: impl FnOnce(&State, &Params) -> T,
    ) -> Result<T> {
        let answer = self.on_device(|simulation| device(&mut simulation.resident))?;
        Ok(answer.unwrap_or_else(|| host(&self.host, &Params::new(&self.settings))))
    }

    /// No id may be given twice.
    pub fn glimpses(&mut self, ids: &[u32]) -> Result<Vec<Glimpse>> {
        let glimpse = |state: &State, id: u32| state.bodies[id as usize].glimpse(&state.movers[id as usize]);
        self.ask(|device| device.glimpses(ids), |state, _| ids.iter().map(|&id| glimpse(state, id)).collect())
    }

    /// The same, by way of the inbox. Only a force model waits for anything.
    pub fn request_glimpses(&mut self, ids: Vec<u32>) -> Result<()> {
        self.on_device(Simulation::submit_steps)?;
        if self.simulation().is_some() {
            return self.on_device(|simulation| simulation.request_states(ids)).map(drop);
        }
        let glimpses = self.glimpses(&ids)?;
        self.inbox.readings.push_back((self.host.step, glimpses));
        Ok(())
    }

    pub fn gauge(&mut self, index: usize) -> Result<Gauge> {
        self.ask(|device| Ok(device.gauges()?[index]), |state, _| state.gauges[index])
    }

    pub fn measure(&mut self) -> Result<Vec<Partial>> {
        self.ask(Resident::measure, cpu::measure)
    }

    /// `chosen` has a bit for each id.
    pub fn list_contacts(&mut self, chosen: &[u32]) -> Result<Vec<Sighting>> {
        self.ask(|device| device.list_contacts(chosen), |state, params| cpu::list_contacts(state, chosen, params))
    }

    pub fn cast_probes(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        self.ask(|device| device.cast_probes(probes), |state, _| cpu::cast_probes(state, probes))
    }

    pub fn find_overlaps(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        self.ask(|device| device.find_overlaps(probes), |state, _| cpu::find_overlaps(state, probes))
    }

    /// It waits for nothing. Returns false, having done nothing, if the state is not on that device.
    pub fn export_poses_on(&mut self, device: &Device, buffers: [&wgpu::Buffer; 2], measure: PoseMeasure) -> bool {
        let [poses, origin] = buffers;
        let here = self.simulation().filter(|simulation| simulation.resident.device.is(device));
        here.map(|simulation| simulation.resident.export_poses(poses, origin, measure)).is_some()
    }

    pub fn poses(&mut self, origin: DVec3, measure: PoseMeasure) -> Result<Vec<Pose>> {
        let dt = self.settings.dt as f32;
        let state = self.state()?;
        let mut poses = cpu::export_poses(&state, origin);
        match measure {
            PoseMeasure::Nothing => {}
            PoseMeasure::Force => cpu::export_forces(&state, dt, &mut poses),
            PoseMeasure::Doublings => {
                poses
                    .iter_mut()
                    .zip(&state.bodies)
                    .for_each(|(pose, body)| pose.peak_force = body.division().doublings as f32);
            }
        }
        Ok(poses)
    }
}
