//! Holzmann's bit-state hashing: a depth-first search that remembers a state by three bits, and so can prove nothing.
//!
//! Each step lists the edges of the path's last state, and follows the one to the unseen target of least hash; the seed
//! thus picks both the hash functions and the order. As it leaves an accepting state, a nested search looks for a way
//! back that meets each fairness condition in turn. The array of bits starts small, and the search starts again in a
//! larger one long before that fills, so a small model touches little of a large budget.

mod filter;
mod trail;

use core::ops::ControlFlow;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::filter::Filter;
use self::trail::{Link, Trail};
use super::Settings;
use super::context::{Context, Tally, fuel};
use super::path::{Path, Status};
use super::walk::Saved;
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Cursor, Cut, Enumeration, Label, Marks, Violation};

const FIRST_BYTES: usize = 1 << 20;
const GROWTH: usize = 16;
const SPARSE: f32 = 1.0 / 64.0;
/// The memory for each edge of the longest path: it is held twice while it is replayed.
const EDGE_BYTES: usize = 5 * size_of::<Label>() / 2;

/// How much of the state space [`Engine::Bitstate`](crate::Engine::Bitstate) has seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "alloc", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Coverage {
    /// The states that it visited, as a share of those that it met. It cannot count what lies only behind a state that
    /// it passed over, so the further this is below 1, the more it may flatter.
    pub estimate: f32,
    /// The share of its bits that are set.
    pub fill: f32,
    /// Whether it ran to its end. If not, the estimate is no more than an upper bound.
    pub finished: bool,
}

#[derive(Debug)]
pub(super) struct Bitstate {
    pub tally: Tally,
    seed: u64,
    depth: Option<u32>,
    filter: Filter,
    /// It is as large as it can be.
    is_final: bool,
    trail: Trail,
    /// Among the initial edges, which are taken in order.
    initial: Option<Cursor>,
    initial_label: Option<Label>,
    /// The last state's edges have not been listed before.
    is_fresh: bool,
    /// In a nested search, one more than the next fairness condition to meet; and where it began.
    nesting: u32,
    anchor: Saved,
    anchor_len: usize,
    /// The states entered, and those not entered for the length of the path.
    entered: u64,
    too_deep: u64,
    /// A counterexample, whose labels are gathered last first as the trail is undone.
    found: Option<Path>,
}

/// What listing a state's edges came to.
#[derive(Default)]
struct Listing {
    /// The hash, length and nesting of the target to go to, which is in the batch's room.
    next: Option<(u64, usize, u32)>,
    link: Link,
    last_edge: Option<(Label, Violation)>,
    any_edge: bool,
}

impl Bitstate {
    pub fn new(settings: &Settings) -> Self {
        Self {
            tally: Tally { cut: Some(Cut::Hashed), ..Tally::default() },
            seed: settings.seed,
            depth: settings.depth,
            filter: Filter::default(),
            is_final: false,
            trail: Trail::default(),
            initial: Some(Cursor::default()),
            initial_label: None,
            is_fresh: false,
            nesting: 0,
            anchor: Saved::default(),
            anchor_len: 0,
            entered: 0,
            too_deep: 0,
            found: None,
        }
    }

    pub fn coverage(&self) -> Coverage {
        let met = (self.entered + self.too_deep + self.trail.len as u64) as f32 + self.filter.missed();
        let finished = self.initial.is_none() && self.initial_label.is_none();
        Coverage {
            estimate: if met > 0.0 { self.entered as f32 / met } else { 0.0 },
            fill: self.filter.fill(),
            finished,
        }
    }

    #[inline(never)]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        context.spent += 1;
        if self.found.is_some() {
            return self.unwind(context);
        }
        if !self.is_final && (self.filter.bytes == 0 || self.filter.fill() > SPARSE) {
            self.start_again(&mut context.workspace)?;
        }
        if self.filter.clears(&mut context.workspace) {
            context.spent += 32;
            return Ok(Status::Running);
        }
        if self.initial_label.is_none() {
            return self.enter_initial(context);
        }
        let len = self.trail.last.restore(context);
        let (listing, end) = self.list(context, len);
        let Context { system, workspace, scratch, state, batch, .. } = context;
        let state = &state[..len];
        if let Some((label, violation)) = listing.last_edge {
            return self.find(workspace, Some(label), violation);
        }
        if !listing.any_edge && end == Enumeration::Complete && !system.is_valid_end(state, scratch) {
            return self.find(workspace, None, Violation::Deadlock);
        }
        if let Some((hash, target_len, nesting)) = listing.next {
            let (target, link) = (&batch.spare()[..target_len], listing.link);
            if self.trail.len < workspace.capacity() / EDGE_BYTES
                && self.trail.push(workspace, link, state, target).is_ok()
            {
                self.nesting = nesting;
                self.enter(workspace, hash, !system.is_transient(target));
                return Ok(Status::Running);
            }
            self.too_deep += 1;
        }
        self.is_fresh = false;
        if self.nesting == 0 && system.acceptance(state).is_accepting() && self.anchor.set(workspace, state).is_ok() {
            (self.nesting, self.anchor_len) = (1, self.trail.len);
        } else if self.trail.len == 0 {
            (self.nesting, self.initial_label) = (0, None);
        } else {
            self.nesting = self.trail.pop(context)?.0.note;
        }
        Ok(Status::Running)
    }

    fn start_again(&mut self, workspace: &mut Workspace) -> Result<(), Full> {
        self.release(workspace);
        let (wanted, most) = (self.filter.bytes.saturating_mul(GROWTH).max(FIRST_BYTES), workspace.free() / 8 * 5);
        let settings = Settings { seed: self.seed, depth: self.depth, ..Settings::default() };
        *self = Self {
            filter: Filter::new(workspace, wanted.min(most))?,
            is_final: wanted >= most,
            ..Self::new(&settings)
        };
        Ok(())
    }

    fn hash(&self, state: &[u8], nesting: u32) -> u64 {
        xxh3_64_with_seed(state, self.seed ^ u64::from(nesting).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    fn enter(&mut self, workspace: &mut Workspace, hash: u64, counts: bool) {
        self.filter.insert(workspace, hash);
        (self.entered, self.is_fresh) = (self.entered + 1, self.nesting == 0);
        self.tally.states += u64::from(counts && self.nesting == 0);
    }

    fn enter_initial(&mut self, context: &mut Context) -> Result<Status, Full> {
        let Context { system, workspace, scratch, state, spent, .. } = context;
        let Some(cursor) = &mut self.initial else { return Ok(Status::Exhausted) };
        let mut first = None;
        let end = system.edges(None, cursor, scratch, &mut |edge, target| {
            *spent += fuel(edge, target);
            target.inspect(|target| state[..target.len()].copy_from_slice(target));
            first = Some((edge.label(), edge.fault, target.map(<[u8]>::len)));
            ControlFlow::Break(())
        });
        self.initial = self.initial.filter(|_| end == Enumeration::Paused);
        match first {
            Some((label, Some(fault), _)) => return self.find(workspace, Some(label), fault.violation),
            Some((label, None, Some(len))) if !self.filter.contains(workspace, self.hash(&state[..len], 0)) => {
                self.trail.last.set(workspace, &state[..len])?;
                self.initial_label = Some(label);
                self.enter(workspace, self.hash(&state[..len], 0), !system.is_transient(&state[..len]));
            }
            _ => {}
        }
        Ok(Status::Running)
    }

    fn list(&mut self, context: &mut Context, len: usize) -> (Listing, Enumeration) {
        let Context { system, workspace, scratch, state, batch, spent } = context;
        let (state, buffer, fairness) = (&state[..len], batch.spare(), system.fairness());
        let marks = (self.nesting > 0).then(|| Marks::of_state(*system, state, scratch));
        let (mut listing, mut listed, mut is_cut) = (Listing::default(), 0, false);
        let end = system.edges(Some(state), &mut Cursor::default(), scratch, &mut |edge, target| {
            *spent += fuel(edge, target);
            (listing.any_edge, listed) = (true, listed + 1);
            if self.depth.is_some_and(|depth| self.trail.steps + u64::from(edge.cost) > depth.into()) {
                is_cut = true;
                return ControlFlow::Continue(());
            }
            let nesting = marks.map_or(0, |mut marks| {
                marks.take(edge.conditions(), fairness);
                let unmet =
                    (self.nesting as usize - 1..fairness.count()).find(|&condition| !marks.met.contains(condition));
                unmet.unwrap_or(fairness.count()) as u32 + 1
            });
            let closes = nesting as usize > fairness.count() && target.is_some_and(|to| self.anchor.is(workspace, to));
            if let Some(violation) = edge.fault.map(|fault| fault.violation).or(closes.then_some(Violation::Cycle)) {
                listing.last_edge = Some((edge.label(), violation));
                return ControlFlow::Break(());
            }
            if let Some(target) = target
                && let hash = self.hash(target, nesting)
                && listing.next.is_none_or(|(least, ..)| hash < least)
                && !self.filter.contains(workspace, hash)
            {
                buffer[..target.len()].copy_from_slice(target);
                listing.next = Some((hash, target.len(), nesting));
                listing.link = Link { ordinal: listed - 1, cost: edge.cost, note: self.nesting };
            }
            ControlFlow::Continue(())
        });
        if self.is_fresh {
            self.tally.transitions += u64::from(listed);
            self.too_deep += u64::from(is_cut);
        }
        (listing, end)
    }

    fn find(&mut self, workspace: &mut Workspace, last: Option<Label>, violation: Violation) -> Result<Status, Full> {
        self.filter.release(workspace);
        let cycle_start = (violation == Violation::Cycle && self.nesting > 0).then_some(self.anchor_len + 1);
        let path =
            self.found.insert(Path { labels: Stack::default(), cycle_start, violation, steps: self.trail.steps });
        last.map_or(Ok(()), |label| path.labels.push(workspace, label)).map(|()| Status::Running)
    }

    /// Whether it only has to spell out a counterexample.
    pub fn has_found(&self) -> bool {
        self.found.is_some()
    }

    fn unwind(&mut self, context: &mut Context) -> Result<Status, Full> {
        let (mut label, is_last) = (self.initial_label, self.trail.len == 0);
        if !is_last {
            let (Link { ordinal, .. }, len) = self.trail.pop(context)?;
            let (Context { system, scratch, state, spent, .. }, mut listed) = (&mut *context, 0);
            system.edges(Some(&state[..len]), &mut Cursor::default(), scratch, &mut |edge, target| {
                (*spent, label, listed) = (*spent + fuel(edge, target), Some(edge.label()), listed + 1);
                if listed > ordinal { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        if let (Some(path), Some(label)) = (&mut self.found, label) {
            path.labels.push(&mut context.workspace, label)?;
        }
        let Some(path) = self.found.take_if(|_| is_last) else { return Ok(Status::Running) };
        path.labels.reverse_from(&mut context.workspace, 0);
        Ok(Status::Sampled(path))
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.filter.release(workspace);
        self.trail.release(workspace);
        self.anchor.release(workspace);
        self.found.iter_mut().for_each(|path| path.labels.release(workspace));
    }
}
