// Numbers and verdicts in words.

import type { Engine, Method, Outcome, Reason, Step, Violation } from "gimlet-wasm";

export const number = (value: number) => Math.round(value).toLocaleString("en");

export const counted = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function bytes(value: number): string {
  return value < 2 ** 20 ? `${number(value / 2 ** 10)} KiB` : `${number(value / 2 ** 20)} MiB`;
}

export const duration = (seconds: number) => (seconds < 1 ? `${number(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text: string) => `${capitalised(text)}.`;

/** `user:1`, or in a fair transition system `enter[1]`. */
export const mover = ({ transition, process, pid }: Step) => transition ?? `${process}:${pid}`;

export const choices = ({ chosen = [] }: Step) => chosen.map(({ name, value }) => `${name} = ${value}`).join(", ");

export const ENGINE_NAMES: Record<Engine, string> = {
  auto: "Automatic",
  bfs: "Breadth-first",
  dfs: "Depth-first",
  astar: "Directed (A*)",
  bitstate: "Bit-state hashing",
  random: "Random walks",
  eda: "Learning (EDA)",
  bmc: "Bounded (BMC)",
  bdd: "Symbolic (BDD)",
  cegar: "Abstraction (CEGAR)",
};

export const isSymbolic = (engine?: Engine) => engine === "bmc" || engine === "bdd" || engine === "cegar";

export const METHODS: Record<Method, string> = {
  inference: "inference",
  abstraction: "predicate abstraction",
  ic3: "IC3",
  unrolling: "unrolling",
  induction: "k-induction",
  reachability: "reachability with BDDs",
};

/** What measures an engine's work: those that sample store no states. */
export function work({ engine, states, transitions }: Pick<Outcome, "engine" | "states" | "transitions">) {
  const samples = engine === "eda" || engine === "random";
  return samples ? { count: transitions, noun: "transition" } : { count: states, noun: "state" };
}

/** What a verdict took. Of the symbolic engines, only that of BDDs counts the model's states. */
export function effort(outcome: Outcome): string {
  const { engine, reasoning: { method, rounds = [], cleared = 0 } = {} } = outcome;
  const { count, noun } = work(outcome);
  if (!isSymbolic(engine) || (engine === "bdd" && count > 0)) return counted(count, noun);
  const last = rounds.at(-1);
  const parts = [
    method && `by ${METHODS[method]}`,
    last && counted(last.number, "round"),
    method === "abstraction" && last?.states && counted(last.states, "abstract state"),
    engine === "bmc" && `depth ${number(cleared)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export const VIOLATIONS: Record<Violation, string> = {
  assertion: "Assertion fails",
  deadlock: "Deadlock",
  runtime: "Run-time error",
  invariant: "Invariant fails",
  claim: "Violated",
  cycle: "Violated by a cycle",
};

const REASONS: Record<Reason, string> = {
  memory: "memory budget spent",
  time: "out of time",
  interrupted: "stopped",
  incomplete: "nothing found",
  unsupported: "not for this engine",
  internal: "a bug in Gimlet",
};

export function verdict({ kind, reason }: Outcome): string {
  return kind ? VIOLATIONS[kind] : reason ? `Inconclusive: ${REASONS[reason]}` : "Holds";
}

/** The kernel's advice names the command line's options. */
export function forThisPage(advice: string): string {
  return advice
    .replaceAll("--memory", "the memory budget")
    .replaceAll("use --refine interpolate", "refine by interpolation")
    .replaceAll("--fair", "weak fairness")
    .replaceAll("--engine auto", "the automatic engine")
    .replace(/--engine (\w+)/g, "the $1 engine")
    .replace(/--(engine|seed)/g, "$1");
}
