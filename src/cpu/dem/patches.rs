//! A manifold's points as one patch, and the damping that several patches share.

use glam::{Mat3, Vec3};

use super::normal_law::{ContactLaw, Deflection, grain_width};
use crate::constants::{HIDDEN, SPHERE, STATIC_CONTACT};
use crate::cpu::constraint::{BodyPair, ConstraintBody, ContactBodies};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::tangent_of;
use crate::layout::{Body, Cohesion, CombinedMaterial, Contact, DemBatch, Params, Point, SolverBody, State};

#[inline]
fn own_inverse_inertia(body: &Body, solver_body: &SolverBody) -> Mat3 {
    if solver_body.inverse_inertia < 0.0 {
        world_inverse_inertia(body)
    } else {
        Mat3::IDENTITY * solver_body.inverse_inertia
    }
}

/// A contact's two bodies, with its frame.
pub(super) struct Patch {
    pub bodies: BodyPair,
    normal: Vec3,
    offset: Vec3,
}

/// Sums over the points that bear a load.
#[derive(Default)]
pub(super) struct PatchSums {
    pub deflections: [Deflection; 4],
    pub points: f32,
    pub stiffness: f32,
    pub inverse_effective_mass: f32,
    /// The sum of the points' positions, each times its stiffness.
    pub centre: Vec3,
    /// The most that any point has.
    pub depth: f32,
}

impl Patch {
    #[inline]
    pub fn new(contact: &Contact, state: &State) -> Self {
        let [a, b] = contact.bodies().map(|id| {
            let (body, solver_body) = (&state.bodies[id], &state.solver_bodies[id]);
            ConstraintBody::new(body, solver_body, own_inverse_inertia(body, solver_body), 1.0)
        });
        Self { bodies: BodyPair { a, b }, normal: contact.normal, offset: contact.offset }
    }

    #[inline]
    fn inverse_mass_along(&self, direction: Vec3, point: Vec3) -> f32 {
        let row = self.bodies.row_at(direction, point, self.offset);
        self.bodies.coupling(&row, &row)
    }

    #[inline]
    pub fn normal_inverse_mass_at(&self, point: Vec3) -> f32 {
        self.inverse_mass_along(self.normal, point).max(self.bodies.min_inverse_effective_mass())
    }

    /// The mean inverse effective mass across the normal.
    #[inline]
    pub fn tangent_inverse_mass_at(&self, point: Vec3) -> f32 {
        let tangent = tangent_of(self.normal);
        let sum = self.inverse_mass_along(tangent, point) + self.inverse_mass_along(self.normal.cross(tangent), point);
        (0.5 * sum).max(self.bodies.min_inverse_effective_mass())
    }

    /// The velocity of b relative to a.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.bodies.b.velocity_at(point - self.offset) - self.bodies.a.velocity_at(point)
    }

    #[inline]
    pub fn approach_at(&self, point: Vec3) -> f32 {
        -self.velocity_at(point).dot(self.normal)
    }

    /// The mean and the difference of the bodies' angular velocities.
    #[inline]
    pub fn spins(&self) -> [Vec3; 2] {
        let [a, b] = [self.bodies.a.angular_velocity, self.bodies.b.angular_velocity];
        [a.midpoint(b).into(), (b - a).into()]
    }

    #[inline]
    pub fn law<'a>(
        &self,
        contact: &Contact,
        materials: (&'a CombinedMaterial, Option<&Cohesion>),
        state: &State,
        params: &'a Params,
    ) -> ContactLaw<'a> {
        let (deepest, [a, b]) = (contact.deepest_point(), contact.bodies().map(|id| &state.bodies[id]));
        let motion = [-deepest.separation, self.approach_at(deepest.anchor)];
        ContactLaw::new(materials, &contact.history(), grain_width(a, b), motion, params)
    }

    /// Points that bear no load are left out, and so are those that locked axes keep from moving anything.
    pub fn sums(&self, contact: &Contact, law: &ContactLaw, has_cohesion: bool) -> PatchSums {
        let mut sums = PatchSums::default();
        for (k, &Point { anchor, separation, .. }) in contact.points().iter().enumerate() {
            let inverse_effective_mass = self.inverse_mass_along(self.normal, anchor);
            let overlaps = separation < 0.0 && -separation >= law.rest_overlap;
            let coheres = has_cohesion && law.is_hertz && separation < HIDDEN;
            if (overlaps || coheres) && inverse_effective_mass > self.bodies.min_inverse_effective_mass() {
                let deflection = law.deflection_at(-separation, inverse_effective_mass);
                sums.deflections[k] = deflection;
                sums.points += 1.0;
                sums.stiffness += deflection.stiffness;
                sums.inverse_effective_mass += inverse_effective_mass;
                sums.centre += anchor * deflection.stiffness;
                sums.depth = sums.depth.max(deflection.depth);
            }
        }
        sums
    }
}

/// The mass that the dashpot of the contact at this place in the neighbour list is for, if it may share that with others.
pub(super) fn damped_mass_of(place: usize, state: &State, dem_batch: &DemBatch, params: &Params) -> Option<f32> {
    let contact_at = |place: usize| &dem_batch.general_pairs[place];
    let bears = |contact: &Contact| contact.count > 0 && !contact.is_bonded;
    let contact = Some(contact_at(place)).filter(|contact| bears(contact))?;
    let is_static = contact.colour == STATIC_CONTACT;
    let shares = if is_static { state.bodies[contact.a as usize].shape != SPHERE } else { contact.is_of_parts() };
    let is_beside = |&(other, side): &(usize, usize)| {
        side == 0 && {
            let other = contact_at(other);
            bears(other) && if is_static { other.colour == STATIC_CONTACT } else { other.b == contact.b }
        }
    };
    let beside = || dem_batch.contacts_of(contact.a as usize).filter(is_beside).map(|(other, _)| other);
    shares.then(|| beside().nth(1))??;

    let (mut own, mut stiffness, mut centre) = (0.0, 0.0, Vec3::ZERO);
    for other_place in beside() {
        let (other, cohesion) = (contact_at(other_place), dem_batch.cohesion.get(other_place));
        let patch = Patch::new(other, state);
        let sums = patch.sums(other, &patch.law(other, (&other.material, cohesion), state, params), cohesion.is_some());
        let weight = contact.normal.dot(other.normal).max(0.0).powi(2);
        (stiffness, centre) = (stiffness + weight * sums.stiffness, centre + weight * sums.centre);
        own = if other_place == place { sums.stiffness } else { own };
    }
    (own > 0.0).then(|| own / stiffness / Patch::new(contact, state).normal_inverse_mass_at(centre / stiffness))
}
