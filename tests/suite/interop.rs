//! A world on the caller's device, and its pose buffer.

use rockfall::glam::{Quat, Vec3};
use rockfall::interop::{PoseBuffer, SharedDevice, wgpu};
use rockfall::{Backend, Body, Scene, Settings, Shape};

use crate::support::*;

/// As the documentation has it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Pose {
    position: Vec3,
    flags: u32,
    rotation: Quat,
    previous_position: Vec3,
    peak_force: f32,
    previous_rotation: Quat,
}

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shared: SharedDevice,
}

impl Host {
    fn new() -> Self {
        let (device, queue) = open_device();
        Self { shared: SharedDevice::new(&device, &queue).unwrap(), device, queue }
    }

    fn read(&self, poses: &PoseBuffer) -> Vec<Pose> {
        let size = 64 * u64::from(poses.count());
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let copy =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(poses.buffer(), 0, &copy, 0, size);
        self.queue.submit([encoder.finish()]);
        copy.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
    }
}

#[test]
fn the_pose_buffer_has_both_poses_by_index_wherever_the_world_runs() {
    let host = Host::new();
    for backend in [Backend::Shared(host.shared.clone()), Backend::Gpu, Backend::Cpu] {
        let thrown = cube([9.0, 90.0, 0.0]).velocity([1.0, 2.0, 3.0]).angular_velocity([3.0, 2.0, 1.0]);
        let mut run = Run::new(
            &backend,
            Settings::default(),
            [thrown, ground(), cube([0.0, 0.5, 0.0]).mass(1.0), ball([-9.0, 9.0, 0.0])],
        );
        let mut poses = PoseBuffer::new(&host.shared);
        poses.set_origin([0.0, 10.0, 0.0]).unwrap();
        poses.set_forces(true);
        let before = run.after(90);
        run.world.remove(run.handles[3]).unwrap();
        run.world.step().unwrap();
        poses.update(&mut run.world).unwrap();

        let entries = host.read(&poses);
        assert_eq!(entries.iter().map(|pose| pose.flags).collect::<Vec<_>>(), [1, 1, 3, 0]);
        assert_near(entries[2].peak_force, G, 0.01 * G);
        for ((pose, before), after) in entries.iter().zip(before).zip(run.after(0)) {
            assert!(
                (pose.position + 10.0 * Vec3::Y).abs_diff_eq(after.position, 1e-4) && pose.rotation == after.rotation
            );
            assert!((pose.previous_position + 10.0 * Vec3::Y).abs_diff_eq(before.position, 1e-4));
            assert!(pose.previous_rotation.abs_diff_eq(before.rotation, 1e-5));
        }

        let generation = poses.generation();
        poses.update(&mut run.world).unwrap();
        assert_eq!(poses.generation(), generation);
        let added = run.world.insert_all((0..100).map(|i| ball([20.0, 2.0 * f64::from(i), 0.0]))).unwrap();
        poses.update(&mut run.world).unwrap();
        assert_ne!(poses.generation(), generation);
        assert_eq!(host.read(&poses)[added[99].index()].position, Vec3::new(20.0, 188.0, 0.0));
    }
}

#[test]
fn the_pose_buffer_never_shows_part_of_a_step() {
    let host = Host::new();
    let grain =
        |i: i32| Body::dynamic(Shape::sphere(0.01)).at([i % 5, 1 + i / 25, i / 5 % 5].map(|n| 0.024 * f64::from(n)));
    let gravel = (0..1000).map(|i| grain(i).velocity([0.0, -8.5, 0.0]));
    let tight = settings(|settings| settings.contact_capacity = Some(0));
    let mut run = Run::new(&Backend::Shared(host.shared.clone()), tight, gravel.chain([ground()]));
    let mut poses = PoseBuffer::new(&host.shared);
    for _ in 0..4 {
        run.world.step().unwrap();
        poses.update(&mut run.world).unwrap();
        assert!(host.read(&poses).iter().all(|pose| pose.flags == 1), "a body is ahead, and shows as asleep");
        run.world.finish().unwrap();
    }
}

#[test]
fn the_default_limits_give_the_same_bits() {
    let [shared, own] = [Backend::Shared(Host::new().shared), Backend::Gpu].map(|backend| {
        let mut playback = Scene::built_in("pile", Some(1200)).unwrap().start(backend).unwrap();
        (0..40).for_each(|_| playback.step().unwrap());
        playback.world().state_hash().unwrap()
    });
    assert_eq!(shared, own);
}
