//! Saves counterexamples, certificates and what the EDA learned. A file appears whole or not at all, and never in place of a
//! source file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gimlet_kernel::{Counterexample, Diagnostic, Outcome, Report, Trail};
use tempfile::NamedTempFile;

use crate::args::{CheckArgs, Language};
use crate::draft::{draft, save};
use crate::exit::{Failure, cause};
use crate::proving::certificate_file;
use crate::sources::Sources;

const TRAIL: &str = "a trail";
const CERTIFICATE: &str = "a certificate";
const LEARNED: &str = "an n-gram model";

/// The places where a check is to save its trails.
pub struct Trails<'a> {
    args: &'a CheckArgs,
    sources: &'a Sources<'a>,
}

impl<'a> Trails<'a> {
    /// Tries each place now, so that a mistyped path does not cost a long search.
    pub fn prepare<'p>(
        args: &'a CheckArgs,
        sources: &'a Sources<'a>,
        properties: impl Iterator<Item = &'p str>,
    ) -> Result<Self, Failure> {
        let trails = Self { args, sources };
        let mut paths = Vec::from_iter(args.trail.clone());
        if let Some(folder) = &args.trail_dir {
            fs::create_dir_all(folder).map_err(|error| {
                Failure::about(folder, format!("cannot make a folder for the trails: {}", cause(&error)))
            })?;
            paths.extend(properties.map(|property| folder.join(trails.file_name(property, 0))));
        }
        for path in &paths {
            trails.draft(path).map_err(|error| cannot_save(TRAIL, path, &error))?;
        }
        if let Some(path) = &args.eda.eda_save {
            trails.draft(path).map_err(|error| cannot_save(LEARNED, path, &error))?;
        }
        if let Some(path) = &args.certificate {
            trails.draft(path).map_err(|error| cannot_save(CERTIFICATE, path, &error))?;
        }
        Ok(trails)
    }

    /// Returns the trails that were written, and adds an error to the report for each file that was not.
    pub fn save(&self, report: &mut Report) -> Vec<PathBuf> {
        let first = report.results.iter().flat_map(trails_of).next();
        let mut wanted = Vec::from_iter(self.args.trail.clone().zip(first));
        if let Some(folder) = &self.args.trail_dir {
            for outcome in &report.results {
                let found = trails_of(outcome).enumerate();
                wanted
                    .extend(found.map(|(index, found)| (folder.join(self.file_name(&outcome.property, index)), found)));
            }
        }
        let mut saved = Vec::new();
        for (path, trail) in wanted {
            match self.write(&path, &trail.to_bytes()) {
                Ok(()) => saved.push(path),
                Err(error) => report.diagnostics.push(cannot_save(TRAIL, &path, &error)),
            }
        }
        let learners = report.results.iter().filter(|outcome| outcome.learned.is_some());
        let learned =
            learners.min_by_key(|outcome| outcome.counterexample.is_none()).and_then(|it| it.learned.as_ref());
        if let Some((path, learned)) = self.args.eda.eda_save.as_ref().zip(learned)
            && let Err(error) = self.write(path, &learned.to_bytes())
        {
            report.diagnostics.push(cannot_save(LEARNED, path, &error));
        }
        if let Some(path) = &self.args.certificate {
            let problems = self.save_certificate(report, path);
            report.diagnostics.extend(problems);
        }
        saved
    }

    fn save_certificate(&self, report: &Report, path: &Path) -> Vec<Diagnostic> {
        let (text, missing) = certificate_file(report, path, self.args.model.language() == Language::Fts);
        let warning = |message: String| Diagnostic::warning(path.to_string_lossy(), message);
        let help = "only a symbolic proof of safety, an invariant or `[] p` has one, and some fit only a .smt2 file";
        let mut problems = Vec::from_iter(
            missing.iter().map(|name| warning(format!("`{name}` holds, but has no certificate")).with_help(help)),
        );
        match text {
            Some(text) => problems
                .extend(self.write(path, text.as_bytes()).err().map(|error| cannot_save(CERTIFICATE, path, &error))),
            None if missing.is_empty() => {
                problems.push(warning("nothing was proved, so no certificate was saved".into()))
            }
            None => {}
        }
        problems
    }

    fn file_name(&self, property: &str, index: usize) -> OsString {
        let model = &self.args.model;
        let stem = model.path.file_stem().filter(|_| !model.is_standard_input());
        let mut name = stem.map_or("stdin".into(), OsString::from);
        let property = property.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        name.push(match index {
            0 => format!(".{property}.trail"),
            _ => format!(".{property}.{}.trail", index + 1),
        });
        name
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        save(path, "trail", bytes, self.sources)
    }

    fn draft(&self, path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
        draft(path, "trail", self.sources)
    }
}

fn trails_of(outcome: &Outcome) -> impl Iterator<Item = &Trail> {
    let found = outcome.counterexample.iter().chain(&outcome.others).map(Counterexample::trail);
    found.chain(outcome.outline.iter().map(|outline| &outline.trail))
}

fn cannot_save(what: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path.to_string_lossy(), format!("cannot save {what} here: {}", cause(error)))
}
