// The abstract state graph of a round, with its counterexample on it.

import type { Round } from "gimlet-wasm";
import { useLayoutEffect } from "preact/hooks";

import { drawnRound, drawRound } from "../state/abstraction";
import { attempt } from "../state/view";
import { GraphDrawing } from "./GraphDrawing";
import { ZoomedGraph } from "./ZoomedGraph";

const graphOf = (round?: Round) => (drawnRound.value?.round === round ? drawnRound.value?.graph : undefined);

/** The whole graph, for a file; nothing until it is laid out. */
export function wholeAbstraction(round?: Round) {
  const graph = graphOf(round);
  return typeof graph === "object" ? <GraphDrawing graph={graph} /> : undefined;
}

interface Props {
  round: Round;
  step?: number;
  onVisit: (steps: number) => void;
}

export function AbstractionChart({ round, step, onVisit }: Props) {
  useLayoutEffect(() => round.graph && attempt(drawRound(round)), [round]);
  const graph = round.graph ? graphOf(round) : "too large";
  if (typeof graph === "object") {
    return <ZoomedGraph key={round} graph={graph} label="Abstract state graph" step={step} onVisit={onVisit} />;
  }
  return (
    <p class="placeholder" role="status">
      {graph === "pending" && "Laying out the abstract states…"}
      {graph === "too large" &&
        (round.states === null
          ? "This round built no abstraction to draw."
          : "This abstraction is too large to draw: the limit is 200 states and 600 edges.")}
    </p>
  );
}
