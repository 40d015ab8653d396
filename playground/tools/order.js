// gzip finds a repeat only within 32 KiB, so it pays to put functions that look alike next to each other.

import { shapeOf } from "./locals.js";

const WINDOW_BYTES = 20_000;
const PHRASE_BYTES = 6;
/** A phrase that is in more functions than this is near everywhere, and says nothing of where one should go. */
const COMMON = 60;

/** @typedef {import("./sections.js").Func} Func */

/** Each next is the one with the greatest share of its phrases in the window. */
export function alikeTogether(/** @type {Func[]} */ functions) {
  /** @typedef {{ func: Func, bytes: number, phrases: Phrase[], shared: number }} Item */
  /** @typedef {{ users: Item[], inWindow: number }} Phrase */
  /** @type {Map<string, Phrase>} */
  const known = new Map();
  const left = new Set(
    functions.map((func) => {
      /** @type {Item} */
      const item = { func, bytes: func.body.length, phrases: [], shared: 0 };
      const text = shapeOf(func).toString("latin1");
      for (let at = PHRASE_BYTES; at <= text.length; at++) {
        const key = text.slice(at - PHRASE_BYTES, at);
        const phrase = known.get(key) ?? { users: [], inWindow: 0 };
        if (phrase.users.at(-1) === item) continue;
        known.set(key, phrase);
        phrase.users.push(item);
        item.phrases.push(phrase);
      }
      return item;
    }),
  );

  let windowBytes = 0;
  function slide(/** @type {Item} */ { bytes, phrases }, /** @type {1 | -1} */ by) {
    windowBytes += by * bytes;
    for (const phrase of phrases) {
      const before = phrase.inWindow;
      phrase.inWindow += by;
      if (before * phrase.inWindow > 0 || phrase.users.length > COMMON) continue;
      for (const user of phrase.users) user.shared += by;
    }
  }

  // The constant keeps a tiny function from winning by one phrase.
  const share = (/** @type {Item} */ { shared, phrases }) => shared / (phrases.length + 30);
  /** @type {Item[]} */
  const window = [];
  return functions.map(() => {
    const next = [...left].reduce((best, item) => (share(item) > share(best) ? item : best));
    left.delete(next);
    slide(next, 1);
    for (let oldest; windowBytes > WINDOW_BYTES && (oldest = window.shift());) slide(oldest, -1);
    window.push(next);
    return next.func;
  });
}
