import fc from "fast-check";
import { expect } from "vitest";
import { awkwardText, chunkSizes, chunksOf, fuzz, mutated, outcomeOf } from "../../test/support/fuzz.ts";
import { END_COMMENT } from "../api/wire/protocol.ts";
import { encode } from "../values/codec.ts";
import { Connection } from "./connection.ts";

const WORDS = ["data: ", "id: ", "\n\n", END_COMMENT];
const events = fc.array(awkwardText(WORDS), { maxLength: 5 });

function streamOf(items: string[], cursor = 0): string {
  const blocks = items.map((item, index) => `id: ${index + 1}\ndata: ${encode(item)}\n\n: beat\n\n`);
  return `${blocks.slice(cursor).join("")}${END_COMMENT}\n\n`;
}

async function read(answer: (cursor: number) => Buffer[]): Promise<unknown[]> {
  const fetch = async (url: unknown) => {
    return new Response(ReadableStream.from(answer(Number(new URL(String(url)).searchParams.get("cursor")))));
  };
  const connection = new Connection({ url: "http://127.0.0.1", token: "t", reconnectMs: 0, fetch });
  const seen: unknown[] = [];
  const { error } = await outcomeOf(async () => {
    for await (const item of connection.events("/events", {})) seen.push(item);
  });
  if (error) expect(error).toMatchObject({ code: expect.stringMatching(/^(undecodable|server_unreachable)$/) });
  return error ? [...seen, error.message] : seen;
}

fuzz("events survive being cut anywhere", 50, fc.tuple(events, chunkSizes), async ([items, sizes]) => {
  expect(await read((cursor) => chunksOf(Buffer.from(streamOf(items, cursor)), sizes))).toEqual(items);
});

const damaged = mutated(events.map(streamOf), WORDS).map((text) => Buffer.from(text));

fuzz("a damaged stream ends in the same way wherever it is cut", 50, fc.tuple(damaged, chunkSizes), async (each) => {
  expect(await read(() => chunksOf(...each))).toEqual(await read(() => [each[0]]));
});
