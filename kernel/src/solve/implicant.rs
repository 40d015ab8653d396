//! Why a formula holds under a valuation: literals that hold there too, and that together imply it.

use crate::logic::{Domain, Op, Term, TermMap, Terms, Valuation};
use crate::memory::{Fallible, List};

struct Explainer<'a> {
    terms: &'a mut Terms,
    valuation: &'a mut Valuation,
    /// The formulas whose truth or falsehood is still to be explained.
    pending: List<Term>,
    explained: TermMap,
    resolved: TermMap,
}

/// The literals are in order. They contain no choice and no read of a store, and a disequality between numbers only
/// where a ranged symbol differs from a constant.
pub(crate) fn implicant(terms: &mut Terms, valuation: &mut Valuation, formulas: &[Term]) -> Fallible<List<Term>> {
    let budget = &terms.budget().clone();
    let (explained, resolved) = (TermMap::new(budget), TermMap::new(budget));
    let mut explainer = Explainer { terms, valuation, pending: List::of(budget, formulas)?, explained, resolved };
    let mut literals = List::new(budget);
    while let Some(formula) = explainer.pending.pop() {
        if formula.atom() != Term::TRUE && explainer.explained.get(formula).is_none() {
            explainer.explained.insert(formula, formula)?;
            literals.extend(explainer.explain(formula.atom())?)?;
        }
    }
    literals.sort_unstable();
    literals.dedup();
    Ok(literals)
}

impl Explainer<'_> {
    fn holds(&mut self, formula: Term) -> Fallible<bool> {
        self.valuation.holds(self.terms, formula)
    }

    /// Passes the question on to other formulas, or answers it with a literal.
    fn explain(&mut self, atom: Term) -> Fallible<Option<Term>> {
        let truth = self.holds(atom)?;
        let operands = List::of(self.terms.budget(), self.terms.operands(atom))?;
        match (self.terms.op(atom), &*operands) {
            (Op::And, _) if !truth => {
                let mut chosen = None;
                for &operand in &operands {
                    if (chosen.is_none() || self.explained.get(operand).is_some()) && !self.holds(operand)? {
                        chosen = Some(operand);
                    }
                }
                self.pending.extend(chosen)?;
            }
            (Op::IfThenElse, &[condition, then, otherwise]) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.pending.append(&[condition, branch])?;
            }
            _ if self.terms.is_connective(atom) => self.pending.append(&operands)?,
            (op, _) => match (self.resolve(atom)?, op, &*operands) {
                (simpler, ..) if simpler != atom => self.pending.push(simpler)?,
                (_, Op::Equal, &[form, bound]) if !truth && self.is_unranged_number(form) => {
                    let below = self.terms.less(form, bound)?;
                    return Ok(Some(if self.holds(below)? { below } else { self.terms.less(bound, form)? }));
                }
                _ => return Ok(Some(atom.negated_if(!truth))),
            },
        }
        Ok(None)
    }

    fn is_unranged_number(&self, form: Term) -> bool {
        self.terms.is_numeric(form) && !matches!(self.terms.domain(form), Some(Domain::Range(..)))
    }

    /// The term with each choice replaced by the branch that is taken, whose condition is then to be explained.
    fn resolve(&mut self, root: Term) -> Fallible<Term> {
        let mut stack = List::of(self.terms.budget(), &[root])?;
        while let Some(term) = stack.last().map(|term| term.atom()) {
            if self.resolved.get(term).is_some() {
                stack.pop();
                continue;
            }
            let branch = self.branch(term)?;
            let mut operands = List::new(self.terms.budget());
            operands.append(if branch.is_some() { branch.as_slice() } else { self.terms.operands(term) })?;
            let waiting = stack.len();
            for operand in operands.iter_mut() {
                match self.resolved.get(*operand) {
                    Some(done) => *operand = done,
                    None => stack.push(*operand)?,
                }
            }
            if stack.len() == waiting {
                let done = if branch.is_some() { operands[0] } else { self.terms.rebuild(term, &operands)? };
                self.resolved.insert(term, done)?;
            }
        }
        Ok(self.resolved.get(root).unwrap_or(root))
    }

    fn branch(&mut self, term: Term) -> Fallible<Option<Term>> {
        let [condition, then, otherwise] = match (self.terms.op(term), self.terms.operands(term)) {
            (Op::IfThenElse, _) => self.terms.parts(term),
            (Op::Select, &[array, index]) if self.terms.op(array) == Op::Store => {
                let [before, at, value] = self.terms.parts(array);
                [self.terms.equal(at, index)?, value, self.terms.select(before, index)?]
            }
            _ => return Ok(None),
        };
        self.pending.push(condition)?;
        Ok(Some(if self.holds(condition)? { then } else { otherwise }))
    }
}
