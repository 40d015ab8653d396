"""What a case of the table of limits is: an input, and the answer or the error that it must get."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

MIB = 1 << 20


@dataclass(frozen=True)
class Input:
    """`main` and `files` are those of the WebAssembly package's `Source`, and `options` its `Options`."""

    main: str
    files: dict[str, str]
    options: dict[str, str | int] = field(default_factory=dict)

    def having(self, **options: str | int) -> Input:
        return replace(self, options=self.options | options)


@dataclass(frozen=True)
class Answer:
    """The verdict on the last property, with words of its message, and the states that it took."""

    verdict: str
    words: str = ""
    states: int | None = None


@dataclass(frozen=True)
class Error:
    """Words of the first error. It has a line and a column, unless it is about a whole file or an option."""

    words: str
    has_position: bool = True


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[], Input]
    expected: Answer | Error
    # Takes most of a second or more, so that `--quick` leaves it out.
    is_slow: bool = False
    # Why the WebAssembly package cannot be given it.
    not_in_wasm: str = ""


HOLDS, VIOLATED = Answer("holds"), Answer("violated")


def promela(text: str, **included: str) -> Input:
    return Input("m.pml", {"m.pml": text} | included)


def fts(text: str) -> Input:
    return Input("m.fts", {"m.fts": f"Transition System m\n{text}"})


def aut(text: str) -> Input:
    return Input("m.aut", {"m.aut": text})


def each(pattern: str, count: int, between: str = "\n") -> str:
    """`pattern` so many times, with `$` as the number of each from 0 and `^` as the next."""
    template = pattern.replace("%", "%%").replace("$", "%(own)d").replace("^", "%(next)d")
    return between.join([template % {"own": own, "next": own + 1} for own in range(count)])


def edge(
    name: str,
    make: Callable[[int], Input],
    most: int,
    over: Answer | Error | str,
    under: Answer = VIOLATED,
    *,
    step: int = 1,
    is_slow: bool = False,
    not_in_wasm: str = "",
) -> Iterator[Case]:
    """The two sides of a limit. `step` is above 1 where the limit is on work, and so falls on no round size."""
    refusal = Error(over) if isinstance(over, str) else over
    yield Case(f"{name}: {most:,}", lambda: make(most), under, is_slow, not_in_wasm)
    yield Case(f"{name}: {most + step:,}", lambda: make(most + step), refusal, is_slow, not_in_wasm)


def bomb(
    name: str, make: Callable[[], Input], expected: Answer | Error | str, *, is_slow: bool = False
) -> Iterator[Case]:
    """Input far beyond a limit, or large in a way that has none."""
    yield Case(name, make, Error(expected) if isinstance(expected, str) else expected, is_slow)
