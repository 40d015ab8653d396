// Opened and dropped files.

import { decode, readBytes } from "../work/files";
import { MAX_FILES, type ModelFile } from "../work/project";
import { clearResults } from "./checking";
import { showTrail } from "./run";
import { openNew, project, setFiles, shownName, source } from "./workspace";

const isTrail = (file: File) => file.name.endsWith(".trail");

function isIncluded({ name }: ModelFile, by: ModelFile[]): boolean {
  return name.endsWith(".h") || by.some(({ text }) => text.includes(`"${name}"`) || text.includes(`/${name}"`));
}

/** A model starts a new project. Files that are only for `#include` join the open one, and a trail is replayed. */
export async function importFiles(given: File[]): Promise<void> {
  const read = async (file: File) => ({ name: file.name, text: decode(await readBytes(file)) });
  const files = await Promise.all(given.filter((file) => !isTrail(file)).map(read));
  const current = project.value.files;
  const main = files.find((file) => !isIncluded(file, [...files, ...current]));
  const byName = new Map([...(main ? [main] : current), ...files].map((file) => [file.name, file]));
  if (byName.size > MAX_FILES) throw new Error(`A model can have at most ${MAX_FILES} files.`);

  const [first, ...others] = byName.values();
  if (main && first) {
    openNew(first, ...others);
  } else if (files[0]) {
    setFiles([...byName.values()]);
    shownName.value = files[0].name;
  }

  const trail = given.find(isTrail);
  if (trail) {
    const bytes = await readBytes(trail);
    clearResults();
    await showTrail(source.value, bytes.slice());
  }
}
