//! Proofs that linear constraints have no rational solution.

use super::{Bound, Row, Side, Simplex, Value};
use crate::logic::{Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp, List, Map};

/// A multiplier for each literal, by which they sum to an absurdity; `None` if they have a rational solution.
///
/// A literal is an inequality or its negation, or a numeric equality. It says `d <= 0`, `d < 0` or `d = 0`, where `d`
/// is `form - bound`; or when negated `bound - form`, and 1 more if the form is an integer. Only the multipliers of
/// equalities may be negative. Summands are opaque, and domains are not assumed.
pub(crate) async fn farkas(terms: &mut Terms, literals: &[Term]) -> Fallible<Option<List<Number>>> {
    let budget = &terms.budget().clone();
    let (mut simplex, mut unknowns) = (Simplex::new(budget), Map::new(budget));
    for (reason, &literal) in (0..).zip(literals) {
        let (op, is_negated) = (terms.op(literal), literal.is_negated());
        if !matches!((op, is_negated), (Op::AtMost | Op::Below, _) | (Op::Equal, false)) {
            return Err(GiveUp::Undecided);
        }
        let [form, bound] = terms.parts(literal);
        let (mut row, mut limit) = (Row::new(budget), Value::exact(terms.constant(bound)?.clone()));
        for (summand, coefficient) in &terms.linear(form)?.summands {
            let new = || simplex.add_variable(&Row::new(budget), false);
            let unknown = unknowns.get(summand.0).map_or_else(new, Ok)?;
            unknowns.insert(summand.0, unknown)?;
            row.add_entry(unknown, if is_negated { coefficient.negated(budget)? } else { coefficient.clone() })?;
        }
        if is_negated && terms.sort(form) == Sort::Int {
            limit.rational = limit.rational.plus(&Number::ONE, budget)?;
        } else if (op == Op::Below) != is_negated {
            limit.infinitesimal = Number::MINUS_ONE;
        }
        if is_negated {
            limit.rational = limit.rational.negated(budget)?;
        }
        // With a row for each literal, every conflict is that of a row.
        let (variable, bound) = (simplex.add_variable(&row, false)?, Bound { limit, reason });
        if op == Op::Equal {
            simplex.set_bound(variable, Side::Lower, bound.clone())?;
        }
        simplex.set_bound(variable, Side::Upper, bound)?;
        budget.pause().await;
    }
    if simplex.is_feasible().await? {
        return Ok(None);
    }
    let mut multipliers = List::filled(budget, literals.len(), Number::ZERO)?;
    simplex.conflict.iter().for_each(|(place, weight)| multipliers[*place as usize] = weight.clone());
    Ok(Some(multipliers))
}
