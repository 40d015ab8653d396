//! Replays a path, perhaps without some of its edges, and judges the result from scratch.
//!
//! An edge that is not enabled when its turn comes is left out too. Whatever the walk returns is thus a genuine
//! counterexample, which makes it both the check of an engine's answer and the test of an attempt to shorten one.

use core::ops::{ControlFlow, Range};

use super::context::{Context, fuel};
use super::heuristic::survey;
use super::path::Path;
use crate::memory::{Block, Full, Stack, Workspace};
use crate::system::{Cursor, Edge, Label, Marks, Violation, has_ended};

/// The edges of these actors at these positions.
#[derive(Clone, Debug, Default)]
pub(super) struct Omission {
    pub actors: Range<u32>,
    pub positions: Range<usize>,
    /// Any other actor whose edge is then no longer enabled takes another, if it has one.
    pub improvises: bool,
}

impl Omission {
    pub fn new(actors: Range<u32>, positions: Range<usize>) -> Self {
        Self { actors, positions, improvises: false }
    }
}

pub(super) enum Walked {
    NotYet,
    Violation(Path),
    Nothing,
}

/// A state that outlives a step.
#[derive(Debug, Default)]
pub(super) struct Saved {
    bytes: Block,
    len: usize,
}

impl Saved {
    pub fn set(&mut self, workspace: &mut Workspace, state: &[u8]) -> Result<(), Full> {
        self.bytes.reserve(workspace, state.len())?;
        self.bytes.copy_in(workspace, 0, state);
        self.len = state.len();
        Ok(())
    }

    pub fn is(&self, workspace: &Workspace, state: &[u8]) -> bool {
        state.len() == self.len && self.bytes.equals(workspace, 0, state)
    }

    /// Copies it to `context.state`, and returns its length.
    pub fn restore(&self, context: &mut Context) -> usize {
        self.bytes.copy_out(&context.workspace, 0, &mut context.state[..self.len]);
        self.len
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.bytes.release(workspace);
        self.len = 0;
    }
}

/// Takes the edge with this label out of `context.state[..from]`, or an initial one, and leaves its target there.
///
/// The claim's part of the label is a preference, since a claim's moves shift when edges are left out. An edge on which
/// a claim is violated always wins.
pub(super) fn take(context: &mut Context, from: Option<usize>, label: Label) -> Option<(Edge, usize)> {
    let Context { system, scratch, state, batch, spent, .. } = context;
    let buffer = batch.spare();
    let mut taken = None;
    // A short state is mostly processes, which are looked at one by one. The rest of a long one is only copied.
    *spent += 1 + from.map_or(0, |len| len.min(1024) / 64 + len / 1024) as u64;
    system.edges(from.map(|len| &state[..len]), &mut Cursor::wanting(label.choice), scratch, &mut |edge, target| {
        *spent += fuel(edge, None);
        let is_final = edge.fault.is_some_and(|fault| fault.violation == Violation::Claim);
        let is_exact = edge.choice == label.choice && edge.claim == label.claim;
        let will_do = edge.choice == label.choice && label.choice != Label::CLAIM_ALONE && taken.is_none();
        if (is_final || is_exact || will_do) && (target.is_some() || edge.fault.is_some()) {
            let target = target.unwrap_or_default();
            buffer[..target.len()].copy_from_slice(target);
            taken = Some((*edge, target.len()));
        }
        if is_final || is_exact { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    taken.inspect(|&(_, len)| state[..len].copy_from_slice(&buffer[..len]))
}

/// Takes the first edge of the label's actor.
fn improvise(context: &mut Context, from: Option<usize>, label: Label) -> Option<(Edge, usize)> {
    let Context { system, scratch, state, spent, .. } = context;
    let mut choice = None;
    survey(*system, from.map(|len| &state[..len]), scratch, spent, |edge| {
        choice = choice.or(Some(edge.choice).filter(|_| u32::from(edge.actor) == label.actor));
    });
    take(context, from, Label { choice: choice?, ..label })
}

#[derive(Debug, Default)]
pub(super) struct Walk {
    omission: Omission,
    /// A lasso or a path with this many steps or more is given up.
    below: u64,
    position: usize,
    labels: Stack<Label>,
    steps: u64,
    state: Saved,
    /// The state in which the cycle began.
    anchor: Saved,
    cycle_start: Option<usize>,
    marks: Marks,
    is_second_lap: bool,
}

impl Walk {
    /// The edges that one step takes at most.
    const STRIDE: usize = 32;

    pub fn new(omission: Omission, below: u64) -> Self {
        Self { omission, below, ..Self::default() }
    }

    /// Releases its memory when it is done, but not when it fails with [`Full`].
    pub fn step(&mut self, path: &Path, context: &mut Context) -> Result<Walked, Full> {
        let walked = self.stride(path, context)?;
        if !matches!(walked, Walked::NotYet) {
            self.release(&mut context.workspace);
        }
        Ok(walked)
    }

    fn stride(&mut self, path: &Path, context: &mut Context) -> Result<Walked, Full> {
        let mut len = self.state.restore(context);
        for _ in 0..Self::STRIDE {
            if self.position == path.labels.len() {
                match path.cycle_start {
                    // With edges left out, the run may need a lap to settle into its cycle.
                    Some(start) if !self.is_second_lap => (self.position, self.is_second_lap) = (start, true),
                    Some(_) => return Ok(Walked::Nothing),
                    None => return Ok(self.judge_end(context, len)),
                }
            }
            if path.cycle_start == Some(self.position) {
                self.anchor.set(&mut context.workspace, &context.state[..len])?;
                (self.cycle_start, self.marks) = (Some(self.labels.len()), Marks::default());
            }
            let (position, label) = (self.position, path.labels.get(&context.workspace, self.position));
            self.position += 1;
            let Omission { actors, positions, improvises } = &self.omission;
            if position > 0 && label.moves_system() && actors.contains(&label.actor) && positions.contains(&position) {
                continue;
            }
            let (from, improvises) = ((position > 0).then_some(len), *improvises && !actors.contains(&label.actor));
            let taken = take(context, from, label).or_else(|| improvises.then(|| improvise(context, from, label))?);
            let Some((edge, target_len)) = taken else {
                if position == 0 {
                    return Ok(Walked::Nothing);
                }
                continue;
            };
            len = target_len;
            if let Some(walked) = self.record(context, &edge, len)? {
                return Ok(walked);
            }
        }
        context.spent += 1;
        self.state.set(&mut context.workspace, &context.state[..len])?;
        Ok(Walked::NotYet)
    }

    /// Adds an edge that was just taken, and says whether that settles the walk.
    #[inline(never)]
    fn record(&mut self, context: &mut Context, edge: &Edge, len: usize) -> Result<Option<Walked>, Full> {
        let Context { system, workspace, scratch, state, .. } = context;
        self.labels.push(workspace, edge.label())?;
        self.steps += if self.labels.len() == 1 { 0 } else { u64::from(edge.cost) };
        if self.steps >= self.below {
            return Ok(Some(Walked::Nothing));
        }
        if let Some(fault) = edge.fault {
            return Ok(Some(self.violation(fault.violation, None)));
        }
        if self.cycle_start.is_none() {
            return Ok(None);
        }
        let (state, fairness) = (&state[..len], system.fairness());
        self.marks.merge(&Marks::of_state(*system, state, scratch));
        self.marks.take(edge.conditions(), fairness);
        let is_closed = self.anchor.is(workspace, state);
        let is_lasso = is_closed && self.marks.is_fair_and_accepting(fairness);
        Ok(is_lasso.then(|| self.violation(Violation::Cycle, self.cycle_start)))
    }

    fn judge_end(&mut self, context: &mut Context, len: usize) -> Walked {
        let Context { system, scratch, state, .. } = context;
        let is_deadlock = has_ended(*system, &state[..len], scratch) && !system.is_valid_end(&state[..len], scratch);
        if is_deadlock { self.violation(Violation::Deadlock, None) } else { Walked::Nothing }
    }

    fn violation(&mut self, violation: Violation, cycle_start: Option<usize>) -> Walked {
        Walked::Violation(Path { labels: core::mem::take(&mut self.labels), cycle_start, violation, steps: self.steps })
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.labels.release(workspace);
        self.state.release(workspace);
        self.anchor.release(workspace);
    }
}
