//! From the statements of a body to its locations and transitions.
//!
//! State and step counts depend on exactly which jumps, joins and braces are places where a process can be. So the
//! route is Spin's: [`graph`] gives each of them a vertex, and [`locations`] keeps those that transitions lead to.

mod graph;
mod labels;
mod locations;

use alloc::{boxed::Box, vec::Vec};

use super::token::Token;
use crate::model::ir::{Action, Effect, StatementId, TemplateId};
pub(super) use labels::{LabelId, Labels, ScopeId};
pub(super) use locations::Lowering;

/// The parsed body of a process, claim or monitor.
pub(super) struct Body {
    pub template: TemplateId,
    /// The last is the closing brace.
    pub nodes: Vec<Node>,
    pub labels: Labels,
}

/// A statement. No list of nodes within it is empty.
pub(super) struct Node {
    pub at: Token,
    pub labels: Vec<LabelId>,
    pub shape: Shape,
    /// How many `skip`s were dropped just before it. They keep their numbers.
    pub dropped: u32,
}

/// What stood around the main part of an `unless`, which decides how its states are numbered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Braces {
    None,
    Plain,
    /// Those of an `atomic` with a label. They share a number with the block that holds the label.
    Labelled,
}

pub(super) enum Shape {
    Step(Box<Step>),
    Jump(StatementId, Target),
    /// `if`, or `do` with the label that its `break` jumps to. `close` is the `fi` or `od`.
    Choice {
        options: Vec<Vec<Node>>,
        exit: Option<LabelId>,
        close: StatementId,
        /// Whether the options are tried from last to first.
        is_reversed: bool,
    },
    Block(BlockKind, Vec<Node>),
    Unless {
        main: Vec<Node>,
        escape: Vec<Node>,
        braces: Braces,
        close: StatementId,
    },
}

pub(super) struct Step {
    pub statement: StatementId,
    pub action: Action,
    pub effects: Vec<Effect>,
    pub idle: Idle,
    /// The model parts that each copy costs.
    pub parts: usize,
}

/// Whether a step leaves the state as it is, as far as Spin can tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Idle {
    No,
    Print,
    Skip,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Break(LabelId),
    Named(Token, ScopeId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    Plain,
    Atomic,
    DStep(StatementId),
}

impl Node {
    pub fn new(at: Token, shape: Shape) -> Self {
        Self { at, labels: Vec::new(), shape, dropped: 0 }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.shape, Shape::Choice { exit: Some(_), .. })
    }

    pub fn is_else(&self) -> bool {
        matches!(&self.shape, Shape::Step(step) if matches!(step.action, Action::Else))
    }
}
