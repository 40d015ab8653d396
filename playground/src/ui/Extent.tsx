// How far an inconclusive search came, and what made the state space large.

import type { Coverage, Explosion, Outcome } from "gimlet-wasm";

import { counted } from "./format";

export function Extent({ outcome: { coverage, explosion } }: { outcome: Outcome }) {
  return (
    <>
      {coverage && <p class="muted">{estimated(coverage)}</p>}
      {explosion && <Contributors explosion={explosion} />}
    </>
  );
}

function estimated({ estimate, finished }: Coverage): string {
  // Rounded down, and never to all: that would read as a proof.
  const percent = String(Math.min(Math.floor(estimate * 1000), 999) / 10);
  return finished
    ? `Estimated coverage: ${percent}% of the states at best.`
    : `Estimated coverage: under ${percent}%, and perhaps far less, since it was stopped early.`;
}

function Contributors({ explosion: { sampled, contributors } }: { explosion: Explosion }) {
  return (
    <details open>
      <summary>The most distinct values, in a sample of {counted(sampled, "state")}</summary>
      {contributors.map(({ kind, name, pid, values }) => (
        <p>
          {counted(values, "value")}: {kind} <code>{kind === "process" ? `${name}:${String(pid)}` : name}</code>
          {kind !== "process" && pid !== undefined && `, of process ${String(pid)}`}
        </p>
      ))}
    </details>
  );
}
