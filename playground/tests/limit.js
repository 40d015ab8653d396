// Checks one case of the table in tests/limits with the package, and reports as the command line would.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { compile } from "gimlet-wasm";

const SLICE = 20_000;

/**
 * @param {string} folder As `scripts/limits` wrote it.
 * @returns {Pick<import("gimlet-wasm").Report, "results" | "diagnostics">}
 */
export function check(folder) {
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  /** @type {unknown} */
  const how = JSON.parse(files["how.json"] ?? "");
  const { main, options } = /** @type {{ main: string, options: import("gimlet-wasm").Options }} */ (how);
  const held = [];
  try {
    const model = compile({ main, files });
    held.push(model);
    const running = model.check(options);
    while (running.run(SLICE));
    const results = running.finish();
    held.push(results);
    return results.report();
  } catch (error) {
    if (!(error instanceof Error && error.name === "GimletError")) throw error;
    return { results: [], diagnostics: /** @type {import("gimlet-wasm").GimletError} */ (error).diagnostics };
  } finally {
    for (const value of held) value.free();
  }
}
