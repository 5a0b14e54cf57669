//! `cargo bench` is `rockfall bench`: anything after `--` is passed on.

use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    // Cargo passes `--bench` when it means to measure, and nothing when it only runs the targets as tests.
    let (marks, mut arguments): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word == "--bench");
    if marks.is_empty() {
        arguments = ["small", "--steps", "1"].map(String::from).into();
    }
    let status = Command::new(env!("CARGO_BIN_EXE_rockfall")).arg("bench").args(arguments).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
