//! An entry of a scene file's `joints`.

use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};

use super::model::AddedModel;
use super::motor::MotorEntry;
use super::options::Tag;
use super::reference::{IndexOrName, Names};
#[cfg(test)]
use super::schema;
use super::values::{Numbers, finite, look_up, unless};
use crate::model::{Body, Error, Gear, Joint, JointKind, Passive, Result};
use crate::scene::Scene;
use crate::scene::action::body_at;

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a joint: an object with `type`, `a`, `b` and `anchor`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "joint"))]
#[cfg_attr(test, schemars(extend("allOf" = needed_keys())))]
pub(super) struct JointEntry {
    /// A name for `follows` and for error messages.
    name: Option<String>,
    /// The kind of joint, which says what stays free.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&JointKind::NAMES))))]
    r#type: String,
    /// A body's name or index.
    a: IndexOrName,
    /// The other body's name or index.
    b: IndexOrName,
    /// The joint's point in the world, as the bodies start. With frames it is in those, and may be left out.
    anchor: Option<Numbers<f64, 3>>,
    /// The end of a distance joint on `b`.
    anchor_b: Option<Numbers<f64, 3>>,
    /// The joint's axis in the world, as the bodies start, or in the frames.
    axis: Option<Numbers<f32, 3>>,
    /// The joint's frame on `a`, in that body's own frame.
    frame_a: Option<FrameEntry>,
    /// The joint's frame on `b`. The joint's position is 0 where the two coincide.
    frame_b: Option<FrameEntry>,
    /// A hinge's angle or a slider's travel as the bodies start.
    #[cfg_attr(test, schemars(extend("default" = 0)))]
    position: Option<f32>,
    /// The low and the high limit, in radians or metres. null leaves an end open.
    limits: Option<Numbers<Option<f32>, 2>>,
    /// A ball joint's largest swing (rad).
    #[cfg_attr(test, schemars(range(min = 0)))]
    cone: Option<f32>,
    /// A motor for a hinge or a slider.
    motor: Option<MotorEntry>,
    /// A passive spring on the free motion (N m/rad or N/m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    stiffness: Option<f32>,
    /// The position at which that spring has no force.
    #[cfg_attr(test, schemars(extend("default" = 0)))]
    rest: Option<f32>,
    /// A damper on the free motion (N m s/rad or N s/m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    damping: Option<f32>,
    /// An inertia (kg m²), or on a slider a mass (kg), that is added to the free motion.
    #[cfg_attr(test, schemars(range(min = 0)))]
    armature: Option<f32>,
    /// The torque (N m), or on a slider the force (N), that the free motion takes.
    #[cfg_attr(test, schemars(range(min = 0)))]
    friction: Option<f32>,
    /// A gear: the hinge or the slider whose position this one follows.
    follows: Option<FollowsEntry>,
    /// The length of a rod, a rope, or a spring at rest (m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    length: Option<f32>,
    /// Whether a distance joint may go slack.
    #[cfg_attr(test, schemars(extend("default" = false)))]
    rope: Option<bool>,
    /// A spring for a distance joint.
    spring: Option<SpringEntry>,
    /// The force that the joint can bear (N).
    #[cfg_attr(test, schemars(range(min = 0)))]
    break_force: Option<f32>,
    /// The torque that the joint can bear about the anchor (N m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    break_torque: Option<f32>,
    /// Whether the joint's bodies collide with each other.
    #[cfg_attr(test, schemars(extend("default" = false)))]
    collide: Option<bool>,
    /// Whether a hinge or a slider is solved in reduced coordinates, with `a` as the parent.
    #[cfg_attr(test, schemars(extend("default" = false)))]
    articulated: Option<bool>,
    /// A number of your own, which the joint's handle carries.
    tag: Option<Tag>,
}

#[cfg(test)]
fn needed_keys() -> Vec<serde_json::Value> {
    let mut placed = Vec::from(["anchor", "frame_a", "frame_b"].map(|key| serde_json::json!({ "required": [key] })));
    placed.push(serde_json::json!({ "properties": { "type": { "const": "filter" } } }));
    let mut needed = schema::needed_by_type(&JointKind::NAMES, JointKind::needed_keys);
    needed.push(serde_json::json!({ "anyOf": placed }));
    needed
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a frame: an object with `position` and `rotation`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "frame"))]
struct FrameEntry {
    /// The frame's origin (m).
    position: Option<Numbers<f64, 3>>,
    /// A quaternion [x, y, z, w], of any length.
    rotation: Option<Numbers<f32, 4>>,
}

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a gear: an object with `joint` and `ratio`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "follows"))]
struct FollowsEntry {
    /// The other joint's name or index.
    joint: IndexOrName,
    /// This joint's position is `ratio` times the other's, plus `offset`.
    #[cfg_attr(test, schemars(extend("default" = 1)))]
    ratio: Option<f32>,
    /// This joint's position where the other's is 0.
    #[cfg_attr(test, schemars(extend("default" = 0)))]
    offset: Option<f32>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a spring: an object with `frequency` and `damping_ratio`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "spring"))]
struct SpringEntry {
    /// The frequency at which the two bodies would oscillate by themselves (Hz).
    #[cfg_attr(test, schemars(range(min = 0)))]
    frequency: f32,
    /// The damping, as a share of critical damping.
    #[serde(default)]
    #[cfg_attr(test, schemars(range(min = 0)))]
    damping_ratio: f32,
}

/// Adds the joints to a scene that has its bodies. A joint may follow one that comes after it.
pub(super) fn add_joints(
    scene: &mut Scene,
    entries: &[JointEntry],
    body_names: &Names,
    models: &[AddedModel],
) -> Result<()> {
    let within = |index: usize| {
        move |error: Error| {
            error.within(format_args!("joints[{index}]")).naming("joint", entries[index].name.as_deref())
        }
    };
    let mut names = Names::new();
    for (index, entry) in entries.iter().enumerate() {
        let joint = entry.ends(body_names, &scene.bodies).and_then(|ends| Ok((ends, entry.described()?)));
        scene.joints.push(joint.map_err(within(index))?);
        entry.name.iter().for_each(|name| names.entry(name.clone()).or_default().push(index));
    }
    models.iter().for_each(|model| model.add_joints(scene, &mut names));
    for (index, entry) in entries.iter().enumerate() {
        let Some(FollowsEntry { joint, ratio, offset }) = &entry.follows else { continue };
        let driver = joint.resolve_among(["joint", "joints"], "follows.joint", &names);
        driver
            .and_then(|driver| scene.follow(index, driver, ratio.unwrap_or(1.0), offset.unwrap_or(0.0)))
            .map_err(within(index))?;
    }
    Ok(())
}

impl FrameEntry {
    fn pose(self) -> (DVec3, Quat) {
        let rotation = self.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        (self.position.map_or(DVec3::ZERO, |position| position.0.into()), rotation)
    }

    fn new((position, rotation): (DVec3, Quat)) -> Self {
        Self { position: Some(Numbers(position.into())), rotation: Some(Numbers(rotation.into())) }
    }
}

impl JointEntry {
    fn ends(&self, names: &Names, bodies: &[Body]) -> Result<[usize; 2]> {
        let (a, b) = (self.a.resolve("a", names)?, self.b.resolve("b", names)?);
        let worlds = [body_at("a", a, bodies)?.world, body_at("b", b, bodies)?.world];
        Joint::check_bodies([a, b], worlds).map(|()| [a, b])
    }

    pub fn described(&self) -> Result<Joint> {
        let frames = self
            .frame_a
            .or(self.frame_b)
            .map(|_| [self.frame_a, self.frame_b].map(|frame| frame.unwrap_or_default().pose()));
        let kind = look_up("type", &self.r#type, &JointKind::NAMES)?;
        let origin = (frames.is_some() || kind == JointKind::Filter).then_some(DVec3::ZERO);
        let anchor = self.anchor.map(|anchor| anchor.0.into()).or(origin);
        let anchor = anchor.ok_or_else(|| Error::invalid("anchor", "is needed, or `frame_a` and `frame_b`"))?;
        let plain = Joint::new(kind, anchor);
        let [stiffness, rest, damping, armature, friction] =
            [self.stiffness, self.rest, self.damping, self.armature, self.friction].map(Option::unwrap_or_default);
        let open = |Numbers([low, high]): Numbers<Option<f32>, 2>| {
            [low.unwrap_or(f32::NEG_INFINITY), high.unwrap_or(f32::INFINITY)]
        };
        let joint = Joint {
            anchor_b: self.anchor_b.map(|anchor| anchor.0.into()),
            axis: self.axis.map(|axis| axis.0.into()),
            frames,
            position: self.position.unwrap_or(plain.position),
            passive: Passive { stiffness, rest, damping, armature, friction },
            limits: self.limits.map(open),
            cone: self.cone,
            motor: self.motor.map(MotorEntry::into_motor).transpose()?,
            length: self.length,
            rope: self.rope.unwrap_or(plain.rope),
            spring: self.spring.map(|spring| [spring.frequency, spring.damping_ratio]),
            break_force: self.break_force.unwrap_or(plain.break_force),
            break_torque: self.break_torque.unwrap_or(plain.break_torque),
            collide: self.collide.unwrap_or(plain.collide),
            articulated: self.articulated.unwrap_or(plain.articulated),
            tag: self.tag.map_or(plain.tag, |tag| tag.0),
            ..plain
        };
        joint.validate().map(|()| joint)
    }

    /// The entry for a scene's joint, without the keys that have their defaults.
    pub fn new(scene: &Scene, index: usize) -> Self {
        let ([a, b], joint) = scene.joints[index];
        let follows = |&(driver, Gear { ratio, offset }): &(usize, Gear)| FollowsEntry {
            joint: driver.into(),
            ratio: Some(ratio),
            offset: unless(offset, 0.0),
        };
        Self {
            name: None,
            r#type: joint.kind.name().into(),
            a: a.into(),
            b: b.into(),
            anchor: Some(Numbers(joint.anchor.into())),
            frame_a: joint.frames.map(|[frame, _]| FrameEntry::new(frame)),
            frame_b: joint.frames.map(|[_, frame]| FrameEntry::new(frame)),
            position: unless(joint.position, 0.0),
            stiffness: unless(joint.passive.stiffness, 0.0),
            rest: unless(joint.passive.rest, 0.0),
            damping: unless(joint.passive.damping, 0.0),
            armature: unless(joint.passive.armature, 0.0),
            friction: unless(joint.passive.friction, 0.0),
            follows: scene.gears.get(&index).map(follows),
            anchor_b: joint.anchor_b.map(|anchor| Numbers(anchor.into())),
            axis: joint.axis.map(|axis| Numbers(axis.into())),
            limits: joint.limits.map(|limits| Numbers(limits.map(finite))),
            cone: joint.cone,
            motor: joint.motor.map(Into::into),
            length: joint.length,
            rope: joint.rope.then_some(true),
            spring: joint.spring.map(|[frequency, damping_ratio]| SpringEntry { frequency, damping_ratio }),
            break_force: finite(joint.break_force),
            break_torque: finite(joint.break_torque),
            collide: joint.collide.then_some(true),
            articulated: joint.articulated.then_some(true),
            tag: (joint.tag != 0).then_some(Tag(joint.tag)),
        }
    }
}
