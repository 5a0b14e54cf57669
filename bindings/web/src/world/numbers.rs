//! The numbers that stand for handles in JavaScript, where they fit a `Uint32Array`.

use std::collections::HashMap;
use std::hash::Hash;

use rockfall::{Error, Result};

/// No number is given out twice, so one whose body has gone stays stale.
pub struct Numbers<H> {
    handles: HashMap<u32, H>,
    numbers: HashMap<H, u32>,
    next: u32,
}

impl<H: Copy + Eq + Hash> Numbers<H> {
    /// These handles get the numbers from 0.
    pub fn new(handles: impl IntoIterator<Item = H>) -> Self {
        let mut numbers = Self { handles: HashMap::new(), numbers: HashMap::new(), next: 0 };
        handles.into_iter().for_each(|handle| _ = numbers.of(handle));
        numbers
    }

    pub fn of(&mut self, handle: H) -> u32 {
        *self.numbers.entry(handle).or_insert_with(|| {
            self.handles.insert(self.next, handle);
            self.next += 1;
            self.next - 1
        })
    }

    pub fn of_all(&mut self, handles: impl IntoIterator<Item = H>) -> Vec<u32> {
        handles.into_iter().map(|handle| self.of(handle)).collect()
    }

    pub fn handle(&self, number: u32) -> Result<H> {
        self.handles.get(&number).copied().ok_or(Error::StaleHandle)
    }

    pub fn handles(&self, numbers: &[u32]) -> Result<Vec<H>> {
        numbers.iter().map(|&number| self.handle(number)).collect()
    }

    /// Forgets the handles that have gone, once they outnumber the `live` ones.
    pub fn prune(&mut self, live: usize, is_live: impl Fn(H) -> bool) {
        if self.handles.len() > 2 * live + 1024 {
            self.handles.retain(|_, &mut handle| is_live(handle));
            self.numbers.retain(|&handle, _| is_live(handle));
        }
    }
}
