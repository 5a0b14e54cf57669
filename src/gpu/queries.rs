//! Casts and overlaps, in batches. No step may be in flight, except where a method says so.

use super::buffer_layout::MAX_THREADS;
use super::buffers::{Attachment, LIST_HEADER};
use super::commands::Command;
use super::device_state::DeviceState;
use super::stages::CELLS;
use crate::constants::KIND_BITS;
use crate::layout::{Query, QueryHit, Shapes};
use crate::model::{Error, Result};

/// Overlaps get teams of threads until there are about this many threads in all.
const ENOUGH_THREADS: u32 = 16_384;
const MAX_TEAM: u32 = 1024;

impl DeviceState {
    /// Returns a hit for each query.
    pub async fn cast(&mut self, kernel: &'static str, queries: &[Query]) -> Result<Vec<QueryHit>> {
        let mut hits = Vec::with_capacity(queries.len());
        for batch in queries.chunks(self.max_queries()) {
            let list = self.submit_queries(kernel, 0, batch, batch.len()).await?;
            self.count_hits(&list).await?;
            hits.extend(self.device.read_at::<QueryHit>(&list, LIST_HEADER, batch.len()).await?);
        }
        Ok(hits)
    }

    /// Returns commands that cast rays behind a step in flight, and the buffer for their hits. The rays must
    /// [fit in one batch](Self::check_batch).
    pub(super) fn record_casts(&mut self, queries: &[Query]) -> Result<(Vec<Command>, wgpu::Buffer)> {
        // The step may halt and be taken up again, so the hash cannot be trusted before or afterwards.
        self.has_query_grid = false;
        let recorded = self.record_queries("cast_queries", 0, queries, queries.len());
        self.has_query_grid = false;
        recorded
    }

    pub(super) fn check_batch(&self, queries: &[Query]) -> Result<()> {
        if queries.len() > self.max_queries() {
            let problem = format!("the characters' {} rays overflow a binding; use fewer characters", queries.len());
            return Err(Error::Limit { problem });
        }
        Ok(())
    }

    /// Returns a hit for each body that a query overlaps, in no order.
    pub async fn find_overlaps(&mut self, queries: &[Query]) -> Result<Vec<QueryHit>> {
        let max_hits = (self.device.info.binding_limit as usize - LIST_HEADER) / size_of::<QueryHit>();
        let (mut hits, mut first, mut length, mut capacity) = (Vec::new(), 0, self.max_queries(), queries.len());
        while first < queries.len() {
            let batch = &queries[first..queries.len().min(first + length)];
            let team = (ENOUGH_THREADS / batch.len() as u32).clamp(1, MAX_TEAM).ilog2();
            let list = self.submit_queries("find_overlaps", team, batch, capacity.min(max_hits)).await?;
            let count = self.count_hits(&list).await?;
            if (LIST_HEADER + count * size_of::<QueryHit>()) as u64 <= list.size() {
                let found = self.device.read_at::<QueryHit>(&list, LIST_HEADER, count).await?;
                hits.extend(found.into_iter().map(|hit| QueryHit { query: hit.query + first as u32, ..hit }));
                first += batch.len();
            } else if count > max_hits {
                length = batch.len().div_ceil(2);
            }
            capacity = count;
        }
        Ok(hits)
    }

    fn max_queries(&self) -> usize {
        ((self.device.info.binding_limit as usize - LIST_HEADER) / size_of::<Query>()).min(MAX_THREADS)
    }

    /// Returns the buffer for the hits. Each query gets 2 to the power `team` threads.
    async fn submit_queries(
        &mut self,
        kernel: &'static str,
        team: u32,
        queries: &[Query],
        capacity: usize,
    ) -> Result<wgpu::Buffer> {
        let (commands, hits) = self.record_queries(kernel, team, queries, capacity)?;
        self.compile_and_submit(&commands).await;
        Ok(hits)
    }

    fn record_queries(
        &mut self,
        kernel: &'static str,
        team: u32,
        queries: &[Query],
        capacity: usize,
    ) -> Result<(Vec<Command>, wgpu::Buffer)> {
        self.write_list(Attachment::Queries, queries, 0)?;
        let hits = self.buffers.attachment(
            &self.device,
            Attachment::QueryHits,
            LIST_HEADER + capacity * size_of::<QueryHit>(),
        )?;
        self.device.write(&hits, 0, &[0_u32; 2]);

        let needs_grid = !std::mem::replace(&mut self.has_query_grid, true);
        let commands = self.record(|recorder| {
            if needs_grid {
                recorder.clear_counters();
                recorder.for_bodies("bound_for_queries");
                recorder.for_bodies("count_for_queries");
                recorder.scan(CELLS, recorder.layout.params.cell_blocks());
                recorder.for_bodies("fill_for_queries");
            }
            let queried = queries.iter().map(|query| Shapes::of(query.shape & KIND_BITS, false));
            recorder.variant.shapes = queried.fold(recorder.variant.shapes, Shapes::max);
            recorder.once(kernel, team, (queries.len() as u32) << team);
        });
        Ok((commands, hits))
    }

    async fn count_hits(&self, list: &wgpu::Buffer) -> Result<usize> {
        match self.device.read::<u32>(list, 0..2).await?[..] {
            [count, 0] => Ok(count as usize),
            _ => Err(Error::loop_cut()),
        }
    }
}
