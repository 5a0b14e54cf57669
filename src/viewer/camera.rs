//! A camera that orbits a point, with up opposite to gravity.

use encase::ShaderType;
use glam::{DVec3, IVec3, Mat3, Quat, Vec2, Vec3};

use crate::COARSE_PER_METRE;
use crate::model::{Body, BodyType, Shape};
use crate::scene::Scene;

/// The tangent of half the vertical field of view.
const HALF_VIEW: f32 = 0.4;
const RADIANS_PER_PIXEL: f32 = 0.006;

/// The twin of `View` in `shaders/render/bodies.wgsl`.
#[derive(ShaderType)]
pub(super) struct View {
    origin: IVec3,
    near: f32,
    eye_offset: Vec3,
    focus_distance: f32,
    axes: Mat3,
    up: Vec3,
    zoom: Vec2,
}

pub(super) struct Camera {
    focus: DVec3,
    distance: f32,
    yaw: f32,
    pitch: f32,
    up: Vec3,
}

impl Camera {
    /// Frames the bodies that move, and the way down to the scenery below them.
    pub fn framing(scene: &Scene) -> Self {
        let up = (-scene.settings.gravity).normalize_or(Vec3::Y);
        let any_moves = scene.bodies.iter().any(|body| body.body_type == BodyType::Dynamic);
        let (subjects, scenery): (Vec<&Body>, Vec<&Body>) =
            scene.bodies.iter().partition(|body| body.body_type == BodyType::Dynamic || !any_moves);
        let reach = |body: &Body| match body.shape {
            Shape::Sphere { radius } => f64::from(radius),
            Shape::Box { half_extents } => half_extents.length().into(),
            Shape::Plane => 1.0,
        };
        let low = subjects.iter().map(|body| body.position - reach(body)).reduce(DVec3::min).unwrap_or(DVec3::NEG_ONE);
        let high = subjects.iter().map(|body| body.position + reach(body)).reduce(DVec3::max).unwrap_or(DVec3::ONE);
        let centre = low.midpoint(high);
        let drop = scenery.iter().map(|body| (centre - body.position).dot(up.as_dvec3())).fold(0.0, f64::max);
        let ground = centre - up.as_dvec3() * drop;
        let (low, high) = (low.min(ground), high.max(ground));
        Self {
            focus: low.midpoint(high),
            distance: 0.5 * low.distance(high) as f32 / HALF_VIEW,
            yaw: 0.6,
            pitch: 0.5,
            up,
        }
    }

    pub fn orbit(&mut self, pixels: Vec2) {
        self.yaw -= pixels.x * RADIANS_PER_PIXEL;
        self.pitch = (self.pitch + pixels.y * RADIANS_PER_PIXEL).clamp(-1.55, 1.55);
    }

    /// `drag` is in window heights.
    pub fn pan(&mut self, drag: Vec2) {
        self.focus +=
            (self.orientation() * Vec3::new(-drag.x, drag.y, 0.0) * 2.0 * HALF_VIEW * self.distance).as_dvec3();
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.88_f32.powf(notches)).clamp(1e-5, 1e7);
    }

    pub fn view(&self, aspect: f32) -> View {
        let origin = (self.focus * f64::from(COARSE_PER_METRE)).as_ivec3();
        let remainder = (self.focus - origin.as_dvec3() / f64::from(COARSE_PER_METRE)).as_vec3();
        let axes = Mat3::from_quat(self.orientation());
        View {
            origin,
            near: 0.005 * self.distance,
            eye_offset: remainder + axes.z_axis * self.distance,
            focus_distance: self.distance,
            axes,
            up: self.up,
            zoom: Vec2::new(aspect.recip(), 1.0) / HALF_VIEW,
        }
    }

    fn orientation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.up) * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }
}
