// How the prover came to its answer: the invariant, and the rounds of abstraction that led to it.

import { useSignal } from "@preact/signals";
import type { Round, Source } from "gimlet-wasm";

import { AbstractionChart } from "../charts/AbstractionChart";
import { check } from "../state/checking";
import type { Proof } from "../state/proof";
import { download, stem } from "../work/files";
import { isFts } from "../work/project";
import { METHODS } from "./format";
import { Formulas, Save } from "./parts";
import { Predicates } from "./Predicates";
import { RoundDetails, Rounds } from "./Rounds";

/** The round to show first: the last whose spurious path can be seen, or else the last of all. */
export function tellingRound({ reasoning }: Proof): Round | undefined {
  return reasoning?.rounds.findLast(({ spurious, graph }) => spurious && graph) ?? reasoning?.rounds.at(-1);
}

interface Props {
  source: Source;
  proof: Proof;
  round?: Round;
  onChoose: (round: Round) => void;
}

export function Reasoning({ source, proof, round, onChoose }: Props) {
  const { rounds = [], inferred = [] } = proof.reasoning ?? {};
  const visit = useSignal<{ round?: Round; step: number }>();
  const step = visit.value?.round === round ? visit.value?.step : undefined;
  const onVisit = (step: number) => (visit.value = { round, step });
  return (
    <>
      {round && rounds.some(({ graph }) => graph) && <AbstractionChart round={round} step={step} onVisit={onVisit} />}
      <div class="beside reasoning" tabIndex={0} role="group" aria-label="Reasoning">
        <Invariant source={source} proof={proof} />
        {round && (
          <section aria-label="Rounds">
            <h3>
              Rounds for <code>{proof.property}</code>
            </h3>
            <Rounds rounds={rounds} chosen={round} onChoose={onChoose} />
          </section>
        )}
        {round && <RoundDetails round={round} step={step} onVisit={onVisit} />}
        {inferred.length > 0 && (
          <section aria-label="Inferred invariants">
            <h3>Inferred invariants</h3>
            <Formulas texts={inferred} />
          </section>
        )}
        {round && isFts(source.main) && (
          <section>
            <Predicates label="Try a predicate of your own" action="Add and check" onAdded={check} />
          </section>
        )}
        {!round && proof.engine === "cegar" && (
          <section>
            <p class="muted">
              No abstraction was needed. To watch the loop anyway, choose the CEGAR engine and a refinement.
            </p>
          </section>
        )}
      </div>
    </>
  );
}

function Invariant({ source, proof }: { source: Source; proof: Proof }) {
  const { property, invariant, reasoning, exports } = proof;
  const { fts, smtlib } = exports;
  const save = (extension: string, text: string) =>
    download(`${stem(source.main)}.${property.replace(/\W/g, "-")}.${extension}`, text, "text/plain");
  if (!invariant) return null;
  return (
    <section aria-label="Invariant">
      <div class="titled">
        <h3>
          Invariant for <code>{property}</code>
        </h3>
        {fts && <Save text="FTS" label="Download the certificate as FTS" onClick={() => save("invariant", fts)} />}
        {smtlib && (
          <Save text="SMT-LIB" label="Download the certificate as SMT-LIB" onClick={() => save("smt2", smtlib)} />
        )}
      </div>
      <Formulas texts={invariant.length > 0 ? invariant : ["true"]} />
      <p class="muted">
        It holds at the start, every step keeps it, and it implies the property.{" "}
        {reasoning?.method && `Found by ${METHODS[reasoning.method]}, and checked again.`}
      </p>
    </section>
  );
}
