// What to check, and how.

import { clamp } from "../charts/geometry";
import { properties } from "../state/analysis";
import { change, project } from "../state/workspace";
import { ENGINES, isFts, MAX_MEMORY_MIB, MAX_SEED } from "../work/project";
import { ENGINE_NAMES } from "./format";
import { AS_CODE } from "./parts";
import { ProverSettings } from "./ProverSettings";

export function Settings() {
  const { skipped, formula, defines, fair, reduce = true, certify = false, engine, memoryMiB, seed } = project.value;
  const toggle = (name: string) =>
    change({ skipped: skipped.includes(name) ? skipped.filter((each) => each !== name) : [...skipped, name] });
  // The kernel names a typed formula like an unnamed block, and always checks it.
  const typed = formula.trim() && properties.value.findLast((name) => /^ltl_\d+$/.test(name));
  return (
    <div class="settings">
      <div class="properties" role="group" aria-label="Properties">
        {properties.value
          .filter((name) => name !== typed)
          .map((name) => (
            <label key={name} class="choice chip">
              <input type="checkbox" checked={!skipped.includes(name)} onChange={() => toggle(name)} />
              {name}
            </label>
          ))}
        {!isFts(project.value.files[0].name) && (
          <>
            <label class="choice fairness">
              <input type="checkbox" checked={fair} onChange={() => change({ fair: !fair })} />
              Weak fairness
            </label>
            <label class="choice" title="Store fewer states where that cannot change the verdict">
              <input type="checkbox" checked={reduce} onChange={() => change({ reduce: !reduce })} />
              Reductions
            </label>
          </>
        )}
        {engine === "auto" && (
          <label class="choice" title="After a search has succeeded, go on to an invariant that proves it">
            <input type="checkbox" checked={certify} onChange={() => change({ certify: !certify })} />
            Certificate
          </label>
        )}
      </div>
      <label class="field formula">
        LTL formula
        <input
          {...AS_CODE}
          placeholder="[] (asked -> <> answered)"
          value={formula}
          onInput={({ currentTarget }) => change({ formula: currentTarget.value })}
        />
      </label>
      <label class="field">
        Defines
        <input
          {...AS_CODE}
          placeholder="N=4 FIXED"
          value={defines}
          onInput={({ currentTarget }) => change({ defines: currentTarget.value })}
        />
      </label>
      <label class="field">
        Engine
        <select
          value={engine}
          onChange={({ currentTarget }) => change({ engine: ENGINES[currentTarget.selectedIndex] ?? "auto" })}
        >
          {ENGINES.map((name) => (
            <option key={name} value={name}>
              {ENGINE_NAMES[name]}
            </option>
          ))}
        </select>
      </label>
      <NumberField
        label="Memory, MiB"
        value={memoryMiB}
        min={1}
        max={MAX_MEMORY_MIB}
        onSet={(memoryMiB) => change({ memoryMiB })}
      />
      <NumberField label="Seed" value={seed} min={0} max={MAX_SEED} onSet={(seed) => change({ seed })} />
      <ProverSettings />
    </div>
  );
}

interface NumberFieldProps {
  label: string;
  value: number;
  min: number;
  max: number;
  onSet: (value: number) => void;
}

/** Takes each number as it is typed, and shows what it took once the user leaves. */
function NumberField({ label, value, min, max, onSet }: NumberFieldProps) {
  return (
    <label class="field">
      {label}
      <input
        type="number"
        {...{ min, max, value }}
        onInput={({ currentTarget: { valueAsNumber } }) => {
          if (!Number.isNaN(valueAsNumber)) onSet(clamp(Math.round(valueAsNumber), min, max));
        }}
        onBlur={({ currentTarget }) => (currentTarget.valueAsNumber = value)}
      />
    </label>
  );
}
