//! From a formula's Büchi automaton to the states and tests of a monitor.
//!
//! Once the states from which nothing is accepted are gone, a finite run can still be completed exactly when some state
//! is left after it (d'Amorim and Roşu, CAV 2005). So a monitor's state is a set of the automaton's.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::tables::{Link, Test};
use crate::cube::Cube;
use crate::lang::ltl::{Buchi, TooLarge};
use crate::model::digraph::Digraph;

/// The edges that may be looked at for one rule, and the states and tests that it may have.
const WORK: usize = 100_000_000;
const MAX_ENTRIES: usize = 1 << 17;

/// The tables of all rules.
#[derive(Default)]
pub(super) struct Diagram {
    pub states: Vec<Link>,
    pub tests: Vec<Test>,
}

/// What became of one rule.
pub(super) struct Added {
    pub start: Link,
    pub is_satisfiable: bool,
    pub can_break: bool,
    pub can_be_open: bool,
}

impl Diagram {
    /// `bits` gives each of the automaton's propositions its place in a step's values.
    pub fn add(&mut self, buchi: &Buchi, bits: &[u8]) -> Result<Added, TooLarge> {
        let graph = Digraph::new(buchi.states.len(), |state| buchi.states[state].edges.iter().map(|it| it.target));
        let is_cyclic = graph.cyclic_nodes();
        let distances = graph.distances_to(|state| buchi.states[state].accepting && is_cyclic[state]);
        let is_live = |state: u32| (distances[state as usize] as usize) < distances.len();
        let live_edges = buchi.states.iter().map(|state| {
            state.edges.iter().filter(|edge| is_live(edge.target)).map(|edge| (edge.cube(), edge.target)).collect()
        });
        let mut builder = Builder {
            buchi,
            edges: live_edges.collect(),
            bits,
            first_state: self.states.len(),
            diagram: self,
            sets: Vec::new(),
            numbers: HashMap::new(),
            tests: HashMap::new(),
            work: WORK,
            can_break: false,
            can_be_open: false,
        };
        // Before its first step, a run is judged as if nothing were ever true.
        let quiet = builder.reach(&[0], Cube { known: u64::MAX, values: 0 })?;
        let start = Link::to_state(builder.number(vec![0]), !matches!(quiet, Reach::Decided { accepts: true, .. }));
        while let Some(set) = builder.sets.get(builder.diagram.states.len() - builder.first_state).cloned() {
            let root = builder.branch(&set, Cube::TRUE)?;
            builder.diagram.states.push(root);
        }
        Ok(Added { start, is_satisfiable: is_live(0), can_break: builder.can_break, can_be_open: builder.can_be_open })
    }
}

struct Builder<'a> {
    buchi: &'a Buchi,
    edges: Vec<Vec<(Cube, u32)>>,
    bits: &'a [u8],
    diagram: &'a mut Diagram,
    first_state: usize,
    sets: Vec<Vec<u32>>,
    numbers: HashMap<Vec<u32>, usize>,
    tests: HashMap<Test, Link>,
    work: usize,
    can_break: bool,
    can_be_open: bool,
}

/// What the automaton does on a step of which some values are known.
enum Reach {
    /// It depends on this proposition too.
    Depends(u32),
    Decided {
        /// The states after the step.
        next: Vec<u32>,
        /// Whether it accepts when the step is repeated for ever.
        accepts: bool,
    },
}

impl Builder<'_> {
    fn number(&mut self, set: Vec<u32>) -> usize {
        self.first_state
            + *self.numbers.entry(set).or_insert_with_key(|set| {
                self.sets.push(set.clone());
                self.sets.len() - 1
            })
    }

    /// The program for the steps within `step`. Each level of recursion settles one of at most 64 propositions.
    fn branch(&mut self, set: &[u32], step: Cube) -> Result<Link, TooLarge> {
        if self.sets.len() + self.tests.len() > MAX_ENTRIES {
            return Err(TooLarge);
        }
        match self.reach(set, step)? {
            Reach::Decided { next, .. } if next.is_empty() => {
                self.can_break = true;
                Ok(Link::BROKEN)
            }
            Reach::Decided { next, accepts } => {
                self.can_be_open |= !accepts;
                Ok(Link::to_state(self.number(next), !accepts))
            }
            Reach::Depends(proposition) => {
                let next =
                    [self.branch(set, step.with(proposition, false))?, self.branch(set, step.with(proposition, true))?];
                if next[0] == next[1] {
                    return Ok(next[0]);
                }
                let test = Test { proposition: self.bits[proposition as usize], next };
                Ok(*self.tests.entry(test).or_insert_with(|| {
                    self.diagram.tests.push(test);
                    Link::to_test(self.diagram.tests.len() - 1)
                }))
            }
        }
    }

    fn reach(&mut self, set: &[u32], step: Cube) -> Result<Reach, TooLarge> {
        let mut reached = set.to_vec();
        let mut places: HashMap<u32, u32> = set.iter().copied().zip(0..).collect();
        let mut graph = Digraph(Vec::new());
        while let Some(&state) = reached.get(graph.0.len()) {
            let edges = &self.edges[state as usize];
            self.work = self.work.checked_sub(64 + edges.len()).ok_or(TooLarge)?;
            let mut targets = Vec::new();
            for group in edges.chunk_by(|a, b| a.1 == b.1) {
                let open = group.iter().filter(|(guard, _)| guard.overlaps(step));
                match open.map(|(guard, _)| guard.known & !step.known).min_by_key(|unknown| unknown.count_ones()) {
                    None => {}
                    Some(0) => targets.push(*places.entry(group[0].1).or_insert_with(|| {
                        reached.push(group[0].1);
                        reached.len() as u32 - 1
                    })),
                    Some(unknown) => return Ok(Reach::Depends(unknown.trailing_zeros())),
                }
            }
            self.work = self.work.saturating_sub(16 * targets.len());
            graph.0.push(targets);
        }
        let mut next: Vec<u32> = graph.0[..set.len()].concat().iter().map(|&place| reached[place as usize]).collect();
        next.sort();
        next.dedup();
        if let Some(&all) = next.iter().find(|&&state| self.buchi.states[state as usize].universal) {
            next = vec![all];
        }
        let mut on_cycles = reached.iter().zip(graph.cyclic_nodes());
        let accepts = on_cycles.any(|(&state, is_cyclic)| is_cyclic && self.buchi.states[state as usize].accepting);
        Ok(Reach::Decided { next, accepts })
    }
}
