//! Actuators whose force is affine in the control, the position and the velocity of one joint.

use super::Reader;
use super::compiler::range;
use super::defaults::MAIN;
use super::effective_inertia::{MAX_FREEDOMS, effective_inertia};
use crate::model::Result;
use crate::robot::Actuator;
use crate::robot::xml::Element;

pub(super) const ACTUATORS: [&str; 4] = ["motor", "position", "velocity", "general"];

/// The force is `gain × control + bias · [1, length, speed]`. Each kind of actuator is a way to set these, and they
/// are what a default class passes on.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    gain: f64,
    bias: [f64; 3],
    has_bias: bool,
    /// Whether the gain is constant, the bias is affine, and the actuator has no state of its own.
    is_supported: [bool; 3],
}

impl Default for Affine {
    fn default() -> Self {
        Self { gain: 1.0, bias: [0.0; 3], has_bias: false, is_supported: [true; 3] }
    }
}

impl Affine {
    pub fn changed_by(mut self, element: &Element) -> Result<Self> {
        let servo = Self { has_bias: true, ..Self::default() };
        match element.tag.as_str() {
            "motor" => Ok(Self { bias: self.bias, ..Self::default() }),
            "position" => {
                let gain = element.not_negative("kp")?.unwrap_or(self.gain);
                // As in MuJoCo, a positive term for the speed stands for a damping ratio.
                let damping = element.not_negative("kv")?.map(|kv| -kv).or(element.not_negative("dampratio")?);
                Ok(Self { gain, bias: [self.bias[0], -gain, damping.unwrap_or(self.bias[2])], ..servo })
            }
            "velocity" => {
                let gain = element.not_negative("kv")?.unwrap_or(self.gain);
                Ok(Self { gain, bias: [0.0, 0.0, -gain], ..servo })
            }
            _ => {
                let supported =
                    [("gaintype", &["fixed"][..]), ("biastype", &["none", "affine"]), ("dyntype", &["none"])];
                for (is_supported, (key, words)) in self.is_supported.iter_mut().zip(supported) {
                    *is_supported = element.get(key).map_or(*is_supported, |word| words.contains(&word));
                }
                let has_bias = element.get("biastype").map_or(self.has_bias, |word| word != "none");
                let ([gain], bias) = (element.padded("gainprm", [self.gain])?, element.padded("biasprm", self.bias)?);
                Ok(Self { gain, bias, has_bias, ..self })
            }
        }
    }
}

impl Reader {
    pub(super) fn read_actuator(&mut self, given: &Element) -> Result<()> {
        if !ACTUATORS.contains(&given.tag.as_str()) {
            return Ok(());
        }
        let class = self.defaults.class_of(given, MAIN)?;
        let (element, affine) = (&class.apply("general", given), class.affine.changed_by(given)?);
        let key = ["joint", "jointinparent"].into_iter().find(|key| element.get(key).is_some());
        let target = key.map(|key| self.joints.find(element, key)).transpose()?.copied().flatten();
        let target = target.filter(|&(index, _)| self.description.joints[index].joint.kind.has_one_freedom());
        let [bias, by_length, by_speed] = if affine.has_bias { affine.bias } else { [0.0; 3] };
        let is_servo = affine.gain == -by_length;
        let is_supported = affine.is_supported == [true; 3] && by_length <= 0.0 && (by_speed <= 0.0 || is_servo);
        let Some((joint, joint_range)) = target.filter(|_| is_supported) else {
            self.warn(element, "only an affine actuator on a hinge or a slider is supported, so this has no control");
            return Ok(());
        };

        let [gear] = element.padded("gear", [1.0])?;
        let stiffness = -by_length * gear * gear;
        let damping = if by_speed > 0.0 {
            let problem = format!("`dampratio` needs a tree of {MAX_FREEDOMS} degrees of freedom at most; give `kv`");
            let inertia = effective_inertia(&self.description, joint).ok_or_else(|| element.error(problem))?;
            2.0 * by_speed * (stiffness * inertia).sqrt()
        } else {
            -by_speed * gear * gear
        };
        let unlimited = [f64::NEG_INFINITY, f64::INFINITY];
        let geared = |[low, high]: [f64; 2]| [(low * gear).min(high * gear), (low * gear).max(high * gear)];
        let [low, high] = joint_range.unwrap_or(unlimited);
        let effort_range = range(element, "forcelimited", "forcerange")?.map_or(unlimited, geared);
        let effort_range = effort_range.map(|effort| effort.clamp(low, high) as f32);
        if effort_range[0] != -effort_range[1] && (stiffness > 0.0 || damping > 0.0) {
            self.warn(element, "its force is capped at the larger end of its range, in both directions");
        }
        let described = &self.description.joints[joint];
        let share = element.not_negative("inheritrange")?.unwrap_or(0.0) as f32;
        let inherited = described.joint.limits.filter(|_| share > 0.0 && share.is_finite() && is_servo);
        let inherited =
            inherited.map(|[low, high]| [-share, share].map(|side| low.midpoint(high) + side * (high - low) / 2.0));
        let control_range = range(element, "ctrllimited", "ctrlrange")?.unwrap_or(unlimited).map(|end| end as f32);
        self.description.actuators.push(Actuator {
            name: element.get("name").unwrap_or(&described.name).into(),
            joint,
            gain: (affine.gain * gear) as f32,
            bias: (bias * gear) as f32,
            stiffness: stiffness as f32,
            damping: damping as f32,
            control_range: inherited.unwrap_or(control_range),
            effort_range,
        });
        Ok(())
    }
}
