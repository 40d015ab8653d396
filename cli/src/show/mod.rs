//! All that the user sees. Results go to standard output; diagnostics and progress go to standard error.

mod counterexample;
mod diagnostic;
mod extent;
pub mod graph;
mod junit;
mod outline;
mod progress;
mod proof;
mod report;
mod screen;
mod simulation;
mod state;
mod summary;
mod swarm;
mod table;
mod text;
pub mod units;

use std::io::{self, BufWriter, Write};

use serde::Serialize;

pub use diagnostic::diagnostics;
pub use junit::{is_junit, junit};
pub use progress::ProgressLine;
pub use screen::Screen;
pub use table::Table;

/// Prints the report as one line of JSON.
pub fn json(report: &impl Serialize) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, report)?;
    writeln!(output)?;
    output.flush()
}
