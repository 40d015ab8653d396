// The package gives the command line's reports, time and memory figures aside, and its trails.

import { readdirSync, readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";
import init, { type Check, compile, type Options, type Report } from "gimlet-wasm";

import { isSymbolic } from "../../src/ui/format";
import { ENGINES } from "../../src/work/project";
import { example, fromRoot, gimlet } from "../native";

const [SEED, MEMORY] = [7, 16 << 20];
/** Those on which every search ends soon. */
const names = readdirSync(fromRoot("examples")).filter(
  (name) => /\.(pml|aut)$|^shared_printer\.fts$/.test(name) && name !== "counters.pml",
);

test.beforeAll(() => init());

const COSTS = new Set(["seconds", "peak_bytes"]);

const withoutCosts = (json: string) =>
  JSON.parse(json, (key, value: unknown) => (COSTS.has(key) ? undefined : value)) as Report;

const reportOf = (check: Check) => withoutCosts(JSON.stringify(check.finish().report()));

function native(...args: string[]): Report {
  const { stdout } = gimlet("check", "--json", "--threads=1", `--seed=${SEED}`, ...args);
  return withoutCosts(stdout);
}

const cases = [
  ...ENGINES.filter((engine) => !isSymbolic(engine)).map((engine) => ({
    engine,
    defines: [] as string[],
    fair: false,
  })),
  { engine: "auto", defines: ["FIXED"], fair: true },
] as const;

for (const name of names) {
  test(`${name} gets the same report from every search`, () => {
    for (const { engine, defines, fair } of cases) {
      const flags = [`--engine=${engine}`, ...defines.map((define) => `-D${define}`), ...(fair ? ["--fair"] : [])];
      const expected = native(name, `--memory=${MEMORY}`, ...flags);
      const model = compile({ main: name, files: { [name]: example(name) }, defines: [...defines] });
      const check = model.check({ engine, fair, seed: SEED, memory: MEMORY });
      // Slices of another size than the command line's.
      while (check.run(777));
      expect(expected.results).not.toEqual([]);
      expect(reportOf(check), flags.join(" ")).toEqual(expected);
    }
  });
}

const proofs: [string, Options][] = [
  ["bakery.fts", {}],
  ["bakery.fts", { engine: "cegar", predicates: "auto", refine: "wp" }],
  ["driver_lock.fts", { engine: "cegar", predicates: "given", refine: "interpolate" }],
  ["peterson.fts", { engine: "bdd" }],
  ["robot.fts", { engine: "bmc" }],
  ["counters.pml", { engine: "cegar" }],
];

for (const [main, options] of proofs) {
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${String(value)}`);
  test(`${[main, ...flags].join(" ")} gets the same proof`, () => {
    const check = compile({ main, files: { [main]: example(main) } }).check({ ...options, seed: SEED, memory: MEMORY });
    while (check.run(777));
    const report = reportOf(check);
    expect(report.results.some(({ reasoning }) => reasoning?.method)).toBe(true);
    expect(report).toEqual(native(main, `--memory=${MEMORY}`, ...flags));
  });
}

test("a budget runs out at the same state", () => {
  const [main, memory] = ["philosophers.pml", 1 << 20];
  const model = compile({ main, files: { [main]: example(main) }, defines: ["FIXED", "N=16"] });
  const report = reportOf(model.check({ engine: "bfs", memory, seed: SEED }));
  expect(report.results[0]?.reason).toBe("memory");
  expect(report).toEqual(native(main, "-DFIXED", "-DN=16", "--engine=bfs", `--memory=${memory}`));
});

test("a trail has the same bytes", () => {
  const [main, path] = ["telephone.pml", test.info().outputPath("native.trail")];
  native(main, `--memory=${MEMORY}`, `--trail=${path}`);
  const results = compile({ main, files: { [main]: example(main) } })
    .check({ memory: MEMORY, seed: SEED })
    .finish();
  expect(results.counterexample(0)?.trail()).toEqual(new Uint8Array(readFileSync(path)));
});
