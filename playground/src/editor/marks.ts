// Puts the kernel's positions on the editor's text.

import type { Diagnostic as Underline } from "@codemirror/lint";
import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Diagnostic, Position } from "gimlet-wasm";

export interface LineMark {
  line: number;
  kind: "current" | "blocked";
}

export const setLineMarks = StateEffect.define<LineMark[]>();

export const lineAt = (text: Text, line: number) => text.line(Math.max(1, Math.min(line, text.lines)));

export const lineMarks = StateField.define({
  create: () => Decoration.none,
  update(decorations, { effects, changes, newDoc }) {
    const marks = effects.findLast((effect) => effect.is(setLineMarks))?.value;
    const decorate = ({ line, kind }: LineMark) =>
      Decoration.line({ class: `line-${kind}` }).range(lineAt(newDoc, line).from);
    return marks ? Decoration.set(marks.map(decorate), true) : decorations.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The kernel counts columns in code points, and the editor in UTF-16. */
export function offsetOf(text: Text, { line, column }: Position): number {
  const { from, text: content } = lineAt(text, line);
  const before = Array.from(content).slice(0, Math.max(0, column - 1));
  return from + before.join("").length;
}

export function underline(text: Text, diagnostic: Diagnostic): Underline {
  const { severity, message, help } = diagnostic;
  const from = offsetOf(text, diagnostic);
  const token = /^(\w+|[^\w\s])/u.exec(text.sliceString(from, from + 100))?.[0] ?? "";
  return { from, to: from + token.length, severity, message: help ? `${message}\n${help}` : message };
}
