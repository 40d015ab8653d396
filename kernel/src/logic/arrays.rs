//! Arrays indexed by all integers.

use super::{Op, Scalar, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp};

impl Terms {
    fn cell_sort(&self, array: Term, index: Term) -> Fallible<Sort> {
        self.expect(index, Sort::Int).and(self.expect(array, self.sort(array)))?;
        if let Sort::Array(cell) = self.sort(array) { Ok(cell.into()) } else { Err(GiveUp::Undecided) }
    }

    /// The array with one value in every cell.
    pub fn filled(&mut self, cell: Scalar, value: Term) -> Fallible<Term> {
        self.expect(value, cell.into())?;
        self.intern(Op::Filled(cell), Sort::Array(cell), &[value])
    }

    /// A cell of an array.
    pub fn select(&mut self, mut array: Term, index: Term) -> Fallible<Term> {
        let sort = self.cell_sort(array, index)?;
        loop {
            self.budget().burn(1);
            match (self.op(array), self.operands(array)) {
                (Op::Filled(_), &[value]) => return Ok(value),
                (Op::Store, &[_, at, value]) if at == index => return Ok(value),
                (Op::Store, &[before, at, _]) if self.is_value(at) && self.is_value(index) => array = before,
                _ => return self.intern(Op::Select, sort, &[array, index]),
            }
        }
    }

    /// An array with one cell changed.
    pub fn store(&mut self, mut array: Term, index: Term, value: Term) -> Fallible<Term> {
        self.expect(value, self.cell_sort(array, index)?)?;
        if self.op(array) == Op::Store && self.operands(array)[1] == index {
            array = self.operands(array)[0];
        }
        self.intern(Op::Store, self.sort(array), &[array, index, value])
    }

    /// Compares two constants. One array can be written in many ways.
    pub(super) fn are_same_array(&mut self, a: Term, b: Term) -> Fallible<bool> {
        let mut bases = [a, b];
        for base in &mut bases {
            while let (Op::Store, &[before, index, _]) = (self.op(*base), self.operands(*base)) {
                if self.select(a, index)? != self.select(b, index)? {
                    return Ok(false);
                }
                *base = before;
            }
        }
        Ok(bases[0] == bases[1])
    }
}
