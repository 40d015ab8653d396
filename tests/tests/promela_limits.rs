//! Large, deep and oddly saved Promela models: each is accepted or refused quickly, on a small stack.

use gimlet_kernel::{Model, NoIncludes};
use gimlet_tests::{source, states};

const GLOBALS: &str = "byte x, a[2]; chan c = [1] of { byte };";

/// The message of the refusal, if any, with a stack of 1 MiB.
fn objection(text: String) -> Option<String> {
    let compile = move || Some(Model::compile(&source(&text), &mut NoIncludes).err()?.diagnostics.remove(0).message);
    std::thread::Builder::new().stack_size(1 << 20).spawn(compile).unwrap().join().unwrap()
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("#define F(v) v\n{GLOBALS} init {{ {}{middle}{} }}", open.repeat(depth), close.repeat(depth))
}

/// `first`, and then `step` for each level, with `NEW` and `OLD` as the numbers of that level and the one before.
fn tower(first: &str, step: &str, last: &str) -> String {
    let level = |n: u32| step.replace("NEW", &(n + 1).to_string()).replace("OLD", &n.to_string()) + "\n";
    format!("{GLOBALS}\n{first}\n{}{last}", (0..40).map(level).collect::<String>())
}

#[test]
fn nesting_works_up_to_its_limit() {
    for (open, close, depth) in [
        ("if :: ", " fi", 195),
        ("atomic { ", " }", 195),
        ("for (x : 1..2) { ", " }", 195),
        ("{ ", " } unless { x }", 195),
        ("F(", ")", 195),
        ("a[", "]", 95),
        ("c?[eval(", ")]", 65),
    ] {
        assert_eq!(objection(nested(open, "x", close, depth)), None, "{open}");
        assert_eq!(objection(nested(open, "x", close, 1000)).unwrap(), "too many levels of nesting: the limit is 200");
    }
}

#[test]
fn long_chains_are_ordinary() {
    for (open, close) in [("x && ", ""), ("x + ", ""), ("(", " + x)"), ("(x || ", ")"), ("!", ""), ("x++; ", "")] {
        assert_eq!(objection(nested(open, "x", close, 10_000)), None, "{open}");
    }
    let options: String = (0..10_000).map(|value| format!(":: v = {value} ")).collect();
    assert_eq!(states(&format!("short v; init {{ if {options} fi }}")), 20_001);
    let jumps: String = (0..10_000).map(|label| format!("L{label}: goto L{};", label + 1)).collect();
    assert_eq!(states(&format!("init {{ {jumps} L10000: skip }}")), 3);
}

#[test]
fn what_multiplies_is_refused() {
    let escapes =
        format!("{GLOBALS} init {{ {{ {} }} unless {{ if {} fi }} }}", "x++;".repeat(2000), ":: x ".repeat(2000));
    for (text, what) in [
        (tower("#define M0 x;", "#define MNEW MOLD MOLD", "init { M40 }"), "tokens from macros"),
        (tower("#define M0(v) v##v", "#define MNEW(v) MOLD(v##v)", "init { M40(x) }"), "tokens from macros"),
        (tower("inline f0(v) { v }", "inline fNEW(v) { fOLD(v + v) }", "init { f40(x) }"), "tokens from inlines"),
        (tower("typedef T0 { byte l, r }", "typedef TNEW { TOLD l, r }", ""), "variables"),
        (tower("typedef T0 { byte l }", "typedef TNEW { TOLD l }", ""), "levels of `typedef`"),
        ("typedef T { int a[2000000000] } T t[2000000000]".into(), "bytes in a state"),
        ("typedef T { byte a[5000] } chan c = [1] of { T }".into(), "fields in one message"),
        ("chan c[256] = [1] of { bit }".into(), "channels"),
        ("chan c = [65536] of { bit }".into(), "messages in one channel"),
        ("active [256] proctype p() { skip }".into(), "processes"),
        (escapes, "transitions"),
    ] {
        let message = objection(text).unwrap();
        assert!(message.starts_with(&format!("too many {what}")), "{message}");
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let text = "#define N \\\n 2\nbyte x\ninit { // count\n x = N\n - 1\n x--\n}\n";
    for saved in [
        text.into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace(' ', "\u{a0}"),
        text.replace(' ', "\u{3000}\u{c}"),
        format!("\u{feff}{text}\u{1a}"),
        text.trim_end().into(),
    ] {
        assert_eq!(states(&saved), 5, "{saved:?}");
    }
}

#[test]
fn a_model_cut_short_is_refused_without_a_panic() {
    let text = "typedef T { unsigned u : 3; chan d = [1] of { mtype, bit } } T t[2]; mtype = { A } byte x\n\
        #define F(v, ...) (v -> __VA_ARGS__ : 'a')\n inline f(v) { select (v : 1..2); return v }\n\
        ltl { [] (p@L -> <> p:y[0]) } active proctype p() provided (x < 9) { byte y[2] = { 1, 2 }\n\
        L: do :: t[x].d?A(_) -> x = f(y[0]) :: else -> atomic { printf(\"%d\", F(x, 1)); break } od unless { x } }";
    assert_eq!(objection(text.into()), None);
    for end in 0..text.len() {
        assert!(Model::compile(&source(&text[..end]), &mut NoIncludes).is_err(), "{}", &text[..end]);
    }
}
