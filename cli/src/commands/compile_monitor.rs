//! `gimlet compile-monitor`: writes the rules of a run-time monitor, for programs that have no `build.rs`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use gimlet_kernel::monitor;

use crate::exit::{Failure, Status};
use crate::outputs::{Kind, Outputs};
use crate::show;
use crate::show::units::Counted;

#[derive(Debug, Args)]
pub struct CompileMonitorArgs {
    /// The names that formulas use, separated by commas. The first is the lowest bit of a step's values
    #[arg(long, value_name = "NAMES", value_delimiter = ',', required = true)]
    propositions: Vec<String>,
    /// An LTL formula to watch, such as 'prompt=[] (request -> <>[<=10] grant)'. Repeatable
    #[arg(long = "rule", value_name = "NAME=FORMULA", value_parser = rule, required = true)]
    rules: Vec<(String, String)>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn rule(text: &str) -> Result<(String, String), &'static str> {
    let (name, formula) = text.split_once('=').ok_or("expected a name, `=` and a formula")?;
    Ok((name.trim().into(), formula.into()))
}

pub fn compile_monitor(args: &CompileMonitorArgs) -> Result<Status, Failure> {
    let propositions = Vec::from_iter(args.propositions.iter().map(|name| name.trim()));
    let rules = Vec::from_iter(args.rules.iter().map(|(name, formula)| (name.as_str(), formula.as_str())));
    let compiled = monitor::compile(&propositions, &rules)?;
    Outputs::default().save(&args.output, Kind::Rules, &compiled.bytes)?;
    show::diagnostics(&compiled.warnings);
    let (rules, bytes) = (Counted(rules.len() as u64, "rule"), Counted(compiled.bytes.len() as u64, "byte"));
    writeln!(io::stdout(), "Saved {}: {rules} in {bytes}.", args.output.display()).map_err(Failure::Output)?;
    Ok(Status::Success)
}
