//! Sequences, labels, choices, blocks and `unless`.

use alloc::{format, vec, vec::Vec};

use super::Parser;
use super::names::{Meaning, is_keyword};
use super::statements::step_node;
use crate::lang::promela::control::{BlockKind, Braces, Idle, LabelId, Node, Shape};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Kind, Token};
use crate::model::ir::{Action, Role};

impl Parser<'_> {
    fn at_sequence_end(&self) -> bool {
        matches!(self.peek(), "}" | "::" | "fi" | "od" | "")
    }

    /// Takes what ends a statement or a field.
    pub(super) fn separators(&mut self) -> Fallible<()> {
        let mut separated = self.separated || self.token().after_newline;
        while self.eat(";") || self.eat("->") {
            separated = true;
        }
        if separated || self.at_sequence_end() { Ok(()) } else { Err(self.expected("`;`")) }
    }

    /// Statements and declarations, up to a closing token. Empty if there are only declarations that are not steps.
    fn sequence(&mut self) -> Fallible<Vec<Node>> {
        self.descend(1)?;
        if self.at_sequence_end() {
            return Err(self.expected("a statement").help("`skip` is a statement that does nothing"));
        }
        let mut nodes = Vec::new();
        while !self.at_sequence_end() {
            if self.at_declaration() {
                self.declaration(&mut nodes)?;
            } else if matches!(self.peek(), "xr" | "xs") {
                self.exclusive_use()?;
            } else if self.peek() == "ltl" && !self.inlining.is_open() {
                self.ltl()?;
            } else {
                if self.peek() == "else" && !nodes.is_empty() {
                    let warning = Problem::new(self.token(), "this `else` opens no option, so it does nothing");
                    self.findings.warn(warning.help("is `::` missing before it?"));
                }
                self.statement(&mut nodes)?;
                if self.peek() == "unless" {
                    self.unless(&mut nodes)?;
                }
            }
            self.separators()?;
        }
        self.depth -= 1;
        Ok(nodes)
    }

    /// A sequence in braces, which is a scope.
    pub(super) fn braces(&mut self) -> Fallible<Vec<Node>> {
        let opening = self.expect("{")?;
        let (names, outer) = (self.names.mark(), self.process.scope);
        self.process.scope = self.process.labels.open_scope(outer);
        let nodes = self.sequence()?;
        self.process.scope = outer;
        self.names.leave_scope(names);
        self.close("}", opening)?;
        Ok(nodes)
    }

    /// Adds a statement, after the assignment that starts it if it is a `for` or `select`.
    fn statement(&mut self, nodes: &mut Vec<Node>) -> Fallible<()> {
        self.process.started = true;
        let labels = self.labels()?;
        let labels_first = self.at_literal_select().then_some(nodes.len());
        let parse: fn(&mut Self, &mut Vec<Node>) -> Fallible<Node> = match self.peek() {
            "if" | "do" => |this, _| this.choice(),
            "{" | "atomic" | "d_step" => |this, _| this.block(),
            "for" => Self::for_loop,
            "select" => Self::select,
            "goto" | "break" => |this, _| this.jump(),
            ";" | "->" | "}" | "::" | "fi" | "od" if !labels.is_empty() => |this, _| this.bare_label(),
            _ if self.at_inline_call() => |this, _| this.inline_call(),
            _ => |this, _| this.simple_statement(),
        };
        let node = parse(self, nodes)?;
        let labelled = labels_first.unwrap_or(nodes.len());
        nodes.push(node);
        nodes[labelled].labels = labels;
        Ok(())
    }

    fn labels(&mut self) -> Fallible<Vec<LabelId>> {
        let mut labels = Vec::new();
        while self.token().kind == Kind::Word && self.peek_at(1) == ":" && !is_keyword(self.peek()) {
            let name = self.token();
            match self.names.get(name) {
                Some(Meaning::Process) => break,
                _ if self.peek_at(2) == "=" => {
                    return Err(Problem::new(self.tokens[self.position + 1], "Promela has no `:=`").help("write `=`"));
                }
                Some(_) => return Err(Problem::new(name, format!("`{}` is declared, so it is no label", self.peek()))),
                None => labels.push(self.process.labels.define(name, self.process.scope, self.transcript)?),
            }
            self.position += 2;
            if self.at_declaration() || matches!(self.peek(), "xr" | "xs") {
                return Err(Problem::new(name, "a declaration cannot have a label").help("put `skip;` after the label"));
            }
        }
        Ok(labels)
    }

    /// A label with no statement stands before a `skip`.
    fn bare_label(&mut self) -> Fallible<Node> {
        let statement = self.statement_from(self.position - 2, false)?;
        Ok(step_node(self.tokens[self.position - 2], statement, Action::Always, Vec::new()))
    }

    fn choice(&mut self) -> Fallible<Node> {
        let repeats = self.peek() == "do";
        let at = self.take();
        let (outer, exit) = (self.process.exit, repeats.then(|| self.process.labels.anonymous()));
        self.process.exit = exit.or(outer);
        let mut options = Vec::new();
        while options.is_empty() || self.peek() == "::" {
            let opening = self.expect("::")?;
            let nodes = self.sequence()?;
            options.push(self.option(opening, nodes)?);
        }
        self.process.exit = outer;
        self.close_choice(at, options, exit)
    }

    fn option(&mut self, opening: Token, nodes: Vec<Node>) -> Fallible<Vec<Node>> {
        let first = nodes.first().ok_or_else(|| Problem::new(opening, "this option has no statement"))?;
        if !first.labels.is_empty() {
            let warning = Problem::new(first.at, "a process that waits for this option is not at its label");
            self.findings.warn(warning.help("put the label before the `if` or `do`, or after the first statement"));
        }
        if self.role() == Some(Role::Claim) {
            return Ok(nodes);
        }
        // Spin drops a `skip` that follows a statement without effect, unless either has a label or it comes last.
        let (last, mut kept, mut after_idle, mut dropped) = (nodes.len() - 1, Vec::new(), false, 0);
        for (index, mut node) in nodes.into_iter().enumerate() {
            let idle = match &node.shape {
                Shape::Step(step) if node.labels.is_empty() => {
                    if step.idle == Idle::Skip && after_idle && index < last {
                        self.model.statements[step.statement.index()].written = false;
                        dropped += 1;
                        continue;
                    }
                    step.idle
                }
                _ => Idle::No,
            };
            after_idle = idle != Idle::No;
            node.dropped = core::mem::take(&mut dropped);
            kept.push(node);
        }
        Ok(kept)
    }

    fn close_choice(&mut self, at: Token, options: Vec<Vec<Node>>, exit: Option<LabelId>) -> Fallible<Node> {
        let wanted = if exit.is_some() { "od" } else { "fi" };
        let advice = |this: &Self| Some(format!("each `{}` ends with `{wanted}`", this.text(at)));
        let closing = self.close(wanted, at).map_err(|problem| problem.suggest(advice(self)))?;
        let mut elses = options.iter().map(|option| &option[0]).filter(|first| first.is_else());
        if let (Some(first), Some(second)) = (elses.next(), elses.next()) {
            return Err(
                Problem::new(second.at, "a choice can have only one `else`").related(first.at, "here is another")
            );
        }
        let close = self.add_statement(closing, self.text(closing).into(), false)?;
        Ok(Node::new(at, Shape::Choice { options, exit, close, is_reversed: false }))
    }

    pub(super) fn block(&mut self) -> Fallible<Node> {
        let (start, outer) = (self.position, self.process.in_d_step);
        self.process.in_d_step |= self.peek() == "d_step";
        if self.peek() != "{" {
            self.take();
        }
        let nodes = self.braces()?;
        self.process.in_d_step = outer;
        self.close_block(start, nodes)
    }

    fn close_block(&mut self, start: usize, nodes: Vec<Node>) -> Fallible<Node> {
        let at = self.tokens[start];
        let first = nodes.first().ok_or_else(|| Problem::new(at, "this block has no statement"))?;
        if !first.labels.is_empty() && !first.is_loop() {
            let problem = Problem::new(first.at, "the first statement of a block or inline cannot have a label");
            return Err(problem.help("put the label before the block, or `skip;` before the label"));
        }
        let kind = match self.text(at) {
            "atomic" => BlockKind::Atomic,
            "d_step" if !self.process.in_d_step => BlockKind::DStep(self.statement_from(start, true)?),
            _ => BlockKind::Plain,
        };
        Ok(Node::new(at, Shape::Block(kind, nodes)))
    }

    /// Replaces the last node by one that the next statement can interrupt.
    fn unless(&mut self, nodes: &mut Vec<Node>) -> Fallible<()> {
        let at = self.take();
        if self.process.in_d_step {
            self.findings.warn(Problem::new(at, "`unless` cannot interrupt the statements of a `d_step`"));
        }
        let (mut main, mut escape) = (nodes.split_off(nodes.len() - 1), Vec::new());
        self.descend(1)?;
        self.statement(&mut escape)?;
        self.depth -= 1;
        // A loop keeps its labels, and is at them after every lap.
        let labels = if main[0].is_loop() { Vec::new() } else { core::mem::take(&mut main[0].labels) };
        let close = self.add_statement(at, "}".into(), false)?;
        let braces = match main[0].shape {
            Shape::Block(BlockKind::Plain, _) => Braces::Plain,
            Shape::Block(..) if !labels.is_empty() => Braces::Labelled,
            _ => Braces::None,
        };
        let node = Node::new(at, Shape::Unless { main: unbraced(main), escape: unbraced(escape), close, braces });
        // A label needs a place of its own, which a block has.
        nodes.push(if labels.is_empty() {
            node
        } else {
            Node { labels, ..Node::new(at, Shape::Block(BlockKind::Plain, vec![node])) }
        });
        Ok(())
    }
}

/// The braces around a side of `unless` are not a block of their own.
fn unbraced(mut nodes: Vec<Node>) -> Vec<Node> {
    match &mut nodes[..] {
        [Node { shape: Shape::Block(BlockKind::Plain, inner), labels, .. }] if labels.is_empty() => {
            core::mem::take(inner)
        }
        _ => nodes,
    }
}
