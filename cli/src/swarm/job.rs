//! One run of one job of a swarm. It succeeds whatever the verdict, so that a scheduler retries only real failures.

use std::time::Instant;

use gimlet_kernel::Check;

use super::{FORMAT, JobArgs, JobReport, Question, REPORT, read_model, save_json};
use crate::commands::check;
use crate::exit::{Failure, Status, cause};
use crate::memory;
use crate::outputs::Kind;
use crate::show::{self, ProgressLine};
use crate::sources::Sources;
use crate::threads::Pool;
use crate::trails::Trails;

pub fn job(mut args: JobArgs, started: Instant) -> Result<Status, Failure> {
    let folder = tempfile::Builder::new().prefix(&format!("job-{}.", args.job)).tempdir_in(&args.dir);
    let folder =
        folder.map_err(|error| Failure::about(&args.dir, format!("cannot save results here: {}", cause(&error))))?;
    let folder = folder.keep();
    args.check.trail_dir = Some(folder.clone());
    let (args, deadline) = (&args.check, args.check.time.and_then(|time| started.checked_add(time)));
    let mut sources = Sources::new(&args.model, deadline);
    let (model, mut memory) = (read_model(args, &mut sources)?, memory::reserve(args.memory)?.memory);
    let progress_line = ProgressLine::new(started, memory.len() as u64);
    let check = Check::new(&model, &args.options()?, &mut memory[..])?;
    let (mut outputs, properties) = (sources.outputs(), Vec::from_iter(check.properties().map(String::from)));
    let trails = Trails::prepare(args, None, &properties, &mut outputs)?;
    let mut report = check::search(check, &Pool::new(args.threads), deadline, progress_line);
    trails.save(&mut report, &mut outputs);
    if Status::of(&report.diagnostics) == Status::Failed {
        show::diagnostics(&report.diagnostics);
        return Ok(Status::Failed);
    }
    let results = serde_json::to_value(&report.results).and_then(serde_json::from_value);
    let results = results.map_err(|error| Failure::about(&folder, error.to_string()))?;
    let report = JobReport { format: FORMAT, question: Question::new(&sources, args)?, results };
    save_json(&mut outputs, &folder.join(REPORT), Kind::Report, &report)?;
    Ok(Status::Success)
}
