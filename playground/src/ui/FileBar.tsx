// The project's files: tabs, and the ways to add, open, rename and download one.

import { batch, useSignal } from "@preact/signals";
import { Download, FolderOpen, Pencil, Plus } from "lucide-preact";
import { useRef } from "preact/hooks";

import { importFiles } from "../state/importing";
import { attempt } from "../state/view";
import { project, setFiles, shownFile, shownName } from "../state/workspace";
import { download } from "../work/files";
import { MAX_FILES, type ModelFile } from "../work/project";
import { Dialog, IconButton } from "./parts";

export function FileBar() {
  const picker = useRef<HTMLInputElement>(null);
  const edited = useSignal<ModelFile>();
  const { files } = project.value;
  const shown = shownFile.value;
  return (
    <div class="file-bar">
      <div class="tabs" role="group" aria-label="Files">
        {files.map(({ name }) => (
          <button key={name} type="button" aria-pressed={name === shown.name} onClick={() => (shownName.value = name)}>
            {name}
          </button>
        ))}
      </div>
      {files.length < MAX_FILES && (
        <IconButton icon={Plus} label="Add a file" onClick={() => (edited.value = { name: "", text: "" })} />
      )}
      <IconButton icon={Pencil} label="Rename or remove this file" onClick={() => (edited.value = shown)} />
      <IconButton icon={FolderOpen} label="Open files or a trail" onClick={() => picker.current?.click()} />
      <IconButton icon={Download} label="Download this file" onClick={() => download(shown.name, shown.text)} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          attempt(importFiles([...(currentTarget.files ?? [])]));
          currentTarget.value = "";
        }}
      />
      {edited.value && <FileDialog file={edited.value} onClose={() => (edited.value = undefined)} />}
    </div>
  );
}

/** A file with no name is a new one. */
function FileDialog({ file, onClose }: { file: ModelFile; onClose: () => void }) {
  const { files } = project.value;
  const others = files.filter(({ name }) => name !== file.name);
  const name = useSignal(file.name);
  const isMain = useSignal(files[0].name === file.name);

  function save(): void {
    const named = { name: name.value.trim(), text: file.text };
    const inPlace = file.name ? files.map((each) => (each.name === file.name ? named : each)) : [...files, named];
    batch(() => {
      setFiles(isMain.value ? [named, ...others] : inPlace);
      shownName.value = named.name;
    });
  }

  function rename(field: HTMLInputElement): void {
    name.value = field.value;
    field.setCustomValidity(others.some((other) => other.name === field.value.trim()) ? "That name is taken." : "");
  }

  return (
    <Dialog title={file.name ? "This file" : "Add a file"} onClose={onClose}>
      {(close) => (
        <form method="dialog" onSubmit={save}>
          <label class="field">
            Name
            <input
              required
              autofocus
              pattern=".*\S.*"
              placeholder="channels.h"
              value={name}
              onInput={({ currentTarget }) => rename(currentTarget)}
            />
          </label>
          {files[0].name !== file.name && (
            <label class="choice">
              <input type="checkbox" checked={isMain} onChange={() => (isMain.value = !isMain.value)} />
              This is the model, which includes the other files
            </label>
          )}
          <div class="field-row">
            <button class="button primary">Save</button>
            {file.name && others.length > 0 && (
              <button
                type="button"
                class="button"
                onClick={() => {
                  setFiles(others);
                  close();
                }}
              >
                Remove the file
              </button>
            )}
          </div>
        </form>
      )}
    </Dialog>
  );
}
