//! A check in progress: which search comes next, and which properties its verdict settles.

use core::cell::RefCell;

use super::adapter::{Adapter, Flaw, Notes, members, unpack};
use super::claim::Reading;
use super::property::Kind;
use super::replay::Replay;
use super::temporal::Translations;
use super::{Checker, Error, Machine, Outcome, Property, choice};
use crate::search::{Goal, Search, Settings, Statistics};
use crate::system::{Conditions, Endings, Fairness, Product, Reason, TransitionSystem, Verdict, Violation};

/// Properties are taken this many at a time, so that a set of them is one word. The last bit is deadlock.
const WINDOW: u32 = 63;
const DEADLOCK: u64 = 1 << WINDOW;

/// A check that can be paused and resumed. It allocates only to translate a formula that is given as text.
pub struct Run<'a, M: Machine, B> {
    plan: Plan<'a, M>,
    /// The memory, until the first search has it.
    memory: Option<B>,
    search: Option<RefCell<Search<B>>>,
    /// The properties of the window that have no outcome yet.
    open: u64,
    /// Those that the last search settled, and that are yet to be handed out.
    settled: u64,
    /// The one that the last search found a trace for.
    traced: u64,
    verdict: Option<Verdict>,
    stopped: Option<Reason>,
}

/// What the present search is for.
struct Plan<'a, M: Machine> {
    checker: Checker<'a, M>,
    translations: Translations,
    fairness: Fairness,
    /// The index of the window's first property.
    first: usize,
    /// One temporal property, or any others.
    sought: u64,
    /// Those of them that do not end the search.
    passing: u64,
    notes: Notes,
}

/// What one call of [`Run::run`] came to.
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub enum Progress<'r, M: Machine> {
    /// The fuel is burnt.
    Searching,
    /// A property has its outcome. Its trace lies in the check's memory, so it lasts until the next call.
    Decided(Outcome<Replay<'r, M>>),
    /// Every property has had its outcome.
    Finished,
}

impl<'a, M: Machine> Plan<'a, M> {
    fn window(&self) -> &'a [Property<'a, M>] {
        let rest = self.checker.properties.get(self.first..).unwrap_or_default();
        &rest[..rest.len().min(WINDOW as usize)]
    }

    fn those(&self, wanted: fn(&Kind<M>) -> bool) -> u64 {
        self.window().iter().rfold(0, |mask, property| mask << 1 | u64::from(wanted(&property.kind)))
    }

    fn sometimes(&self) -> u64 {
        self.those(|kind| matches!(kind, Kind::Sometimes(_)))
    }

    fn temporal(&self) -> u64 {
        self.those(|kind| !matches!(kind, Kind::Always(_) | Kind::Sometimes(_)))
    }

    fn choose(&mut self, open: u64) {
        self.sought = match open & !self.temporal() {
            0 => 1 << open.trailing_zeros(),
            others => others,
        };
        // On their own, `sometimes` properties must end the search, which might otherwise go on for ever.
        let is_alone = self.sought & !self.sometimes() == 0;
        self.passing = if is_alone || self.checker.seeks_examples { 0 } else { self.sought & self.sometimes() };
        self.notes = Notes::default();
    }

    fn with_system(&self, work: &mut dyn FnMut(&dyn TransitionSystem, Goal)) {
        let Self { ref checker, sought, passing, ref notes, .. } = *self;
        let index = self.first + sought.trailing_zeros() as usize;
        let temporal = (sought & self.temporal() != 0).then(|| {
            self.translations.temporal(checker.properties, index).ok().flatten().expect("it was loaded at the start")
        });
        let goal = temporal.as_ref().map_or(Goal::Faults, |temporal| temporal.automaton.goal());
        let system = &Adapter {
            checker,
            properties: self.window(),
            targets: if temporal.is_some() { 0 } else { sought & !passing & !DEADLOCK },
            passing,
            seeks_deadlock: sought & DEADLOCK != 0,
            skips_loops: temporal.is_none(),
            // Every finite run goes on to a fair one, so only cycles care.
            fairness: if goal == Goal::Faults { Fairness::default() } else { self.fairness },
            notes,
        };
        let Some(temporal) = &temporal else { return work(system, goal) };
        let values = &|state: &[u8]| temporal.values(checker.machine, &unpack(state));
        let claim = &Reading { automaton: temporal.automaton, values };
        work(&Product { system, claim, endings: Endings::Stutter }, goal);
    }
}

impl<'a, M: Machine, B: AsMut<[u8]>> Run<'a, M, B> {
    pub(super) fn new(mut checker: Checker<'a, M>, mut memory: B) -> Result<Self, Error> {
        let groups = |is_strong| checker.fairness.iter().filter(move |fair| fair.is_strong == is_strong);
        let [weak, strong] = [false, true].map(|it| groups(it).fold(0u16, |sum, fair| sum.saturating_add(fair.count)));
        let fairness = Fairness { weak, strong };
        if fairness.count() > Conditions::LIMIT {
            return Err(Error::TooManyGroups);
        }
        if checker.machine.initial_states().into_iter().next().is_none() {
            return Err(Error::NoInitialState);
        }
        // No longer state could be stored, and sums of a few such lengths cannot overflow.
        checker.state_limit = checker.state_limit.min(memory.as_mut().len()).min(1 << 28);
        let translations = Translations::new(checker.properties)?;
        let plan = Plan { checker, translations, fairness, first: 0, sought: 0, passing: 0, notes: Notes::default() };
        let open = plan.those(|_| true) | if checker.seeks_deadlock { DEADLOCK } else { 0 };
        Ok(Self { plan, memory: Some(memory), search: None, open, settled: 0, traced: 0, verdict: None, stopped: None })
    }

    /// Works until a property has its outcome or `fuel` is burnt, as [`Search::run`] counts it. The outcomes do not
    /// depend on how the fuel is sliced.
    pub fn run(&mut self, fuel: u64) -> Progress<'_, M> {
        if self.settled == 0 {
            if (self.search.is_none() || self.verdict.is_some()) && !self.begin() {
                return Progress::Finished;
            }
            let Some(search) = self.search.as_mut().map(RefCell::get_mut) else { return Progress::Finished };
            self.plan.with_system(&mut |system, _| {
                self.verdict = match self.stopped {
                    Some(reason) => Some(search.stop(system, reason)),
                    None => search.run(system, fuel),
                };
            });
            self.settle();
        }
        let (Some(search), Some(verdict)) = (&self.search, self.verdict) else { return Progress::Searching };
        let index = members(self.settled).next().unwrap_or_default();
        self.settled &= !(1 << index);
        Progress::Decided(self.outcome(index, verdict, search))
    }

    /// Ends the searching. [`Self::run`] then hands out the remaining outcomes: inconclusive for `reason`, unless the
    /// answer was already found.
    pub fn stop(&mut self, reason: Reason) {
        self.stopped = Some(reason);
    }

    /// The figures of the present or the last search.
    pub fn statistics(&self) -> Option<Statistics> {
        self.search.as_ref().map(|search| search.borrow().statistics())
    }

    /// Starts the next search, if there is one. Its frame, which has room for a whole search, is gone before any runs.
    #[inline(never)]
    fn begin(&mut self) -> bool {
        if self.open == 0 {
            if self.plan.first + self.plan.window().len() == self.plan.checker.properties.len() {
                return false;
            }
            self.plan.first += WINDOW as usize;
            self.open = self.plan.those(|_| true);
        }
        self.plan.choose(self.open);
        self.verdict = None;
        if let Some(search) = self.search.take() {
            self.memory = Some(search.into_inner().into_memory());
        }
        self.plan.with_system(&mut |system, goal| {
            let settings = Settings { goal, ..self.plan.checker.settings };
            self.search = self.memory.take().map(|memory| RefCell::new(Search::new(system, settings, memory)));
        });
        true
    }

    fn settle(&mut self) {
        let (Some(search), Some(verdict)) = (&self.search, self.verdict) else { return };
        let sought = self.plan.sought;
        self.traced = match verdict {
            Verdict::Violated(Violation::Deadlock) => DEADLOCK,
            Verdict::Violated(Violation::Assertion) => {
                search.borrow_mut().choices().last().and_then(choice::property).map_or(0, |index| 1 << index)
            }
            Verdict::Violated(_) => sought,
            _ => 0,
        };
        self.settled = if self.traced == 0 { sought } else { self.traced | self.plan.notes.seen.get() };
        self.open &= !self.settled;
    }

    fn outcome<'r>(&'r self, index: u32, found: Verdict, search: &'r RefCell<Search<B>>) -> Outcome<Replay<'r, M>> {
        let Plan { checker, notes, .. } = &self.plan;
        let has = |mask: u64| mask >> index & 1 != 0;
        let is_sometimes = has(self.plan.sometimes());
        let flaw = notes.flaw.get();
        let verdict = match (found, flaw) {
            _ if is_sometimes && has(self.traced | notes.seen.get()) => Verdict::Holds,
            (Verdict::Violated(_), _) if has(self.traced) => found,
            (_, Some(Flaw::Oversized)) => Verdict::Inconclusive(Reason::Memory),
            (_, Some(Flaw::Lossy | Flaw::Erratic)) => Verdict::Inconclusive(Reason::Unsupported),
            (Verdict::Violated(_), None) => Verdict::Inconclusive(Reason::Internal),
            (Verdict::Holds, None) if is_sometimes => Verdict::Violated(Violation::Unreachable),
            (_, None) => found,
        };
        let (statistics, witness) = (search.borrow().statistics(), search.borrow().witness());
        let witness = witness.filter(|_| has(self.traced) && (checker.seeks_examples || !is_sometimes));
        Outcome {
            property: self.plan.window().get(index as usize).map_or("deadlock", |property| property.name),
            verdict,
            statistics,
            trace: witness.map(|witness| Replay::new(checker.machine, search, witness)),
            flaw: flaw.filter(|_| matches!(verdict, Verdict::Inconclusive(_))),
            #[cfg(feature = "alloc")]
            place: (index < WINDOW).then_some(self.plan.first + index as usize),
        }
    }
}
