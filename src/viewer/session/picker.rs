//! What the pointer does to a world: picking, dragging, shooting and blasting.

use std::collections::VecDeque;

use glam::Vec3;
use rockfall::{Blast, Body, BodyHandle, BodyInfo, BodyType, Hit, Ray, Result, Settings, Shape, World};

use super::state_of;
use crate::viewer::camera::PickRay;

/// The oldest ball is removed when a shot reaches this count.
pub(super) const MAX_SHOTS: usize = 32;
const SHOT_COLOR: [u8; 3] = [44, 48, 58];
/// The seconds in which a shot reaches what it was aimed at, unless that is so near that it would have to be lobbed.
const FLIGHT_TIME: f32 = 0.6;
/// The fraction of the distance to the pointer that a dragged body covers between two pulls.
const PULL_FRACTION: f32 = 0.2;
/// A pull waits for the device, so with a force model's short steps it is applied only once in several steps.
const MAX_STEPS_PER_PULL: f64 = 64.0;
/// The most static or kinematic bodies that a pick ray passes through.
const MAX_PICK_WALLS: usize = 8;

/// A ball is removed once its distance from where it was shot is this many times the focus distance.
const MAX_SHOT_RANGE: f32 = 4.0;

struct MouseDrag {
    body: BodyHandle,
    /// The grabbed point, in the body's frame.
    anchor: Vec3,
    distance: f32,
    pick_ray: PickRay,
}

pub(in crate::viewer) struct Picker {
    /// The ball that is shot, with a size and mass in proportion to the scene's own bodies.
    pub ball: Body,
    pub ball_radius: f32,
    pub selected: Option<BodyHandle>,
    /// The numbered world that was last pointed at.
    pub world: u32,
    drag: Option<MouseDrag>,
    shots: VecDeque<(BodyHandle, PickRay)>,
}

fn median(mut values: Vec<f32>) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Picker {
    /// `bodies` includes a typical one from each emitter.
    pub fn new<'a>(bodies: impl Iterator<Item = &'a BodyInfo> + Clone) -> Self {
        let dynamic = || bodies.clone().filter(|body| body.body_type == BodyType::Dynamic);
        let size = median(dynamic().map(|body| body.shape.radius()).collect()).unwrap_or(0.5);
        let mass = median(dynamic().map(|body| body.mass).collect()).unwrap_or(100.0);
        let scale = (dynamic().count() as f32 / 150.0).cbrt().sqrt().max(1.0);
        let ball_radius = (size * scale).min(1e6);
        let ball = Body::dynamic(Shape::sphere(ball_radius)).mass((8.0 * mass * scale.powi(3)).min(1e18));
        // The ball is no stiffer than the softest body, so that the scene's time step is stable for it.
        let modulus = dynamic().filter_map(|body| body.young_modulus).reduce(f32::min).unwrap_or(1.0);
        Self {
            ball: ball.elasticity(modulus, 0.3).color(SHOT_COLOR),
            ball_radius,
            selected: None,
            world: 0,
            drag: None,
            shots: VecDeque::new(),
        }
    }

    pub fn has_shot(&self, body: BodyHandle) -> bool {
        self.shots.iter().any(|&(shot, _)| shot == body)
    }

    pub async fn select(&mut self, world: &mut World, pick_ray: PickRay) -> Result<()> {
        self.selected = pick(world, self.world, pick_ray).await?.map(|hit| hit.body);
        Ok(())
    }

    pub async fn grab(&mut self, world: &mut World, pick_ray: PickRay) -> Result<()> {
        let Some(hit) = pick(world, self.world, pick_ray).await? else { return Ok(()) };
        if world.body_type(hit.body)? == BodyType::Dynamic {
            let state = state_of(world, hit.body).await?;
            let anchor = state.rotation.inverse() * (hit.position - state.precise_position).as_vec3();
            self.drag = Some(MouseDrag { body: hit.body, anchor, distance: hit.distance, pick_ray });
            self.selected = Some(hit.body);
        }
        Ok(())
    }

    /// `None` releases the body.
    pub fn move_drag(&mut self, pick_ray: Option<PickRay>) {
        self.drag = self.drag.take().zip(pick_ray).map(|(drag, pick_ray)| MouseDrag { pick_ray, ..drag });
    }

    /// Sets the dragged body's velocity towards the pointer, before each step. The body keeps its velocity when it is
    /// released, so it can be thrown.
    pub async fn pull(&mut self, world: &mut World) -> Result<()> {
        let (dt, gravity) = (world.settings().dt, world.settings().gravity.length());
        let most = if world.settings().is_force_model() { MAX_STEPS_PER_PULL } else { 1.0 };
        let steps = (Settings::default().dt / dt).round().clamp(1.0, most);
        let Some(drag) = self.drag.as_ref().filter(|_| world.step_count().is_multiple_of(steps as u64)) else {
            return Ok(());
        };
        // The body may have left the bounds in a step whose results have not been read back yet.
        world.finish_async().await?;
        if !world.contains(drag.body) {
            return Ok(());
        }
        let state = state_of(world, drag.body).await?;
        let gap = (drag.pick_ray.at(drag.distance) - state.precise_position).as_vec3() - state.rotation * drag.anchor;
        let fastest = drag.distance.max((gravity * drag.distance).sqrt()).min(1e6);
        let velocity = (gap * PULL_FRACTION / (steps * dt) as f32).clamp_length_max(fastest);
        world.set_velocity(drag.body, velocity)?;
        world.set_angular_velocity(drag.body, 0.8 * state.angular_velocity)
    }

    pub async fn shoot(&mut self, world: &mut World, ball: Body, pick_ray: PickRay) -> Result<BodyHandle> {
        let range = pick(world, self.world, pick_ray).await?.map_or(pick_ray.focus_distance, |hit| hit.distance);
        let gravity = world.settings().gravity;
        let flight = FLIGHT_TIME.min((0.5 * range / gravity.length()).sqrt()).max(1e-6);
        let velocity = pick_ray.direction * 0.7 * range / flight - 0.5 * gravity * flight;
        let shot = world.insert(ball.at(pick_ray.at(0.3 * range)).velocity(velocity))?;
        self.shots.retain(|&(shot, _)| world.contains(shot));
        self.shots.push_back((shot, pick_ray));
        if let Some((oldest, _)) = self.shots.front().copied().filter(|_| self.shots.len() >= MAX_SHOTS) {
            world.remove(oldest)?;
        }
        Ok(shot)
    }

    /// A ball that missed would otherwise fall for ever, and swamp the plots.
    pub async fn remove_missed_shots(&mut self, world: &mut World) -> Result<()> {
        world.finish_async().await?;
        self.shots.retain(|&(shot, _)| world.contains(shot));
        if self.shots.is_empty() {
            return Ok(());
        }
        let shots = Vec::from_iter(self.shots.iter().map(|&(shot, _)| shot));
        let states = world.read_async(|world| world.request_states_of(shots)).await?.states;
        for ((shot, pick_ray), (_, state)) in self.shots.iter().zip(states) {
            if state.precise_position.distance(pick_ray.eye) > f64::from(MAX_SHOT_RANGE * pick_ray.focus_distance) {
                world.remove(shot)?;
            }
        }
        Ok(())
    }

    pub async fn blast(&self, world: &mut World, pick_ray: PickRay) -> Result<()> {
        let radius = (4.0 * self.ball_radius).max(0.1 * pick_ray.focus_distance);
        let range = pick(world, self.world, pick_ray).await?.map_or(pick_ray.focus_distance, |hit| hit.distance);
        // The blast is centred just behind the surface, so that some of the debris flies towards the camera.
        let speed = 2.5 * (world.settings().gravity.length().max(1.0) * radius).sqrt();
        world.blast(Blast::new(pick_ray.at(range + 0.2 * radius), radius, speed).world(self.world))
    }
}

/// The first dynamic body on the ray, even behind a wall, or else the first static geometry.
async fn pick(world: &mut World, number: u32, pick_ray: PickRay) -> Result<Option<Hit>> {
    let reach = (50.0 * pick_ray.focus_distance).min(1e6);
    let (mut travelled, mut passed, mut static_hit) = (0.0, None, None);
    for _ in 0..MAX_PICK_WALLS {
        let ray = Ray::new(pick_ray.at(travelled), pick_ray.direction, reach).world(number);
        let rays = [passed.map_or(ray, |wall| ray.ignoring(wall))];
        let [Some(hit)] = world.read_async(|world| world.request_ray_casts(&rays)).await?[..] else { break };
        let mut from_eye = hit;
        from_eye.distance += travelled;
        if world.body_type(hit.body)? == BodyType::Dynamic {
            return Ok(Some(from_eye));
        }
        // The ray starts inside static geometry when a bin's walls are planes. It then continues from where it exits.
        let depth = (hit.position - pick_ray.at(travelled)).as_vec3().dot(hit.normal);
        let way_out = depth / pick_ray.direction.dot(hit.normal);
        if hit.distance > 0.0 {
            (travelled, static_hit) = (from_eye.distance, static_hit.or(Some(from_eye)));
        } else if (0.0..pick_ray.focus_distance).contains(&way_out) {
            travelled += 1.0001 * way_out;
        }
        passed = Some(hit.body);
    }
    Ok(static_hit)
}
