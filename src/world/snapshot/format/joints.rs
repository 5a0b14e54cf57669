//! Joints: what a snapshot stores of them, and how they are saved and loaded.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::handle::Handle;
use super::table::{nested, table};
use super::values::{MAX_COUNT, check_unit, convert};
use crate::constants::{CHAIN_BITS, COLOURS, HUGE, JointEditKind, JointFlags, JointStatus, UNCOLOURED};
use crate::cpu::inertia_for_load;
use crate::layout::{self, JointEdit, Params, State, Transmission};
use crate::model::{
    self, BodyType, Error, Forest, Gear, JointKind, MAX_JOINTS, Mount, Passive, Result, check_vector, check_within,
};
use crate::world::handles::Handles;
use crate::world::joint_graph::{Driver, JointEntry, JointGraph};

table! {
    pub(crate) struct Joint {
        generation: NonZeroU64,
        bodies: [Handle; 2],
        /// `None` if it is solved by Jacobi.
        colour: Option<u32>,
        /// From here to `tag`, as the user last described it.
        kind: JointKind,
        anchor: DVec3,
        anchor_b: Option<DVec3>,
        axis: Option<Vec3>,
        limits: Option<[f32; 2]>,
        cone: Option<f32>,
        motor: Option<Motor>,
        length: Option<f32>,
        rope: bool,
        /// The frequency and the damping ratio.
        spring: Option<[f32; 2]>,
        break_force: f32,
        break_torque: f32,
        collide: bool,
        tag: u64,
        /// These three are part of that description.
        frames: Option<[(DVec3, Quat); 2]> = None,
        start_position: f32 = 0.0,
        passive: Passive = Passive::default(),
        follows: Option<Follows> = None,
        /// Set if the joint is articulated.
        mount: Option<Mount> = None,
        /// The step count when the joint was removed. Until then it has a state.
        removed: Option<u64> = None,
        state: Option<JointState> => "nested",
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Motor {
    /// A position, if it has one to go to.
    pub target: Option<f32>,
    pub speed: f32,
    pub max_force: f32,
    /// A PD drive's stiffness, damping, target velocity and added force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pd: Option<[f32; 4]>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Follows {
    /// The driver, which may be gone, and the indices of its bodies.
    pub joint: Handle,
    pub bodies: [u32; 2],
    pub ratio: f32,
    pub offset: f32,
}

impl From<model::Motor> for Motor {
    fn from(motor: model::Motor) -> Self {
        let pd = motor.gains.map(|gains| bytemuck::cast([gains, motor.feedforward]));
        convert!(motor => Self { target, speed, max_force; pd: pd })
    }
}

impl From<Motor> for model::Motor {
    fn from(motor: Motor) -> Self {
        let [gains, feedforward]: [[f32; 2]; 2] = bytemuck::cast(motor.pd.unwrap_or_default());
        convert!(motor => Self { target, speed, max_force; gains: motor.pd.map(|_| gains), feedforward: feedforward })
    }
}

table! {
    pub(crate) struct JointState {
        /// The anchors are in each body's principal axes, as are the frames, which turn x to the joint's axis.
        anchors: [Vec3; 2],
        frames: [Quat; 2],
        position: f32,
        /// How far a velocity motor has fallen behind, or the speed of a position motor or a PD drive.
        lag: f32,
        torque: Vec3,
        /// The impulse on b over a substep, and its moments about the two centres.
        impulses: [Vec3; 3],
        /// The parts of that from the motor or the spring, the limits, and the cone.
        drive_impulses: [f32; 3],
        /// What rounding took from the longer anchor, in world axes.
        anchor_remainder: Vec3 = Vec3::ZERO,
        /// The mass or the inertia that a position motor has been found to drive.
        driven_mass: f32 = 0.0,
        /// The bodies' inflated inertias. Without them, they are what the joint's load calls for.
        least_inertias: Option<[f32; 2]> = None,
        /// A hinge or a slider has only the x of these three, and counts the first two in its motor's impulse too.
        passive_impulse: Vec3 = Vec3::ZERO,
        friction_impulse: Vec3 = Vec3::ZERO,
        rotor_speed: Vec3 = Vec3::ZERO,
        gear_impulse: f32 = 0.0,
        /// An articulated joint's position: its whole turns or metres, and the radians or metres beyond those.
        coordinate: [f32; 2] = [0.0; 2],
    }
}

pub(crate) fn save(entry: &JointEntry, record: &layout::Joint, transmission: &Transmission) -> Joint {
    let state = convert!(record => JointState {
        position, lag, torque, anchor_remainder, driven_mass;
        passive_impulse: transmission.passive_impulse,
        friction_impulse: transmission.friction_impulse,
        rotor_speed: transmission.rotor_speed,
        gear_impulse: transmission.gear_impulse,
        coordinate: [transmission.whole_units, transmission.remainder],
        least_inertias: Some(record.min_inertias()),
        anchors: [record.anchor_a, record.anchor_b],
        frames: [record.frame_a, record.frame_b],
        impulses: [record.impulse, record.moment_a, record.moment_b],
        drive_impulses: [record.drive_impulse, record.limit_impulse, record.cone_impulse]
    });
    let joint = &entry.description;
    convert!(joint => Joint {
        kind, anchor, anchor_b, axis, limits, cone, length, rope, spring, break_force, break_torque, collide, tag,
        frames, passive;
        generation: entry.generation,
        bodies: entry.bodies.map(Into::into),
        colour: Some(entry.colour).filter(|&colour| colour < COLOURS),
        motor: joint.motor.map(Into::into),
        start_position: joint.position,
        follows: entry.driver.map(|Driver { joint, bodies, gear: Gear { ratio, offset } }| {
            Follows { joint: joint.into(), bodies, ratio, offset }
        }),
        mount: joint.articulated.then_some(entry.mount),
        removed: entry.removed,
        state: entry.removed.is_none().then_some(state)
    })
}

pub(crate) fn load(saved: &[Joint], bodies: &Handles, params: &Params, state: &mut State) -> Result<JointGraph> {
    check_within("joints", saved.len(), 0..=MAX_JOINTS)?;
    let within = |id: usize| move |error: Error| error.within(format_args!("joints[{id}]"));
    let entries = saved.iter().enumerate().map(|(id, joint)| entry_of(joint, state).map_err(within(id)));
    let (graph, mut taken) = (JointGraph::restore(entries.collect::<Result<_>>()?), HashSet::new());
    for (id, joint) in saved.iter().enumerate() {
        let mut records = Default::default();
        if let Some(saved) = &joint.state {
            let edit = graph.edit_of(JointEditKind::CREATE, id as u32);
            check_bodies(&graph, id, bodies, &mut taken).map_err(within(id))?;
            records = records_of(&edit, saved, params).map_err(within(id))?;
            if edit.flags.intersects(JointFlags::TRANSMITS) && !state.features.transmissions {
                return Err(Error::invalid("features", format!("joint {id} needs `transmissions`")));
            }
        }
        state.joints.push(layout::Joint { id: id as u32, ..records.0 });
        state.set_transmission(id, records.1);
    }
    check_articulations(&graph, bodies).map(|()| graph)
}

/// Checks that the articulated joints form a forest, and that each has the mount that it would be given there.
fn check_articulations(graph: &JointGraph, bodies: &Handles) -> Result<()> {
    let is_articulated = |(_, entry): &(usize, &JointEntry)| entry.description.articulated && entry.removed.is_none();
    let mut joints = Vec::from_iter(graph.entries().iter().enumerate().filter(is_articulated));
    joints.sort_by_key(|(_, entry)| entry.mount.place);
    let (mut forest, mut mounts) = (Forest::default(), Vec::new());
    for (id, entry) in &joints {
        let ends = entry.bodies.map(|body| bodies.entries()[body.index()].link_body(body.index()));
        mounts.push(forest.add(&entry.description, ends).map_err(|error| error.within(format_args!("joints[{id}]")))?);
    }
    for ((id, entry), mount) in joints.into_iter().zip(mounts) {
        if entry.mount != (Mount { is_shared: forest.chain_length(entry.bodies[1].index()) > 1, ..mount }) {
            return Err(Error::invalid(format!("joints[{id}].mount"), "does not fit the other joints"));
        }
    }
    Ok(())
}

fn entry_of(saved: &Joint, state: &State) -> Result<JointEntry> {
    let description = convert!(saved => model::Joint {
        kind, anchor, anchor_b, axis, limits, cone, length, rope, spring, break_force, break_torque, collide, tag,
        frames, passive;
        motor: saved.motor.map(Into::into),
        articulated: saved.mount.is_some(),
        position: saved.start_position
    });
    description.validate()?;
    let removed = saved.removed;
    if removed.is_some() == saved.state.is_some() {
        return Err(Error::invalid("state", "a joint has one exactly until it is removed"));
    }
    check_within("generation", saved.generation.get(), 1..=MAX_COUNT)?;
    check_within("removed", removed.unwrap_or(0), 0..=state.step)?;
    check_within("colour", saved.colour.unwrap_or(0), 0..=COLOURS - 1)?;
    let driver = saved.follows.map(|Follows { joint, bodies, ratio, offset }| Driver {
        joint: joint.into(),
        bodies,
        gear: Gear { ratio, offset },
    });
    let mut ids = saved.bodies.iter().map(|body| body.index).chain(driver.iter().flat_map(|driver| driver.bodies));
    if ids.any(|id| id as usize >= state.bodies.len()) {
        return Err(Error::invalid("bodies", "one of them does not exist"));
    }
    let (bodies, colour) = (saved.bodies.map(Into::into), saved.colour.unwrap_or(UNCOLOURED));
    let mount = saved.mount.unwrap_or_default();
    check_within("mount.place", mount.place, 0..=CHAIN_BITS)?;
    Ok(JointEntry { generation: saved.generation, removed, bodies, colour, description, driver, mount })
}

/// `taken` has the colours that each dynamic body's joints have so far.
fn check_bodies(graph: &JointGraph, id: usize, bodies: &Handles, taken: &mut HashSet<(u32, u32)>) -> Result<()> {
    let entry = &graph.entries()[id];
    if entry.bodies.iter().any(|&body| bodies.get(body).is_err()) || entry.bodies[0].id == entry.bodies[1].id {
        return Err(Error::invalid("bodies", "they are not two bodies of the world"));
    }
    let mut solved = BTreeSet::from(entry.ids());
    if let Some((driver, other)) = entry.driver.and_then(|driver| Some((driver, graph.get(driver.joint).ok()?))) {
        let described = |id: usize, entry: &JointEntry| {
            (id, entry.description.kind, bodies.entries()[entry.bodies[0].index()].world)
        };
        driver.gear.validate([described(id, entry), described(driver.joint.index(), &other)])?;
        if driver.bodies != other.ids() {
            return Err(Error::invalid("follows.bodies", "they are not those of the joint that it follows"));
        }
        solved.extend(driver.bodies);
    }
    let is_dynamic = |body: &u32| bodies.entries()[*body as usize].body_type == BodyType::Dynamic;
    match solved
        .into_iter()
        .filter(is_dynamic)
        .find(|&body| entry.colour < COLOURS && !taken.insert((body, entry.colour)))
    {
        Some(body) => Err(Error::invalid("colour", format!("another joint of body {body} has it"))),
        None => Ok(()),
    }
}

fn records_of(edit: &JointEdit, saved: &JointState, params: &Params) -> Result<(layout::Joint, Transmission)> {
    let JointState { passive_impulse, friction_impulse, rotor_speed, gear_impulse, .. } = *saved;
    let [whole_units, remainder] = saved.coordinate;
    let others = [
        [whole_units, remainder, 0.0].into(),
        saved.torque,
        saved.anchor_remainder,
        saved.drive_impulses.into(),
        [saved.position, saved.lag, gear_impulse].into(),
    ];
    let mut vectors = saved.anchors.into_iter().chain(saved.impulses).chain(others).chain([
        passive_impulse,
        friction_impulse,
        rotor_speed,
    ]);
    vectors.try_for_each(|vector| check_vector("state", vector, f32::MAX.into()))?;
    saved.frames.iter().try_for_each(|&frame| check_unit("frame (its length)", frame))?;
    let mut inertias = saved.least_inertias.into_iter().flatten().chain([saved.driven_mass]);
    inertias.try_for_each(|inertia| check_within("state (an inertia)", inertia, 0.0..=HUGE))?;

    let JointEdit { a, b, flags, params: joint_params, .. } = *edit;
    let JointState { position, lag, torque, anchor_remainder, driven_mass, .. } = *saved;
    let mut joint = layout::Joint {
        a,
        b,
        flags,
        status: JointStatus::ACTIVE,
        params: joint_params,
        position,
        lag,
        torque,
        anchor_remainder,
        driven_mass,
        ..Default::default()
    };
    [joint.anchor_a, joint.anchor_b] = saved.anchors;
    [joint.frame_a, joint.frame_b] = saved.frames;
    [joint.impulse, joint.moment_a, joint.moment_b] = saved.impulses;
    [joint.drive_impulse, joint.limit_impulse, joint.cone_impulse] = saved.drive_impulses;
    let for_load = || inertia_for_load(&joint, torque * params.load_time, params);
    [joint.min_inertia_a, joint.min_inertia_b] = saved.least_inertias.unwrap_or_else(for_load).map(f32::abs);
    let transmission = Transmission { params: edit.transmission, whole_units, remainder, ..Transmission::default() };
    Ok((joint, Transmission { passive_impulse, friction_impulse, rotor_speed, gear_impulse, ..transmission }))
}
