//! Code for an indivisible sequence: its locations become labels, and its transitions jumps.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::Compiler;
use super::assembler::Label;
use super::expression::Task::Bind;
use super::expression::{Task, emit, jump, jump_if_zero, op};
use super::transition::{Guard, finish};
use crate::model::bytecode::{Instruction, Op};
use crate::model::digraph::Digraph;
use crate::model::ir::{self, Action, Control, LocationId, Model, StatementId};
use crate::model::program::WORK_PER_FUEL;

/// A location inside a sequence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inside {
    pub sequence: StatementId,
    pub address: u32,
    /// The address past the test of its only transition, if it has just one and that is a condition.
    past_test: u32,
}

pub(super) struct Sequences {
    graph: Digraph,
    seen: Vec<bool>,
    pub inside: Vec<Option<Inside>>,
}

impl Sequences {
    pub fn new(model: &Model) -> Self {
        // Reversed, so that a first option falls through to the location after it.
        let graph = Digraph::new(model.locations.len(), |location| {
            let transitions = model.locations[location].transitions.iter().rev();
            transitions.filter(|transition| continues(transition)).map(|transition| transition.target.0)
        });
        Self { graph, seen: vec![false; model.locations.len()], inside: vec![None; model.locations.len()] }
    }
}

pub(crate) fn continues(transition: &ir::Transition) -> bool {
    transition.then == Control::Continue && !matches!(transition.action, Action::Sequence(_) | Action::Exit)
}

impl Compiler<'_> {
    /// The guard of a sequence, and the address of its effect.
    pub(super) fn sequence(&mut self, entry: LocationId, statement: StatementId) -> (Guard, u32) {
        let inside = self.sequence_body(entry, statement);
        let options = &self.facts.model.locations[entry.index()].transitions;
        if let [only] = &options[..]
            && !matches!(only.action, Action::Send { .. })
        {
            return (self.guard(&only.action), inside.past_test);
        }
        let listens = self.listens(options);
        let mut tasks = Vec::new();
        for option in options {
            let next = self.assembler.label();
            tasks.extend(unless_offered(option, listens, next));
            tasks.extend(self.test(&option.action, true, next));
            tasks.extend([op(Op::Pass), Bind(next)]);
        }
        tasks.push(op(Op::Block));
        (Guard { listens, ..Guard::new(None, tasks) }, inside.address)
    }

    fn listens(&self, options: &[ir::Transition]) -> u64 {
        let accepts = |option: &ir::Transition| match &option.action {
            Action::Receive { pattern, keep: false } => self.facts.may_be_rendezvous(pattern.channel),
            _ => false,
        };
        if options.iter().any(accepts) { u64::MAX } else { 0 }
    }

    /// Compiles the locations of a sequence unless that is done, and returns its entry.
    pub(super) fn sequence_body(&mut self, entry: LocationId, sequence: StatementId) -> Inside {
        let mut order = self.sequences.graph.postorder(entry.index(), &mut self.sequences.seen);
        order.reverse();
        let labels: HashMap<usize, (usize, Label)> = order
            .iter()
            .enumerate()
            .map(|(position, &location)| (location, (position, self.assembler.label())))
            .collect();
        for (position, &location) in order.iter().enumerate() {
            let options = &self.facts.model.locations[location].transitions;
            let listens = if position == 0 { self.listens(options) } else { 0 };
            self.assembler.bind(labels[&location].1);
            let address = self.assembler.here();
            let mut inside = Inside { sequence, address, past_test: address };
            let stuck = self.assembler.label();
            for (index, option) in options.iter().enumerate() {
                let is_last = index + 1 == options.len();
                let next = if is_last { stuck } else { self.assembler.label() };
                self.assembler.begin(option.statement.0);
                let test = if matches!(option.action, Action::Receive { .. }) {
                    Vec::new()
                } else {
                    self.test(&option.action, true, next)
                };
                self.assemble(unless_offered(option, listens, next).into_iter().chain(test));
                inside.past_test = self.assembler.here();

                let mut tasks = self.perform(&option.action, true, next);
                tasks.extend(
                    (options.len() > 1).then(|| emit(Instruction::new(Op::Mark).value(option.statement.0 as i32))),
                );
                tasks.extend(self.effects(option));
                match labels.get(&option.target.index()).filter(|_| continues(option)) {
                    None => tasks.push(finish(option)),
                    Some(&(to, label)) if to <= position => {
                        self.facts.header.has_looping_sequences = true;
                        // A long loop counts as several laps, so that it is suspended after as little work.
                        let head = self.sequences.inside[option.target.index()].map_or(address, |head| head.address);
                        let laps = 1 + (self.assembler.here() - head) / WORK_PER_FUEL;
                        let lap = Instruction::new(Op::Loop).value(laps as i32).target(option.target.0);
                        tasks.extend([emit(lap), jump(label)]);
                    }
                    Some(&(to, _)) if is_last && to == position + 1 => {}
                    Some(&(_, label)) => tasks.push(jump(label)),
                }
                tasks.extend((!is_last).then_some(Bind(next)));
                self.assemble(tasks);
            }
            if options.is_empty() {
                self.assemble([jump(stuck)]);
            }
            self.stuck_labels.push((stuck, options.first().map_or(sequence, |option| option.statement)));
            self.sequences.inside[location] = Some(inside);
        }
        self.sequences.inside[entry.index()].unwrap_or(Inside { sequence, address: 0, past_test: 0 })
    }

    /// The places that blocked sequences jump to, out of the way of the code that falls through.
    pub(super) fn finish_sequences(&mut self) {
        for (label, statement) in core::mem::take(&mut self.stuck_labels) {
            self.assembler.begin(statement.0);
            self.assemble([Bind(label), op(Op::Stuck)]);
        }
    }
}

/// Where a sequence can accept a rendezvous, its other options must stand back while one is on offer.
fn unless_offered(option: &ir::Transition, listens: u64, next: Label) -> Vec<Task> {
    let stands_back = listens != 0 && !matches!(option.action, Action::Receive { keep: false, .. });
    if stands_back { vec![op(Op::Offered), jump_if_zero(false, next)] } else { Vec::new() }
}
