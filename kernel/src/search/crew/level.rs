//! Shares a level of a breadth-first search among threads.
//!
//! In a round each worker takes slices of the frontier until the fuel or the reserved room is used up. One that finds no
//! room forgets its batch and generates it again in the next round. Between rounds the search's own sweep stands at the
//! first state that is not fully expanded, so one thread can take over at any time and lose nothing.

use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::tables::{Access, Counter, Need, View};
use super::{Hands, Job, MIN_WIDTH};
use crate::memory::Full;
use crate::search::Layout;
use crate::search::bfs::Bfs;
use crate::search::bulk::Pace;
use crate::search::codes::Legend;
use crate::search::context::{Context, Tally};
use crate::search::path::Origins;
use crate::search::store::StateId;
use crate::search::sweep::Sweep;
use crate::search::tree::{Key, MAX_NODES, NODE_LEN};
use crate::system::TransitionSystem;

/// Long slices keep the two orders of independent steps with one worker, and short ones even out the end of a level.
const SLICE: (u32, u32) = (32, 4096);
/// The least room, in states for each worker, that is worth a round.
const MIN_ROOM: usize = 256;

/// Apart, since each thread writes to its own all the time.
#[derive(Debug)]
#[repr(align(128))]
struct Worker {
    sweep: Sweep,
    is_starved: bool,
    need: Option<Need>,
}

struct Round<'a> {
    view: View<'a>,
    origins: &'a Origins,
    codes: (&'a [u8], Option<&'a Legend>),
    frontier: Counter,
    states: Counter,
    nodes: Counter,
    workers: u32,
    fuel: u64,
    spent: AtomicU64,
    is_over: AtomicBool,
}

impl Worker {
    fn work(&mut self, round: &Round, system: &dyn TransitionSystem, layout: Layout, desk: &mut [u8]) {
        let (scratch, buffer, mut batch) = layout.split(desk);
        let (mut access, mut spent) =
            (Access::new(round.view, round.origins, &round.states, &round.nodes, round.codes), 0);
        while !round.is_over.load(Ordering::Relaxed) {
            if self.sweep.is_done() {
                let Some(slice) = round.frontier.take(|left| (left / round.workers / 2).clamp(SLICE.0, SLICE.1)) else {
                    break;
                };
                (self.sweep.next, self.sweep.end) = (StateId(slice.start), StateId(slice.end));
            }
            let Sweep { paused, next, tally: Tally { transitions, .. }, .. } = self.sweep;
            if self.sweep.step(system, &mut access, (scratch, buffer, &mut batch), &mut spent, Access::insert).is_err()
            {
                let tally = Tally { transitions, ..self.sweep.tally };
                self.sweep = Sweep { paused, next, tally, pace: Pace::default(), ..self.sweep };
                self.is_starved = true;
            }
            let is_spent = spent >= round.fuel / u64::from(round.workers) / 64 && {
                let spent = core::mem::take(&mut spent);
                round.spent.fetch_add(spent, Ordering::Relaxed) + spent >= round.fuel
            };
            if is_spent || self.is_starved || self.sweep.hit.is_some() {
                round.is_over.store(true, Ordering::Relaxed);
            }
        }
        round.spent.fetch_add(spent, Ordering::Relaxed);
        access.close();
        self.need = access.need;
    }
}

#[derive(Debug)]
pub(super) struct Level {
    workers: Vec<Worker>,
    /// The first state that no worker has taken, unless the search's own sweep has the level.
    untaken: Option<StateId>,
}

impl Level {
    pub fn new(workers: usize) -> Self {
        let worker = |_| Worker { sweep: Sweep::new(None), is_starved: false, need: None };
        Self { workers: (0..workers).map(worker).collect(), untaken: None }
    }

    /// Whether threads are the way to go on.
    pub fn wants(&self, bfs: &Bfs) -> bool {
        bfs.sweep.hit.is_none() && (self.untaken.is_some() || bfs.sweep.end.0 - bfs.sweep.next.0 >= MIN_WIDTH)
    }

    /// One thread goes on from here, and does again what the workers did ahead of the slowest.
    pub fn hand_back(&mut self) {
        if self.untaken.take().is_some() {
            self.workers.iter_mut().for_each(|worker| worker.sweep = Sweep::new(None));
        }
    }

    /// Burns about `fuel` on each thread, after one of the `errands` on some. Fails when memory is too short for that.
    pub fn round<'a>(
        &mut self,
        bfs: &mut Bfs,
        context: &mut Context,
        (layout, desks): (Layout, &mut [u8]),
        (hands, fuel): (Hands, u64),
        mut errands: Vec<Job<'a>>,
    ) -> Result<(), Full> {
        let (count, hands) = (self.workers.len(), Hands { count: self.workers.len(), ..hands });
        if super::rebuild::grows(&mut bfs.store, context, count * MIN_ROOM, hands, fuel) {
            return Ok(());
        }
        let (fuel, before) = (fuel * count as u64, (bfs.sweep.tally.states, bfs.store.dictionary.len));
        let (states, nodes) =
            reserve(bfs, context, count * MIN_ROOM, fuel as usize).inspect_err(|_| trim(bfs, context))?;
        let untaken = *self.untaken.get_or_insert_with(|| {
            self.workers[0].sweep.paused = bfs.sweep.paused;
            bfs.sweep.next
        });
        // A copy, since shared memory is read a word at a time.
        let legend = bfs.store.codes.legend(&context.workspace).map(|legend| Box::new(*legend));
        let view = View { memory: context.workspace.share().ok_or(Full)?, store: &bfs.store };
        (bfs.store.records.len..states.position()).for_each(|number| view.set_key(number, Key::NONE));
        let frontier = Counter::new(untaken.0..bfs.sweep.end.0);
        let (workers, spent, is_over) = (count as u32, 0.into(), false.into());
        let round = &Round {
            view,
            origins: &bfs.origins,
            codes: (context.batch.code_table, legend.as_deref()),
            frontier,
            states,
            nodes,
            workers,
            fuel,
            spent,
            is_over,
        };

        let level = bfs.sweep.level;
        let jobs = self.workers.iter_mut().zip(desks.chunks_mut(layout.reserved)).map(|(worker, desk)| {
            let mut errand = errands.pop();
            worker.sweep.level = level;
            Box::new(move || {
                errand.iter_mut().for_each(|errand| errand());
                (hands.system)(&mut |system| worker.work(round, system, layout, desk));
            }) as Job
        });
        hands.run(jobs.collect());

        context.spent += round.spent.load(Ordering::Relaxed).max(1);
        let [untaken, states, nodes] = [&round.frontier, &round.states, &round.nodes].map(Counter::position);
        (bfs.store.records.len, bfs.store.dictionary.len, self.untaken) = (states, nodes, Some(StateId(untaken)));
        trim(bfs, context);
        desks
            .chunks(layout.reserved)
            .take(count)
            .for_each(|desk| context.system.merge_scratch(context.scratch, &desk[..layout.scratch]));
        let is_stuck = self.gather(bfs, context) && before == (bfs.sweep.tally.states, nodes);
        if is_stuck { Err(Full) } else { Ok(()) }
    }

    /// Moves what the workers have found to the search. True if one of them lacked memory.
    fn gather(&mut self, bfs: &mut Bfs, context: &mut Context) -> bool {
        let (all, mut lacks_memory) = (&mut bfs.sweep, false);
        (all.paused, all.next) = (None, self.untaken.unwrap_or(all.next));
        for Worker { sweep, is_starved, need } in &mut self.workers {
            let Tally { states, transitions, cut } = core::mem::take(&mut sweep.tally);
            all.tally.states += states;
            all.tally.transitions += transitions;
            cut.into_iter().for_each(|cut| all.tally.cut(cut));
            sweep.hit.take().into_iter().for_each(|hit| all.consider(hit));
            all.every_edge_is_one_step &= sweep.every_edge_is_one_step;
            if !sweep.is_done() {
                all.next = all.next.min(sweep.paused.map_or(sweep.next, |expansion| expansion.state));
            }
            let is_helped = need.take().is_some_and(|need| match need {
                Need::WiderRecords(key) => {
                    bfs.store.records.widen_for(key);
                    true
                }
                Need::CodesFor(state) => {
                    bfs.store.codes.learn(context.batch.code_table, &mut context.workspace, &state).is_ok()
                }
            });
            lacks_memory |= core::mem::take(is_starved) && !is_helped;
        }
        self.untaken = self.untaken.filter(|_| !all.is_done());
        lacks_memory
    }
}

/// Numbers for between `least` and `most` new states, and for new nodes, with memory behind them.
fn reserve(bfs: &mut Bfs, context: &mut Context, least: usize, most: usize) -> Result<(Counter, Counter), Full> {
    let (Bfs { store, origins, .. }, workspace, run) = (&mut *bfs, &mut context.workspace, Origins::RUN as usize);
    let room = most.max(least).min(workspace.free() / 4 / NODE_LEN);
    let first = store.len().next_multiple_of(run);
    let end = (first + room).min(store.index.comfortable_limit()) / run * run;
    let nodes = store.dictionary.len;
    let nodes_end = (nodes as usize + room).min(store.dictionary.index.limit()).min(MAX_NODES as usize);
    if end < first + least / 2 || nodes_end == 0 {
        return Err(Full);
    }
    store.records.block.reserve(workspace, store.records.offset(end as u32))?;
    store.dictionary.nodes.reserve(workspace, nodes_end * NODE_LEN)?;
    origins.0.set_len(workspace, end / run)?;
    bfs.keep_free(context)?;
    Ok((Counter::new(first as u32..end as u32), Counter::new(nodes..nodes_end as u32)))
}

/// Gives back what was reserved and not used.
fn trim(Bfs { store, origins, .. }: &mut Bfs, Context { workspace, .. }: &mut Context) {
    store.records.block.shrink(workspace, store.records.offset(store.records.len));
    store.dictionary.nodes.shrink(workspace, store.dictionary.len as usize * NODE_LEN);
    origins.0.truncate(workspace, store.len().div_ceil(Origins::RUN as usize));
}
