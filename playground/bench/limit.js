// Stands in for the command line in `scripts/limits bench --wasm`: one case, with the same JSON and exit status.

import init from "gimlet-wasm";

import { check } from "../tests/limit.js";

await init();
const report = check(process.argv[2] ?? ".");
const verdicts = report.results.map(({ verdict }) => verdict);
console.log(JSON.stringify(report));
if (verdicts.length === 0) process.exitCode = 2;
else if (verdicts.includes("violated")) process.exitCode = 1;
else if (verdicts.includes("inconclusive")) process.exitCode = 3;
