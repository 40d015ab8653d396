// The live ranges of a function's locals. A range is some writes and every read that can see one of them, so each may
// have a local of its own, or share one with any that it does not overlap.

import * as code from "./instructions.js";

/** @typedef {import("./instructions.js").Instruction} Instruction */
/**
 * `isInitial` says that it may read what the local holds on entry: an argument, or zero.
 * @typedef {{ local: number, accesses: Instruction[], overlaps: Set<Range>, isInitial: boolean }} Range
 */
/** @typedef {Map<number, Instruction>} Live For each local that may yet be read, one such read. */

/** Union-find, over the accesses. */
class Groups {
  /** @type {Map<Instruction, Instruction>} */
  parents = new Map();

  find(/** @type {Instruction} */ access) {
    let root = access;
    for (let parent; (parent = this.parents.get(root));) root = parent;
    if (root !== access) this.parents.set(access, root);
    return root;
  }

  unite(/** @type {Instruction} */ access, /** @type {Instruction | undefined} */ other) {
    const [root, theirs] = [this.find(access), this.find(other ?? access)];
    if (root !== theirs) this.parents.set(root, theirs);
  }
}

/** The instruction that opens what each `end` closes. The last has none. */
function openersOf(/** @type {Instruction[]} */ instructions) {
  /** @type {Instruction[]} */
  const open = [];
  return instructions.map((instruction) => {
    if (code.BLOCK <= instruction.op && instruction.op <= code.IF) open.push(instruction);
    return instruction.op === code.END ? open.pop() : undefined;
  });
}

/** Goes backwards through the function until nothing more becomes live at the head of a loop. */
function liveness(/** @type {Instruction[]} */ instructions) {
  const [groups, openers] = [new Groups(), openersOf(instructions)];
  /** @type {Map<Instruction | undefined, Live>} What is live where a branch to each block, loop or `if` lands. */
  const targets = new Map();
  /** @type {Map<Instruction, Instruction[]>} */
  const afterWrites = new Map();
  /** @type {Live} */
  let live = new Map();

  function merge(/** @type {Live} */ into, /** @type {Live | undefined} */ from) {
    if (!from) throw new Error("the blocks of a function do not nest");
    for (const [local, read] of from) {
      groups.unite(read, into.get(local));
      into.set(local, read);
    }
  }

  for (let hasGrown = true; hasGrown;) {
    /** @type {{ target: Live, otherwise: Live }[]} */
    const labels = [];
    hasGrown = false;
    live = new Map();
    for (const [place, instruction] of [...instructions.entries()].reverse()) {
      const { op, operands } = instruction;
      const [local = 0] = operands;
      if (op === code.LOCAL_GET) {
        groups.unite(instruction, live.get(local));
        live.set(local, instruction);
      } else if (code.isAccess(instruction)) {
        groups.unite(instruction, live.get(local));
        live.delete(local);
        afterWrites.set(instruction, [...live.values()]);
      } else if (op === code.END) {
        const opener = openers[place];
        const target = new Map(opener?.op === code.LOOP ? targets.get(opener) : live);
        targets.set(opener, target);
        labels.push({ target, otherwise: target });
      } else if (op === code.ELSE) {
        const target = labels.pop()?.target ?? live;
        labels.push({ target, otherwise: live });
        live = new Map(target);
      } else if (op === code.BLOCK || op === code.IF) {
        const otherwise = labels.pop()?.otherwise;
        if (op === code.IF) merge(live, otherwise);
      } else if (op === code.LOOP) {
        const head = labels.pop()?.target ?? live;
        const before = head.size;
        merge(head, live);
        hasGrown ||= head.size > before;
      } else if (op === code.UNREACHABLE || (code.BR <= op && op <= code.RETURN)) {
        if (op !== code.BR_IF) live.clear();
        for (const depth of new Set(operands)) merge(live, labels.at(-1 - depth)?.target);
      }
    }
  }
  return { groups, afterWrites, onEntry: [...live.values()] };
}

/** In the order of their first accesses. */
export function rangesOf(/** @type {Instruction[]} */ instructions) {
  const { groups, afterWrites, onEntry } = liveness(instructions);
  /** @type {Map<Instruction, Range>} */
  const ranges = new Map();
  function rangeOf(/** @type {Instruction} */ access) {
    const [root, [local = 0]] = [groups.find(access), access.operands];
    const range = ranges.get(root) ?? { local, accesses: [], overlaps: new Set(), isInitial: false };
    ranges.set(root, range);
    return range;
  }
  for (const access of instructions.filter(code.isAccess)) rangeOf(access).accesses.push(access);
  for (const read of onEntry) rangeOf(read).isInitial = true;
  for (const [write, reads] of [...afterWrites, ...onEntry.map((read) => /** @type {const} */ ([read, onEntry]))]) {
    const range = rangeOf(write);
    for (const other of reads.map(rangeOf).filter((other) => other !== range)) {
      range.overlaps.add(other);
      other.overlaps.add(range);
    }
  }
  return [...ranges.values()];
}
