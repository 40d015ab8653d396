//! Labelled graphs in the Aldebaran format: what is read, what is refused, and what a trace shows.

use gimlet_kernel::{
    CompileError, Counterexample, Engine, Model, NoIncludes, Options, Severity, Source, SourceFile, TrailError, Verdict,
};
use gimlet_tests::{MEMORY, check_model, options};

const VENDING_MACHINE: &str = include_str!("../../examples/vending_machine.aut");

fn read(text: &str) -> Result<Model, CompileError> {
    Model::compile(&Source::aldebaran(SourceFile::new("g.aut", text)), &mut NoIncludes)
}

fn deadlock(text: &str) -> Counterexample {
    check_model(&read(text).unwrap(), &Options::default(), MEMORY).results.remove(0).counterexample.unwrap()
}

/// The label, the line and the state reached.
fn trace(found: &Counterexample) -> Vec<String> {
    found
        .trace()
        .map(|step| format!("{} @{} {}", step.statement.text, step.statement.line, step.changes[0].value))
        .collect()
}

#[test]
fn every_engine_finds_the_deadlock_and_shows_the_labels_lines_and_states_of_the_file() {
    for engine in [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Random, Engine::Eda] {
        let mut report = check_model(&read(VENDING_MACHINE).unwrap(), &options(|it| it.engine = engine), MEMORY);
        let found = report.results.remove(0).counterexample.unwrap();
        assert_eq!(trace(&found), ["coin @2 1", "choose(coffee, black) @5 3", "out of beans @8 5", "refund @11 7"]);
    }
}

#[test]
fn a_graph_holds_when_its_dead_ends_are_out_of_reach() {
    let model = read("des (2, 3, 3)\n(1, lost, 0)\n(2, a, 2)\n(1, a, 2)").unwrap();
    let outcome = check_model(&model, &Options::default(), MEMORY).results.remove(0);
    assert_eq!((outcome.verdict, outcome.states), (Verdict::Holds, 1));
    assert_eq!(outcome.unreached.iter().map(|it| &it.text).collect::<Vec<_>>(), ["lost"]);
    assert_eq!(deadlock("des (0, 0, 1)").steps(), 0);
}

#[test]
fn a_label_is_all_between_the_outer_commas() {
    for (written, label) in [
        ("i", "i"),
        (" send(1, 2) ", "send(1, 2)"),
        (r#""G !f(1, ")"), 3)""#, r#"G !f(1, ")"), 3)"#),
        (r#"say "hi""#, r#"say "hi""#),
        (r#"" é\""#, r" é\"),
        (r#""""#, ""),
    ] {
        assert_eq!(trace(&deadlock(&format!("des (0,1,2)\n(0,{written},1)"))), [format!("{label} @2 1")]);
    }
}

#[test]
fn a_trail_fits_any_spelling_of_its_graph_and_no_other() {
    let found = deadlock("des (2, 2, 3)\n(1, \"b\", 0)\n(2, \"a\", 1)\n");
    for text in [
        "des(2,2,3)     \n(1,b,0)\n(2,a,1)",
        "\u{feff}des (2, 2, 3)\r\n(1, \"b\", 0)\r\n(2, \"a\", 1)\r\n\u{1a}",
        "\n DES ( 2 ,\t2 , 3 )\r\r\t( 1 , \"b\" , 00 ) \r(2, a, 1)\n\n",
    ] {
        let model = Model::compile(&found.trail().source(SourceFile::new("g", text)), &mut NoIncludes).unwrap();
        assert_eq!(model.replay(found.trail()).unwrap().message(), "no transition leaves state 0");
    }
    let other = read("des (2, 2, 3)\n(1, c, 0)\n(2, a, 1)").unwrap();
    assert!(matches!(other.replay(found.trail()), Err(TrailError::OtherModel(_))));
}

#[test]
fn every_error_has_its_place() {
    for (text, place, underlined, words) in [
        (" \n", (1, 1), "", "empty"),
        ("active proctype p() {}", (1, 1), "active", "expected `des`"),
        ("des (0, 1)", (1, 10), ")", "expected `,`"),
        ("des (0, 0, 1) x", (1, 15), "x", "end of the line"),
        ("des (1, 0, 1)", (1, 6), "1", "state 1 is out of range"),
        ("des (0, 4194304, 1)", (1, 9), "4194304", "the limit is 4194303"),
        ("des (0, 0, 99999999999999999999999)", (1, 12), "99999999999999999999999", "too large"),
        ("des (0, 4194303, 4294967295)\n(0, a, 1)", (1, 9), "4194303", "but the file has 1"),
        ("des (0, 1, 2)\r\n(0, a, 1)\r\n\r\n (1, a, 0)", (4, 2), "(", "one more than the 1"),
        ("des (0, 1, 2)\n(0, \"é\", 2)", (2, 10), "2", "state 2 is out of range"),
        ("des (0, 1, 2)\n(-1, a, 1)", (2, 2), "-", "expected the source state"),
        ("des (0, 1, 2)\n(0, 1)", (2, 5), "1", "expected a label"),
        ("des (0, 1, 2)\n(0, , 1)", (2, 5), ",", "expected a label"),
        ("des (0, 1, 2)\n(0, \"a, 1)", (2, 5), "\"", "quote"),
        ("des (0, 1, 2)\n(0, \", 1)", (2, 5), "\"", "quote"),
        ("des (0, 1, 2)\n(0, a, 1", (2, 9), "", "expected `)`"),
    ] {
        let error = read(text).unwrap_err().diagnostics.remove(0);
        let at = &error.position;
        assert_eq!(((at.line, at.column), &at.excerpt[at.highlight.clone()]), (place, underlined), "{text}");
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn states_that_the_file_never_mentions_cost_only_a_warning() {
    let text = "des (4294967294, 1, 4294967295)\n(4294967294, a, 3000000000)";
    assert_eq!(read(text).unwrap().warnings()[0].severity, Severity::Warning);
    assert_eq!(trace(&deadlock(text)), ["a @2 3000000000"]);
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let whole = VENDING_MACHINE.trim_end();
    assert!((0..whole.len()).all(|end| read(&whole[..end]).is_err()));
}

#[test]
fn a_graph_may_have_more_states_than_two_bytes_can_number() {
    let lines: String = (0..70_000).rev().map(|state| format!("({state}, tick, {})\n", state + 1)).collect();
    let found = deadlock(&format!("des (0, 70000, 70001)\n{lines}"));
    assert_eq!((found.steps(), found.message()), (70_000, "no transition leaves state 70000"));
}
