"""The limits of fair transition systems. The last invariant of a model within a limit fails if it was read rightly."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from case import HOLDS, MIB, VIOLATED, Answer, Case, Error, Input, bomb, each, edge, fts

FAILS = "\nInvariant wrong: false"  # 4 tokens, after the 3 of the heading
TOO_DEEP = "too many levels of nesting: the limit is 160"
TOO_MUCH_WORK = "too many steps to spell out"
UNLISTED = Answer("inconclusive", "too many values")


def fails_if(declarations: str, condition: str) -> Input:
    return fts(f"{declarations}\nInvariant wrong: !({condition})")


def padded(size: int) -> Input:
    return fts(" " * (size - len(fts(FAILS).files["m.fts"])) + FAILS)


def nested(opening: str, closing: str, depth: int) -> Input:
    return fts(f"local b : bool where !b Invariant wrong: {opening * depth}b{closing * depth}")


def text() -> Iterator[Case]:
    yield from edge("bytes of source", padded, 16 * MIB, Error("limit", False))
    conjunct = "/\\ true "
    yield from edge(
        "tokens",
        lambda n: fts(f"Initially true {conjunct * ((n - 9) // 2)}{FAILS}"),
        1_999_999,
        "too many tokens",
        step=2,
    )
    yield from edge(
        "characters in a name",
        lambda n: fails_if(f"macro {'n' * n} = 7", f"{'n' * n} = 7"),
        255,
        "characters in a name",
    )
    for opening, closing, most in [
        ("(", ")", 159),
        ("!!", "", 79),
        ("true --> ", "", 159),
        ("if b then ", " else b", 159),
    ]:
        make = partial(nested, opening, closing)
        yield from edge(f"nested `{opening}{closing}`", make, most, TOO_DEEP)
        yield from bomb(f"nested `{opening}{closing}`: 50,000", partial(make, 50_000), TOO_DEEP)
    yield from edge(
        "nested quantifiers", lambda n: fts(f"Invariant wrong: {each('Forall i$ : [0..0] .', n)} false"), 158, TOO_DEEP
    )
    yield from bomb("50,000 levels of array", lambda: fts(f"local a : {'array [bool] of ' * 50_000} bool"), TOO_DEEP)
    yield from edge(
        "levels of types",
        lambda n: fts(f"type t0 = bool {each('type t^ = {f : t$}', n)} local v : t{n} {FAILS}"),
        32,
        "levels of types",
    )

    def chains() -> Input:
        doubled = each("macro p^ = (p$ /\\ a[x]) \\/ (p$ /\\ !a[x])", 199)
        cases, parentheses = each("if x = $ then $ else", 2000), f"{'(1 + ' * 75}x{')' * 75}"
        declarations = f"local x : [0..2] local a : array [0..1] of bool macro p0 = x < 2 {doubled}"
        return fts(f"{declarations} Initially p199 /\\ ({cases} 0){' + x - x' * 20_000} = {parentheses} - 75").having(
            engine="bfs"
        )

    yield from bomb("long chains and macros that double", chains, Answer("holds", states=8))


def sizes() -> Iterator[Case]:
    def cells(count: int) -> Input:
        return fails_if(
            f"local a : array [2..{count}] of bool where a = array [2..{count}] of true local b : bool", "b /\\ a[2]"
        )

    yield from edge("cells in all variables", cells, 65_536, "too many cells")
    yield from edge(
        "cells in a value",
        lambda n: fts(f"type T = array [1..256] of array [1..{n}] of bool {FAILS}"),
        256,
        "too many cells",
    )
    yield from edge(
        "fields of a record",
        lambda n: fts(f"type T = {{ {each('f$ : bool', n, ',')} }} {FAILS}"),
        1000,
        "too many fields",
    )
    yield from edge(
        "fields of a tuple", lambda n: fts(f"type T = {each('bool', n, ' * ')} {FAILS}"), 1000, "too many fields"
    )
    yield from edge(
        "values of an index type",
        lambda n: fails_if("", f"Exists i : [1..{n}] . i = 65536"),
        65_536,
        "values in an index type",
    )
    yield from bomb(
        "an index type of 10^23", lambda: fails_if("", f"Forall i : [0..{10**23}] . true"), "values in an index type"
    )
    yield from edge(
        "transitions",
        lambda n: fails_if(
            f"local x : nat where x = 0 Transition t[i : [1..{n}]]: enable x = 0 assign x := i div 65535", "x = 1"
        ),
        65_535,
        "too many transitions",
    )
    yield from bomb(
        "parameters that multiply", lambda: fts("Transition t[i, j, k, l, m : [1..60000]]:"), "too many transitions"
    )
    yield from edge(
        "invariants",
        lambda n: fts(f"local x : nat where x = 0 {each('Invariant p$: x <= $', n - 1)} {FAILS}"),
        10_000,
        "too many invariants",
    )
    yield from edge(
        "temporal operators",
        lambda n: fts(f"local b : bool where !b Property p: Forall i : [1..{n}] . [] b"),
        33_334,
        "operators in a temporal formula",
    )
    yield from edge(
        "bits in a number",
        lambda n: fails_if(
            f"macro m0 = 2 {each('macro m^ = m$ * m$', 13)} macro n = m13 * (m13 div 4) * {1 << (n - 16383)}", "n > m13"
        ),
        16_384,
        "too many bits in a number",
    )
    yield from bomb(
        "a number that is squared", lambda: fts(f"macro m0 = 10 {each('macro m^ = m$ * m$', 40)}"), "bits in a number"
    )
    yield from bomb(
        "a denominator that is squared",
        lambda: fts(f"macro m0 = 0.1 {each('macro m^ = m$ * m$', 40)}"),
        "bits in a number",
    )
    yield from bomb("a number of a million digits", lambda: fts(f"macro n = {'9' * 1_000_000}"), "bits in a number")
    yield from bomb(
        "a fraction of a million digits", lambda: fts(f"macro n = 0.{'0' * 1_000_000}1"), "bits in a number"
    )


def quantifiers() -> Iterator[Case]:
    yield from edge(
        "rows of a quantifier over constants",
        lambda n: fails_if("", f"Forall i : [1..{n}], j : [1..1000] . i + j > 1"),
        1200,
        TOO_MUCH_WORK,
        step=200,
        is_slow=True,
    )
    yield from edge(
        "rows of a quantifier over a variable",
        lambda n: fails_if(
            "local x, y : nat where x = 0, y = 0", f"Forall i : [1..{n}], j : [1..1000] . x != i \\/ y != j"
        ),
        900,
        TOO_MUCH_WORK,
        step=200,
        is_slow=True,
    )
    yield from edge(
        "transitions that assign 1,000 cells",
        lambda n: fts(
            "local a : array [1..1000] of bool where a = array [1..1000] of false "
            f"local k : [1..1000] where k = 1 Transition t[i : [1..{n}]]: assign a[k] := k = i {FAILS}"
        ),
        1300,
        Error("too large to compile", False),
        step=700,
        is_slow=True,
    )
    yield from bomb(
        "40 quantifiers over bool",
        lambda: fails_if("local b : bool", f"{each('Forall i$ : bool .', 40)} b"),
        TOO_MUCH_WORK,
        is_slow=True,
    )
    yield from bomb(
        "arrays under quantifiers",
        lambda: fts("Initially Forall i, j : [1..60000] . array [1..60000] of 0 = array [1..60000] of 0"),
        TOO_MUCH_WORK,
    )
    yield from bomb(
        "huge numbers under quantifiers",
        lambda: fails_if(
            f"local x : int macro m0 = 3 {each('macro m^ = m$ * m$', 13)}",
            "Forall i, j : [1..60000] . x != m13 + 60000 * i + j",
        ),
        "too many",
        is_slow=True,
    )
    yield from bomb(
        "a quantifier over eventualities",
        lambda: fts("local x : [0..99] where x = 0 Property p: Exists i : [1..90] . [] (x != i)"),
        Answer("inconclusive", "too large to build"),
    )


def searching() -> Iterator[Case]:
    """Beyond these a search still runs, but proves nothing."""

    def fair(count: int) -> Input:
        return fts(f"local b : bool where !b Transition t[i : [1..{count}]] Just: assign b := true Property p: <> b")

    yield from edge("fair transitions", fair, 256, Answer("inconclusive", "256"), HOLDS)

    def row(count: int) -> Input:
        return fts(f"local x : int local b : bool where b /\\ 1 <= x /\\ x <= {count} /\\ x mod 1000000 = 0").having(
            engine="bfs"
        )

    yield from edge("values in a row", row, 1 << 24, UNLISTED, HOLDS, step=10, is_slow=True)

    def reaching(kind: str, value: str) -> Input:
        return fts(f"local x : {kind} where x = 0 Transition t: enable x = 0 assign x := {value}").having(engine="bfs")

    yield from edge(
        "bits of an int in a state",
        lambda n: reaching("int", str((1 << (n - 1)) - 1)),
        64,
        Answer("inconclusive"),
        HOLDS,
    )
    yield from edge(
        "bits of a denominator in a state",
        lambda n: reaching("real", f"1 / {(1 << (n - 1)) - 1}"),
        32,
        Answer("inconclusive"),
        HOLDS,
    )

    def sparse(count: int) -> Input:
        declarations = "local a : array [int] of bool where a = array [int] of false local k : nat where k = 0"
        return fts(f"{declarations} Transition t: enable k < {count} assign a[k] := true, k := k + 1").having(
            engine="bfs"
        )

    yield from edge("cells set in an array over int", sparse, 32, Answer("inconclusive"), HOLDS)


def cases() -> Iterator[Case]:
    for group in (text, sizes, quantifiers, searching):
        yield from group()
