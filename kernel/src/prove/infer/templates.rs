//! What is worth conjecturing about a problem, judged by its own formulas.

use super::conjecture::{Conjecture, Shape, constant_of};
use crate::logic::{Domain, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};
use crate::model::relation::Relation;
use crate::prove::predicates::{atoms, data_of, is_control};
use crate::prove::problem::Problem;

const MAX_QUANTITIES: usize = 256;
/// Only among so few variables is every pair worth a conjecture.
const MAX_PAIRED: usize = 8;
const MAX_CASE_SPLITS: usize = 24;

pub(super) struct Templates {
    /// The variables that are numbers or words, enumerations aside.
    numbers: List<Term>,
    /// For each Boolean or enumeration, its values as conditions.
    controls: List<List<Term>>,
    /// The atoms that speak of data.
    comparisons: List<Term>,
}

impl Templates {
    pub fn new(terms: &mut Terms, problem: &Problem, relation: &Relation) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let (mut numbers, mut controls, mut comparisons) = (List::new(budget), List::new(budget), List::new(budget));
        for variable in &relation.variables {
            let symbol = variable.symbol;
            match (terms.sort(symbol), variable.enumeration) {
                (Sort::Bool, _) => controls.push(List::of(budget, &[!symbol, symbol])?)?,
                (Sort::Int, Some(enumeration)) => {
                    let mut cases = List::new(budget);
                    for value in 0..relation.enumerations[enumeration as usize].len() {
                        let value = terms.integer(value as i64)?;
                        cases.push(terms.equal(symbol, value)?)?;
                    }
                    controls.push(cases)?;
                }
                (Sort::Int | Sort::Real | Sort::Word, _) => numbers.push(symbol)?,
                _ => {}
            }
        }
        numbers.truncate(MAX_QUANTITIES);
        for &atom in &atoms(terms, problem, &problem.roots()?)? {
            comparisons.extend((!data_of(terms, atom)?.is_empty()).then_some(atom))?;
        }
        Ok(Self { numbers, controls, comparisons })
    }

    /// Finite problems are for the other engines.
    pub fn has_data(&self, terms: &Terms) -> bool {
        self.numbers.iter().any(|&number| !is_control(terms, number))
    }

    /// With `counts_control`, each value of a control variable but the first is a quantity too, as 0 or 1.
    pub fn equations(&self, terms: &mut Terms, scope: Term, counts_control: bool) -> Fallible<Conjecture> {
        let (zero, one, mut quantities) = (terms.integer(0)?, terms.integer(1)?, self.numbers.copy()?);
        for &case in
            self.controls.iter().filter(|_| counts_control).flat_map(|cases| cases.iter().skip(1)).take(MAX_QUANTITIES)
        {
            let count = terms.if_then_else(case, one, zero)?;
            quantities.extend((!terms.is_value(count)).then_some(count))?;
        }
        let equations = List::new(terms.budget());
        Conjecture::new(terms, scope, Shape::Affine { quantities, equations })
    }

    /// The variables, and where they are few, their differences and perhaps their sums.
    fn quantities(&self, terms: &mut Terms, with_sums: bool) -> Fallible<List<Term>> {
        let (mut quantities, mut paired) = (self.numbers.copy()?, self.numbers.copy()?);
        paired.retain(|&number| terms.is_numeric(number) && !is_control(terms, number));
        for (position, &second) in paired.iter().enumerate().filter(|_| paired.len() <= MAX_PAIRED) {
            for &first in &paired[..position] {
                quantities.push(terms.subtract(first, second)?)?;
                quantities.extend(with_sums.then(|| terms.add(first, second)).transpose()?)?;
            }
        }
        Ok(quantities)
    }

    /// Bounds on the quantities and on whatever the problem compares, near zero or near what it is compared with.
    pub fn bounds(&self, terms: &mut Terms, scope: Term, conjectures: &mut List<Conjecture>) -> Fallible<()> {
        let budget = &terms.budget().clone();
        let mut compared = List::new(budget);
        for &atom in &self.comparisons {
            if let (Op::Equal | Op::AtMost | Op::Below | Op::WordLess, &[a, b]) = (terms.op(atom), terms.operands(atom))
            {
                let (quantity, limit) = if terms.is_value(a) { (b, a) } else { (a, b) };
                compared.extend(constant_of(terms, limit).map(|limit| (quantity, limit)))?;
            }
        }
        let mut quantities = self.quantities(terms, false)?;
        quantities.extend(compared.iter().map(|pair| pair.0).take(MAX_QUANTITIES))?;
        quantities.sort_unstable();
        quantities.dedup();
        for (&quantity, is_upper) in quantities.iter().flat_map(|quantity| [(quantity, false), (quantity, true)]) {
            if !is_upper
                && matches!(terms.domain(quantity), Some(Domain::AtLeast(_)))
                && self.numbers.len() > MAX_PAIRED
            {
                continue;
            }
            let mut thresholds = List::new(budget);
            for limit in compared.iter().filter(|pair| pair.0 == quantity).map(|pair| &pair.1).chain([&Number::ZERO]) {
                (-1..=1).try_for_each(|offset| thresholds.push(limit.plus(&offset.into(), budget)?))?;
            }
            let is_word = terms.sort(quantity) == Sort::Word;
            thresholds.retain(|limit| !is_word || limit.to_i64().is_some_and(|limit| i32::try_from(limit).is_ok()));
            let shape = Shape::Bound { quantity, is_upper, thresholds };
            conjectures.push(Conjecture::new(terms, scope, shape)?)?;
        }
        Ok(())
    }

    pub fn congruences(&self, terms: &mut Terms, conjectures: &mut List<Conjecture>) -> Fallible<()> {
        for &quantity in &self.quantities(terms, true)? {
            if terms.sort(quantity) != Sort::Real && self.numbers.len() <= 2 * MAX_PAIRED {
                let shape = Shape::Congruence { quantity, residue: Number::ZERO, modulus: Number::ZERO };
                conjectures.push(Conjecture::new(terms, Term::TRUE, shape)?)?;
            }
        }
        Ok(())
    }

    /// Ways to divide the states, in whose parts other laws may hold: by control, by a comparison, or by parity.
    pub fn case_splits(&self, terms: &mut Terms) -> Fallible<List<List<Term>>> {
        let (budget, two, zero) = (&terms.budget().clone(), terms.integer(2)?, terms.integer(0)?);
        let mut conditions = List::new(budget);
        for &number in self.numbers.iter().filter(|_| self.numbers.len() <= MAX_PAIRED) {
            if terms.sort(number) == Sort::Int {
                let rest = terms.modulo(number, two)?;
                conditions.push(terms.equal(rest, zero)?)?;
            }
        }
        let mut splits = List::new(budget);
        self.controls.iter().take(MAX_CASE_SPLITS).try_for_each(|cases| splits.push(cases.copy()?))?;
        // Where a variable is compared with several constants, it may well be a program counter.
        for &number in &self.numbers {
            let is_case = |&&atom: &&Term| {
                terms.op(atom) == Op::Equal
                    && terms.operands(atom)[0] == number
                    && terms.is_value(terms.operands(atom)[1])
            };
            let mut cases = List::collect(budget, self.comparisons.iter().filter(is_case).copied())?;
            if cases.len() > 1 {
                cases.push(!terms.any(&cases)?)?;
                splits.push(cases)?;
            }
        }
        for &condition in self.comparisons.iter().take(MAX_CASE_SPLITS).chain(&conditions) {
            splits.push(List::of(budget, &[condition, !condition])?)?;
        }
        Ok(splits)
    }
}
