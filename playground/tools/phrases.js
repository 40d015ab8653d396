// Counts the short runs of bytes in gzip's window. The fewer of a text's runs are new, the better it compresses.

const WINDOW_BYTES = 28_000;
const LENGTHS = [4, 6];
const HASH_BITS = 20;

function hash(/** @type {Buffer} */ bytes, /** @type {number} */ start, /** @type {number} */ length) {
  let hash = length;
  for (let at = start; at < start + length; at++)
    hash = Math.imul(hash ^ (hash >>> 15) ^ ((bytes[at] ?? 0) << 4), 0x9e3779b1);
  return hash >>> (32 - HASH_BITS);
}

export class Phrases {
  counts = new Int32Array(1 << HASH_BITS);
  /** @type {Buffer[]} */
  window = [];
  bytes = 0;

  /** Adds to the count of each phrase that has one of the places in it, and returns how many of those were new. */
  count(/** @type {Buffer} */ text, /** @type {number[]} */ places, /** @type {1 | -1} */ by) {
    let fresh = 0;
    for (const length of LENGTHS) {
      let start = 0;
      for (const place of places) {
        for (start = Math.max(start, place - length + 1); start <= Math.min(place, text.length - length); start++) {
          const slot = hash(text, start, length);
          const before = this.counts[slot] ?? 0;
          this.counts[slot] = before + by;
          if (before === 0) fresh++;
        }
      }
    }
    return fresh;
  }

  /** Slides the window on, to end with this text. */
  open(/** @type {Buffer} */ text) {
    for (let oldest; this.bytes > WINDOW_BYTES && (oldest = this.window.shift()); this.bytes -= oldest.length) {
      this.count(oldest, [...oldest.keys()], -1);
    }
    this.count(text, [...text.keys()], 1);
    this.window.push(text);
    this.bytes += text.length;
  }

  /** Writes at these ascending places of the last text the byte that makes the fewest new phrases, with its penalty. */
  choose(
    /** @type {number[]} */ places,
    /** @type {number[]} */ bytes,
    /** @type {(byte: number) => number} */ penalty,
  ) {
    const text = this.window.at(-1) ?? Buffer.of();
    const write = (/** @type {number} */ byte) => {
      for (const place of places) text[place] = byte;
      return this.count(text, places, 1);
    };
    let [best, least] = [bytes[0], Infinity];
    for (const byte of bytes) {
      this.count(text, places, -1);
      const cost = write(byte) + penalty(byte);
      if (cost < least) [best, least] = [byte, cost];
    }
    this.count(text, places, -1);
    write(best ?? 0);
    return best;
  }
}
