//! The options of the prover, and the file that its certificates go in.

use std::path::Path;

use clap::{Args, ValueEnum};
use gimlet_kernel::{Options, Predicates, Refinement, Report, Verdict};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Abstraction")]
pub struct AbstractionArgs {
    /// Run the plain abstraction loop, starting from the model's Predicate and Abstract items alone, or from its
    /// comparisons too [default: auto]
    #[arg(long, value_name = "WHICH")]
    pub predicates: Option<PredicatesName>,
    /// Run the plain abstraction loop, and take new predicates from nowhere, from weakest preconditions or from
    /// interpolants [default: interpolate]
    #[arg(long, value_name = "HOW")]
    pub refine: Option<RefinementName>,
    /// Offer this formula as a predicate of an FTS model. Repeatable
    #[arg(long = "predicate", value_name = "FORMULA")]
    pub offered: Vec<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PredicatesName {
    Given,
    Auto,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum RefinementName {
    None,
    Wp,
    Interpolate,
}

impl AbstractionArgs {
    pub fn asks_for_loop(&self) -> bool {
        self.predicates.is_some() || self.refine.is_some()
    }

    pub fn apply(&self, options: &mut Options) {
        options.predicates = self.predicates.map(|name| match name {
            PredicatesName::Given => Predicates::Given,
            PredicatesName::Auto => Predicates::Auto,
        });
        options.refine = self.refine.map(|name| match name {
            RefinementName::None => Refinement::None,
            RefinementName::Wp => Refinement::Wp,
            RefinementName::Interpolate => Refinement::Interpolate,
        });
    }
}

/// What to save of a report's proofs, and the properties that hold but are not in it.
///
/// Inductive invariants can be conjoined, so one expression serves several properties.
pub fn certificate_file<'a>(report: &'a Report, path: &Path, is_fts: bool) -> (Option<String>, Vec<&'a str>) {
    let is_smtlib = !is_fts || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("smt2"));
    let (mut parts, mut missing) = (Vec::new(), Vec::new());
    for outcome in report.results.iter().filter(|outcome| outcome.verdict == Verdict::Holds) {
        match outcome.certificate.as_ref().and_then(|it| if is_smtlib { Some(it.smtlib()) } else { it.fts() }) {
            Some(text) => parts.push(text.trim_end()),
            None => missing.push(outcome.property.as_str()),
        }
    }
    if parts.iter().any(|&part| part != "true") {
        parts.retain(|&part| part != "true");
    }
    parts.dedup();
    ((!parts.is_empty()).then(|| parts.join(if is_smtlib { "\n(reset)\n" } else { " /\\\n" }) + "\n"), missing)
}
