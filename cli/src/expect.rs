//! `--expect`: the properties that are meant to be violated.

use std::path::{Path, PathBuf};

use gimlet_kernel::Verdict;
use serde::Serialize;

use crate::exit::{Failure, Status};
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    Holds,
    Violated,
}

impl Expected {
    /// What a verdict comes to. A property is meant to hold unless something else is expected.
    pub fn judge(expected: Option<Self>, verdict: Verdict) -> Status {
        match (expected == Some(Self::Violated), verdict) {
            (_, Verdict::Inconclusive(_)) => Status::Inconclusive,
            (false, Verdict::Holds) | (true, Verdict::Violated(_)) => Status::Success,
            _ => Status::Violated,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expectation {
    text: String,
    model: Option<PathBuf>,
    property: String,
    verdict: Expected,
}

/// A model, and the names of its results unless it could not be read.
pub type Checked<'a> = (&'a Path, Option<&'a [String]>);

impl Expectation {
    /// Read from the right, since a path may hold `:` and `=`. The only name with a colon is `ltl:NAME`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const FORM: &str = "expected PROPERTY=violated or PROPERTY=holds, with MODEL: in front for one model alone";
        let (name, verdict) = match text.rsplit_once('=') {
            Some((name, "violated")) => (name, Expected::Violated),
            Some((name, "holds")) => (name, Expected::Holds),
            _ => return Err(FORM),
        };
        let (model, property) = match name.rsplit_once(':') {
            Some((before, last)) if before == "ltl" || before.ends_with(":ltl") => {
                (before.strip_suffix(":ltl"), &name[name.len() - last.len() - "ltl:".len()..])
            }
            Some((model, property)) => (Some(model), property),
            None => (None, name),
        };
        if property.is_empty() || model == Some("") {
            return Err(FORM);
        }
        Ok(Self { text: text.into(), model: model.map(PathBuf::from), property: property.into(), verdict })
    }

    fn refusal(&self, why: &str, help: String) -> Failure {
        Failure::new(format!("`--expect {}` {why}", self.text), help)
    }

    fn no_such_property(&self, models: &[Checked]) -> Failure {
        let mut names = Vec::from_iter(models.iter().flat_map(|model| model.1.unwrap_or_default()).cloned());
        names.sort();
        names.dedup();
        let help = match models.iter().any(|model| model.0.ends_with(&self.property)) {
            true => format!("name one of the model's properties too, as in `{}:safety=violated`", self.property),
            false => format!("the properties are {}", names.join(", ")),
        };
        self.refusal("matches no property that is checked", help)
    }
}

/// What is expected of each property of each model. An expectation for one model outranks one for all.
pub fn resolve(expectations: &[Expectation], models: &[Checked]) -> Result<Vec<Vec<Option<Expected>>>, Failure> {
    let mut found: Vec<Vec<Option<&Expectation>>> =
        models.iter().map(|model| vec![None; model.1.unwrap_or_default().len()]).collect();
    let (general, particular): (Vec<_>, Vec<_>) = expectations.iter().partition(|it| it.model.is_none());
    let identities =
        Vec::from_iter(models.iter().take_while(|_| !particular.is_empty()).map(|it| files::identity(it.0)));
    for expectation in general.into_iter().chain(particular) {
        let meant = match &expectation.model {
            None => 0..models.len(),
            Some(path) => {
                let identity = files::identity(path);
                let index = identities.iter().position(|known| *known == identity).ok_or_else(|| {
                    let help = match models.iter().find(|model| model.0.ends_with(path)) {
                        Some(model) => format!("did you mean `{}`?", model.0.display()),
                        None => "write the model's path as it is among the arguments".into(),
                    };
                    expectation.refusal("names a model that is not checked", help)
                })?;
                index..index + 1
            }
        };
        // A model that cannot be read may have the property, and is an error already.
        let mut is_used = models[meant.clone()].iter().any(|model| model.1.is_none());
        for model in meant.clone() {
            let names = models[model].1.unwrap_or_default();
            let Some(index) = names.iter().position(|name| *name == expectation.property) else { continue };
            if let Some(earlier) = found[model][index].replace(expectation)
                && earlier.model.is_some() == expectation.model.is_some()
                && earlier.verdict != expectation.verdict
            {
                return Err(expectation.refusal(&format!("contradicts `{}`", earlier.text), "leave one out".into()));
            }
            is_used = true;
        }
        if !is_used {
            return Err(expectation.no_such_property(&models[meant]));
        }
    }
    Ok(found.into_iter().map(|model| model.into_iter().map(|it| Some(it?.verdict)).collect()).collect())
}
