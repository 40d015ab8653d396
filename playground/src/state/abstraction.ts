// The abstract state graph of a round, which is laid out only when somebody looks at it.

import { signal } from "@preact/signals";
import type { Round } from "gimlet-wasm";

import type { PlacedGraph } from "../worker/graph";
import { Job } from "../worker/spawn";

export const drawnRound = signal<{ round: Round; graph: PlacedGraph | "pending" | "too large" }>();

let job: Job | undefined;

export async function drawRound(round: Round): Promise<void> {
  if (drawnRound.peek()?.round === round) return;
  job?.end();
  const own = (job = new Job());
  drawnRound.value = { round, graph: "pending" };
  try {
    drawnRound.value = { round, graph: (await own.call((api) => api.drawAbstraction(round))) ?? "too large" };
  } catch (error) {
    if (job === own) drawnRound.value = undefined;
    throw error;
  } finally {
    own.end();
  }
}
