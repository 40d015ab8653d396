// Files from and to the user's disk.

const MAX_BYTES = 16 << 20;

export async function readBytes(file: File): Promise<Uint8Array> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than the limit of 16 MiB.`);
  return new Uint8Array(await file.arrayBuffer());
}

/** UTF-8, UTF-16 with a byte-order mark, or else the commonest legacy encoding. */
export function decode(bytes: Uint8Array): string {
  const marked = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(marked, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export function download(name: string, content: BlobPart, type = "application/octet-stream"): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stem = (name: string) => name.replace(/.*\//, "").replace(/\.[^.]*$/, "");
