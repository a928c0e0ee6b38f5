import fc from "fast-check";
import { expect, test } from "vitest";
import { tokensOf } from "../model-tools/tokens.ts";
import { refillsRapidly, transcriptOf } from "./compaction.ts";
import { contextOf, messagesOf, type Said, tokensIn } from "./context.ts";
import type { Entry } from "./entries.ts";

const prompt = (text: string): Said => ({ type: "prompt", parts: [{ type: "text", text }] });
const result = (key: string, text = "ok"): Said => ({
  type: "result",
  key,
  content: [{ type: "text", text }],
  isError: false,
});

function answer(keys: string[], inputTokens = 0): Said {
  const calls = keys.map((key) => ({ id: key, key, name: "tool", input: {} }));
  const parts = keys.map((key) => ({ type: "tool-call", toolCallId: key, toolName: "tool", input: {} }) as const);
  const message = { role: "assistant" as const, content: [{ type: "text", text: "Well" } as const, ...parts] };
  return { type: "answer", message, calls, tools: "code", usage: { inputTokens, outputTokens: 0 } };
}

test("whatever comes between a call and its result, the result is sent right after the call", () => {
  const round = fc.record({ calls: fc.nat(3), isInterrupted: fc.boolean(), isCompacted: fc.boolean() });
  fc.assert(
    fc.property(fc.array(round, { maxLength: 12 }), (rounds) => {
      const entries = rounds.flatMap(({ calls, isInterrupted, isCompacted }, at): Entry[] => {
        const keys = Array.from({ length: calls }, (_, place) => `${at}.${place}`);
        const between: Entry[] = [{ type: "ended", reason: "tool_deferred" }, prompt("More")];
        const summary: Entry[] = isCompacted ? [{ type: "summary", text: "Notes" }] : [];
        return [answer(keys), ...(isInterrupted ? between : []), ...keys.map((key) => result(key, key)), ...summary];
      });
      const messages = messagesOf(contextOf([prompt("Go"), ...entries]), true);
      expect(messages[0]?.role).toBe("user");
      for (const [at, { role, content }] of messages.entries()) {
        if (role !== "assistant" || typeof content === "string") continue;
        const ids = content.flatMap((part) => (part.type === "tool-call" ? part.toolCallId : []));
        const next = messages[at + 1];
        expect(next?.role === "tool" ? next.content : []).toMatchObject(
          ids.map((id) => ({ toolCallId: id, output: { value: id } })),
        );
      }
    }),
    { seed: 8 },
  );
});

test("a tool's image follows its result, unless the model takes none", () => {
  const content = [{ type: "image", data: "AAAA", mimeType: "image/png" } as const];
  const said: Said[] = [answer(["a"]), { type: "result", key: "a", content, isError: false }];
  expect(messagesOf(said, true).at(-1)).toMatchObject({ role: "user", content: [{ type: "image", image: "AAAA" }] });
  expect(JSON.stringify(messagesOf(said, false))).not.toContain("AAAA");
});

test("the size of a context is the provider's last count and an estimate of the rest, or else all an estimate", () => {
  const late = result("a", "word ".repeat(1000));
  expect(tokensIn([prompt("Go"), answer(["a"], 50_000), late], "tools")).toBe(50_000 + tokensIn([late]));
  expect(tokensIn([answer(["a"]), late], "word ".repeat(1000))).toBeGreaterThan(2000);
});

test("a transcript that is too long fits its budget, and keeps its start and its end", () => {
  const middle = Array.from({ length: 500 }, (_, at) => result(`${at}`, "word ".repeat(at * 10)));
  const text = transcriptOf([prompt("The task"), ...middle, prompt("The latest")], 2000);
  expect(text).toMatch(/^User: The task.*left out.*The latest$/s);
  expect(tokensOf(text)).toBeLessThanOrEqual(2000);
});

test("only three quick refills in a row trip the breaker", () => {
  expect(
    [
      [1, 2, 3],
      [1, 2, 3, 4],
      [1, 2, 30, 31],
      [10, 20, 30, 40],
    ].map(refillsRapidly),
  ).toEqual([false, true, false, false]);
});
