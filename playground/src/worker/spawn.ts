// The page's end of a worker.

import { type Remote, wrap } from "comlink";
import wasmUrl from "gimlet-wasm/gimlet.wasm?url";

import type { Api } from "./worker";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once, so that all workers share the optimised code. Not streamed, as a host may send any MIME type. */
function kernel(): Promise<WebAssembly.Module> {
  compiled ??= fetch(wasmUrl)
    .then(async (response) => WebAssembly.compile(await response.arrayBuffer()))
    .catch((cause: unknown) => {
      compiled = undefined;
      throw new Error("The checker could not be loaded. Check your connection and try again.", { cause });
    });
  return compiled;
}

/** What a call is rejected with when its job is ended. */
export class Ended extends Error {}

export class Job {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  private readonly api = wrap<Api>(this.worker);
  private readonly waiting = new Set<(error: Error) => void>();
  private loaded?: Promise<void>;
  private failure?: Error;

  constructor() {
    this.worker.onerror = () => this.end(new Error("The checker could not be started. Reload the page."));
  }

  call<T>(use: (api: Remote<Api>) => Promise<T>): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    const loaded = (this.loaded ??= kernel().then((module) => this.api.load(module)));
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      void loaded
        .then(() => use(this.api))
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** Also returns the worker's memory to the system, which nothing else does. */
  end(failure: Error = new Ended()): void {
    this.failure ??= failure;
    this.worker.terminate();
    for (const reject of this.waiting) reject(failure);
  }
}
