// The charts of a result, of which one is shown, and the state beside it.

import { useSignal } from "@preact/signals";
import type { Source } from "gimlet-wasm";
import { Download } from "lucide-preact";

import { GenerationPlot } from "../charts/GenerationPlot";
import { GraphChart, wholeGraph } from "../charts/GraphChart";
import { SequenceChart, WholeSequence } from "../charts/SequenceChart";
import { downloadSvg } from "../charts/svg";
import { checked } from "../state/checking";
import { run, summary } from "../state/run";
import { download, stem } from "../work/files";
import { Learning } from "./Learning";
import { Moves } from "./Moves";
import { Switch } from "./parts";
import { Controls, Headline } from "./RunHeading";
import { StatePanel } from "./StatePanel";

type View = "sequence" | "graph" | "learning";

/** For the property whose run is shown, or else the first that the EDA worked on. */
function learningOnShow() {
  const { report, generations = [] } = checked.value ?? {};
  const property = run.value?.counterexample?.summary.property;
  return report?.results
    .map((outcome, index) => ({ ...outcome, generations: generations[index] ?? [] }))
    .find((it) => it.engine === "eda" && it.generations.length > 0 && (property ?? it.property) === it.property);
}

export function Charts({ source }: { source: Source }) {
  const [shown, learning] = [run.value, learningOnShow()];
  const views: [View, string][] = [["graph", "State graph"]];
  if (shown) views.unshift(["sequence", "Sequence"]);
  if (learning) views.push(["learning", "Learning"]);
  const chosen = useSignal<View>();
  const view =
    views.find(([each]) => each === chosen.value)?.[0] ?? (shown ? "sequence" : learning ? "learning" : "graph");

  const name = [stem(source.main), summary.value?.property.replace(/\W/g, "-")].filter(Boolean).join(".");
  const trail = summary.value && shown?.counterexample?.trail;
  const chart = {
    sequence: <WholeSequence />,
    graph: wholeGraph(),
    learning: learning && <GenerationPlot generations={learning.generations} width={720} />,
  }[view];

  return (
    <div class="run">
      {shown && <Headline run={shown} />}
      {shown && <Controls run={shown} />}
      <div class="chart-bar">
        <Switch label="Chart" choices={views} chosen={view} onChoose={(next) => (chosen.value = next)} />
        {trail && <Save text="Trail" label="Download the trail" onClick={() => download(`${name}.trail`, trail)} />}
        {chart && (
          <Save
            text="SVG"
            label="Download the chart as SVG"
            onClick={() => downloadSvg(`${name}.${view}.svg`, chart)}
          />
        )}
      </div>
      <div class="run-body">
        {view === "sequence" && <SequenceChart />}
        {view === "graph" && <GraphChart source={source} />}
        {view === "learning" && learning && <Learning {...learning} />}
        {view !== "learning" && shown && (
          <div class="beside" tabIndex={0} role="group" aria-label="State">
            {shown.byHand && <Moves />}
            <StatePanel />
          </div>
        )}
      </div>
    </div>
  );
}

function Save({ text, label, onClick }: { text: string; label: string; onClick: () => void }) {
  return (
    <button type="button" class="button quiet" aria-label={label} onClick={onClick}>
      <Download size={15} /> {text}
    </button>
  );
}
