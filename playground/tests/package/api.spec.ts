// The JavaScript API, under Node.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { expect, test } from "@playwright/test";
import init, { compile, type GimletError, type Options, replay, type Source } from "gimlet-wasm";

import { example, fromRoot } from "../native";

test.beforeAll(() => init());

const sourceOf = (text: string, ...defines: string[]) => ({ main: "m.pml", files: { "m.pml": text }, defines });

function refusal(act: () => unknown): GimletError {
  try {
    act();
  } catch (error) {
    expect(error).toBeInstanceOf(Error);
    expect(error).toHaveProperty("name", "GimletError");
    return error as GimletError;
  }
  throw new Error("nothing was thrown");
}

test("the package is at most 600 KiB gzipped", () => {
  const sizes = ["gimlet_bg.wasm", "gimlet.js"].map(
    (name) => gzipSync(readFileSync(fromRoot(`wasm/pkg/${name}`))).length,
  );
  const kibibytes = Math.ceil(sizes.reduce((sum, size) => sum + size) / 1024);
  console.log(`The module and its JavaScript are ${kibibytes} KiB gzipped.`);
  expect(kibibytes).toBeLessThanOrEqual(600);
});

test("a bad model throws its diagnostics", () => {
  const { diagnostics } = refusal(() => compile(sourceOf("byte count;\ninit { cuont++ }")));
  expect(diagnostics).toMatchObject([{ severity: "error", file: "m.pml", line: 2, column: 8 }]);
});

test("nesting up to the kernel's limit fits the stack, and more is refused", () => {
  const nested = (depth: number) => sourceOf(`init { ${"if :: ".repeat(depth)}skip${" fi".repeat(depth)} }`);
  const bracketed = (depth: number) => sourceOf(`byte x; init { x = ${"(x + ".repeat(depth)}1${")".repeat(depth)} }`);
  expect(compile(nested(190)).properties()).toEqual(["safety"]);
  expect(compile(bracketed(50_000)).properties()).toEqual(["safety"]);
  expect(refusal(() => compile(nested(50_000))).message).toContain("nesting");
});

test("a source of the wrong shape is refused", () => {
  const message = (source: unknown) => refusal(() => compile(source as Source)).message;
  expect(message({ files: {} })).toContain("missing field `main`");
  expect(message({ main: "m.pml", files: { "m.pml": 1 } })).toContain("`m.pml` must be a string");
  expect(message({ ...sourceOf("init { skip }"), define: ["A"] })).toContain("unknown field `define`");
  expect(compile({ ...sourceOf("init { skip }"), defines: undefined }).properties()).toEqual(["safety"]);
});

test("bad options are refused, and the model is still good", () => {
  const model = compile(sourceOf("init { skip }"));
  const message = (options: unknown) => refusal(() => model.check(options as Options)).message;
  expect(message({ engin: "bfs" })).toContain("engin");
  expect(message({ engine: "magic" })).toContain("magic");
  expect(message({ seed: -1 })).toContain("-1");
  expect(message({ depth: NaN })).toContain("`depth` must be a whole number from 0 to 4294967295, not NaN");
  expect(message({ max_errors: 0 })).toContain("from 1");
  expect(message({ fair: "yes" })).toContain('`fair` must be true or false, not "yes"');
  expect(message({ ignore: ["deadlock", 1] })).toContain("`ignore[1]` must be a string");
  expect(message({ properties: "safety" })).toContain("must be an array");
  expect(message([])).toContain("must be an object");
  expect(message({ properties: ["safty"] })).toContain("safty");
  expect(message({ memory: 2 ** 31 })).toContain("cannot have");
  expect(refusal(() => model.simulate(0.5)).message).toContain("whole number");
  expect(model.check().finish().report().results[0]?.verdict).toBe("holds");
});

test("checks in turn use one budget's memory", async () => {
  const { memory } = await init();
  const model = compile(sourceOf("init { skip }"));
  model.check().finish();
  const before = memory.buffer.byteLength;
  for (let round = 0; round < 40; round++) model.check().finish();
  expect(memory.buffer.byteLength - before).toBeLessThan(16 << 20);
});

test("includes, claims and formulas come from the given files", () => {
  const files = {
    "src/m.pml": '#include "../lib/a.h"\ninit { x = ONE }',
    "lib/a.h": '#include "b.h"\nbyte x;',
    "lib/b.h": "#define ONE 1",
    "claims.ltl": "ltl set { <> (x == 1) }",
  };
  const model = compile({ main: "src/m.pml", files, claims: ["claims.ltl"], ltl: ["[] (x == 0)"] });
  const { results } = model.check().finish().report();
  expect(results.map(({ property, verdict }) => `${property} ${verdict}`)).toEqual([
    "safety holds",
    "set holds",
    "ltl_0 violated",
  ]);
  expect(refusal(() => compile(sourceOf('#include "gone.h"'))).message).toContain("gone.h");
});

test("a check reports progress, and can be stopped", () => {
  const check = compile(sourceOf(example("philosophers.pml"), "FIXED", "N=30")).check({ engine: "bfs" });
  const [first, second] = [check.run(5000), check.run(5000)];
  expect(second?.states).toBeGreaterThan(first?.states ?? Infinity);
  expect(check.stop("time").report().results).toMatchObject([{ verdict: "inconclusive", reason: "time" }]);
});

test("a trail replays with its own defines, and only on its own model", () => {
  const text = example("philosophers.pml");
  const results = compile(sourceOf(text, "N=3")).check().finish();
  const trail = results.counterexample(0)?.trail() ?? new Uint8Array();
  const replayed = replay(sourceOf(text), trail);
  expect(replayed.summary()).toMatchObject({ property: "safety", kind: "deadlock", steps: 6 });
  expect(replayed.trace()).toEqual(results.report().results[0]?.trace);
  expect(replayed.simulate(6).ending()?.violation).toBe("deadlock");
  expect(results.verdicts().results[0]).not.toHaveProperty("trace");
  expect(refusal(() => replay(sourceOf("init { skip }"), trail)).message).toContain("another model");
  expect(refusal(() => replay(sourceOf(text), trail.slice(0, -1))).message).toBe("the trail is damaged");
});

test("a simulation takes the chosen move, and leaves its fork alone", () => {
  const simulation = compile(sourceOf("byte x; init { if :: x = 1 :: x = 2 fi }")).simulate();
  const fork = simulation.fork();
  expect(simulation.moves().map(([step]) => step?.text)).toEqual(["x = 1", "x = 2"]);
  expect(simulation.take(2)).toBeNull();
  simulation.take(1);
  expect([simulation.values(), fork.values()]).toEqual([[{ name: "x", value: "2" }], [{ name: "x", value: "0" }]]);
});
