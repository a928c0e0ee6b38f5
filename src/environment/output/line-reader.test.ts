import fc from "fast-check";
import { expect, test } from "vitest";
import { createLineReader } from "./line-reader.ts";

test("lines come out the same however the bytes are cut, and a long one does not spoil the next", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "é", "查", "🙂"), maxLength: 12 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 40 }), (lines, step) => {
    const seen = [];
    const read = createLineReader(16, { line: (text) => seen.push(text), oversized: (_, tail) => seen.push([tail]) });
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    for (let at = 0; at < bytes.length; at += step) read(bytes.subarray(at, at + step));
    expect(seen).toEqual(lines.map((text) => (Buffer.byteLength(text) > 16 ? [text] : text)));
  });
  fc.assert(property, { seed: 1 });
});
