//! Operators, by precedence and on explicit stacks, so that neither long chains nor deep parentheses recurse.
//! A formula is an expression with more operators.

use alloc::{format, vec::Vec};

use super::Parser;
use crate::lang::promela::limits::EXPRESSIONS;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::model::formula::{Formula, Node, NodeId};
use crate::model::ir::{BinaryOp, Expr, ExprId, Premise, Type, UnaryOp};

/// A value, and how it was written.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub id: ExprId,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Computed,
    /// One token; with its enumeration if it is an `mtype` name.
    Literal(Option<u32>),
    Variable(Type),
    /// `full`, `empty` or their opposites, alone or joined by `&&` and `||`.
    ChannelTest,
    Run,
}

pub(super) enum Value {
    Plain(Term),
    Temporal(Formula),
}

/// A value with the positions of its first token and of the one after its last.
pub(super) struct Operand {
    pub value: Value,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Open,
    /// The `->` of a conditional expression.
    Then,
    /// The `:` of a conditional expression.
    Otherwise,
    Unary(UnaryOp),
    Binary(BinaryOp),
    And,
    Or,
    Implies,
    Equivalent,
    TemporalPrefix(fn(NodeId) -> Node),
    TemporalInfix(fn(NodeId, NodeId) -> Node),
}

impl Operator {
    /// As in Spin, except that a temporal prefix takes a whole comparison: `[] x > 2` is `[] (x > 2)`.
    fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Self::Open | Self::Then | Self::Otherwise => 0,
            Self::Implies | Self::Equivalent => 1,
            Self::Or => 2,
            Self::And => 3,
            Self::TemporalInfix(_) => 4,
            Self::TemporalPrefix(_) => 5,
            Self::Binary(BitOr) => 6,
            Self::Binary(BitXor) => 7,
            Self::Binary(BitAnd) => 8,
            Self::Binary(Equal | NotEqual) => 9,
            Self::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => 10,
            Self::Binary(ShiftLeft | ShiftRight) => 11,
            Self::Binary(Add | Subtract) => 12,
            Self::Binary(Multiply | Divide | Remainder) => 13,
            Self::Unary(_) => 14,
        }
    }
}

#[derive(Default)]
pub(super) struct Stacks {
    /// The left operands of the pending operators.
    operands: Vec<Operand>,
    /// Each with the position of its token.
    operators: Vec<(Operator, usize)>,
    open: usize,
    /// Present in a formula.
    pub premises: Option<Vec<Premise>>,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Fallible<Term> {
        let operand = self.operation(&mut Stacks::default())?;
        self.plain(&operand)
    }

    pub(super) fn operation(&mut self, stacks: &mut Stacks) -> Fallible<Operand> {
        // This recursion takes twice the stack of a statement's.
        self.descend(2)?;
        loop {
            self.prefixes(stacks);
            let start = self.position;
            let value = Value::Plain(self.operand()?);
            if let Some(result) = self.after_operand(stacks, Operand { value, start, end: self.position })? {
                self.depth -= 2;
                return Ok(result);
            }
        }
    }

    fn prefixes(&mut self, stacks: &mut Stacks) {
        loop {
            let (operator, length) = match self.peek() {
                "(" => {
                    stacks.open += 1;
                    self.enclosed += 1;
                    (Operator::Open, 1)
                }
                "!!" => {
                    stacks.operators.push((Operator::Unary(UnaryOp::Not), self.position));
                    (Operator::Unary(UnaryOp::Not), 1)
                }
                "!" => (Operator::Unary(UnaryOp::Not), 1),
                "-" => (Operator::Unary(UnaryOp::Negate), 1),
                "~" => (Operator::Unary(UnaryOp::Complement), 1),
                _ => match self.temporal_prefix().filter(|_| stacks.premises.is_some()) {
                    Some(found) => found,
                    None => return,
                },
            };
            stacks.operators.push((operator, self.position));
            self.position += length;
        }
    }

    /// Takes closing parentheses and then an operator. Without an operator, returns the whole expression.
    fn after_operand(&mut self, stacks: &mut Stacks, mut operand: Operand) -> Fallible<Option<Operand>> {
        while stacks.open > 0 && self.peek() == ")" {
            operand = self.reduce(stacks, operand, 1)?;
            operand = self.close_parenthesis(stacks, operand)?;
        }
        let Some((operator, length)) = self.infix(stacks) else {
            operand = self.reduce(stacks, operand, 1)?;
            return match stacks.operators.iter().rfind(|(operator, _)| matches!(operator, Operator::Open)) {
                Some(&(_, opening)) => Err(self.expected("`)`").related(self.tokens[opening], "this is still open")),
                None => Ok(Some(operand)),
            };
        };
        operand = self.reduce(stacks, operand, operator.precedence().max(1) + 1)?;
        match (operator, stacks.operators.as_slice()) {
            (Operator::Then, [.., (Operator::Open, _)]) => {}
            (Operator::Otherwise, [.., (Operator::Open, _), (Operator::Then | Operator::Implies, _)]) => {}
            (Operator::Then | Operator::Otherwise, _) => return Err(self.expected("`)`")),
            (_, pending) => {
                self.warn_of_chain(pending.last().map(|&(earlier, _)| earlier), operator);
                operand = self.reduce(stacks, operand, operator.precedence())?;
            }
        }
        stacks.operands.push(operand);
        stacks.operators.push((operator, self.position));
        self.position += length;
        Ok(None)
    }

    /// The operator that comes next, and how many tokens spell it.
    fn infix(&self, stacks: &Stacks) -> Option<(Operator, usize)> {
        use BinaryOp::*;
        if let Some(found) = stacks.premises.as_ref().and_then(|_| self.temporal_infix()) {
            return Some(found);
        }
        let binary = match self.peek() {
            "->" if stacks.open > 0 => return Some((Operator::Then, 1)),
            ":" if stacks.open > 0 => return Some((Operator::Otherwise, 1)),
            "&&" => return Some((Operator::And, 1)),
            "||" => return Some((Operator::Or, 1)),
            "|" => BitOr,
            "^" => BitXor,
            "&" => BitAnd,
            "==" => Equal,
            "!=" => NotEqual,
            "<" => Less,
            "<=" => LessOrEqual,
            ">" => Greater,
            ">=" => GreaterOrEqual,
            "<<" => ShiftLeft,
            ">>" => ShiftRight,
            "+" => Add,
            "-" if self.peek_on_line() == "-" => Subtract,
            "*" => Multiply,
            "/" => Divide,
            "%" => Remainder,
            _ => return None,
        };
        Some((Operator::Binary(binary), 1))
    }

    fn close_parenthesis(&mut self, stacks: &mut Stacks, mut operand: Operand) -> Fallible<Operand> {
        if let Some((_, at)) = stacks.operators.pop_if(|(operator, _)| matches!(operator, Operator::Otherwise)) {
            stacks.operators.pop();
            let parts = stacks.operands.split_off(stacks.operands.len() - 2);
            let (condition, then) = (self.plain(&parts[0])?.id, self.plain(&parts[1])?.id);
            let id = self.add(Expr::Conditional { condition, then, otherwise: self.plain(&operand)?.id });
            self.forbid_conditional_run(at)?;
            operand.value = Value::Plain(Term { id, form: Form::Computed });
        }
        let Some((Operator::Open, start)) = stacks.operators.pop() else {
            return Err(self.expected("`:`").help("a conditional expression is `(condition -> value : value)`"));
        };
        stacks.open -= 1;
        self.enclosed -= 1;
        self.take();
        Ok(Operand { value: operand.value, start, end: self.position })
    }

    /// Applies the pending operators of at least the given precedence.
    fn reduce(&mut self, stacks: &mut Stacks, mut right: Operand, least: u8) -> Fallible<Operand> {
        while let Some((operator, at)) = stacks.operators.pop_if(|(operator, _)| operator.precedence() >= least) {
            let is_prefix = matches!(operator, Operator::Unary(_) | Operator::TemporalPrefix(_));
            let left = stacks.operands.pop_if(|_| !is_prefix);
            if let (Operator::Implies, Some(left), Some(premises)) = (operator, &left, &mut stacks.premises) {
                premises.push(self.premise(left)?);
            }
            let (start, end) = (left.as_ref().map_or(at, |left| left.start), right.end);
            let is_temporal = |operand: &Operand| matches!(operand.value, Value::Temporal(_));
            let value = if matches!(operator, Operator::TemporalPrefix(_) | Operator::TemporalInfix(_))
                || is_temporal(&right)
                || left.as_ref().is_some_and(is_temporal)
            {
                Value::Temporal(self.apply_temporal(operator, at, left, right)?)
            } else {
                let right = self.plain(&right)?;
                let left = left.map_or(Ok(right), |left| self.plain(&left))?;
                Value::Plain(self.apply(operator, at, left, right, stacks.premises.is_some())?)
            };
            right = Operand { value, start, end };
            EXPRESSIONS.check(self.model.expressions.len(), self.tokens[at])?;
        }
        Ok(right)
    }

    /// A prefix operator ignores `left`.
    fn apply(&mut self, operator: Operator, at: usize, left: Term, right: Term, in_formula: bool) -> Fallible<Term> {
        let tests_channel = !in_formula && (left.form == Form::ChannelTest || right.form == Form::ChannelTest);
        let expr = match operator {
            Operator::And | Operator::Or => {
                self.forbid_conditional_run(at)?;
                if let Operator::And = operator { Expr::And(left.id, right.id) } else { Expr::Or(left.id, right.id) }
            }
            _ if tests_channel => {
                let message = format!("`{}` cannot be applied to a test of a channel", self.text(self.tokens[at]));
                let help = "the opposite of `full` is `nfull`, and that of `empty` is `nempty`; or compare `len`";
                return Err(Problem::new(self.tokens[at], message).help(help));
            }
            Operator::Unary(operator) => Expr::Unary(operator, right.id),
            Operator::Binary(operator) => Expr::Binary(operator, left.id, right.id),
            Operator::Implies => Expr::Or(self.not(left.id), right.id),
            _ => Expr::Binary(BinaryOp::Equal, self.not(left.id), self.not(right.id)),
        };
        Ok(Term { id: self.add(expr), form: if tests_channel { Form::ChannelTest } else { Form::Computed } })
    }

    /// A `run` happens before the rest of its statement, so it must not depend on a condition there.
    fn forbid_conditional_run(&self, operator: usize) -> Fallible<()> {
        let Some((run, _)) = self.process.spawn else { return Ok(()) };
        let problem = Problem::new(run, "`run` cannot be part of a condition").help("make it a statement of its own");
        Err(problem.related(self.tokens[operator], "the condition is formed here"))
    }

    fn plain(&self, operand: &Operand) -> Fallible<Term> {
        match operand.value {
            Value::Plain(term) => Ok(term),
            Value::Temporal(_) => Err(Problem::new(self.tokens[operand.start], "a temporal formula is not a number")),
        }
    }
}
