//! An emitter at work: what it owes.
//!
//! Each body is drawn from the seed and its own number, and they come strictly in turn. So the backlog is only a
//! count, and a crowded region cannot favour the small ones.

use super::dice::{Dice, Purpose};
use super::{Amount, Emitter, Stock};
use crate::model::{Body, Form};

/// In one round.
const MOST_AT_ONCE: u32 = 1 << 15;
/// Tried in a round, however few fitted in the last.
const FEWEST_AT_ONCE: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Feed {
    /// Of the bodies made so far.
    pub count: u64,
    pub mass: f64,
    /// How many fitted in the last round, if not all did.
    pub fitted: Option<u32>,
}

/// A body that has yet to be given a place.
pub(super) struct Order {
    pub body: Body,
    pub diameter: f64,
    /// Of a sphere around it, about its centre of mass.
    pub reach: f32,
}

impl Feed {
    /// The first of the bodies that are due by this time.
    pub fn orders(mut self, emitter: &Emitter, stock: &Stock, time: f64) -> Vec<Order> {
        let elapsed = (emitter.stop.map_or(time, |stop| stop.min(time)) - emitter.start).max(0.0);
        let most =
            self.fitted.map_or(MOST_AT_ONCE, |fitted| fitted.saturating_mul(2).clamp(FEWEST_AT_ONCE, MOST_AT_ONCE));
        let mut orders = Vec::new();
        while orders.len() < most as usize {
            let order = draw(emitter, stock, self.count);
            let mass = f64::from(order.body.total_mass());
            // A body is due once half of it is, so that totals are met however the times are rounded.
            let is_within = |amount: Amount, times: f64| match amount {
                Amount::Bodies(count) => self.count as f64 + 0.5 <= count * times,
                Amount::Kilograms(due) => self.mass + 0.5 * mass <= due * times,
            };
            let is_due = emitter.rate.is_none_or(|rate| is_within(rate, elapsed));
            if !is_due || emitter.total.is_some_and(|total| !is_within(total, 1.0)) {
                break;
            }
            self.note(&order.body);
            orders.push(order);
        }
        orders
    }

    pub fn note(&mut self, body: &Body) {
        self.count += 1;
        self.mass += f64::from(body.total_mass());
    }

    /// About how many bodies it will make in so many more seconds of work.
    pub fn outlook(&self, emitter: &Emitter, stock: &Stock, seconds: f64) -> f64 {
        let [rate, total] =
            [emitter.rate, emitter.total].map(|amount| amount.map_or(f64::INFINITY, |amount| amount.bodies(stock)));
        let total = emitter.stop.map_or(total, |stop| total.min(rate * (stop - emitter.start)));
        (total - self.count as f64).min(rate * seconds).max(0.0)
    }
}

fn draw(emitter: &Emitter, stock: &Stock, number: u64) -> Order {
    let mut dice = Dice::new(emitter.seed, Purpose::Body, number);
    let diameter = stock.draw(&mut dice);
    let mut body = stock.body(diameter);
    if emitter.random_rotation && !matches!(body.shape.0, Form::Sphere { .. }) {
        body.rotation = dice.rotation();
    }
    Order { reach: body.prepared().measures.radius, body, diameter }
}
