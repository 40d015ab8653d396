// A model's files and the options for checking it. Saved work and share links store this shape, so a later release
// may add optional fields to it, and must change none.

import type { Options, Source } from "gimlet-wasm";
import * as v from "valibot";

export const ENGINES = ["auto", "bfs", "dfs", "astar", "bitstate", "random", "eda", "bmc", "bdd", "cegar"] as const;
export const MAX_FILES = 64;
export const MAX_MEMORY_MIB = 2000;
export const MAX_SEED = Number.MAX_SAFE_INTEGER;

export const count = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));

const fileSchema = v.object({ name: v.pipe(v.string(), v.nonEmpty()), text: v.string() });

export const projectSchema = v.object({
  /** The first is the model, and the others are for `#include`. */
  files: v.pipe(
    v.tupleWithRest([fileSchema], fileSchema),
    v.maxLength(MAX_FILES),
    v.check((files) => new Set(files.map((file) => file.name)).size === files.length),
  ),
  defines: v.string(),
  /** The properties that are switched off, so that a newly written one is checked. */
  skipped: v.array(v.string()),
  formula: v.string(),
  fair: v.boolean(),
  /** On unless it says otherwise. */
  reduce: v.optional(v.boolean()),
  engine: v.picklist(ENGINES),
  /** Whether the automatic engine goes on to an invariant after a search has succeeded. */
  certify: v.optional(v.boolean()),
  /** These two are kept under any engine, and matter to CEGAR alone. */
  firstPredicates: v.optional(v.picklist(["given", "auto"])),
  refine: v.optional(v.picklist(["none", "wp", "interpolate"])),
  /** The user's own, for a fair transition system. */
  predicates: v.optional(v.array(v.string())),
  memoryMiB: count(MAX_MEMORY_MIB),
  seed: count(MAX_SEED),
});

export type ModelFile = v.InferOutput<typeof fileSchema>;
export type Project = v.InferOutput<typeof projectSchema>;

/** A file's name decides its language. */
export const isFts = (name: string) => /\.fts$/i.test(name);

export function newProject(...files: Project["files"]): Project {
  return { files, defines: "", skipped: [], formula: "", fair: false, engine: "auto", memoryMiB: 256, seed: 0 };
}

export function sourceOf({ files, defines, formula, predicates }: Project): Source {
  return {
    main: files[0].name,
    files: Object.fromEntries(files.map((file) => [file.name, file.text])),
    defines: defines
      .split(/\s+/)
      .map((define) => define.replace(/^-D/, ""))
      .filter(Boolean),
    ltl: formula.trim() ? [formula] : [],
    predicates: predicates ?? [],
  };
}

export function optionsOf({ fair, engine, reduce, certify, firstPredicates, refine, memoryMiB, seed }: Project) {
  return {
    fair,
    engine,
    reduce: reduce === false ? "none" : "auto",
    memory: memoryMiB * 2 ** 20,
    seed,
    abstractions: true,
    ...(engine === "auto" && { certify }),
    ...(engine === "cegar" && { predicates: firstPredicates, refine }),
  } satisfies Options;
}
