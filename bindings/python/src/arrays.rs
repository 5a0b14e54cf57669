//! Moves handles, vectors and tables between NumPy and the library.

use numpy::{Element, IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::{BodyHandle, Error, JointHandle};
use rockfall_bindings::Rows;

use crate::errors::Outcome;

/// A handle is a row of three words. A row of zeros stands for none.
pub type HandleRows<'py> = PyReadonlyArray2<'py, u64>;
pub type HandleArray<'py> = Bound<'py, PyArray2<u64>>;

fn handles<T>(rows: &HandleRows, from_bits: impl Fn([u64; 3]) -> Option<T>) -> Outcome<Vec<T>> {
    let words = rows.as_slice().map_err(PyErr::from)?;
    Ok(words.as_chunks().0.iter().map(|&bits| from_bits(bits)).collect::<Option<_>>().ok_or(Error::StaleHandle)?)
}

pub fn body_handles(rows: &HandleRows) -> Outcome<Vec<BodyHandle>> {
    handles(rows, BodyHandle::from_bits)
}

pub fn joint_handles(rows: &HandleRows) -> Outcome<Vec<JointHandle>> {
    handles(rows, JointHandle::from_bits)
}

pub fn body_array<'py>(py: Python<'py>, bodies: &[BodyHandle]) -> PyResult<HandleArray<'py>> {
    matrix(py, bodies.iter().map(|body| body.to_bits()))
}

pub fn joint_array<'py>(py: Python<'py>, joints: &[JointHandle]) -> PyResult<HandleArray<'py>> {
    matrix(py, joints.iter().map(|joint| joint.to_bits()))
}

pub fn matrix<T: Element, const N: usize>(
    py: Python<'_>,
    rows: impl Iterator<Item = [T; N]>,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let rows = Vec::from_iter(rows);
    let count = rows.len();
    rows.into_flattened().into_pyarray(py).reshape([count, N])
}

/// A copy of an array that has a row for each item, or one row for all.
pub struct GivenRows(pub Rows);

impl<'py> FromPyObject<'_, 'py> for GivenRows {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array: PyReadonlyArray2<f64> = object.extract()?;
        Ok(Self(Rows { values: array.as_slice()?.to_vec(), width: array.shape()[1] }))
    }
}

impl std::ops::Deref for GivenRows {
    type Target = Rows;

    fn deref(&self) -> &Rows {
        &self.0
    }
}

pub fn unwrapped(columns: Vec<(String, GivenRows)>) -> Vec<(String, Rows)> {
    columns.into_iter().map(|(name, rows)| (name, rows.0)).collect()
}

/// Builds a dict of arrays, each with a row for each item.
pub struct Table<'py, 'a, T> {
    columns: Bound<'py, PyDict>,
    items: &'a [T],
}

impl<'py, 'a, T> Table<'py, 'a, T> {
    pub fn new(py: Python<'py>, items: &'a [T]) -> Self {
        Self { columns: PyDict::new(py), items }
    }

    pub fn scalars<E: Element>(self, name: &str, of: impl Fn(&T) -> E) -> PyResult<Self> {
        let array = Vec::from_iter(self.items.iter().map(of)).into_pyarray(self.columns.py());
        self.columns.set_item(name, array).map(|()| self)
    }

    pub fn vectors<E: Element, const N: usize>(self, name: &str, of: impl Fn(&T) -> [E; N]) -> PyResult<Self> {
        self.columns.set_item(name, matrix(self.columns.py(), self.items.iter().map(of))?).map(|()| self)
    }

    pub fn finish(self) -> Outcome<Bound<'py, PyDict>> {
        Ok(self.columns)
    }
}
