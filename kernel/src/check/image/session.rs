//! A check of an image on a host: the device's search, with a report.

use alloc::{format, string::String, vec, vec::Vec};

use super::outline::{self, Outline};
use crate::check::claim::Unfit;
use crate::check::property::WORDS;
use crate::check::{CompileError, Model, Options, Outcome, Progress, Report, Trail, advice};
use crate::image::format::ClaimKind;
use crate::image::{CheckOptions, Checker, Image, Property};
use crate::lang::{Diagnostic, did_you_mean};
use crate::search::{Goal, Statistics};
use crate::system::{Reason, Verdict};

/// Like [`crate::Check`], for an image. Each property in turn gets a [`Checker`] and the whole workspace, so the
/// results are those that a device gets.
#[derive(Debug)]
pub struct Check<'a> {
    image: &'a Image<'a>,
    options: CheckOptions,
    properties: Vec<Property<'a>>,
    results: Vec<Outcome>,
    /// The memory is in exactly one of these two.
    running: Option<Checker<'a>>,
    workspace: &'a mut [u8],
    /// From the image's source, once a counterexample has needed it.
    model: Option<Model>,
}

impl<'a> Check<'a> {
    /// # Errors
    /// If the options name a property that the image does not have, or ask for more than one violation or for a
    /// learned n-gram model.
    pub fn new(image: &'a Image<'a>, options: &Options, workspace: &'a mut [u8]) -> Result<Self, CompileError> {
        if options.max_errors > 1 || options.learned.is_some() {
            let error = Diagnostic::error("", "an image is checked for one violation, and with no n-gram model");
            return Err(error.with_help("check the model's source instead").into());
        }
        let Options { fair, ignore_deadlocks, ignore_assertions, .. } = *options;
        Ok(Self {
            image,
            options: CheckOptions { fair, ignore_deadlocks, ignore_assertions, search: options.settings(Goal::Faults) },
            properties: select(image, &options.properties)?,
            results: Vec::new(),
            running: None,
            workspace,
            model: None,
        })
    }

    /// The names of the properties, in the order of the results.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(Property::name)
    }

    /// Works on one property for about `fuel` transitions, and says how far that one has come; `None` once all is done.
    pub fn run(&mut self, fuel: u64) -> Option<Progress> {
        let property = self.results.len();
        let checker = self.checker()?;
        let verdict = checker.run(fuel);
        let progress = Progress::of(property, &checker.statistics());
        if verdict.is_some() {
            self.conclude(Reason::Incomplete);
        }
        Some(progress)
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Report {
        while self.run(u64::MAX).is_some() {}
        self.stop(Reason::Incomplete)
    }

    /// Ends now: what is undecided is inconclusive for `reason`, and a counterexample is the best so far.
    pub fn stop(mut self, reason: Reason) -> Report {
        while self.checker().is_some() {
            self.conclude(reason);
        }
        let mut report = Report::from_diagnostics(Vec::new());
        report.results = self.results;
        report
    }

    /// That of the first property without a result.
    fn checker(&mut self) -> Option<&mut Checker<'a>> {
        let (&property, later) = self.properties[self.results.len()..].split_first()?;
        let mut options = self.options;
        // Only the last property may use up all the time that is left.
        options.search.persist &= later.is_empty();
        Some(self.running.get_or_insert_with(|| Checker::new(property, &options, core::mem::take(&mut self.workspace))))
    }

    fn conclude(&mut self, reason: Reason) {
        let Some(mut checker) = self.running.take() else { return };
        let property = self.properties[self.results.len()];
        let (verdict, statistics) = (checker.stop(reason), checker.statistics());
        let Statistics { engine, states, transitions, peak_bytes, generation, .. } = statistics;
        let undecided = Outcome::undecided(property.name().into(), engine);
        let mut outcome = Outcome { verdict, states, transitions, peak_bytes, generation, ..undecided };
        if matches!(verdict, Verdict::Violated(_)) && self.show(&mut checker, &mut outcome).is_none() {
            outcome.verdict = Verdict::Inconclusive(Reason::Internal);
        }
        if let Verdict::Inconclusive(reason) = outcome.verdict {
            let message = match property.row.kind {
                ClaimKind::TooLarge => advice::unfit(Unfit::FormulaTooLarge),
                ClaimKind::Interferes => advice::unfit(Unfit::ClaimInterferes),
                _ if checker.found_endless_atomic_run() => advice::ENDLESS_ATOMIC_RUN,
                _ => advice::inconclusive(reason, Some(&statistics)),
            };
            outcome.message = Some(message.into());
        }
        self.results.push(outcome);
        self.workspace = checker.into_workspace();
    }

    /// Writes the trail as a device would, and replays it on the source if there is one.
    fn show(&mut self, checker: &mut Checker, outcome: &mut Outcome) -> Option<()> {
        let mut found = checker.counterexample()?;
        let mut buffer = vec![0; found.write_trail(&mut []).err()?.needed];
        let trail = Trail::from_bytes(found.write_trail(&mut buffer).ok()?).ok()?;
        // Source that this version of the language refuses is as good as none.
        self.model = self.model.take().or_else(|| self.image.model()?.ok());
        match &self.model {
            Some(model) => {
                let mut replayed = model.replay(&trail).ok()?;
                replayed.is_shortest = found.is_shortest();
                (outcome.message, outcome.counterexample) = (Some(replayed.message().into()), Some(replayed));
            }
            None => {
                outcome.message = Some(outline::message(found.kind()).into());
                outcome.outline = Some(Outline::new(self.image, &mut found, trail));
            }
        }
        Some(())
    }
}

/// The formula or claim that the model gives this name, which may not be the one that reports give it.
fn declared<'a>(image: &'a Image, name: &str) -> Option<Property<'a>> {
    // The first property is built in, and only a fair transition system calls it this.
    let is_relation = image.properties().next()?.name() == "runtime";
    match name {
        _ if is_relation => image.property(name).filter(|_| name != "runtime"),
        "never_0" => image.property("never"),
        _ => image.property(name).filter(|_| !WORDS.contains(&name)),
    }
}

fn select<'a>(image: &'a Image, names: &[String]) -> Result<Vec<Property<'a>>, Diagnostic> {
    let mut chosen: Vec<Property> = image.properties().filter(|_| names.is_empty()).collect();
    for name in names {
        let bare = name.strip_prefix("ltl:").unwrap_or(name);
        let named: Vec<Property> = match name.as_str() {
            "never" if image.property(name).is_none() => {
                image.properties().filter(|property| property.row.is_never_claim).collect()
            }
            "safety" if image.property(name).is_none() => image.properties().take(1).collect(),
            _ => image.property(name).or_else(|| declared(image, bare)).into_iter().collect(),
        };
        if named.is_empty() {
            let known: Vec<&str> = image.properties().map(|property| property.name()).collect();
            let help = did_you_mean(bare, known.iter().copied()).unwrap_or(format!("it has {}", known.join(", ")));
            return Err(Diagnostic::error("", format!("the image has no property `{name}`")).with_help(help));
        }
        for property in named {
            chosen.extend(chosen.iter().all(|known| known.name() != property.name()).then_some(property));
        }
    }
    Ok(chosen)
}
