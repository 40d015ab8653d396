// Work kept in the browser. Each project has a key of its own, so that saving one can never touch another.

import * as v from "valibot";

import { type Project, projectSchema } from "./project";

const WORK = "gimlet.work.";
const entrySchema = v.object({ version: v.literal(1), savedAt: v.number(), project: projectSchema });

export interface Saved {
  id: string;
  savedAt: number;
  project: Project;
}

export const keyOf = (id: string) => WORK + id;
export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Nothing for an entry that is damaged or a later release's. It stays as it is. */
export function load(id: string): Saved | undefined {
  try {
    const { savedAt, project } = v.parse(entrySchema, JSON.parse(localStorage.getItem(keyOf(id)) ?? ""));
    return { id, savedAt, project };
  } catch {
    return undefined;
  }
}

/** Newest first. */
export function list(): Saved[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter((key) => key.startsWith(WORK))
    .flatMap((key) => load(key.slice(WORK.length)) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** False if the browser's storage is full or switched off. */
export function save(id: string, project: Project): boolean {
  return write(keyOf(id), JSON.stringify({ version: 1, savedAt: Date.now(), project }));
}

export function remove(id: string): void {
  localStorage.removeItem(keyOf(id));
}

type Preference = "theme" | "last";

export const recall = (name: Preference) => attempt(() => localStorage.getItem(`gimlet.${name}`)) ?? "";
export const remember = (name: Preference, value: string) => write(`gimlet.${name}`, value);

function write(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

/** A browser that blocks storage throws even on reading it. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
