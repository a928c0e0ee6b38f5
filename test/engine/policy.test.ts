import { describe, expect, test } from "vitest";
import type { Connector, ToolDefinition } from "../../src/catalog/connector.ts";
import { echo, type RigOptions, rig, write } from "./rig.ts";

function remote(trust: Connector["trust"], tool: Partial<ToolDefinition>, endpoint = "https://one.example"): Connector {
  const listing = { endpoint, tools: [{ name: "go", ...tool }] };
  return { name: "t", trust, values: "json", list: async () => listing, call: async () => "went" };
}

async function verdictOf(options: RigOptions, args = "{}"): Promise<string> {
  const { status, result } = await rig(options).runtime.run(`return t.go(${args}).then(() => "allow", (e) => e.code)`);
  return status === "paused" ? "ask" : String(result);
}

describe("the default", () => {
  test.each([
    ["local", { readOnly: true }, "allow"],
    ["local", {}, "ask"],
    ["local", { readOnly: true, openWorld: true }, "ask"],
    ["local", { readOnly: true, destructive: true }, "ask"],
    ["untrusted", { readOnly: true }, "ask"],
    ["trusted", { readOnly: true, openWorld: true }, "allow"],
    ["trusted", { idempotent: true }, "ask"],
  ] as const)("for a %s tool with %o is %s", async (trust, claims, verdict) => {
    expect(await verdictOf({ connectors: [remote(trust, claims)] })).toBe(verdict);
  });

  test("takes hints from the config, trusted or not", async () => {
    expect(await verdictOf({ connectors: [remote("untrusted", {})], hints: { readOnly: ["t.g*"] } })).toBe("allow");
  });
});

describe("rules", () => {
  const tools = { t: { go: write } };

  test("rank deny over ask over allow", async () => {
    expect(await verdictOf({ tools, policy: { allow: ["*"] } })).toBe("allow");
    expect(await verdictOf({ tools, policy: { allow: ["*"], ask: ["t.*"] } })).toBe("ask");
    expect(await verdictOf({ tools, policy: { allow: ["*"], ask: ["t.*"], deny: ["*.go"] } })).toBe("denied");
  });

  test("may look at arguments", async () => {
    const policy = { allow: [{ tool: "t.go", when: { amount: { lte: 100 } } }] };
    expect(await verdictOf({ tools, policy }, "{ amount: 100 }")).toBe("allow");
    expect(await verdictOf({ tools, policy }, "{ amount: 101 }")).toBe("ask");
  });

  test("match either spelling of a name", async () => {
    for (const rule of ["my-t.get-sum", "my_t.get_sum"]) {
      const { runtime } = rig({ tools: { "my-t": { "get-sum": echo } }, policy: { deny: [rule] } });
      expect((await runtime.run('return my_t["get-sum"]().catch((e) => e.code)')).result).toBe("denied");
    }
  });

  test("that deny outrank approveAll", async () => {
    const { runtime } = rig({ tools: { t: { go: write, drop: write } }, policy: { deny: ["t.drop"] } });
    const code = "return [await t.go(1), await t.drop().catch((e) => e.code)]";
    expect((await runtime.run(code, { approveAll: true })).result).toEqual([1, "denied"]);
  });

  test("yield to a resolver, which fails closed and cannot lift a deny", async () => {
    expect(
      await verdictOf({ tools, resolvePolicy: (_call, proposed) => (proposed === "ask" ? "allow" : "deny") }),
    ).toBe("allow");
    expect(await verdictOf({ tools, resolvePolicy: () => undefined })).toBe("ask");
    expect(await verdictOf({ tools, resolvePolicy: () => Promise.reject(new Error("down")) })).toBe("denied");
    expect(await verdictOf({ tools, policy: { deny: ["*"] }, resolvePolicy: () => "allow" })).toBe("denied");
  });
});

test("what is denied or out of scope is absent from spelling hints", async () => {
  const tools = { t: { read: echo, secret: echo, hidden: echo }, vault: { open: echo } };
  const { runtime, sent } = rig({ tools, policy: { deny: ["t.secret"] } });
  const code = `const errors = await Promise.all([t.secrte(), t.hiddne(), t.hidden()].map((call) => call.catch((e) => e.message)));
    return [errors, typeof vault]`;
  expect((await runtime.run(code, { scope: ["t.read", "t.secret"] })).result).toEqual([
    ["secrte", "hiddne", "hidden"].map((name) => `t has no tool "${name}". Its tools: read.`),
    "undefined",
  ]);
  expect(sent).toEqual([]);
});

describe("a change during a pause", () => {
  const tools = { t: { first: write, second: write, echo } };
  const CODE = "await t.echo(); await t.first(); return t.second(2).catch((e) => e.code)";

  test("that loosens the policy does not apply", async () => {
    const { runtime, restart } = rig({ tools });
    const { id } = await runtime.run(CODE);
    const loose = await restart({ policy: { allow: ["*"] }, hints: { readOnly: ["*"] } });
    expect((await loose.approve(id)).pending).toMatchObject([{ tool: "t.second" }]);
  });

  test("that tightens it applies to calls not yet sent, and not to those on record", async () => {
    const { runtime, restart } = rig({ tools, policy: { allow: ["t.second"] } });
    const { id } = await runtime.run(CODE);
    expect((await (await restart({ policy: { deny: ["t.second", "t.echo"] } })).approve(id)).result).toBe("denied");
  });

  test("by which a tool now claims only to read does not apply", async () => {
    const { runtime, restart } = rig({ tools });
    const { id } = await runtime.run(CODE);
    const next = await restart({ tools: { t: { ...tools.t, second: echo } } });
    expect((await next.approve(id)).pending).toMatchObject([{ tool: "t.second" }]);
  });

  test("of schema fails an approved call that no longer fits, unsent", async () => {
    const { runtime, restart, sent } = rig({ connectors: [remote("trusted", {})] });
    const { id } = await runtime.run("return t.go({}).catch((e) => e.code)");
    const next = await restart({ connectors: [remote("trusted", { input: { type: "object", required: ["to"] } })] });
    expect([(await next.approve(id)).result, sent]).toEqual(["invalid_arguments", []]);
  });

  test("of endpoint asks again", async () => {
    const { runtime, restart, sent } = rig({ connectors: [remote("trusted", {})] });
    const { id } = await runtime.run("return t.go({})");
    const next = await restart({ connectors: [remote("trusted", {}, "https://two.example")] });
    expect([(await next.approve(id)).pending[0]?.reason, sent]).toEqual([expect.stringContaining("two.example"), []]);
    expect((await next.approve(id)).result).toBe("went");
  });
});
