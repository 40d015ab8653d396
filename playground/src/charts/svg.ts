// Saves a chart as a file that needs no style sheet, in the light colours that suit a document.

import { type ComponentChild, render } from "preact";

import { download } from "../work/files";

const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity", "paint-order"];
const FONT = ["font-family", "font-size", "font-weight", "font-style"];

export function downloadSvg(name: string, chart: ComponentChild): void {
  const host = Object.assign(document.createElement("div"), { hidden: true, className: "on-paper" });
  document.body.append(host);
  render(chart, host);
  const svg = host.querySelector("svg");
  if (svg) {
    inlineStyles(svg, "", new Map());
    download(name, new XMLSerializer().serializeToString(svg).replace(NOT_XML, "\ufffd"), "image/svg+xml");
  }
  render(null, host);
  host.remove();
}

/** A model may print control characters, which no XML file may hold. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Elements with the same classes all the way up look the same, so each such path is asked for once. */
function inlineStyles(element: Element, parentPath: string, known: Map<string, [string, string][]>): void {
  const path = `${parentPath}/${element.tagName}.${element.classList.value}`;
  let styles = known.get(path);
  if (!styles) {
    const computed = getComputedStyle(element);
    const names = { text: [...PAINT, ...FONT], title: [], g: ["opacity"] }[element.tagName] ?? PAINT;
    styles = names.map((name) => [name, computed.getPropertyValue(name)]);
    known.set(path, styles);
  }
  for (const [name, value] of styles) element.setAttribute(name, value);
  for (const child of element.children) inlineStyles(child, path, known);
}
