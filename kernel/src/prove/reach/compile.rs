//! Formulas as diagrams: whole where that is easy, and otherwise as far as the search needs them.

use super::order::ranking;
use super::space::Space;
use crate::logic::{Op, Term};
use crate::memory::{Budget, Fallible, GiveUp, List, Map};
use crate::solve::Bdd;

/// The work that a diagram is worth, and how much each connective adds to that.
const EASY_STEPS: u64 = 30_000;
const STEPS_PER_GATE: u64 = 64;
/// The most nodes that are worth joining two diagrams into.
const JOINED_NODES: usize = 3000;

/// What is known of a formula.
#[derive(Clone)]
struct Learnt {
    /// The levels that it does not read.
    others: Bdd,
    /// The values for which it is known, and those of them for which it holds.
    covered: Bdd,
    holds: Bdd,
}

pub(super) struct Compiled {
    /// For a formula, its place in `diagrams`.
    places: Map,
    diagrams: List<Bdd>,
    /// For a formula, its place in `learnt`.
    lessons: Map,
    learnt: List<Learnt>,
}

impl Compiled {
    pub fn new(budget: &Budget) -> Self {
        let (places, lessons) = (Map::new(budget), Map::new(budget));
        Self { places, diagrams: List::new(budget), lessons, learnt: List::new(budget) }
    }
}

impl Space {
    /// Lets go of the diagrams of subformulas.
    pub fn forget(&mut self) {
        self.compiled.places.clear();
        self.compiled.diagrams.clear();
    }

    fn diagram(&self, formula: Term) -> Option<Bdd> {
        let place = self.compiled.places.get(formula.atom().0)?;
        Some(self.compiled.diagrams[place as usize].negated_if(formula.is_negated()))
    }

    /// [`GiveUp::Undecided`] if the formula is not over the slots alone.
    pub async fn compile(&mut self, formula: Term) -> Fallible<Bdd> {
        self.compile_within(formula, &Bdd::TRUE).await
    }

    /// `None` if the diagram takes much more work than the formula has parts.
    pub async fn compile_if_easy(&mut self, formula: Term) -> Fallible<Option<Bdd>> {
        self.limit_work();
        let diagram = self.compile(formula).await;
        self.within_limit(diagram)
    }

    /// The conjunction, if it is small and soon found.
    pub async fn join(&mut self, a: &Bdd, b: &Bdd) -> Fallible<Option<Bdd>> {
        self.limit_work();
        let both = self.bdds.and(a, b).await;
        let Some(both) = self.within_limit(both)? else { return Ok(None) };
        Ok((both == *a || self.bdds.fits(&both, JOINED_NODES).await?).then_some(both))
    }

    fn limit_work(&mut self) {
        self.bdds.work_limit = self.bdds.work() + EASY_STEPS;
    }

    fn within_limit(&mut self, result: Fallible<Bdd>) -> Fallible<Option<Bdd>> {
        self.bdds.work_limit = u64::MAX;
        if result == Err(GiveUp::Overflow) { Ok(None) } else { result.map(Some) }
    }

    /// The part of a set in which a formula holds, for one whose own diagram may be vast, as a product's is. It is
    /// built only for the values that its slots have had in such sets.
    pub async fn filter(&mut self, set: &Bdd, formula: Term) -> Fallible<Bdd> {
        if set.is_false() {
            return Ok(Bdd::FALSE);
        }
        let place = self.compiled.lessons.get(formula.0).map_or(self.compiled.learnt.len(), |place| place as usize);
        if place == self.compiled.learnt.len() {
            let mut others = List::collect(self.bdds.budget(), (0..self.depth() as u32).map(|level| 2 * level + 1))?;
            for &slot in &self.support(&[formula])? {
                self.slots[slot as usize].levels.iter().for_each(|&level| others[level as usize] = 0);
            }
            others.retain(|&literal| literal != 0);
            let others = self.cube(others).await?;
            self.compiled.learnt.push(Learnt { others, covered: Bdd::FALSE, holds: Bdd::FALSE })?;
            self.compiled.lessons.insert(formula.0, place as u32)?;
        }
        let Learnt { others, mut covered, mut holds } = self.compiled.learnt[place].clone();
        let fresh = self.bdds.and_exists(set, &!&covered, &others).await?;
        if !fresh.is_false() {
            self.forget();
            let own = self.compile_within(formula, &fresh).await;
            self.forget();
            holds = self.bdds.if_then_else(&fresh, &own?, &holds).await?;
            covered = self.bdds.or(&covered, &fresh).await?;
            self.compiled.learnt[place] = Learnt { others, covered, holds: holds.clone() };
        }
        self.bdds.and(set, &holds).await
    }

    /// The diagram is right within `care`, and constant outside it.
    async fn compile_within(&mut self, formula: Term, care: &Bdd) -> Fallible<Bdd> {
        let budget = &self.bdds.budget().clone();
        let (mut pending, mut parts, mut known) = (List::new(budget), List::new(budget), List::new(budget));
        loop {
            let term = pending.last().copied().unwrap_or(formula);
            if let Some(done) = self.diagram(term) {
                if pending.pop().is_none() {
                    return Ok(done);
                }
                continue;
            }
            let is_connective = self.terms.is_connective(term);
            parts.clear();
            known.clear();
            if is_connective {
                parts.append(self.terms.operands(term))?;
            } else if !matches!(self.terms.op(term), Op::True | Op::Symbol(_)) {
                parts.push(self.blaster.blast(&mut self.terms, term.atom())?)?;
            }
            for &part in &parts {
                self.diagram(part).map_or_else(|| pending.push(part), |diagram| known.push(diagram))?;
            }
            budget.burn(8);
            if known.len() < parts.len() {
                continue;
            }
            self.bdds.work_limit = self.bdds.work_limit.saturating_add(STEPS_PER_GATE);
            let diagram = match (self.terms.op(term), &*known) {
                (Op::Symbol(_), _) => {
                    let bit = self.bdds.variable(self.levels.get(term.atom().0).ok_or(GiveUp::Undecided)?).await?;
                    self.bdds.and(&bit, care).await?
                }
                (Op::IfThenElse, [condition, then, otherwise]) => {
                    self.bdds.if_then_else(condition, then, otherwise).await?
                }
                (Op::Equal, [a, b]) => self.bdds.if_then_else(a, b, &!b).await?,
                (_, [only]) => only.clone(),
                (_, [a, b]) => self.bdds.and(a, b).await?,
                _ => self.conjoin(&known).await?,
            };
            self.compiled.places.insert(term.atom().0, self.compiled.diagrams.len() as u32)?;
            self.compiled.diagrams.push(diagram)?;
        }
    }

    /// From the bottom up, so that each part is put on top of the others.
    async fn conjoin(&mut self, parts: &[Bdd]) -> Fallible<Bdd> {
        let (order, mut all) = (ranking(self.bdds.budget(), &mut parts.iter().map(|it| self.bdds.top(it)))?, Bdd::TRUE);
        for &place in order.iter().rev() {
            all = self.bdds.and(&parts[place as usize], &all).await?;
        }
        Ok(all)
    }
}
