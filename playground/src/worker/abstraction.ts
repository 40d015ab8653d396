// Lays out the abstract states of one round of the prover, with its counterexample on them.

import type { AbstractGraph, GraphVisit, Round } from "gimlet-wasm";

import { box, type Link, MAX_EDGES, place, type PlacedGraph, type Unplaced } from "./graph";

/** Up to these, there is room to write in each state what holds there. */
const MAX_SPELLED_STATES = 40;
const MAX_FACTS = 10;

/** Nothing if the graph is too large to draw. */
export function drawAbstraction({ graph, path: transitions, spurious }: Round): PlacedGraph | undefined {
  if (!graph) return undefined;
  const { states, path } = graph;
  const { links, visits } = connect(graph, transitions ?? []);
  if (links.length > MAX_EDGES) return undefined;
  const nodes = states.map(({ facts, initial, bad }, id): Unplaced => {
    const heading = `Abstract state ${id}${bad ? ", which may break the property" : ""}`;
    const lines = states.length <= MAX_SPELLED_STATES ? facts : [];
    const description = [heading, ...facts].join("\n");
    return { id, initial, kind: bad ? "bad" : "plain", description, ...box(lines, String(id), MAX_FACTS) };
  });
  const isSpurious = spurious && path.length > 0;
  return { ...place(nodes, links, visits), states: states.length, visits, isSpurious };
}

/** Steps between the same two states share an arrow, except those that the path takes. */
function connect({ edges, path }: AbstractGraph, transitions: string[]) {
  const visits = path.map((node, steps): GraphVisit => ({ node, steps }));
  const links = new Map<string, Link>();
  for (const { from, to, transition } of edges) {
    const taking = visits.filter(
      ({ node, steps }) => node === to && path[steps - 1] === from && transitions[steps - 1] === transition,
    );
    const key = `${from} ${to} ${taking.length > 0 ? transition : ""}`;
    const { id = links.size, label } = links.get(key) ?? {};
    links.set(key, { id, from, to, label: label ? `${label}, ${transition}` : transition });
    for (const visit of taking) visit.edge = id;
  }
  return { links: [...links.values()], visits };
}
