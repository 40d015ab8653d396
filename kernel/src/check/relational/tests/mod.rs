//! The interpreter and the engines, against trying every value on the exact stepper.

mod random;

use alloc::{collections::BTreeSet, string::String, vec, vec::Vec};
use core::ops::ControlFlow;

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::logic::{Domain, Term};
use crate::memory::List;
use crate::model::relation::stepper::Attempt;
use crate::model::relation::{Fairness, Relation};
use crate::system::{Cursor, Enumeration};
use crate::{Check, Engine, NoIncludes, Options, Source, SourceFile, Verdict};

fn compile(text: &str) -> Model {
    Model::compile(&Source::fts(SourceFile::new("m.fts", text)), &mut NoIncludes).unwrap()
}

fn assignments(relation: &Relation, symbols: &[Term]) -> Vec<Vec<Exact>> {
    symbols.iter().fold(vec![Vec::new()], |rows, &symbol| {
        let values: Vec<Exact> = match relation.terms.domain(symbol).unwrap() {
            Domain::Range(low, high) => {
                (low.to_i64().unwrap()..=high.to_i64().unwrap()).map(|it| Exact::Number((it as i32).into())).collect()
            }
            _ => vec![Exact::Truth(false), Exact::Truth(true)],
        };
        rows.iter()
            .flat_map(|row| values.iter().map(|value| [&row[..], core::slice::from_ref(value)].concat()))
            .collect()
    })
}

/// Every state of a model, reachable or not.
struct Whole {
    packed: Vec<Vec<u8>>,
    initial: Vec<usize>,
    is_safe: Vec<bool>,
    /// Each with its rule. A fault has no target.
    edges: Vec<BTreeSet<(u32, Option<usize>)>>,
}

impl Whole {
    fn of(model: &Model) -> Self {
        let relation = model.ir().relation.as_ref().unwrap();
        let states = assignments(relation, &relation.variables.iter().map(|it| it.symbol).collect::<Vec<_>>());
        let mut whole = Self { packed: Vec::new(), initial: Vec::new(), is_safe: Vec::new(), edges: Vec::new() };
        for (number, state) in states.iter().enumerate() {
            let (mut runner, mut edges) =
                (Runner::new(model, state.clone(), Functions::default()).unwrap(), BTreeSet::new());
            whole.initial.extend(runner.stepper.holds(relation.initial).unwrap().then_some(number));
            whole.is_safe.push(runner.proposition(0).unwrap());
            whole.packed.push(runner.packed().unwrap());
            for (index, rule) in (0..).zip(&relation.rules) {
                for choices in assignments(relation, &rule.choices) {
                    let mut next = state.clone();
                    match runner.stepper.attempt(index, &choices).unwrap() {
                        Attempt::Refused => continue,
                        Attempt::Faults => next.clear(),
                        Attempt::Leads(updates) => {
                            updates.into_iter().for_each(|(at, value)| next[at as usize] = value)
                        }
                    }
                    edges.insert((index, states.iter().position(|state| *state == next)));
                }
            }
            whole.edges.push(edges);
        }
        whole
    }

    /// The steps to each state from the nearest of `starts`, through states that are `inside`.
    fn depths(&self, starts: &[usize], inside: &dyn Fn(usize) -> bool) -> Vec<Option<u64>> {
        let (mut depths, mut level) = (vec![None; self.edges.len()], starts.to_vec());
        for depth in 0.. {
            level.retain(|&state| inside(state) && depths[state].is_none() && depths[state].replace(depth).is_none());
            if level.is_empty() {
                break;
            }
            level = level.iter().flat_map(|&state| self.edges[state].iter().filter_map(|edge| edge.1)).collect();
        }
        depths
    }

    fn has_fair_cycle(&self, relation: &Relation, states: &[usize]) -> bool {
        let reach: Vec<_> = states.iter().map(|&from| self.depths(&[from], &|to| states.contains(&to))).collect();
        states.iter().enumerate().any(|(at, &first)| {
            let is_fellow = |(other, &state): (usize, &usize)| reach[at][state].and(reach[other][first]).map(|_| state);
            let component: Vec<usize> = states.iter().enumerate().filter_map(is_fellow).collect();
            let steps = |state: usize| self.edges[state].iter().filter_map(|&(rule, to)| Some((rule, to?)));
            let taken: BTreeSet<u32> = component
                .iter()
                .flat_map(|&it| steps(it))
                .filter(|it| component.contains(&it.1))
                .map(|it| it.0)
                .collect();
            if component[0] != first || taken.is_empty() {
                return steps(first).next().is_none();
            }
            let neglected = |fairness| {
                (0..)
                    .zip(&relation.rules)
                    .filter(move |it| it.1.fairness == fairness)
                    .map(|it| it.0)
                    .filter(|it| !taken.contains(it))
            };
            let enables = |state: usize, rule: u32| steps(state).any(|step| step.0 == rule);
            if neglected(Fairness::Weak).any(|rule| component.iter().all(|&state| enables(state, rule))) {
                return false;
            }
            let mut rest = component.clone();
            rest.retain(|&state| !neglected(Fairness::Strong).any(|rule| enables(state, rule)));
            rest.len() == component.len() || self.has_fair_cycle(relation, &rest)
        })
    }
}

/// Lists the edges with a pause after each, and asks for each again by its choice.
fn listed(model: &Model, whole: &Whole, state: Option<&[u8]>) -> BTreeSet<(u32, Option<usize>)> {
    let machine = model.rule_machine(Watch::Runtime).unwrap();
    let (mut scratch, mut cursor, mut edges) = (vec![0; machine.scratch_len()], Cursor::default(), BTreeSet::new());
    let mut next = |cursor: &mut Cursor| {
        let mut found = None;
        let end = machine.edges(state, cursor, &mut scratch, &mut |edge, target| {
            found = Some((edge.choice, target.map(|target| whole.packed.iter().position(|it| it == target).unwrap())));
            ControlFlow::Break(())
        });
        assert_eq!(end, if found.is_some() { Enumeration::Paused } else { Enumeration::Complete });
        found.map(|(choice, target)| (choice, machine.outcome(state, choice, &mut scratch).unwrap().0, target))
    };
    while let Some(edge) = next(&mut cursor) {
        assert_eq!(next(&mut Cursor::wanting(edge.0)), Some(edge));
        assert!(edges.insert((edge.1, edge.2)) || edge.2.is_none());
    }
    edges
}

#[test]
fn random_finite_models_agree_with_brute_force() {
    let mut verdicts = BTreeSet::new();
    for seed in 0..100 {
        let mut numbers = Xoshiro256PlusPlus::seed_from_u64(seed);
        let text = random::model(&mut || numbers.next_u32());
        let (model, context) = (compile(&text), alloc::format!("seed {seed}:\n{text}"));
        let whole = Whole::of(&model);
        assert_eq!(listed(&model, &whole, None), whole.initial.iter().map(|&it| (0, Some(it))).collect(), "{context}");
        for (state, edges) in whole.packed.iter().zip(&whole.edges) {
            assert_eq!(&listed(&model, &whole, Some(state)), edges, "{context}");
        }
        let depths = whole.depths(&whole.initial, &|_| true);
        let reached = || (0..depths.len()).filter_map(|state| Some((state, depths[state]?)));
        let to_fault =
            reached().filter(|it| whole.edges[it.0].iter().any(|edge| edge.1.is_none())).map(|it| it.1 + 1).min();
        let to_unsafe = reached().filter(|it| !whole.is_safe[it.0]).map(|it| it.1).min();
        let unsafe_states: Vec<usize> = reached().map(|it| it.0).filter(|&it| !whole.is_safe[it]).collect();
        let has_lasso = whole.has_fair_cycle(model.ir().relation.as_ref().unwrap(), &unsafe_states);
        let expected = [(to_fault.is_some(), to_fault), (to_unsafe.is_some(), to_unsafe), (has_lasso, None)];
        for engine in [Engine::Bfs, Engine::Dfs, Engine::AStar] {
            let report =
                Check::new(&model, &Options { engine, ..Options::default() }, vec![0; 1 << 18]).unwrap().finish();
            for (outcome, (is_violated, steps)) in report.results.iter().zip(expected) {
                if engine == Engine::AStar && outcome.property == "recurs" {
                    continue;
                }
                verdicts.insert((outcome.property.clone(), is_violated));
                assert_eq!(outcome.counterexample.is_some(), is_violated, "{engine:?} {} {context}", outcome.property);
                let Some(found) = &outcome.counterexample else {
                    assert_eq!(outcome.verdict, Verdict::Holds, "{engine:?} {} {context}", outcome.property);
                    continue;
                };
                assert!(engine != Engine::Bfs || steps.is_none_or(|steps| steps == found.steps()), "{context}");
                model.replay(&Trail::from_bytes(&found.trail().to_bytes()).unwrap()).unwrap();
            }
        }
    }
    assert_eq!(verdicts.len(), 6);
}

/// Replays a run from the state `n`, in which each rule that has a choice picks `picked`.
fn forged(property: &str, kind: Violation, n: i32, rules: &[u32], picked: i32, cycle_start: Option<u64>) -> String {
    let model = compile(
        "Transition System local n : [0..3] where n < 2
         Transition flip: enable n < 2 assign n := 1 - n
         Transition leave Compassionate: enable n = 1 modvar n modrel n' > 1
         Transition spin Just: enable n = 2
         Transition jam: enable n >= 2 assign n := n + 2
         Transition last Just: enable n = 2 assign n := 3
         Invariant low: n < 3 Property ends: <>(n = 3) Property stays: [](n < 3) Property moves: []<>(n < 3)",
    );
    let mut values = RunValues::starting(&[Exact::Number(n.into())]);
    rules.iter().filter(|&&rule| rule == 1).for_each(|_| values.add_picked(&[Exact::Number(picked.into())]));
    let run = Run { turns: rules.iter().copied().map(turn).collect(), cycle_start };
    let mut trail = Trail::new(&model, property.into(), kind, false, run);
    trail.0.values = Some(Arc::new(values));
    match model.replay(&trail) {
        Ok(_) => "accepted".into(),
        Err(crate::TrailError::NoViolation(why)) => why.into(),
        Err(error) => alloc::format!("{error}"),
    }
}

#[test]
fn a_forged_trail_is_refused() {
    use Violation::{Claim, Cycle, Invariant, Runtime};
    for (outcome, expected) in [
        (forged("low", Invariant, 1, &[1], 3, None), "accepted"),
        (forged("low", Invariant, 3, &[], 0, None), "it does not start in an initial state"),
        (forged("low", Invariant, -1, &[], 0, None), "it does not start in an initial state"),
        (forged("low", Invariant, 1, &[1], 4, None), "step 1 of the trail cannot be taken"),
        (forged("low", Invariant, 1, &[1], 1, None), "step 1 of the trail cannot be taken"),
        (forged("low", Invariant, 0, &[0, 9], 0, None), "step 2 of the trail cannot be taken"),
        (forged("low", Invariant, 1, &[1], 2, None), "the invariant holds in its last state"),
        (forged("low", Invariant, 1, &[1, 3], 3, None), "it ends in a run-time error"),
        (forged("low", Runtime, 1, &[1, 3], 3, None), "its violation is not one of its property"),
        (forged("runtime", Runtime, 1, &[1, 3], 3, None), "accepted"),
        (forged("runtime", Runtime, 1, &[1], 3, None), "its last step is no run-time error"),
        (forged("runtime", Runtime, 1, &[1, 3, 3], 3, None), "step 3 of the trail cannot be taken"),
        (forged("stays", Claim, 1, &[1], 3, None), "accepted"),
        (forged("stays", Claim, 1, &[1], 2, None), "its run satisfies the property"),
        (forged("ends", Cycle, 0, &[0, 0], 0, Some(0)), "its cycle is unfair"),
        (forged("ends", Cycle, 1, &[1, 2], 2, Some(1)), "its cycle is unfair"),
        (forged("ends", Cycle, 0, &[0], 0, Some(5)), "it has no cycle"),
        (forged("ends", Cycle, 0, &[], 0, Some(0)), "its cycle does not close"),
        (forged("ends", Cycle, 1, &[1], 3, Some(0)), "its cycle does not close"),
        (forged("ends", Cycle, 1, &[1], 3, Some(1)), "its run satisfies the property"),
        (forged("moves", Cycle, 1, &[1], 3, Some(1)), "accepted"),
    ] {
        assert_eq!(outcome, expected);
    }
}

#[test]
fn a_witness_is_replayed_with_numbers_of_any_size() {
    let model = compile(
        "Transition System value f : int --> int local x : int where x = 0
         Transition leap: modvar x modrel x' > x + 100000000000000000000 Invariant small: f(x) != 7",
    );
    let (relation, budget) = (model.ir().relation.as_ref().unwrap(), &ExactStepper::budget());
    let mut terms = relation.terms.copy(budget).unwrap();
    let mut replayed = |digits: &str| {
        let [zero, leap, seven] =
            ["0", digits, "7"].map(|it| terms.number(&crate::logic::Number::parse(it, budget).unwrap()).unwrap());
        let witness = Witness {
            initial: List::of(budget, &[zero]).unwrap(),
            points: List::of(budget, &[(terms.apply(relation.functions[0].1, &[leap]).unwrap(), seven)]).unwrap(),
            rules: List::of(budget, &[0]).unwrap(),
            choices: List::of(budget, &[leap]).unwrap(),
        };
        from_witness(&model, Property::Declared(0), &terms, &witness)
    };
    assert!(replayed("100000000000000000000").is_none());
    let trail = replayed("100000000000000000001").unwrap().trail().to_bytes();
    let found = model.replay(&Trail::from_bytes(&trail).unwrap()).unwrap();
    assert_eq!(found.trace().next().unwrap().chosen[0].value, "100000000000000000001");
    assert_eq!((&found.initial()[1].name[..], &found.initial()[1].value[..]), ("f(100000000000000000001)", "7"));
}
