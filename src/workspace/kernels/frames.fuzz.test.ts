import fc from "fast-check";
import { expect } from "vitest";
import { awkwardBytes, awkwardText, chunkSizes, chunksOf, fuzz } from "../../../test/support/fuzz.ts";
import { FrameReader } from "./frames.ts";

const MARKER = "\x1eabcdef";

/** Output and messages in turn, up to the first bad frame, which ends a kernel. */
function read(chunks: Buffer[]): (string | undefined)[] {
  const seen: (string | undefined)[] = [""];
  const reader = new FrameReader(MARKER, {
    output: (bytes) => seen.push(seen.pop() + Buffer.from(bytes).toString("latin1")),
    message: (text) => seen.push(text, ""),
  });
  for (const chunk of chunks) reader.push(chunk);
  return seen.includes(undefined) ? seen.slice(0, seen.indexOf(undefined) + 1) : seen;
}

const message = awkwardText().map((text) => JSON.stringify(text));
const turns = fc.array(fc.tuple(awkwardBytes(["\x1e", "\x1eabc", "."]), message, fc.nat(9)), { maxLength: 4 });

fuzz("output and messages come apart as they were written", 150, fc.tuple(turns, chunkSizes), ([written, sizes]) => {
  const pieces = written.flatMap(([output, text, cut]) => {
    const bytes = Buffer.from(text);
    return [output, `${MARKER}+`, bytes.subarray(0, cut), `\n${MARKER}.`, bytes.subarray(cut), "\n"];
  });
  const stream = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
  const expected = written.flatMap(([output, text]) => [output.toString("latin1"), text]);
  expect(read(chunksOf(stream, sizes))).toEqual([...expected, ""]);
});

const garbage = awkwardBytes([MARKER, `${MARKER}.`, "\x1eab", "\n", "x".repeat(250)]);

fuzz("garbage reads the same wherever it is cut", 200, fc.tuple(garbage, chunkSizes), ([bytes, sizes]) => {
  expect(read(chunksOf(bytes, sizes))).toEqual(read([bytes]));
});
