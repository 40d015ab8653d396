"""The manual names the fields that the JSON has: all of them, and in its tables no others."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from page import Page, spans
from sandbox import shell

# Between them, these give every field of the JSON.
JSON_MODEL = """chan c = [1] of { byte }; byte b = 255;
active proctype p() { byte v; c!1; c?<v>; c?v; printf("hi"); b = b + 1; if :: assert(b) :: assert(!v) fi }"""
JSON_COMMANDS = """
echo 'byte twice; byte twice' > twice.pml; echo 'init { byte count; cuont++ }' > typo.pml
gimlet check --json fields.pml twice.pml typo.pml --max-errors 2 --expect fields.pml:safety=violated
gimlet check --json examples/fairness.pml examples/philosophers.pml examples/robot.fts examples/bakery.fts --time 20s
echo 'init { false; skip }' | gimlet check --json - --ignore deadlock
gimlet check --json examples/bakery.fts --property mutex --engine bfs --memory 64K
gimlet check --json examples/peterson.pml --property safety --engine bitstate --memory 64K
gimlet check --json examples/philosophers_once.pml -DN=8 --engine eda
gimlet compile --json examples/peterson.pml -o peterson.image
gimlet swarm plan examples/philosophers.pml --jobs 1 --memory 16M | sh >&2; gimlet swarm merge --json
"""


def json_fields(folder: Path) -> set[str]:
    (folder / "fields.pml").write_text(JSON_MODEL)
    fields: set[str] = set()
    for report in filter(None, shell(JSON_COMMANDS, folder).output.splitlines()):
        json.loads(report, object_hook=fields.update)
    return fields


def field_faults(pages: list[Page], named: set[str], folder: Path) -> Iterator[str]:
    actual = json_fields(folder)
    rows = (row for page in pages for row in page.rows())
    cells = " ".join(cell for row in rows for head, cell in row.items() if head in ("field of a result", "fields"))
    # What stands in parentheses is a remark on a field.
    listed = set(spans(re.sub(r"\(.*?\)", "", cells)))
    yield from (f"the JSON has `{field}`, and the manual does not" for field in sorted(actual - named))
    yield from (f"the manual has the field `{field}`, and the JSON does not" for field in sorted(listed - actual))
