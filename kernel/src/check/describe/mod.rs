//! Puts states, steps and faults into the words of the source.

mod labelled;
mod output;
mod snapshot;

use alloc::{format, string::String, vec, vec::Vec};

use self::snapshot::Snapshot;
use super::explosion::{Explosion, Part, PartVisitor, Sampler, explain};
use super::stepper::{Happening, Stepper};
use super::{Message, Model, Operation, Process, Statement, Step, Value};
use crate::lang::Position;
use crate::model::access::{Access, Accesses};
use crate::model::ir::{Action, Cell, MAX_INSTANCES, Transition};
use crate::model::machine::{Choice, Error, Failure, Move};
use crate::model::program::{Kind, MAX_NESTING};

/// A blocked process shows at most this many of its options, and of the values that they read.
const MAX_SHOWN: usize = 32;
/// A loop in one step may truncate any number of times.
const MAX_NOTES: usize = 8;

pub(super) fn statement(model: &Model, index: u32) -> Statement {
    let ir = model.ir();
    let statement = &ir.statements[index as usize];
    Statement {
        process: statement.template.map(|template| ir.templates[template.index()].name.clone()).unwrap_or_default(),
        file: ir.files[statement.origin.file as usize].clone(),
        line: statement.origin.line,
        column: statement.origin.column,
        text: statement.text.clone(),
    }
}

pub(super) fn culprit(model: &Model, statement: u32) -> Option<Position> {
    model.ir().statements.get(statement as usize).map(|statement| model.position(statement.origin))
}

pub(super) fn globals(model: &Model, state: &[u8]) -> Vec<Value> {
    labelled::state(model, state).map_or_else(|| Snapshot::new(model, state).globals(), |number| vec![number])
}

pub(super) fn locals(model: &Model, state: &[u8]) -> Vec<Value> {
    Snapshot::new(model, state).locals()
}

pub(super) fn processes(model: &Model, state: &[u8]) -> Vec<Process> {
    let (ir, snapshot) = (model.ir(), Snapshot::new(model, state));
    let describe = |&owner: &snapshot::Owner| {
        let location = &ir.locations[owner.location?];
        if ir.labelled_graph.is_some() && location.transitions.is_empty() {
            return None;
        }
        let options = &location.transitions[..location.transitions.len().min(MAX_SHOWN)];
        let mut accesses = Accesses::new(ir);
        for option in options {
            let first: &[Transition] = match option.action {
                Action::Sequence(entry) => &ir.locations[entry.index()].transitions,
                _ => core::slice::from_ref(option),
            };
            first.iter().for_each(|transition| accesses.action(&transition.action));
        }
        let cells = accesses
            .list
            .into_iter()
            .filter_map(|access| if let Access::Read(cell) = access { Some(cell) } else { None });
        let mut reads = Vec::new();
        for value in cells.flat_map(|cell| snapshot.values_of(owner, cell)) {
            if reads.len() < MAX_SHOWN && !reads.contains(&value) {
                reads.push(value);
            }
        }
        let own_line = |index| labelled::option(model, owner.location?, index);
        let next = options.iter().enumerate();
        let next =
            next.map(|(index, it)| own_line(index).unwrap_or_else(|| statement(model, it.statement.0))).collect();
        let name = ir.templates[location.template.index()].name.clone();
        Some(Process { pid: owner.pid?, name, valid_end: location.valid_end, next, reads })
    };
    snapshot.owners.iter().filter_map(describe).collect()
}

/// The steps of the turn that the stepper has just taken.
pub(super) fn steps(stepper: &Stepper, choice: Choice) -> Vec<Step> {
    let Stepper { model, state, previous, record, .. } = stepper;
    let (before, after) = (Snapshot::new(model, previous), Snapshot::new(model, state));
    let blank = |Move { pid, transition }| {
        let transition = &model.0.bytecode.program().transitions[transition as usize];
        let notes = if transition.kind == Kind::Exit { vec!["the process ends".into()] } else { Vec::new() };
        Step {
            pid: pid.into(),
            statement: statement(model, transition.statement),
            transition: None,
            chosen: Vec::new(),
            changes: Vec::new(),
            messages: Vec::new(),
            output: String::new(),
            notes,
        }
    };
    let actor = choice.partner().unwrap_or(choice.mover());
    let (mut sender, mut step) = (choice.partner().map(|_| blank(choice.mover())), blank(actor));
    step.changes = after.changes_since(&before, actor.pid);
    if let Some(statement) = labelled::transition(model, previous, actor.transition) {
        (step.statement, step.changes) = (statement, globals(model, state));
    }
    let message = |operation, channel: u8, slot, values: &[i32]| Message {
        operation,
        channel: after.channel_name(channel.into()),
        channel_id: channel.into(),
        slot,
        value: after.message(channel.into(), values.iter().copied()),
    };
    for happening in &record.happenings {
        match *happening {
            Happening::Printed { print, ref values } => {
                output::print(model.ir(), &model.0.bytecode.prints[print as usize], values, &mut step.output);
            }
            Happening::Truncated { .. } if step.notes.len() >= MAX_NOTES => {}
            Happening::Truncated { value, stored } => step.notes.push(format!("{value} is truncated to {stored}")),
            Happening::Handed { channel, ref values } => {
                let sent = message(Operation::Send, channel, None, values);
                step.messages.push(Message { operation: Operation::Receive, ..sent.clone() });
                if let Some(sender) = &mut sender {
                    sender.notes.append(&mut step.notes);
                    sender.notes.push(format!("hands {} over {}", sent.value, sent.channel));
                    sender.messages.push(sent);
                }
            }
            Happening::Buffered { operation, channel, slot, ref values } => {
                step.messages.push(message(operation, channel, Some(slot), values));
            }
            Happening::Started { pid } => step.notes.push(format!("starts process {pid}")),
        }
    }
    step.notes.extend(record.is_abridged.then(|| "its later output and messages are too many to show".into()));
    step.notes.extend(record.failure.map(|(failure, statement)| match failure {
        Failure::Assertion if step.statement == self::statement(model, statement) => "the assertion fails".into(),
        _ => self::failure(model, failure, statement),
    }));
    step.notes.extend(record.error.map(|(error, statement)| self::error(model, error, statement)));
    sender.into_iter().chain([step]).collect()
}

pub(super) fn deadlock(model: &Model, state: &[u8]) -> String {
    if let Some(number) = labelled::state(model, state) {
        return format!("no transition leaves state {}", number.value);
    }
    let program = model.0.bytecode.program();
    match program.frames(state).filter(|&(_, location)| !program.locations[location as usize].valid_end).count() {
        0 => "nothing can move, and the trace assertion is not at a valid end".into(),
        1 => "nothing can move, and 1 process is not at a valid end".into(),
        count => format!("nothing can move, and {count} processes are not at a valid end"),
    }
}

pub(super) fn failure(model: &Model, failure: Failure, statement: u32) -> String {
    let text = &model.ir().statements[statement as usize].text;
    match failure {
        Failure::Assertion => format!("`{text}` fails"),
        Failure::UnexpectedEvent => format!("the trace assertion does not allow `{text}` here"),
        Failure::ForbiddenEvents => format!("`{text}` completes what the notrace assertion forbids"),
    }
}

/// The array of this length that the statement indexes, if there is only one.
fn indexed_array(model: &Model, statement: u32, len: u32) -> Option<String> {
    let ir = model.ir();
    let transition = ir.locations.iter().flat_map(|at| &at.transitions).find(|it| it.statement.0 == statement)?;
    let mut names = Accesses::of_transition(ir, transition).into_iter().filter_map(|access| {
        let (Access::Read(&Cell { variable, .. }) | Access::Write { variable, .. }) = access else { return None };
        let variable = &ir.variables[variable.index()];
        let dimension = variable.dimensions.iter().position(|&dimension| dimension == len)?;
        Some(variable.name.split("[]").take(dimension + 1).collect::<Vec<_>>().join("[]"))
    });
    names.next().filter(|first| names.all(|name| name == *first))
}

pub(super) fn error(model: &Model, error: Error, statement: u32) -> String {
    match error {
        Error::Index { index, len } => match indexed_array(model, statement, len) {
            Some(name) => format!("index {index} is outside `{name}`, which has indices 0 to {}", len - 1),
            None => format!("index {index} is outside an array with indices 0 to {}", len - 1),
        },
        Error::DivisionByZero => "division by zero".into(),
        Error::NoSuchChannel => "the channel was never initialised, or ended with its process".into(),
        Error::FieldCount { given, expected } => format!("the channel's messages have {expected} fields, not {given}"),
        Error::PollOfRendezvous => "a rendezvous channel holds no message to poll".into(),
        Error::RendezvousInSequence => "a d_step cannot send on a rendezvous channel".into(),
        Error::BlockedSequence => "a d_step blocks after its first statement".into(),
        Error::EndlessSequence => "a d_step repeats itself for ever".into(),
        Error::LongSequence => "a d_step goes on for too long to be shown".into(),
        Error::LookAfterSuspension => "a d_step asks where processes are after too many laps".into(),
        Error::TooManyProcesses => format!("more than {MAX_INSTANCES} processes"),
        Error::TooManyChannels => format!("more than {MAX_INSTANCES} channels"),
        Error::PriorityOutOfRange(priority) => format!("priority {priority} is not within 1 to 255"),
        Error::AsksOfItself => "a process asks whether it is itself `enabled`".into(),
        Error::NestedTooDeeply => {
            format!("`enabled`, `timeout` or `run` depends on itself, or nests more than {} deep", MAX_NESTING - 1)
        }
        Error::AmbiguousMonitor => "the trace assertion has two ways to match this event".into(),
        Error::Malformed => "the model's code is malformed".into(),
        Error::FalseHint(_) => "an `xr` or `xs` is false".into(),
        Error::StateTooLarge => "the state outgrows its limit of 1 MiB".into(),
    }
}

/// What makes the sampled states many.
pub(super) fn explosion(model: &Model, budget: usize, sample: &mut Sampler) -> Option<Explosion> {
    if let (Some(rules), Some(relation)) = (&model.0.rules, &model.ir().relation) {
        let part = |index| Part { kind: super::ContributorKind::Variable, pid: None, index };
        let parts = &|state: &[u8], visit: &mut PartVisitor| {
            rules.layout.each_variable(state, relation.variables.len(), &mut |index, bytes| visit(part(index), bytes));
        };
        return explain(budget, sample, parts, &|part| relation.variables[part.index as usize].name.clone());
    }
    explain(budget, sample, &|state, visit| Snapshot::new(model, state).parts(visit), &|part| {
        Snapshot::part_name(model, part)
    })
}
