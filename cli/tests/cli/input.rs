//! Finding and reading a model's files.

use encoding_rs::{Encoding, SHIFT_JIS, WINDOWS_1252};

use crate::sandbox::{Run, Sandbox};

fn greeter(greeting: &str) -> String {
    // In Shift-JIS the second byte of 表 is a backslash, which would join the next line or escape the quote.
    format!("// {greeting}\ninit {{\n  printf(\"{greeting}\");\n  assert(false)\n}}")
}

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_trace() {
    let (french, japanese) = ("déjà vu, à côté", "これは状態の一覧表");
    for (greeting, bytes) in [
        (french, greeter(french).into_bytes()),
        (french, format!("\u{feff}{}", greeter(french)).into_bytes()),
        (french, greeter(french).replace('\n', "\r\n").into_bytes()),
        (french, greeter(french).replace('\n', "\r").into_bytes()),
        (french, encoded(&greeter(french), WINDOWS_1252)),
        (japanese, encoded(&greeter(japanese), SHIFT_JIS)),
        (japanese, utf16(&greeter(japanese), u16::to_le_bytes)),
        (japanese, utf16(&greeter(japanese), u16::to_be_bytes)),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("greeter.pml", &bytes).write("outer.pml", "#include \"greeter.pml\"\n");
        let from_pipe = sandbox.run_with_input("check - --json", &bytes);
        for run in [sandbox.run("check greeter.pml --json"), sandbox.run("check outer.pml --json"), from_pipe] {
            let trace = &run.exits(1).first_result()["trace"];
            assert_eq!(trace[0]["output"], greeting);
            assert_eq!(trace[1]["line"], 4);
        }
    }
}

#[test]
fn a_claim_is_decoded_like_a_model() {
    let sandbox = Sandbox::new();
    sandbox.write("claim.ltl", utf16("ltl low { [] (dial < 3) }", u16::to_le_bytes));
    sandbox.run("check dial.pml --claim claim.ltl").exits(1).says("low: violated");
}

#[test]
fn an_include_is_found_beside_its_includer_and_then_in_the_given_folders() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/main.pml", "#include \"sub/a.h\"\ninit { assert(B == 1 && C == 2) }")
        .write("src/sub/a.h", "#include \"b.h\"\n#include \"c.h\"\n")
        .write("src/sub/b.h", "#define B 1\n")
        .write("first/b.h", "#define B 9\n")
        .write("first/c.h", "#define C 2\n")
        .write("second/c.h", "#define C 9\n");
    sandbox.run("check src/main.pml -Ifirst -I second").exits(0);
    sandbox.run("check src/main.pml -I second -Ifirst").exits(1);
    sandbox.run("check src/main.pml").refuses("c.h");
}

#[test]
fn a_file_is_one_file_by_whatever_path_it_is_included() {
    let sandbox = Sandbox::new();
    sandbox
        .write("main.pml", "#include \"once.h\"\n#include \"sub/again.h\"\ninit { x++ }")
        .write("once.h", "#pragma once\nbyte x;\n")
        .write("sub/again.h", "#include \"../once.h\"\n");
    sandbox.run("check main.pml").exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_header_includes_what_lies_beside_the_link() {
    let sandbox = Sandbox::new();
    sandbox
        .write("main.pml", "byte x; init {\n#include \"a/step.h\"\n#include \"b/step.h\"\nassert(x == 1) }")
        .write("a/step.h", "#include \"value.h\"\n")
        .write("a/value.h", "x = 1;\n")
        .write("b/value.h", "x = 2;\n");
    std::os::unix::fs::symlink("../a/step.h", sandbox.path("b/step.h")).unwrap();
    sandbox.run("check main.pml").exits(1);
}

#[test]
fn a_define_may_follow_a_space() {
    for define in ["-DTOP=3", "-D TOP=3"] {
        assert_eq!(Sandbox::new().run(&format!("check {define} climb.pml --json")).first_result()["steps"], 8);
    }
}

#[test]
fn a_path_may_have_spaces() {
    let sandbox = Sandbox::new();
    sandbox.write("my models/a b.pml", "#include \"c d.h\"\n").write("my models/c d.h", "init { assert(false) }");
    Run::of(sandbox.command("check").arg("my models/a b.pml")).exits(1).says("c d.h:1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_need_not_be_unicode() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

    let folder = Path::new(OsStr::from_bytes(b"mod\xe8les"));
    let (model, trail) = (folder.join("main.pml"), folder.join("bug.trail"));
    let sandbox = Sandbox::new();
    sandbox.write(&model, "#include \"body.h\"\n").write(folder.join("body.h"), "init { assert(false) }");
    Run::of(sandbox.command("check").arg(&model).arg("--trail").arg(&trail)).exits(1);
    Run::of(sandbox.command("replay").arg(&model).arg(&trail)).exits(1);
}

#[test]
fn other_languages_are_refused_unless_the_file_is_promela_after_all() {
    let sandbox = Sandbox::new();
    sandbox.write("model.fts", "init { skip }");
    sandbox.run("check model.fts").refuses("expected `Transition System`");
    sandbox.run("check model.fts --lang promela").exits(0);
}

#[test]
#[cfg(unix)]
fn what_is_no_ordinary_file_refuses_wherever_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/file", "");
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 30).unwrap();
    for (path, words) in [("folder", "directory"), ("/dev/zero", "device"), ("huge", "larger than")] {
        sandbox.write("outer.pml", format!("#include \"{path}\"\n"));
        sandbox.run("check outer.pml").refuses(words);
        for command in ["check", "simulate", "check dial.pml --claim", "replay dial.pml"] {
            sandbox.run(&format!("{command} {path}")).refuses(words);
        }
    }
    Run::of(sandbox.command("check -").stdin(std::fs::File::open("/dev/zero").unwrap())).refuses("larger than");
}
