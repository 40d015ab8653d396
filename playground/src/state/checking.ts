// The running check, and the results of the last.

import { batch, signal } from "@preact/signals";
import { proxy } from "comlink";
import type { Source } from "gimlet-wasm";

import { optionsOf } from "../work/project";
import type { Checked, Update } from "../worker/checker";
import { Job } from "../worker/spawn";
import { analyse } from "./analysis";
import { closeRun, showTrail } from "./run";
import { notice, pane } from "./view";
import { opening, project, source } from "./workspace";

/** How long Stop waits for a report from a kernel that is in a long step, such as translating a formula. */
const STOP_GRACE_MS = 1000;

export interface Running {
  job: Job;
  budget: number;
  update?: Update;
}

export interface Finished extends Checked {
  source: Source;
  fair: boolean;
}

export const running = signal<Running>();
export const checked = signal<Finished>();

export async function check(): Promise<void> {
  if (running.value) return;
  const [{ skipped, fair }, chosen] = [project.value, optionsOf(project.value)];
  const [given, job, { memory }] = [source.value, new Job(), chosen];
  batch(() => {
    running.value = { job, budget: memory };
    notice.value = undefined;
  });
  try {
    const all = (await job.call(analyse)).properties;
    const properties = all?.filter((name) => !skipped.includes(name));
    if (!properties) {
      pane.value = "model";
      throw new Error("The model has errors. They are listed below the editor.");
    }
    if (properties.length === 0) throw new Error("Choose a property to check, or type a formula.");
    clearResults();
    pane.value = "results";
    const onUpdate = proxy((update: Update) => {
      if (running.value?.job === job) running.value = { job, budget: memory, update };
    });
    const options = { ...chosen, properties };
    const found = await job.call((api) => api.check(given, options, onUpdate));
    checked.value = { ...found, source: given, fair };
  } finally {
    job.end();
    running.value = undefined;
  }
  const trail = checked.value.found.find(Boolean)?.trail;
  if (trail) await showTrail(given, trail);
}

export async function stop(): Promise<void> {
  const job = running.value?.job;
  if (!job) return;
  setTimeout(() => job.end(new Error("Stopped before there was anything to report.")), STOP_GRACE_MS);
  await job.call((api) => api.stop());
}

export function clearResults(): void {
  checked.value = undefined;
  closeRun();
}

opening.subscribe(() => {
  running.peek()?.job.end();
  clearResults();
});
