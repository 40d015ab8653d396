// The build's renumbering of locals, on functions small enough to judge by eye. Each takes one argument.

import { expect, test } from "@playwright/test";

import * as code from "../../tools/instructions.js";
import { renumberLocals } from "../../tools/locals.js";
import { rangesOf } from "../../tools/ranges.js";
import { readsTheSame } from "../../tools/recheck.js";

const [I32, NO_RESULT] = [0x7f, 0x40];

const func = (...parts: number[][]) => ({
  name: "f",
  parameters: Buffer.of(I32),
  body: Buffer.of(1, 3, I32, ...parts.flat(), code.END),
});
const write = (local: number) => [0x41, 7, code.LOCAL_SET, local];
const read = (local: number) => [code.LOCAL_GET, local, 0x1a];
const loop = (...parts: number[][]) => [code.LOOP, NO_RESULT, ...parts.flat(), 0x41, 1, code.BR_IF, 0, code.END];
const maybe = (...parts: number[][]) => [0x41, 1, code.IF, NO_RESULT, ...parts.flat(), code.END];

/** Each may or may not use local 1 for `other` too. */
const cases: [string, boolean, (other: number) => number[][]][] = [
  ["one after the other", true, (other) => [write(1), read(1), write(other), read(other)]],
  ["one inside the other", false, (other) => [write(1), write(other), read(other), read(1)]],
  ["read again on the next lap", false, (other) => [write(1), loop(read(1), write(other), read(other))]],
  ["written anew on each lap", true, (other) => [loop(write(1), read(1), write(other), read(other))]],
  ["written on one branch only", false, (other) => [write(1), write(other), maybe(write(1)), read(1)]],
  ["on different branches", true, (other) => [write(1), maybe(write(other), read(other), [code.ELSE], read(1))]],
  ["read as zero", false, (other) => [write(other), read(other), read(1)]],
];

for (const [title, mayShare, parts] of cases) {
  test(`locals ${title} ${mayShare ? "may" : "may not"} be one`, () => {
    const old = func(...parts(2));
    const ranges = rangesOf(code.decode(old).instructions);
    expect(ranges.every(({ overlaps }) => overlaps.size === 0)).toBe(mayShare);
    expect(readsTheSame(old, func(...parts(1)))).toBe(mayShare);

    const renumbered = { ...old };
    renumberLocals([renumbered]);
    const accesses = code.decode(renumbered).instructions.filter(code.isAccess);
    expect(accesses.map(({ operands }) => operands[0])).toContain(0);
    expect(readsTheSame(old, renumbered)).toBe(true);
  });
}

test("an argument is not zero", () => {
  expect(readsTheSame(func(read(1)), func(read(2)))).toBe(true);
  expect(readsTheSame(func(read(1)), func(read(0)))).toBe(false);
});
