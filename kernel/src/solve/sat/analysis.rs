//! What a conflict teaches: the clause of its first unique implication point, less the literals that the others imply.

use core::slice;

use super::{Clauses, Literal, Reason, Sat, Trail};
use crate::memory::{Budget, Fallible, List};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    None,
    /// It is in the clause, or follows from those that are.
    Covered,
    Independent,
}

#[derive(Debug)]
pub(super) struct Analysis {
    /// By variable.
    marks: List<Mark>,
    marked: List<Literal>,
    /// The path of a search through reasons: literals, each with how many of its causes are done.
    path: List<(Literal, u32)>,
    /// By level: whether the clause has a literal of it.
    is_spanned: List<bool>,
}

/// The false literals that gave the variable its value.
#[inline]
fn causes<'a>(trail: &'a Trail, clauses: &'a Clauses, literal: Literal) -> &'a [Literal] {
    match &trail.origins[literal.variable()].reason {
        Reason::Decision => &[],
        Reason::Unless(other) => slice::from_ref(other),
        Reason::Clause(clause) => &clauses.literals(*clause)[1..],
    }
}

impl Analysis {
    pub fn new(budget: &Budget) -> Self {
        Self {
            marks: List::new(budget),
            marked: List::new(budget),
            path: List::new(budget),
            is_spanned: List::new(budget),
        }
    }

    pub fn add_variable(&mut self) -> Fallible<()> {
        self.marks.push(Mark::None)
    }

    #[inline]
    fn mark(&mut self, literal: Literal, mark: Mark) -> Fallible<()> {
        self.marks[literal.variable()] = mark;
        self.marked.push(literal)
    }

    /// Marks a literal that is neither marked nor a fact, and says whether it did.
    #[inline]
    fn cover(&mut self, trail: &Trail, literal: Literal) -> Fallible<bool> {
        let is_new = self.marks[literal.variable()] == Mark::None && trail.level_of(literal) > 0;
        if is_new { self.mark(literal, Mark::Covered).map(|()| true) } else { Ok(false) }
    }

    fn clear(&mut self) {
        self.marked.budget().burn(4 * self.marked.len());
        while let Some(literal) = self.marked.pop() {
            self.marks[literal.variable()] = Mark::None;
        }
    }

    /// Whether the other literals of the clause make this one needless.
    fn is_implied(&mut self, trail: &Trail, clauses: &Clauses, literal: Literal) -> Fallible<bool> {
        self.path.clear();
        let (mut current, mut done) = (literal, 0);
        loop {
            let causes = causes(trail, clauses, current);
            match causes.get(done as usize) {
                Some(&cause) => match (self.marks[cause.variable()], trail.level_of(cause)) {
                    (Mark::Covered, _) | (_, 0) => done += 1,
                    (Mark::None, level) if self.is_spanned[level] => {
                        self.path.push((current, done))?;
                        (current, done) = (cause, 0);
                    }
                    _ => break,
                },
                None if causes.is_empty() => break,
                None => {
                    let Some(parent) = self.path.pop() else { return Ok(true) };
                    self.mark(current, Mark::Covered)?;
                    (current, done) = parent;
                }
            }
        }
        while let Some((parent, _)) = self.path.pop() {
            self.mark(current, Mark::Independent)?;
            current = parent;
        }
        Ok(false)
    }
}

impl Sat {
    /// Learns from the clause at hand, which is false, and goes back to where the lesson first applies.
    pub(super) fn learn(&mut self) -> Fallible<()> {
        // A theory may notice a conflict late.
        let level = self.clause.iter().map(|&literal| self.trail.level_of(literal)).max().unwrap_or(0);
        self.backtrack(level)?;
        if level == 0 {
            self.is_refuted = true;
            return Ok(());
        }
        self.resolve()?;
        let glue = self.minimise()?;
        self.analysis.clear();
        self.order.decay();
        let Some(second) = (1..self.clause.len()).max_by_key(|&place| self.trail.level_of(self.clause[place])) else {
            return self.backtrack(0).and_then(|()| self.trail.assign(self.clause[0], Reason::Decision));
        };
        self.clause.swap(1, second);
        self.backtrack(self.trail.level_of(self.clause[1]))?;
        let reason = self.clauses.attach(&self.clause, glue)?;
        self.trail.assign(self.clause[0], reason)
    }

    /// Resolves with reasons until one literal of the last level is left, and puts that one first.
    fn resolve(&mut self) -> Fallible<()> {
        let Self { trail, clauses, analysis, order, clause, .. } = self;
        let (mut place, mut open) = (trail.literals.len(), 0);
        let mut resolvent: &[Literal] = clause;
        let last = loop {
            for &literal in resolvent {
                if analysis.cover(trail, literal)? {
                    order.bump(literal.variable());
                    open += usize::from(trail.level_of(literal) == trail.level());
                }
            }
            place -= 1;
            while analysis.marks[trail.literals[place].variable()] == Mark::None {
                place -= 1;
            }
            let literal = trail.literals[place];
            open -= 1;
            if open == 0 {
                break literal;
            }
            if let Reason::Clause(reason) = trail.origins[literal.variable()].reason {
                clauses.mark_used(reason);
            }
            resolvent = causes(trail, clauses, literal);
        };
        clause.clear();
        clause.push(!last)?;
        clause.extend(analysis.marked.iter().copied().filter(|&literal| trail.level_of(literal) < trail.level()))
    }

    /// Returns the clause's glue. Levels of assumptions count as one, since they are all there in every search.
    fn minimise(&mut self) -> Fallible<u32> {
        let Self { trail, clauses, analysis, clause, assumptions, .. } = self;
        analysis.is_spanned.resize(analysis.is_spanned.len().max(trail.level()), false)?;
        clause[1..].iter().for_each(|&literal| analysis.is_spanned[trail.level_of(literal)] = true);
        let mut kept = 1;
        for place in 1..clause.len() {
            if !analysis.is_implied(trail, clauses, clause[place])? {
                clause.swap(kept, place);
                kept += 1;
            }
        }
        let (mut decided, mut assumed) = (1, 0);
        for level in clause[1..].iter().map(|&literal| trail.level_of(literal)) {
            if core::mem::take(&mut analysis.is_spanned[level]) {
                *if level > assumptions.len() { &mut decided } else { &mut assumed } += 1;
            }
        }
        clause.truncate(kept);
        Ok(decided + assumed.min(2))
    }

    /// Adds to the core the assumptions that make the clause at hand false. All decisions are assumptions.
    pub(super) fn blame_assumptions(&mut self) -> Fallible<()> {
        let Self { trail, clauses, analysis, clause, core, .. } = self;
        clause.iter().try_for_each(|&literal| analysis.cover(trail, literal).map(drop))?;
        let mut done = 0;
        while let Some(&literal) = analysis.marked.get(done) {
            done += 1;
            match causes(trail, clauses, literal) {
                [] => core.push(!literal)?,
                causes => causes.iter().try_for_each(|&cause| analysis.cover(trail, cause).map(drop))?,
            }
        }
        analysis.clear();
        core.sort_unstable();
        Ok(())
    }
}
