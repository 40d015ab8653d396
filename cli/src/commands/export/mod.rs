//! `gimlet export`: writes a model's whole state graph, or nothing.

mod abstraction;
mod formulas;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use gimlet_kernel::{Diagnostic, Exploration, GraphOptions, Model, Reason, Source, StateGraph};

use crate::args::{ExportArgs, Format, Language};
use crate::exit::{Failure, Status};
use crate::image;
use crate::interrupt::Interrupt;
use crate::memory;
use crate::outputs::{self, Kind, Place};
use crate::show::units::{Bytes, Counted};
use crate::show::{self, ProgressLine, graph};
use crate::sources::{Input, Sources};

/// The fuel for a few milliseconds.
const SLICE: u64 = 20_000;

pub fn export(args: &ExportArgs, started: Instant) -> Result<Status, Failure> {
    if args.values && args.to != Format::Dot {
        return Err(Failure::new("--values needs `--to dot`", "the Aldebaran format labels transitions only"));
    }
    if args.is_abstract && args.to != Format::Smv {
        return Err(Failure::new("--abstract needs `--to smv`", "an abstraction is written for NuSMV"));
    }
    if !args.is_abstract && (args.abstraction.asks_for_loop() || !args.abstraction.offered.is_empty()) {
        return Err(Failure::new("predicates are for an abstraction", "add `--to smv --abstract`"));
    }
    let is_graph = matches!(args.to, Format::Aut | Format::Dot);
    if is_graph && (args.fair || args.properties.len() + args.formulas.len() + args.ignore.len() > 0) {
        return Err(Failure::new("a state graph has no properties", "use `--to chc` or `--to smv`"));
    }
    let mut sources = Sources::new(&args.model, None);
    let model = compile(args, &mut sources)?;
    let file = args.output.as_deref().filter(|&path| path != Path::new("-"));
    let kind = if is_graph { Kind::Graph(args.to.extension()) } else { Kind::Formulas };
    let file = file.map(|path| sources.outputs().reserve(path, kind)).transpose()?;
    if file.is_none() {
        outputs::try_standard_output().map_err(Failure::Output)?;
    }
    // The graph lives on the heap, so the mapping serves only to learn how much can be had.
    let budget = memory::reserve(args.memory)?;
    let mut options = GraphOptions::default();
    options.max_bytes = budget.memory.len();
    show::diagnostics(model.warnings().iter().chain(&budget.warning));
    drop(budget);
    if !is_graph {
        return formulas::export(args, &model, file.as_ref(), options.max_bytes);
    }

    let exploration = Exploration::new(&model, &options)?;
    let interrupt = Interrupt::catch();
    let graph = explore(exploration, ProgressLine::new(started, options.max_bytes as u64));
    let states = Counted(graph.nodes().len() as u64, "state");
    match (graph.incomplete(), file) {
        (Some(Reason::Interrupted), _) => Ok(give_up(args, format!("interrupted after {states}"), None)),
        (Some(Reason::Unsupported), _) => {
            let cause = "the model has more values than a graph can list, or numbers too large to store".into();
            Ok(give_up(args, cause, Some("give the variables ranges, or bound them initially and in each `modrel`")))
        }
        (Some(_), _) => {
            let cause = format!("the graph outgrows {} after {states}", Bytes(options.max_bytes as u64));
            Ok(give_up(args, cause, Some("raise --memory, or make the model smaller")))
        }
        (None, Some(place)) => save(args, &place, &interrupt, &|output| write(args, &graph, output)),
        (None, None) => {
            // A reader may stall, and there is nothing to clear away.
            drop(interrupt);
            write(args, &graph, io::stdout().lock()).map(|()| Status::Success).map_err(Failure::Output)
        }
    }
}

fn compile(args: &ExportArgs, sources: &mut Sources) -> Result<Model, Failure> {
    if args.formulas.is_empty() && args.abstraction.offered.is_empty() {
        return sources.model();
    }
    match sources.input()? {
        Input::Text(main) => {
            let source = args.formulas.iter().fold(args.model.source(main), Source::ltl);
            sources.compile(args.abstraction.offered.iter().fold(source, Source::predicate))
        }
        Input::Image(_) => {
            Err(image::too_late(&args.model, if args.formulas.is_empty() { "--predicate" } else { "--ltl" }))
        }
    }
}

fn explore(mut exploration: Exploration, mut progress_line: ProgressLine) -> StateGraph {
    while exploration.run(SLICE) && !Interrupt::is_requested() {
        progress_line.update_graph(Instant::now(), &exploration);
    }
    exploration.stop(Reason::Interrupted)
}

fn give_up(args: &ExportArgs, cause: String, help: Option<&str>) -> Status {
    let error = Diagnostic::error(args.model.name(), format!("nothing was exported: {cause}"));
    show::diagnostics([&help.into_iter().fold(error, Diagnostic::with_help)]);
    Status::Inconclusive
}

/// Ctrl-C must be caught meanwhile, or it would leave the draft behind.
fn save(
    args: &ExportArgs,
    place: &Place,
    _: &Interrupt,
    write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<Status, Failure> {
    match place.write(&|file| write(&mut Interruptible(file))) {
        Ok(()) => Ok(Status::Success),
        Err(_) if Interrupt::is_requested() => Ok(give_up(args, "interrupted".into(), None)),
        Err(error) => Err(error.into()),
    }
}

fn write(args: &ExportArgs, graph: &StateGraph, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    match args.to {
        Format::Aut => graph::aut(&mut output, graph, args.model.language() == Language::Aut),
        _ => graph::dot(&mut output, graph, args.values),
    }?;
    output.flush()
}

/// Fails after Ctrl-C, so that the draft is removed.
struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if Interrupt::is_requested() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
