import type { Json } from "../values/encoded.ts";
import type { MediaBlock } from "./contract.ts";
import { partsOf, pointerTo, readCall, type Source } from "./fit.ts";

const MAX_BLOCKS = 8;
/** In characters of base64. Model APIs refuse a whole request that holds a larger image. */
const MAX_BLOCK_LENGTH = 5_000_000;
const MAX_TOTAL_LENGTH = 15_000_000;

/** Each is matched against the first bytes, in hex. */
const SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
  ["audio/wav", /^52494646.{8}57415645/],
  ["audio/mpeg", /^4944330[2-4]00/],
  ["audio/ogg", /^4f67675300/],
  ["audio/flac", /^664c6143/],
];
const SHOWABLE = /^(image\/(png|jpeg|gif|webp)|audio\/[\w.+-]{1,40})$/;
const BYTES = /^(Uint8Array|Uint8ClampedArray|ArrayBuffer|DataView)$/;

function sniff(base64: string): string | undefined {
  const start = Buffer.from(base64.slice(0, 16), "base64").toString("hex");
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

function blockOf(data: Json | undefined, claimed: Json | undefined): MediaBlock | undefined {
  if (typeof data !== "string" || data === "") return undefined;
  const mimeType = sniff(data) ?? claimed;
  if (typeof mimeType !== "string" || !SHOWABLE.test(mimeType)) return undefined;
  const isBase64 = data.length % 4 === 0 && !/[^A-Za-z0-9+/=]|=[^=]|===/.test(data);
  return isBase64 ? { type: mimeType.startsWith("image/") ? "image" : "audio", data, mimeType } : undefined;
}

/** The medium that an object holds, and the property that holds it. */
function mediumIn(value: { [key: string]: Json }): [MediaBlock | undefined, string] {
  if (value.type === "image" || value.type === "audio") return [blockOf(value.data, value.mimeType), "data"];
  if (typeof value.type === "string" && BYTES.test(value.type)) return [blockOf(value.base64, undefined), "base64"];
  return [typeof value.uri === "string" ? blockOf(value.blob, value.mimeType) : undefined, "blob"];
}

/** Takes the images and audio out of a value, which it changes: a note is left in the place of their base64. */
export function takeMedia(root: Json, source: Source): MediaBlock[] {
  const blocks: MediaBlock[] = [];
  const path: (string | number)[] = [];
  let total = 0;

  function noteFor(block: MediaBlock): string {
    const what = `${block.mimeType}, ${Buffer.byteLength(block.data, "base64")} bytes`;
    if (block.data.length > MAX_BLOCK_LENGTH) return `[${what}: too large to attach]`;
    if (blocks.length === MAX_BLOCKS || total + block.data.length > MAX_TOTAL_LENGTH) {
      const pointer = path.reduce<string>(pointerTo, source.pointer ?? "");
      return `[${what}, not attached: ${readCall({ ...source, pointer, start: 0 })}]`;
    }
    total += block.data.length;
    return `[${what}: attachment ${blocks.push(block)}]`;
  }

  function visit(value: Json): void {
    if (typeof value !== "object" || value === null) return;
    if (!Array.isArray(value)) {
      const [block, key] = mediumIn(value);
      if (block) value[key] = noteFor(block);
    }
    for (const [key, item] of partsOf(value)) {
      path.push(typeof key === "number" && path.length === 0 ? key + (source.start ?? 0) : key);
      visit(item);
      path.pop();
    }
  }

  visit(root);
  return blocks;
}
