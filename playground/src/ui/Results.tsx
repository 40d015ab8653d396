import { checked, running } from "../state/checking";
import { isOpening, run } from "../state/run";
import { project, sourceKey } from "../state/workspace";
import { examples } from "../work/gallery";
import { Charts } from "./Charts";
import { LiveProgress } from "./LiveProgress";
import { Verdicts } from "./Verdicts";

export function Results() {
  const source = checked.value?.source ?? run.value?.source;
  return (
    <section class="results-pane" aria-label="Results">
      {running.value ? (
        <LiveProgress {...running.value} />
      ) : source ? (
        <>
          {JSON.stringify(source) !== sourceKey.value && (
            <p class="stale">The model has changed since these results.</p>
          )}
          {checked.value && <Verdicts checked={checked.value} />}
          {!isOpening.value && <Charts source={source} />}
        </>
      ) : (
        !isOpening.value && <Welcome />
      )}
    </section>
  );
}

function Welcome() {
  const { name, text } = project.value.files[0];
  const example = examples.find((each) => each.text === text);
  return (
    <div class="welcome">
      <svg class="drawing" width={220} height={120} aria-hidden="true">
        <path class="lifeline" d="M30 4v112M110 4v112M190 4v112" />
        <g class="message channel-0">
          <path class="shaft" d="M30 18L104 33M110 46L184 61M190 76L116 91" />
          <path class="head" d="M108 34l-8 -6l-2 8zM188 62l-8 -6l-2 8zM112 92l8 -6l2 8z" />
        </g>
        <path class="cross" d="M24 98l12 12m0 -12l-12 12" />
      </svg>
      <h2>{example?.title ?? name}</h2>
      {example && <p>{example.notice}</p>}
      <p class="muted">
        Press <strong>Check</strong> to search every run of the model. You get a proof, or a counterexample to step
        through. It all happens in your browser.
      </p>
    </div>
  );
}
