//! Wall force sensors, which add up the impulse that contacts give to chosen walls.

use glam::Vec3;

use crate::constants::STATIC_CONTACT;
use crate::layout::{Body, Contact, Material, WallForceSensor};

pub(super) struct WallImpulseAccumulator<'a> {
    pub materials: &'a [Material],
    pub force_sensors: &'a mut [WallForceSensor],
}

impl WallImpulseAccumulator<'_> {
    /// `moment` is about the centre of the contact's first body.
    pub fn accumulate_wall_impulse(&mut self, contact: &Contact, bodies: &[Body], impulse: Vec3, moment: Vec3) {
        let number = self.materials.get(contact.b as usize).map_or(0, |material| material.force_sensor as usize);
        if number != 0 && contact.count > 0 && contact.colour == STATIC_CONTACT {
            let force_sensor = &mut self.force_sensors[number - 1];
            let arm = -bodies[contact.a as usize].offset_to_point(force_sensor.origin);
            force_sensor.add(impulse, moment + arm.cross(impulse));
        }
    }

    /// Adds to the sensor of the contact's triangle, if its wall wears.
    pub fn accumulate_triangle_load(&mut self, contact: &Contact, impulse: Vec3, sliding_speed: f32) {
        let first = self.materials.get(contact.b as usize).map_or(0, |material| material.triangle_sensors);
        if first != 0 && contact.count > 0 && contact.colour == STATIC_CONTACT {
            let pressed = impulse.dot(contact.normal);
            let Vec3 { x, y, z } = impulse - contact.normal * pressed;
            let force_sensor = &mut self.force_sensors[(first + contact.parts[1] - 2) as usize];
            force_sensor.add_each([pressed, x, y, z, pressed.max(0.0) * sliding_speed]);
        }
    }

    /// Adds what the constraint solver applied in a substep, which is this fraction of the stored impulses.
    pub fn accumulate_substep(&mut self, contact: &Contact, bodies: &[Body], share: f32) {
        let Contact { normal, centre, friction_impulse, twist_impulse, rolling_load, .. } = *contact;
        let (mut impulse, mut moment) =
            (friction_impulse, normal * twist_impulse + rolling_load + centre.cross(friction_impulse));
        for point in contact.points() {
            impulse += normal * point.impulse;
            moment += point.anchor.cross(normal) * point.impulse;
        }
        self.accumulate_wall_impulse(contact, bodies, impulse * share, moment * share);
    }
}
