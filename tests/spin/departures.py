"""The ways in which Spin is known to answer otherwise, each with a repair of Spin's verifier or of its input.

A difference is explained only if Spin, so repaired, gives Gimlet's answer. `departures/` has the minimal models.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from checkers import Edits
from features import blocks


@dataclass(frozen=True)
class Departure:
    name: str
    # A regular expression that every affected model matches.
    sign: str
    repair: Edits


# pan goes back by undoing each step. This makes it restore a copy instead, all but the counters of its search.
RESTORE = """
#ifdef NOFAIR
#define SEARCH_BYTES 1
#else
#define SEARCH_BYTES (1 + NFAIR)
#endif
static char unwinding;
static struct { State now; short boq; } copies[20010];
static void save(void) { memcpy(&copies[depth].now, &now, vsize); copies[depth].boq = boq; }
static void restore(void) {
    memcpy(&copies[depth - 1].now._a_t, &now._a_t, SEARCH_BYTES);
    memcpy(&now, &copies[depth - 1].now, vsize);
    boq = copies[depth - 1].boq;
}
"""

UNDO = [
    ("pan.c", r"(?=\nvoid\nnew_state\(void\))", RESTORE),
    ("pan.c", r"(\(trpt\+1\)->o_t = t;)(?=\n#ifdef INLINE)", r"\1 save();"),
    ("pan.c", r"(#include BACKWARD_MOVES\nR999:)(?=\s*/\* jumps)", r"unwinding++;\n\1 unwinding--; restore();"),
]
# An atomic run that passes an accept label ends in an accepting state, which a new variable tells from others.
CARRY_ACCEPT = r"""
#ifndef VERI
now.has_passed = (trpt - 1)->tau & 8 && (trpt - 1)->o_pm & 2;
trpt->o_pm |= 2 * now.has_passed;
#endif
"""
# The escapes of an escape's own first statement are left to the outer `unless` that they belong to.
SKIP_OUTER = r"for (h = 0; h < HAS_UNLESS && (!T1->e_trans || T0->escp[h] != T1->e_trans); h++); if (h < HAS_UNLESS || "
# A remote reference finds no process where the one with its number is of another type.
CHECK_TYPE = r"((P\1 *)(((P0 *)Pptr(\2))->_t == \1 ? Pptr(\2) : noptr))->"


def unwrap_options(model: re.Match[str]) -> str:
    """Takes the braces off each `d_step` that opens an option within another."""
    text = list(model[0])
    for inner in blocks(":: d_step {", model[0]):
        if any(outer.start < inner.start < outer.stop for outer in blocks("d_step {", model[0])):
            text[inner.start - len("d_step {") : inner.start] = " " * len("d_step {")
            text[inner.stop] = " "
    return "".join(text)


DEPARTURES = [
    Departure("undo", "", UNDO),
    Departure(
        "accept_in_atomic",
        r"(?s)atomic.*\baccept\d",
        [*UNDO, ("model.pml", r"\Z", "\nbit has_passed\n"), ("pan.c", r"(?=#undef P__Q)", CARRY_ACCEPT)],
    ),
    Departure("nested_unless", r"(?s)unless.*unless", [("pan.t", r"if \((?=isthere\(trans)", "int h; " + SKIP_OUTER)]),
    Departure(
        "enabled",
        r"enabled",
        [
            ("pan.c", r"(?=TstOnly = 1;\n\ttt =)", "int was = TstOnly, moved = trpt->o_pm & 1; trpt->o_pm &= ~1; "),
            ("pan.c", r"TstOnly = 0;(?=\n\t_this = othis)", "TstOnly = was; trpt->o_pm |= moved;"),
        ],
    ),
    Departure("block_in_d_step", ":: d_step", [("model.pml", "(?s).+", unwrap_options)]),
    Departure("claim_counted", r"_nr_pr", [("claims.pml", r"\b_nr_pr\b", "(_nr_pr - 1)")]),
    Departure("claim_timeout", r"never.*timeout", [("pan.h", r"#define NTIM", "#define ETIM")]),
    Departure("np_at_end", r"np_", [("pan.m", r" && !\(trpt->tau&128\)", "")]),
    Departure("other_type", r"\][:@]", [("pan.m", r"\(\(P(\d+) \*\)Pptr\((BASE\+\d+)\)\)->", CHECK_TYPE)]),
    Departure(
        "outranked_clause",
        r"(?s)(?=.*priority).*provided",
        [("pan.c", r"(?s)\|\| !(provided\(i, .*?, t\))(.*?_this = othis;\n\treturn )1;", r"\2 (i = pid + BASE, \1);")],
    ),
    Departure("unset_channel", r"\[0\] of", [("model.pml", r"\Z", "\nchan unused = [1] of { bit }\n")]),
    Departure("fair_retry", "", [("pan.c", r"II = INI_P;", "II = trpt->tau&8 ? To + 1 : now._nr_pr;")]),
    Departure("fair_accept", "accept", [("pan.c", r"trpt->o_pm \|= (?=128 \|)", "trpt->o_pm = ")]),
    Departure(
        "held_back",
        r"priority|provided",
        [
            ("pan.c", r"if \((!(?:highest_priority|provided)\(.*\))\)\n\t\t{\tCONTINUE0;", r"{ is_held = \1;"),
            ("pan.c", r"(?=\nvoid\nnew_state\(void\))", "\nint is_held;"),
            ("pan.c", r"(?<=\n#else\n\t\tfor \(t = )(?=trans\[ot\]\[tt\])", "is_held ? 0 : "),
        ],
    ),
]
