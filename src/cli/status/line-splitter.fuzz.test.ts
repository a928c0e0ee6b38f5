import fc from "fast-check";
import { expect } from "vitest";
import { awkwardBytes, awkwardText, chunkSizes, chunksOf, fuzz, savedAs } from "../../../test/support/fuzz.ts";
import { LineSplitter } from "./line-splitter.ts";

const LIMIT = 10;

function read(chunks: Buffer[]): (string | null)[] {
  const splitter = new LineSplitter(LIMIT);
  return [...chunks.flatMap((chunk) => splitter.push(chunk)), splitter.end()].filter((line) => line !== "");
}

const line = awkwardText(["查", "😀"], 9).map((text) => JSON.stringify(text));

fuzz("lines come back in any encoding and any chunks", 200, fc.tuple(fc.array(line), savedAs, chunkSizes), (each) => {
  const [lines, save, sizes] = each;
  expect(read(chunksOf(save(lines.join("\n")), sizes))).toEqual(
    lines.map((text) => (text.length > LIMIT ? null : text)),
  );
});

fuzz("garbage reads the same wherever it is cut", 200, fc.tuple(awkwardBytes(["\n", "\0"]), chunkSizes), (each) => {
  expect(read(chunksOf(...each))).toEqual(read([each[0]]));
});
