// One line for each property.

import type { Outcome } from "gimlet-wasm";
import { CircleCheck, CircleHelp, CircleX } from "lucide-preact";

import { diagnostics } from "../state/analysis";
import type { Finished } from "../state/checking";
import { hasProof, proofOnShow, showProof } from "../state/proof";
import { run, showTrail } from "../state/run";
import { attempt } from "../state/view";
import { Extent } from "./Extent";
import { bytes, counted, duration, effort, ENGINE_NAMES, forThisPage, sentence, verdict } from "./format";
import { Prose, SourceLink } from "./parts";
import { Problem } from "./Problems";

const ICONS = { holds: CircleCheck, violated: CircleX, inconclusive: CircleHelp };

export function Verdicts({ checked: { report, found, source, seconds, fair } }: { checked: Finished }) {
  const known = new Set(diagnostics.value.map(({ message }) => message));
  return (
    <div class="verdicts" tabIndex={0}>
      <ul aria-label="Verdicts">
        {report.results.map((outcome, index) => {
          const trail = found[index]?.trail;
          const isShown = trail
            ? trail === run.value?.counterexample?.trail
            : outcome.property === proofOnShow.value?.property;
          const cost = [effort(outcome), bytes(outcome.peak_bytes), ENGINE_NAMES[outcome.engine]];
          const Icon = ICONS[outcome.verdict];
          return (
            <li key={outcome.property} class={`${outcome.verdict} ${isShown ? "shown" : ""}`}>
              <div class="verdict">
                <Icon size={18} />
                <code>{outcome.property}</code>
                <strong>{verdict(outcome)}</strong>
                {trail && !isShown && (
                  <button type="button" class="link" onClick={() => attempt(showTrail(source, trail))}>
                    Show the run
                  </button>
                )}
                {!trail && !isShown && hasProof(outcome) && (
                  <button type="button" class="link" onClick={() => showProof(outcome.property)}>
                    Show the {outcome.invariant ? "proof" : "reasoning"}
                  </button>
                )}
                <span class="muted cost" title={outcome.reductions?.join(", ").replaceAll("_", " ")}>
                  {cost.filter(Boolean).join(" · ")}
                  {outcome.reductions && ", reduced"}
                </span>
              </div>
              <Remarks outcome={outcome} />
              <Extent outcome={outcome} />
            </li>
          );
        })}
      </ul>
      {report.diagnostics
        .filter(({ message }) => !known.has(message))
        .map((diagnostic) => (
          <Problem diagnostic={diagnostic} />
        ))}
      {!found.some(Boolean) && (
        <p class="muted timing">
          Checked in {duration(seconds)}
          {fair && ", under weak fairness"}.
        </p>
      )}
    </div>
  );
}

function Remarks({ outcome: { reason, message, notes = [], unreached = [] } }: { outcome: Outcome }) {
  return (
    <>
      {[...(reason && message ? [message] : []), ...notes].map((text) => (
        <p class="muted">
          <Prose text={sentence(forThisPage(text))} />
        </p>
      ))}
      {unreached.length > 0 && (
        <details>
          <summary>No run reaches {counted(unreached.length, "statement")}</summary>
          {unreached.map((statement) => (
            <p>
              <SourceLink at={statement} /> <code>{statement.text}</code>
            </p>
          ))}
        </details>
      )}
    </>
  );
}
