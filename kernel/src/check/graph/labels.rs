//! What edges do, kept once for all the edges that do the same.

use alloc::{string::String, vec::Vec};

use super::storage::{Budget, Keys, Spent};
use crate::check::Model;
use crate::model::machine::{Choice, Move};
use crate::system::Violation;

/// An edge names no more of its steps than this, since a loop in an atomic run may take any number.
pub(super) const MAX_NAMED: u32 = 32;
const NONE: u32 = u32::MAX;

/// A process and the statement that it executes.
pub(super) type Deed = (u32, u32);

/// One for each step of the choice.
pub(super) fn deeds(model: &Model, choice: Choice) -> impl Iterator<Item = Deed> {
    let transitions = model.0.bytecode.program().transitions;
    let deed = move |Move { pid, transition }| (pid.into(), transitions[transition as usize].statement);
    [choice.mover()].into_iter().chain(choice.partner()).map(deed)
}

/// The steps of an edge, or of as much of an atomic run as has been taken.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub steps: u32,
    /// The last step that is named, in [`Labels::deeds`].
    last: u32,
    /// In [`Labels::faults`].
    pub fault: u32,
}

impl Label {
    pub const EMPTY: Self = Self { steps: 0, last: NONE, fault: NONE };

    pub fn has_fault(self) -> bool {
        self.fault != NONE
    }
}

/// What goes wrong on a step.
#[derive(Clone, Debug)]
pub(super) struct Mishap {
    pub kind: Violation,
    pub statement: u32,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    /// A tree: each key is the number of the deed before, and a [`Deed`].
    deeds: Keys,
    /// Each key is a [`Mishap`] in `postcard`.
    faults: Keys,
}

impl Labels {
    pub fn extend(&mut self, label: &mut Label, (pid, statement): Deed, budget: &mut Budget) -> Result<(), Spent> {
        if label.steps < MAX_NAMED {
            label.last = self.deeds.intern(bytemuck::bytes_of(&[label.last, pid, statement]), budget)?;
        }
        label.steps += 1;
        Ok(())
    }

    /// Only the first fault of an edge is kept.
    pub fn blame(&mut self, label: &mut Label, mishap: Mishap, budget: &mut Budget) -> Result<(), Spent> {
        if !label.has_fault() {
            let key = postcard::to_allocvec(&(mishap.kind, mishap.statement, mishap.message)).map_err(|_| Spent)?;
            label.fault = self.faults.intern(&key, budget)?;
        }
        Ok(())
    }

    pub fn deeds(&self, label: Label) -> Vec<Deed> {
        let (mut deeds, mut at) = (Vec::new(), label.last);
        while at != NONE {
            let [before, pid, statement]: [u32; 3] = bytemuck::pod_read_unaligned(self.deeds.get(at));
            deeds.push((pid, statement));
            at = before;
        }
        deeds.reverse();
        deeds
    }

    pub fn mishap(&self, label: Label) -> Option<Mishap> {
        let key = label.has_fault().then(|| self.faults.get(label.fault))?;
        postcard::from_bytes(key).ok().map(|(kind, statement, message)| Mishap { kind, statement, message })
    }
}
