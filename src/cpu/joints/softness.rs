//! The softness s and the bias rate ρ of a joint's rows, which its equality rows, its drives and its gear share. The
//! CPU reference of `shaders/joints/softness.wgsl`.

use crate::constants::{IterationKind, JOINT_RECOVERY};
use crate::layout::Params;

#[derive(Clone, Copy)]
pub(super) struct JointSoftness {
    /// ρ, in 1/s. It is 0 in every iteration but a solve.
    pub bias_rate: f32,
    /// 2 under Jacobi, which needs twice the softness to be stable, and otherwise 1.
    pub scale: f32,
    /// s is proportional to `ρ h`, because warm starting sums the bias over time and long chains would otherwise
    /// oscillate.
    pub softness: f32,
    /// The fraction of ρ that corrects an error beyond the deflection under the load. At the full rate, a rise in the
    /// substep count would release the energy of a spring that had been stretched while it was softer.
    pub recovery_factor: f32,
}

impl JointSoftness {
    pub fn new(params: &Params, kind: IterationKind, is_split: bool) -> Self {
        let bias_rate = f32::from(kind == IterationKind::SOLVE) * params.joint_bias_rate;
        let (scale, substep_scale) = (if is_split { 2.0 } else { 1.0 }, params.substep_scale());
        Self {
            bias_rate,
            scale,
            softness: scale * params.joint_softness_per_bias * bias_rate * params.substep,
            recovery_factor: if substep_scale < 1.0 { JOINT_RECOVERY * substep_scale } else { 1.0 },
        }
    }

    /// The rate at which an error of this size is corrected. `load_speed` is `K |λ|`.
    pub fn correction_rate(&self, error: f32, load_speed: f32) -> f32 {
        let explained = self.softness / (1.0 - self.softness) * load_speed / error.max(1e-20);
        self.bias_rate.min(self.bias_rate * self.recovery_factor + explained)
    }
}
