//! Bad input gets its position and a clear message.

use gimlet_kernel::{Diagnostic, Model, NoIncludes, Source, SourceFile};

use crate::{source, states};

#[track_caller]
fn refusal(source: &Source) -> Diagnostic {
    Model::compile(source, &mut NoIncludes).expect_err("the model is accepted").diagnostics.remove(0)
}

/// In each text, `@` marks where the error is. The message or the help contains the words.
#[track_caller]
fn assert_refused(before: &str, cases: &[(&str, &str)]) {
    for (text, words) in cases {
        let error = refusal(&source(&format!("{before}\n{}", text.replace('@', ""))));
        let column = text.chars().position(|letter| letter == '@').unwrap() as u32 + 1;
        let said = format!("{}; {}", error.message, error.help.unwrap_or_default());
        assert_eq!((error.position.line, error.position.column), (3, column), "{text}: {said}");
        assert!(said.contains(words), "{text}: {said}");
    }
}

const DECLARED: &str = "type E = {red, green} macro N = 2 in k : int value f : int * bool --> int local x, y : int \
    local b : bool local r : real local e : E local a : array [1..N] of int local m : array [int] of real \
    local t : int * bool local s : {count : int, on : bool}";

#[test]
fn tokens_and_grammar() {
    assert_refused(
        DECLARED,
        &[
            ("@(* open", "never closed"),
            ("local z : int@;", "leave it out"),
            ("Initially x @≤ 1", "write `<=`"),
            ("Initially b @& b", "`/\\`"),
            ("local @Value : int", "is a keyword"),
            ("local z : int @= 0", "where z ="),
            ("Initially 0 < x @< 2", "does not chain"),
            ("Property p: b ==> b @==> b", "does not chain"),
            ("Property p: b @U b", "`Until`"),
            ("Initially x @<> 1", "`!=`"),
            ("Initially (b@", "expected `)`, found the end"),
            ("Initially if b then b@", "expected `else`"),
            ("Initially b @local z : int", "declarations come first"),
            ("Invariant p: b @Transition u:", "out of place"),
            ("Transition u: @enabel b", "did you mean `enable`?"),
            ("Transition u @Compasionate:", "did you mean `compassionate`?"),
            ("Transition u: enable b @enable b", "only one `enable`"),
            ("Transition u: assign x @= 1", "`:=` assigns"),
            ("Transition u: assign @(x, y) := (1, 2, 3)", "as many values"),
            ("Invariant @x > 0", "needs a name"),
            ("Abstract x by @size", "`sign` or `parity`"),
        ],
    );
    for text in ["", "init { skip }", "Transition t:"] {
        assert!(refusal(&Source::fts(SourceFile::new("m", text))).message.contains("expected `Transition System`"));
    }
}

#[test]
fn names() {
    assert_refused(
        DECLARED,
        &[
            ("Initially e = @gren", "did you mean `green`?"),
            ("macro M = @M", "not declared"),
            ("local @red : int", "already declared"),
            ("local z, @z : int", "already declared"),
            ("Initially Forall @x : E . true", "already declared"),
            ("Initially Forall i : E . Exists @i : E . true", "already declared"),
            ("Initially (Forall i : E . true) /\\ e = @i", "not declared"),
            ("local z : @N", "not a type"),
            ("Initially @E = E", "is a type"),
            ("Initially @f = f", "only be applied"),
            ("Transition u: Transition @u:", "already a transition"),
            ("Invariant p: b Property @p: b", "already a property"),
            ("Invariant @runtime: b", "is taken"),
            ("local z : {n : int, @n : int}", "repeated"),
            ("Initially s.@cuont = 0", "did you mean `count`?"),
            ("Initially t.@3", "from 1 to 2"),
        ],
    );
    let twice = refusal(&source("local x : int\nmacro x = 1"));
    assert_eq!((twice.notes[0].position.line, twice.notes[0].position.column), (2, 7));
    assert_eq!(states("local x : bool Transition x: Invariant x: x \\/ !x"), 2);
}

#[test]
fn types_and_arithmetic() {
    assert_refused(
        DECLARED,
        &[
            ("local z : [N@..1]", "is empty"),
            ("local z : [0..@k]", "must be a constant"),
            ("local z : [0..@4 / 2]", "expected `int`"),
            ("Initially Forall i : [1..2], j : [1..@i] . true", "bound name"),
            ("local z : array [@nat] of int", "finite index type"),
            ("local z : array [int] of @nat", "only `bool`, `int` or `real`"),
            ("value g : @E --> int", "only `bool`, `int` or `real`"),
            ("Initially Forall i : @int . true", "finite index type"),
            ("Transition u[i : @real]:", "finite index type"),
            ("Initially @x", "not a truth value"),
            ("Initially @b + 1 = 2", "not a number"),
            ("Initially @e < green", "no order"),
            ("Initially e = @0", "expected `{red, green}`"),
            ("Initially a = @array [0..1] of 0", "array [1..2] of int"),
            ("Initially m = @array [int] of 0", "never promoted"),
            ("Initially s = @{on := true, count := 0}", "expected `{count : int, on : bool}`"),
            ("Initially (if b then 1 else @b) = 1", "expected `int`"),
            ("Initially a[@r] = 0", "never becomes an int"),
            ("Initially x@[1] = 0", "cannot be indexed"),
            ("Initially a@(1) = 0", "not a function"),
            ("Initially @f(1) = 0", "takes 2 arguments, not 1"),
            ("Initially x @* k = 0", "must be a constant"),
            ("Initially x div @y = 0", "must be a constant"),
            ("Initially x / @(1 - N) = 0", "must be positive"),
            ("Initially false /\\ Forall i : [0..1] . x mod @i = 0", "must be positive"),
            ("Initially r @mod 2 = 0", "takes ints"),
            ("Abstract @r by parity", "expected `int`"),
            ("Abstract x, @b by sign", "not a number"),
        ],
    );
}

#[test]
fn primes_updates_and_temporal_operators() {
    assert_refused(
        DECLARED,
        &[
            ("Transition u: modvar x enable @x' > 0", "only in `modrel` and `assign`"),
            ("Transition u: modvar x modrel @y' > 0", "add `modvar y`"),
            ("Transition u: modvar a modrel a[1]@' > 0", "`a'[i]`"),
            ("Invariant p: @x' > 0", "only in `modrel` and `assign`"),
            ("Transition u: assign x@' := 0", "not primed"),
            ("Transition u: assign x := @r", "never becomes an int"),
            ("Transition u: assign @k := 0", "cannot be updated"),
            ("Transition u: modvar @f", "cannot be updated"),
            ("Transition u: assign @N := 0", "not a variable"),
            ("Transition u[i : E]: assign @i := red", "bound name"),
            ("Transition u: assign x := 0, @x := 1", "updated twice"),
            ("Transition u: assign a[1] := 0, @a := a", "updated twice"),
            ("Transition u: assign a[1] := 0 modvar @a", "updated twice"),
            ("Invariant p: @[]b", "belongs in a `Property`"),
            ("macro p = b @==> b", "implication is `-->`"),
            ("Property p: if b then @<>b else b", "only temporal operators, connectives and quantifiers"),
            ("Property p: b = (@()b)", "cannot stand here"),
        ],
    );
}

#[test]
fn what_comes_from_outside_is_blamed_by_its_own_name() {
    let model = || source("macro N = 1 in k : int");
    for (source, file, words) in [
        (model().define("N=+"), "<command line>", "expected an expression"),
        (model().define("k=3"), "m.fts", "already declared"),
        (model().ltl("[] j"), "<formula>", "not declared"),
        (model().predicate("k"), "<predicate>", "expected `bool`"),
    ] {
        let error = refusal(&source);
        assert!(error.position.file == file && error.message.contains(words), "{error}");
    }
}
