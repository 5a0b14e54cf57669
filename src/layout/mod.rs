//! The records that Rust and WGSL share, and a world's state in terms of them.

mod articulation;
mod blast_targets;
mod body;
mod contact;
mod declare;
mod dem;
mod division;
mod edit;
mod features;
mod joint;
mod material;
mod messages;
mod motion;
mod params;
mod partial_stats;
mod planes;
mod position;
mod records;
mod retune;
mod schedule;
mod shape_pool;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::constants::BodyFlags;

pub(crate) use articulation::{Articulations, DriveMargin, JointLaw, Link, LinkPlace};
pub(crate) use blast_targets::BlastTargets;
pub(crate) use body::{Body, BodyInsert, Dynamics};
pub(crate) use contact::{
    CombinedMaterial, Contact, ExtraPoints, Key, Manifold, Point, Vec4Slot, cell_count, from_columns, has_closed_form,
    to_columns,
};
pub(crate) use dem::{BondLaw, Cohesion, ContactHistory, ContactWrench, DemBatch, SpherePair, SphereTile, WrenchSum};
pub(crate) use division::{Division, Substepping};
pub(crate) use edit::{BodyEdit, EditList};
pub(crate) use features::{Features, Shapes};
pub(crate) use messages::*;
pub(crate) use params::Params;
pub(crate) use planes::{Plane, PlaneTree};
pub(crate) use records::*;
pub(crate) use retune::contacts_need_retuning;
pub(crate) use schedule::{Iteration, Schedule, impact_iterations_for, impact_sweeps_for};
pub(crate) use shape_pool::{Compaction, ShapePool, SharedGeometry, cells_of};
pub(crate) use watch::{Column, Watch};

/// Every record that the shaders share.
pub(crate) fn describe_records() -> impl Iterator<Item = declare::Description> {
    [params::describe(), body::describe(), records::describe(), contact::describe(), messages::describe()]
        .into_iter()
        .flatten()
        .chain(articulation::describe())
}

/// What a [`PoseBuffer`](crate::interop::PoseBuffer) holds in each entry's `measure`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoseMeasure {
    /// 0.
    Nothing,
    /// The largest normal force from one other body, in newtons. It takes a pass over the contacts.
    Force,
    /// How often the body's island has doubled its [substeps](crate::Settings::substep_count).
    Doublings,
}

/// The external force and torque for the next step, about the centre of mass.
#[derive(Clone, Copy, Default)]
pub(crate) struct ExternalForce {
    pub force: glam::Vec3,
    pub torque: glam::Vec3,
}

/// Whatever changes a result, in a form that belongs to neither back end. Bodies are named by id throughout.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub step: u64,
    /// Every feature that the bodies have ever needed. These choose the kernels, and with them the rounding.
    pub features: Features,
    pub bodies: Vec<Body>,
    pub solver_bodies: Vec<SolverBody>,
    /// How many bodies came to the same numbered world before each. Colours go by these, since ids depend on the other
    /// worlds.
    pub ordinals: Vec<u32>,
    /// By id, for the bodies that have `HAS_FORCE`.
    pub external_forces: BTreeMap<u32, ExternalForce>,
    /// By id, for the bodies that have `HAS_SURFACE_VELOCITY`.
    pub surface_velocities: BTreeMap<u32, glam::Vec3>,
    /// By id. The list may end early, and the remaining bodies then have the default.
    pub materials: Vec<Material>,
    pub force_sensors: Vec<WallForceSensor>,
    /// By id, for the kinematic bodies that have prescribed motions.
    pub motions: BTreeMap<u32, Vec<MotionTerm>>,
    /// By id, for the same bodies: the CPU's d₀ and d₁ of this step (`shaders/prescribed_motion.wgsl`), each as a linear
    /// and an angular velocity.
    pub deviations: BTreeMap<u32, [[glam::Vec3; 2]; 2]>,
    /// How often penalty contact has doubled the world's substeps.
    pub dem_doublings: u32,
    pub shapes: ShapePool,
    /// One for each pair of bodies or parts whose swept AABBs overlapped, sorted by key. In a force model only those
    /// that are [lasting](Self::lasting_contacts) change a result.
    pub contacts: Vec<Contact>,
    /// Always empty. The CPU builds the next step's contacts in its memory.
    pub spare_contacts: Vec<Contact>,
    /// By id.
    pub joints: Vec<Joint>,
    /// By joint id. The list may end early, and the remaining joints then have the default.
    pub transmissions: Vec<Transmission>,
    /// The CPU's trees of links. They change no result, and a joint that changes them ends them.
    pub articulations: Option<Arc<Articulations>>,
    /// By id, in the CPU's first interval of a world with links. Otherwise it is empty.
    pub drive_margins: Vec<DriveMargin>,
    /// What the CPU's force models know of `contacts`. It changes no result, and any edit ends it.
    pub dem_batch: Option<DemBatch>,
    /// Where the CPU's blasts find the bodies. It changes no result, and a step ends it.
    pub blast_targets: BlastTargets,
}

impl State {
    pub fn drive_margin(&self, id: usize) -> DriveMargin {
        self.drive_margins.get(id).copied().unwrap_or_default()
    }

    /// Puts a body at its id.
    pub fn place(&mut self, new_body: BodyInsert) {
        let BodyInsert { body, solver_body, surface_velocity, ordinal, material } = new_body;
        let id = body.id as usize;
        self.pad(id + 1);
        (self.bodies[id], self.solver_bodies[id], self.ordinals[id]) = (body, solver_body, ordinal);
        self.surface_velocities.extend(body.is(BodyFlags::HAS_SURFACE_VELOCITY).then_some((body.id, surface_velocity)));
        self.set_material(id, material);
        self.blast_targets.note_move(&body);
        (self.features, self.dem_batch) = (self.features.with(Features::of(&new_body)), None);
    }

    pub fn transmission(&self, id: usize) -> Transmission {
        self.transmissions.get(id).copied().unwrap_or_default()
    }

    pub fn set_transmission(&mut self, id: usize, transmission: Transmission) {
        if self.features.transmissions {
            self.transmissions.resize(self.transmissions.len().max(id + 1), Transmission::default());
            self.transmissions[id] = transmission;
        }
    }

    pub fn material(&self, id: usize) -> Material {
        self.materials.get(id).copied().unwrap_or_default()
    }

    pub fn set_material(&mut self, id: usize, material: Material) {
        if material != self.material(id) {
            self.materials.resize(self.materials.len().max(id + 1), Material::default());
            self.materials[id] = material;
        }
    }

    /// The contacts that change a result. In a force model, these are the ones with points or an event to end, and the
    /// contacts for the whole of their composites.
    pub fn lasting_contacts(&self, is_force_model: bool) -> impl Iterator<Item = &Contact> {
        let lasts = move |contact: &Contact| !is_force_model || contact.count > 0 || contact.report != 0;
        let pairs = self.contacts.chunk_by(|one, other| one.bodies() == other.bodies());
        let pairs = pairs.filter(move |pair| pair.iter().any(lasts));
        pairs.flatten().filter(move |contact| !contact.is_of_parts() || lasts(contact))
    }

    /// Adds removed bodies until there are `count` at least.
    pub fn pad(&mut self, count: usize) {
        let ids = self.bodies.len() as u32..count as u32;
        self.bodies.extend(ids.map(|id| Body { id, flags: BodyFlags::REMOVED, ..Body::default() }));
        self.solver_bodies.resize(self.bodies.len(), SolverBody::default());
        self.ordinals.resize(self.bodies.len(), 0);
    }
}
