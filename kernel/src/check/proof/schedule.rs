//! How the prover and explicit search share memory and fuel. Turns end at fixed amounts of fuel, so that the host's
//! slicing cannot change who decides.

use super::{Proof, targets};
use crate::check::property::Property;
use crate::check::{Model, Options, Outcome, Progress};
use crate::model::ir::Type;
use crate::system::{Engine, Reason};

/// The prover's fuel in one turn.
const TURN: u64 = if cfg!(fuzzing) { 100 } else { 50_000 };
const EARLY_TURNS: u64 = 16;
/// With less memory it could do little, and the search would miss it.
const LEAST_BYTES: usize = 256 << 10;
/// What it may burn, alone, after a search of a finite model has failed, unless the host will stop it in time.
const LAST_FUEL: u64 = 40_000_000;

#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Schedule {
    /// The part of the budget that is the prover's.
    pub bytes: usize,
    /// Whether there is no search beside it.
    pub is_alone: bool,
    /// Whether it is likelier to decide than the search, and so should explain a failure.
    is_best_hope: bool,
    /// The search's fuel before the prover's first turn, and between its turns.
    head_start: u64,
    between: u64,
    /// When it is left alone, it gives up at this much fuel.
    patience: u64,
}

impl Schedule {
    /// `None` if the check is all explicit.
    pub fn of(model: &Model, properties: &[Property], options: &Options, budget: usize) -> Option<Self> {
        let alone =
            Self { bytes: budget, is_alone: true, is_best_hope: true, head_start: 0, between: 0, patience: u64::MAX };
        match options.engine {
            Engine::Bmc | Engine::Bdd | Engine::Cegar => return Some(alone),
            Engine::Auto if options.textbook().is_some() => return Some(alone),
            Engine::Auto if options.reduce && options.depth.is_none() && options.max_errors <= 1 => {}
            _ => return None,
        }
        let ir = model.ir();
        let has_counters = ir.variables.iter().any(|it| matches!(it.ty, Type::Signed(17..) | Type::Unsigned(17..)));
        let finite = Self {
            is_alone: false,
            is_best_hope: false,
            patience: if options.persist { u64::MAX } else { LAST_FUEL },
            ..alone
        };
        let schedule = match &ir.relation {
            _ if !properties.iter().any(|&property| targets::may_have_targets(model, property)) => return None,
            Some(_) if ir.notes.infinite.is_some() => {
                Self { bytes: budget / 2, head_start: 2 * TURN, between: TURN / 4, is_alone: false, ..alone }
            }
            Some(_) => Self { bytes: budget / 8, head_start: 40 * TURN, between: 2 * TURN, ..finite },
            None if options.certify => Self { bytes: budget / 2, head_start: 2 * TURN, between: TURN, ..finite },
            None if has_counters => Self { bytes: budget / 16, head_start: 100 * TURN, between: 24 * TURN, ..finite },
            None => return None,
        };
        (schedule.bytes >= LEAST_BYTES).then_some(schedule)
    }
}

/// The prover's part in deciding one property. It is not set up until its first turn, which most searches forestall.
pub(in crate::check) struct Prover {
    pub index: usize,
    property: Property,
    schedule: Schedule,
    /// The fuel after which other properties get their chance.
    allowance: u64,
    proof: Option<Proof>,
}

impl Prover {
    pub fn new(index: usize, property: Property, schedule: Schedule, allowance: u64) -> Self {
        Self { index, property, schedule, allowance, proof: None }
    }

    fn proof(&self) -> Option<&Proof> {
        self.proof.as_ref()
    }

    fn spent(&self) -> u64 {
        self.proof().map_or(0, Proof::spent)
    }

    pub fn has_verdict(&self) -> bool {
        self.proof().is_some_and(Proof::has_verdict)
    }

    pub fn is_done(&self) -> bool {
        self.proof().is_some_and(Proof::is_done)
    }

    pub fn is_out_of_patience(&self) -> bool {
        self.spent() >= self.schedule.patience && !self.has_verdict()
    }

    pub fn has_burnt_allowance(&self) -> bool {
        self.spent() >= self.allowance && !self.has_verdict()
    }

    /// The fuel up to which the search may run before the prover's next turn.
    pub fn waits_until(&self) -> u64 {
        match self.spent() / TURN {
            _ if self.has_verdict() => 0,
            _ if self.is_done() || self.has_burnt_allowance() => u64::MAX,
            // Most proofs are quick, so the first turns come sooner.
            turns @ ..EARLY_TURNS => self.schedule.head_start + turns * self.schedule.between / 4,
            turns => self.schedule.head_start + (turns - EARLY_TURNS * 3 / 4) * self.schedule.between,
        }
    }

    pub fn run(&mut self, model: &Model, options: &Options, fuel: u64) -> Progress {
        let proof =
            self.proof.get_or_insert_with(|| Proof::new(model, self.property, options, self.schedule.bytes, None));
        proof.run(fuel.min(TURN - proof.spent() % TURN));
        proof.progress(self.index)
    }

    /// Turns to bettering a counterexample of a search that only sampled. False if there is no point.
    pub fn shorten(&mut self, model: &Model, options: &Options, outcome: &Outcome) -> bool {
        let found = outcome.counterexample.as_ref().filter(|found| !found.is_shortest && found.cycle_start.is_none());
        if let Some(found) = found.filter(|_| model.ir().notes.infinite.is_some() && !self.has_verdict()) {
            // The old one gives its memory back first.
            self.proof = None;
            self.proof = Some(Proof::new(model, self.property, options, self.schedule.bytes, Some(found.clone())));
        }
        self.has_verdict()
    }

    /// Adds what it has come to. Where the search was the better hope, a failure is for the search to explain.
    pub fn conclude(self, outcome: &mut Outcome, reason: Reason) {
        let Schedule { is_alone, is_best_hope, .. } = self.schedule;
        let is_news = |proof: &Proof| is_alone || proof.has_verdict() || (is_best_hope && !proof.is_unsupported());
        if let Some(proof) = self.proof.filter(is_news) {
            proof.conclude(outcome, reason);
        }
    }
}
