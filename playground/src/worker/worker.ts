// All that runs off the page's thread. Each job gets a worker of its own, which can be ended at any moment.

import { expose } from "comlink";
import init from "gimlet-wasm";

import { drawAbstraction } from "./abstraction";
import { analyse } from "./analyse";
import * as checker from "./checker";
import * as explorer from "./explorer";
import { drawGraph } from "./graph";

const api = {
  async load(module: WebAssembly.Module) {
    await init({ module_or_path: module });
  },
  analyse,
  drawAbstraction,
  drawGraph,
  ...checker,
  ...explorer,
};

export type Api = typeof api;

expose(api);
