//! All the values that a formula allows to some finite symbols.

use super::Smt;
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, GiveUp, List};

/// One row of values for each solution. More than `most` rows are [`GiveUp::Undecided`].
pub(crate) async fn solutions(
    terms: &mut Terms,
    formula: Term,
    symbols: &[Term],
    most: usize,
) -> Fallible<List<List<Term>>> {
    let budget = &terms.budget().clone();
    let (mut solver, mut rows) = (Smt::new(budget), List::new(budget));
    solver.assert(terms, formula)?;
    while solver.check(terms, &[]).await? {
        if rows.len() == most {
            return Err(GiveUp::Undecided);
        }
        let row = solver.model(terms)?.values(terms, symbols)?;
        let again = terms.all_equal(symbols, &row)?;
        solver.assert(terms, !again)?;
        rows.push(row)?;
    }
    Ok(rows)
}
