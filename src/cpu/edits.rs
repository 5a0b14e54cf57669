use crate::layout::{Edit, State};
use crate::{IMPULSE, REMOVED, SET_VELOCITY};

pub(crate) fn apply_edit(state: &mut State, edit: &Edit) {
    let (body, mover) = (&mut state.bodies[edit.body as usize], &mut state.movers[edit.body as usize]);
    // The rest of its island wakes through its contacts, in the narrowphase.
    body.wake();
    match edit.kind {
        IMPULSE => mover.velocity += edit.value * body.inverse_mass,
        SET_VELOCITY => mover.velocity = edit.value,
        _ => body.flags = REMOVED,
    }
}
