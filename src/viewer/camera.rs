//! A camera that orbits a point, with up opposite to gravity.

use glam::{DVec3, Quat, Vec2, Vec3};

use super::framing::Extent;

/// The tangent of half the field of view, across the shorter side.
const HALF_VIEW: f32 = 0.36;
const RADIANS_PER_POINT: f32 = 0.006;
/// The fraction of the picture that a framed scene fills.
const FILL: f32 = 0.9;

/// The area that is drawn to, in physical pixels.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    pub size: Vec2,
    /// The corners of the part that no panel covers.
    pub free: [Vec2; 2],
    /// Physical pixels in a logical one.
    pub scale: f32,
}

impl Viewport {
    fn half_free(&self) -> Vec2 {
        (0.5 * (self.free[1] - self.free[0])).max(0.1 * self.size)
    }

    /// The focal length in pixels.
    fn focal_length(&self) -> f32 {
        self.half_free().min_element() / HALF_VIEW
    }

    fn centre(&self) -> Vec2 {
        self.free[0].midpoint(self.free[1])
    }

    pub fn zoom(&self) -> Vec2 {
        2.0 * self.focal_length() / self.size
    }

    pub fn shift(&self) -> Vec2 {
        (2.0 * self.centre() / self.size - 1.0) * Vec2::new(1.0, -1.0)
    }
}

/// The ray from the eye through one pixel.
#[derive(Clone, Copy)]
pub(super) struct PickRay {
    pub eye: DVec3,
    pub direction: Vec3,
    pub focus_distance: f32,
}

impl PickRay {
    pub fn at(&self, distance: f32) -> DVec3 {
        self.eye + (self.direction * distance).as_dvec3()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Camera {
    pub focus: DVec3,
    pub distance: f32,
    /// The initial yaw, from which the sun's direction is measured.
    pub first_yaw: f32,
    yaw: f32,
    pitch: f32,
    up: Vec3,
}

impl Camera {
    /// `seen_from` is the yaw from +z and the pitch, in degrees.
    pub fn new(seen_from: [f32; 2], gravity: Vec3) -> Self {
        let [yaw, pitch] = seen_from.map(f32::to_radians);
        let mut camera = Self { focus: DVec3::ZERO, distance: 1.0, first_yaw: yaw, yaw, pitch, up: Vec3::Y };
        camera.set_gravity(gravity);
        camera
    }

    /// Sets up to be opposite to gravity. With no gravity, up stays as it was.
    pub fn set_gravity(&mut self, gravity: Vec3) {
        self.up = (-gravity).normalize_or(self.up);
    }

    /// Moves the camera as close as it can be with the whole extent in view.
    pub fn frame(&mut self, extent: &Extent, viewport: Viewport) {
        let tangents = FILL * viewport.half_free() / viewport.focal_length();
        // Each side plane of the frustum is pushed out until it touches the extent.
        let reach = |&(point, radius): &(DVec3, f32), side: f32| {
            let seen = self.orientation().inverse() * (point - extent.centre).as_vec3();
            side * seen.truncate() + radius + (seen.z + radius) * tangents
        };
        let [low, high] = [-1.0, 1.0]
            .map(|side| extent.bounding_spheres.iter().map(|sphere| reach(sphere, side)).fold(Vec2::MIN, Vec2::max));
        self.distance = (0.5 * (low + high) / tangents).max_element().max(1e-5);
        self.focus = extent.centre + (self.orientation() * (0.5 * (high - low)).extend(0.0)).as_dvec3();
    }

    /// `drag` is in logical pixels.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * RADIANS_PER_POINT;
        self.pitch = (self.pitch + drag.y * RADIANS_PER_POINT).clamp(-1.55, 1.55);
    }

    /// `drag` is in physical pixels.
    pub fn pan(&mut self, drag: Vec2, viewport: Viewport) {
        let travel = Vec3::new(-drag.x, drag.y, 0.0) * self.distance / viewport.focal_length();
        self.focus += (self.orientation() * travel).as_dvec3();
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.88_f32.powf(notches)).clamp(1e-5, 1e7);
    }

    pub fn pick_ray(&self, pixel: Vec2, viewport: Viewport) -> PickRay {
        let tangent = (pixel - viewport.centre()) / viewport.focal_length();
        let direction = self.orientation() * Vec3::new(tangent.x, -tangent.y, -1.0).normalize();
        PickRay { eye: self.eye(), direction, focus_distance: self.distance }
    }

    /// The pixel at which a point appears, unless it is behind the eye.
    pub fn project(&self, point: DVec3, viewport: Viewport) -> Option<Vec2> {
        let seen = self.orientation().inverse() * (point - self.eye()).as_vec3();
        (seen.z < 0.0).then(|| viewport.centre() + Vec2::new(-seen.x, seen.y) * (viewport.focal_length() / seen.z))
    }

    /// The level direction that is `x` to the right and `y` away from the eye.
    pub fn level_direction(&self, direction: Vec2) -> Vec3 {
        self.ground_orientation() * Quat::from_rotation_y(self.yaw) * Vec3::new(direction.x, 0.0, -direction.y)
    }

    pub fn eye(&self) -> DVec3 {
        self.focus + (self.orientation() * Vec3::Z * self.distance).as_dvec3()
    }

    pub fn ground_orientation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.up)
    }

    pub fn orientation(&self) -> Quat {
        self.ground_orientation() * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }
}
