//! A weld: the bodies move as one.

use glam::Mat3;

use super::rig::{Rig, Stance};

pub(super) fn rig(stance: &Stance) -> Rig {
    Rig { held_about: Mat3::IDENTITY, tilt: stance.misalignment(), ..stance.pinned() }
}
