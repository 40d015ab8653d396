//! The parser. As in Spin, a name must be declared before it is used, so one pass both parses and lowers.
//! Only processes may be named early; [`link`] settles those references at the end.

mod channels;
mod compound;
mod cursor;
mod declarations;
mod expressions;
mod formulas;
mod habits;
mod inlines;
mod link;
mod loops;
mod names;
mod operands;
mod pool;
mod print;
mod statements;
mod units;
mod variables;

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;

use super::control::{Body, LabelId, Labels, ScopeId};
use super::limits::{MODEL_PARTS, STATEMENT_TEXT, STATEMENTS};
use super::problem::{Fallible, Findings};
use super::token::{Symbol, Token, Transcript};
use crate::lang::Source;
use crate::model::ir::{Cell, Effect, Enumeration, ExprId, Model, Origin, Role, Statement, StatementId, TemplateId};

struct Parser<'a> {
    transcript: &'a Transcript,
    findings: &'a mut Findings,
    /// Each file's tokens and then each open inline's, every run closed by a `Kind::End`.
    tokens: Vec<Token>,
    position: usize,
    /// Whether the last token needs no separator after it.
    separated: bool,
    /// 0 where a newline can end a statement: in a body, outside all parentheses.
    enclosed: usize,
    depth: usize,
    model: Model,
    parts: usize,
    pool: pool::Pool,
    names: names::Names,
    records: Vec<variables::Record>,
    /// The index of each named `mtype`. The plain one is 0.
    enumerations: HashMap<Symbol, u32>,
    /// What exists in the initial state.
    initial_size: variables::Size,
    /// The proposition of each expression that formulas use.
    propositions: HashMap<ExprId, u32>,
    inlining: inlines::Inlining,
    links: link::Links,
    units: units::Units,
    process: Process,
    bodies: Vec<Body>,
}

/// What is known of the body being parsed.
#[derive(Default)]
struct Process {
    /// `None` outside all bodies.
    template: Option<TemplateId>,
    labels: Labels,
    scope: ScopeId,
    size: variables::Size,
    /// Whether a statement has begun, so that a declaration is a step.
    started: bool,
    /// Where `break` leads.
    exit: Option<LabelId>,
    in_d_step: bool,
    /// Whether the expression being parsed may hold a `run`.
    may_run: bool,
    /// The `run` that was met in the present statement.
    spawn: Option<(Token, Effect)>,
    /// The hidden counter of the loops over channels in each scope.
    counters: HashMap<ScopeId, Cell>,
}

/// Parses the tokens of the source's main file, claim files and formulas, which come in that order.
pub(super) fn model(
    tokens: Vec<Token>,
    source: &Source,
    transcript: &Transcript,
    findings: &mut Findings,
) -> Fallible<Model> {
    let enumerations = alloc::vec![Enumeration::default()];
    let mut parser = Parser {
        transcript,
        findings,
        tokens,
        position: 0,
        separated: false,
        enclosed: 1,
        depth: 0,
        model: Model { files: transcript.sources.names(), enumerations, ..Model::default() },
        parts: 0,
        pool: Default::default(),
        names: Default::default(),
        records: Vec::new(),
        enumerations: HashMap::new(),
        initial_size: Default::default(),
        propositions: HashMap::new(),
        inlining: Default::default(),
        links: Default::default(),
        units: Default::default(),
        process: Process::default(),
        bodies: Vec::new(),
    };
    parser.program(1 + source.claims.len(), source.formulas.len())?;
    parser.link()
}

impl Parser<'_> {
    fn origin(&self, token: Token) -> Origin {
        self.transcript.sources.origin(token.anchor)
    }

    fn role(&self) -> Option<Role> {
        Some(self.model.templates[self.process.template?.index()].role)
    }

    fn charge(&mut self, parts: usize, at: Token) -> Fallible<()> {
        MODEL_PARTS.charge(&mut self.parts, parts, at)
    }

    /// The text from the token at `start` to the last one taken.
    fn quote(&self, start: usize) -> String {
        self.transcript.quote(&self.tokens[start..self.position], STATEMENT_TEXT)
    }

    fn add_statement(&mut self, at: Token, text: String, written: bool) -> Fallible<StatementId> {
        STATEMENTS.check(self.model.statements.len() + 1, at)?;
        let statement = Statement { origin: self.origin(at), text, template: self.process.template, written };
        self.model.statements.push(statement);
        Ok(StatementId(self.model.statements.len() as u32 - 1))
    }

    /// Adds the statement that runs from the token at `start` to the last one taken.
    fn statement_from(&mut self, start: usize, written: bool) -> Fallible<StatementId> {
        self.add_statement(self.tokens[start], self.quote(start), written)
    }
}
