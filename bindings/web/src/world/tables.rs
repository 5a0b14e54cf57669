//! Bulk data: rows of numbers that come in, and objects of typed arrays that go out.

use js_sys::{Float32Array, Float64Array, Object, Reflect, Uint8Array, Uint32Array};
use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Error, Result};
use wasm_bindgen::JsValue;

/// The values for one body or one query.
#[derive(Clone, Copy)]
pub struct Row<'a>(&'a [f64]);

impl<'a> Row<'a> {
    /// The package's TypeScript has checked the lengths, and has repeated a value that is for all the rows.
    pub fn all(values: &'a [f64], count: usize) -> impl Iterator<Item = Self> {
        values.chunks((values.len() / count.max(1)).max(1)).map(Self)
    }

    pub fn after(self, skipped: usize) -> Self {
        Self(&self.0[skipped..])
    }

    pub fn number(self) -> f32 {
        self.0[0] as f32
    }

    pub fn integer(self) -> u32 {
        self.0[0] as u32
    }

    pub fn point(self) -> DVec3 {
        DVec3::from_slice(self.0)
    }

    pub fn vector(self) -> Vec3 {
        self.point().as_vec3()
    }

    pub fn rotation(self) -> Quat {
        Quat::from_vec4(self.vector().extend(self.after(3).number()))
    }
}

/// Names a value as the caller did. The line and the column are of JSON that they never saw.
pub fn as_given<T>(outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| match error {
        Error::Invalid { place, problem, .. } => {
            let path = place.rsplit_once(" (line ").map_or(place.as_str(), |(path, _)| path);
            Error::invalid(if path.starts_with("line ") { "arguments" } else { path }, problem)
        }
        other => other,
    })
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
