use glam::{Quat, Vec3};

use super::{Footprint, Manifold, Point};
use crate::{CENTRAL, COLOUR_BITS, COUNT_BITS, COUNT_SHIFT, FLAT, IN_USE, NEAR, SPHERE};

/// A [`Manifold`] and its [`Footprint`] as one, with the fields that they document.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Contact {
    pub a: u32,
    pub b: u32,
    pub parts: u32,
    pub colour: u32,
    pub count: usize,
    pub friction: f32,
    pub slop: f32,
    pub normal: Vec3,
    pub offset: Vec3,
    pub points: [Point; 4],
    pub centre: Vec3,
    pub friction_impulse: Vec3,
    pub twist_impulse: f32,
    pub total_impulse: f32,
    pub rotation_a: Quat,
    pub rotation_b: Quat,
}

impl Contact {
    pub fn key(&self) -> (u32, u32, u32) {
        (self.a, self.b, self.parts)
    }

    pub fn bodies(&self) -> [usize; 2] {
        [self.a as usize, self.b as usize]
    }

    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    /// `shapes` are those of its two bodies.
    pub fn to_records(self, shapes: [u32; 2]) -> (Manifold, Footprint) {
        let Self { a, b, parts, friction, slop, normal, offset, friction_impulse, total_impulse, .. } = self;
        let Self { points: [first, others @ ..], centre, twist_impulse, rotation_a, rotation_b, .. } = self;
        let kind = match shapes {
            [SPHERE, SPHERE] => CENTRAL,
            [SPHERE, _] | [_, SPHERE] => 0,
            _ => FLAT,
        };
        let state = IN_USE | NEAR | kind | (self.count as u32) << COUNT_SHIFT | self.colour;
        (
            Manifold { a, b, state, friction, normal, slop, offset, total_impulse, friction_impulse, parts, first },
            Footprint { centre, twist_impulse, others, rotation_a, rotation_b },
        )
    }

    /// `None` for a record that only caches a pair.
    pub fn from_records(manifold: Manifold, footprint: Footprint) -> Option<Self> {
        let Manifold { a, b, state, friction, normal, slop, offset, total_impulse, friction_impulse, parts, first } =
            manifold;
        let Footprint { centre, twist_impulse, others: [second, third, fourth], rotation_a, rotation_b } = footprint;
        let count = (state >> COUNT_SHIFT & COUNT_BITS) as usize;
        (state & NEAR != 0).then_some(Self {
            a,
            b,
            parts,
            colour: state & COLOUR_BITS,
            count,
            friction,
            slop,
            normal,
            offset,
            points: [first, second, third, fourth],
            // One point leaves the footprint unread, and perhaps unwritten.
            centre: if count > 1 { centre } else { first.anchor },
            friction_impulse,
            twist_impulse: if count > 1 { twist_impulse } else { 0.0 },
            total_impulse,
            rotation_a,
            rotation_b,
        })
    }
}
