//! Keeps the back end's records of prescribed motions in step with the bodies that have them.

use super::World;
use crate::layout::MotionTerm;
use crate::model::{BodyHandle, Result};
use crate::simulation::StateEdit;

impl World {
    /// Gives the back end the body's motions, if it has any. They are in steps, so a new `dt` calls for that again.
    pub(super) fn send_motions(&mut self, body: BodyHandle) -> Result<()> {
        let motions = &self.handles.get(body)?.motions;
        if motions.is_empty() {
            return Ok(());
        }
        let terms = MotionTerm::list(body.id, motions, self.step_count(), self.epoch, self.settings().dt);
        self.engine.simulation.apply(StateEdit::Motions(body.id, terms))
    }

    /// Ends the motions of those bodies that have any. They keep the velocities that they have.
    pub(super) fn end_motions(&mut self, bodies: &[BodyHandle]) -> Result<()> {
        for &body in bodies {
            if !self.handles.get(body)?.motions.is_empty() {
                self.engine.simulation.apply(StateEdit::Motions(body.id, Vec::new()))?;
                self.handles.clear_motions(body);
            }
        }
        Ok(())
    }
}
