//! A search's counterexample as source-level actions, and as a trail file.
//!
//! Nothing is stored. Each listing takes the run again with its atomic sequences unfused, in the search's own buffers.

use core::fmt;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::action::Position;
use super::subject::Subject;
use super::{Action, Move};
use crate::envelope::{FRAME_LEN, TRAIL};
use crate::memory::{Stack, Workspace};
use crate::model::machine::Machine;
use crate::search::Witness;
use crate::system::{Label, Violation};

/// A run that violates a property.
pub struct Counterexample<'a> {
    subject: &'a Subject<'a>,
    kind: Violation,
    witness: Witness,
    remains: Remains<'a>,
    actions: usize,
    /// In actions.
    cycle_start: Option<usize>,
}

/// What a search leaves: its path, its pages, and the system's scratch with two buffers for states.
type Remains<'a> = (&'a Stack<Label>, Workspace<'a>, [&'a mut [u8]; 3]);

/// A buffer cannot hold a trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the trail needs a buffer of {needed} bytes")]
#[non_exhaustive]
pub struct ShortBuffer {
    /// The length of the trail.
    pub needed: usize,
}

/// Receives an action, the state that it leaves, and whether it is known to lie on the cycle.
type Visit<'v> = dyn FnMut(Action, &[u8], bool, &mut Workspace) + 'v;

impl<'a> Counterexample<'a> {
    pub(super) fn new(
        subject: &'a Subject<'a>,
        kind: Violation,
        witness: Witness,
        remains: Remains<'a>,
    ) -> Option<Self> {
        let mut found = Self { subject, kind, witness, remains, actions: 0, cycle_start: None };
        let (mut actions, mut stem, mut marks) = (0, 0, Stack::default());
        let is_whole = found.transcribe(&mut |action, state, is_on_cycle, workspace| {
            if witness.cycle_start.is_some() && marks.len() == actions {
                _ = marks.push(workspace, xxh3_64(state) ^ action.choice);
            }
            (actions, stem) = (actions + 1, stem + usize::from(!is_on_cycle));
        });
        // Without room for the marks the lasso is as true, only longer.
        if marks.len() == actions {
            (stem, actions) = tightened(&|index| marks.get(&found.remains.1, index), stem, actions);
        }
        marks.release(&mut found.remains.1);
        (found.actions, found.cycle_start) = (actions, witness.cycle_start.map(|_| stem));
        is_whole.map(|()| found)
    }

    /// `None` if the labels are not a run of the model. A claim's own moves are dropped.
    #[inline(never)]
    fn transcribe(&mut self, visit: &mut Visit) -> Option<()> {
        let searched = &self.subject.machine;
        let stepwise = Machine { fuses: false, ..*searched };
        let (labels, workspace, [scratch, state, spare]) = &mut self.remains;
        let mut position = Position { scratch, buffer: state, spare, len: None };
        for index in 0..labels.len() {
            let label = labels.get(workspace, index);
            if !label.moves_system() {
                continue;
            }
            let is_on_cycle = self.witness.cycle_start.is_some_and(|start| index >= start);
            let (mut choice, mut owed) = (Some(label.choice), position.peek(searched, Some(label.choice))?.0.cost);
            loop {
                let (edge, target) = position.peek(&stepwise, choice.take())?;
                // An edge that resumes a long sequence costs nothing, and is no action.
                if position.len.is_some() && edge.cost > 0 {
                    let action = Action::new(&searched.program, position.state(), edge.choice);
                    visit(action, position.state(), is_on_cycle, workspace);
                }
                let Some(len) = target else { return Some(()) };
                position.advance(len);
                owed = owed.saturating_sub(edge.cost);
                if owed == 0 {
                    break;
                }
            }
        }
        Some(())
    }

    /// How the property fails.
    pub fn kind(&self) -> Violation {
        self.kind
    }

    /// Whether it is known that no finite counterexample is shorter.
    pub fn is_shortest(&self) -> bool {
        self.witness.is_shortest
    }

    /// The number of actions, stem and cycle together.
    pub fn action_count(&self) -> usize {
        self.actions
    }

    /// For a cycle, the actions before it. That is all of them when the run ends and its last state repeats.
    pub fn cycle_start(&self) -> Option<usize> {
        self.cycle_start
    }

    /// The number of steps, in which a rendezvous counts twice.
    pub fn steps(&mut self) -> u64 {
        let mut steps = 0;
        self.for_each(&mut |action| steps += 1 + u64::from(action.receiver.is_some()));
        steps
    }

    /// Visits the actions in order. A [`Stepper`](super::Stepper) can take them.
    pub fn for_each(&mut self, visit: &mut dyn FnMut(Action)) {
        let mut left = self.actions;
        self.transcribe(&mut |action, _, _, _| {
            if left > 0 {
                left -= 1;
                visit(action);
            }
        });
    }

    /// Writes a file that `gimlet replay` accepts, and returns the part of the buffer that it takes: as a rule three
    /// bytes for each action, and fifty more.
    ///
    /// # Errors
    /// If the buffer is too short. An empty one is a way to learn the length.
    pub fn write_trail<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8], ShortBuffer> {
        let (mut writer, property) = (Writer { buffer, len: FRAME_LEN }, self.subject.property);
        writer.bytes(property.image.trail_prefix);
        writer.number(property.name().len());
        writer.bytes(property.name().as_bytes());
        writer.number(self.kind as usize);
        writer.number(self.subject.fair.into());
        writer.number(self.actions);
        self.for_each(&mut |action| {
            writer.pick(action.mover);
            writer.number(action.receiver.is_some().into());
            action.receiver.inspect(|&receiver| writer.pick(receiver));
        });
        writer.number(self.cycle_start.is_some().into());
        self.cycle_start.inspect(|&start| writer.number(start));
        let trail = writer.buffer.get_mut(..writer.len).ok_or(ShortBuffer { needed: writer.len })?;
        TRAIL.frame(trail);
        Ok(trail)
    }
}

/// A product may go round the system's cycle more than once, and enter it late, while its claim catches up. Takes
/// and returns the lengths of the stem and of the whole. A mark is a hash of an action and the state that it leaves.
fn tightened(mark: &dyn Fn(usize) -> u64, mut stem: usize, len: usize) -> (usize, usize) {
    let repeats = |&period: &usize| {
        (len - stem).is_multiple_of(period) && (stem + period..len).all(|index| mark(index) == mark(index - period))
    };
    let Some(period) = (1..len - stem + 1).find(repeats) else { return (stem, len) };
    while stem > 0 && mark(stem - 1) == mark(stem + period - 1) {
        stem -= 1;
    }
    (stem, stem + period)
}

/// Writes `postcard` values while they fit, and counts their bytes regardless.
struct Writer<'b> {
    buffer: &'b mut [u8],
    len: usize,
}

impl Writer<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        let end = self.len.saturating_add(bytes.len());
        if let Some(room) = self.buffer.get_mut(self.len..end) {
            room.copy_from_slice(bytes);
        }
        self.len = end;
    }

    /// A length, an integer, a `bool` and the tag of an enum all have this form.
    #[inline(never)]
    fn number(&mut self, number: usize) {
        self.value(&number);
    }

    fn value(&mut self, value: &impl Serialize) {
        self.bytes(postcard::to_slice(value, &mut [0; 10]).unwrap_or_default());
    }

    fn pick(&mut self, Move { pid, option, .. }: Move) {
        self.bytes(&[pid]);
        self.number(option as usize);
    }
}

impl fmt::Debug for Counterexample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counterexample")
            .field("kind", &self.kind)
            .field("actions", &self.actions)
            .finish_non_exhaustive()
    }
}
