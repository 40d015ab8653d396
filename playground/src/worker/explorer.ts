// Holds the run that the page shows.

import { compile, type Ending, type Process, replay, type Source, type Step, type Value } from "gimlet-wasm";

import { History, type Move } from "./history";

/** A longer chart would be taller than browsers can scroll. */
const MAX_STEPS = 200_000;

/** The state of a run after one of its steps. */
export interface Moment {
  position: number;
  values: Value[];
  processes: Process[];
  ending: Ending | null;
  moves: Step[][];
}

let history: History | undefined;

function opened(): History {
  if (!history) throw new Error("No run is open.");
  return history;
}

export function openTrail(source: Source, trail: Uint8Array, seed: number) {
  const counterexample = replay(source, trail);
  history = new History((steps) => counterexample.simulate(steps, seed));
  return {
    summary: counterexample.summary(),
    steps: counterexample.trace(MAX_STEPS),
    processes: momentAt(0, false).processes,
  };
}

export function openSimulation(source: Source, seed: number): Process[] {
  const model = compile(source);
  history = new History(() => model.simulate(seed));
  return momentAt(0, false).processes;
}

export function momentAt(position: number, withMoves: boolean): Moment {
  const simulation = opened().at(position);
  const moment = {
    position,
    values: [...simulation.values(), ...simulation.locals()],
    processes: simulation.processes(),
    ending: simulation.ending(),
    moves: withMoves ? simulation.moves() : [],
  };
  simulation.free();
  return moment;
}

export function extend(position: number, moves: Move[]) {
  return opened().extend(position, position < MAX_STEPS ? moves : []);
}

export function forgetMoves(): void {
  opened().truncate(0);
}
