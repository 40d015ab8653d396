// Exhaustive search in the package under Node, beside the command line. Both are timed by turns, in processor time,
// which a busy machine disturbs less than the clock.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROUNDS = 3;
const MEMORY = 1 << 30;
const CASES = [
  ["philosophers.pml", "N=12"],
  ["leader_election.pml", "N=7"],
  ["request_broker.pml", "N=5"],
  ["telephone.pml", "N=4"],
];

const fromRoot = (/** @type {string} */ path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The search that each run of Node makes. */
async function search(/** @type {string} */ path, /** @type {string} */ size) {
  const { default: init, compile } = await import("gimlet-wasm");
  await init();
  const model = compile({ main: path, files: { [path]: readFileSync(path, "utf8") }, defines: ["FIXED", size] });
  const check = model.check({ properties: ["safety"], engine: "bfs", memory: MEMORY });
  // In slices, as an engine swaps in optimised code only between calls.
  while (check.run(20_000));
  console.log(JSON.stringify(check.finish().report()));
}

/** Runs a whole program, start-up included. */
function measure(/** @type {string[]} */ ...command) {
  const script = 'TIMEFORMAT="%U %S"; { time "$@"; } 2>&1';
  const output = execFileSync("bash", ["-c", script, "bash", ...command], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
  });
  const states = Number(/"verdict":"holds".*?"states":(\d+)/.exec(output)?.[1]);
  const [, user, system] = /([\d.]+) ([\d.]+)\s*$/.exec(output) ?? [];
  return { states, seconds: Number(user) + Number(system) };
}

function compare(/** @type {string} */ name, /** @type {string} */ size) {
  const path = fromRoot(`examples/${name}`);
  const flags = [
    "-DFIXED",
    `-D${size}`,
    "--property=safety",
    "--engine=bfs",
    `--memory=${MEMORY}`,
    "--threads=1",
    "--json",
  ];
  let [native, wasm, states] = [Infinity, Infinity, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const theirs = measure(fromRoot("target/release/gimlet"), "check", path, ...flags);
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
else console.table(CASES.map(([name = "", size = ""]) => compare(name, size)));
