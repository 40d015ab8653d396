"""The manual names the options, values and defaults that `--help` has: all of them, and no others."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from page import ROOT, Page
from sandbox import shell

OTHER_PROGRAMS_OPTIONS = {"--release", "--target", "--only", "--seeds"}


@dataclass(frozen=True)
class Option:
    values: list[str]
    default: str | None


@cache
def help_options(command: str = "gimlet") -> dict[str, dict[str, Option]]:
    """The options of a command and of each of its subcommands, by every name."""
    run = shell(f"{command} --help", ROOT)
    if run.status != 0:
        sys.exit(f"error: {command} --help: {run}")
    text = run.output
    found: dict[str, dict[str, Option]] = {command: {}}
    for names, rest in re.findall(r"^(?:  | {6})(-[\w-]+(?:, --[\w-]+)?)(.*(?:\n(?: {8}.*)?$)*)", text, re.M):
        rest = " ".join(rest.split())
        values, default = re.search(r"\[possible values: (.*?)\]", rest), re.search(r"\[default: ([\w.]+)[];,]", rest)
        option = Option(values[1].split(", ") if values else [], default[1] if default else None)
        found[command].update(dict.fromkeys(names.split(", "), option))
    for name in re.findall(r"^  (?!help )(\w\S*)", text.partition("Commands:\n")[2].partition("\n\n")[0], re.M):
        found.update(help_options(f"{command} {name}"))
    return found


def options_named(name: str, command: str = "gimlet") -> list[Option]:
    return [options[name] for owner, options in help_options().items() if owner.startswith(command) and name in options]


def option_faults(page: Page) -> Iterator[str]:
    scripts = re.findall(r"scripts/[\w.-]*\w", " ".join(page.code))
    of_scripts = " ".join((ROOT / script).read_text() for script in set(scripts) if (ROOT / script).is_file())
    for text in page.code:
        if not text.startswith(("--", "gimlet ")):
            continue
        command = max((owner for owner in help_options() if f"{text} ".startswith(f"{owner} ")), key=len, default="")
        for name, value in re.findall(r"(?<!\S)(--[a-z][\w-]*)(?: ([a-z][a-z,]*)\b)?", text.partition(" | ")[0]):
            options = options_named(name, command)
            if not options and (command or name not in OTHER_PROGRAMS_OPTIONS and name not in of_scripts):
                yield f"`{text}`: no such option as {name}"
            elif value and options and options[0].values and not set(value.split(",")) <= set(options[0].values):
                yield f"`{text}`: no such value as {value}"
    for row in page.rows():
        names, stated = re.findall(r"--[\w-]+", row.get("option", "")), row.get("default")
        defaults = {option.default for name in names for option in options_named(name) if option.default}
        if len(names) == 1 and stated and defaults and re.split("[; ]", stated)[0].strip("`") not in defaults:
            yield f"{names[0]}: the default is {' or '.join(defaults)}, not {stated}"


def unnamed_options(named: set[str]) -> Iterator[str]:
    for command, options in help_options().items():
        words = [command.split()[-1], *options, *(value for option in options.values() for value in option.values)]
        yield from (f"`{command} --help` has {word}, and the manual does not" for word in words if word not in named)
