// Exhaustive search in the package under Node, beside the command line. They take turns, and are timed in processor
// time, which a busy machine disturbs less than the clock. Node's start-up is left out; compiling the module is not.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROUNDS = 3;
const MEMORY = 1 << 30;
const CASES = [
  { name: "philosophers.pml", size: "N=12" },
  { name: "leader_election.pml", size: "N=7" },
  { name: "request_broker.pml", size: "N=5" },
  { name: "telephone.pml", size: "N=4" },
];

const fromRoot = (/** @type {string} */ path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Prints the report, and then the seconds in user and in system mode. */
async function search(/** @type {string} */ path, /** @type {string} */ size) {
  const { default: init, compile } = await import("gimlet-wasm");
  const before = process.cpuUsage();
  await init();
  const model = compile({ main: path, files: { [path]: readFileSync(path, "utf8") }, defines: ["FIXED", size] });
  const check = model.check({ properties: ["safety"], engine: "bfs", reduce: "none", memory: MEMORY });
  // In slices, as Node swaps in optimised code only between calls.
  while (check.run(20_000));
  const report = JSON.stringify(check.finish().report());
  const { user, system } = process.cpuUsage(before);
  console.log(report, user / 1e6, system / 1e6);
}

/** Runs a program that prints what `search` does. */
function measure(/** @type {string} */ program, /** @type {string[]} */ ...args) {
  const output = execFileSync(program, args, { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } });
  const states = Number(/"verdict":"holds".*?"states":(\d+)/.exec(output)?.[1]);
  const [, user, system] = /([\d.]+) ([\d.]+)\s*$/.exec(output) ?? [];
  return { states, seconds: Number(user) + Number(system) };
}

function compare(/** @type {{ name: string, size: string }} */ { name, size }) {
  const path = fromRoot(`examples/${name}`);
  const timed = ["-c", 'TIMEFORMAT="%U %S"; { time "$@"; } 2>&1', "bash", fromRoot("target/release/gimlet")];
  const flags = `-DFIXED -D${size} --property safety --engine bfs --reduce none --memory ${MEMORY} --threads 1 --json`;
  let [native, wasm, states] = [Infinity, Infinity, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const theirs = measure("bash", ...timed, "check", path, ...flags.split(" "));
    const ours = measure(process.execPath, fileURLToPath(import.meta.url), path, size);
    if (ours.states !== theirs.states) throw new Error(`${name}: ${ours.states} states, not ${theirs.states}`);
    [native, wasm, states] = [Math.min(native, theirs.seconds), Math.min(wasm, ours.seconds), ours.states];
  }
  const rounded = (/** @type {number} */ value) => Number(value.toFixed(2));
  return {
    model: `${name} ${size}`,
    states,
    "native s": rounded(native),
    "wasm s": rounded(wasm),
    "wasm/native speed": rounded(native / wasm),
  };
}

const [path, size] = process.argv.slice(2);
if (path && size) await search(path, size);
else console.table(CASES.map(compare));
