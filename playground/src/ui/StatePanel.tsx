// The current step, and the variables, channels and processes after it.

import type { Process, Step, Value } from "gimlet-wasm";

import { moment, run, summary } from "../state/run";
import { choices, mover, number } from "./format";
import { Prose, SourceLink } from "./parts";

/** Of a longer list, only what matters most at this step is shown. */
const MAX_ROWS = 40;

/** An array over int has brackets too, but ends in what its other cells hold. */
const isChannel = ({ value }: Value) => value.startsWith("[") && !/\belse /.test(value);
const keyOf = ({ pid, name }: Value) => `${pid ?? ""}/${name}`;

export function StatePanel() {
  if (!moment.value) return null;
  const { position, values, processes, ending } = moment.value;
  const step = run.value?.steps[position - 1];
  const changed = new Set(step?.changes.map(keyOf));
  const owner = (pid: number) => `${processes[pid]?.name ?? ""}:${pid}`;
  const variables = values.filter((value) => !isChannel(value));
  const blocked = ending?.violation === "deadlock" ? processes.filter((process) => !process.valid_end) : [];
  const inCycle = position > (summary.value?.cycle_start ?? Infinity);
  return (
    <>
      <section aria-label="Current step" aria-live="polite" aria-atomic="true">
        <h3>
          {step ? `Step ${number(position)}` : "Initial state"}
          {inCycle && <span class="badge cycle">in the cycle</span>}
        </h3>
        {step && <StepCard step={step} />}
      </section>
      <Places title="Blocked" processes={blocked} bad />
      {inCycle && <Places title="Never moves in the cycle" processes={summary.value?.stuck ?? []} />}
      <Values title="Channels" values={values.filter(isChannel)} changed={changed} owner={owner} />
      <Values title="Variables" values={variables.filter(({ pid }) => pid === undefined)} changed={changed} />
      {step && (
        <Values
          title={`Variables of ${step.process}:${step.pid}`}
          values={variables.filter(({ pid }) => pid === step.pid)}
          changed={changed}
        />
      )}
      {blocked.length === 0 && !inCycle && <Places title="Processes" processes={processes} />}
    </>
  );
}

function StepCard({ step }: { step: Step }) {
  return (
    <div class="step">
      <p class="place">
        <span class="who">{mover(step)}</span> <SourceLink at={step} />
      </p>
      <code>{step.text}</code>
      {step.chosen && <p class="muted">Chooses {choices(step)}</p>}
      {step.output && <samp>{step.output}</samp>}
      {step.notes?.map((note) => (
        <p class="muted">
          <Prose text={note} />
        </p>
      ))}
    </div>
  );
}

interface ValuesProps {
  title: string;
  values: Value[];
  changed: Set<string>;
  owner?: (pid: number) => string;
}

function Values({ title, values, changed, owner }: ValuesProps) {
  if (values.length === 0) return null;
  const hasChanged = (value: Value) => changed.has(keyOf(value));
  const interest = (value: Value) => (hasChanged(value) ? 2 : value.value === "0" || value.value === "[]" ? 0 : 1);
  const notable = () => values.filter(interest).sort((a, b) => interest(b) - interest(a));
  const shown = values.length > MAX_ROWS ? notable().slice(0, MAX_ROWS) : values;
  const hidden = values.length - shown.length;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <dl class="values">
        {shown.map((value) => (
          <div class={hasChanged(value) ? "changed" : ""}>
            <dt>{owner && value.pid !== undefined ? `${owner(value.pid)}.${value.name}` : value.name}</dt>
            <dd>{hasChanged(value) ? <mark>{value.value}</mark> : value.value}</dd>
          </div>
        ))}
      </dl>
      <More count={hidden} remark={shown.length < MAX_ROWS ? ", all empty or 0" : ""} />
    </section>
  );
}

function Places({ title, processes, bad }: { title: string; processes: Process[]; bad?: boolean }) {
  if (processes.length === 0) return null;
  return (
    <section aria-label={title} class={bad ? "places bad" : "places"}>
      <h3>{title}</h3>
      {processes.slice(0, MAX_ROWS).map(({ name, pid, next: [first], reads }) => (
        <div key={pid}>
          <p class="place">
            <span class="who">{`${name}:${pid}`}</span> {first && <SourceLink at={first} />}
          </p>
          {bad && <code>{first?.text}</code>}
          {bad && reads.map(({ name, value }) => <code class="muted">{`${name} = ${value}`}</code>)}
        </div>
      ))}
      <More count={processes.length - MAX_ROWS} />
    </section>
  );
}

function More({ count, remark = "" }: { count: number; remark?: string }) {
  return count > 0 ? <p class="muted">{`${number(count)} more${remark}`}</p> : null;
}
