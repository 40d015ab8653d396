//! Depth-first search, nested where the system has accepting states.
//!
//! The four colours are those of Schwoon and Esparza's nested search. As in HSF-SPIN, a nested search starts and runs
//! only in components that have both accepting and other cycles: where every cycle accepts, an edge back to the stack
//! is enough. A system with no accepting state gets a plain search for faults and deadlocks.
//!
//! All successors of a state are looked up together, and those still to be entered wait on a second stack.

use super::batch::{Entry, Takes};
use super::context::{Context, Expanded, Expansion, Tally};
use super::path::{Ending, Hit, Retrace, Status, Waypoint};
use super::store::{StateId, Store};
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Acceptance, Cut};

/// The word of a record that holds its colour, or for a state on the outer stack [`ON_STACK`] plus its height.
const COLOUR: usize = 0;
/// Under a depth bound, the word that holds the steps by which the state was entered.
const STEPS: usize = 1;

const UNSEEN: u32 = 0;
/// Finished by the outer search, and of no interest to a nested one.
const CLOSED: u32 = 1;
/// Finished by the outer search, and open to a nested one.
const FINISHED: u32 = 2;
const ON_STACK: u32 = 3;

/// The notes of a frame: where its waiting successors start, and flags over the height of the highest accepting
/// state at or below it, counted from 1.
const WAITING: usize = 0;
const ACCEPTING: usize = 1;
const NESTABLE: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Dfs {
    pub store: Store,
    pub tally: Tally,
    frames: Stack<Waypoint>,
    /// Successors to enter, each with the steps that reach it.
    waiting: Stack<[u32; 2]>,
    paused: Option<Expansion>,
    /// The steps to the state being expanded.
    steps: u32,
    depth: Option<u32>,
    /// During a nested search, the index of the frame that it started from.
    seed: Option<usize>,
}

impl Dfs {
    pub fn new(depth: Option<u32>) -> Self {
        Self {
            store: Store::new(1 + usize::from(depth.is_some())),
            tally: Tally::default(),
            frames: Stack::default(),
            waiting: Stack::default(),
            paused: Some(Expansion::of(StateId::ROOT)),
            steps: 0,
            depth,
            seed: None,
        }
    }

    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        if context.grows(&mut self.store) {
            return Ok(Status::Running);
        }
        if self.paused.is_none() {
            context.spent += 1;
            let top = self.frames.last(&context.workspace);
            if self.waiting.len() > top.map_or(0, |frame| frame.notes[WAITING] as usize) {
                self.enter_next(&mut context.workspace, top)?;
            } else if let Some(top) = top {
                self.leave(&mut context.workspace, top);
            } else {
                return Ok(Status::Exhausted);
            }
        }
        let Some(expansion) = &mut self.paused else { return Ok(Status::Running) };
        let (state, is_start) = (expansion.state, expansion.is_at_start());
        let expanded = context.expand_alone(&mut self.store, expansion, &mut self.tally);
        let len = expansion.len as usize;
        if expanded == Expanded::Deadlock {
            return self.found(&mut context.workspace, Ending::Deadlock);
        }
        if is_start && state != StateId::ROOT && self.seed.is_none() {
            self.note_acceptance(context, len);
        }
        self.examine_batch(context, expanded)
    }

    /// Whether the search should go into a state with this colour, reached in this many steps.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn is_open(&self, workspace: &Workspace, state: StateId, colour: u32, steps: u32) -> bool {
        match colour {
            _ if self.seed.is_some() => colour == FINISHED,
            UNSEEN => true,
            // What the bound cut off may be within reach by a shorter way.
            CLOSED | FINISHED if self.depth.is_some() && self.tally.cut.is_some() => {
                steps < self.store.word(workspace, state, STEPS)
            }
            _ => false,
        }
    }

    fn enter_next(&mut self, workspace: &mut Workspace, top: Option<Waypoint>) -> Result<(), Full> {
        let Some([state, steps]) = self.waiting.pop(workspace) else { return Ok(()) };
        let state = StateId(state);
        if !self.is_open(workspace, state, self.store.word(workspace, state, COLOUR), steps) {
            return Ok(());
        }
        if self.frames.len() >= (NESTABLE - ON_STACK) as usize {
            return Err(Full);
        }
        let colour = if self.seed.is_some() { CLOSED } else { ON_STACK + self.frames.len() as u32 };
        self.store.set_word(workspace, state, COLOUR, colour);
        if self.depth.is_some() && self.seed.is_none() {
            self.store.set_word(workspace, state, STEPS, steps);
        }
        let accepting = top.map_or(0, |frame| frame.notes[ACCEPTING] & !NESTABLE);
        let notes = [self.waiting.len() as u32, accepting];
        self.frames.push(workspace, Waypoint { state, takes: Takes::NONE, notes })?;
        (self.paused, self.steps) = (Some(Expansion::of(state)), steps);
        Ok(())
    }

    /// Records in the top frame what the system says of its state, which was just expanded.
    fn note_acceptance(&mut self, context: &mut Context, len: usize) {
        let acceptance = context.system.acceptance(&context.state[..len]);
        if acceptance == Acceptance::Never {
            return;
        }
        let top = self.frames.len() - 1;
        let mut frame = self.frames.get(&context.workspace, top);
        if acceptance.is_accepting() {
            frame.notes[ACCEPTING] = top as u32 + 1;
        }
        if matches!(acceptance, Acceptance::Sometimes { .. }) {
            frame.notes[ACCEPTING] |= NESTABLE;
        }
        self.frames.set(&mut context.workspace, top, frame);
    }

    fn leave(&mut self, workspace: &mut Workspace, top: Waypoint) {
        let index = self.frames.len() - 1;
        match self.seed {
            None if top.notes[ACCEPTING] == NESTABLE | (index as u32 + 1) => {
                (self.seed, self.paused) = (Some(index), Some(Expansion::of(top.state)));
                return;
            }
            None => {
                let colour = if top.notes[ACCEPTING] & NESTABLE == 0 { CLOSED } else { FINISHED };
                self.store.set_word(workspace, top.state, COLOUR, colour);
            }
            Some(seed) if seed == index => {
                self.store.set_word(workspace, top.state, COLOUR, CLOSED);
                self.seed = None;
            }
            Some(_) => {}
        }
        self.frames.pop(workspace);
    }

    fn examine_batch(&mut self, context: &mut Context, expanded: Expanded) -> Result<Status, Full> {
        let Context { system, workspace, batch, .. } = context;
        let top = self.frames.last(workspace);
        let highest_accepting = top.map_or(0, |frame| frame.notes[ACCEPTING] & !NESTABLE);
        for index in 0..batch.len() {
            let (entry, target) = batch.get(index);
            let steps = self.steps.saturating_add(entry.cost);
            if self.exceeds_depth(steps, entry, workspace) {
                continue;
            }
            if let Some(hit) = Hit::on(entry, 0) {
                return self.found(workspace, hit.ending);
            }
            let Some(bytes) = target else { continue };
            let (state, new) = self.store.insert_guessed(workspace, entry.guessed())?;
            if new {
                self.tally.count_state(*system, bytes);
            }
            let colour = self.store.word(workspace, state, COLOUR);
            if colour >= ON_STACK && highest_accepting > colour - ON_STACK {
                self.waiting.release(workspace);
                self.store.release_index(workspace);
                self.frames.push(workspace, Waypoint::at(state))?;
                return self.found(workspace, Ending::Cycle((colour - ON_STACK) as usize));
            }
            if self.is_open(workspace, state, colour, steps) {
                self.waiting.push(workspace, [state.0, steps])?;
            }
        }
        if expanded == Expanded::Fully {
            self.paused = None;
            self.waiting.reverse_from(workspace, top.map_or(0, |frame| frame.notes[WAITING] as usize));
        }
        Ok(Status::Running)
    }

    /// Whether the bound forbids the edge, which cuts the search.
    #[inline(always)]
    fn exceeds_depth(&mut self, steps: u32, entry: &Entry, workspace: &Workspace) -> bool {
        if self.seed.is_some() && self.depth.is_some() {
            // A nested search stays among stored states, however long its path.
            return self.store.find(workspace, entry.key).is_none() || entry.fault().is_some();
        }
        let exceeds = self.depth.is_some_and(|depth| steps > depth);
        if exceeds {
            self.tally.cut(Cut::Depth);
        }
        exceeds
    }

    fn found(&mut self, workspace: &mut Workspace, ending: Ending) -> Result<Status, Full> {
        self.waiting.release(workspace);
        let retrace = Retrace::new(&mut self.store, workspace, core::mem::take(&mut self.frames), ending)?;
        Ok(Status::Found { retrace, shortest: false })
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.frames.release(workspace);
        self.waiting.release(workspace);
    }
}
