//! The elastic force along a contact's normal: Hertz's, JKR's or the penalty law, with its stiffening and the
//! relaxation of a rest overlap.

use std::sync::atomic::Ordering::Relaxed;

use super::Substep;
use super::cohesion::jkr_root;
use crate::constants::{
    BodyFlags, DEFAULT_PENETRATION, DOUBLE_SUBSTEPS, HALVING_PHASE, HERTZ, KEEP_SUBSTEPS, LN_2, MAX_RELAXATION_WEIGHTS,
    MIN_DEPTH, ONSET_REST_SPEED, RELAXATION_SPEED, STIFFENING_ONSET,
};
use crate::layout::{Body, Cohesion, CombinedMaterial, ContactHistory, Params};

#[derive(Clone, Copy)]
pub(super) struct ContactLaw<'a> {
    pub material: &'a CombinedMaterial,
    pub is_hertz: bool,
    /// The width of the thinner dynamic body.
    width: f32,
    pub rest_overlap: f32,
    /// δ₁, or 0 if the contact does not stiffen.
    onset: f32,
    /// JKR's δ₀ and pull-off force, which are 0 beyond its range.
    adhesion_overlap: f32,
    pub pull_off: f32,
    pub bridge_force: f32,
    pub params: &'a Params,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Deflection {
    pub stiffness: f32,
    /// The elastic force over the stiffness.
    pub length: f32,
    /// a² / R for a contact of radius a, which for Hertz is the overlap.
    pub depth: f32,
}

/// The width of a pair's thinner dynamic body.
#[inline]
pub(super) fn grain_width(a: &Body, b: &Body) -> f32 {
    if b.is(BodyFlags::DYNAMIC) { a.width.min(b.width) } else { a.width }
}

impl<'a> ContactLaw<'a> {
    /// `overlap` and `approach` are those of the deepest point.
    #[inline(always)]
    pub fn new(
        (material, cohesion): (&'a CombinedMaterial, Option<&Cohesion>),
        history: &ContactHistory,
        width: f32,
        [overlap, approach]: [f32; 2],
        params: &'a Params,
    ) -> Self {
        let (is_hertz, rest_overlap) =
            (params.model == HERTZ && !material.is_flat, overlap.min(history.rest_overlap).max(0.0));
        let adhesion = cohesion.filter(|cohesion| -overlap < cohesion.adhesion_range);
        let mut law = Self {
            material,
            is_hertz,
            width,
            rest_overlap,
            onset: 0.0,
            adhesion_overlap: adhesion.map_or(0.0, |cohesion| cohesion.adhesion_overlap),
            pull_off: adhesion.map_or(0.0, |cohesion| cohesion.pull_off),
            bridge_force: cohesion.map_or(0.0, |cohesion| cohesion.bridge_force_at(-overlap)),
            params,
        };
        if law.stiffens() {
            law.onset = law.next_onset(history.onset, overlap - rest_overlap, approach);
        }
        law
    }

    #[inline]
    fn stiffens(&self) -> bool {
        self.params.max_dem_doublings != 0
    }

    /// An impact at the speed v goes no deeper than v / ω₀, so δ₁ rises to that and only a load stiffens the contact.
    fn next_onset(&self, stored: f32, overlap: f32, approach: f32) -> f32 {
        let least = STIFFENING_ONSET * self.width;
        let onset = if stored == 0.0 { overlap.max(least) } else { stored };
        if overlap > onset {
            let slow = ONSET_REST_SPEED * self.relaxation_step();
            let fall = if approach.abs() * self.params.substep < slow { 0.25 * slow * onset / overlap } else { 0.0 };
            return (onset - fall).max(least);
        }
        let impact = (approach / self.params.penalty_frequency).min(DEFAULT_PENETRATION * self.width);
        if approach > 0.0 { onset.max(impact) } else { overlap.max(least) }
    }

    /// δ / δ₁ − 1, from 0 up to where the growth has its cap.
    fn growth_exponent(&self, overlap: f32) -> f32 {
        (overlap / self.onset - 1.0).clamp(0.0, LN_2 * (self.params.max_dem_doublings as f32 + 0.5))
    }

    /// `overlap` includes the rest overlap.
    #[inline(always)]
    pub fn deflection_at(&self, overlap: f32, inverse_effective_mass: f32) -> Deflection {
        let (elastic, params) = (overlap - self.rest_overlap, self.params);
        let hertz = |depth: f32, length: f32| Deflection {
            stiffness: 1.5 * self.material.stiffness * depth.sqrt(),
            length: 2.0 / 3.0 * length,
            depth,
        };
        if self.pull_off > 0.0 {
            let x = jkr_root(elastic / self.adhesion_overlap);
            let depth = self.adhesion_overlap * (x * x) * (x * x);
            return hertz(depth, depth - self.adhesion_overlap * x);
        }
        let depth = elastic.max(MIN_DEPTH);
        if self.is_hertz {
            return hertz(depth, depth);
        }
        let stiffness = if params.stiffness > 0.0 {
            params.stiffness
        } else {
            params.penalty_frequency.powi(2) / inverse_effective_mass
        };
        if !self.stiffens() || depth <= self.onset {
            return Deflection { stiffness, length: depth, depth };
        }
        let exponent = self.growth_exponent(depth);
        Deflection { stiffness: stiffness * (2.0 * exponent).exp(), length: depth - exponent * self.onset, depth }
    }

    /// How far a rest overlap or an onset falls in a substep: a share of the speed √(g R).
    fn relaxation_step(&self) -> f32 {
        RELAXATION_SPEED * (0.5 * self.width * self.params.relaxation_gravity).sqrt() * self.params.substep
    }

    /// Keeps the rest overlap and the onset for the next substep. `acceleration` is the normal force over the effective
    /// mass.
    #[inline(always)]
    pub fn store(&self, history: &mut ContactHistory, acceleration: f32) {
        (history.rest_overlap, history.onset) = (self.rest_overlap, self.onset);
        if self.rest_overlap > 0.0 && acceleration < MAX_RELAXATION_WEIGHTS * self.params.relaxation_gravity {
            history.rest_overlap = (self.rest_overlap - self.relaxation_step()).max(0.0);
        }
    }

    /// Asks for the substeps that a stiffened contact will need two substeps from now.
    #[inline(always)]
    pub fn request_substeps(&self, overlap: f32, approach: f32, coordination: f32, substep: &Substep) {
        let ahead = overlap - self.rest_overlap + 2.0 * approach.max(0.0) * self.params.substep;
        if !self.stiffens() || ahead <= self.onset {
            return;
        }
        let frequency = self.growth_exponent(ahead).exp() * self.params.penalty_frequency;
        let request = match frequency * self.params.substep * (2.0 * coordination.max(4.0)).sqrt() {
            phase if phase > 1.0 => DOUBLE_SUBSTEPS,
            phase if phase > HALVING_PHASE && substep.ends_step() => KEEP_SUBSTEPS,
            _ => 0,
        };
        if substep.request.load(Relaxed) < request {
            substep.request.fetch_max(request, Relaxed);
        }
    }

    /// How much of an overlap is removed directly, between bodies of which the thinner has this width. By default a rest
    /// overlap is left to relax.
    #[inline]
    pub fn excess_of(&self, overlap: f32, width: f32) -> f32 {
        let Params { max_penetration, position_correction, model, .. } = *self.params;
        let by_default = DEFAULT_PENETRATION * width + self.rest_overlap;
        let limit = if max_penetration < 0.0 { by_default } else { max_penetration };
        if model == HERTZ { 0.0 } else { position_correction * (overlap - limit).max(0.0) }
    }
}
