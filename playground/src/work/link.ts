// A share link's fragment: `v1=`, then JSON, gzipped for its size and its checksum, in URL-safe Base64.

import { fromUint8Array, toUint8Array } from "js-base64";
import * as v from "valibot";

import { count, type Project, projectSchema } from "./project";

const VERSION = 1;
const MAX_CHARACTERS = 500_000;
const MAX_UNPACKED_BYTES = 4 << 20;

const contentSchema = v.object({
  project: projectSchema,
  trail: v.optional(v.pipe(v.string(), v.transform(toUint8Array))),
  step: v.optional(count(Number.MAX_SAFE_INTEGER)),
});

export interface Shared {
  project: Project;
  /** A trail file, and the step of it to show. */
  trail?: Uint8Array;
  step?: number;
}

class TooLarge extends Error {}

export async function pack({ project, trail, step }: Shared): Promise<string> {
  const json = new Blob([JSON.stringify({ project, trail: trail && fromUint8Array(trail), step })]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const fragment = `v${VERSION}=${fromUint8Array(new Uint8Array(packed), true)}`;
  if (json.size > MAX_UNPACKED_BYTES || fragment.length > MAX_CHARACTERS) {
    throw new Error("This is too large for a link. Download the files and the trail instead.");
  }
  return fragment;
}

/** Throws an error whose message is for the user. */
export async function unpack(fragment: string): Promise<Shared> {
  const version = Number(/^v(\d+)=/.exec(fragment)?.[1]);
  if (version > VERSION) {
    throw new Error("This link needs a newer playground. Close the playground's tabs and open the link again.");
  }
  try {
    if (fragment.length > MAX_CHARACTERS) throw new TooLarge();
    const packed = new Blob([toUint8Array(fragment.replace(`v${VERSION}=`, "")).slice()]);
    const json = await readBounded(packed.stream().pipeThrough(new DecompressionStream("gzip")));
    return v.parse(contentSchema, JSON.parse(json));
  } catch (cause) {
    const problem = cause instanceof TooLarge ? "is too large to open" : "is damaged: perhaps it was cut short";
    throw new Error(`This link ${problem}. Your own work is untouched.`, { cause });
  }
}

async function readBounded(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> {
  const chunks: BlobPart[] = [];
  let size = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>) => {
    size += chunk.length;
    if (size > MAX_UNPACKED_BYTES) throw new TooLarge();
    chunks.push(chunk);
  };
  await stream.pipeTo(new WritableStream({ write }));
  return new Blob(chunks).text();
}
