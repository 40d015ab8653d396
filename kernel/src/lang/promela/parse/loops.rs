//! `for` and `select`, expanded into the assignments and choices that Spin makes of them.

use alloc::{format, string::String, vec, vec::Vec};

use super::Parser;
use super::expressions::Form;
use super::statements::step_node;
use super::variables::{BYTE, Base, Initial, Reference};
use crate::lang::promela::control::{LabelId, Node, Shape, Target};
use crate::lang::promela::limits::VARIABLES;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::Token;
use crate::model::ir::{Action, BinaryOp, Cell, Effect, Expr, ExprId, Field, Pattern, Type, Variable, VariableId};

/// The widest range that Spin turns into one option for each value.
const WIDEST_SELECT: i32 = 32;

/// A variable that counts through a range, with the text of each part.
struct Count {
    at: Token,
    cell: Cell,
    name: String,
    from: (ExprId, String),
    to: (ExprId, String),
    /// How the variable compares with `to` while the loop goes on.
    goes_on: BinaryOp,
    /// The steps between the test and the body.
    prologue: Vec<Node>,
}

impl Parser<'_> {
    pub(super) fn for_loop(&mut self, nodes: &mut Vec<Node>) -> Fallible<Node> {
        let (start, at, first) = (self.position, self.take(), self.model.statements.len());
        let count = self.between("(", ")", |this| this.count(at).map(alloc::boxed::Box::new))?;
        let header = self.quote(start);
        self.attribute(first, &header);
        self.eat(";");
        let exit = self.process.labels.anonymous();
        let outer = self.process.exit.replace(exit);
        let body = self.braces()?;
        self.process.exit = outer;
        self.counting_loop(*count, &header, Some(body), exit, nodes)
    }

    /// Makes the statements from `first` on, which the author did not write, name the one that they are part of.
    fn attribute(&mut self, first: usize, header: &str) {
        for statement in &mut self.model.statements[first..] {
            statement.text = format!("{header}: {}", statement.text);
        }
    }

    /// Whether `select (name : digits .. digits)` comes next, with no line break in the parentheses and outside all
    /// inlines. Spin's lexer expands that form in a way of its own.
    pub(super) fn at_literal_select(&self) -> bool {
        let is_number = |distance| self.peek_at(distance).starts_with(|first: char| first.is_ascii_digit());
        [0, 3, 5, 7].map(|distance| self.peek_at(distance)) == ["select", ":", "..", ")"]
            && !self.peek_at(2).contains('_')
            && is_number(4)
            && is_number(6)
            && !self.tokens[self.position + 2..self.position + 8].iter().any(|token| token.after_newline)
            && !self.inlining.is_open()
    }

    pub(super) fn select(&mut self, nodes: &mut Vec<Node>) -> Fallible<Node> {
        let literal = self.at_literal_select();
        let (start, at) = (self.position, self.take());
        let mut count = self.between("(", ")", |this| {
            let start = this.position;
            let index = this.reference()?;
            this.range(at, index, this.quote(start))
        })?;
        if let (true, Some(from), Some(to)) = (literal, self.value_of(count.from.0), self.value_of(count.to.0))
            && to.saturating_sub(from) <= WIDEST_SELECT
        {
            let (statement, mut options) = (self.statement_from(start, true)?, Vec::new());
            for value in from..=to {
                let effect = Effect::Assign(count.cell.clone(), self.constant(value));
                options.push(vec![step_node(at, statement, Action::Always, vec![effect])]);
            }
            self.charge(16 * options.len(), at)?;
            return Ok(Node::new(at, Shape::Choice { options, exit: None, close: statement, is_reversed: false }));
        }
        count.goes_on = BinaryOp::Less;
        let exit = self.process.labels.anonymous();
        let mut node = self.counting_loop(count, &self.quote(start), None, exit, nodes)?;
        self.separated |= literal;
        // A `d_step` takes the first option, so it selects the lowest value here and the highest otherwise.
        if let Shape::Choice { is_reversed, .. } = &mut node.shape {
            *is_reversed = !literal;
        }
        Ok(node)
    }

    /// What stands between the parentheses of a `for`.
    fn count(&mut self, at: Token) -> Fallible<Count> {
        let start = self.position;
        let index = self.reference()?;
        let name = self.quote(start);
        if !self.eat("in") {
            return self.range(at, index, name);
        }
        let start = self.position;
        let collection = self.reference()?;
        if let Base::Record(_) = index.item.base {
            return self.messages(at, (index, name), (collection, self.quote(start)));
        }
        let Some(length) = collection.item.length else {
            let problem = Problem::new(collection.at, format!("`{}` is not an array", self.text(collection.at)));
            return Err(problem.help("`for` runs over the indices of an array, or over a channel of records"));
        };
        let (from, to) =
            ((self.constant(0), "0".into()), (self.constant(length as i32 - 1), format!("{}", length - 1)));
        Ok(Count {
            at,
            cell: self.scalar(index)?.0,
            name,
            from,
            to,
            goes_on: BinaryOp::LessOrEqual,
            prologue: Vec::new(),
        })
    }

    fn range(&mut self, at: Token, index: Reference, name: String) -> Fallible<Count> {
        let cell = self.scalar(index)?.0;
        let mut bound = |separator| {
            self.expect(separator)?;
            let start = self.position;
            self.expression().map(|term| (term, self.quote(start)))
        };
        let ((from, from_text), (to, to_text)) = (bound(":")?, bound("..")?);
        if matches!((from.form, to.form), (Form::Literal(_), Form::Literal(_)))
            && self.value_of(from.id) > self.value_of(to.id)
        {
            return Err(Problem::new(at, format!("the range from {from_text} to {to_text} is empty")));
        }
        let (from, to) = ((from.id, from_text), (to.id, to_text));
        Ok(Count { at, cell, name, from, to, goes_on: BinaryOp::LessOrEqual, prologue: Vec::new() })
    }

    /// A loop over a channel takes each message and sends it back, so that the channel ends as it began.
    fn messages(&mut self, at: Token, message: (Reference, String), queue: (Reference, String)) -> Fallible<Count> {
        let ((message, message_text), (queue, queue_text)) = (message, queue);
        let cells = self.cells(message)?;
        let capacity = match &queue.item.initial {
            Initial::Channel(shape) if shape.capacity > 0 && shape.fields.len() == cells.len() => shape.capacity,
            _ => {
                let message =
                    format!("`{queue_text}` is not declared as a buffered channel of records like `{message_text}`");
                return Err(Problem::new(queue.at, message));
            }
        };
        let channel = self.channel(queue)?;
        let values = cells.iter().map(|(cell, _)| self.add(Expr::Load(cell.clone()))).collect();
        let fields = cells.into_iter().map(|(cell, _)| Field::Store(cell)).collect();
        let receive = Action::Receive { pattern: Pattern { channel, fields, anywhere: false }, keep: false };
        let send = Action::Send { channel, values, sorted: false };
        let prologue = vec![
            self.made_up(at, format!("{queue_text}?{message_text}"), receive, None)?,
            self.made_up(at, format!("{queue_text}!{message_text}"), send, None)?,
        ];
        let cell = self.counter(at, capacity)?;
        let from = (self.constant(0), "0".into());
        let to = (self.add(Expr::Length(channel)), format!("len({queue_text})"));
        Ok(Count { at, cell, name: "_count".into(), from, to, goes_on: BinaryOp::Less, prologue })
    }

    /// As in Spin, the loops of one scope share a counter.
    fn counter(&mut self, at: Token, capacity: u32) -> Fallible<Cell> {
        let blank = Variable { name: "_count".into(), ty: BYTE, ..self.blank_variable(at, false) };
        let variables = &mut self.model.variables;
        let cell = self.process.counters.entry(self.process.scope).or_insert_with(|| {
            variables.push(blank);
            Cell { variable: VariableId(variables.len() as u32 - 1), indices: Vec::new() }
        });
        if capacity > 255 {
            variables[cell.variable.index()].ty = Type::Unsigned(16);
        }
        VARIABLES.check(variables.len(), at).map(|()| cell.clone())
    }

    fn made_up(&mut self, at: Token, text: String, action: Action, effect: Option<Effect>) -> Fallible<Node> {
        Ok(step_node(at, self.add_statement(at, text, false)?, action, effect.into_iter().collect()))
    }

    /// Adds the first assignment to `nodes` and returns the loop. Without a body, it may stop at any value.
    fn counting_loop(
        &mut self,
        count: Count,
        header: &str,
        body: Option<Vec<Node>>,
        exit: LabelId,
        nodes: &mut Vec<Node>,
    ) -> Fallible<Node> {
        let Count { at, cell, name, from, to, goes_on, prologue } = count;
        let first = self.model.statements.len();
        let statement = self.add_statement(at, format!("{name} = {}", from.1), true)?;
        nodes.push(step_node(at, statement, Action::Always, vec![Effect::Assign(cell.clone(), from.0)]));

        let current = self.add(Expr::Load(cell.clone()));
        let test = Action::When(self.add(Expr::Binary(goes_on, current, to.0)));
        let (holds, fails) = if goes_on == BinaryOp::Less { ("<", ">=") } else { ("<=", ">") };
        let mut again = vec![self.made_up(at, format!("{name} {holds} {}", to.1), test, None)?];
        let mut stop = Vec::new();
        if let Some(body) = body {
            again.extend(prologue.into_iter().chain(body));
            stop.push(self.made_up(at, format!("{name} {fails} {}", to.1), Action::Else, None)?);
        }
        let next = self.with_constant(Expr::Load(cell.clone()), BinaryOp::Add, 1);
        again.push(self.made_up(at, format!("{name}++"), Action::Always, Some(Effect::Assign(cell, next)))?);
        let close = self.add_statement(at, "done".into(), false)?;
        self.attribute(first, header);
        stop.push(Node::new(at, Shape::Jump(close, Target::Break(exit))));
        Ok(Node::new(at, Shape::Choice { options: vec![again, stop], exit: Some(exit), close, is_reversed: false }))
    }
}
