//! Bradley's IC3, in the form of Eén, Mishchenko and Brayton.
//!
//! Its cubes are either the truth values of the predicates, which searches the abstraction without building it
//! (Cimatti, Griggio, Mover and Tonetta), or parts of weakest preconditions, which are their own predicates.

mod frames;
mod generalise;

use self::frames::{Cube, Frames, Lemma};
use self::generalise::Generaliser;
use super::cegar::Refiner;
use super::path::Path;
use super::predicates::is_control;
use super::problem::{Answer, Problem};
use crate::logic::{Op, Substitution, Term, Terms, Valuation};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::project;

/// States from which a target can be reached, if the abstraction is to be believed.
struct Obligation {
    cube: Cube,
    /// The frame from which to exclude it; `None` once it is out of all.
    level: Option<usize>,
    /// A rule and the obligation that it leads to; `None` for the target itself.
    next: Option<(u32, usize)>,
}

struct Ic3<'a, 'b> {
    problem: &'a Problem,
    frames: Frames<'a>,
    refiner: Option<&'a mut Refiner<'b>>,
    top: usize,
}

/// `invariants` are inductive together. With a refiner, cubes are over its predicates.
pub(super) async fn ic3(
    terms: &mut Terms,
    problem: &Problem,
    invariants: &[Term],
    refiner: Option<&mut Refiner<'_>>,
) -> Fallible<Answer> {
    if let Some(refiner) = &refiner {
        refiner.journal.start_round(terms, &refiner.predicates);
    }
    let mut ic3 = Ic3 { problem, frames: Frames::new(terms, problem, invariants).await?, refiner, top: 0 };
    let bad = problem.bad(terms)?;
    loop {
        while let Some(valuation) = ic3.frames.find(terms, ic3.top, bad).await? {
            let Some(path) = ic3.block(terms, valuation).await? else { continue };
            let Some(refiner) = &mut ic3.refiner else {
                return path.realise(terms, problem).await?.ok_or(GiveUp::Undecided);
            };
            if let Some(answer) = refiner.judge(terms, &path).await? {
                return Ok(answer);
            }
            refiner.journal.start_round(terms, &refiner.predicates);
        }
        ic3.top += 1;
        if let Some(level) = ic3.propagate(terms).await? {
            return ic3.frames.formula(terms, level).map(Answer::Invariant);
        }
    }
}

impl Ic3<'_, '_> {
    /// States around this one, all of which some choices take to where the formulas hold.
    fn cube(
        &self,
        terms: &mut Terms,
        valuation: &mut Valuation,
        formulas: &[Term],
        choices: &[Term],
    ) -> Fallible<Cube> {
        let mut cube = List::new(terms.budget());
        if let Some(refiner) = &self.refiner {
            let control = self.problem.variables.iter().filter(|&&variable| is_control(terms, variable));
            for &observed in &List::collect(terms.budget(), control.chain(&refiner.predicates).copied())? {
                let value = valuation.value(terms, observed)?;
                cube.push(terms.equal(observed, value)?)?;
            }
        } else {
            let literals = project(terms, valuation, formulas, choices)?;
            for &literal in &pin_indices(terms, self.problem, literals)? {
                match (terms.op(literal), terms.operands(literal)) {
                    // As two bounds, of which one may then go.
                    (Op::Equal, &[form, bound])
                        if !literal.is_negated() && terms.is_numeric(form) && !is_control(terms, form) =>
                    {
                        cube.append(&[terms.at_most(form, bound)?, terms.at_most(bound, form)?])?;
                    }
                    _ => cube.push(literal)?,
                }
            }
        }
        cube.sort_unstable();
        cube.dedup();
        Ok(cube)
    }

    /// Excludes a bad state from the top frame, or finds a path to it.
    async fn block(&mut self, terms: &mut Terms, mut valuation: Valuation) -> Fallible<Option<Path>> {
        let (budget, problem) = (&terms.budget().clone(), self.problem);
        let conditions = List::collect(budget, problem.targets.iter().map(|target| target.condition))?;
        let met = valuation.values(terms, &conditions)?.iter().position(|&truth| truth == Term::TRUE);
        let target = met.ok_or(GiveUp::Undecided)?;
        let cube =
            self.cube(terms, &mut valuation, &[conditions[target]], problem.choices_of(problem.targets[target]))?;
        let (mut obligations, mut fresh) =
            (List::new(budget), Some(Obligation { cube, level: Some(self.top), next: None }));
        loop {
            if let Some(obligation) = fresh.take() {
                let (is_initial, mut next) = (self.frames.is_initial(terms, &obligation.cube).await?, obligation.next);
                obligations.push(obligation)?;
                if is_initial {
                    let rules = core::iter::from_fn(|| next.map(|(rule, to)| (next = obligations[to].next, rule).1));
                    return Ok(Some(Path { rules: List::collect(budget, rules)?, target: target as u32 }));
                }
            }
            self.frames.tidy(terms).await?;
            budget.burn(obligations.len() / 4);
            let open = obligations.iter().enumerate().rev().filter_map(|(index, it)| Some((index, it.level?)));
            let Some((index, level)) = open.min_by_key(|open| open.1) else { return Ok(None) };
            if level == 0 {
                // Its state came from the initial frame, so the solver has contradicted itself.
                return Err(GiveUp::Undecided);
            }
            let cube = &obligations[index].cube;
            let excluded = match self.frames.excluded_up_to(terms, cube).filter(|&known| known >= level) {
                Some(known) => known,
                None => match self.frames.exclude(terms, cube, level).await? {
                    Some(cube) => self.learn(terms, Lemma { cube, level }).await?,
                    None => {
                        let (taken, mut valuation) = self.frames.entry(terms)?;
                        let rule = &problem.rules[taken as usize];
                        let mut formulas = problem.effect(rule)?.apply_to_all(terms, cube)?;
                        formulas.push(rule.guard)?;
                        let cube = self.cube(terms, &mut valuation, &formulas, &rule.choices)?;
                        fresh = Some(Obligation { cube, level: Some(level - 1), next: Some((taken, index)) });
                        continue;
                    }
                },
            };
            obligations[index].level = Some(excluded + 1).filter(|&level| level <= self.top);
        }
    }

    /// Returns the level up to which the lemma holds.
    async fn learn(&mut self, terms: &mut Terms, lemma: Lemma) -> Fallible<usize> {
        let mut generaliser = Generaliser { frames: &mut self.frames, lemma };
        generaliser.drop_literals(terms).await?;
        if self.refiner.is_none() {
            generaliser.raise(terms, self.top).await?;
            generaliser.extrapolate(terms).await?;
            generaliser.add_pairs(terms).await?;
            generaliser.loosen_bounds(terms).await?;
        }
        generaliser.raise(terms, self.top).await?;
        let lemma = generaliser.lemma;
        let level = lemma.level;
        self.frames.learn(terms, lemma).map(|()| level)
    }

    /// Raises every lemma that it can. A level that is left with none of its own is inductive.
    async fn propagate(&mut self, terms: &mut Terms) -> Fallible<Option<usize>> {
        for level in 1..self.top {
            let mut cubes = List::new(terms.budget());
            for lemma in self.frames.lemmas.iter().filter(|lemma| lemma.level == level) {
                cubes.push(lemma.cube.copy()?)?;
            }
            for cube in &cubes {
                self.frames.tidy(terms).await?;
                if self.frames.excluded_up_to(terms, cube) == Some(level)
                    && let Some(cube) = self.frames.exclude(terms, cube, level + 1).await?
                {
                    self.frames.learn(terms, Lemma { cube, level: level + 1 })?;
                }
            }
            let frames = &self.frames;
            if cubes.iter().all(|cube| frames.excluded_up_to(terms, cube) > Some(level)) {
                return Ok(Some(level + 1));
            }
        }
        Ok(None)
    }
}

/// Where an index equals a parameter, speaks of the parameter's cell, which is the same cell in every state.
fn pin_indices(terms: &mut Terms, problem: &Problem, mut literals: Cube) -> Fallible<Cube> {
    let mut indices = terms.subterms(&literals)?;
    indices.retain(|&part| terms.op(part) == Op::Select);
    let indices = terms.map(&indices, &mut |terms, read| Ok(terms.operands(read)[1]))?;
    let is_updated = |symbol| {
        problem.rules.iter().flat_map(|rule| &rule.updates).any(|it| problem.variables[it.0 as usize] == symbol)
    };
    for &index in terms.symbols(&indices)?.iter().filter(|&&index| is_updated(index)) {
        for &parameter in &terms.symbols(&literals)? {
            let is_fit = terms.sort(parameter) == terms.sort(index) && !is_updated(parameter);
            let equation = if is_fit { terms.equal(index, parameter)? } else { Term::FALSE };
            if literals.contains(&equation) {
                literals = Substitution::of(terms.budget(), &[index], &[parameter])?.apply_to_all(terms, &literals)?;
                literals.retain(|&literal| literal != Term::TRUE);
                literals.push(equation)?;
            }
        }
    }
    Ok(literals)
}
