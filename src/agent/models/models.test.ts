import { expect, test } from "vitest";
import { createModels } from "./models.ts";
import { endpointOf, readProviders } from "./providers.ts";

test.each([
  [{ env: {} }, "anthropic/claude-sonnet-5-5"],
  [{ env: { OPENAI_API_KEY: "k" } }, "openai/gpt-5.6-sol"],
  [{ env: {}, providers: { lab: { models: { "org/small": {} } } } }, "lab/org/small"],
  [{ env: { PAWL_MODEL: "ollama/a:8b" } }, "ollama/a:8b"],
  [{ env: { PAWL_MODEL: "ollama/a:8b" }, model: "gpt-5.5" }, "openai/gpt-5.5"],
])("the default model of %j is %s", (settings, id) => {
  expect(createModels(settings).resolve().id).toBe(id);
});

test("a dated id has its family's facts, and an unknown one cautious defaults that settings correct", () => {
  const providers = { ollama: { models: { big: { contextWindow: 99_000 } } } };
  const { resolve } = createModels({ env: { OLLAMA_CONTEXT_LENGTH: "6000" }, providers });
  expect(resolve("claude-haiku-4-5-20251001")).toMatchObject({ shortName: "Haiku 4.5", maxOutputTokens: 64_000 });
  expect(resolve("anthropic/constructor")).toMatchObject({ contextWindow: 200_000, effortLevels: [] });
  expect(resolve("ollama/small")).toMatchObject({ contextWindow: 6000, maxOutputTokens: 2000 });
  expect(resolve("ollama/big").contextWindow).toBe(99_000);
});

test.each(["", "llama", "nobody/model", "openai/", "openai/a b", `openai/${"a".repeat(300)}`])(
  "the id %j is refused with the providers' names",
  (id) => {
    const refusal = { code: "unknown_model", hint: expect.stringContaining("anthropic, openai, ollama") };
    expect(() => createModels({ env: {} }).resolve(id)).toThrow(expect.objectContaining(refusal));
  },
);

test.each([
  ["anthropic", { ANTHROPIC_BASE_URL: "http://127.0.0.1:9/claude/" }, "http://127.0.0.1:9/claude/v1"],
  ["compatible", { OPENAI_BASE_URL: "http://127.0.0.1:9/v2/openai/" }, "http://127.0.0.1:9/v2/openai"],
  ["ollama", {}, "http://127.0.0.1:11434/v1"],
  ["ollama", { OLLAMA_HOST: "0.0.0.0" }, "http://127.0.0.1:11434/v1"],
  ["ollama", { OLLAMA_HOST: ":9" }, "http://127.0.0.1:9/v1"],
  ["ollama", { OLLAMA_HOST: "localhost" }, "http://localhost:11434/v1"],
])("%s with %j is at %s", (name, env, url) => {
  const provider = readProviders({}, env).get(name);
  expect(provider && endpointOf(provider)).toBe(url);
});
