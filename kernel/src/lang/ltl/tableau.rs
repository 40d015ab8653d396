//! Unfolds a term into an automaton whose states are sets of terms, and accept the words that satisfy them all.
//!
//! Each `U` is a mark, pending on the edges that put its goal off, as in Couvreur, "On-the-fly Verification of
//! Linear Temporal Logic" (FM 1999). Moves are pruned while they are multiplied, as in Gastin and Oddoux, "Fast LTL
//! to Büchi Automata Translation" (CAV 2001). A Boolean `[]<>a` is not unfolded: it is a mark that every edge puts
//! off and that the letters satisfying `a` discharge, so n of them make one edge instead of 2^n.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use super::budget::{Budget, STATE, TooLarge};
use super::edge::{Edge, prune};
use super::graph::Graph;
use super::guard::{self, Guard, into_set};
use super::interner::Interner;
use super::terms::{Term, TermId, Terms};

/// One way to satisfy a term: a guard for this letter, and the sorted terms that must hold from the next.
type Move = Edge<Vec<TermId>>;

/// Returns what is left of the budget too.
pub(super) fn build(terms: Terms, root: TermId) -> Result<(Graph, Budget), TooLarge> {
    let mut states = Interner::new();
    states.intern(terms.conjuncts(root));
    let mut tableau = Tableau { terms, known_moves: Vec::new(), discharged_by: Vec::new() };
    let mut edges = Vec::new();
    while let Some(state) = states.values().get(edges.len()) {
        tableau.terms.budget.spend(STATE)?;
        let mut leaving = Vec::new();
        for one in tableau.moves_of_all(state)? {
            tableau.terms.budget.spend(weight(&one))?;
            let target = states.intern(tableau.without_renewed(one.target)?);
            leaving.push(Edge { guard: one.guard, pending: one.pending, target });
        }
        edges.push(leaving);
    }
    Ok((Graph { edges, discharged_by: tableau.discharged_by }, tableau.terms.budget))
}

struct Tableau {
    terms: Terms,
    /// Indexed by term.
    known_moves: Vec<Option<Rc<Vec<Move>>>>,
    /// Indexed by mark, which is the term that it stands for.
    discharged_by: Vec<Vec<Guard>>,
}

impl Tableau {
    fn moves(&mut self, id: TermId) -> Result<Rc<Vec<Move>>, TooLarge> {
        if let Some(known) = slot(&mut self.known_moves, id) {
            return Ok(known.clone());
        }
        let mut moves = self.unfold(id)?;
        self.prune(&mut moves)?;
        Ok(slot(&mut self.known_moves, id).insert(Rc::new(moves)).clone())
    }

    fn unfold(&mut self, id: TermId) -> Result<Vec<Move>, TooLarge> {
        let go_on_with = |target| Move { target, ..Move::default() };
        let put_off = Move { pending: vec![id], ..go_on_with(vec![id]) };
        if let Some(goal) = self.terms.under_boolean_recurrence(id) {
            *slot(&mut self.discharged_by, id) = self.moves_of_any(&[goal])?.into_iter().map(|one| one.guard).collect();
            return Ok(vec![put_off]);
        }
        Ok(match self.terms.get(id).clone() {
            Term::Constant(false) => Vec::new(),
            Term::Constant(true) => vec![Move::default()],
            Term::Literal(literal) => vec![Move { guard: vec![literal], ..Move::default() }],
            Term::And(operands) => self.moves_of_all(&operands)?,
            Term::Or(operands) => self.moves_of_any(&operands)?,
            Term::Next(later) => vec![go_on_with(self.terms.conjuncts(later))],
            Term::Until(hold, goal) => {
                let (mut moves, holding) = (self.moves_of_any(&[goal])?, self.moves(hold)?);
                moves.extend(self.product(&holding, &[put_off])?);
                moves
            }
            Term::Release(end, hold) => {
                let (mut ending, holding) = (self.moves_of_any(&[end])?, self.moves(hold)?);
                ending.push(go_on_with(vec![id]));
                self.product(&holding, &ending)?
            }
            Term::InTurn(mut goals) => {
                let reaching = self.moves(goals[0])?;
                goals.rotate_left(1);
                let next_turn = self.terms.add(Term::InTurn(goals))?;
                let mut moves = self.product(&reaching, &[go_on_with(vec![next_turn])])?;
                moves.push(put_off);
                moves
            }
        })
    }

    fn moves_of_any(&mut self, disjuncts: &[TermId]) -> Result<Vec<Move>, TooLarge> {
        let mut moves = Vec::new();
        for &disjunct in disjuncts {
            for one in self.moves(disjunct)?.iter() {
                self.terms.budget.spend(weight(one))?;
                moves.push(one.clone());
            }
        }
        Ok(moves)
    }

    fn moves_of_all(&mut self, conjuncts: &[TermId]) -> Result<Vec<Move>, TooLarge> {
        // The conjuncts that leave no choice are combined at once, which keeps a long conjunction linear.
        let mut forced = Move::default();
        let mut choices = Vec::new();
        for &conjunct in conjuncts {
            let moves = self.moves(conjunct)?;
            if let [only] = moves.as_slice() {
                self.terms.budget.spend(weight(only) - weight(&Move::default()))?;
                forced.guard.extend(&only.guard);
                forced.pending.extend(&only.pending);
                forced.target.extend(&only.target);
            } else {
                choices.push(moves);
            }
        }
        let Some(guard) = guard::from_literals(forced.guard) else { return Ok(Vec::new()) };
        let mut moves = vec![Move { guard, pending: into_set(forced.pending), target: into_set(forced.target) }];
        for choice in choices {
            moves = self.product(&moves, &choice)?;
        }
        Ok(moves)
    }

    fn product(&mut self, left: &[Move], right: &[Move]) -> Result<Vec<Move>, TooLarge> {
        let mut moves = Vec::new();
        for a in left {
            self.terms.budget.spend(1)?;
            for b in right {
                self.terms.budget.spend(2 + a.guard.len().min(b.guard.len()))?;
                if guard::overlap(&a.guard, &b.guard) {
                    self.terms.budget.spend(weight(a) + weight(b) - weight(&Move::default()))?;
                    moves.push(Move {
                        guard: guard::union(&a.guard, &b.guard),
                        pending: guard::union(&a.pending, &b.pending),
                        target: guard::union(&a.target, &b.target),
                    });
                }
            }
        }
        self.prune(&mut moves)?;
        Ok(moves)
    }

    fn prune(&mut self, moves: &mut Vec<Move>) -> Result<(), TooLarge> {
        prune(moves, |fewer, more| guard::is_subset(fewer, more), Vec::len, &mut self.terms.budget)
    }

    /// Drops the terms that some `a R b` in the set enforces anyway, as part of `b`.
    ///
    /// Mere implication would not do: `[]X<>p` implies `<>p`, but only unfolding `<>p` ever raises its mark.
    fn without_renewed(&mut self, state: Vec<TermId>) -> Result<Vec<TermId>, TooLarge> {
        let mut renewed = Vec::new();
        for &id in &state {
            if let Term::Release(_, hold) = *self.terms.get(id) {
                let conjuncts = self.terms.conjuncts(hold);
                self.terms.budget.spend(4 * conjuncts.len())?;
                renewed.extend(conjuncts);
            }
        }
        Ok(guard::difference(&state, &into_set(renewed)).collect())
    }
}

fn weight(one: &Move) -> usize {
    one.weight() + size_of_val(one.target.as_slice())
}

fn slot<T: Default>(table: &mut Vec<T>, id: TermId) -> &mut T {
    table.resize_with(table.len().max(id as usize + 1), T::default);
    &mut table[id as usize]
}
