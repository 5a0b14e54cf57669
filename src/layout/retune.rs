//! What a state has to forget or rescale when its settings change.

use super::{Params, State};
use crate::constants::{COLOURS, UNCOLOURED};
use crate::model::{Settings, Solver};

/// Whether the contacts hold anything that was derived from a setting that differs.
pub(crate) fn contacts_need_retuning(old: &Settings, new: &Settings) -> bool {
    let derived = |settings: &Settings| {
        (settings.solver, settings.slop, settings.dt, settings.substep_count(), settings.periodic)
    };
    // Only a new layout has room for a new model, or a new table of pairs.
    derived(old) != derived(new) || (old.contact_model, &old.material_pairs) != (new.contact_model, &new.material_pairs)
}

impl State {
    /// The contacts and the joints go on bearing the same forces.
    pub fn retune_contacts(&mut self, old: &Settings, new: &Settings) {
        let (before, after) = (Params::new(old), Params::new(new));
        let scale = after.load_time / before.load_time;
        (self.dem_batch, self.dem_doublings) = (None, self.dem_doublings.min(after.max_dem_doublings));
        self.joints.iter_mut().for_each(|joint| joint.scale_impulses(scale));
        for transmission in &mut self.transmissions {
            transmission.scale_passive_impulses(scale);
            transmission.gear_impulse *= scale;
        }
        for contact in &mut self.contacts {
            contact.points.iter_mut().for_each(|point| point.impulse *= scale);
            contact.friction_impulse *= scale;
            contact.twist_impulse *= scale;
            contact.rolling_load *= scale;
            contact.total_impulse *= after.dt / before.dt;
            let [a, b] = contact.bodies().map(|id| self.bodies[id].width);
            if !new.is_force_model() {
                contact.slop = after.slop_for(a.min(b));
            }
            if new.solver == Solver::Jacobi && contact.colour < COLOURS {
                contact.colour = UNCOLOURED;
            }
        }
    }
}
