//! Steps a model one statement at a time, and keeps what happened on the last.

use alloc::{vec, vec::Vec};
use core::ops::{ControlFlow, Range};

use super::trail::{Pick, Turn};
use super::{Model, Operation};
use crate::model::machine::{Choice, Error, Event, Failure, Machine, Move, Observer, value};
use crate::model::program::{HOLDER, Program};
use crate::system::{Cursor, Edge, Enumeration, TransitionSystem};

/// After this many suspensions, a sequence counts as one that cannot be finished.
const MAX_SUSPENSIONS: u32 = 1 << 18;
/// A failed assertion may end the run, so the rest of its sequence is worth only this many.
const SUSPENSIONS_PAST_FAILURE: u32 = 1 << 8;
/// A loop in one step may print or send any number of times.
const MAX_HAPPENINGS: usize = 1 << 16;

/// An [`Event`] that owns its values.
#[derive(Clone, Debug)]
pub(super) enum Happening {
    Printed { print: u32, values: Vec<i32> },
    Truncated { value: i32, stored: i32 },
    Handed { channel: u8, values: Vec<i32> },
    Buffered { operation: Operation, channel: u8, slot: u32, values: Vec<i32> },
    Started { pid: u8 },
}

/// All that one turn did, beside changing the state.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub happenings: Vec<Happening>,
    /// Whether there were too many happenings to keep.
    pub is_abridged: bool,
    /// Each with the statement to blame.
    pub failure: Option<(Failure, u32)>,
    pub error: Option<(Error, u32)>,
}

impl Record {
    fn note(&mut self, event: Event) {
        let owned = |words: &[_]| words.iter().map(|&word| value(word)).collect();
        match event {
            Event::Failed(failure, statement) => self.failure = self.failure.or(Some((failure, statement))),
            Event::Faulted(error, statement) => self.error = Some((error, statement)),
            Event::Merged { .. } => {}
            _ if self.happenings.len() == MAX_HAPPENINGS => self.is_abridged = true,
            Event::Printed { print, values } => {
                self.happenings.push(Happening::Printed { print, values: owned(values) })
            }
            Event::Truncated { value, stored } => self.happenings.push(Happening::Truncated { value, stored }),
            Event::Handed { channel, values } => {
                self.happenings.push(Happening::Handed { channel, values: owned(values) })
            }
            Event::Queued { channel, slot, values } => {
                let operation = Operation::Send;
                self.happenings.push(Happening::Buffered { operation, channel, slot, values: owned(values) })
            }
            Event::Fetched { channel, slot, kept, values } => {
                let operation = if kept { Operation::Copy } else { Operation::Receive };
                self.happenings.push(Happening::Buffered { operation, channel, slot, values: owned(values) })
            }
            Event::Started { pid } => self.happenings.push(Happening::Started { pid }),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Stepper {
    pub model: Model,
    /// After an error, the state before the turn; empty if the error came while making the initial state.
    pub state: Vec<u8>,
    pub previous: Vec<u8>,
    pub record: Record,
    pub scratch: Vec<u8>,
}

/// The machine whose edges are turns.
pub(super) fn stepwise(model: &Model) -> Machine<'_> {
    Machine { fuses: false, is_fair: true, ..model.machine() }
}

/// Visits the next edge from where `cursor` stands, after telling the observer what happens on it. This is the one copy
/// of the interpreter's outer loop that has an observer.
#[inline(never)]
pub(super) fn observe_edge(
    machine: &Machine,
    state: Option<&[u8]>,
    cursor: &mut Cursor,
    scratch: &mut [u8],
    observer: &mut Observer,
    visit: &mut dyn FnMut(&Edge, Option<&[u8]>),
) -> Enumeration {
    machine.observed_edges(state, cursor, scratch, Some(observer), &mut |edge, target| {
        visit(edge, target);
        ControlFlow::Break(())
    })
}

impl Stepper {
    pub fn new(model: &Model) -> Self {
        let scratch = vec![0; stepwise(model).scratch_len()];
        let mut stepper =
            Self { model: model.clone(), state: Vec::new(), previous: Vec::new(), record: Record::default(), scratch };
        stepper.follow(None);
        stepper
    }

    /// Follows the edge with this choice, or the initial edge. False if there is none.
    fn follow(&mut self, choice: Option<Choice>) -> bool {
        let Self { model, state, record, scratch, .. } = self;
        let mut cursor = choice.map_or_else(Cursor::default, |choice| Cursor::wanting(choice.0));
        let (mut exists, mut target) = (false, None);
        let observer = &mut |event: Event| record.note(event);
        observe_edge(&stepwise(model), choice.map(|_| &state[..]), &mut cursor, scratch, observer, &mut |_, next| {
            (exists, target) = (true, next.map(<[u8]>::to_vec));
        });
        if let Some(target) = target {
            *state = target;
        }
        exists || record.error.is_some()
    }

    /// The choices that are enabled; none after an error.
    pub fn choices(&mut self) -> Vec<Choice> {
        self.finish_turn();
        if self.record.error.is_some() { Vec::new() } else { self.enabled() }
    }

    fn enabled(&mut self) -> Vec<Choice> {
        let mut choices = Vec::new();
        // The edges leave out a step whose state is too large, which would then pass for a deadlock.
        stepwise(&self.model)
            .choices(Some(&self.state), &mut self.scratch, &mut |edge| choices.push(Choice(edge.choice)));
        choices
    }

    /// False if the choice is not enabled.
    pub fn take(&mut self, choice: Choice) -> bool {
        self.finish_turn();
        if self.record.error.is_some() {
            return false;
        }
        self.record = Record::default();
        self.previous.clone_from(&self.state);
        let exists = self.follow(Some(choice));
        self.finish_sequence(true);
        exists
    }

    /// Ends the last turn, which [`Self::take`] may leave unfinished once it has failed an assertion.
    pub fn finish_turn(&mut self) {
        self.finish_sequence(false);
    }

    /// Resumes a long sequence until it ends, or perhaps only until soon after it fails an assertion.
    fn finish_sequence(&mut self, stops_at_failure: bool) {
        let mut past_failure = 0;
        for _ in 0..MAX_SUSPENSIONS {
            past_failure += u32::from(stops_at_failure && self.record.failure.is_some());
            let has_stopped = self.record.error.is_some() || past_failure > SUSPENSIONS_PAST_FAILURE;
            if has_stopped || !self.model.machine().is_suspended(&self.state) {
                return;
            }
            let pid = self.state[HOLDER] - 1;
            let resume = self.choice_of(Turn { mover: Pick { pid, option: 0 }, receiver: None });
            self.follow(resume);
        }
        self.record.error = Some((Error::LongSequence, self.last_statement()));
    }

    fn last_statement(&self) -> u32 {
        let (program, holder) = (self.model.machine().program, self.state[HOLDER] - 1);
        self.options_of(holder).map_or(0, |options| program.transitions[options.start].statement)
    }

    fn options_of(&self, pid: u8) -> Option<Range<usize>> {
        options_in(self.model.0.bytecode.program(), &self.state, pid)
    }

    pub fn choice_of(&self, turn: Turn) -> Option<Choice> {
        choice_in(self.model.0.bytecode.program(), &self.state, turn)
    }

    /// The choice as a trail names it.
    pub fn turn_of(&mut self, choice: Choice) -> Option<Turn> {
        self.finish_turn();
        let pick = |Move { pid, transition }| {
            Some(Pick { pid, option: transition.checked_sub(self.options_of(pid)?.start as u32)? })
        };
        Some(Turn { mover: pick(choice.mover())?, receiver: choice.partner().and_then(pick) })
    }

    /// Takes a turn of a trail, and returns its choice.
    pub fn take_turn(&mut self, turn: Turn) -> Option<Choice> {
        self.finish_turn();
        self.choice_of(turn).filter(|&choice| self.take(choice))
    }
}

/// The transitions of the place where a process is.
fn options_in(program: Program, state: &[u8], pid: u8) -> Option<Range<usize>> {
    let (_, location) = program.frames(Some(state).filter(|state| !state.is_empty())?).nth(pid.into())?;
    Some(program.locations[location as usize].transitions.range())
}

pub(super) fn choice_in(program: Program, state: &[u8], turn: Turn) -> Option<Choice> {
    let resolve = |Pick { pid, option }| {
        Some(Move { pid, transition: options_in(program, state, pid)?.nth(option as usize)? as u32 })
    };
    Some(Choice::new(resolve(turn.mover)?, turn.receiver.map(resolve).map_or(Some(None), |found| found.map(Some))?))
}

impl Turn {
    pub fn steps(self) -> u64 {
        1 + u64::from(self.receiver.is_some())
    }
}
