//! What the CPU's force models keep from one substep to the next.

use glam::{Vec3, Vec3A, Vec4};

use super::{CombinedMaterial, Contact, Point};

/// Substeps that share one neighbour list.
#[derive(Clone)]
pub(crate) struct DemBatch {
    pub substeps_left: u32,
    /// By id: the body's displacement in the DEM batch, and what its turning has left of its Verlet skin.
    pub skins: Vec<Vec4>,
    /// The places in `contacts` of the pairs that could touch. Those `Contact`s are out of date while `is_ahead`.
    pub neighbours: Vec<usize>,
    /// The first of the neighbours, which are not two plain spheres. They are copied here to lie side by side.
    pub general_pairs: Vec<Contact>,
    /// The rest of them.
    pub tiles: Vec<SphereTile>,
    /// By id: the body's tile and its place there, if it is in one.
    pub tile_places: Vec<Option<[u32; 2]>>,
    pub is_ahead: bool,
    /// By place in `neighbours`. There is none in a world without cohesion.
    pub cohesion: Vec<Cohesion>,
    /// One for each general pair.
    pub wrenches: Vec<ContactWrench>,
    /// Each is twice a place in `neighbours`, plus 1 for the pair's second body. A body's are in the order of summing.
    pub body_contacts: Vec<u32>,
    /// By id: where the body's entries in `body_contacts` start.
    pub adjacency_starts: Vec<u32>,
}

impl DemBatch {
    /// A body's general pairs, each as a place in `neighbours` and which of the pair's two the body is.
    #[inline]
    pub fn contacts_of(&self, id: usize) -> impl Iterator<Item = (usize, usize)> {
        let entries = &self.body_contacts[self.adjacency_starts[id] as usize..self.adjacency_starts[id + 1] as usize];
        entries.iter().map(|&entry| (entry as usize / 2, entry as usize % 2))
    }
}

/// The force and the position correction act on b, and their opposites on a. Each torque is about its own body's
/// centre.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContactWrench {
    pub force: Vec3,
    pub torques: [Vec3; 2],
    /// Moves b out of a deep overlap, by this times its inverse mass.
    pub correction: Vec3,
}

/// What a body's contacts add up to.
#[derive(Clone, Copy, Default)]
pub(crate) struct WrenchSum {
    pub force: Vec3A,
    pub torque: Vec3A,
    pub correction: Vec3,
    /// How many of them bear a load.
    pub contact_count: u32,
}

impl WrenchSum {
    /// `side` is 0 for the contact's body a, and 1 for b.
    #[inline(always)]
    pub fn add(&mut self, wrench: &ContactWrench, side: usize) {
        let sign = [-1.0, 1.0][side];
        self.force += sign * Vec3A::from(wrench.force);
        self.torque += Vec3A::from(wrench.torques[side]);
        self.correction += sign * wrench.correction;
        self.contact_count += u32::from(wrench.force != Vec3::ZERO);
    }
}

/// A pair's cohesion, as `shaders/materials/cohesion.wgsl` has it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cohesion {
    /// JKR's δ₀.
    pub adhesion_overlap: f32,
    pub pull_off: f32,
    pub adhesion_range: f32,
    pub bridge_force: f32,
    pub bridge_scale: f32,
    pub bridge_range: f32,
    pub bond: BondLaw,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BondLaw {
    pub axial: f32,
    pub shear: f32,
    pub bending: f32,
    pub twisting: f32,
    pub radius: f32,
    pub range: f32,
    pub tensile_strength: f32,
    pub shear_strength: f32,
    /// The gap below which a bond forms in the first substep of the DEM batch, if one is to.
    pub forming_gap: Option<f32>,
}

/// What a force model's contact remembers.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContactHistory {
    pub friction: Vec3,
    pub rolling: Vec3,
    pub rest_overlap: f32,
    pub onset: f32,
    pub is_sliding: bool,
}

impl Contact {
    pub fn history(&self) -> ContactHistory {
        ContactHistory {
            friction: self.friction_impulse,
            rolling: self.rolling_load,
            rest_overlap: self.slop,
            onset: self.stiffening_onset,
            is_sliding: self.is_sliding,
        }
    }

    pub fn set_history(&mut self, history: ContactHistory) {
        (self.friction_impulse, self.rolling_load, self.is_sliding) =
            (history.friction, history.rolling, history.is_sliding);
        (self.slop, self.stiffening_onset) = (history.rest_overlap, history.onset);
    }
}

/// Plain spheres that lie near each other, few enough for one core's cache, with all their pairs. A pair that spans two
/// tiles is in both, and each works out the same bits for it.
#[derive(Clone, Default)]
pub(crate) struct SphereTile {
    /// The ids of its own spheres, and then of the ghosts: those of other tiles that they may touch.
    pub ids: Vec<u32>,
    /// In the order of `contacts`, which is the order of summing.
    pub pairs: Vec<SpherePair>,
    /// One for each of its own spheres, and a last one that takes the ghosts' wrenches.
    pub sums: Vec<WrenchSum>,
}

/// Two plain spheres, in a quarter of a [`Contact`]'s memory.
#[derive(Clone, Copy)]
pub(crate) struct SpherePair {
    /// The places of a and b in the tile's `ids`.
    pub ends: [u32; 2],
    /// Its place in `neighbours`.
    pub place: u32,
    pub material: CombinedMaterial,
    pub history: ContactHistory,
    /// The offset from a to b and the normal force in the last substep, if they touched.
    pub touch: Option<(Vec3, f32)>,
}

impl SpherePair {
    pub fn new(contact: &Contact, ends: [u32; 2], place: u32) -> Self {
        let touch = (contact.count > 0).then_some((contact.offset, contact.points[0].impulse));
        Self { ends, place, material: contact.material, history: contact.history(), touch }
    }

    /// The unit normal from a to b.
    #[inline]
    pub fn normal(offset: Vec3, distance: f32, radii: [f32; 2]) -> Vec3 {
        if distance > 1e-6 * radii[1] { offset * distance.recip() } else { Vec3::NEG_Y }
    }

    /// Brings the pair's contact up to date.
    pub fn store(&self, contact: &mut Contact, radii: [f32; 2], dt: f32) {
        contact.count = self.touch.is_some().into();
        let Some((offset, load)) = self.touch else { return contact.release() };
        let (normal, separation) =
            (Self::normal(offset, offset.length(), radii), offset.length() - (radii[0] + radii[1]));
        let anchor = normal * (radii[0] + 0.5 * separation);
        contact.points[0] = Point { anchor, separation, impulse: load, built_separation: separation };
        (contact.normal, contact.offset, contact.centre, contact.total_impulse) = (normal, offset, anchor, load * dt);
        contact.set_history(self.history);
    }
}
