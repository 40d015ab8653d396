//! `gimlet check`: runs the kernel in slices, with an eye on the clock and on Ctrl-C between them.

use std::time::{Duration, Instant};

use gimlet_kernel::{Check, Model, Reason, Report, Source};
use memmap2::MmapMut;

use crate::args::CheckArgs;
use crate::exit::{Failure, Status};
use crate::interrupt::Interrupt;
use crate::memory::{self, Budget};
use crate::show::{self, ProgressLine, Screen};
use crate::sources::Sources;
use crate::trails::Trails;

/// The fuel for about a millisecond.
const SLICE: u64 = 20_000;
/// A search that is over sooner than this is over before anyone can press Ctrl-C.
const UNINTERRUPTED: Duration = Duration::from_millis(10);

pub fn check(args: &CheckArgs, started: Instant) -> Result<Status, Failure> {
    let deadline = args.time.and_then(|time| started.checked_add(time));
    let mut sources = Sources::new(&args.model, deadline);
    let model = compile(args, &mut sources)?;
    let Budget { memory, warning } = memory::reserve(args.memory)?;
    let budget = memory.len() as u64;
    let check = Check::new(&model, &args.options()?, memory)?;
    let trails = Trails::prepare(args, &sources, check.properties())?;
    if !args.json {
        // Now, since they may be a reason not to wait for the search.
        show::diagnostics(model.warnings().iter().chain(&warning));
    }

    let mut report = search(check, deadline, ProgressLine::new(started, budget));
    let saved = trails.save(&mut report);

    if args.json {
        report.diagnostics.extend(warning);
        show::json(&report).map_err(Failure::Output)?;
    } else {
        let shown = Screen::new(args.model.name()).report(&report, &saved, args.full_trace);
        show::diagnostics(report.diagnostics.iter().filter(|diagnostic| !model.warnings().contains(diagnostic)));
        shown.map_err(Failure::Output)?;
    }
    Ok(Status::of(&report))
}

fn compile(args: &CheckArgs, sources: &mut Sources) -> Result<Model, Failure> {
    let mut source = args.model.source(sources.main()?);
    for path in &args.claims {
        source = source.claims(sources.claims(path)?);
    }
    sources.compile(args.formulas.iter().fold(source, Source::ltl))
}

fn search(mut check: Check<MmapMut>, deadline: Option<Instant>, mut progress_line: ProgressLine) -> Report {
    let properties: Vec<String> = check.properties().map(String::from).collect();
    let mut spent = vec![Duration::ZERO; properties.len()];
    let mut interrupt = None;
    let began = Instant::now();
    let mut slice_began = began;
    let mut report = loop {
        let Some(progress) = check.run(SLICE) else { break check.finish() };
        let now = Instant::now();
        spent[progress.property] += now - slice_began;
        slice_began = now;
        if deadline.is_some_and(|deadline| now >= deadline) {
            break check.stop(Reason::Time);
        }
        if now - began > UNINTERRUPTED && interrupt.get_or_insert_with(Interrupt::catch).is_requested() {
            break check.stop(Reason::Interrupted);
        }
        progress_line.update(now, &properties[progress.property], &progress);
    };
    for (outcome, time) in report.results.iter_mut().zip(spent) {
        outcome.seconds = Some(time.as_micros() as f64 / 1e6);
    }
    report
}
