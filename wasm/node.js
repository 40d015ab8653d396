// The package's entry for Node, whose `fetch` cannot read the module from a file.

import { readFile } from "node:fs/promises";
import { URL } from "node:url";

import load from "./pkg/gimlet.js";

export * from "./pkg/gimlet.js";

export default function init(options) {
  return load(options ?? { module_or_path: readFile(new URL("pkg/gimlet_bg.wasm", import.meta.url)) });
}
