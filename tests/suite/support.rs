use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::interop::{SharedDevice, wgpu};
use rockfall::{Backend, Body, BodyHandle, BodyState, Error, Event, Joint, JointHandle, Settings, Shape, World};

pub use crate::random::{Random, is_long_run};

pub const G: f32 = 9.81;

/// With WebGPU's default limits and no features.
pub fn open_device() -> (wgpu::Device, wgpu::Queue) {
    open_device_with(wgpu::Features::empty())
}

fn open_device_with(wanted: wgpu::Features) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    let adapter = adapter.expect("GPU tests need an adapter; scripts/test installs a software one");
    let descriptor = wgpu::DeviceDescriptor { required_features: adapter.features() & wanted, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

/// One device for all tests, so that each kernel is compiled once.
pub fn shared_gpu() -> Backend {
    static DEVICE: LazyLock<SharedDevice> = LazyLock::new(|| {
        let (device, queue) = open_device_with(wgpu::Features::MEMORY_DECORATION_COHERENT);
        SharedDevice::new(&device, &queue).unwrap()
    });
    Backend::Shared(DEVICE.clone())
}

/// Makes a test for each back end from a function that takes one. The GPU's fails without an adapter.
macro_rules! on_both {
    ($(fn $name:ident($backend:ident: $type:ty) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn check($backend: $type) $body

            #[test]
            fn cpu() {
                check(&rockfall::Backend::Cpu);
            }

            #[test]
            fn gpu() {
                check(&shared_gpu());
            }
        }
    )*};
}
pub(crate) use on_both;

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at_most(value: f32, limit: f32) {
    assert!(value <= limit, "{value} is above {limit}");
}

#[track_caller]
pub fn assert_invalid<T: std::fmt::Debug>(outcome: Result<T, Error>, wanted: &str) {
    assert!(matches!(&outcome, Err(Error::Invalid { place, .. }) if place.contains(wanted)), "{outcome:?}");
}

pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// So that sleep cannot hide a tremor.
pub fn awake() -> Settings {
    settings(|settings| settings.sleep = false)
}

pub fn weightless() -> Settings {
    settings(|settings| settings.gravity = Vec3::ZERO)
}

pub fn turn(axis: [f32; 3], degrees: f32) -> Quat {
    Quat::from_axis_angle(Vec3::from(axis).normalize(), degrees.to_radians())
}

/// A slab whose top is y = 0.
pub fn ground() -> Body {
    Body::fixed(Shape::cuboid([100.0, 1.0, 100.0])).at([0.0, -1.0, 0.0])
}

/// Something to fasten joints to, out of the way.
pub fn post() -> Body {
    Body::fixed(Shape::sphere(0.01)).at([0.0, 0.0, -9.0])
}

pub fn cube(position: impl Into<DVec3>) -> Body {
    Body::dynamic(Shape::cuboid([0.5; 3])).at(position)
}

pub fn ball(position: impl Into<DVec3>) -> Body {
    Body::dynamic(Shape::sphere(0.5)).at(position)
}

/// The ground, and a wall of cubes on it.
pub fn pyramid(base: i32) -> Vec<Body> {
    let place = |row: i32, i: i32| [f64::from(i) - f64::from(base - row - 1) / 2.0, f64::from(row) + 0.5, 0.0];
    std::iter::once(ground())
        .chain((0..base).flat_map(|row| (0..base - row).map(move |i| cube(place(row, i)))))
        .collect()
}

pub struct Run {
    pub world: World,
    pub handles: Vec<BodyHandle>,
}

impl Run {
    pub fn new(backend: &Backend, settings: Settings, bodies: impl IntoIterator<Item = Body>) -> Self {
        let mut world = World::with_backend(settings, backend.clone()).unwrap();
        let handles = bodies.into_iter().map(|body| world.insert(body).unwrap()).collect();
        Self { world, handles }
    }

    pub fn join(&mut self, a: usize, b: usize, joint: Joint) -> JointHandle {
        self.world.insert_joint(self.handles[a], self.handles[b], joint).unwrap()
    }

    /// Takes this many more steps, and reads the bodies. None may go meanwhile, or a blow-up would pass unseen.
    #[track_caller]
    pub fn after(&mut self, steps: usize) -> Vec<BodyState> {
        let before = self.world.body_count();
        let states = self.survivors_after(steps);
        assert_eq!(states.len(), before, "bodies left or were set aside: {:?}", self.world.take_events());
        states
    }

    /// The same where bodies are meant to go.
    pub fn survivors_after(&mut self, steps: usize) -> Vec<BodyState> {
        for _ in 0..steps {
            self.world.step().unwrap();
        }
        self.world.states().unwrap().into_iter().map(|(_, state)| state).collect()
    }

    /// One body, after each of this many more steps.
    pub fn follow(&mut self, body: usize, steps: usize) -> Vec<BodyState> {
        (0..steps).map(|_| self.after(1)[body]).collect()
    }
}

#[track_caller]
pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    assert!(!values.iter().any(|value| value.is_nan()), "a value is not a number");
    values.into_iter().reduce(f32::max).unwrap()
}

#[track_caller]
pub fn drift(before: &[BodyState], after: &[BodyState]) -> f32 {
    assert_eq!(before.len(), after.len(), "the two lists have different bodies");
    largest(before.iter().zip(after).map(|(a, b)| a.precise_position.distance(b.precise_position) as f32))
}

pub fn top_speed(states: &[BodyState]) -> f32 {
    largest(states.iter().map(|state| state.velocity.length()))
}

/// Checks that each pair's beginnings and ends alternate, and counts the pairs that have not ended.
pub fn open_pairs(events: &[Event]) -> usize {
    let mut open = HashSet::new();
    for event in events {
        let follows = match *event {
            Event::ContactBegan { a, b, .. } | Event::SensorEntered { sensor: a, body: b, .. } => open.insert((a, b)),
            Event::ContactEnded { a, b, .. } | Event::SensorLeft { sensor: a, body: b, .. } => open.remove(&(a, b)),
            _ => true,
        };
        assert!(follows, "{event:?}");
    }
    open.len()
}

/// All of it but the handles' generations, which differ from world to world.
pub fn describe_event(event: &Event) -> String {
    format!("{event:?}").split(", ").filter(|field| !field.starts_with("generation")).collect()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// A square of cells around the origin, with two triangles to a cell.
pub fn terrain(cells: u32, cell: f32, height: impl Fn(f32, f32) -> f32) -> Shape {
    let line = || (0..=cells).map(|index| cell * (index as f32 - 0.5 * cells as f32));
    let vertices = line().flat_map(|x| line().map(move |z| (x, z))).map(|(x, z)| [x, height(x, z), z]);
    let corners = (0..cells * (cells + 1)).filter(|i| i % (cells + 1) < cells);
    Shape::mesh(vertices, corners.flat_map(|i| [[i, i + 1, i + cells + 1], [i + 1, i + cells + 2, i + cells + 1]]))
}

pub fn corners(half: impl Into<Vec3>) -> [Vec3; 8] {
    let half = half.into();
    std::array::from_fn(|i| half * Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 })))
}

/// Of a box whose vertices are its [`corners`], wound outwards.
pub const QUADS: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

pub fn box_triangles() -> Vec<[u32; 3]> {
    QUADS.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

/// The mass, its centre, and the inertia tensor in the shape's axes, as impulses show them.
pub fn weigh(shape: Shape) -> (f32, Vec3, rockfall::glam::Mat3) {
    let mut run = Run::new(&Backend::Cpu, weightless(), vec![Body::dynamic(shape); 3]);
    for (body, axis) in run.handles.iter().zip(Vec3::AXES) {
        run.world.apply_impulse(body, axis).and_then(|()| run.world.apply_angular_impulse(body, axis)).unwrap();
    }
    let states = run.after(0);
    let [x, y, z] = [0, 1, 2].map(|axis| states[axis].angular_velocity);
    (
        states[0].velocity.x.recip(),
        states[0].centre_of_mass.as_vec3(),
        rockfall::glam::Mat3::from_cols(x, y, z).inverse(),
    )
}

pub fn reloaded(world: &mut World, backend: &Backend) -> World {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    world.save(&file).unwrap();
    World::load(&file, backend.clone()).unwrap()
}

pub fn seeds(usually: u32) -> std::ops::Range<u32> {
    0..std::env::var("ROCKFALL_SEEDS").map_or(usually, |count| count.parse().unwrap())
}

/// A disc of 1 kg and 0.02 kg·m² about z.
pub fn rotor(position: impl Into<DVec3>) -> Body {
    Body::dynamic(Shape::cylinder(0.01, 0.2)).rotation(turn([1.0, 0.0, 0.0], 90.0)).mass(1.0).at(position)
}

/// Takes these steps on the GPU, and each of them again on the CPU reference.
#[track_caller]
pub fn assert_back_ends_agree(world: &mut World, steps: usize) {
    let mut comparison = rockfall::Comparison::new(1e-3).unwrap();
    (0..steps).for_each(|_| comparison.step(world).unwrap());
    assert!(comparison.passes(), "{comparison:#?}");
}
