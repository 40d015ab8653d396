//! Widens an excluded cube, so that its lemma says as much as it can.

use super::frames::{Cube, Frames, Lemma, are_parallel};
use crate::logic::{Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::Constraint;

/// Only so small a cube is worth a try at each pair of its literals.
const MAX_PAIRED: usize = 6;
/// How many times a bound's slack is doubled.
const MAX_DOUBLINGS: u32 = 20;

pub(super) struct Generaliser<'a, 'b> {
    pub frames: &'a mut Frames<'b>,
    pub lemma: Lemma,
}

impl Generaliser<'_, '_> {
    /// Adopts the candidate if it is excluded too.
    async fn attempt(&mut self, terms: &mut Terms, mut candidate: Cube) -> Fallible<bool> {
        candidate.retain(|&literal| literal != Term::TRUE);
        candidate.sort_unstable();
        candidate.dedup();
        let excluded = match self.frames.is_initial(terms, &candidate).await {
            Ok(false) => self.frames.exclude(terms, &candidate, self.lemma.level).await,
            other => other.map(|_| None),
        };
        match excluded {
            Ok(Some(cube)) => self.lemma.cube = cube,
            Ok(None) | Err(GiveUp::Undecided) => return Ok(false),
            Err(reason) => return Err(reason),
        }
        Ok(true)
    }

    /// The cube with some literals replaced by one; `None` if it no longer has them.
    fn replacing(&self, old: &[Term], new: Term) -> Fallible<Option<Cube>> {
        let mut cube = self.lemma.cube.copy()?;
        cube.retain(|literal| !old.contains(literal));
        let had_all = cube.len() + old.len() == self.lemma.cube.len();
        cube.push(new).map(|()| had_all.then_some(cube))
    }

    async fn replace(&mut self, terms: &mut Terms, old: &[Term], new: Term) -> Fallible<bool> {
        match self.replacing(old, new)? {
            Some(candidate) => self.attempt(terms, candidate).await,
            None => Ok(false),
        }
    }

    pub async fn drop_literals(&mut self, terms: &mut Terms) -> Fallible<()> {
        for &literal in self.lemma.cube.copy()?.iter().rev() {
            self.replace(terms, &[literal], Term::TRUE).await?;
        }
        Ok(())
    }

    /// Lemmas that differ only in their constants trace a line, and would go on doing so for ever. This tries the
    /// line itself, in the manner of Krishnan et al.'s global guidance.
    pub async fn extrapolate(&mut self, terms: &mut Terms) -> Fallible<()> {
        let (budget, cube) = (&terms.budget().clone(), self.lemma.cube.copy()?);
        let fellow = |terms: &Terms, other: &[Term], mine: Term| {
            other.iter().copied().find(|&theirs| theirs == mine || are_parallel(terms, mine, theirs))
        };
        let is_kin = |other: &&Lemma| {
            other.cube.len() == cube.len()
                && *other.cube != *cube
                && cube.iter().all(|&it| fellow(terms, &other.cube, it).is_some())
        };
        budget.burn(self.frames.lemmas.len());
        let Some(kin) = self.frames.lemmas.iter().rfind(is_kin) else { return Ok(()) };
        // Each literal that moved, with how far. Those that moved opposite ways combine to one that did not.
        let (mut candidate, mut moved) = (List::new(budget), List::new(budget));
        for &mine in &cube {
            let theirs = fellow(terms, &kin.cube, mine).unwrap_or(mine);
            match (Constraint::of(terms, mine)?, Constraint::of(terms, theirs)?) {
                (Some(new), Some(old)) if mine != theirs => {
                    moved.push((mine, new.difference.constant.minus(&old.difference.constant, budget)?))?;
                }
                _ => candidate.push(mine)?,
            }
        }
        for (first, rise) in moved.iter().filter(|moved| moved.1.sign().is_gt()).take(MAX_PAIRED / 2) {
            for (second, fall) in moved.iter().filter(|moved| moved.1.sign().is_lt()).take(MAX_PAIRED / 2) {
                candidate.extend(weighted_sum(terms, *first, *second, &rise.over(&fall.abs(budget)?, budget)?)?)?;
            }
        }
        if candidate.len() + moved.len() > cube.len() && self.attempt(terms, candidate).await? {
            self.drop_literals(terms).await?;
        }
        Ok(())
    }

    /// Replaces two bounds by their sum where a variable cancels, or where one bounds from above and one from below.
    pub async fn add_pairs(&mut self, terms: &mut Terms) -> Fallible<()> {
        let mut bounds = self.lemma.cube.copy()?;
        bounds.retain(|&literal| matches!(terms.op(literal), Op::AtMost | Op::Below));
        bounds.truncate(if bounds.len() > MAX_PAIRED { 0 } else { MAX_PAIRED });
        for (position, &first) in bounds.iter().enumerate() {
            for &second in &bounds[..position] {
                let (Some(a), Some(b)) = (Constraint::of(terms, first)?, Constraint::of(terms, second)?) else {
                    continue;
                };
                let cancelling = a.difference.summands.iter().find_map(|(summand, mine)| {
                    b.difference
                        .coefficient(*summand)
                        .filter(|theirs| theirs.sign() != mine.sign())
                        .map(|theirs| (mine, theirs))
                });
                let weight = match cancelling {
                    Some((mine, theirs)) => mine.over(theirs, terms.budget())?.abs(terms.budget())?,
                    None if first.is_negated() != second.is_negated() => Number::ONE,
                    None => continue,
                };
                if let Some(sum) = weighted_sum(terms, first, second, &weight)?.filter(|sum| sum.atom() != Term::TRUE) {
                    self.replace(terms, &[first, second], sum).await?;
                }
            }
        }
        Ok(())
    }

    /// Moves each bound on an integer as far out as it will go.
    pub async fn loosen_bounds(&mut self, terms: &mut Terms) -> Fallible<()> {
        for mut literal in self.lemma.cube.copy()?.iter().copied() {
            if terms.op(literal) != Op::AtMost || terms.sort(terms.operands(literal)[0]) != Sort::Int {
                continue;
            }
            let (mut exponent, mut is_growing) = (Some(0), true);
            while let Some(power) = exponent {
                let Some(mut looser) = Constraint::of(terms, literal)? else { break };
                looser.difference.add_constant(&Number::from(-1 << power))?;
                let looser = looser.literal(terms)?;
                let fits = self.replace(terms, &[literal], looser).await?;
                literal = if fits { looser } else { literal };
                is_growing &= fits && power < MAX_DOUBLINGS;
                exponent = if is_growing { Some(power + 1) } else { u32::checked_sub(power, 1) };
            }
        }
        Ok(())
    }

    /// Raises the lemma to the highest level at which it holds.
    pub async fn raise(&mut self, terms: &mut Terms, top: usize) -> Fallible<()> {
        while self.lemma.level < top
            && let Some(cube) = self.frames.exclude(terms, &self.lemma.cube, self.lemma.level + 1).await?
        {
            self.lemma = Lemma { cube, level: self.lemma.level + 1 };
        }
        Ok(())
    }
}

fn weighted_sum(terms: &mut Terms, first: Term, second: Term, weight: &Number) -> Fallible<Option<Term>> {
    let (Some(mut sum), Some(other)) = (Constraint::of(terms, first)?, Constraint::of(terms, second)?) else {
        return Ok(None);
    };
    sum.add(&other, weight)?;
    sum.literal(terms).map(Some)
}
