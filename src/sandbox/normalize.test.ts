import { describe, expect, test } from "vitest";
import { normalize } from "./normalize.ts";

const AsyncFunction = (async () => {}).constructor as new (...parts: string[]) => (hit: unknown) => Promise<unknown>;

async function evaluate(source: string) {
  let runs = 0;
  const value = await new AsyncFunction("hit", normalize(source))((result = 7) => {
    runs++;
    return result;
  });
  return { value, runs };
}

describe("each form runs once and gives its value", () => {
  test.each([
    "return hit()",
    "const a = 1\nhit() // done",
    "await hit();;",
    "({ a: hit() }).a",
    "```js\nreturn hit()\n```",
    "\n````typescript\r\nconst s: string = `\n`\nhit()\n````\n",
    "```\nreturn hit()",
    "```js return hit()```",
    "Here is the program:\n```js\nreturn hit()\n```\nIt gives 7.",
    "Code:\n```js\nreturn hit()\n```",
    "Sure.\n```js\nreturn hit()\n```",
    "/* Such as\n```js\nreturn 1\n```\n*/ return hit()",
    "Code:\n````js\n/* Such as\n```\n1\n```\n*/ return hit()\n````",
    "// The plan\nasync function\n() { return hit() }",
    "const n = await 7\nasync function go() { return hit(n) }\nexport { go as default }",
    "function pick(main) { return hit(main) }\nfunction main() { return pick(7) }",
    "function again(n) { return go(n - 1) }\nexport default function go(n = 1) { return n ? again(n) : hit() }",
    "const n = 7\ntype A = 1\n;[n].map(hit)[0]",
    "const n = 7\ninterface A {}\n(hit)(n)",
    "const n = 7 as number\n[n].map(hit)[0]",
    "const make = () => { return <\nT>() => hit() }\nreturn make()()",
    "namespace N { export type A = 1 }\ndeclare namespace M { export const a: 1 }\nhit()",
    "async () => { return hit() }",
    "(async () => hit());",
    "(async () => { return hit() })()",
    "async function () { return hit() }",
    "export default async function () { return hit() }",
    "export default async function go() { return hit() }",
    "export default async () => hit();",
    "export default (async () => hit())",
    "export default hit()",
    "const go = () => hit()\nexport default go",
    "async function go() { return hit() }\nexport default go\ngo()",
    "export default async function go() { return hit() }\nawait go()",
    "async function go() { return hit() }\nexport { go as default }",
    "export const n = 7\nexport async function main() { return hit(n) }\nexport {}",
    "async function main() { return hit() }",
    "async function main() { return hit() }\nmain()",
    "async function main() { return hit() }\nawait main();",
    "async function main() { return hit() }\nvoid main();",
    "async function main() { return hit() }\nmain",
    "async function main() { return hit() }\nmain().catch(console.error)",
    "async function main() { return hit() }\nconst result = await main(); result",
    "main()\nasync function main() { return hit() }",
    "const main = async () => hit({ main: 7 }.main)",
    "function main(n = 2) { return n ? main(n - 1) : hit() }",
    "const N = 7; function inner() { return hit(N) }\nasync function outer() { return inner() }",
    "\uFEFF#!/usr/bin/env pawl\r\nreturn hit()\r\n",
    "const n: number = 7; return hit(n)",
    "enum E { A = 7 }\nhit(E.A as number) satisfies number",
    "interface A { a: 1 }\nimport type { B } from 'b'\nasync function main(): Promise<number> { return hit()! }",
    "hit<number>(7)",
    "hit<Array<number>>(7)",
    "hit<number | string>(7)",
    "new Map<string, number>([['a', hit()]]).get('a')",
    "const a = 1, b = 2; return a < b && b > (a) ? hit() : 0",
    "const text = `\n\\`\\`\\`\n`; /* export default */ return hit(/}/.test('}') ? 7 : 0)",
    "if (!hit) return 0\nelse return hit()",
  ])("%j", async (source) => {
    expect(await evaluate(source)).toEqual({ value: 7, runs: 1 });
  });
});

test.each([
  "",
  "// nothing",
  "const rows = await Promise.resolve([]); function unused() { hit() }",
  "function a() { hit() }\nfunction b() { hit() }",
  "function main() { hit() }\nreturn",
  "let f; f = () => hit()",
])("%j calls no function and gives nothing", async (source) => {
  expect(await evaluate(source)).toEqual({ value: undefined, runs: 0 });
});

test("every line stays where it was", () => {
  const source = "```ts\ntype A = {\n a: 1\n}\nexport\ndefault\nasync () => {\n  here()\n}\n```";
  expect(normalize(source).split("\n")[7]).toContain("here()");
});

test.each([
  ["\n\nlet = ;", 3],
  ["const a: number = 1\n\nconst b = (;", 3],
  ["let a: string\nlet a: string", 2],
  ["if (a) {\n  b()\n\n", 2],
  ["1\n}); (function () {", 2],
  ["\nimport fs from 'node:fs'", 2],
  ["\nexport * from 'x'", 2],
  ["```js\nawait hit()\n```\nOutput:\n```\n7\n```", 3],
  ["Here (untested):\n```ts\nconst a: 7 = hit();\n```\nThen:\n```\nhit()\n```", 4],
  ["namespace N {\n  export const a = 1\n}\nN.a", 2],
])("%j is a syntax error on line %i", (source, line) => {
  expect(() => normalize(source)).toThrow(expect.objectContaining({ code: "syntax", line }));
});

test("nesting too deep to parse is a syntax error", () => {
  expect(() => normalize("[".repeat(200_000))).toThrow(expect.objectContaining({ code: "syntax" }));
});

test("a million spaces after what looks like a fence are passed", () => {
  expect(normalize(`/*\n~~~${" ".repeat(1_000_000)}!*/ 1`)).toContain("return (1)");
});

test("TypeScript that would take exponential time is refused, and a few levels of it run", async () => {
  const nested = (depth: number) => `const a: 1 = ${"<a>(".repeat(depth)}hit()${")".repeat(depth)}; a`;
  expect(() => normalize(nested(60))).toThrow("nested too deeply");
  expect(await evaluate(nested(8))).toEqual({ value: 7, runs: 1 });
});
