//! Every output of every command, against a closed pipe, a full disk, a bad path and a file that must be kept.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;

use crate::sandbox::{Run, Sandbox};

/// Each ends in an option that takes a file. `model` has both a violation and a proof.
const WRITERS: [&str; 10] = [
    "check model --claim claim --trail",
    "check model --claim claim --junit",
    "check model --claim claim --certificate",
    "check model --claim claim --engine eda --property safety --eda-save",
    "compile model --claim claim -o",
    "export model --to aut -o",
    "export model --to dot -o",
    "export model --to chc -o",
    "swarm merge --trail",
    "compile-monitor --propositions p --rule r=[]p -o",
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let body = "byte x; init { do :: x < 3 -> x++ :: else -> assert(false); break od }";
    sandbox.write("model", "#include \"body\"\n").write("body", body).write("claim", "ltl low { [] (x < 9) }");
    sandbox.run("swarm plan model --claim claim --jobs 1").exits(0);
    sandbox.run("swarm job --dir swarm --job 1 model --claim claim").exits(0);
    sandbox
}

#[test]
fn a_path_that_cannot_be_written_is_an_error() {
    let sandbox = sandbox();
    sandbox.write("kept/locked", "older");
    let mut permissions = fs::metadata(sandbox.path("kept/locked")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("kept/locked"), permissions).unwrap();
    symlink("loop", sandbox.path("loop")).unwrap();
    for writer in WRITERS {
        for (path, words) in [
            ("absent/file", "its folder does not exist"),
            ("absent/", "it names a folder"),
            ("kept", "it is a directory"),
            ("kept/locked", "it is read-only"),
            ("dial.pml/file", "not a directory"),
            ("loop", "symbolic links"),
            ("/dev/full", "it is a device"),
            (&"n".repeat(300), "too long"),
        ] {
            sandbox.run(&format!("{writer} {path}")).refuses(words);
        }
    }
    assert_eq!(sandbox.read("kept/locked"), b"older");
}

#[test]
fn a_full_disk_leaves_the_older_file_and_no_draft() {
    let sandbox = sandbox();
    sandbox.write("out/file", "older");
    for writer in WRITERS {
        sandbox.run_after("ulimit -f 0", &format!("{writer} out/file")).refuses("file too large");
    }
    for writer in ["check model --trail-dir out", "swarm plan model --dir out", "swarm job model --job 1 --dir swarm"] {
        sandbox.run_after("ulimit -f 0", writer).refuses("file too large");
    }
    assert_eq!((sandbox.list("out"), sandbox.read("out/file")), (vec!["file".into()], b"older".into()));
}

#[test]
fn a_disk_that_fills_during_the_search_does_not_cost_the_results() {
    let sandbox = Sandbox::new();
    sandbox.run("check race.pml --trail-dir out --trail out/climb.safety.trail").exits(1);
    let older = sandbox.read("out/climb.safety.trail");
    for output in ["--trail out/climb.safety.trail", "--trail-dir out", "--junit out/r.xml"] {
        let report =
            sandbox.run_after("ulimit -f 1", &format!("check climb.pml -DTOP=900 --json {output}")).exits(2).json();
        assert_eq!(report["results"][0]["verdict"], "violated");
        assert!(report["diagnostics"][0]["message"].as_str().unwrap().ends_with("file too large"));
    }
    sandbox.run_after("ulimit -f 1", "export climb.pml --to aut -o out/g.aut").refuses("file too large");
    assert_eq!(sandbox.read("out/climb.safety.trail"), older);
    assert_eq!(sandbox.list("out"), ["climb.safety.trail", "r.xml", "race.safety.trail"]);
    assert_eq!(crate::junit::outline(&sandbox, "out/r.xml"), ["climb.pml (errors) error unchecked"]);
}

#[test]
fn no_source_is_overwritten_by_any_name() {
    let sandbox = sandbox();
    for source in ["model", "body", "claim", "dial.pml"] {
        let before = sandbox.read(source);
        symlink(source, sandbox.path(format!("{source}-soft"))).unwrap();
        fs::hard_link(sandbox.path(source), sandbox.path(format!("{source}-hard"))).unwrap();
        // A file that is not read is known only by its extension.
        let is_named = source == "dial.pml";
        let names = [source.into(), format!("swarm/../{source}"), format!("{source}-soft"), format!("{source}-hard")];
        let reads = |writer: &&str| !(writer.contains("monitor") || source == "claim" && writer.starts_with("export"));
        for writer in WRITERS.into_iter().filter(|writer| is_named || reads(writer)) {
            for name in &names[..4 - usize::from(is_named)] {
                sandbox.run(&format!("{writer} {name}")).refuses("would overwrite a source file");
            }
        }
        assert_eq!(sandbox.read(source), before);
    }
    sandbox.run_after("exec <model", "check - --junit model-hard").refuses("would overwrite a source file");
    sandbox.run("swarm merge --trail swarm/plan.json").refuses("would overwrite");
    // Another model's include, and one that an error keeps from being read.
    symlink("body", sandbox.path("dial.safety.trail")).unwrap();
    sandbox.run("check dial.pml model --trail-dir .").refuses("would overwrite a source file");
    sandbox
        .write("broken", "#error early\n#include \"body\"\n")
        .run("check broken --junit body")
        .refuses("may include it");
}

#[test]
fn only_a_trail_replaces_a_trail() {
    let sandbox = sandbox();
    sandbox.run("check race.pml --trail saved").exits(1);
    sandbox.run("compile race.pml -o image").exits(0);
    let before = [sandbox.read("saved"), sandbox.read("image")];
    for writer in WRITERS {
        if !writer.ends_with("--trail") {
            sandbox.run(&format!("{writer} saved")).refuses("would overwrite a trail");
        }
        if !writer.starts_with("compile ") {
            sandbox.run(&format!("{writer} image")).refuses("would overwrite an image");
        }
    }
    assert_eq!([sandbox.read("saved"), sandbox.read("image")], before);
}

#[test]
fn no_output_replaces_another() {
    let sandbox = Sandbox::new();
    symlink("later", sandbox.path("link")).unwrap();
    symlink(".", sandbox.path("here")).unwrap();
    for outputs in [
        "--trail a --junit ./a",
        "--trail b --certificate here/b",
        "--trail link --certificate later",
        "--engine eda --eda-save c --trail c",
        "--trail-dir . --junit vast.safety.trail",
        "--json --junit d >d",
    ] {
        let run = sandbox.run_after("true", &format!("check vast.pml {outputs}")).exits(2);
        let said = if outputs.contains('>') { String::from_utf8(sandbox.read("d")).unwrap() } else { run.stderr };
        assert!(said.contains("goes to the same file"), "{outputs}: {said}");
    }
    // A second error's name is known only after the search.
    sandbox.write("two.pml", "init {\n if\n :: assert(1 == 2)\n :: assert(3 == 4)\n fi\n}");
    sandbox.run("check two.pml --max-errors 2 --trail-dir . --junit two.safety.2.trail").exits(2);
    assert_eq!(crate::junit::outline(&sandbox, "two.safety.2.trail")[1], "two.pml (errors) error input");
}

#[test]
fn a_link_stays_a_link() {
    let sandbox = Sandbox::new();
    symlink("later", sandbox.path("link")).unwrap();
    for model in ["race.pml", "embrace.pml"] {
        sandbox.run(&format!("check {model} --trail link")).exits(1);
        sandbox.run(&format!("replay {model} later")).exits(1);
    }
}

/// Those with `vast.pml` or many steps would not end, if they did not notice.
#[test]
fn standard_output_that_cannot_be_written_is_an_error() {
    let sandbox = sandbox();
    sandbox.run("check race.pml --trail bug").exits(1);
    for arguments in [
        "check vast.pml",
        "check dial.pml vast.pml --json --junit r.xml",
        "replay race.pml bug",
        "simulate dial.pml --steps 999999999999",
        "compile dial.pml -o image",
        "compile dial.pml -o image --json",
        "compile-monitor --propositions p --rule r=[]p -o rules",
        "export vast.pml --to aut",
        "export dial.pml --to smv",
        "swarm plan dial.pml --dir other",
        "swarm merge",
        "--help",
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Run::of(sandbox.command(arguments).stdout(full)).refuses("cannot write the output: no space left");
        let (_, closed) = io::pipe().unwrap();
        Run::of(sandbox.command(arguments).stdout(closed)).refuses("cannot write the output: broken pipe");
    }
    for arguments in ["check race.pml", "check race.pml --json", "replay race.pml bug", "export dial.pml --to dot"] {
        sandbox
            .run_after("ulimit -f 0", &format!("{arguments} >log"))
            .refuses("cannot write the output: file too large");
    }
}
