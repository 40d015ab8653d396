//! The searches on random graphs, against answers worked out by brute force.

use gimlet_kernel::search::{Goal, Search, Settings, Witness};
use gimlet_kernel::system::{Acceptance, Cursor, Cut, Edge, Enumeration, Fairness, Fault, TransitionSystem, Visitor};
use gimlet_kernel::{Engine, Reason, Verdict, Violation};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

#[derive(Clone, Copy)]
struct Arc {
    target: usize,
    cost: u32,
    condition: Option<u16>,
    fails: bool,
}

/// Node 0 is initial. A state is the node's number after a padding that varies in length.
#[derive(Clone, Default)]
struct Graph {
    arcs: Vec<Vec<Arc>>,
    accepting: Vec<bool>,
    valid_end: Vec<bool>,
    fairness: Fairness,
    truncated: Option<usize>,
}

fn encode(node: usize) -> Vec<u8> {
    [&vec![9; node % 7][..], &(node as u16).to_le_bytes()].concat()
}

fn decode(state: &[u8]) -> usize {
    u16::from_le_bytes(*state.last_chunk().unwrap()).into()
}

impl TransitionSystem for Graph {
    fn max_state_len(&self) -> usize {
        8
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, _: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let initial = [Arc { target: 0, cost: 0, condition: None, fails: false }];
        let node = state.map(decode);
        while let Some(arc) = node.map_or(&initial[..], |node| &self.arcs[node]).get(cursor.position as usize) {
            let mut edge = Edge::new(cursor.position, cursor.position as u32);
            (edge.cost, edge.takes, edge.actor) = (arc.cost, [arc.condition, None], arc.condition.unwrap_or(0));
            edge.fault = arc.fails.then(|| Fault::new(Violation::Assertion, 0));
            cursor.position += 1;
            if visit(&edge, Some(&encode(arc.target))).is_break() {
                return Enumeration::Paused;
            }
        }
        if node.is_some() && node == self.truncated {
            Enumeration::Truncated(Cut::Sampled)
        } else {
            Enumeration::Complete
        }
    }

    fn is_valid_end(&self, state: &[u8], _: &mut [u8]) -> bool {
        self.valid_end[decode(state)]
    }

    fn acceptance(&self, state: &[u8]) -> Acceptance {
        Acceptance::Sometimes { accepting: self.accepting[decode(state)] }
    }

    fn fairness(&self) -> Fairness {
        self.fairness
    }
}

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// A graph with no violation of any kind.
    fn graph(&mut self, nodes: usize, degree: usize, max_cost: usize, fairness: Fairness) -> Graph {
        let conditions = usize::from(fairness.weak + fairness.strong);
        let mut graph =
            Graph { accepting: vec![false; nodes], valid_end: vec![true; nodes], fairness, ..Graph::default() };
        for _ in 0..nodes {
            let arcs = (0..self.below(degree + 1)).map(|_| Arc {
                target: self.below(nodes),
                cost: 1 + self.below(max_cost) as u32,
                condition: Some(self.below(conditions + 1) as u16).filter(|&it| usize::from(it) < conditions),
                fails: false,
            });
            graph.arcs.push(arcs.collect());
        }
        graph
    }

    fn faulty_graph(&mut self) -> Graph {
        let (nodes, degree, max_cost) = (1 + self.below(60), 2 + self.below(4), 1 + self.below(2) * 4);
        let mut graph = self.graph(nodes, degree, max_cost, Fairness::default());
        graph.arcs.iter_mut().flatten().for_each(|arc| arc.fails = self.below(50) == 0);
        graph.valid_end.iter_mut().for_each(|is_valid| *is_valid = self.below(6) != 0);
        graph
    }

    fn accepting_graph(&mut self, fairness: Fairness) -> Graph {
        let (nodes, degree) = (1 + self.below(9), 2 + self.below(3));
        let mut graph = self.graph(nodes, degree, 2, fairness);
        graph.accepting.iter_mut().for_each(|accepts| *accepts = self.below(3) == 0);
        graph
    }
}

impl Graph {
    /// The fewest steps from `from` to each node, through `allowed` nodes only.
    fn distances(&self, from: usize, allowed: impl Fn(usize) -> bool) -> Vec<Option<u64>> {
        let mut distances = vec![None; self.arcs.len()];
        distances[from] = Some(0);
        for _ in 0..self.arcs.len() {
            for (node, arcs) in self.arcs.iter().enumerate() {
                for arc in arcs.iter().filter(|arc| allowed(arc.target)) {
                    let through = distances[node].map(|steps| steps + u64::from(arc.cost));
                    distances[arc.target] = distances[arc.target].into_iter().chain(through).min();
                }
            }
        }
        distances
    }

    fn shortest_violation(&self) -> Option<u64> {
        let reached =
            self.distances(0, |_| true).into_iter().enumerate().filter_map(|(node, steps)| Some((node, steps?)));
        let at = |(node, steps): (usize, u64)| {
            let faults = self.arcs[node].iter().filter(|arc| arc.fails).map(move |arc| steps + u64::from(arc.cost));
            faults.chain((self.arcs[node].is_empty() && !self.valid_end[node]).then_some(steps))
        };
        reached.flat_map(at).min()
    }

    fn is_fair_and_accepting(&self, nodes: &[usize], taken: &[Arc]) -> bool {
        let enables = |node: &usize, condition| self.arcs[*node].iter().any(|arc| arc.condition == Some(condition));
        let is_fair = (0..self.fairness.weak + self.fairness.strong).all(|condition| {
            let is_owed = match condition < self.fairness.weak {
                true => nodes.iter().all(|node| enables(node, condition)),
                false => nodes.iter().any(|node| enables(node, condition)),
            };
            !is_owed || taken.iter().any(|arc| arc.condition == Some(condition))
        });
        is_fair && nodes.iter().any(|&node| self.accepting[node])
    }

    /// Tries every set of nodes as the set that a run visits for ever.
    fn has_fair_accepting_cycle(&self) -> bool {
        let reachable = self.distances(0, |_| true);
        (1..1usize << self.arcs.len()).any(|set| {
            let within = |node: usize| set >> node & 1 == 1;
            let nodes: Vec<usize> = (0..self.arcs.len()).filter(|&node| within(node)).collect();
            let arcs: Vec<Arc> =
                nodes.iter().flat_map(|&node| &self.arcs[node]).filter(|arc| within(arc.target)).copied().collect();
            let reaches_all = |&from: &usize| self.distances(from, within).iter().flatten().count() == nodes.len();
            reachable[nodes[0]].is_some()
                && !arcs.is_empty()
                && self.is_fair_and_accepting(&nodes, &arcs)
                && nodes.iter().all(reaches_all)
        })
    }

    /// Walks the choices, and fails unless they are the violation that they claim to be.
    fn confirm(&self, answer: &Answer) {
        let (Verdict::Violated(violation), Some(witness)) = (answer.verdict, answer.witness) else {
            panic!("no witness")
        };
        let (mut nodes, mut arcs) = (vec![0], Vec::new());
        for &choice in &answer.choices[1..] {
            arcs.push(self.arcs[nodes[arcs.len()]][choice as usize]);
            nodes.push(arcs[arcs.len() - 1].target);
        }
        assert_eq!(arcs.iter().map(|arc| u64::from(arc.cost)).sum::<u64>(), witness.steps);
        let last = nodes[arcs.len()];
        match (violation, witness.cycle_start.map(|start| start - 1)) {
            (Violation::Assertion, None) => assert!(arcs[arcs.len() - 1].fails),
            (Violation::Deadlock, None) => assert!(self.arcs[last].is_empty() && !self.valid_end[last]),
            (Violation::Cycle, Some(start)) => {
                assert!(start < arcs.len() && nodes[start] == last);
                assert!(self.is_fair_and_accepting(&nodes[start..], &arcs[start..]));
            }
            other => panic!("unexpected {other:?}"),
        }
    }
}

struct Answer {
    verdict: Verdict,
    states: u64,
    transitions: u64,
    peak_bytes: u64,
    witness: Option<Witness>,
    choices: Vec<u64>,
}

fn settings(goal: Goal, engine: Engine, change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    (settings.goal, settings.engine) = (goal, engine);
    change(&mut settings);
    settings
}

/// The memory is dirty, since the search must not rely on zeros.
fn search(graph: &Graph, settings: Settings, budget: usize, fuel: u64) -> Answer {
    let mut search = Search::new(graph, settings, vec![0xA5; budget]);
    let verdict = std::iter::repeat_with(|| search.run(graph, fuel)).flatten().next().unwrap();
    let (statistics, witness) = (search.statistics(), search.witness());
    Answer {
        verdict,
        states: statistics.states,
        transitions: statistics.transitions,
        peak_bytes: statistics.peak_bytes,
        witness,
        choices: search.choices().collect(),
    }
}

const BUDGET: usize = 1 << 15;
const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar];

#[test]
fn every_engine_finds_a_shortest_violation_or_counts_every_state() {
    let (mut held, mut violated) = (0, 0);
    for seed in 0..1500 {
        let graph = Dice::new(seed).faulty_graph();
        for engine in ENGINES {
            let answer = search(&graph, settings(Goal::Faults, engine, |_| {}), BUDGET, u64::MAX);
            if let Some(steps) = graph.shortest_violation() {
                graph.confirm(&answer);
                assert_eq!(
                    answer.witness.map(|it| (it.steps, it.is_shortest)),
                    Some((steps, true)),
                    "seed {seed}, {engine:?}"
                );
                violated += 1;
            } else {
                let states = graph.distances(0, |_| true).iter().flatten().count() as u64;
                assert_eq!((answer.verdict, answer.states), (Verdict::Holds, states), "seed {seed}, {engine:?}");
                held += 1;
            }
        }
    }
    assert!(held > 500 && violated > 500, "{held} held, {violated} violated");
}

#[test]
fn an_unshortened_path_is_called_shortest_only_if_it_is() {
    for seed in 0..1500 {
        let graph = Dice::new(seed).faulty_graph();
        for engine in ENGINES {
            let answer = search(&graph, settings(Goal::Faults, engine, |it| it.shorten = false), BUDGET, u64::MAX);
            if let Some(witness) = answer.witness {
                graph.confirm(&answer);
                assert!(!witness.is_shortest || Some(witness.steps) == graph.shortest_violation(), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_depth_bound_finds_all_that_is_within_it_and_proves_nothing_beyond() {
    for seed in 0..1500 {
        let mut dice = Dice::new(seed);
        let (graph, depth) = (dice.faulty_graph(), dice.below(12) as u32);
        let farthest = graph.distances(0, |_| true).into_iter().flatten().max().unwrap();
        for engine in ENGINES {
            let answer = search(&graph, settings(Goal::Faults, engine, |it| it.depth = Some(depth)), BUDGET, u64::MAX);
            match graph.shortest_violation() {
                Some(steps) if steps <= depth.into() => graph.confirm(&answer),
                None if farthest <= depth.into() => assert!(answer.witness.is_none(), "seed {seed}"),
                _ => assert_eq!(answer.verdict, Verdict::Inconclusive(Reason::Incomplete), "seed {seed}, {engine:?}"),
            }
        }
    }
}

#[test]
fn a_depth_bound_that_cuts_nothing_off_changes_no_count() {
    for seed in 0..200 {
        let graph = Dice::new(seed).graph(40, 4, 5, Fairness::default());
        let [free, bounded] = [None, Some(1000)].map(|depth| {
            let answer = search(&graph, settings(Goal::Faults, Engine::Dfs, |it| it.depth = depth), BUDGET, u64::MAX);
            (answer.verdict, answer.states, answer.transitions)
        });
        assert_eq!(bounded, free, "seed {seed}");
    }
}

#[test]
fn cycle_searches_agree_with_brute_force_under_every_kind_of_fairness() {
    for (weak, strong) in [(0, 0), (3, 0), (0, 3), (2, 2)] {
        let mut found = 0;
        for seed in 0..2500 {
            let graph = Dice::new(seed).accepting_graph(Fairness { weak, strong });
            let expected = graph.has_fair_accepting_cycle();
            found += usize::from(expected);
            for shorten in [false, true] {
                let answer =
                    search(&graph, settings(Goal::Cycles, Engine::Dfs, |it| it.shorten = shorten), BUDGET, u64::MAX);
                let verdict = if expected { Verdict::Violated(Violation::Cycle) } else { Verdict::Holds };
                assert_eq!(answer.verdict, verdict, "seed {seed}, {weak} weak, {strong} strong");
                if expected {
                    graph.confirm(&answer);
                }
            }
        }
        assert!((300..2200).contains(&found), "{found} of the graphs have a cycle");
    }
}

#[test]
fn samplers_find_only_true_violations_and_nearly_all_of_them() {
    let (mut expected, mut found) = (0, 0);
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let (faulty, cyclic) = (dice.faulty_graph(), dice.accepting_graph(Fairness { weak: 2, strong: 2 }));
        let cases = [
            (&faulty, Goal::Faults, faulty.shortest_violation().is_some()),
            (&cyclic, Goal::Cycles, cyclic.has_fair_accepting_cycle()),
        ];
        for (graph, goal, is_violated) in cases {
            let engine = [Engine::Eda, Engine::Random][seed as usize % 2];
            let answer = search(graph, settings(goal, engine, |it| it.eda.generations = 5), BUDGET, u64::MAX);
            match answer.witness {
                Some(_) => graph.confirm(&answer),
                None => assert_eq!(answer.verdict, Verdict::Inconclusive(Reason::Incomplete), "seed {seed}"),
            }
            (expected, found) = (expected + usize::from(is_violated), found + usize::from(answer.witness.is_some()));
        }
    }
    assert!(found > 200 && found * 100 >= expected * 95, "{found} of {expected}");
}

#[test]
fn where_every_state_accepts_the_lasso_is_a_shortest_one() {
    for seed in 0..500 {
        let mut graph = Dice::new(seed).graph(40, 3, 1, Fairness::default());
        graph.accepting.fill(true);
        let stems = graph.distances(0, |_| true);
        let through = |(node, arcs): (usize, &Vec<Arc>)| {
            arcs.iter().filter_map(|arc| Some(stems[node]? + 1 + graph.distances(arc.target, |_| true)[node]?)).min()
        };
        let least = graph.arcs.iter().enumerate().filter_map(through).min();
        let answer = search(&graph, settings(Goal::Cycles, Engine::Dfs, |_| {}), BUDGET, u64::MAX);
        assert_eq!(answer.witness.map(|witness| witness.steps), least, "seed {seed}");
    }
}

/// A problem of each kind, with its settings.
fn problems(seed: u64) -> Vec<(Graph, Settings)> {
    let mut dice = Dice::new(seed);
    let mut problems = ENGINES.map(|engine| (dice.faulty_graph(), settings(Goal::Faults, engine, |_| {}))).to_vec();
    for fairness in [Fairness::default(), Fairness { weak: 2, strong: 2 }] {
        problems.push((dice.accepting_graph(fairness), settings(Goal::Cycles, Engine::Dfs, |_| {})));
    }
    problems
}

#[test]
fn the_slicing_of_fuel_changes_nothing() {
    let sampled =
        |seed| (Dice::new(seed).faulty_graph(), settings(Goal::Faults, Engine::Eda, |it| it.eda.generations = 4));
    for (graph, settings) in (0..200).flat_map(problems).chain((0..50).map(sampled)) {
        let [whole, sliced] = [u64::MAX, 1].map(|fuel| search(&graph, settings, BUDGET, fuel));
        assert_eq!((whole.verdict, whole.states, whole.choices), (sliced.verdict, sliced.states, sliced.choices));
    }
}

#[test]
fn too_little_memory_gives_no_answer_and_never_a_wrong_one() {
    let (mut refused, mut answered) = (0, 0);
    for (graph, settings) in (0..25).flat_map(problems) {
        let holds = search(&graph, settings, BUDGET, u64::MAX).verdict == Verdict::Holds;
        for budget in (0..6000).step_by(83) {
            let answer = search(&graph, settings, budget, u64::MAX);
            assert!(answer.peak_bytes <= budget as u64);
            match answer.verdict {
                Verdict::Inconclusive(Reason::Memory) => refused += 1,
                Verdict::Holds => assert!(holds),
                _ => graph.confirm(&answer),
            }
            answered += usize::from(answer.verdict == Verdict::Holds || answer.witness.is_some());
        }
    }
    assert!(refused > 1000 && answered > 1000, "{refused} refused, {answered} answered");
}

#[test]
fn a_fair_cycle_that_was_found_is_not_lost_for_want_of_memory() {
    // A tree whose leaves lead back to its root: the stack stays short, but the way to the accepting leaf is sought
    // among all states. That leaf comes last, and stores one more state as it closes the cycle.
    const NODES: usize = 2047;
    let to = |target| Arc { target, cost: 1, condition: Some(0), fails: false };
    let arcs = (0..NODES).map(|node| match node {
        _ if node < NODES / 2 => vec![to(2 * node + 1), to(2 * node + 2)],
        _ if node < NODES - 1 => vec![to(0)],
        _ => vec![to(NODES), to(0)],
    });
    let graph = Graph {
        arcs: arcs.chain([vec![]]).collect(),
        accepting: (0..=NODES).map(|node| node == NODES - 1).collect(),
        valid_end: vec![true; NODES + 1],
        fairness: Fairness { weak: 1, strong: 0 },
        truncated: None,
    };
    let (mut refused, mut found) = (0, 0);
    for budget in (40_000..160_000).step_by(4000) {
        let answer = search(&graph, settings(Goal::Cycles, Engine::Dfs, |it| it.shorten = false), budget, u64::MAX);
        if answer.states > NODES as u64 {
            assert_eq!(answer.verdict, Verdict::Violated(Violation::Cycle), "{budget} bytes");
            found += 1;
        } else {
            refused += 1;
        }
    }
    assert!(refused > 2 && found > 2, "{refused} refused, {found} found");
}

#[test]
fn a_truncated_state_forbids_a_proof_and_is_no_deadlock() {
    let arc = Arc { target: 1, cost: 1, condition: None, fails: false };
    let (arcs, neither) = (vec![vec![arc], vec![]], vec![false; 2]);
    let graph = Graph { arcs, accepting: neither.clone(), valid_end: neither, truncated: Some(1), ..Graph::default() };
    let fair = Graph { fairness: Fairness { weak: 1, strong: 0 }, ..graph.clone() };
    let cases = ENGINES.map(|engine| (&graph, Goal::Faults, engine)).into_iter();
    for (graph, goal, engine) in cases.chain([&graph, &fair].map(|graph| (graph, Goal::Cycles, Engine::Dfs))) {
        let answer = search(graph, settings(goal, engine, |_| {}), BUDGET, u64::MAX);
        assert_eq!(answer.verdict, Verdict::Inconclusive(Reason::Incomplete));
    }
}

#[test]
fn a_stopped_search_proves_nothing_and_keeps_its_counterexample() {
    for (graph, settings) in (0..100).flat_map(problems) {
        let whole = search(&graph, settings, BUDGET, u64::MAX).verdict;
        let mut has_found = false;
        for fuel in (0..14).map(|power| (1 << power) - 1) {
            let mut search = Search::new(&graph, settings, vec![0; BUDGET]);
            let finished = search.run(&graph, fuel);
            match search.stop(&graph, Reason::Time) {
                Verdict::Holds => assert_eq!((finished, whole), (Some(Verdict::Holds), Verdict::Holds)),
                Verdict::Violated(_) => has_found = true,
                verdict => assert!(verdict == Verdict::Inconclusive(Reason::Time) && !has_found),
            }
        }
    }
}
