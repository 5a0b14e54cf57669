//! Writes the blocks of a VTK frame: bodies as points, or as triangles.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::io;
use std::iter::repeat_n;
use std::path::Path;
use std::rc::Rc;

use glam::Vec3;

use super::polydata::{Array, PolyData, Tuple};
use super::wall_loads::{TriangleStress, WallLoads};
use crate::appearance::{Surface, Tessellation};
use crate::constants::SPHERE;
use crate::export::frame_state::{ExportBody, SceneBounds};
use crate::export::surfaces::{MeshKey, plane_surface, shared_surface};

/// Writes a point for each body. `forces` is indexed by body.
pub(super) fn write_points(path: &Path, bodies: &[&ExportBody], forces: &[Vec3]) -> io::Result<()> {
    let each = || bodies.iter();
    let point_data = vec![
        Array::new("radius", each().map(|body| radius(body))),
        Array::new("velocity", each().map(|body| body.state.velocity)),
        Array::new("force", each().map(|body| forces[body.handle.index()])),
        Array::new("angular_velocity", each().map(|body| body.state.angular_velocity)),
        Array::new("rotation", each().map(|body| body.state.rotation)),
        Array::new("mass", each().map(|body| body.info.mass)),
        Array::new("shape", each().map(|body| body.info.shape.cooked.properties.kind as u8)),
        Array::new("id", each().map(|body| body.handle.id)),
        Array::new("serial", each().map(|body| body.handle.generation.get())),
    ];
    let data = PolyData {
        point_count: bodies.len(),
        points: Array::new("position", each().map(|body| body.state.precise_position)),
        point_data,
        cell_count: bodies.len(),
        corners: 1,
        connectivity: Array::new("connectivity", (0..bodies.len()).map(|point| point as i32)),
        cell_data: Vec::new(),
    };
    data.write(path)
}

/// The radius of the sphere with the body's volume: r = (3 V / 4π)^(1/3).
fn radius(body: &ExportBody) -> f32 {
    let properties = body.info.shape.cooked.properties;
    if properties.kind == SPHERE { properties.radius } else { (0.75 / PI * properties.volume).cbrt() }
}

struct SurfaceInstance<'a> {
    body: &'a ExportBody,
    surface: Rc<Surface>,
    scale: Vec3,
    first_point: usize,
}

/// Writes each body's surface in world space. Given `forces`, which is indexed by body, each triangle also carries its
/// body's velocity and net contact force. If any of the bodies wears, each triangle has its loads.
pub(super) fn write_surfaces(
    path: &Path,
    bodies: &[&ExportBody],
    scene_bounds: SceneBounds,
    forces: Option<&[Vec3]>,
    wall_loads: &WallLoads,
) -> io::Result<()> {
    let (mut known, mut instances, mut point_count) = (HashMap::new(), Vec::new(), 0);
    for &body in bodies {
        let (surface, scale) = if body.is_plane() {
            (Rc::new(plane_surface(body.state.precise_position, body.state.rotation, scene_bounds)), Vec3::ONE)
        } else {
            let (mesh_key, scale) = MeshKey::of(&body.info.shape.cooked);
            let build = || Rc::new(shared_surface(&body.info.shape.cooked, Tessellation::Coarse));
            (known.entry(mesh_key).or_insert_with(build).clone(), scale)
        };
        let first_point = point_count;
        point_count += surface.positions.len();
        instances.push(SurfaceInstance { body, surface, scale, first_point });
    }
    let points = instances.iter().flat_map(|SurfaceInstance { body, surface, scale, .. }| {
        let (anchor, rotation) = (body.anchor(), body.state.rotation);
        let place = move |point: &Vec3| anchor + (rotation * (scale * point)).as_dvec3();
        surface.positions.iter().map(move |point| place(point).as_vec3())
    });
    let connectivity = instances.iter().flat_map(|instance| {
        instance.surface.triangles.as_flattened().iter().map(|&corner| (instance.first_point + corner as usize) as i32)
    });
    let mut cell_data = vec![by_triangle("id", &instances, |body| body.handle.id)];
    if let Some(forces) = forces {
        cell_data.push(by_triangle("velocity", &instances, |body| body.state.velocity));
        cell_data.push(by_triangle("force", &instances, |body| forces[body.handle.index()]));
    }
    if bodies.iter().any(|body| wall_loads.stresses.contains_key(&body.handle)) {
        let stresses = || {
            instances.iter().flat_map(|SurfaceInstance { body, surface, .. }| {
                let own = wall_loads.stresses.get(&body.handle).into_iter().flatten().copied();
                own.chain(std::iter::repeat(TriangleStress::default())).take(surface.triangles.len())
            })
        };
        cell_data.push(Array::new("pressure", stresses().map(|stress| stress.pressure)));
        cell_data.push(Array::new("shear_stress", stresses().map(|stress| stress.shear)));
        cell_data.push(Array::new("wear_depth", stresses().map(|stress| stress.wear_depth)));
    }
    let data = PolyData {
        point_count,
        points: Array::new("position", points),
        point_data: Vec::new(),
        cell_count: instances.iter().map(|instance| instance.surface.triangles.len()).sum(),
        corners: 3,
        connectivity: Array::new("connectivity", connectivity),
        cell_data,
    };
    data.write(path)
}

fn by_triangle<'a, T: Tuple>(
    name: &'static str,
    instances: &'a [SurfaceInstance],
    value: impl Fn(&ExportBody) -> T + 'a,
) -> Array<'a> {
    Array::new(
        name,
        instances.iter().flat_map(move |instance| repeat_n(value(instance.body), instance.surface.triangles.len())),
    )
}
