"""A page of Markdown, read as prose, tables, blocks and the commands in them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Block:
    language: str
    text: str


@dataclass(frozen=True)
class Command:
    line: str
    status: int
    output: str | None


class Page:
    BLOCK = re.compile(r"^```(\w*)\n((?s:.*?))^```$|(?:\A|(?<=\n\n))((?: {4}.*\n(?:\n(?= {4}))?)+)", re.M)

    def __init__(self, path: Path, text: str) -> None:
        self.path, text = path, text + "\n"
        found = self.BLOCK.findall(text)
        self.blocks = [Block("sh", textwrap.dedent(indented)) if indented else Block(language, fenced)
                       for language, fenced, indented in found]
        self.prose = self.BLOCK.sub("", text)
        self.spans = spans(self.prose)
        # All that the page sets as code and that may name a path or an option.
        self.code = self.spans + [command.line for block in self.blocks for command in commands(block)]

    def rows(self) -> Iterator[dict[str, str]]:
        """The rows of all tables, with each cell under its heading."""
        for table in re.findall(r"(?:^\|.*\n)+", self.prose, re.M):
            head, _, *rows = ([cell.strip() for cell in re.split(r"(?<!\\)\|", row)] for row in table.splitlines())
            yield from (dict(zip(head, row)) for row in rows)


def spans(prose: str) -> list[str]:
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]


def commands(block: Block) -> Iterator[Command]:
    if block.language != "sh":
        return
    text = re.sub(r"\\\n *", "", block.text)
    is_session = text.startswith("$ ")
    for entry in re.split(r"^\$ ", text, flags=re.M)[1:] if is_session else filter(None, text.splitlines()):
        line, _, output = entry.partition("\n")
        line, _, comment = line.strip().partition(" # ")
        status = re.search(r"exits (\d)\b", comment)
        line = line.replace("cargo run --release --", "gimlet").strip()
        yield Command(line, int(status[1]) if status else 0, output if is_session else None)
