// The table in tests/limits, which the command line is tested on too.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInNewContext } from "node:vm";

import { expect, test } from "@playwright/test";
import init from "gimlet-wasm";

import { check } from "../limit.js";
import { fromRoot } from "../native";

interface Case {
  name: string;
  folder: string;
  expected: { words: string } & ({ has_position: boolean } | { verdict: string; states: number | null });
}

const MOST_BYTES = 1 << 30;
/** Only ends a case that hangs, which the test's own timeout cannot interrupt. */
const GUARD_MS = 120_000;

test("input at each limit gets its answer or its error, within a gibibyte", async () => {
  test.setTimeout(0);
  // It never shrinks, so it bounds every case so far.
  const { memory } = await init();
  const root = mkdtempSync(join(tmpdir(), "gimlet-limits-"));
  try {
    execFileSync(fromRoot("scripts/limits"), ["write", "--quick", "--folder", root]);
    const cases = JSON.parse(readFileSync(join(root, "cases.json"), "utf8")) as Case[];
    expect(cases.length).toBeGreaterThan(100);
    for (const { name, folder, expected } of cases) {
      await test.step(name, () => {
        const run = () => check(join(root, folder));
        const report = runInNewContext("run()", { run }, { timeout: GUARD_MS }) as ReturnType<typeof run>;
        const error = report.diagnostics.find(({ severity }) => severity === "error");
        const result = report.results.at(-1);
        if ("verdict" in expected) {
          expect.soft([error, result?.verdict], name).toEqual([undefined, expected.verdict]);
          expect.soft(result?.message ?? "", name).toContain(expected.words);
          if (expected.states !== null) expect.soft(result?.states, name).toBe(expected.states);
        } else {
          expect.soft(error?.message, name).toContain(expected.words);
          if (expected.has_position)
            expect.soft(Math.min(error?.line ?? 0, error?.column ?? 0), name).toBeGreaterThan(0);
        }
        expect(memory.buffer.byteLength, name).toBeLessThanOrEqual(MOST_BYTES);
      });
    }
  } finally {
    rmSync(root, { recursive: true });
  }
});
