// Draws joints as dots and lines whose ends are fixed in bodies.

import package::render::constants::POSE_ALIVE;
import package::render::instance::interpolated_pose;
import package::render::maths::{rotate, unit_or};
import package::render::overlay::{LineVertex, project_with_depth_bias};
import package::render::surfaces::instance_of;
import package::render::view::{corner_of, to_linear, view};

// Matches `JointLine` in src/viewer/render/joint_lines.rs, which documents its fields.
struct JointLine {
    @location(0) start: vec3f,
    @location(1) start_body: u32,
    @location(2) end: vec3f,
    @location(3) end_body: u32,
    @location(4) span: vec4f,
    @location(5) color: vec4f,
    @location(6) radius: f32,
    @location(7) depth_bias: f32,
}

fn point_on(body: u32, local: vec3f) -> vec3f {
    let interpolated_pose = interpolated_pose(instance_of(body));
    return interpolated_pose.centre + rotate(interpolated_pose.rotation, local);
}

@vertex
fn vs_joint_line(@builtin(vertex_index) vertex: u32, joint_line: JointLine) -> LineVertex {
    let corner = corner_of(vertex);
    let start = point_on(joint_line.start_body, joint_line.start);
    let whole = point_on(joint_line.end_body, joint_line.end) - start;
    let aside = unit_or(cross(whole, start), vec3f(0));
    let first = start + whole * joint_line.span.x + aside * joint_line.span.y;
    let last = start + whole * joint_line.span.z + aside * joint_line.span.w;
    let point = select(first, last, corner.x > 0.0);
    let is_shown = sign(joint_line.radius) * f32(instance_of(joint_line.end_body).flags & POSE_ALIVE);
    // A minimum width on the screen keeps the line from breaking up.
    let radius = max(joint_line.radius, 0.5 * length(point) * view.point.y / view.zoom.y) * is_shown;
    let color = to_linear(joint_line.color.rgb);
    if joint_line.span.x == joint_line.span.z {
        let rim = (view.axes[0] * corner.x + view.axes[1] * corner.y) * radius;
        return LineVertex(project_with_depth_bias(point + rim, joint_line.depth_bias), corner, color);
    }
    let sideways = unit_or(cross(last - first, point), vec3f(0));
    return LineVertex(
        project_with_depth_bias(point + sideways * radius * corner.y, joint_line.depth_bias),
        vec2f(0),
        color,
    );
}
