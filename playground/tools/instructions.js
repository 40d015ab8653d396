// Splits a function's body into instructions, as far as it takes to follow its locals and its control flow.

import { Reader } from "./sections.js";

export const [UNREACHABLE, BLOCK, LOOP, IF, ELSE, END] = [0x00, 0x02, 0x03, 0x04, 0x05, 0x0b];
export const [BR, BR_IF, BR_TABLE, RETURN] = [0x0c, 0x0d, 0x0e, 0x0f];
export const [LOCAL_GET, LOCAL_SET, LOCAL_TEE, GLOBAL_SET] = [0x20, 0x21, 0x22, 0x24];
const [NUMERIC, SIMD] = [0xfc, 0xfd];
const [F32_CONST, F64_CONST, V128_CONST, SHUFFLE] = [0x43, 0x44, 12, 13];

/** @typedef {{ op: number, operands: number[], bytes: Buffer }} Instruction */
/** @typedef {[first: number, last: number, operands: number][]} Forms */

/**
 * How many numbers follow each code. One that is not here may have control flow of its own, and is refused.
 * @type {Forms}
 */
const PLAIN = [
  [0x00, 0x01, 0],
  [BLOCK, IF, 1],
  [ELSE, ELSE, 0],
  [END, END, 0],
  [BR, BR_IF, 1],
  [RETURN, RETURN, 0],
  [0x10, 0x10, 1], // call
  [0x11, 0x11, 2], // call_indirect
  [0x1a, 0x1b, 0], // drop, select
  [0x1c, 0x1c, 2], // select with a type
  [LOCAL_GET, 0x26, 1], // locals, globals, tables
  [0x28, 0x3e, 2], // loads, stores
  [0x3f, 0x42, 1], // the memory's size, integers
  [0x45, 0xc4, 0], // arithmetic
  [0xd0, 0xd0, 1], // ref.null
  [0xd1, 0xd1, 0], // ref.is_null
];
/** @type {Forms} */
const AFTER_NUMERIC = [
  [0, 7, 0], // conversions
  [10, 10, 2], // memory.copy
  [11, 11, 1], // memory.fill
  [15, 17, 1], // tables
];
/** @type {Forms} */
const AFTER_SIMD = [
  [0, 11, 2], // loads, stores
  [14, 20, 0],
  [21, 34, 1], // lanes
  [35, 83, 0],
  [84, 91, 3], // loads and stores of lanes
  [92, 93, 2],
  [94, 255, 0],
];

function operandsOf(/** @type {Reader} */ reader, /** @type {number} */ op) {
  if (op === BR_TABLE) return reader.numbers(reader.number() + 1);
  const code = op === NUMERIC || op === SIMD ? reader.number() : op;
  const isVector = op === SIMD && (code === V128_CONST || code === SHUFFLE);
  if (isVector || op === F32_CONST || op === F64_CONST) {
    reader.at += isVector ? 16 : op === F32_CONST ? 4 : 8;
    return [];
  }
  const forms = op === NUMERIC ? AFTER_NUMERIC : op === SIMD ? AFTER_SIMD : PLAIN;
  const form = forms.find(([first, last]) => first <= code && code <= last);
  if (!form) throw new Error(`unknown instruction ${op} ${code}`);
  return reader.numbers(form[2]);
}

/** The type of each local, parameters first, and the instructions. */
export function decode(/** @type {import("./sections.js").Func} */ { parameters, body }) {
  const reader = new Reader(body);
  const types = [...parameters];
  for (let groups = reader.number(); groups > 0; groups--) {
    const [length, type] = [reader.number(), reader.byte()];
    types.push(...Array.from({ length }, () => type));
  }
  /** @type {Instruction[]} */
  const instructions = [];
  while (reader.at < body.length) {
    const [start, op] = [reader.at, reader.byte()];
    instructions.push({ op, operands: operandsOf(reader, op), bytes: body.subarray(start, reader.at) });
  }
  return { types, instructions };
}

export const isAccess = (/** @type {Instruction} */ { op }) => LOCAL_GET <= op && op <= LOCAL_TEE;
