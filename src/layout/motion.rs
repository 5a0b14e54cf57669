//! From a prescribed motion as users describe it, in seconds, to its record, in steps.

use std::f64::consts::TAU;

use super::MotionTerm;
use crate::constants::HUGE;
use crate::model::MountedMotion;

/// The device's count of steps wraps round, so a time further from now than this counts as never.
const MAX_STEPS_AWAY: f64 = (1_u32 << 30) as f64;
const WORD: f64 = (1_u64 << 32) as f64;

impl MotionTerm {
    /// A body's terms, as of the step `now`. `epoch` is a step count and its time, from which on steps last `dt`.
    pub fn list(body: u32, motions: &[MountedMotion], now: u64, epoch: (u64, f64), dt: f64) -> Vec<Self> {
        let in_steps = |time: f64| epoch.0 as f64 + (time - epoch.1) / dt;
        let split = |steps: f64| match steps - now as f64 {
            ahead if ahead > MAX_STEPS_AWAY => (0, HUGE),
            ahead if ahead < -1.0 => (0, -HUGE),
            _ => (steps.floor() as i64 as u32, steps.rem_euclid(1.0) as f32),
        };
        let term = |(index, &MountedMotion { motion, arm }): (usize, &MountedMotion)| {
            let (start_step, start_fraction) = split(in_steps(motion.start));
            let (stop_step, stop_fraction) = split(motion.stop.map_or(f64::INFINITY, in_steps));
            let cycles_per_step = motion.frequency.unwrap_or(0.0) * dt;
            let phase = motion.phase / TAU - cycles_per_step * in_steps(motion.start);
            let phase_rate = cycles_per_step.fract() * WORD;
            Self {
                vector: motion.vector,
                rotates: motion.rotates.into(),
                arm,
                body,
                count: if index == 0 { motions.len() as u32 } else { 0 },
                start_step,
                start_fraction,
                stop_step,
                stop_fraction,
                cycles_per_step: cycles_per_step as f32,
                phase: (phase.rem_euclid(1.0) * WORD) as u32,
                phase_rate: phase_rate as u32,
                phase_rate_fraction: phase_rate.fract() as f32,
                ..Self::default()
            }
        };
        motions.iter().enumerate().map(term).collect()
    }
}
