"""The one table of limits, which the command line and the WebAssembly package are both tested on."""

from __future__ import annotations

from dataclasses import replace

import fts_cases
import other_cases
import promela_cases

GROUPS = {
    "Promela": promela_cases.cases,
    "FTS": fts_cases.cases,
    "graph": other_cases.graphs,
    "option": other_cases.options,
}

CASES = [replace(case, name=f"{group}, {case.name}") for group, listed in GROUPS.items() for case in listed()]
