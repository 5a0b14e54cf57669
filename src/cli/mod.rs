//! The `rockfall` command.

mod adapters;
mod bench;
mod compare;
mod options;
mod run;
mod scenes;
mod summary;
#[cfg(feature = "viewer")]
mod view;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::model::Error;

/// A GPU rigid-body solver that never drops a contact and repeats bit for bit.
#[derive(Parser)]
#[command(name = "rockfall", version)]
enum Command {
    Run(run::Run),
    #[cfg(feature = "viewer")]
    View(view::View),
    Bench(bench::Bench),
    Compare(compare::Compare),
    Scenes(scenes::Scenes),
    /// List the GPU adapters, the best first
    Adapters,
}

/// The binary's entry point. It is no part of the library's interface.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(run) => run.execute(),
        #[cfg(feature = "viewer")]
        Command::View(view) => view.execute(),
        Command::Bench(bench) => bench.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Scenes(scenes) => scenes.execute(),
        Command::Adapters => adapters::execute(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    tell(format_args!("error: {error}"));
    ExitCode::from(if matches!(error, Error::Invalid { .. } | Error::SceneFile { .. }) { 2 } else { 1 })
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn tell(message: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "{message}");
}
