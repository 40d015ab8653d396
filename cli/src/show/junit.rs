//! The report that CI servers read: a suite for each model, and a case for each property.
//!
//! Only a verdict that is as expected is a success. A property that was not decided is an error and is not skipped,
//! since servers show a run with skipped cases as green.

use std::path::Path;
use std::time::Duration;

use anstream::adapter::strip_str;
use gimlet_kernel::{Diagnostic, Outcome, Severity, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use super::diagnostic::rendered;
use super::screen::Screen;
use super::summary::against;
use super::text::printable;
use crate::commands::check::{Findings, ModelFindings};
use crate::exit::Status;
use crate::expect::Expected;
use crate::files;

/// Of the report, and of the suite for errors that concern no one model.
const NAME: &str = "gimlet";

/// With `full`, nothing is left out for being long.
pub fn junit(findings: &Findings, full: bool) -> String {
    let mut report = Report::new(NAME);
    report.add_test_suites(findings.models.iter().map(|model| suite(model, full)));
    if let Some(case) = errors(NAME, &findings.diagnostics) {
        let mut suite = TestSuite::new(NAME);
        suite.add_test_case(case);
        report.add_test_suite(suite);
    }
    report.set_time(report.test_suites.iter().filter_map(|suite| suite.time).sum());
    report.to_string().expect("text can be written to memory")
}

pub fn is_junit(path: &Path) -> bool {
    files::start_of(path).is_some_and(|start| start[0] == b'<')
}

fn suite(model: &ModelFindings, full: bool) -> TestSuite {
    let mut suite = TestSuite::new(printable(&model.name));
    suite.add_test_cases(model.results().map(|(outcome, expected)| property(&model.name, outcome, expected, full)));
    suite.add_test_cases(errors(&model.name, &model.report.diagnostics));
    if suite.test_cases.is_empty() {
        let status =
            unsuccessful(NonSuccessKind::Error, "unchecked", "the run ended before it reported on this model", "");
        suite.add_test_case(case(&model.name, "(errors)", status));
    }
    if let Some(warnings) = described(&model.report.diagnostics, Severity::Warning) {
        suite.set_system_err(warnings);
    }
    suite.set_time(suite.test_cases.iter().filter_map(|case| case.time).sum());
    suite
}

fn property(model: &str, outcome: &Outcome, expected: Option<Expected>, full: bool) -> TestCase {
    let text = plain(&Screen::capture(model.into(), |screen| screen.outcome(outcome, expected, full)));
    let (message, remark) = (outcome.message.as_deref().unwrap_or_default(), against(expected, outcome.verdict));
    let is_success = Expected::judge(expected, outcome.verdict) == Status::Success;
    let status = match outcome.verdict {
        _ if is_success => TestCaseStatus::success(),
        Verdict::Holds => unsuccessful(NonSuccessKind::Failure, "holds", &format!("holds{remark}"), &text),
        Verdict::Violated(kind) => unsuccessful(NonSuccessKind::Failure, &word(kind), message, &text),
        Verdict::Inconclusive(reason) => {
            let message = format!("inconclusive ({}){remark}: {message}", word(reason));
            unsuccessful(NonSuccessKind::Error, "inconclusive", &message, &text)
        }
    };
    let mut case = case(model, &outcome.property, status);
    case.set_time(Duration::from_secs_f64(outcome.seconds.unwrap_or_default()));
    if is_success {
        case.set_system_out(text);
    }
    let culprit = outcome.counterexample.as_ref().and_then(|found| found.culprit());
    case.extra.insert("file".into(), printable(culprit.map_or(model, |place| &place.file)).into());
    case.extra.extend(culprit.map(|place| ("line".into(), place.line.to_string().into())));
    case
}

/// Bad input, or a file that could not be saved. No property can have this name.
fn errors(model: &str, diagnostics: &[Diagnostic]) -> Option<TestCase> {
    let first = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)?;
    let (message, text) = (first.to_string(), described(diagnostics, Severity::Error)?);
    Some(case(model, "(errors)", unsuccessful(NonSuccessKind::Error, "input", message.trim_start_matches(": "), &text)))
}

fn case(model: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(model));
    case
}

fn unsuccessful(kind: NonSuccessKind, name: &str, message: &str, text: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(printable(message)).set_description(text);
    status
}

fn described(diagnostics: &[Diagnostic], severity: Severity) -> Option<String> {
    let texts = Vec::from_iter(diagnostics.iter().filter(|it| it.severity == severity).map(|it| rendered(it, None)));
    (!texts.is_empty()).then(|| plain(&texts.join("\n")))
}

/// Without colours, and without the characters that XML forbids.
fn plain(text: &str) -> String {
    strip_str(text).to_string().lines().map(|line| printable(line) + "\n").collect()
}

/// As JSON has it.
fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| Some(value.as_str()?.into())).unwrap_or_default()
}
