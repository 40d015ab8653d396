//! Which transitions are enabled. Nothing here changes the state.

use super::event::Error;
use super::execute::{Exit, Process};
use super::runner::Runner;
use crate::model::program::{Kind, Location, NONE, Transition};

/// A process and one of [`Program::transitions`](crate::model::program::Program::transitions).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move {
    pub pid: u8,
    pub transition: u32,
}

impl Move {
    pub const TRANSITION_BITS: u32 = 22;
    const BITS: u32 = Self::TRANSITION_BITS + 8;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn pack(self) -> u64 {
        u64::from(self.pid) << Self::TRANSITION_BITS | u64::from(self.transition)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn unpack(bits: u64) -> Self {
        Self {
            pid: (bits >> Self::TRANSITION_BITS) as u8,
            transition: bits as u32 & ((1 << Self::TRANSITION_BITS) - 1),
        }
    }
}

/// A move, with the receiver's in a rendezvous: the choice of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice(pub u64);

impl Choice {
    const HAS_PARTNER: u64 = 1 << (2 * Move::BITS);
    /// Deciding whether it is enabled ran into the fault in [`Runner::blame`]. Edges do not carry this bit.
    const FAULTY: u64 = Self::HAS_PARTNER << 1;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(mover: Move, partner: Option<Move>) -> Self {
        Self(mover.pack() | partner.map_or(0, |partner| Self::HAS_PARTNER | partner.pack() << Move::BITS))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn mover(self) -> Move {
        Move::unpack(self.0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn partner(self) -> Option<Move> {
        (self.0 & Self::HAS_PARTNER != 0).then(|| Move::unpack(self.0 >> Move::BITS))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn is_faulty(self) -> bool {
        self.0 & Self::FAULTY != 0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn bits(self) -> u64 {
        self.0 & !Self::FAULTY
    }

    /// Whether it is plain that no other choice follows it there.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn is_last_of(self, location: &Location) -> bool {
        self.0 & Self::HAS_PARTNER == 0 && self.mover().transition + 1 == location.transitions.end
    }

    fn faulty(self) -> Self {
        Self(self.0 | Self::FAULTY)
    }
}

impl Runner<'_, '_> {
    pub fn passes(&mut self, guard: u32, process: Process) -> Result<bool, Error> {
        match self.run(guard, process) {
            Exit::Faulted => Err(self.blame.error),
            exit => Ok(exit == Exit::Passed),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn named(&self, pid: u8) -> Process {
        Process { pid, base: self.base(pid) }
    }

    fn is_provided(&mut self, process: Process, location: &Location) -> Result<bool, Error> {
        match self.program.templates[location.template as usize].provided {
            NONE => Ok(true),
            guard => self.passes(guard, process),
        }
    }

    /// The enabled choice of a process that follows `after`, or its first. Priorities are for the caller to apply.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_choice(&mut self, pid: u8, after: Option<Choice>) -> Option<Choice> {
        let process = self.named(pid);
        self.next_choice_from(process, self.location_at(process.base), after)
    }

    /// The same, given where the process is.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_choice_from(&mut self, process: Process, location: &Location, after: Option<Choice>) -> Option<Choice> {
        let pid = process.pid;
        if self.program.header.constrained && !location.is_inside_sequence {
            match self.is_provided(process, location) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(_) => {
                    let first = Choice::new(Move { pid, transition: location.transitions.start }, None).faulty();
                    return (after.is_none() && !location.transitions.range().is_empty()).then_some(first);
                }
            }
        }
        self.next_choice_at(process, location, after)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_choice_at(&mut self, process: Process, location: &Location, after: Option<Choice>) -> Option<Choice> {
        let transitions = self.program.transitions;
        let (mut index, mut rank) = (location.transitions.start, 0);
        if let Some(after) = after {
            if after.partner().is_some_and(|partner| self.may_have_rival(partner))
                && let Some(choice) = self.next_handshake(process, after.mover(), after.partner())
            {
                return Some(choice);
            }
            index = after.mover().transition + 1;
            rank = transitions[index as usize - 1].escape;
        }
        for transition in &transitions[index as usize..location.transitions.end as usize] {
            let mover = Move { pid: process.pid, transition: index };
            index += 1;
            if rank != 0 && transition.escape != rank {
                break;
            }
            if !self.passes_quick_test(transition, process) {
                continue;
            }
            let exit = match transition.kind {
                Kind::Quick => Exit::Passed,
                Kind::Guarded => self.run(transition.guard, process),
                Kind::Else if after.is_none() => Exit::Passed,
                Kind::Exit if self.is_youngest(process) => Exit::Passed,
                Kind::Offer if self.may_be_heard(transition) => Exit::NeedsPartner,
                _ => continue,
            };
            match exit {
                Exit::Passed => return Some(Choice::new(mover, None)),
                Exit::Faulted => return Some(Choice::new(mover, None).faulty()),
                Exit::NeedsPartner => {
                    if let Some(choice) = self.next_handshake(process, mover, None) {
                        return Some(choice);
                    }
                }
                _ => {}
            }
        }
        None
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn passes_quick_test(&self, transition: &Transition, process: Process) -> bool {
        transition.passes_quick_test(self.state, process.base)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_youngest(&self, process: Process) -> bool {
        usize::from(process.pid) + 1 == self.process_count()
    }

    /// False if nobody can accept this offer.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn may_be_heard(&self, offer: &Transition) -> bool {
        offer.channel == 0 || self.listening >> (offer.channel % 64) & 1 != 0
    }

    /// False if no other receive can take the message that this one would.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn may_have_rival(&self, receiver: Move) -> bool {
        let options = receiver.transition as usize..self.location_at(self.base(receiver.pid)).transitions.end as usize;
        let Some((taken, later)) = self.program.transitions[options].split_first() else { return true };
        taken.channel == 0
            || self.crowded >> (taken.channel % 64) & 1 != 0
            || later.iter().any(|other| other.receives && (other.channel == 0 || other.channel == taken.channel))
    }

    /// The rendezvous of this send with the receiver that follows `after`.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn next_handshake(&mut self, sender: Process, mover: Move, after: Option<Move>) -> Option<Choice> {
        // The send runs for real when the choice is taken, and is observed then.
        let observer = self.observer.take();
        let choice = self.open_handshake(sender, mover, after).map(|(choice, _)| choice);
        (self.offer, self.observer) = (0, observer);
        choice
    }

    /// The same, with how the send ended. The message stays on offer.
    #[inline(always)]
    pub fn open_handshake(&mut self, sender: Process, mover: Move, after: Option<Move>) -> Option<(Choice, Exit)> {
        let was_probing = core::mem::replace(&mut self.is_probing, true);
        let exit = self.run(self.program.transitions[mover.transition as usize].effect, sender);
        let choice = match exit {
            Exit::Offered(_) => {
                // The sender has moved, so for the receiver there is no timeout.
                let timeout = self.timeout.replace(false);
                let choice = self.next_receiver(mover, after);
                self.timeout = timeout;
                choice
            }
            _ => Some(Choice::new(mover, None).faulty()),
        };
        self.is_probing = was_probing;
        choice.map(|choice| (choice, exit))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn next_receiver(&mut self, mover: Move, mut after: Option<Move>) -> Option<Choice> {
        if self.listening >> (self.offer % 64) & 1 == 0 {
            return None;
        }
        let count = self.process_count() as u8;
        let mut floor = 0;
        if self.program.header.prioritised {
            for pid in (0..count).filter(|&pid| pid != mover.pid) {
                if self.priority(pid) > floor && self.next_acceptance(mover, pid, None).is_some() {
                    floor = self.priority(pid);
                }
            }
        }
        for pid in (0..after.map_or(count, |after| after.pid + 1)).rev() {
            let after = after.take().map(|after| after.transition);
            if pid != mover.pid
                && (floor == 0 || self.priority(pid) >= floor)
                && let Some(choice) = self.next_acceptance(mover, pid, after)
            {
                return Some(choice);
            }
        }
        None
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn next_acceptance(&mut self, mover: Move, pid: u8, after: Option<u32>) -> Option<Choice> {
        let process = self.named(pid);
        let location = self.location_at(process.base);
        if location.listens >> (self.offer % 64) & 1 == 0 {
            return None;
        }
        // A fault in the clause is one of the rendezvous: the receiver may be outranked, and have no turn to report it.
        let provided =
            if self.program.header.constrained { self.is_provided(process, location).ok() } else { Some(true) };
        if provided == Some(false) {
            return None;
        }
        let transitions = self.program.transitions;
        let rank = after.map_or(0, |after| transitions[after as usize].escape);
        for index in after.map_or(location.transitions.start, |after| after + 1)..location.transitions.end {
            let transition = &transitions[index as usize];
            if rank != 0 && transition.escape != rank {
                break;
            }
            if transition.receives && (transition.channel == 0 || transition.channel == self.offer) {
                let choice = Choice::new(mover, Some(Move { pid, transition: index }));
                match if transition.guard == NONE { Exit::Passed } else { self.run(transition.guard, process) } {
                    Exit::Passed if provided.is_some() => return Some(choice),
                    Exit::Passed | Exit::Faulted => return Some(choice.faulty()),
                    _ => {}
                }
            }
        }
        None
    }

    /// The value of `enabled`, for code that has `top` words on the stack. As in Spin, `provided` does not count.
    pub fn has_enabled_option(&mut self, pid: u8, top: usize) -> Result<bool, Error> {
        // The caller may be in the middle of a receive, and trying a rendezvous overwrites the message.
        let saved = top..top + self.message.len();
        self.stack[saved.clone()].copy_from_slice(self.message);
        let (offer, process) = (core::mem::take(&mut self.offer), self.named(pid));
        let choice =
            self.nested(saved.end, |runner| runner.next_choice_at(process, runner.location_at(process.base), None));
        self.message.copy_from_slice(&self.stack[saved]);
        self.offer = offer;
        match choice? {
            Some(choice) if choice.is_faulty() => Err(self.blame.error),
            choice => Ok(choice.is_some()),
        }
    }

    /// A process that would fault counts as enabled, since that is an edge.
    #[inline(never)]
    pub fn is_enabled(&mut self, pid: u8) -> bool {
        let offer = core::mem::take(&mut self.offer);
        let choice = self.next_choice(pid, None);
        self.offer = offer;
        choice.is_some()
    }

    pub fn is_timeout(&mut self) -> bool {
        if self.timeout.is_none() {
            self.timeout = Some(false);
            self.timeout = Some(!(0..self.process_count() as u8).rev().any(|pid| self.is_enabled(pid)));
        }
        self.timeout == Some(true)
    }

    /// The least priority at which a process may move: that of the highest that can.
    pub fn priority_floor(&mut self) -> u8 {
        (0..self.process_count() as u8).fold(0, |floor, pid| match self.priority(pid) {
            priority if priority > floor && self.is_enabled(pid) => priority,
            _ => floor,
        })
    }
}
