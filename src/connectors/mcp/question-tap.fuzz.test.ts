import fc from "fast-check";
import { expect } from "vitest";
import { awkwardText, chunkSizes, chunksOf, fuzz } from "../../../test/support/fuzz.ts";
import { tapQuestions } from "./question-tap.ts";

const cases = fc.record({
  messages: fc.array(fc.record({ id: awkwardText(), method: fc.constantFrom("elicitation/create", "ping") }), {
    maxLength: 3,
  }),
  indent: fc.nat(1),
  field: fc.constantFrom("data:", "data: "),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  sizes: chunkSizes,
});

fuzz("each question is seen once, and the stream passes unchanged", 60, cases, async (each) => {
  const { messages, indent, field, lineEnd, sizes } = each;
  const lines = messages.flatMap((message) => {
    const data = JSON.stringify(message, null, indent).split("\n");
    return [": elicitation", "event: message", ...data.map((line) => field + line), ""];
  });
  const bytes = Buffer.from(lines.map((line) => line + lineEnd).join(""));
  const seen: unknown[] = [];
  const tapped = tapQuestions(new Response(ReadableStream.from(chunksOf(bytes, sizes))), (id) => seen.push(id));
  expect(bytes.equals(Buffer.from(await tapped.arrayBuffer()))).toBe(true);
  expect(seen).toEqual(messages.filter(({ method }) => method !== "ping").map(({ id }) => id));
});
