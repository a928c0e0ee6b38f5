import { randomUUID } from "node:crypto";
import { define } from "../../values/intrinsics.ts";

/** Past this length, making a BigInt takes time that grows faster than the text. */
const MAX_DIGITS = 4000;

/** The end of the string that opens at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let slashes = 0;
    while (text[end - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return end + 1;
  }
  return text.length;
}

function revive(value: unknown, mark: string): unknown {
  if (typeof value === "string") return value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
  if (typeof value !== "object" || value === null) return value;
  for (const [key, item] of Object.entries(value)) {
    const revived = revive(item, mark);
    if (revived !== item) define(value, key, revived);
  }
  return value;
}

/** As `JSON.parse`, but an integer that a number cannot hold becomes a BigInt. */
export function parseExact(text: string): unknown {
  const plain: unknown = JSON.parse(text);
  if (!/(?:^|[\s,:[])-?\d{16}/.test(text)) return plain;
  const mark = randomUUID();
  const pieces: string[] = [];
  const tokens = /"|-?\d[\d.eE+-]*/g;
  let copied = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') tokens.lastIndex = endOfString(text, match.index);
    else if (/^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))) {
      if (token.length > MAX_DIGITS) throw new Error(`it holds an integer of more than ${MAX_DIGITS} digits`);
      pieces.push(text.slice(copied, match.index), `"${mark}${token}"`);
      copied = tokens.lastIndex;
    }
  }
  return copied === 0 ? plain : revive(JSON.parse(pieces.join("") + text.slice(copied)), mark);
}

/** As `JSON.stringify`, but a BigInt is written as the integer that it is. Throws for bytes. */
export function stringifyExact(value: unknown): string {
  let mark: string | undefined;
  const text = JSON.stringify(value, (_, item: unknown) => {
    if (item instanceof Uint8Array) throw new Error("holds binary data where JSON is sent; pass base64 text");
    if (typeof item !== "bigint") return item;
    mark ??= randomUUID();
    return mark + item;
  });
  return mark === undefined ? text : text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
