//! Turns the back end's raw events into events.

use super::World;
use super::handles::Handles;
use super::joint_graph::JointGraph;
use crate::constants::{
    BEGAN, DIVERGED, IN_CONTACT, JOINT_BROKE, LEFT_BOUNDS, LEFT_RANGE, OUT_OF_SUBSTEPS, SENSED_BY_A,
};
use crate::layout::{Position, RawEvent};
use crate::model::{Event, Result};

/// Events. They are kept until they are taken, and each is handed out once, in order of step.
impl World {
    /// Takes the events of every step so far, after waiting for those steps.
    pub fn take_events(&mut self) -> Result<Vec<Event>> {
        self.finish()?;
        Ok(std::mem::take(&mut self.events))
    }

    /// Takes the events of the steps that have finished, without waiting for the others.
    pub fn poll_events(&mut self) -> Result<Vec<Event>> {
        self.poll()?;
        Ok(std::mem::take(&mut self.events))
    }

    /// The events that [`poll_events`](Self::poll_events) would take, which stay to be taken.
    pub fn peek_events(&mut self) -> Result<&[Event]> {
        self.poll().map(|()| &self.events[..])
    }

    /// Makes stale the handles of bodies that left or were set aside, and of joints that broke, up to this step.
    pub(super) fn retire_removed(&mut self, last_step: u64) {
        while let Some((step, event)) = self.pending_removals.pop_front_if(|(step, _)| *step <= last_step) {
            self.log_removal_event(step, event);
            if event.kind != JOINT_BROKE {
                self.log_removed_body(event.a);
            }
            retire(&mut self.handles, &mut self.joints, step, &event);
        }
    }

    pub(super) fn add_event(&mut self, step: u64, event: RawEvent) {
        if event.is_removal() {
            self.pending_removals.push_back((step, event));
        }
        self.events.extend(self.event_of(step, &event));
    }

    fn event_of(&self, step: u64, event: &RawEvent) -> Option<Event> {
        if event.kind == JOINT_BROKE {
            let [a, b] = self.joints.entries()[event.a as usize].bodies;
            return Some(Event::JointBroke { step, joint: self.joints.last_of(event.a), a, b });
        }
        let [a, b] = [event.a, event.b].map(|id| self.handles.last_of(id));
        let (began, report) = (event.kind & BEGAN != 0, event.kind & !BEGAN);
        let (sensor, body) = if report == SENSED_BY_A { (a, b) } else { (b, a) };
        Some(match report {
            LEFT_BOUNDS if self.handles.entries()[a.index()].wants_events => Event::LeftBounds { step, body: a },
            LEFT_BOUNDS => return None,
            LEFT_RANGE => Event::LeftRange { step, body: a },
            DIVERGED => Event::Diverged { step, body: a },
            OUT_OF_SUBSTEPS => Event::OutOfSubsteps { step, body: a },
            IN_CONTACT if began => {
                let position = Position::from_words(event.coarse, event.fine).metres() + event.offset.as_dvec3();
                Event::ContactBegan { step, a, b, impulse: event.impulse, position, normal: event.normal }
            }
            IN_CONTACT => Event::ContactEnded { step, a, b },
            _ if began => Event::SensorEntered { step, sensor, body },
            _ => Event::SensorLeft { step, sensor, body },
        })
    }
}

/// Makes stale the handle of the joint or the body that this event removes, and those of the body's joints.
pub(super) fn retire(handles: &mut Handles, joints: &mut JointGraph, step: u64, event: &RawEvent) {
    if event.kind == JOINT_BROKE {
        joints.remove(event.a, step);
    } else {
        joints.of_body(event.a, step).into_iter().for_each(|joint| joints.remove(joint, step));
        handles.remove(event.a, step);
    }
}
