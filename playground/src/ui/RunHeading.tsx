// What a counterexample or a simulation is, and the controls that step through it.

import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, Hand, Undo2 } from "lucide-preact";

import { checked } from "../state/checking";
import { back, forward, goTo, position, returnToCounterexample, type Run, summary, takeOver } from "../state/run";
import { attempt } from "../state/view";
import { counted, number, sentence, VIOLATIONS } from "./format";
import { IconButton, Prose } from "./parts";

export function Headline({ run }: { run: Run }) {
  if (!summary.value) {
    return (
      <div class="run-title">
        <h2>{run.counterexample ? "Your own run" : "Simulation"}</h2>
        <p class="muted">Choose the next move, or leave it to chance. Step back to try another way.</p>
      </div>
    );
  }
  const { kind, steps, cycle_start, message } = summary.value;
  // Only the search knows this: a trail does not record it.
  const shortest = checked.value?.found.find((it) => it?.trail === run.counterexample?.trail)?.shortest;
  const length =
    cycle_start !== undefined && cycle_start < steps
      ? `of ${counted(steps - cycle_start, "step")}${cycle_start ? `, after ${number(cycle_start)}` : ""}`
      : `after ${counted(steps, "step")}`;
  return (
    <div class="run-title">
      <h2>
        {kind === "cycle" && cycle_start === steps ? "Violated" : VIOLATIONS[kind]} {length}
        {shortest && <span class="badge">shortest</span>}
      </h2>
      <p class="muted">
        <Prose text={sentence(message)} />
        {run.steps.length < steps && ` Only the first ${number(run.steps.length)} steps are shown; the trail has all.`}
      </p>
    </div>
  );
}

export function Controls({ run: { steps, counterexample, byHand } }: { run: Run }) {
  return (
    <div class="controls">
      <IconButton icon={ChevronFirst} label="To the start" onClick={() => goTo(0)} />
      <IconButton icon={ChevronLeft} label="Step back" onClick={back} />
      <IconButton icon={ChevronRight} label="Step forward" onClick={forward} />
      <IconButton icon={ChevronLast} label="To the end" onClick={() => goTo(Infinity)} />
      <input
        type="range"
        aria-label="Step"
        min={0}
        max={steps.length}
        value={position.value}
        onInput={({ currentTarget }) => goTo(currentTarget.valueAsNumber)}
      />
      <span class="position">
        {number(position.value)} / {number(steps.length)}
      </span>
      {counterexample && (
        <button type="button" class="button" onClick={byHand ? () => attempt(returnToCounterexample()) : takeOver}>
          {byHand ? <Undo2 size={15} /> : <Hand size={15} />}
          {byHand ? "Back to the counterexample" : "Take over from here"}
        </button>
      )}
    </div>
  );
}
