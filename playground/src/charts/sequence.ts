// A run as lanes and arrows. Row 0 is the initial state, and row n is step n.

import type { Message, Process, Step } from "gimlet-wasm";

export interface Lane {
  pid: number;
  name: string;
  /** It is a transition of a fair transition system, whose number means nothing to a reader. */
  isTransition?: boolean;
}

export interface Point {
  row: number;
  lane: number;
}

export interface Arrow {
  from: Point;
  /** Absent if the message is never received. */
  to?: Point;
  message: Message;
  /** Counts channels in the order of their first use. */
  channel: number;
}

export interface Sequence {
  steps: Step[];
  lanes: Lane[];
  /** The index of a process's lane. */
  laneOf: (pid: number, name: string) => number;
  arrows: Arrow[];
}

/** `processes` get a lane even if they never move. A number that is used again by another type gets a second lane. */
export function sequenceOf(steps: Step[], processes: Process[]): Sequence {
  const found = new Map<string, Lane>();
  for (const { pid, name } of processes) found.set(`${name}:${pid}`, { pid, name });
  for (const { pid, process: name, transition } of steps)
    found.set(`${name}:${pid}`, { pid, name, isTransition: transition !== undefined });
  const sorted = [...found].sort(([, a], [, b]) => a.pid - b.pid);
  const indices = new Map(sorted.map(([key], index) => [key, index]));
  const laneOf = (pid: number, name: string) => indices.get(`${name}:${pid}`) ?? 0;
  return { steps, lanes: sorted.map(([, lane]) => lane), laneOf, arrows: pairMessages(steps, laneOf) };
}

function pairMessages(steps: Step[], laneOf: Sequence["laneOf"]): Arrow[] {
  const arrows: Arrow[] = [];
  const channels = new Map<number, { channel: number; queue: Arrow[] }>();
  steps.forEach((step, index) => {
    for (const message of step.messages ?? []) {
      const here = { row: index + 1, lane: laneOf(step.pid, step.process) };
      const { channel, queue } = channels.get(message.channel_id) ?? { channel: channels.size, queue: [] };
      channels.set(message.channel_id, { channel, queue });
      // A rendezvous passes through the head of the queue.
      const slot = message.slot ?? 0;
      const sent = queue[slot];
      if (message.operation === "send") {
        const arrow = { from: here, message, channel };
        queue.splice(slot, 0, arrow);
        arrows.push(arrow);
      } else if (sent && message.operation === "copy") {
        arrows.push({ from: sent.from, to: here, message, channel });
      } else if (sent) {
        sent.to = here;
        queue.splice(slot, 1);
      }
    }
  });
  return arrows;
}
