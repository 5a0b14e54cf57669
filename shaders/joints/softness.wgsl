// The softness s and the bias rate ρ of a joint's rows, which its equality rows (`solve.wgsl`) and its drives
// (`drives.wgsl`) share.

import package::common::bindings::params;
import package::constants::{JOINT_RECOVERY, SOLVE};
import package::constraint::context::iteration_kind;
import package::substeps::division::{substep, substep_scale};

// 2 under Jacobi, which needs twice the softness to be stable, and otherwise 1.
var<private> softness_scale: f32;

// s is proportional to ρ h, because warm starting sums the bias over time and long chains would otherwise oscillate.
fn joint_softness() -> f32 {
    return softness_scale * params.joint_softness_per_bias * joint_bias_rate() * substep();
}

// ρ, in 1/s. It doubles with the island's substeps, and is 0 in every iteration but a solve.
fn joint_bias_rate() -> f32 {
    return select(0.0, params.joint_bias_rate / substep_scale, iteration_kind == SOLVE);
}

// The fraction of ρ that corrects an error beyond the deflection under the load. At the full rate, a rise in the
// substep count would release the energy of a spring that had been stretched while it was softer.
fn recovery_factor() -> f32 {
    return select(1.0, JOINT_RECOVERY * substep_scale, substep_scale < 1.0);
}
