//! What the stages of a step ask about a joint's gear and its free motion. The CPU reference of
//! `shaders/joints/transmission.wgsl`.

use glam::Vec3;

use crate::constants::{BodyFlags, HINGE, JointFlags, SLIDER};
use crate::layout::{Joint, State};

/// The joint that this one follows. A gear does nothing if its driver has no dynamic body, since that joint is not
/// solved.
pub(in crate::cpu) fn driver_of<'a>(joint: &Joint, state: &'a State) -> Option<&'a Joint> {
    let driver = joint
        .has(JointFlags::GEARED)
        .then(|| &state.joints[state.transmission(joint.id as usize).params.driver as usize]);
    driver.filter(|driver| driver.bodies().iter().any(|&id| state.bodies[id].is(BodyFlags::DYNAMIC)))
}

/// Each body's inverse mass along the joint's free motion, or inverse inertia about it, as if the joint were not there.
pub(in crate::cpu) fn free_inverse_masses_of(joint: &Joint, state: &State) -> [f32; 2] {
    [(joint.a, joint.frame_a), (joint.b, joint.frame_b)].map(|(id, frame)| {
        let (inverse_inertia, axis) = (state.bodies[id as usize].inverse_inertia, frame * Vec3::X);
        match joint.kind() {
            SLIDER => state.solver_bodies[id as usize].inverse_mass,
            HINGE => inverse_inertia.dot(axis * axis),
            _ => inverse_inertia.max_element(),
        }
    })
}

/// The same for the row of the joint's gear: its own bodies, and then its driver's.
pub(in crate::cpu) fn gear_inverse_masses_of(joint: &Joint, driver: &Joint, state: &State) -> [f32; 4] {
    let ratio = state.transmission(joint.id as usize).params.ratio;
    let ([a, b], [c, d]) = (free_inverse_masses_of(joint, state), free_inverse_masses_of(driver, state));
    [a, b, ratio * ratio * c, ratio * ratio * d]
}
