//! Promela models whose meaning shows in a verdict rather than in a count of states.

use gimlet_kernel::{Reason, Verdict, Violation};
use gimlet_tests::{property, safety};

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
fn pc_value_gives_the_numbers_of_spin() {
    for (body, number) in [
        ("if :: x = 1; skip; skip; skip; false fi", 5),
        ("false unless x == 2", 2),
        ("{ false } unless x == 2", 1),
        ("do :: false od unless { x == 2 }", 3),
        ("atomic { false; x = 4 } unless atomic { x == 2; x = 5 }", 6),
        ("end: atomic { false; x = 4 } unless { x == 2; x = 5 }", 7),
        ("end: atomic { x = 3; x = 4 } unless { x == 2; x = 5 }; false", 8),
    ] {
        let text =
            format!("byte x; active proctype p() {{ {body} }} init {{ timeout; assert(pc_value(0) != {number}) }}");
        let outcome = property(&text, "safety", |options| options.ignore_deadlocks = true);
        assert_eq!(outcome.verdict, Verdict::Violated(Violation::Assertion), "{body}");
    }
    let select = "byte x, n = 2; active proctype p() { select (x : 1..n) } ltl passes { [] (pc_value(0) != 3) }";
    assert_eq!(property(select, "passes", |_| {}).verdict, Verdict::Violated(Violation::Claim));
}

#[test]
fn code_that_nests_too_deeply_gives_no_verdict() {
    // The first process asks the second, and so on. None can move.
    let chain = |links: usize| {
        let asking = (1..=links).map(|next| format!("active proctype p{next}() {{ end: enabled({next}) }}\n"));
        asking.collect::<String>() + "active proctype last() { end: false }\n"
    };
    let handshake = "chan r = [0] of { bit }; active proctype s() { end: r!1 }
        active proctype t() provided (!enabled(0)) { end: r?_ }
        init priority 2 { assert(!enabled(SENDER)) }";
    let circle = "active [2] proctype p() { enabled(1 - _pid) }";
    let waiting = "init { timeout; assert(false) }";
    for text in [chain(4) + waiting, chain(3) + &handshake.replace("SENDER", "4")] {
        assert_eq!(safety(&text).verdict, Verdict::Violated(Violation::Assertion), "{text}");
    }
    assert_eq!(safety(&chain(5)).verdict, Verdict::Holds);
    for text in [chain(6), chain(5) + waiting, chain(4) + &handshake.replace("SENDER", "5"), circle.into()] {
        assert_eq!(safety(&text).verdict, Verdict::Inconclusive(Reason::Incomplete), "{text}");
    }
    let claim = chain(5) + "never { do :: true :: timeout -> break od }";
    assert_eq!(property(&claim, "never", |_| {}).verdict, Verdict::Inconclusive(Reason::Incomplete));
}

#[test]
fn a_process_may_not_ask_whether_it_is_itself_enabled() {
    for body in ["enabled(0)", "bit b; b = enabled(_pid)"] {
        assert_eq!(safety(&format!("init {{ {body} }}")).verdict, Verdict::Violated(Violation::Runtime), "{body}");
    }
}

#[test]
fn a_rendezvous_fails_with_the_provided_clause_of_an_outranked_receiver() {
    let model = |index| {
        format!(
            "chan r = [0] of {{ bit }}; byte a[2], i = {index};
             active proctype s() priority 2 {{ do :: r!1 :: skip od }}
             active proctype t() provided (a[i] == 0) {{ r?_ }}"
        )
    };
    assert_eq!(safety(&model(1)).verdict, Verdict::Holds);
    assert_eq!(safety(&model(2)).verdict, Verdict::Violated(Violation::Runtime));
}

#[test]
fn a_loop_under_unless_is_at_its_label_after_every_lap() {
    let model = |label| format!("byte b; init {{ {label}: do :: b == 0 -> b = 1 :: b > 0 -> b = 1 od unless b == 2 }}");
    assert_eq!(property(&model("accept"), "accept", |_| {}).verdict, Verdict::Violated(Violation::Cycle));
    assert_eq!(property(&model("progress"), "progress", |_| {}).verdict, Verdict::Holds);
    assert_eq!(safety("byte b; init { end: do :: b == 0 -> b = 1 od unless b == 2 }").verdict, Verdict::Holds);
}

#[test]
fn the_label_of_a_loop_under_unless_does_not_reach_into_its_options() {
    for main in ["end: do :: b = 1; false od", "{ end: do :: b = 1; false od }", "{ end: do :: break od; false }"] {
        let text = format!("byte b; init {{ {main} unless b == 2 }}");
        assert_eq!(safety(&text).verdict, Verdict::Violated(Violation::Deadlock), "{main}");
    }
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

#[test]
fn a_long_d_step_never_sees_that_it_was_suspended() {
    let looping = |laps: u32, test: &str| {
        format!(
            "chan c = [0] of {{ bit }}; int i; active proctype s() {{ skip }} active proctype t() {{ c!1 }}
             active proctype p() {{ skip; here: d_step {{ c?_; for (i : 1..{laps}) {{ skip }}; assert({test}) }} }}"
        )
    };
    for test in ["!p@here", "pc_value(1) != 1"] {
        assert_eq!(safety(&looping(10, test)).verdict, Verdict::Violated(Violation::Assertion), "{test}");
        assert_eq!(safety(&looping(5000, test)).verdict, Verdict::Inconclusive(Reason::Incomplete), "{test}");
    }
    for laps in [10, 5000] {
        assert_eq!(safety(&looping(laps, "_last != 0")).verdict, Verdict::Violated(Violation::Assertion), "{laps}");
    }
}
