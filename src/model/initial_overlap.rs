//! The initial-overlap check: refuses many bodies that start in one place, since the pairs among them grow as the
//! square of their number.

use glam::DVec3;

use super::{Body, BodyType, Error, Settings};

/// No packing puts this many centres in a cell that is under two widths across, unless the bodies overlap deeply.
const MAX_CENTRES_IN_A_CELL: usize = 48;
/// The constraint solver separates this many overlapping pairs gently, and soon enough. A force model allows none:
/// no packing is so dense, and every pair in it would take time in each of its many substeps.
const MAX_OVERLAPPING_PAIRS: usize = 250_000;
/// The grid's offset, as a fraction of a cell, so that bodies at a round coordinate are not split among eight cells.
const SHIFT: f64 = 0.382;

/// Where a dynamic body starts, on a grid whose cells suit its width.
#[derive(Clone, Copy)]
pub(crate) struct SpawnCell {
    centre: DVec3,
    /// A cell is `2^level` metres across.
    level: i16,
    world: u32,
}

impl SpawnCell {
    /// `None` if any number of such bodies may share a place. The body must be valid.
    pub fn of(body: &Body) -> Option<Self> {
        let collides_with_copies = body.body_type == BodyType::Dynamic && !body.sensor && body.layers & body.mask != 0;
        collides_with_copies.then(|| Self::new(body.solver_pose().0, body.cooked().properties.width, body.world))
    }

    pub fn new(centre: DVec3, width: f32, world: u32) -> Self {
        Self { centre, level: width.log2().ceil() as i16, world }
    }

    fn cell(&self) -> (u32, i16, [i64; 3]) {
        let place = self.centre / 2_f64.powi(self.level.into()) + SHIFT;
        (self.world, self.level, place.floor().as_i64vec3().into())
    }
}

/// Counts the pairs within overfull cells. An error comes with the index of the first body in the fullest one.
pub(crate) fn check_initial_overlap(
    spawn_cells: impl Iterator<Item = (u32, SpawnCell)>,
    settings: &Settings,
) -> Result<(), (u32, Error)> {
    let mut cells = Vec::from_iter(spawn_cells.map(|(index, spawn_cell)| (spawn_cell.cell(), index)));
    cells.sort_unstable();
    let crowds = || cells.chunk_by(|one, other| one.0 == other.0).filter(|crowd| crowd.len() > MAX_CENTRES_IN_A_CELL);
    let pairs: usize = crowds().map(|crowd| crowd.len() * (crowd.len() - 1) / 2).sum();
    let allowed = if settings.is_force_model() { 0 } else { MAX_OVERLAPPING_PAIRS };
    let Some(largest) = crowds().max_by_key(|crowd| crowd.len()).filter(|_| pairs > allowed) else { return Ok(()) };
    let problem = format!(
        "{} bodies start on top of each other here, which is too many to part gently ({pairs} such pairs in all). \
         Spread them out, or add a few at a time as an emitter does",
        largest.len()
    );
    Err((largest[0].1, Error::invalid("position", problem)))
}
