/** A model's text, and all else that decides what it means. */
export interface Source {
  /** The name of the model among `files`. It is Promela, unless the name ends in `.fts` or `.aut`. */
  main: string;
  /** Texts by name. `#include` looks beside the including file, and then for the name as written. */
  files: Record<string, string>;
  /** Each `NAME` or `NAME=VALUE`. */
  defines?: string[];
  /** The names of files of never claims or `ltl` blocks. */
  claims?: string[];
  /** Formulas to check, whatever `Options.properties` says. */
  ltl?: string[];
  /** For a fair transition system, more predicates to offer for abstraction. */
  predicates?: string[];
}

export type Engine = "auto" | "bfs" | "dfs" | "astar" | "bitstate" | "random" | "eda" | "bmc" | "bdd" | "cegar";
export type Violation = "assertion" | "deadlock" | "runtime" | "invariant" | "claim" | "cycle";
export type Reduction = "partial_order" | "statement_merging" | "dead_variables";
export type Method = "inference" | "abstraction" | "ic3" | "unrolling" | "induction" | "reachability";
export type Reason = "memory" | "time" | "interrupted" | "incomplete" | "unsupported" | "internal";

/** The options of `gimlet check`. */
export interface Options {
  /** By default, or if empty: safety and every property that the model has. */
  properties?: string[];
  fair?: boolean;
  ignore?: ("deadlock" | "assertion")[];
  engine?: Engine;
  /** By default `auto`: every reduction that cannot change the verdict. */
  reduce?: "auto" | "none";
  /** The budget in bytes, below 2 GiB. By default 256 MiB. */
  memory?: number;
  depth?: number;
  seed?: number;
  max_errors?: number;
  shorten?: boolean;
  /** Either of these two runs the plain abstraction loop, with no inferred invariants and no IC3. */
  predicates?: "given" | "auto";
  refine?: "none" | "wp" | "interpolate";
  /** Whether `auto` goes on to a certificate after a search has succeeded. */
  certify?: boolean;
  /** Whether to keep each small round's `graph`. */
  abstractions?: boolean;
}

/** What is thrown for a bad model, option or trail. */
export interface GimletError extends Error {
  name: "GimletError";
  diagnostics: Diagnostic[];
}

/** Lines and columns count from 1, columns in code points. They are 0 when a whole file is meant. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Position {
  severity: "error" | "warning";
  message: string;
  help?: string;
  notes?: (Position & { message: string })[];
}

export interface Statement extends Position {
  process: string;
  text: string;
}

export interface Value {
  name: string;
  /** The process that it belongs to, unless it is global. */
  pid?: number;
  /** A number or a name; for a channel its messages, such as `[(ack, 1), (ack, 0)]`. */
  value: string;
}

/**
 * To pair receives with sends, keep a list for each `channel_id`: a send inserts at its `slot`, and a receive takes
 * what is at its own. A rendezvous has no slot, and its receive is the step after its send.
 */
export interface Message {
  /** `copy` is a receive that leaves the message in the channel. */
  operation: "send" | "receive" | "copy";
  channel: string;
  channel_id: number;
  slot?: number;
  value: string;
}

export interface Step extends Statement {
  pid: number;
  /** In a fair transition system: the transition with its arguments, and the next values that it picks. */
  transition?: string;
  chosen?: Value[];
  changes: Value[];
  messages?: Message[];
  output?: string;
  notes?: string[];
}

export interface Process {
  pid: number;
  name: string;
  valid_end: boolean;
  /** The statements among which it chooses next, and the values that they read. */
  next: Statement[];
  reads: Value[];
}

export interface Ending {
  /** Absent at a valid end. */
  violation?: Violation;
  message: string;
  culprit?: Position;
}

interface Violated {
  kind: Violation;
  message: string;
  steps: number;
  shortest: boolean;
  /** For a cycle, the steps before it. Equal to `steps` when the run ends and its last state repeats. */
  cycle_start?: number;
  culprit?: Position;
  /** For a deadlock, every process. For a cycle, those that never move in it. */
  stuck: Process[];
}

export interface Summary extends Violated {
  property: string;
}

export interface Traced extends Violated {
  /** For a fair transition system, the first state, and the functions where the run applies them. */
  initial?: Value[];
  trace: Step[];
  values: Value[];
}

export interface Outcome extends Partial<Traced> {
  property: string;
  verdict: "holds" | "violated" | "inconclusive";
  reason?: Reason;
  engine: Engine;
  reductions?: Reduction[];
  states: number;
  transitions: number;
  peak_bytes: number;
  others?: Traced[];
  notes?: string[];
  unreached?: Statement[];
  explosion?: Explosion;
  coverage?: Coverage;
  generation?: Generation;
  ngrams?: Ngram[];
  /** The clauses of the inductive invariant that proves the property. */
  invariant?: string[];
  reasoning?: Reasoning;
}

export interface Report {
  schema: number;
  results: Outcome[];
  diagnostics: Diagnostic[];
}

export interface Progress {
  /** An index into `Check.properties()`. */
  property: number;
  engine: Engine;
  states: number;
  transitions: number;
  bytes: number;
  /** The length of the best counterexample so far, while a shorter one is sought. */
  steps?: number;
  /** The round of `cegar`, or the depth of `bmc`. */
  round?: number;
  generation?: Generation;
}

/** The parts of a model that take the most distinct values, in a sample of the states of a search that gave up. */
export interface Explosion {
  sampled: number;
  contributors: { kind: "variable" | "channel" | "process"; name: string; pid?: number; values: number }[];
}

/** How much `bitstate` has seen. The estimate is a share of the states, and may flatter; `fill` is one of the bits. */
export interface Coverage {
  estimate: number;
  fill: number;
  finished: boolean;
}

/** A finished generation of the EDA. Lower fitness is better, and 0 is a violation. */
export interface Generation {
  number: number;
  best_fitness: number;
  mean_fitness: number;
  best_steps?: number;
}

/** Statements that ran one after another on the EDA's best paths, and how often. */
export interface Ngram {
  statements: Statement[];
  count: number;
}

/** What a symbolic engine did. Formulas are in the model's syntax. */
export interface Reasoning {
  /** Absent if it reached no verdict. */
  method?: Method;
  /** The invariants that it inferred before abstracting. */
  inferred: string[];
  /** The first 31, and the last. */
  rounds: Round[];
  /** No counterexample has fewer steps. */
  cleared: number;
}

/** One abstraction, and what came of it. */
export interface Round {
  /** Counts from 1. */
  number: number;
  predicates: string[];
  /** The abstract states reached; `null` if IC3 searched them, or the round was not finished. */
  states: number | null;
  /** The transitions of the abstract counterexample, if there was one. */
  path: string[] | null;
  /** Whether the model cannot take that path, and the predicates that rule it out. */
  spurious: boolean;
  added: string[];
  /** With `Options.abstractions`, if it has at most 200 states. */
  graph?: AbstractGraph;
}

/** `from`, `to` and `path` index `states`. */
export interface AbstractGraph {
  /** A `bad` one has a state in it that breaks the property. */
  states: { facts: string[]; initial: boolean; bad: boolean }[];
  edges: { from: number; to: number; transition: string }[];
  /** The states along `Round.path`. */
  path: number[];
}

export interface Graph {
  complete: boolean;
  reason?: Reason;
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface GraphNode {
  id: number;
  initial: boolean;
  deadlock: boolean;
  valid_end: boolean;
  /** Some of its edges may be missing. */
  partial: boolean;
}

export interface GraphEdge {
  id: number;
  from: number;
  /** Absent after a run-time error, or if it starts an `endless` atomic run. */
  to?: number;
  endless: boolean;
  label: string;
  steps: number;
  moves: (Statement & { pid: number })[];
  fault?: { kind: Violation; message: string; culprit?: Position };
}

export interface GraphState {
  values: Value[];
  locals: Value[];
  processes: Process[];
}

/** A point that a counterexample passes, after so many steps. What the graph lacks is absent. */
export interface GraphVisit {
  steps: number;
  edge?: number;
  node?: number;
}
