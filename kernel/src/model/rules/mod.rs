//! Runs a relation as a transition system, in machine numbers and with no allocator.
//!
//! Every edge that it lists is a step of the relation. Where it may have missed one, because there are too many or a
//! number does not fit, it says that the list is truncated.

mod choose;
#[cfg(feature = "alloc")]
pub(crate) mod compile;
mod execute;
pub(crate) mod ratio;
pub(crate) mod tables;

use core::ops::{ControlFlow, Range};

use self::choose::{CHOICE_LIMIT, Chooser};
use self::execute::{Word, get, run, set};
use self::tables::{Measure, Move, Tables, UNFAIR};
use crate::system::{
    Aim, Conditions, Cursor, Cut, Edge, Enumeration, Fairness, Fault, TransitionSystem, Violation, Visitor,
};

/// The instructions that burn one unit of fuel.
const WORK_PER_FUEL: u64 = 64;
/// A sampler is offered so many edges of one move, and then as many tries at random.
const OFFERED: usize = 64;
const FARTHEST: i64 = 1 << 16;
/// The cuts that a cursor remembers, in its top bits.
const CUTS: [Option<Cut>; 4] = [None, Some(Cut::Unlisted), Some(Cut::Overflow), None];

/// Which edges are faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    Nothing,
    /// The steps that fault, which otherwise do not exist.
    Runtime,
    /// Those into a state where this proposition is false.
    Invariant(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RuleMachine<'a> {
    pub tables: Tables<'a>,
    pub watch: Watch,
    /// Whether it has its fairness conditions.
    pub is_fair: bool,
    /// The actions whose faults are not to be listed.
    pub ignored: &'a [u32],
}

/// What scratch keeps from call to call, before the registers.
struct Ledger<'s> {
    /// Not 0 for each action that has had an edge.
    marks: &'s mut [u8],
    /// Work that no edge has yet reported, and the state of a random generator.
    counters: &'s mut [Word],
}

impl Ledger<'_> {
    fn settle(&mut self, chooser: &mut Chooser) {
        set(self.counters, 0, get(self.counters, 0).wrapping_add(core::mem::take(&mut chooser.work) as i64));
    }

    #[inline(always)]
    fn effort(&mut self, chooser: &mut Chooser) -> u32 {
        let owed = (get(self.counters, 0) as u64).wrapping_add(core::mem::take(&mut chooser.work));
        set(self.counters, 0, (owed % WORK_PER_FUEL) as i64);
        (owed / WORK_PER_FUEL).min(u32::MAX.into()) as u32
    }

    fn random_choice(&mut self) -> u64 {
        let count = get(self.counters, 1).wrapping_add(1);
        set(self.counters, 1, count);
        xxhash_rust::xxh3::xxh3_64(&count.to_le_bytes()) % (CHOICE_LIMIT / 2)
    }
}

impl<'a> RuleMachine<'a> {
    pub fn new(tables: Tables<'a>, watch: Watch) -> Self {
        Self { tables, watch, is_fair: false, ignored: &[] }
    }

    /// A byte for each action, which is not 0 if it has had an edge since the scratch was cleared.
    pub fn coverage<'s>(&self, scratch: &'s [u8]) -> &'s [u8] {
        &scratch[..self.tables.header.actions as usize]
    }

    /// Puts the state in its registers. Before the initial states there are only zeros.
    #[inline(always)]
    fn load<'s>(&'s self, state: Option<&[u8]>, scratch: &'s mut [u8]) -> (Chooser<'s>, Ledger<'s>) {
        let (marks, rest) = scratch.split_at_mut(self.tables.header.actions as usize);
        let (counters, words) = rest.as_chunks_mut().0.split_at_mut(2);
        let (whole, tail) = state.unwrap_or_default().as_chunks();
        let last = tail.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)).to_le_bytes();
        for (index, word) in words[..self.tables.header.state_words()].iter_mut().enumerate() {
            *word = *whole.get(index).unwrap_or(&last);
        }
        (Chooser { tables: &self.tables, words, cut: None, work: 0 }, Ledger { marks, counters })
    }

    /// The moves out of the state, and the weight of a choice's first digit.
    fn moves(&self, state: Option<&[u8]>) -> (Range<usize>, u64) {
        let all = self.tables.moves.len();
        let end = if self.watch == Watch::Runtime { all } else { self.tables.header.first_fault as usize };
        if state.is_some() { (1..end, all as u64) } else { (0..1, 1) }
    }

    #[inline(always)]
    fn is_fault(&self, index: usize) -> bool {
        index >= self.tables.header.first_fault as usize
    }

    #[inline(always)]
    fn admitted(&self, chooser: &mut Chooser, index: usize) -> Option<&Move> {
        let it = &self.tables.moves[index];
        (!(self.is_fault(index) && self.ignored.contains(&it.action)) && chooser.admits(it)).then_some(it)
    }

    #[inline(always)]
    fn edge(&self, index: usize, choice: u64, effort: u32) -> Edge {
        let Move { action, actor, condition, .. } = self.tables.moves[index];
        let takes = [(self.is_fair && condition != UNFAIR).then_some(condition), None];
        let fault = self.is_fault(index).then(|| Fault::new(Violation::Runtime, action));
        Edge { actor, takes, effort, fault, ..Edge::new(choice, action) }
    }

    /// Builds the successor for the values that the levels have. False if it does not fit.
    #[inline(always)]
    fn build(&self, chooser: &mut Chooser, it: &Move) -> bool {
        let len = self.tables.header.state_words();
        let (state, successor) = chooser.words.split_at_mut(len);
        match (state, successor) {
            ([only], [successor, ..]) => *successor = *only,
            (state, successor) => successor[..len].copy_from_slice(state),
        }
        chooser.passes(it.effect)
    }

    #[inline(always)]
    fn successor<'s>(&self, words: &'s [Word]) -> &'s [u8] {
        &words[self.tables.header.state_words()..].as_flattened()[..self.max_state_len()]
    }

    /// Whether the successor breaks the invariant that is watched.
    #[inline(always)]
    fn breaks_invariant(&self, chooser: &mut Chooser) -> bool {
        let Watch::Invariant(index) = self.watch else { return false };
        let Some(proposition) = self.tables.propositions.get(index as usize) else {
            return chooser.lose(Cut::Proposition);
        };
        let code = &self.tables.code[proposition.test.range()];
        chooser.work += code.len() as u64;
        // With all registers moved up by a state, the successor is the state.
        let holds = run(code, &mut chooser.words[self.tables.header.state_words()..]);
        holds.map_or_else(|| chooser.lose(Cut::Overflow), |holds| !holds)
    }

    fn measure(&self, measure: Measure, state: &[u8], scratch: &mut [u8]) -> u32 {
        let (mut chooser, mut ledger) = self.load(Some(state), scratch);
        let is_known = chooser.passes(measure.code);
        ledger.settle(&mut chooser);
        if is_known { get(chooser.words, measure.result as usize).clamp(0, FARTHEST) } else { FARTHEST }.unsigned_abs()
            as u32
    }

    /// The rule of an edge and the state that its effect leaves, which for a fault shows only what was chosen.
    pub fn outcome<'s>(&'s self, state: Option<&[u8]>, choice: u64, scratch: &'s mut [u8]) -> Option<(u32, &'s [u8])> {
        let ((mut chooser, _), (moves, weight)) = (self.load(state, scratch), self.moves(state));
        let index = Some((choice % weight) as usize).filter(|index| moves.contains(index))?;
        let it = self.admitted(&mut chooser, index)?;
        let exists = chooser.descend(it, [index as u64, weight], choice) && self.build(&mut chooser, it);
        exists.then(|| (it.rule, self.successor(chooser.words)))
    }

    /// Whether the rule has a step that does not fault; `None` if that cannot be told.
    pub fn is_enabled(&self, rule: u32, state: &[u8], scratch: &mut [u8]) -> Option<bool> {
        let steps = &self.tables.moves[1..self.tables.header.first_fault as usize];
        let Ok(index) = steps.binary_search_by_key(&rule, |it| it.rule) else { return Some(false) };
        self.has_edge(&mut self.load(Some(state), scratch).0, 1 + index)
    }

    fn has_edge(&self, chooser: &mut Chooser, index: usize) -> Option<bool> {
        let (it, origin) = (&self.tables.moves[index], [index as u64, self.tables.moves.len() as u64]);
        chooser.cut = None;
        let is_found = chooser.admits(it) && chooser.find(it, origin, true);
        (is_found || chooser.cut.is_none()).then_some(is_found)
    }
}

impl TransitionSystem for RuleMachine<'_> {
    fn max_state_len(&self) -> usize {
        self.tables.header.state_len as usize
    }

    fn scratch_len(&self) -> usize {
        let header = self.tables.header;
        header.actions as usize + size_of::<Word>() * (2 + header.registers as usize + header.state_words())
    }

    fn merge_scratch(&self, scratch: &mut [u8], other: &[u8]) {
        scratch.iter_mut().zip(self.coverage(other)).for_each(|(mark, other)| *mark |= other);
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let ((mut chooser, mut ledger), (mut moves, weight)) = (self.load(state, scratch), self.moves(state));
        chooser.cut = CUTS[(cursor.position / CHOICE_LIMIT) as usize % CUTS.len()];
        let mut resumed = (cursor.position % CHOICE_LIMIT).checked_sub(1);
        match (cursor.wanted, resumed) {
            (Some(_), Some(_)) => moves = 0..0,
            (None, Some(choice)) => moves.start = (choice % weight) as usize,
            (Some(choice), None) => {
                let index = (choice % weight) as usize;
                moves = index.max(moves.start)..moves.end.min(index + 1);
            }
            (None, None) => {}
        }
        chooser.work = moves.len() as u64;
        for index in moves {
            let (origin, visited) = ([index as u64, weight], resumed.take());
            let Some(it) = self.admitted(&mut chooser, index) else { continue };
            let mut is_found = match (cursor.wanted, visited) {
                (Some(choice), _) => chooser.descend(it, origin, choice) && chooser.choice(it, origin) == choice,
                (_, Some(choice)) => chooser.descend(it, origin, choice) && chooser.find(it, origin, false),
                _ => chooser.find(it, origin, true),
            };
            while is_found {
                if self.build(&mut chooser, it) {
                    let mut edge = self.edge(index, chooser.choice(it, origin), ledger.effort(&mut chooser));
                    if self.breaks_invariant(&mut chooser) {
                        edge.fault = Some(Fault::new(Violation::Invariant, it.action));
                    }
                    ledger.marks[it.action as usize] |= u8::from(index > 0);
                    if visit(&edge, (!self.is_fault(index)).then(|| self.successor(chooser.words))).is_break() {
                        let cut = CUTS.iter().position(|&cut| cut == chooser.cut).unwrap_or(1) as u64;
                        cursor.position = cut * CHOICE_LIMIT + edge.choice % (CHOICE_LIMIT - 1) + 1;
                        return Enumeration::Paused;
                    }
                } else if chooser.work > self.tables.header.patience.into() {
                    break;
                }
                is_found = cursor.wanted.is_none() && chooser.find(it, origin, false);
            }
        }
        cursor.wasted = cursor.wasted.saturating_add(ledger.effort(&mut chooser));
        chooser.cut.map_or(Enumeration::Complete, Enumeration::Truncated)
    }

    /// Of a move with many edges it lists only some, which differ from call to call.
    fn choices(&self, state: Option<&[u8]>, scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) -> Enumeration {
        let ((mut chooser, mut ledger), (moves, weight)) = (self.load(state, scratch), self.moves(state));
        chooser.work = moves.len() as u64;
        for index in moves {
            let Some(it) = self.admitted(&mut chooser, index) else { continue };
            let origin = [index as u64, weight];
            let _ = (0..2 * OFFERED).try_for_each(|count| {
                let is_found = match count {
                    ..OFFERED if !chooser.find(it, origin, count == 0) => return ControlFlow::Break(()),
                    ..OFFERED => true,
                    _ => chooser.lose(Cut::Sampled) || chooser.descend(it, origin, ledger.random_choice()),
                };
                if is_found {
                    visit(&self.edge(index, chooser.choice(it, origin), ledger.effort(&mut chooser)));
                }
                ControlFlow::Continue(())
            });
        }
        ledger.settle(&mut chooser);
        chooser.cut.map_or(Enumeration::Complete, Enumeration::Truncated)
    }

    fn distance(&self, state: &[u8], aim: Aim, scratch: &mut [u8]) -> u32 {
        let of =
            |index: u32, truth: bool| Some(self.tables.propositions.get(index as usize)?.distances[usize::from(truth)]);
        let measure = match (aim, self.watch) {
            (Aim::Proposition { index, truth }, _) => of(index, truth),
            (Aim::Fault, Watch::Invariant(index)) => of(index, false),
            (Aim::Fault, Watch::Runtime) => Some(self.tables.header.fault_distance),
            _ => None,
        };
        measure.map_or(0, |measure| self.measure(measure, state, scratch))
    }

    fn is_valid_end(&self, _state: &[u8], _scratch: &mut [u8]) -> bool {
        true
    }

    fn proposition(&self, state: &[u8], index: u32, scratch: &mut [u8]) -> Option<bool> {
        let test = self.tables.propositions.get(index as usize)?.test;
        let (mut chooser, mut ledger) = self.load(Some(state), scratch);
        let holds = chooser.passes(test);
        ledger.settle(&mut chooser);
        chooser.cut.is_none().then_some(holds)
    }

    fn fairness(&self) -> Fairness {
        let header = self.tables.header;
        if self.is_fair { Fairness { weak: header.weak, strong: header.strong } } else { Fairness::default() }
    }

    /// A rule that may be enabled counts as enabled, so that no cycle passes for fair that is not.
    fn enabled_conditions(&self, state: &[u8], scratch: &mut [u8], enabled: &mut Conditions) {
        let (mut chooser, mut ledger) = self.load(Some(state), scratch);
        for (index, it) in self.tables.moves[..self.tables.header.first_fault as usize].iter().enumerate() {
            if it.condition != UNFAIR && self.has_edge(&mut chooser, index) != Some(false) {
                enabled.insert(it.condition);
            }
        }
        ledger.settle(&mut chooser);
    }
}
