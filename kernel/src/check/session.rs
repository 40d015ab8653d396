//! A check of several properties, which share one budget by taking turns.

use alloc::{collections::VecDeque, vec::Vec};

use super::inquiry::{Answer, Inquiry};
use super::property::Property;
use super::query::{Lead, Query};
use super::{CompileError, Model, Options, Progress, Report};
use crate::search::{Search, Settings};
use crate::system::{Engine, Reason, Verdict};

/// Each property first gets this much fuel, so that one that takes long does not keep the easy ones waiting.
const FIRST_TRY: u64 = 2_000_000;

struct Running<M> {
    property: usize,
    query: Query,
    search: Search<M>,
}

/// A running check. `memory` is its whole budget: it need not be zeroed, and is touched from the start upwards.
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
    /// The properties still to start, each with its deciding query if that was tried before.
    waiting: VecDeque<(usize, Option<Query>)>,
    /// The memory is in exactly one of these two.
    running: Option<Running<M>>,
    memory: Option<M>,
}

impl<M: AsMut<[u8]>> Check<M> {
    /// # Errors
    /// If the options name a property that the model does not have.
    pub fn new(model: &Model, options: &Options, memory: M) -> Result<Self, CompileError> {
        let properties = Property::select(model, &options.properties)?;
        Ok(Self {
            model: model.clone(),
            options: options.clone(),
            waiting: (0..properties.len()).map(|index| (index, None)).collect(),
            inquiries: properties.into_iter().map(|property| Inquiry::new(model, property, options)).collect(),
            running: None,
            memory: Some(memory),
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
        run: impl FnOnce(&Model, &Query, &mut Search<M>, u64) -> Option<Verdict>,
    ) -> Option<Progress> {
        if self.running.is_none() {
            let (property, tried) = self.waiting.pop_front()?;
            self.start_property(property, tried);
            // Giving up on a formula took time, and there may be many more like it.
            if self.running.is_none() {
                let engine = self.options.engine;
                return Some(Progress {
                    property,
                    engine,
                    states: 0,
                    transitions: 0,
                    bytes: 0,
                    steps: None,
                    generation: None,
                });
            }
        }
        let Running { property, query, search } = self.running.as_mut()?;
        let left = if search.statistics().best_steps.is_some() {
            u64::MAX
        } else {
            query.allowance - search.statistics().fuel
        };
        let verdict = run(&self.model, query, search, fuel.min(left));
        let is_full = search.is_paused();
        let statistics = search.statistics();
        let progress = Progress {
            property: *property,
            engine: statistics.engine,
            states: statistics.states,
            transitions: statistics.transitions,
            bytes: statistics.bytes,
            steps: statistics.best_steps,
            generation: statistics.generation,
        };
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
        let mut report = Report::from_diagnostics(self.model.warnings().to_vec());
        for mut inquiry in self.inquiries {
            inquiry.abandon(reason);
            report.results.push(inquiry.outcome);
            for warning in inquiry.warnings {
                // The search for each property finds the same false hints.
                if !report.diagnostics.contains(&warning) {
                    report.diagnostics.push(warning);
                }
            }
        }
        report
    }

    fn start_property(&mut self, property: usize, tried: Option<Query>) {
        let budget = self.memory.as_mut().map_or(0, |memory| memory.as_mut().len());
        let allowance = if tried.is_none() && !self.waiting.is_empty() { FIRST_TRY } else { u64::MAX };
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
                super::describe::explosion(model, &mut |count, visit| search.sample(system, count, visit))
            });
        }
    }

    /// Ends a search that has burnt its allowance. A deciding one starts again after the other properties.
    fn cut_short(&mut self) {
        match self.running.take_if(|running| self.inquiries[running.property].is_deciding()) {
            Some(Running { property, query, search }) => {
                self.inquiries[property].record(&search.statistics());
                self.waiting.push_back((property, Some(query)));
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
