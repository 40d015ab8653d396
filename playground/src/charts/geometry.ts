// Where the parts of a sequence chart go, in pixels.

import type { Sequence } from "./sequence";

export const HEADER = 36;
export const ROW = 26;
/** The width of a character of the charts' monospace font. */
export const CHARACTER = 6.9;

export interface Geometry {
  /** The widths of the column of step numbers, of that and the statements together, and of a lane. */
  numbers: number;
  listing: number;
  lane: number;
  width: number;
  height: number;
}

export interface Viewport {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

/** Fills `available` if it can. The last row says how the run ends. */
export function geometryOf({ steps, lanes }: Sequence, available: number): Geometry {
  const numbers = 16 + Math.max(2, String(steps.length).length) * CHARACTER;
  const listing = Math.round(clamp(available * 0.35, 140, 340));
  const lane = clamp(Math.floor((available - listing) / Math.max(1, lanes.length)), 76, 240);
  const width = Math.max(available, listing + lane * lanes.length);
  return { numbers, listing, lane, width, height: HEADER + (steps.length + 2) * ROW + 8 };
}

export const xOf = ({ listing, lane }: Geometry, index: number) => listing + (index + 0.5) * lane;
export const topOf = (row: number) => HEADER + row * ROW;
export const yOf = (row: number) => topOf(row) + ROW / 2;
export const rowAt = (y: number) => Math.floor((y - HEADER) / ROW);

/** Cuts text to a width. */
export function fit(text: string, width: number): string {
  const room = Math.max(1, Math.floor(width / CHARACTER));
  return text.length <= room ? text : `${text.slice(0, room - 1)}…`;
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}
