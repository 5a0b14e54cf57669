//! A gear: `C = p_f − r p_d − offset`, between the free coordinates of a follower and its driver.
//! `shaders/joints/gear.wgsl` gives J and K.

use super::softness::JointSoftness;
use super::solve::current_axes_of;
use crate::constants::IterationKind;
use crate::cpu::constraint::{BodyPair, ContactBodies, Row};
use crate::layout::{Body, Joint, Params, Transmission};

/// One of a gear's two joints, with its bodies.
pub(in crate::cpu) struct GearEnd<'a> {
    pub joint: &'a Joint,
    pub bodies: [&'a Body; 2],
    pub body_pair: BodyPair,
}

/// `J_f M⁻¹ J_dᵀ`: what an impulse on the driver does to the follower's speed, through the bodies that they share.
fn shared_coupling([follower, driver]: &[GearEnd; 2], [own, other]: &[Row; 2]) -> f32 {
    let mut pushed = BodyPair { a: driver.body_pair.a.at_rest(), b: driver.body_pair.b.at_rest() };
    pushed.apply_impulse(other, 1.0);
    let [a, b] = follower.joint.bodies().map(|id| match driver.joint.bodies().iter().position(|&own| own == id) {
        Some(end) => [pushed.a, pushed.b][end],
        None => pushed.a.at_rest(),
    });
    BodyPair { a, b }.speed_along(own)
}

/// Each end's bodies get only the impulse on that joint, so a body that they share has to take both changes.
pub(in crate::cpu) fn solve_gear(
    ends: &mut [GearEnd; 2],
    transmission: &mut Transmission,
    is_split: bool,
    kind: IterationKind,
    substep: u32,
    params: &Params,
) {
    let (terms, before) = (transmission.params, transmission.gear_impulse);
    let axes = ends.each_ref().map(|end| current_axes_of(end.joint, &end.body_pair, end.bodies, params.substep).0);
    let rows = [0, 1].map(|end| axes[end].row(&ends[end].body_pair, axes[end].free.along, axes[end].free.about));
    let change = if kind == IterationKind::WARM_START {
        transmission.gear_impulse *= f32::from(params.warm_start != 0 || substep > 0);
        transmission.gear_impulse
    } else {
        let [own, other] = [0, 1].map(|end| ends[end].body_pair.coupling(&rows[end], &rows[end]));
        let apart = own + terms.ratio * terms.ratio * other;
        let response = apart - if is_split { 0.0 } else { 2.0 * terms.ratio * shared_coupling(ends, &rows) };
        let soft = JointSoftness::new(params, kind, is_split);
        let error = axes[0].free.position - terms.ratio * axes[1].free.position - terms.offset;
        let bias = -error * soft.correction_rate(error.abs(), (response * before).abs());
        let speed = ends[0].body_pair.speed_along(&rows[0]) - terms.ratio * ends[1].body_pair.speed_along(&rows[1]);
        let solved = (1.0 - soft.softness) * (before + (bias - speed) / response.max(1e-30));
        transmission.gear_impulse = if response > 1e-4 * apart { solved } else { 0.0 };
        transmission.gear_impulse - before
    };
    ends[0].body_pair.apply_impulse(&rows[0], change);
    ends[1].body_pair.apply_impulse(&rows[1], -terms.ratio * change);
}
