// The charts of a result, of which one is shown, and the state beside it.

import { useSignal } from "@preact/signals";
import type { Round, Source } from "gimlet-wasm";
import { useLayoutEffect } from "preact/hooks";

import { wholeAbstraction } from "../charts/AbstractionChart";
import { GenerationPlot } from "../charts/GenerationPlot";
import { GraphChart, wholeGraph } from "../charts/GraphChart";
import { SequenceChart, WholeSequence } from "../charts/SequenceChart";
import { downloadSvg } from "../charts/svg";
import { checked } from "../state/checking";
import { proofOnShow } from "../state/proof";
import { run, summary } from "../state/run";
import { type Chart, chart as chosen } from "../state/view";
import { download, stem } from "../work/files";
import { Learning } from "./Learning";
import { Moves } from "./Moves";
import { Save, Switch } from "./parts";
import { Reasoning, tellingRound } from "./Reasoning";
import { Controls, Headline } from "./RunHeading";
import { StatePanel } from "./StatePanel";

/** For the property whose run is shown, or else the first that the EDA worked on. */
function learningOnShow() {
  const { report, generations = [] } = checked.value ?? {};
  const property = run.value?.counterexample?.summary.property;
  return report?.results
    .map((outcome, index) => ({ ...outcome, generations: generations[index] ?? [] }))
    .find((it) => it.engine === "eda" && it.generations.length > 0 && (property ?? it.property) === it.property);
}

export function Charts({ source }: { source: Source }) {
  const [shown, learning, proof] = [run.value, learningOnShow(), proofOnShow.value];
  const views: [Chart, string][] = [["graph", "State graph"]];
  if (proof) views.unshift(["proof", proof.invariant ? "Proof" : "Reasoning"]);
  if (shown) views.unshift(["sequence", "Sequence"]);
  if (learning) views.push(["learning", "Learning"]);
  useLayoutEffect(() => () => (chosen.value = undefined), []);
  const usual = shown ? "sequence" : proof ? "proof" : learning ? "learning" : "graph";
  const view = views.find(([each]) => each === chosen.value)?.[0] ?? usual;
  const picked = useSignal<Round>();
  const round = proof && (proof.reasoning?.rounds.find((each) => each === picked.value) ?? tellingRound(proof));

  const name = [stem(source.main), summary.value?.property.replace(/\W/g, "-")].filter(Boolean).join(".");
  const trail = summary.value && shown?.counterexample?.trail;
  const chart = {
    sequence: <WholeSequence />,
    graph: wholeGraph(),
    proof: wholeAbstraction(round),
    learning: learning && <GenerationPlot generations={learning.generations} width={720} />,
  }[view];

  return (
    <div class="run">
      {shown && <Headline run={shown} />}
      {shown && view !== "proof" && <Controls run={shown} />}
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
        {view === "proof" && proof && (
          <Reasoning source={source} proof={proof} round={round} onChoose={(next) => (picked.value = next)} />
        )}
        {(view === "sequence" || view === "graph") && shown && (
          <div class="beside" tabIndex={0} role="group" aria-label="State">
            {shown.byHand && <Moves />}
            <StatePanel />
          </div>
        )}
      </div>
    </div>
  );
}
