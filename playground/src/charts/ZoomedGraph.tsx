// A graph that zooms, and follows a step of the path on it.

import { useSignal } from "@preact/signals";
import { Scan, ZoomIn, ZoomOut } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { counted } from "../ui/format";
import { IconButton } from "../ui/parts";
import type { PlacedGraph } from "../worker/graph";
import { clamp } from "./geometry";
import { GraphDrawing, whereAt } from "./GraphDrawing";
import { useViewport } from "./useViewport";

const ZOOM = 1.4;
/** Any smaller, and the labels cannot be read. */
const LEGIBLE = 0.7;

interface Props {
  graph: PlacedGraph;
  label: string;
  step?: number;
  cycleStart?: number;
  onVisit: (steps: number) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function ZoomedGraph({ graph, label, step, cycleStart, onVisit, onKeyDown }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [{ width, height }] = useViewport(scroller);
  const chosen = useSignal<number>();
  const whole = Math.min(1, (width - 2) / graph.width, (height - 2) / graph.height);
  const scale = chosen.value ?? Math.max(whole, LEGIBLE);
  const zoomTo = (wanted: number) => (chosen.value = clamp(wanted, whole, 2));

  useLayoutEffect(() => {
    const { x = 0, y = 0 } = graph.nodes[whereAt(graph, step ?? 0).node ?? 0] ?? {};
    scroller.current?.scrollTo(x * scale - width / 2, y * scale - height / 2);
  }, [graph, step, scale, width, height]);

  return (
    <div class="graph-frame">
      <div
        ref={scroller}
        class="chart centred"
        tabIndex={0}
        role="application"
        aria-label={label}
        onKeyDown={onKeyDown}
      >
        <GraphDrawing graph={graph} scale={scale} position={step} cycleStart={cycleStart} onVisit={onVisit} />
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
