//! Sums each body's efforts and moves it. Changes are rounded up or down by an evenly spread sequence, so that those
//! smaller than the last bit come out right over many substeps.

use glam::{Quat, UVec4, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::manifold::{Effort, own_inverse_inertia};
use crate::cpu::parallel::each_mut;
use crate::cpu::solver::{are_tame, stop_overflow};
use crate::layout::{Body, Leg, Mover, Params, Push, State};
use crate::{
    COARSE_PER_METRE, DYNAMIC, GOLDEN_STEP, GYROSCOPIC_ITERATIONS, KINEMATIC, LOCKED_ROTATION, LOCKED_TRANSLATION,
    MOST_STRETCH, ORBITS, PUSHED, SHARE, SPHERE,
};

#[derive(Clone, Copy)]
struct Dither(f32);

impl Dither {
    fn nudged(self, value: Vec4, change: Vec4) -> Vec4 {
        let size: UVec4 = bytemuck::cast(value.abs().max(change.abs()).max(Vec4::splat(1e-25)));
        let last_bit: Vec4 = bytemuck::cast((size & 0x7f80_0000) - (23 << 23));
        value + (change / last_bit + self.0).floor() * last_bit
    }

    fn nudged_vector(self, value: Vec3, change: Vec3) -> Vec3 {
        self.nudged(value.extend(0.0), change.extend(0.0)).truncate()
    }
}

/// The rotation about a vector by its length, less the identity.
fn small_rotation(turn: Vec3) -> Quat {
    let tangent = 0.25 * turn * (1.0 + turn.length_squared() / 48.0);
    Quat::from_vec4(2.0 * tangent.extend(-tangent.length_squared()) / (1.0 + tangent.length_squared()))
}

#[derive(Clone, Copy, Default)]
struct Sum {
    force: Vec3,
    torque: Vec3,
    shove: Vec3,
    crowd: u32,
}

/// Returns its travel.
fn drive_by_forces(body: &Body, mover: &mut Mover, sum: Sum, dither: Dither, params: &Params) -> Vec3 {
    let (h, free) = (params.substep, body.freedom(LOCKED_TRANSLATION));
    let pull = params.gravity * body.gravity_scale * free - mover.velocity * body.linear_damping;
    let twist = own_inverse_inertia(body, mover) * sum.torque - mover.spin * body.angular_damping;
    let mut spin_change = twist * (h / (1.0 + h * body.angular_damping));
    if mover.inverse_inertia < 0.0 && !body.is(7 * LOCKED_ROTATION) {
        let inertia = body.inverse_inertia.max_element() / body.inverse_inertia;
        spin_change += body.rotation * midpoint_change(body.rotation.conjugate() * mover.spin, inertia, h);
    }
    let mobility = mover.inverse_mass * free;
    let change = (sum.force * mobility + pull) * (h / (1.0 + h * body.linear_damping));
    mover.velocity = dither.nudged_vector(mover.velocity, change);
    mover.spin = dither.nudged_vector(mover.spin, spin_change);
    mover.velocity * h + sum.shove * mobility
}

/// Returns its travel.
fn drive_by_itself(body: &Body, mover: &mut Mover, dither: Dither, params: &Params) -> Vec3 {
    let (velocity, turn) = (mover.velocity, small_rotation(mover.spin * params.substep));
    let across = 2.0 * turn.xyz().cross(velocity);
    let change = if body.is(ORBITS) { (1.0 + turn.w) * across + turn.xyz().cross(across) } else { Vec3::ZERO };
    mover.velocity = dither.nudged_vector(velocity, change);
    velocity * params.substep + 0.5 * params.substep * change
}

/// `ties` are one body's, and `push` is what the user applies to it.
fn sum_efforts(ties: &[(usize, usize, usize)], efforts: &[Effort], push: Option<&Push>) -> Sum {
    let mut sum = Sum::default();
    for &(_, place, side) in ties {
        let (effort, sign) = (&efforts[place], [-1.0, 1.0][side]);
        sum.force += sign * effort.force;
        sum.torque += effort.torques[side];
        sum.shove += sign * effort.shove;
        sum.crowd += u32::from(effort.force != Vec3::ZERO);
    }
    if let Some(Push { force, torque }) = push {
        sum.force += force;
        sum.torque += torque;
    }
    sum
}

/// Ends the leg if a body's leash runs out. `tick` is the substep's place in its step.
pub(super) fn move_bodies(state: &mut State, leg: &mut Leg, efforts: &[Effort], tick: u32, params: &Params) {
    let ticks = (state.step as u32).wrapping_mul(params.substeps).wrapping_add(tick);
    let dither = Dither((ticks.wrapping_mul(GOLDEN_STEP) >> 8) as f32 / 16_777_216.0);
    let bodies = each_mut(&mut state.bodies).zip(&mut state.movers).zip(&mut leg.leashes).enumerate();
    let run_out = bodies.map(|(id, ((body, mover), leash))| {
        let push = state.pushes.get(&body.id).filter(|_| body.is(PUSHED));
        let sum = sum_efforts(&leg.ties[leg.first_ties[id]..leg.first_ties[id + 1]], efforts, push);
        *leash -= move_body(body, mover, sum, dither, tick, params);
        body.is(DYNAMIC) && *leash < 0.0
    });
    leg.ticks_left = if run_out.reduce(|| false, |one, other| one || other) { 0 } else { leg.ticks_left - 1 };
}

/// Returns how far any point of its surface went.
fn move_body(body: &mut Body, mover: &mut Mover, sum: Sum, dither: Dither, tick: u32, params: &Params) -> f32 {
    mover.duties = sum.crowd * SHARE;
    let mut travel = match body.flags & (DYNAMIC | KINEMATIC) {
        DYNAMIC => drive_by_forces(body, mover, sum, dither, params),
        KINEMATIC => drive_by_itself(body, mover, dither, params),
        _ => return 0.0,
    };
    if !are_tame(mover.velocity, mover.spin) {
        stop_overflow(body, mover);
        travel = Vec3::ZERO;
    }
    let (units, turn) = (COARSE_PER_METRE * 4_294_967_296.0, mover.spin * params.substep);
    body.translate((travel * units + dither.0).floor() / units);
    if turn != Vec3::ZERO {
        let rotation = Vec4::from(body.rotation);
        let stretch = 0.5 - 0.5 * rotation.length_squared();
        let to_unit_length = rotation * if stretch.abs() > MOST_STRETCH { stretch } else { 0.0 };
        let change = Vec4::from(small_rotation(turn) * body.rotation) + to_unit_length;
        body.rotation = Quat::from_vec4(dither.nudged(rotation, change));
    }
    (mover.travel, mover.turn) = if tick == 0 { (travel, turn) } else { (mover.travel + travel, mover.turn + turn) };
    travel.length() + if body.shape == SPHERE { 0.0 } else { turn.length() * body.radius }
}

/// The change of spin in a substep, in the body's axes: Euler's equations by the midpoint rule. Past a radian a substep
/// the rule would not converge, so time is cut short.
fn midpoint_change(spin: Vec3, inertia: Vec3, substep: f32) -> Vec3 {
    let rates = (inertia.yzx() - inertia.zxy()) / inertia * (substep / (spin.length() * substep).max(1.0));
    (0..GYROSCOPIC_ITERATIONS).fold(Vec3::ZERO, |change, _| {
        let middle = spin + 0.5 * change;
        rates * middle.yzx() * middle.zxy()
    })
}
