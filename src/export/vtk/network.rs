//! The contact network: a line for each pair of bodies that exert a force on each other.

use std::io;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::polydata::{Array, PolyData};
use crate::export::frame_state::ExportBody;
use crate::model::{ContactPoint, Periodic};

struct Line {
    ends: [DVec3; 2],
    ids: [u32; 2],
    normal_force: f32,
    force: Vec3,
    is_bonded: bool,
}

/// A line goes from one body's centre to the other's, or to the point of contact on a wall. `bodies` are in order of
/// index, and `contacts` in order of pair.
pub(super) fn write_network(
    path: &Path,
    bodies: &[ExportBody],
    contacts: &[ContactPoint],
    periodic: Option<Periodic>,
) -> io::Result<()> {
    let find =
        |index: usize| bodies.binary_search_by_key(&index, |body| body.handle.index()).ok().map(|at| &bodies[at]);
    let line = |pair: &[ContactPoint]| {
        let (a, b) = (find(pair[0].a.index())?, find(pair[0].b.index())?);
        let (start, end) =
            (a.state.centre_of_mass, if b.is_dynamic() { b.state.centre_of_mass } else { pair[0].position });
        let force = pair.iter().map(|point| point.normal * point.normal_force + point.friction_force).sum();
        let is_bonded = pair.iter().any(|point| point.is_bonded);
        (force != Vec3::ZERO || is_bonded).then(|| Line {
            ends: [start, periodic.map_or(end, |cell| start + cell.nearest_image(end - start))],
            ids: [a.handle.id, b.handle.id],
            normal_force: pair.iter().map(|point| point.normal_force).sum(),
            force,
            is_bonded,
        })
    };
    let lines = Vec::from_iter(contacts.chunk_by(|one, other| (one.a, one.b) == (other.a, other.b)).filter_map(line));
    let data = PolyData {
        point_count: 2 * lines.len(),
        points: Array::new("position", lines.iter().flat_map(|line| line.ends)),
        point_data: Vec::new(),
        cell_count: lines.len(),
        corners: 2,
        connectivity: Array::new("connectivity", (0..2 * lines.len()).map(|point| point as i32)),
        cell_data: vec![
            Array::new("normal_force", lines.iter().map(|line| line.normal_force)),
            Array::new("force", lines.iter().map(|line| line.force)),
            Array::new("bonded", lines.iter().map(|line| u8::from(line.is_bonded))),
            Array::new("id_a", lines.iter().map(|line| line.ids[0])),
            Array::new("id_b", lines.iter().map(|line| line.ids[1])),
        ],
    };
    data.write(path)
}
