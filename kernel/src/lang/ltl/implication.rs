//! A quick test that one term implies another. It may miss an implication but never invents one.
//!
//! The rules extend those of Somenzi and Bloem, "Efficient Büchi Automata from LTL Formulae" (CAV 2000).

use super::budget::TooLarge;
use super::terms::{FALSE, TRUE, Term, TermId, Terms};

/// The pairs of terms that one question may look at, which also bounds its recursion.
const MAX_STEPS: usize = 64;

impl Terms {
    pub fn implies(&mut self, a: TermId, b: TermId) -> Result<bool, TooLarge> {
        let mut proof = Proof { terms: self, steps: 0 };
        let proved = proof.implies(a, b);
        let steps = proof.steps;
        self.budget.spend(4 * steps)?;
        Ok(proved)
    }
}

struct Proof<'a> {
    terms: &'a Terms,
    steps: usize,
}

impl Proof<'_> {
    fn implies(&mut self, a: TermId, b: TermId) -> bool {
        self.steps += 1;
        a == b
            || a == FALSE
            || b == TRUE
            || (self.steps < MAX_STEPS && (self.by_both(a, b) || self.by_conclusion(a, b) || self.by_premise(a, b)))
    }

    fn by_both(&mut self, a: TermId, b: TermId) -> bool {
        match (self.terms.get(a), self.terms.get(b)) {
            (&Term::Next(a), &Term::Next(b)) => self.implies(a, b),
            (&Term::Until(hold, goal), &Term::Until(other, _)) => self.implies(hold, other) && self.implies(goal, b),
            (&Term::Release(end, _), &Term::Release(other, hold)) => self.implies(end, other) && self.implies(a, hold),
            _ => false,
        }
    }

    fn by_conclusion(&mut self, a: TermId, b: TermId) -> bool {
        let lasts = self.terms.class(a).universal;
        match *self.terms.get(b) {
            Term::And(ref operands) => operands.iter().all(|&b| self.implies(a, b)),
            Term::Or(ref operands) => operands.iter().any(|&b| self.implies(a, b)),
            Term::Next(b) => lasts && self.implies(a, b),
            Term::Until(_, goal) => self.implies(a, goal),
            Term::Release(end, hold) => (lasts || self.implies(a, end)) && self.implies(a, hold),
            _ => false,
        }
    }

    fn by_premise(&mut self, a: TermId, b: TermId) -> bool {
        let can_wait = self.terms.class(b).eventual;
        match *self.terms.get(a) {
            Term::And(ref operands) => operands.iter().any(|&a| self.implies(a, b)),
            Term::Or(ref operands) => operands.iter().all(|&a| self.implies(a, b)),
            Term::Next(a) => can_wait && self.implies(a, b),
            Term::Until(hold, goal) => (can_wait || self.implies(hold, b)) && self.implies(goal, b),
            Term::Release(_, hold) => self.implies(hold, b),
            _ => false,
        }
    }
}
