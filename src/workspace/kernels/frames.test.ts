import fc from "fast-check";
import { expect, test } from "vitest";
import { FrameReader } from "./frames.ts";

const MARKER = "\x1eabcdef";

function read(chunks: Uint8Array[]) {
  const events: (string | undefined)[] = [];
  let output = "";
  const reader = new FrameReader(MARKER, {
    output: (bytes) => (output += Buffer.from(bytes).toString("latin1")),
    message: (text) => events.push(output, text),
  });
  for (const chunk of chunks) reader.push(chunk);
  return [...events, output];
}

test("output and messages are the same wherever the stream is cut", () => {
  const bytes = Buffer.from(`a\x1eabc\n\x1e${MARKER}+{"é"\nb${MARKER}.:1}\nc${MARKER}.\n\x1ez`);
  const first = "a\x1eabc\n\x1eb";
  const property = fc.property(fc.array(fc.nat(bytes.length), { maxLength: 40 }), (cuts) => {
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    const chunks = ends.map((end, n) => bytes.subarray(ends[n - 1] ?? 0, end));
    expect(read(chunks)).toEqual([first, '{"é":1}', `${first}c`, "", `${first}c\x1ez`]);
  });
  fc.assert(property, { seed: 1 });
});

test("a frame that never ends is reported rather than held", () => {
  expect(read([Buffer.from(`${MARKER}+${"x".repeat(600)}`)])).toEqual(["", undefined, ""]);
});

test("a frame that is too long is reported even when it arrives whole", () => {
  expect(read([Buffer.from(`${MARKER}.${"x".repeat(600)}\n`)])).toEqual(["", undefined, ""]);
});
