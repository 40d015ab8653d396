//! Small Promela models whose state counts are those of Spin 6.5.2: `spin -a -o1 -o2 -o3` and `-DNOREDUCE`.

use gimlet_tests::states;

#[track_caller]
fn assert_counts(cases: &[(u64, &str)]) {
    for &(expected, text) in cases {
        assert_eq!(states(text), expected, "{text}");
    }
}

#[test]
fn jumps_cost_a_step_only_in_some_places() {
    assert_counts(&[
        (13, "byte x; active [2] proctype p() { x++; goto L; x = 9; L: x-- }"),
        (45, "byte x; active [2] proctype p() { do :: x < 2 -> x++ :: break od }"),
        (21, "byte x; active [2] proctype p() { x++; end: goto L; L: x-- }"),
        (11, "byte x; active proctype p() { x++; M: goto L; L: x-- } active proctype w() { end: p@M }"),
        (21, "byte x; active [2] proctype p() { if :: x++; L: fi; x-- }"),
    ]);
}

#[test]
fn skips_are_dropped_only_inside_options() {
    assert_counts(&[
        (21, "active [2] proctype p() { skip; skip; skip }"),
        (13, "active [2] proctype p() { if :: skip; skip; (true); skip fi }"),
        (43, "active [2] proctype p() { if :: printf(\"a\"); skip; 1 == 1; skip; L: skip; skip fi }"),
    ]);
}

#[test]
fn atomic_sequences_end_where_spin_ends_them() {
    assert_counts(&[
        (3, "byte x; active [2] proctype p() { L: atomic { x = (x + 1) % 3; goto L } }"),
        (7, "byte x; active [2] proctype p() { atomic { x++; goto L }; atomic { x = 9; L: x++; x++ } }"),
        (9, "byte x; active [2] proctype p() { do :: atomic { x++; if :: x > 2 -> break :: else fi } od }"),
        (9, "byte x; active [2] proctype p() { atomic { x++; atomic { x == 2; x++ }; x-- } }"),
        (31, "byte x; active [2] proctype p() { atomic { do :: x < 3 -> x++ :: break od }; x = 0 }"),
    ]);
}

#[test]
fn a_d_step_is_one_step() {
    assert_counts(&[
        (13, "byte x; active [2] proctype p() { d_step { x++; L: x++; if :: x < 5 -> goto L :: true fi }; x-- }"),
        (19, "byte x; active [2] proctype p() { d_step { do :: x < 3 -> x++ :: else -> break od }; x-- }"),
        (16, "byte x; active [2] proctype p() { if :: x == 0 -> x = 1 :: d_step { else; x = 7 } fi }"),
        (
            6,
            "byte x; active [2] proctype p() { atomic { d_step { x++; x++ }; x > 2; d_step { x--; atomic { x-- } } } }",
        ),
    ]);
}

#[test]
fn else_waits_only_for_the_options_before_it() {
    assert_counts(&[
        (19, "byte x; active [2] proctype p() { if :: else -> x = 5 :: x == 0 -> x++ fi }"),
        (36, "byte x; active [2] proctype p() { if :: if :: x == 9 :: else -> x++ fi :: x == 0 -> x = 4 fi }"),
        (19, "byte x; active [2] proctype p() { if :: x == 0 -> x = 4 :: if :: x == 9 :: else -> x++ fi fi }"),
    ]);
}

#[test]
fn escapes_come_first() {
    assert_counts(&[
        (46, "byte x; active [2] proctype p() { { x++; x++; x++ } unless { x == 2; x = 7 } }"),
        (26, "byte x; active [2] proctype p() { { { x++; x++ } unless { x > 0; x = 5 } } unless { x == 1; x = 9 } }"),
        (28, "byte x; active [2] proctype p() { do :: x = (x + 1) % 4 od unless x == 3; x = 0 }"),
        (6, "byte x; active [2] proctype p() { L: atomic { x++; x > 1; x++ } unless { x == 2 }; x < 2 -> goto L }"),
        (16, "byte x; active [2] proctype p() { { d_step { x++; x++ }; x++ } unless { x % 2 } }"),
    ]);
}

#[test]
fn for_and_select_expand_as_in_spin() {
    assert_counts(&[
        (11, "byte x; init { select (x : 1..5) }"),
        (20, "byte x, n = 5; init { select (x : 1..n) }"),
        (20, "byte x_y; init { select (x_y : 1..5) }"),
        (12, "byte x; init { select (x :\n 1..3) }"),
        (161, "init { byte x; select (x : 1..40) x++ }"),
        (160, "byte x; init { select (x : 1..40) }"),
        (121, "byte x; init { L: select (x : 1..40); x == 40 -> x = 0; goto L }"),
        (20, "byte x; inline pick() { select (x : 1..5) } init { pick() }"),
        (157, "byte a[3]; active [2] proctype p() { byte i; for (i in a) { a[i]++ } }"),
        (273, "active [2] proctype p() { byte i; for (i : 1..4) { if :: i == 2 -> break :: skip fi } }"),
        (
            17,
            "typedef M { byte v; bit w[2] }; chan c = [2] of { M }; init { M m; c!m; m.v++; c!m; for (m in c) { m.v = 7 } }",
        ),
    ]);
}

#[test]
fn declarations_after_a_statement_are_steps() {
    assert_counts(&[
        (21, "active [2] proctype p() { byte a = 1; skip; byte b = 2, c }"),
        (31, "inline f() { byte y = 2; y++ } active [2] proctype p() { f(); f() }"),
        (13, "init { byte n; do :: n < 2 -> byte a[2]; a[0]++; a[1]++; n = a[1] :: else -> break od }"),
        (8, "typedef T { byte f = 1 }; init { do :: T t; t.f < 3 -> t.f++ od }"),
        (7, "byte i; inline f(i) { i++ } active [2] proctype p() { byte i; f(i) }"),
    ]);
}

#[test]
fn a_block_is_a_place_of_its_own() {
    assert_counts(&[
        (3, "byte x; inline spin() { do :: x = 1 - x od } init { spin() }"),
        (12, "byte x; inline f() { x++; L: x++; if :: x % 3 -> goto L :: else fi } init { f(); f() }"),
        (4, "byte x, y; inline f(v) { v++; return v * 2 } init { y = f(x) }"),
    ]);
}

#[test]
fn stores_truncate_as_in_spin() {
    assert_counts(&[
        (2, "bool b; init { do :: b = b + 1 od }"),
        (256, "bool b[1]; init { do :: b[0] = b[0] + 1 od }"),
        (8, "unsigned u : 3; init { do :: u = u + 3 od }"),
        (512, "chan c = [1] of { bit }; byte x; init { do :: c!x + 1; c?x od }"),
        (4, "chan c = [1] of { bit, bit }; byte x; init { do :: c!x + 1, 0; c?x, _ od }"),
    ]);
}

#[test]
fn processes_start_as_in_spin() {
    assert_counts(&[
        (
            6,
            "typedef T { byte a; short b }; proctype p(T t; bit c) { t.a == 3 && c } init { T t; t.a = 3; run p(t, 1) }",
        ),
        (18, "proctype p() { skip } init { byte n; n = run p(); n == 1 -> n = run p() + 1 }"),
        (26, "byte x; proctype p() priority 5 { x++; x++ } init { run p(); x = 7; x = 9 }"),
        (8, "byte x; proctype p() { x++; x++ } init { run p() priority 5; x = 7; x = 9 }"),
        (
            1027,
            "byte x; active proctype p() { do :: x++ :: break od; x = 0; false } active proctype w() { pc_value(0) == 6 }",
        ),
    ]);
}
