"""Compares Gimlet with Spin on random models, and fails if they differ in a way that is not explained."""

from __future__ import annotations

import argparse
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from checkers import HOLDS, REFUSED, SAFETY, UNKNOWN, VIOLATED, Answers, Gimlet, Spin
from departures import DEPARTURES
from features import features
from shrink import shrink

FEWEST_STATES, MOST_STATES = 101, 20_000
# Of the models that have too few states, one in so many is compared all the same.
SMALL_SAMPLE = 10
UNANSWERED = "that Spin does not give within its limits"
ENDED = "fair_end"


def generated(generator: str, first: int) -> Iterator[str]:
    with subprocess.Popen([generator, str(first)], stdout=subprocess.PIPE, text=True) as process:
        lines: list[str] = []
        for line in process.stdout or ():
            if line == "\f\n":
                yield "".join(lines)
            lines = [] if line == "\f\n" else [*lines, line]
    raise SystemExit("the generator stopped")


def temporal_questions(text: str) -> list[str]:
    names = re.findall(r"\bltl (\w+)", text) + [it for it in ("never",) if re.search(r"\bnever\b", text)]
    names += [label for label in ("accept", "progress") if re.search(rf"\b{label}\d+:", text)]
    # Spin's manual rules out `-f` beside a rendezvous.
    return names if "[0] of" in text else names + [f"{name}+fair" for name in names]


@dataclass
class Comparison:
    plain: Gimlet
    reduced: Gimlet
    spin: Spin
    folder: Path
    models: Counter[str] = field(default_factory=Counter)
    features: Counter[str] = field(default_factory=Counter)
    answers: Counter[str] = field(default_factory=Counter)
    explained: Counter[str] = field(default_factory=Counter)
    failures: int = 0

    def fail(self, message: str) -> None:
        self.failures += 1
        print(message, flush=True)

    def explanation(self, text: str, question: str, ours: str) -> str | None:
        """The departure that accounts for Spin's answer not being ours."""
        if question.endswith("+fair") and ours == VIOLATED and self.ends_in_violation(text, question):
            return ENDED
        suspects = [it for it in DEPARTURES if re.search(it.sign, text)]
        repairs = list(dict.fromkeys(edit for it in suspects for edit in it.repair))
        if self.spin.ask(text, [question], repairs)[question] != ours:
            return None
        enough = (it.name for it in suspects if self.spin.ask(text, [question], it.repair)[question] == ours)
        return next(enough, "several at once")

    def ends_in_violation(self, text: str, question: str) -> bool:
        """A run that ends is fair, so it refutes Spin's `-f` if Spin without `-f` sees a violation too."""
        name = question.removesuffix("+fair")
        results = self.plain.results(text, f"--property={name}", "--fair")
        if results[0].get("cycle_start") != results[0].get("steps"):
            return False
        return self.spin.ask(text, [name])[name] == VIOLATED or self.explanation(text, name, VIOLATED) is not None

    def judge(self, name: str, text: str, ours: Answers, theirs: Answers) -> None:
        reduced = self.reduced.ask(text, [question for question in ours if question != "states"])
        causes = set()
        for question, answer in ours.items():
            message = f"{self.folder / name}.pml: {question}: Gimlet says {answer}"
            if reduced.get(question, answer) != answer:
                causes.add("")
                self.fail(f"{message}, but with reductions {reduced[question]}")
            if theirs[question] in (UNKNOWN, REFUSED):
                self.answers[UNANSWERED] += 1
                continue
            kind = re.sub("first|second", "ltl", question)
            self.answers[kind if question == "states" else f"{kind}, {answer}"] += 1
            if theirs[question] != answer:
                cause = self.explanation(text, question, answer)
                causes.add(cause or "")
                if cause is None:
                    self.fail(f"{message}, Spin {theirs[question]}")
        self.explained.update(causes - {""})
        if causes:
            folder = self.folder if "" in causes else self.folder / "explained"
            (folder / f"{name}.pml").write_text(text)

    def compare(self, seed: int, text: str) -> None:
        ours = self.plain.ask(text, ["runtime", "states"])
        if ours["runtime"] in (VIOLATED, REFUSED):
            group = "with a run-time error" if ours["runtime"] == VIOLATED else "that Gimlet refuses"
            del ours["states"]
        elif "memory" in ours["runtime"] or ours["runtime"] == HOLDS and int(ours["states"]) > MOST_STATES:
            self.models["left out: too many states"] += 1
            return
        elif ours["runtime"] == HOLDS and int(ours["states"]) >= FEWEST_STATES:
            group = "of over 100 states"
        elif ours["runtime"] != HOLDS or seed % SMALL_SAMPLE == 0:
            group = "of up to 100 states"
        else:
            self.models["left out: too few states"] += 1
            return
        theirs = self.spin.ask(text, list(ours))
        if theirs["runtime"] in (REFUSED, UNKNOWN):
            both = "both refuse" if ours["runtime"] == REFUSED else "Spin refuses"
            self.models[f"left out: {both if theirs['runtime'] == REFUSED else 'Spin does not finish'}"] += 1
            return
        if ours["runtime"] == theirs["runtime"] == HOLDS:
            more = ["assertion", "deadlock", *temporal_questions(text)]
            ours, theirs = ours | self.plain.ask(text, more), theirs | self.spin.ask(text, more)
        self.models[group] += 1
        if group == "of over 100 states":
            self.features.update(features(text) + ["a process that dies"] * self.has_death(text))
        self.judge(str(seed), text, ours, theirs)

    def has_death(self, text: str) -> bool:
        formula = " && ".join(f"[] ((_nr_pr > {count}) -> [] (_nr_pr > {count}))" for count in range(5))
        return self.reduced.ask(f"{text}ltl all_live {{ {formula} }}", ["all_live"])["all_live"] == VIOLATED

    def check_departures(self) -> None:
        """Each minimal model starts with the answers that it gets, and its file's name with the explanation."""
        files = sorted((Path(__file__).parent / "departures").glob("*.pml"))
        for file in files:
            text = file.read_text()
            stated = re.match(r"/\* (\S+): Gimlet (\w+), Spin (\w+)\.", text)
            if not stated:
                raise SystemExit(f"{file} does not start with its answers")
            question = stated[1]
            ours, theirs = self.plain.ask(text, [question])[question], self.spin.ask(text, [question])[question]
            found = (ours, theirs, self.explanation(text, question, ours))
            if found != (stated[2], stated[3], file.stem.partition("-")[0]):
                self.fail(f"{file}: Gimlet's answer, Spin's and the explanation are {found}")
        for name in {ENDED, *(it.name for it in DEPARTURES)} - {file.stem.partition("-")[0] for file in files}:
            self.fail(f"the departure {name} has no minimal model")

    def shrunk(self, text: str, question: str) -> str:
        def difference(text: str) -> tuple[str, str] | None:
            ours = self.plain.ask(text, [question])[question]
            theirs = UNKNOWN if ours == REFUSED else self.spin.ask(text, [question])[question]
            if theirs in (ours, UNKNOWN, REFUSED) or self.explanation(text, question, ours):
                return None
            return ours.strip("0123456789"), theirs.strip("0123456789")

        wanted = difference(text)
        if wanted is None:
            raise SystemExit(f"the model has no unexplained difference in {question}")
        return shrink(text, lambda text: difference(text) == wanted)

    def report(self) -> None:
        for title, counts in [
            ("Models", self.models),
            ("Models of over 100 states that have", self.features),
            ("Answers", self.answers),
            ("Models with a difference that is Spin's", self.explained),
        ]:
            print(f"\n{title}")
            print("".join(f"{count:8}  {name}\n" for name, count in sorted(counts.items())), end="")
        print(f"\n{self.failures} unexplained differences")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/against-spin", description=__doc__)
    parser.add_argument("models", nargs="?", type=int, default=1000, help="how many of over 100 states to compare")
    parser.add_argument("--seed", type=int, default=0, help="that of the first model")
    parser.add_argument("--shrink", nargs=2, metavar=("FILE", "QUESTION"), help="cut down a model that differs")
    for name in ("gimlet", "generator", "folder"):
        parser.add_argument(f"--{name}", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    folder = Path(args.folder)
    for name in ("cache", "explained"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    spin = Spin(None if args.shrink else folder / "cache")
    comparison = Comparison(Gimlet(args.gimlet, "none"), Gimlet(args.gimlet, "auto"), spin, folder)
    if args.shrink:
        print(comparison.shrunk(Path(args.shrink[0]).read_text(), args.shrink[1]), end="")
        return
    comparison.check_departures()
    if comparison.failures:
        raise SystemExit("Spin or Gimlet has changed, so the departures need another look")
    for seed, text in enumerate(generated(args.generator, args.seed), args.seed):
        if comparison.models["of over 100 states"] >= args.models:
            break
        if seed - args.seed > 100 * args.models:
            comparison.fail("hardly any model can be compared")
            break
        comparison.compare(seed, text)
    if 20 * comparison.answers[UNANSWERED] > max(comparison.answers.total(), 200):
        comparison.fail("Spin leaves too many questions open")
    comparison.report()
    raise SystemExit(comparison.failures > 0)


if __name__ == "__main__":
    main()
