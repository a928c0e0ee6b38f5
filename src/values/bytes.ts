import { apply, bufferOf, charCodeAt, exec, fromCharCode, min, native, typedLength } from "./intrinsics.ts";

interface Base64 {
  write(bytes: Uint8Array): string;
  read(text: string): Uint8Array;
}

const NodeBuffer = typeof Buffer === "function" && "base64Slice" in Buffer.prototype ? Buffer : undefined;

function builtIn(): Base64 | undefined {
  const write: unknown = Reflect.get(Uint8Array.prototype, "toBase64");
  const read: unknown = Reflect.get(Uint8Array, "fromBase64");
  if (typeof write !== "function" || typeof read !== "function") return undefined;
  return { write: (bytes) => apply(write, bytes, []), read: (text) => apply(read, native.Uint8Array, [text]) };
}

function throughBuffer(): Base64 | undefined {
  if (NodeBuffer === undefined) return undefined;
  return {
    write: (bytes) => NodeBuffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64"),
    // Copied, because a small Buffer is a window on a pool that holds other data.
    read: (text) => new native.Uint8Array(NodeBuffer.from(text, "base64")),
  };
}

function throughBtoa(): Base64 {
  const { atob, btoa } = globalThis;
  const chunk = 8192;
  return {
    write(bytes: Uint8Array): string {
      const length = typedLength(bytes);
      const copy = new native.Uint8Array(bytes);
      let binary = "";
      for (let start = 0; start < length; start += chunk) {
        const part = new native.Uint8Array(bufferOf(copy), start, min(length - start, chunk));
        binary += apply(fromCharCode, undefined, part);
      }
      return btoa(binary);
    },
    read(text: string): Uint8Array {
      const binary = atob(text);
      const bytes = new native.Uint8Array(binary.length);
      for (let index = 0; index < binary.length; index++) bytes[index] = charCodeAt(binary, index);
      return bytes;
    },
  };
}

const base64 = builtIn() ?? throughBuffer() ?? throughBtoa();

export const toBase64: (bytes: Uint8Array) => string = base64.write;

/** Gives bytes that fill a buffer of their own. Throws unless the text is padded base64. */
export function fromBase64(text: string): Uint8Array {
  const bytes = base64.read(text);
  const padding = text[text.length - 1] !== "=" ? 0 : text[text.length - 2] !== "=" ? 1 : 2;
  // Decoders skip what they do not know, which shows as missing bytes.
  if (typedLength(bytes) !== (text.length / 4) * 3 - padding) throw new native.Error("its bytes are not base64");
  return bytes;
}

const NOT_ASCII = /[\u0080-\uffff]+/g;

/** The size in UTF-8 of text that has no lone surrogate. */
export function utf8Length(text: string): number {
  if (NodeBuffer !== undefined) return NodeBuffer.byteLength(text);
  let length = text.length;
  NOT_ASCII.lastIndex = 0;
  for (let run = exec(NOT_ASCII, text); run !== null; run = exec(NOT_ASCII, text)) {
    for (let index = run.index; index < NOT_ASCII.lastIndex; index++) {
      const unit = charCodeAt(text, index);
      length += unit < 0x800 || (unit >= 0xd800 && unit <= 0xdfff) ? 1 : 2;
    }
  }
  return length;
}
