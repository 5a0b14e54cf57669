//! Rays, shape casts and overlaps, in batches.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::{BodyHandle, Hit, Overlap, Ray, Shape, ShapeCast};
use rockfall_bindings::as_given;

use crate::arrays::{GivenRows, HandleArray, HandleRows, Table, body_array, body_handles};
use crate::errors::Outcome;
use crate::world::World;

/// What each query of a batch may meet.
#[derive(FromPyObject)]
struct GivenFilter<'py>(usize, u32, GivenRows, Option<HandleRows<'py>>);

struct Filters {
    count: usize,
    mask: u32,
    worlds: GivenRows,
    ignored: Vec<BodyHandle>,
}

impl Filters {
    fn new(GivenFilter(count, mask, worlds, ignored): GivenFilter) -> Outcome<Self> {
        Ok(Self { count, mask, worlds, ignored: ignored.as_ref().map(body_handles).transpose()?.unwrap_or_default() })
    }
}

/// Makes a query for each row. The three kinds have the same methods, and no trait in common.
macro_rules! filtered {
    ($filters:ident, $query:expr) => {
        Vec::from_iter((0..$filters.count).map(|row| {
            let query = $query(row).mask($filters.mask).world($filters.worlds.row(row).0[0] as u32);
            match $filters.ignored.get(row) {
                Some(&body) => query.ignoring(body),
                None => query,
            }
        }))
    };
}

fn table_of<'py>(py: Python<'py>, hits: &[Option<Hit>]) -> Outcome<Bound<'py, PyDict>> {
    Table::new(py, hits)
        .vectors("bodies", |hit| hit.map_or([0; 3], |hit| hit.body.to_bits()))?
        .scalars("distances", |hit| hit.map_or(f32::INFINITY, |hit| hit.distance))?
        .vectors("positions", |hit| hit.map_or([f64::NAN; 3], |hit| hit.position.into()))?
        .vectors("normals", |hit| hit.map_or([f32::NAN; 3], |hit| hit.normal.into()))?
        .finish()
}

#[pymethods]
impl World {
    /// A row has the origin, the direction, the most distance and the radius.
    fn cast_rays<'py>(&self, py: Python<'py>, rows: GivenRows, filter: GivenFilter) -> Outcome<Bound<'py, PyDict>> {
        let filters = Filters::new(filter)?;
        let rays = filtered!(filters, |row| {
            let own = rows.row(row);
            Ray::new(own.point(), own.after(3).vector(), own.after(6).number()).radius(own.after(7).number())
        });
        table_of(py, &self.with(py, |world| world.cast_rays(&rays))?)
    }

    /// A row has the position, the rotation, the direction and the most distance.
    fn cast_shapes<'py>(
        &self,
        py: Python<'py>,
        shape: &str,
        rows: GivenRows,
        filter: GivenFilter,
    ) -> Outcome<Bound<'py, PyDict>> {
        let (shape, filters) = (Shape::parse(shape).map_err(as_given(""))?, Filters::new(filter)?);
        let casts = filtered!(filters, |row| {
            let own = rows.row(row);
            let cast = ShapeCast::new(shape.clone(), own.point(), own.after(7).vector(), own.after(10).number());
            cast.rotation(own.after(3).rotation())
        });
        table_of(py, &self.with(py, |world| world.cast_shapes(&casts))?)
    }

    /// A row has the position and the rotation.
    fn overlaps<'py>(
        &self,
        py: Python<'py>,
        shape: &str,
        rows: GivenRows,
        filter: GivenFilter,
    ) -> Outcome<Vec<HandleArray<'py>>> {
        let (shape, filters) = (Shape::parse(shape).map_err(as_given(""))?, Filters::new(filter)?);
        let overlaps = filtered!(filters, |row| {
            Overlap::new(shape.clone(), rows.row(row).point()).rotation(rows.row(row).after(3).rotation())
        });
        let found = self.with(py, |world| world.overlaps(&overlaps))?;
        Ok(found.iter().map(|bodies| body_array(py, bodies)).collect::<PyResult<_>>()?)
    }
}
