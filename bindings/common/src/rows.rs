//! Arrays of numbers, read row by row.

use rockfall::glam::{DVec3, Quat, Vec3};

/// An array that has a row for each item, or one row for all. The caller's language has checked its shape.
pub struct Rows {
    pub values: Vec<f64>,
    pub width: usize,
}

impl Rows {
    pub fn is_shared(&self) -> bool {
        self.values.len() == self.width
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        let first = if self.is_shared() { 0 } else { index * self.width };
        Row(&self.values[first..first + self.width])
    }
}

/// The values for one body or one query.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a [f64]);

impl Row<'_> {
    pub fn after(self, count: usize) -> Self {
        Self(&self.0[count..])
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
        Quat::from_array([0, 1, 2, 3].map(|part| self.0[part] as f32))
    }
}
