//! `gimlet swarm`: many independent, different searches of one model, for a scheduler to spread over machines.
//!
//! A swarm is a folder. It holds the plan, and each run of a job adds a folder of its own with its trails and, last, its
//! report. So no run can spoil another, and merging can tell which are lost, repeated or unfinished.

mod job;
mod merge;
mod plan;
mod runs;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, Subcommand, ValueEnum};
use gimlet_kernel::Model;
use serde::{Deserialize, Serialize};

pub use self::merge::{Finding, Merged};
use crate::args::CheckArgs;
use crate::commands::check;
use crate::exit::{Failure, Status};
use crate::outputs::{Kind, Outputs};
use crate::sources::{Input, Sources};

const PLAN: &str = "plan.json";
const REPORT: &str = "report.json";
/// Of both files.
const FORMAT: u32 = 1;

#[derive(Debug, Subcommand)]
pub enum SwarmCommand {
    /// Print different searches of a model, as commands for GNU parallel or as a Slurm job array
    ///
    /// It takes the options of `check`. --time (10m by default), --memory and --threads (1 by default) are each job's.
    Plan(Box<PlanArgs>),
    /// Replay the trails of a swarm's jobs, and report the shortest for each property
    Merge(MergeArgs),
    /// One of the commands that `plan` prints
    #[command(hide = true)]
    Job(Box<JobArgs>),
}

#[derive(Debug, Args)]
pub struct PlanArgs {
    /// How many jobs
    #[arg(long, value_name = "N", default_value = "16", help_heading = "Swarm")]
    jobs: NonZeroU16,
    /// The folder for the plan and the results. Every machine must see it, and the model, at the same path
    #[arg(long, value_name = "DIR", default_value = "swarm", help_heading = "Swarm")]
    dir: PathBuf,
    /// The scheduler to write for
    #[arg(long, default_value = "parallel", help_heading = "Swarm")]
    format: Scheduler,
    #[command(flatten)]
    check: CheckArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Scheduler {
    Parallel,
    Slurm,
}

#[derive(Debug, Args)]
pub struct JobArgs {
    #[arg(long)]
    dir: PathBuf,
    #[arg(long)]
    job: u16,
    #[command(flatten)]
    check: CheckArgs,
}

#[derive(Debug, Args)]
pub struct MergeArgs {
    /// The folder that `plan` made
    #[arg(value_name = "DIR", default_value = "swarm")]
    dir: PathBuf,
    /// Save the first violated property's shortest counterexample, for `gimlet replay`
    #[arg(long, value_name = "FILE")]
    trail: Option<PathBuf>,
    /// Show every step of a long counterexample
    #[arg(long)]
    full_trace: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

impl SwarmCommand {
    pub fn wants_json(&self) -> bool {
        matches!(self, Self::Merge(MergeArgs { json: true, .. }))
    }

    pub fn run(self, started: Instant) -> Result<Status, Failure> {
        match self {
            Self::Plan(args) => plan::plan(&args),
            Self::Merge(args) => merge::merge(&args),
            Self::Job(args) => job::job(*args, started),
        }
    }
}

/// All that a verdict depends on. A report counts only if it answers the plan's question.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Question {
    /// Of the files themselves. A model's fingerprint leaves out claims, unused macros and line ends, which all matter.
    digest: String,
    defines: Vec<String>,
    formulas: Vec<String>,
    fair: bool,
    ignores: [bool; 2],
}

impl Question {
    fn new(sources: &Sources, args: &CheckArgs) -> Result<Self, Failure> {
        let options = args.options()?;
        Ok(Self {
            digest: format!("{:016x}", sources.digest()),
            defines: args.model.defines.clone(),
            formulas: args.formulas.clone(),
            fair: options.fair,
            ignores: [options.ignore_deadlocks, options.ignore_assertions],
        })
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Plan {
    format: u32,
    /// Where `arguments` were given.
    folder: PathBuf,
    /// Those of `gimlet check`.
    arguments: Vec<String>,
    question: Question,
    properties: Vec<String>,
    /// The arguments that each job adds.
    jobs: Vec<Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct JobReport {
    format: u32,
    question: Question,
    results: Vec<JobResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct JobResult {
    property: String,
    verdict: String,
    engine: String,
    states: u64,
    transitions: u64,
    peak_bytes: u64,
}

fn read_model(args: &CheckArgs, sources: &mut Sources) -> Result<Model, Failure> {
    match sources.input()? {
        Input::Text(main) => check::compile(args, main, sources),
        Input::Image(_) => Err(Failure::new("a swarm cannot search an image", "give it the model's source")),
    }
}

fn save_json(outputs: &mut Outputs, path: &Path, kind: Kind, value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_vec(value).map_err(|error| Failure::about(path, error.to_string()))?;
    Ok(outputs.save(path, kind, &json)?)
}
