//! A system run in step with a claim, which accepts the runs that violate a property.
//!
//! In each state that is not transient the claim moves first, on that state, and then the system. A product state is
//! the system's state followed by the claim's.

use core::ops::ControlFlow;

use super::{
    Acceptance, Aim, Conditions, Cursor, Cut, Edge, Enumeration, Fairness, Fault, Label, TransitionSystem, Violation,
    Visitor, has_ended,
};

const CLAIM_LEN: usize = size_of::<u32>();

/// An automaton that reads a system's states.
pub(crate) trait Claim {
    fn initial(&self) -> u32;

    fn acceptance(&self, at: u32) -> Acceptance;

    /// The first move out of `at` that `state` allows and whose number is at least `from`, with that number.
    /// `from` is 0, or for this state the number of a move that is defined, or one more than that of any move.
    /// The move may write to variables of its own in `state`.
    fn next_move(
        &self,
        system: &dyn TransitionSystem,
        at: u32,
        from: u32,
        state: &mut [u8],
        scratch: &mut [u8],
    ) -> Option<(u32, ClaimMove)>;

    /// A guess at the steps until it accepts.
    fn distance(&self, system: &dyn TransitionSystem, at: u32, state: &[u8], scratch: &mut [u8]) -> u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClaimMove {
    /// To this state, and then the system moves.
    InStep(u32),
    /// To this state, and then the claim moves again.
    Alone(u32),
    /// The run so far violates the property.
    Violation,
    /// A guard cannot be evaluated.
    Undefined,
}

/// What becomes of a run whose last state has no edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Endings {
    /// It repeats that state for ever.
    Stutter,
    /// It is not infinite, so it is no cycle.
    Stop,
}

#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    pub system: &'a dyn TransitionSystem,
    pub claim: &'a dyn Claim,
    pub endings: Endings,
}

fn split(state: &[u8]) -> (&[u8], u32) {
    state.split_last_chunk().map_or((state, 0), |(system, claim)| (system, u32::from_le_bytes(*claim)))
}

fn join<'b>(buffer: &'b mut [u8], state: &[u8], claim: u32) -> &'b [u8] {
    let joined = &mut buffer[..state.len() + CLAIM_LEN];
    joined[..state.len()].copy_from_slice(state);
    joined[state.len()..].copy_from_slice(&claim.to_le_bytes());
    joined
}

fn unmoved(choice: u64, claim: u32) -> Edge {
    Edge { cost: 0, claim, ..Edge::new(choice, u32::MAX) }
}

fn violation() -> Edge {
    Edge { fault: Some(Fault::new(Violation::Claim, u32::MAX)), ..unmoved(Label::CLAIM_ALONE, u32::MAX) }
}

impl Product<'_> {
    /// The system's edges, with the claim moving to `claim` on each. `None` when the visitor paused.
    fn system_edges(
        &self,
        state: Option<&[u8]>,
        claim: u32,
        cursor: &mut Cursor,
        (scratch, buffer): (&mut [u8], &mut [u8]),
        visit: &mut Visitor,
    ) -> Option<Enumeration> {
        let (mut moved, mut cut) = (cursor.moved, cursor.cut);
        let end = self.system.edges(state, cursor, scratch, &mut |edge, target| {
            moved = true;
            // Faults are the business of safety. The property goes on past those that leave a state.
            let Some(target) = target else {
                if edge.fault.is_some_and(|fault| fault.action == Fault::OF_SEARCH) {
                    return visit(&Edge { claim, ..*edge }, None);
                }
                cut = Some(Cut::Fault);
                return ControlFlow::Continue(());
            };
            visit(&Edge { claim, fault: None, ..*edge }, Some(join(buffer, target, claim)))
        });
        (cursor.moved, cursor.cut) = (moved, cut);
        match end {
            Enumeration::Paused => return None,
            Enumeration::Truncated(cut) => cursor.cut = Some(cut),
            Enumeration::Complete => {}
        }
        Some(end)
    }

    /// The edges out of a state that the claim sees. `None` when the visitor paused.
    fn observed_edges(&self, state: &[u8], cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Option<()> {
        let (state, at) = split(state);
        let (scratch, buffers) = scratch.split_at_mut(self.system.scratch_len());
        let (buffer, seen) = buffers.split_at_mut(self.max_state_len());
        let seen = &mut seen[..state.len()];
        loop {
            seen.copy_from_slice(state);
            let Some((number, claim_move)) = self.claim.next_move(self.system, at, cursor.claim_move, seen, scratch)
            else {
                return Some(());
            };
            cursor.claim_move = number;
            let flow = match claim_move {
                ClaimMove::InStep(claim) => {
                    let end = self.system_edges(Some(seen), claim, cursor, (scratch, buffer), visit)?;
                    let stutters = self.endings == Endings::Stutter
                        && end == Enumeration::Complete
                        && !cursor.moved
                        && (!cursor.is_selective() || has_ended(self.system, seen, scratch));
                    match stutters {
                        true => visit(&unmoved(Label::STUTTER, claim), Some(join(buffer, seen, claim))),
                        false => ControlFlow::Continue(()),
                    }
                }
                ClaimMove::Alone(claim) => visit(&unmoved(Label::CLAIM_ALONE, claim), Some(join(buffer, seen, claim))),
                ClaimMove::Violation => visit(&violation(), None),
                ClaimMove::Undefined => {
                    cursor.cut = Some(Cut::Proposition);
                    ControlFlow::Continue(())
                }
            };
            (cursor.claim_move, cursor.position) = (number + 1, 0);
            flow.continue_value()?;
        }
    }
}

impl TransitionSystem for Product<'_> {
    fn max_state_len(&self) -> usize {
        self.system.max_state_len() + CLAIM_LEN
    }

    fn scratch_len(&self) -> usize {
        self.system.scratch_len() + 2 * self.max_state_len()
    }

    fn merge_scratch(&self, scratch: &mut [u8], other: &[u8]) {
        let len = self.system.scratch_len();
        self.system.merge_scratch(&mut scratch[..len], &other[..len]);
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let finished = match state {
            Some(state) if !self.is_transient(state) => self.observed_edges(state, cursor, scratch, visit).is_some(),
            _ => {
                let claim = state.map_or(self.claim.initial(), |state| split(state).1);
                let buffers = scratch.split_at_mut(self.system.scratch_len());
                self.system_edges(state.map(|state| split(state).0), claim, cursor, buffers, visit).is_some()
            }
        };
        if finished { cursor.cut.map_or(Enumeration::Complete, Enumeration::Truncated) } else { Enumeration::Paused }
    }

    fn choices(&self, state: Option<&[u8]>, scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) -> Enumeration {
        let (scratch, buffer) = scratch.split_at_mut(self.system.scratch_len());
        let (state, at) = match state.map(split) {
            Some((state, at)) if !self.system.is_transient(state) => (state, at),
            unobserved => {
                let (state, claim) = (unobserved.map(|it| it.0), unobserved.map_or(self.claim.initial(), |it| it.1));
                return self.system.choices(state, scratch, &mut |edge| visit(&Edge { claim, fault: None, ..*edge }));
            }
        };
        let (seen, mut from, mut end) = (&mut buffer[..state.len()], 0, Enumeration::Complete);
        loop {
            seen.copy_from_slice(state);
            let Some((number, claim_move)) = self.claim.next_move(self.system, at, from, seen, scratch) else {
                return end;
            };
            from = number + 1;
            match claim_move {
                ClaimMove::InStep(claim) => {
                    let mut moved = false;
                    match self.system.choices(Some(seen), scratch, &mut |edge| {
                        moved = true;
                        visit(&Edge { claim, fault: None, ..*edge });
                    }) {
                        Enumeration::Complete if moved || self.endings == Endings::Stop => {}
                        Enumeration::Complete => visit(&unmoved(Label::STUTTER, claim)),
                        truncated => end = truncated,
                    }
                }
                ClaimMove::Alone(claim) => visit(&unmoved(Label::CLAIM_ALONE, claim)),
                ClaimMove::Violation => visit(&violation()),
                ClaimMove::Undefined => end = Enumeration::Truncated(Cut::Proposition),
            }
        }
    }

    fn distance(&self, state: &[u8], aim: Aim, scratch: &mut [u8]) -> u32 {
        let ((state, at), scratch) = (split(state), &mut scratch[..self.system.scratch_len()]);
        if aim == Aim::Fault { self.claim.distance(self.system, at, state, scratch) } else { 0 }
    }

    /// A claim that cannot move only says that this run is of no interest.
    fn is_valid_end(&self, _state: &[u8], _scratch: &mut [u8]) -> bool {
        true
    }

    fn is_transient(&self, state: &[u8]) -> bool {
        self.system.is_transient(split(state).0)
    }

    fn can_diverge(&self) -> bool {
        self.system.can_diverge()
    }

    fn acceptance(&self, state: &[u8]) -> Acceptance {
        let (state, claim) = split(state);
        let acceptance = self.claim.acceptance(claim);
        let accepting = acceptance.is_accepting() && !self.system.is_transient(state);
        match acceptance {
            Acceptance::Never => Acceptance::Never,
            // A cycle of transient states does not accept, though the claim rests in an accepting state.
            Acceptance::Always { .. } if !self.system.can_diverge() => Acceptance::Always { accepting },
            _ => Acceptance::Sometimes { accepting },
        }
    }

    fn fairness(&self) -> Fairness {
        self.system.fairness()
    }

    fn enabled_conditions(&self, state: &[u8], scratch: &mut [u8], enabled: &mut Conditions) {
        self.system.enabled_conditions(split(state).0, &mut scratch[..self.system.scratch_len()], enabled);
    }
}
