// Colours for Promela. Errors come from the kernel, so this need only find words.

import { StreamLanguage } from "@codemirror/language";

import { colours, words } from "./colours";

const KEYWORDS = words(`active assert atomic break D_proctype d_step do else empty enabled eval fi for full get_priority
  goto hidden if in init inline len local ltl nempty never nfull notrace od of pc_value printf printm priority proctype
  provided return run select set_priority show skip trace typedef unless xr xs`);
const TYPES = words("bit bool byte chan int mtype pid short unsigned");
const ATOMS = words("_ _last _nr_pr _pid _priority false np_ timeout true");

const language = StreamLanguage.define({
  name: "promela",
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^#\s*\w+/)) return "meta";
    if (stream.match(/^"(\\.|[^"\\])*"?|^'(\\.|[^'\\])'/)) return "string";
    if (stream.match(/^\d\w*/)) return "number";
    if (stream.match(/^(::|->)/)) return "keyword";
    if (stream.match(/^\w+/)) {
      const word = stream.current();
      return KEYWORDS.has(word) ? "keyword" : TYPES.has(word) ? "typeName" : ATOMS.has(word) ? "number" : null;
    }
    stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
});

export const promela = [language, colours];
