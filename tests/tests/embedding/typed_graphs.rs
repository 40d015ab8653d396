//! The typed layer on random graphs, against the oracle.

use gimlet_kernel::typed::{Checker, Fair, Machine, Predicate, Property, Trace};
use gimlet_kernel::{Engine, Verdict, Violation};

use crate::oracle::{Dice, Formula, Graph};

const GROUPS: usize = 4;

struct Random {
    letters: Vec<u64>,
    /// The source, the target and the fairness groups of each.
    edges: Vec<(usize, usize, usize)>,
}

impl Machine for Random {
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

fn has<const BIT: u32>(machine: &Random, state: &usize) -> bool {
    machine.letters[*state] >> BIT & 1 != 0
}

fn is_in<const GROUP: u32>(machine: &Random, edge: &usize) -> bool {
    machine.edges[*edge].2 >> GROUP & 1 != 0
}

const PREDICATES: [(&str, Predicate<Random>); 3] = [("r", has::<2>), ("p", has::<0>), ("q", has::<1>)];
/// The odd groups are strong.
const FAIRNESS: [Fair<Random>; GROUPS] =
    [Fair::weak(is_in::<0>), Fair::strong(is_in::<1>), Fair::weak(is_in::<2>), Fair::strong(is_in::<3>)];

impl Random {
    fn new(dice: &mut Dice) -> Self {
        let states = 1 + dice.below(6);
        let edges = (0..dice.below(3 * states)).map(|_| (dice.below(states), dice.below(states), dice.below(16)));
        Self { edges: edges.collect(), letters: (0..states).map(|_| dice.below(8) as u64).collect() }
    }

    /// A graph whose nodes are visits: a state, and the groups of the edge into it.
    fn graph(&self, visits: &[(usize, usize)], successors: Vec<Vec<usize>>, groups: usize) -> Graph {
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

    fn all_runs(&self, groups: usize) -> Graph {
        let states = self.letters.len();
        let visits: Vec<_> = (0..states).map(|it| (it, 0)).chain(self.edges.iter().map(|it| (it.1, it.2))).collect();
        let successors = visits.iter().map(|&(state, _)| {
            let mut next = Vec::new();
            self.actions(&state, &mut |edge| next.push(states + edge));
            if next.is_empty() { vec![state] } else { next }
        });
        self.graph(&visits, successors.collect(), groups)
    }

    fn assert_refutes(&self, trace: &Trace<usize, usize>, formula: &Formula, groups: usize) {
        let mut visits = vec![(trace.initial, 0)];
        for &(edge, state) in &trace.steps {
            assert_eq!((visits[visits.len() - 1].0, state), (self.edges[edge].0, self.edges[edge].1));
            visits.push((state, self.edges[edge].2));
        }
        let last = *trace.last_state();
        let has_ended = self.edges.iter().all(|edge| edge.0 != last);
        let Some(start) = trace.cycle_start else {
            let mut prefix: Vec<u64> = visits.iter().map(|visit| self.letters[visit.0]).collect();
            prefix.extend(vec![self.letters[last]; if has_ended { 8 } else { 0 }]);
            return assert!(!Graph::continuations(&prefix).satisfies(0, formula));
        };
        assert_eq!((visits[start].0, start == trace.steps.len()), (last, has_ended));
        visits.extend(has_ended.then_some((last, 0)));
        let successors = (1..visits.len()).chain([start + 1]).map(|next| vec![next]).collect();
        assert!(self.graph(&visits, successors, groups).satisfies(0, &formula.clone().negated()));
    }
}

#[test]
fn ltl_under_fairness_agrees_with_the_oracle() {
    let (mut held, mut cycles, mut memory) = (0, 0, vec![0; 1 << 18]);
    for seed in 0..3000 {
        let dice = &mut Dice::new(seed);
        let (machine, formula, groups) = (Random::new(dice), Formula::random(dice), dice.below(GROUPS + 1));
        let holds = !machine.all_runs(groups).satisfies(0, &formula.clone().negated());
        let engine = [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Eda][seed as usize % 5];
        let properties = [Property::ltl("it", &formula.text, &PREDICATES)];
        let checker = Checker::new(&machine, &properties).fairness(&FAIRNESS[..groups]).deadlocks(false);
        // The smaller budget has room for one edge at a time, so every listing is resumed.
        let memory = &mut memory[..[12_000, 1 << 18][seed as usize % 2]];
        let report = checker.engine(engine).tune(|it| it.eda.generations = 2).check_in(memory).unwrap();
        let outcome = &report["it"];
        match (outcome.verdict, &outcome.trace) {
            (Verdict::Holds, None) if holds && engine != Engine::Eda => held += 1,
            (Verdict::Inconclusive(_), None) if engine == Engine::Eda => {}
            (Verdict::Violated(kind), Some(trace)) if !holds => {
                machine.assert_refutes(trace, &formula, groups);
                cycles += u32::from(kind == Violation::Cycle);
            }
            _ => panic!("seed {seed}, {}: {outcome}", formula.text),
        }
    }
    assert!(held > 500 && cycles > 200, "{held} {cycles}");
}

#[test]
fn each_pattern_means_its_formula() {
    let (p, q) = (has::<0>, has::<1>);
    let pairs = [
        (Property::always("", p), "[] p"),
        (Property::eventually("", p), "<> p"),
        (Property::infinitely_often("", p), "[] <> p"),
        (Property::eventually_always("", p), "<> [] p"),
        (Property::leads_to("", p, q), "[] (p -> <> q)"),
        (Property::until("", p, q), "p U q"),
    ];
    let mut memory = vec![0; 1 << 16];
    for (pattern, text) in pairs {
        let (properties, mut held) = ([pattern, Property::ltl("", text, &PREDICATES)], 0);
        for seed in 0..300 {
            let machine = Random::new(&mut Dice::new(seed));
            let checker = Checker::new(&machine, &properties).fairness(&FAIRNESS[..seed as usize % 5]).deadlocks(false);
            let results = checker.check_in(&mut memory).unwrap().results;
            assert_eq!(results[0].trace.is_some(), results[1].trace.is_some(), "{text}, seed {seed}");
            assert_eq!(results[0].verdict == Verdict::Holds, results[0].trace.is_none());
            held += u32::from(results[0].verdict == Verdict::Holds);
        }
        assert!((30..270).contains(&held), "{text} {held}");
    }
}
