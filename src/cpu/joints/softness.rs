//! The softness of a joint's rows, which its equality rows and its drives share. The CPU reference of
//! `shaders/joints/softness.wgsl`.

use super::rows::JointSolver;
use crate::constants::JOINT_RECOVERY;

impl JointSolver<'_> {
    pub fn softness(&self) -> f32 {
        self.softness_scale * self.params.joint_softness_per_bias * self.bias_rate * self.params.substep
    }

    /// The fraction of the bias rate that corrects an error beyond the deflection under the load. At the full rate, a
    /// rise in the substep count would release the energy of a spring that had been stretched while it was softer.
    pub fn recovery_factor(&self) -> f32 {
        if self.params.substep_scale() < 1.0 { JOINT_RECOVERY * self.params.substep_scale() } else { 1.0 }
    }
}
