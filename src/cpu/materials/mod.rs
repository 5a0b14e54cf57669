//! What two bodies' materials make of a contact.

mod blend;
mod holding;

pub(super) use blend::Blender;
pub(super) use holding::choose_friction;
