//! What a world is ready for, beyond what it holds. None of it changes a result.

use crate::constants::JointFlags;
use crate::layout::Features;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Reservation {
    /// The body slots in all. The spare ones hold removed bodies.
    pub bodies: usize,
    /// The features whose kernels are compiled and whose memory is allocated.
    pub features: Features,
    /// How many bodies may be inserted in one step before the buffers for edits have to grow.
    pub new_bodies: usize,
    /// The count of joints' ids, and that of their colours with `UNCOLOURED` as the last.
    pub joints: u32,
    pub joint_colours: u32,
    /// Whether the iterations have to visit any joint.
    pub has_joint_rows: bool,
}

impl Reservation {
    pub fn with(self, bodies: usize, new_bodies: usize, features: Features) -> Self {
        let (bodies, new_bodies) = (self.bodies.max(bodies), self.new_bodies.max(new_bodies));
        Self { bodies, new_bodies, features: self.features.with(features), ..self }
    }

    pub fn with_joint(self, id: u32, flags: JointFlags) -> Self {
        let joint_colours = self.joint_colours.max(if flags.is_filter() { 0 } else { flags.colour() + 1 });
        let has_joint_rows = self.has_joint_rows || flags.has_rows();
        Self { joints: self.joints.max(id + 1), joint_colours, has_joint_rows, ..self }
    }
}
