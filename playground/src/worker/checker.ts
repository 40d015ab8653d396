// Runs one check in slices, and between them reports progress and listens for Stop.

import { compile, type Generation, type Options, type Progress, type Report, type Source } from "gimlet-wasm";

const FUEL = 2_000;
/** Little enough to see every generation go by. */
const EDA_FUEL = 100;
const REPORT_EVERY_MS = 50;

export interface Update {
  progress: Progress;
  property: string;
  generations: Generation[];
  seconds: number;
}

/** The files that a proof can be saved as. */
export interface Exports {
  fts?: string;
  smtlib?: string;
}

export interface Checked {
  report: Report;
  /** These three have an entry for each result. */
  found: ({ trail: Uint8Array<ArrayBuffer>; shortest: boolean } | undefined)[];
  generations: Generation[][];
  exports: Exports[];
  seconds: number;
}

let isStopping = false;

export function stop(): void {
  isStopping = true;
}

export async function check(source: Source, options: Options, onUpdate: (update: Update) => unknown): Promise<Checked> {
  const running = compile(source).check(options);
  const properties = running.properties();
  const fuel = options.engine === "eda" ? EDA_FUEL : FUEL;
  const generations = properties.map((): Generation[] => []);
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  let reportAt = began + REPORT_EVERY_MS;
  for (let progress; !isStopping && (progress = running.run(fuel));) {
    const history = generations[progress.property] ?? [];
    record(history, progress.generation);
    if (performance.now() >= reportAt) {
      onUpdate({ progress, property: properties[progress.property] ?? "", generations: history, seconds: seconds() });
      await letMessagesIn();
      reportAt = performance.now() + REPORT_EVERY_MS;
    }
  }
  const results = running.stop();
  const report = results.verdicts();
  const found = report.results.map(({ generation }, index) => {
    record(generations[index] ?? [], generation);
    const counterexample = results.counterexample(index);
    return counterexample && { trail: counterexample.trail(), shortest: counterexample.summary().shortest };
  });
  const exports = report.results.map((_, index) => ({
    fts: results.certificate(index, "fts"),
    smtlib: results.certificate(index, "smtlib"),
  }));
  return { report, found, generations, exports, seconds: seconds() };
}

function record(history: Generation[], generation?: Generation): void {
  if (generation && generation.number > (history.at(-1)?.number ?? 0)) history.push(generation);
}

/** A timer would do, but browsers slow those down. */
function letMessagesIn(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}
