//! A safety property as the targets that a symbolic engine must not reach.

use crate::check::property::Property;
use crate::check::{Model, Options};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, List};
use crate::model::formula::{Formula, Node};
use crate::model::ir::PropertyKind;
use crate::model::relation::Relation;
use crate::prove::Target;
use crate::system::Violation;

/// What a part of a formula comes to.
#[derive(Clone, Copy)]
enum Meaning {
    Now(Term),
    Always(Term),
    Eventually(Term),
    Other,
}

/// The `p` of a formula that says `[] p`, given the truth of each proposition.
fn invariant_of(terms: &mut Terms, formula: &Formula, truth: &dyn Fn(u32) -> Option<Term>) -> Fallible<Option<Term>> {
    use Meaning::{Always, Eventually, Now, Other};
    let mut meanings: List<Meaning> = List::new(terms.budget());
    for &node in &formula.nodes {
        let of = |node: u32| meanings[node as usize];
        let meaning = match node {
            Node::Constant(truth) => Now(truth.into()),
            Node::Proposition(index) => truth(index).map_or(Other, Now),
            Node::Not(operand) | Node::Always(operand) | Node::Eventually(operand) => match (node, of(operand)) {
                (Node::Not(_), Now(p)) => Now(!p),
                (Node::Not(_), Always(p)) => Eventually(!p),
                (Node::Not(_), Eventually(p)) => Always(!p),
                (Node::Always(_), Now(p) | Always(p)) => Always(p),
                (Node::Eventually(_), Now(p) | Eventually(p)) => Eventually(p),
                _ => Other,
            },
            Node::And(a, b) | Node::Or(a, b) | Node::Implies(a, b) | Node::Equivalent(a, b) => {
                match (node, of(a), of(b)) {
                    (Node::And(..), Now(p), Now(q)) => Now(terms.and(p, q)?),
                    (Node::And(..), Always(p), Always(q)) => Always(terms.and(p, q)?),
                    (Node::Or(..), Now(p), Now(q)) => Now(terms.or(p, q)?),
                    (Node::Or(..), Eventually(p), Eventually(q)) => Eventually(terms.or(p, q)?),
                    (Node::Implies(..), Now(p), Now(q)) => Now(terms.implies(p, q)?),
                    (Node::Equivalent(..), Now(p), Now(q)) => Now(terms.equal(p, q)?),
                    _ => Other,
                }
            }
            _ => Other,
        };
        meanings.push(meaning)?;
    }
    Ok(if let Some(&Always(invariant)) = meanings.last() { Some(invariant) } else { None })
}

/// `None` if the property is not about reaching a state. `terms` is a copy of the relation's.
pub(in crate::check) fn targets(
    terms: &mut Terms,
    (model, relation): (&Model, &Relation),
    property: Property,
    options: &Options,
) -> Fallible<Option<List<Target>>> {
    let mut targets = List::new(terms.budget());
    let mut add = |condition, rule| targets.extend((condition != Term::FALSE).then_some(Target { condition, rule }));
    let proposition = |index: u32| relation.propositions.get(index as usize);
    let invariant = match property.kind(model) {
        None if property == Property::Safety => {
            if options.ignore_deadlocks {
                Term::TRUE
            } else {
                !relation.deadlock
            }
        }
        Some(&PropertyKind::Invariant(index)) => relation.propositions[index as usize].holds,
        Some(PropertyKind::Ltl { formula, .. }) => {
            let Some(mut invariant) = invariant_of(terms, formula, &|index| Some(proposition(index)?.holds))? else {
                return Ok(None);
            };
            for node in &formula.nodes {
                if let Node::Proposition(index) = *node {
                    invariant = terms.and(invariant, !proposition(index).map_or(Term::TRUE, |it| it.undefined))?;
                }
            }
            terms.implies(relation.observable, invariant)?
        }
        _ => return Ok(None),
    };
    add(!invariant, None)?;
    // A run-time error leaves a Promela run without a future, so no property holds of it. FTS drops the step.
    let counts = |violation| match violation {
        Violation::Assertion => property == Property::Safety && !options.ignore_assertions,
        _ => property == Property::Safety || model.ir().relation.is_none(),
    };
    for (index, rule) in relation.rules.iter().enumerate() {
        let mut faults = rule.faults.iter().filter(|fault| counts(fault.violation));
        faults.try_for_each(|fault| add(fault.condition, Some(index as u32)))?;
    }
    Ok(Some(targets))
}

/// False for the kinds of property that never do.
pub(super) fn may_have_targets(model: &Model, property: Property) -> bool {
    let is_temporal =
        |node: &Node| matches!(node, Node::Next(_) | Node::Until(..) | Node::WeakUntil(..) | Node::Release(..));
    match property.kind(model) {
        Some(PropertyKind::Ltl { formula, .. }) => !formula.nodes.iter().any(is_temporal),
        Some(PropertyKind::Invariant(_)) => true,
        _ => property == Property::Safety,
    }
}
