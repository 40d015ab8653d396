//! Small random graphs with fairness, as machines and as the oracle sees them.

use gimlet_kernel::typed::{Fair, Machine, Predicate};

use crate::Dice;
use crate::ltl_oracle::Graph;

pub const GROUPS: usize = 4;

pub struct RandomGraph {
    pub letters: Vec<u64>,
    /// The source, the target and the fairness groups of each.
    pub edges: Vec<(usize, usize, usize)>,
}

impl Machine for RandomGraph {
    type State = usize;
    type Action = usize;

    fn initial_states(&self) -> impl IntoIterator<Item = usize> {
        [0]
    }

    fn actions(&self, &state: &usize, offer: &mut impl FnMut(usize)) {
        (0..self.edges.len()).filter(|&edge| self.edges[edge].0 == state).for_each(offer);
    }

    fn apply(&self, state: &mut usize, &edge: &usize) {
        *state = self.edges[edge].1;
    }
}

pub fn has<const BIT: u32>(machine: &RandomGraph, state: &usize) -> bool {
    machine.letters[*state] >> BIT & 1 != 0
}

fn is_in<const GROUP: u32>(machine: &RandomGraph, edge: &usize) -> bool {
    machine.edges[*edge].2 >> GROUP & 1 != 0
}

pub const PREDICATES: [(&str, Predicate<RandomGraph>); 3] = [("r", has::<2>), ("p", has::<0>), ("q", has::<1>)];
/// The odd groups are strong.
pub const FAIRNESS: [Fair<RandomGraph>; GROUPS] =
    [Fair::weak(is_in::<0>), Fair::strong(is_in::<1>), Fair::weak(is_in::<2>), Fair::strong(is_in::<3>)];

impl RandomGraph {
    pub fn new(dice: &mut Dice) -> Self {
        let states = 1 + dice.below(6);
        let edges = (0..dice.below(3 * states)).map(|_| (dice.below(states), dice.below(states), dice.below(16)));
        Self { edges: edges.collect(), letters: (0..states).map(|_| dice.below(8) as u64).collect() }
    }

    /// A graph whose nodes are visits: a state, and the groups of the edge into it.
    pub fn graph(&self, visits: &[(usize, usize)], successors: Vec<Vec<usize>>, groups: usize) -> Graph {
        let pair = |group: usize| {
            let is_enabled = |state| self.edges.iter().any(|edge| edge.0 == state && edge.2 >> group & 1 != 0);
            let sets = visits.iter().map(|&(state, taken)| match (is_enabled(state), taken >> group & 1 != 0) {
                (enabled, taken) if group % 2 == 1 => (enabled, taken),
                (enabled, taken) => (true, taken || !enabled),
            });
            <[Vec<bool>; 2]>::from(sets.unzip())
        };
        let letters = visits.iter().map(|visit| self.letters[visit.0]).collect();
        Graph { letters, successors, fairness: (0..groups).map(pair).collect() }
    }

    pub fn all_runs(&self, groups: usize) -> Graph {
        let states = self.letters.len();
        let visits: Vec<_> = (0..states).map(|it| (it, 0)).chain(self.edges.iter().map(|it| (it.1, it.2))).collect();
        let successors = visits.iter().map(|&(state, _)| {
            let mut next = Vec::new();
            self.actions(&state, &mut |edge| next.push(states + edge));
            if next.is_empty() { vec![state] } else { next }
        });
        self.graph(&visits, successors.collect(), groups)
    }
}
