//! A compiled model.

use alloc::{format, string::String, sync::Arc, vec, vec::Vec};
use core::fmt;

use super::trail::Inputs;
use super::{Counterexample, Trail, TrailError, relational, replay};
use crate::lang::{
    self, Diagnostic, Includes, Language, Position, Severity, Source, SourceMap, aldebaran, fts, promela,
};
use crate::model::compile::{Bytecode, MAX_INSTRUCTIONS, TooMuchCode, compile};
use crate::model::ir::{self, Origin};
use crate::model::machine::Machine;
use crate::model::rules::compile::{self as rules, RuleCode};

const MAX_HIDDEN_WARNINGS: usize = 100;

/// A model that is ready to check, replay or simulate. Cloning it is cheap.
#[derive(Clone)]
pub struct Model(pub(super) Arc<Compiled>);

pub(super) struct Compiled {
    pub name: String,
    pub ir: ir::Model,
    pub bytecode: Bytecode,
    /// For a model whose behaviour is a relation.
    pub rules: Option<Arc<RuleCode>>,
    pub fingerprint: u64,
    pub inputs: Inputs,
    sources: SourceMap,
    warnings: Vec<Diagnostic>,
}

/// What is wrong with a model, or with the options for checking it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileError {
    /// At least one error, and perhaps warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl From<Diagnostic> for CompileError {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error] }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.diagnostics.iter().map(|diagnostic| format!("{diagnostic}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl core::error::Error for CompileError {}

impl Model {
    /// Reads a model.
    ///
    /// # Errors
    /// If the text is not a valid model, or passes a stated limit.
    pub fn compile(source: &Source, includes: &mut dyn Includes) -> Result<Self, CompileError> {
        let compiled = match source.language {
            Language::Promela => promela::compile(source, includes),
            Language::Aldebaran => aldebaran::compile(source),
            Language::Fts => fts::compile(source),
        };
        let lang::Compiled { model: ir, mut warnings, sources, fingerprint } =
            compiled.map_err(|diagnostics| CompileError { diagnostics })?;
        let name = source.main.name.clone();
        let bytecode = compile(&ir).map_err(|TooMuchCode| {
            Diagnostic::error(&name, format!("the model needs too many instructions: the limit is {MAX_INSTRUCTIONS}"))
        })?;
        let rules = ir.relation.as_deref().map(rules::compile).transpose().map_err(|_| {
            let limit = rules::MAX_INSTRUCTIONS;
            Diagnostic::error(&name, format!("the model is too large to compile: the limit is {limit} instructions"))
        })?;
        let rules = rules.map(Arc::new);
        let mut stored: Vec<&ir::Variable> =
            bytecode.stored_transients.iter().map(|id| &ir.variables[id.index()]).collect();
        // The fields of a record are one declaration.
        stored.dedup_by_key(|variable| variable.origin);
        for variable in stored.into_iter().take(MAX_HIDDEN_WARNINGS) {
            let name = variable.name.replace("[]", "");
            let message = format!("`{name}` is hidden, but a later step may read it, so it is stored like any other");
            warnings.push(Diagnostic::new(Severity::Warning, sources.position(variable.origin), message));
        }
        Ok(Self(Arc::new(Compiled {
            name,
            ir,
            bytecode,
            rules,
            fingerprint,
            inputs: Inputs::of(source),
            sources,
            warnings,
        })))
    }

    /// A hash of the model as it was read, with its defines and includes. Comments and layout do not alter it.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The warnings about the source. A [`Report`](super::Report) repeats them.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Executes a trail and confirms its violation: for a lasso, that the cycle closes, breaks the property, and is
    /// fair if the check was.
    ///
    /// # Errors
    /// If the trail belongs to another model, or does not show what it says.
    pub fn replay(&self, trail: &Trail) -> Result<Counterexample, TrailError> {
        if self.0.rules.is_some() {
            relational::replay(self, trail.clone())
        } else {
            replay::replay(self, trail.clone())
        }
    }

    pub(super) fn ir(&self) -> &ir::Model {
        &self.0.ir
    }

    pub(super) fn machine(&self) -> Machine<'_> {
        Machine { guide: self.0.bytecode.guide(), ..Machine::new(self.0.bytecode.program()) }
    }

    pub(super) fn position(&self, origin: Origin) -> Position {
        self.0.sources.position(origin)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.0.name).finish()
    }
}
