//! LTL formulas. Each largest part without a temporal operator stays an expression, and becomes one proposition.

use alloc::vec::Vec;

use super::Parser;
use super::expressions::{Operand, Operator, Stacks, Value};
use crate::lang::promela::limits::{FORMULA_TEXT, STATEMENT_TEXT};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::model::formula::{Formula, Node, NodeId};
use crate::model::ir::{Expr, ExprId, Premise, PropertyKind, UnaryOp};

impl Parser<'_> {
    pub(super) fn formula(&mut self) -> Fallible<PropertyKind> {
        let (start, mut stacks) = (self.position, Stacks::default());
        stacks.premises = Some(Vec::new());
        let operand = self.operation(&mut stacks)?;
        let text = self.transcript.quote(&self.tokens[start..self.position], FORMULA_TEXT);
        while self.eat(";") {}
        let formula = self.as_formula(operand.value);
        Ok(PropertyKind::Ltl { formula, text, premises: stacks.premises.unwrap_or_default() })
    }

    /// The operator that comes next, and how many tokens spell it. A declared name is not an operator.
    pub(super) fn temporal_prefix(&self) -> Option<(Operator, usize)> {
        let (node, length): (fn(NodeId) -> Node, _) = match (self.peek(), self.peek_at(1)) {
            ("[", "]") => (Node::Always, 2),
            ("<", ">") => (Node::Eventually, 2),
            _ if self.names.get(self.token()).is_some() && !self.starts_operand(1) => return None,
            ("always", _) => (Node::Always, 1),
            ("eventually", _) => (Node::Eventually, 1),
            ("X" | "next", _) => (Node::Next, 1),
            _ => return None,
        };
        Some((Operator::TemporalPrefix(node), length))
    }

    /// Whether the token at that distance can only start an operand.
    fn starts_operand(&self, distance: usize) -> bool {
        let token = self.tokens.get(self.position + distance);
        matches!(self.peek_at(distance), "(" | "!") || token.is_some_and(|&token| self.names.get(token).is_some())
    }

    pub(super) fn temporal_infix(&self) -> Option<(Operator, usize)> {
        Some(match (self.peek(), self.peek_at(1)) {
            ("<", "->") => (Operator::Equivalent, 2),
            ("/", "\\") => (Operator::And, 2),
            ("\\", "/") => (Operator::Or, 2),
            ("->" | "implies", _) => (Operator::Implies, 1),
            ("equivalent", _) => (Operator::Equivalent, 1),
            ("U" | "until" | "stronguntil", _) => (Operator::TemporalInfix(Node::Until), 1),
            ("W" | "weakuntil", _) => (Operator::TemporalInfix(Node::WeakUntil), 1),
            ("V" | "release", _) => (Operator::TemporalInfix(Node::Release), 1),
            _ => return None,
        })
    }

    pub(super) fn warn_of_chain(&mut self, earlier: Option<Operator>, next: Operator) {
        use Operator::{Equivalent, Implies, TemporalInfix};
        if let (Some(Implies), Implies | Equivalent)
        | (Some(Equivalent), Implies)
        | (Some(TemporalInfix(_)), TemporalInfix(_)) = (earlier, next)
        {
            let warning = Problem::new(self.token(), "this chain groups to the left, as in Spin");
            self.findings.warn(warning.help("textbooks group to the right: add parentheses to say which is meant"));
        }
    }

    pub(super) fn premise(&mut self, operand: &Operand) -> Fallible<Premise> {
        let formula = match &operand.value {
            Value::Plain(term) => self.proposition(term.id),
            Value::Temporal(formula) => formula.clone(),
        };
        let at = self.tokens[operand.start];
        self.charge(16 + formula.nodes.len(), at)?;
        let text = self.transcript.quote(&self.tokens[operand.start..operand.end], STATEMENT_TEXT);
        Ok(Premise { formula, text, origin: self.origin(at) })
    }

    pub(super) fn apply_temporal(
        &mut self,
        operator: Operator,
        at: usize,
        left: Option<Operand>,
        right: Operand,
    ) -> Fallible<Formula> {
        let left = left.map(|left| self.as_formula(left.value));
        let right = self.as_formula(right.value);
        let (mut formula, left, right) = match left {
            Some(left) => merge(left, right),
            None => {
                let root = right.root();
                (right, root, root)
            }
        };
        formula.push(match operator {
            Operator::Unary(UnaryOp::Not) => Node::Not(right),
            Operator::And => Node::And(left, right),
            Operator::Or => Node::Or(left, right),
            Operator::Implies => Node::Implies(left, right),
            Operator::Equivalent => Node::Equivalent(left, right),
            Operator::TemporalPrefix(node) => node(right),
            Operator::TemporalInfix(node) => node(left, right),
            _ => return Err(Problem::new(self.tokens[at], "this operator takes numbers, not temporal formulas")),
        });
        Ok(formula)
    }

    fn as_formula(&mut self, value: Value) -> Formula {
        match value {
            Value::Plain(term) => self.proposition(term.id),
            Value::Temporal(formula) => formula,
        }
    }

    /// A leading `!` stays in the formula, so that the translator sees that `p` and `!p` exclude each other.
    fn proposition(&mut self, mut id: ExprId) -> Formula {
        let mut negated = false;
        while let Expr::Unary(UnaryOp::Not, inner) = self.model.expressions[id.index()] {
            (id, negated) = (inner, !negated);
        }
        let mut formula = Formula::default();
        let atom = formula.push(match self.value_of(id) {
            Some(value) => Node::Constant(value != 0),
            None => Node::Proposition(*self.propositions.entry(id).or_insert_with(|| {
                self.model.propositions.push(id);
                self.model.propositions.len() as u32 - 1
            })),
        });
        if negated {
            formula.push(Node::Not(atom));
        }
        formula
    }
}

/// Both formulas in one, with their roots. The smaller is moved, so that a long chain costs little.
fn merge(left: Formula, right: Formula) -> (Formula, NodeId, NodeId) {
    let swapped = left.nodes.len() < right.nodes.len();
    let (mut kept, moved) = if swapped { (right, left) } else { (left, right) };
    let (kept_root, shift) = (kept.root(), kept.nodes.len() as NodeId);
    kept.nodes.extend(moved.nodes.into_iter().map(|mut node| {
        node.move_operands(&|operand| operand + shift);
        node
    }));
    let moved_root = kept.root();
    if swapped { (kept, moved_root, kept_root) } else { (kept, kept_root, moved_root) }
}
