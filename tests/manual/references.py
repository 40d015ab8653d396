"""The links, anchors, paths and tests that a page names must exist, and the README must list every page."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator

from page import ROOT, Page


def link_faults(page: Page) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]+`", "", page.prose)):
        file, _, anchor = link.partition("#")
        target = page.path.parent / file if file else page.path
        if not target.exists():
            yield f"{link}: no such file"
        elif anchor:
            headings = re.findall(r"^#+ (.*)", Page(target, target.read_text()).prose, re.M)
            if anchor not in (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings):
                yield f"{link}: no such heading"


def path_faults(page: Page) -> Iterator[str]:
    """A path is the project's if it starts with one of its folders, or with a module of the kernel."""
    for text in page.code:
        for path in re.findall(r"(?<![\w./-])[\w.-]+/[\w./*-]*", text):
            bases = [base for base in (ROOT, ROOT / "kernel/src") if (base / path.split("/")[0]).is_dir()]
            if bases and not path.startswith("..") and not any(any(base.glob(path)) for base in bases):
                # What git ignores is made by a build.
                if subprocess.run(["git", "check-ignore", "--quiet", path], cwd=ROOT).returncode != 0:
                    yield f"{path}: no such path"
        for test in re.findall(r"cargo test .*--test (\w+)", text):
            if not any(ROOT.glob(f"*/tests/{test}.rs")) and not any(ROOT.glob(f"*/tests/{test}/main.rs")):
                yield f"--test {test}: no such test"


def unlisted_pages(readme: Page, pages: list[Page]) -> Iterator[str]:
    for name in (page.path.name for page in pages if page.path.parent.name == "docs"):
        if f"](docs/{name}) |" not in readme.prose:
            yield f"the README's table lacks docs/{name}"
