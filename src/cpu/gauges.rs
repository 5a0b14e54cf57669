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

    /// All that the constraint solver gave in a substep but the normal impulse, whose total the manifold keeps.
    pub fn weigh_substep(&mut self, contact: &Contact, bodies: &[Body]) {
        let Contact { normal, centre, friction_impulse, twist_impulse, rolling_load, .. } = *contact;
        let rocking: Vec3 =
            contact.points().iter().map(|point| (point.anchor - centre).cross(normal) * point.impulse).sum();
        let moment = rocking + normal * twist_impulse + rolling_load + centre.cross(friction_impulse);
        self.weigh(contact, bodies, friction_impulse, moment);
    }

    pub fn weigh_step(&mut self, contact: &Contact, bodies: &[Body]) {
        let impulse = contact.normal * contact.total_impulse;
        self.weigh(contact, bodies, impulse, contact.centre.cross(impulse));
    }
}
