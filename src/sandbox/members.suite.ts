import { expect, test } from "vitest";
import { encode } from "../values/codec.ts";
import type { Run } from "./drive.suite.ts";

export function membersSuite(run: Run): void {
  test("a step is announced, then run, then ended with its value", async () => {
    const { requests, value } = await run('\nreturn codemode.step("load", async () =>\n (await svc.a({ n: 1 })).n)');
    expect(value).toBe(1);
    expect(requests).toMatchObject([
      { name: "step", args: '["load"]', line: 2 },
      { name: "a", line: 3 },
      { name: "step.end", args: "[1,1]", line: 2 },
    ]);
  });

  test("a step that throws is marked as failed, and the same error goes on", async () => {
    const source = 'const e = new Error("no"); return codemode.step("s", () => { throw e }).catch((got) => got === e)';
    expect(await run(source)).toMatchObject({ value: true, requests: [{}, { name: "step.fail", args: '[1,"no"]' }] });
  });

  test("a step whose value cannot be encoded fails at its line", async () => {
    const { requests, failure } = await run('\nawait codemode.step("s", () => ({ f() {} }))');
    expect(requests).toMatchObject([{ name: "step" }, { name: "step.fail" }]);
    expect(failure).toMatchObject({ code: "exception", line: 2, message: expect.stringContaining("function") });
    expect(failure?.message).toContain('codemode.step("s") ran, but its value cannot be recorded');
    expect(failure?.hint).toContain("Return plain data");
  });

  test("a tool can be the callback of map, and ignores a trailing undefined but no other argument", async () => {
    const { requests, value } = await run(`await Promise.all([1, 2].map(svc.a)); await svc.a(3, undefined);
      return Promise.all([svc.a(4, 0), svc.a(4, 0, [5]), svc.a(4, undefined, 5)].map((p) => p.catch((e) => e.code)))`);
    expect(requests).toMatchObject([{ args: "1" }, { args: "2" }, { args: "3" }]);
    expect(value).toEqual(Array(3).fill("invalid_arguments"));
  });

  test("a step with no function is refused before it begins", async () => {
    const failure = { line: 1, message: expect.stringContaining("takes a name and a function") };
    expect(await run('await codemode.step("s", 5)')).toMatchObject({ requests: [], failure });
  });

  test("snippets of any form run at once and inside each other, each on its own copy of its input", async () => {
    const snippets = {
      twice: "export default async (x: { n: number }) => { x.n *= 2; await svc.a(); return input.n }",
      both: '```js\nPromise.all([1, input].map((n) => codemode.run("twice", { n })))\n```',
      own: "const input = typeof mine; input",
    };
    const source = `const mine = { n: 5 };
      const runs = [codemode.run("twice", mine), codemode.run("both", 3), codemode.run("own")];
      mine.n = 7;
      return [await Promise.all(runs), mine.n, input]`;
    const { value } = await run(source, { snippets, input: encode("outer") });
    expect(value).toEqual([[10, [2, 6], "undefined"], 7, "outer"]);
  });

  test.each(["null.x", "await svc.fail()"])("%s in a snippet names both its line and the program's", async (fault) => {
    const snippets = { outer: 'await codemode.run("program")', program: `await svc.a();\n\n${fault};` };
    const { failure, requests } = await run('\nawait codemode.run("outer");\n3;', { snippets });
    expect(failure).toMatchObject({ line: 2, message: expect.stringContaining("snippet program, at its line 3") });
    expect(requests.flatMap((request) => ("line" in request ? (request.line ?? []) : []))).toEqual([2]);
  });

  test("a snippet that cannot be read is named", async () => {
    const { failure } = await run('await codemode.run("bad")', { snippets: { bad: "1;\nlet let" } });
    expect(failure).toMatchObject({ line: 1, message: expect.stringContaining("bad cannot be read at its line 2") });
  });
}
