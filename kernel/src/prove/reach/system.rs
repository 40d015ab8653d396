//! The problem as diagrams. A rule's relation mentions only the bits that the rule reads or writes.

use super::cases::{Case, Source};
use super::order::ranking;
use super::space::Space;
use super::widths::{Widths, fits};
use crate::logic::Term;
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;
use crate::solve::{Bdd, Bdds};

/// The most nodes that are worth joining two diagrams into.
const JOINED_NODES: usize = 3000;

/// A conjunction that may be too large to build by itself, though not within a set of states.
pub(super) struct Product(List<Bdd>);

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
    async fn restrict(&mut self, space: &mut Space, formula: Term) -> Fallible<()> {
        for &conjunct in &space.terms.conjuncts(formula)? {
            let part = space.compile(conjunct).await?;
            if let Some(last) = self.0.last_mut() {
                let joined = space.bdds.and(last, &part).await?;
                if joined == *last || space.bdds.fits(&joined, JOINED_NODES).await? {
                    *last = joined;
                    if last.is_false() {
                        break;
                    }
                    continue;
                }
            }
            self.0.push(part)?;
        }
        Ok(())
    }

    fn is_false(&self) -> bool {
        self.0.iter().any(Bdd::is_false)
    }

    /// The set within all parts but the last, and that part.
    async fn all_but_last(&self, bdds: &mut Bdds, set: &Bdd) -> Fallible<(Bdd, Bdd)> {
        let (mut set, mut last) = (set.clone(), Bdd::TRUE);
        for (place, part) in self.0.iter().enumerate() {
            if place > 0 {
                set = bdds.and(&set, &last).await?;
            }
            last = part.clone();
        }
        Ok((set, last))
    }

    pub async fn within(&self, bdds: &mut Bdds, set: &Bdd) -> Fallible<Bdd> {
        let (set, last) = self.all_but_last(bdds, set).await?;
        bdds.and(&set, &last).await
    }

    pub async fn meets(&self, bdds: &mut Bdds, set: &Bdd) -> Fallible<bool> {
        let (set, last) = self.all_but_last(bdds, set).await?;
        bdds.meet(&set, &last).await
    }

    /// Adds another to it, if both and their union are small.
    async fn absorb(&mut self, bdds: &mut Bdds, other: &Self) -> Fallible<bool> {
        let ([own], [other]) = (&mut *self.0, &*other.0) else { return Ok(false) };
        if !bdds.fits(other, JOINED_NODES).await? || !bdds.fits(own, JOINED_NODES).await? {
            return Ok(false);
        }
        let union = bdds.or(own, other).await?;
        Ok(bdds.fits(&union, JOINED_NODES).await?.then(|| *own = union).is_some())
    }
}

impl Move {
    pub async fn image(&self, bdds: &mut Bdds, set: &Bdd) -> Fallible<Bdd> {
        let (set, last) = self.relation.all_but_last(bdds, set).await?;
        bdds.image(&set, &last, &self.quantified).await
    }

    fn copy(&self) -> Fallible<Self> {
        let (relation, written) = (Product(self.relation.0.copy()?), self.written.copy()?);
        Ok(Self { relation, written, quantified: self.quantified.clone(), ..*self })
    }

    /// Its relation, which now says that it keeps what only the other writes.
    async fn beside(&self, space: &mut Space, other: &Self) -> Fallible<Product> {
        let mut relation = Product(self.relation.0.copy()?);
        let mut kept = List::new(space.bdds.budget());
        for &variable in other.written.iter().filter(|variable| self.written.binary_search(variable).is_err()) {
            let slot = &space.slots[variable as usize];
            kept.push(space.terms.equal(slot.symbol, slot.next)?)?;
        }
        let kept = space.terms.all(&kept)?;
        let kept = space.compile(kept).await?;
        relation.0[0] = space.bdds.and(&relation.0[0], &kept).await?;
        Ok(relation)
    }

    async fn absorb(&mut self, space: &mut Space, other: &Self) -> Fallible<bool> {
        if (self.top, self.steps) != (other.top, other.steps) || self.relation.0.len().max(other.relation.0.len()) > 1 {
            return Ok(false);
        }
        let (mut own, theirs) = (self.beside(space, other).await?, other.beside(space, self).await?);
        let is_joined = own.absorb(&mut space.bdds, &theirs).await?;
        if is_joined {
            (self.relation, self.quantified) = (own, space.bdds.and(&self.quantified, &other.quantified).await?);
            self.written.append(&other.written)?;
            self.written.sort_unstable();
            self.written.dedup();
        }
        Ok(is_joined)
    }
}

impl Watch {
    async fn add(&mut self, bdds: &mut Bdds, meaning: Meaning, condition: Product) -> Fallible<()> {
        if condition.is_false() {
            return Ok(());
        }
        let is_absorbed = match self.alarms.last_mut() {
            Some(alarm) => alarm.absorb(bdds, &condition).await?,
            None => false,
        };
        if !is_absorbed {
            self.alarms.push(Product(condition.0.copy()?))?;
        }
        self.goals.push((meaning, condition))
    }

    pub async fn meets(&self, bdds: &mut Bdds, set: &Bdd) -> Fallible<bool> {
        for alarm in &self.alarms {
            if alarm.meets(bdds, set).await? {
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
            let mut guard = Product(List::of(budget, &[Bdd::TRUE])?);
            let condition = space.within_domains(case.source.choices(problem), case.guard)?;
            guard.restrict(space, condition).await?;
            match case.source {
                _ if guard.is_false() => {}
                Source::Target(target) => system.targets.add(&mut space.bdds, Meaning::Target(target), guard).await?,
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
            let (fits, mut condition) = (fits(&mut space.terms, value, width)?, Product(guard.0.copy()?));
            if space.compile(fits).await? != Bdd::TRUE {
                condition.restrict(space, !fits).await?;
                self.overflows.add(&mut space.bdds, Meaning::Overflow(variable, value), condition).await?;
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
