//! Adds up the impulse that contacts give to chosen walls.

use glam::Vec3;

use crate::ANCHORED;
use crate::layout::{Body, Contact, Gauge, Material};

pub(super) struct Scales<'a> {
    pub materials: &'a [Material],
    pub gauges: &'a mut [Gauge],
}

impl Scales<'_> {
    /// `moment` is about the centre of the contact's first body.
    pub fn weigh(&mut self, contact: &Contact, bodies: &[Body], impulse: Vec3, moment: Vec3) {
        let number = self.materials.get(contact.b as usize).map_or(0, |material| material.gauge as usize);
        if number != 0 && contact.count > 0 && contact.colour == ANCHORED {
            let gauge = &mut self.gauges[number - 1];
            let arm = -bodies[contact.a as usize].offset_to_point(gauge.origin);
            gauge.add(impulse, moment + arm.cross(impulse));
        }
    }

    /// All that the constraint solver gave in a substep, which is this share of the stored impulses.
    pub fn weigh_substep(&mut self, contact: &Contact, bodies: &[Body], share: f32) {
        let Contact { normal, centre, friction_impulse, twist_impulse, rolling_load, .. } = *contact;
        let (mut impulse, mut moment) =
            (friction_impulse, normal * twist_impulse + rolling_load + centre.cross(friction_impulse));
        for point in contact.points() {
            impulse += normal * point.impulse;
            moment += point.anchor.cross(normal) * point.impulse;
        }
        self.weigh(contact, bodies, impulse * share, moment * share);
    }

    /// `rebounds` are those of its points.
    pub fn weigh_rebound(&mut self, contact: &Contact, bodies: &[Body], rebounds: [f32; 4], share: f32) {
        for (point, rebound) in contact.points().iter().zip(rebounds) {
            let impulse = contact.normal * rebound * share;
            self.weigh(contact, bodies, impulse, point.anchor.cross(impulse));
        }
    }
}
