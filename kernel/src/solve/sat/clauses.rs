//! The clauses, and unit propagation.
//!
//! A clause is watched by its first two literals, and looked at only when one of them becomes false. Clauses of two
//! literals live in the watch lists alone. Longer ones lie end to end in an arena, each after its length and its rank.

use core::fmt;

use super::{Literal, Reason, Sat, Trail};
use crate::memory::{Budget, Fallible, GiveUp, List};

const HEADER: usize = 2;
/// In place of an offset into the arena.
const GIVEN_PAIR: u32 = u32::MAX;
const LEARNT_PAIR: u32 = u32::MAX - 1;

/// The rank of a clause that is never deleted. That of a learnt one is its glue: how many levels it spanned.
pub(super) const GIVEN: u32 = 0;
/// Learnt clauses with no more glue are kept.
const TIGHT: u32 = 2;
const MAX_GLUE: u32 = 63;
/// Added to the rank of a learnt clause that took part in a conflict since the last deletion.
const USED: u32 = 64;

#[derive(Clone, Copy, Debug)]
struct Watch {
    /// Another literal of the clause. If it is true, the clause need not be read.
    blocker: Literal,
    clause: u32,
}

#[derive(Debug)]
pub(super) struct Clauses {
    arena: List<Literal>,
    /// By literal.
    watches: List<List<Watch>>,
    /// Changes places with the watch list that is being walked.
    spare: List<Watch>,
}

impl Clauses {
    pub fn new(budget: &Budget) -> Self {
        Self { arena: List::new(budget), watches: List::new(budget), spare: List::new(budget) }
    }

    pub fn add_variable(&mut self) -> Fallible<()> {
        self.watches.extend([(); 2].map(|()| List::new(self.arena.budget())))
    }

    /// About the ticks that [`Self::compact`] takes.
    pub fn size(&self) -> usize {
        self.arena.len() + self.watches.len()
    }

    #[inline]
    pub fn literals(&self, clause: u32) -> &[Literal] {
        &self.arena[clause as usize + HEADER..][..self.arena[clause as usize].index()]
    }

    pub fn mark_used(&mut self, clause: u32) {
        let rank = &mut self.arena[clause as usize + 1].0;
        if *rank > TIGHT {
            *rank |= USED;
        }
    }

    fn watch(&mut self, [first, second]: [Literal; 2], clause: u32) -> Fallible<()> {
        self.watches[first.index()].push(Watch { blocker: second, clause })?;
        self.watches[second.index()].push(Watch { blocker: first, clause })
    }

    /// Adds two or more literals, and returns the reason that they would be for the first.
    pub fn attach(&mut self, literals: &[Literal], glue: u32) -> Fallible<Reason> {
        let (watched, clause) = ([literals[0], literals[1]], self.arena.len());
        if literals.len() == 2 {
            self.watch(watched, if glue == GIVEN { GIVEN_PAIR } else { LEARNT_PAIR })?;
            return Ok(Reason::Unless(literals[1]));
        }
        if clause >= 1 << 31 {
            return Err(GiveUp::Memory);
        }
        self.arena.append(&[Literal(literals.len() as u32), Literal(glue.min(MAX_GLUE))])?;
        self.arena.append(literals)?;
        self.watch(watched, clause as u32).map(|()| Reason::Clause(clause as u32))
    }

    /// Assigns what the clauses imply, and returns the ticks that took. It stops at a false clause, which it copies.
    pub fn propagate(&mut self, trail: &mut Trail, conflict: &mut List<Literal>) -> Fallible<usize> {
        let mut ticks = 1;
        while conflict.is_empty()
            && let Some(&literal) = trail.literals.get(trail.propagated)
        {
            trail.propagated += 1;
            let watches = &mut self.watches[(!literal).index()];
            ticks += 1 + watches.len() / 2;
            if !watches.is_empty() {
                core::mem::swap(watches, &mut self.spare);
                self.visit(!literal, trail, conflict)?;
                core::mem::swap(&mut self.watches[(!literal).index()], &mut self.spare);
            }
        }
        Ok(ticks)
    }

    #[inline(always)]
    fn visit(&mut self, falsified: Literal, trail: &mut Trail, conflict: &mut List<Literal>) -> Fallible<()> {
        let (watches, arena) = (&mut *self.spare, &mut *self.arena);
        let (mut read, mut kept) = (0, 0);
        while let Some(&Watch { blocker, clause }) = watches.get(read) {
            watches[kept] = watches[read];
            (read, kept) = (read + 1, kept + 1);
            if trail.is_true(blocker) {
                continue;
            }
            if clause >= LEARNT_PAIR {
                if trail.is_false(blocker) {
                    conflict.append(&[blocker, falsified])?;
                    break;
                }
                trail.assign(blocker, Reason::Unless(falsified))?;
                continue;
            }
            let (start, len) = (clause as usize + HEADER, arena[clause as usize].index());
            let [first, second, rest @ ..] = &mut arena[start..start + len] else { continue };
            let other = Literal(first.0 ^ second.0 ^ falsified.0);
            watches[kept - 1].blocker = other;
            if trail.is_true(other) {
                continue;
            }
            (*first, *second) = (other, falsified);
            if let Some(open) = rest.iter_mut().find(|literal| !trail.is_false(**literal)) {
                core::mem::swap(second, open);
                self.watches[second.index()].push(Watch { blocker: other, clause })?;
                kept -= 1;
            } else if trail.is_false(other) {
                conflict.append(&arena[start..start + len])?;
                break;
            } else {
                trail.assign(other, Reason::Clause(clause))?;
            }
        }
        if kept < read {
            let len = watches.len() - (read - kept);
            watches.copy_within(read.., kept);
            self.spare.truncate(len);
        }
        Ok(())
    }

    /// The rank and the literals of each clause in the arena.
    fn long(&self) -> impl Iterator<Item = (u32, &[Literal])> {
        let mut next = 0;
        core::iter::from_fn(move || {
            let (rank, literals) = (self.arena.get(next + 1)?.0, self.literals(next as u32));
            next += HEADER + literals.len();
            Some((rank, literals))
        })
    }

    /// The glue from which idle clauses go, and how many with just that glue do, so that half the learnt ones stay.
    fn threshold(&self) -> (u32, usize) {
        let (mut idle, mut learnt) = ([0; USED as usize], 0);
        for (rank, _) in self.long().filter(|clause| clause.0 > TIGHT) {
            learnt += 1;
            idle[(rank % USED) as usize] += usize::from(rank < USED);
        }
        let (mut glue, mut excess) = (MAX_GLUE, learnt / 2);
        while glue > TIGHT + 1 && idle[glue as usize] < excess {
            excess -= idle[glue as usize];
            glue -= 1;
        }
        (glue, excess)
    }

    /// Drops satisfied clauses, false literals, and the least useful learnt clauses if it `forgets`. The trail is at
    /// level 0 and propagated, so no reason will be read again, and every clause left has two open literals.
    pub fn compact(&mut self, trail: &Trail, forgets: bool) -> Fallible<()> {
        self.arena.budget().burn(self.size());
        let (threshold, mut excess) = if forgets { self.threshold() } else { (USED, 0) };
        for (watches, &value) in self.watches.iter_mut().zip(&trail.values) {
            watches.retain(|watch| value == 0 && watch.clause >= LEARNT_PAIR && !trail.is_true(watch.blocker));
        }
        let (mut next, mut end) = (0, 0);
        while let Some(&Literal(rank)) = self.arena.get(next + 1) {
            let places = next + HEADER..next + HEADER + self.arena[next].index();
            next = places.end;
            if rank == threshold && excess > 0 {
                excess -= 1;
                continue;
            }
            if (threshold + 1..USED).contains(&rank) || self.arena[places.clone()].iter().any(|&it| trail.is_true(it)) {
                continue;
            }
            let mut len = 0;
            for place in places {
                self.arena[end + HEADER + len] = self.arena[place];
                len += usize::from(!trail.is_false(self.arena[place]));
            }
            let watched = [self.arena[end + HEADER], self.arena[end + HEADER + 1]];
            if len == 2 {
                self.watch(watched, if rank == GIVEN { GIVEN_PAIR } else { LEARNT_PAIR })?;
            } else {
                self.arena[end] = Literal(len as u32);
                self.arena[end + 1] = Literal(if forgets { rank % USED } else { rank });
                self.watch(watched, end as u32)?;
                end += HEADER + len;
            }
        }
        self.arena.truncate(end);
        Ok(())
    }
}

impl Sat {
    /// Adds a clause at any level, and goes back only as far as its watches need. It makes nothing relevant.
    pub(crate) fn insert(&mut self, literals: &[Literal], is_redundant: bool) -> Fallible<()> {
        self.budget.burn(4 + literals.len());
        let (trail, clause) = (&self.trail, &mut self.clause);
        clause.clear();
        clause.append(literals)?;
        clause.retain(|&literal| !trail.is_fact(!literal));
        clause.sort_unstable();
        clause.dedup();
        if clause.iter().any(|&literal| trail.is_fact(literal)) || clause.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Ok(());
        }
        let false_from = |literal| if trail.is_false(literal) { trail.level_of(literal) } else { usize::MAX };
        for watch in 0..clause.len().min(2) {
            let best = (watch..clause.len()).max_by_key(|&place| false_from(clause[place]));
            clause.swap(watch, best.unwrap_or(watch));
        }
        match **clause {
            [] => self.is_refuted = true,
            [only] => self.backtrack(0).and_then(|()| self.trail.assign(only, Reason::Decision))?,
            [first, second, ..] => {
                let (level, is_tie) = (false_from(second), false_from(first) == false_from(second));
                let glue = if is_redundant { clause.len() as u32 } else { GIVEN };
                let reason = self.clauses.attach(clause, glue)?;
                self.backtrack(level - usize::from(is_tie))?;
                if self.trail.is_false(second) && !self.trail.is_true(first) {
                    self.trail.assign(first, reason)?;
                }
            }
        }
        Ok(())
    }

    fn each_given(&self, visit: &mut dyn FnMut(&[Literal])) {
        if self.is_refuted {
            visit(&[]);
        }
        self.trail.literals.iter().filter(|&&literal| self.trail.is_fact(literal)).for_each(|&fact| visit(&[fact]));
        for (literal, watches) in (0..).map(Literal).zip(&self.clauses.watches) {
            let pairs = watches.iter().filter(|watch| watch.clause == GIVEN_PAIR && literal < watch.blocker);
            pairs.for_each(|watch| visit(&[literal, watch.blocker]));
        }
        self.clauses.long().filter(|clause| clause.0 == GIVEN).for_each(|clause| visit(clause.1));
    }

    /// Writes clauses that are equivalent to those given, in the DIMACS format.
    pub fn write_dimacs(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut count = 0;
        self.each_given(&mut |_| count += 1);
        let mut result = writeln!(out, "p cnf {} {count}", self.trail.origins.len());
        self.each_given(&mut |clause| {
            result = result
                .and_then(|()| clause.iter().try_for_each(|literal| write!(out, "{literal} ")))
                .and_then(|()| out.write_str("0\n"));
        });
        result
    }
}
