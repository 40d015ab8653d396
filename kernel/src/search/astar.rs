//! Directed search as in HSF-SPIN: expands first the state with the least steps so far plus weighted estimate.
//!
//! The estimates may be too high, so a counterexample is never known to be shortest, and only under a depth bound is a
//! state expanded again when a shorter way to it turns up. Every state is expanded in the end, so it can prove too.

use super::cheapest::{key, unkey};
use super::context::{Context, Expanded, Expansion, Tally};
use super::heuristic::{Heuristic, survey};
use super::path::{Hit, PARENT, Retrace, Status, Waypoint};
use super::store::{StateId, Store};
use crate::memory::{Full, Heap, Workspace};
use crate::system::Cut;

/// The word of a record that holds the fewest steps known to reach it, and the flag [`EXPANDED`].
const STEPS: usize = 1;
const EXPANDED: u32 = 1 << 31;
/// Beyond this weight the steps would be lost in rounding, and they are still wanted to break ties.
const GREEDY: f32 = 4096.0;
/// Added to the weight, so that of two equal sums the one that is nearer the goal comes first.
const TIE_BREAK: f32 = 1.0 / 1024.0;

#[derive(Debug)]
pub(super) struct AStar {
    pub store: Store,
    pub tally: Tally,
    queue: Heap,
    paused: Option<Expansion>,
    /// The steps to the state being expanded, and the most to any that was.
    steps: u32,
    deepest: u32,
    max_steps: u32,
    is_bounded: bool,
    weight: f32,
    heuristic: Heuristic,
}

impl AStar {
    pub fn new(weight: f32, heuristic: Heuristic, depth: Option<u32>) -> Self {
        Self {
            store: Store::new(STEPS + 1),
            tally: Tally::default(),
            queue: Heap::default(),
            paused: Some(Expansion::of(StateId::ROOT)),
            steps: 0,
            deepest: 0,
            max_steps: depth.unwrap_or(u32::MAX).min(EXPANDED - 1),
            is_bounded: depth.is_some(),
            weight: if weight > 0.0 { weight.min(GREEDY) } else { 0.0 } + TIE_BREAK,
            heuristic,
        }
    }

    #[inline(never)]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        if context.grows(&mut self.store) {
            return Ok(Status::Running);
        }
        let edges = (self.deepest as usize).min(self.store.len());
        context.keep_free((edges + 2) * size_of::<Waypoint>(), self.store.index_bytes())?;
        let mut expansion = match self.paused.take() {
            Some(expansion) => expansion,
            None => {
                let Some((_, state)) = self.queue.pop(&mut context.workspace).map(unkey) else {
                    return Ok(Status::Exhausted);
                };
                context.spent += 4;
                let steps = self.store.word(&context.workspace, state, STEPS);
                if steps & EXPANDED != 0 {
                    return Ok(Status::Running);
                }
                self.store.set_word(&mut context.workspace, state, STEPS, steps | EXPANDED);
                (self.steps, self.deepest) = (steps, self.deepest.max(steps));
                Expansion::of(state)
            }
        };
        let mut hit = None;
        match context.expand_alone(&mut self.store, &mut expansion, &mut self.tally) {
            Expanded::Partly => self.paused = Some(expansion),
            Expanded::Fully => {}
            Expanded::Deadlock => hit = Some(Hit::deadlock(expansion.state, self.steps.into())),
        }
        for index in 0..context.batch.len() {
            if hit.is_none() {
                hit = self.relax(context, index)?;
            }
        }
        let Some(hit) = hit else { return Ok(Status::Running) };
        self.found(&mut context.workspace, hit)
    }

    #[inline(never)]
    fn found(&mut self, workspace: &mut Workspace, hit: Hit) -> Result<Status, Full> {
        self.queue.release(workspace);
        Ok(Status::Found { retrace: Retrace::from_hit(&mut self.store, workspace, hit)?, shortest: false })
    }

    fn relax(&mut self, context: &mut Context, index: usize) -> Result<Option<Hit>, Full> {
        let Context { system, workspace, scratch, batch, spent, .. } = context;
        let (entry, target) = batch.get(index);
        let steps = self.steps.saturating_add(entry.cost);
        if steps > self.max_steps {
            self.tally.cut(Cut::Depth);
            return Ok(None);
        }
        let (None, Some(state)) = (entry.fault(), target) else { return Ok(Hit::on(entry, self.steps.into())) };
        let (id, is_new) = self.store.insert_guessed(workspace, entry.guessed())?;
        if is_new {
            self.tally.count_state(*system, state);
        } else {
            let known = self.store.word(workspace, id, STEPS);
            // What a bound cut off may be within reach by a shorter way.
            if steps >= known & !EXPANDED || (known & EXPANDED != 0 && !self.is_bounded) {
                return Ok(None);
            }
        }
        self.store.set_word(workspace, id, STEPS, steps);
        self.store.set_word(workspace, id, PARENT, entry.parent.0);
        let (_, actors) = survey(*system, Some(state), scratch, spent, |_| {});
        let estimate = self.heuristic.estimate(*system, state, actors, scratch, spent);
        // The bits of a positive float are in its order.
        let priority = (steps as f32 + self.weight * estimate as f32).to_bits();
        self.queue.push(workspace, key(priority, id)).map(|()| None)
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.queue.release(workspace);
    }
}
