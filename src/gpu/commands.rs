//! Work for the device as a plain list, and its encoding into one command buffer.

use std::ops::Range;

use super::kernels::Variant;
use super::resident::Resident;
use super::timing::{Stage, Timer};
use crate::layout::Task;

pub(super) enum Command {
    Clear(wgpu::Buffer, Range<u64>),
    /// Stages share a pass unless they are being timed.
    Begin(Stage),
    Dispatch(Dispatch),
}

pub(super) struct Dispatch {
    pub kernel: &'static str,
    pub variant: Variant,
    pub task: Task,
    pub groups: u32,
}

impl Command {
    pub fn as_dispatch(&self) -> Option<&Dispatch> {
        if let Self::Dispatch(dispatch) = self { Some(dispatch) } else { None }
    }
}

pub(super) fn count_dispatches(commands: &[Command]) -> u32 {
    commands.iter().filter_map(Command::as_dispatch).count() as u32
}

impl Resident {
    pub(super) fn encode(&mut self, commands: &[Command], timer: Option<&Timer>) -> wgpu::CommandEncoder {
        let mut encoder = self.device.encoder();
        let mut pass = None;
        for command in commands {
            match command {
                Command::Clear(buffer, bytes) => {
                    pass = None;
                    encoder.clear_buffer(buffer, bytes.start, Some(bytes.end - bytes.start));
                }
                Command::Begin(stage) => {
                    if let Some(timer) = timer {
                        drop(pass.take());
                        pass = Some(begin_pass(&mut encoder, Some(timer.writes(*stage))));
                    }
                }
                Command::Dispatch(Dispatch { kernel, variant, task, groups }) => {
                    let kernel = self.device.kernels.get(kernel);
                    let pass = pass.get_or_insert_with(|| begin_pass(&mut encoder, None));
                    pass.set_pipeline(&kernel.pipeline(&self.device.device, *variant));
                    pass.set_bind_group(0, self.buffers.bind_group(&self.device, &kernel, *task), &[]);
                    pass.dispatch_workgroups(*groups, 1, 1);
                }
            }
        }
        drop(pass);
        encoder
    }

    pub(super) fn submit_commands(&mut self, commands: &[Command]) {
        let commands = self.encode(commands, None).finish();
        self.device.queue.submit([commands]);
    }
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
) -> wgpu::ComputePass<'static> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
}
