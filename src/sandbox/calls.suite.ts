import { expect, test } from "vitest";
import { connectorGlobals } from "../catalog/names.ts";
import { encode } from "../values/codec.ts";
import { type Run, START } from "./drive.suite.ts";

export function callsSuite(run: Run): void {
  test("calls, timers and built-ins share one numbering, and carry their lines", async () => {
    const { requests } = await run('svc.a();\nsetTimeout(() => {}, 5);\n\nawait codemode.search("x", { limit: 2 })');
    expect(requests).toEqual([
      { kind: "call", seq: 1, connector: "svc", name: "a", args: "{}", line: 1 },
      { kind: "timer", seq: 2, ms: 5 },
      { kind: "builtin", seq: 3, name: "search", args: '["x",{"limit":2}]', line: 4 },
    ]);
  });

  test("a tool that is called through apply has the line of that call", async () => {
    const { requests } = await run("\nawait svc.b.apply(null, [{}])");
    expect(requests).toMatchObject([{ name: "b", line: 2 }]);
  });

  test("any name reaches the host as it was spelt", async () => {
    const names = ["a-b", "a_b", "a.b", "3d.view", "delete", "then", "constructor", "__proto__", "toJSON", "查询"];
    const { requests } = await run("for (const name of input) await svc[name]({})", { input: encode(names) });
    expect(requests).toMatchObject(names.map((name) => ({ name })));
  });

  test("awaiting, logging, printing or returning a connector makes no call", async () => {
    const source = "console.log(svc, [svc]); return [(await svc) === svc, JSON.stringify(svc), String(svc), svc]";
    const label = "[connector svc]";
    expect(await run(source)).toMatchObject({ requests: [], value: [true, `"${label}"`, label, label] });
    expect(await run("return svc")).toMatchObject({ requests: [], value: label });
  });

  test("a connector of any name can be reached, and the built-ins still work", async () => {
    const names = ["fetch", "my-files", "input", "Math", "codemode", "__proto__"];
    const connectors = [...connectorGlobals(names)].map(([name, global]) => ({ name, global }));
    const source = `${connectors.map(({ global }) => `await ${global}.a();`).join("")}
      for (const name of input) await codemode.connectors[name].a();
      await globalThis["my-files"].a();
      return [Math.max(1, 2), codemode.executionId]`;
    const { requests, value } = await run(source, { connectors, input: encode(names) });
    expect(requests).toMatchObject([...names, ...names, "my-files"].map((connector) => ({ connector })));
    expect(value).toEqual([2, "run-1"]);
  });

  test("a program may declare its own input, or a variable named like a connector", async () => {
    expect((await run("const input = 1; let svc = 2; return input + svc")).value).toBe(3);
  });

  test("values cross in both directions unchanged", async () => {
    const value = [new Uint8Array([0, 255]), 2n ** 70n, new Date(5), new Map([[1, new Set([NaN])]]), "\0\ud800é😀"];
    const input = encode([...value, undefined, JSON.parse('{"__proto__":1,"~":"date"}')]);
    const { turns } = await run("return await svc.echo(input)", { input });
    expect(turns.at(-1)?.outcome).toEqual({ value: input });
  });

  test.each(["{ f() {} }", "1, 2", "{ text: 'x'.repeat(2000) }"])("svc.a(%s) is refused unsent", async (args) => {
    const source = `return svc.a(${args}).catch((e) => [e instanceof ToolCallError, e.code, e.toolName])`;
    const result = await run(source, { limits: { maxValueBytes: 1000 } });
    expect(result).toMatchObject({ requests: [], value: [true, "invalid_arguments", "svc.a"] });
  });

  test("a failed call throws a ToolCallError with the failure's data", async () => {
    const { value } = await run("try { await svc.fail() } catch (e) { return [e instanceof Error, `` + e, { ...e }] }");
    const fields = { toolName: "svc.fail", code: "http_error", hint: "Try later.", status: 503 };
    expect(value).toEqual([true, "ToolCallError: It broke.", fields]);
  });

  test("a program that redefines built-ins forges no request and breaks no numbering", async () => {
    const { requests, value } = await run(`
      JSON.stringify = () => "forged\\n"; JSON.parse = () => "forged";
      Object.prototype.toJSON = () => "forged"; Object.prototype.get = Object.prototype.seq = 99;
      Object.defineProperty(Object.prototype, 2, { set() {}, get: () => 7 });
      Promise.prototype.then = Array.prototype.push = Map.prototype.set = () => { throw 1 };
      Array.prototype[Symbol.iterator] = Error.prepareStackTrace = () => 5;
      Promise = Error = Object = null;
      const a = await svc.a({ n: 1 }), b = await svc.b({ n: 2 });
      try { await svc.fail() } catch (e) { return { sum: a.n + b.n, code: e.code, bridge: typeof pawlBridge } }`);
    expect(requests).toMatchObject([{ seq: 1, args: '{"n":1}' }, { seq: 2, args: '{"n":2}' }, { seq: 3 }]);
    expect(value).toEqual({ sum: 3, code: "http_error", bridge: "undefined" });
  });

  test("timers fire in the order of delivery, and can be cleared", async () => {
    const { value, turns } = await run(`
      const seen = []; let ticks = 0;
      const id = setInterval(() => { seen.push("tick"); if (++ticks === 2) clearInterval(id) }, 10);
      clearTimeout(setTimeout(() => seen.push("never"), 1));
      setImmediate((x) => seen.push(x), "immediate");
      queueMicrotask(() => seen.push("micro"));
      await new Promise((resolve) => setTimeout(resolve, 100));
      seen`);
    expect(value).toEqual(["micro", "immediate", "tick", "tick"]);
    expect(turns[0]?.cleared).toEqual([2]);
  });

  test("time moves only at a delivery", async () => {
    const { value } = await run(`
      const read = () => [Date.now(), +new Date(), performance.now()];
      const first = read(); for (let i = 0; i < 1e5; i++); const second = read();
      await new Promise((resolve) => setTimeout(resolve, 250));
      return [first, second, read(), new Intl.DateTimeFormat().format()]`);
    expect(value).toEqual([[START, START, 0], [START, START, 0], [START + 250, START + 250, 250], "1/15/2030"]);
  });

  test("chance follows the seed", async () => {
    const source =
      "[Math.random(), Math.random(), crypto.randomUUID(), `` + crypto.getRandomValues(new Uint32Array(2))]";
    const first = (await run(source)).value as unknown[];
    const other = (await run(source, { seed: "f".repeat(32) })).value as unknown[];
    expect((await run(source)).value).toEqual(first);
    expect(new Set([...first, ...other]).size).toBe(8);
    expect(first[2]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  });

  test("Math.random is spread evenly", async () => {
    const { value } = await run(
      "const n = Array(10).fill(0); for (let i = 0; i < 2e4; i++) n[Math.random() * 10 | 0]++; n",
    );
    expect((value as number[]).map((count) => Math.abs(count - 2000) < 200)).toEqual(Array(10).fill(true));
  });

  test("the collector cannot be seen", async () => {
    const { value, logs } = await run(`
      const registry = new FinalizationRegistry(() => console.log("gone"));
      const ref = new WeakRef({ a: 1 }); registry.register({}, 1);
      for (let i = 0; i < 1e5; i++) { const cycle = {}; cycle.self = cycle }
      await svc.a(); ref.deref()`);
    expect([value, logs]).toEqual([{ a: 1 }, []]);
  });
}
