// The state graph, which is laid out only when somebody looks at it.

import { signal } from "@preact/signals";
import type { Source } from "gimlet-wasm";

import type { PlacedGraph } from "../worker/graph";
import { Job } from "../worker/spawn";

interface Drawn {
  source: Source;
  trail?: Uint8Array;
  graph: PlacedGraph | "pending" | "too large";
}

export const drawn = signal<Drawn>();

let job: Job | undefined;

export async function drawGraph(source: Source, trail?: Uint8Array): Promise<void> {
  const last = drawn.peek();
  if (last?.source === source && last.trail === trail) return;
  job?.end();
  const own = (job = new Job());
  drawn.value = { source, trail, graph: "pending" };
  try {
    drawn.value = { source, trail, graph: (await own.call((api) => api.drawGraph(source, trail))) ?? "too large" };
  } catch (error) {
    if (job === own) drawn.value = undefined;
    throw error;
  } finally {
    own.end();
  }
}
