// The prover, through the JavaScript API.

import { expect, test } from "@playwright/test";
import init, { compile, type Options, type Round } from "gimlet-wasm";

import { drawAbstraction } from "../../src/worker/abstraction";
import { example } from "../native";

test.beforeAll(() => init());

const UNREFINED = { engine: "cegar", predicates: "given", refine: "none" } as const;

function prove(main: string, options: Options, text = example(main), predicates: string[] = []) {
  const model = compile({ main, files: { [main]: text }, predicates });
  const results = model.check({ memory: 32 << 20, ...options }).finish();
  const outcome = results.report().results.at(-1);
  if (!outcome) throw new Error("there is no result");
  return { results, outcome, index: results.report().results.length - 1 };
}

function firstRound(options: Options): Round {
  const round = prove("driver_lock.fts", options).outcome.reasoning?.rounds[0];
  if (!round) throw new Error("there is no round");
  return round;
}

test("a certificate comes in both formats, and holds when it is pasted into the model", () => {
  const { results, outcome, index } = prove("bakery.fts", {});
  expect(outcome.verdict).toBe("holds");
  expect(outcome.invariant?.join()).toContain("ticket");
  expect(results.certificate(index, "smtlib")).toContain("(check-sat)");
  const pasted = `${example("bakery.fts")}\nInvariant why: ${results.certificate(index, "fts") ?? ""}`;
  expect(prove("bakery.fts", { properties: ["why"] }, pasted).outcome.verdict).toBe("holds");
  expect(results.certificate(99, "fts")).toBeUndefined();
  expect(() => results.certificate(index, "pdf" as "fts")).toThrow(/no format `pdf`/);
});

test("a search gives no certificate unless one is asked for", () => {
  expect(prove("peterson.fts", { properties: ["mutex"] }).outcome.invariant).toBeUndefined();
  expect(prove("peterson.fts", { properties: ["mutex"], certify: true }).outcome.invariant?.length).toBeGreaterThan(0);
});

test("one predicate removes a spurious path", () => {
  expect(prove("driver_lock.fts", UNREFINED).outcome).toMatchObject({
    verdict: "inconclusive",
    reasoning: { rounds: [{ predicates: [], spurious: true, added: [] }] },
  });
  expect(prove("driver_lock.fts", UNREFINED, undefined, ["served = seen"]).outcome.verdict).toBe("holds");
  expect(() => prove("driver_lock.fts", UNREFINED, undefined, ["served ="])).toThrow(/<predicate>/);
  expect(() => prove("driver_lock.fts", { refine: "guess" as "wp" })).toThrow(/bad options/);
});

test("a drawing has each step of the spurious path on an arrow of its own name", () => {
  expect(firstRound(UNREFINED).graph).toBeUndefined();
  const round = firstRound({ ...UNREFINED, abstractions: true });
  const { visits = [], edges = [], nodes = [], isSpurious } = drawAbstraction(round) ?? {};
  expect(isSpurious).toBe(true);
  expect(nodes).toHaveLength(round.graph?.states.length ?? -1);
  expect(visits.slice(1).map(({ edge = -1 }) => edges[edge]?.description)).toEqual(round.path);
  expect(nodes[visits.at(-1)?.node ?? -1]?.kind).toBe("bad");
});

test("the prover's progress counts its depth", () => {
  const text =
    "Transition System far\nlocal n : int where n = 0\nTransition up: assign n := n + 1\nInvariant near: n != 1000000";
  const check = compile({ main: "far.fts", files: { "far.fts": text } }).check({ engine: "bmc" });
  let progress;
  do progress = check.run(1000);
  while (progress && (progress.round ?? 0) < 5);
  expect(progress?.engine).toBe("bmc");
  expect(check.stop().report().results.at(-1)).toMatchObject({ verdict: "inconclusive", reason: "interrupted" });
});

test("a symbolic engine reserves no memory for searching", async () => {
  const { memory } = await init();
  const before = memory.buffer.byteLength;
  expect(prove("bakery.fts", { engine: "cegar", memory: 2000 << 20 }).outcome.verdict).toBe("holds");
  expect(memory.buffer.byteLength - before).toBeLessThan(100 << 20);
});
