//! Keeps track of the fingers that are on the picture.

use glam::Vec2;

/// Each finger's id and position, in physical pixels.
#[derive(Default)]
pub(super) struct Fingers(Vec<(u64, Vec2)>);

impl Fingers {
    /// Returns how many are down.
    pub fn put_down(&mut self, id: u64, position: Vec2) -> usize {
        self.0.push((id, position));
        self.0.len()
    }

    /// Returns whether the finger was on the picture.
    pub fn lift(&mut self, id: u64) -> bool {
        self.0.extract_if(.., |finger| finger.0 == id).count() > 0
    }

    /// Returns how far the fingers' middle has moved, and by what factor they have spread.
    pub fn move_to(&mut self, id: u64, position: Vec2) -> Option<(Vec2, f32)> {
        let before = self.middle_and_spread();
        self.0.iter_mut().find(|finger| finger.0 == id)?.1 = position;
        let after = self.middle_and_spread();
        Some((after.0 - before.0, after.1 / before.1))
    }

    fn middle_and_spread(&self) -> (Vec2, f32) {
        let middle = self.0.iter().map(|finger| finger.1).sum::<Vec2>() / self.0.len() as f32;
        (middle, self.0.iter().map(|finger| finger.1.distance(middle)).sum::<f32>().max(1.0))
    }
}
