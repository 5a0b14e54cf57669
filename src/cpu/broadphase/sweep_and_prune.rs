//! Finds the regions that overlap, by sweeping each block of space along its widest axis.

use glam::Vec3;
use rayon::prelude::*;

use super::bounds::regions_meet;
use crate::layout::Region;

/// A body's id, and its bounds.
pub(super) type Entry = (usize, Region);

/// A sweep looks at a whole cross-section for each body, so a block with more bodies than this is cut in two.
const LARGEST_BLOCK: usize = 256;
/// About how many bodies are looked at to choose a cut.
const SAMPLE: usize = 100;

/// What `found` makes of each two regions that overlap.
pub(super) fn find_overlaps<T: Send>(entries: &[Entry], found: impl Fn(&Entry, &Entry) -> Option<T> + Sync) -> Vec<T> {
    let blocks = Block::new(entries.to_vec(), Vec3::NEG_INFINITY).leaves();
    blocks.into_par_iter().flat_map_iter(|block| block.sweep(&found)).collect()
}

/// The bodies that reach into a box of space.
struct Block {
    entries: Vec<Entry>,
    /// The box's lowest corner. An overlap that begins below it is another block's to report.
    low: Vec3,
    /// The axis along which the bodies are most spread out, and their median on it.
    axis: usize,
    middle: f32,
}

/// Of the lowest corners, along each axis. A floor or a stray body would drag a mean away from all the rest.
fn quartiles(entries: &[Entry]) -> [Vec3; 3] {
    let sorted = [0, 1, 2].map(|axis| {
        let sample = entries.iter().step_by(1 + entries.len() / SAMPLE);
        let mut places: Vec<f32> = sample.map(|(_, region)| region.low[axis]).collect();
        places.sort_unstable_by(f32::total_cmp);
        places
    });
    let at = |places: &Vec<f32>, quarters: usize| places.get(places.len() * quarters / 4).copied().unwrap_or(0.0);
    [1, 2, 3].map(|quarters| Vec3::from(sorted.each_ref().map(|places| at(places, quarters))))
}

impl Block {
    fn new(entries: Vec<Entry>, low: Vec3) -> Self {
        let [lower, median, upper] = quartiles(&entries);
        let axis = (upper - lower).max_position();
        Self { entries, low, axis, middle: median[axis] }
    }

    /// `None` if the block is small, or if so many bodies lie across the cut that it would save nothing.
    fn halves(&self) -> Option<[Self; 2]> {
        if self.entries.len() <= LARGEST_BLOCK {
            return None;
        }
        let (axis, middle, entries) = (self.axis, self.middle, self.entries.iter().copied());
        let below: Vec<Entry> = entries.clone().filter(|(_, region)| region.low[axis] < middle).collect();
        let above: Vec<Entry> = entries.filter(|(_, region)| region.high[axis] >= middle).collect();
        let mut raised = self.low;
        raised[axis] = raised[axis].max(middle);
        let work = |entries: &[Entry]| (entries.len() as u64).pow(2);
        (work(&below) + work(&above) < work(&self.entries))
            .then(|| [Self::new(below, self.low), Self::new(above, raised)])
    }

    /// Cuts it until no cut pays.
    fn leaves(self) -> Vec<Self> {
        let Some(halves) = self.halves() else { return vec![self] };
        drop(self);
        halves.into_par_iter().flat_map_iter(Self::leaves).collect()
    }

    fn sweep<T>(self, found: impl Fn(&Entry, &Entry) -> Option<T>) -> Vec<T> {
        let Self { mut entries, low, axis, .. } = self;
        entries.sort_unstable_by(|(_, a), (_, b)| a.low[axis].total_cmp(&b.low[axis]));
        let mut results = Vec::new();
        for (place, one @ (_, a)) in entries.iter().enumerate() {
            for other @ (_, b) in entries[place + 1..].iter().take_while(|(_, b)| b.low[axis] <= a.high[axis]) {
                if regions_meet(a, b) && a.low.max(b.low).cmpge(low).all() {
                    results.extend(found(one, other));
                }
            }
        }
        results
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Unit cubes that share their faces, so that many begin or end just where a block does.
    fn lattice(side: usize) -> Vec<Entry> {
        let corner = |id: usize| Vec3::from([id % side, id / side % side, id / side / side].map(|place| place as f32));
        (0..side.pow(3))
            .map(|id| (id, Region { low: corner(id), high: corner(id) + 1.0, ..Region::default() }))
            .collect()
    }

    #[test]
    fn an_overlap_on_a_cut_is_found_once() {
        let mut found = find_overlaps(&lattice(15), |&(one, _), &(other, _)| Some((one.min(other), one.max(other))));
        // Along each axis, 43 ordered pairs of places are at most one apart.
        assert_eq!(found.len(), (43usize.pow(3) - 15usize.pow(3)) / 2);
        found.sort_unstable();
        assert!(found.is_sorted_by(|one, next| one < next));
    }

    #[test]
    fn blocks_stay_small_beside_a_floor_and_a_stray() {
        let mut entries = lattice(40);
        (entries[0].1.low, entries[0].1.high) = (Vec3::new(-1e3, -1.0, -1e3), Vec3::new(1e3, 0.0, 1e3));
        (entries[1].1.low, entries[1].1.high) = (Vec3::splat(1e6), Vec3::splat(1e6 + 1.0));
        let sizes =
            Vec::from_iter(Block::new(entries, Vec3::NEG_INFINITY).leaves().iter().map(|block| block.entries.len()));
        assert!(sizes.iter().all(|&size| size <= LARGEST_BLOCK));
        assert!(sizes.iter().sum::<usize>() < 2 * 40usize.pow(3));
    }
}
