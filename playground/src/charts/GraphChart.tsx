// The state graph, which zooms and follows the current step.

import { useSignal } from "@preact/signals";
import type { Source } from "gimlet-wasm";
import { Scan, ZoomIn, ZoomOut } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { drawGraph, drawn } from "../state/graph";
import { goTo, position, run, summary } from "../state/run";
import { attempt } from "../state/view";
import { counted } from "../ui/format";
import { IconButton } from "../ui/parts";
import type { PlacedGraph } from "../worker/graph";
import { clamp } from "./geometry";
import { GraphDrawing, whereAt } from "./GraphDrawing";
import { stepByKey } from "./SequenceChart";
import { useViewport } from "./useViewport";

const ZOOM = 1.4;
/** Any smaller, and the labels cannot be read. */
const LEGIBLE = 0.7;

/** The whole graph, for a file; nothing until it is laid out. */
export function wholeGraph() {
  const graph = drawn.value?.graph;
  return typeof graph === "object" ? <GraphDrawing graph={graph} cycleStart={summary.value?.cycle_start} /> : undefined;
}

export function GraphChart({ source }: { source: Source }) {
  const trail = summary.value && run.value?.counterexample?.trail;
  useLayoutEffect(() => attempt(drawGraph(source, trail)), [source, trail]);
  const graph = drawn.value?.graph;
  if (typeof graph === "object") return <ZoomedGraph graph={graph} />;
  return (
    <p class="placeholder" role="status">
      {graph === "pending" && "Laying out the state graph…"}
      {graph === "too large" &&
        "The state graph is too large to draw: the limit is 200 states and 600 edges. Try fewer processes."}
    </p>
  );
}

function ZoomedGraph({ graph }: { graph: PlacedGraph }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [{ width, height }] = useViewport(scroller);
  const chosen = useSignal<number>();
  const whole = Math.min(1, (width - 2) / graph.width, (height - 2) / graph.height);
  const scale = chosen.value ?? Math.max(whole, LEGIBLE);
  const step = summary.value && position.value;
  const zoomTo = (wanted: number) => (chosen.value = clamp(wanted, whole, 2));

  useLayoutEffect(() => {
    const { x = 0, y = 0 } = graph.nodes[whereAt(graph, step).node ?? 0] ?? {};
    scroller.current?.scrollTo(x * scale - width / 2, y * scale - height / 2);
  }, [graph, step, scale, width, height]);

  return (
    <div class="graph-frame">
      <div
        ref={scroller}
        class="chart centred"
        tabIndex={0}
        role="application"
        aria-label="State graph"
        onKeyDown={summary.value && stepByKey}
      >
        <GraphDrawing
          graph={graph}
          scale={scale}
          position={step}
          cycleStart={summary.value?.cycle_start}
          onVisit={goTo}
        />
      </div>
      <div class="zoom">
        <span class="muted">
          {counted(graph.states, "state")}, {counted(graph.edges.length, "edge")}
        </span>
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomTo(scale / ZOOM)} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomTo(scale * ZOOM)} />
        <IconButton icon={Scan} label="Show the whole graph" onClick={() => zoomTo(whole)} />
      </div>
    </div>
  );
}
