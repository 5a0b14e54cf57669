//! The quadruped of `examples/quadruped.xml`, and an open-loop trot for it.

use std::f32::consts::PI;

use rockfall::{Model, Result};

/// The length of a thigh and of a shin, and the height of the hips above the feet.
const SEGMENT: f32 = 0.2;
const HEIGHT: f32 = 0.3;

/// The twelve targets at this phase of a trot. With no `stride` it stands.
pub fn targets(stride: f32, phase: f32) -> impl Iterator<Item = f32> {
    (0..4).flat_map(move |leg| {
        let (sine, cosine) = (phase + PI * leg as f32).sin_cos();
        let (ahead, below) = (-0.5 * stride * cosine, HEIGHT - 0.8 * stride * sine.max(0.0));
        // The knees point at each other.
        let bend = (ahead.hypot(below) / (2.0 * SEGMENT)).acos() * if leg < 2 { 1.0 } else { -1.0 };
        [0.0, ahead.atan2(below) - bend, 2.0 * bend]
    })
}

/// The model, standing.
pub fn quadruped() -> Result<Model> {
    let model = Model::from_mjcf(include_str!("../quadruped.xml"), "")?;
    let pose = Vec::from_iter(model.joint_names().map(String::from).zip(targets(0.0, 0.0)));
    model.with_positions(pose.clone())?.with_controls(pose)
}
