//! Valid models, from the tests' generators, to every engine.
//!
//! An input is choices: the first bytes decide how the model is checked, and the others what it is.

use gimlet_kernel::{Options, Source, SourceFile, Verdict};
use gimlet_tests::ltl_oracle::{Formula, NAMES};
use gimlet_tests::random_graph::{GROUPS, RandomGraph};
use gimlet_tests::{Dice, Palette, options, promela_with, random_fts, source};

use crate::agreement::{Subject, demand_agreement};
use crate::seeds::{self, Language};
use crate::{Target, relations};

const CHECKING_BYTES: usize = 80;

pub const PROMELA_ENGINES: Target = Target { name: "promela_engines", seeds: seeds::choices, run: run_promela };
pub const FTS_ENGINES: Target = Target { name: "fts_engines", seeds: seeds::choices, run: run_fts };

fn split(input: &[u8]) -> (Dice, Dice) {
    let (checking, model) = input.split_at(input.len().min(CHECKING_BYTES));
    (Dice::loaded(checking), Dice::loaded(model))
}

/// With the verdict on the property `known`, if there is one. `GIMLET_SHOW=1` prints the model.
fn judge(language: Language, text: &str, question: &Options, holds: Option<bool>, dice: &mut Dice) -> bool {
    if std::env::var_os("GIMLET_SHOW").is_some() {
        eprintln!("{text}");
    }
    let (source, files) = (&language(SourceFile::new("model", text)), &[("model", text)]);
    let model = &source.compile().unwrap_or_else(|error| panic!("the model is refused: {error}"));
    let subject = Subject { source, files, model, question, fuel: 20_000, variants: 3, is_small: true };
    let results = demand_agreement(&subject, dice);
    if let Some(holds) = holds {
        let outcome = results.iter().find(|outcome| outcome.property == "known").unwrap();
        let is_open = matches!(outcome.verdict, Verdict::Inconclusive(_));
        assert!(is_open || (outcome.verdict == Verdict::Holds) == holds, "the oracle differs: {outcome}");
    }
    true
}

fn run_promela(input: &[u8]) -> bool {
    let (mut checking, mut dice) = split(input);
    let question = options(|it| {
        [it.fair, it.ignore_deadlocks, it.ignore_assertions] = [40, 40, 30].map(|chance| checking.percent(chance));
    });
    if dice.percent(85) {
        let palette = checking.pick(&[Palette::Common, Palette::Common, Palette::Whole]);
        let text = promela_with(palette, dice);
        // The whole palette has a few combinations that are not Promela.
        let is_refused = matches!(palette, Palette::Whole) && source(&text).compile().is_err();
        return !is_refused && judge(Source::promela, &text, &question, None, &mut checking);
    }
    // A process is a group that is weakly fair.
    let (graph, formula) = graph_and_formula(&mut dice, &[1, 4], &["[<="]);
    let mut text = String::from("byte s;\n");
    for (bit, name) in NAMES.iter().enumerate() {
        text += &format!("#define {name} (false{})\n", states_with(&graph, bit, " || s == "));
    }
    for group in [1, 4] {
        let edges = graph.edges.iter().filter(|edge| edge.2 == group);
        let moves: String = edges.map(|(from, to, _)| format!(" :: d_step {{ s == {from} -> s = {to} }}")).collect();
        text += &format!("active proctype g{group}() {{ end: do :: s == 99{moves} od }}\n");
    }
    text += &format!("ltl known {{ {} }}\n", formula.text);
    let holds = !graph.all_runs(if question.fair { GROUPS } else { 0 }).satisfies(0, &formula.negated());
    judge(Source::promela, &text, &question, Some(holds), &mut checking)
}

fn run_fts(input: &[u8]) -> bool {
    let (mut checking, mut dice) = split(input);
    let (text, holds) = match dice.below(8) {
        0 | 1 => (random_fts(dice, true), None),
        2..5 => (random_fts(dice, false), None),
        5 | 6 => (relations::model(&mut || dice.below(256) as u32), None),
        _ => {
            let (graph, formula) = graph_and_formula(&mut dice, &[0, 1, 2, 4, 8], &["[<=", "V"]);
            (fts_of(&graph, &formula), Some(!graph.all_runs(GROUPS).satisfies(0, &formula.negated())))
        }
    };
    judge(Source::fts, &text, &Options::default(), holds, &mut checking)
}

/// Each edge is in one of the `groups`, and the formula has none of the operators that the language `lacks`.
fn graph_and_formula(dice: &mut Dice, groups: &[usize], lacks: &[&str]) -> (RandomGraph, Formula) {
    let mut graph = RandomGraph::new(dice);
    graph.edges.iter_mut().for_each(|edge| edge.2 = groups[edge.2 % groups.len()]);
    loop {
        let formula = Formula::random(dice);
        if !lacks.iter().any(|operator| formula.text.contains(operator)) {
            return (graph, formula);
        }
    }
}

fn states_with(graph: &RandomGraph, bit: usize, before: &str) -> String {
    let states = graph.letters.iter().enumerate().filter(|(_, letter)| *letter >> bit & 1 != 0);
    states.map(|(state, _)| format!("{before}{state}")).collect()
}

/// A transition for each group.
fn fts_of(graph: &RandomGraph, formula: &Formula) -> String {
    let mut text = format!("Transition System\nlocal s : [0..{}] where s = 0\n", graph.letters.len());
    for (bit, name) in NAMES.iter().enumerate() {
        text += &format!("macro {name} = false{}\n", states_with(graph, bit, " || s = "));
    }
    for (group, fairness) in [(0, ""), (1, "Just"), (2, "Compassionate"), (4, "Just"), (8, "Compassionate")] {
        let edges = graph.edges.iter().filter(|edge| edge.2 == group);
        let moves: String = edges.map(|(from, to, _)| format!(" || s = {from} && s' = {to}")).collect();
        text += &format!("Transition g{group} {fairness}: modvar s modrel false{moves}\n");
    }
    let formula = formula.text.replace('X', "()").replace('U', "Until").replace('W', "Awaits");
    text + &format!("Property known: {formula}\n")
}
