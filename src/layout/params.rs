use encase::ShaderType;
use glam::{DVec3, IVec3, UVec3, Vec3};

use super::Position;
use crate::model::Settings;
use crate::{DEFAULT_SLOP, LARGEST_DEFAULT_SLOP, SOFTNESS_FOR_BIAS};

/// How long bodies rest before they may sleep, in seconds.
const REST_TIME: f64 = 0.5;
/// The share of a joint's error that is corrected in each substep, as a multiple of β, and at most.
const JOINT_BIAS: f32 = 1.5;
const LARGEST_JOINT_BIAS: f32 = 0.5;

/// The settings as the stages use them. From `body_count` on, the fields describe the device's buffers.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(crate) struct Params {
    pub gravity: Vec3,
    pub dt: f32,
    pub substep: f32,
    /// β / dt.
    pub bias_rate: f32,
    pub softness: f32,
    pub joint_bias_rate: f32,
    /// A joint's softness for each unit of bias, if it has a colour. Jacobi needs twice as much.
    pub joint_yield: f32,
    /// Negative for the default, which depends on the pair.
    pub slop: f32,
    pub max_push_speed: f32,
    pub restitution_threshold: f32,
    pub warm_start: u32,
    /// Steps of rest before sleep, or 0 if nothing sleeps.
    pub rest_steps: u32,
    /// Of the world. They are out of reach if it has none.
    pub bounds_low: Corner,
    pub bounds_high: Corner,
    pub body_count: u32,
    pub plane_count: u32,
    pub planes_move: u32,
    /// A power of two.
    pub cell_count: u32,
    /// A page holds the pairs owned by this many consecutive slots.
    pub page_slots: u32,
    /// Keys of the solve order in a page.
    pub page_keys: u32,
    pub page_count: u32,
    /// Records in a page.
    pub capacity: u32,
    /// The ids of joints, those that are gone included.
    pub joint_count: u32,
    /// Chains in the hash of jointed pairs: a power of two.
    pub joint_heads: u32,
    /// No joint has this colour or a later one.
    pub joint_colours: u32,
    /// Where the joints' part of the table begins.
    pub first_joint_key: u32,
    /// How many of a page's notices travel back with each step.
    pub notice_room: u32,
}

/// A [`Position`] in a uniform.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(crate) struct Corner {
    coarse: IVec3,
    fine: UVec3,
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

    /// `width` is that of a pair's smaller body.
    pub fn slop_for(&self, width: f32) -> f32 {
        if self.slop < 0.0 { (DEFAULT_SLOP * width).min(LARGEST_DEFAULT_SLOP) } else { self.slop }
    }

    pub fn with_settings(self, settings: &Settings) -> Self {
        let dt = settings.dt as f32;
        let joint_bias = (JOINT_BIAS * settings.baumgarte).min(LARGEST_JOINT_BIAS);
        let sweeps = (settings.iterations + settings.relax_iterations) as f32;
        Self {
            gravity: settings.gravity,
            dt,
            substep: dt / settings.substep_count() as f32,
            bias_rate: settings.baumgarte / dt,
            softness: settings.softness,
            joint_bias_rate: joint_bias * settings.substep_count() as f32 / dt,
            joint_yield: SOFTNESS_FOR_BIAS / sweeps,
            slop: settings.slop.unwrap_or(-1.0),
            max_push_speed: settings.max_push_speed,
            restitution_threshold: settings.restitution_threshold,
            warm_start: settings.warm_start.into(),
            rest_steps: if settings.sleep { (REST_TIME / settings.dt).round().max(2.0) as u32 } else { 0 },
            bounds_low: Corner::new(settings.bounds.map_or(DVec3::MIN, |[low, _]| low)),
            bounds_high: Corner::new(settings.bounds.map_or(DVec3::MAX, |[_, high]| high)),
            ..self
        }
    }
}
