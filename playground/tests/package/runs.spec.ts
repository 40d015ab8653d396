// The playground's logic about runs, on the real kernel and without a browser.

import { expect, test } from "@playwright/test";
import init, { compile, type Step } from "gimlet-wasm";

import { sequenceOf } from "../../src/charts/sequence";
import { History, type Move } from "../../src/worker/history";

test.beforeAll(() => init());

const model = (text: string) => compile({ main: "m.pml", files: { "m.pml": text } });

function arrows(text: string): string[] {
  const trace = model(text).check().finish().counterexample(0)?.trace() ?? [];
  const said = (row?: number) => (row ? trace[row - 1]?.text : "nobody");
  return sequenceOf(trace, []).arrows.map(({ from, to }) => `${said(from.row) ?? ""} to ${said(to?.row) ?? ""}`);
}

test("an arrow joins a receive to its own send", () => {
  const text = "chan c = [4] of { byte }; init { byte x, y; c!5; c!!2; c!9; c!7; c??9; c?<x>; c?y; c?5; false }";
  expect(arrows(text)).toEqual(["c!5 to c?5", "c!!2 to c?y", "c!9 to c??9", "c!7 to nobody", "c!!2 to c?<x>"]);
});

test("a message left in a channel that has ended is not taken for a later one", () => {
  const text = `proctype first() { chan c = [1] of { byte }; c!1 }
    proctype second() { chan d = [0] of { byte }; run taker(d); d!2 }
    proctype taker(chan e) { e?2; assert(false) }
    init { run first(); _nr_pr == 1; run second() }`;
  expect(arrows(text)).toEqual(["c!1 to nobody", "d!2 to e?2"]);
});

test("a history gives back the state at every step, after a change of mind too", () => {
  const counter = model("int x; init { do :: x = x * 3 + 1 :: x = x * 5 + 2 od }");
  const history = new History(() => counter.simulate(3));
  const random = (count: number) => Array<Move>(count).fill("random");
  const first = history.extend(0, random(100)).added;
  const steps: Step[] = [...first.slice(0, 45), ...history.extend(45, [1, 0, ...random(50)]).added];
  expect(steps).toHaveLength(97);
  steps.forEach((step, index) => expect(history.at(index + 1).values()).toEqual(step.changes));
  expect(history.at(1000).steps()).toBe(97);
});
