//! Promela models that are oddly saved or cut short.

use gimlet_kernel::{Model, NoIncludes};
use gimlet_tests::{source, states};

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
    Model::compile(&source(text), &mut NoIncludes).unwrap();
    for end in 0..text.len() {
        assert!(Model::compile(&source(&text[..end]), &mut NoIncludes).is_err(), "{}", &text[..end]);
    }
}
