import type { Diagnostic } from "gimlet-wasm";

import { diagnostics } from "../state/analysis";
import { Prose, SourceLink } from "./parts";

export function Problems() {
  return (
    <div class="problems" role="log" aria-label="Problems" tabIndex={diagnostics.value.length ? 0 : undefined}>
      {diagnostics.value.map((diagnostic) => (
        <Problem diagnostic={diagnostic} />
      ))}
    </div>
  );
}

export function Problem({ diagnostic }: { diagnostic: Diagnostic }) {
  const { severity, message, help, notes = [] } = diagnostic;
  return (
    <div class={`problem ${severity}`}>
      <p>
        <strong>{severity}</strong> <SourceLink at={diagnostic} /> <Prose text={message} />
      </p>
      {notes.map((note) => (
        <p class="muted">
          <SourceLink at={note} /> <Prose text={note.message} />
        </p>
      ))}
      {help && (
        <p class="muted">
          <Prose text={help} />
        </p>
      )}
    </div>
  );
}
