//! A check of several properties, which share one budget by taking turns.

use alloc::{collections::VecDeque, format, vec::Vec};

use hashbrown::HashMap;

use super::inquiry::{Answer, Inquiry};
use super::proof::{Prover, Schedule};
use super::property::Property;
use super::query::{Lead, Query};
use super::{CompileError, Model, Options, Progress, Report};
use crate::search::{Search, Settings};
use crate::system::{Engine, Reason, Verdict};

/// Each property first gets this much fuel, so that one that takes long does not keep the easy ones waiting.
const FIRST_TRY: u64 = if cfg!(fuzzing) { 3000 } else { 2_000_000 };

/// The part of the memory that is for searching. As much as the rest is left for the prover to allocate.
struct Share<M> {
    memory: M,
    len: usize,
}

impl<M: AsMut<[u8]>> AsMut<[u8]> for Share<M> {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.memory.as_mut()[..self.len]
    }
}

/// How a property is taken up.
enum Attempt {
    First,
    /// With the deciding query that was tried before.
    Again(Query),
    /// The search has had its say.
    Proof,
}

struct Running<M> {
    property: usize,
    query: Query,
    search: Search<Share<M>>,
}

/// A running check. `memory` is its whole budget: it need not be zeroed, and is touched from the start upwards.
/// The symbolic engines use the allocator instead, and as much of `memory` as they may take is left untouched.
///
/// ```
/// use gimlet_kernel::{Check, Model, NoIncludes, Options, Source, SourceFile, Verdict, Violation};
///
/// let text = "byte n; active [2] proctype add() { byte old = n; old = n; n = old + 1 }
///             ltl both_count { <> (n == 2) }";
/// let model = Model::compile(&Source::promela(SourceFile::new("race.pml", text)), &mut NoIncludes)?;
/// let report = Check::new(&model, &Options::default(), vec![0; 1 << 20])?.finish();
/// assert_eq!(report.results[0].verdict, Verdict::Holds);
/// assert_eq!(report.results[1].verdict, Verdict::Violated(Violation::Cycle));
/// # Ok::<(), gimlet_kernel::CompileError>(())
/// ```
pub struct Check<M> {
    model: Model,
    options: Options,
    inquiries: Vec<Inquiry>,
    /// The properties still to start.
    waiting: VecDeque<(usize, Attempt)>,
    /// The memory is in exactly one of these two.
    running: Option<Running<M>>,
    memory: Option<Share<M>>,
    schedule: Option<Schedule>,
    /// It works on the same property as the search, if there is one.
    prover: Option<Prover>,
}

impl<M: AsMut<[u8]>> Check<M> {
    /// # Errors
    /// If the options name a property that the model does not have.
    pub fn new(model: &Model, options: &Options, mut memory: M) -> Result<Self, CompileError> {
        Self::reserving(model, options, memory.as_mut().len(), |_| Ok(memory))
    }

    /// For a host to which even untouched memory is dear. `reserve` is asked for only as many bytes of the `budget` as
    /// are for searching, which under a symbolic engine is none.
    ///
    /// # Errors
    /// As [`Check::new`], and whatever `reserve` fails with.
    pub fn reserving(
        model: &Model,
        options: &Options,
        budget: usize,
        reserve: impl FnOnce(usize) -> Result<M, CompileError>,
    ) -> Result<Self, CompileError> {
        let properties = Property::select(model, &options.properties)?;
        let schedule = Schedule::of(model, &properties, options, budget);
        let wanted = budget - schedule.map_or(0, |schedule| schedule.bytes);
        let mut memory = reserve(wanted)?;
        let len = wanted.min(memory.as_mut().len());
        Ok(Self {
            model: model.clone(),
            options: options.clone(),
            waiting: (0..properties.len()).map(|index| (index, Attempt::First)).collect(),
            inquiries: properties.into_iter().map(|property| Inquiry::new(model, property, options)).collect(),
            running: None,
            memory: Some(Share { memory, len }),
            schedule,
            prover: None,
        })
    }

    /// The names of the properties, in the order of the results.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        self.inquiries.iter().map(|inquiry| inquiry.outcome.property.as_str())
    }

    /// Works on one property for about `fuel` transitions, and says how far that one has come; `None` once all is
    /// done. A call that translates a formula or replays a counterexample takes that time as well.
    pub fn run(&mut self, fuel: u64) -> Option<Progress> {
        self.advance(fuel, |model, query, search, fuel| query.with_system(model, |system| search.run(system, fuel)))
    }

    /// Like [`Self::run`], with about `fuel` for each thread. See [`Search::run_on`] for what they share.
    #[cfg(feature = "threads")]
    pub fn run_on(&mut self, fuel: u64, threads: &dyn crate::Threads) -> Option<Progress> {
        self.advance(fuel, |model, query, search, fuel| {
            let lender = &|use_system: &mut dyn FnMut(&dyn crate::system::TransitionSystem)| {
                query.with_system(model, use_system)
            };
            query.with_system(model, |system| search.run_lent(system, lender, fuel, threads))
        })
    }

    fn advance(
        &mut self,
        fuel: u64,
        run: impl FnOnce(&Model, &Query, &mut Search<Share<M>>, u64) -> Option<Verdict>,
    ) -> Option<Progress> {
        if self.running.is_none() && self.prover.is_none() {
            let (property, attempt) = self.waiting.pop_front()?;
            self.start_property(property, attempt);
            // Giving up on a formula took time, and there may be many more like it.
            if self.running.is_none() && self.prover.is_none() {
                return Some(Progress::idle(property, self.options.engine));
            }
        }
        let progress = match (self.fuel_before_proof(), &mut self.prover) {
            (0, Some(prover)) => Some(prover.run(&self.model, &self.options, fuel)),
            (turn, _) => self.search(fuel.min(turn), run),
        };
        self.settle_proof();
        progress
    }

    /// What the search may burn before it is the prover's turn.
    fn fuel_before_proof(&self) -> u64 {
        let (Some(Running { property, search, .. }), Some(prover)) = (&self.running, &self.prover) else {
            return if self.prover.is_some() { 0 } else { u64::MAX };
        };
        let statistics = search.statistics();
        let is_open = self.inquiries[*property].is_deciding() && statistics.best_steps.is_none();
        if is_open { prover.waits_until().saturating_sub(statistics.fuel) } else { u64::MAX }
    }

    /// Ends the search or the proof, if the other has made it needless or it has come to its end.
    fn settle_proof(&mut self) {
        let Some(prover) = &mut self.prover else { return };
        if prover.is_done() && prover.has_verdict() {
            self.conclude(Reason::Incomplete, false);
            self.conclude_proof(Reason::Incomplete);
        } else if self.running.is_none() {
            let outcome = &self.inquiries[prover.index].outcome;
            match outcome.verdict {
                Verdict::Violated(_) if prover.shorten(&self.model, &self.options, outcome) => {}
                Verdict::Violated(_) | Verdict::Inconclusive(Reason::Internal) => self.prover = None,
                Verdict::Holds if !self.options.certify => self.prover = None,
                _ if prover.is_done() || prover.is_out_of_patience() => self.conclude_proof(Reason::Incomplete),
                _ if prover.has_burnt_allowance() => {
                    self.waiting.push_back((prover.index, Attempt::Proof));
                    self.prover = None;
                }
                _ => {}
            }
        }
    }

    fn conclude_proof(&mut self, reason: Reason) {
        if let Some(prover) = self.prover.take() {
            let outcome = &mut self.inquiries[prover.index].outcome;
            prover.conclude(outcome, reason);
        }
    }

    fn search(
        &mut self,
        fuel: u64,
        run: impl FnOnce(&Model, &Query, &mut Search<Share<M>>, u64) -> Option<Verdict>,
    ) -> Option<Progress> {
        let Running { property, query, search } = self.running.as_mut()?;
        let left = if search.statistics().best_steps.is_some() {
            u64::MAX
        } else {
            query.allowance - search.statistics().fuel
        };
        let verdict = run(&self.model, query, search, fuel.min(left));
        let is_full = search.is_paused();
        let statistics = search.statistics();
        let progress = Progress::of(*property, &statistics);
        let allowance = query.allowance;
        if is_full {
            self.explain_explosion();
        }
        if verdict.is_some() {
            self.conclude(Reason::Incomplete, true);
        } else if progress.steps.is_none() && statistics.fuel >= allowance {
            self.cut_short();
        }
        Some(progress)
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Report {
        while self.run(u64::MAX).is_some() {}
        self.stop(Reason::Incomplete)
    }

    /// Ends now: what is undecided is inconclusive for `reason`, and a counterexample is the best so far.
    pub fn stop(mut self, reason: Reason) -> Report {
        self.explain_explosion();
        self.conclude(reason, false);
        self.conclude_proof(reason);
        let mut report = Report::from_diagnostics(self.model.warnings().to_vec());
        let mut seen = HashMap::new();
        for mut inquiry in self.inquiries {
            inquiry.abandon(reason);
            report.results.push(inquiry.outcome);
            for warning in inquiry.warnings {
                // The search for each property finds the same false hints.
                if seen.insert(format!("{warning}"), 0_u32).is_none() {
                    report.diagnostics.push(warning);
                }
            }
        }
        report
    }

    fn start_property(&mut self, property: usize, attempt: Attempt) {
        let budget = self.memory.as_mut().map_or(0, |memory| memory.as_mut().len());
        let allowance =
            if matches!(attempt, Attempt::First) && !self.waiting.is_empty() { FIRST_TRY } else { u64::MAX };
        let asked = self.inquiries[property].property;
        self.prover = self.schedule.map(|schedule| Prover::new(property, asked, schedule, allowance));
        let tried = match attempt {
            _ if self.schedule.is_some_and(|schedule| schedule.is_alone) => return,
            Attempt::Proof => return,
            Attempt::First => None,
            Attempt::Again(query) => Some(query),
        };
        if let Some(query) = tried.or_else(|| self.inquiries[property].first_query(&self.model, &self.options, budget))
        {
            // Only the last property may use up all the time that is left.
            let settings = Settings { persist: self.options.persist && self.waiting.is_empty(), ..query.settings };
            self.start_query(property, Query { allowance, settings, ..query });
        }
    }

    fn start_query(&mut self, property: usize, query: Query) {
        self.running = self.memory.take().map(|memory| {
            let mut search = query.with_system(&self.model, |system| Search::new(system, query.settings, memory));
            if let (Some(learned), Engine::Eda) = (&self.options.learned, query.settings.engine) {
                search.teach(learned.grams_for(&self.model));
            }
            if let Some(Lead::Path { labels, cycle_start, engine, fuel }) = query.lead.as_deref() {
                search.take_over(labels, *cycle_start, *engine, *fuel);
            } else if query.reduction.is_some() {
                search.leave_shortening();
            }
            search.pause_when_full();
            Running { property, query, search }
        });
    }

    /// Does nothing once the deciding search has let go of its states.
    fn explain_explosion(&mut self) {
        let Some(Running { property, query, search }) = &mut self.running else { return };
        let (model, inquiry) = (&self.model, &mut self.inquiries[*property]);
        if inquiry.is_deciding() && inquiry.outcome.explosion.is_none() {
            inquiry.outcome.explosion = query.with_system(model, |system| {
                super::describe::explosion(model, query.budget, &mut |count, visit| search.sample(system, count, visit))
            });
        }
    }

    /// Ends a search that has burnt its allowance. A deciding one starts again after the other properties.
    fn cut_short(&mut self) {
        match self.running.take_if(|running| self.inquiries[running.property].is_deciding()) {
            Some(Running { property, query, search }) => {
                self.inquiries[property].record(&search.statistics());
                self.waiting.push_back((property, Attempt::Again(query)));
                self.prover = None;
                self.memory = Some(search.into_memory());
            }
            None => self.conclude(Reason::Incomplete, true),
        }
    }

    /// Hands the running search's answer to its inquiry, stopping it for `reason` if it has none.
    fn conclude(&mut self, reason: Reason, may_go_on: bool) {
        let Some(Running { property, query, mut search }) = self.running.take() else { return };
        let verdict: Verdict = query.with_system(&self.model, |system| search.stop(system, reason));
        let (statistics, witness) = (search.statistics(), search.witness());
        let witness = witness.map(|witness| (witness, (0..).map_while(|index| search.label(index)).collect()));
        let grams = search.grams().collect();
        let memory = self.memory.insert(search.into_memory()).as_mut();
        let answer = Answer { verdict, statistics, witness, grams, memory };
        if let Some(next) = self.inquiries[property].next_query(&self.model, &self.options, query, answer)
            && may_go_on
        {
            self.start_query(property, next);
        }
    }
}
