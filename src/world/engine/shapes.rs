//! Keeps each hull and composite once, wherever the state is.

use super::Engine;
use crate::gpu::check_cell_count;
use crate::layout::{Library, cells_of};
use crate::model::Result;
use crate::model::geometry::Prepared;

/// As much as any device's binding is used for.
const LARGEST_LIBRARY: u64 = 1 << 30;

impl Engine {
    pub fn shapes(&mut self) -> &mut Library {
        match self.gpu.as_mut().and_then(|gpu| gpu.simulation.as_mut()) {
            Some(simulation) => &mut simulation.resident.shapes,
            None => &mut self.host.shapes,
        }
    }

    /// Returns the library's own copy, which stays there for as long as anything holds it.
    pub fn store(&mut self, shape: Prepared) -> Result<Prepared> {
        let Some(geometry) = &shape.geometry else { return Ok(shape) };
        if let Some(stored) = self.shapes().find(geometry) {
            return Ok(stored.into());
        }
        let cells = cells_of(geometry);
        let limit = self.gpu.as_ref().map_or(LARGEST_LIBRARY, |gpu| gpu.device.binding_limit);
        let fit = |shapes: &Library| check_cell_count(u64::from(shapes.cell_count) + cells.len() as u64, limit);
        if self.shapes().is_untidy() || (fit(self.shapes()).is_err() && self.shapes().unused_cells() > 0) {
            let state = self.on_host()?;
            state.shapes.tidy(&mut state.bodies);
        }
        fit(self.shapes())?;
        if self.on_device(|simulation| simulation.resident.add_shape(geometry, &cells))?.is_none() {
            self.host.shapes.add(geometry, cells.len());
        }
        Ok(shape)
    }
}
