//! Expressions as trees, with their names and types resolved. No tree is higher than the limit on nesting.

use alloc::{boxed::Box, format, vec, vec::Vec};
use core::ops::Range;

use super::lexer::{NAME, NUMBER};
use super::limits::{FIELDS, NESTING};
use super::types::{Index, Type};
use super::{At, Fallible, Reader};
use crate::logic::Number;

pub(super) struct Node {
    pub form: Form,
    pub operands: Vec<Node>,
    /// The token that errors point at: the name, or the first operator.
    pub at: At,
    pub span: Range<At>,
    /// Whether it has a temporal operator.
    pub is_temporal: bool,
    height: usize,
}

pub(super) enum Form {
    Number(Number),
    Truth(bool),
    /// An index into the reader's meanings.
    Declared(usize),
    Primed(usize),
    /// An index into the reader's bound values.
    Bound(usize),
    /// The operator is at [`Node::at`].
    Prefix,
    /// Operators of one level, each just before its right operand. Only those that group to the left are ever many.
    Infix(Level),
    /// Conditions and their values in turn, and then the value if none is true.
    If,
    /// `Forall` or `Exists` is at [`Node::at`].
    Quantifier(Vec<Index>),
    /// The index type, unless it is `int`.
    Filled(Option<Box<Index>>),
    Tuple,
    /// The names of the fields.
    Record(Vec<At>),
    /// A value, and then the parts to go into: fields and indices.
    Access,
    /// Only as a part of an access. Its name is at [`Node::at`].
    Field,
    /// A function, which is an index into the reader's meanings, of its operands.
    Call(usize),
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Entails,
    Equivalent,
    Implies,
    Or,
    And,
    Until,
    Not,
    Comparison,
    Sum,
    Product,
    Negative,
}

/// The level of an infix operator, and the loosest that its right operand may be.
fn infix(kind: &str) -> Option<(Level, Level)> {
    Some(match kind {
        "==>" => (Level::Entails, Level::Equivalent),
        "<-->" => (Level::Equivalent, Level::Implies),
        "-->" => (Level::Implies, Level::Implies),
        "\\/" => (Level::Or, Level::And),
        "/\\" => (Level::And, Level::Until),
        "until" | "awaits" => (Level::Until, Level::Until),
        "=" | "!=" | "<" | "<=" | ">" | ">=" => (Level::Comparison, Level::Sum),
        "+" | "-" => (Level::Sum, Level::Product),
        "*" | "/" | "div" | "mod" => (Level::Product, Level::Negative),
        _ => return None,
    })
}

impl Reader<'_> {
    fn node(&self, form: Form, operands: Vec<Node>, at: At, start: At) -> Fallible<Node> {
        let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
        self.within(NESTING, height, at)?;
        let is_temporal = operands.iter().any(|operand| operand.is_temporal)
            || matches!(self.tokens[at].kind, "[]" | "<>" | "()" | "until" | "awaits" | "==>");
        Ok(Node { form, operands, at, span: start..self.position, is_temporal, height })
    }

    /// The operator before an operand of an infix node that is not its first.
    pub(super) fn operator_before(&self, operand: &Node) -> &'static str {
        self.tokens[operand.span.start - 1].kind
    }

    pub(super) fn expression(&mut self) -> Fallible<Node> {
        self.operation(Level::Entails)
    }

    fn operation(&mut self, loosest: Level) -> Fallible<Node> {
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((level, right)) = infix(self.peek()).filter(|&(level, _)| level >= loosest) {
            let (at, start, mut operands) = (self.position, left.span.start, vec![left]);
            while infix(self.peek()) == Some((level, right)) {
                if operands.len() > 1 && matches!(level, Level::Entails | Level::Comparison) {
                    let error = self.error(self.position, format!("`{}` does not chain", self.text(self.position)));
                    return Err(error.help("join the parts with `/\\`, or add parentheses"));
                }
                self.advance();
                operands.push(self.operation(right)?);
            }
            left = self.node(Form::Infix(level), operands, at, start)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Fallible<Node> {
        let (at, kind) = (self.position, self.peek());
        if !matches!(kind, "!" | "[]" | "<>" | "()" | "-" | "if" | "forall" | "exists" | "array") {
            return self.postfix();
        }
        self.advance();
        let (outer, mut operands) = (self.binders.len(), Vec::new());
        let (form, loosest) = match kind {
            "-" => (Form::Prefix, Level::Negative),
            "array" => (Form::Filled(self.array_index()?.map(Box::new)), Level::Negative),
            "forall" | "exists" => {
                let indices = self.bind()?;
                self.expect(".")?;
                (Form::Quantifier(indices), Level::Entails)
            }
            "if" => loop {
                for word in ["then", "else"] {
                    operands.push(self.expression()?);
                    self.expect(word)?;
                }
                if !self.eat("if") {
                    break (Form::If, Level::Entails);
                }
            },
            _ => (Form::Prefix, Level::Not),
        };
        operands.push(self.operation(loosest)?);
        self.binders.truncate(outer);
        self.node(form, operands, at, at)
    }

    /// Reads binders, and brings their names into scope.
    pub(super) fn bind(&mut self) -> Fallible<Vec<Index>> {
        let mut indices = Vec::new();
        loop {
            let names = self.several(",", Self::name)?;
            self.expect(":")?;
            let at = self.position;
            let ty: Type = self.simple_type()?;
            let index = self.index_type(ty, at)?;
            for name in names {
                self.require_unused(name)?;
                self.binders.push(name);
                self.within(NESTING, self.binders.len(), name)?;
                indices.push(index.clone());
            }
            if !self.eat(",") {
                return Ok(indices);
            }
        }
    }

    pub(super) fn postfix(&mut self) -> Fallible<Node> {
        let start = self.position;
        let mut operands = vec![self.primary()?];
        loop {
            let at = self.position;
            if self.eat("[") {
                operands.push(self.expression()?);
                self.expect("]")?;
            } else if self.eat(".") {
                let field = if self.peek() == NUMBER { self.advance() } else { self.name()? };
                operands.push(self.node(Form::Field, Vec::new(), field, field)?);
            } else if self.peek() == "(" {
                let error = self.error(at, format!("`{}` is not a function", self.quote(start..at, 40)));
                return Err(error.help("an array is indexed with `[ ]`, and a product needs `*`"));
            } else if self.text(at) == "<>" {
                return Err(self.error(at, "`<>` means `Eventually`").help("inequality is written `!=`"));
            } else if operands.len() > 1 && self.peek() == "'" {
                return Err(self.error(at, "a prime goes on the variable's name").help("write `a'[i]` or `r'.field`"));
            } else if operands.len() > 1 {
                return self.node(Form::Access, operands, start, start);
            } else {
                return Ok(operands.remove(0));
            }
        }
    }

    fn primary(&mut self) -> Fallible<Node> {
        let (at, kind) = (self.position, self.peek());
        if !matches!(kind, NUMBER | NAME | "true" | "false" | "(" | "{") {
            return Err(self.expected("an expression"));
        }
        self.working_at = self.advance();
        let mut operands = Vec::new();
        let form = match kind {
            NUMBER => Form::Number(Number::parse(self.text(at), &self.budget)?),
            NAME => self.resolve(at)?,
            "(" => Form::Tuple,
            "{" => {
                let mut names = Vec::new();
                while names.is_empty() || self.eat(",") {
                    self.field_name(&mut names, ":=")?;
                    operands.push(self.expression()?);
                }
                self.expect("}")?;
                Form::Record(names)
            }
            _ => Form::Truth(kind == "true"),
        };
        if matches!(form, Form::Tuple | Form::Call(_)) {
            operands = self.several(",", Self::expression)?;
            self.expect(")")?;
        }
        if matches!(form, Form::Tuple) && operands.len() == 1 {
            return Ok(Node { span: at..self.position, ..operands.remove(0) });
        }
        self.work(1, at)?;
        self.node(form, operands, at, at)
    }

    /// Reads the name of one more field of a record, and what separates it from its type or value.
    pub(super) fn field_name(&mut self, names: &mut Vec<At>, separator: &str) -> Fallible<()> {
        let name = self.name()?;
        self.within(FIELDS, names.len() + 1, name).and(self.work(names.len(), name))?;
        if let Some(&earlier) = names.iter().find(|&&earlier| self.text(earlier) == self.text(name)) {
            return Err(self.repeated(name, format!("the field `{}` is repeated", self.text(name)), earlier));
        }
        names.push(name);
        self.expect(separator)
    }
}
