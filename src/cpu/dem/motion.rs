//! Sums each body's wrenches and integrates its motion by semi-implicit Euler, as `shaders/dem/motion.wgsl` does.
//! Changes are dithered, so that those smaller than the last bit come out right over many substeps.

use glam::{Quat, UVec4, Vec3, Vec3A, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::Substep;
use super::fluid::FluidEffect;
use crate::constants::{
    BodyFlags, COARSE_PER_METRE, GOLDEN_STEP, GYROSCOPIC_ITERATIONS, NORM_TOLERANCE, SPHERE, SPLIT_COUNT_UNIT,
};
use crate::cpu::constraint::{are_bounded, removal_reason, stop_divergence};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::parallel::MIN_ITEMS;
use crate::cpu::periodic::wrap_into_cell;
use crate::layout::{Body, DemBatch, ExternalForce, Params, Position, ShapePool, SolverBody, State, WrenchSum};

#[derive(Clone, Copy)]
struct Dither(f32);

impl Dither {
    #[inline(always)]
    fn add_dithered(self, value: Vec4, change: Vec4) -> Vec4 {
        let size: UVec4 = bytemuck::cast(value.abs().max(change.abs()).max(Vec4::splat(1e-25)));
        let last_bit = (size & 0x7f80_0000) - (23 << 23);
        let [last_bit, inverse]: [Vec4; 2] = bytemuck::cast([last_bit, (254 << 23) - last_bit]);
        value + (change * inverse + self.0).floor() * last_bit
    }

    #[inline(always)]
    fn add_dithered_vector(self, value: Vec3A, change: Vec3A) -> Vec3A {
        Vec3A::from_vec4(self.add_dithered(value.extend(0.0), change.extend(0.0)))
    }
}

/// The quaternion of a rotation vector, less the identity, so that a small turn keeps its precision.
#[inline(always)]
fn small_rotation(turn: Vec3A) -> Quat {
    let tangent = 0.25 * turn * (1.0 + turn.length_squared() / 48.0);
    Quat::from_vec4(2.0 * tangent.extend(-tangent.length_squared()) / (1.0 + tangent.length_squared()))
}

/// A body's velocities after a substep, and its displacement in it.
struct Motion {
    velocity: Vec3A,
    spin: Vec3A,
    travel: Vec3A,
}

#[inline(always)]
fn integrate_dynamic(
    body: &Body,
    solver_body: &SolverBody,
    sum: WrenchSum,
    dither: Dither,
    shapes: &ShapePool,
    params: &Params,
) -> Motion {
    let (h, velocity, spin) =
        (params.substep, Vec3A::from(solver_body.velocity), Vec3A::from(solver_body.angular_velocity));
    let free =
        if body.is(BodyFlags::LOCK_BITS) { body.freedom(BodyFlags::LOCKED_TRANSLATION).into() } else { Vec3A::ONE };
    let fluid = FluidEffect::on(body, solver_body, shapes, params);
    let (linear_damping, angular_damping) = (body.linear_damping + fluid.drag, body.angular_damping + fluid.spin_drag);
    let driving = Vec3A::from(params.gravity) * (body.gravity_scale * fluid.weight_share)
        + Vec3A::from(params.fluid_velocity) * fluid.drag;
    let acceleration = driving * free - velocity * linear_damping;
    let is_even = solver_body.inverse_inertia >= 0.0;
    let turning =
        if is_even { solver_body.inverse_inertia * sum.torque } else { world_inverse_inertia(body) * sum.torque };
    let mut angular_change = (turning - spin * angular_damping) * (h / (1.0 + h * angular_damping));
    if !is_even && !body.is(BodyFlags::ROTATION_LOCKS) {
        let inertia = body.inverse_inertia.max_element() / body.inverse_inertia;
        let own_spin = body.rotation.conjugate() * solver_body.angular_velocity;
        angular_change += Vec3A::from(body.rotation * gyroscopic_midpoint(own_spin, inertia, h));
    }
    let mobility = solver_body.inverse_mass * free;
    let change = (sum.force * mobility + acceleration) * (h / (1.0 + h * linear_damping));
    let velocity = dither.add_dithered_vector(velocity, change);
    let travel = velocity * h + Vec3A::from(sum.correction) * mobility;
    Motion { velocity, spin: dither.add_dithered_vector(spin, angular_change), travel }
}

fn integrate_kinematic(body: &Body, solver_body: &SolverBody, dither: Dither, params: &Params) -> Motion {
    let (velocity, spin) = (Vec3A::from(solver_body.velocity), Vec3A::from(solver_body.angular_velocity));
    let turn = small_rotation(spin * params.substep);
    let (axis, has_pivot) = (Vec3A::from(turn.xyz()), body.is(BodyFlags::HAS_PIVOT));
    let across = 2.0 * axis.cross(velocity);
    let change = if has_pivot { (1.0 + turn.w) * across + axis.cross(across) } else { Vec3A::ZERO };
    let travel = velocity * params.substep + 0.5 * params.substep * change;
    Motion { velocity: dither.add_dithered_vector(velocity, change), spin, travel }
}

/// `external_force` is what the user applies to the body.
#[inline]
fn sum_wrenches(id: usize, dem_batch: &DemBatch, external_force: Option<&ExternalForce>) -> WrenchSum {
    let of_spheres = dem_batch.tile_places[id].map(|[tile, index]| dem_batch.tiles[tile as usize].sums[index as usize]);
    let mut sum = of_spheres.unwrap_or_default();
    dem_batch.contacts_of(id).for_each(|(place, side)| sum.add(&dem_batch.wrenches[place], side));
    if let Some(&ExternalForce { force, torque }) = external_force {
        sum.force += Vec3A::from(force);
        sum.torque += Vec3A::from(torque);
    }
    sum
}

/// Ends the DEM batch if a body uses up its Verlet skin. Returns whether the step has ended with a body that has to be
/// removed.
pub(super) fn move_bodies(state: &mut State, dem_batch: &mut DemBatch, substep: &Substep) -> bool {
    let (params, mut skins) = (&substep.params, std::mem::take(&mut dem_batch.skins));
    let substep_count = (state.step as u32).wrapping_mul(params.substeps).wrapping_add(substep.index);
    let dither = Dither((substep_count.wrapping_mul(GOLDEN_STEP) >> 8) as f32 / 16_777_216.0);
    let chunks = state.bodies.par_chunks_mut(MIN_ITEMS).zip(state.solver_bodies.par_chunks_mut(MIN_ITEMS));
    let outcomes =
        chunks.zip(skins.par_chunks_mut(MIN_ITEMS)).enumerate().map(|(chunk, ((bodies, solver_bodies), skins))| {
            // Short loops let the processor work on several bodies at once.
            let (mut sums, mut travels) = ([WrenchSum::default(); MIN_ITEMS], [None; MIN_ITEMS]);
            for ((id, body), sum) in (chunk * MIN_ITEMS..).zip(&*bodies).zip(&mut sums) {
                let external_force =
                    body.is(BodyFlags::HAS_FORCE).then(|| state.external_forces.get(&body.id)).flatten();
                *sum = sum_wrenches(id, dem_batch, external_force);
            }
            for (index, (body, solver_body)) in bodies.iter_mut().zip(&mut *solver_bodies).enumerate() {
                travels[index] = accelerate(body, solver_body, sums[index], dither, &state.shapes, params);
            }
            for ((body, solver_body), travel) in bodies.iter_mut().zip(&*solver_bodies).zip(&travels) {
                travel.inspect(|_| turn_body(body, Vec3A::from(solver_body.angular_velocity) * params.substep, dither));
            }
            let (mut has_run_out, mut has_removals) = (false, false);
            for (((body, solver_body), skin), travel) in bodies.iter_mut().zip(solver_bodies).zip(skins).zip(&travels) {
                if let &Some(travel) = travel {
                    *skin += displace(body, solver_body, travel, dither, substep);
                    has_run_out |= body.is(BodyFlags::DYNAMIC) && Vec3A::from_vec4(*skin).length() > skin.w;
                }
                if substep.ends_step() {
                    end_step(body, solver_body);
                    has_removals |= removal_reason(body, params).is_some();
                }
            }
            (has_run_out, has_removals)
        });
    let (has_run_out, has_removals) =
        outcomes.reduce(|| (false, false), |one, other| (one.0 | other.0, one.1 | other.1));
    (dem_batch.skins, dem_batch.substeps_left) = (skins, if has_run_out { 0 } else { dem_batch.substeps_left - 1 });
    has_removals
}

/// External forces and kinematic targets last for one step.
fn end_step(body: &mut Body, solver_body: &mut SolverBody) {
    if body.is(BodyFlags::HAS_TARGET) {
        (solver_body.velocity, solver_body.angular_velocity) = Default::default();
    }
    body.flags &= !(BodyFlags::HAS_FORCE | BodyFlags::HAS_TARGET);
}

/// Changes the body's velocities. Returns its displacement in the substep, unless it is static.
#[inline(always)]
fn accelerate(
    body: &mut Body,
    solver_body: &mut SolverBody,
    sum: WrenchSum,
    dither: Dither,
    shapes: &ShapePool,
    params: &Params,
) -> Option<Vec3A> {
    solver_body.solver_flags = sum.contact_count * SPLIT_COUNT_UNIT;
    let Motion { velocity, spin, travel } = match body.flags & (BodyFlags::DYNAMIC | BodyFlags::KINEMATIC) {
        BodyFlags::DYNAMIC => integrate_dynamic(body, solver_body, sum, dither, shapes, params),
        BodyFlags::KINEMATIC => integrate_kinematic(body, solver_body, dither, params),
        _ => return None,
    };
    (solver_body.velocity, solver_body.angular_velocity) = (velocity.into(), spin.into());
    if !are_bounded(velocity.into(), spin.into()) {
        stop_divergence(body, solver_body);
        return Some(Vec3A::ZERO);
    }
    Some(travel)
}

#[inline(always)]
fn turn_body(body: &mut Body, turn: Vec3A, dither: Dither) {
    if turn != Vec3A::ZERO {
        let rotation = Vec4::from(body.rotation);
        let stretch = 0.5 - 0.5 * rotation.length_squared();
        let to_unit_length = rotation * if stretch.abs() > NORM_TOLERANCE { stretch } else { 0.0 };
        let change = Vec4::from(small_rotation(turn) * body.rotation) + to_unit_length;
        body.rotation = Quat::from_vec4(dither.add_dithered(rotation, change));
    }
}

/// Returns the change to the body's entry in `DemBatch::skins`.
#[inline(always)]
fn displace(body: &mut Body, solver_body: &mut SolverBody, travel: Vec3A, dither: Dither, substep: &Substep) -> Vec4 {
    let (params, units) = (&substep.params, COARSE_PER_METRE * 4_294_967_296.0);
    let change = (travel * units + dither.0).floor().as_i64vec3();
    body.move_to(Position::from_fixed(body.centre().to_fixed().saturating_add(change)));
    if params.is_periodic() {
        wrap_into_cell(body, params);
    }
    let turn = solver_body.angular_velocity * params.substep;
    (solver_body.delta_position, solver_body.delta_rotation) = if substep.index == 0 {
        (travel.into(), turn)
    } else {
        (solver_body.delta_position + Vec3::from(travel), solver_body.delta_rotation + turn)
    };
    travel.extend(if body.shape == SPHERE { 0.0 } else { -turn.length() * body.radius })
}

/// The change of angular velocity in a substep, in the body's axes: Euler's equations by the implicit midpoint rule.
/// Past a radian a substep its fixed-point iteration would not converge, so the time is cut short.
fn gyroscopic_midpoint(angular_velocity: Vec3, inertia: Vec3, substep: f32) -> Vec3 {
    let rates = (inertia.yzx() - inertia.zxy()) / inertia * (substep / (angular_velocity.length() * substep).max(1.0));
    (0..GYROSCOPIC_ITERATIONS).fold(Vec3::ZERO, |change, _| {
        let middle = angular_velocity + 0.5 * change;
        rates * middle.yzx() * middle.zxy()
    })
}
