//! A search's counterexample as source-level actions, and as a trail file.
//!
//! Nothing is stored. Each listing takes the run again with its atomic sequences unfused, in the search's own buffers.

use core::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::action::Position;
use super::subject::Subject;
use super::writer::Writer;
use super::{Action, Move, StepError, Stepper};
use crate::envelope::{FRAME_LEN, TRAIL, TRAIL_WITH_VALUES};
use crate::memory::{Stack, Workspace};
use crate::model::rules::Watch;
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

/// An edge of the run: an action, or with `None` the choice of the initial state.
struct Turn<'t> {
    action: Option<Action>,
    before: &'t [u8],
    after: &'t [u8],
    /// As far as the search knew.
    is_on_cycle: bool,
}

impl<'a> Counterexample<'a> {
    pub(super) fn new(
        subject: &'a Subject<'a>,
        kind: Violation,
        witness: Witness,
        remains: Remains<'a>,
    ) -> Option<Self> {
        let mut found = Self { subject, kind, witness, remains, actions: 0, cycle_start: None };
        let (mut actions, mut stem, mut marks) = (0, 0, Stack::default());
        let is_whole = found.transcribe(&mut |Turn { action, before, is_on_cycle, .. }, workspace| {
            let Some(action) = action else { return };
            if witness.cycle_start.is_some() && marks.len() == actions {
                _ = marks.push(workspace, xxh3_64(before) ^ action.choice);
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
    fn transcribe(&mut self, visit: &mut dyn FnMut(Turn, &mut Workspace)) -> Option<()> {
        let (image, searched) = (self.subject.property.image, self.subject.system());
        let (labels, workspace, [scratch, buffer, spare]) = &mut self.remains;
        let mut position =
            Position { image, capacity: self.subject.machine.capacity, scratch, buffer, spare, len: None };
        for index in 0..labels.len() {
            let label = labels.get(workspace, index);
            if !label.moves_system() {
                continue;
            }
            let is_on_cycle = self.witness.cycle_start.is_some_and(|start| index >= start);
            let mut choice = Some(label.choice);
            let mut owed = position.peek_in(searched, choice, 0)?.0.cost;
            loop {
                let (edge, target) = position.peek(choice.take(), 0)?;
                let before = position.len.map(|len| &position.buffer[..len]);
                let after = match (target, image.rules()) {
                    (None, Some(rules)) => {
                        // A step that faults has picked its values all the same.
                        let machine = rules.machine(Watch::Runtime);
                        let (_, picked) = machine.outcome(before, edge.choice, position.scratch)?;
                        position.spare[..picked.len()].copy_from_slice(picked);
                        picked.len()
                    }
                    _ => target.unwrap_or(0),
                };
                // An edge that resumes a long sequence costs nothing, and is no action.
                if before.is_none() || edge.cost > 0 {
                    let (action, after) = (before.map(|it| image.action(it, edge.choice)), &position.spare[..after]);
                    visit(Turn { action, before: position.state(), after, is_on_cycle }, workspace);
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

    /// Visits the turns that are left once a lasso is tightened.
    fn for_each_turn(&mut self, visit: &mut dyn FnMut(Turn)) {
        let mut left = self.actions + 1;
        self.transcribe(&mut |turn, _| {
            if left > 0 {
                left -= 1;
                visit(turn);
            }
        });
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

    /// Visits the actions in order. A [`Stepper`] can take them, after [`Self::rewind`].
    pub fn for_each(&mut self, visit: &mut dyn FnMut(Action)) {
        self.for_each_turn(&mut |turn| turn.action.into_iter().for_each(&mut *visit));
    }

    /// Puts a stepper of the same image in the state where this run starts.
    ///
    /// # Errors
    /// If the stepper has no such state.
    pub fn rewind(&self, stepper: &mut Stepper) -> Result<(), StepError> {
        let (labels, workspace, _) = &self.remains;
        stepper.start(Some(labels.get(workspace, 0).choice), 0)
    }

    /// Writes a file that `gimlet replay` accepts, and returns the part of the buffer that it takes: as a rule three
    /// bytes for each action, and fifty more.
    ///
    /// # Errors
    /// If the buffer is too short. An empty one is a way to learn the length.
    pub fn write_trail<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8], ShortBuffer> {
        let (mut writer, property) = (Writer { buffer, len: FRAME_LEN }, self.subject.property);
        let rules = property.image.rules();
        writer.bytes(property.image.trail_prefix);
        writer.number(property.name().len());
        writer.bytes(property.name().as_bytes());
        writer.number(self.kind as usize);
        writer.number((self.subject.fair && rules.is_none()).into());
        writer.number(self.actions);
        self.for_each(&mut |action| {
            write_move(&mut writer, action.mover);
            writer.number(action.receiver.is_some().into());
            action.receiver.inspect(|&receiver| write_move(&mut writer, receiver));
        });
        writer.number(self.cycle_start.is_some().into());
        self.cycle_start.inspect(|&start| writer.number(start));
        if let Some(rules) = rules {
            let mut picked = 0;
            self.for_each(&mut |action| picked += rules.modified_by(action.mover.option).count());
            self.for_each_turn(&mut |Turn { action, after, .. }| match action {
                Some(action) => rules.modified_by(action.mover.option).for_each(|slot| slot.write(&mut writer, after)),
                None => {
                    rules.write_initial(&mut writer, after);
                    writer.number(picked);
                }
            });
        }
        let trail = writer.buffer.get_mut(..writer.len).ok_or(ShortBuffer { needed: writer.len })?;
        if rules.is_some() { TRAIL_WITH_VALUES } else { TRAIL }.frame(trail);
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

fn write_move(writer: &mut Writer, Move { pid, option, .. }: Move) {
    writer.bytes(&[pid]);
    writer.number(option as usize);
}

impl fmt::Debug for Counterexample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counterexample")
            .field("kind", &self.kind)
            .field("actions", &self.actions)
            .finish_non_exhaustive()
    }
}
