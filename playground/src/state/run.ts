// The run on show: a counterexample, a simulation, or a counterexample that the user has taken over.

import { batch, computed, signal } from "@preact/signals";
import type { Process, Source, Step, Summary } from "gimlet-wasm";

import type { Moment } from "../worker/explorer";
import type { Move } from "../worker/history";
import { Job } from "../worker/spawn";
import { attempt, pane } from "./view";
import { project, shownName, source, sourceKey } from "./workspace";

export interface Counterexample {
  summary: Summary;
  steps: Step[];
  trail: Uint8Array<ArrayBuffer>;
}

export interface Run {
  source: Source;
  /** Those of the initial state. */
  processes: Process[];
  steps: Step[];
  counterexample?: Counterexample;
  /** Whether the user chooses the moves. */
  byHand: boolean;
}

export const run = signal<Run>();
export const isOpening = signal(false);
/** The number of steps taken. */
export const position = signal(0);
/** Follows `position` a little later, as it comes from the worker. */
export const moment = signal<Moment>();

export const currentStep = computed(() => run.value?.steps[position.value - 1]);
/** The counterexample's, unless the user has left it. */
export const summary = computed(() => (run.value?.byHand ? undefined : run.value?.counterexample?.summary));
/** Whether the run's lines and columns are still those of the editor. */
export const isRunFresh = computed(() => !!run.value && JSON.stringify(run.value.source) === sourceKey.value);

let job: Job | undefined;
let isFetching = false;
let isMoving = false;

export function closeRun(): void {
  job?.end();
  run.value = moment.value = job = undefined;
  isOpening.value = false;
}

async function open(load: (job: Job) => Promise<Run>, step: number): Promise<void> {
  closeRun();
  const own = (job = new Job());
  isOpening.value = true;
  try {
    show(await load(own), step);
  } finally {
    if (job === own) isOpening.value = false;
  }
}

export function showTrail(source: Source, trail: Uint8Array<ArrayBuffer>, step = Infinity): Promise<void> {
  return open(async (job) => {
    const { summary, steps, processes } = await job.call((api) => api.openTrail(source, trail, project.value.seed));
    return { source, processes, steps, counterexample: { summary, steps, trail }, byHand: false };
  }, step);
}

export function simulate(): Promise<void> {
  const given = source.value;
  return open(async (job) => {
    const processes = await job.call((api) => api.openSimulation(given, project.value.seed));
    return { source: given, processes, steps: [], byHand: true };
  }, 0);
}

function show(next: Run, step: number): void {
  batch(() => {
    run.value = next;
    pane.value = "results";
    goTo(step);
  });
}

export function goTo(step: number): void {
  position.value = Math.max(0, Math.min(step, run.value?.steps.length ?? 0));
  if (currentStep.value && isRunFresh.value) shownName.value = currentStep.value.file;
  attempt(fetchMoment());
}

/** From the end of a lasso, forward is round its cycle again. */
export function forward(): void {
  const { cycle_start, steps } = summary.value ?? {};
  goTo(cycle_start !== undefined && position.value === steps ? cycle_start + 1 : position.value + 1);
}

export const back = () => goTo(position.value - 1);

/** One request at a time, so that a held key leaves no queue behind. */
async function fetchMoment(): Promise<void> {
  const [shown, at] = [run.value, position.value];
  if (isFetching || !shown || !job) return;
  const isWanted = () => run.value === shown && position.value === at;
  isFetching = true;
  try {
    const fetched = await job.call((api) => api.momentAt(at, shown.byHand));
    if (run.value === shown) moment.value = fetched;
  } finally {
    isFetching = false;
    if (!isWanted()) attempt(fetchMoment());
  }
}

export function takeOver(): void {
  if (run.value) show({ ...run.value, byHand: true }, position.value);
}

export async function returnToCounterexample(): Promise<void> {
  const shown = run.value;
  if (!job || !shown?.counterexample) return;
  await job.call((api) => api.forgetMoves());
  show({ ...shown, steps: shown.counterexample.steps, byHand: false }, position.value);
}

/** Replaces all that follows the current step. A move's index means nothing until its own state is on show. */
export async function makeMoves(moves: Move[]): Promise<void> {
  const [shown, at] = [run.value, position.value];
  if (isMoving || !job || !shown || (isFetching && moves.some((move) => move !== "random"))) return;
  isMoving = true;
  try {
    const { kept, added } = await job.call((api) => api.extend(at, moves));
    show({ ...shown, steps: shown.steps.slice(0, kept).concat(added) }, Infinity);
  } finally {
    isMoving = false;
  }
}
