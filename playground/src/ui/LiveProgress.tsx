import { useRef } from "preact/hooks";

import type { Running } from "../state/checking";
import type { Update } from "../worker/checker";
import { bytes, capitalised, counted, duration, ENGINE_NAMES, isSymbolic, number, work } from "./format";
import { FittedPlot } from "./Learning";

const RATE_WINDOW_SECONDS = 1;

/** Work a second, of late. Each property and each engine has a count of its own. */
function useRate(update?: Update): number {
  const recent = useRef<Update[]>([]);
  if (!update) return 0;
  const { progress, seconds } = update;
  const { count } = work(progress);
  recent.current = recent.current.filter((it) => it !== update && it.seconds >= seconds - RATE_WINDOW_SECONDS);
  const first = recent.current.find(
    ({ progress: it }) => it.property === progress.property && it.engine === progress.engine && work(it).count <= count,
  );
  recent.current.push(update);
  return first ? (count - work(first.progress).count) / (seconds - first.seconds) : count / seconds;
}

export function LiveProgress({ update, budget }: Running) {
  const { bytes: used = 0, steps, engine, round } = update?.progress ?? {};
  const { count, noun } = update ? work(update.progress) : { count: 0, noun: "state" };
  const rate = useRate(update);
  const searching = [
    [capitalised(`${noun}s`), number(count)],
    [capitalised(`${noun}s a second`), number(rate)],
  ];
  const proving = round === undefined ? [] : [[engine === "bmc" ? "Depth" : "Round", number(round)]];
  const figures = [
    ...(isSymbolic(engine) ? proving : searching),
    ["Memory", bytes(used)],
    ["Time", duration(update?.seconds ?? 0)],
  ];
  return (
    <div class="live">
      <h2>Checking {update && <code>{update.property}</code>}</h2>
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <progress max={budget} value={used} aria-label="Memory used" />
      <p class="muted">
        {engine && `${ENGINE_NAMES[engine]}, in a budget of ${bytes(budget)}. `}
        {steps !== undefined && `Found a counterexample of ${counted(steps, "step")}; looking for a shorter one.`}
      </p>
      {!!update?.generations.length && <FittedPlot generations={update.generations} />}
    </div>
  );
}
