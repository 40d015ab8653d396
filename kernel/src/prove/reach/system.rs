//! The problem as diagrams. A rule's relation mentions only the bits that the rule reads or writes.

use super::cases::{Case, Source};
use super::order::ranking;
use super::space::Space;
use super::widths::{Widths, fits};
use crate::logic::Term;
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;
use crate::solve::Bdd;

/// A conjunction that may be too large to build by itself, though not within a set of states.
pub(super) struct Product {
    /// At least one.
    diagrams: List<Bdd>,
    /// Those that are too hard to make diagrams of.
    formulas: List<Term>,
}

/// A rule's case, or the union of several.
pub(super) struct Move {
    /// Of the first case.
    pub rule: u32,
    pub steps: u32,
    /// No level above this one is read or written.
    pub top: u32,
    pub relation: Product,
    /// The variables that it writes, in order.
    pub written: List<u32>,
    /// Their bits, and those of its choices.
    quantified: Bdd,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Target(u32),
    /// A rule would store this value, which is too wide, in this variable.
    Overflow(u32, Term),
}

/// Conditions to look out for.
pub(super) struct Watch {
    pub goals: List<(Meaning, Product)>,
    /// Fewer conditions with the same union.
    alarms: List<Product>,
}

pub(super) struct System {
    pub initial: Bdd,
    pub moves: List<Move>,
    pub targets: Watch,
    pub overflows: Watch,
}

impl Product {
    fn copy(&self) -> Fallible<Self> {
        Ok(Self { diagrams: self.diagrams.copy()?, formulas: self.formulas.copy()? })
    }

    async fn restrict(&mut self, space: &mut Space, formula: Term) -> Fallible<()> {
        for &conjunct in &space.terms.conjuncts(formula)? {
            let last = self.diagrams.len() - 1;
            if self.diagrams[last].is_false() {
                break;
            }
            match space.compile_if_easy(conjunct).await? {
                None => self.formulas.push(conjunct)?,
                Some(part) => match space.join(&self.diagrams[last], &part).await? {
                    Some(joined) => self.diagrams[last] = joined,
                    None => self.diagrams.push(part)?,
                },
            }
        }
        Ok(())
    }

    fn is_false(&self) -> bool {
        self.diagrams.iter().any(Bdd::is_false)
    }

    fn whole(&self) -> Option<&Bdd> {
        self.diagrams.first().filter(|_| self.diagrams.len() == 1 && self.formulas.is_empty())
    }

    /// Two diagrams whose conjunction is the part of the set in which it holds.
    async fn factors(&self, space: &mut Space, set: &Bdd) -> Fallible<(Bdd, Bdd)> {
        let (mut set, early) = (set.clone(), self.diagrams.len() - usize::from(self.formulas.is_empty()));
        for part in &self.diagrams[..early] {
            set = space.bdds.and(&set, part).await?;
        }
        for &formula in &self.formulas {
            set = space.filter(&set, formula).await?;
        }
        Ok((set, self.diagrams.get(early).cloned().unwrap_or(Bdd::TRUE)))
    }

    pub async fn within(&self, space: &mut Space, set: &Bdd) -> Fallible<Bdd> {
        let (set, last) = self.factors(space, set).await?;
        space.bdds.and(&set, &last).await
    }

    pub async fn meets(&self, space: &mut Space, set: &Bdd) -> Fallible<bool> {
        let (set, last) = self.factors(space, set).await?;
        space.bdds.meet(&set, &last).await
    }

    /// A quick test, which is true whenever [`Self::meets`] is.
    pub async fn may_meet(&self, space: &mut Space, set: &Bdd) -> Fallible<bool> {
        space.bdds.meet(set, &self.diagrams[0]).await
    }

    /// Becomes the union of two diagrams, if that is small.
    async fn unite(&mut self, space: &mut Space, a: &Bdd, b: &Bdd) -> Fallible<bool> {
        Ok(space.join(&!a, &!b).await?.map(|neither| self.diagrams[0] = !&neither).is_some())
    }
}

impl Move {
    pub async fn image(&self, space: &mut Space, set: &Bdd) -> Fallible<Bdd> {
        let (set, last) = self.relation.factors(space, set).await?;
        space.bdds.image(&set, &last, &self.quantified).await
    }

    fn copy(&self) -> Fallible<Self> {
        let (relation, written) = (self.relation.copy()?, self.written.copy()?);
        Ok(Self { relation, written, quantified: self.quantified.clone(), ..*self })
    }

    /// Its relation, which now says that it keeps what only the other writes, if that is one small diagram.
    async fn beside(&self, space: &mut Space, other: &Self) -> Fallible<Option<Bdd>> {
        let (Some(relation), Some(_)) = (self.relation.whole(), other.relation.whole()) else { return Ok(None) };
        let mut kept = List::new(space.bdds.budget());
        for &variable in other.written.iter().filter(|variable| self.written.binary_search(variable).is_err()) {
            let slot = &space.slots[variable as usize];
            kept.push(space.terms.equal(slot.symbol, slot.next)?)?;
        }
        let kept = space.terms.all(&kept)?;
        let Some(kept) = space.compile_if_easy(kept).await? else { return Ok(None) };
        space.join(relation, &kept).await
    }

    async fn absorb(&mut self, space: &mut Space, other: &Self) -> Fallible<bool> {
        if (self.top, self.steps) != (other.top, other.steps) {
            return Ok(false);
        }
        let is_joined = match (self.beside(space, other).await?, other.beside(space, self).await?) {
            (Some(own), Some(theirs)) => self.relation.unite(space, &own, &theirs).await?,
            _ => false,
        };
        if is_joined {
            self.quantified = space.bdds.and(&self.quantified, &other.quantified).await?;
            self.written.append(&other.written)?;
            self.written.sort_unstable();
            self.written.dedup();
        }
        Ok(is_joined)
    }
}

impl Watch {
    async fn add(&mut self, space: &mut Space, meaning: Meaning, condition: Product) -> Fallible<()> {
        if condition.is_false() {
            return Ok(());
        }
        let is_absorbed = match self.alarms.last_mut() {
            Some(alarm) => match (alarm.whole().cloned(), condition.whole()) {
                (Some(own), Some(other)) => alarm.unite(space, &own, other).await?,
                _ => false,
            },
            None => false,
        };
        if !is_absorbed {
            self.alarms.push(condition.copy()?)?;
        }
        self.goals.push((meaning, condition))
    }

    pub async fn meets(&self, space: &mut Space, set: &Bdd) -> Fallible<bool> {
        for alarm in &self.alarms {
            if alarm.meets(space, set).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl System {
    pub async fn new(space: &mut Space, problem: &Problem, cases: &[Case], widths: &Widths) -> Fallible<Self> {
        let budget = &space.bdds.budget().clone();
        let initial = space.within_domains(&problem.variables, problem.initial)?;
        let [targets, overflows] = [(); 2].map(|()| Watch { goals: List::new(budget), alarms: List::new(budget) });
        let mut system = Self { initial: space.compile(initial).await?, moves: List::new(budget), targets, overflows };
        for case in cases {
            space.forget();
            let mut guard = Product { diagrams: List::of(budget, &[Bdd::TRUE])?, formulas: List::new(budget) };
            let condition = space.within_domains(case.source.choices(problem), case.guard)?;
            guard.restrict(space, condition).await?;
            match case.source {
                _ if guard.is_false() => {}
                Source::Target(target) => system.targets.add(space, Meaning::Target(target), guard).await?,
                Source::Rule(rule) => {
                    system.add_overflows(space, case, &guard, widths).await?;
                    system.add_move(space, problem, rule, case, guard).await?;
                }
            }
        }
        space.forget();
        Ok(system)
    }

    async fn add_overflows(
        &mut self,
        space: &mut Space,
        case: &Case,
        guard: &Product,
        widths: &Widths,
    ) -> Fallible<()> {
        for &(variable, value) in &case.updates {
            let Some(width) = widths.0[variable as usize] else { continue };
            let (fits, mut condition) = (fits(&mut space.terms, value, width)?, guard.copy()?);
            if space.compile_if_easy(fits).await? != Some(Bdd::TRUE) {
                condition.restrict(space, !fits).await?;
                self.overflows.add(space, Meaning::Overflow(variable, value), condition).await?;
            }
        }
        Ok(())
    }

    async fn add_move(
        &mut self,
        space: &mut Space,
        problem: &Problem,
        rule: u32,
        case: &Case,
        mut relation: Product,
    ) -> Fallible<()> {
        let (budget, own) = (&space.bdds.budget().clone(), &problem.rules[rule as usize]);
        let (mut written, mut touched) = (List::new(budget), space.support(&case.roots()?)?);
        let mut quantified = List::new(budget);
        for &(variable, value) in &case.updates {
            let stores = space.terms.equal(space.slots[variable as usize].next, value)?;
            relation.restrict(space, stores).await?;
            written.push(variable).and(touched.push(variable))?;
            quantified.append(&space.slots[variable as usize].levels)?;
        }
        touched.append(&space.support(&own.choices)?)?;
        own.choices.iter().try_for_each(|&choice| quantified.append(&space.slot(choice)?.levels))?;
        quantified.iter_mut().for_each(|level| *level = 2 * *level + 1);
        written.sort_unstable();
        let slots = touched.iter().map(|&place| &space.slots[place as usize]);
        let top = slots.filter(|slot| !slot.levels.is_empty()).map(|slot| slot.top).min();
        match top {
            Some(top) if !written.is_empty() && !relation.is_false() => {
                let quantified = space.cube(quantified).await?;
                self.moves.push(Move { rule, steps: own.steps.max(1), top, relation, written, quantified })
            }
            _ => Ok(()),
        }
    }

    /// The same moves, joined where they start at one level and are as long, from the top down.
    pub async fn clusters(&self, space: &mut Space) -> Fallible<List<Move>> {
        let budget = &space.bdds.budget().clone();
        let mut clusters: List<Move> = List::new(budget);
        let order = ranking(budget, &mut self.moves.iter().map(|it| it.top + it.steps.min(2) - 1))?;
        for next in order.iter().map(|&place| &self.moves[place as usize]) {
            let is_absorbed = match clusters.last_mut() {
                Some(last) => last.absorb(space, next).await?,
                None => false,
            };
            if !is_absorbed {
                clusters.push(next.copy()?)?;
            }
        }
        space.forget();
        Ok(clusters)
    }
}
