//! Truncation selection as paths arrive: only the actions of the best so far are kept.
//!
//! Each path has a lane, and one spare lane takes the path being sampled. The lanes are interleaved in one block, so
//! they grow together and a path is admitted without being copied.

use bytemuck::{Pod, Zeroable};

use crate::memory::{Block, Full, Stack, Workspace};
use crate::search::divide::divide;

/// Orders paths, the best least: those with a violation by their steps, then the others by their fitness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Rank(u64);

impl Rank {
    pub const WORST: Self = Self(u64::MAX);
    const NO_VIOLATION: u64 = 1 << 63;
    const SCALE: u64 = 1 << 10;

    pub fn of_violation(steps: u64) -> Self {
        Self(steps)
    }

    pub fn of_estimates(sum: u64, states: u64) -> Self {
        Self(Self::NO_VIOLATION | divide(sum.saturating_mul(Self::SCALE), states.max(1)))
    }

    pub fn steps(self) -> Option<u64> {
        (self.0 < Self::NO_VIOLATION).then_some(self.0)
    }

    /// In fixed point.
    pub fn fitness(self) -> u64 {
        self.0.saturating_sub(Self::NO_VIOLATION)
    }

    /// The value of a fitness. It lowers the exponent, so that firmware links no arithmetic on `f64`.
    pub fn unscaled(fitness: u64) -> f64 {
        let exponent = u64::from(Self::SCALE.ilog2()) << (f64::MANTISSA_DIGITS - 1);
        f64::from_bits((fitness as f64).to_bits().saturating_sub(exponent))
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Member {
    pub rank: Rank,
    pub len: u32,
    lane: u32,
}

#[derive(Debug)]
pub(super) struct Selection {
    /// The best first. Those from `len` on only hold a lane that is free.
    members: Stack<Member>,
    len: usize,
    actions: Block,
    lanes: u32,
    spare: u32,
}

impl Selection {
    pub fn new(size: u32) -> Self {
        Self { members: Stack::default(), len: 0, actions: Block::default(), lanes: size + 1, spare: 0 }
    }

    /// The memory for one more edge on the longest path.
    pub fn edge_bytes(&self) -> usize {
        self.lanes as usize * size_of::<u32>()
    }

    fn offset(&self, lane: u32, position: usize) -> usize {
        position * self.edge_bytes() + lane as usize * size_of::<u32>()
    }

    /// Notes an action of the path being sampled.
    pub fn record(&mut self, workspace: &mut Workspace, position: usize, action: u32) -> Result<(), Full> {
        self.actions.reserve(workspace, self.offset(0, position + 1))?;
        workspace.write(self.actions.address(workspace, self.offset(self.spare, position)), action);
        Ok(())
    }

    /// Keeps the path just sampled if it is among the best. A newcomer wins a tie, so that a plateau is crossed.
    pub fn offer(&mut self, workspace: &mut Workspace, rank: Rank, len: u32) -> Result<(), Full> {
        if self.len + 1 < self.lanes as usize {
            if self.len == self.members.len() {
                self.members.push(workspace, Member { rank, len, lane: self.len as u32 + 1 })?;
            }
            self.len += 1;
        } else if self.members.get(workspace, self.len - 1).rank < rank {
            return Ok(());
        }
        let mut place = self.len - 1;
        let lane = core::mem::replace(&mut self.spare, self.members.get(workspace, place).lane);
        self.members.set(workspace, place, Member { rank, len, lane });
        while place > 0 && self.members.get(workspace, place - 1).rank >= rank {
            self.members.swap(workspace, place - 1, place);
            place -= 1;
        }
        Ok(())
    }

    pub fn member(&self, workspace: &Workspace, place: usize) -> Option<Member> {
        (place < self.len).then(|| self.members.get(workspace, place))
    }

    pub fn action(&self, workspace: &Workspace, member: Member, position: usize) -> u32 {
        workspace.read(self.actions.address(workspace, self.offset(member.lane, position)))
    }

    pub fn keep_best(&mut self, count: u32) {
        self.len = self.len.min(count as usize);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.members.release(workspace);
        self.actions.release(workspace);
        (self.len, self.spare) = (0, 0);
    }
}
