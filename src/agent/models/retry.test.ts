import { describe, expect, test } from "vitest";
import { API_KEY, overflow, rateLimited, startModelApi, unauthorized } from "../../../test/servers/model-api.ts";
import { MODELS, rig } from "../../../test/support/model-step.ts";
import { backoffMs } from "./retry.ts";

const [CLAUDE = "", GPT = "", LOCAL = ""] = MODELS;

describe.each(MODELS)("%s", (id) => {
  test("waits as long as a 429 asks, then reports the limit as lifted", async () => {
    const { answer, seen } = await rig(id, [rateLimited(0.02), "Hi"]);
    await answer();
    expect(seen.retries).toEqual([{ attempt: 1, maxAttempts: 2, delayMs: 20, httpStatus: 429, kind: "rate_limit" }]);
    expect(seen.limits.map(({ status }) => status)).toEqual(["rejected", "allowed"]);
  });

  test.each(["error", "drop", "end"] as const)("keeps nothing of a stream that breaks by %s", async (breaks) => {
    const { answer, seen } = await rig(id, [{ text: "One two", calls: [{ name: "add", input: {} }], breaks }, "One"]);
    expect(await answer()).toMatchObject({ message: { content: [{ text: "One" }] }, toolCalls: [] });
    expect(seen).toMatchObject({ text: "One", retries: [{ kind: "server_error" }] });
  });

  test("gives up after the last retry", async () => {
    const { step, api } = await rig(id, Array(5).fill({ status: 529 }));
    expect(await step()).toMatchObject({ reason: "model_error", kind: "server_error" });
    expect(api.requests).toHaveLength(3);
  });

  test.each([
    [unauthorized, "auth_required", "authentication_failed"],
    [{ status: 403 }, "auth_required", "authentication_failed"],
    [overflow, "prompt_too_long", "invalid_request"],
    [{ status: 413 }, "prompt_too_long", "invalid_request"],
    [{ status: 429, error: { type: "insufficient_quota" } }, "blocking_limit", "billing_error"],
    [{ error: { message: "Your credit balance is too low" } }, "blocking_limit", "billing_error"],
    [rateLimited(3600), "blocking_limit", "rate_limit"],
    [{ error: { message: "Could not process image" } }, "image_error", "invalid_request"],
    [{ status: 404 }, "model_error", "invalid_request"],
    [{ status: 307, headers: { location: "/v1/messages" } }, "model_error", "invalid_request"],
  ])("does not retry %j", async (reply, reason, kind) => {
    const { step, api } = await rig(id, [reply]);
    expect(await step()).toMatchObject({ ok: false, reason, kind, hint: expect.any(String) });
    expect(api.requests).toHaveLength(1);
  });

  test.each(["onText", "onRetry"])("stops when aborted at %s", async (moment) => {
    const { step, api } = await rig(id, [moment === "onText" ? { text: "One", breaks: "hang" } : rateLimited(100)]);
    const stop = new AbortController();
    const result = await step({ signal: stop.signal, [moment]: () => setImmediate(() => stop.abort()) });
    expect(result).toMatchObject({ reason: "aborted" });
    expect(api.requests).toHaveLength(1);
  });
});

test.each([
  [CLAUDE, "ANTHROPIC_API_KEY"],
  [GPT, "OPENAI_API_KEY"],
])("%s names %s when its key is missing, unfit or refused", async (id, variable) => {
  for (const key of [" ", "secret\nsecret", "secret"]) {
    const { step, api } = await rig(id, [{ status: 401, error: { message: key } }], { env: { [variable]: key } });
    const result = await step();
    expect(result).toMatchObject({ reason: "auth_required", hint: expect.stringContaining(variable) });
    expect(JSON.stringify(result)).not.toContain("secret");
    expect(api.requests).toHaveLength(key === "secret" ? 1 : 0);
  }
});

test("a server's message is shown as one short line without keys", async () => {
  const message = `Bad ${API_KEY} or sk-ab***yz\n\u001b[2J${"x".repeat(5000)}`;
  const result = await (await rig(GPT, [{ error: { message } }])).step();
  expect(result).toMatchObject({
    message: expect.stringMatching(/^openai answered 400: Bad \[key] or \[key] \[2Jx{1,600}$/),
  });
});

test("a server that is not running is given up on early, with what to check", async () => {
  const gone = await startModelApi();
  await gone.close();
  const { step, seen } = await rig(LOCAL, [], { env: gone.env, retry: { baseDelayMs: 1 } });
  expect(await step()).toMatchObject({ reason: "model_error", hint: expect.stringContaining("OLLAMA_HOST") });
  expect(seen.retries).toHaveLength(2);
});

test("a base URL that holds a password is refused without being quoted", async () => {
  const result = await (await rig(GPT, [], { env: { OPENAI_BASE_URL: "http://me:secret@127.0.0.1/v1" } })).step();
  expect(result).toMatchObject({ reason: "model_error", hint: expect.stringContaining("OPENAI_BASE_URL") });
  expect(JSON.stringify(result)).not.toContain("secret");
});

test("the wait doubles up to a ceiling, less up to a quarter", () => {
  expect([1, 2, 3, 30].map((attempt) => backoffMs(attempt, 500, 0))).toEqual([500, 1000, 2000, 32_000]);
  expect(backoffMs(2, 500, 1)).toBe(750);
});
