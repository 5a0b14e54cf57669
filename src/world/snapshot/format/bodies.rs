//! A body, and the body that an emitter copies: what a snapshot stores of them, and how they are saved and loaded.

use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto, FromIntoRef};

use super::material::Material;
use super::motion::Motion;
use super::shape_desc::ShapeDesc;
use super::shapes::{Numbering, Shape, load_shape};
use super::table::table;
use super::values::{MAX_COUNT, check_unit, convert};
use crate::constants::{
    BodyFlags, DIVERGENCE_LIMIT, MAX_PASS_DOUBLINGS, SPLIT_COUNT_UNIT, SUBSTEP_LEVELS, SURPLUS_BITS,
};
use crate::layout::{self, BodyInsert, Division, Dynamics, ExternalForce, Position, SolverBody, State, Substepping};
use crate::model::geometry::{CookedShape, Geometry};
use crate::model::{self, Error, MASSES, Result, TimestepLimits, check_vector, check_within};
use crate::world::handles::Entry;

table! {
    pub(crate) struct Body {
        generation: NonZeroU64,
        tag: u64,
        /// The step count when the body was removed.
        removed: Option<u64>,
        body_type: BodyType,
        shape: Shape,
        /// The centre of mass, in units of 2⁻⁴⁰ m.
        position: [i64; 3],
        /// The orientation of the principal axes.
        rotation: Quat,
        velocity: Vec3,
        angular_velocity: Vec3,
        /// In those axes, if it is a conveyor.
        surface_velocity: Option<Vec3>,
        /// How far it moved and turned in the last step.
        last_motion: [Vec3; 2],
        /// The external force and torque for the next step.
        push: Option<[Vec3; 2]>,
        /// These five are what it has while it is dynamic.
        inverse_mass: f32,
        inverse_inertia: Vec3,
        gravity_scale: f32,
        linear_damping: f32,
        angular_damping: f32,
        friction: f32,
        restitution: f32,
        event_impulse: Option<f32>,
        world: u32,
        layers: u32,
        mask: u32,
        rest_steps: u32,
        /// If it is asleep, the index of a body that names its island.
        island: Option<u32>,
        /// From the lowest bit: six locks (along x, y and z, then about them); sensor; turns about a pivot; stops after
        /// the next step; edited since the last step; has its pairs found afresh; `ccd`; has diverged.
        switches: u16,
        material: Option<Material>,
        /// The place of its wall force sensor in `gauges`, from 1, or 0 for none.
        gauge: u32,
        /// In a force model, how many contacts pressed on it in the last substep.
        crowd: u32,
        /// How often its island doubled its substeps and its collision passes in the last step.
        doublings: u32 = 0,
        pass_doublings: u32 = 0,
        /// The steps in a row for which half of those substeps would have done.
        surplus_steps: u32 = 0,
        /// Whether its island has been reported for needing more than `max_substeps`.
        is_reported: bool = false,
        /// How many bodies came to its numbered world before it, unless that is its index.
        ordinal: Option<u32> = None,
        color: Option<[u8; 3]> = None,
        motions: Vec<Motion> = Vec::new(),
        /// The place of its first part's sensor in `gauges`, from 1, if it is a mesh that wears.
        triangle_gauges: u32 = 0,
        /// Whether it forms bonds in the next step.
        is_bonding: bool = false,
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum BodyType {
    Dynamic,
    Static,
    Kinematic,
}

/// The description that an emitter copies: a dynamic, solid body with no position. Serde's `remote` reads and writes
/// the model's own struct by this list, which does not compile unless it has every field.
#[derive(Deserialize, Serialize)]
#[serde(remote = "model::Body", deny_unknown_fields, expecting = "struct Template")]
pub(super) struct Template {
    #[serde(skip, default = "dynamic")]
    body_type: model::BodyType,
    #[serde(skip)]
    position: DVec3,
    #[serde(skip)]
    pivot: Option<DVec3>,
    #[serde(skip)]
    motions: Vec<model::Motion>,
    #[serde(skip)]
    sensor: bool,
    #[serde(with = "As::<FromIntoRef<ShapeDesc>>")]
    shape: model::Shape,
    rotation: Quat,
    velocity: Vec3,
    angular_velocity: Vec3,
    surface_velocity: Vec3,
    density: f32,
    mass: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    inertia: Option<[f32; 6]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    centre_of_mass: Option<DVec3>,
    friction: f32,
    restitution: f32,
    #[serde(with = "As::<FromInto<Material>>")]
    material: model::Material,
    linear_damping: f32,
    angular_damping: f32,
    gravity_scale: f32,
    locked_translation: [bool; 3],
    locked_rotation: [bool; 3],
    layers: u32,
    mask: u32,
    world: u32,
    ccd: bool,
    event_impulse: Option<f32>,
    tag: u64,
    color: Option<[u8; 3]>,
    /// An emitter makes no characters.
    #[serde(skip)]
    character: Option<Box<model::Character>>,
}

fn dynamic() -> model::BodyType {
    model::BodyType::Dynamic
}

/// The flag for each bit of a saved body's switches.
const SWITCHES: [BodyFlags; 13] = {
    let (along, about) = (BodyFlags::LOCKED_TRANSLATION, BodyFlags::LOCKED_ROTATION);
    let [x, y, z, u, v, w] = [along, along.lock_on(1), along.lock_on(2), about, about.lock_on(1), about.lock_on(2)];
    [
        x,
        y,
        z,
        u,
        v,
        w,
        BodyFlags::SENSOR,
        BodyFlags::HAS_PIVOT,
        BodyFlags::HAS_TARGET,
        BodyFlags::EDITED,
        BodyFlags::CONTACTS_DIRTY,
        BodyFlags::CCD,
        BodyFlags::HAS_DIVERGED,
    ]
};

pub(crate) fn save(
    state: &State,
    id: usize,
    entry: &Entry,
    is_force_model: bool,
    shapes: &mut Numbering<Geometry>,
) -> Body {
    let (mut body, solver_body) = (state.bodies[id], &state.solver_bodies[id]);
    if body.is(BodyFlags::REMOVED) && !body.rotation.is_normalized() {
        body.rotation = Quat::IDENTITY;
    }
    let Dynamics { inverse_mass, inverse_inertia, gravity_scale, linear_damping, angular_damping } = entry.dynamics;
    let moves = body.is_awake() || body.is(BodyFlags::KINEMATIC);
    let Substepping { division: Division { doublings, pass_doublings, .. }, surplus_steps, is_reported } =
        body.substepping();
    let surface_velocity = state.surface_velocities.get(&body.id).filter(|_| body.is(BodyFlags::HAS_SURFACE_VELOCITY));
    // A character may stand on a conveyor for two steps after its removal, which has cleared the flag.
    let surface_velocity = surface_velocity.or(Some(&entry.surface_velocity).filter(|&&it| it != Vec3::ZERO));
    let external_force = state.external_forces.get(&body.id).filter(|_| body.is(BodyFlags::HAS_FORCE));
    let has_split_count = is_force_model && body.is(BodyFlags::DYNAMIC);
    convert!(body => Body {
        rotation, friction, restitution, world, layers, mask, rest_steps;
        generation: entry.generation,
        tag: entry.tag,
        // Steps that a device had no room for are taken off the count.
        removed: entry.removed.map(|step| step.min(state.step)),
        body_type: match entry.body_type {
            model::BodyType::Dynamic => BodyType::Dynamic,
            model::BodyType::Static => BodyType::Static,
            model::BodyType::Kinematic => BodyType::Kinematic,
        },
        shape: shapes.shape(entry.shape, body.half_extents, entry.geometry.as_ref()),
        position: body.centre().to_fixed().into(),
        velocity: solver_body.velocity,
        angular_velocity: solver_body.angular_velocity,
        surface_velocity: surface_velocity.copied(),
        last_motion: if moves { [solver_body.delta_position, solver_body.delta_rotation] } else { [Vec3::ZERO; 2] },
        push: external_force.map(|external| [external.force, external.torque]),
        inverse_mass: inverse_mass,
        inverse_inertia: inverse_inertia,
        gravity_scale: gravity_scale,
        linear_damping: linear_damping,
        angular_damping: angular_damping,
        event_impulse: entry.wants_events.then_some(body.event_impulse),
        island: body.is(BodyFlags::ASLEEP).then_some(body.island),
        switches: (0..).zip(SWITCHES).map(|(bit, flag)| u16::from(body.is(flag)) << bit).sum(),
        material: (entry.material != Default::default()).then(|| entry.material.into()),
        gauge: entry.force_sensor,
        crowd: if has_split_count { solver_body.solver_flags / SPLIT_COUNT_UNIT } else { 0 },
        doublings: doublings,
        pass_doublings: pass_doublings,
        surplus_steps: surplus_steps,
        is_reported: is_reported,
        ordinal: (entry.ordinal != body.id).then_some(entry.ordinal),
        color: entry.color,
        motions: entry.motions.iter().map(Motion::save).collect(),
        triangle_gauges: entry.triangle_sensors,
        is_bonding: state.material(id).is_bonding != 0
    })
}

/// Adds the body to a state that will have `count` of them.
pub(crate) fn load(saved: &Body, count: usize, shapes: &[CookedShape], state: &mut State) -> Result<Entry> {
    let motions = saved.motions.iter().map(Motion::load).collect::<Result<Vec<_>>>()?;
    let described = model::Body { motions: motions.iter().map(|own| own.motion).collect(), ..describe(saved) };
    let dynamics =
        convert!(saved => Dynamics { inverse_mass, inverse_inertia, gravity_scale, linear_damping, angular_damping });
    validate(saved, &described, count, state.step)?;

    let shape = load_shape(saved.shape, shapes)?;
    if described.body_type == model::BodyType::Dynamic && shape.properties.volume.is_infinite() {
        return Err(Error::invalid("shape", "a dynamic body needs a volume"));
    }
    check_within("gauge", saved.gauge as usize, 0..=state.force_sensors.len())?;
    let last_gauge = (state.force_sensors.len() + 1).saturating_sub(shape.triangles().count());
    check_within(
        "triangle_gauges",
        saved.triangle_gauges as usize,
        0..=last_gauge * usize::from(shape.triangles().next().is_some()),
    )?;
    check_within("crowd", saved.crowd, 0..=u32::MAX / SPLIT_COUNT_UNIT)?;
    let timestep_limits =
        TimestepLimits::new(&described.clone().rotation(saved.rotation), &shape, saved.inverse_mass.recip());
    let id = state.bodies.len() as u32;
    let ordinal = saved.ordinal.unwrap_or(id);
    let plain = BodyInsert::new(id, ordinal, &described, &shape, state.shapes.word_of(&shape)).body;
    let switched = (0..).zip(SWITCHES).filter(|(bit, _)| saved.switches >> bit & 1 != 0).map(|(_, flag)| flag);
    let implied = [
        (saved.island.is_some(), BodyFlags::ASLEEP),
        (saved.push.is_some(), BodyFlags::HAS_FORCE),
        (saved.surface_velocity.is_some(), BodyFlags::HAS_SURFACE_VELOCITY),
    ];
    let flags = implied.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)).chain(switched);
    let flags = flags
        .fold(plain.flags & (BodyFlags::DYNAMIC | BodyFlags::KINEMATIC | BodyFlags::REPORTS_EVENTS), |flags, flag| {
            flags | flag
        });
    let island = saved.island.unwrap_or(0);
    let mut body = layout::Body { flags, island, rotation: saved.rotation, rest_steps: saved.rest_steps, ..plain };
    let division = convert!(saved => Division { doublings, pass_doublings; in_intervals: false });
    body.set_substepping(convert!(saved => Substepping { surplus_steps, is_reported; division: division }));
    body.move_to(Position::from_fixed(saved.position.into()));
    let [travel, turn] = saved.last_motion;
    let mut solver_body = SolverBody {
        velocity: saved.velocity,
        angular_velocity: saved.angular_velocity,
        delta_position: travel,
        delta_rotation: turn,
        ..SolverBody::default()
    };
    solver_body.solver_flags = saved.crowd * SPLIT_COUNT_UNIT;
    body.set_dynamics(&mut solver_body, dynamics.as_type(described.body_type));
    if saved.removed.is_some() {
        (body.flags, solver_body) =
            (BodyFlags::REMOVED | (flags & (BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY)), SolverBody::default());
    }
    state.place(BodyInsert {
        body,
        solver_body,
        surface_velocity: saved.surface_velocity.unwrap_or_default(),
        material: layout::Material {
            force_sensor: saved.gauge,
            triangle_sensors: saved.triangle_gauges,
            is_bonding: saved.is_bonding.into(),
            ..layout::Material::new(&described.material)
        },
        ordinal,
    });
    state.external_forces.extend(saved.push.map(|[force, torque]| (id, ExternalForce { force, torque })));
    let (body_type, wants_events) = (described.body_type, saved.event_impulse.is_some());
    let Body { generation, tag, removed, .. } = *saved;
    Ok(Entry {
        generation,
        tag,
        removed,
        body_type,
        shape: body.kind(),
        geometry: shape.geometry,
        wants_events,
        meets_its_like: saved.layers & saved.mask != 0,
        has_locks: body.is(BodyFlags::LOCK_BITS),
        world: saved.world,
        ordinal,
        dynamics,
        material: described.material,
        surface_velocity: saved.surface_velocity.unwrap_or_default(),
        timestep_limits,
        force_sensor: saved.gauge,
        triangle_sensors: saved.triangle_gauges,
        motions,
        color: saved.color,
    })
}

/// The body's description, without its motion and its mass, which are taken bit for bit.
fn describe(saved: &Body) -> model::Body {
    let body_type = match saved.body_type {
        BodyType::Dynamic => model::BodyType::Dynamic,
        BodyType::Static => model::BodyType::Static,
        BodyType::Kinematic => model::BodyType::Kinematic,
    };
    // The shape is checked by itself.
    let shape = if matches!(saved.shape, Shape::Plane) { model::Shape::plane() } else { model::Shape::sphere(1.0) };
    let Body { friction, restitution, gravity_scale, linear_damping, angular_damping, .. } = *saved;
    let Body { event_impulse, world, layers, mask, .. } = *saved;
    let plain = model::Body::new(body_type, shape).mass(1.0).friction(friction).restitution(restitution);
    let [sensor, ccd] = [BodyFlags::SENSOR, BodyFlags::CCD]
        .map(|flag| (0..).zip(SWITCHES).any(|(bit, own)| own == flag && saved.switches >> bit & 1 != 0));
    let material = saved.material.map(model::Material::from).unwrap_or_default();
    // A later edit may have raised the friction past the static one.
    let material =
        model::Material { static_friction: material.static_friction.map(|own| own.max(friction)), ..material };
    model::Body {
        gravity_scale,
        linear_damping,
        angular_damping,
        event_impulse,
        world,
        layers,
        mask,
        sensor,
        ccd,
        material,
        ..plain
    }
}

fn validate(saved: &Body, described: &model::Body, count: usize, step: u64) -> Result<()> {
    described.validate()?;
    check_within("generation", saved.generation.get(), 1..=MAX_COUNT)?;
    check_within("removed", saved.removed.unwrap_or(0), 0..=step)?;
    check_within("island", saved.island.unwrap_or(0) as usize, 0..=count - 1)?;
    check_within("rest_steps", saved.rest_steps, 0..=u32::MAX - 1)?;
    check_within("doublings", saved.doublings, 0..=SUBSTEP_LEVELS - 1)?;
    check_within("pass_doublings", saved.pass_doublings, 0..=MAX_PASS_DOUBLINGS)?;
    check_within("surplus_steps", saved.surplus_steps, 0..=SURPLUS_BITS)?;
    check_unit("rotation (its length)", saved.rotation)?;
    check_within("switches", saved.switches, 0..=(1 << SWITCHES.len()) - 1)?;
    let mut motion =
        [saved.velocity, saved.angular_velocity].into_iter().chain(saved.last_motion).chain(saved.surface_velocity);
    motion.try_for_each(|vector| check_vector("motion", vector, 1e3 * f64::from(DIVERGENCE_LIMIT)))?;
    saved.push.into_iter().flatten().try_for_each(|vector| check_vector("push", vector, f32::MAX.into()))?;
    let is_dynamic = described.body_type == model::BodyType::Dynamic;
    if saved.island.is_some() && !is_dynamic {
        return Err(Error::invalid("island", "only a dynamic body can be asleep"));
    }
    let least = if is_dynamic { f32::MIN_POSITIVE } else { 0.0 };
    let most = if is_dynamic { 2.0 / MASSES.start() } else { f32::MAX };
    check_within("inverse_mass", saved.inverse_mass, least..=most)?;
    let mut moments = saved.inverse_inertia.to_array().into_iter();
    moments.try_for_each(|moment| check_within("inverse_inertia", moment, least..=f32::MAX))
}
