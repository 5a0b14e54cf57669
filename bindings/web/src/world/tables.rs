//! Bulk data: rows of numbers that come in, and objects of typed arrays that go out.

use js_sys::{Float32Array, Float64Array, Object, Reflect, Uint8Array, Uint32Array};
use rockfall::glam::DVec3;
use rockfall_bindings::Rows;
use wasm_bindgen::JsValue;

/// The package's TypeScript has checked the lengths, and has repeated a value that is for all the rows.
pub fn rows_of(values: Vec<f64>, count: usize) -> Rows {
    Rows { width: values.len() / count.max(1), values }
}

pub struct Table<'a, T> {
    rows: &'a [T],
    object: Object,
}

impl<'a, T> Table<'a, T> {
    pub fn new(rows: &'a [T]) -> Self {
        Self { rows, object: Object::new() }
    }

    pub fn with(self, key: &str, value: impl Into<JsValue>) -> Self {
        _ = Reflect::set(&self.object, &key.into(), &value.into());
        self
    }

    pub fn floats<const N: usize>(self, key: &str, of: impl Fn(&T) -> [f32; N]) -> Self {
        let values = Vec::from_iter(self.rows.iter().flat_map(of));
        self.with(key, Float32Array::from(&values[..]))
    }

    pub fn points(self, key: &str, of: impl Fn(&T) -> DVec3) -> Self {
        let values = Vec::from_iter(self.rows.iter().flat_map(|row| of(row).to_array()));
        self.with(key, Float64Array::from(&values[..]))
    }

    pub fn numbers(self, key: &str, of: impl FnMut(&T) -> u32) -> Self {
        let values = Vec::from_iter(self.rows.iter().map(of));
        self.with(key, Uint32Array::from(&values[..]))
    }

    pub fn flags(self, key: &str, of: impl Fn(&T) -> bool) -> Self {
        let values = Vec::from_iter(self.rows.iter().map(|row| u8::from(of(row))));
        self.with(key, Uint8Array::from(&values[..]))
    }

    pub fn finish(self) -> Object {
        self.object
    }
}
