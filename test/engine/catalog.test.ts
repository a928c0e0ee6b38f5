import { describe, expect, test } from "vitest";
import type { Connector } from "../../src/catalog/connector.ts";
import { PawlError } from "../../src/errors.ts";
import { echo, never, rig, write } from "./rig.ts";

const input = { type: "object", properties: { to: { type: "string" }, amount: { type: "number" } }, required: ["to"] };
const tools = {
  "my-bank": {
    "send-money": { ...write, description: "Move money to another account", input },
    balance: {
      readOnly: true,
      description: "How much money an account holds",
      run: () => ({ cents: 12345, owner: "a-secret" }),
    },
    close: { ...write, description: "Close an account and pay out its money" },
  },
  notes: { find: { ...echo, description: "Find a note" } },
};

function broken(name: string, list: Connector["list"]): Connector {
  return { name, trust: "untrusted", values: "json", list, call: never };
}

describe("search", () => {
  test("gives a path and a signature that are enough to write the call", async () => {
    const { runtime } = rig({ tools });
    const [hit] = (await runtime.search("please move some money")).results;
    expect(hit).toMatchObject({ path: "my_bank.send_money", connector: "my-bank", name: "send-money", asks: "always" });
    expect(hit?.signature).toMatch(/to: string/);
    expect((await runtime.run(`await ${hit?.path}({ to: "a" })`)).pending).toMatchObject([
      { tool: "my-bank.send-money" },
    ]);
  });

  test("finds snippets, also ones saved since the last search", async () => {
    const { runtime } = rig({ tools });
    await runtime.search("tidy");
    await runtime.snippet.save((await runtime.run("return 1")).id, { name: "weekly", description: "Tidy the ledger" });
    const [hit] = (await runtime.search("tidy")).results;
    expect(hit).toMatchObject({ kind: "snippet", path: "snippet:weekly" });
    expect((await runtime.describe(hit?.path ?? "")).text).toContain("Tidy the ledger");
  });

  test("inside a program is journaled, so replay sees the same catalog", async () => {
    const { runtime, restart } = rig({ tools });
    const { id } = await runtime.run(`
      const { results } = await codemode.search("find a note", { limit: 1 });
      const { text } = await codemode.describe(results[0].path);
      return my_bank.close([results[0].path, text.includes("Find a note")]);`);
    expect((await (await restart({ tools: { ...tools, notes: {} } })).approve(id)).result).toEqual([
      "notes.find",
      true,
    ]);
  });

  test("and describe take one object inside a program, as a tool does", async () => {
    const { result } = await rig({ tools }).runtime.run(`
      const { results } = await codemode.search({ query: "money", limit: 1 });
      return [results.length, (await codemode.describe({ path: "notes.find", maxLength: 500 })).text];`);
    expect(result).toEqual([1, expect.stringContaining("Find a note")]);
  });

  test("names a connector that is down, and answers from the rest", async () => {
    const down = broken("gone", () => Promise.reject(new PawlError("needs_login", "It answered 401.")));
    const { runtime } = rig({ tools, connectors: [down] });
    expect(await runtime.search("note")).toMatchObject({
      total: 1,
      unavailable: [{ connector: "gone", code: "needs_login" }],
    });
    expect(await runtime.types()).toContain("// gone is unavailable: It answered 401.");
    await expect(runtime.describe("gone")).rejects.toMatchObject({ code: "needs_login" });
  });
});

test("connectors does not wait long for one that hangs", async () => {
  const { runtime } = rig({ tools, connectors: [broken("hung", never)] });
  expect(await runtime.connectors({ waitMs: 50 })).toMatchObject([
    { name: "my-bank", global: "my_bank", state: "ready", tools: 3 },
    { name: "notes", tools: 1 },
    { name: "hung", state: "starting" },
  ]);
});

test("what is denied or out of scope is absent from types, search and describe", async () => {
  const { runtime } = rig({ tools, policy: { deny: ["*.close"] } });
  const scope = ["my-bank.*"];
  const inside = await runtime.run('return [await codemode.search("money note"), await codemode.describe("my_bank")]', {
    scope,
  });
  const seen = JSON.stringify([
    await runtime.types(undefined, { scope, builtins: false }),
    await runtime.search("money note", { scope }),
    inside.result,
  ]);
  expect(seen).toContain("balance");
  expect(seen).not.toMatch(/close|notes/i);
  await expect(runtime.describe("my_bank.close")).rejects.toMatchObject({
    code: "not_found",
    hint: expect.not.stringContaining("close"),
  });
});

test("describe takes either spelling, and hints at a misspelt one", async () => {
  const { runtime } = rig({ tools });
  const { text } = await runtime.describe("my_bank.send_money");
  for (const path of ["my-bank.send-money", 'my_bank["send-money"]'])
    expect((await runtime.describe(path)).text).toBe(text);
  await expect(runtime.describe("my_bank.balanse")).rejects.toMatchObject({ hint: "Did you mean my_bank.balance?" });
  await expect(runtime.describe("nots.find")).rejects.toMatchObject({ hint: "Did you mean notes?" });
});

test("the mark of a call that asks follows rules and standing approvals", async () => {
  const { runtime } = rig({ tools, policy: { allow: [{ tool: "*.send-money", when: { amount: { lt: 5 } } }] } });
  const marks = async () =>
    Object.fromEntries((await runtime.search("money")).results.map((hit) => [hit.name, hit.asks]));
  expect(await marks()).toEqual({ "send-money": "sometimes", balance: "never", close: "always" });
  await runtime.approve((await runtime.run("await my_bank.close()")).id, { always: true });
  expect((await marks()).close).toBe("never");
});

test("an undeclared output is learnt from results, as keys and kinds, for that principal alone", async () => {
  const { runtime, restart } = rig({ tools });
  await runtime.run("await my_bank.balance()", { principal: "a" });
  const next = await restart();
  const { text } = await next.describe("my_bank.balance", { principal: "a" });
  expect(text).toMatch(/cents: number/);
  expect(text).toMatch(/observed/i);
  expect(text).not.toMatch(/12345|a-secret/);
  expect((await next.describe("my_bank.balance", { principal: "b" })).text).not.toContain("cents");
});
