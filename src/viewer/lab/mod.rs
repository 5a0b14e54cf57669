//! A scene on the bench: it is stepped, handled and measured here, through the library's public interface.

mod chains;
mod clock;
mod frame;
mod hands;

use std::time::Instant;

use glam::{DVec3, Vec3};

use super::camera::Aim;
use super::framing::{Extent, backdrop_height};
use super::options::{Colouring, ContactOverlay, Options};
use super::render::{Look, Mark, Strands, Surfaces};
use crate::gpu::Device;
use crate::interop::{PoseBuffer, SharedDevice};
use crate::model::Result;
use crate::{Backend, Body, BodyHandle, Playback, Scene, Settings};
use clock::Clock;
use frame::Ranges;
pub(super) use frame::{Frame, Marks, Selected};
use hands::{Hands, SHOTS};

/// What a user can change in a running scene. It outlasts a reset.
#[derive(Clone, PartialEq)]
pub(super) struct Tuning {
    pub settings: Settings,
    /// For every body, in place of its own.
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
}

impl Tuning {
    pub fn of(scene: &Scene) -> Self {
        Self { settings: scene.settings.clone(), friction: None, restitution: None }
    }

    fn applied_to(&self, body: &Body) -> Body {
        let friction = self.friction.unwrap_or(body.friction);
        body.clone().friction(friction).restitution(self.restitution.unwrap_or(body.restitution))
    }
}

pub(super) struct Lab {
    device: Device,
    pub playback: Playback,
    pub hands: Hands,
    /// By index, each as it was inserted.
    bodies: Vec<(BodyHandle, Body)>,
    tuning: Tuning,
    /// They take turns, since the window may be drawing the last frame while the next is made.
    poses: [PoseBuffer; 2],
    looks: wgpu::Buffer,
    surfaces: Surfaces,
    strands: Strands,
    origin: DVec3,
    backdrop_height: Option<f32>,
    clock: Clock,
    ranges: Ranges,
    stage_ms: Vec<(&'static str, f64)>,
}

fn up(settings: &Settings) -> Vec3 {
    (-settings.gravity).normalize_or(Vec3::Y)
}

/// With room for shots.
fn looks(device: &Device, bodies: &[(BodyHandle, Body)]) -> wgpu::Buffer {
    let room = (bodies.len() + SHOTS) * size_of::<Look>();
    let buffer = device.buffer("looks", room as u64, wgpu::BufferUsages::VERTEX);
    device.write(&buffer, 0, &Vec::from_iter(bodies.iter().map(|(handle, body)| Look::new(handle.index(), body))));
    buffer
}

impl Lab {
    pub fn new(device: &Device, scene: &Scene, tuning: &Tuning, on_cpu: bool) -> Result<Self> {
        let shared = SharedDevice::new(&device.device, &device.queue)?;
        let origin = Extent::of(&scene.bodies, up(&scene.settings)).centre;
        let mut poses = [PoseBuffer::new(&shared), PoseBuffer::new(&shared)];
        poses.iter_mut().try_for_each(|poses| poses.set_origin(origin))?;
        let hands = Hands::new(scene);
        let tuned = Scene { settings: tuning.settings.clone(), ..scene.clone() };
        let mut playback = tuned.start(if on_cpu { Backend::Cpu } else { Backend::Shared(shared) })?;
        playback.world().reserve(SHOTS, &hands.ball)?;

        let bodies = Vec::from_iter(playback.handles().iter().copied().zip(scene.bodies.iter().cloned()));
        let mut lab = Self {
            device: device.clone(),
            looks: looks(device, &bodies),
            surfaces: Surfaces::new(device, &scene.bodies)?,
            strands: Strands::new(device, scene, &mut playback)?,
            bodies,
            playback,
            hands,
            tuning: Tuning::of(scene),
            poses,
            origin,
            backdrop_height: backdrop_height(&scene.bodies, origin, up(&scene.settings)),
            clock: Clock::default(),
            ranges: Ranges::default(),
            stage_ms: Vec::new(),
        };
        lab.clock.pause();
        lab.tune(tuning).map(|()| lab)
    }

    pub fn tune(&mut self, tuning: &Tuning) -> Result<()> {
        let world = self.playback.world();
        world.set_settings(tuning.settings.clone())?;
        if (tuning.friction, tuning.restitution) != (self.tuning.friction, self.tuning.restitution) {
            for (handle, body) in &self.bodies {
                if world.contains(*handle) {
                    let Body { friction, restitution, .. } = tuning.applied_to(body);
                    world.set_friction(handle, friction)?;
                    world.set_restitution(handle, restitution)?;
                }
            }
        }
        self.tuning = tuning.clone();
        Ok(())
    }

    /// Takes the steps that are due after this many seconds. A speed of 0 is a pause.
    pub fn run(&mut self, elapsed: f64, speed: f64) -> Result<()> {
        if speed == 0.0 {
            self.clock.pause();
            return Ok(());
        }
        let steps = self.clock.advance(elapsed, speed / self.tuning.settings.dt);
        self.step(steps)
    }

    pub fn step(&mut self, steps: u32) -> Result<()> {
        if steps == 0 {
            return Ok(());
        }
        let start = Instant::now();
        for _ in 0..steps {
            self.hands.pull(self.playback.world())?;
            self.playback.step()?;
        }
        let stages = self.playback.world().take_stage_times()?;
        self.clock.note_cost(steps, start.elapsed().as_secs_f64());
        self.stage_ms.resize(stages.len(), ("", 0.0));
        for (smoothed, (stage, time)) in self.stage_ms.iter_mut().zip(stages) {
            let ms = 1e3 * time.as_secs_f64() / f64::from(steps);
            *smoothed = (stage, if smoothed.1 == 0.0 { ms } else { smoothed.1 + 0.2 * (ms - smoothed.1) });
        }
        Ok(())
    }

    pub fn shoot(&mut self, aim: Aim) -> Result<()> {
        let ball = self.hands.ball.clone();
        let shot = self.hands.shoot(self.playback.world(), self.tuning.applied_to(&ball), aim)?;
        self.bodies.resize(self.bodies.len().max(shot.index() + 1), (shot, ball.clone()));
        if (self.bodies.len() * size_of::<Look>()) as u64 > self.looks.size() {
            self.looks = looks(&self.device, &self.bodies);
        }
        self.device.write(&self.looks, shot.index() * size_of::<Look>(), &[Look::new(shot.index(), &ball)]);
        self.surfaces.forget(&self.device, shot.index());
        self.bodies[shot.index()] = (shot, ball);
        Ok(())
    }

    /// Of the bodies as they are now.
    pub fn extent(&mut self) -> Result<Extent> {
        let states = self.playback.world().states()?;
        let own = states.iter().filter(|(handle, _)| self.playback.handles().get(handle.index()) == Some(handle));
        let placed = own.map(|(handle, state)| {
            self.bodies[handle.index()].1.clone().at(state.precise_position).rotation(state.rotation)
        });
        Ok(Extent::of(&placed.collect::<Vec<_>>(), up(&self.tuning.settings)))
    }

    pub fn frame(&mut self, options: &Options) -> Result<Frame> {
        self.playback.world().finish()?;
        self.hands.clear_strays(self.playback.world())?;
        let (marks, selected) = (self.marks(options.contacts)?, self.selected()?);
        let world = self.playback.world();
        let statistics = world.statistics()?;
        // Nothing here shows events, and they are kept until they are taken.
        world.events()?;
        self.strands.hide_those_gone(&self.device, world);
        self.ranges.follow(&statistics, self.hands.ball.prepared().measures.radius);
        self.poses.reverse();
        let [poses, _] = &mut self.poses;
        poses.set_forces(options.colouring == Colouring::Force);
        poses.update(world)?;
        Ok(Frame {
            poses: poses.buffer().clone(),
            looks: self.looks.clone(),
            surfaces: self.surfaces.clone(),
            count: poses.count(),
            marks,
            strands: (options.joints && self.strands.count > 0)
                .then(|| (self.strands.buffer.clone(), self.strands.count)),
            origin: self.origin,
            backdrop_height: self.backdrop_height,
            blend: self.clock.blend(),
            dt: world.settings().dt,
            step: world.step_count(),
            time: world.time(),
            bodies: world.body_count(),
            pace: self.clock.pace(),
            step_ms: self.clock.step_cost().map(|cost| 1e3 * cost),
            stage_ms: self.stage_ms.clone(),
            statistics,
            ranges: self.ranges,
            selected,
            adapter: world.adapter(),
        })
    }

    fn marks(&mut self, overlay: ContactOverlay) -> Result<Option<Marks>> {
        if overlay == ContactOverlay::Off {
            return Ok(None);
        }
        let world = self.playback.world();
        if overlay == ContactOverlay::Chains {
            let (links, range) = chains::links(world, self.origin)?;
            return Ok(Some(Marks::new(&self.device, &links, Some(range))));
        }
        let mark = |contact: &crate::ContactPoint| {
            let width = self.bodies[contact.a.index()].1.prepared().measures.width;
            Mark::new(contact, self.origin, width, overlay == ContactOverlay::Graph)
        };
        let marks: Vec<Mark> = world.contacts(world.bodies())?.iter().map(mark).collect();
        Ok(Some(Marks::new(&self.device, &marks, None)))
    }

    fn selected(&mut self) -> Result<Option<Selected>> {
        let world = self.playback.world();
        let Some(body) = self.hands.selected.filter(|&body| world.contains(body)) else { return Ok(None) };
        let contacts = world.contacts(body)?;
        Ok(Some(Selected {
            index: body.index(),
            description: self.tuning.applied_to(&self.bodies[body.index()].1),
            state: world.state(body)?,
            contacts: contacts.len(),
            load: contacts.iter().fold(0.0, |load, contact| load + contact.normal_force),
        }))
    }
}
