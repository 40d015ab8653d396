//! The commands and their options. Scripts rely on these names: add to them, and never rename one.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gimlet_kernel::{Engine, Options};

use crate::commands::{CompileArgs, CompileMonitorArgs};
use crate::eda::EdaArgs;
use crate::exit::Failure;
use crate::expect::Expectation;
use crate::proving::AbstractionArgs;
use crate::swarm::SwarmCommand;

const EXAMPLES: &str = "\
Examples:
  gimlet check model.pml                      safety and all other properties
  gimlet check model.pml --ltl '<> done' --fair
  gimlet check model.pml -D N=4 --trail bug.trail
  gimlet replay model.pml bug.trail
  gimlet check models/*.pml --junit report.xml";

const CHECK_STATUSES: &str = "\
Exit status, the first that applies to any model:
  2  bad input or usage
  1  a property is violated, or holds against --expect
  3  a property is inconclusive
  0  every property holds, or is violated as expected";

/// A model checker for Promela, fair transition systems and labelled graphs
#[derive(Debug, Parser)]
#[command(name = "gimlet", version, args_override_self = true, max_term_width = 100, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Prove a model's properties, or show a run that breaks one
    #[command(after_help = CHECK_STATUSES)]
    Check(Box<CheckCommand>),
    /// Execute a saved counterexample again and show every step
    Replay(ReplayArgs),
    /// Show one run of a model, chosen at random or by you
    Simulate(SimulateArgs),
    /// Make an image of a model and its properties, to check in firmware
    Compile(CompileArgs),
    /// Turn LTL formulas into the rules of a run-time monitor
    CompileMonitor(CompileMonitorArgs),
    /// Write a model or its state graph for other tools
    Export(ExportArgs),
    /// Spread different searches of a model over many machines
    #[command(subcommand)]
    Swarm(SwarmCommand),
}

/// What every command needs to read a model.
#[derive(Clone, Debug, Args)]
pub struct ModelArgs {
    /// The model's file, or - for standard input
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// Define a macro, as 1 if there is no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Model")]
    pub defines: Vec<String>,
    /// Look here too for files to #include
    #[arg(short = 'I', value_name = "DIR", help_heading = "Model")]
    pub include_dirs: Vec<PathBuf>,
    /// The model's language, whatever its file is called
    #[arg(long, help_heading = "Model")]
    pub lang: Option<Language>,
}

#[derive(Debug, Args)]
pub struct CheckCommand {
    #[command(flatten)]
    pub check: CheckArgs,
    /// More models, each checked with the same options
    #[arg(value_name = "MODEL", help_heading = None)]
    pub more_models: Vec<PathBuf>,
    /// Pass only if this property is `violated`, as for a deliberate bug, or `holds`. With MODEL: in front, in that
    /// model alone. Repeatable
    #[arg(long = "expect", value_name = "NAME=VERDICT", value_parser = Expectation::parse)]
    #[arg(help_heading = "Properties")]
    pub expectations: Vec<Expectation>,
    /// Write a JUnit XML report, with a suite for each model and a case for each property
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub junit: Option<PathBuf>,
}

/// How to check one model, here or in a swarm.
#[derive(Clone, Debug, Args)]
pub struct CheckArgs {
    /// Check only this: safety, never, accept, progress, runtime, or the name of an ltl block, claim, Invariant or
    /// Property. Repeatable
    /// [default: safety and all that the model has]
    #[arg(long = "property", value_name = "NAME", help_heading = "Properties")]
    pub properties: Vec<String>,
    /// Check this LTL formula too. Repeatable
    #[arg(long = "ltl", value_name = "FORMULA", help_heading = "Properties")]
    pub formulas: Vec<String>,
    /// Read never claims or ltl blocks from this file too. Repeatable
    #[arg(long = "claim", value_name = "FILE", help_heading = "Properties")]
    pub claims: Vec<PathBuf>,
    /// Consider only runs that are weakly fair to every process
    #[arg(long, help_heading = "Properties")]
    pub fair: bool,
    /// Go on past these errors, separated by commas
    #[arg(long, value_name = "KINDS", value_delimiter = ',', help_heading = "Properties")]
    pub ignore: Vec<Ignorable>,

    /// How to check. bfs, dfs and astar search every state; bitstate, random and eda only hunt for bugs; cegar, bmc
    /// and bdd reason about formulas; auto shares time and memory among them
    #[arg(long, default_value = "auto", help_heading = "Search")]
    pub engine: EngineName,
    /// What astar multiplies its estimate by: 1 is plain A*, and inf is greedy [default: 2]
    #[arg(long, value_name = "W", value_parser = weight, help_heading = "Search")]
    pub weight: Option<f32>,
    /// The most memory to search in, such as 64K, 512M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Search")]
    pub memory: Option<u64>,
    /// The most time for the whole run, such as 500ms, 30s or 5m
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Search")]
    pub time: Option<Duration>,
    /// The most steps on a path. A search that this cuts short is inconclusive
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub depth: Option<u32>,
    /// The source of every random choice
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Search")]
    pub seed: u64,
    /// Report up to N violations of safety, each at a place of its own
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Search")]
    pub max_errors: NonZeroUsize,
    /// Report the counterexample as the engine found it, without shortening it
    #[arg(long, help_heading = "Search")]
    pub no_shorten: bool,
    /// Whether to allow partial-order reduction, statement merging and dead-variable reset. A verdict names those that
    /// ran: +por, +merge, +reset
    #[arg(long, default_value = "auto", help_heading = "Search")]
    pub reduce: Reduction,
    /// The most threads to use. With several, a counterexample may differ from run to run [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub threads: Option<NonZeroUsize>,

    /// Save the first violated property's counterexample, for `gimlet replay`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub trail: Option<PathBuf>,
    /// Save every counterexample in this folder, as MODEL.PROPERTY.trail
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub trail_dir: Option<PathBuf>,
    /// Save the inductive invariant of a symbolic proof: as an FTS expression, or for Promela and a FILE.smt2 as an
    /// SMT-LIB script
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub certificate: Option<PathBuf>,
    /// Show all of a long counterexample, invariant or list of unreached statements
    #[arg(long, help_heading = "Output")]
    pub full_trace: bool,
    /// Print one JSON object and nothing else
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub eda: EdaArgs,
    #[command(flatten)]
    pub abstraction: AbstractionArgs,
}

impl CheckArgs {
    pub fn for_model(&self, path: &Path) -> Self {
        Self { model: ModelArgs { path: path.into(), ..self.model.clone() }, ..self.clone() }
    }

    pub fn options(&self) -> Result<Options, Failure> {
        if self.eda.eda_load.as_ref().or(self.eda.eda_save.as_ref()).is_some() && self.engine != EngineName::Eda {
            return Err(Failure::new("only the EDA loads and saves an n-gram model", "add `--engine eda`"));
        }
        let mut options = Options::default();
        options.properties.clone_from(&self.properties);
        options.fair = self.fair;
        options.ignore_deadlocks = self.ignore.contains(&Ignorable::Deadlock);
        options.ignore_assertions = self.ignore.contains(&Ignorable::Assertion);
        options.engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Bfs => Engine::Bfs,
            EngineName::Dfs => Engine::Dfs,
            EngineName::Astar => Engine::AStar,
            EngineName::Bitstate => Engine::Bitstate,
            EngineName::Random => Engine::Random,
            EngineName::Eda => Engine::Eda,
            EngineName::Cegar => Engine::Cegar,
            EngineName::Bmc => Engine::Bmc,
            EngineName::Bdd => Engine::Bdd,
        };
        if self.abstraction.asks_for_loop() && !matches!(options.engine, Engine::Auto | Engine::Cegar) {
            return Err(Failure::new("--predicates and --refine are for the abstraction loop", "use `--engine cegar`"));
        }
        if self.certificate.is_some() && options.engine != Engine::Auto && !options.engine.is_symbolic() {
            return Err(Failure::new(
                "only a symbolic proof has a certificate",
                "use `--engine cegar`, or leave the engine out",
            ));
        }
        self.abstraction.apply(&mut options);
        options.certify = self.certificate.is_some();
        options.weight = self.weight.unwrap_or(options.weight);
        options.eda = self.eda.settings();
        options.learned = self.eda.load()?;
        options.persist = self.time.is_some();
        options.reduce = matches!(self.reduce, Reduction::Auto);
        options.depth = self.depth;
        options.seed = self.seed;
        options.max_errors = self.max_errors.get();
        options.shorten = !self.no_shorten;
        Ok(options)
    }
}

#[derive(Debug, Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// A file that `gimlet check --trail` saved. It remembers the defines, claims and formulas of that check
    pub trail: PathBuf,
}

#[derive(Debug, Args)]
pub struct SimulateArgs {
    /// The source of every random choice
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// Stop after N steps [default: 1000, or no limit with --interactive]
    #[arg(long, value_name = "N")]
    pub steps: Option<NonZeroU64>,
    /// Ask which move to take wherever there is a choice
    #[arg(long)]
    pub interactive: bool,
    #[command(flatten)]
    pub model: ModelArgs,
}

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// The format: the state graph in Aldebaran or Graphviz's DOT, or the model as Horn clauses in SMT-LIB or for NuSMV
    #[arg(long, value_name = "FORMAT")]
    pub to: Format,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// In DOT, show each state's values and where its processes are
    #[arg(long)]
    pub values: bool,
    /// In SMV, write the predicate abstraction that the abstraction loop ends with, for one property
    #[arg(long = "abstract")]
    pub is_abstract: bool,
    /// In CHC and SMV, write only this property. Repeatable [default: all that the format can express]
    #[arg(long = "property", value_name = "NAME", help_heading = "Properties")]
    pub properties: Vec<String>,
    /// Write this LTL formula too. Repeatable
    #[arg(long = "ltl", value_name = "FORMULA", help_heading = "Properties")]
    pub formulas: Vec<String>,
    /// In SMV, consider only runs that are weakly fair to every process
    #[arg(long, help_heading = "Properties")]
    pub fair: bool,
    /// Leave these errors out of safety, separated by commas
    #[arg(long, value_name = "KINDS", value_delimiter = ',', help_heading = "Properties")]
    pub ignore: Vec<Ignorable>,
    /// The most memory to keep the graph or the formulas in, such as 64K, 512M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub abstraction: AbstractionArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Aut,
    Dot,
    Chc,
    Smv,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Aut => "aut",
            Self::Dot => "dot",
            Self::Chc => "smt2",
            Self::Smv => "smv",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Language {
    Promela,
    Aut,
    Fts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Ignorable {
    Deadlock,
    Assertion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum EngineName {
    Auto,
    Bfs,
    Dfs,
    Astar,
    Bitstate,
    Random,
    Eda,
    Cegar,
    Bmc,
    Bdd,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Reduction {
    Auto,
    None,
}

/// Whether arguments that do not parse ask for JSON all the same.
pub fn mention_json() -> bool {
    std::env::args_os().skip(1).take_while(|argument| argument != "--").any(|argument| argument == "--json")
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size above zero, such as 64K, 512M or 2G")
}

fn weight(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&weight| weight >= 0.0).ok_or("expected a number that is not negative, or inf")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text).ok();
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a time above zero, such as 500ms, 30s or 5m")
}
