// As much of WebAssembly's binary format as it takes to replace functions' bodies and names.

const CUSTOM = 0;
const TYPE = 1;
const IMPORT = 2;
const FUNCTION = 3;
const CODE = 10;
const FUNCTION_NAMES = 1;
const HEADER_BYTES = 8;

/** @typedef {{ id: number, content: Buffer }} Section */
/** @typedef {{ name: string, parameters: Buffer, body: Buffer }} Func */

export class Reader {
  at = 0;
  constructor(/** @type {Buffer} */ bytes) {
    this.bytes = bytes;
  }

  byte() {
    return this.bytes.readUInt8(this.at++);
  }

  /** Right for an unsigned one of 31 bits; any other is at least passed over. */
  number() {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.byte();
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  numbers(/** @type {number} */ length) {
    return Array.from({ length }, () => this.number());
  }

  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }

  sections() {
    const sections = [];
    while (this.at < this.bytes.length) sections.push({ id: this.number(), content: this.sized() });
    return sections;
  }
}

/** @returns {Buffer} */
export function number(/** @type {number} */ value) {
  return value < 128 ? Buffer.of(value) : Buffer.of((value & 127) | 128, ...number(value >> 7));
}

const sized = (/** @type {Buffer} */ bytes) => Buffer.concat([number(bytes.length), bytes]);
export const vector = (/** @type {Buffer[]} */ items) => Buffer.concat([number(items.length), ...items]);
const section = (/** @type {Section} */ { id, content }) => Buffer.concat([number(id), sized(content)]);

const NAME = sized(Buffer.from("name"));

/** The types of each function's parameters, which take a byte each. */
function parametersOf(/** @type {Buffer} */ types, /** @type {Buffer} */ typing) {
  const [typeReader, indexReader] = [new Reader(types), new Reader(typing)];
  const lists = Array.from({ length: typeReader.number() }, () => {
    typeReader.byte();
    const [parameters] = [typeReader.sized(), typeReader.sized()];
    return parameters;
  });
  return indexReader.numbers(indexReader.number()).map((index) => lists[index]);
}

/** For a module that imports only functions. They come before its own, and have no body. */
export function parse(/** @type {Buffer} */ bytes) {
  const sections = new Reader(bytes.subarray(HEADER_BYTES)).sections();
  const [types, imported, typing, code] = [TYPE, IMPORT, FUNCTION, CODE].map((id) =>
    sections.find((it) => it.id === id),
  );
  const naming = sections.find(({ id, content }) => id === CUSTOM && content.indexOf(NAME) === 0);
  const parts = naming ? new Reader(naming.content.subarray(NAME.length)).sections() : [];
  const named = parts.find(({ id }) => id === FUNCTION_NAMES);
  if (!types || !imported || !typing || !code || !named) throw new Error("the module lacks imports, code or names");

  const [bodyReader, nameReader] = [new Reader(code.content), new Reader(named.content)];
  const bodies = Array.from({ length: bodyReader.number() }, () => bodyReader.sized());
  const imports = new Reader(imported.content).number();
  const names = Array.from({ length: imports + bodies.length }, (_, index) => `unnamed${index}`);
  for (let left = nameReader.number(); left > 0; left--) names[nameReader.number()] = nameReader.sized().toString();
  const parameters = parametersOf(types.content, typing.content);
  /** @type {Func[]} */
  const functions = bodies.map((body, index) => ({
    name: names[imports + index] ?? "",
    parameters: parameters[index] ?? Buffer.of(),
    body,
  }));

  /** The module, with whatever has been changed in `functions`. */
  function write(/** @type {boolean} */ withNames) {
    const all = [...names.slice(0, imports), ...functions.map(({ name }) => name)];
    const entries = all.map((name, index) => Buffer.concat([number(index), sized(Buffer.from(name))]));
    const contents = new Map([
      [code, vector(functions.map(({ body }) => sized(body)))],
      [naming, Buffer.concat([NAME, section({ id: FUNCTION_NAMES, content: vector(entries) })])],
    ]);
    const kept = sections.filter((it) => withNames || it !== naming);
    const written = kept.map((it) => section({ id: it.id, content: contents.get(it) ?? it.content }));
    return Buffer.concat([bytes.subarray(0, HEADER_BYTES), ...written]);
  }
  return { functions, write };
}
