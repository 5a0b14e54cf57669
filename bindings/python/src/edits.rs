//! Edits bodies in bulk, with a value for each or one for all.

use pyo3::prelude::*;
use rockfall::Blast;
use rockfall_bindings::{BODY_TYPES, edit_all};

use crate::arrays::{GivenRows, HandleRows, body_handles, unwrapped};
use crate::errors::Outcome;
use crate::world::World;

#[pymethods]
impl World {
    /// `body_type` is an index in `BODY_TYPES`. Any edits of mass and inertia come first.
    fn edit(
        &self,
        py: Python,
        bodies: HandleRows,
        body_type: Option<usize>,
        edits: Vec<(String, GivenRows)>,
    ) -> Outcome<()> {
        let (bodies, body_type) = (body_handles(&bodies)?, body_type.map(|index| BODY_TYPES[index]));
        self.with(py, |world| edit_all(world, &bodies, body_type, &unwrapped(edits)))
    }

    fn blast(&self, py: Python, centre: [f64; 3], radius: f32, speed: f32, number: u32) -> Outcome<()> {
        self.with(py, |world| world.blast(Blast::new(centre, radius, speed).world(number)))
    }

    fn jump(&self, py: Python, bodies: HandleRows) -> Outcome<()> {
        let bodies = body_handles(&bodies)?;
        self.with(py, |world| world.jump(bodies))
    }
}
