// What the page shows, apart from the model and its results.

import { effect, signal } from "@preact/signals";

import { recall, remember } from "../work/saved";
import { Ended } from "../worker/spawn";

/** On a narrow screen, the half that is visible. */
export const pane = signal<"model" | "results">("model");

export type Chart = "sequence" | "graph" | "learning" | "proof";
/** The one that the user has asked for, of the results on show. */
export const chart = signal<Chart>();

export const notice = signal<string>();

export function complain(error: unknown): void {
  if (error instanceof Ended) return;
  const message = error instanceof Error ? error.message : String(error);
  notice.value = error instanceof Error && error.name === "RuntimeError" ? crashed(message) : message;
}

const crashed = (message: string) => `The checker ran out of memory, or met a bug of its own (${message}).`;

/** Starts what the user asked for, and tells them if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch(complain);
}

/** Empty to follow the system. */
const theme = signal(recall("theme"));

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (theme.value || system) === "dark" ? "light" : "dark";
  theme.value = other === system ? "" : other;
  remember("theme", theme.value);
}
