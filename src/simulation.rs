//! The interface between [`World`](crate::World) and its two back ends. None of its methods waits for a device.
//!
//! A back end takes edits, steps and reads in the order in which they were given. Whatever it cannot do at once, it
//! queues, and [`Simulation::poll`] advances. A blocking method is a loop of `poll` and [`Blocker::wait`].

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;

use crate::constants::{BEGAN, PASSED_THROUGH};
use crate::layout::{
    Body, BodyEdit, BodyInsert, BodyReadback, Compaction, ContactReadback, Control, FatAabb, Features, Joint,
    JointEdit, MotionTerm, PartialStats, Pose, PoseMeasure, Query, QueryHit, RawEvent, SharedGeometry, SolverBody,
    State, Vec4Slot, WallForceSensor, Watch,
};
use crate::model::{DeviceUsage, Error, Result, Settings};

/// When a step has been submitted, all but this many have finished. Saved runs depend on it, through the reuse of ids.
pub(crate) const MAX_IN_FLIGHT: usize = 3;

pub(crate) trait Simulation: Any + wgpu::WasmNotSendSync {
    /// Takes an edit. After an error, the edit has neither been applied nor queued.
    fn apply(&mut self, edit: StateEdit) -> Result<()>;

    /// Asks for one more step.
    fn step(&mut self);

    /// Asks for a read, whose reply comes to the [`Results`] under this number.
    fn request(&mut self, ticket: u64, read: Read);

    /// Does all that can be done without waiting. An error drops the queued steps and fails the queued reads, but keeps
    /// the edits.
    fn poll(&mut self) -> Result<Progress>;

    /// Takes what has come back since the last call.
    fn take(&mut self) -> Results;

    /// The steps that were asked for, less any that an error has dropped.
    fn step_count(&self) -> u64;

    /// The steps whose events have all come to the [`Results`].
    fn finished_steps(&self) -> u64;

    /// A back end on the same device that starts from this state.
    fn restarted(&self, state: State, settings: Settings) -> Box<dyn Simulation>;

    /// The back end's device, or `None` on the CPU.
    fn device(&self) -> Option<&DeviceInfo>;

    /// Returns the device's first failure, after which nothing on it can be trusted.
    fn check(&self) -> Result<()>;
}

pub(crate) enum Progress {
    /// Every edit has been taken, every step submitted, and every read answered or submitted.
    Ready,
    Waiting(Blocker),
}

/// What a back end is waiting for: a submission, or a kernel that another thread compiles.
pub(crate) struct Blocker(pub Box<dyn FnOnce() -> Result<()>>);

impl Blocker {
    /// Blocks the thread until another poll can make progress.
    pub fn wait(self) -> Result<()> {
        if cfg!(target_family = "wasm") {
            return Err(Error::invalid("call", "it would wait for the GPU, which a browser does not allow"));
        }
        (self.0)()
    }
}

#[derive(Clone)]
pub(crate) struct DeviceInfo {
    /// Tells devices apart. wgpu's own equality can take the devices of two instances for one.
    pub id: u64,
    pub description: Arc<str>,
    /// The largest storage binding, in bytes.
    pub binding_limit: u64,
}

/// A change to the state, which the world has already validated. Bodies and joints are named by id.
pub(crate) enum StateEdit {
    Insert(Box<BodyInsert>),
    Body(BodyEdit),
    Joint(JointEdit),
    /// Changes the targets of PD drives, and wakes their bodies. A step or a `Finish` follows at once.
    Controls(Vec<Control>),
    /// The edits so far take effect before any later one, in a list of their own.
    Flush,
    /// The kernels have these features from the next step on.
    Enable(Features),
    /// Reserves memory for this many bodies in all, and for this many to be inserted in one step.
    Reserve {
        bodies: usize,
        new_bodies: usize,
        features: Features,
    },
    AddShape(SharedGeometry, Vec<Vec4Slot>),
    CompactShapes(Box<Compaction>),
    /// Gives this body the next wall force sensor.
    AddForceSensor(u32),
    /// Gives this body as many more, one for each of its parts.
    AddTriangleSensors(u32, u32),
    /// Replaces this body's prescribed motions.
    Motions(u32, Vec<MotionTerm>),
    /// Changes the settings, and wakes every body.
    Settings(Box<Settings>),
}

/// A request for data. Unless it says otherwise, each sees every step and edit before it, and has the [`Reply`] of the
/// same name.
pub(crate) enum Read {
    /// Uploads the state and compiles its kernels. The reply is `Done`.
    Prepare,
    /// Only lets the steps and edits take effect. The reply is `Done`.
    Finish,
    /// The states of these bodies. No id may be given twice.
    Bodies(Vec<u32>),
    /// Like `Bodies`, but submitted behind the last step, so that later steps go on. Edits since that step may not
    /// show.
    LatestBodies(Vec<u32>),
    /// `Bodies` and `Casts` in one, as they are after the next step, with which it is submitted. So later steps go on.
    /// The reply is `BodiesAndHits`.
    NextCasts(Vec<u32>, Vec<Query>),
    /// Lets the replies come that were submitted behind this step or an earlier one. Later steps stay in flight, and
    /// the reply is `Done`.
    Arrival(u64),
    /// These joints' records, which may name their bodies by slot instead of by id.
    Joints(Vec<u32>),
    Observation(Arc<Watch>),
    /// The contact points of the bodies whose ids have their bits set.
    Contacts(Vec<u32>),
    /// One hit for each query. The reply is `Hits`, as it is for `Overlaps`.
    Casts(Vec<Query>),
    ShapeCasts(Vec<Query>),
    /// A hit for each body that a query overlaps, in no order.
    Overlaps(Vec<Query>),
    Statistics,
    ForceSensors(Range<usize>),
    /// Every body's two main records, by id.
    Records,
    State,
    /// Every body's pose, measured from this origin.
    Poses(DVec3, PoseMeasure),
    /// Writes the poses into the first buffer, measured from the origin in the second. Both are on the back end's own
    /// device. It is submitted as `LatestBodies` is, and the reply is `Done`.
    ExportPoses([wgpu::Buffer; 2], PoseMeasure),
    /// The swept AABBs of the last step, by id. The CPU keeps none.
    SweptBounds,
    /// The device's time in each stage since the last such read. The first one starts the timing.
    StageTimes,
    Usage,
}

pub(crate) enum Reply {
    Done,
    /// The step count that the states belong to, and the states.
    Bodies(u64, Vec<BodyReadback>),
    BodiesAndHits(Vec<BodyReadback>, Vec<QueryHit>),
    Joints(Vec<Joint>),
    Observation(Vec<f32>),
    Contacts(Vec<ContactReadback>),
    Hits(Vec<QueryHit>),
    Statistics(Vec<PartialStats>),
    ForceSensors(Vec<WallForceSensor>),
    Records(Vec<Body>, Vec<SolverBody>),
    State(Box<State>),
    Poses(Vec<Pose>),
    SweptBounds(Vec<FatAabb>),
    StageTimes(Vec<(&'static str, Duration)>),
    Usage(Option<DeviceUsage>),
}

/// The events and the replies that a back end has produced, the oldest first.
#[derive(Default)]
pub(crate) struct Results {
    /// Each event has the step count after its step.
    pub raw_events: VecDeque<(u64, RawEvent)>,
    /// Each reply has its ticket's number.
    pub replies: VecDeque<(u64, Result<Reply>)>,
}

impl Results {
    /// Adds a step's events in a fixed order: the pairs that ended, those that began, the bodies that left, and the
    /// joints that broke. A body that passed through a sensor has its exit right after its entry.
    pub fn add_events(&mut self, step: u64, mut raw_events: Vec<RawEvent>) {
        raw_events.sort_unstable_by_key(|event| ((event.kind & !PASSED_THROUGH) / BEGAN, event.a, event.b));
        for event in raw_events {
            self.raw_events.push_back((step, RawEvent { kind: event.kind & !PASSED_THROUGH, ..event }));
            if event.kind & PASSED_THROUGH != 0 {
                self.raw_events.push_back((step, RawEvent { kind: event.kind & !(PASSED_THROUGH | BEGAN), ..event }));
            }
        }
    }

    pub fn append(&mut self, later: &mut Self) {
        self.raw_events.append(&mut later.raw_events);
        self.replies.append(&mut later.replies);
    }
}
