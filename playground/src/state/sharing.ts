// Makes and opens share links.

import { pack, unpack } from "../work/link";
import { isRunFresh, position, run, showTrail } from "./run";
import { open, project, source } from "./workspace";

export interface Link {
  url: string;
  hasTrail: boolean;
}

export async function makeLink(): Promise<Link> {
  const trail = isRunFresh.value ? run.value?.counterexample?.trail : undefined;
  const step = trail && !run.value?.byHand ? position.value : undefined;
  const fragment = await pack({ project: project.value, trail, step });
  return { url: new URL(`#${fragment}`, location.href).href, hasTrail: !!trail };
}

/** Nothing is saved and no search is started: the trail is only replayed. */
export async function openLink(): Promise<void> {
  if (!location.hash) return;
  const { project, trail, step } = await unpack(location.hash.slice(1));
  open(project);
  if (trail) await showTrail(source.value, trail.slice(), step);
}
