import { compile, type Diagnostic, type GimletError, type Source } from "gimlet-wasm";

export interface Analysis {
  diagnostics: Diagnostic[];
  /** Absent if the model has errors. */
  properties?: string[];
}

const isRefusal = (error: unknown): error is GimletError => error instanceof Error && error.name === "GimletError";

export function analyse(source: Source): Analysis {
  try {
    const model = compile(source);
    const analysis = { diagnostics: model.warnings(), properties: model.properties() };
    model.free();
    return analysis;
  } catch (error) {
    if (isRefusal(error)) return { diagnostics: error.diagnostics };
    throw error;
  }
}
