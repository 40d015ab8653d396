//! The searches that one property takes: the one that decides it, and those that qualify the answer.

use alloc::{format, sync::Arc, vec::Vec};

use super::claim::{OwnedClaim, Unfit};
use super::property::{Property, in_the_limit};
use super::query::{Lead, Query, Reported};
use super::reduction::{Reducer, reductions};
use super::{
    Counterexample, Learned, Model, Options, Outcome, advice, coverage, learned, relational, replay, transcribe,
};
use crate::lang::{Diagnostic, Language, Severity};
use crate::model::formula::Node;
use crate::model::ir::PropertyKind;
use crate::model::machine::INSIDE_ATOMIC_RUN;
use crate::search::{Goal, Gram, Settings, Statistics, Witness};
use crate::system::{Cut, Endings, Engine, Label, Reason, Verdict, Violation};

/// A search that only adds a remark may burn this much fuel, and this many times that of the deciding search.
const REMARK_FUEL: (u64, u64) = (10_000_000, 4);
/// Each premise of a formula costs a search, so only the first are examined.
const MAX_PREMISES: usize = 32;
/// The reduction for each claim analyses all the others too, and can only reset dead variables.
const MAX_REDUCED_CLAIMS: usize = 100;

/// What a finished search came to.
pub(super) struct Answer<'a> {
    pub verdict: Verdict,
    pub statistics: Statistics,
    pub witness: Option<(Witness, Vec<Label>)>,
    pub grams: Vec<Gram>,
    /// The memory, which starts with the machine's scratch.
    pub memory: &'a [u8],
}

impl Answer<'_> {
    fn choices(&self) -> Vec<u64> {
        self.witness.iter().flat_map(|(_, labels)| labels).map(|label| label.choice).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Decide,
    FindAnotherError,
    /// Which edges of the unreduced model is the last counterexample? This engine found it, for so much fuel.
    Retrace(Engine, u64),
    Shorten,
    /// Is there an atomic run that never ends?
    Divergence,
    /// Would fairness change the answer?
    Fairness,
    /// Is this premise ever true?
    Premise(usize),
}

#[derive(Debug)]
pub(super) struct Inquiry {
    pub property: Property,
    pub outcome: Outcome,
    pub warnings: Vec<Diagnostic>,
    purpose: Purpose,
    remark_allowance: u64,
    reducer: Reducer,
    language: Language,
}

impl Inquiry {
    pub fn new(model: &Model, property: Property, options: &Options) -> Self {
        let outcome = Outcome::undecided(property.name(model), options.engine);
        let (mut reducer, language) = (Reducer::new(model, options, property), model.0.inputs.language);
        let is_claim = matches!(property.kind(model), Some(PropertyKind::Claim(_)));
        if is_claim && model.ir().properties.len() > MAX_REDUCED_CLAIMS {
            reducer.give_up();
        }
        Self {
            property,
            outcome,
            warnings: Vec::new(),
            purpose: Purpose::Decide,
            remark_allowance: 0,
            reducer,
            language,
        }
    }

    pub fn is_deciding(&self) -> bool {
        self.purpose == Purpose::Decide
    }

    /// The deciding search, unless the property cannot be checked.
    pub fn first_query(&mut self, model: &Model, options: &Options, budget: usize) -> Option<Query> {
        let claim = match OwnedClaim::of(model, self.property) {
            Ok(claim) => claim,
            Err(unfit) => {
                let reason = if matches!(unfit, Unfit::FormulaTooLarge) { Reason::Memory } else { Reason::Unsupported };
                (self.outcome.verdict, self.outcome.message) =
                    (Verdict::Inconclusive(reason), Some(advice::unfit(unfit).into()));
                return None;
            }
        };
        let goal = claim.as_ref().map_or(Goal::Faults, |claim| claim.goal);
        let query = Query {
            reduction: None,
            lead: None,
            claim: claim.map(Arc::new),
            watch: self.property.watch(model),
            endings: self.property.endings(),
            // Every finite run goes on to a fair one, so only cycles care.
            is_fair: options.fair && goal != Goal::Faults,
            shows_atomic_runs: self.property.sees_atomic_runs(),
            ignores_deadlocks: options.ignore_deadlocks,
            ignores_assertions: options.ignore_assertions,
            reported: Reported::default(),
            settings: options.settings(goal),
            allowance: u64::MAX,
            budget,
        };
        Some(self.equip(model, query))
    }

    fn equip(&mut self, model: &Model, query: Query) -> Query {
        let query = if query.lead.is_none() { self.reducer.equip(model, query) } else { query };
        if self.is_deciding() {
            self.outcome.reductions = reductions(&query);
        }
        query
    }

    pub fn give_up(&mut self, reason: Reason, statistics: Option<&Statistics>) {
        self.outcome.verdict = Verdict::Inconclusive(reason);
        self.outcome.coverage = statistics.and_then(|statistics| statistics.coverage);
        self.outcome.message = Some(advice::inconclusive_in(self.language, reason, statistics).into());
    }

    pub fn record(&mut self, statistics: &Statistics) {
        let Statistics { engine, states, transitions, peak_bytes, .. } = *statistics;
        self.outcome.peak_bytes = self.outcome.peak_bytes.max(peak_bytes);
        if self.is_deciding() {
            (self.outcome.engine, self.outcome.states, self.outcome.transitions) = (engine, states, transitions);
            self.outcome.generation = statistics.generation;
        }
    }

    /// Takes the answer to the last query, and returns the next.
    pub fn next_query(&mut self, model: &Model, options: &Options, query: Query, answer: Answer) -> Option<Query> {
        self.record(&answer.statistics);
        let next = match self.blames_reduction(model, &query, &answer) {
            true => query,
            false => self.follow_up(model, options, query, answer)?,
        };
        Some(self.equip(model, next))
    }

    /// Whether the answer may be owed to the reduction, which is then weakened for another try.
    fn blames_reduction(&mut self, model: &Model, query: &Query, answer: &Answer) -> bool {
        let machine = query.machine(model);
        match answer.verdict {
            Verdict::Violated(Violation::Runtime) => {
                let warning = self.reducer.drop_false_hint(model, machine, &answer.choices());
                warning.map(|warning| self.warnings.push(warning)).is_some()
            }
            // A safe step that faults ends its run before the other processes have moved.
            Verdict::Inconclusive(Reason::Incomplete) if machine.reduction.reorders => {
                let is_cut = matches!(answer.statistics.cut, Some(Cut::Fault | Cut::Proposition));
                is_cut.then(|| self.reducer.keep_order()).is_some()
            }
            _ => false,
        }
    }

    fn follow_up(&mut self, model: &Model, options: &Options, query: Query, answer: Answer) -> Option<Query> {
        match (self.purpose, answer.verdict) {
            (Purpose::Decide, _) => {
                self.remark_allowance =
                    REMARK_FUEL.0.saturating_add(answer.statistics.fuel.saturating_mul(REMARK_FUEL.1));
                self.decide(model, options, query, answer)
            }
            (Purpose::FindAnotherError, _) => {
                let Some(found) = counterexample(model, self.property, options, &query, &answer) else {
                    let is_lost = matches!(answer.verdict, Verdict::Violated(_));
                    self.outcome.notes.extend(is_lost.then(|| "a further error was found, but did not replay".into()));
                    return None;
                };
                self.outcome.others.push(found);
                self.refine(options, query, &answer)
            }
            (Purpose::Retrace(engine, fuel), _) => {
                let Some((Witness { cycle_start, .. }, labels)) = answer.witness else {
                    return self.go_on(options, query);
                };
                self.purpose = Purpose::Shorten;
                let lead = Some(Arc::new(Lead::Path { labels, cycle_start, engine, fuel }));
                Some(Query { lead, settings: as_asked(options, query.settings), ..query })
            }
            (Purpose::Shorten, _) => {
                let last = self.outcome.others.last_mut().or(self.outcome.counterexample.as_mut())?;
                if let Some(found) = counterexample(model, self.property, options, &query, &answer) {
                    // A finite counterexample is plainer evidence than a shorter lasso.
                    let rank = |it: &Counterexample| (it.cycle_start().is_some(), it.steps());
                    if rank(&found) <= rank(last) {
                        *last = found;
                    }
                }
                self.go_on(options, query)
            }
            (Purpose::Divergence, Verdict::Holds) => self.hold(model, options, query),
            (Purpose::Divergence, Verdict::Violated(_)) => {
                self.outcome.verdict = Verdict::Inconclusive(Reason::Incomplete);
                self.outcome.message = Some(advice::ENDLESS_ATOMIC_RUN.into());
                None
            }
            (Purpose::Divergence, Verdict::Inconclusive(reason)) => {
                self.give_up(reason, Some(&answer.statistics));
                None
            }
            (Purpose::Fairness, verdict) => {
                self.outcome.notes.pop();
                self.outcome.notes.push(advice::fairness(verdict).into());
                None
            }
            (Purpose::Premise(index), verdict) => {
                if verdict == Verdict::Holds {
                    self.warn_of_vacuity(model, index);
                }
                self.examine_premise(model, options, query, index + 1)
            }
        }
    }

    fn decide(&mut self, model: &Model, options: &Options, query: Query, answer: Answer) -> Option<Query> {
        if answer.statistics.engine == Engine::Eda {
            self.outcome.learned = Some(Learned::new(model, query.settings.eda.context, &answer.grams));
            if options.learned.as_ref().is_some_and(|learned| learned.grams_for(model).is_empty()) {
                self.outcome.notes.push(advice::USELESS_NGRAMS.into());
            }
            if answer.witness.is_some() {
                self.outcome.ngrams = learned::strongest(model, &answer.grams);
            }
        }
        match answer.verdict {
            Verdict::Inconclusive(reason) => self.give_up(reason, Some(&answer.statistics)),
            Verdict::Holds if let Some(rules) = query.rule_machine(model) => {
                if answer.statistics.states == 0 && query.claim.is_none() {
                    self.outcome.notes.push(advice::NO_INITIAL_STATE.into());
                } else if self.property == Property::Safety {
                    self.outcome.unreached = relational::unreached(model, rules.coverage(answer.memory));
                }
                return self.hold(model, options, query);
            }
            Verdict::Holds if self.property == Property::Safety => {
                self.outcome.unreached = coverage::unreached(model, query.machine(model).coverage(answer.memory));
                return self.hold(model, options, query);
            }
            Verdict::Holds if query.machine(model).met_divergence(answer.memory) => {
                self.purpose = Purpose::Divergence;
                let claim = OwnedClaim::accepting(&in_the_limit(INSIDE_ATOMIC_RUN, true)).ok()?;
                let query = self.remark(Query { is_fair: false, ..query }, claim);
                return Some(Query { shows_atomic_runs: true, endings: Endings::Stop, allowance: u64::MAX, ..query });
            }
            Verdict::Holds => return self.hold(model, options, query),
            Verdict::Violated(_) => match counterexample(model, self.property, options, &query, &answer) {
                Some(found) => {
                    self.outcome.counterexample = Some(found);
                    return self.refine(options, query, &answer);
                }
                // An automaton may need more steps to see a violation when it is shown each of them.
                None if query.reduction.is_some() => {
                    self.reducer.give_up();
                    return Some(query);
                }
                None => self.give_up(Reason::Internal, None),
            },
        }
        None
    }

    fn hold(&mut self, model: &Model, options: &Options, query: Query) -> Option<Query> {
        (self.outcome.verdict, self.outcome.message) = (Verdict::Holds, None);
        if !self.property.has_labels(model) {
            self.outcome.notes.push(format!("the model has no {} label", self.outcome.property));
        }
        self.examine_premise(model, options, query, 0)
    }

    fn refute(&mut self) -> Option<&Counterexample> {
        let found = self.outcome.counterexample.as_ref()?;
        (self.outcome.verdict, self.outcome.message) = (Verdict::Violated(found.kind()), Some(found.message().into()));
        Some(self.outcome.others.last().unwrap_or(found))
    }

    /// Has the last counterexample shortened on the unreduced model, if a reduced search found it.
    fn refine(&mut self, options: &Options, query: Query, answer: &Answer) -> Option<Query> {
        if query.reduction.is_none() || !options.shorten {
            return self.go_on(options, query);
        }
        let lead = Some(Arc::new(Lead::Run(self.refute()?.trail().0.run.clone())));
        self.purpose = Purpose::Retrace(answer.statistics.engine, answer.statistics.fuel);
        let settings = Settings { engine: Engine::Dfs, shorten: false, ..query.settings };
        Some(Query { reduction: None, lead, settings, allowance: u64::MAX, ..query })
    }

    /// What follows once the last counterexample is final.
    fn go_on(&mut self, options: &Options, query: Query) -> Option<Query> {
        let is_unfair = self.refute()?.is_unfair;
        let query = Query { lead: None, settings: as_asked(options, query.settings), ..query };
        if self.property == Property::Safety {
            return self.seek_another_error(options, query);
        }
        is_unfair.then(|| {
            self.purpose = Purpose::Fairness;
            self.outcome.notes.push(advice::fairness(Verdict::Inconclusive(Reason::Incomplete)).into());
            let settings = Settings { engine: Engine::Dfs, shorten: false, ..query.settings };
            Query { is_fair: true, settings, allowance: self.remark_allowance, ..query }
        })
    }

    fn seek_another_error(&mut self, options: &Options, mut query: Query) -> Option<Query> {
        let last = self.outcome.others.last().or(self.outcome.counterexample.as_ref())?;
        let reported = &mut query.reported;
        // Replay blames the first failure of a step, so a second in the same step would come up for ever.
        let is_new = match last.kind() {
            Violation::Deadlock => push_new(&mut reported.deadlocks, last.place),
            Violation::Assertion => push_new(&mut reported.failures, last.place as u32),
            _ => push_new(&mut reported.errors, last.place as u32),
        };
        if !is_new {
            self.outcome.others.pop();
        }
        self.purpose = Purpose::FindAnotherError;
        (is_new && self.outcome.others.len() + 1 < options.max_errors).then_some(Query { allowance: u64::MAX, ..query })
    }

    /// A query for a run that the claim accepts, whose length does not matter.
    fn remark(&self, query: Query, claim: OwnedClaim) -> Query {
        let settings = query.settings.for_remark(claim.goal);
        let is_fair = query.is_fair && claim.goal != Goal::Faults;
        Query { claim: Some(Arc::new(claim)), is_fair, settings, allowance: self.remark_allowance, ..query }
    }

    fn examine_premise(&mut self, model: &Model, options: &Options, query: Query, from: usize) -> Option<Query> {
        let premises = self.property.premises(model).iter().enumerate().take(MAX_PREMISES).skip(from);
        let (index, claim) = premises.into_iter().find_map(|(index, premise)| {
            let mut ever = premise.formula.clone();
            ever.push(Node::Eventually(ever.root()));
            Some((index, OwnedClaim::accepting(&ever).ok()?))
        })?;
        self.purpose = Purpose::Premise(index);
        Some(self.remark(
            Query { shows_atomic_runs: false, endings: Endings::Stutter, is_fair: options.fair, ..query },
            claim,
        ))
    }

    fn warn_of_vacuity(&mut self, model: &Model, index: usize) {
        let premise = &self.property.premises(model)[index];
        let message = format!("`{}` holds vacuously: `{}` is never true", self.outcome.property, premise.text);
        let warning = Diagnostic::new(Severity::Warning, model.position(premise.origin), message);
        self.warnings.push(warning.with_help("the right side of this implication was never tested"));
    }

    /// The host stopped the check while this property was not yet decided.
    pub fn abandon(&mut self, reason: Reason) {
        if matches!(self.outcome.verdict, Verdict::Inconclusive(_)) && self.outcome.message.is_none() {
            self.give_up(reason, None);
        }
        // Another engine, or another try, may have decided after all.
        self.outcome.explosion.take_if(|_| !matches!(self.outcome.verdict, Verdict::Inconclusive(_)));
    }
}

fn as_asked(options: &Options, settings: Settings) -> Settings {
    Settings { engine: options.engine, shorten: options.shorten, ..settings }
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = !list.contains(&item);
    list.extend(is_new.then_some(item));
    is_new
}

/// The search's witness as source-level steps, replayed from scratch.
fn counterexample(
    model: &Model,
    property: Property,
    options: &Options,
    query: &Query,
    answer: &Answer,
) -> Option<Counterexample> {
    let (Verdict::Violated(kind), Some((witness, _))) = (answer.verdict, &answer.witness) else { return None };
    let mut found = if model.0.rules.is_some() {
        relational::from_path(model, (property, query.claim.as_deref()), kind, &answer.choices(), witness.cycle_start)?
    } else {
        let run = transcribe::transcribe(model, query.machine(model), &answer.choices(), witness.cycle_start)?;
        let trail = super::Trail::new(model, property.name(model), kind, options.fair, run);
        replay::replay_with(model, trail, query.claim.as_deref()).ok()?
    };
    found.is_shortest = witness.is_shortest && query.reduction.is_none();
    Some(found)
}
