import { describe, expect, test } from "vitest";
import { rig, write } from "./rig.ts";

describe("edited arguments", () => {
  const input = { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] };
  const options = {
    tools: { t: { pay: { ...write, input } } },
    policy: { deny: [{ tool: "t.pay", when: { amount: { gt: 100 } } }] },
  };

  test("are sent, and the journal keeps both and who decided", async () => {
    const { runtime, restart } = rig(options);
    const { id } = await runtime.run(
      "const paid = await t.pay({ amount: 90 }); return [paid, await t.pay({ amount: 1 })]",
    );
    await runtime.approve(id, { args: { amount: 9 }, by: "ops" });
    const next = await restart();
    expect((await next.approve(id)).result).toEqual([{ amount: 9 }, { amount: 1 }]);
    expect((await next.show(id)).calls[0]).toMatchObject({
      args: { amount: 9 },
      originalArgs: { amount: 90 },
      decisions: [{ verdict: "approve", by: "ops", at: expect.stringMatching(/Z$/) }],
    });
  });

  test.each([
    [{ sum: 9 }, "invalid_arguments"],
    [{ amount: 900 }, "denied"],
  ])("such as %o are refused, and the call still waits", async (args, code) => {
    const { runtime, another, sent } = rig(options);
    const { id, pending } = await runtime.run("await t.pay({ amount: 90 })");
    await expect(runtime.approve(id, { args })).rejects.toMatchObject({ code });
    expect((await runtime.show(id)).pending).toEqual(pending);
    const blind = await another({ tools: {} }).approve(id, { args });
    expect(blind.pending).toMatchObject([{ args: { amount: 90 }, reason: expect.stringContaining("refused") }]);
    expect(sent).toEqual([]);
  });

  test("are matched by a repair, as are the program's own", async () => {
    const { runtime, sent } = rig(options);
    const { id } = await runtime.run("await t.pay({ amount: 90 }); null.x");
    await runtime.approve(id, { args: { amount: 9 } });
    const second = await runtime.retry(id, "await t.pay({ amount: 90 }); null.x");
    expect((await runtime.retry(second.id, "return t.pay({ amount: 9 })")).result).toEqual({ amount: 9 });
    expect(sent).toHaveLength(1);
  });
});

describe("a standing approval", () => {
  const tools = { t: { write, other: write } };
  const FIFTY = "for (let n = 0; n < 50; n++) await t.write(n)";

  test("for the run covers that tool in that execution alone", async () => {
    const { runtime, sent } = rig({ tools });
    const { id } = await runtime.run(`${FIFTY}; await t.other()`);
    expect((await runtime.approve(id, { forRun: true })).pending).toMatchObject([{ tool: "t.other" }]);
    expect(sent).toHaveLength(50);
    expect((await runtime.show(id)).calls[1]?.covered).toBe("the approval of call 1");
    expect((await runtime.run(FIFTY)).status).toBe("paused");
  });

  test("for always is a rule of one principal, which deny outranks and which can be removed", async () => {
    const { runtime, another } = rig({ tools });
    const run = (on = runtime, principal = "a") => on.run(FIFTY, { principal });
    await runtime.approve((await run()).id, { always: true, by: "ops" });
    expect((await run(another())).status).toBe("completed");
    expect((await run(runtime, "b")).status).toBe("paused");
    expect((await run(another({ policy: { deny: ["t.write"] } }))).status).toBe("error");
    expect(await runtime.rule.list()).toMatchObject([{ tool: "t.write", principal: "a", by: "ops" }]);
    await runtime.rule.remove("t.write");
    expect((await run()).status).toBe("paused");
    await expect(runtime.rule.remove("t.write")).rejects.toMatchObject({ code: "not_found" });
  });
});

test("an approval is bound to the situation that was shown with it", async () => {
  let folder = "/a";
  const listing = { tools: [{ name: "run", situation: async () => `in ${folder}` }] };
  const call = async (_tool: string, _args: unknown, context: { situation?: string }) => context.situation;
  const { runtime, sent } = rig({
    connectors: [{ name: "sh", trust: "local", values: "any", list: async () => listing, call }],
  });
  const { id, pending } = await runtime.run("return sh.run()");
  expect(pending[0]?.reason).toContain("in /a");
  folder = "/b";
  expect([(await runtime.approve(id)).pending[0]?.reason, sent]).toEqual([expect.stringContaining("in /b"), []]);
  expect((await runtime.approve(id)).result).toBe("in /b");
});
