import fc from "fast-check";
import { expect } from "vitest";
import { awkwardBytes, chunkSizes, chunksOf, fuzz } from "../../../test/support/fuzz.ts";
import { createLineReader } from "./line-reader.ts";

const LIMIT = 300;
const cases = fc.tuple(awkwardBytes(["\n", "查", "x".repeat(149), "é".repeat(100)]), chunkSizes);

fuzz("lines are the same however the bytes are cut, and a long one does not spoil the next", 300, cases, (each) => {
  const [bytes, sizes] = each;
  const seen: unknown[] = [];
  const read = createLineReader(LIMIT, { line: (text) => seen.push(text), oversized: (...ends) => seen.push(ends) });
  for (const chunk of chunksOf(bytes, sizes)) read(chunk);
  const lines = bytes.toString("latin1").split("\n").slice(0, -1);
  const expected = lines.map((text) => {
    const line = Buffer.from(text, "latin1");
    return line.length > LIMIT ? [String(line.subarray(0, 256)), String(line.subarray(-256))] : String(line);
  });
  expect(seen).toEqual(expected);
});
