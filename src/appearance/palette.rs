//! The colours of bodies that have none of their own.

use super::shape_type::ShapeType;
use crate::model::BodyType;
use crate::model::hash;

const PALETTE: [[u8; 3]; 6] =
    [[226, 104, 64], [240, 178, 72], [52, 150, 152], [58, 96, 156], [236, 226, 204], [126, 166, 96]];
const GROUND_COLOR: [u8; 3] = [176, 176, 172];
const STATIC_COLOR: [u8; 3] = [198, 196, 190];
const SENSOR_COLOR: [u8; 3] = [0, 255, 190];
const KINEMATIC_COLOR: [u8; 3] = [104, 112, 128];

pub(super) fn default_color(index: usize, body_type: BodyType, shape: ShapeType, is_sensor: bool) -> [u8; 3] {
    match body_type {
        _ if is_sensor => SENSOR_COLOR,
        BodyType::Dynamic => PALETTE[hash(index as u32) as usize % PALETTE.len()],
        _ if shape == ShapeType::Plane => GROUND_COLOR,
        BodyType::Static => STATIC_COLOR,
        BodyType::Kinematic => KINEMATIC_COLOR,
    }
}
