"""The features that a model's text has."""

from __future__ import annotations

import re

SIGNS = {
    "unless": r"\bunless\b",
    "d_step": r"\bd_step\b",
    "priorities": r"priority\b",
    "provided": r"\bprovided\b",
    "timeout": r"\btimeout\b",
    "enabled": r"\benabled\(",
    "pc_value": r"\bpc_value\(",
    "_last": r"\b_last\b",
    "np_": r"\bnp_",
    "sorted send": r"\w\]?!!",
    "random receive": r"\?\?",
    "poll, or receive that keeps": r"\?[<[]",
    "run": r"\brun\b",
    "remote reference": r"\bp\d\[\d\][@:]",
    "goto": r"\bgoto\b",
    "for, select or inline": r"\b(for|select) \(|[^e] (bump|swap|await)\(",
    "several fields": r"\b(m|pair)[!?]",
    "channel in a message": r"\blines[!?]",
    "xr or xs": r"\bx[rs] ",
    "trace or notrace": r"trace {",
    "never claim": r"\bnever\b",
}
RENDEZVOUS = re.compile(r"\b(r|s\[[^]]*\])[!?]")


def blocks(opener: str, text: str) -> list[slice]:
    """What lies between the braces that each match of `opener` ends by opening."""
    bodies = []
    for opening in re.finditer(opener, text):
        depth = 1
        for brace in re.compile("[{}]").finditer(text, opening.end()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                bodies.append(slice(opening.end(), brace.start()))
                break
    return bodies


def features(text: str) -> list[str]:
    found = [name for name, sign in SIGNS.items() if re.search(sign, text)]
    if RENDEZVOUS.search(text):
        found.append("rendezvous")
    if any(RENDEZVOUS.search(text[body]) for body in blocks("atomic {", text)):
        found.append("rendezvous inside atomic")
    return found
