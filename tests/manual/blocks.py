"""Runs the commands of a page and compiles its models. A block that is neither tried nor excused is a fault."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from page import ROOT, Block, Command, Page, commands
from sandbox import shell

RUN = re.compile(r"(gimlet|z3) ")
# Any other command must be listed here. The paths and options of these are still checked.
NOT_RUN = {
    r"^(\w+=\S+ )*cargo ": "compiles Rust",
    r"^(\w+=\S+ )*scripts/": "a test suite, a benchmark or a server",
    r"^cc .*libgimlet": "scripts/capi does the same",
    r"^NuSMV ": "neither Debian nor conda-forge has NuSMV",
    r"^dot ": "needs Graphviz",
    r"sbatch$|/shared/hunt": "needs Slurm",
    r" model\.pml |^gimlet swarm merge --trail bug\.trail$": "stands for a long search of the reader's model",
}
# By page and language. The empty page is any.
NOT_CHECKED = {
    ("", "text"): "plain text",
    ("embedding.md", "rust"): "scripts/guide builds and tests it",
    ("embedding.md", "toml"): "scripts/guide builds and tests it",
    ("firmware.md", "rust"): "a fragment; the documentation test of `image` makes the same calls",
    ("playground.md", "js"): "needs the built WebAssembly package",
}
# On a page that says this, each quoted line is a part of some line of the output, and they come in order.
EXCERPTS = "shows only some lines of its output"


def is_quoted_truly(quoted: str, output: str) -> bool:
    def lines(text: str) -> list[str]:
        text = re.sub(r"\b[\d.]+ (ms|s|[KMG]iB)\b", "FIGURE", text)
        return [" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip()]

    patterns = (r"(?:.*\n)*?" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
                for line in lines(quoted))
    return re.fullmatch("".join(patterns), "".join(lines(output))) is not None


def as_excerpts(quoted: str) -> str:
    return "".join(f"...\n...{line.strip()}...\n" for line in quoted.splitlines() if line.strip()) + "...\n"


def command_faults(page: Page, command: Command, folder: Path, left_out: list[str]) -> Iterator[str]:
    if reason := next((reason for pattern, reason in NOT_RUN.items() if re.search(pattern, command.line)), None):
        left_out.append(f"{command.line}  ({reason})")
    elif not RUN.match(command.line):
        yield f"`{command.line}` is neither run nor listed in NOT_RUN"
    elif (run := shell(command.line, folder)).status != command.status:
        yield f"`{command.line}` exits {run.status}, not {command.status}:\n{run}"
    elif command.output is not None:
        quoted = as_excerpts(command.output) if EXCERPTS in " ".join(page.prose.split()) else command.output
        if not is_quoted_truly(quoted, run.output):
            yield f"`{command.line}` prints something else:\n{run}"


def source_faults(block: Block, folder: Path) -> Iterator[str]:
    lines = set(filter(None, block.text.splitlines()))
    if any(lines <= set(example.read_text().splitlines()) for example in (ROOT / "examples").iterdir()):
        return
    named = re.match(r"(?:/\*|%) (\w+\.\w+)\b", block.text)
    name = named[1] if named else f"snippet.{block.language}"
    (folder / name).write_text(block.text)
    if block.language == "c":
        shutil.copy(ROOT / "capi/include/gimlet.h", folder)
        run = shell(f"${{CC:-cc}} -std=c11 -Wall -Werror -fsyntax-only -I . {name}", folder)
    else:
        run = shell(f"gimlet compile {name} --lang {block.language} -o snippet.image", folder)
    if run.status != 0:
        yield f"a {block.language} block does not compile:\n{run}"


def block_faults(page: Page, folder: Path, left_out: list[str]) -> Iterator[str]:
    for block in page.blocks:
        if block.language == "sh":
            for command in commands(block):
                yield from command_faults(page, command, folder, left_out)
        elif block.language in ("promela", "fts", "aut", "c"):
            yield from source_faults(block, folder)
        elif reason := NOT_CHECKED.get((page.path.name, block.language)) or NOT_CHECKED.get(("", block.language)):
            left_out.append(f"{block.text.splitlines()[0]}  ({reason})")
        else:
            yield f"a block of language `{block.language}` is neither checked nor listed in NOT_CHECKED"
