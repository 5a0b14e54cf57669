//! The CPU back end, which does everything at once. The GPU's keeps one too, for a state that is on the host.

use super::timing::Timer;
use crate::layout::{BodyEdit, Material, Params, PoseMeasure, State, WallForceSensor};
use crate::minimal::IS_MINIMAL;
use crate::model::{Result, Settings};
use crate::simulation::{DeviceInfo, Progress, Read, Reply, Results, Simulation, StateEdit};

pub(crate) struct CpuSimulation {
    pub state: State,
    pub settings: Settings,
    pub results: Results,
    /// The reads that wait for the next step, each with its ticket.
    kept: Vec<(u64, Read)>,
    timer: Timer,
}

impl CpuSimulation {
    pub fn new(state: State, settings: Settings) -> Self {
        Self { state, settings, results: Results::default(), kept: Vec::new(), timer: Timer::default() }
    }

    pub fn edit(&mut self, edit: &StateEdit) {
        let state = &mut self.state;
        super::dem::store_contacts(state, &self.settings);
        match edit {
            StateEdit::Insert(new_body) => state.place(**new_body),
            StateEdit::Body(edit) => super::apply_body_edit(state, edit),
            StateEdit::Joint(edit) => super::apply_joint_edit(state, edit),
            StateEdit::Controls(controls) => controls.iter().for_each(|own| super::joints::apply_control(state, own)),
            StateEdit::Flush | StateEdit::Reserve { .. } => {}
            StateEdit::Enable(features) => state.features = state.features.with(*features),
            StateEdit::AddShape(geometry, cells) => state.shapes.add(geometry.clone(), cells.len()),
            StateEdit::CompactShapes(compaction) => compaction.apply(state),
            &StateEdit::AddForceSensor(id) => {
                let (id, origin) = (id as usize, state.bodies[id as usize].centre());
                state.force_sensors.push(WallForceSensor { origin, ..WallForceSensor::default() });
                let force_sensor = state.force_sensors.len() as u32;
                state.set_material(id, Material { force_sensor, ..state.material(id) });
            }
            &StateEdit::AddTriangleSensors(id, count) => {
                let (id, first) = (id as usize, state.force_sensors.len());
                state.force_sensors.resize(first + count as usize, WallForceSensor::default());
                state.set_material(id, Material { triangle_sensors: first as u32 + 1, ..state.material(id) });
            }
            StateEdit::Motions(id, terms) => {
                state.motions.remove(id);
                state.motions.extend((!terms.is_empty()).then(|| (*id, terms.clone())));
                // The device marks a body that deviates from its chord there.
                (state.solver_bodies[*id as usize].elapsed, state.dem_batch) = (0.0, None);
            }
            StateEdit::Settings(settings) => {
                state.retune_contacts(&self.settings, settings);
                super::apply_body_edit(state, &BodyEdit::waking_all());
                self.settings = Settings::clone(settings);
            }
        }
    }

    /// Returns `None` if the reply is to come with the next step's results.
    pub fn answer_or_keep(&mut self, ticket: u64, read: Read) -> Option<Reply> {
        if matches!(read, Read::NextCasts(..)) {
            self.kept.push((ticket, read));
            return None;
        }
        if matches!(
            read,
            Read::Contacts(_)
                | Read::Statistics
                | Read::State
                | Read::Poses(_, PoseMeasure::Force)
                | Read::Observation(_)
        ) {
            super::dem::store_contacts(&mut self.state, &self.settings);
        }
        Some(self.answer(&read))
    }

    fn answer(&mut self, read: &Read) -> Reply {
        let (state, params) = (&self.state, || Params::doubled(&self.settings, self.state.dem_doublings));
        let readback = |&id: &u32| state.bodies[id as usize].readback(&state.solver_bodies[id as usize]);
        match read {
            Read::NextCasts(..) | Read::Casts(_) | Read::ShapeCasts(_) | Read::Overlaps(_) if IS_MINIMAL => {
                unreachable!("a world on a GPU goes there for its queries")
            }
            Read::Prepare | Read::Finish | Read::Arrival(_) | Read::ExportPoses(..) => Reply::Done,
            Read::Bodies(ids) | Read::LatestBodies(ids) => {
                Reply::Bodies(state.step, ids.iter().map(readback).collect())
            }
            Read::NextCasts(ids, queries) => {
                Reply::BodiesAndHits(ids.iter().map(readback).collect(), super::cast_queries(state, queries))
            }
            Read::Joints(ids) => {
                Reply::Joints(ids.iter().map(|&id| super::joints::gather_joint(id as usize, state)).collect())
            }
            Read::Observation(watch) => Reply::Observation(super::observation::observe(state, watch, &params())),
            Read::Contacts(selection) => Reply::Contacts(super::list_contacts(state, selection, &params())),
            Read::Casts(queries) => Reply::Hits(super::cast_queries(state, queries)),
            Read::ShapeCasts(queries) => Reply::Hits(super::cast_shapes(state, queries)),
            Read::Overlaps(queries) => Reply::Hits(super::find_overlaps(state, queries)),
            Read::Statistics => Reply::Statistics(super::measure(state, &params())),
            Read::ForceSensors(range) => Reply::ForceSensors(state.force_sensors[range.clone()].to_vec()),
            Read::Records => Reply::Records(state.bodies.clone(), state.solver_bodies.clone()),
            Read::State => Reply::State(Box::new(state.clone())),
            &Read::Poses(origin, measure) => Reply::Poses(poses(state, &self.settings, origin, measure)),
            Read::SweptBounds => Reply::SweptBounds(Vec::new()),
            Read::StageTimes => Reply::StageTimes(self.timer.take()),
            Read::Usage => Reply::Usage(None),
        }
    }
}

pub(crate) fn poses(
    state: &State,
    settings: &Settings,
    origin: glam::DVec3,
    measure: PoseMeasure,
) -> Vec<crate::layout::Pose> {
    let mut poses = super::export_poses(state, origin);
    match measure {
        PoseMeasure::Nothing => {}
        PoseMeasure::Force => super::export_forces(state, settings.dt as f32, &mut poses),
        PoseMeasure::Doublings => {
            for (pose, body) in poses.iter_mut().zip(&state.bodies) {
                pose.measure = body.division().doublings as f32;
            }
        }
    }
    poses
}

impl Simulation for CpuSimulation {
    fn apply(&mut self, edit: StateEdit) -> Result<()> {
        self.edit(&edit);
        Ok(())
    }

    fn step(&mut self) {
        if IS_MINIMAL {
            unreachable!("the small engine steps no world on the CPU");
        }
        let raw_events = super::step_lazily(&mut self.state, &self.settings, &mut self.timer, |_| ());
        self.results.add_events(self.state.step, raw_events);
        for (ticket, read) in std::mem::take(&mut self.kept) {
            let reply = self.answer(&read);
            self.results.replies.push_back((ticket, Ok(reply)));
        }
    }

    fn request(&mut self, ticket: u64, read: Read) {
        let reply = self.answer_or_keep(ticket, read);
        self.results.replies.extend(reply.map(|reply| (ticket, Ok(reply))));
    }

    fn poll(&mut self) -> Result<Progress> {
        Ok(Progress::Ready)
    }

    fn take(&mut self) -> Results {
        std::mem::take(&mut self.results)
    }

    fn step_count(&self) -> u64 {
        self.state.step
    }

    fn finished_steps(&self) -> u64 {
        self.state.step
    }

    fn restarted(&self, state: State, settings: Settings) -> Box<dyn Simulation> {
        Box::new(Self::new(state, settings))
    }

    fn device(&self) -> Option<&DeviceInfo> {
        None
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }
}
