//! Values of any size, and the value of a term. It shares nothing with the interpreter, so that each checks the other.

use alloc::{format, string::String, sync::Arc, vec, vec::Vec};

use hashbrown::HashMap;

use crate::logic::{Domain, Function, Number, Op, Sort, Term, Terms};
use crate::memory::{Budget, Fallible, GiveUp};

/// Equal values are equal structurally.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exact {
    Truth(bool),
    Number(Number),
    Array(Arc<Array>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    /// What all other cells hold.
    pub rest: Exact,
    /// In order of index. None holds `rest`.
    pub cells: Vec<(Number, Exact)>,
}

impl Array {
    fn find(&self, index: &Number) -> Result<usize, usize> {
        self.cells.binary_search_by(|cell| cell.0.cmp(index))
    }

    pub fn store(&mut self, index: &Number, value: &Exact) {
        let place = self.find(index).inspect(|&found| drop(self.cells.remove(found))).unwrap_or_else(|place| place);
        if *value != self.rest {
            self.cells.insert(place, (index.clone(), value.clone()));
        }
    }
}

impl Exact {
    /// False or 0.
    pub fn zero(sort: Sort) -> Self {
        if sort == Sort::Bool { Self::Truth(false) } else { Self::Number(Number::ZERO) }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Truth(true))
    }

    pub fn number(&self) -> Fallible<&Number> {
        if let Self::Number(number) = self { Ok(number) } else { Err(GiveUp::Undecided) }
    }

    fn array(&self) -> Fallible<&Array> {
        if let Self::Array(array) = self { Ok(array) } else { Err(GiveUp::Undecided) }
    }

    pub fn is_in(&self, domain: &Domain) -> bool {
        match (self, domain) {
            (Self::Truth(_), Domain::Any(Sort::Bool)) | (Self::Number(_), Domain::Any(Sort::Real)) => true,
            (Self::Number(number), Domain::Any(Sort::Int)) => number.is_integer(),
            (Self::Number(number), Domain::AtLeast(low)) => number.is_integer() && low <= number,
            (Self::Number(number), Domain::Range(low, high)) => number.is_integer() && low <= number && number <= high,
            (Self::Array(array), &Domain::Any(Sort::Array(cell))) => {
                let cell = &Domain::Any(cell.into());
                array.rest.is_in(cell)
                    && array.cells.iter().all(|(index, value)| index.is_integer() && value.is_in(cell))
            }
            _ => false,
        }
    }

    /// As a person would read it, given the names of its enumeration. An array ends in what all other cells hold.
    pub fn spell(&self, names: &[String]) -> String {
        match self {
            Self::Truth(truth) => format!("{truth}"),
            Self::Number(number) => {
                let name = number.to_i64().and_then(|number| names.get(usize::try_from(number).ok()?));
                name.cloned().unwrap_or_else(|| format!("{number}"))
            }
            Self::Array(array) => {
                let cells = array.cells.iter().map(|(index, value)| format!("{index}: {}, ", value.spell(&[])));
                format!("[{}else {}]", cells.collect::<String>(), array.rest.spell(&[]))
            }
        }
    }
}

/// Gives a function's value at some arguments.
pub(crate) type Interpretation<'a> = dyn FnMut(Function, Vec<Exact>) -> Fallible<Exact> + 'a;

/// The values of symbols, and of the terms over them that were asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values(pub HashMap<Term, Exact>);

impl Values {
    fn get(&self, term: Term) -> Option<Exact> {
        let value = self.0.get(&term.atom())?;
        Some(if term.is_negated() { Exact::Truth(!value.is_true()) } else { value.clone() })
    }

    /// Undecided if it needs a symbol that has no value.
    pub fn of(&mut self, terms: &Terms, root: Term, budget: &Budget, apply: &mut Interpretation) -> Fallible<Exact> {
        // Each term that is under way, with the values of those of its operands that it has needed.
        let mut pending = vec![(root, Vec::<Exact>::new())];
        while let Some((term, operands)) = pending.last_mut() {
            let value = match self.get(*term) {
                Some(known) => known,
                None => {
                    let next = match (terms.op(*term), &operands[..]) {
                        (Op::And, [.., Exact::Truth(false)]) | (Op::IfThenElse, [_, _]) => usize::MAX,
                        (Op::IfThenElse, [Exact::Truth(false)]) => 2,
                        _ => operands.len(),
                    };
                    match terms.operands(*term).get(next) {
                        Some(&operand) => pending.push((operand, Vec::new())),
                        None => drop(self.0.insert(term.atom(), operate(terms, *term, operands, budget, apply)?)),
                    }
                    continue;
                }
            };
            pending.pop();
            match pending.last_mut() {
                Some((_, operands)) => operands.push(value),
                None => return Ok(value),
            }
        }
        Err(GiveUp::Undecided)
    }
}

fn operate(
    terms: &Terms,
    term: Term,
    operands: &[Exact],
    budget: &Budget,
    apply: &mut Interpretation,
) -> Fallible<Exact> {
    Ok(match (terms.op(term), operands) {
        (Op::True, _) => Exact::Truth(true),
        (Op::Number(_), _) => Exact::Number(terms.constant(term)?.clone()),
        (Op::And | Op::IfThenElse, [.., last]) => last.clone(),
        (Op::Equal, [a, b]) => Exact::Truth(a == b),
        (Op::AtMost, [a, b]) => Exact::Truth(a.number()? <= b.number()?),
        (Op::Below, [a, b]) => Exact::Truth(a.number()? < b.number()?),
        (Op::Sum, [constant, pairs @ ..]) => {
            let add = |sum: Number, [a, b]: &[Exact; 2]| sum.plus(&a.number()?.times(b.number()?, budget)?, budget);
            Exact::Number(pairs.as_chunks().0.iter().try_fold(constant.number()?.clone(), add)?)
        }
        (Op::Div, [a, b]) => Exact::Number(a.number()?.over(b.number()?, budget)?.floor(budget)?),
        (Op::Mod, [a, b]) => Exact::Number(a.number()?.modulo(b.number()?, budget)?),
        (Op::Apply(function), _) => apply(function, operands.to_vec())?,
        (Op::Select, [array, index]) => {
            let array = array.array()?;
            array.find(index.number()?).map_or(&array.rest, |found| &array.cells[found].1).clone()
        }
        (Op::Store, [array, index, value]) => {
            let mut array = array.array()?.clone();
            array.store(index.number()?, value);
            Exact::Array(Arc::new(array))
        }
        (Op::Filled(_), [rest]) => Exact::Array(Arc::new(Array { rest: rest.clone(), cells: Vec::new() })),
        _ => return Err(GiveUp::Undecided),
    })
}
