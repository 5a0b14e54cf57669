//! Casts and overlaps, in batches. No step may be in flight.

use super::buffers::{Attachment, LIST_HEADER};
use super::plan::MAX_THREADS;
use super::resident::Resident;
use super::stages::CELLS;
use crate::KIND_BITS;
use crate::layout::{Answer, Probe, Shapes};
use crate::model::{Error, Result};

/// Overlaps get teams of threads until there are about this many threads in all.
const ENOUGH_THREADS: u32 = 16_384;
const LARGEST_TEAM: u32 = 1024;

impl Resident {
    /// An answer for each probe.
    pub fn cast_probes(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(probes.len());
        for batch in probes.chunks(self.most_probes()) {
            let list = self.ask("cast_probes", 0, batch, batch.len())?;
            self.count_answers(&list)?;
            answers.extend(self.device.read_at::<Answer>(&list, LIST_HEADER, batch.len())?);
        }
        Ok(answers)
    }

    /// An answer for each body that a probe overlaps, in no order.
    pub fn find_overlaps(&mut self, probes: &[Probe]) -> Result<Vec<Answer>> {
        let most_answers = (self.device.binding_limit as usize - LIST_HEADER) / size_of::<Answer>();
        let (mut answers, mut first, mut length, mut room) = (Vec::new(), 0, self.most_probes(), probes.len());
        while first < probes.len() {
            let batch = &probes[first..probes.len().min(first + length)];
            let team = (ENOUGH_THREADS / batch.len() as u32).clamp(1, LARGEST_TEAM).ilog2();
            let list = self.ask("find_overlaps", team, batch, room.min(most_answers))?;
            let count = self.count_answers(&list)?;
            if (LIST_HEADER + count * size_of::<Answer>()) as u64 <= list.size() {
                let found = self.device.read_at::<Answer>(&list, LIST_HEADER, count)?;
                answers.extend(found.into_iter().map(|answer| Answer { probe: answer.probe + first as u32, ..answer }));
                first += batch.len();
            } else if count > most_answers {
                length = batch.len().div_ceil(2);
            }
            room = count;
        }
        Ok(answers)
    }

    fn most_probes(&self) -> usize {
        ((self.device.binding_limit as usize - LIST_HEADER) / size_of::<Probe>()).min(MAX_THREADS)
    }

    /// Each probe gets 2 to the power `team` threads.
    fn ask(&mut self, kernel: &'static str, team: u32, probes: &[Probe], room: usize) -> Result<wgpu::Buffer> {
        self.write_list(Attachment::Probes, probes, 0)?;
        let answers = self.buffers.own(&self.device, Attachment::Answers, LIST_HEADER + room * size_of::<Answer>())?;
        self.device.write(&answers, 0, &[0_u32; 2]);

        let needs_grid = !std::mem::replace(&mut self.has_query_grid, true);
        self.submit(|recorder| {
            if needs_grid {
                recorder.clear_counters();
                recorder.for_bodies("bound_for_queries");
                recorder.for_bodies("count_for_queries");
                recorder.scan(CELLS, recorder.plan.params.cell_blocks());
                recorder.for_bodies("fill_for_queries");
            }
            let probed = probes.iter().map(|probe| Shapes::of(probe.shape & KIND_BITS, false));
            recorder.variant.shapes = probed.fold(recorder.variant.shapes, Shapes::max);
            recorder.once(kernel, team, (probes.len() as u32) << team);
        });
        Ok(answers)
    }

    fn count_answers(&self, list: &wgpu::Buffer) -> Result<usize> {
        match self.device.read::<u32>(list, 0..2)?[..] {
            [count, 0] => Ok(count as usize),
            _ => Err(Error::loop_cut()),
        }
    }
}
