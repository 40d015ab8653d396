// The prover's reasoning on show, and the user's own predicates.

import { batch, computed, signal } from "@preact/signals";
import type { Diagnostic, Outcome } from "gimlet-wasm";

import type { Exports } from "../worker/checker";
import { analyseApart } from "./analysis";
import { checked } from "./checking";
import { closeRun, run } from "./run";
import { chart } from "./view";
import { change, project, source } from "./workspace";

export interface Proof extends Outcome {
  exports: Exports;
}

/** The file that the kernel names for a mistake in an added predicate. */
const PREDICATE = "<predicate>";

export const hasProof = ({ invariant, reasoning }: Outcome) =>
  !!invariant || !!reasoning?.rounds.length || !!reasoning?.inferred.length;

/** By name, so that it is still on show after a predicate is added. */
const wanted = signal<string>();

const proofs = computed(() => {
  const { report, exports = [] } = checked.value ?? {};
  return (report?.results ?? []).map((it, index): Proof => ({ ...it, exports: exports[index] ?? {} })).filter(hasProof);
});

/** For the property whose run is shown, or else the one that the user chose, or else the one with most rounds. */
export const proofOnShow = computed(() => {
  const named = (name?: string) => proofs.value.find(({ property }) => property === name);
  const rounds = ({ reasoning }: Proof) => reasoning?.rounds.length ?? 0;
  const clauses = ({ invariant }: Proof) => invariant?.length ?? 0;
  if (run.value) return named(run.value.counterexample?.summary.property);
  return named(wanted.value) ?? proofs.value.toSorted((a, b) => rounds(b) - rounds(a) || clauses(b) - clauses(a))[0];
});

export function showProof(property: string): void {
  batch(() => {
    if (run.value?.counterexample?.summary.property !== property) closeRun();
    wanted.value = property;
    chart.value = "proof";
  });
}

/** Returns what is wrong with it, if it was not added. */
export async function addPredicate(text: string): Promise<Pick<Diagnostic, "message" | "help"> | undefined> {
  const { diagnostics } = await analyseApart({ ...source.value, predicates: [text] });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.some(({ file }) => file !== PREDICATE)) return { message: "mend the model's errors first" };
  if (errors[0]) return errors[0];
  change({ predicates: [...new Set(project.value.predicates).add(text)] });
}

export function removePredicate(text: string): void {
  change({ predicates: project.value.predicates?.filter((each) => each !== text) });
}
