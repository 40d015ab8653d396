// Colours for fair transition systems. Errors come from the kernel, so this need only find words.

import { StreamLanguage } from "@codemirror/language";

import { colours, words } from "./colours";

const KEYWORDS = words(`abstract always array assign awaits by compassionate div else enable eventually exists forall
  if in initially invariant just local macro mod modrel modvar nofairness of out predicate property system then
  transition type until value where`);
const TYPES = words("bool int nat rat real");
const ATOMS = words("false true");

const language = StreamLanguage.define<{ commentEnd?: RegExp }>({
  name: "fts",
  startState: () => ({}),
  token(stream, state) {
    state.commentEnd ??= stream.match("(*") ? /^.*?\*\)/ : stream.match("/*") ? /^.*?\*\// : undefined;
    if (state.commentEnd) {
      if (stream.match(state.commentEnd)) state.commentEnd = undefined;
      else stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/^(%|\/\/).*/)) return "comment";
    if (stream.match(/^\d+(\.\d+)?/)) return "number";
    if (stream.match(/^(\[\]|<>|\(\)|==>)/)) return "keyword";
    if (stream.match(/^\w+/)) {
      const word = stream.current().toLowerCase();
      return KEYWORDS.has(word) ? "keyword" : TYPES.has(word) ? "typeName" : ATOMS.has(word) ? "number" : null;
    }
    stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "%", block: { open: "(*", close: "*)" } } },
});

export const fts = [language, colours];
