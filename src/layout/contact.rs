//! A contact as the CPU holds it, and as the device does.

use bytemuck::Pod;
use glam::{Quat, Vec3, Vec4};

use super::declare::columns;
use super::{
    AnchorFriction, ExtraPointValues, ImpactParts, Impulses, ManifoldHeader, OffsetTotalImpulse, VectorSeparation,
};
use crate::constants::{
    BLOCK, COLOUR_BITS, COUNT_BITS, COUNT_SHIFT, CYLINDER, ContactFlags, REPORT_BITS, REPORT_SHIFT, SPHERE,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    /// The lever arm from the centre of a, in world axes.
    pub anchor: Vec3,
    /// The gap at the start of the collision pass; negative for an overlap.
    pub separation: f32,
    /// The normal impulse, accumulated over one substep, in the units of `Params::load_time`. In a force model this and
    /// the contact's other loads are forces.
    pub impulse: f32,
    /// The separation when the manifold was built, which may be several steps ago. If the manifold has no points, the
    /// first one's holds how far the bodies could then travel without making any.
    pub built_separation: f32,
}

/// What a pair's materials make together, as `shaders/materials/combine.wgsl` has it. It is worked out afresh, and is
/// no part of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CombinedMaterial {
    pub restitution_or_damping: f32,
    pub stiffness: f32,
    pub shear: f32,
    pub static_friction: f32,
    pub sliding: f32,
    pub rolling: f32,
    /// Whether neither part is a sphere.
    pub is_flat: bool,
}

/// Two bodies whose swept AABBs overlap, and the points at which they touch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Contact {
    /// The owner, which is dynamic unless one of the two is a sensor.
    pub a: u32,
    pub b: u32,
    /// Which part of each body touches. A pair with a composite in it also has a contact for the whole, with both 0,
    /// which has no points.
    pub parts: [u32; 2],
    pub colour: u32,
    pub count: usize,
    /// What the last event said of the pair, if it has begun and not ended.
    pub report: u32,
    pub friction: f32,
    /// The overlap that is left alone. In a force model it is the rest overlap, or that at which a bond bears no force.
    pub slop: f32,
    /// The unit normal, from a to b.
    pub normal: Vec3,
    /// The offset from the centre of a to that of b when the manifold was built, as are the two rotations.
    pub offset: Vec3,
    pub rotation_a: Quat,
    pub rotation_b: Quat,
    pub points: [Point; 4],
    /// Where friction acts.
    pub centre: Vec3,
    pub friction_impulse: Vec3,
    pub twist_impulse: f32,
    /// The impulse along the normal, over the whole step.
    pub total_impulse: f32,
    pub rolling_load: Vec3,
    /// In a force model, whether the contact slipped in the last substep.
    pub is_sliding: bool,
    /// A bond's shear force and moment are in `friction_impulse` and `rolling_load`.
    pub is_bonded: bool,
    /// The overlap from which a penalty contact stiffens, or 0 if it has none yet.
    pub stiffening_onset: f32,
    pub material: CombinedMaterial,
    /// Scratch: the points travel over b with a, so their lever arms on b change within the pass.
    pub follows: bool,
    /// Whether the contact bore a load in an earlier collision pass, or its sensor overlapped within the step. That
    /// counts only until the step ends.
    pub has_touched: bool,
}

columns! {
    /// All that a one-point contact needs: one cell from each column of the shaders' `ManifoldColumns`.
    struct Manifold in ManifoldColumns {
        headers: ManifoldHeader,
        anchor_friction: AnchorFriction,
        impact_parts: ImpactParts,
        normals: VectorSeparation,
        impulses: Impulses,
        offsets: OffsetTotalImpulse,
    }

    /// The rest of a contact that has no closed form: one cell from each column of `ExtraPointColumns`.
    struct ExtraPoints in ExtraPointColumns {
        anchors: [VectorSeparation; 3],
        impulses: ExtraPointValues,
        centres: Vec4,
        impact_impulses: ExtraPointValues,
        built_separations: ExtraPointValues,
        rotations_a: Quat,
        rotations_b: Quat,
    }
}

/// The two bodies, and their parts.
pub(crate) type Key = (u32, u32, [u32; 2]);

pub(crate) type Vec4Slot = [u32; 4];

fn cell_index<T>(record: usize, column: usize) -> usize {
    let block = BLOCK as usize;
    (record / block * size_of::<T>() / size_of::<Vec4Slot>() + column) * block + record % block
}

/// The cells in the whole blocks that hold this many records.
pub(crate) fn cell_count<T>(records: usize) -> usize {
    cell_index::<T>(records.next_multiple_of(BLOCK as usize), 0)
}

pub(crate) fn to_columns<T: Pod>(records: &[T]) -> Vec<Vec4Slot> {
    let mut cells = vec![Vec4Slot::default(); cell_count::<T>(records.len())];
    for (index, record) in records.iter().enumerate() {
        for (column, cell) in bytemuck::cast_slice(std::slice::from_ref(record)).iter().enumerate() {
            cells[cell_index::<T>(index, column)] = *cell;
        }
    }
    cells
}

pub(crate) fn from_columns<T: Pod>(cells: &[Vec4Slot], index: usize) -> T {
    let mut record = [T::zeroed()];
    for (column, cell) in bytemuck::cast_slice_mut(&mut record).iter_mut().enumerate() {
        *cell = cells[cell_index::<T>(index, column)];
    }
    record[0]
}

pub(crate) fn has_closed_form([a, b]: [u32; 2]) -> bool {
    a.min(b) == SPHERE && a.max(b) <= CYLINDER
}

impl Contact {
    pub fn key(&self) -> Key {
        (self.a, self.b, self.parts)
    }

    /// The first of the deepest.
    pub fn deepest_point(&self) -> Point {
        let deeper =
            |deepest: Point, point: &Point| if point.separation < deepest.separation { *point } else { deepest };
        self.points().iter().fold(self.points[0], deeper)
    }

    pub fn is_of_parts(&self) -> bool {
        self.parts != [0; 2]
    }

    pub fn bodies(&self) -> [usize; 2] {
        [self.a as usize, self.b as usize]
    }

    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    /// The sum of the points' impulses.
    pub fn load(&self) -> f32 {
        self.points().iter().map(|point| point.impulse).sum()
    }

    /// Clears the loads. In a force model, a pair that bears no load has no history.
    pub fn release(&mut self) {
        self.points.iter_mut().for_each(|point| point.impulse = 0.0);
        (self.friction_impulse, self.rolling_load) = (Vec3::ZERO, Vec3::ZERO);
        (self.twist_impulse, self.total_impulse, self.is_sliding) = (0.0, 0.0, false);
        (self.slop, self.stiffening_onset, self.is_bonded) = (0.0, 0.0, false);
    }

    /// Converts the contact to the device's form. `shapes` are those of its two bodies.
    pub fn to_records(self, shapes: [u32; 2]) -> (Manifold, ExtraPoints) {
        let kind = match shapes {
            [SPHERE, SPHERE] => ContactFlags::SPHERE_SPHERE,
            _ if has_closed_form(shapes) => ContactFlags::empty(),
            _ => ContactFlags::USES_EXTRA_POINTS,
        };
        let history = ContactFlags::LOADED.when(self.count > 0)
            | ContactFlags::SLIDING.when(self.is_sliding)
            | ContactFlags::BONDED.when(self.is_bonded);
        let state = ContactFlags::IN_USE
            | ContactFlags::NEAR
            | kind
            | history
            | ContactFlags::TOUCHED.when(self.has_touched)
            | ContactFlags::from_bits_retain(
                self.report << REPORT_SHIFT | (self.count as u32) << COUNT_SHIFT | self.colour,
            );
        let [Point { anchor, separation, impulse, built_separation }, others @ ..] = self.points;
        let manifold = Manifold {
            headers: ManifoldHeader { a: self.a, b: self.b, state, slop: self.slop },
            anchor_friction: AnchorFriction { anchor, friction: self.friction },
            impact_parts: ImpactParts {
                impact_impulse: self.stiffening_onset,
                built_separation,
                part_a: self.parts[0],
                part_b: self.parts[1],
            },
            normals: VectorSeparation { vector: self.normal, separation },
            impulses: Impulses { friction: self.friction_impulse, impulse },
            offsets: OffsetTotalImpulse { offset: self.offset, total_impulse: self.total_impulse },
        };
        let extra = ExtraPoints {
            anchors: others.map(|point| VectorSeparation { vector: point.anchor, separation: point.separation }),
            impulses: ExtraPointValues { values: others.map(|point| point.impulse), twist: self.twist_impulse },
            centres: self.centre.extend(0.0),
            impact_impulses: ExtraPointValues::default(),
            built_separations: ExtraPointValues { values: others.map(|point| point.built_separation), twist: 0.0 },
            rotations_a: self.rotation_a,
            rotations_b: self.rotation_b,
        };
        (manifold, extra)
    }

    /// Returns `None` for a contact slot that only caches a pair.
    pub fn from_records(manifold: &Manifold, extra: &ExtraPoints, is_force_model: bool) -> Option<Self> {
        let ManifoldHeader { a, b, state, slop } = manifold.headers;
        let ImpactParts { built_separation, part_a, part_b, impact_impulse } = manifold.impact_parts;
        let (anchor, separation) = (manifold.anchor_friction.anchor, manifold.normals.separation);
        let first = Point { anchor, separation, impulse: manifold.impulses.impulse, built_separation };
        let other = |k: usize| Point {
            anchor: extra.anchors[k].vector,
            separation: extra.anchors[k].separation,
            impulse: extra.impulses.values[k],
            built_separation: extra.built_separations.values[k],
        };
        let count = (state.bits() >> COUNT_SHIFT & COUNT_BITS) as usize;
        state.intersects(ContactFlags::NEAR).then(|| Self {
            a,
            b,
            parts: [part_a, part_b],
            colour: state.bits() & COLOUR_BITS,
            count,
            report: state.bits() >> REPORT_SHIFT & REPORT_BITS,
            friction: manifold.anchor_friction.friction,
            slop,
            normal: manifold.normals.vector,
            offset: manifold.offsets.offset,
            rotation_a: extra.rotations_a,
            rotation_b: extra.rotations_b,
            points: [first, other(0), other(1), other(2)],
            // One point leaves the `ExtraPoints` unread, and perhaps unwritten.
            centre: if count > 1 { extra.centres.truncate() } else { anchor },
            friction_impulse: manifold.impulses.friction,
            twist_impulse: if count > 1 { extra.impulses.twist } else { 0.0 },
            total_impulse: manifold.offsets.total_impulse,
            is_sliding: state.intersects(ContactFlags::SLIDING),
            is_bonded: is_force_model && state.intersects(ContactFlags::BONDED),
            stiffening_onset: if is_force_model && count > 0 { impact_impulse } else { 0.0 },
            has_touched: state.intersects(ContactFlags::TOUCHED),
            ..Self::default()
        })
    }
}
