//! Pushes a formula's negations down to its propositions, without recursion.
//!
//! A chain of `&&`, `||`, `->` and `!` that amounts to one conjunction or disjunction is built in one go, so its
//! length costs neither depth nor quadratic time, and the rewrite rules see all its operands together.

use alloc::vec;
use alloc::vec::Vec;

use super::Literal;
use super::budget::{Budget, TooLarge, VECTOR};
use super::rewrite::Junction;
use super::terms::{FALSE, TRUE, Term, TermId, Terms};
use crate::model::formula::{Formula, Node, NodeId};

/// A node as it stands, or negated.
#[derive(Clone, Copy)]
struct Signed {
    node: NodeId,
    positive: bool,
}

impl Signed {
    fn index(self) -> usize {
        2 * self.node as usize + usize::from(self.positive)
    }
}

pub(super) fn normalise(formula: &Formula, terms: &mut Terms) -> Result<TermId, TooLarge> {
    terms.budget.spend(formula.nodes.len().saturating_mul(2 * VECTOR))?;
    let slots = 2 * formula.nodes.len();
    let root = Signed { node: formula.root(), positive: true };
    let mut needed = vec![false; slots];
    needed[root.index()] = true;

    // From the root down, find the nodes that need a term and the operands of each.
    let mut chains = Chains { formula, last_chain: vec![usize::MAX; slots] };
    let mut plan = Vec::new();
    for node in (0..=root.node).rev() {
        for signed in [true, false].map(|positive| Signed { node, positive }) {
            if needed[signed.index()] {
                let operands = chains.operands(signed, &mut terms.budget)?;
                operands.iter().for_each(|operand| needed[operand.index()] = true);
                plan.push((signed, operands));
            }
        }
    }

    let mut built = vec![FALSE; slots];
    for (signed, operands) in plan.into_iter().rev() {
        let operands: Vec<_> = operands.iter().map(|operand| built[operand.index()]).collect();
        built[signed.index()] = build(formula.nodes[signed.node as usize], signed.positive, &operands, terms)?;
    }
    Ok(built[root.index()])
}

fn junction_of(node: Node, positive: bool) -> Option<Junction> {
    match (node, positive) {
        (Node::And(..), true) | (Node::Or(..) | Node::Implies(..), false) => Some(Junction::And),
        (Node::And(..), false) | (Node::Or(..) | Node::Implies(..), true) => Some(Junction::Or),
        _ => None,
    }
}

fn direct_operands(node: Node, positive: bool) -> Vec<Signed> {
    let same = |node| Signed { node, positive };
    let flipped = |node| Signed { node, positive: !positive };
    match node {
        Node::Constant(_) | Node::Proposition(_) => Vec::new(),
        Node::Not(a) => vec![flipped(a)],
        Node::Next(a) | Node::Always(a) | Node::Eventually(a) => vec![same(a)],
        Node::Implies(a, b) => vec![flipped(a), same(b)],
        Node::Equivalent(a, b) => {
            vec![Signed { node: a, positive: true }, same(b), Signed { node: a, positive: false }, flipped(b)]
        }
        Node::And(a, b) | Node::Or(a, b) | Node::Until(a, b) | Node::WeakUntil(a, b) | Node::Release(a, b) => {
            vec![same(a), same(b)]
        }
    }
}

struct Chains<'a> {
    formula: &'a Formula,
    /// The head of the last chain to pass each node, so that a chain opens a shared node only once.
    last_chain: Vec<usize>,
}

impl Chains<'_> {
    fn operands(&mut self, head: Signed, budget: &mut Budget) -> Result<Vec<Signed>, TooLarge> {
        budget.spend(3 * VECTOR)?;
        let node = self.formula.nodes[head.node as usize];
        let mut open = direct_operands(node, head.positive);
        let Some(junction) = junction_of(node, head.positive) else { return Ok(open) };
        let mut leaves = Vec::new();
        while let Some(signed) = open.pop() {
            budget.spend(16)?;
            if core::mem::replace(&mut self.last_chain[signed.index()], head.index()) == head.index() {
                continue;
            }
            let node = self.formula.nodes[signed.node as usize];
            if matches!(node, Node::Not(_)) || junction_of(node, signed.positive) == Some(junction) {
                open.extend(direct_operands(node, signed.positive));
            } else {
                leaves.push(signed);
            }
        }
        Ok(leaves)
    }
}

/// `operands` already carry the signs that [`direct_operands`] gave them.
fn build(node: Node, positive: bool, operands: &[TermId], terms: &mut Terms) -> Result<TermId, TooLarge> {
    match (node, positive) {
        (Node::Constant(value), _) => Ok(if value == positive { TRUE } else { FALSE }),
        (Node::Proposition(proposition), _) => terms.add(Term::Literal(Literal { proposition, positive })),
        (Node::Not(_), _) => Ok(operands[0]),
        (Node::And(..), true) | (Node::Or(..) | Node::Implies(..), false) => terms.join(Junction::And, operands),
        (Node::And(..), false) | (Node::Or(..) | Node::Implies(..), true) => terms.join(Junction::Or, operands),
        (Node::Equivalent(..), _) => {
            let cases = [terms.join(Junction::And, &operands[..2])?, terms.join(Junction::And, &operands[2..])?];
            terms.join(Junction::Or, &cases)
        }
        (Node::Next(_), _) => terms.next(operands[0]),
        (Node::Always(_), true) | (Node::Eventually(_), false) => terms.always(operands[0]),
        (Node::Always(_), false) | (Node::Eventually(_), true) => terms.eventually(operands[0]),
        (Node::Until(..), true) | (Node::Release(..), false) => terms.until(operands[0], operands[1]),
        (Node::Until(..), false) | (Node::Release(..), true) => terms.release(operands[0], operands[1]),
        // a W b is b R (a || b), and so its negation is !b U (!a && !b).
        (Node::WeakUntil(..), true) => {
            terms.join(Junction::Or, operands).and_then(|either| terms.release(operands[1], either))
        }
        (Node::WeakUntil(..), false) => {
            terms.join(Junction::And, operands).and_then(|neither| terms.until(operands[1], neither))
        }
    }
}
