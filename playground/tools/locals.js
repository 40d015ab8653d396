// A third of the instructions name a local, and a compiler numbers those with no thought of gzip. This gives each live
// range the number with which the bytes around it most often repeat what came shortly before.

import { decode, GLOBAL_SET, isAccess, LOCAL_TEE } from "./instructions.js";
import { Phrases } from "./phrases.js";
import { rangesOf } from "./ranges.js";
import { readsTheSame } from "./recheck.js";
import { number, vector } from "./sections.js";

/** @typedef {import("./instructions.js").Instruction} Instruction */
/** @typedef {import("./sections.js").Func} Func */
/** @typedef {import("./ranges.js").Range} Range */

const I32 = 0x7f;
/** The stack frame's address is in the same local everywhere. Its number is `local.get`'s code, the commonest byte. */
const FRAME = 0x20;
/** A number takes one byte up to here. */
const LAST = 0x7f;
const UNNUMBERED = 0xff;
/** How many free numbers are tried for a range. */
const TRIED = 10;
const ROUNDS = 2;
/** Low numbers are commoner bytes, and so cheaper where nothing repeats. This weighs that against new phrases. */
const rarity = (/** @type {number} */ local) => Math.log2(1 + (local % FRAME)) / 5;

/** The instructions with no local numbered, and where in those bytes each access has its number. */
function unnumbered(/** @type {Instruction[]} */ instructions) {
  /** @type {number[]} */
  const bytes = [];
  /** @type {Map<Instruction, number>} */
  const places = new Map();
  for (const instruction of instructions) {
    if (isAccess(instruction)) places.set(instruction, bytes.push(instruction.op, UNNUMBERED) - 1);
    else bytes.push(...instruction.bytes);
  }
  return { bytes: Buffer.from(bytes), places };
}

/** Locals that nothing uses take the type of the one before, which makes the fewest groups. */
function declarations(/** @type {(number | undefined)[]} */ types) {
  /** @type {{ type: number, count: number }[]} */
  const groups = [];
  for (const type of types) {
    const last = groups.at(-1);
    if (last && last.type === (type ?? last.type)) last.count++;
    else groups.push({ type: type ?? I32, count: 1 });
  }
  return vector(groups.map(({ type, count }) => Buffer.of(...number(count), type)));
}

/** What a function looks like, however its locals are numbered. */
export const shapeOf = (/** @type {Func} */ func) => unnumbered(decode(func).instructions).bytes;

function renumbered(/** @type {Func} */ func, /** @type {Phrases} */ phrases) {
  const { parameters } = func;
  const { types, instructions } = decode(func);
  const ranges = rangesOf(instructions);
  const { bytes, places } = unnumbered(instructions);
  const placesOf = (/** @type {Range} */ { accesses }) => accesses.map((access) => places.get(access) ?? 0);
  /** @type {Map<Range, number>} */
  const numbers = new Map();
  /** @type {(number | undefined)[]} */
  let held = [...parameters];

  function freeFor(/** @type {Range} */ range) {
    const [type, taken] = [types[range.local], new Set([...range.overlaps].map((other) => numbers.get(other)))];
    const free = [];
    for (let local = range.isInitial ? parameters.length : 0; local <= LAST && free.length < TRIED; local++) {
      // Other types come after the frame, so that the declarations are few.
      const fits = held[local] === undefined ? local > FRAME || (type === I32 && local < FRAME) : held[local] === type;
      if (fits && !taken.has(local)) free.push(local);
    }
    return free;
  }

  const prologue = instructions.find(({ op }, at) => op === LOCAL_TEE && instructions[at + 1]?.op === GLOBAL_SET);
  const isArgument = (/** @type {Range} */ range) => range.isInitial && range.local < parameters.length;
  const frame = ranges.find(
    (range) => range.accesses[0] === prologue && !range.isInitial && types[range.local] === I32,
  );
  const fixed = [...ranges.filter(isArgument), ...(frame && parameters.length <= FRAME ? [frame] : [])];
  for (const range of fixed) {
    const local = range === frame ? FRAME : range.local;
    numbers.set(range, local);
    held[local] = types[range.local];
    for (const place of placesOf(range)) bytes[place] = local;
  }

  // Those that are used most and hinder least choose first.
  const hindrance = (/** @type {Range} */ { overlaps, accesses }) => overlaps.size / accesses.length;
  const open = ranges.filter((range) => !numbers.has(range)).sort((a, b) => hindrance(a) - hindrance(b));
  phrases.open(bytes);
  for (let round = 0; round < ROUNDS; round++) {
    for (const range of open) {
      const local = phrases.choose(placesOf(range), freeFor(range), (local) => rarity(local) * range.accesses.length);
      if (local === undefined) return func.body;
      numbers.set(range, local);
      held[local] = types[range.local];
    }
  }
  held = [];
  for (const [range, local] of numbers) held[local] = types[range.local];
  return Buffer.concat([declarations(held.slice(parameters.length)), bytes]);
}

/** The functions must be in their final order. */
export function renumberLocals(/** @type {Func[]} */ functions) {
  const phrases = new Phrases();
  for (const func of functions) {
    const body = renumbered(func, phrases);
    if (!readsTheSame(func, { ...func, body })) throw new Error(`the locals of ${func.name} were renumbered wrongly`);
    func.body = body;
  }
}
