import { PassThrough, Readable } from "node:stream";
import fc from "fast-check";
import { expect } from "vitest";
import { awkwardBytes, chunkSizes, chunksOf, fuzz } from "../../../test/support/fuzz.ts";
import { streamLink } from "./link.ts";

const cases = fc.tuple(awkwardBytes(["\n", '{"id":1,"result":"查"}']), chunkSizes);

fuzz("each line that is not blank is a message, however the bytes are cut", 150, cases, async ([bytes, sizes]) => {
  const seen: unknown[] = [];
  await new Promise((closed) => {
    streamLink(Readable.from(chunksOf(bytes, sizes)), new PassThrough(), {
      message: (text) => seen.push(text),
      closed,
    });
  });
  const lines = String(bytes).split("\n");
  expect(seen).toEqual(lines.map((line) => line.trim()).filter(Boolean));
});
