import type { Point } from "@dagrejs/dagre";

import type { PlacedEdge, PlacedGraph, PlacedNode } from "../worker/graph";

interface Props {
  graph: PlacedGraph;
  scale?: number;
  /** The step of the counterexample to highlight. */
  position?: number;
  cycleStart?: number;
  onVisit?: (steps: number) => void;
}

/** The last node that the counterexample has reached, and the edge that its step is on. */
export function whereAt({ visits }: PlacedGraph, position?: number) {
  if (position === undefined) return {};
  const node = visits.findLast(({ steps }) => steps <= position)?.node;
  return { node, edge: visits.find(({ steps }) => steps >= position)?.edge };
}

export function GraphDrawing({ graph, scale = 1, position, cycleStart = Infinity, onVisit }: Props) {
  const { width, height, nodes, edges, visits, isSpurious } = graph;
  const current = whereAt(graph, position);
  const roles = new Map(visits.map(({ edge, steps }) => [edge, steps > cycleStart ? "taken cycle" : "taken"]));
  const reached = new Map(visits.toReversed().map(({ node, steps }) => [node, steps]));
  return (
    <svg
      class={`drawing graph ${isSpurious ? "spurious" : ""}`}
      width={width * scale}
      height={height * scale}
      viewBox={`0 0 ${width} ${height}`}
    >
      <rect class="paper" width={width} height={height} />
      {edges
        .toSorted((a, b) => Number(roles.has(a.id)) - Number(roles.has(b.id)))
        .map((edge) => (
          <Edge
            key={edge.id}
            edge={edge}
            role={`${roles.get(edge.id) ?? ""} ${edge.id === current.edge ? "current" : ""}`}
          />
        ))}
      {nodes.map((node) => {
        const steps = reached.get(node.id);
        const role = steps === undefined ? "" : node.id === current.node ? "taken current" : "taken";
        return <Node key={node.id} node={node} role={role} onClick={() => steps !== undefined && onVisit?.(steps)} />;
      })}
    </svg>
  );
}

function Node({ node, role, onClick }: { node: PlacedNode; role: string; onClick: () => void }) {
  const { initial, x, y, width, height, kind, lines, description } = node;
  return (
    <g class={`node ${kind} ${initial ? "initial" : ""} ${role}`} transform={`translate(${x} ${y})`} onClick={onClick}>
      <title>{description}</title>
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={width === height ? 10 : 7} />
      {initial && <path class="head" d={`M0 ${-height / 2 - 2}l-5 -9h10z`} />}
      {lines.map((line, index) => (
        <text y={(index - (lines.length - 1) / 2) * 15 + 4} text-anchor="middle">
          {line}
        </text>
      ))}
    </g>
  );
}

function Edge({ edge: { points, label, description, isFaulty }, role }: { edge: PlacedEdge; role: string }) {
  const [before, end] = points.slice(-2);
  if (!before || !end) return null;
  const angle = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return (
    <g class={`edge ${isFaulty ? "faulty" : ""} ${role}`}>
      <title>{description}</title>
      <path class="shaft" d={curve(points)} />
      <path class="head" d="M1 0l-9 -4v8z" transform={`translate(${end.x} ${end.y}) rotate(${angle})`} />
      {label && (
        <text class="halo" x={label.x} y={label.y + 4} text-anchor="middle">
          {label.text}
        </text>
      )}
    </g>
  );
}

/** Rounds each corner of a line. */
function curve(points: Point[]): string {
  const pieces = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return pieces.join("");
}
