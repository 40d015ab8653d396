//! Automata stay small where they can, and formulas past the limits are refused.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::super::terms::MAX_DEPTH;
use super::super::{TooLarge, translate};
use super::notation::parse;
use super::reads;
use crate::model::formula::{Formula, Node, NodeId};

/// States and edges.
fn size(formula: &Formula) -> Result<(usize, usize), TooLarge> {
    let states = translate(formula)?.states;
    Ok((states.len(), states.iter().map(|state| state.edges.len()).sum()))
}

/// `count` copies of `shape`, each with its own `a` and `b`.
fn conjunction(shape: &str, count: usize) -> String {
    let copy = |index| shape.replace('a', &format!("p{}", 2 * index)).replace('b', &format!("p{}", 2 * index + 1));
    format!("({})", (0..count).map(copy).collect::<Vec<_>>().join(" & "))
}

/// The negation of a response property under `count` assumptions.
fn unanswered_despite(shape: &str, count: usize) -> Formula {
    parse(&format!("!({} > G(p62 > Fp63))", conjunction(shape, count)))
}

/// `depth` operators, each over the one before and a new proposition.
fn nested(depth: u32, operator: impl Fn(u32, NodeId, NodeId) -> Node) -> Formula {
    let mut formula = Formula::default();
    let mut inner = formula.push(Node::Proposition(0));
    for level in 1..=depth {
        let fresh = formula.push(Node::Proposition(level));
        inner = formula.push(operator(level, inner, fresh));
    }
    formula
}

#[test]
fn common_patterns_are_small() {
    let cases = [
        ("1", (1, 1)),
        ("Ga & F!a", (1, 0)),
        ("Ga", (1, 1)),
        ("Fa", (2, 3)),
        ("GFa", (2, 4)),
        ("FGa", (2, 3)),
        ("a U b", (2, 3)),
        ("!(a W b)", (2, 3)),
        ("a U (b U c)", (3, 6)),
        ("G(a > Xb)", (2, 4)),
        ("G(a > Fb)", (2, 5)),
        ("!G(a > Fb)", (2, 3)),
        ("!G(a > (b U c))", (3, 6)),
        ("!(GFa > GFb)", (3, 6)),
        ("FGa & FGb & FGc", (2, 3)),
    ];
    for (text, expected) in cases {
        assert_eq!(size(&parse(text)), Ok(expected), "{text}");
    }
}

#[test]
fn fairness_costs_one_state_for_each_condition() {
    assert_eq!(size(&unanswered_despite("GFa", 12)), Ok((14, 105)));
    assert_eq!(size(&unanswered_despite("GFa", 20)), Ok((22, 253)));
    assert_eq!(size(&unanswered_despite("(FGa > GFb)", 12)), Ok((14, 337)));
    assert_eq!(size(&unanswered_despite("(FGa > GFb)", 20)), Ok((22, 585)));
}

#[test]
fn recurring_steps_cost_two_states_each() {
    assert_eq!(size(&unanswered_despite("GF(a & Xb)", 20)), Ok((41, 83)));
}

#[test]
fn strong_fairness_costs_one_component_for_each_subset() {
    for count in [2, 4, 8] {
        let (states, _) = size(&unanswered_despite("(GFa > GFb)", count)).unwrap();
        assert_eq!(states, 2 + (1 << count) * (count / 2 + 1));
    }
}

#[test]
fn negated_responses_cost_one_state_each() {
    assert_eq!(size(&parse(&format!("!{}", conjunction("G(a > Fb)", 12)))), Ok((13, 25)));
}

#[test]
fn a_letter_that_meets_every_condition_loops_on_an_accepting_state() {
    let states = translate(&parse(&conjunction("GFa", 20))).unwrap().states;
    let targets: Vec<_> = states[0].edges.iter().filter(|edge| reads(edge, u64::MAX)).map(|edge| edge.target).collect();
    assert!(states[0].accepting);
    assert_eq!(targets, [0]);
}

#[test]
fn a_wide_condition_that_can_never_be_met_leaves_nothing() {
    let wide = format!("GF(p100 & p101 & !{}) & G(!p100 | !p101)", conjunction("a", 40));
    assert_eq!(size(&parse(&wide)), Ok((1, 0)));
}

#[test]
fn long_chains_are_translated() {
    assert_eq!(size(&nested(10_000, |_, a, b| Node::And(a, b))), Ok((2, 2)));
    assert_eq!(size(&nested(10_000, |_, a, b| Node::Implies(b, a))), Ok((2, 10_002)));
    assert_eq!(size(&nested(10_000, |_, a, _| Node::Not(a))), Ok((2, 2)));
    let alternating = |level, a, _| if level % 2 == 0 { Node::Always(a) } else { Node::Eventually(a) };
    assert_eq!(size(&nested(10_000, alternating)), Ok((2, 4)));
}

#[test]
fn nesting_is_refused_just_past_its_limit() {
    assert_eq!(size(&nested(MAX_DEPTH, |_, a, _| Node::Next(a))).map(|(states, _)| states), Ok(MAX_DEPTH as usize + 2));
    assert_eq!(size(&nested(MAX_DEPTH + 1, |_, a, _| Node::Next(a))), Err(TooLarge));
}

#[test]
fn deep_formulas_fit_a_small_stack() {
    let operators: [fn(u32, NodeId, NodeId) -> Node; 5] = [
        |_, a, b| Node::Until(b, a),
        |_, a, b| Node::WeakUntil(a, b),
        |_, a, b| Node::Equivalent(a, b),
        |level, a, b| if level % 2 == 0 { Node::And(a, b) } else { Node::Or(a, b) },
        |level, a, b| [Node::Or(a, b), Node::Eventually(a), Node::And(a, b), Node::Always(a)][level as usize % 4],
    ];
    let translate_all = move || {
        for operator in operators {
            assert_eq!(size(&nested(10_000, operator)), Err(TooLarge));
            // Shallow enough to be unfolded, at which either answer will do.
            assert_ne!(size(&nested(MAX_DEPTH - 2, operator)), Ok((1, 0)));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(translate_all).unwrap().join().unwrap();
}

#[test]
fn exponential_automata_are_refused() {
    assert_eq!(size(&unanswered_despite("(GFa > GFb)", 20)), Err(TooLarge));
    assert_eq!(size(&parse(&format!("G(a > {}b)", "X".repeat(30)))), Err(TooLarge));
}
