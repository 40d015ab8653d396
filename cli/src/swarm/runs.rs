//! Reads what is in a swarm's folder, trusting none of it to be whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gimlet_kernel::{Counterexample, Model, Trail};
use serde::de::DeserializeOwned;

use super::{FORMAT, JobReport, PLAN, Plan, REPORT};
use crate::commands::MAX_TRAIL_BYTES;
use crate::exit::{Failure, cause};
use crate::files;

const MAX_JSON_BYTES: u64 = 64 << 20;

/// The folder of one run of a job.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub job: usize,
    pub folder: PathBuf,
}

/// In order of their jobs.
pub fn find(dir: &Path) -> io::Result<Vec<Run>> {
    let job = |name: &str| name.strip_prefix("job-")?.split_once('.')?.0.parse().ok();
    let mut runs = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        runs.extend(entry.file_name().to_str().and_then(job).map(|job| Run { job, folder: entry.path() }));
    }
    runs.sort();
    Ok(runs)
}

/// Not from a pipe, which could keep the merge waiting.
fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let file = fs::metadata(path).and_then(|metadata| files::require_file(metadata.file_type()));
    file.and_then(|()| files::read(path, limit)).map_err(|error| cause(&error))
}

fn read_json<T: DeserializeOwned>(path: &Path, format: fn(&T) -> u32) -> Result<T, String> {
    let value = serde_json::from_slice(&read(path, MAX_JSON_BYTES)?).map_err(|_| "it is half-written or damaged")?;
    if format(&value) == FORMAT { Ok(value) } else { Err("it needs a newer Gimlet".into()) }
}

pub fn read_plan(dir: &Path) -> Result<Plan, Failure> {
    read_json(&dir.join(PLAN), |plan: &Plan| plan.format).map_err(|why| {
        let message = format!("cannot read the plan `{}`: {why}", dir.join(PLAN).display());
        Failure::new(message, "name the folder that `gimlet swarm plan` made")
    })
}

impl Run {
    pub fn report(&self, plan: &Plan) -> Result<JobReport, String> {
        let path = self.folder.join(REPORT);
        if !path.exists() {
            return Err("it has no report, so it was killed, failed or is still running".into());
        }
        let report =
            read_json(&path, |report: &JobReport| report.format).map_err(|why| format!("its report: {why}"))?;
        if report.question == plan.question { Ok(report) } else { Err("it checked another model or options".into()) }
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Each of its trails, replayed.
    pub fn trails(&self, model: &Model) -> impl Iterator<Item = (PathBuf, Result<Counterexample, String>)> {
        let mut paths: Vec<_> = self.files().collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "trail"));
        paths.sort();
        paths.into_iter().map(move |path| {
            let replay = |bytes: Vec<u8>| model.replay(&Trail::from_bytes(&bytes)?);
            let found = read(&path, MAX_TRAIL_BYTES).and_then(|bytes| replay(bytes).map_err(|error| error.to_string()));
            (path, found)
        })
    }
}
