//! What an observation reads, and where each value is in it.

use std::ops::Range;

use super::WatchedFrame;

/// The ids of some hinges and sliders, and some frames on bodies.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub joints: Vec<u32>,
    pub frames: Vec<WatchedFrame>,
}

/// An observation's arrays, in the order in which they follow each other. `shaders/observation.wgsl` has the same.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    JointPositions,
    JointVelocities,
    JointEfforts,
    Positions,
    Rotations,
    Velocities,
    AngularVelocities,
    ContactForces,
}

impl Watch {
    fn lengths(&self) -> [usize; 8] {
        let (joints, frames) = (self.joints.len(), self.frames.len());
        [joints, joints, joints, 3 * frames, 4 * frames, 3 * frames, 3 * frames, 3 * frames]
    }

    pub fn value_count(&self) -> usize {
        self.lengths().iter().sum()
    }

    pub fn range_of(&self, column: Column) -> Range<usize> {
        let (lengths, column) = (self.lengths(), column as usize);
        lengths[..column].iter().sum()..lengths[..=column].iter().sum()
    }
}
