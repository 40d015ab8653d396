import { useSignal } from "@preact/signals";
import { X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { mountEditor } from "../editor/editor";
import { check } from "../state/checking";
import { importFiles } from "../state/importing";
import { attempt, notice, pane } from "../state/view";
import { FileBar } from "./FileBar";
import { Header } from "./Header";
import { IconButton, Prose, Switch } from "./parts";
import { Problems } from "./Problems";
import { Results } from "./Results";
import { Settings } from "./Settings";

const hasFiles = (event: DragEvent) => !!event.dataTransfer?.types.includes("Files");

// In the capture phase, as the editor has its own use for this key.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(check());
  },
  { capture: true },
);

export function App() {
  const isDropping = useSignal(false);

  function hover(event: DragEvent): void {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isDropping.value = true;
  }

  function drop(event: DragEvent): void {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    isDropping.value = false;
    attempt(importFiles([...(event.dataTransfer?.files ?? [])]));
  }

  return (
    <div class="app" onDragOver={hover} onDropCapture={drop}>
      <Header />
      <Notice />
      <main data-pane={pane.value}>
        <Switch
          label="Pane"
          choices={[
            ["model", "Model"],
            ["results", "Results"],
          ]}
          chosen={pane.value}
          onChoose={(chosen) => (pane.value = chosen)}
        />
        <section class="model-pane" aria-label="Model">
          <FileBar />
          <Editor />
          <Problems />
          <Settings />
        </section>
        <Results />
      </main>
      {isDropping.value && (
        <div class="drop-zone" onDragLeave={() => (isDropping.value = false)}>
          Drop a model, the files that it includes, or a trail
        </div>
      )}
    </div>
  );
}

function Editor() {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (parent.current ? mountEditor(parent.current) : undefined), []);
  return <div class="editor" ref={parent} />;
}

function Notice() {
  if (!notice.value) return null;
  return (
    <div class="notice" role="alert">
      <p>
        <Prose text={notice.value} />
      </p>
      <IconButton icon={X} label="Dismiss" onClick={() => (notice.value = undefined)} />
    </div>
  );
}
