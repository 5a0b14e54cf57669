//! Combines the cohesion of a pair's materials. `shaders/materials/cohesion.wgsl` gives the rules.

use std::f32::consts::PI;

use super::combine::{MaterialCombiner, curvature_of};
use crate::constants::{ADHESION_REACH, BodyFlags, HERTZ, JKR_LEAST_OVERLAP, MAX_BOND_STRAIN, SHEAR_COEFFICIENT};
use crate::layout::{Body, BondLaw, Cohesion, Contact, Material, Params, State};

pub(in crate::cpu) fn has_cohesion(state: &State, params: &Params) -> bool {
    params.model == HERTZ && (state.features.cohesion || params.has_adhesive_pairs != 0)
}

/// The gap at which a liquid bridge ruptures (Lian et al. 1993).
fn rupture_distance(volume: f32, contact_angle: f32) -> f32 {
    (1.0 + 0.5 * contact_angle) * volume.cbrt()
}

/// No pair coheres across a wider gap than the sum of its bodies' reaches.
pub(in crate::cpu) fn cohesion_reach_of(body: &Body, state: &State) -> f32 {
    let material = state.material(body.id as usize);
    let strain = (material.tensile_strength / material.bond_modulus.max(1.0)).min(MAX_BOND_STRAIN);
    let solid =
        if body.is(BodyFlags::DYNAMIC) { ADHESION_REACH.max(material.bond_gap + strain) * body.width } else { 0.0 };
    solid.max(rupture_distance(material.liquid_volume, material.contact_angle))
}

pub(in crate::cpu) fn can_bond(contact: &Contact, state: &State) -> bool {
    state.features.cohesion && contact.bodies().iter().all(|&id| state.material(id).bond_modulus > 0.0)
}

/// A round Timoshenko beam between spheres of these radii.
fn combined_bond(a: &Material, b: &Material, radii: [f32; 2], range: f32) -> BondLaw {
    let (length, smaller, modulus) = (radii[0] + radii[1], radii[0].min(radii[1]), a.bond_modulus.min(b.bond_modulus));
    let radius = a.bond_radius.min(b.bond_radius) * smaller;
    let shear_share = a.bond_shear_modulus.min(b.bond_shear_modulus) / modulus;
    let axial = PI * radius * radius * modulus / length;
    let bending = 0.25 * axial * radius * radius;
    BondLaw {
        axial,
        shear: axial / (length * length / (3.0 * radius * radius) + (SHEAR_COEFFICIENT * shear_share).recip()),
        bending,
        twisting: 2.0 * shear_share * bending,
        radius,
        range,
        tensile_strength: a.tensile_strength.min(b.tensile_strength),
        shear_strength: a.shear_strength.min(b.shear_strength),
        forming_gap: (a.is_bonding | b.is_bonding != 0).then(|| a.bond_gap.min(b.bond_gap) * smaller),
    }
}

impl MaterialCombiner {
    /// The contact must have been [combined](Self::combine).
    pub fn combine_cohesion(&self, contact: &Contact, state: &State) -> Cohesion {
        let mut cohesion = Cohesion::default();
        if contact.material.is_flat {
            return cohesion;
        }
        let (bodies, [a, b]) =
            (contact.bodies().map(|id| &state.bodies[id]), contact.bodies().map(|id| state.material(id)));
        let curvatures = [0, 1].map(|side| curvature_of(contact, side, state, true));
        let radius = (curvatures[0] + curvatures[1]).recip();

        let measured = self.measured_between(&a, &b).map(|pair| pair.adhesion_energy).filter(|&work| work >= 0.0);
        cohesion.pull_off = 1.5 * PI * radius * measured.unwrap_or((a.adhesion_energy * b.adhesion_energy).sqrt());
        cohesion.adhesion_overlap = (4.0 * cohesion.pull_off / contact.material.stiffness).powf(2.0 / 3.0);
        cohesion.adhesion_range =
            (-JKR_LEAST_OVERLAP * cohesion.adhesion_overlap).min(ADHESION_REACH * bodies[0].width);

        let volume = a.liquid_volume.midpoint(b.liquid_volume);
        if volume > 0.0 {
            let mean = |one: f32, other: f32| (one * a.liquid_volume + other * b.liquid_volume) / (2.0 * volume);
            let (angle, tension) = (mean(a.contact_angle, b.contact_angle), mean(a.surface_tension, b.surface_tension));
            cohesion.bridge_force = (4.0 * PI * radius * tension * angle.cos()).max(0.0);
            (cohesion.bridge_scale, cohesion.bridge_range) =
                ((2.0 * radius / volume).sqrt(), rupture_distance(volume, angle));
        }

        if can_bond(contact, state) {
            // A flat wall stands for the sphere's mirror image.
            let radii =
                [0, 1].map(|side| if curvatures[side] > 0.0 { curvatures[side] } else { curvatures[1 - side] }.recip());
            cohesion.bond =
                combined_bond(&a, &b, radii, bodies.map(|body| cohesion_reach_of(body, state)).iter().sum());
        }
        cohesion
    }
}
