//! Draws joints as dots and lines whose ends are fixed in bodies, so that they follow the poses on the device.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rockfall::{BodyHandle, BodyInfo, BodyType, JointHandle, JointInfo, JointKind, JointState, Result, World};

use crate::viewer::device::Device;

const ROPE: [u8; 3] = [120, 90, 52];
const ARM: [u8; 3] = [70, 74, 84];
const COILS: u8 = 12;

/// One line or dot of a joint. Matches `JointLine` in `shaders/render/joints.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct JointLine {
    /// The start point, in the frame of `start_body`. The end point is in the frame of `end_body`.
    start: Vec3,
    start_body: u32,
    end: Vec3,
    end_body: u32,
    /// The part of the line that is drawn: the fraction of the way along and the sideways offset, where it begins and
    /// where it stops. A span with no length is a dot.
    span: [f32; 4],
    color: [u8; 4],
    /// 0 once the joint has been removed or has broken.
    radius: f32,
    /// The line shows through this depth of a body.
    depth_bias: f32,
}

impl JointLine {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 8] = wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Uint32, 4 => Float32x4, 5 => Unorm8x4, 6 => Float32,
        7 => Float32
    ];

    fn line([(start_body, start), (end_body, end)]: [(u32, Vec3); 2], [r, g, b]: [u8; 3], radius: f32) -> Self {
        let (span, color) = ([0.0, 0.0, 1.0, 0.0], [r, g, b, 255]);
        Self { start, start_body, end, end_body, span, color, radius, depth_bias: 0.0 }
    }
}

fn color_of(kind: JointKind) -> [u8; 3] {
    match kind {
        JointKind::Ball => [255, 196, 0],
        JointKind::Hinge => [0, 200, 120],
        JointKind::Slider => [0, 160, 255],
        JointKind::Distance => [226, 92, 200],
        _ => [240, 240, 244],
    }
}

fn joint_lines_of(joint: JointInfo, state: &JointState, bodies: [(u32, &BodyInfo); 2]) -> Vec<JointLine> {
    if joint.kind == JointKind::Filter {
        return Vec::new();
    }
    let movable = || (0..2).filter(|&end| bodies[end].1.body_type == BodyType::Dynamic);
    let width = movable().map(|end| bodies[end].1.shape.width()).reduce(f32::min).unwrap_or(0.2);
    let (anchors, color) = ([0, 1].map(|end| (bodies[end].0, state.local_anchors[end])), color_of(joint.kind));
    let on_axis = |length: f32| (bodies[0].0, state.local_anchors[0] + length * state.local_axes[0]);
    let marker =
        |ends, radius: f32| JointLine { depth_bias: 0.6 * width, ..JointLine::line(ends, color, radius * width) };
    let dot = |anchor| JointLine { span: [0.0; 4], ..marker([anchor; 2], 0.13) };

    // An anchor may be far outside its body, as a pendulum's is.
    let is_outside = |&end: &usize| {
        let [low, high] = bodies[end].1.shape.bounds();
        anchors[end].1.distance(anchors[end].1.clamp(low, high)) > 0.25 * width
    };
    let arm = |end: usize| {
        let centre = bodies[end].1.shape.centre().as_vec3();
        JointLine::line([(bodies[end].0, centre), anchors[end]], ARM, 0.04 * width)
    };
    let mut joint_lines = Vec::from_iter(movable().filter(is_outside).map(arm));
    match joint.kind {
        JointKind::Hinge => joint_lines.push(marker([-0.6, 0.6].map(|share| on_axis(share * width)), 0.04)),
        JointKind::Slider => {
            let ends = joint.limits.filter(|ends| ends.iter().all(|end| end.is_finite()));
            joint_lines.push(marker(ends.unwrap_or([-2.0 * width, 2.0 * width]).map(on_axis), 0.04));
        }
        JointKind::Distance if joint.is_spring => {
            let aside =
                |turn: u8| if turn.is_multiple_of(COILS) { 0.0 } else { (f32::from(turn % 2) - 0.5) * 0.4 * width };
            let place = |turn: u8| f32::from(turn) / f32::from(COILS);
            let span = |turn: u8| [place(turn), aside(turn), place(turn + 1), aside(turn + 1)];
            joint_lines.extend((0..COILS).map(|turn| JointLine { span: span(turn), ..marker(anchors, 0.025) }));
        }
        JointKind::Distance => {
            joint_lines.push(JointLine::line(anchors, if joint.is_rope { ROPE } else { color }, 0.07 * width))
        }
        _ => {}
    }
    joint_lines.extend(anchors[usize::from(joint.kind != JointKind::Distance)..].iter().copied().map(dot));
    joint_lines
}

pub(in crate::viewer) struct JointLines {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// The joints that are still shown, and their places in the buffer.
    shown: Vec<(JointHandle, JointInfo, Range<usize>)>,
}

impl JointLines {
    /// The lines of all the world's joints. `body_of` tells what each of their bodies is.
    pub async fn new<'a>(
        device: &Device,
        world: &mut World,
        body_of: impl Fn(BodyHandle) -> &'a BodyInfo,
    ) -> Result<Self> {
        let handles = world.joints();
        let states = world.read_async(|world| world.request_joint_states(&handles)).await?;
        let (mut joint_lines, mut shown) = (Vec::new(), Vec::new());
        let room = device.device.limits().max_buffer_size as usize / size_of::<JointLine>();
        for (handle, state) in handles.into_iter().zip(states).filter_map(|(handle, state)| Some((handle, state?))) {
            let (first, joint) = (joint_lines.len(), world.joint_info(handle)?);
            let bodies = world.joint_bodies(handle)?.map(|body| (body.index() as u32, body_of(body)));
            let own = Some(joint_lines_of(joint, &state, bodies)).filter(|own| first + own.len() <= room);
            joint_lines.extend(own.into_iter().flatten());
            shown.push((handle, joint, first..joint_lines.len()));
        }
        let buffer =
            device.buffer("joint lines", size_of_val(&joint_lines[..]).max(4) as u64, wgpu::BufferUsages::VERTEX);
        device.write(&buffer, 0, &joint_lines);
        Ok(Self { buffer, count: joint_lines.len() as u32, shown })
    }

    /// Whether these are the lines of the world's joints as they are now.
    pub fn are_current(&self, world: &World) -> bool {
        let shown = self.shown.iter().map(|&(handle, joint, _)| (handle, Some(joint)));
        shown.eq(world.joints().into_iter().map(|handle| (handle, world.joint_info(handle).ok())))
    }

    pub fn hide_those_gone(&mut self, device: &Device, world: &World) {
        for (.., places) in self.shown.extract_if(.., |(joint, ..)| !world.contains_joint(*joint)) {
            device.write(&self.buffer, places.start * size_of::<JointLine>(), &vec![JointLine::zeroed(); places.len()]);
        }
    }
}
