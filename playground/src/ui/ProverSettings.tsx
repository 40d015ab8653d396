// The choices of the abstraction loop.

import { change, project } from "../state/workspace";
import { isFts } from "../work/project";
import { Predicates } from "./Predicates";

export function ProverSettings() {
  const { files, engine, firstPredicates, refine, predicates = [] } = project.value;
  const isCegar = engine === "cegar";
  return (
    <>
      {isCegar && (
        <div class="loop" role="group" aria-label="Abstraction loop">
          <Choice
            label="First predicates"
            names={{ given: "Given only", auto: "Also the model's tests" }}
            chosen={firstPredicates}
            onChoose={(firstPredicates) => change({ firstPredicates })}
          />
          <Choice
            label="Refinement"
            names={{ none: "None", wp: "Weakest preconditions", interpolate: "Interpolation" }}
            chosen={refine}
            onChoose={(refine) => change({ refine })}
          />
          <p class="muted">Choosing either runs the plain loop, with no inferred invariants or IC3.</p>
        </div>
      )}
      {isFts(files[0].name) && (isCegar || predicates.length > 0) && <Predicates label="Predicate" action="Add" />}
    </>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  names: Record<T, string>;
  chosen?: T;
  onChoose: (value?: T) => void;
}

function Choice<T extends string>({ label, names, chosen, onChoose }: ChoiceProps<T>) {
  const values = Object.keys(names) as T[];
  return (
    <label class="field">
      {label}
      <select value={chosen ?? ""} onChange={({ currentTarget }) => onChoose(values[currentTarget.selectedIndex - 1])}>
        <option value="">Default</option>
        {values.map((value) => (
          <option key={value} value={value}>
            {names[value]}
          </option>
        ))}
      </select>
    </label>
  );
}
