//! The force models. Every pair takes the general path here, which checks the device's kernel for plain spheres.

mod listing;
mod manifold;
mod motion;
mod springs;
mod touch;
mod walls;

use super::events;
use crate::layout::{Notice, Params, State};
use crate::model::Settings;
use crate::{EDITED, PUSHED, RENEWED, TARGETED};

/// The leash as a share of a body's width, and the most substeps that share a list. Neither changes a result.
const LEASH: f32 = 0.05;
const LEG_TICKS: u32 = 512;

pub(super) fn step(state: &mut State, settings: &Settings) -> Vec<Notice> {
    let params = Params::new(settings);
    let mut parted = Vec::new();
    for tick in 0..params.substeps {
        let mut leg = match state.leg.take().filter(|leg| leg.ticks_left > 0) {
            Some(leg) => leg,
            None => listing::begin_leg(state, settings, &mut parted),
        };
        let rebuilt = touch::touch_pairs(state, &leg.listed, &params);
        walls::merge_walls(state, &leg, &rebuilt, &params);
        let efforts = manifold::press_pairs(state, &leg.listed, &params);
        motion::move_bodies(state, &mut leg, &efforts, tick, &params);
        state.leg = Some(leg);
    }
    for (body, mover) in state.bodies.iter_mut().zip(&mut state.movers) {
        if body.is(TARGETED) {
            (mover.velocity, mover.spin) = Default::default();
        }
        body.flags &= !(EDITED | RENEWED | PUSHED | TARGETED);
    }
    state.pushes.clear();
    state.step += 1;
    let mut notices = events::report_events(state, &parted);
    let strays = events::remove_strays(state, &params);
    state.leg.take_if(|_| !strays.is_empty());
    notices.extend(strays);
    notices
}
