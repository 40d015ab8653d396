"""Puts the same questions to Gimlet and to Spin.

An answer is "holds", "violated", or for `states` a number. `runtime`, `assertion` and `deadlock` each ask for that kind
of error alone. Any other question names a temporal property, with `+fair` for weak fairness.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

Answers = dict[str, str]
# Replacements: a file, a regular expression, and what takes its place. The file is one of pan's, or `model.pml`, or
# `claims.pml` for the model only while a claim is checked, such as Spin's own for `progress`.
Edits = Sequence[tuple[str, str, str | Callable[[re.Match[str]], str]]]

HOLDS, VIOLATED, REFUSED, UNKNOWN = "holds", "violated", "refused", "unknown"
SAFETY = ("runtime", "states", "assertion", "deadlock")
PAN_LIMITS = {resource.RLIMIT_CPU: 1, resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CORE: 0}
COMPILER = os.environ.get("CC", "tcc")


def verdict(is_violated: bool) -> str:
    return VIOLATED if is_violated else HOLDS


@dataclass(frozen=True)
class Gimlet:
    program: str
    reduce: str

    def results(self, text: str, *options: str) -> list[dict[str, Any]]:
        limits = ["--memory=8M", "--threads=1", "--no-shorten", "--json", f"--reduce={self.reduce}"]
        done = subprocess.run([self.program, "check", "-", *limits, *options], input=text.encode(), capture_output=True)
        if done.returncode not in range(4):
            raise SystemExit(f"{text}\nGimlet crashes on this model:\n{done.stderr.decode()}")
        results: list[dict[str, Any]] = json.loads(done.stdout)["results"]
        return results

    def ask(self, text: str, questions: Sequence[str]) -> Answers:
        answers: Answers = {}
        if "runtime" in questions or "states" in questions:
            for result in self.results(text, "--property=safety", "--ignore=deadlock,assertion", "--engine=dfs"):
                answers["runtime"] = spoken(result)
                answers["states"] = str(result["states"]) if result["verdict"] == HOLDS else UNKNOWN
        for kind, other in [("assertion", "deadlock"), ("deadlock", "assertion")]:
            if kind in questions:
                answers |= {kind: spoken(it) for it in self.results(text, "--property=safety", f"--ignore={other}")}
        for suffix, options in [("", []), ("+fair", ["--fair"])]:
            wanted = [it for it in questions if it not in SAFETY and it == it.removesuffix("+fair") + suffix]
            if wanted:
                named = [f"--property={it.removesuffix('+fair')}" for it in wanted]
                answers |= {it["property"] + suffix: spoken(it) for it in self.results(text, *named, *options)}
        return {question: answers.get(question, REFUSED) for question in questions}


def spoken(result: dict[str, Any]) -> str:
    return f"inconclusive ({result['reason']})" if "reason" in result else str(result["verdict"])


def kind_of(error: str) -> str:
    """What one of pan's errors means."""
    if error.startswith("depth limit") or "VECTORSZ" in error:
        return UNKNOWN
    # The claims that Spin and the generator write assert a negation, which the generator's processes never do.
    if re.match(r"acceptance cycle|accept stutter|non-progress cycle|end state in claim|assertion violated +!", error):
        return "temporal"
    if error.startswith(("assertion violated", "event_trace error")) and "invalid array index" not in error:
        return "assertion"
    return "deadlock" if error.startswith("invalid end state") else "runtime"


@dataclass
class Search:
    """The kinds of error that pan met, and its states if it ran to the end."""

    kinds: set[str]
    states: str | None = None

    def answer(self, kind: str) -> str:
        return VIOLATED if kind in self.kinds else UNKNOWN if self.states is None else HOLDS


class Verifier:
    """Spin's verifiers of one model, each built when it is first needed."""

    def __init__(self, text: str, edits: Edits, folder: Path) -> None:
        self.edits, self.folder = edits, folder
        self.text = self.edited("model.pml", text)
        self.generated: str | None = None
        self.built: dict[str, bool] = {}

    def edited(self, name: str, text: str) -> str:
        for file, pattern, replacement in self.edits:
            text = re.sub(pattern, replacement, text) if file == name else text
        return text

    def run(self, *command: str) -> bool:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace")
        # Spin calls an `else` beside a channel operation an error, and goes on.
        return done.returncode == 0 and not re.search(r"Error: (?!dubious use of 'else')", done.stdout)

    def build(self, name: str) -> bool:
        # Beside a claim, Spin would count the processes' accept labels too.
        text = re.sub(r"\baccept(\d+):", r"was\1:", self.text) if name == "claims" else self.text
        if name in ("claims", "progress"):
            text = self.edited("claims.pml", text)
        if text != self.generated:
            (self.folder / "model.pml").write_text(text)
            if not self.run("spin", "-Pcat", "-a", "-o1", "-o2", "-o3", "model.pml"):
                return False
            self.generated = text
            for file in {edit[0] for edit in self.edits if edit[0].startswith("pan.")}:
                path = self.folder / file
                path.write_text(self.edited(file, path.read_text("latin-1")), "latin-1")
        flags = {"safety": ["-DSAFETY", "-DNOCLAIM"], "accept": ["-DNOCLAIM"], "progress": ["-DNP"], "claims": []}
        return self.run(COMPILER, "-w", "-O0", "-DNOREDUCE", "-DNFAIR=4", *flags[name], "-o", name, "pan.c")

    def search(self, name: str, wanted: str, *options: str) -> Search:
        """Goes on past failed assertions. After a run-time error pan's memory is corrupt, so that ends it too."""
        command = ["stdbuf", "-oL", f"./{name}", "-n", "-b", "-c0", "-w14", "-m20000", *options]
        search, stored = Search(set()), None
        with subprocess.Popen(command, cwd=self.folder, stdout=PIPE, stderr=STDOUT, encoding="latin-1") as pan:
            for kind, most in PAN_LIMITS.items():
                resource.prlimit(pan.pid, kind, (most, most))
            for line in pan.stdout or ():
                if error := re.match(r"pan:\d+: (.*)", line):
                    search.kinds.add(kind_of(error[1]))
                if "Search not completed" in line or search.kinds & {wanted, "runtime", UNKNOWN}:
                    pan.kill()
                    return search
                stored = stored or re.match(r"\s*(\d+) states, stored", line)
        if pan.returncode == -signal.SIGFPE:
            search.kinds.add("runtime")
        return Search(search.kinds, stored[1] if stored else None)

    def ask(self, question: str) -> Answers:
        """The answer, and any others that the same search gives."""
        subject, _, fair = question.partition("+")
        name = "safety" if subject in SAFETY else subject if subject in ("accept", "progress") else "claims"
        if name not in self.built:
            self.built[name] = self.build(name)
        if not self.built[name]:
            return {question: REFUSED}
        if question == "deadlock":
            return {question: self.search(name, "deadlock", "-A").answer("deadlock")}
        if name == "safety":
            search = self.search(name, "runtime", "-E")
            return {"states": search.states or UNKNOWN} | {it: search.answer(it) for it in ("runtime", "assertion")}
        claim = "never_0" if subject == "never" else subject
        options = ["-l"] if name == "progress" else ["-a"] if name == "accept" else ["-a", "-N", claim]
        return {question: self.search(name, "temporal", "-E", *options, *(["-f"] if fair else [])).answer("temporal")}


@dataclass(frozen=True)
class Spin:
    """Without edits, its answers are cached for as long as the model and this file stay the same."""

    cache: Path | None

    def ask(self, text: str, questions: Sequence[str], edits: Edits = ()) -> Answers:
        key = hashlib.sha256(repr((text, COMPILER, Path(__file__).read_text())).encode()).hexdigest()
        file = self.cache / key if self.cache and not edits else None
        answers: Answers = json.loads(file.read_text()) if file and file.exists() else {}
        with tempfile.TemporaryDirectory() as folder:
            verifier = Verifier(text, edits, Path(folder))
            for question in questions:
                if question not in answers:
                    answers |= verifier.ask(question)
        if file:
            file.write_text(json.dumps(answers))
        return {question: answers[question] for question in questions}
