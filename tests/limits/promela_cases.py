"""The limits of Promela, its preprocessor and its formulas.

A model within a limit ends in a failed assertion if it was read rightly, so that one read in part does not pass.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from case import HOLDS, MIB, VIOLATED, Answer, Case, Error, Input, bomb, each, edge, promela

GLOBALS = "byte x, a[2]; chan c = [1] of { byte };"
FAILS = "init { assert(false) }\n"  # 8 tokens, with the end of the file
FAILED = Answer("violated", "assert")
TOO_DEEP = "too many levels of nesting: the limit is 200"
NO_AUTOMATON = Answer("inconclusive", "too large to build")


def fails_if(declarations: str, condition: str, **included: str) -> Input:
    return promela(f"{declarations}\ninit {{ assert(!({condition})) }}\n", **included)


def tower(first: str, level: str, height: int, last: str) -> Input:
    return promela(f"{GLOBALS}\n{first}\n{each(level, height)}\n{last}\n")


def nested(opening: str, middle: str, closing: str, depth: int) -> Input:
    body = f"{opening * depth}{middle}{closing * depth}"
    return promela(f"#define F(v) v\n{GLOBALS} init {{ x = 1; {body}; assert(false) }}").having(engine="dfs")


def padded(text: str, size: int) -> str:
    return f"/*{' ' * (size - len(text) - 4)}*/{text}"


def include_chain(depth: int) -> Input:
    files = {f"h{level}": f'#include "h{level + 1}"\n' for level in range(1, depth)}
    return promela('#include "h1"\n', **files, **{f"h{depth}": FAILS})


def preprocessor() -> Iterator[Case]:
    yield from edge("bytes of source", lambda n: promela(padded(FAILS, n)), 16 * MIB, Error("limit", False), FAILED)
    halves = '#include "h"\n#include "h"\n' + FAILS
    yield from edge(
        "bytes of source with includes",
        lambda n: promela(padded(halves, n - 8 * MIB), h=padded("", 4 * MIB)),
        16 * MIB,
        "too many bytes of source text",
        FAILED,
    )
    yield from edge("tokens", lambda n: promela(";" * (n - 8) + FAILS), 2_000_000, "too many tokens", FAILED)
    yield from edge(
        "included files",
        lambda n: promela('#include "h"\n' * n + FAILS, h=""),
        10_000,
        "too many included files",
        FAILED,
    )
    yield from edge("levels of #include", include_chain, 200, "too many levels of `#include`", FAILED)
    yield from bomb("a file that includes itself", lambda: promela('#include "m.pml"\n'), "levels of `#include`")
    yield from bomb(
        "two files that include each other twice",
        lambda: promela('#include "a"\n', a='#include "b"\n' * 2, b='#include "a"\n' * 2),
        "levels of `#include`",
    )
    doubling = {f"h{level}": f'#include "h{level + 1}"\n' * 2 for level in range(40)}
    yield from bomb("includes that double", lambda: promela('#include "h0"\n', **doubling, h40=""), "included files")
    yield from bomb("a long path", lambda: promela(f'#include "{"p" * MIB}"\n'), "")

    # Each use copies the thousand tokens of `WIDE`, which come to nothing.
    wide = f"#define NOTHING(v)\n#define WIDE NOTHING({'; ' * 1000})\n"
    yield from edge(
        "uses of a macro", lambda n: promela(wide + "WIDE\n" * n + FAILS), 3980, "tokens from macros", FAILED
    )
    for name, first, level, last in [
        ("macros that double", "#define M0 x;", "#define M^ M$ M$", "init { M40 }"),
        ("macros that double and vanish", "#define M0", "#define M^ M$ M$", "init { M40 }"),
        ("pasting that doubles", "#define M0(v) v##v", "#define M^(v) M$(v##v)", "init { M40(x) }"),
        ("quoting that doubles", "#define M0(v) #v", "#define M^(v) M$(#v #v)", "init { printf(M40(x)) }"),
        ("arguments that double", "#define M0(v) v", "#define M^(v) M$(v v)", "init { M40(x;) }"),
        ("a condition that doubles", "#define M0 1", "#define M^ (M$ + M$)", "#if M40\n#endif"),
    ]:
        yield from bomb(name, partial(tower, first, level, 40, last), "too many tokens from macros")
    yield from bomb(
        "macros that name each other", lambda: fails_if("byte p = 1, q\n#define p q\n#define q p", "p == 1"), FAILED
    )
    yield from bomb(
        "a chain of 100,000 macros",
        lambda: fails_if(f"#define M0 7\n{each('#define M^ M$', 100_000)}", "M100000 == 7"),
        FAILED,
    )
    yield from bomb(
        "100,000 levels of #if", lambda: promela("#if 1\n" * 100_000 + FAILS + "#endif\n" * 100_000), FAILED
    )

    def condition(depth: int) -> Input:
        return promela(f"#if {'(' * depth}1{')' * depth}\n{FAILS}#endif\n")

    yield from edge("parentheses in #if", condition, 200, TOO_DEEP, FAILED)
    yield from bomb("a million parentheses in #if", partial(condition, 900_000), TOO_DEEP)
    yield from bomb("a million signs in #if", lambda: promela(f"#if {'! ' * 1_000_000}1\n#endif"), TOO_DEEP)
    yield from bomb("a huge constant in #if", lambda: promela(f"#if {'9' * 100_000}\n#endif"), "")


def nesting() -> Iterator[Case]:
    """The body of the process, and the statement in the middle, are levels too."""
    for opening, middle, closing, most in [
        ("if :: ", "x", " fi", 197),
        ("do :: ", "x", "; break od", 197),
        ("atomic { ", "x", " }", 197),
        ("for (x : 1..1) { ", "x", " }", 197),
        ("{ ", "x", " } unless { !x }", 196),
        ("F(", "x", ")", 200),
        ("a[", "0", "]", 98),
        ("c?[eval(", "x", ")]", 65),
    ]:
        make = partial(nested, opening, middle, closing)
        yield from edge(f"nested `{opening}{closing.strip()}`", make, most, TOO_DEEP, VIOLATED)
        yield from bomb(f"nested `{opening}{closing.strip()}`: 100,000", partial(make, 100_000), "too many")
    for opening, closing in [
        ("x && ", ""),
        ("x + ", ""),
        ("(", " + x)"),
        ("(x || ", ")"),
        ("!!", ""),
        ("(x -> ", " : 0)"),
    ]:
        yield from bomb(
            f"a chain of 100,000 `{opening}{closing}`", partial(nested, opening, "x", closing, 100_000), FAILED
        )
    yield from edge(
        "inlines within inlines",
        lambda n: tower("inline f0() { assert(false) }", "inline f^() { f$() }", n - 1, f"init {{ f{n - 1}() }}"),
        197,
        TOO_DEEP,
        FAILED,
    )
    yield from bomb("an inline that calls itself", lambda: promela("inline f() { f() } init { f() }"), "")
    yield from edge(
        "levels of typedef",
        lambda n: tower("typedef T0 { byte l }", "typedef T^ { T$ l }", n, f"T{n} t; {FAILS}"),
        32,
        "too many levels of `typedef`",
        FAILED,
    )


def idle(body: str, declarations: str = "") -> Input:
    """A model in which `body` is compiled and analysed, but never runs."""
    return promela(f"{GLOBALS} {declarations}\nactive proctype p() {{ end: x; {body} }}\n{FAILS}")


def sizes() -> Iterator[Case]:
    yield from edge(
        "variables",
        lambda n: fails_if(f"{each('byte v$;', n - 1)} byte last = 7", "last == 7"),
        100_000,
        "too many variables",
        FAILED,
    )
    yield from bomb(
        "records that double",
        partial(tower, "typedef T0 { byte l, r }", "typedef T^ { T$ l, r }", 40, ""),
        "too many variables",
    )
    yield from edge(
        "statements", lambda n: idle("x++;" * (n - 6)), 500_000, "too many statements", FAILED, is_slow=True
    )
    # Each term is two new expressions.
    yield from edge(
        "expressions",
        lambda n: idle(f"x = x {each('+ $', n // 2, '')}"),
        999_900,
        "too many expressions",
        FAILED,
        step=200,
        is_slow=True,
    )

    def escapes(count: int) -> Input:
        return idle(f"{{ {'x++;' * count} }} unless {{ if {':: x ' * 999} fi }}")

    yield from edge("statements with 999 escapes", escapes, 998, "too many transitions", FAILED, step=2, is_slow=True)

    def guarded(count: int) -> Input:
        return idle(f"{{ {'x++;' * count} }} unless {{ {each('x * $', 5000, ' + ')} }}")

    too_much_code = Error("too many instructions", False)
    yield from edge("copies of a long escape", guarded, 800, too_much_code, FAILED, step=50, is_slow=True)

    def copies(count: int) -> Input:
        return idle("d!r;" * count, "typedef R { byte f[4000] } R r; chan d = [1] of { R };")

    yield from edge("sends of 4,000 fields", copies, 196, "too many parts in the model", FAILED, step=4)
    wide = f"inline wide() {{ skip {'; ' * 1000} }}"
    yield from edge("calls of an inline", lambda n: idle("wide();" * n, wide), 3988, "tokens from inlines", FAILED)
    yield from bomb(
        "inlines that double",
        partial(tower, "inline f0(v) { v }", "inline f^(v) { f$(v + v) }", 40, "init { f40(x) }"),
        "tokens from inlines",
    )
    yield from bomb(
        "calls that double",
        partial(tower, "inline f0() { x++ }", "inline f^() { f$(); f$() }", 40, "init { f40() }"),
        "too many",
    )
    yield from edge(
        "processes",
        lambda n: promela(f"active [{n}] proctype p() {{ end: _pid == 254; assert(false) }}"),
        255,
        "too many processes",
        FAILED,
    )
    yield from edge(
        "channels",
        lambda n: fails_if(f"chan d[{n}] = [1] of {{ bit }}", "len(d[254]) == 0"),
        255,
        "too many channels",
        FAILED,
    )
    yield from edge(
        "names in an mtype",
        lambda n: fails_if(f"mtype = {{ {each('n$', n, ',')} }}", "n0 == 255"),
        255,
        "too many names",
        FAILED,
    )
    yield from edge(
        "messages in a channel",
        lambda n: promela(
            f"chan d = [{n}] of {{ byte }};"
            "init { d_step { do :: nfull(d) -> d!1 :: full(d) -> break od; skip }; assert(len(d) != 65535) }"
        ),
        65_535,
        "too many messages in one channel",
        FAILED,
    )
    yield from edge(
        "fields in a message",
        lambda n: promela(
            f"chan d = [1] of {{ {each('short', n, ',')} }};"
            f"init {{ short v; d!{each('^', n, ',')}; d?{'_,' * (n - 1)}v; assert(v != 4096) }}"
        ),
        4096,
        "too many fields",
        FAILED,
    )
    yield from edge(
        "parameters of a process",
        lambda n: promela(
            f"proctype p({each('short v^', n, ';')}) {{ assert(v4096 != 4096) }} init {{ run p({each('^', n, ',')}) }}"
        ),
        4096,
        "too many fields",
        FAILED,
    )
    yield from edge(
        "bytes of an array",
        lambda n: fails_if(f"byte b[{n}] = 7", f"b[{n - 1}] == 7"),
        MIB - 16,
        "too many bytes in a state",
        FAILED,
        step=17,
    )
    for name, text, words in [
        ("an array of 2,000,000,000", "int b[2000000000]", "bytes in a state"),
        ("arrays of arrays", "typedef T { int a[2000000000] } T t[2000000000]", "bytes in a state"),
        ("a local array of 2,000,000,000", "proctype p() { int b[2000000000] } init { run p() }", "bytes in a state"),
        (
            "a record of 5,000 fields in a message",
            "typedef T { byte a[5000] } chan c = [1] of { T }",
            "fields in one message",
        ),
        ("255 full-sized channels", "typedef T { int a[4096] } chan c[255] = [65535] of { T }", "bytes in a state"),
        ("2,000,000,000 processes", "active [2000000000] proctype p() { skip }", "too many processes"),
    ]:
        yield from bomb(name, partial(promela, text), words)
    yield from bomb(
        "processes that outgrow a state",
        lambda: promela("proctype p() { byte b[300000]; end: b[0] } init { do :: run p() od }"),
        Answer("inconclusive", "a state outgrew"),
    )
    yield from edge(
        "bits of an unsigned", lambda n: fails_if(f"unsigned u : {n} = 5", "u == 5"), 31, "at most 31", FAILED
    )
    yield from bomb("a constant keeps its low 32 bits", lambda: fails_if("", "4294967297 == 1"), FAILED)
    yield from bomb("a constant of a million digits", lambda: fails_if("", f"1{'0' * 1_000_000} + 1 != 2"), FAILED)
    yield from bomb(
        "the least int over -1", lambda: fails_if("int m = -2147483647 - 1", "m / -1 == m || true"), VIOLATED
    )
    yield from bomb(
        "a name of a million letters", lambda: fails_if(f"byte {'n' * MIB} = 7", f"{'n' * MIB} == 7"), FAILED
    )
    yield from bomb(
        "a width of 2,000,000,000 in printf",
        lambda: promela('init { printf("%2000000000d", 1); assert(false) }'),
        FAILED,
    )
    yield from bomb(
        "10,000 options",
        lambda: promela(f"short v; init {{ if {each(':: v = $', 10_000)} fi }}").having(reduce="none"),
        Answer("holds", states=20_001),
    )
    yield from bomb(
        "10,000 jumps in a row",
        lambda: promela(f"init {{ {each('L$: goto L^;', 10_000)} L10000: skip }}").having(reduce="none"),
        Answer("holds", states=3),
    )


def formula(text: str, declarations: str = "") -> Input:
    return promela(f"bool p, a[99], b[99]; {declarations} init {{ skip }} ltl f {{ {text} }}")


def formulas() -> Iterator[Case]:
    yield from edge("nested `X`", lambda n: formula("X " * n + "p"), 200, NO_AUTOMATON)
    for opening, closing in [("X ", ""), ("(a[0] U (b[0] U ", "))"), ("!(a[0] U ", ")")]:
        yield from bomb(
            f"nested `{opening}{closing}`: 100,000",
            partial(formula, f"{opening * 100_000}p{closing * 100_000}"),
            NO_AUTOMATON,
        )
    yield from bomb("nested `[]<>`: 100,000", lambda: formula("[]<>" * 100_000 + "p"), VIOLATED)

    def assuming(assumption: str, count: int) -> Input:
        return formula(f"({each(assumption, count, ' && ')}) -> [] (p -> <> a[98])")

    yield from edge(
        "assumptions `[]<> a -> []<> b`",
        partial(assuming, "([]<> a[$] -> []<> b[$])"),
        12,
        NO_AUTOMATON,
        HOLDS,
        is_slow=True,
    )
    yield from edge(
        "assumptions `[] (a -> <> b)`", partial(assuming, "[] (a[$] -> <> b[$])"), 6, NO_AUTOMATON, HOLDS, is_slow=True
    )
    yield from bomb("90 eventualities", lambda: formula(each("[] !a[$]", 90, " || ")), NO_AUTOMATON)
    yield from bomb("90 equivalences", lambda: formula(each("<> a[$]", 90, " <-> ")), NO_AUTOMATON)
    yield from bomb(
        "a formula that doubles",
        lambda: promela(f"bool p; init {{ skip }}\n#define M0 <> p\n{each('#define M^ (M$ U M$)', 40)}\nltl {{ M40 }}"),
        "tokens from macros",
    )


def cases() -> Iterator[Case]:
    for group in (preprocessor, nesting, sizes, formulas):
        yield from group()
