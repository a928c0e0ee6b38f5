import { describe, expect, test } from "vitest";
import { echo, rig, write } from "./rig.ts";

const tools = { t: { echo, write } };

describe("a step", () => {
  test("names its calls, also beside other steps, and gives the same value after a pause", async () => {
    const { runtime, restart, sent } = rig({ tools });
    const paused = await runtime.run(`
      const [a, b] = await Promise.all(["a", "b"].map((name) => codemode.step(name, async () => {
        await t.echo(name);
        return codemode.step(name + " inner", async () => [await t.echo(name), Math.random()]);
      })));
      await t.echo("outside");
      return codemode.step("send", () => t.write([a, b]));`);
    expect(paused.pending).toMatchObject([{ step: "send" }]);
    const next = await restart();
    expect((await next.approve(paused.id)).result).toEqual(paused.pending[0]?.args);
    const { calls, steps } = await next.show(paused.id);
    expect(calls.map((call) => call.step).sort()).toEqual(["a", "a inner", "b", "b inner", "send", undefined]);
    expect(steps.find((step) => step.name === "b inner")).toMatchObject({
      parent: "b",
      state: "succeeded",
      value: ["b", expect.any(Number)],
    });
    expect(sent).toHaveLength(6);
  });

  test("that throws is shown as failed, and the program gets the error", async () => {
    const { runtime } = rig();
    const { id, result } = await runtime.run(
      'return codemode.step("s", () => { throw new RangeError("far") }).catch((e) => e.name)',
    );
    expect(result).toBe("RangeError");
    expect((await runtime.show(id)).steps).toMatchObject([
      { name: "s", state: "failed", error: expect.stringContaining("far") },
    ]);
  });
});

describe("a snippet", () => {
  const input = { type: "object", required: ["n"] };
  async function saved(code = "const n: number = input.n; return t.write(n * 2)") {
    const made = rig({ tools });
    const { id } = await made.runtime.run(code, { input: { n: 1 }, approveAll: true, description: "doubles" });
    await made.runtime.snippet.save(id, { name: "double", input });
    return { ...made, id };
  }

  test("is saved from a completed execution, listed, shown and removed", async () => {
    const { runtime, id } = await saved();
    expect(await runtime.snippet.list()).toMatchObject([
      { name: "double", description: "doubles", connectors: ["t"], input },
    ]);
    expect((await runtime.snippet.show("double")).code).toContain("n * 2");
    await expect(runtime.snippet.save(id, { name: "double" })).rejects.toThrow("already named");
    await expect(runtime.snippet.save((await runtime.run("null.x")).id, { name: "bad" })).rejects.toThrow("is error");
    await expect(runtime.snippet.show("duoble")).rejects.toMatchObject({ hint: 'Did you mean "double"?' });
    await runtime.snippet.remove("double");
    expect(await runtime.snippet.list()).toEqual([]);
  });

  test("runs under policy, and is refused wrong input or a missing connector", async () => {
    const { runtime, another } = await saved();
    expect((await runtime.snippet.run("double", { input: { n: 4 } })).pending).toMatchObject([{ args: 8 }]);
    await expect(runtime.snippet.run("double", { input: {} })).rejects.toMatchObject({ code: "invalid_arguments" });
    const code = 'return codemode.run("double", { n: 1 }).catch((e) => e.code)';
    expect((await another({ tools: {} }).run(code)).result).toBe("connector_missing");
  });

  test("is hidden from a scope that lacks its connectors, and from other principals unless it is shared", async () => {
    const { runtime } = await saved();
    const { id } = await runtime.run("return 1", { principal: "a" });
    await runtime.snippet.save(id, { name: "private" });
    await runtime.snippet.save(id, { name: "public", shared: true });
    const code = `const tell = (call) => call.then(() => "seen", (e) => e.code + (e.hint.includes("mean") ? " with a hint" : ""));
      return Promise.all([codemode.run(input), codemode.describe("snippet:" + input), codemode.run(input + "x")].map(tell))`;
    const hidden = ["not_found", "not_found", "not_found"];
    expect((await runtime.run(code, { input: "double", scope: ["other.*"] })).result).toEqual(hidden);
    expect((await runtime.run(code, { input: "private", principal: "b" })).result).toEqual(hidden);
    expect((await runtime.run(code, { input: "public", principal: "b" })).result).toEqual([
      "seen",
      "seen",
      "not_found with a hint",
    ]);
  });

  test("has its code recorded once, however often it runs, at once or after a restart", async () => {
    const { runtime, restart } = await saved("/* the-code */ return input.n * 2");
    const { id } = await runtime.run(`
      const double = (n) => codemode.run("double", { n });
      await codemode.run("double", {}).catch(() => {});
      const early = await Promise.all([1, 2, 3].map(double));
      await t.write(1);
      return [...early, await double(4), await double(5)]`);
    await runtime.snippet.remove("double");
    const next = await restart();
    expect((await next.approve(id)).result).toEqual([2, 4, 6, 8, 10]);
    let journal = "";
    for await (const line of next.export(id)) journal += line;
    expect(journal.match(/the-code/g)).toHaveLength(1);
  });

  test("keeps, in an execution, the version that was first used", async () => {
    const { runtime, restart } = await saved();
    const { id } = await runtime.run(
      'return [await codemode.run("double", { n: 2 }), await codemode.run("double", { n: 3 }), input]',
      { input: "outer" },
    );
    await runtime.snippet.save((await runtime.run("return 0")).id, { name: "double", replace: true });
    expect((await (await restart()).approve(id, { forRun: true })).result).toEqual([4, 6, "outer"]);
  });
});
