// The examples, and the work that this browser keeps.

import { useSignal } from "@preact/signals";
import { Plus, Trash2 } from "lucide-preact";

import { openExample, openNew, openSaved, savedId } from "../state/workspace";
import { BLANK, BLANK_FTS, examples } from "../work/gallery";
import * as saved from "../work/saved";
import { Dialog, IconButton } from "./parts";

const when = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Gallery({ onClose }: { onClose: () => void }) {
  const work = useSignal(saved.list());

  function remove({ id, project }: saved.Saved): void {
    if (!confirm(`Delete ${project.files[0].name} from this browser?`)) return;
    saved.remove(id);
    if (savedId.value === id) savedId.value = undefined;
    work.value = saved.list();
  }

  return (
    <Dialog title="Models" wide onClose={onClose}>
      {(close) => {
        const closing = (open: () => void) => () => {
          open();
          close();
        };
        return (
          <>
            <h3>Your work</h3>
            <ul class="cards" aria-label="Your work">
              <li>
                <button type="button" class="card new" onClick={closing(() => openNew(BLANK))}>
                  <strong>
                    <Plus size={15} /> New model
                  </strong>
                  <span>Whatever you change is kept here, in this browser.</span>
                </button>
              </li>
              <li>
                <button type="button" class="card new" onClick={closing(() => openNew(BLANK_FTS))}>
                  <strong>
                    <Plus size={15} /> New transition system
                  </strong>
                  <span>Unbounded numbers, relations and fairness, in a file named .fts.</span>
                </button>
              </li>
              {work.value.map((entry) => (
                <li key={entry.id}>
                  <button type="button" class="card" onClick={closing(() => openSaved(entry))}>
                    <strong>{entry.project.files[0].name}</strong>
                    <span>{when(entry.savedAt)}</span>
                  </button>
                  <IconButton
                    icon={Trash2}
                    label={`Delete ${entry.project.files[0].name}`}
                    onClick={() => remove(entry)}
                  />
                </li>
              ))}
            </ul>
            <h3>Examples</h3>
            <ul class="cards" aria-label="Examples">
              {examples.map((example) => (
                <li key={example.name}>
                  <button type="button" class="card" onClick={closing(() => openExample(example))}>
                    <strong>{example.title}</strong>
                    <span>{example.notice}</span>
                  </button>
                </li>
              ))}
            </ul>
          </>
        );
      }}
    </Dialog>
  );
}
