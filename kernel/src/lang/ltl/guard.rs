//! Conjunctions of literals, and the sorted sets they are made of.
//!
//! A guard is sorted and names each proposition at most once, so some letter always satisfies it.

use alloc::vec::Vec;

use super::Literal;
use super::budget::{Budget, TooLarge, VECTOR};
use crate::memory::sort_by;

pub(super) type Guard = Vec<Literal>;

/// The most guards that [`subtract`] splits one into.
const MAX_PIECES: usize = 32;

impl Literal {
    pub(super) fn negated(self) -> Self {
        Self { positive: !self.positive, ..self }
    }
}

pub(super) fn into_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    sort_by(&mut items, T::cmp);
    items.dedup();
    items
}

pub(super) fn union<T: Ord + Copy>(a: &[T], b: &[T]) -> Vec<T> {
    into_set([a, b].concat())
}

/// The members of the sorted set `a` that the sorted set `b` lacks.
pub(super) fn difference<'a, T: Ord + Copy>(a: &'a [T], mut b: &'a [T]) -> impl Iterator<Item = T> + 'a {
    a.iter().copied().filter(move |item| {
        while b.first().is_some_and(|first| first < item) {
            b = &b[1..];
        }
        b.first() != Some(item)
    })
}

pub(super) fn is_subset<T: Ord + Copy>(a: &[T], b: &[T]) -> bool {
    a.len() <= b.len() && difference(a, b).next().is_none()
}

/// The conjunction of `literals`, unless they contradict each other.
pub(super) fn from_literals(literals: Vec<Literal>) -> Option<Guard> {
    let guard = into_set(literals);
    guard.windows(2).all(|pair| pair[0].proposition != pair[1].proposition).then_some(guard)
}

/// Whether some letter satisfies both.
pub(super) fn overlap(a: &[Literal], b: &[Literal]) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.iter().all(|literal| long.binary_search(&literal.negated()).is_err())
}

/// The units that one copy of `guard` costs.
pub(super) fn weight(guard: &[Literal]) -> usize {
    VECTOR + size_of_val(guard)
}

/// Disjoint guards for the letters that satisfy `guard` and none of `others`, or `None` if that takes too many.
pub(super) fn subtract(
    guard: &[Literal],
    others: &mut dyn Iterator<Item = &Guard>,
    budget: &mut Budget,
) -> Result<Option<Vec<Guard>>, TooLarge> {
    let mut pieces = alloc::vec![guard.to_vec()];
    for other in others {
        for mut piece in core::mem::take(&mut pieces) {
            budget.spend(4 + other.len())?;
            if !overlap(&piece, other) {
                pieces.push(piece);
                continue;
            }
            for literal in difference(other, &piece).collect::<Vec<_>>() {
                if pieces.len() >= MAX_PIECES {
                    return Ok(None);
                }
                budget.spend(weight(&piece))?;
                pieces.push(union(&piece, &[literal.negated()]));
                piece = union(&piece, &[literal]);
            }
        }
        if pieces.is_empty() {
            break;
        }
    }
    Ok(Some(pieces))
}

/// True only if every letter that satisfies `guard` satisfies one of `others`. Intricate covers are missed.
pub(super) fn is_covered<'a>(
    guard: &[Literal],
    others: impl Iterator<Item = &'a Guard> + Clone,
    budget: &mut Budget,
) -> Result<bool, TooLarge> {
    let mut overlapping = 0;
    for other in others.clone() {
        budget.spend(1 + other.len())?;
        if is_subset(other, guard) {
            return Ok(true);
        }
        overlapping += usize::from(overlap(other, guard));
    }
    Ok(overlapping > 1 && subtract(guard, &mut { others }, budget)?.is_some_and(|rest| rest.is_empty()))
}
