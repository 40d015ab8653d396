"""Models that grow in one dimension, each with a usual size. Their state spaces stay tiny, so the time is that of
reading, compiling and analysing them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from case import Input, aut, each, fts, promela
from other_cases import graph, path


class Dimension(NamedTuple):
    name: str
    size: int
    make: Callable[[int], Input]
    status: int = 0


def waiting(body: str, declarations: str = "", rest: str = "") -> Input:
    """Two processes that share variables, so that there is something to reduce. Neither gets to `body`."""
    shared = "int x, y, a[4]; bool go; chan c = [2] of { byte };"
    start = "byte lap; do :: lap < 40 -> lap++ :: else -> break od; end: go;"
    return promela(f"{shared}\n{declarations}\nactive [2] proctype p() {{ {start}\n{body}\n}}\n{rest}\n")


def includes(count: int) -> Input:
    files = {f"h{index}": f"#pragma once\nbyte v{index};\n" for index in range(count)}
    return promela(each('#include "h$"', count) + "\ninit { skip }", **files)


PROMELA = [
    Dimension("globals", 9000, lambda n: waiting(each("v$ = x;", n), each("byte v$;", n))),
    Dimension("locals", 4000, lambda n: waiting(each("byte v$; v$ = x;", n) + each("y = v$;", n))),
    Dimension(
        "hidden variables", 4000, lambda n: waiting(each("v$ = x;", n) + each("y = v$;", n), each("hidden byte v$;", n))
    ),
    Dimension("fields", 4000, lambda n: waiting(each("r.f$ = x;", n), f"typedef R {{ {each('byte f$;', n)} }} R r;")),
    Dimension("record types", 4000, lambda n: waiting(each("r$.f++;", n), each("typedef R$ { byte f } R$ r$;", n))),
    Dimension("initial values", 20000, lambda n: waiting("x = b[y]", f"int b[{n}] = {{ {each('$', n, ',')} }};")),
    Dimension(
        "process types",
        2000,
        lambda n: waiting(each("run q$();", n), each("proctype q$() { byte v; v = x; c!v; y++ }", n)),
    ),
    Dimension(
        "processes",
        25,
        lambda n: waiting("skip", "", each(f"active proctype q$() {{ end: go; {'x++; c!y; ' * 150} }}", n)),
    ),
    Dimension("statements", 8000, lambda n: waiting(each("x = y + $;", n))),
    Dimension("statements beyond reduction", 40000, lambda n: waiting(each("x++;", n))),
    Dimension("sends and receives", 4000, lambda n: waiting(each("c!x; c?y;", n))),
    Dimension("rendezvous", 4000, lambda n: waiting(f"do {each(':: r!$ :: r?$', n)} od", "chan r = [0] of { int };")),
    Dimension("options", 4000, lambda n: waiting(f"do {each(':: x == $ -> y = $', n)} od")),
    Dimension("loops", 2000, lambda n: waiting(each("do :: lap < 3 -> lap++ :: else -> break od;", n))),
    Dimension("for and select", 1000, lambda n: waiting(each("for (lap : 1..3) { select (x : 1..4) };", n))),
    Dimension("an atomic sequence", 8000, lambda n: waiting(f"atomic {{ {each('lap = lap + $;', n)} }}")),
    Dimension("a d_step", 4000, lambda n: waiting(f"d_step {{ {each('if :: x > $ -> y++ :: else fi;', n)} }}")),
    Dimension("escapes", 2000, lambda n: waiting(each("{ x++; y++ } unless { x > $ };", n))),
    Dimension("labels", 4000, lambda n: waiting(each("L$: if :: x++; goto L^ :: y--; goto L0 fi;", n) + f"L{n}: skip")),
    Dimension("jumps backwards", 4000, lambda n: waiting(f"goto L{n}; L0: y = lap; {each('L^: x++; goto L$;', n)}")),
    Dimension("jumps in a row", 8000, lambda n: waiting(each("L$: goto L^;", n) + f"L{n}: skip")),
    Dimension("labels on one statement", 8000, lambda n: waiting(each("L$:", n) + "skip")),
    Dimension("remote references", 4000, lambda n: waiting(each("L$: x = p[0]@L$;", n))),
    Dimension(
        "calls of an inline with a label",
        3000,
        lambda n: waiting("f();" * n, "inline f() { byte v; v = x; L: v--; if :: v -> goto L :: else fi }"),
    ),
    Dimension("inlines", 4000, lambda n: waiting(each("f$(x);", n), each("inline f$(v) { v = $ }", n))),
    Dimension("macros", 8000, lambda n: waiting(each("M$(x);", n), each("#define M$(v) v = $", n))),
    Dimension("a chain of macros", 20000, lambda n: waiting(f"x = M{n}", f"#define M0 1\n{each('#define M^ M$', n)}")),
    Dimension(
        "parameters of a macro",
        8000,
        lambda n: waiting(f"x = M({each('$', n, ',')})", f"#define M({each('v$', n, ',')}) {each('v$', n, '+')}"),
    ),
    Dimension(
        "parameters of an inline",
        8000,
        lambda n: waiting(f"f({each('$', n, ',')})", f"inline f({each('v$', n, ',')}) {{ x = {each('v$', n, '+')} }}"),
    ),
    Dimension("includes", 900, includes),
    Dimension("one expression", 20000, lambda n: waiting(f"x = {each('y * $', n, ' + ')}")),
    Dimension("one guard", 10000, lambda n: waiting(each("x != $", n, " && "))),
    Dimension("one long line", 8000, lambda n: waiting(each("x = y + $; /* é */", n, " "))),
    Dimension("assertions", 8000, lambda n: waiting(each("assert(x != $);", n))),
    Dimension("formulas", 200, lambda n: promela(f"int x; init {{ x++ }} {each('ltl f$ { [] (x != -^) }', n)}")),
    Dimension(
        "claims",
        200,
        lambda n: promela(f"int x; init {{ x++ }} {each('never n$ { do :: x == -^ -> break :: else od }', n)}"),
    ),
    Dimension(
        "formulas with warnings",
        200,
        lambda n: promela(f"int x; init {{ x++ }} {each('ltl f$ { [] (x == -^ -> <> x) }', n)}"),
    ),
    Dimension("warnings", 4000, lambda n: waiting(each("if :: L$: x++ :: y++ fi;", n, " "), each("#warning w$", n))),
    Dimension("an error after many names", 9000, lambda n: waiting("variable_x++", each("byte variable_$;", n)), 2),
]

COUNTER = "local x : [0..3] where x = 0"
FTS = [
    Dimension(
        "variables",
        4000,
        lambda n: fts(each("local v$ : [0..9] where v$ = 0", n) + f" Transition t: assign {each('v$ := 1', n, ',')}"),
    ),
    Dimension(
        "cells",
        6000,
        lambda n: fts(
            f"{COUNTER} local a : array [0..{n}] of bool where Forall i : [0..{n}] . !a[i] "
            "Transition t: assign a[x] := true"
        ),
    ),
    Dimension(
        "definitions in a chain",
        2000,
        lambda n: fts(f"local v0 : int where v0 = 0 {each('local v^ : int where v^ = v$ + 1', n)}"),
    ),
    Dimension(
        "chosen variables",
        1000,
        lambda n: fts(
            each("local v$ : [0..9] where v$ = 0", n)
            + f" Transition t: modvar {each('v$', n, ',')} modrel "
            + each("v$' = 1", n, " && ")
        ),
    ),
    Dimension(
        "fields", 100, lambda n: fts(f"local r : {{ {each('f$ : bool', n, ',')} }} where {each('r.f$', n, ',')}")
    ),
    Dimension(
        "names in an enumeration",
        6000,
        lambda n: fts(f"local e : {{ {each('n$', n, ',')} }} where e = n0 Invariant p: {each('e = n$', n, ' || ')}"),
    ),
    Dimension(
        "transitions",
        4000,
        lambda n: fts(f"local x : nat where x = 0 {each('Transition t$: enable x = ^ assign x := $', n)}"),
    ),
    Dimension(
        "values of a parameter",
        4000,
        lambda n: fts(f"local x : nat where x = 0 Transition t[i : [1..{n}]]: enable x = i assign x := i + 1"),
    ),
    Dimension(
        "transitions with a variable each",
        2000,
        lambda n: fts(each("local v$ : bool where !v$", n) + each(" Transition t$: enable v$ assign v$ := false", n)),
    ),
    Dimension(
        "macros", 10000, lambda n: fts(f"{COUNTER} macro m0 = x {each('macro m^ = m$ + 1', n)} Invariant p: m{n} > 0")
    ),
    Dimension(
        "a sum of variables",
        2000,
        lambda n: fts(each("local v$ : nat where v$ = 1", n) + f" Invariant p: {each('v$', n, ' + ')} > 0"),
    ),
    Dimension(
        "a quantifier", 6000, lambda n: fts(f"local x : nat where x = 0 Invariant p: Forall i : [1..{n}] . x != i")
    ),
    Dimension(
        "one long line",
        4000,
        lambda n: fts(f"local x : nat where x = 0 {each('Transition t$: enable x = ^ (* é *)', n, ' ')}"),
    ),
    Dimension("invariants", 500, lambda n: fts(f"local x : nat where x = 0 {each('Invariant p$: x <= $', n)}")),
    Dimension("properties", 200, lambda n: fts(f"local x : nat where x = 0 {each('Property p$: []<> (x <= $)', n)}")),
    Dimension("predicates", 4000, lambda n: fts(f"local x : nat where x = 0 {each('Predicate x < $', n)}")),
    Dimension(
        "an error after many names",
        10000,
        lambda n: fts(each("macro constant_$ = $", n) + " Initially constant_x = 1"),
        2,
    ),
]

GRAPH = [
    Dimension("transitions", 100_000, lambda n: graph(n, n // 4), 1),
    Dimension("states and labels", 100_000, path, 1),
    Dimension("transitions from one state", 100_000, lambda n: graph(n, 1), 1),
    Dimension(
        "labels that are never taken", 20_000, lambda n: aut(f"des (0,{n + 1},2)\n(0,a,0)\n{each('(1,l$,1)', n)}")
    ),
    Dimension("one long line", 300_000, lambda n: aut(f"des (0,1,1)\n(0,{'é,(' * n},0)")),
    Dimension("an error at the end", 100_000, lambda n: aut(f"des (0,{n},1)\n{each('(0,a,0)', n - 1)}\n(0,a,1)"), 2),
]

DIMENSIONS = [
    dimension._replace(name=f"{language}, {dimension.name}")
    for language, listed in [("Promela", PROMELA), ("FTS", FTS), ("graph", GRAPH)]
    for dimension in listed
]
