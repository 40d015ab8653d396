// A run that can be looked at, and continued, from any of its steps.

import type { Simulation, Step } from "gimlet-wasm";

/** An index into the possible moves. A copy of a simulation repeats its random choices, so those replay too. */
export type Move = number | "random";

const MOVES_PER_CHECKPOINT = 32;

interface Stretch {
  start: Simulation;
  /** Each with the number of steps taken after it. */
  moves: { move: Move; end: number }[];
}

const take = (simulation: Simulation, move: Move) =>
  move === "random" ? simulation.takeRandom() : simulation.take(move);

export class History {
  /** The moves made since leaving the original run. */
  private stretches: Stretch[] = [];

  /** `original` gives the counterexample after so many steps, or the initial state. */
  constructor(private readonly original: (steps: number) => Simulation) {}

  /** The run after `steps` steps, or one fewer in the middle of a rendezvous. It is the caller's to free. */
  at(steps: number): Simulation {
    const stretch = this.stretches.findLast(({ start }) => start.steps() <= steps);
    if (!stretch) return this.original(steps);
    const simulation = stretch.start.fork();
    for (const { move, end } of stretch.moves) {
      if (end <= steps) take(simulation, move);
    }
    return simulation;
  }

  /** Forgets all after `steps`, and makes the moves while the run lasts. */
  extend(steps: number, moves: Move[]): { kept: number; added: Step[] } {
    const simulation = this.at(steps);
    const kept = simulation.steps();
    this.truncate(kept);
    const added: Step[] = [];
    for (const move of moves) {
      let stretch = this.stretches.at(-1);
      if (!stretch || stretch.moves.length >= MOVES_PER_CHECKPOINT) {
        stretch = { start: simulation.fork(), moves: [] };
        this.stretches.push(stretch);
      }
      const taken = take(simulation, move);
      if (!taken) break;
      added.push(...taken);
      stretch.moves.push({ move, end: simulation.steps() });
    }
    simulation.free();
    return { kept, added };
  }

  /** At 0, this is the original run again. */
  truncate(steps: number): void {
    const staying = this.stretches.filter(({ start }) => start.steps() < steps).length;
    for (const { start } of this.stretches.splice(staying)) start.free();
    const last = this.stretches.at(-1);
    if (last) last.moves = last.moves.filter(({ end }) => end <= steps);
  }
}
