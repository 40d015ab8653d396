//! The automaton accepts what the formula means, and has the shape that the cycle search relies on.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::super::{Buchi, BuchiEdge, holds_on_lasso, translate};
use super::notation::parse;
use super::random::Random;
use super::{Letter, accepts_lasso, reached_from, reaches_universal};
use crate::model::formula::{Formula, Node, NodeId};

/// Set `GIMLET_LTL_ROUNDS` to multiply the number of random formulas.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("GIMLET_LTL_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a number of rounds"))
}

fn holds(formula: &Formula, word: &[Letter], cycle_start: usize) -> bool {
    holds_on_lasso(formula, word.len(), cycle_start, |position, proposition| word[position] >> proposition & 1 == 1)
}

/// Whether the letters from `at` on spell out that `node` has the value `wanted`, whatever follows them.
fn informs(formula: &Formula, node: NodeId, wanted: bool, prefix: &[Letter], at: usize) -> bool {
    if at == prefix.len() {
        return false;
    }
    let is = |operand, value| informs(formula, operand, value, prefix, at);
    let now = |operand| is(operand, wanted);
    let later = |operand| informs(formula, operand, wanted, prefix, at + 1);
    match (formula.nodes[node as usize], wanted) {
        (Node::Constant(value), _) => value == wanted,
        (Node::Proposition(proposition), _) => (prefix[at] >> proposition & 1 == 1) == wanted,
        (Node::Not(a), _) => is(a, !wanted),
        (Node::And(a, b), true) | (Node::Or(a, b), false) => now(a) && now(b),
        (Node::And(a, b), false) | (Node::Or(a, b), true) => now(a) || now(b),
        (Node::Implies(a, b), true) => is(a, false) || now(b),
        (Node::Implies(a, b), false) => is(a, true) && now(b),
        (Node::Equivalent(a, b), _) => (is(a, true) && now(b)) || (is(a, false) && is(b, !wanted)),
        (Node::Next(a), _) => later(a),
        (Node::Always(_), true) | (Node::Eventually(_), false) => false,
        (Node::Always(a), false) | (Node::Eventually(a), true) => now(a) || later(node),
        (Node::Until(a, b) | Node::WeakUntil(a, b), true) | (Node::Release(a, b), false) => {
            now(b) || (now(a) && later(node))
        }
        (Node::Until(a, b) | Node::WeakUntil(a, b), false) | (Node::Release(a, b), true) => {
            now(b) && (now(a) || later(node))
        }
    }
}

fn check_shape(automaton: &Buchi, text: &str) {
    let states = &automaton.states;
    let targets = |keep_accepting: bool| -> Vec<Vec<usize>> {
        let kept = |state: &super::super::buchi::BuchiState| keep_accepting || !state.accepting;
        states
            .iter()
            .map(|from| from.edges.iter().filter(|_| kept(from)).map(|edge| edge.target as usize).collect())
            .collect()
    };
    let (all, rejecting) = (targets(true), targets(false));
    let reached: Vec<_> = (0..states.len()).map(|state| reached_from(state, &all)).collect();
    let on_rejecting_cycle: Vec<_> = (0..states.len()).map(|state| reached_from(state, &rejecting)[state]).collect();
    assert!(states.iter().filter(|state| state.universal).count() <= 1, "two universal states: {text}");
    for (index, state) in states.iter().enumerate() {
        let is_sink = state.accepting && state.edges == [BuchiEdge { guard: vec![], target: index as u32 }];
        assert_eq!(state.universal, is_sink, "{text}");
        assert!(index == 0 || reached[0][index], "an unreachable state: {text}");
        let useful = (0..states.len()).any(|other| reached[index][other] && states[other].accepting);
        assert!(useful || (states.len() == 1 && state.edges.is_empty()), "a useless state: {text}");
        let mut component = (0..states.len()).filter(|&other| reached[index][other] && reached[other][index]);
        if !reached[index][index] {
            assert!(!state.accepting, "an accepting state on no cycle: {text}");
        } else if !component.any(|other| on_rejecting_cycle[other]) {
            assert!(state.accepting, "a component that should accept throughout: {text}");
        }
        assert!(state.edges.is_sorted_by_key(|edge| !states[edge.target as usize].accepting), "edge order: {text}");
    }
}

/// Allows one formula in a thousand to be refused, and wants both verdicts to be common.
fn check_random_formulas(count: u64, generate: fn(&mut Random) -> String) {
    let (mut refused, mut verdicts) = (0, [0; 2]);
    for seed in seeds(count) {
        let mut random = Random::new(seed);
        let text = generate(&mut random);
        let formula = parse(&text);
        let Ok(automaton) = translate(&formula) else {
            refused += 1;
            continue;
        };
        if automaton.states.len() <= 200 {
            check_shape(&automaton, &text);
        }
        for _ in 0..16 {
            let length = 1 + random.below(7);
            let (word, cycle_start) = (random.word(length), random.below(length));
            let expected = holds(&formula, &word, cycle_start);
            assert_eq!(
                accepts_lasso(&automaton, &word, cycle_start),
                expected,
                "{text} on {word:?} from {cycle_start}"
            );
            verdicts[usize::from(expected)] += 1;
            if informs(&formula, formula.root(), true, &word, 0) {
                assert!(reaches_universal(&automaton, &word), "{text} misses the good prefix {word:?}");
            }
        }
    }
    assert!(refused * 1000 <= seeds(count).end, "{refused} refused");
    assert!(verdicts[0] < 5 * verdicts[1] && verdicts[1] < 5 * verdicts[0], "{verdicts:?}");
}

#[test]
fn random_formulas_agree_with_direct_evaluation() {
    check_random_formulas(20_000, |random| {
        let size = 2 + random.below(13);
        random.formula(size)
    });
}

#[test]
fn fairness_formulas_agree_with_direct_evaluation() {
    check_random_formulas(3_000, Random::fairness_formula);
}

/// These have too many levels to jump and too many states to simulate, which small formulas never do.
#[test]
fn wide_fairness_agrees_with_direct_evaluation() {
    for shape in ["GF(a & b)", "(FGa > GFb)", "(GFa > GFb)", "GF(a & Xb)"] {
        let pair =
            |index: u32| shape.replace('a', &format!("p{}", 2 * index)).replace('b', &format!("p{}", 2 * index + 1));
        let formula = parse(&(0..6).map(pair).collect::<Vec<_>>().join(" & "));
        let automaton = translate(&formula).unwrap();
        let mut random = Random::new(0);
        let mut verdicts = [0; 2];
        for _ in seeds(200) {
            let word: Vec<_> = (0..2 + random.below(7)).map(|_| random.below(1 << 12) as Letter).collect();
            let expected = holds(&formula, &word, 1);
            assert_eq!(accepts_lasso(&automaton, &word, 1), expected, "{shape} on {word:?}");
            verdicts[usize::from(expected)] += 1;
        }
        assert!(verdicts[0] > 0 && verdicts[1] > 0, "{shape}: {verdicts:?}");
    }
}

#[test]
fn direct_evaluation_follows_the_cycle() {
    // The word is a, b, then (nothing, a) for ever.
    let word = [0b01, 0b10, 0b00, 0b01];
    for text in ["GFa", "FG!b", "a U b", "XXX(a & X!a & XXa)", "XX(!b W 0)", "b R (a | b)", "G(b > X!a)", "a = Xb"] {
        assert!(holds(&parse(text), &word, 2), "{text}");
    }
    for text in ["GFb", "FGa", "XX(!b U b)", "b R a", "XXXFb", "a W (!a & !b)"] {
        assert!(!holds(&parse(text), &word, 2), "{text}");
    }
}

#[test]
fn the_universal_state_is_reached_at_the_letter_that_decides() {
    let (a, b) = (0b01, 0b10);
    let cases: [(&str, &[Letter]); 8] = [
        ("!Ga", &[a, a, 0]),
        ("!(a W b)", &[a, 0]),
        ("!(a U b)", &[a, a, 0]),
        ("!G(a > Xb)", &[0, a, a]),
        ("!(Ga & GFb)", &[a, b]),
        ("!(G(a > Fb) & G!(a & b))", &[a, a | b]),
        // These are decided before the formula has been read to its end.
        ("F(a & X(b | !b))", &[0, a]),
        ("a & X((a & b) | (!a & b) | !b)", &[a]),
    ];
    for (text, prefix) in cases {
        let automaton = translate(&parse(text)).unwrap();
        assert!(reaches_universal(&automaton, prefix), "{text}");
        assert!(!reaches_universal(&automaton, &prefix[..prefix.len() - 1]), "{text}");
    }
}
