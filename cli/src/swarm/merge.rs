//! `gimlet swarm merge`: one report from whatever the jobs have left.
//!
//! A violation counts only if its trail replays here. A proof counts only from a whole report on the same model and
//! options, and not if any job claims a violation.

use std::path::{self, Path};
use std::{env, io};

use clap::{Args, FromArgMatches};
use gimlet_kernel::{Counterexample, Diagnostic, Model, Reason, Verdict, Violation};
use serde::Serialize;

use super::runs::{self, Run};
use super::{JobResult, MergeArgs, PLAN, Plan, Question};
use crate::args::CheckArgs;
use crate::exit::{Failure, Status, cause};
use crate::expect::Expected;
use crate::outputs::{self, Kind};
use crate::show::{self, Screen};
use crate::sources::Sources;

const NOTHING_FOUND: &str = "no job found a violation, and none covered every run. Plan more jobs with another --seed, \
    give each more --time or --memory, or make the model smaller";
const TRAIL_LOST: &str = "a job reports a violation, but no trail of it replays. Run that job again";

/// Laid out like the report of a check.
#[derive(Serialize)]
pub struct Merged {
    schema: u32,
    pub results: Vec<Finding>,
    pub jobs: Jobs,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Serialize)]
pub struct Jobs {
    pub planned: usize,
    pub finished: usize,
    lost: Vec<usize>,
    unfinished: Vec<usize>,
    repeated: Vec<usize>,
}

#[derive(Default, Serialize)]
pub struct Finding {
    pub property: String,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Violation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The job that decided, or else that stored the most states. The figures are its own.
    pub job: Option<usize>,
    pub engine: Option<String>,
    pub states: u64,
    transitions: u64,
    peak_bytes: u64,
    /// How many jobs have a trail that replays.
    pub found_by: usize,
    #[serde(flatten)]
    pub counterexample: Option<Counterexample>,
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        self.kind.map(Verdict::Violated).or(self.reason.map(Verdict::Inconclusive)).unwrap_or(Verdict::Holds)
    }

    fn conclude(&mut self, results: &[(usize, JobResult)]) {
        let results = || results.iter().filter(|(_, result)| result.property == self.property);
        let with = |verdict: &str| results().find(|(_, result)| result.verdict == verdict);
        let (decider, message) = match (&self.counterexample, with("violated"), with("holds")) {
            (Some(found), ..) => {
                (self.verdict, self.kind) = ("violated", Some(found.kind()));
                (results().find(|(job, _)| Some(*job) == self.job), Some(found.message()))
            }
            (None, None, proof @ Some(_)) => {
                self.verdict = "holds";
                (proof, None)
            }
            (None, claim, _) => {
                (self.verdict, self.reason) = ("inconclusive", Some(Reason::Incomplete));
                let widest = results().max_by_key(|(_, result)| result.states);
                (claim.or(widest), Some(if claim.is_some() { TRAIL_LOST } else { NOTHING_FOUND }))
            }
        };
        self.message = message.map(String::from);
        if let Some((job, result)) = decider {
            (self.job, self.engine) = (Some(*job), Some(result.engine.clone()));
            (self.states, self.transitions, self.peak_bytes) = (result.states, result.transitions, result.peak_bytes);
        }
    }
}

pub fn merge(args: &MergeArgs) -> Result<Status, Failure> {
    let plan = runs::read_plan(&args.dir)?;
    let unreadable =
        |error: io::Error| Failure::about(&args.dir, format!("cannot read the results: {}", cause(&error)));
    let runs = runs::find(&path::absolute(&args.dir).map_err(unreadable)?).map_err(unreadable)?;
    let trail = args.trail.as_ref().map(path::absolute).transpose().map_err(unreadable)?;
    let plan_file = path::absolute(args.dir.join(PLAN)).map_err(unreadable)?;
    let own_files = runs.iter().flat_map(Run::files).chain([plan_file]);
    // Where that folder is gone, as on another machine, the model's paths are tried from this one.
    _ = env::set_current_dir(&plan.folder);
    let check = check_args(&plan).map_err(|_| Failure::about(&args.dir.join(PLAN), "the plan is damaged"))?;
    let mut sources = Sources::new(&check.model, None);
    let model = super::read_model(&check, &mut sources)?;
    if Question::new(&sources, &check)? != plan.question {
        let error = Diagnostic::error(check.model.name(), "the model has changed since the swarm was planned");
        return Err(error.with_help("restore it, or plan a new swarm").into());
    }

    let mut outputs = sources.outputs();
    outputs.spare(own_files);
    let place = trail.map(|path| outputs.reserve(&path, Kind::Trail)).transpose()?;
    outputs::try_standard_output().map_err(Failure::Output)?;

    let mut merged = gather(&plan, &runs, &model);
    let first = merged.results.iter().find_map(|finding| finding.counterexample.as_ref());
    let saved = place.zip(first).map(|(place, found)| place.save(&found.trail().to_bytes())).transpose();
    let saved = saved.unwrap_or_else(|error| {
        merged.diagnostics.push(error);
        None
    });
    if args.json {
        show::json(&merged)
    } else {
        show::diagnostics(&merged.diagnostics);
        Screen::new(check.model.name()).swarm(&merged, saved.and(args.trail.as_deref()), args.full_trace)
    }
    .map_err(Failure::Output)?;
    let verdicts = merged.results.iter().map(|finding| Expected::judge(None, finding.verdict()));
    Ok(Status::worst(verdicts.chain([Status::of(&merged.diagnostics)])))
}

fn check_args(plan: &Plan) -> Result<CheckArgs, clap::Error> {
    let command = CheckArgs::augment_args(clap::Command::new("check")).no_binary_name(true).args_override_self(true);
    CheckArgs::from_arg_matches(&command.try_get_matches_from(&plan.arguments)?)
}

fn gather(plan: &Plan, runs: &[Run], model: &Model) -> Merged {
    let finding = |property: &String| Finding { property: property.clone(), ..Finding::default() };
    let mut findings: Vec<_> = plan.properties.iter().map(finding).collect();
    let (mut jobs, mut results, mut diagnostics) =
        (Jobs { planned: plan.jobs.len(), ..Jobs::default() }, Vec::new(), Vec::new());
    let mut warn =
        |path: &Path, message: String| diagnostics.push(Diagnostic::warning(path.to_string_lossy(), message));
    for runs in runs.chunk_by(|a, b| a.job == b.job) {
        let (job, mut finished, mut has_found) = (runs[0].job, 0, vec![false; findings.len()]);
        if !(1..=jobs.planned).contains(&job) {
            warn(&runs[0].folder, format!("the plan has no job {job}, so this is left out"));
            continue;
        }
        for run in runs {
            match run.report(plan) {
                Ok(report) => {
                    finished += 1;
                    results.extend(report.results.into_iter().map(|result| (job, result)));
                }
                Err(why) => warn(&run.folder, format!("a run of job {job} is unfinished: {why}")),
            }
            for (path, found) in run.trails(model) {
                let Ok(found) =
                    found.inspect_err(|why| warn(&path, format!("a trail of job {job} is left out: {why}")))
                else {
                    continue;
                };
                let Some(index) = plan.properties.iter().position(|name| name == found.trail().property()) else {
                    continue;
                };
                let best = &mut findings[index];
                best.found_by += usize::from(!std::mem::replace(&mut has_found[index], true));
                if best.counterexample.as_ref().is_none_or(|best| found.steps() < best.steps()) {
                    (best.counterexample, best.job) = (Some(found), Some(job));
                }
            }
        }
        jobs.finished += usize::from(finished > 0);
        jobs.unfinished.extend((finished == 0).then_some(job));
        jobs.repeated.extend((runs.len() > 1).then_some(job));
    }
    jobs.lost = (1..=jobs.planned).filter(|job| runs.binary_search_by_key(job, |run| run.job).is_err()).collect();
    for (numbers, what) in [(&jobs.lost, "lost or not yet started"), (&jobs.repeated, "repeated, and counted once")] {
        let list: Vec<_> = numbers.iter().map(usize::to_string).collect();
        let subject =
            if list.len() == 1 { format!("job {} is", list[0]) } else { format!("jobs {} are", list.join(", ")) };
        diagnostics.extend((!list.is_empty()).then(|| Diagnostic::warning("", format!("{subject} {what}"))));
    }
    findings.iter_mut().for_each(|finding| finding.conclude(&results));
    Merged { schema: 1, results: findings, jobs, diagnostics }
}
