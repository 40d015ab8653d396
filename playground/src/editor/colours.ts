// What the languages' highlighters share.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

export const words = (list: string) => new Set(list.split(/\s+/));

const style = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.keyword, class: "token-keyword" },
  { tag: tags.typeName, class: "token-type" },
  { tag: tags.meta, class: "token-directive" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.number, class: "token-number" },
]);

export const colours = syntaxHighlighting(style);
