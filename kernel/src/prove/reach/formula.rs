//! A set of states as a formula over the problem's variables.

use super::space::{NARROW_BITS, Slot};
use super::widths::{Widths, fits};
use crate::logic::{Domain, Number, Sort, Term, Terms, WordOp};
use crate::memory::{Fallible, GiveUp, List, Map};
use crate::solve::bdd::Decision;

/// The last of a run of values that lead to one decision, and that decision.
type Run = (u32, u32);

/// The symbol's value with this number, from its least. A word has no sign here.
fn value(terms: &mut Terms, symbol: Term, place: u32) -> Fallible<Term> {
    match terms.domain(symbol) {
        Some(Domain::Range(low, _)) => terms.number(&low.plus(&(place as i32).into(), terms.budget())?),
        _ => terms.word(place as i32),
    }
}

/// Says that one bit of the symbol is set.
fn bit(terms: &mut Terms, symbol: Term, place: usize) -> Fallible<Term> {
    let zero = value(terms, symbol, 0)?;
    if terms.sort(symbol) == Sort::Word {
        let mask = terms.word(1 << place)?;
        return terms.words(WordOp::And, symbol, mask).and_then(|masked| terms.equal(masked, zero)).map(|clear| !clear);
    }
    let weight = (0..place).try_fold(Number::ONE, |weight, _| weight.plus(&weight, terms.budget()))?;
    let (weight, offset) = (terms.number(&weight)?, terms.subtract(symbol, zero)?);
    let period = terms.add(weight, weight)?;
    terms.modulo(offset, period).and_then(|rest| terms.at_most(weight, rest))
}

/// Where each value of a slot leads from a decision on one of its bits.
fn runs(decisions: &List<Decision>, slot: &Slot, start: u32) -> Fallible<List<Run>> {
    let (mut runs, mut next) = (List::<Run>::new(decisions.budget()), 0);
    while next >> slot.levels.len() == 0 {
        let (mut at, mut untested) = (start, 0);
        while let Some(bit) = slot.levels.iter().position(|&level| level == decisions[at as usize].variable) {
            (at, untested) = (decisions[at as usize].branches[(next >> bit & 1) as usize], (1 << bit) - 1);
            decisions.budget().burn(1);
        }
        if runs.last().is_some_and(|last| last.1 == at) {
            runs.pop();
        }
        runs.push((next | untested, at))?;
        next = (next | untested) + 1;
    }
    Ok(runs)
}

/// `slots` are those of the variables. Small numbers are compared with constants, and others tested bit by bit.
pub(super) async fn formula(
    terms: &mut Terms,
    slots: &[Slot],
    widths: &Widths,
    (decisions, root): (List<Decision>, u32),
) -> Fallible<Term> {
    let budget = &terms.budget().clone();
    let (mut owners, mut sharers, mut parts) = (Map::new(budget), Map::new(budget), List::new(budget));
    for (place, slot) in (0..).zip(slots).filter(|entry| !entry.1.levels.is_empty()) {
        slot.levels.iter().try_for_each(|&level| owners.insert(level, place).map(drop))?;
        sharers.insert(slot.top, sharers.get(slot.top).unwrap_or(0) + 1)?;
        parts.extend(widths.0[place as usize].map(|width| fits(terms, slot.symbol, width)).transpose()?)?;
    }
    let mut formulas = List::filled(budget, decisions.len(), None)?;
    formulas[..2].copy_from_slice(&[Some(Term::TRUE), Some(Term::FALSE)]);
    let mut pending = List::of(budget, &[root])?;
    while let Some(at) = pending.pop() {
        if formulas[at as usize].is_some() {
            continue;
        }
        let Decision { variable, branches } = decisions[at as usize];
        let owner = owners.get(variable).ok_or(GiveUp::Undecided)? as usize;
        let (slot, is_signed) = (&slots[owner], widths.0[owner].is_some_and(|width| width.is_signed));
        let is_bool = terms.sort(slot.symbol) == Sort::Bool;
        let is_small = !is_bool && !is_signed && slot.levels.len() <= NARROW_BITS && sharers.get(slot.top) == Some(1);
        let runs = if is_small { runs(&decisions, slot, at)? } else { List::collect(budget, (0..).zip(branches))? };
        let mut known = List::new(budget);
        known.extend(runs.iter().filter_map(|run| formulas[run.1 as usize]))?;
        budget.pause().await;
        if known.len() < runs.len() {
            pending.push(at).and(pending.extend(runs.iter().map(|run| run.1)))?;
            continue;
        }
        let mut formula = known.pop().unwrap_or(Term::FALSE);
        for (place, &then) in known.iter().enumerate().rev() {
            let test = match slot.levels.iter().position(|&level| level == variable) {
                _ if is_bool => !slot.symbol,
                Some(place) if !is_small => !bit(terms, slot.symbol, place)?,
                _ => {
                    let (first, last) = (place.checked_sub(1).map_or(0, |before| runs[before].0 + 1), runs[place].0);
                    let bound = value(terms, slot.symbol, last)?;
                    if first == last { terms.equal(slot.symbol, bound)? } else { terms.at_most(slot.symbol, bound)? }
                }
            };
            formula = terms.if_then_else(test, then, formula)?;
        }
        formulas[at as usize] = Some(formula);
    }
    parts.extend(formulas[root as usize])?;
    terms.all(&parts)
}
