//! A scene or a world that is running in the viewer: it is stepped, edited and measured here.

mod chains;
mod clock;
mod instance_table;
mod overrides;
mod picker;
mod player;

use std::time::Instant;

use glam::{DVec3, Vec3};
use rockfall::interop::{PoseBuffer, PoseMeasure};
use rockfall::{Backend, Body, BodyHandle, BodyInfo, ContactPoint, Playback, Result, Scene, Settings, World};

use super::camera::PickRay;
use super::device::Device;
use super::framing::{Extent, backdrop_height};
use super::options::{Colouring, ContactOverlay, Options};
use super::render::{ContactMarker, Frame, JointLines, OverlayBuffer, RampRanges, Selected};
use clock::Clock;
use instance_table::InstanceTable;
pub(super) use overrides::SettingsOverride;
use picker::{MAX_SHOTS, Picker};

type StepCallback = Box<dyn FnMut(&mut World) -> Result<()> + Send>;

/// A world that the program has made, and goes on editing.
pub(super) struct OwnWorld {
    pub playback: Playback,
    pub before_step: StepCallback,
}

pub(super) struct Session {
    device: Device,
    pub playback: Playback,
    /// Only a world of the program's own has one.
    before_step: Option<StepCallback>,
    /// Whether the program may have changed any body or joint, so that each frame has to read what they are.
    expects_edits: bool,
    pub picker: Picker,
    instance_table: InstanceTable,
    /// A sphere around each emitter.
    emitter_previews: Vec<(DVec3, f32)>,
    overrides: SettingsOverride,
    /// Double-buffered, since the window may be drawing the last frame while the next is made.
    poses: [PoseBuffer; 2],
    joint_lines: JointLines,
    origin: DVec3,
    backdrop_height: Option<f32>,
    clock: Clock,
    ranges: RampRanges,
    stage_ms: Vec<(&'static str, f64)>,
}

fn up(settings: &Settings) -> Vec3 {
    (-settings.gravity).normalize_or(Vec3::Y)
}

impl Session {
    pub fn of_scene(device: &Device, scene: &Scene, overrides: &SettingsOverride, on_cpu: bool) -> Result<Self> {
        let (mut scene, own) = (scene.clone().centred(), scene.settings.clone());
        let bodies = scene.bodies().iter().map(Body::info).collect::<Result<Vec<_>>>()?;
        let emitters = scene.emitters().iter();
        let emitters =
            emitters.map(|emitter| Ok([emitter.region().as_body().info()?, emitter.typical_body()?.info()?]));
        let emitters = emitters.collect::<Result<Vec<_>>>()?;
        scene.settings = overrides.settings.clone();
        let playback = scene.start(if on_cpu { Backend::Cpu } else { Backend::Shared(device.shared.clone()) })?;
        let handles = playback.handles().to_vec();
        let mut session = Self::new(device, playback, &own, (handles, bodies), &emitters)?;
        session.playback.world().reserve(MAX_SHOTS, &session.picker.ball)?;
        session.set_overrides(overrides).map(|()| session)
    }

    pub fn of_world(device: &Device, OwnWorld { mut playback, before_step }: OwnWorld) -> Result<Self> {
        let (settings, bodies) = (playback.world().settings().clone(), playback.world().body_infos()?);
        let session = Self::new(device, playback, &settings, bodies.into_iter().unzip(), &[])?;
        Ok(Self { before_step: Some(before_step), expects_edits: true, ..session })
    }

    /// Each emitter is given as its region and its typical body.
    fn new(
        device: &Device,
        mut playback: Playback,
        settings: &Settings,
        (handles, bodies): (Vec<BodyHandle>, Vec<BodyInfo>),
        emitters: &[[BodyInfo; 2]],
    ) -> Result<Self> {
        let emitter_previews = Vec::from_iter(emitters.iter().map(|[it, _]| (it.position, it.shape.radius())));
        let origin = Extent::of(&bodies, &emitter_previews, up(settings)).centre;
        let backdrop_height = backdrop_height(&bodies, origin, up(settings));
        let picker = Picker::new(bodies.iter().chain(emitters.iter().map(|[_, typical]| typical)));
        let mut poses = [PoseBuffer::new(&device.shared), PoseBuffer::new(&device.shared)];
        poses.iter_mut().try_for_each(|poses| poses.set_origin(origin))?;
        let (mut instance_table, mut clock) = (InstanceTable::new(device)?, Clock::default());
        instance_table.insert(device, handles.into_iter().zip(bodies).collect(), 0)?;
        clock.pause();
        Ok(Self {
            device: device.clone(),
            joint_lines: JointLines::new(device, playback.world(), |body| instance_table.body(body))?,
            instance_table,
            emitter_previews,
            playback,
            before_step: None,
            expects_edits: false,
            picker,
            overrides: SettingsOverride::of(settings),
            poses,
            origin,
            backdrop_height,
            clock,
            ranges: RampRanges::default(),
            stage_ms: Vec::new(),
        })
    }

    pub fn expect_edits(&mut self) {
        self.expects_edits = true;
    }

    pub fn set_overrides(&mut self, overrides: &SettingsOverride) -> Result<()> {
        let world = self.playback.world();
        world.set_settings(overrides.settings.clone())?;
        if (overrides.friction, overrides.restitution) != (self.overrides.friction, self.overrides.restitution) {
            for (handle, body) in self.instance_table.bodies() {
                if world.contains(handle) {
                    overrides.apply(world, handle, body)?;
                }
            }
        }
        self.overrides = overrides.clone();
        Ok(())
    }

    /// Takes the steps that are due after this many seconds. A speed of 0 is a pause.
    pub fn run(&mut self, elapsed: f64, speed: f64) -> Result<()> {
        if speed == 0.0 {
            self.clock.pause();
            return Ok(());
        }
        let steps = self.clock.advance(elapsed, speed / self.playback.world().settings().dt);
        self.step(steps)
    }

    pub fn step(&mut self, steps: u32) -> Result<()> {
        if steps == 0 {
            return Ok(());
        }
        let start = Instant::now();
        for _ in 0..steps {
            self.before_step.iter_mut().try_for_each(|before_step| before_step(self.playback.world()))?;
            self.picker.pull(self.playback.world())?;
            self.playback.step()?;
            // The viewer shows no probes, and their rows would pile up.
            self.playback.take_probe_rows();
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

    pub fn shoot(&mut self, pick_ray: PickRay) -> Result<()> {
        let info = self.picker.ball.info()?;
        let BodyInfo { friction, restitution, .. } = self.overrides.applied_to(&info);
        let ball = self.picker.ball.clone().friction(friction).restitution(restitution);
        let shot = self.picker.shoot(self.playback.world(), ball, pick_ray)?;
        self.instance_table.insert(&self.device, vec![(shot, info)], 0)
    }

    /// Brings the instance table and the joints' lines up to date with the world, which must have finished its steps.
    fn follow_world(&mut self) -> Result<()> {
        let table = &mut self.instance_table;
        let new_bodies = if self.expects_edits {
            let mut bodies = self.playback.world().body_infos()?;
            bodies.retain(|(handle, info)| !table.draws_as(*handle, info));
            bodies
        } else {
            let emitted = self.playback.emitted().filter(|(handle, _)| !table.contains_body(*handle));
            emitted.map(|(handle, body)| Ok((handle, body.info()?))).collect::<Result<_>>()?
        };
        let world = self.playback.world();
        if self.overrides.friction.or(self.overrides.restitution).is_some() {
            new_bodies.iter().try_for_each(|(handle, body)| self.overrides.apply(world, *handle, body))?;
        }
        table.insert(&self.device, new_bodies, 0)?;
        self.joint_lines.hide_those_gone(&self.device, world);
        if self.expects_edits && !self.joint_lines.are_current(world) {
            self.joint_lines = JointLines::new(&self.device, world, |body| table.body(body))?;
        }
        Ok(())
    }

    /// The extent of the bodies as they are now, without the balls that were shot.
    pub fn extent(&mut self) -> Result<Extent> {
        let states = self.playback.world().states()?;
        self.follow_world()?;
        let own = states.iter().filter(|(handle, _)| !self.picker.has_shot(*handle));
        let placed = own.map(|(handle, state)| {
            let mut body = self.instance_table.body(*handle).clone();
            (body.position, body.rotation) = (state.precise_position, state.rotation.normalize());
            body
        });
        Ok(Extent::of(&placed.collect::<Vec<_>>(), &self.emitter_previews, up(&self.overrides.settings)))
    }

    pub fn frame(&mut self, options: &Options) -> Result<Frame> {
        self.playback.world().finish()?;
        self.picker.remove_missed_shots(self.playback.world())?;
        self.follow_world()?;
        let (markers, selected) = (self.markers(options.contacts)?, self.selected()?);
        let player = self.player()?;
        // The events of the program's own world are left for it to take.
        let events = if self.before_step.is_some() { Vec::new() } else { self.playback.world().take_events()? };
        let warning = events.iter().rev().find_map(|event| self.playback.warning(event));
        let world = self.playback.world();
        let statistics = world.statistics()?;
        self.ranges.follow(&statistics, self.picker.ball_radius);
        self.poses.reverse();
        let [poses, _] = &mut self.poses;
        poses.set_measure(match options.colouring {
            Colouring::Force => PoseMeasure::Force,
            Colouring::Substeps => PoseMeasure::Doublings,
            _ => PoseMeasure::Nothing,
        });
        poses.update(world)?;
        self.instance_table.insert(&self.device, Vec::new(), poses.count() as usize)?;
        Ok(Frame {
            poses: poses.buffer().clone(),
            instance_data: self.instance_table.instance_data.clone(),
            surfaces: self.instance_table.surfaces.clone(),
            count: poses.count(),
            markers,
            joint_lines: (options.joints && self.joint_lines.count > 0)
                .then(|| (self.joint_lines.buffer.clone(), self.joint_lines.count)),
            origin: self.origin,
            backdrop_height: self.backdrop_height,
            interpolation: self.clock.interpolation(),
            dt: world.settings().dt,
            min_substeps: world.settings().substep_count(),
            step: world.step_count(),
            time: world.time(),
            bodies: world.body_count(),
            achieved_speed: self.clock.achieved_speed(),
            step_ms: self.clock.step_cost().map(|cost| 1e3 * cost),
            stage_ms: self.stage_ms.clone(),
            statistics,
            ranges: self.ranges,
            selected,
            player,
            adapter: world.adapter(),
            warning,
        })
    }

    fn markers(&mut self, overlay: ContactOverlay) -> Result<Option<OverlayBuffer>> {
        if overlay == ContactOverlay::Off {
            return Ok(None);
        }
        let world = self.playback.world();
        if overlay == ContactOverlay::Chains {
            let (chain_segments, range) = chains::chain_segments(world, self.origin)?;
            return Ok(Some(OverlayBuffer::new(&self.device, &chain_segments, Some(range))));
        }
        let marker = |contact: &ContactPoint| {
            let width = self.instance_table.body(contact.a).shape.width();
            ContactMarker::new(contact, self.origin, width, overlay == ContactOverlay::Graph)
        };
        let markers: Vec<ContactMarker> = world.contacts(world.bodies())?.iter().map(marker).collect();
        Ok(Some(OverlayBuffer::new(&self.device, &markers, None)))
    }

    fn selected(&mut self) -> Result<Option<Selected>> {
        let world = self.playback.world();
        let Some(body) = self.picker.selected.filter(|&body| world.contains(body)) else { return Ok(None) };
        let contacts = world.contacts(body)?;
        Ok(Some(Selected {
            index: body.index(),
            description: self.overrides.applied_to(self.instance_table.body(body)),
            state: world.state(body)?,
            contacts: contacts.len(),
            load: contacts.iter().fold(0.0, |load, contact| load + contact.normal_force),
        }))
    }
}
