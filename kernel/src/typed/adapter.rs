//! A [`Machine`] as a [`TransitionSystem`].
//!
//! Properties are tested when a state is expanded, so once for each state. A state that settles one has a single edge,
//! of no steps, with a fault.

use core::cell::Cell;

use super::property::Kind;
use super::{Checker, Machine, Pack, Property, Reader, Writer, choice};
use crate::system::{
    Aim, Conditions, Cursor, Cut, Edge, Enumeration, Fairness, Fault, TransitionSystem, Violation, Visitor,
};

/// Why a machine's states cannot all be searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Oversized,
    Lossy,
    /// It offered other actions when it was asked again.
    Erratic,
}

/// What a search notices in passing.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// The `sometimes` properties that some state has satisfied.
    pub seen: Cell<u64>,
    pub flaw: Cell<Option<Flaw>>,
}

/// What one search looks for. The masks are over `properties`.
pub(super) struct Adapter<'a, M: Machine> {
    pub checker: &'a Checker<'a, M>,
    pub properties: &'a [Property<'a, M>],
    /// A state that settles one of these ends the search.
    pub targets: u64,
    /// These are only noted.
    pub passing: u64,
    pub seeks_deadlock: bool,
    /// Where only reachability matters, an action that changes nothing need not be listed. Machines have many.
    pub skips_loops: bool,
    pub fairness: Fairness,
    pub notes: &'a Notes,
}

/// A place among the edges of a state, as a cursor keeps it.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Below 2^31.
    edges: u32,
    /// The sum of their choices, to notice if they are others when the listing is resumed.
    sum: u32,
    has_lost_edge: bool,
}

impl Place {
    #[inline(always)]
    fn from_position(position: u64) -> Self {
        Self { edges: position as u32 >> 1, sum: (position >> 32) as u32, has_lost_edge: position & 1 != 0 }
    }

    #[inline(always)]
    fn position(self) -> u64 {
        u64::from(self.sum) << 32 | u64::from(self.edges) << 1 | u64::from(self.has_lost_edge)
    }
}

/// One call's pass over the edges of a state.
struct Listing<'a, 'v> {
    start: Place,
    now: Place,
    wanted: Option<u64>,
    /// An edge to this state is of no interest.
    ignored: Option<&'a [u8]>,
    is_paused: bool,
    buffer: &'a mut [u8],
    limit: usize,
    visit: &'a mut Visitor<'v>,
    notes: &'a Notes,
}

impl Listing<'_, '_> {
    #[inline(always)]
    fn offer<S: Pack + PartialEq>(&mut self, edge: &Edge, target: impl FnOnce() -> S) {
        if self.is_paused {
            return;
        }
        self.now.edges += 1;
        self.now.sum = self.now.sum.wrapping_add((edge.choice >> 8) as u32);
        if self.now.edges <= self.start.edges {
            if self.now.edges == self.start.edges && self.now.sum != self.start.sum {
                self.lose(Flaw::Erratic);
            }
            return;
        }
        if self.wanted.is_some_and(|wanted| wanted != edge.choice) {
            return;
        }
        let (target, mut writer) = (target(), Writer::new(self.buffer));
        target.pack(&mut writer);
        match writer.finish(self.limit) {
            Some(bytes) if S::IS_LOSSLESS || unpack::<S>(bytes) == target => {
                self.is_paused = Some(bytes) != self.ignored && (self.visit)(edge, Some(bytes)).is_break();
            }
            Some(_) => self.lose(Flaw::Lossy),
            None => self.lose(Flaw::Oversized),
        }
    }

    #[cold]
    fn lose(&mut self, flaw: Flaw) {
        self.now.has_lost_edge = true;
        self.notes.flaw.set(self.notes.flaw.get().or(Some(flaw)));
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn finish(mut self, cursor: &mut Cursor) -> Enumeration {
        if self.now.edges < self.start.edges {
            self.lose(Flaw::Erratic);
        }
        cursor.position = self.now.position();
        match (self.is_paused, self.now.has_lost_edge) {
            (true, _) => Enumeration::Paused,
            (false, true) => Enumeration::Truncated(Cut::StateSize),
            (false, false) => Enumeration::Complete,
        }
    }
}

#[inline]
pub(super) fn unpack<S: Pack>(bytes: &[u8]) -> S {
    S::unpack(&mut Reader::new(bytes))
}

/// The numbers of the set bits.
pub(super) fn members(mut mask: u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || (mask != 0).then(|| mask.trailing_zeros()).inspect(|_| mask &= mask - 1))
}

impl<M: Machine> Adapter<'_, M> {
    /// The edge that reports the first target that the state settles.
    #[inline]
    fn judge(&self, state: &M::State) -> Option<Edge> {
        let is_settled = |&index: &u32| match self.properties[index as usize].kind {
            Kind::Always(holds) => !holds(self.checker.machine, state),
            Kind::Sometimes(holds) => holds(self.checker.machine, state),
            _ => false,
        };
        for index in members(self.passing & !self.notes.seen.get()).filter(is_settled) {
            self.notes.seen.set(self.notes.seen.get() | 1 << index);
        }
        let index = members(self.targets).find(is_settled)?;
        let fault = Some(Fault::new(Violation::Assertion, index));
        Some(Edge { cost: 0, fault, ..Edge::new(choice::of_property(index), index) })
    }

    /// The conditions that an action takes. The weak ones are numbered first.
    fn conditions(&self, action: &M::Action) -> impl Iterator<Item = u16> {
        let mut firsts = [0, self.fairness.weak];
        self.checker.fairness.iter().filter_map(move |fair| {
            let first = firsts[usize::from(fair.is_strong)];
            firsts[usize::from(fair.is_strong)] += fair.count;
            Some(first + fair.group(self.checker.machine, action)?)
        })
    }

    #[inline(always)]
    fn each_edge(&self, state: &M::State, mut visit: impl FnMut(&Edge, &M::Action)) {
        let (machine, is_fair) = (self.checker.machine, self.fairness.count() > 0);
        machine.actions(state, &mut |action| {
            let mut edge = Edge::new(choice::of_action(&action), machine.kind(&action));
            edge.actor = machine.actor(&action);
            let mut has_copy = is_fair && self.take_conditions(&mut edge, &action);
            loop {
                visit(&edge, &action);
                if !has_copy {
                    break;
                }
                edge.choice += 1;
                has_copy = self.take_conditions(&mut edge, &action);
            }
        });
    }

    /// An edge takes at most two conditions, so an action with more has copies, which a cycle can take in turn. Gives
    /// this copy its two, and says whether there are more.
    #[inline(never)]
    fn take_conditions(&self, edge: &mut Edge, action: &M::Action) -> bool {
        let mut conditions = self.conditions(action).skip(2 * choice::copy(edge.choice));
        edge.takes = [conditions.next(), conditions.next()];
        conditions.next().is_some()
    }
}

impl<M: Machine> TransitionSystem for Adapter<'_, M> {
    fn max_state_len(&self) -> usize {
        self.checker.state_limit
    }

    fn scratch_len(&self) -> usize {
        Writer::buffer_len(self.checker.state_limit)
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, buffer: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let Checker { machine, state_limit: limit, .. } = *self.checker;
        let (start, wanted, notes) = (Place::from_position(cursor.position), cursor.wanted, self.notes);
        let now = Place { has_lost_edge: start.has_lost_edge, ..Place::default() };
        let ignored = state.filter(|_| self.skips_loops && wanted.is_none());
        let mut listing = Listing { start, now, wanted, ignored, is_paused: false, buffer, limit, visit, notes };
        let Some(state) = state.map(unpack::<M::State>) else {
            for (state, number) in machine.initial_states().into_iter().zip(0..) {
                listing.offer(&Edge::new(number << 8, 0), || state);
                if listing.is_paused {
                    break;
                }
            }
            return listing.finish(cursor);
        };
        if cursor.position == u64::MAX {
            return Enumeration::Complete;
        }
        if let Some(edge) = (cursor.position == 0).then(|| self.judge(&state)).flatten() {
            cursor.position = u64::MAX;
            return if (listing.visit)(&edge, None).is_break() { Enumeration::Paused } else { Enumeration::Complete };
        }
        self.each_edge(&state, |edge, action| {
            listing.offer(edge, || {
                let mut target = state.clone();
                machine.apply(&mut target, action);
                target
            });
        });
        listing.finish(cursor)
    }

    fn choices(&self, state: Option<&[u8]>, scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) -> Enumeration {
        let Some(state) = state.map(unpack::<M::State>) else {
            return crate::system::choices_from_edges(self, None, scratch, visit);
        };
        match self.judge(&state) {
            Some(edge) => visit(&edge),
            None => self.each_edge(&state, |edge, _| visit(edge)),
        }
        Enumeration::Complete
    }

    fn distance(&self, state: &[u8], aim: Aim, _: &mut [u8]) -> u32 {
        let (machine, mut actions) = (self.checker.machine, 0);
        match (aim, self.checker.heuristic) {
            (Aim::Fault, Some(heuristic)) => return heuristic(machine, &unpack(state)),
            (Aim::Deadlock { .. }, None) if self.seeks_deadlock => {
                machine.actions(&unpack(state), &mut |_| actions += 1)
            }
            _ => {}
        }
        actions
    }

    fn is_valid_end(&self, state: &[u8], _: &mut [u8]) -> bool {
        let (machine, mut has_loop) = (self.checker.machine, false);
        !self.seeks_deadlock || {
            let state = unpack(state);
            machine.actions(&state, &mut |_| has_loop = true);
            has_loop || machine.is_final(&state)
        }
    }

    fn fairness(&self) -> Fairness {
        self.fairness
    }

    fn enabled_conditions(&self, state: &[u8], _: &mut [u8], enabled: &mut Conditions) {
        self.checker.machine.actions(&unpack(state), &mut |action| {
            self.conditions(&action).for_each(|condition| enabled.insert(condition));
        });
    }
}
