//! States as bits.
//!
//! Each bit of a variable or a choice has an even variable of the diagrams. The odd one after it is its next value.

use super::cases::Case;
use super::compile::Compiled;
use super::order::{Hypergraph, ranking};
use super::widths::Widths;
use crate::logic::{Sort, Term, Terms, Valuation};
use crate::memory::{Fallible, GiveUp, List, Map};
use crate::prove::problem::Problem;
use crate::solve::blast::Blaster;
use crate::solve::{Bdd, Bdds};

/// Numbers of more bits than this have theirs interleaved with those of the like that they meet.
pub(super) const NARROW_BITS: usize = 8;
/// A set of states is exponential in the number of interleaved variables that are independent.
const MOST_INTERLEAVED: usize = 8;

/// A variable or a choice.
pub(super) struct Slot {
    pub symbol: Term,
    /// The symbol of a variable's next value.
    pub next: Term,
    /// The diagrams' variable for each bit, least bit first. Higher bits are tested earlier.
    pub levels: List<u32>,
    /// The first level of the slots that it is interleaved with.
    pub top: u32,
}

pub(super) struct Space {
    /// A copy, which takes the circuits.
    pub terms: Terms,
    pub bdds: Bdds,
    /// The problem's variables, and then the choices.
    pub slots: List<Slot>,
    pub blaster: Blaster,
    /// For a symbol, its place in `slots`.
    places: Map,
    /// For the symbol of a bit, its variable in the diagrams.
    pub levels: Map,
    pub compiled: Compiled,
}

/// The representative of a set, in a forest of parents.
fn root(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}

fn unite(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (root(parents, a), root(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}

impl Space {
    /// [`GiveUp::Undecided`] if a variable or a choice has infinitely many values.
    pub async fn new(terms: &Terms, problem: &Problem, cases: &[Case], widths: &Widths) -> Fallible<Self> {
        let budget = terms.budget();
        let mut space = Self {
            terms: terms.copy(budget)?,
            bdds: Bdds::new(budget)?,
            slots: List::new(budget),
            blaster: Blaster::new(budget),
            places: Map::new(budget),
            levels: Map::new(budget),
            compiled: Compiled::new(budget),
        };
        for (&symbol, &width) in problem.variables.iter().zip(&widths.0) {
            let next = space.terms.twin(symbol)?;
            if let Some(width) = width {
                [symbol, next].iter().try_for_each(|&word| space.blaster.restrict(&mut space.terms, word, width))?;
            }
            space.add_slot(symbol, next)?;
        }
        for rule in &problem.rules {
            rule.choices.iter().try_for_each(|&choice| space.add_slot(choice, choice))?;
        }
        space.arrange(cases).await.map(|()| space)
    }

    fn bits(&mut self, symbol: Term) -> Fallible<List<Term>> {
        let budget = self.bdds.budget();
        match self.terms.sort(symbol) {
            Sort::Bool => List::of(budget, &[symbol]),
            _ => List::of(budget, self.blaster.bits(&mut self.terms, symbol)?),
        }
    }

    fn add_slot(&mut self, symbol: Term, next: Term) -> Fallible<()> {
        if self.places.get(symbol.0).is_none() {
            let len = self.bits(symbol)?.len();
            self.places.insert(symbol.0, self.slots.len() as u32)?;
            self.slots.push(Slot { symbol, next, levels: List::filled(self.bdds.budget(), len, 0)?, top: 0 })?;
        }
        Ok(())
    }

    pub fn slot(&self, symbol: Term) -> Fallible<&Slot> {
        self.places.get(symbol.0).map(|place| &self.slots[place as usize]).ok_or(GiveUp::Undecided)
    }

    /// The places of the slots in the roots.
    pub fn support(&self, roots: &[Term]) -> Fallible<List<u32>> {
        List::collect(self.bdds.budget(), self.terms.symbols(roots)?.iter().filter_map(|it| self.places.get(it.0)))
    }

    /// For each slot, a slot that it is interleaved with: wide numbers that meet, and a variable with its choices.
    async fn groups(&self, cases: &[Case]) -> Fallible<List<u32>> {
        let (terms, budget) = (&self.terms, self.bdds.budget());
        let mut parents = List::collect(budget, 0..self.slots.len() as u32)?;
        // For a term, a wide slot that its value is made of.
        let mut wide = Map::new(budget);
        for (place, slot) in (0..).zip(&self.slots).filter(|entry| entry.1.levels.len() > NARROW_BITS) {
            wide.insert(slot.symbol.0, place)?;
        }
        for case in cases {
            for &term in &terms.subterms(&case.roots()?)? {
                let mut sources = terms.operands(term).iter().filter_map(|operand| wide.get(operand.0));
                if let Some(first) = sources.next() {
                    sources.for_each(|other| unite(&mut parents, first, other));
                    if terms.sort(term) != Sort::Bool {
                        wide.insert(term.0, first)?;
                    }
                }
            }
            for &(variable, value) in &case.updates {
                let choice = self.places.get(value.0).filter(|&place| self.slots[place as usize].next == value);
                let is_wide = self.slots[variable as usize].levels.len() > NARROW_BITS;
                choice.or(wide.get(value.0).filter(|_| is_wide)).inspect(|&other| unite(&mut parents, variable, other));
            }
            budget.pause().await;
        }
        let mut groups = List::collect(budget, (0..self.slots.len() as u32).map(|place| root(&mut parents, place)))?;
        let mut sizes = List::filled(budget, groups.len(), 0)?;
        for (slot, &group) in self.slots.iter().zip(&groups) {
            sizes[group as usize] += usize::from(slot.levels.len() > NARROW_BITS && slot.next != slot.symbol);
        }
        (0..).zip(groups.iter_mut()).filter(|it| sizes[*it.1 as usize] > MOST_INTERLEAVED).for_each(|it| *it.1 = it.0);
        Ok(groups)
    }

    /// Gives each bit its level.
    async fn arrange(&mut self, cases: &[Case]) -> Fallible<()> {
        let (budget, groups) = (&self.bdds.budget().clone(), self.groups(cases).await?);
        let mut graph = Hypergraph::new(budget, groups.len());
        for case in cases {
            let mut connect = |roots: &[Term], updates: &[(u32, Term)]| {
                let support = self.support(roots)?;
                let places = support.iter().copied().chain(updates.iter().map(|update| update.0));
                graph.connect(List::collect(budget, places.map(|place| groups[place as usize]))?)
            };
            connect(&case.roots()?, &case.updates)?;
            case.updates.iter().try_for_each(|&update| connect(&[update.1], &[update]))?;
            budget.pause().await;
        }
        let ranks = ranking(budget, &mut graph.order().await?.iter().copied())?;
        let (places, mut level) = (ranking(budget, &mut groups.iter().map(|&group| ranks[group as usize]))?, 0);
        for members in places.chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]) {
            let (top, width) = (level, members.iter().map(|&place| self.slots[place as usize].levels.len()).max());
            for bit in (0..width.unwrap_or(0)).rev() {
                for &place in members {
                    self.slots[place as usize].top = top;
                    if let Some(own) = self.slots[place as usize].levels.get_mut(bit) {
                        (*own, level) = (level, level + 2);
                    }
                }
            }
        }
        for place in 0..self.slots.len() {
            // A choice is its own `next`, and is left with the even levels.
            for (symbol, offset) in [(self.slots[place].next, 1), (self.slots[place].symbol, 0)] {
                for (bit, level) in self.bits(symbol)?.iter().zip(&self.slots[place].levels) {
                    self.levels.insert(bit.0, level + offset)?;
                }
            }
        }
        Ok(())
    }

    /// Says that the formula holds, and that the bits of each symbol stand for a value of its domain.
    pub fn within_domains(&mut self, symbols: &[Term], formula: Term) -> Fallible<Term> {
        let mut parts = self.terms.conjuncts(formula)?;
        for &symbol in symbols {
            if self.terms.sort(symbol) != Sort::Bool {
                parts.push(self.blaster.constraint(&mut self.terms, symbol)?)?;
            }
        }
        self.terms.all(&parts)
    }

    /// The number of levels, even and odd.
    pub fn depth(&self) -> usize {
        2 * self.slots.iter().map(|slot| slot.levels.len()).sum::<usize>()
    }

    /// The least assignment in a set that is not empty, by level.
    pub fn pick(&self, set: &Bdd) -> Fallible<List<bool>> {
        let mut truths = List::filled(self.bdds.budget(), self.depth(), false)?;
        for &(level, truth) in &self.bdds.pick(set)?.ok_or(GiveUp::Undecided)? {
            truths[level as usize] = truth;
        }
        Ok(truths)
    }

    /// The value of a slot's symbol, as a constant of `terms`: the store that this space was made from.
    pub fn decode(&mut self, terms: &mut Terms, symbol: Term, truths: &[bool]) -> Fallible<Term> {
        let truth = &mut |bit: Term| self.levels.get(bit.0).is_some_and(|level| truths[level as usize]);
        match terms.sort(symbol) {
            Sort::Bool => Ok(truth(symbol).into()),
            _ => self.blaster.decode(terms, symbol, truth),
        }
    }

    pub fn evaluate(&mut self, terms: &mut Terms, term: Term, truths: &[bool]) -> Fallible<Term> {
        let mut valuation = Valuation::new(terms.budget());
        for &symbol in &terms.symbols(&[term])? {
            let value = self.decode(terms, symbol, truths)?;
            valuation.bind(terms, symbol, value)?;
        }
        valuation.value(terms, term)
    }

    /// The conjunction of literals, given as twice the level plus the value.
    pub async fn cube(&mut self, mut literals: List<u32>) -> Fallible<Bdd> {
        literals.sort_unstable();
        let literals =
            List::collect(self.bdds.budget(), literals.iter().map(|literal| (literal / 2, literal % 2 == 1)))?;
        self.bdds.cube(&literals).await
    }
}
