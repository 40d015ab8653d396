//! `gimlet check`: runs the kernel in slices, with an eye on the clock and on Ctrl-C between them.

use std::time::{Duration, Instant};

use gimlet_kernel::{Check, Diagnostic, Model, Progress, Reason, Report, Source, SourceFile, Threads};
use memmap2::MmapMut;

use crate::args::CheckArgs;
use crate::exit::{Failure, Status};
use crate::image;
use crate::interrupt::Interrupt;
use crate::memory::{self, Budget};
use crate::show::{self, ProgressLine, Screen};
use crate::sources::{Input, Sources};
use crate::threads::Pool;
use crate::trails::Trails;

/// The fuel for about a millisecond.
const SLICE: u64 = 20_000;
/// Threads meet after each slice, so theirs are longer.
const SHARED_SLICE: u64 = 1 << 18;
/// A search that is over sooner than this is over before anyone can press Ctrl-C.
const UNINTERRUPTED: Duration = Duration::from_millis(10);

pub fn check(args: &CheckArgs, started: Instant) -> Result<Status, Failure> {
    let deadline = args.time.and_then(|time| started.checked_add(time));
    let mut sources = Sources::new(&args.model, deadline);
    match sources.input()? {
        Input::Text(main) => {
            let model = compile(args, main, &mut sources)?;
            let Budget { memory, warning } = memory::reserve(args.memory)?;
            let progress_line = ProgressLine::new(started, memory.len() as u64);
            let check = Check::new(&model, &args.options()?, memory)?;
            decide(args, &sources, (model.warnings(), warning), check, deadline, progress_line)
        }
        Input::Image(owned) => {
            let image = image::load_for_check(args, &owned)?;
            let Budget { mut memory, warning } = memory::reserve(args.memory)?;
            let progress_line = ProgressLine::new(started, memory.len() as u64);
            let check = gimlet_kernel::image::Check::new(&image, &args.options()?, &mut memory)?;
            decide(args, &sources, (&[], warning), check, deadline, progress_line)
        }
    }
}

/// A check of a model's source, or of an image.
pub trait Running {
    fn names(&self) -> Vec<String>;
    fn advance(&mut self, fuel: u64, pool: &Pool) -> Option<Progress>;
    fn end(self, reason: Reason) -> Report;
}

macro_rules! running {
    ($($check:ty: $run:expr),*) => {$(
        impl Running for $check {
            fn names(&self) -> Vec<String> {
                self.properties().map(String::from).collect()
            }

            fn advance(&mut self, fuel: u64, pool: &Pool) -> Option<Progress> {
                $run(self, fuel, pool)
            }

            fn end(self, reason: Reason) -> Report {
                self.stop(reason)
            }
        }
    )*};
}

running!(Check<MmapMut>: Self::run_on, gimlet_kernel::image::Check<'_>: |check, fuel, _| Self::run(check, fuel));

fn decide(
    args: &CheckArgs,
    sources: &Sources,
    (model_warnings, warning): (&[Diagnostic], Option<Diagnostic>),
    check: impl Running,
    deadline: Option<Instant>,
    progress_line: ProgressLine,
) -> Result<Status, Failure> {
    let trails = Trails::prepare(args, sources, check.names().iter().map(String::as_str))?;
    if !args.json {
        // Now, since they may be a reason not to wait for the search.
        show::diagnostics(model_warnings.iter().chain(&warning));
    }

    let mut report = search(check, &Pool::new(args.threads), deadline, progress_line);
    let saved = trails.save(&mut report);

    if args.json {
        report.diagnostics.extend(warning);
        show::json(&report).map_err(Failure::Output)?;
    } else {
        let shown = Screen::new(args.model.name()).report(&report, &saved, args.full_trace);
        show::diagnostics(report.diagnostics.iter().filter(|diagnostic| !model_warnings.contains(diagnostic)));
        shown.map_err(Failure::Output)?;
    }
    Ok(Status::of(&report))
}

pub fn compile(args: &CheckArgs, main: SourceFile, sources: &mut Sources) -> Result<Model, Failure> {
    let mut source = args.model.source(main);
    for path in &args.claims {
        source = source.claims(sources.claims(path)?);
    }
    let source = args.abstraction.offered.iter().fold(source, Source::predicate);
    sources.compile(args.formulas.iter().fold(source, Source::ltl))
}

pub fn search(
    mut check: impl Running,
    pool: &Pool,
    deadline: Option<Instant>,
    mut progress_line: ProgressLine,
) -> Report {
    let properties = check.names();
    let mut spent = vec![Duration::ZERO; properties.len()];
    let mut interrupt = None;
    let began = Instant::now();
    let mut slice_began = began;
    let mut report = loop {
        let slice = if interrupt.is_some() && pool.count() > 1 { SHARED_SLICE } else { SLICE };
        let Some(progress) = check.advance(slice, pool) else { break check.end(Reason::Incomplete) };
        let now = Instant::now();
        spent[progress.property] += now - slice_began;
        slice_began = now;
        if deadline.is_some_and(|deadline| now >= deadline) {
            break check.end(Reason::Time);
        }
        if now - began > UNINTERRUPTED && interrupt.get_or_insert_with(Interrupt::catch).is_requested() {
            break check.end(Reason::Interrupted);
        }
        progress_line.update(now, &properties[progress.property], &progress);
    };
    for (outcome, time) in report.results.iter_mut().zip(spent) {
        outcome.seconds = Some(time.as_micros() as f64 / 1e6);
    }
    report
}
