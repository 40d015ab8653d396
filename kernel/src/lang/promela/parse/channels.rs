//! Sends, receives and polls, and the lists of values and fields that they take.

use alloc::{format, vec::Vec};

use super::Parser;
use super::variables::{Base, Reference};
use crate::lang::promela::limits::model::FIELDS;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::model::ir::{Action, Expr, ExprId, Field, Hint, Pattern, Role, Type, UnaryOp};
use crate::model::reduction::Direction;

impl Parser<'_> {
    pub(super) fn channel(&mut self, reference: Reference) -> Fallible<ExprId> {
        let at = reference.at;
        match self.scalar(reference)? {
            (cell, Type::Channel) => Ok(self.add(Expr::Load(cell))),
            _ => Err(Problem::new(at, format!("`{}` is not a channel", self.text(at)))),
        }
    }

    /// The rest of a send or receive, from its operator on.
    pub(super) fn communication(&mut self, reference: Reference) -> Fallible<Action> {
        let channel = self.channel(reference)?;
        let at = self.take();
        if self.role() == Some(Role::Claim) {
            return Err(Problem::new(at, "a never claim cannot send or receive").help("poll, as in `c?[message]`"));
        }
        self.process.may_run = false;
        let operator = self.text(at);
        if operator.starts_with('?') {
            let keep = self.peek() == "<";
            let fields = if keep { self.between("<", ">", Self::fields) } else { self.fields() }?;
            return Ok(Action::Receive { pattern: Pattern { channel, fields, anywhere: operator == "??" }, keep });
        }
        let mut values = self.values()?;
        if self.peek_on_line() == "(" {
            values.extend(self.between("(", ")", Self::values)?);
        }
        FIELDS.check(values.len(), at)?;
        self.links.sends.push((at, values.len()));
        Ok(Action::Send { channel, values, sorted: operator == "!!" })
    }

    pub(super) fn poll(&mut self, reference: Reference) -> Fallible<Expr> {
        let channel = self.channel(reference)?;
        let anywhere = self.peek() == "??";
        self.take();
        let mut fields = self.between("[", "]", Self::fields)?;
        for field in fields.iter_mut().filter(|field| matches!(field, Field::Store(_))) {
            *field = Field::Ignore;
        }
        Ok(Expr::Poll(Pattern { channel, fields, anywhere }))
    }

    /// Expressions separated by commas, where a record stands for all its cells.
    pub(super) fn values(&mut self) -> Fallible<Vec<ExprId>> {
        let mut values = Vec::new();
        loop {
            let (start, mut open) = (self.position, 0);
            // Macros put parentheses around their arguments, records included.
            while self.eat("(") {
                open += 1;
            }
            match self.at_variable().then(|| self.reference()).transpose()? {
                Some(reference) if matches!(reference.item.base, Base::Record(_)) => {
                    (0..open).try_for_each(|_| self.expect(")").map(drop))?;
                    for (cell, _) in self.cells(reference)? {
                        values.push(self.add(Expr::Load(cell)));
                    }
                }
                _ => {
                    self.position = start;
                    values.push(self.expression()?.id);
                }
            }
            FIELDS.check(values.len(), self.tokens[start])?;
            if !self.eat(",") {
                return Ok(values);
            }
        }
    }

    /// What a receive takes. Parentheses only group: `a(b, c)` is `a, b, c`.
    fn fields(&mut self) -> Fallible<Vec<Field>> {
        self.descend(1)?;
        let (mut fields, mut open) = (Vec::new(), 0);
        loop {
            while self.eat("(") {
                open += 1;
            }
            let at = self.token();
            self.field(&mut fields)?;
            FIELDS.check(fields.len(), at)?;
            while open > 0 && self.eat(")") {
                open -= 1;
            }
            let next = if open > 0 { self.peek() } else { self.peek_on_line() };
            if next != "(" && !self.eat(",") {
                self.depth -= 1;
                return if open > 0 { Err(self.expected("`,` or `)`")) } else { Ok(fields) };
            }
        }
    }

    fn field(&mut self, fields: &mut Vec<Field>) -> Fallible<()> {
        if self.eat("_") {
            fields.push(Field::Ignore);
        } else if self.eat("eval") {
            fields.extend(
                self.between("(", ")", |this| this.list(Self::expression))?.iter().map(|it| Field::Match(it.id)),
            );
        } else if self.eat("-") {
            let magnitude = self.literal()?.ok_or_else(|| self.expected("a number"))?;
            fields.push(Field::Match(self.add(Expr::Unary(UnaryOp::Negate, magnitude.id))));
        } else if let Some(literal) = self.literal()? {
            fields.push(Field::Match(literal.id));
        } else if matches!(self.peek(), "_pid" | "_nr_pr" | "_last" | "_priority") {
            return Err(self.expected("a variable or a constant").help(format!("write `eval({})`", self.peek())));
        } else {
            let reference = self.reference()?;
            fields.extend(self.cells(reference)?.into_iter().map(|(cell, _)| Field::Store(cell)));
        }
        Ok(())
    }

    /// `xr` or `xs`. Both are hints for a reduction, and change no behaviour.
    pub(super) fn exclusive_use(&mut self) -> Fallible<()> {
        let keyword = self.take();
        let direction = if self.text(keyword) == "xs" { Direction::Send } else { Direction::Receive };
        loop {
            let start = self.position;
            let reference = self.reference()?;
            if let Base::Scalar(_) = reference.item.base {
                let (origin, text) = (self.origin(reference.at), self.quote(start));
                let (channel, text) = (self.channel(reference)?, format!("{} {text}", self.text(keyword)));
                let hint = self.process.template.map(|template| Hint { template, channel, direction, origin, text });
                self.model.hints.extend(hint);
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }
}
