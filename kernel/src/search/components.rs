//! Search for a fair accepting cycle by strongly connected components, after Couvreur.
//!
//! Each root on the stack carries the marks of its partial component, and a component is reported as soon as they
//! suffice. A finished component that fails only strong conditions loses the states that enable them, and the rest
//! are searched again.

use super::batch::Takes;
use super::context::{Context, Expanded, Expansion, Tally};
use super::path::{Hit, PARENT, Retrace, Status, Waypoint};
use super::store::{StateId, Store};
use super::tour::{RANK, Tour, Toured, WORDS};
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Acceptance, Actors, Conditions, Cut, Fairness, Marks};

/// The [`RANK`] of a state that is not entered. A live state's is its height on the live stack, from 1.
const UNSEEN: u32 = 0;
/// The [`RANK`] of a state that lies on no fair accepting cycle.
const DEAD: u32 = u32::MAX;

/// The first state of a partial component.
#[derive(Clone, Copy)]
struct Root {
    rank: u32,
    /// The edge into it, which joins the component when it merges with the one below.
    entry: Takes,
    marks: Marks,
}

/// A stack of roots, each of only as many words as the system's conditions need.
#[derive(Debug)]
struct Roots {
    words: Stack<u64>,
    fairness: Fairness,
}

impl Roots {
    const ACCEPTING: u64 = 1 << 31;

    fn claimed_words(&self) -> usize {
        if self.fairness.strong == 0 { 0 } else { self.fairness.words() }
    }

    fn push(&mut self, workspace: &mut Workspace, root: &Root) -> Result<(), Full> {
        let head = u64::from(root.entry.0) << 32 | u64::from(root.marks.accepting) << 31 | u64::from(root.rank);
        let (met, claimed) =
            (&root.marks.met.0[..self.fairness.words()], &root.marks.claimed.0[..self.claimed_words()]);
        met.iter().chain(claimed).chain([&head]).try_for_each(|&word| self.words.push(workspace, word))
    }

    fn top_rank(&self, workspace: &Workspace) -> u32 {
        self.words.last(workspace).map_or(0, |head| (head & (Self::ACCEPTING - 1)) as u32)
    }

    fn pop(&mut self, workspace: &mut Workspace) -> Root {
        let rank = self.top_rank(workspace);
        let head = self.words.pop(workspace).unwrap_or_default();
        let mut marks = Marks { accepting: head & Self::ACCEPTING != 0, ..Marks::default() };
        let (met, claimed) = (&mut marks.met.0[..self.fairness.words()], &mut marks.claimed.0[..self.claimed_words()]);
        for word in met.iter_mut().chain(claimed).rev() {
            *word = self.words.pop(workspace).unwrap_or_default();
        }
        Root { rank, entry: Takes((head >> 32) as u32), marks }
    }
}

#[derive(Debug)]
enum Phase {
    Exploring,
    Expanding(Expansion),
    /// Taking a finished component off the live stack. Its states that enable none of `neglected` get another try.
    Retiring {
        rank: u32,
        neglected: Option<Conditions>,
    },
    Touring(Tour),
}

#[derive(Debug)]
pub(super) struct Components {
    pub store: Store,
    pub tally: Tally,
    /// The search's path. The first note says where the frame's waiting edges start.
    frames: Stack<Waypoint>,
    /// Edges to follow. The first note is the steps that reach the target.
    waiting: Stack<Waypoint>,
    roots: Roots,
    live: Stack<StateId>,
    /// States of pruned components, to search again.
    retries: Stack<StateId>,
    phase: Phase,
    steps: u32,
    depth: Option<u32>,
}

impl Components {
    pub fn new(fairness: Fairness, depth: Option<u32>) -> Self {
        Self {
            store: Store::new(WORDS),
            tally: Tally::default(),
            frames: Stack::default(),
            waiting: Stack::default(),
            roots: Roots { words: Stack::default(), fairness },
            live: Stack::default(),
            retries: Stack::default(),
            phase: Phase::Expanding(Expansion::of(StateId::ROOT)),
            steps: 0,
            depth,
        }
    }

    #[inline(never)]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        context.spent += 1;
        match &mut self.phase {
            Phase::Exploring => self.explore(context),
            Phase::Expanding(_) if context.grows(&mut self.store) => Ok(Status::Running),
            Phase::Expanding(expansion) => {
                // A tour of the component may queue every live state.
                context.keep_free(self.live.len() * (size_of::<Waypoint>() - size_of::<StateId>()), 0)?;
                let (state, expanded) =
                    (expansion.state, context.expand_alone(&mut self.store, expansion, &mut self.tally));
                if expanded == Expanded::Deadlock {
                    return self.found(&mut context.workspace, Hit::deadlock(state, 0));
                }
                self.examine_batch(context, expanded)
            }
            &mut Phase::Retiring { rank, neglected } => self.retire(context, rank, neglected),
            Phase::Touring(tour) => match tour.step(&mut self.store, context)? {
                Toured::NotYet => Ok(Status::Running),
                Toured::Closed => {
                    let retrace = tour.lasso(&mut self.store, &mut context.workspace)?;
                    Ok(Status::Found { retrace, shortest: false })
                }
                // The marks promised a cycle, so the system has changed its answers.
                Toured::Failed => Ok(Status::Inconsistent),
            },
        }
    }

    #[inline(never)]
    fn explore(&mut self, context: &mut Context) -> Result<Status, Full> {
        let workspace = &mut context.workspace;
        let top = self.frames.last(workspace);
        let has_edge = self.waiting.len() > top.map_or(0, |frame| frame.notes[0] as usize);
        if let Some(top) = top.filter(|_| !has_edge) {
            self.frames.pop(workspace);
            let rank = self.store.word(workspace, top.state, RANK);
            if self.roots.top_rank(workspace) == rank {
                let (marks, fairness) = (self.roots.pop(workspace).marks, self.roots.fairness);
                let neglected = marks.is_weakly_fair_and_accepting(fairness).then(|| marks.neglected(fairness));
                // With nothing neglected it is a single state without a loop, or it would have been reported.
                self.phase = Phase::Retiring { rank, neglected: neglected.filter(|set| !set.is_empty()) };
            }
            return Ok(Status::Running);
        }
        let Some(edge) = self.waiting.pop(workspace).or_else(|| self.retries.pop(workspace).map(Waypoint::at)) else {
            return Ok(Status::Exhausted);
        };
        match self.store.word(workspace, edge.state, RANK) {
            UNSEEN => self.enter(context, edge)?,
            DEAD => {}
            rank => self.close_cycle(context, rank, edge.takes)?,
        }
        Ok(Status::Running)
    }

    fn marks(&self, context: &mut Context, state: StateId) -> Marks {
        let Context { system, workspace, scratch, state: buffer, .. } = context;
        match self.store.load(workspace, state, buffer) {
            Some(state) if system.acceptance(state) != Acceptance::Never => Marks::of_state(*system, state, scratch),
            _ => Marks::default(),
        }
    }

    fn enter(&mut self, context: &mut Context, edge: Waypoint) -> Result<(), Full> {
        let marks = self.marks(context, edge.state);
        let workspace = &mut context.workspace;
        self.live.push(workspace, edge.state)?;
        let rank = self.live.len() as u32;
        if u64::from(rank) >= Roots::ACCEPTING {
            return Err(Full);
        }
        self.store.set_word(workspace, edge.state, RANK, rank);
        self.roots.push(workspace, &Root { rank, entry: edge.takes, marks })?;
        self.frames.push(workspace, Waypoint { notes: [self.waiting.len() as u32, 0], ..edge })?;
        (self.phase, self.steps) = (Phase::Expanding(Expansion::of(edge.state)), edge.notes[0]);
        Ok(())
    }

    /// Follows an edge to the live state with this rank, merging the components on the cycle that it closes.
    fn close_cycle(&mut self, context: &mut Context, rank: u32, takes: Takes) -> Result<(), Full> {
        let (workspace, fairness) = (&mut context.workspace, self.roots.fairness);
        let mut root = self.roots.pop(workspace);
        root.marks.take(takes.conditions(), fairness);
        while root.rank > rank {
            let merged = core::mem::replace(&mut root, self.roots.pop(workspace));
            root.marks.merge(&merged.marks);
            root.marks.take(merged.entry.conditions(), fairness);
        }
        if !root.marks.is_fair_and_accepting(fairness) {
            return self.roots.push(workspace, &root);
        }
        let entry = self.live.get(workspace, root.rank as usize - 1);
        self.release_stacks(workspace);
        let mut tour = Tour::new(Actors::default());
        let started = tour.start(&self.store, context, entry, u64::MAX);
        self.phase = Phase::Touring(tour);
        started
    }

    fn examine_batch(&mut self, context: &mut Context, expanded: Expanded) -> Result<Status, Full> {
        for index in 0..context.batch.len() {
            let Context { system, workspace, batch, .. } = context;
            let (entry, target) = batch.get(index);
            let (steps, takes) = (self.steps.saturating_add(entry.cost), entry.takes);
            if self.depth.is_some_and(|depth| steps > depth) {
                self.tally.cut(Cut::Depth);
                continue;
            }
            if let Some(hit) = Hit::on(entry, 0) {
                return self.found(workspace, hit);
            }
            let Some(bytes) = target else { continue };
            let (state, new) = self.store.insert_guessed(workspace, entry.guessed())?;
            if new {
                self.tally.count_state(*system, bytes);
                self.store.set_word(workspace, state, PARENT, entry.parent.0);
            }
            match self.store.word(workspace, state, RANK) {
                UNSEEN => self.waiting.push(workspace, Waypoint { state, takes, notes: [steps, 0] })?,
                DEAD => {}
                rank => self.close_cycle(context, rank, takes)?,
            }
            if matches!(self.phase, Phase::Touring(_)) {
                return Ok(Status::Running);
            }
        }
        if expanded == Expanded::Fully {
            self.phase = Phase::Exploring;
            let start = self.frames.last(&context.workspace).map_or(0, |frame| frame.notes[0] as usize);
            self.waiting.reverse_from(&mut context.workspace, start);
        }
        Ok(Status::Running)
    }

    #[inline(never)]
    fn retire(&mut self, context: &mut Context, rank: u32, neglected: Option<Conditions>) -> Result<Status, Full> {
        if let Some(state) = self.live.pop(&mut context.workspace) {
            let retry = neglected.is_some_and(|set| self.marks(context, state).claimed.intersection(set).is_empty());
            self.store.set_word(&mut context.workspace, state, RANK, if retry { UNSEEN } else { DEAD });
            if retry {
                self.retries.push(&mut context.workspace, state)?;
            }
        }
        if self.live.len() < rank as usize {
            self.phase = Phase::Exploring;
        }
        Ok(Status::Running)
    }

    fn found(&mut self, workspace: &mut Workspace, hit: Hit) -> Result<Status, Full> {
        self.release_stacks(workspace);
        Ok(Status::Found { retrace: Retrace::from_hit(&mut self.store, workspace, hit)?, shortest: false })
    }

    fn release_stacks(&mut self, workspace: &mut Workspace) {
        self.frames.release(workspace);
        self.waiting.release(workspace);
        self.roots.words.release(workspace);
        self.live.release(workspace);
        self.retries.release(workspace);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.release_stacks(workspace);
        self.store.release(workspace);
        if let Phase::Touring(tour) = &mut self.phase {
            tour.release(workspace);
        }
    }
}
