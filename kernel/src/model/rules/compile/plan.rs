//! Plans how to list the solutions of a formula, one unknown number after another.
//!
//! This is bucket elimination. Each conjunct belongs to the last unknown in it. From the last unknown to the first,
//! the conjuncts are weakened to a sieve that is linear in that unknown, and Fourier and Motzkin's projection of the
//! sieve goes to the unknowns before it. Weakening costs only pruning, so it is the answer to whatever is too hard.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use crate::logic::{Domain, Linear, Number, Op, Sort, Substitution, Term, Terms};
use crate::memory::Fallible;
use crate::model::relation::definitions::between;

/// How deep to look into a formula, and at how many of its parts for each unknown.
const DEPTH: usize = 40;
const PARTS: usize = 4096;
const MAX_POINTS: usize = 256;
const MAX_PAIRS: usize = 64;
/// The ticks of the budget after which plans are made with no projection.
const EFFORT: usize = 50_000_000;

pub(super) struct Plan {
    /// What does not depend on the unknowns.
    pub test: Term,
    pub stages: Vec<Stage>,
}

pub(super) struct Stage {
    pub unknown: Term,
    pub points: Vec<Term>,
    pub sieve: Term,
    pub test: Term,
}

struct Planner<'t> {
    terms: &'t mut Terms,
    /// The position of the last unknown in each term, from 1; 0 if it has none.
    ranks: HashMap<Term, usize>,
    unknown: Term,
    rank: usize,
    parts_left: usize,
    is_weakened: bool,
}

/// A comparison `unknown + rest ? 0`, where it has the unknown as a summand and nowhere else.
struct Bound {
    /// The value of the unknown that makes the sum zero.
    root: Term,
    /// Whether it bounds the unknown from above, unless it is an equation or the negation of one.
    is_upper: bool,
    is_strict: bool,
}

pub(super) fn plan(terms: &mut Terms, formula: Term, unknowns: &[Term]) -> Fallible<Plan> {
    if unknowns.is_empty() {
        return Ok(Plan { test: formula, stages: Vec::new() });
    }
    let ranks = unknowns.iter().copied().zip(1..).collect();
    let mut planner = Planner { terms, ranks, unknown: Term::TRUE, rank: 0, parts_left: 0, is_weakened: false };
    let (mut buckets, mut stages) = (vec![Vec::new(); unknowns.len() + 1], Vec::new());
    planner.distribute(formula, &mut buckets)?;
    for (index, &unknown) in unknowns.iter().enumerate().rev() {
        (planner.unknown, planner.rank, planner.parts_left) = (unknown, index + 1, PARTS);
        let stage = planner.stage(&buckets.pop().unwrap_or_default())?;
        if planner.terms.budget().ticks() < EFFORT {
            planner.parts_left = PARTS;
            let projection = planner.project(stage.sieve, DEPTH)?;
            planner.distribute(projection, &mut buckets)?;
        }
        stages.push(stage);
    }
    stages.reverse();
    Ok(Plan { test: terms.all(&buckets[0])?, stages })
}

impl Planner<'_> {
    fn rank_of(&mut self, root: Term) -> usize {
        let mut pending = vec![root.atom()];
        while let Some(&term) = pending.last() {
            let (waiting, mut rank) = (pending.len(), 0);
            if !self.ranks.contains_key(&term) {
                for operand in self.terms.operands(term) {
                    match self.ranks.get(&operand.atom()) {
                        Some(&known) => rank = rank.max(known),
                        None => pending.push(operand.atom()),
                    }
                }
                if pending.len() > waiting {
                    continue;
                }
                self.ranks.insert(term, rank);
            }
            pending.pop();
        }
        self.ranks[&root.atom()]
    }

    fn has_unknown(&mut self, term: Term) -> bool {
        self.rank_of(term) == self.rank
    }

    fn distribute(&mut self, formula: Term, buckets: &mut [Vec<Term>]) -> Fallible<()> {
        for &conjunct in &self.terms.conjuncts(formula)? {
            if let Some(bucket) = buckets.get_mut(self.rank_of(conjunct)) {
                bucket.push(conjunct);
            }
        }
        Ok(())
    }

    fn domain(&mut self) -> Fallible<Term> {
        let (low, high) = match self.terms.domain(self.unknown).cloned() {
            Some(Domain::AtLeast(low)) => (low, None),
            Some(Domain::Range(low, high)) => (low, Some(high)),
            _ => return Ok(Term::TRUE),
        };
        between(self.terms, self.unknown, &low, high.as_ref())
    }

    fn stage(&mut self, conjuncts: &[Term]) -> Fallible<Stage> {
        let (domain, mut sieved, mut tested) = (self.domain()?, Vec::new(), Vec::new());
        for &conjunct in conjuncts {
            self.is_weakened = false;
            sieved.push(self.weaken(conjunct, DEPTH)?);
            tested.extend(self.is_weakened.then_some(conjunct));
        }
        sieved.push(domain);
        let mut sieve = self.terms.all(&sieved)?;
        let mut points = self.points(sieve)?;
        if points.len() > MAX_POINTS {
            (sieve, points, tested) = (domain, self.points(domain)?, conjuncts.to_vec());
        }
        Ok(Stage { unknown: self.unknown, points, sieve, test: self.terms.all(&tested)? })
    }

    fn spend(&mut self, depth: usize) -> bool {
        self.terms.budget().burn(16);
        self.parts_left = self.parts_left.saturating_sub(1);
        depth > 0 && self.parts_left > 0
    }

    /// A formula that this one implies, in which only `And` and negation are above the comparisons with the unknown.
    fn weaken(&mut self, formula: Term, depth: usize) -> Fallible<Term> {
        if !self.has_unknown(formula) || self.bound(formula)?.is_some() {
            return Ok(formula);
        }
        let negates = formula.is_negated();
        let cases = match (self.spend(depth), self.terms.op(formula), &self.terms.operands(formula).to_vec()[..]) {
            (true, Op::And, operands) => {
                let mut parts = Vec::new();
                for operand in operands {
                    parts.push(self.weaken(operand.negated_if(negates), depth - 1)?);
                }
                return if negates { self.terms.any(&parts) } else { self.terms.all(&parts) };
            }
            (true, Op::IfThenElse, &[condition, then, otherwise]) => Some([condition, then, otherwise]),
            (true, Op::Equal, &[a, b]) if self.terms.sort(a) == Sort::Bool => Some([a, b, !b]),
            (true, Op::Equal | Op::AtMost | Op::Below, &[form, _]) if self.terms.is_numeric(form) => {
                self.cases(formula.atom())?
            }
            _ => None,
        };
        let Some([condition, then, otherwise]) = cases else {
            self.is_weakened = true;
            return Ok(Term::TRUE);
        };
        let mut ways = [Term::FALSE; 2];
        for (way, (condition, branch)) in ways.iter_mut().zip([(condition, then), (!condition, otherwise)]) {
            let parts = [self.weaken(condition, depth - 1)?, self.weaken(branch.negated_if(negates), depth - 1)?];
            *way = self.terms.all(&parts)?;
        }
        self.terms.any(&ways)
    }

    /// The left side of a comparison of numbers, less its right side.
    fn difference(&mut self, formula: Term) -> Fallible<Option<Linear>> {
        match (self.terms.op(formula), self.terms.operands(formula)) {
            (Op::Equal | Op::AtMost | Op::Below, &[a, b]) if self.terms.is_numeric(a) => {
                self.terms.budget().burn(4 * self.terms.operands(a).len());
                self.terms.combine(a, b, &Number::MINUS_ONE).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Splits a comparison on the condition of a summand that is a choice and has the unknown.
    fn cases(&mut self, comparison: Term) -> Fallible<Option<[Term; 3]>> {
        let Some(difference) = self.difference(comparison)? else { return Ok(None) };
        let mut summands = difference.summands.iter();
        let choice = summands.find(|it| self.terms.op(it.0) == Op::IfThenElse && self.has_unknown(it.0));
        let Some((choice, coefficient)) = choice else { return Ok(None) };
        let mut cases: [Term; 3] = self.terms.parts(*choice);
        for case in &mut cases[1..] {
            let mut sum = difference.copy()?;
            sum.add_summand(*choice, &coefficient.negated(self.terms.budget())?)?;
            self.terms.accumulate(&mut sum, *case, coefficient)?;
            *case = self.terms.compare_with_zero(self.terms.op(comparison), sum)?;
        }
        Ok(Some(cases))
    }

    fn bound(&mut self, literal: Term) -> Fallible<Option<Bound>> {
        let (Some(mut rest), unknown) = (self.difference(literal)?, self.unknown) else { return Ok(None) };
        let Some(coefficient) = rest.coefficient(unknown).cloned() else { return Ok(None) };
        if rest.summands.iter().any(|it| it.0 != unknown && self.has_unknown(it.0)) {
            return Ok(None);
        }
        rest.scale(&Number::MINUS_ONE.over(&coefficient, self.terms.budget())?)?;
        rest.add_summand(unknown, &Number::ONE)?;
        let is_upper = coefficient.sign().is_gt() != literal.is_negated();
        let is_strict = (self.terms.op(literal) == Op::Below) != literal.is_negated();
        Ok(Some(Bound { root: self.terms.sum(&rest)?, is_upper, is_strict }))
    }

    /// The values of the unknown at which a comparison in the sieve may change its truth.
    fn points(&mut self, sieve: Term) -> Fallible<Vec<Term>> {
        let (mut points, mut pending, mut seen) = (Vec::new(), vec![sieve.atom()], HashMap::new());
        while let Some(formula) = pending.pop().filter(|_| points.len() <= MAX_POINTS) {
            if seen.insert(formula, 0usize).is_some() || !self.has_unknown(formula) {
                continue;
            }
            match self.bound(formula)? {
                Some(Bound { root, .. }) => {
                    let point = self.rounded(root)?;
                    points.extend((!points.contains(&point)).then_some(point));
                }
                None => pending.extend(self.terms.operands(formula).iter().map(|operand| operand.atom())),
            }
        }
        Ok(points)
    }

    /// For an integer unknown, the root rounded down, where that keeps it out of the machine's short rationals.
    fn rounded(&mut self, root: Term) -> Fallible<Term> {
        let (mut sum, budget) = (self.terms.linear(root)?, &self.terms.budget().clone());
        if self.terms.sort(self.unknown) == Sort::Real || !self.terms.is_over_integers(&sum) {
            return Ok(root);
        }
        let denominator = sum.content()?.gcd(&sum.constant, budget)?.denominator(budget)?;
        sum.scale(&denominator)?;
        let (dividend, divisor) = (self.terms.sum(&sum)?, self.terms.number(&denominator)?);
        self.terms.div(dividend, divisor)
    }

    /// A formula without the unknown that holds if the sieve does for some value of it.
    fn project(&mut self, sieve: Term, depth: usize) -> Fallible<Term> {
        if !self.spend(depth) {
            return Ok(Term::TRUE);
        }
        let (mut kept, mut literals, mut bounds, mut disjunctions) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &conjunct in &self.terms.conjuncts(sieve)? {
            let is_equation = self.terms.op(conjunct) == Op::Equal;
            match self.bound(conjunct)? {
                Some(Bound { root, .. }) if is_equation && !conjunct.is_negated() => {
                    return Substitution::of(self.terms.budget(), &[self.unknown], &[root])?.apply(self.terms, sieve);
                }
                Some(bound) => {
                    literals.push(conjunct);
                    bounds.extend((!is_equation).then_some(bound));
                }
                None if self.has_unknown(conjunct) => disjunctions.push(conjunct),
                None => kept.push(conjunct),
            }
        }
        let uppers = bounds.iter().filter(|bound| bound.is_upper && disjunctions.is_empty());
        let pairs = uppers.flat_map(|high| bounds.iter().filter(|low| !low.is_upper).map(move |low| (low, high)));
        for (low, high) in pairs.take(MAX_PAIRS) {
            kept.push(match low.is_strict || high.is_strict {
                true => self.terms.less(low.root, high.root)?,
                false => self.terms.at_most(low.root, high.root)?,
            });
        }
        let literals = self.terms.all(&literals)?;
        for disjunction in disjunctions {
            let mut ways = Vec::new();
            for &refused in &self.terms.conjuncts(!disjunction)? {
                let way = self.terms.and(!refused, literals)?;
                let way = self.project(way, depth - 1)?;
                ways.extend(self.terms.conjuncts(!way)?.iter().map(|&refused| !refused));
            }
            kept.push(self.terms.any(&ways)?);
        }
        self.terms.all(&kept)
    }
}
