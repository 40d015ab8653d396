//! The options of the EDA and of directed search, and the file of a learned model.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn each_engine_is_named_in_the_result() {
    for engine in ["eda", "random", "astar"] {
        let result = Sandbox::new().run(&format!("check race.pml --json --engine {engine}")).exits(1).first_result();
        assert_eq!(result["engine"], json!(engine));
        assert_eq!(result["ngrams"][0]["statements"][0]["line"].is_u64(), engine == "eda");
    }
}

#[test]
fn the_report_explains_the_bug_by_ngrams() {
    Sandbox::new().run("check embrace.pml --engine eda").exits(1).says("generations").says("best paths repeat most");
}

#[test]
fn an_option_overrides_the_preset() {
    let command = "check vast.pml --json --engine eda --eda-preset paper --eda-generations 2 --depth 9";
    let result = Sandbox::new().run(command).exits(3).first_result();
    assert_eq!((&result["reason"], &result["generation"]["number"]), (&json!("incomplete"), &json!(2)));
    // Every path goes one step too far, and the elite is not sampled again.
    assert_eq!(result["transitions"], json!((150 + 149) * 10));
}

#[test]
fn a_saved_model_loads_again() {
    let sandbox = Sandbox::new();
    sandbox.run("check race.pml --engine eda --eda-save race.ngrams").exits(1);
    let command = "check race.pml --json --engine eda --eda-load race.ngrams";
    assert!(sandbox.run(command).exits(1).first_result()["notes"].is_null());
}

#[test]
fn bad_options_and_files_are_refused() {
    let cases = [
        ("--eda-save out.ngrams", "--engine eda"),
        ("--engine eda --eda-save race.pml", "overwrite a source file"),
        ("--engine eda --eda-load missing.ngrams", "cannot read the n-gram model"),
        ("--engine eda --eda-load race.pml", "not an n-gram model"),
        ("--eda-selection 1.5", "from 0 to 1"),
        ("--eda-population 0", "--eda-population"),
        ("--eda-context 8", "--eda-context"),
        ("--weight nan", "not negative"),
    ];
    for (options, words) in cases {
        Sandbox::new().run(&format!("check race.pml {options}")).refuses(words);
    }
}
