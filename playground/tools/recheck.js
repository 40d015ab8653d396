// Checks a renumbering of locals by a second route, as a slip in it could change a verdict. It goes forwards through
// both bodies, and follows which new local surely holds the value of which old one.

import * as code from "./instructions.js";

/** @typedef {import("./sections.js").Func} Func */
/** @typedef {{ before: number, after: number }} Pair An old local and a new one. */
/** @typedef {Pair[] | undefined} Known The pairs that hold the same value, or `undefined` where no run comes. */

const meet = (/** @type {Known} */ a, /** @type {Known} */ b) => (a && b ? a.filter((it) => b.includes(it)) : (a ?? b));

/** The old instructions, each access with its pair; `undefined` if the bodies differ in anything else. */
function paired(/** @type {Func} */ old, /** @type {Func} */ renumbered) {
  const [ours, theirs] = [code.decode(old), code.decode(renumbered)];
  /** @type {Map<string, Pair>} */
  const pairs = new Map();
  let isAlike = ours.instructions.length === theirs.instructions.length;
  const steps = ours.instructions.map((instruction, place) => {
    const other = theirs.instructions[place] ?? instruction;
    const [[before = 0], [after = 0]] = [instruction.operands, other.operands];
    if (!code.isAccess(instruction)) {
      isAlike &&= instruction.bytes.equals(other.bytes);
      return { ...instruction, pair: undefined };
    }
    isAlike &&= instruction.op === other.op && ours.types[before] === theirs.types[after];
    const pair = pairs.get(`${before} ${after}`) ?? { before, after };
    pairs.set(`${before} ${after}`, pair);
    return { ...instruction, pair };
  });
  return isAlike ? { steps, pairs: [...pairs.values()] } : undefined;
}

/** Whether every read of the renumbered function gives what it gave before. */
export function readsTheSame(/** @type {Func} */ old, /** @type {Func} */ renumbered) {
  const both = paired(old, renumbered);
  if (!both) return false;
  /** @type {Map<number, Known>} What holds at the head of the loop that starts at each place. */
  const heads = new Map();
  const areZero = (/** @type {Pair} */ { before, after }) => Math.min(before, after) >= old.parameters.length;
  for (let hasShrunk = true; hasShrunk;) {
    /** @type {{ op: number, place: number, branches: Known, otherwise?: Known }[]} */
    const labels = [{ op: code.BLOCK, place: -1, branches: undefined }];
    /** @type {Known} */
    let known = both.pairs.filter((pair) => pair.before === pair.after || areZero(pair));
    hasShrunk = false;
    for (const [place, { op, operands, pair }] of both.steps.entries()) {
      const label = labels.at(-1);
      if (!label) return false;
      if (pair && op === code.LOCAL_GET) {
        if (known && !known.includes(pair)) return false;
      } else if (pair) {
        known &&= [pair, ...known.filter(({ before, after }) => before !== pair.before && after !== pair.after)];
      } else if (op === code.LOOP) {
        known = meet(known, heads.get(place));
        heads.set(place, known);
        labels.push({ op, place, branches: known });
      } else if (op === code.BLOCK || op === code.IF) {
        labels.push({ op, place, branches: undefined, otherwise: op === code.IF ? known : undefined });
      } else if (op === code.ELSE) {
        [label.branches, known, label.otherwise] = [meet(label.branches, known), label.otherwise, undefined];
      } else if (op === code.END && labels.pop()?.op === code.LOOP) {
        hasShrunk ||= label.branches?.length !== heads.get(label.place)?.length;
        heads.set(label.place, label.branches);
      } else if (op === code.END) {
        known = meet(meet(known, label.branches), label.otherwise);
      } else if (op === code.UNREACHABLE || (code.BR <= op && op <= code.RETURN)) {
        for (const depth of new Set(operands)) {
          const target = labels.at(-1 - depth) ?? label;
          target.branches = meet(target.branches, known);
        }
        if (op !== code.BR_IF) known = undefined;
      }
    }
  }
  return true;
}
