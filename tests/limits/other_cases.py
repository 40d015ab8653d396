"""The limits of labelled graphs and of the options of a check."""

from __future__ import annotations

from collections.abc import Iterator

from case import HOLDS, MIB, VIOLATED, Answer, Case, Error, Input, aut, bomb, edge, promela


def graph(transitions: int, states: int) -> Input:
    """The transitions leave the states in turn. Only the last leads to a deadlock."""
    lines = [f"({at % states},l{at % 500},{(at * 7 + at // states + 1) % states})\n" for at in range(transitions - 1)]
    return aut(f"des (0,{transitions},{states + 1})\n{''.join(lines)}(0,last,{states})\n")


def path(transitions: int, labels: int = 1 << 32) -> Input:
    """Has as many states as transitions, and up to so many labels. The deadlock is beside its start."""
    lines = [f"({at},l{at % labels},{at + 1})\n" for at in range(transitions - 2)]
    end = transitions - 2
    return aut(f"des (0,{transitions},{transitions})\n{''.join(lines)}({end},back,0)\n(0,out,{end + 1})\n")


def labelled(size: int) -> Input:
    return aut(f"des (0,2,2)\n(0,a,1)\n(0,{'b' * (size - 1)},1)")


def padded(size: int) -> Input:
    text = "des (0,1,2)\n(0,a,1)\n"
    return aut(text + " " * (size - len(text)))


def graphs() -> Iterator[Case]:
    most = (1 << 22) - 1
    yield from edge("transitions", lambda n: graph(n, 900_000), most, "too many transitions", VIOLATED, is_slow=True)
    together = "too many transitions, states and labels"
    yield from edge("a path with few labels", lambda n: path(n, 2), 2_549_998, together, VIOLATED, is_slow=True)
    yield from edge("a path of distinct labels", path, 1_700_000, together, VIOLATED, is_slow=True)
    yield from edge("bytes of labels", labelled, 64 * MIB, "too many bytes of labels", VIOLATED, is_slow=True)
    yield from edge(
        "transitions from one state", lambda n: graph(n, 1), MIB, "too many transitions leave", VIOLATED, is_slow=True
    )
    yield from edge(
        "states in the header", lambda n: aut(f"des (0,1,{n})\n(0,a,{n - 1})"), (1 << 32) - 1, "too large", VIOLATED
    )
    yield from edge(
        "bytes of a graph",
        padded,
        512 * MIB,
        Error("512 MiB", False),
        VIOLATED,
        is_slow=True,
        not_in_wasm="JavaScript's strings are shorter",
    )
    yield from bomb(
        "a header that promises too much", lambda: aut("des (0,4000000,4000000000)\n(0,a,1)"), "the file has 1"
    )
    yield from bomb("a state of a million digits", lambda: aut(f"des (0,1,2)\n(0,a,{'9' * MIB})"), "too large")
    yield from bomb("a label of 4 MiB", lambda: aut(f"des (0,1,2)\n(0,{'(a,' * (4 * MIB // 3)},1)"), VIOLATED)


def options() -> Iterator[Case]:
    model = promela("byte x; init { do :: x < 9 -> x++ :: else -> break od }")
    yield from edge("depth", lambda n: model.having(depth=n), (1 << 32) - 1, Error("", False), HOLDS)
    yield from bomb("the least depth", lambda: model.having(depth=0), Answer("inconclusive", "depth bound"))
    yield from bomb("the least memory", lambda: model.having(memory=1), Answer("inconclusive", "--memory"))
    yield from bomb("an exabyte of memory", lambda: model.having(memory=1 << 60), Error("", False))
    yield from bomb("the largest seed of JavaScript", lambda: model.having(seed=(1 << 53) - 1), HOLDS)
    yield from bomb("a seed of 2^64", lambda: model.having(seed=1 << 64), Error("", False))
    yield from bomb(
        "2^32 - 1 errors", lambda: promela("init { assert(false) }").having(max_errors=(1 << 32) - 1), VIOLATED
    )
