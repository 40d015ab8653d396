//! Promela models whose meaning shows in a verdict rather than in a count of states.

use gimlet_kernel::Verdict;
use gimlet_tests::safety;

#[test]
fn values_are_those_of_spin() {
    for text in [
        "mtype = { A, B, C }; mtype = { D, E }; mtype:f = { F }\n\
         init { assert(C == 1 && A == 3 && E == 4 && D == 5 && F == 1) }",
        "byte a[4] = { 1, 2 }; init { assert(a[0] == 1 && a[1] == 2 && a[3] == 2) }",
        "typedef T { byte l[2] = { 4, 5 }; short s = -1 } T t[2]; init { assert(t[1].l[0] == 4 && t[1].s == -1) }",
        "typedef P { byte l, r } typedef T { P p[2] } chan c = [1] of { T }\n\
         init { T t; c!1, 2, 3, 4; c?t; assert(t.p[0].r == 2 && t.p[1].l == 3) }",
        "byte x; inline twice(v) { x = v * 2 } init { twice(1 + 2); assert(x == 5) }",
        "byte x; init { x = 5\n - 1\n assert(x == 5) }",
        "init { assert(1 + 2 * 3 << 1 == 14 && (6 & 3 == 3) == 0 && 010 == 10 && '\\n' == 10 && 4294967295 == -1) }",
        "byte x, n = 2; init { d_step { select (x : 1..n) }; assert(x == 1) }",
        "byte x; init { d_step { select (x : 1..40) }; assert(x == 40) }",
        "init { int x = 4294967297, y = 99999999999999999999; assert(x == 1 && y == -1) }",
        "byte n; byte a[n]; active [n] proctype p() { assert(false) } init { a[7] = 1 }",
        "typedef T { byte l, r } chan c = [1] of { T }; proctype p(T t) { assert(t.r == 2) }\n\
         init { T t; t.r = 2; c!(t); c?_, 2; run p(((t))) }",
        "#define SUM(a, b) a + b\nbyte x; init { x = SUM(1,\n 2) - 1; assert(x == 3) }",
        "init { byte x = 2; assert((x > 1 -> (x > 2 -> 7 : 8) : 9) == 8) }",
    ] {
        assert_eq!(safety(text).verdict, Verdict::Holds, "{text}");
    }
}

#[test]
fn a_goto_finds_a_label_in_the_braces_after_it() {
    let inlines = "byte x; inline f() { goto out; x = 9; { x = 9; out: x++ } }\n\
        inline tail() { skip; out: x++ } inline g() { goto out; x = 9; tail() }";
    for body in ["f(); x = x + 10; f()", "g(); x = x + 10; g()", "out: x = x + 11; f()", "f(); x++; out: x = x + 10"] {
        let text = format!("{inlines} init {{ {body}; assert(x == 12) }}");
        assert_eq!(safety(&text).verdict, Verdict::Holds, "{body}");
    }
}

#[test]
fn a_remote_reference_reads_the_number_and_place_of_a_process() {
    let text = "active proctype q() { end: false } active proctype p() { end: false }\n\
        init { assert(p:_pid == 1 && p[1]:_p == pc_value(1)) }";
    assert_eq!(safety(text).verdict, Verdict::Holds);
}

#[test]
fn accepts_what_spin_needlessly_refuses() {
    for text in [
        "init { do :: skip od }",
        "byte a[2]; inline clear(all) { all[1] = 0 } init { clear(a) }",
        "byte x; init { x == 1\n || x == 0 }",
        "#define N 2\nbyte x; init { for (x : 0..N) { skip } }",
        "byte x; inline f() { goto L; x = 9; L: x++ } init { L: skip; f(); f(); assert(x == 2) }",
        "byte exit, now; init { exit = now }",
        "active proctype early() { late@here && late:x == 1 } active proctype late() { byte x = 1; here: end: false }",
    ] {
        assert_eq!(safety(text).verdict, Verdict::Holds, "{text}");
    }
}

#[test]
fn a_monitor_matches_only_the_constants_of_a_send() {
    let model =
        |event| format!("chan c = [1] of {{ byte, byte }}; byte x; init {{ c!1, 2 }} trace {{ {event}; end: c!0, 0 }}");
    for (event, fails) in [("c!1, _", false), ("c!x, 2", false), ("c!_, 3", true)] {
        let verdict = safety(&model(event)).verdict;
        assert_eq!(matches!(verdict, Verdict::Violated(_)), fails, "{event}");
    }
}
