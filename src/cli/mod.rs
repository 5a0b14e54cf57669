//! The `rockfall` command. These modules belong to the binary, so they can use only what the library makes public.

mod adapters;
mod bench;
mod check;
mod compare;
mod files;
mod options;
mod output;
mod paths;
mod recorder;
#[cfg(feature = "viewer")]
mod render;
mod run;
mod scenes;
mod signals;
mod summary;
#[cfg(feature = "viewer")]
mod view;

use std::process::ExitCode;

use clap::Parser;
use rockfall::Error;

use output::{print, print_stderr};

/// A GPU rigid-body and particle solver that never drops a contact and repeats bit for bit.
#[derive(Parser)]
#[command(name = "rockfall", version)]
enum Command {
    Run(Box<run::Run>),
    #[cfg(feature = "viewer")]
    View(view::View),
    #[cfg(feature = "viewer")]
    Render(render::Render),
    Check(check::Check),
    Bench(bench::Bench),
    Compare(compare::Compare),
    Scenes(scenes::Scenes),
    /// Print the JSON Schema of scene files, for editors
    Schema,
    /// List the GPU adapters, the best first
    Adapters,
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.len() == 1 && cfg!(feature = "viewer") {
        arguments.push("view".into());
    }
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let mut status = ExitCode::SUCCESS;
    let outcome = match Command::parse_from(arguments) {
        Command::Run(run) => run.execute().map(|outcome| status = outcome),
        #[cfg(feature = "viewer")]
        Command::View(view) => view.execute(),
        #[cfg(feature = "viewer")]
        Command::Render(render) => render.execute(),
        Command::Check(check) => check.execute(),
        Command::Bench(bench) => bench.execute().map(|outcome| status = outcome),
        Command::Compare(compare) => compare.execute().map(|outcome| status = outcome),
        Command::Scenes(scenes) => scenes.execute(),
        Command::Schema => print(include_str!("../../docs/scene.schema.json").trim_end()),
        Command::Adapters => adapters::execute(),
    };
    let Err(error) = outcome else { return status };
    print_stderr(format_args!("error: {error}"));
    let is_bad_input = matches!(error, Error::Invalid { .. } | Error::SceneFile { .. } | Error::Snapshot { .. });
    ExitCode::from(if is_bad_input { 2 } else { 1 })
}

/// Prints the library's own warnings, and not those of its dependencies.
struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            print_stderr(format_args!("warning: {}", record.args()));
        }
    }

    fn flush(&self) {}
}
