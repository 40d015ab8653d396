// The open project. An example, a link or a new model becomes saved work of its own at the first change.

import { batch, computed, signal } from "@preact/signals";
import type { Position } from "gimlet-wasm";

import { BLANK, type Example, examples } from "../work/gallery";
import { type ModelFile, newProject, type Project, sourceOf } from "../work/project";
import * as saved from "../work/saved";
import { notice, pane } from "./view";

export const project = signal(newProject(BLANK));
/** Counts the projects opened, so that what belongs to one can be dropped with it. */
export const opening = signal(0);
export const savedId = signal<string>();

export const source = computed(() => sourceOf(project.value));
/** Changes exactly when the model may mean something else. */
export const sourceKey = computed(() => JSON.stringify(source.value));

export const shownName = signal("");
export const shownFile = computed(
  () => project.value.files.find((file) => file.name === shownName.value) ?? project.value.files[0],
);
/** A place for the editor to go to. */
export const revealed = signal<Position>();

export function open(next: Project, id?: string): void {
  batch(() => {
    project.value = next;
    savedId.value = id;
    shownName.value = next.files[0].name;
    pane.value = "model";
    opening.value++;
  });
}

export function openSaved({ id, project }: saved.Saved): void {
  open(project, id);
  returnTo(id);
}

export function openExample({ name, text }: Example): void {
  open(newProject({ name, text }));
  returnTo(name);
}

export function openNew(...files: Project["files"]): void {
  open(newProject(...files));
  change({});
}

export function openLast(): void {
  const last = saved.recall("last");
  const work = saved.load(last);
  const { name, text } = examples.find((example) => example.name === last) ?? examples[0] ?? BLANK;
  open(work?.project ?? newProject({ name, text }), work?.id);
}

/** Makes a reload come back to this saved work or example, and not to a link. */
function returnTo(idOrExample: string): void {
  saved.remember("last", idOrExample);
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

export function change(fields: Partial<Project>): void {
  project.value = { ...project.value, ...fields };
  const id = savedId.value ?? saved.newId();
  if (saved.save(id, project.value)) {
    savedId.value = id;
    returnTo(id);
  } else {
    notice.value = "This browser's storage is full or switched off, so your changes are not kept. Download them.";
  }
}

export function setFiles([main, ...others]: ModelFile[]): void {
  if (main) change({ files: [main, ...others] });
}

export function reveal(position: Position): void {
  if (!project.value.files.some((file) => file.name === position.file)) return;
  batch(() => {
    shownName.value = position.file;
    pane.value = "model";
    revealed.value = { ...position };
  });
}

// Once another tab has changed this work, this tab's changes go to a copy.
addEventListener("storage", ({ key }) => {
  if (savedId.value && key === saved.keyOf(savedId.value)) savedId.value = undefined;
});
