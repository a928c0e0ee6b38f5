import type { ModelMessage } from "ai";
import { describe, expect, test, vi } from "vitest";
import { API_KEY, toolCall } from "../../../test/servers/model-api.ts";
import { MODELS, rig } from "../../../test/support/model-step.ts";
import type { StepAnswer } from "../model-port.ts";

const [CLAUDE = "", GPT = "", LOCAL = ""] = MODELS;
const PICTURE = { type: "image-data", data: "iVBORw0KGgo=", mediaType: "image/png" } as const;

const withResults = ({ message, toolCalls }: StepAnswer, pictured = false): ModelMessage[] => [
  { role: "user", content: "Hello" },
  JSON.parse(JSON.stringify(message)),
  {
    role: "tool",
    content: toolCalls.map(({ id, name }) => ({
      type: "tool-result",
      toolCallId: id,
      toolName: name,
      output: pictured ? { type: "content", value: [PICTURE] } : { type: "text", value: "three" },
    })),
  },
];

describe.each(MODELS)("%s", (id) => {
  test("streams text and reasoning, and counts cached tokens as input", async () => {
    const reply = { text: "Héllo to 🌍", thinking: "Hm.", model: "dated", usage: { input: 90, cached: 60, output: 7 } };
    const { answer, seen, api } = await rig(id, [reply]);
    expect(await answer()).toMatchObject({
      finishReason: "stop",
      resolvedId: "dated",
      usage: { inputTokens: 90, outputTokens: 7 },
    });
    expect(seen).toMatchObject({ text: "Héllo to 🌍", reasoning: "Hm." });
    expect(api.requests[0]).toMatchObject({ model: id.split("/")[1], tools: ["add"] });
  });

  test("returns every call, also of unknown tools and with input that is no object", async () => {
    const calls = [
      { name: "add", input: { a: 1 } },
      { name: "nothing", input: {} },
      { name: "add", input: "one" },
    ];
    const { answer, api } = await rig(id, [{ calls }, "Done"]);
    const first = await answer();
    expect(first).toMatchObject({ finishReason: "tool-calls", toolCalls: calls });
    await answer({ messages: withResults(first) });
    expect(api.requests[1]?.last).toContain("three");
  });

  test("gives a new id to a call whose id is taken or unfit", async () => {
    const call = { name: "add", input: {}, id: "same" };
    const { answer } = await rig(id, [{ calls: [call] }, { calls: [call, { ...call, id: "functions.add:0" }] }]);
    const { toolCalls } = await answer({ messages: withResults(await answer()) });
    expect(toolCalls.map((each) => each.id)).toEqual(Array(2).fill(expect.stringMatching(/^call_\w+$/)));
  });

  test("says when the output ran out", async () => {
    const { answer } = await rig(id, [{ text: "And so", truncated: true }]);
    expect((await answer()).finishReason).toBe("length");
  });

  test.each(MODELS)("carries on, without printing a warning, from a step of %s", async (other) => {
    const warn = vi.spyOn(console, "warn");
    const first = await (await rig(other, [{ thinking: "Hm.", text: "Adding", ...toolCall("add", {}) }])).answer();
    const { answer, api } = await rig(id, ["Done"]);
    await answer({ messages: withResults(first) });
    expect(api.requests[0]?.raw).toContain("Adding");
    expect(api.requests[0]?.raw.includes("signed-answer_1")).toBe(id === other && id !== LOCAL);
    expect(warn).not.toHaveBeenCalled();
  });
});

test("Anthropic gets the effort, adaptive thinking and three cache marks", async () => {
  const { answer, api } = await rig(CLAUDE, [toolCall("add", {}), "Done"]);
  const messages = withResults(await answer());
  await answer({ messages, effort: "xhigh" });
  const { body, raw, headers } = await api.received(2);
  expect(body).toMatchObject({ output_config: { effort: "xhigh" }, thinking: { type: "adaptive" } });
  expect(raw).toContain("drop_block");
  expect(raw.match(/cache_control/g)).toHaveLength(3);
  expect(JSON.stringify(messages)).not.toContain("cacheControl");
  expect(headers["x-api-key"]).toBe(API_KEY);
});

test("an Anthropic token is sent as a bearer", async () => {
  const { answer, api } = await rig(CLAUDE, ["Hi"], { env: { ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "t0\n" } });
  await answer();
  expect(api.requests[0]?.headers.authorization).toBe("Bearer t0");
});

test("OpenAI gets the effort and one cache key for a conversation, and stores nothing", async () => {
  const { answer, api } = await rig(GPT, [toolCall("add", {}), "Done"]);
  await answer({ messages: withResults(await answer()), effort: "max" });
  expect(api.requests[1]?.body).toMatchObject({
    reasoning: { effort: "max" },
    store: false,
    tools: [{ strict: false }],
    prompt_cache_key: String(api.requests[0]?.body.prompt_cache_key),
  });
});

test("a local model gets no other provider's key, and an effort only if it is said to take one", async () => {
  const providers = { ollama: { models: { wise: { effortLevels: ["low" as const] } } } };
  for (const [name, sent] of [["wise", "low"], ["plain"]]) {
    const { answer, api } = await rig(`ollama/${name}`, ["Hi"], { providers });
    await answer({ effort: "low" });
    expect(api.requests[0]?.body.reasoning_effort).toBe(sent);
    expect(api.requests[0]?.headers.authorization).toBeUndefined();
  }
});

test.each([true, false])("a tool's image never reaches a chat model as text (reads images: %s)", async (reads) => {
  const providers = { ollama: { models: { eye: { supportsImages: reads } } } };
  const { answer, api } = await rig("ollama/eye", [toolCall("add", {}), "Done"], { providers });
  await answer({ messages: withResults(await answer(), true) });
  const { raw, last } = await api.received(2);
  expect(raw.split(PICTURE.data)).toHaveLength(reads ? 2 : 1);
  expect(last).toContain(reads ? "image_url" : "left out");
});
