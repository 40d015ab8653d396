//! Constructors that simplify as they build. Each returns a term equivalent to the one asked for.
//!
//! Besides the usual identities, the rules arrange fairness conditions so that the tableau meets them late and all
//! at once. Putting off terms that ignore prefixes follows Babiak, Křetínský, Řehák and Strejček, "LTL to Büchi
//! Automata Translation: Fast and More Deterministic" (TACAS 2012).

use alloc::vec;
use alloc::vec::Vec;

use super::budget::TooLarge;
use super::guard::{from_literals, into_set};
use super::terms::{FALSE, MAX_DEPTH, TRUE, Term, TermId, Terms};

type Built = Result<TermId, TooLarge>;

/// Operands are compared in pairs, so longer conjunctions and disjunctions keep their redundant ones.
const MAX_COMPARED: usize = 48;

/// From this many `[]<>a` with a temporal `a`, awaiting them in turn beats tracking every subset.
const MIN_IN_TURN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Junction {
    And,
    Or,
}

impl Terms {
    pub fn join(&mut self, junction: Junction, operands: &[TermId]) -> Built {
        // Rewrites go on to rewrite terms that they have just built, so the depth of terms does not bound them.
        if self.open_rewrites > MAX_DEPTH {
            return Err(TooLarge);
        }
        self.open_rewrites += 1;
        let mut operands = self.flatten(junction, operands)?;
        self.drop_redundant(junction, &mut operands)?;
        if junction == Junction::And {
            self.take_turns(&mut operands)?;
            self.share_one_wait(&mut operands)?;
            self.put_off_fairness(&mut operands)?;
        } else {
            // One choice made late is smaller and more deterministic than several made now.
            self.factor_out(&mut operands, Self::under_recurrence, Self::recurrence)?;
            self.factor_out(&mut operands, Self::under_eventually, Self::eventually)?;
            self.factor_out(&mut operands, Self::under_next, Self::next)?;
        }
        self.open_rewrites -= 1;
        let operands = self.flatten(junction, &operands)?;
        match (junction, operands.as_slice()) {
            (_, &[only]) => Ok(only),
            (Junction::And, []) => Ok(TRUE),
            (Junction::Or, []) => Ok(FALSE),
            (Junction::And, _) => self.add(Term::And(operands)),
            (Junction::Or, _) => self.add(Term::Or(operands)),
        }
    }

    pub fn next(&mut self, a: TermId) -> Built {
        if self.class(a).ignores_prefixes() { Ok(a) } else { self.add(Term::Next(a)) }
    }

    pub fn until(&mut self, hold: TermId, goal: TermId) -> Built {
        if hold == TRUE {
            return self.eventually(goal);
        }
        let repeats = matches!(*self.get(goal), Term::Until(inner, _) if inner == hold);
        if repeats || self.class(goal).eventual || self.implies(hold, goal)? {
            return Ok(goal);
        }
        match *self.get(hold) {
            Term::Until(_, inner) if inner == goal => Ok(hold),
            _ => self.add(Term::Until(hold, goal)),
        }
    }

    pub fn release(&mut self, end: TermId, hold: TermId) -> Built {
        if end == FALSE {
            return self.always(hold);
        }
        let repeats = matches!(*self.get(hold), Term::Release(inner, _) if inner == end);
        if repeats || self.class(hold).universal || self.implies(hold, end)? {
            return Ok(hold);
        }
        match *self.get(end) {
            Term::Release(_, inner) if inner == hold => Ok(end),
            _ => self.add(Term::Release(end, hold)),
        }
    }

    pub fn eventually(&mut self, a: TermId) -> Built {
        if self.class(a).eventual {
            return Ok(a);
        }
        // <>(a || b U c) is <>(a || c).
        let mut goals = self.disjuncts(a);
        for goal in &mut goals {
            while let Term::Until(_, inner) = *self.get(*goal) {
                *goal = inner;
            }
        }
        let goal = self.join(Junction::Or, &goals)?;
        match self.under_next(goal) {
            Some(later) => self.eventually(later).and_then(|later| self.next(later)),
            None if self.class(goal).eventual => Ok(goal),
            None => self.add(Term::Until(TRUE, goal)),
        }
    }

    pub fn always(&mut self, a: TermId) -> Built {
        if self.class(a).universal {
            return Ok(a);
        }
        match *self.get(a) {
            Term::Release(_, hold) => self.always(hold),
            Term::Next(later) => self.always(later).and_then(|later| self.next(later)),
            Term::And(_) => self.join_each(Junction::And, self.conjuncts(a), Self::always),
            Term::Or(_) => {
                // [](a || b) is []a || b when b is the same at every position.
                let mut varying = self.disjuncts(a);
                let mut fixed = take_where(&mut varying, &|one| self.class(one).ignores_prefixes());
                if fixed.is_empty() {
                    return self.add(Term::Release(FALSE, a));
                }
                let varying = self.join(Junction::Or, &varying)?;
                fixed.push(self.always(varying)?);
                self.join(Junction::Or, &fixed)
            }
            Term::Until(TRUE, goal) => {
                // []<>(a && b) is []<>a && []b when b is eventual.
                let mut together = self.conjuncts(goal);
                let mut apart = take_where(&mut together, &|one| self.class(one).eventual);
                if apart.is_empty() {
                    return self.add(Term::Release(FALSE, a));
                }
                let together = self.join(Junction::And, &together)?;
                apart.push(self.eventually(together)?);
                self.join_each(Junction::And, apart, Self::always)
            }
            _ => self.add(Term::Release(FALSE, a)),
        }
    }

    fn recurrence(&mut self, a: TermId) -> Built {
        self.eventually(a).and_then(|a| self.always(a))
    }

    fn join_each(
        &mut self,
        junction: Junction,
        mut operands: Vec<TermId>,
        map: fn(&mut Self, TermId) -> Built,
    ) -> Built {
        self.budget.spend(4 * operands.len())?;
        for operand in &mut operands {
            *operand = map(self, *operand)?;
        }
        self.join(junction, &operands)
    }

    /// The operands as a sorted set with nested junctions opened, or the one constant that decides the junction.
    fn flatten(&mut self, junction: Junction, operands: &[TermId]) -> Result<Vec<TermId>, TooLarge> {
        let mut flat = Vec::new();
        for &operand in operands {
            let parts = if junction == Junction::And { self.conjuncts(operand) } else { self.disjuncts(operand) };
            self.budget.spend(16 * (1 + parts.len()))?;
            flat.extend(parts);
        }
        let decisive = if junction == Junction::And { FALSE } else { TRUE };
        let literals =
            flat.iter().filter_map(|&id| if let Term::Literal(one) = *self.get(id) { Some(one) } else { None });
        let decided = flat.contains(&decisive) || from_literals(literals.collect()).is_none();
        Ok(if decided { vec![decisive] } else { into_set(flat) })
    }

    /// Drops one operand at a time, so that of two equivalent ones, one stays.
    fn drop_redundant(&mut self, junction: Junction, operands: &mut Vec<TermId>) -> Result<(), TooLarge> {
        if operands.len() > MAX_COMPARED {
            return Ok(());
        }
        for index in (0..operands.len()).rev() {
            let candidate = operands[index];
            for other in 0..operands.len() {
                let kept = operands[other];
                let (premise, conclusion) =
                    if junction == Junction::And { (kept, candidate) } else { (candidate, kept) };
                if other != index && self.implies(premise, conclusion)? {
                    operands.remove(index);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Turns `op a || op b` into `op (a || b)`.
    fn factor_out(
        &mut self,
        disjuncts: &mut Vec<TermId>,
        unwrap: fn(&Self, TermId) -> Option<TermId>,
        wrap: fn(&mut Self, TermId) -> Built,
    ) -> Result<(), TooLarge> {
        let bodies: Vec<_> = disjuncts.iter().filter_map(|&one| unwrap(self, one)).collect();
        if bodies.len() > 1 {
            disjuncts.retain(|&one| unwrap(self, one).is_none());
            let body = self.join(Junction::Or, &bodies)?;
            disjuncts.push(wrap(self, body)?);
        }
        Ok(())
    }

    /// Gathers the conjuncts `[]<>a` whose `a` is temporal into one [`Term::InTurn`].
    fn take_turns(&mut self, conjuncts: &mut Vec<TermId>) -> Result<(), TooLarge> {
        let goals_of = |id| match self.get(id) {
            Term::InTurn(goals) => goals.clone(),
            _ => self.under_recurrence(id).into_iter().filter(|&goal| !self.class(goal).boolean).collect(),
        };
        let goals = into_set(conjuncts.iter().flat_map(|&one| goals_of(one)).collect());
        if goals.len() >= MIN_IN_TURN {
            conjuncts.retain(|&one| goals_of(one).is_empty());
            conjuncts.push(self.add(Term::InTurn(goals))?);
        }
        Ok(())
    }

    /// Turns `<>[]a && (<>[]b || []<>c)` into `<>([]a && ([]b || []<>c))`: what lasts once begun can begin together.
    ///
    /// With n strong fairness conditions this leaves 2^n combinations where there were 3^n.
    fn share_one_wait(&mut self, conjuncts: &mut Vec<TermId>) -> Result<(), TooLarge> {
        let waiting = take_where(conjuncts, &|one| self.class(one).ignores_prefixes() && self.class(one).waits);
        if waiting.len() > 1 {
            let begun = self.join_each(Junction::And, waiting, Self::without_waiting)?;
            conjuncts.push(self.eventually(begun)?);
        } else {
            conjuncts.extend(waiting);
        }
        Ok(())
    }

    /// For a universal `a`, a universal term that implies `a` and that holds from some position on if `a` does.
    fn without_waiting(&mut self, a: TermId) -> Built {
        match *self.get(a) {
            _ if !self.class(a).waits => Ok(a),
            Term::Until(TRUE, lasting) => self.without_waiting(lasting),
            Term::And(_) => self.join_each(Junction::And, self.conjuncts(a), Self::without_waiting),
            Term::Or(_) => self.join_each(Junction::Or, self.disjuncts(a), Self::without_waiting),
            _ => Ok(a),
        }
    }

    /// Turns `<>a && fair` into `<>(a && fair)`, so that waiting for `a` takes one state whatever `fair` takes.
    fn put_off_fairness(&mut self, conjuncts: &mut Vec<TermId>) -> Result<(), TooLarge> {
        let host = conjuncts.iter().find_map(|&one| {
            self.under_eventually(one).filter(|_| !self.class(one).ignores_prefixes()).map(|goal| (one, goal))
        });
        let Some((host, goal)) = host else { return Ok(()) };
        // A Boolean recurrence takes no states while the automaton waits, so it may as well stay in sight.
        let costly = |one| self.class(one).ignores_prefixes() && self.under_boolean_recurrence(one).is_none();
        let mut moved = take_where(conjuncts, &costly);
        if !moved.is_empty() {
            moved.push(goal);
            conjuncts.retain(|&one| one != host);
            let goal = self.join(Junction::And, &moved)?;
            conjuncts.push(self.eventually(goal)?);
        }
        Ok(())
    }
}

fn take_where(operands: &mut Vec<TermId>, wanted: &dyn Fn(TermId) -> bool) -> Vec<TermId> {
    operands.extract_if(.., |&mut one| wanted(one)).collect()
}
