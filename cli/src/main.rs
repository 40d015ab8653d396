//! The `gimlet` command: the files, clock, memory and terminal that the kernel leaves to its host.

mod args;
mod commands;
mod eda;
mod exit;
mod expect;
mod files;
mod image;
mod interrupt;
mod memory;
mod outputs;
mod proving;
mod show;
mod sources;
mod swarm;
mod threads;
mod trails;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use gimlet_kernel::Report;

use args::{Arguments, Command};
use exit::{Failure, Status};

fn main() -> ExitCode {
    let started = Instant::now();
    outputs::survive_size_limit();
    let (json, result) = match Arguments::try_parse() {
        Ok(Arguments { command }) => match command {
            Command::Check(args) => (args.check.json, commands::check(&args, started)),
            Command::Replay(args) => (false, commands::replay(&args)),
            Command::Simulate(args) => (false, commands::simulate(&args)),
            Command::Compile(args) => (args.json, commands::compile(&args)),
            Command::CompileMonitor(args) => (false, commands::compile_monitor(&args)),
            Command::Swarm(command) => (command.wants_json(), command.run(started)),
            Command::Export(args) => (false, commands::export(&args, started)),
        },
        Err(error) if error.use_stderr() && args::mention_json() => (true, Err(Failure::usage(&error))),
        Err(error) => (false, explain_usage(&error)),
    };
    result.unwrap_or_else(|failure| report_failure(failure, json)).into()
}

/// Prints the help, the version, or what is wrong with the arguments.
fn explain_usage(error: &clap::Error) -> Result<Status, Failure> {
    error.print().map_err(Failure::Output)?;
    Ok(if error.use_stderr() { Status::Failed } else { Status::Success })
}

fn report_failure(failure: Failure, json: bool) -> Status {
    let output_works = !matches!(failure, Failure::Output(_));
    let report = Report::from_diagnostics(failure.into_diagnostics());
    if !(json && output_works && show::json(&report).is_ok()) {
        show::diagnostics(&report.diagnostics);
    }
    Status::Failed
}
