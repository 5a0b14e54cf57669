//! What a back end has sent back, and the world has not yet looked at.

use std::collections::VecDeque;

use super::{Glimpse, Notice};
use crate::{BEGAN, JOINT_BROKE, LEFT_BOUNDS};

/// Everything comes with the step count that it belongs to, the oldest first.
#[derive(Default)]
pub(crate) struct Inbox {
    pub notices: VecDeque<(u64, Notice)>,
    pub readings: VecDeque<(u64, Vec<Glimpse>)>,
}

impl Inbox {
    /// A step's endings come before its beginnings, then the bodies that left, and then the joints that broke.
    pub fn add_notices(&mut self, step: u64, mut notices: Vec<Notice>) {
        notices.sort_unstable_by_key(|notice| (notice.kind / BEGAN, notice.a, notice.b));
        self.notices.extend(notices.into_iter().map(|notice| (step, notice)));
    }

    pub fn take_from(&mut self, other: &mut Self) {
        self.notices.append(&mut other.notices);
        self.readings.append(&mut other.readings);
    }
}

impl Notice {
    /// Whether a body or a joint is gone.
    pub fn is_departure(&self) -> bool {
        (LEFT_BOUNDS..=JOINT_BROKE).contains(&self.kind)
    }
}
