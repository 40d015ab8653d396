// The command line, which the package and the page must agree with.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const example = (name: string) => readFileSync(fromRoot(`examples/${name}`), "utf8");

/** Runs in examples/, so that a model's name is the same on both sides. */
export function gimlet(...args: string[]) {
  const options = { cwd: fromRoot("examples"), encoding: "utf8", maxBuffer: 1 << 28 } as const;
  const result = spawnSync(fromRoot("target/debug/gimlet"), args, options);
  if (result.error) throw result.error;
  return result;
}
