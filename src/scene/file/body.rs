//! An entry of a scene file's `bodies`.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::character::CharacterEntry;
use super::cohesion::{BondEntry, LiquidEntry};
use super::material::{Materials, material_name};
use super::motion::MotionEntry;
use super::options::{Axes, Bits, Color, Events, Tag};
use super::repeat::Repeat;
#[cfg(test)]
use super::schema;
use super::shape::{ShapeCache, ShapeEntry};
use super::table::TableEntry;
use super::values::{LenientU64, Numbers, check_keys, look_up, name_of, presence, unless};
use crate::model::{Body, BodyType, Error, Material, Result};

const TYPES: [(&str, BodyType); 3] =
    [("dynamic", BodyType::Dynamic), ("static", BodyType::Static), ("kinematic", BodyType::Kinematic)];

#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a body: an object with a `shape`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "body"))]
#[cfg_attr(test, schemars(transform = schema::copy_shared_keys::<super::material::MaterialEntry>))]
pub(super) struct BodyEntry {
    /// A name for actions, joints and probes to refer to.
    pub name: Option<String>,
    /// A kinematic body moves at its velocities, and nothing moves it.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&TYPES))))]
    r#type: Option<String>,
    /// What the body collides as.
    pub shape: ShapeEntry,
    /// The origin of the shape's frame (m).
    pub position: Option<Numbers<f64, 3>>,
    /// A quaternion [x, y, z, w], of any length.
    #[cfg_attr(test, schemars(extend("default" = [0, 0, 0, 1])))]
    pub rotation: Option<Numbers<f32, 4>>,
    /// The velocity of the centre of mass (m/s).
    velocity: Option<Numbers<f32, 3>>,
    /// The angular velocity about the world's axes (rad/s).
    angular_velocity: Option<Numbers<f32, 3>>,
    /// Makes the body a conveyor. It is in the body's own axes (m/s).
    surface_velocity: Option<Numbers<f32, 3>>,
    /// A fixed point about which a kinematic body turns.
    pivot: Option<Numbers<f64, 3>>,
    /// A kinematic body's prescribed motions, which add up.
    motion: Option<Vec<MotionEntry>>,
    /// The name of one of the `materials`.
    pub material: Option<Box<str>>,
    // `MaterialEntry` describes the keys that it shares with a body.
    density: Option<f32>,
    /// The mass (kg), in place of `density`.
    #[cfg_attr(test, schemars(range(min = 1e-15, max = 1e18)))]
    mass: Option<f32>,
    /// [xx, yy, zz] or [xx, yy, zz, xy, xz, yz] (kg m²), about the centre of mass and in the shape's frame. It needs
    /// `mass`.
    #[cfg_attr(test, schemars(length(min = 3, max = 6)))]
    inertia: Option<Vec<f32>>,
    /// The centre of mass, in the shape's frame (m).
    centre_of_mass: Option<Numbers<f64, 3>>,
    friction: Option<f32>,
    static_friction: Option<f32>,
    rolling_friction: Option<f32>,
    restitution: Option<f32>,
    young_modulus: Option<f32>,
    poisson_ratio: Option<f32>,
    adhesion_energy: Option<f32>,
    liquid: Option<Box<LiquidEntry>>,
    bond: Option<Box<BondEntry>>,
    wear_coefficient: Option<f32>,
    /// The rate at which the velocity decays, per second.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = schema::default_body().linear_damping)))]
    linear_damping: Option<f32>,
    /// The rate at which the angular velocity decays, per second.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = schema::default_body().angular_damping)))]
    angular_damping: Option<f32>,
    /// The factor on gravity for this body.
    #[cfg_attr(test, schemars(range(min = -1e3, max = 1e3), extend("default" = schema::default_body().gravity_scale)))]
    gravity_scale: Option<f32>,
    /// The world's axes along which the body cannot move, as in "xz".
    lock_translation: Option<Axes>,
    /// The world's axes about which the body cannot turn.
    lock_rotation: Option<Axes>,
    /// The layers that the body is on, or their bits.
    layers: Option<Bits>,
    /// The layers that the body collides with, or their bits.
    mask: Option<Bits>,
    /// Bodies with different numbers never collide.
    #[cfg_attr(test, schemars(range(max = u32::MAX), extend("default" = schema::default_body().world)))]
    world: Option<LenientU64>,
    /// A sensor stops nothing, and reports what enters and leaves it.
    #[cfg_attr(test, schemars(extend("default" = schema::default_body().sensor)))]
    sensor: Option<bool>,
    /// true reports every contact, and a number those above that impulse (N s).
    events: Option<Events>,
    /// A number of your own, which events carry.
    tag: Option<Tag>,
    /// Continuous collision detection against dynamic bodies too, for when the body is fast.
    #[cfg_attr(test, schemars(extend("default" = schema::default_body().ccd)))]
    ccd: Option<bool>,
    color: Option<Color>,
    character: Option<Box<CharacterEntry>>,
    /// A grid of copies.
    pub repeat: Option<Box<Repeat>>,
    /// One body for each row of a CSV file, or of a dump of LAMMPS or LIGGGHTS.
    #[serde(skip_serializing)]
    pub table: Option<Box<TableEntry>>,
}

fn inertia_entries(given: &[f32]) -> Result<[f32; 6]> {
    match *given {
        [xx, yy, zz] => Ok([xx, yy, zz, 0.0, 0.0, 0.0]),
        [xx, yy, zz, xy, xz, yz] => Ok([xx, yy, zz, xy, xz, yz]),
        _ => Err(Error::invalid("inertia", format!("needs 3 or 6 numbers, not {}", given.len()))),
    }
}

impl BodyEntry {
    /// How many bodies there will be with this entry's, before any is made. A table counts as one.
    pub fn count_after(&self, before: usize) -> Result<usize> {
        let single = Repeat::default();
        self.repeat.as_deref().unwrap_or(&single).count_after(before).map_err(|error| error.within("repeat"))
    }

    /// The body that an emitter copies.
    pub fn into_template(
        mut self,
        has_sizes: bool,
        shape_cache: &mut ShapeCache,
        materials: &Materials,
    ) -> Result<Body> {
        check_keys(&presence!(self: name, position, repeat, table), &[], &[], "an emitter's body")?;
        if has_sizes {
            self.shape.allow_no_radius();
        }
        self.to_body(shape_cache, materials)
    }

    pub fn to_body(&self, shape_cache: &mut ShapeCache, materials: &Materials) -> Result<Body> {
        let body_type = self.r#type.as_ref().map_or(Ok(BodyType::Dynamic), |name| look_up("type", name, &TYPES))?;
        let shape = shape_cache.make(&self.shape).map_err(|error| error.within("shape"))?;
        let plain = match &self.material {
            Some(name) => Body { body_type, shape, ..materials.prototype("material", name)?.clone() },
            None => Body::new(body_type, shape),
        };
        let plain = match self.character.as_deref() {
            Some(entry) => plain.character(entry.into()),
            None => plain,
        };
        let vector = |given: Option<Numbers<f32, 3>>| given.map_or(Vec3::ZERO, |numbers| numbers.0.into());
        let motion = |(index, entry): (usize, &MotionEntry)| {
            entry.to_motion().map_err(|error| error.within(format_args!("motion[{index}]")))
        };
        let body = Body {
            position: self.position.map_or(plain.position, |position| position.0.into()),
            rotation: self.rotation.map_or(plain.rotation, |rotation| Quat::from_array(rotation.0)),
            velocity: vector(self.velocity),
            angular_velocity: vector(self.angular_velocity),
            surface_velocity: vector(self.surface_velocity),
            pivot: self.pivot.map(|pivot| pivot.0.into()),
            motions: self.motion.iter().flatten().enumerate().map(motion).collect::<Result<_>>()?,
            density: self.density.unwrap_or(plain.density),
            mass: self.mass,
            inertia: self.inertia.as_deref().map(inertia_entries).transpose()?,
            centre_of_mass: self.centre_of_mass.map(|centre| centre.0.into()),
            friction: self.friction.unwrap_or(plain.friction),
            restitution: self.restitution.unwrap_or(plain.restitution),
            material: Material {
                number: plain.material.number,
                static_friction: self.static_friction.or(plain.material.static_friction),
                rolling_friction: self.rolling_friction.unwrap_or(plain.material.rolling_friction),
                young_modulus: self.young_modulus.or(plain.material.young_modulus),
                poisson_ratio: self.poisson_ratio.or(plain.material.poisson_ratio),
                adhesion_energy: self.adhesion_energy.unwrap_or(plain.material.adhesion_energy),
                liquid: self.liquid.as_deref().map(|&entry| entry.into()).or(plain.material.liquid),
                bond: self.bond.as_deref().map(|&entry| entry.into()).or(plain.material.bond),
                wear_coefficient: self.wear_coefficient.or(plain.material.wear_coefficient),
            },
            linear_damping: self.linear_damping.unwrap_or(plain.linear_damping),
            angular_damping: self.angular_damping.unwrap_or(plain.angular_damping),
            gravity_scale: self.gravity_scale.unwrap_or(plain.gravity_scale),
            locked_translation: self.lock_translation.map_or(plain.locked_translation, |axes| axes.0),
            locked_rotation: self.lock_rotation.map_or(plain.locked_rotation, |axes| axes.0),
            layers: self.layers.map_or(plain.layers, |bits| bits.0),
            mask: self.mask.map_or(plain.mask, |bits| bits.0),
            world: self.world.map_or(Ok(plain.world), |world| world.narrow("world"))?,
            sensor: self.sensor.unwrap_or(plain.sensor),
            ccd: self.ccd.unwrap_or(plain.ccd),
            event_impulse: self.events.and_then(Events::min_impulse),
            tag: self.tag.map_or(plain.tag, |tag| tag.0),
            color: self.color.as_ref().map(Color::to_bytes).transpose()?.or(plain.color),
            ..plain
        };
        if self.mass.is_some() && self.density.is_some() {
            return Err(Error::invalid("mass", "give `mass` or `density`, not both"));
        }
        body.validate()?;
        Ok(body)
    }
}

impl BodyEntry {
    /// The entry for a body, without the keys that have their defaults. It holds the body's material properties itself,
    /// and only the name of its material.
    pub fn new(body: &Body, materials: &[String]) -> Self {
        let plain = match body.character.as_deref() {
            Some(&character) => Body::dynamic(body.shape.clone()).character(character),
            None => Body::dynamic(body.shape.clone()),
        };
        let vector = |value: Vec3| unless(value, Vec3::ZERO).map(|value| Numbers(value.into()));
        Self {
            r#type: unless(body.body_type, plain.body_type).and_then(|body_type| name_of(body_type, &TYPES)),
            shape: ShapeEntry::from(&body.shape),
            position: Some(Numbers(body.position.into())),
            rotation: unless(body.rotation, plain.rotation).map(|rotation| Numbers(rotation.into())),
            velocity: vector(body.velocity),
            angular_velocity: vector(body.angular_velocity),
            surface_velocity: vector(body.surface_velocity),
            pivot: body.pivot.map(|pivot| Numbers(pivot.into())),
            motion: (!body.motions.is_empty()).then(|| body.motions.iter().map(Into::into).collect()),
            density: unless(body.density, plain.density).filter(|_| body.mass.is_none()),
            mass: body.mass,
            inertia: body.inertia.map(|entries| entries[..if entries[3..] == [0.0; 3] { 3 } else { 6 }].to_vec()),
            centre_of_mass: body.centre_of_mass.map(|centre| Numbers(centre.into())),
            friction: unless(body.friction, plain.friction),
            restitution: unless(body.restitution, plain.restitution),
            material: unless(body.material.number, 0).map(|number| material_name(number, materials).into()),
            static_friction: body.material.static_friction,
            rolling_friction: unless(body.material.rolling_friction, plain.material.rolling_friction),
            young_modulus: body.material.young_modulus,
            poisson_ratio: body.material.poisson_ratio,
            adhesion_energy: unless(body.material.adhesion_energy, plain.material.adhesion_energy),
            liquid: body.material.liquid.map(|liquid| Box::new(liquid.into())),
            bond: body.material.bond.map(|bond| Box::new(bond.into())),
            wear_coefficient: body.material.wear_coefficient,
            linear_damping: unless(body.linear_damping, plain.linear_damping),
            angular_damping: unless(body.angular_damping, plain.angular_damping),
            gravity_scale: unless(body.gravity_scale, plain.gravity_scale),
            lock_translation: unless(body.locked_translation, plain.locked_translation).map(Axes),
            lock_rotation: unless(body.locked_rotation, plain.locked_rotation).map(Axes),
            layers: unless(body.layers, plain.layers).map(Bits),
            mask: unless(body.mask, plain.mask).map(Bits),
            world: unless(body.world, plain.world).map(|world| LenientU64(world.into())),
            sensor: unless(body.sensor, plain.sensor),
            ccd: unless(body.ccd, plain.ccd),
            events: body.event_impulse.map(|impulse| Events::Above(impulse.min(f32::MAX))),
            tag: unless(body.tag, plain.tag).map(Tag),
            color: body.color.map(|[r, g, b]| Color::Hex(format!("#{r:02x}{g:02x}{b:02x}"))),
            character: body.character.as_deref().map(|character| Box::new(character.into())),
            ..Self::default()
        }
    }
}
