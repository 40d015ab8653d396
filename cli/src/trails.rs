//! Saves one model's counterexamples, its certificate and what the EDA learned of it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use gimlet_kernel::{Counterexample, Diagnostic, Outcome, Report, Trail};

use crate::args::{CheckArgs, Language};
use crate::outputs::{Kind, Outputs, Place};
use crate::proving::certificate_file;

/// The places where the check of a model is to save its files.
pub struct Trails {
    first: Option<Place>,
    /// For each property, if there is a folder for them.
    each: Vec<Place>,
    learned: Option<Place>,
    certificate: Option<Place>,
    is_fts: bool,
}

impl Trails {
    /// `label` is for one model among several, whose files must differ from the others' in name.
    pub fn prepare(
        args: &CheckArgs,
        label: Option<&OsStr>,
        properties: &[String],
        outputs: &mut Outputs,
    ) -> Result<Self, Diagnostic> {
        let mut reserve = |path: &Option<PathBuf>, kind| {
            path.as_deref().map(|path| outputs.reserve(&labelled(path, label), kind)).transpose()
        };
        let (first, learned) = (reserve(&args.trail, Kind::Trail)?, reserve(&args.eda.eda_save, Kind::Learned)?);
        let certificate = reserve(&args.certificate, Kind::Certificate)?;
        let mut each = Vec::new();
        for (folder, property) in args.trail_dir.iter().cycle().zip(properties) {
            let mut name = OsString::from(label.unwrap_or(stem(&args.model.path)));
            let property = property.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
            name.push(format!(".{property}.trail"));
            each.push(outputs.reserve(&folder.join(name), Kind::Trail)?);
        }
        Ok(Self { first, each, learned, certificate, is_fts: args.model.language() == Language::Fts })
    }

    /// Returns the trails that were written, and adds an error to the report for each file that was not.
    pub fn save(&self, report: &mut Report, outputs: &mut Outputs) -> Vec<PathBuf> {
        let (mut saved, mut problems) = (Vec::new(), Vec::new());
        let mut save = |place: Result<&Place, &Diagnostic>, trail: &Trail| match place
            .map_err(Clone::clone)
            .and_then(|place| place.save(&trail.to_bytes()).map(|()| &place.path))
        {
            Ok(path) => saved.push(path.clone()),
            Err(error) => problems.push(error),
        };
        if let Some((place, trail)) = self.first.as_ref().zip(report.results.iter().flat_map(trails_of).next()) {
            save(Ok(place), trail);
        }
        for (place, outcome) in self.each.iter().zip(&report.results) {
            for (number, trail) in (1..).zip(trails_of(outcome)) {
                let further = (number > 1)
                    .then(|| outputs.reserve(&place.path.with_extension(format!("{number}.trail")), Kind::Trail));
                save(further.as_ref().map_or(Ok(place), Result::as_ref), trail);
            }
        }
        let learners = report.results.iter().filter(|outcome| outcome.learned.is_some());
        let learned =
            learners.min_by_key(|outcome| outcome.counterexample.is_none()).and_then(|it| it.learned.as_ref());
        if let Some((place, learned)) = self.learned.as_ref().zip(learned) {
            problems.extend(place.save(&learned.to_bytes()).err());
        }
        if let Some(place) = &self.certificate {
            problems.extend(self.save_certificate(report, place));
        }
        report.diagnostics.extend(problems);
        saved
    }

    fn save_certificate(&self, report: &Report, place: &Place) -> Vec<Diagnostic> {
        let (text, missing) = certificate_file(report, &place.path, self.is_fts);
        let warning = |message: String| Diagnostic::warning(place.path.to_string_lossy(), message);
        let help = "only a symbolic proof of safety, an invariant or `[] p` has one, and some fit only a .smt2 file";
        let mut problems = Vec::from_iter(
            missing.iter().map(|name| warning(format!("`{name}` holds, but has no certificate")).with_help(help)),
        );
        match text {
            Some(text) => problems.extend(place.save(text.as_bytes()).err()),
            None if missing.is_empty() => {
                problems.push(warning("nothing was proved, so no certificate was saved".into()))
            }
            None => {}
        }
        problems
    }
}

fn trails_of(outcome: &Outcome) -> impl Iterator<Item = &Trail> {
    let found = outcome.counterexample.iter().chain(&outcome.others).map(Counterexample::trail);
    found.chain(outcome.outline.iter().map(|outline| &outline.trail))
}

fn stem(model: &Path) -> &OsStr {
    model.file_stem().filter(|_| model != Path::new("-")).unwrap_or("stdin".as_ref())
}

/// `out/proof.smt2` becomes `out/proof.LABEL.smt2`. What names no file stays, to be refused.
fn labelled(path: &Path, label: Option<&OsStr>) -> PathBuf {
    let is_file = path != Path::new("-") && !path.to_string_lossy().ends_with(std::path::is_separator);
    match (label, path.file_stem()) {
        (Some(label), Some(stem)) if is_file && (path.is_file() || !path.exists()) => {
            let parts = Vec::from_iter([stem, label].into_iter().chain(path.extension()));
            path.with_file_name(parts.join(OsStr::new(".")))
        }
        _ => path.into(),
    }
}

/// A name for each model's files, unlike the others even where case is ignored. It is the stem, or where stems are
/// equal the path from where the paths part: `old-lock-pml`, `new-lock-pml`.
pub fn labels(models: &[&Path]) -> Vec<OsString> {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let mut namesakes: HashMap<String, Vec<&Path>> = HashMap::new();
    models.iter().for_each(|&model| namesakes.entry(folded(stem(model))).or_default().push(model));
    let mut used: HashMap<String, u32> = HashMap::new();
    let label = |&model: &&Path| {
        let namesakes = &namesakes[&folded(stem(model))];
        let mut label = OsString::from(stem(model));
        if namesakes.len() > 1 {
            let shared = model.ancestors().skip(1).find(|folder| namesakes.iter().all(|it| it.starts_with(folder)));
            let own = shared.and_then(|folder| model.strip_prefix(folder).ok()).unwrap_or(model);
            let parts = own.components().filter(|part| matches!(part, Component::Normal(_)));
            let parts = Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy().replace('.', "-")));
            label = parts.join("-").into();
        }
        while let count @ 2.. = *used.entry(folded(&label)).and_modify(|count| *count += 1).or_insert(1) {
            label.push(format!("-{count}"));
        }
        label
    };
    models.iter().map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_differ_however_alike_the_paths_are() {
        let models = ["x/a/m.pml", "x/b/m.pml", "x/a/M.fts", "x/a-m.pml", "a-m-pml.fts", "n.pml", "../n.pml", "-"];
        let expected = ["a-m-pml", "b-m-pml", "a-M-fts", "a-m", "a-m-pml-2", "n-pml", "n-pml-2", "stdin"];
        assert_eq!(labels(&models.map(Path::new)), expected);
    }
}
