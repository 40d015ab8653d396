//! The front end for fair transition systems.
//!
//! One pass reads a declaration at a time. [`syntax`] resolves the names of an expression and makes it a tree, which
//! [`evaluate`] checks and turns into terms, once for each value of the names that are bound around it.

mod arithmetic;
mod cursor;
mod declarations;
mod evaluate;
mod lexer;
mod limits;
mod places;
mod specifications;
mod syntax;
mod temporal;
#[cfg(test)]
mod tests;
mod transitions;
mod types;

use alloc::{boxed::Box, format, string::String, sync::Arc, vec, vec::Vec};

use hashbrown::HashMap;

use self::declarations::Meaning;
use self::evaluate::Value;
use self::lexer::{Text, Token};
use super::{Compiled, Diagnostic, Source, SourceMap};
use crate::logic::{Term, Terms};
use crate::memory::{Budget, GiveUp};
use crate::model::ir;
use crate::model::relation::Relation;
use crate::model::relation::notes::{Hazard, Notes};

/// A position in [`Reader::tokens`].
type At = usize;

enum Problem {
    Stated(Box<Diagnostic>),
    /// A term could not be made. [`Reader::working_at`] says where.
    Refused(GiveUp),
}

impl From<GiveUp> for Problem {
    fn from(why: GiveUp) -> Self {
        Self::Refused(why)
    }
}

type Fallible<T> = Result<T, Problem>;

struct Reader<'a> {
    sources: &'a SourceMap,
    /// Those of all texts, each ended by its own end token.
    tokens: &'a [Token<'a>],
    position: At,
    depth: usize,
    /// The place of each `-D NAME`, which its value follows.
    defines: Vec<At>,
    names: HashMap<&'a str, usize>,
    /// In the order of declaration, each with the place of its name.
    meanings: Vec<(At, Meaning)>,
    /// The bound names in scope while parsing, outermost first, and their values while evaluating.
    binders: Vec<At>,
    bound: Vec<Value>,
    /// The next value of each `modvar` variable, by its index in `meanings`; `None` where nothing may be primed.
    primed: Option<HashMap<usize, Value>>,
    /// What must be true for evaluation to get this far. The first `conjoined` each include those before them.
    path: Vec<Term>,
    conjoined: usize,
    hazards: Vec<Hazard>,
    working_at: At,
    budget: Budget,
    initial: Vec<Term>,
    propositions: HashMap<Term, u32>,
    /// The relation's, as a set.
    hints: HashMap<Term, u32>,
    property_names: HashMap<&'a str, At>,
    relation: Relation,
    notes: Notes,
    model: ir::Model,
    warnings: Vec<Diagnostic>,
}

/// Stops at the first error, as those after it are mostly its echoes.
pub(crate) fn compile(source: &Source) -> Result<Compiled, Vec<Diagnostic>> {
    let name = source.main.name.as_str();
    let mut inputs = vec![(Text::Model, name, source.main.text.as_str())];
    inputs.extend(source.defines.iter().map(|text| (Text::Define, "<command line>", text.as_str())));
    inputs.extend(source.claims.iter().map(|file| (Text::Specifications, file.name.as_str(), file.text.as_str())));
    inputs.extend(source.formulas.iter().map(|text| (Text::Formula, "<formula>", text.as_str())));
    inputs.extend(source.predicates.iter().map(|text| (Text::Predicate, "<predicate>", text.as_str())));
    if inputs.iter().map(|input| input.2.len()).sum::<usize>() > limits::SOURCE_BYTES.0 {
        return Err(vec![Diagnostic::error(name, limits::SOURCE_BYTES.message())]);
    }
    let mut sources = SourceMap::default();
    let files: Vec<_> = inputs.iter().map(|&(_, name, text)| sources.add(name, text)).collect();
    let (mut tokens, mut texts) = (Vec::new(), Vec::new());
    for (&(kind, ..), &(file, offset)) in inputs.iter().zip(&files) {
        texts.push((kind, tokens.len()));
        lexer::split(&sources, file, offset, &mut tokens).map_err(|error| vec![*error])?;
    }
    let hints_start = texts.iter().find(|text| text.0 == Text::Predicate).map_or(tokens.len(), |text| text.1);
    let fingerprint = lexer::fingerprint(&tokens[..hints_start]);

    let mut reader = Reader::new(&sources, &tokens).map_err(|why| vec![Diagnostic::error(name, format!("{why}"))])?;
    if let Err(problem) = reader.read(&texts) {
        return Err(vec![reader.diagnose(problem)]);
    }
    let (model, warnings) = reader.finish();
    Ok(Compiled { model, warnings, sources, fingerprint })
}

impl<'a> Reader<'a> {
    fn new(sources: &'a SourceMap, tokens: &'a [Token<'a>]) -> Result<Self, GiveUp> {
        let budget = Budget::new(limits::TERM_BYTES.0);
        let relation = Relation {
            terms: Terms::new(&budget)?,
            variables: Vec::new(),
            enumerations: Vec::new(),
            functions: Vec::new(),
            initial: Term::TRUE,
            rules: Vec::new(),
            propositions: Vec::new(),
            observable: Term::TRUE,
            deadlock: Term::FALSE,
            hints: Vec::new(),
        };
        Ok(Self {
            sources,
            tokens,
            position: 0,
            depth: 0,
            defines: Vec::new(),
            names: HashMap::new(),
            meanings: Vec::new(),
            binders: Vec::new(),
            bound: Vec::new(),
            primed: None,
            path: Vec::new(),
            conjoined: 0,
            hazards: Vec::new(),
            working_at: 0,
            budget,
            initial: Vec::new(),
            propositions: HashMap::new(),
            hints: HashMap::new(),
            property_names: HashMap::new(),
            relation,
            notes: Notes::default(),
            model: ir::Model::default(),
            warnings: Vec::new(),
        })
    }

    fn finish(self) -> (ir::Model, Vec<Diagnostic>) {
        let (files, relation) = (self.sources.names(), Some(Arc::new(self.relation)));
        (ir::Model { files, relation, notes: self.notes, ..self.model }, self.warnings)
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.relation.terms
    }

    fn read(&mut self, texts: &[(Text, At)]) -> Fallible<()> {
        self.defines = texts.iter().filter(|text| text.0 == Text::Define).map(|text| text.1).collect();
        self.predefine()?;
        for &(kind, start) in texts {
            self.position = start;
            match kind {
                Text::Define => continue,
                Text::Model => self.system()?,
                Text::Specifications => self.specifications()?,
                Text::Formula => self.unnamed_property()?,
                Text::Predicate => self.predicate()?,
            }
            self.expect_end()?;
        }
        Ok(())
    }

    fn system(&mut self) -> Fallible<()> {
        if !(self.eat("transition") && self.eat("system")) {
            return Err(self.expected("`Transition System`").help("a model starts with these two words"));
        }
        self.eat(lexer::NAME);
        self.declarations()?;
        if self.eat("initially") {
            self.initial_condition()?;
        }
        self.relation.initial = self.relation.terms.all(&self.initial)?;
        self.transitions()?;
        self.specifications()
    }

    fn statement(&mut self, at: At, text: String, written: bool) -> ir::StatementId {
        self.model.statements.push(ir::Statement { origin: self.origin(at), text, template: None, written });
        ir::StatementId(self.model.statements.len() as u32 - 1)
    }
}
