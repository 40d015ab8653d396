//! Edges that carry acceptance marks, and the removal of choices that are never the best.

use alloc::vec::Vec;

use super::budget::{Budget, TooLarge, VECTOR};
use super::guard::{self, Guard};

/// Names one thing that must not be put off for ever.
pub(super) type Mark = u32;

/// Pruning compares every pair of edges, so longer lists are left alone.
const MAX_PRUNED: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Edge<Target> {
    pub guard: Guard,
    /// What this edge puts off, sorted. A run accepts unless it ends up putting one mark off at every step.
    pub pending: Vec<Mark>,
    pub target: Target,
}

impl<Target> Edge<Target> {
    /// The units that one copy costs, apart from what its target owns.
    pub fn weight(&self) -> usize {
        guard::weight(&self.guard) + 2 * VECTOR + size_of_val(self.pending.as_slice())
    }
}

/// Takes letters away from an edge where a better edge reads them too, as far as that splits no guard.
///
/// An edge is better if it puts off no more and `accepts_more(its target, the other's)`, which must be a partial
/// order. On every letter, each edge that was there keeps a better or equal one, even if the budget runs out.
pub(super) fn prune<Target: Eq>(
    edges: &mut Vec<Edge<Target>>,
    accepts_more: impl Fn(&Target, &Target) -> bool,
    target_size: impl Fn(&Target) -> usize,
    budget: &mut Budget,
) -> Result<(), TooLarge> {
    // Each change removes an edge or lengthens a guard, so this ends.
    let mut changed = (2..=MAX_PRUNED).contains(&edges.len());
    while core::mem::take(&mut changed) {
        let mut worse = 0;
        'edges: while worse < edges.len() {
            let Edge { guard, pending, target } = &edges[worse];
            budget.spend(edges.len() * (2 + (guard.len() + pending.len() + target_size(target)) / 2))?;
            for better in (0..edges.len()).filter(|&better| better != worse) {
                let (good, bad) = (&edges[better], &edges[worse]);
                if !guard::is_subset(&good.pending, &bad.pending) || !accepts_more(&good.target, &bad.target) {
                    continue;
                }
                let extra = {
                    let mut extra = guard::difference(&good.guard, &bad.guard);
                    (extra.next(), extra.next())
                };
                match extra {
                    (None, _) => {}
                    (Some(literal), None) if !bad.guard.contains(&literal.negated()) => {
                        edges[worse].guard = guard::union(&bad.guard, &[literal.negated()]);
                        changed = true;
                        continue;
                    }
                    // Twins but for the sign of one literal.
                    (Some(literal), None)
                        if good.guard.len() == bad.guard.len()
                            && good.pending == bad.pending
                            && good.target == bad.target =>
                    {
                        edges[better].guard.retain(|&kept| kept != literal);
                    }
                    _ => continue,
                }
                edges.remove(worse);
                changed = true;
                continue 'edges;
            }
            worse += 1;
        }
    }
    Ok(())
}
