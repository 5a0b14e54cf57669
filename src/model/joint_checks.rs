//! The validation of joints and gears.

use std::f32::consts::PI;

use super::check::{MAX_DISTANCE, SIZES, check_rotation, check_vector, check_within};
use super::joint::{Gear, Passive};
use super::motor::MAX_GAIN;
use super::{Error, Joint, JointKind, Motor, Result};

/// The limit on an angle or a travel.
const MAX_POSITION: f32 = 1e6;

impl Passive {
    fn validate(&self) -> Result<()> {
        self.terms().into_iter().try_for_each(|(key, value)| check_within(key, value, 0.0..=MAX_GAIN))?;
        check_within("rest", self.rest, -MAX_POSITION..=MAX_POSITION)
    }
}

impl Gear {
    /// Checks the gear with its follower and its driver, each of which is given by its index, kind and world number.
    pub fn validate(&self, joints: [(usize, JointKind, u32); 2]) -> Result<()> {
        check_within("follows.ratio", self.ratio, -1e6..=1e6)?;
        check_within("follows.offset", self.offset, -MAX_POSITION..=MAX_POSITION)?;
        let problem = match (joints, joints.iter().find(|(_, kind, _)| !kind.has_one_freedom())) {
            (_, Some((index, kind, _))) => {
                format!("needs hinges or sliders, and joint {index} is a {} joint", kind.name())
            }
            ([(follower, ..), (driver, ..)], _) if follower == driver => "a joint cannot follow itself".into(),
            ([(.., own), (.., other)], _) if own != other => {
                format!("that joint is in world {other}, and this one in {own}")
            }
            _ => return Ok(()),
        };
        Err(Error::invalid("follows", problem))
    }
}

impl Joint {
    /// Checks, from their indices and world numbers, that the two bodies are distinct and in one world.
    pub(crate) fn check_bodies([a, b]: [usize; 2], worlds: [u32; 2]) -> Result<()> {
        let problem = match worlds {
            _ if a == b => format!("body {a} cannot be joined to itself"),
            [one, other] if one != other => format!("it is in world {other}, and `a` is in world {one}"),
            _ => return Ok(()),
        };
        Err(Error::invalid("b", problem))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.check_keys()?;
        check_vector("anchor", self.anchor, MAX_DISTANCE)?;
        check_vector("anchor_b", self.anchor_b.unwrap_or_default(), MAX_DISTANCE)?;
        if let Some(axis) = self.axis.filter(|axis| !(1e-12..=1e12).contains(&axis.length())) {
            return Err(Error::invalid("axis", format!("must be a finite direction that is not zero, not {axis}")));
        }
        for ((position, rotation), key) in self.frames.into_iter().flatten().zip(["frame_a", "frame_b"]) {
            check_vector("position", position, MAX_DISTANCE)
                .and(check_rotation(rotation))
                .map_err(|error| error.within(key))?;
        }
        check_within("position", self.position, -MAX_POSITION..=MAX_POSITION)?;
        self.passive.validate()?;
        self.limits.map_or(Ok(()), |limits| self.check_limits(limits))?;
        check_within("cone", self.cone.unwrap_or(0.0), 0.0..=PI)?;
        self.motor.unwrap_or(Motor::OFF).validate().map_err(|error| error.within("motor"))?;
        check_within("length", self.length.unwrap_or(0.0), 0.0..=*SIZES.end())?;
        let is_rod = self.kind == JointKind::Distance && self.range().is_none() && self.spring.is_none();
        if is_rod && self.rest_length() < *SIZES.start() {
            return Err(Error::invalid("length", "a rod of no length has no direction; use a ball joint"));
        }
        let [frequency, damping_ratio] = self.spring.unwrap_or_default();
        check_within("spring.frequency", frequency, 0.0..=1e6)?;
        check_within("spring.damping_ratio", damping_ratio, 0.0..=1e3)?;
        check_within("break_force", self.break_force, 1e-20..=f32::INFINITY)?;
        check_within("break_torque", self.break_torque, 1e-20..=f32::INFINITY)
    }

    /// Checks that the joint has every key that its kind needs, and none that would be ignored.
    fn check_keys(&self) -> Result<()> {
        let (name, is_distance) = (self.kind.name(), self.kind == JointKind::Distance);
        let (has_one_freedom, is_filter) = (self.kind.has_one_freedom(), self.kind == JointKind::Filter);
        let can_be_passive = has_one_freedom || self.kind == JointKind::Ball;
        let passive = self.passive.terms().map(|(key, value)| (key, value != 0.0 && !can_be_passive));
        let unused = [
            ("anchor_b", self.anchor_b.is_some() && !is_distance),
            ("length", self.length.is_some() && !is_distance),
            ("rope", self.rope && !is_distance),
            ("spring", self.spring.is_some() && !is_distance),
            ("motor", self.motor.is_some() && !has_one_freedom),
            ("cone", self.cone.is_some() && self.kind != JointKind::Ball),
            ("limits", self.limits.is_some() && (is_filter || self.kind == JointKind::Fixed)),
            ("articulated", self.articulated && !has_one_freedom),
            ("collide", self.collide && is_filter),
            ("break_force", self.break_force.is_finite() && is_filter),
            ("break_torque", self.break_torque.is_finite() && is_filter),
            ("position", self.position != 0.0 && !has_one_freedom),
            ("rest", self.passive.rest != 0.0 && !has_one_freedom),
        ];
        if let Some((key, _)) = unused.into_iter().chain(passive).find(|(_, is_unused)| *is_unused) {
            return Err(Error::invalid(key, format!("has no meaning for a {name} joint")));
        }
        let is_limited_ball = self.kind == JointKind::Ball && (self.cone.is_some() || self.limits.is_some());
        let needs = |key: &str| self.kind.needed_keys().contains(&key);
        let (place, problem) = match self {
            Self { rope: true, limits: Some(_), .. } => ("limits", "a rope's limit is its `length`".into()),
            Self { rope: true, spring: Some(_), .. } => ("spring", "a rope cannot be a spring too".into()),
            Self { length: Some(_), limits: Some(_), spring: None, .. } => {
                ("length", "has no meaning between `limits` without a spring".into())
            }
            Self { frames: Some(_), length: None, .. }
                if is_distance && (self.limits.is_none() || self.spring.is_some()) =>
            {
                ("length", "is needed by a distance joint that is given by frames".into())
            }
            Self { articulated: true, .. } if self.break_force.min(self.break_torque).is_finite() => {
                ("articulated", "an articulated joint cannot break".into())
            }
            Self { frames: Some(_), kind: JointKind::Slider, articulated: false, .. } if self.position != 0.0 => {
                ("position", "follows from the bodies' poses for a slider that is given by frames".into())
            }
            Self { anchor_b: None, .. } if needs("anchor_b") => ("anchor_b", format!("is needed by a {name} joint")),
            Self { axis: None, .. } if needs("axis") => ("axis", format!("is needed by a {name} joint")),
            Self { axis: None, .. } if is_limited_ball => ("axis", "is needed for a cone or limits".into()),
            _ => return Ok(()),
        };
        Err(Error::invalid(place, problem))
    }

    fn check_limits(&self, [low, high]: [f32; 2]) -> Result<()> {
        let problem = match self.kind {
            _ if low > high => "are reversed: the lower comes first",
            _ if !(low < MAX_POSITION && high > -MAX_POSITION) => "must be numbers that leave room within 1e6 of 0",
            JointKind::Ball if low >= PI || high <= -PI => "leave no room between -π and π, where a twist is",
            JointKind::Distance if high < 0.0 => "are lengths, so the upper cannot be negative",
            _ => return Ok(()),
        };
        Err(Error::invalid("limits", format!("[{low:?}, {high:?}] {problem}")))
    }

    /// Validates an update, which must not change what was fixed when the joint was inserted.
    pub(crate) fn check_update(&self, old: &Self) -> Result<()> {
        let fixed = [
            ("type", self.kind == old.kind),
            ("anchor", (self.anchor, self.anchor_b) == (old.anchor, old.anchor_b)),
            ("axis", self.axis == old.axis),
            ("frame_a", self.frames == old.frames),
            ("position", self.position == old.position),
            ("articulated", self.articulated == old.articulated),
            ("tag", self.tag == old.tag),
        ];
        match fixed.into_iter().find(|(_, is_same)| !is_same) {
            Some((key, _)) => Err(Error::invalid(key, "cannot be changed; remove the joint and insert another")),
            None => self.validate(),
        }
    }
}
