//! Guesses at the steps until a formula is true, as terms.
//!
//! A conjunction is as far as its parts together, and a disjunction as its nearest. A comparison is as far as its two
//! sides are apart; or, for a variable that rules set to constants, as many settings as lead to the value.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use crate::logic::{Domain, Op, Sort, Term, Terms};
use crate::memory::Fallible;
use crate::model::digraph::Digraph;
use crate::model::relation::Relation;

const DEPTH: usize = 12;
/// The parts of one formula that are measured. Each of the others is one step away, or none.
const PARTS: usize = 512;
/// The most values of a variable whose settings are followed.
const MAX_VALUES: i64 = 32;
/// The ticks of the budget after which nothing more is measured.
const EFFORT: usize = 100_000_000;

pub(super) struct Distances {
    /// For each variable that is only set to constants, its lowest value and the values that may follow each.
    settings: HashMap<Term, (i64, Digraph)>,
    parts_left: usize,
}

/// The constants among which a term chooses, if that is all that it does.
fn constants(terms: &Terms, term: Term, unchanged: Term, depth: usize, found: &mut Vec<i64>) -> Option<()> {
    match (terms.op(term), terms.operands(term)) {
        (Op::IfThenElse, &[_, then, otherwise]) if depth > 0 => {
            [then, otherwise].into_iter().try_for_each(|branch| constants(terms, branch, unchanged, depth - 1, found))
        }
        _ if term == unchanged => Some(()),
        _ => terms.number_of(term)?.to_i64().map(|value| found.push(value)),
    }
}

impl Distances {
    pub fn new(relation: &Relation) -> Fallible<Self> {
        let (terms, mut settings) = (&relation.terms, HashMap::new());
        for symbol in relation.variables.iter().map(|variable| variable.symbol) {
            if let Some(Domain::Range(low, high)) = terms.domain(symbol)
                && let (Some(low), Some(high)) = (low.to_i64(), high.to_i64())
                && let Some(span @ 2..MAX_VALUES) = high.checked_sub(low)
            {
                settings.insert(symbol, (low, Digraph(vec![Vec::new(); span as usize + 1])));
            }
        }
        for rule in &relation.rules {
            let mut fixed = HashMap::new();
            for &test in
                terms.conjuncts(rule.guard)?.iter().filter(|it| terms.op(**it) == Op::Equal && !it.is_negated())
            {
                let [variable, value] = terms.parts(test);
                fixed.extend(terms.number_of(value).and_then(|value| value.to_i64()).map(|value| (variable, value)));
            }
            for &(variable, value) in &rule.updates {
                let (symbol, mut targets) = (relation.variables[variable as usize].symbol, Vec::new());
                let Some((low, graph)) = settings.get_mut(&symbol) else { continue };
                if constants(terms, value, symbol, 4, &mut targets).is_none() {
                    settings.remove(&symbol);
                    continue;
                }
                let (count, only) = (graph.0.len(), fixed.get(&symbol).map(|value| value.wrapping_sub(*low)));
                for (_, next) in (0..).zip(&mut graph.0).filter(|(from, _)| only.is_none_or(|only| only == *from)) {
                    for target in targets.iter().map(|target| target.wrapping_sub(*low) as u32) {
                        next.extend(((target as usize) < count && !next.contains(&target)).then_some(target));
                    }
                }
            }
        }
        Ok(Self { settings, parts_left: 0 })
    }

    /// An integer that is 0 where the formula holds. It knows nothing of the `unknowns`, which are in order.
    pub fn to(&mut self, terms: &mut Terms, formula: Term, unknowns: &[Term]) -> Fallible<Term> {
        self.parts_left = PARTS;
        if terms.budget().ticks() > EFFORT { terms.integer(0) } else { self.measure(terms, formula, unknowns, DEPTH) }
    }

    fn measure(&mut self, terms: &mut Terms, formula: Term, unknowns: &[Term], depth: usize) -> Fallible<Term> {
        let (zero, one, operands) = (terms.integer(0)?, terms.integer(1)?, terms.operands(formula).to_vec());
        self.parts_left = self.parts_left.saturating_sub(1);
        if terms.op(formula) == Op::And && depth > 0 && operands.len() < self.parts_left {
            let mut total = None;
            for operand in operands {
                let part = self.measure(terms, operand.negated_if(formula.is_negated()), unknowns, depth - 1)?;
                total = Some(match total {
                    Some(total) if formula.is_negated() => nearer(terms, total, part)?,
                    total => terms.add(total.unwrap_or(zero), part)?,
                });
            }
            return Ok(total.unwrap_or(zero));
        }
        if !unknowns.is_empty() && terms.symbols(&[formula])?.iter().any(|it| unknowns.binary_search(it).is_ok()) {
            return Ok(zero);
        }
        let far = match (terms.op(formula), formula.is_negated(), &operands[..]) {
            (_, _, &[form, _]) if terms.sort(form) != Sort::Int => one,
            (Op::AtMost, false, &[form, bound]) => terms.subtract(form, bound)?,
            (Op::AtMost, true, &[form, bound]) => terms.subtract(bound, form).and_then(|it| terms.add(it, one))?,
            (Op::Equal, false, &[form, value]) => self.apart(terms, form, value)?,
            _ => one,
        };
        terms.if_then_else(formula, zero, far)
    }

    fn apart(&self, terms: &mut Terms, form: Term, value: Term) -> Fallible<Term> {
        let wanted = terms.number_of(value).and_then(|value| value.to_i64());
        let Some(((low, graph), wanted)) = self.settings.get(&form).zip(wanted) else {
            let (above, below, is_below) =
                (terms.subtract(form, value)?, terms.subtract(value, form)?, terms.less(form, value)?);
            return terms.if_then_else(is_below, below, above);
        };
        let mut far = terms.integer(1)?;
        for (offset, steps) in (0..).zip(graph.distances_to(|offset| low + offset as i64 == wanted)) {
            if steps > 1 {
                let (from, steps) = (terms.integer(low + offset)?, terms.integer(i64::from(steps).min(MAX_VALUES))?);
                far = terms.equal(form, from).and_then(|is_there| terms.if_then_else(is_there, steps, far))?;
            }
        }
        Ok(far)
    }
}

fn nearer(terms: &mut Terms, a: Term, b: Term) -> Fallible<Term> {
    terms.less(a, b).and_then(|is_nearer| terms.if_then_else(is_nearer, a, b))
}
