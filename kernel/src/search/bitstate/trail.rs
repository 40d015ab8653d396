//! The path of a depth-first search as the last state and, for each edge, what it overwrote: about a dozen bytes.

use crate::memory::{Full, Stack, Workspace};
use crate::search::context::Context;
use crate::search::walk::Saved;

/// An edge on the path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    /// Its place among the edges of its state.
    pub ordinal: u32,
    pub cost: u32,
    /// For the search to remember of the state that it left.
    pub note: u32,
}

#[derive(Debug, Default)]
pub(super) struct Trail {
    pub last: Saved,
    /// Numbers in groups of seven bits, to be read from the end.
    log: Stack<u8>,
    /// The edges, and their steps.
    pub len: usize,
    pub steps: u64,
}

impl Trail {
    fn push_number(&mut self, workspace: &mut Workspace, number: u32) -> Result<(), Full> {
        let groups = (number | 1).ilog2() / 7;
        let group = |index: u32| (number >> (7 * index)) as u8 & 0x7F | u8::from(index < groups) << 7;
        (0..=groups).rev().try_for_each(|index| self.log.push(workspace, group(index)))
    }

    fn pop_number(&mut self, workspace: &mut Workspace) -> u32 {
        let (mut number, mut shift) = (0, 0);
        while let Some(group) = self.log.pop(workspace) {
            (number, shift) = (number | u32::from(group & 0x7F) << shift, shift + 7);
            if group < 0x80 {
                break;
            }
        }
        number
    }

    /// On failure nothing changes.
    pub fn push(&mut self, workspace: &mut Workspace, link: Link, from: &[u8], to: &[u8]) -> Result<(), Full> {
        let (before, mut changes) = (self.log.len(), 0);
        let mut write = || {
            for (at, &byte) in (0..).zip(from).filter(|&(at, byte)| to.get(at as usize) != Some(byte)) {
                self.log.push(workspace, byte)?;
                self.push_number(workspace, at)?;
                changes += 1;
            }
            let header = [changes, (from.len() ^ to.len()) as u32, link.note, link.cost, link.ordinal];
            header.into_iter().try_for_each(|number| self.push_number(workspace, number))?;
            self.last.set(workspace, to)
        };
        write().inspect_err(|_| self.log.truncate(workspace, before))?;
        (self.len, self.steps) = (self.len + 1, self.steps + u64::from(link.cost));
        Ok(())
    }

    /// Goes back over the last edge, and leaves the state before it in `context.state[..len]` too.
    pub fn pop(&mut self, context: &mut Context) -> Result<(Link, usize), Full> {
        let len = self.last.restore(context);
        let Context { workspace, state, .. } = context;
        let mut number = || self.pop_number(workspace);
        let link = Link { ordinal: number(), cost: number(), note: number() };
        let len = len ^ number() as usize;
        for _ in 0..number() {
            let at = self.pop_number(workspace);
            state[at as usize] = self.log.pop(workspace).unwrap_or_default();
        }
        (self.len, self.steps) = (self.len - 1, self.steps - u64::from(link.cost));
        self.last.set(workspace, &state[..len]).map(|()| (link, len))
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.last.release(workspace);
        self.log.release(workspace);
        (self.len, self.steps) = (0, 0);
    }
}
