//! Tests of the device's stages. They fail, and never skip, without an adapter.

mod contacts;
mod queue;
mod shaders;
mod twins;

use glam::{DVec3, Quat, Vec3};
use rand_mt::Mt;

use super::{Device, Kernels, Simulation};
use crate::layout::{self, State};
use crate::model::{Body, Settings, Shape};

fn device() -> Device {
    Device::find(None).expect("GPU tests need an adapter; scripts/test installs a software one")
}

struct Random(Mt);

impl Random {
    fn new(seed: u32) -> Self {
        Self(Mt::new(seed))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    fn vector(&mut self, limit: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-limit, limit)))
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(3.0))
    }

    fn shape(&mut self, size: f32) -> Shape {
        if self.between(0.0, 1.0) < 0.4 { Shape::sphere(size) } else { Shape::cuboid((self.vector(0.5) + 1.0) * size) }
    }
}

/// Moving bodies of every shape and type, 40 times apart in size, many of them overlapping, between two planes.
fn jumble(seed: u32, count: usize, centre: DVec3) -> Vec<Body> {
    let mut random = Random::new(seed);
    let room = 0.6 * (count as f32).cbrt();
    let mut bodies: Vec<Body> = (0..count)
        .map(|index| {
            let size = if index % 50 == 7 { 2.0 } else { random.between(0.05, 0.5) };
            let shape = random.shape(size);
            let body = match index % 13 {
                0 => Body::fixed(shape),
                1 => Body::kinematic(shape).velocity(random.vector(1.0)).angular_velocity(random.vector(1.0)),
                _ => Body::dynamic(shape).velocity(random.vector(3.0)).angular_velocity(random.vector(3.0)),
            };
            let body = body.at(centre + random.vector(room).as_dvec3()).rotation(random.rotation());
            let body = body.friction(random.between(0.0, 1.0)).restitution(random.between(-0.5, 0.8).max(0.0));
            body.linear_damping(random.between(0.0, 0.5)).gravity_scale(random.between(0.5, 1.5))
        })
        .collect();
    bodies.push(Body::fixed(Shape::plane()).at(centre - DVec3::Y * f64::from(room)).restitution(0.5));
    let wall = Body::kinematic(Shape::plane()).at(centre + DVec3::X * f64::from(room));
    bodies.push(wall.rotation(Quat::from_rotation_z(1.4)).velocity([-1.0, 0.0, 0.0]));
    bodies
}

fn state_of(bodies: &[Body]) -> State {
    let mut state = State::default();
    for (id, body) in (0..).zip(bodies) {
        let (record, mover) = layout::Body::new(body);
        state.place(layout::Body { id, ..record }, mover);
    }
    state
}

struct Rig {
    simulation: Simulation,
    kernels: Kernels,
}

impl Rig {
    fn new(device: &Device, state: &State, settings: &Settings) -> Self {
        let mut kernels = Kernels::new(device).unwrap();
        Self { simulation: Simulation::new(device, &mut kernels, state, settings).unwrap(), kernels }
    }

    fn run(&mut self, steps: usize) -> State {
        for _ in 0..steps {
            self.simulation.step(&mut self.kernels).unwrap();
        }
        self.simulation.finish(&mut self.kernels).unwrap();
        self.simulation.state().unwrap()
    }
}
