//! The typed layer on random graphs, against the oracle.

use gimlet_kernel::typed::{Checker, Property, Trace};
use gimlet_kernel::{Engine, Verdict, Violation};
use gimlet_tests::Dice;
use gimlet_tests::ltl_oracle::{Formula, Graph};
use gimlet_tests::random_graph::{FAIRNESS, GROUPS, PREDICATES, RandomGraph, has};

fn assert_refutes(machine: &RandomGraph, trace: &Trace<usize, usize>, formula: &Formula, groups: usize) {
    let mut visits = vec![(trace.initial, 0)];
    for &(edge, state) in &trace.steps {
        assert_eq!((visits[visits.len() - 1].0, state), (machine.edges[edge].0, machine.edges[edge].1));
        visits.push((state, machine.edges[edge].2));
    }
    let last = *trace.last_state();
    let has_ended = machine.edges.iter().all(|edge| edge.0 != last);
    let Some(start) = trace.cycle_start else {
        let mut prefix: Vec<u64> = visits.iter().map(|visit| machine.letters[visit.0]).collect();
        prefix.extend(vec![machine.letters[last]; if has_ended { 8 } else { 0 }]);
        return assert!(!Graph::continuations(&prefix).satisfies(0, formula));
    };
    assert_eq!((visits[start].0, start == trace.steps.len()), (last, has_ended));
    visits.extend(has_ended.then_some((last, 0)));
    let successors = (1..visits.len()).chain([start + 1]).map(|next| vec![next]).collect();
    assert!(machine.graph(&visits, successors, groups).satisfies(0, &formula.clone().negated()));
}

#[test]
fn ltl_under_fairness_agrees_with_the_oracle() {
    let (mut held, mut cycles, mut memory) = (0, 0, vec![0; 1 << 18]);
    for seed in 0..3000 {
        let dice = &mut Dice::seeded(seed);
        let (machine, formula, groups) = (RandomGraph::new(dice), Formula::random(dice), dice.below(GROUPS + 1));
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
                assert_refutes(&machine, trace, &formula, groups);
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
            let machine = RandomGraph::new(&mut Dice::seeded(seed));
            let checker = Checker::new(&machine, &properties).fairness(&FAIRNESS[..seed as usize % 5]).deadlocks(false);
            let results = checker.check_in(&mut memory).unwrap().results;
            assert_eq!(results[0].trace.is_some(), results[1].trace.is_some(), "{text}, seed {seed}");
            assert_eq!(results[0].verdict == Verdict::Holds, results[0].trace.is_none());
            held += u32::from(results[0].verdict == Verdict::Holds);
        }
        assert!((30..270).contains(&held), "{text} {held}");
    }
}
