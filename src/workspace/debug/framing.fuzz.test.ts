import fc from "fast-check";
import { expect } from "vitest";
import { awkwardText, chunkSizes, chunksOf, fuzz, mutated } from "../../../test/support/fuzz.ts";
import { createFrameReader, frame } from "./framing.ts";

const WORDS = ["Content-Length: ", "\r\n\r\n", "99999999", "x".repeat(8200)];
const messages = fc.array(awkwardText(WORDS.slice(0, 3)).map((text) => ({ text })));
const streamOf = (sent: object[]) => Buffer.concat(sent.map(frame));

function read(chunks: Buffer[]): object[] {
  const seen: object[] = [];
  try {
    chunks.forEach(createFrameReader((message) => seen.push(message)));
  } catch (error) {
    expect(error).toMatchObject({ code: "protocol_error" });
    seen.push(error as Error);
  }
  return seen;
}

fuzz("messages survive being cut anywhere", 100, fc.tuple(messages, chunkSizes), ([sent, sizes]) => {
  expect(read(chunksOf(streamOf(sent), sizes))).toEqual(sent);
});

const damaged = mutated(messages.map(streamOf).map(String), WORDS).map((text) => Buffer.from(text));

fuzz(
  "a damaged stream ends in the same way wherever it is cut",
  100,
  fc.tuple(damaged, chunkSizes),
  ([bytes, sizes]) => {
    expect(read(chunksOf(bytes, sizes))).toEqual(read([bytes]));
  },
);
