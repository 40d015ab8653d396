//! `gimlet check`: reads every model and tries every output, and only then searches one model after another.

mod findings;
mod search;
mod subject;
mod turns;

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;
use std::{fs, iter, mem};

use gimlet_kernel::{Diagnostic, Options, Report};

pub use self::findings::{Findings, ModelFindings};
pub use self::search::search;
use self::subject::Subject;
pub use self::subject::{compile, property_names};
use self::turns::{Turn, Turns};
use crate::args::{CheckArgs, CheckCommand};
use crate::exit::{Failure, Status, cause};
use crate::interrupt::Interrupt;
use crate::memory::{self, Budget};
use crate::outputs::{self, Kind, Outputs, Place};
use crate::show::{self, ProgressLine, Screen};
use crate::sources::Sources;
use crate::threads::Pool;
use crate::trails::{self, Trails};
use crate::{expect, files};

struct Run<'a> {
    command: &'a CheckCommand,
    started: Instant,
    deadline: Option<Instant>,
    /// For each model, the arguments as if it were the only one.
    models: Vec<CheckArgs>,
    /// Each that could be read, until it is checked.
    ready: Vec<Option<Ready>>,
    outputs: Outputs,
    findings: Findings,
    /// Held where there is a report to finish, whenever Ctrl-C comes.
    interrupt: Option<Interrupt>,
}

struct Ready {
    subject: Subject,
    properties: Vec<String>,
}

pub fn check(command: &CheckCommand, started: Instant) -> Result<Status, Failure> {
    let mut run = Run::new(command, started);
    let folder = make_trail_folder(&command.check);
    let options = command.check.options();
    run.read_models(options.as_ref().ok());
    let junit = command.junit.as_deref().map(|path| run.reserve_junit(path)).transpose();
    let junit = junit.unwrap_or_else(|error| {
        run.findings.diagnostics.push(error);
        None
    });
    let is_refused = !run.findings.diagnostics.is_empty();
    let checked = folder.and(options).and_then(|options| if is_refused { Ok(()) } else { run.check(&options, &junit) });
    run.finish(checked, junit)
}

pub fn make_trail_folder(args: &CheckArgs) -> Result<(), Failure> {
    let Some(folder) = &args.trail_dir else { return Ok(()) };
    fs::create_dir_all(folder)
        .map_err(|error| Failure::about(folder, format!("cannot make a folder for the trails: {}", cause(&error))))
}

impl<'a> Run<'a> {
    fn new(command: &'a CheckCommand, started: Instant) -> Self {
        let (are_several, mut seen) = (!command.more_models.is_empty(), HashSet::new());
        let paths = iter::once(&command.check.model.path).chain(&command.more_models);
        // Patterns of the shell may overlap.
        let paths = paths.filter(|path| !are_several || seen.insert(files::identity(path)));
        Self {
            command,
            started,
            deadline: command.check.time.and_then(|time| started.checked_add(time)),
            models: paths.map(|path| command.check.for_model(path)).collect(),
            ready: Vec::new(),
            outputs: Outputs::default(),
            findings: Findings { are_several, ..Findings::default() },
            interrupt: None,
        }
    }

    fn catch_interrupt(&mut self) {
        if self.findings.are_several || self.command.junit.is_some() {
            self.interrupt.get_or_insert_with(Interrupt::catch);
        }
    }

    /// With no `options`, which were refused, none is read.
    fn read_models(&mut self, options: Option<&Options>) {
        self.outputs.spare(self.command.check.claims.iter().cloned());
        // A wait for a pipe must end at the first Ctrl-C.
        if self.models.iter().all(|args| args.model.path.is_file()) {
            self.catch_interrupt();
        }
        for args in &self.models {
            let mut sources = Sources::new(&args.model, self.deadline);
            let (ready, errors) = match options.map(|options| Subject::read(args, options, &mut sources)) {
                Some(Ok((subject, properties))) => (Some(Ready { subject, properties }), Vec::new()),
                Some(Err(failure)) => (None, failure.into_diagnostics()),
                None => (None, Vec::new()),
            };
            self.outputs.spare(sources.paths());
            self.ready.push(ready);
            let report = Report::from_diagnostics(errors);
            let name = args.model.name();
            self.findings.models.push(ModelFindings { name, report, expected: Vec::new(), is_shown: false });
        }
        self.catch_interrupt();
    }

    fn reserve_junit(&mut self, path: &Path) -> Result<Place, Diagnostic> {
        let place = self.outputs.reserve(path, Kind::Report)?;
        // What a model would have included after its error is not known.
        let is_other_text = || fs::metadata(path).is_ok_and(|it| it.len() > 0) && !show::is_junit(path);
        if self.ready.iter().any(Option::is_none) && is_other_text() {
            let message = "cannot save the report here: it is no report, and a model that has an error may include it";
            return Err(Diagnostic::error(path.to_string_lossy(), message));
        }
        Ok(place)
    }

    fn resolve_expectations(&mut self) -> Result<(), Failure> {
        let models = self.models.iter().zip(&self.ready);
        let models = models.map(|(args, ready)| (&*args.model.path, ready.as_ref().map(|it| &*it.properties)));
        let expected = expect::resolve(&self.command.expectations, &Vec::from_iter(models))?;
        self.findings.models.iter_mut().zip(expected).for_each(|(model, expected)| model.expected = expected);
        Ok(())
    }

    fn prepare_trails(&mut self) -> Result<Vec<Option<Trails>>, Diagnostic> {
        let labels = trails::labels(&Vec::from_iter(self.models.iter().map(|args| &*args.model.path)));
        let mut all = Vec::new();
        for ((args, ready), label) in self.models.iter().zip(&self.ready).zip(&labels) {
            let label = self.findings.are_several.then_some(&**label);
            let trails = ready.as_ref().map(|it| Trails::prepare(args, label, &it.properties, &mut self.outputs));
            all.push(trails.transpose()?);
        }
        Ok(all)
    }

    fn check(&mut self, options: &Options, junit: &Option<Place>) -> Result<(), Failure> {
        let args = &self.command.check;
        self.resolve_expectations()?;
        let trails = self.prepare_trails()?;
        let mut budget = memory::reserve(args.memory)?;
        // Whatever kills this run, no earlier report is then taken for its own.
        junit.iter().try_for_each(|place| place.save(show::junit(&self.findings, false).as_bytes()))?;
        if !args.json {
            show::diagnostics(&budget.warning);
        }
        self.findings.diagnostics.extend(budget.warning.take());

        let (pool, mut turns) = (Pool::new(args.threads), Turns::new(self.models.len(), Instant::now(), self.deadline));
        let (mut has_begun, mut shown) = (vec![false; self.models.len()], 0);
        while let Some((index, turn)) = turns.next(Instant::now()) {
            if let (Some(ready), Turn::Search(until)) = (&self.ready[index], turn) {
                outputs::try_standard_output().map_err(Failure::Output)?;
                if !mem::replace(&mut has_begun[index], true) && !args.json {
                    // Now, since they may be a reason not to wait for the search.
                    show::diagnostics(ready.subject.warnings());
                }
                let began = Instant::now();
                self.search(index, options, (&mut budget, &pool), until);
                if let Some(until) = until.filter(|&until| Instant::now() >= until) {
                    turns.again(index, until.saturating_duration_since(began));
                    continue;
                }
            }
            self.settle(index, trails[index].as_ref(), shown == 0)?;
            shown += 1;
        }
        Ok(())
    }

    fn search(
        &mut self,
        index: usize,
        options: &Options,
        (budget, pool): (&mut Budget, &Pool),
        until: Option<Instant>,
    ) {
        let (Some(ready), found) = (&self.ready[index], &mut self.findings.models[index]) else { return };
        let model = self.findings.are_several.then(|| found.name.clone());
        let memory = budget.lend();
        let progress_line = ProgressLine::new(self.started, memory.len() as u64).of_model(model);
        let report = ready.subject.check(&self.models[index].model, options, (memory, pool), until, progress_line);
        let mut report = report.unwrap_or_else(|failure| Report::from_diagnostics(failure.into_diagnostics()));
        turns::keep_verdicts(&mut report, mem::replace(&mut found.report, Report::from_diagnostics(Vec::new())));
        found.report = report;
    }

    /// Saves and shows what there is of a model, which will be searched no more.
    fn settle(&mut self, index: usize, trails: Option<&Trails>, is_first: bool) -> Result<(), Failure> {
        let (args, found, ready) = (&self.command.check, &mut self.findings.models[index], self.ready[index].take());
        let saved = trails.map_or(Vec::new(), |trails| trails.save(&mut found.report, &mut self.outputs));
        if args.json {
            return Ok(());
        }
        let mut screen = Screen::new(found.name.clone());
        let heading = if self.findings.are_several { screen.model_heading(is_first) } else { Ok(()) };
        let shown = heading.and_then(|()| screen.report(found, &saved, args.full_trace));
        // A report starts with the model's warnings.
        let warned = ready.map_or(0, |ready| ready.subject.warnings().len());
        show::diagnostics(found.report.diagnostics.iter().skip(warned));
        found.is_shown = true;
        shown.map_err(Failure::Output)
    }

    /// The report is written whatever has gone wrong, so that an older one is not left to speak for this run.
    fn finish(mut self, checked: Result<(), Failure>, junit: Option<Place>) -> Result<Status, Failure> {
        let (args, findings) = (&self.command.check, &mut self.findings);
        let output_works = !matches!(checked, Err(Failure::Output(_)));
        findings.diagnostics.extend(checked.err().into_iter().flat_map(Failure::into_diagnostics));
        let saved = junit.map(|place| place.save(show::junit(findings, args.full_trace).as_bytes()));
        if let Some(Err(error)) =
            saved.filter(|saved| !saved.as_ref().is_err_and(|it| findings.diagnostics.contains(it)))
        {
            findings.diagnostics.push(error);
        }
        // A reader may stall, and there is nothing left to finish.
        self.interrupt = None;

        let shown = if args.json && output_works { Some(show::json(&findings.json())) } else { None };
        if !matches!(shown, Some(Ok(()))) {
            let unshown = findings.models.iter().filter(|model| !model.is_shown);
            let diagnostics = unshown.flat_map(|model| &model.report.diagnostics).chain(&findings.diagnostics);
            show::diagnostics(diagnostics.filter(|diagnostic| Status::of([*diagnostic]) == Status::Failed));
        }
        let wants_summary = findings.are_several || !self.command.expectations.is_empty();
        match shown {
            None if wants_summary && output_works && findings.models.iter().all(|model| model.is_shown) => {
                Screen::new(String::new()).summary(findings)
            }
            shown => shown.unwrap_or(Ok(())),
        }
        .map_err(Failure::Output)?;
        Ok(findings.status())
    }
}
