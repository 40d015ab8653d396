//! What a run of `gimlet check` has found, and the JSON that says so.

use gimlet_kernel::{Diagnostic, Outcome, Report};
use serde::Serialize;

use crate::exit::Status;
use crate::expect::Expected;

/// Of all the models, in the order of the arguments.
#[derive(Default)]
pub struct Findings {
    pub models: Vec<ModelFindings>,
    /// What concerns no one model.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether several were named, even if they are one file.
    pub are_several: bool,
}

pub struct ModelFindings {
    pub name: String,
    /// It has no results until the model is checked.
    pub report: Report,
    /// For each property.
    pub expected: Vec<Option<Expected>>,
    /// Whether its results and errors have been printed as text.
    pub is_shown: bool,
}

impl ModelFindings {
    pub fn results(&self) -> impl Iterator<Item = (&Outcome, Option<Expected>)> {
        self.report.results.iter().zip(self.expected.iter().copied())
    }

    pub fn status(&self) -> Status {
        let verdicts = self.results().map(|(outcome, expected)| Expected::judge(expected, outcome.verdict));
        let unchecked = self.report.results.is_empty().then_some(Status::Failed);
        Status::worst(verdicts.chain(unchecked).chain([Status::of(&self.report.diagnostics)]))
    }
}

impl Findings {
    pub fn status(&self) -> Status {
        Status::worst(self.models.iter().map(ModelFindings::status).chain([Status::of(&self.diagnostics)]))
    }

    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<'a> {
            schema: u32,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            models: Vec<Summary<'a>>,
            results: Vec<Of<'a, Outcome>>,
            diagnostics: Vec<Of<'a, Diagnostic>>,
        }
        #[derive(Serialize)]
        struct Summary<'a> {
            model: &'a str,
            status: u8,
        }
        #[derive(Serialize)]
        struct Of<'a, T> {
            #[serde(skip_serializing_if = "Option::is_none")]
            model: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            expected: Option<Expected>,
            #[serde(flatten)]
            item: &'a T,
        }

        let mut json = Json { schema: 1, models: Vec::new(), results: Vec::new(), diagnostics: Vec::new() };
        for found in &self.models {
            let model = self.are_several.then_some(found.name.as_str());
            json.models.extend(model.map(|model| Summary { model, status: found.status() as u8 }));
            json.results.extend(found.results().map(|(item, expected)| Of { model, expected, item }));
            json.diagnostics.extend(found.report.diagnostics.iter().map(|item| Of { model, expected: None, item }));
        }
        json.diagnostics.extend(self.diagnostics.iter().map(|item| Of { model: None, expected: None, item }));
        json
    }
}
