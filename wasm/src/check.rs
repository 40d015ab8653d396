//! A running check, and its results.

use gimlet_kernel::{self as kernel, Diagnostic, Reason};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::budget::Budget;
use crate::counterexample::Counterexample;
use crate::field::Field;
use crate::js;

const DEFAULT_MEMORY: u64 = 256 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ignorable {
    Deadlock,
    Assertion,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reduce {
    Auto,
    None,
}

/// The options, and the bytes of the budget.
fn read_options(given: &JsValue) -> Result<(kernel::Options, u64), JsValue> {
    let (mut options, mut memory) = (kernel::Options::default(), DEFAULT_MEMORY);
    for field in &Field::of_argument("options", given)? {
        match field.name.as_str() {
            "properties" => options.properties = field.texts()?,
            "fair" => options.fair = field.flag()?,
            "ignore" => {
                for item in &field.items()? {
                    match item.variant()? {
                        Ignorable::Deadlock => options.ignore_deadlocks = true,
                        Ignorable::Assertion => options.ignore_assertions = true,
                    }
                }
            }
            "engine" => options.engine = field.variant()?,
            "reduce" => options.reduce = matches!(field.variant()?, Reduce::Auto),
            "memory" => memory = field.whole(0, u64::MAX)?,
            "depth" => options.depth = Some(field.whole(0, u32::MAX.into())? as u32),
            "seed" => options.seed = field.whole(0, u64::MAX)?,
            "max_errors" => options.max_errors = field.whole(1, u32::MAX.into())? as usize,
            "shorten" => options.shorten = field.flag()?,
            "predicates" => options.predicates = Some(field.variant()?),
            "refine" => options.refine = Some(field.variant()?),
            "certify" => options.certify = field.flag()?,
            "abstractions" => options.abstractions = field.flag()?,
            _ => {
                return Err(field.unknown(
                    "properties, fair, ignore, engine, reduce, memory, depth, seed, max_errors, shorten, predicates, \
                     refine, certify and abstractions",
                ));
            }
        }
    }
    Ok((options, memory))
}

/// A running check. `finish` and `stop` end it, and free it.
#[wasm_bindgen]
pub struct Check(kernel::Check<Budget>, kernel::Model);

impl Check {
    pub fn new(model: &kernel::Model, options: &JsValue) -> Result<Self, JsValue> {
        let (options, bytes) = read_options(options)?;
        let refusal =
            || Diagnostic::error("", format!("cannot have {bytes} bytes of memory here; ask for less")).into();
        let budget = isize::try_from(bytes).map_err(|_| js::error(refusal()))?.unsigned_abs();
        let check = kernel::Check::reserving(model, &options, budget, |len| Budget::reserve(len).ok_or_else(refusal));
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
    pub fn verdicts(&mut self) -> JsValue {
        let mut aside = vec![(None, Vec::new()); self.0.results.len()];
        let mut swap = |report: &mut kernel::Report| {
            for (outcome, (first, others)) in report.results.iter_mut().zip(&mut aside) {
                std::mem::swap(&mut outcome.counterexample, first);
                std::mem::swap(&mut outcome.others, others);
            }
        };
        swap(&mut self.0);
        let verdicts = self.report();
        swap(&mut self.0);
        verdicts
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
