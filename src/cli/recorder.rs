//! Writes a run's files as it goes on.

use rockfall::export::{EventTable, GltfAnimation, ProbeTable, StatisticsTable, Trace, VtkSeries};
use rockfall::{Error, Event, Playback, Result};

use super::files::FileOptions;
use super::options::as_option;
use super::output::print_stderr;

/// In seconds. Played in real time, frames closer together than this would fall between the frames of any video.
const CLOSEST_REAL_TIME_FRAMES: f64 = 1.0 / 120.0;
const BLENDER_FRAMES_A_SECOND: f64 = 24.0;

/// What is to be written after a step.
#[derive(Clone, Copy)]
pub(super) struct DueOutputs {
    frame: bool,
    /// The run's initial frame, which goes only to the files that have no frames from an earlier run.
    first_frame: bool,
    stats: bool,
    save: bool,
    is_last: bool,
}

impl DueOutputs {
    pub fn any(self) -> bool {
        self.frame || self.first_frame || self.stats || self.save || self.is_last
    }
}

pub(super) struct RunRecorder<'a> {
    options: &'a FileOptions,
    trace: Option<Trace>,
    stats: Option<StatisticsTable>,
    events: Option<EventTable>,
    probes: Option<ProbeTable>,
    vtk: Option<VtkSeries>,
    gltf: Option<GltfAnimation>,
    /// The last step at which a frame was begun.
    framed: Option<u64>,
    has_ended: bool,
}

/// The animation's speed: real time, or else one written frame to each of Blender's.
fn default_speed(interval: f64) -> f64 {
    if interval >= CLOSEST_REAL_TIME_FRAMES {
        return 1.0;
    }
    let speed = interval * BLENDER_FRAMES_A_SECOND;
    print_stderr(format_args!(
        "note: the animation plays {:.0} times slower than life; see --gltf-speed",
        speed.recip()
    ));
    speed
}

impl<'a> RunRecorder<'a> {
    /// No file is touched until all of them have passed their checks.
    pub fn new(options: &'a FileOptions, playback: &mut Playback, is_resumed: bool) -> Result<Self> {
        let FileOptions { trace, stats, events, probes, .. } = options;
        if probes.is_some() && playback.probe_columns().is_empty() {
            return Err(Error::invalid("--probes", "the scene has no `probes`"));
        }
        if is_resumed {
            trace.iter().try_for_each(Trace::check_resume).map_err(as_option("--trace"))?;
            stats.iter().try_for_each(StatisticsTable::check_resume).map_err(as_option("--stats"))?;
            events.iter().try_for_each(EventTable::check_resume).map_err(as_option("--events"))?;
            let check = |path| ProbeTable::check_resume(path, playback);
            probes.iter().try_for_each(check).map_err(as_option("--probes"))?;
        }

        let world = playback.world();
        let speed = || options.gltf_speed.unwrap_or_else(|| default_speed(options.every as f64 * world.settings().dt));
        let open_trace = |path| if is_resumed { Trace::resume(path, world) } else { Trace::create(path) };
        let open_stats =
            |path| if is_resumed { StatisticsTable::resume(path, world) } else { StatisticsTable::create(path) };
        let open_events = |path| if is_resumed { EventTable::resume(path, world) } else { EventTable::create(path) };
        let open_probes = if is_resumed { ProbeTable::resume } else { ProbeTable::create };
        let open_vtk = if options.vtk_contacts { VtkSeries::create_with_contacts } else { VtkSeries::create };
        Ok(Self {
            options,
            gltf: options.gltf.as_ref().map(|path| GltfAnimation::create(path, world, speed())).transpose()?,
            trace: trace.as_ref().map(open_trace).transpose()?,
            stats: stats.as_ref().map(open_stats).transpose()?,
            events: events.as_ref().map(open_events).transpose()?,
            probes: probes.as_ref().map(|path| open_probes(path, playback)).transpose()?,
            vtk: options.vtk.as_ref().map(|path| open_vtk(path, playback.world())).transpose()?,
            framed: None,
            has_ended: false,
        })
    }

    pub fn saves(&self) -> bool {
        self.options.save.is_some()
    }

    /// `is_first` holds before the run's first step is taken.
    pub fn due(&self, step: u64, is_first: bool, is_last: bool) -> DueOutputs {
        let FileOptions { every, save, save_every, .. } = self.options;
        let takes_frames = self.trace.is_some() || self.vtk.is_some() || self.gltf.is_some();
        DueOutputs {
            frame: takes_frames && (is_last || step.is_multiple_of(*every)),
            first_frame: takes_frames && is_first,
            stats: self.stats.is_some() && !is_first,
            save: save.is_some() && (is_last || (!is_first && save_every.is_some_and(|k| step.is_multiple_of(k)))),
            is_last,
        }
    }

    /// With nothing due and no events this does no work, which matters in a run of millions of steps.
    pub fn record(&mut self, playback: &mut Playback, due: DueOutputs, events: &[Event]) -> Result<()> {
        self.events.iter_mut().try_for_each(|table| table.write(events))?;
        self.stats.iter_mut().filter(|_| due.stats).try_for_each(|table| table.write(playback.world()))?;
        let (mut rows, had_ended) = (playback.take_probe_rows(), std::mem::replace(&mut self.has_ended, due.is_last));
        if let Some(table) = &mut self.probes {
            rows.extend(if due.is_last && !had_ended { playback.partial_probe_row()? } else { None });
            table.write(&rows)?;
        }
        self.options.save.iter().filter(|_| due.save).try_for_each(|path| playback.save(path))?;
        if due.frame || due.first_frame { self.record_frame(playback, due) } else { Ok(()) }
    }

    fn record_frame(&mut self, playback: &mut Playback, due: DueOutputs) -> Result<()> {
        self.framed = Some(playback.world().step_count());
        let mut trace = self.trace.iter_mut().filter(|trace| due.frame || trace.is_new());
        trace.try_for_each(|trace| trace.write(playback))?;
        let mut vtk = self.vtk.iter_mut().filter(|vtk| due.frame || vtk.is_new());
        vtk.try_for_each(|vtk| vtk.add_frame(playback.world()))?;
        self.gltf.iter_mut().try_for_each(|gltf| gltf.add_frame(playback.world()))
    }

    /// After a failure, ends the files at the last good state, if that can still be read. The failure is what gets
    /// reported, and not any that follow from it.
    pub fn salvage(&mut self, playback: &mut Playback) {
        let Ok(events) = playback.world().take_events() else { return };
        let step = playback.world().step_count();
        let last = self.due(step, false, true);
        let due = DueOutputs { frame: last.frame && self.framed != Some(step), stats: false, save: false, ..last };
        _ = self.record(playback, due, &events);
        if let Some(path) = self.options.save.as_ref().filter(|path| playback.save(path).is_ok()) {
            print_stderr(format_args!("note: {} has the last good state, at step {step}", path.display()));
        }
    }

    pub fn finish(self) -> Result<()> {
        self.gltf.map_or(Ok(()), GltfAnimation::finish)
    }
}
