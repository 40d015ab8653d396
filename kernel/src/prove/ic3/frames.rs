//! IC3's frames: frame `k` holds in every state that at most `k` rules reach.

use crate::logic::{Op, Substitution, Term, Terms, Valuation};
use crate::memory::{Fallible, GiveUp, List};
use crate::prove::problem::Problem;
use crate::prove::step::{Step, flag};
use crate::solve::Smt;

/// Atoms of failed guesses pile up in a solver, so it is replaced after so many questions.
const QUESTIONS_PER_SOLVER: u32 = 1000;

/// Literals, in order.
pub(super) type Cube = List<Term>;

pub(super) struct Lemma {
    /// No state of the frames up to `level` is in it.
    pub cube: Cube,
    pub level: usize,
}

struct Solvers {
    /// The frames and one step.
    main: Smt,
    initial: Smt,
    step: Step,
    prime: Substitution,
    /// Assuming one switches on the lemmas of that level and above.
    levels: List<Term>,
    questions: u32,
}

pub(super) struct Frames<'a> {
    problem: &'a Problem,
    invariants: &'a [Term],
    pub lemmas: List<Lemma>,
    solvers: Solvers,
}

impl Solvers {
    async fn new(terms: &mut Terms, problem: &Problem, invariants: &[Term]) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let (mut main, mut initial, same) = (Smt::new(budget), Smt::new(budget), &mut Substitution::new(budget));
        let step = Step::encode(terms, &mut main, problem, same, &|terms, variable, _| terms.twin(variable)).await?;
        invariants.iter().try_for_each(|&invariant| main.assert(terms, invariant))?;
        let levels = List::of(budget, &[flag(terms)?])?;
        main.assert_any(terms, &[!levels[0], problem.initial])?;
        initial.assert(terms, problem.initial)?;
        let prime = Substitution::of(budget, &problem.variables, &step.next)?;
        Ok(Self { main, initial, step, prime, levels, questions: 0 })
    }

    fn level(&mut self, terms: &mut Terms, level: usize) -> Fallible<Term> {
        while self.levels.len() <= level {
            let next = flag(terms)?;
            self.main.assert_any(terms, &[!self.levels[self.levels.len() - 1], next])?;
            self.levels.push(next)?;
        }
        Ok(self.levels[level])
    }

    fn teach(&mut self, terms: &mut Terms, lemma: &Lemma) -> Fallible<()> {
        let level = self.level(terms, lemma.level)?;
        let clause = List::collect(terms.budget(), lemma.cube.iter().chain([&level]).map(|&literal| !literal))?;
        self.main.assert_any(terms, &clause)
    }
}

impl<'a> Frames<'a> {
    pub async fn new(terms: &mut Terms, problem: &'a Problem, invariants: &'a [Term]) -> Fallible<Self> {
        let solvers = Solvers::new(terms, problem, invariants).await?;
        Ok(Self { problem, invariants, lemmas: List::new(terms.budget()), solvers })
    }

    pub async fn tidy(&mut self, terms: &mut Terms) -> Fallible<()> {
        if self.solvers.questions > QUESTIONS_PER_SOLVER + 4 * self.lemmas.len() as u32 {
            self.solvers = Solvers::new(terms, self.problem, self.invariants).await?;
            self.lemmas.iter().try_for_each(|lemma| self.solvers.teach(terms, lemma))?;
        }
        Ok(())
    }

    /// A state of the frame that satisfies the formula.
    pub async fn find(&mut self, terms: &mut Terms, level: usize, formula: Term) -> Fallible<Option<Valuation>> {
        let assumptions = [self.solvers.level(terms, level)?, !self.solvers.step.moves, formula];
        let exists = self.solvers.main.check(terms, &assumptions).await?;
        exists.then(|| self.solvers.main.model(terms)).transpose()
    }

    pub async fn is_initial(&mut self, terms: &mut Terms, cube: &[Term]) -> Fallible<bool> {
        self.solvers.initial.check(terms, cube).await
    }

    /// If no step enters the cube from the frame below `level`, a part of it that is as closed and has no initial
    /// state either. The cube must have none.
    pub async fn exclude(&mut self, terms: &mut Terms, cube: &[Term], level: usize) -> Fallible<Option<Cube>> {
        let solvers = &mut self.solvers;
        solvers.questions += 1;
        let below = solvers.level(terms, level - 1)?;
        let primed = solvers.prime.apply_to_all(terms, cube)?;
        let mut assumptions = List::of(terms.budget(), &[below, solvers.step.moves])?;
        assumptions.append(&primed)?;
        let outside = List::collect(terms.budget(), cube.iter().map(|&literal| !literal))?;
        if solvers.main.check_with(terms, &assumptions, &outside).await? {
            return Ok(None);
        }
        let needed = cube.iter().zip(&primed).filter(|(_, primed)| solvers.main.core().contains(primed));
        let mut needed = List::collect(terms.budget(), needed.map(|(&literal, _)| literal))?;
        if needed.len() < cube.len() && solvers.initial.check(terms, &needed).await? {
            solvers.initial.check(terms, cube).await?;
            needed.append(solvers.initial.core())?;
            needed.sort_unstable();
            needed.dedup();
        }
        Ok(Some(needed))
    }

    /// After [`Self::exclude`] has failed, the rule that enters the cube and the state that it starts from.
    pub fn entry(&mut self, terms: &mut Terms) -> Fallible<(u32, Valuation)> {
        let Solvers { main, step, .. } = &mut self.solvers;
        let mut valuation = main.model(terms)?;
        let rule = valuation.values(terms, &step.selectors)?.iter().position(|&truth| truth == Term::TRUE);
        Ok((rule.ok_or(GiveUp::Undecided)? as u32, valuation))
    }

    pub fn learn(&mut self, terms: &mut Terms, lemma: Lemma) -> Fallible<()> {
        self.solvers.teach(terms, &lemma)?;
        self.lemmas.retain(|old| old.level > lemma.level || !covers(terms, &lemma.cube, &old.cube));
        self.lemmas.push(lemma)
    }

    /// The highest level at which some lemma plainly excludes the cube.
    pub fn excluded_up_to(&self, terms: &Terms, cube: &[Term]) -> Option<usize> {
        self.lemmas.iter().filter(|lemma| covers(terms, &lemma.cube, cube)).map(|lemma| lemma.level).max()
    }

    /// The lemmas from this level up, and the invariants that they rest on.
    pub fn formula(&self, terms: &mut Terms, level: usize) -> Fallible<Term> {
        let mut parts = List::of(terms.budget(), self.invariants)?;
        for lemma in self.lemmas.iter().filter(|lemma| lemma.level >= level) {
            parts.push(!terms.all(&lemma.cube)?)?;
        }
        terms.all(&parts)
    }
}

/// Whether two literals bound the same form from the same side.
pub(super) fn are_parallel(terms: &Terms, a: Term, b: Term) -> bool {
    matches!(terms.op(a), Op::AtMost | Op::Below)
        && (terms.op(a), a.is_negated(), terms.operands(a).first())
            == (terms.op(b), b.is_negated(), terms.operands(b).first())
}

/// Whether each literal of the wide cube plainly follows from one of the narrow.
fn covers(terms: &Terms, wide: &[Term], narrow: &[Term]) -> bool {
    terms.budget().burn(1 + narrow.len() / 2);
    let bound = |literal| terms.number_of(terms.operands(literal)[1]);
    let follows =
        |weak, strong| are_parallel(terms, weak, strong) && (bound(strong) < bound(weak)) != weak.is_negated();
    wide.iter().all(|&weak| narrow.iter().any(|&strong| weak == strong || follows(weak, strong)))
}
