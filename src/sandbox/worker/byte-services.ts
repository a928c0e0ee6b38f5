import type { Plain } from "../bridge.ts";

export type Service = (a: Plain, b: Plain, c: Plain) => Plain;

function bufferOf(bytes: Plain): Buffer {
  if (!(bytes instanceof Uint8Array)) throw new TypeError("Expected bytes.");
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Most programs never need node:crypto, and it is slow to load. */
function hash(algorithm: string, options?: { outputLength: number }): import("node:crypto").Hash {
  return process.getBuiltinModule("node:crypto").createHash(algorithm, options);
}

export function randomBytes(seed: string, draw: number, outputLength: number): Uint8Array {
  if (!(outputLength <= 65536)) throw new RangeError("At most 65,536 random bytes can be drawn at once.");
  return hash("shake256", { outputLength }).update(`${seed}:${draw}`).digest();
}

export function digest(algorithm: string, bytes: Plain): Uint8Array {
  return hash(algorithm).update(bufferOf(bytes)).digest();
}

export const byteServices: ReadonlyMap<string, Service> = new Map<string, Service>([
  ["toBytes", (text, encoding) => Buffer.from(String(text), String(encoding) as BufferEncoding)],
  ["toText", (bytes, encoding) => bufferOf(bytes).toString(String(encoding) as BufferEncoding)],
  ["decoderName", (label) => new TextDecoder(String(label)).encoding],
  [
    "decode",
    (bytes, label, fatal) =>
      new TextDecoder(String(label), { fatal: fatal === true, ignoreBOM: true }).decode(bufferOf(bytes)),
  ],
]);
