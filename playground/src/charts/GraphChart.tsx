// The state graph, which follows the current step.

import type { Source } from "gimlet-wasm";
import { useLayoutEffect } from "preact/hooks";

import { drawGraph, drawn } from "../state/graph";
import { goTo, position, run, summary } from "../state/run";
import { attempt } from "../state/view";
import { GraphDrawing } from "./GraphDrawing";
import { stepByKey } from "./SequenceChart";
import { ZoomedGraph } from "./ZoomedGraph";

/** The whole graph, for a file; nothing until it is laid out. */
export function wholeGraph() {
  const graph = drawn.value?.graph;
  return typeof graph === "object" ? <GraphDrawing graph={graph} cycleStart={summary.value?.cycle_start} /> : undefined;
}

export function GraphChart({ source }: { source: Source }) {
  const trail = summary.value && run.value?.counterexample?.trail;
  useLayoutEffect(() => attempt(drawGraph(source, trail)), [source, trail]);
  const graph = drawn.value?.graph;
  if (typeof graph === "object") {
    return (
      <ZoomedGraph
        graph={graph}
        label="State graph"
        step={summary.value && position.value}
        cycleStart={summary.value?.cycle_start}
        onVisit={goTo}
        onKeyDown={summary.value && stepByKey}
      />
    );
  }
  return (
    <p class="placeholder" role="status">
      {graph === "pending" && "Laying out the state graph…"}
      {graph === "too large" &&
        "The state graph is too large to draw: the limit is 200 states and 600 edges. Try fewer processes."}
    </p>
  );
}
