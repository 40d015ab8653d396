//! All the targets of one state at once, for a search that has no use for the edges themselves.

use core::ops::ControlFlow;

use super::{Cursor, Edge, Enumeration, TransitionSystem};
use crate::memory::bytes;

/// Room for the targets of a state, which follow each other with no gap.
///
/// It cannot be named outside the crate, so only the kernel's own systems fill it themselves.
#[derive(Debug)]
pub struct Successors<'a> {
    /// Beyond the slack of the list, it has room for the longest state.
    pub(crate) bytes: &'a mut [u8],
    pub(crate) list: TargetList,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Target {
    pub len: u32,
    pub is_transient: bool,
}

#[derive(Debug)]
pub(crate) struct TargetList {
    targets: [Target; Self::CAPACITY],
    len: usize,
    used: usize,
    slack: usize,
    /// These two are of all the edges since the list was made.
    pub fuel: u64,
    pub is_stepwise: bool,
}

impl TargetList {
    pub const CAPACITY: usize = 128;

    pub fn new(slack: usize) -> Self {
        Self { targets: [Target::default(); _], len: 0, used: 0, slack, fuel: 0, is_stepwise: true }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.len, self.used) = (0, 0);
    }

    #[inline(always)]
    pub fn targets(&self) -> &[Target] {
        &self.targets[..self.len]
    }

    /// The bytes of the targets.
    #[inline(always)]
    pub fn used(&self) -> usize {
        self.used
    }

    /// Notes the target that starts at [`Self::used`]. Breaks if another might not fit, or if the edge is not plain.
    #[inline(always)]
    pub fn note(&mut self, edge: &Edge, target: Option<Target>) -> ControlFlow<()> {
        self.fuel += edge.fuel(target.map_or(0, |target| target.len as usize));
        let Some(target) = target.filter(|_| edge.fault.is_none()) else { return ControlFlow::Break(()) };
        self.is_stepwise &= edge.cost == 1;
        self.targets[self.len % Self::CAPACITY] = target;
        (self.len, self.used) = (self.len + 1, self.used + target.len as usize);
        if self.len < Self::CAPACITY && self.used <= self.slack {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

pub(crate) fn successors_from_edges(
    system: &(impl TransitionSystem + ?Sized),
    state: &[u8],
    scratch: &mut [u8],
    Successors { bytes, list }: &mut Successors,
) -> bool {
    let (mut cursor, mut fits) = (Cursor::default(), true);
    let end = system.edges(Some(state), &mut cursor, scratch, &mut |edge, target| {
        let target = target.map(|target| {
            bytes::copy(&mut bytes[list.used..][..target.len()], target);
            Target { len: target.len() as u32, is_transient: system.is_transient(target) }
        });
        let flow = list.note(edge, target);
        fits &= flow.is_continue();
        flow
    });
    list.fuel += u64::from(cursor.wasted);
    fits && end == Enumeration::Complete
}
