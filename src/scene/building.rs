//! Building a scene in code.

use super::Scene;
use super::action::body_at;
use super::flow::{Emitter, Probe, Sink, check_intervals};
use crate::model::{Body, Error, Gear, Joint, Result, Settings};

/// Building a scene in code. Each addition is checked, and returns its index among its kind. Whatever concerns the
/// whole scene, such as two probes with one name, is checked by [`start`](Self::start).
impl Scene {
    /// An empty scene.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Adds a body. Its handle will be at the same index of [`Playback::handles`](crate::Playback::handles).
    pub fn add_body(&mut self, body: Body) -> Result<usize> {
        body.validate().map(|()| push(&mut self.bodies, body))
    }

    /// Joins the bodies with these indices.
    pub fn add_joint(&mut self, a: usize, b: usize, joint: Joint) -> Result<usize> {
        Joint::check_bodies([a, b], [body_at("a", a, &self.bodies)?.world, body_at("b", b, &self.bodies)?.world])?;
        joint.validate().map(|()| push(&mut self.joints, ([a, b], joint)))
    }

    /// Makes the joint with one index [follow](crate::World::follow) the joint with another.
    pub fn follow(&mut self, joint: usize, driver: usize, ratio: f32, offset: f32) -> Result<()> {
        let described = |index: usize| {
            let problem = || format!("there is no joint {index}: the scene has {}, counted from 0", self.joints.len());
            let ([a, _], joint) = self.joints.get(index).ok_or_else(|| Error::invalid("follows.joint", problem()))?;
            Ok::<_, Error>((index, joint.kind, self.bodies[*a].world))
        };
        let gear = Gear { ratio, offset };
        gear.validate([described(joint)?, described(driver)?])?;
        self.gears.insert(joint, (driver, gear));
        Ok(())
    }

    /// Adds an emitter.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<usize> {
        emitter.validate().map(|_| push(&mut self.flows.emitters, emitter))
    }

    /// Adds a sink.
    pub fn add_sink(&mut self, sink: Sink) -> Result<usize> {
        sink.region.validate().map(|()| push(&mut self.flows.sinks, sink))
    }

    /// Adds a probe, after the walls or the sink that it measures.
    pub fn add_probe(&mut self, probe: Probe) -> Result<usize> {
        probe.validate(&self.flows.sinks, |index| self.bodies.get(index).map(|body| body.body_type))?;
        Ok(push(&mut self.flows.probes, probe))
    }

    /// Sets the seconds between updates of the emitters, sinks and probes, by default 0.005, and between the probes'
    /// rows, by default 0.1.
    pub fn set_intervals(&mut self, flow_interval: f64, probe_interval: f64) -> Result<()> {
        check_intervals(flow_interval, probe_interval)?;
        (self.flows.interval, self.flows.probe_interval) = (flow_interval, probe_interval);
        Ok(())
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
