"""Cuts a model down while it keeps some property."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

TOKEN = re.compile(r'\s*(?:"[^"]*"|\w+|::|->|&&|\|\||\S)')
OPENERS, CLOSERS = {"{", "(", "[", "if", "do"}, {"}", ")", "]", "fi", "od"}
SEPARATORS = {";", "->", "::", ",", "&&", "||", "unless"}
PREFIXES = {"atomic", "d_step", "provided"}


def cuts(tokens: list[str], start: int) -> Iterator[list[str]]:
    """The models that lack something which begins at this token, the smallest first."""
    words, ends, depth = [token.strip() for token in tokens], [], 0
    before = words[start - 1] if start else "{"
    if not ("\n" in tokens[start] or before in SEPARATORS | OPENERS | {":", "="} or words[start] in SEPARATORS | PREFIXES):
        return
    for end in range(start, len(words)):
        depth += (words[end] in OPENERS) - (words[end] in CLOSERS)
        if depth < 0:
            break
        after = words[end + 1] if end + 1 < len(words) else "}"
        ends_line = end + 1 == len(words) or "\n" in tokens[end + 1]
        if depth == 0 and (ends_line or words[end] in SEPARATORS | {":"} or after in SEPARATORS | CLOSERS):
            ends.append(end + 1)
    head = tokens[:start]
    for end in reversed(ends[:4]):
        yield head + tokens[end:]
    for end in ends[:2]:
        inner = start + 1 + (words[start] in PREFIXES or words[start] == "if")
        if words[inner - 1] in ("{", "::") and words[end - 1] in CLOSERS:
            yield head + tokens[inner : end - 1] + tokens[end:]
        if end > start + 1 and words[end - 1] not in SEPARATORS:
            yield [*head, re.sub(r"\S.*", "1", tokens[start]), *tokens[end:]]


def shrink(text: str, is_kept: Callable[[str], bool]) -> str:
    tokens, tried = TOKEN.findall(text), set()

    def will_do(candidate: list[str]) -> bool:
        model = "".join(candidate) + "\n"
        is_new = model not in tried
        tried.add(model)
        return is_new and is_kept(model)

    while True:
        length, start = len(tokens), 0
        while start < len(tokens):
            smaller = next(filter(will_do, cuts(tokens, start)), None)
            tokens, start = smaller or tokens, start + (not smaller)
        if len(tokens) == length:
            return "".join(tokens).strip() + "\n"
