//! Combines the two materials of a pair. `shaders/materials/combine.wgsl` gives the mixing rules.

use glam::Vec3;

use crate::constants::{BodyFlags, CYLINDER, DECAY_CURVE, DECAY_SLOPE, HERTZ_DECAY, PENALTY_DECAY, SPHERE};
use crate::cpu::shapes::{Collider, Convex};
use crate::layout::{CombinedMaterial, Contact, Material, MaterialPair, State};
use crate::model::{ContactModel, Settings};

pub(in crate::cpu) struct MaterialCombiner {
    model: ContactModel,
    pairs: Vec<MaterialPair>,
}

fn part_of<'a>(contact: &Contact, side: usize, state: &'a State) -> Convex<'a> {
    Collider::new(&state.bodies[contact.bodies()[side]], &state.shapes).convex(contact.parts[side], Vec3::ZERO)
}

/// `1 / R` for one body. A wall counts as flat unless it is a sphere. Static geometry is a wall, and so is whatever a
/// sphere meets in Hertz contact.
pub(super) fn curvature_of(contact: &Contact, side: usize, state: &State, is_hertz: bool) -> f32 {
    let (convex, id) = (part_of(contact, side, state), contact.bodies()[side]);
    match convex.kind {
        kind if kind != SPHERE && (is_hertz || !state.bodies[id].is(BodyFlags::DYNAMIC)) => 0.0,
        CYLINDER => convex.half_extents.x.recip(),
        _ => convex.inner_radius().recip(),
    }
}

fn damping_ratio(restitution: f32, first_term: f32) -> f32 {
    let decay = -restitution.max(1e-3).ln();
    if restitution == 0.0 { 1.0 } else { decay * (first_term + decay * (DECAY_SLOPE + decay * DECAY_CURVE)).exp() }
}

impl MaterialCombiner {
    pub fn new(settings: &Settings) -> Self {
        Self { model: settings.contact_model, pairs: MaterialPair::table(settings) }
    }

    pub(super) fn measured_between(&self, a: &Material, b: &Material) -> Option<&MaterialPair> {
        let key = (a.number.min(b.number), a.number.max(b.number));
        self.pairs.binary_search_by_key(&key, |pair| (pair.low, pair.high)).ok().map(|at| &self.pairs[at])
    }

    pub fn combine(&self, contact: &mut Contact, state: &State) {
        let ids = contact.bodies();
        let ([one, other], [a, b]) = (ids.map(|id| &state.bodies[id]), ids.map(|id| state.material(id)));
        let pair = self.measured_between(&a, &b);
        let measured = |value: fn(&MaterialPair) -> f32| pair.map(value).filter(|&value| value >= 0.0);
        let is_flat = self.model != ContactModel::Constraint
            && [0, 1].iter().all(|&side| part_of(contact, side, state).kind != SPHERE);
        let is_hertz = self.model == ContactModel::Hertz && !is_flat;
        let curvature = curvature_of(contact, 0, state, is_hertz) + curvature_of(contact, 1, state, is_hertz);
        let radius = curvature.max(1e-9).recip();

        let sliding = measured(|pair| pair.friction).unwrap_or((one.friction * other.friction).sqrt());
        let pair_static = (one.friction.max(a.static_friction) * other.friction.max(b.static_friction)).sqrt();
        let pair_static =
            measured(|pair| pair.static_friction).or(measured(|pair| pair.friction)).unwrap_or(pair_static);
        let rolling = measured(|pair| pair.rolling_friction).unwrap_or(a.rolling_friction.max(b.rolling_friction));
        let restitution = measured(|pair| pair.restitution).unwrap_or(one.restitution.min(other.restitution));
        let compliance = (a.compliance + b.compliance).max(1e-20);
        contact.friction = sliding;
        contact.material = CombinedMaterial {
            restitution_or_damping: match self.model {
                ContactModel::Constraint => restitution,
                _ => damping_ratio(restitution, if is_hertz { HERTZ_DECAY } else { PENALTY_DECAY }),
            },
            stiffness: 4.0 / 3.0 * radius.sqrt() / compliance,
            shear: 4.0 * compliance / (a.shear_compliance + b.shear_compliance).max(1e-20),
            static_friction: pair_static.max(sliding),
            sliding,
            rolling: rolling * radius,
            is_flat,
        };
        if contact.count == 0 || (rolling == 0.0 && !contact.is_bonded) {
            contact.rolling_load = Vec3::ZERO;
        }
    }
}
