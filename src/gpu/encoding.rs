//! Encodes a list of commands into command buffers, in pieces that are each short enough for one submission.

use super::commands::{Command, Dispatch};
use super::device_state::DeviceState;
use super::timing::Timer;
use crate::stage::Stage;

impl DeviceState {
    /// Splits the commands into one or more pieces, each of which is to be a submission of its own.
    pub(super) fn split_into_submissions<'a>(&self, commands: &'a [Command]) -> Vec<&'a [Command]> {
        let iterations = self.layout.params.iterations + self.layout.params.relax_iterations;
        let (mut pieces, mut first, mut total) = (Vec::new(), 0, 0);
        for (index, command) in commands.iter().enumerate() {
            let work = command.as_dispatch().map_or(0, |dispatch| dispatch.work(iterations));
            if total > 0 && total + work > self.device.max_work {
                pieces.push(&commands[first..index]);
                (first, total) = (index, 0);
            }
            total += work;
        }
        pieces.push(&commands[first..]);
        pieces
    }

    /// `stage` is the one that is under way, which may take several passes.
    pub(super) fn encode(
        &mut self,
        commands: &[Command],
        timer: Option<&Timer>,
        stage: &mut Option<Stage>,
    ) -> Vec<wgpu::CommandEncoder> {
        self.split_into_submissions(commands).into_iter().map(|piece| self.encode_piece(piece, timer, stage)).collect()
    }

    fn encode_piece(
        &mut self,
        commands: &[Command],
        timer: Option<&Timer>,
        stage: &mut Option<Stage>,
    ) -> wgpu::CommandEncoder {
        let mut encoder = self.device.encoder();
        let mut pass = None;
        for command in commands {
            match command {
                Command::Clear(buffer, bytes) => {
                    pass = None;
                    encoder.clear_buffer(buffer, bytes.start, Some(bytes.end - bytes.start));
                }
                Command::Copy(from, to, bytes) => {
                    pass = None;
                    encoder.copy_buffer_to_buffer(from, 0, to, bytes.start, bytes.end - bytes.start);
                }
                Command::Begin(next) => {
                    *stage = Some(*next);
                    if let Some(timer) = timer {
                        drop(pass.take());
                        pass = Some(begin_pass(&mut encoder, Some(timer.writes(*next, true))));
                    }
                }
                // `Submission::submit` runs these.
                Command::Repeat(_) => {}
                Command::Dispatch(Dispatch { kernel, variant, args, groups }) => {
                    let kernel = self.device.kernels.get(kernel);
                    let writes = || timer.zip(*stage).map(|(timer, stage)| timer.writes(stage, false));
                    let pass = pass.get_or_insert_with(|| begin_pass(&mut encoder, writes()));
                    pass.set_pipeline(&kernel.pipeline(&self.device.device, *variant));
                    pass.set_bind_group(0, self.buffers.bind_group(&self.device, &kernel, *args), &[]);
                    pass.dispatch_workgroups(*groups, 1, 1);
                }
            }
        }
        drop(pass);
        encoder
    }

    pub(super) fn submit_commands(&mut self, commands: &[Command]) {
        for encoder in self.encode(commands, None, &mut None) {
            self.device.queue.submit([encoder.finish()]);
        }
    }
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
) -> wgpu::ComputePass<'static> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
}
