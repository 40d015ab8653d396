//! LTL formulas. Each largest part without a temporal operator becomes one proposition.

use alloc::vec::Vec;

use super::limits::{FORMULA_NODES, STATEMENT_TEXT};
use super::syntax::{Form, Level, Node};
use super::{At, Fallible, Reader};
use crate::logic::Term;
use crate::model::formula::{Formula, Node as Ltl, NodeId};
use crate::model::ir::Premise;

/// Only so many implications of a formula are examined for vacuity.
const PREMISES: usize = 32;

#[derive(Default)]
struct Draft {
    formula: Formula,
    /// By the place of the implication. `None` in the draft of a premise.
    premises: Option<Vec<(At, Premise)>>,
}

impl Reader<'_> {
    pub(super) fn temporal_formula(&mut self, node: &Node) -> Fallible<(Formula, Vec<Premise>)> {
        let mut draft = Draft { formula: Formula::default(), premises: Some(Vec::new()) };
        self.temporal(node, &mut draft)?;
        // A premise about bound names alone only picks instances.
        let is_about_state =
            |premise: &Premise| premise.formula.nodes.iter().any(|it| matches!(it, Ltl::Proposition(_)));
        Ok((draft.formula, draft.premises.into_iter().flatten().map(|it| it.1).filter(is_about_state).collect()))
    }

    /// Adds the node's formula, whose root is the last that it adds.
    fn temporal(&mut self, node: &Node, draft: &mut Draft) -> Fallible<NodeId> {
        self.work(8, node.at)?;
        self.within(FORMULA_NODES, draft.formula.nodes.len(), node.at)?;
        if let Form::Infix(Level::Implies | Level::Entails) = node.form {
            self.premise(node, draft)?;
        }
        match (&node.form, self.tokens[node.at].kind) {
            (Form::Prefix, kind) if node.is_temporal && kind != "-" => {
                let operand = self.temporal(&node.operands[0], draft)?;
                Ok(draft.formula.push(match kind {
                    "!" => Ltl::Not(operand),
                    "[]" => Ltl::Always(operand),
                    "<>" => Ltl::Eventually(operand),
                    _ => Ltl::Next(operand),
                }))
            }
            (Form::Infix(Level::Entails), _) => {
                let implication = self.chain(Level::Implies, "-->", &node.operands, draft)?;
                Ok(draft.formula.push(Ltl::Always(implication)))
            }
            (&Form::Infix(level), kind) if level <= Level::Until => self.chain(level, kind, &node.operands, draft),
            (Form::Quantifier(indices), kind) if node.is_temporal => {
                let (join, mut so_far) = (binary(kind), None);
                self.for_each_instance(indices, &mut |reader| {
                    let instance = reader.temporal(&node.operands[0], draft)?;
                    so_far = Some(so_far.map_or(instance, |before| draft.formula.push(join(before, instance))));
                    Ok(())
                })?;
                Ok(draft.formula.root())
            }
            _ => self.formula(node).map(|truth| self.atom(truth, draft)),
        }
    }

    fn chain(&mut self, level: Level, operator: &str, operands: &[Node], draft: &mut Draft) -> Fallible<NodeId> {
        // A chain groups to the left, so its first operands are one part for as long as they are not temporal.
        let plain = operands.iter().take_while(|operand| !operand.is_temporal && level != Level::Until).count();
        let mut left = match plain {
            0 | 1 => self.temporal(&operands[0], draft)?,
            _ => {
                let truth = self.strictly(&mut |reader| reader.connective(level, &operands[..plain]))?;
                self.atom(truth, draft)
            }
        };
        for operand in &operands[plain.max(1)..] {
            let right = self.temporal(operand, draft)?;
            left = draft.formula.push(binary(operator)(left, right));
        }
        Ok(left)
    }

    /// A leading negation stays in the formula, so that the translator sees that `p` and `!p` exclude each other.
    fn atom(&mut self, truth: Term, draft: &mut Draft) -> NodeId {
        if truth.atom() == Term::TRUE {
            return draft.formula.push(Ltl::Constant(truth == Term::TRUE));
        }
        let atom = draft.formula.push(Ltl::Proposition(self.proposition(truth.atom())));
        if truth.is_negated() { draft.formula.push(Ltl::Not(atom)) } else { atom }
    }

    /// Under a quantifier, the premise is that some instance of the left side is true.
    fn premise(&mut self, implication: &Node, draft: &mut Draft) -> Fallible<()> {
        let (Some(premises), left) = (&mut draft.premises, &implication.operands[0]) else { return Ok(()) };
        let index = premises.iter().position(|known| known.0 == implication.at).unwrap_or(premises.len());
        if index == PREMISES {
            return Ok(());
        }
        if index == premises.len() {
            let (text, origin) = (self.quote(left.span.clone(), STATEMENT_TEXT), self.origin(left.span.start));
            premises.push((implication.at, Premise { formula: Formula::default(), text, origin }));
        }
        let formula = &mut premises[index].1.formula;
        let before = (!formula.nodes.is_empty()).then(|| formula.root());
        let mut own = Draft { formula: core::mem::take(formula), premises: None };
        let instance = self.temporal(left, &mut own)?;
        own.formula.nodes.extend(before.map(|before| Ltl::Or(before, instance)));
        *formula = own.formula;
        Ok(())
    }
}

fn binary(operator: &str) -> fn(NodeId, NodeId) -> Ltl {
    match operator {
        "/\\" | "forall" => Ltl::And,
        "\\/" | "exists" => Ltl::Or,
        "-->" => Ltl::Implies,
        "<-->" => Ltl::Equivalent,
        "until" => Ltl::Until,
        _ => Ltl::WeakUntil,
    }
}
