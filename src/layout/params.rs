use encase::ShaderType;
use glam::Vec3;

use crate::model::Settings;

/// How long bodies rest before they may sleep, in seconds.
const REST_TIME: f64 = 0.5;

/// The settings as the stages use them. From `body_count` on, the fields describe the device's buffers.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(crate) struct Params {
    pub gravity: Vec3,
    pub dt: f32,
    pub substep: f32,
    /// β / dt.
    pub bias_rate: f32,
    pub softness: f32,
    /// Negative for the default, which depends on the pair.
    pub slop: f32,
    pub max_push_speed: f32,
    pub restitution_threshold: f32,
    pub warm_start: u32,
    /// Steps of rest before sleep, or 0 if nothing sleeps.
    pub rest_steps: u32,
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
}

impl Params {
    pub fn new(settings: &Settings) -> Self {
        let dt = settings.dt as f32;
        Self {
            gravity: settings.gravity,
            dt,
            substep: dt / settings.substep_count() as f32,
            bias_rate: settings.baumgarte / dt,
            softness: settings.softness,
            slop: settings.slop.unwrap_or(-1.0),
            max_push_speed: settings.max_push_speed,
            restitution_threshold: settings.restitution_threshold,
            warm_start: settings.warm_start.into(),
            rest_steps: if settings.sleep { (REST_TIME / settings.dt).round().max(2.0) as u32 } else { 0 },
            ..Self::default()
        }
    }
}
