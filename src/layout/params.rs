//! The uniform that every kernel reads: the settings, and the sizes of the device's buffers.

use encase::ShaderType;
use glam::{DVec3, I64Vec3, IVec3, UVec2, UVec3, Vec3, Vec3A};

use super::declare::{Wgsl, uniform};
use super::{Body, Division, Position};
use crate::constants::{
    CONSTRAINT, DEFAULT_SLOP, HERTZ, MAX_DEFAULT_SLOP, MAX_PASS_DOUBLINGS, PENALTY, PENALTY_PHASE_STEP,
    SOFTNESS_FOR_BIAS, WHOLE_STEP,
};
use crate::model::{ContactModel, Fluid, Settings};

/// How long bodies rest before they may sleep, in seconds.
const REST_TIME: f64 = 0.5;
/// The share of a joint's error that is corrected in each substep, as a multiple of β, and at most.
const JOINT_BIAS: f32 = 1.5;
const MAX_JOINT_BIAS: f32 = 0.5;

uniform! {
    /// The settings as the stages use them. From `skin` on, the fields are the back end's own.
    struct Params {
        gravity: Vec3,
        dt: f32,
        /// This and `substeps` are those of an island that has not doubled its substeps, as are the two bias rates.
        substep: f32,
        model: u32,
        substeps: u32,
        has_automatic_substeps: u32,
        max_doublings: u32,
        iterations: u32,
        relax_iterations: u32,
        /// How far ahead collisions are looked for: the longest that the interval can be, or 0 in a force model.
        horizon: f32,
        /// When the interval starts, in parts of `WHOLE_STEP`.
        interval_start: u32,
        /// What stored impulses are divided by to give forces: the undivided substep, or 1 in a force model. An island
        /// that doubles its substeps gives half as much in each, so nothing stored has to be rescaled.
        load_time: f32,
        /// These three are negative for their defaults.
        stiffness: f32,
        damping: f32,
        max_penetration: f32,
        position_correction: f32,
        /// ω₀ of a penalty contact that has not stiffened.
        penalty_frequency: f32,
        /// How often penalty contact has doubled the world's substeps, which `substep` and `substeps` include, and how
        /// often it may.
        dem_doublings: u32,
        max_dem_doublings: u32,
        max_initial_overlap: f32,
        /// The size of gravity, or of the Earth's if there is none.
        relaxation_gravity: f32,
        has_adhesive_pairs: u32,
        /// The viscosity is 0 if there is no fluid.
        fluid_velocity: Vec3,
        fluid_density: f32,
        fluid_viscosity: f32,
        /// The periodic cell. Its size, and the reciprocal of that, are 0 along an axis that is not periodic.
        cell_low: Corner,
        cell_size: Corner,
        period: Vec3,
        inverse_period: Vec3,
        /// β / dt.
        bias_rate: f32,
        softness: f32,
        joint_bias_rate: f32,
        /// A joint's softness for each unit of bias, if it has a colour. Jacobi needs twice as much.
        joint_softness_per_bias: f32,
        /// The slop is negative for the default, which depends on the pair.
        slop: f32,
        max_push_speed: f32,
        /// The threshold is negative for the default, likewise.
        restitution_threshold: f32,
        warm_start: u32,
        /// Steps of rest before sleep, or 0 if nothing sleeps.
        rest_steps: u32,
        has_bounds: u32,
        /// The corners of the world's bounds. They are out of reach if it has none.
        bounds_low: Corner,
        bounds_high: Corner,
        /// The common Verlet skin: how far a dynamic body may go in a DEM batch, as a share of its width.
        skin: f32,
        /// The DEM batch lasts no longer than this, in seconds and in substeps.
        dem_batch_time: f32,
        dem_batch_substeps: u32,
        /// Whether a DEM batch also ends with each step, for its events.
        stops_each_step: u32,
        /// Whether pairs have their materials combined in full.
        combines_materials: u32,
        /// Whether any pair may have restitution.
        bounces: u32,
        material_pair_count: u32,
        motion_term_count: u32,
        body_count: u32,
        /// The first cell and the node count of the tree of planes, which follows the shapes.
        first_plane_cell: u32,
        plane_nodes: u32,
        planes_share_bits: u32,
        planes_move: u32,
        /// The buckets of the spatial hash: a power of two.
        cell_count: u32,
        /// A page holds the pairs owned by this many consecutive body slots.
        page_slots: u32,
        /// Keys of the solve order in a page.
        page_keys: u32,
        page_count: u32,
        /// The contact slots in a page.
        capacity: u32,
        /// The count of joints' ids, those that are gone included.
        joint_count: u32,
        /// The buckets in the hash of jointed pairs: a power of two.
        joint_heads: u32,
        /// No joint has this colour or a later one.
        joint_colours: u32,
        /// The trees of links, and their links that have mass.
        articulation_count: u32,
        link_count: u32,
        /// The most batches that the small islands of a page can fill, and those that span pages.
        page_batches: u32,
        spanning_batches: u32,
        /// Where parts of the table begin.
        first_joint_key: u32,
        first_class_key: u32,
        first_body_key: u32,
        first_joint_place: u32,
        first_summary: u32,
        /// The wrenches that each page's neighbour list has room for.
        wrench_capacity: u32,
        /// Where the bodies' lists of contacts begin in the table.
        first_adjacency: u32,
        /// How many of a page's raw events travel back with each step.
        event_capacity: u32,
        /// A 0 that no compiler can see, for `shaders/common/prefetch.wgsl` and `shaders/constraint/jacobi.wgsl`.
        zero: u32,
        /// What the step's commands have room for, as in [`Demand`](super::Demand). `recorded_levels` and
        /// `recorded_bodies` are for large islands.
        recorded_batches: UVec2,
        recorded_batch_levels: UVec2,
        recorded_impact_rounds: UVec3,
        recorded_listed_bodies: u32,
        recorded_levels: u32,
        recorded_bodies: u32,
        /// Three bits of pass doublings for each number of doublings, and the doublings from which on a single
        /// workgroup solves the large islands.
        recorded_passes: u32,
        few_from: u32,
        /// The `OPTIONAL_WORK` that has dispatches.
        recorded_work: u32,
        /// The step has an interval at each multiple of `dt` over 2 to this power.
        recorded_interval_doublings: u32,
        /// Whether a contact slot may have outlasted the overlap of its fat AABBs, as in a divided step.
        has_kept_pairs: u32,
    }
}

/// A [`Position`] in a uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub(crate) struct Corner {
    coarse: IVec3,
    fine: UVec3,
}

impl Wgsl for Corner {
    const IS_ALIGNED: bool = true;

    fn name() -> String {
        Position::name()
    }
}

impl Corner {
    fn new(metres: DVec3) -> Self {
        let Position { coarse, fine, .. } = Position::new(metres);
        Self { coarse, fine }
    }

    pub fn position(self) -> Position {
        Position::from_words(self.coarse, self.fine)
    }
}

impl Params {
    pub fn new(settings: &Settings) -> Self {
        Self::default().with_settings(settings)
    }

    /// The same, once penalty contact has doubled the substeps this often.
    pub fn doubled(settings: &Settings, dem_doublings: u32) -> Self {
        Self { dem_doublings, ..Self::default() }.with_settings(settings)
    }

    #[inline]
    pub fn is_periodic(&self) -> bool {
        self.period != Vec3::ZERO
    }

    /// The offset from a to the nearest image of b, in the units of a position.
    #[inline]
    pub fn exact_offset_between(&self, a: &Body, b: &Body) -> I64Vec3 {
        self.nearest_image(b.centre().to_fixed() - a.centre().to_fixed())
    }

    #[inline(always)]
    pub fn nearest_image(&self, offset: I64Vec3) -> I64Vec3 {
        let periods = Position::rounded_length_of(offset) * Vec3A::from(self.inverse_period);
        if !self.is_periodic() || periods.abs().cmple(Vec3A::splat(0.5)).all() {
            return offset;
        }
        offset - periods.map(f32::round_ties_even).as_i64vec3() * self.cell_size.position().to_fixed()
    }

    #[inline]
    pub fn offset_between(&self, a: &Body, b: &Body) -> Vec3 {
        Position::length_of(self.exact_offset_between(a, b)).as_vec3()
    }

    pub fn is_force_model(&self) -> bool {
        self.model != CONSTRAINT
    }

    /// The parameters of the constraint model's interval that starts at this time.
    pub fn for_interval(&self, start: u32) -> Self {
        let params = Self { interval_start: start, ..*self };
        Self { horizon: self.dt / (1 << params.min_interval_doublings()) as f32, ..params }
    }

    /// The horizon as the first interval has it. What outlasts an interval allows for a whole step's fall.
    pub fn step_horizon(&self) -> f32 {
        if self.is_force_model() { 0.0 } else { self.dt }
    }

    /// The time before this interval, in undivided substeps.
    pub fn substeps_before_interval(&self) -> f32 {
        (self.dt / self.load_time).round() * self.interval_start as f32 / WHOLE_STEP as f32
    }

    pub fn is_later_interval(&self) -> bool {
        self.interval_start != 0
    }

    /// An interval starts at a multiple of its own length.
    pub fn min_interval_doublings(&self) -> u32 {
        MAX_PASS_DOUBLINGS - (self.interval_start | WHOLE_STEP).trailing_zeros()
    }

    /// The parameters of an island that divides its step in this way. The horizon is then one collision pass.
    pub fn divided(&self, division: Division) -> Self {
        let times = (1 << division.doublings) as f32;
        Self {
            substep: self.substep / times,
            substeps: division.substeps(self.substeps),
            horizon: self.substep / times * division.pass_length(self.substeps) as f32,
            bias_rate: self.bias_rate * times,
            joint_bias_rate: self.joint_bias_rate * times,
            ..*self
        }
    }

    /// The share of a stored impulse that one substep gives.
    pub fn substep_scale(&self) -> f32 {
        self.substep / self.load_time
    }

    /// About the share of the step's motion that came after the manifolds were last built. The parameters must be
    /// [divided](Self::divided).
    pub fn last_pass_fraction(&self) -> f32 {
        if self.is_force_model() { 1.0 } else { (self.horizon / self.dt).min(1.0) }
    }

    /// `width` is that of a pair's smaller body.
    pub fn slop_for(&self, width: f32) -> f32 {
        if self.slop < 0.0 { (DEFAULT_SLOP * width).min(MAX_DEFAULT_SLOP) } else { self.slop }
    }

    pub fn with_settings(self, settings: &Settings) -> Self {
        let dt = settings.dt as f32;
        let joint_bias = (JOINT_BIAS * settings.baumgarte).min(MAX_JOINT_BIAS);
        let iterations = (settings.iterations + settings.relax_iterations) as f32;
        let dem_doublings = self.dem_doublings.min(settings.max_dem_doublings());
        let substeps = settings.substep_count() << dem_doublings;
        let period = settings.periodic.map_or(DVec3::ZERO, |periodic| periodic.period());
        let fluid = settings.fluid.unwrap_or(Fluid::new(0.0, 0.0));
        let gravity = if settings.gravity == Vec3::ZERO { Settings::default().gravity } else { settings.gravity };
        Self {
            gravity: settings.gravity,
            dt,
            substep: dt / substeps as f32,
            model: match settings.contact_model {
                ContactModel::Constraint => CONSTRAINT,
                ContactModel::Penalty => PENALTY,
                ContactModel::Hertz => HERTZ,
            },
            substeps,
            has_automatic_substeps: settings.has_automatic_substeps().into(),
            max_doublings: settings.max_doublings(),
            iterations: settings.iterations,
            relax_iterations: settings.relax_iterations,
            horizon: if settings.is_force_model() { 0.0 } else { dt },
            load_time: if settings.is_force_model() { 1.0 } else { dt / settings.substep_count() as f32 },
            stiffness: settings.stiffness.unwrap_or(-1.0),
            damping: settings.damping.unwrap_or(-1.0),
            max_penetration: settings.max_penetration.unwrap_or(-1.0),
            position_correction: settings.position_correction,
            penalty_frequency: PENALTY_PHASE_STEP * settings.substep_count() as f32 / dt,
            dem_doublings,
            max_dem_doublings: settings.max_dem_doublings(),
            max_initial_overlap: settings.max_initial_overlap,
            relaxation_gravity: gravity.length(),
            has_adhesive_pairs: settings.has_adhesive_pairs().into(),
            fluid_velocity: fluid.velocity,
            fluid_density: fluid.density,
            fluid_viscosity: fluid.viscosity,
            cell_low: Corner::new(settings.periodic.map_or(DVec3::ZERO, |periodic| periodic.low)),
            cell_size: Corner::new(period),
            period: period.as_vec3(),
            inverse_period: period.map(|length| if length > 0.0 { length.recip() } else { 0.0 }).as_vec3(),
            material_pair_count: settings.material_pairs.len() as u32,
            bias_rate: settings.baumgarte / dt,
            softness: settings.softness,
            joint_bias_rate: joint_bias * settings.substep_count() as f32 / dt,
            joint_softness_per_bias: SOFTNESS_FOR_BIAS / iterations,
            slop: if settings.is_force_model() { 0.0 } else { settings.slop.unwrap_or(-1.0) },
            max_push_speed: settings.max_push_speed,
            restitution_threshold: settings.restitution_threshold.unwrap_or(-1.0),
            warm_start: settings.warm_start.into(),
            rest_steps: if settings.sleep { (REST_TIME / settings.dt).round().max(2.0) as u32 } else { 0 },
            has_bounds: settings.bounds.is_some().into(),
            bounds_low: Corner::new(settings.bounds.map_or(DVec3::MIN, |[low, _]| low)),
            bounds_high: Corner::new(settings.bounds.map_or(DVec3::MAX, |[_, high]| high)),
            ..self
        }
    }
}
