//! A running check, and its results.

use std::num::NonZeroUsize;

use gimlet_kernel::{self as kernel, Diagnostic, Engine, Predicates, Reason, Refinement};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::budget::Budget;
use crate::counterexample::Counterexample;
use crate::js;

const DEFAULT_MEMORY: u64 = 256 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    properties: Vec<String>,
    fair: bool,
    ignore: Vec<Ignorable>,
    engine: Engine,
    reduce: Reduce,
    memory: Option<u64>,
    depth: Option<u32>,
    seed: u64,
    max_errors: Option<NonZeroUsize>,
    shorten: Option<bool>,
    predicates: Option<Predicates>,
    refine: Option<Refinement>,
    certify: bool,
    abstractions: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ignorable {
    Deadlock,
    Assertion,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reduce {
    #[default]
    Auto,
    None,
}

impl From<Options> for kernel::Options {
    fn from(given: Options) -> Self {
        let mut options = Self::default();
        options.properties = given.properties;
        options.fair = given.fair;
        options.ignore_deadlocks = given.ignore.contains(&Ignorable::Deadlock);
        options.ignore_assertions = given.ignore.contains(&Ignorable::Assertion);
        options.engine = given.engine;
        options.reduce = given.reduce == Reduce::Auto;
        options.depth = given.depth;
        options.seed = given.seed;
        options.max_errors = given.max_errors.map_or(options.max_errors, NonZeroUsize::get);
        options.shorten = given.shorten.unwrap_or(options.shorten);
        options.predicates = given.predicates;
        options.refine = given.refine;
        options.certify = given.certify;
        options.abstractions = given.abstractions;
        options
    }
}

/// A running check. `finish` and `stop` end it, and free it.
#[wasm_bindgen]
pub struct Check(kernel::Check<Budget>, kernel::Model);

impl Check {
    pub fn new(model: &kernel::Model, options: Options) -> Result<Self, JsValue> {
        let bytes = options.memory.unwrap_or(DEFAULT_MEMORY);
        let refusal =
            || Diagnostic::error("", format!("cannot have {bytes} bytes of memory here; ask for less")).into();
        let budget = isize::try_from(bytes).map_err(|_| js::error(refusal()))?.unsigned_abs();
        let check =
            kernel::Check::reserving(model, &options.into(), budget, |len| Budget::reserve(len).ok_or_else(refusal));
        Ok(Self(check.map_err(js::error)?, model.clone()))
    }
}

#[wasm_bindgen]
impl Check {
    /// The names of the properties, in the order of the results.
    pub fn properties(&self) -> Vec<String> {
        self.0.properties().map(String::from).collect()
    }

    /// Works for about `fuel` transitions. Returns `null` once all is done.
    #[wasm_bindgen(unchecked_return_type = "Progress | null")]
    pub fn run(&mut self, fuel: f64) -> Result<JsValue, JsValue> {
        Ok(js::write(&self.0.run(js::whole("fuel", fuel)?)))
    }

    /// Runs to the end.
    pub fn finish(self) -> Results {
        Results(self.0.finish(), self.1)
    }

    /// Ends now: what is undecided is inconclusive, and a counterexample is the best so far.
    pub fn stop(
        self,
        #[wasm_bindgen(unchecked_optional_param_type = "\"interrupted\" | \"time\"")] reason: Option<String>,
    ) -> Results {
        Results(self.0.stop(if reason.as_deref() == Some("time") { Reason::Time } else { Reason::Interrupted }), self.1)
    }
}

/// What a check found.
#[wasm_bindgen]
pub struct Results(kernel::Report, kernel::Model);

#[wasm_bindgen]
impl Results {
    /// What `gimlet check --json` prints, but for `seconds`.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn report(&self) -> JsValue {
        js::write(&self.0)
    }

    /// The report without its counterexamples, which may have millions of steps.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn verdicts(&self) -> JsValue {
        let mut report = self.0.clone();
        for outcome in &mut report.results {
            (outcome.counterexample, outcome.others) = (None, Vec::new());
        }
        js::write(&report)
    }

    /// The counterexample of the result with this index; or with `other`, that one of its `others`.
    pub fn counterexample(&self, result: usize, other: Option<usize>) -> Option<Counterexample> {
        let outcome = self.0.results.get(result)?;
        let found = other.map_or(outcome.counterexample.as_ref(), |other| outcome.others.get(other))?;
        Some(Counterexample(found.clone(), self.1.clone()))
    }

    /// The certificate of the result with this index: as one FTS expression, which Promela never has, or as an SMT-LIB
    /// script in which every `check-sat` must answer `unsat`.
    pub fn certificate(
        &self,
        result: usize,
        #[wasm_bindgen(unchecked_param_type = "\"fts\" | \"smtlib\"")] format: &str,
    ) -> Result<Option<String>, JsValue> {
        let certificate = self.0.results.get(result).and_then(|outcome| outcome.certificate.as_ref());
        match format {
            "fts" => Ok(certificate.and_then(|it| it.fts()).map(String::from)),
            "smtlib" => Ok(certificate.map(|it| it.smtlib().into())),
            _ => Err(js::refusal(format!("there is no format `{format}`; expected `fts` or `smtlib`"))),
        }
    }
}
