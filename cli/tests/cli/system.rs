//! A machine that is short of memory, and pipes that stall.

use std::process::Stdio;

use crate::sandbox::{Run, Sandbox};

#[test]
fn the_default_budget_shrinks_to_fit_with_a_warning() {
    let report = Sandbox::new().run_after("ulimit -v 150000", "check vast.pml --json --engine dfs").exits(3).json();
    assert_eq!(report["results"][0]["reason"], "memory");
    assert_eq!(report["diagnostics"][0]["severity"], "warning");
    let run = Sandbox::new().run_after("ulimit -v 150000", "check dial.pml").exits(0);
    assert!(run.stderr.contains("will not grant the usual 2 GiB"), "{}", run.stderr);
}

#[test]
fn an_explicit_budget_does_not_shrink() {
    Sandbox::new().run_after("ulimit -v 150000", "check dial.pml --memory 200M").refuses("cannot have 200 MiB");
}

#[test]
fn the_time_limit_covers_waiting_for_the_model() {
    let sandbox = Sandbox::new();
    for model in ["-", "/dev/stdin"] {
        let mut child = sandbox.command(&format!("check {model} --time 50ms")).stdin(Stdio::piped()).spawn().unwrap();
        let _still_open = child.stdin.take();
        Run::from(child.wait_with_output().unwrap()).refuses("--time ran out");
    }
}
