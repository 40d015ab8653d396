// Errors as you type.

import { computed, signal } from "@preact/signals";
import type { Source } from "gimlet-wasm";

import type { Analysis } from "../worker/analyse";
import { Job } from "../worker/spawn";
import { complain } from "./view";
import { opening, source, sourceKey } from "./workspace";

const PAUSE_MS = 200;

export const diagnostics = signal<Analysis["diagnostics"]>([]);
/** Those of the last text that had no errors, so that the list stays still during typing. */
export const properties = signal<string[]>([]);
export const hasErrors = computed(() => diagnostics.value.some(({ severity }) => severity === "error"));

let job: Job | undefined;

export async function analyse(): Promise<Analysis> {
  const key = sourceKey.peek();
  const analysis = await analyseApart(source.peek());
  if (key === sourceKey.peek()) {
    diagnostics.value = analysis.diagnostics;
    properties.value = analysis.properties ?? properties.peek();
  }
  return analysis;
}

/** Shows nothing of what it finds. */
export async function analyseApart(given: Source): Promise<Analysis> {
  const current = (job ??= new Job());
  try {
    return await current.call((api) => api.analyse(given));
  } catch (error) {
    // A module that has trapped cannot be trusted again.
    current.end();
    job = undefined;
    throw error;
  }
}

export function analyseAsYouType(): void {
  opening.subscribe(() => {
    diagnostics.value = [];
    properties.value = [];
    analyse().catch(complain);
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  sourceKey.subscribe(() => {
    clearTimeout(timer);
    timer = setTimeout(() => void analyse().catch(complain), PAUSE_MS);
  });
}
