// `shrink.js MODULE` makes a WebAssembly module smaller, gzipped above all. It needs the functions' names, and
// removes them unless KEEP_NAMES is set, as for a profiler.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

import { renumberLocals } from "./locals.js";
import { alikeTogether } from "./order.js";
import { parse } from "./sections.js";

/** Nothing prints a panic's message here, so it may as well trap at once. The checks that lead to it all stay. */
const PANICS =
  /^(core|alloc|std)(\[\w+\])?::(panicking::panic|\S*(_fail|_failed|::handle_alloc_error|::handle_error)\b)/;
/** No locals, `unreachable`, `end`. */
const TRAP = Buffer.of(0x00, 0x00, 0x0b);
/** An index below 128 takes one byte and not two, so the most called functions stay first, after the imports. */
const MOST_CALLED = 112;

const [path = ""] = process.argv.slice(2);
if (!path) throw new Error("usage: shrink.js MODULE");

function edit(/** @type {(functions: import("./sections.js").Func[]) => void} */ change, withNames = true) {
  const { functions, write } = parse(readFileSync(path));
  change(functions);
  writeFileSync(path, write(withNames));
}

function optimise(/** @type {string[]} */ ...passes) {
  const size = ["-Oz", "--one-caller-inline-max-function-size=20"];
  execFileSync("wasm-opt", [path, "--output", path, "--debuginfo", ...size, ...passes], { stdio: "inherit" });
}

edit((functions) => {
  for (const each of functions) if (PANICS.test(each.name)) each.body = TRAP;
});
// Engines ignore alignment hints, and the same one everywhere compresses best.
optimise("--dealign", "--reorder-functions");

// wasm-opt takes an order only as names to sort by.
edit((functions) => {
  const others = functions.splice(MOST_CALLED);
  [...functions, ...alikeTogether(others)].forEach((each, place) => {
    each.name = `f${String(place).padStart(6, "0")} ${each.name}`;
  });
  functions.push(...others);
});
optimise("--reorder-functions-by-name", "--strip-target-features");

edit(renumberLocals, Boolean(process.env.KEEP_NAMES));
