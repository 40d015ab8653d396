// Keeps a CodeMirror view and the workspace in step.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { computed, effect } from "@preact/signals";

import { diagnostics } from "../state/analysis";
import { currentStep, isRunFresh, moment, position } from "../state/run";
import { opening, project, revealed, setFiles, shownFile } from "../state/workspace";
import { isFts } from "../work/project";
import { fts } from "./fts";
import { lineAt, type LineMark, lineMarks, offsetOf, setLineMarks, underline } from "./marks";
import { promela } from "./promela";

const shownName = computed(() => shownFile.value.name);

function save(text: string): void {
  setFiles(project.value.files.map((file) => (file.name === shownName.value ? { ...file, text } : file)));
}

// Tab is left to move the focus, so that the keyboard is never trapped.
const extensions = [
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  indentUnit.of("    "),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  lineMarks,
  EditorView.contentAttributes.of({ "aria-label": "Model source", tabindex: "0" }),
  EditorView.updateListener.of(({ docChanged, state }) => {
    if (docChanged) save(state.doc.toString());
  }),
];

function marksOfRun(file: string): LineMark[] {
  if (!isRunFresh.value) return [];
  const { ending, processes = [], position: at } = moment.value ?? {};
  const isDeadlock = ending?.violation === "deadlock" && at === position.value;
  const blocked = isDeadlock ? processes.flatMap(({ valid_end, next }) => (valid_end ? [] : next)) : [];
  const marks = blocked.filter((it) => it.file === file).map(({ line }): LineMark => ({ line, kind: "blocked" }));
  return currentStep.value?.file === file ? [{ line: currentStep.value.line, kind: "current" }, ...marks] : marks;
}

/** Returns the function that removes it. */
export function mountEditor(parent: HTMLElement): () => void {
  const view = new EditorView({ parent });
  /** Each file keeps its undo history and its cursor while another is shown. */
  const parked = new Map<string, EditorState>();
  let shownKey = "";

  function showFile(key: string, name: string, text: string): void {
    parked.set(shownKey, view.state);
    const known = parked.get(key);
    const fresh = () => EditorState.create({ doc: text, extensions: [extensions, isFts(name) ? fts : promela] });
    const state = known?.doc.toString() === text ? known : fresh();
    if (key !== shownKey || !state.doc.eq(view.state.doc)) view.setState(state);
    if (key !== shownKey)
      view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
    shownKey = key;
  }

  function showMarks(marks: LineMark[]): void {
    const followed = view.hasFocus ? undefined : marks[0];
    const scroll = followed && EditorView.scrollIntoView(lineAt(view.state.doc, followed.line).from, { yMargin: 80 });
    view.dispatch({ effects: [setLineMarks.of(marks), ...(scroll ? [scroll] : [])] });
  }

  const disposers = [
    effect(() => {
      const { name, text } = shownFile.value;
      showFile(`${opening.value}/${name}`, name, text);
      showMarks(marksOfRun(name));
    }),
    // Not on each key press: until the next analysis, CodeMirror moves the underlines with the text.
    effect(() => {
      const name = shownName.value;
      const here = diagnostics.value.filter(({ file, line }) => file === name && line > 0);
      queueMicrotask(() => {
        const underlines = here.map((diagnostic) => underline(view.state.doc, diagnostic));
        view.dispatch(setDiagnostics(view.state, underlines));
      });
    }),
    revealed.subscribe((place) => {
      if (!place) return;
      // On a narrow screen the editor is hidden until the next frame.
      requestAnimationFrame(() => {
        const anchor = offsetOf(view.state.doc, place);
        view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
        view.focus();
      });
    }),
  ];
  return () => {
    for (const dispose of disposers) dispose();
    view.destroy();
  };
}
