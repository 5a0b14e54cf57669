//! A scene or a world that is running in the viewer: it is stepped, edited and measured here.

mod chains;
mod clock;
mod instance_table;
mod joint_controls;
mod names;
mod overrides;
mod picker;
mod player;
mod pointer;
mod tiling;

use glam::{DVec3, Vec3};
use rockfall::interop::{PoseBuffer, PoseMeasure};
use rockfall::{
    Backend, Body, BodyHandle, BodyInfo, BodyState, ContactPoint, Error, Playback, Result, Scene, Settings, World,
};
use web_time::Instant;

use super::device::Device;
use super::framing::{Extent, backdrop_height};
use super::options::{Colouring, ContactOverlay, Options};
use super::render::{ContactMarker, Frame, JointLines, OverlayBuffer, RampRanges, Selected};
use clock::Clock;
use instance_table::InstanceTable;
use joint_controls::Vehicle;
use names::Names;
pub(super) use overrides::SettingsOverride;
use picker::{MAX_SHOTS, Picker};
use tiling::Tiling;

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
    pub overrides: SettingsOverride,
    tiling: Tiling,
    names: Names,
    vehicle: Option<Vehicle>,
    first_link: Option<BodyHandle>,
    /// Whether a frame lists the joints that sliders can move.
    pub has_sliders: bool,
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

fn backend(device: &Device, on_cpu: bool) -> Backend {
    if on_cpu { Backend::Cpu } else { Backend::Shared(device.shared.clone()) }
}

impl Session {
    pub async fn of_scene(device: &Device, scene: &Scene, overrides: &SettingsOverride, on_cpu: bool) -> Result<Self> {
        let (mut scene, own) = (scene.clone().centred(), scene.settings.clone());
        let bodies = scene.bodies().iter().map(Body::info).collect::<Result<Vec<_>>>()?;
        let emitters = scene.emitters().iter();
        let emitters =
            emitters.map(|emitter| Ok([emitter.region().as_body().info()?, emitter.typical_body()?.info()?]));
        let emitters = emitters.collect::<Result<Vec<_>>>()?;
        scene.settings = overrides.settings.clone();
        let playback = scene.start(backend(device, on_cpu))?;
        let handles = playback.handles().to_vec();
        let mut session = Self::new(device, playback, &own, (handles, bodies), &emitters).await?;
        session.playback.world().read_async(|world| world.request_reserve(MAX_SHOTS, &session.picker.ball)).await?;
        session.set_overrides(overrides).map(|()| session)
    }

    pub async fn of_world(device: &Device, OwnWorld { playback, before_step }: OwnWorld) -> Result<Self> {
        Ok(Self { before_step: Some(before_step), expects_edits: true, ..Self::of_playback(device, playback).await? })
    }

    pub async fn of_snapshot(
        device: &Device,
        bytes: &[u8],
        overrides: Option<&SettingsOverride>,
        on_cpu: bool,
    ) -> Result<Self> {
        let mut session = Self::of_playback(device, Playback::from_snapshot(bytes, backend(device, on_cpu))?).await?;
        overrides
            .filter(|&overrides| *overrides != session.overrides)
            .map_or(Ok(()), |overrides| session.set_overrides(overrides))?;
        Ok(session)
    }

    async fn of_playback(device: &Device, mut playback: Playback) -> Result<Self> {
        let settings = playback.world().settings().clone();
        let bodies = playback.world().read_async(World::request_body_infos).await?;
        Self::new(device, playback, &settings, bodies.into_iter().unzip(), &[]).await
    }

    pub fn into_own_world(self) -> OwnWorld {
        OwnWorld { playback: self.playback, before_step: self.before_step.unwrap_or_else(|| Box::new(|_| Ok(()))) }
    }

    /// Each emitter is given as its region and its typical body.
    async fn new(
        device: &Device,
        mut playback: Playback,
        settings: &Settings,
        (handles, bodies): (Vec<BodyHandle>, Vec<BodyInfo>),
        emitters: &[[BodyInfo; 2]],
    ) -> Result<Self> {
        let emitter_previews = Vec::from_iter(emitters.iter().map(|[it, _]| (it.position, it.shape.radius())));
        let extent = Extent::of(&bodies, &emitter_previews, up(settings));
        let (origin, tiling) = (extent.centre, Tiling::new(&bodies, &extent, up(settings)));
        let backdrop_height = backdrop_height(&bodies, origin, up(settings));
        let picker = Picker::new(bodies.iter().chain(emitters.iter().map(|[_, typical]| typical)));
        let mut poses = [PoseBuffer::new(&device.shared), PoseBuffer::new(&device.shared)];
        poses.iter_mut().try_for_each(|poses| poses.set_origin(origin))?;
        let (mut instance_table, mut clock) = (InstanceTable::new(device)?, Clock::default());
        instance_table.insert(device, handles.into_iter().zip(bodies).collect(), 0)?;
        clock.pause();
        Ok(Self {
            device: device.clone(),
            joint_lines: JointLines::new(device, playback.world(), |body| instance_table.body(body)).await?,
            tiling,
            names: Names::of(&playback),
            first_link: joint_controls::first_link(playback.world()),
            has_sliders: false,
            vehicle: Vehicle::find(&mut playback)?,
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
    pub async fn run(&mut self, elapsed: f64, speed: f64) -> Result<()> {
        if speed == 0.0 {
            self.clock.pause();
            return Ok(());
        }
        let steps = self.clock.advance(elapsed, speed / self.playback.world().settings().dt);
        self.step(steps).await
    }

    pub async fn step(&mut self, steps: u32) -> Result<()> {
        if steps == 0 {
            return Ok(());
        }
        let start = Instant::now();
        for _ in 0..steps {
            self.before_step.iter_mut().try_for_each(|before_step| before_step(self.playback.world()))?;
            self.picker.pull(self.playback.world()).await?;
            self.playback.step_async().await?;
            // The viewer shows no probes, and their rows would pile up.
            self.playback.take_probe_rows();
        }
        let stages = self.playback.world().read_async(World::request_stage_times).await?;
        self.clock.note_cost(steps, start.elapsed().as_secs_f64());
        self.stage_ms.resize(stages.len(), ("", 0.0));
        for (smoothed, (stage, time)) in self.stage_ms.iter_mut().zip(stages) {
            let ms = 1e3 * time.as_secs_f64() / f64::from(steps);
            *smoothed = (stage, if smoothed.1 == 0.0 { ms } else { smoothed.1 + 0.2 * (ms - smoothed.1) });
        }
        Ok(())
    }

    /// Brings the instance table and the joints' lines up to date with the world, which must have finished its steps.
    async fn follow_world(&mut self) -> Result<()> {
        let table = &mut self.instance_table;
        let new_bodies = if self.expects_edits {
            let mut bodies = self.playback.world().read_async(World::request_body_infos).await?;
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
        self.tiling.add(new_bodies.iter().map(|(_, body)| body));
        table.insert(&self.device, new_bodies, 0)?;
        self.joint_lines.hide_those_gone(&self.device, world);
        if self.expects_edits && !self.joint_lines.are_current(world) {
            self.joint_lines = JointLines::new(&self.device, world, |body| table.body(body)).await?;
        }
        Ok(())
    }

    /// The extent of the bodies as they are drawn now, without the balls that were shot.
    pub async fn extent(&mut self, shown: Option<u32>) -> Result<Extent> {
        let states = self.playback.world().states_async().await?;
        self.follow_world().await?;
        self.tiling.show(shown);
        let own = states.iter().filter(|(handle, _)| !self.picker.has_shot(*handle));
        let placed = own.filter_map(|(handle, state)| {
            let mut body = self.instance_table.body(*handle).clone();
            (body.position, body.rotation) =
                (state.precise_position + self.tiling.shift(body.world)?, state.rotation.normalize());
            Some(body)
        });
        Ok(Extent::of(&placed.collect::<Vec<_>>(), &self.emitter_previews, up(&self.overrides.settings)))
    }

    pub async fn frame(&mut self, options: &Options) -> Result<Frame> {
        self.picker.remove_missed_shots(self.playback.world()).await?;
        self.follow_world().await?;
        self.tiling.show(options.world);
        let (markers, selected) = (self.markers(options.contacts).await?, self.selected().await?);
        let player = self.player().await?;
        let sliders = if self.has_sliders { self.sliders().await? } else { Vec::new() };
        let labels = if options.names { self.labels().await? } else { Vec::new() };
        // This read finishes the steps, so that all their events are in.
        let statistics = self.playback.world().read_async(World::request_statistics).await?;
        // The events of the program's own world are left for it to take.
        let events = if self.before_step.is_some() { Vec::new() } else { self.playback.world().poll_events()? };
        let warning = events.iter().rev().find_map(|event| self.playback.warning(event));
        let world = self.playback.world();
        self.ranges.follow(&statistics, self.picker.ball_radius);
        self.poses.reverse();
        let [poses, _] = &mut self.poses;
        poses.set_measure(match options.colouring {
            Colouring::Force => PoseMeasure::Force,
            Colouring::Substeps => PoseMeasure::Doublings,
            _ => PoseMeasure::Nothing,
        });
        let ticket = poses.request_update(world)?;
        world.wait_async(ticket).await?;
        self.instance_table.insert(&self.device, Vec::new(), poses.count() as usize)?;
        self.tiling.arrange(&self.device, poses, &self.instance_table);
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
            sliders,
            labels,
            worlds: self.tiling.numbers.clone(),
            adapter: world.adapter(),
            warning,
        })
    }

    /// How far a body is drawn from where it is, unless its world is hidden.
    fn shift_of(&self, body: BodyHandle) -> Option<DVec3> {
        self.tiling.shift(self.instance_table.body(body).world)
    }

    /// Where a body's origin is drawn. The picture is between the last two steps.
    fn drawn_position(&self, body: BodyHandle, state: &BodyState) -> Option<DVec3> {
        let behind = f64::from(1.0 - self.clock.interpolation()) * self.overrides.settings.dt;
        Some(state.precise_position - behind * state.velocity.as_dvec3() + self.shift_of(body)?)
    }

    async fn markers(&mut self, overlay: ContactOverlay) -> Result<Option<OverlayBuffer>> {
        if overlay == ContactOverlay::Off {
            return Ok(None);
        }
        let contacts = self.playback.world().read_async(|world| world.request_contacts(world.bodies())).await?;
        if overlay == ContactOverlay::Chains {
            let centres = chains::centres(self.playback.world()).await?;
            let (chain_segments, range) =
                chains::chain_segments(contacts, &centres, |body| Some(self.origin - self.shift_of(body)?));
            return Ok(Some(OverlayBuffer::new(&self.device, &chain_segments, Some(range))));
        }
        let marker = |contact: &ContactPoint| {
            let (origin, width) =
                (self.origin - self.shift_of(contact.a)?, self.instance_table.body(contact.a).shape.width());
            Some(ContactMarker::new(contact, origin, width, overlay == ContactOverlay::Graph))
        };
        Ok(Some(OverlayBuffer::new(&self.device, &Vec::from_iter(contacts.iter().filter_map(marker)), None)))
    }

    async fn selected(&mut self) -> Result<Option<Selected>> {
        let world = self.playback.world();
        let Some(body) = self.picker.selected.filter(|&body| world.contains(body)) else { return Ok(None) };
        let (contacts, state) =
            (world.read_async(|world| world.request_contacts(body)).await?, state_of(world, body).await?);
        Ok(Some(Selected {
            index: body.index(),
            name: self.names.of_body(body).map(String::from),
            description: self.overrides.applied_to(self.instance_table.body(body)),
            drawn_position: self.drawn_position(body, &state),
            state,
            contacts: contacts.len(),
            load: contacts.iter().fold(0.0, |load, contact| load + contact.normal_force),
        }))
    }
}

async fn state_of(world: &mut World, body: BodyHandle) -> Result<BodyState> {
    let mut reading = world.read_async(|world| world.request_states_of(body)).await?;
    reading.states.pop().map(|(_, state)| state).ok_or(Error::StaleHandle)
}
