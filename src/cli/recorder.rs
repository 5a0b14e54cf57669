//! Writes a run's files as it goes on.

use std::collections::HashMap;
use std::path::PathBuf;

use super::files::FileOptions;
use crate::export::{
    Cast, GltfAnimation, Output, VtkSeries, write_event, write_events_header, write_frame, write_probe_row,
    write_probes_header, write_statistics, write_statistics_header,
};
use crate::model::{BodyHandle, Error, Event, Result};
use crate::scene::Playback;

/// Frames that are closer in time than this would be lost between those of any film.
const CLOSEST_REAL_TIME_FRAMES: f64 = 1.0 / 120.0;
const BLENDER_FRAMES_A_SECOND: f64 = 24.0;

/// What is to be written after a step.
#[derive(Clone, Copy)]
pub(super) struct Due {
    frame: bool,
    stats: bool,
    save: bool,
    is_last: bool,
}

impl Due {
    pub fn any(self) -> bool {
        self.frame || self.stats || self.save || self.is_last
    }
}

pub(super) struct Recorder<'a> {
    options: &'a FileOptions,
    trace: Option<Output>,
    stats: Option<Output>,
    events: Option<Output>,
    probes: Option<Output>,
    vtk: Option<VtkSeries>,
    gltf: Option<GltfAnimation>,
    cast: Cast,
}

/// Real time, or else one written frame to each of Blender's.
fn default_speed(interval: f64) -> f64 {
    if interval >= CLOSEST_REAL_TIME_FRAMES {
        return 1.0;
    }
    let speed = interval * BLENDER_FRAMES_A_SECOND;
    super::tell(format_args!(
        "note: the animation plays {:.0} times slower than life; see --gltf-speed",
        speed.recip()
    ));
    speed
}

impl<'a> Recorder<'a> {
    pub fn new(
        options: &'a FileOptions,
        playback: &mut Playback,
        colors: HashMap<BodyHandle, [u8; 3]>,
    ) -> Result<Self> {
        let columns = playback.probe_columns();
        if options.probes.is_some() && columns.is_empty() {
            return Err(Error::invalid("--probes", "the scene has no `probes`"));
        }
        let create = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
        let world = playback.world();
        let speed = || options.gltf_speed.unwrap_or_else(|| default_speed(options.every as f64 * world.settings().dt));
        let mut recorder = Self {
            options,
            trace: create(&options.trace)?,
            stats: create(&options.stats)?,
            events: create(&options.events)?,
            probes: create(&options.probes)?,
            vtk: options.vtk.as_deref().map(|path| VtkSeries::create(path, world.time())).transpose()?,
            gltf: options
                .gltf
                .as_deref()
                .map(|path| GltfAnimation::create(path, world, speed(), colors))
                .transpose()?,
            cast: Cast::default(),
        };
        recorder.stats.iter_mut().try_for_each(|stats| stats.write(write_statistics_header))?;
        recorder.events.iter_mut().try_for_each(|events| events.write(write_events_header))?;
        recorder.probes.iter_mut().try_for_each(|table| table.write(|file| write_probes_header(file, &columns)))?;
        Ok(recorder)
    }

    /// `is_first` holds before the run's first step is taken.
    pub fn due(&self, step: u64, is_first: bool, is_last: bool) -> Due {
        let FileOptions { every, save, save_every, .. } = self.options;
        let takes_frames = self.trace.is_some() || self.vtk.is_some() || self.gltf.is_some();
        Due {
            frame: takes_frames && (is_first || is_last || step.is_multiple_of(*every)),
            stats: self.stats.is_some() && !is_first,
            save: save.is_some() && (is_last || (!is_first && save_every.is_some_and(|k| step.is_multiple_of(k)))),
            is_last,
        }
    }

    /// With nothing due and no events it does nothing, as it must in most of a run's millions of steps.
    pub fn record(&mut self, playback: &mut Playback, due: Due, events: &[Event]) -> Result<()> {
        if let Some(table) = self.events.as_mut().filter(|_| !events.is_empty()) {
            table.write(|file| events.iter().try_for_each(|event| write_event(file, event)))?;
        }
        if let Some(stats) = self.stats.as_mut().filter(|_| due.stats) {
            let world = playback.world();
            let statistics = world.statistics()?;
            stats.write(|file| write_statistics(file, world.step_count(), world.time(), &statistics))?;
        }
        if let Some(table) = &mut self.probes {
            let mut rows = playback.take_probe_rows();
            rows.extend(if due.is_last { playback.partial_probe_row()? } else { None });
            rows.iter().try_for_each(|row| table.write(|file| write_probe_row(file, row)))?;
        }
        self.options.save.iter().filter(|_| due.save).try_for_each(|path| playback.save(path))?;
        if due.frame { self.record_frame(playback) } else { Ok(()) }
    }

    fn record_frame(&mut self, playback: &mut Playback) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            let (states, joints) = (playback.states()?, playback.joints().to_vec());
            let world = playback.world();
            let joints = world.joint_states(joints)?;
            trace.write(|file| write_frame(file, world.step_count(), world.time(), &states, &joints))?;
        }
        if let Some(gltf) = &mut self.gltf {
            gltf.paint_newcomers(playback.emitted().filter_map(|(handle, body)| Some((handle, body.color?))));
        }
        let world = playback.world();
        if self.vtk.is_some() || self.gltf.is_some() {
            self.cast.read(world)?;
        }
        self.vtk.iter_mut().try_for_each(|vtk| vtk.add_frame(world, &self.cast))?;
        self.gltf.iter_mut().try_for_each(|gltf| gltf.add_frame(world, &self.cast))
    }

    pub fn finish(self) -> Result<()> {
        self.gltf.map_or(Ok(()), GltfAnimation::finish)
    }
}
