// Finds the state graph of a small model, and has Dagre lay it out.

import { Graph, layout, type Point } from "@dagrejs/dagre";
import { compile, type GraphEdge, type GraphState, type GraphVisit, replay, type Source } from "gimlet-wasm";

import { CHARACTER, fit } from "../charts/geometry";

/** Beyond these a drawing shows nothing, and takes long to lay out. */
const MAX_STATES = 200;
export const MAX_EDGES = 600;
/** Up to these, there is room to write the values in each state, and the statement on each edge. */
const MAX_SPELLED_STATES = 24;
const MAX_LABELLED_EDGES = 60;
const MAX_LINES = 6;
const LINE = 15;

export interface PlacedNode extends Point {
  /** Negative for where a run-time error or an endless atomic run leads. */
  id: number;
  kind: "plain" | "end" | "bad";
  initial?: boolean;
  width: number;
  height: number;
  lines: string[];
  description: string;
}

export interface PlacedEdge {
  id: number;
  points: Point[];
  isFaulty: boolean;
  description: string;
  label?: Point & { text: string };
}

export interface PlacedGraph {
  width: number;
  height: number;
  states: number;
  nodes: PlacedNode[];
  edges: PlacedEdge[];
  visits: GraphVisit[];
  /** Whether the model cannot take the path that they make. */
  isSpurious?: boolean;
}

export type Unplaced = Omit<PlacedNode, "x" | "y">;
export type Link = Pick<GraphEdge, "id" | "from" | "to" | "label" | "fault">;

/** Nothing if the graph is too large to draw. */
export function drawGraph(source: Source, trail?: Uint8Array): PlacedGraph | undefined {
  const counterexample = trail && replay(source, trail);
  const graph = (counterexample?.model() ?? compile(source)).graph(MAX_STATES);
  const { complete, nodes, edges } = graph.data();
  if (!complete || edges.length > MAX_EDGES) return undefined;

  const visits = (counterexample && graph.follow(counterexample)) ?? [];
  const states = nodes.map(({ id, initial, deadlock, valid_end }): Unplaced => {
    const { values, places } = spell(graph.state(id));
    const lines = nodes.length <= MAX_SPELLED_STATES ? [...values, ...places] : [];
    const heading = `State ${id}${deadlock ? ", a deadlock" : valid_end ? ", a valid end" : ""}`;
    const kind = deadlock ? "bad" : valid_end ? "end" : "plain";
    return { id, initial, kind, description: [heading, ...values, ...places].join("\n"), ...box(lines, String(id)) };
  });
  const sinks = edges.flatMap((edge): Unplaced[] => {
    const [description, word] = edge.fault ? [edge.fault.message, "error"] : ["An atomic run never ends", "endless"];
    return edge.to === undefined ? [{ id: targetOf(edge), kind: "bad", description, ...box([word], "") }] : [];
  });
  return { ...place([...states, ...sinks], edges, visits), states: nodes.length, visits };
}

const targetOf = ({ id, to }: Link) => to ?? -1 - id;

function spell(state: GraphState | null) {
  const { values = [], locals = [], processes = [] } = state ?? {};
  return {
    values: [...values, ...locals].map(
      ({ name, pid, value }) => `${name}${pid === undefined ? "" : `:${pid}`} = ${value}`,
    ),
    places: processes.flatMap(({ name, pid, next: [first] }) => (first ? `${name}:${pid} at line ${first.line}` : [])),
  };
}

/** A box round the lines, or if there are none or too many, a small square with the name. */
export function box(given: string[], name: string, maxLines = MAX_LINES) {
  if (given.length === 0 || given.length > maxLines) return { lines: [name], width: 30, height: 30 };
  const lines = given.map((line) => fit(line, 220));
  const width = Math.max(...lines.map((line) => line.length)) * CHARACTER + 20;
  return { lines, width, height: lines.length * LINE + 12 };
}

export function place(nodes: Unplaced[], edges: Link[], visits: GraphVisit[]) {
  const taken = new Set(visits.map((visit) => visit.edge));
  const labelOf = ({ id, label }: Link) => (edges.length <= MAX_LABELLED_EDGES || taken.has(id) ? fit(label, 200) : "");

  const size = { nodesep: 18, edgesep: 8, ranksep: 36, marginx: 20, marginy: 20, width: 0, height: 0 };
  const graph = new Graph({ multigraph: true }).setGraph(size);
  // Dagre writes the positions into the objects that it is given.
  const placedNodes = nodes.map((node) => ({ ...node, x: 0, y: 0 }));
  for (const node of placedNodes) graph.setNode(String(node.id), node);
  const routes = edges.map((edge) => {
    const text = labelOf(edge);
    // A heavy edge is kept short and straight.
    const weight = taken.has(edge.id) ? 8 : 1;
    const route = {
      weight,
      width: text ? text.length * CHARACTER + 12 : 0,
      height: text ? LINE : 0,
      labelpos: "c",
      x: 0,
      y: 0,
      points: [],
    };
    // States are numbered breadth first. Left to break the cycles itself, Dagre would stack them depth first.
    const isBackward = edge.to !== undefined && edge.to < edge.from;
    const [upper, lower] = isBackward ? [edge.to, edge.from] : [edge.from, targetOf(edge)];
    graph.setEdge(String(upper), String(lower), route, String(edge.id));
    return { edge, text, route, isBackward };
  });
  layout(graph);

  const placedEdges = routes.map(({ edge, text, route: { x, y, points: downward }, isBackward }): PlacedEdge => {
    const points = isBackward ? downward.toReversed() : downward;
    const description = [edge.label, edge.fault?.message].filter(Boolean).join("\n");
    return { id: edge.id, points, isFaulty: !!edge.fault, description, label: text ? { x, y, text } : undefined };
  });
  return { width: size.width, height: size.height, nodes: placedNodes, edges: placedEdges };
}
