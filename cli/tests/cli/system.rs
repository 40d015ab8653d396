//! A machine that is short of memory or disk, and pipes that close or stall.

use std::fs::File;
use std::io;
use std::process::Stdio;

use crate::sandbox::{GIMLET, Run, Sandbox};

/// Runs the binary from a shell that has first done `setup`.
fn limited(sandbox: &Sandbox, setup: &str, arguments: &str) -> Run {
    Run::of(sandbox.program("sh").args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), GIMLET]))
}

#[test]
fn the_default_budget_shrinks_to_fit_with_a_warning() {
    let report = limited(&Sandbox::new(), "ulimit -v 150000", "check vast.pml --json --engine dfs").exits(3).json();
    assert_eq!(report["results"][0]["reason"], "memory");
    assert_eq!(report["diagnostics"][0]["severity"], "warning");
    let run = limited(&Sandbox::new(), "ulimit -v 150000", "check dial.pml").exits(0);
    assert!(run.stderr.contains("will not grant the usual 2 GiB"), "{}", run.stderr);
}

#[test]
fn an_explicit_budget_does_not_shrink() {
    limited(&Sandbox::new(), "ulimit -v 150000", "check dial.pml --memory 200M").refuses("cannot have 200 MiB");
}

#[test]
fn a_trail_that_cannot_be_written_leaves_the_old_one_and_keeps_the_results() {
    let sandbox = Sandbox::new();
    sandbox.write("out/bug.trail", "older");
    let run = limited(&sandbox, "trap '' XFSZ; ulimit -f 0", "check race.pml --json --trail out/bug.trail");
    let report = run.exits(2).json();
    assert_eq!(report["results"][0]["verdict"], "violated");
    assert_eq!(report["diagnostics"][0]["file"], "out/bug.trail");
    assert_eq!(sandbox.read("out/bug.trail"), b"older");
    assert_eq!(sandbox.list("out"), ["bug.trail"]);
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let sandbox = Sandbox::new();
    for arguments in ["check race.pml", "check race.pml --json", "simulate dial.pml", "--help"] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Run::of(sandbox.command(arguments).stdout(full)).refuses("cannot write the output: no space left");
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_run() {
    let sandbox = Sandbox::new();
    let (_, writer) = io::pipe().unwrap();
    Run::of(sandbox.command("simulate dial.pml --steps 999999999999").stdout(writer)).refuses("broken pipe");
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
