//! A world's hulls and composites, each stored once, and their cells in the device's buffer of shapes.
//!
//! Places within a shape count from its first cell. It starts with four:
//!
//! 0. the origin of the user's frame, in the solver's;
//! 1. the axes of the user's frame, likewise;
//! 2. the middle of its bounds;
//! 3. a composite's number of parts, the place of its tree, and the tree's number of nodes.
//!
//! A hull then has a cell with its counts of vertices and faces and its inner radius; its vertices; for each face the
//! plane and the range of its corners; and the corners, a byte each.
//!
//! A composite has a cell for each part, which ends with the kind. A triangle's names its three vertices. A solid's
//! names its three cells (centre, rotation, half extents) and its hull. A node is its low corner with its link, and its
//! high corner with its count.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::{State, Vec4Slot};
use crate::constants::{HEADER_CELLS, HULL, KIND_BITS, PLACE_SHIFT, TRIANGLE};
use crate::model::geometry::{Content, CookedShape, Geometry, Hull, Part, Parts};

/// A pool of fewer cells than this is never counted as fragmented.
const SMALL: u32 = 1 << 12;

/// The world and its back end each have a copy of the pool. They share this, so that between them they hold the
/// geometry once, and any other holder is a body or the user.
#[derive(Clone)]
#[allow(clippy::redundant_allocation, reason = "the inner count must not include the copies")]
pub(crate) struct SharedGeometry(Arc<Arc<Geometry>>);

impl SharedGeometry {
    pub fn new(geometry: &Arc<Geometry>) -> Self {
        Self(Arc::new(Arc::clone(geometry)))
    }

    fn get(&self) -> &Arc<Geometry> {
        &self.0
    }

    fn is_in_use(&self) -> bool {
        Arc::strong_count(self.get()) > 1
    }
}

/// A pool without its unused shapes.
pub(crate) struct Compaction {
    pub shapes: ShapePool,
    /// Each shape's new first cell, by its old one.
    moved: HashMap<u32, u32>,
}

impl Compaction {
    /// Gives a state the new pool, and points its bodies to their shapes' new places.
    pub fn apply(&self, state: &mut State) {
        state.shapes = self.shapes.clone();
        for body in state.bodies.iter_mut().filter(|body| body.kind() >= HULL) {
            let first = self.moved.get(&(body.shape >> PLACE_SHIFT));
            body.shape = first.map_or(0, |first| body.kind() | first << PLACE_SHIFT);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct ShapePool {
    /// Each shape with its first cell, in that order.
    entries: Vec<(u32, SharedGeometry)>,
    /// The entries' indices, by a few numbers that equal shapes share.
    by_fingerprint: HashMap<[u32; 6], Vec<usize>>,
    pub cell_count: u32,
    /// The size at which to look for unused shapes again.
    next_check: u32,
}

fn fingerprint(Geometry { frame, properties, .. }: &Geometry) -> [u32; 6] {
    let [x, y, z] = properties.half_extents.to_array();
    [x, y, z, properties.radius, properties.volume, frame.centre.element_sum() as f32].map(f32::to_bits)
}

impl ShapePool {
    fn entry_of(&self, geometry: &Arc<Geometry>) -> Option<&(u32, SharedGeometry)> {
        let mut candidates = self.by_fingerprint.get(&fingerprint(geometry))?.iter().map(|&index| &self.entries[index]);
        candidates.find(|(_, stored)| Arc::ptr_eq(stored.get(), geometry) || stored.get() == geometry)
    }

    /// The stored geometry that equals this one.
    pub fn find(&self, geometry: &Arc<Geometry>) -> Option<Arc<Geometry>> {
        self.entry_of(geometry).map(|(_, stored)| Arc::clone(stored.get()))
    }

    /// Adds a shape that takes this many cells.
    pub fn add(&mut self, geometry: SharedGeometry, cell_count: usize) {
        self.by_fingerprint.entry(fingerprint(geometry.get())).or_default().push(self.entries.len());
        self.entries.push((self.cell_count, geometry));
        self.cell_count += cell_count as u32;
    }

    /// The value for `Body::shape`. The geometry must have been added.
    pub fn word_of(&self, shape: &CookedShape) -> u32 {
        let entry = shape.geometry.as_ref().and_then(|geometry| self.entry_of(geometry));
        shape.properties.kind | entry.map_or(0, |(first, _)| first << PLACE_SHIFT)
    }

    pub fn get(&self, word: u32) -> Option<&Arc<Geometry>> {
        let search = || self.entries.binary_search_by_key(&(word >> PLACE_SHIFT), |(first, _)| *first).ok();
        (word & KIND_BITS >= HULL).then(search)?.map(|index| self.entries[index].1.get())
    }

    /// Each shape's first cell, and its cells.
    pub fn contents(&self) -> impl Iterator<Item = (u32, Vec<Vec4Slot>)> {
        self.entries.iter().map(|(first, geometry)| (*first, cells_of(geometry.get())))
    }

    /// The cells of the shapes that neither a body nor the user holds any more.
    pub fn unused_cells(&self) -> u32 {
        let ends = self.entries.iter().skip(1).map(|(first, _)| *first).chain([self.cell_count]);
        let unused = self.entries.iter().zip(ends).filter(|((_, geometry), _)| !geometry.is_in_use());
        unused.map(|((first, _), end)| end - first).sum()
    }

    /// Whether half of the pool is unused. This looks only once the pool has grown by half, so the cost is in
    /// proportion to that.
    pub fn is_fragmented(&mut self) -> bool {
        let is_due = self.cell_count >= self.next_check.max(SMALL);
        if is_due {
            self.next_check = self.cell_count + self.cell_count / 2;
        }
        is_due && self.unused_cells() > self.cell_count / 2
    }

    pub fn compacted(&self) -> Compaction {
        let (mut shapes, mut moved) = (Self::default(), HashMap::new());
        for (first, geometry) in self.entries.iter().filter(|(_, geometry)| geometry.is_in_use()) {
            moved.insert(*first, shapes.cell_count);
            shapes.add(geometry.clone(), cells_of(geometry.get()).len());
        }
        Compaction { shapes, moved }
    }
}

fn cell(vector: Vec3, word: u32) -> Vec4Slot {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

pub(crate) fn cells_of(geometry: &Geometry) -> Vec<Vec4Slot> {
    let (origin, axes) = geometry.frame.to_user(DVec3::ZERO, Quat::IDENTITY);
    let mut cells = vec![
        cell(origin.as_vec3(), geometry.properties.volume.to_bits()),
        bytemuck::cast(axes),
        cell(geometry.middle(), 0),
        [0; 4],
    ];
    match &geometry.content {
        Content::Hull(hull) => add_hull(&mut cells, hull),
        Content::Parts(parts) => add_parts(&mut cells, parts),
    }
    cells
}

fn add_hull(cells: &mut Vec<Vec4Slot>, hull: &Hull) {
    cells.push([hull.vertices.len() as u32, hull.faces.len() as u32, (0.5 * hull.properties.width).to_bits(), 0]);
    cells.extend(hull.vertices.iter().map(|&vertex| cell(vertex, 0)));
    let mut corners = Vec::new();
    for (face, &plane) in hull.faces.iter().zip(&hull.planes) {
        cells.extend([bytemuck::cast(plane), [corners.len() as u32, face.len() as u32, 0, 0]]);
        corners.extend_from_slice(face);
    }
    cells.extend(bytemuck::pod_collect_to_vec::<u8, Vec4Slot>(&corners));
}

fn add_parts(cells: &mut Vec<Vec4Slot>, parts: &Parts) {
    let first_vertex = HEADER_CELLS + parts.list.len() as u32;
    cells.resize(first_vertex as usize, [0; 4]);
    cells.extend(parts.vertices.iter().map(|&vertex| cell(vertex, 0)));
    let mut hulls = HashMap::new();
    for (place, part) in (HEADER_CELLS as usize..).zip(&parts.list) {
        cells[place] = match *part {
            Part::Triangle([a, b, c]) => [first_vertex + a, first_vertex + b, first_vertex + c, TRIANGLE],
            Part::Solid(index) => {
                let (solid, own) = (&parts.solids[index as usize], cells.len() as u32);
                cells.extend([cell(solid.centre, 0), bytemuck::cast(solid.rotation), cell(solid.half_extents, 0)]);
                let hull = solid.hull.as_ref().map_or(0, |hull| {
                    *hulls.entry(Arc::as_ptr(hull)).or_insert_with(|| {
                        add_hull(cells, hull);
                        own + 3
                    })
                });
                [own, hull, 0, solid.kind]
            }
        };
    }
    cells[3] = [parts.list.len() as u32, cells.len() as u32, parts.tree.len() as u32, 0];
    cells.extend(parts.tree.iter().flat_map(|node| [cell(node.low, node.link), cell(node.high, node.count)]));
}
