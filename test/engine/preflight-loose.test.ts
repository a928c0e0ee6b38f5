import { expect, test } from "vitest";
import { RESERVED_GLOBALS } from "../../src/catalog/names.ts";
import { checkedRig } from "./preflight-tools.ts";

const PAY = 'bank.transfer({ to: "a", amount: 1 })';
const BAD = 'bank.transfer({ to: "a" })';

const LOOSE = {
  "values that change": [
    'let s = "open"; await bank.set_state({ state: s });',
    'let s = "nope"; s = "open"; await bank["set-state"]({ state: s });',
    'let n = "1"; n = 1; await bank.transfer({ to: "a", amount: n });',
    'let n = "1"; [n] = [1]; await bank.transfer({ to: "a", amount: n });',
    'let n = "1"; n++; await bank.transfer({ to: "a", amount: n });',
    'let n = null; for (n of [1]) await bank.transfer({ to: "a", amount: n });',
    'const n = "1"; { const n = 1; await bank.transfer({ to: "a", amount: n }); }',
    'const n = "1"; await [1].map((n) => bank.transfer({ to: "a", amount: n }))[0];',
    'const a = {}; a.to = "a"; a.amount = 1; await bank.transfer(a);',
    'const a = { to: "a" }; Object.assign(a, { amount: 1 }); await bank.transfer(a);',
    'const a = { to: "a" }; const b = a; b.amount = 1; await bank.transfer(a);',
    'const tags = [1]; tags[0] = "x"; await bank.transfer({ to: "a", amount: 1, tags });',
  ],
  "arguments that fit": [
    'await bank.transfer({ to: "a", amount: [1].find(Boolean), extra: true });',
    'await bank.transfer({ to: "a", amount: 1, tags: undefined });',
    'await bank.transfer({ ...JSON.parse(\'{"to":"a"}\'), amount: 1 });',
    'await bank.transfer({ to: 1, amount: 1, ...{ to: "a" } });',
    'await bank.transfer(...[{ to: "a", amount: 1 }]);',
    'const key = "amount"; await bank.transfer({ to: "a", [key]: 1 });',
    'await bank.transfer({ to: "a", amount: "2" * 2 });',
    'await bank.transfer({ to: "a", amount: input ? "x" : 1 });',
    'const s = "en"; await bank.set_state({ state: "op" + s });',
    'await bank.pay({ by: String("wire"), id: "x" });',
    "await my_calendar.book({ at: new Date() });",
    'await bank.typed({ to: "a", n: "5" });',
    'await bank.lenient({ n: "5", m: "x" });',
    "await bank.lenient({ n: String(5) });",
    'await bank.unchecked({ n: "x" });',
    "const send = (args, options) => bank.open(args, options); await send({}); await bank.open({}, undefined);",
    "await Promise.all([{}].map((item, index, all) => bank.open(item, index, all)));",
    "await bank.open(); await bank.open(undefined); await bank.open([1]);",
  ],
  "wrong types that are stripped": [
    'const n: string = 1 as any; await bank.transfer({ to: "a", amount: n });',
    'const a: Missing<Other> = { to: "a", amount: 1 }; await bank.transfer(a!);',
    'enum S { Open = "open" } await bank.set_state({ state: S.Open });',
    '/** @type {string} */ const n = 1; await bank.transfer({ to: "a", amount: n });',
    `function f(a, b) { return a; } f(); f(1, 2, 3); const o = {}; o.x = 1; o.y?.z; new Date() - 1; await ${PAY};`,
  ],
  "names that exist after all": [
    `total = 1; for (i = 0; i < 2; i++) total += i; for (k in { a: 1 }) k; await ${PAY}; return total;`,
    `globalThis.made = 1; await ${PAY}; return made;`,
    `Object.assign(globalThis, { made: 1 }); await ${PAY}; return made;`,
    `this.made = 1; await ${PAY}; return made;`,
    `eval("var made = 1"); await ${PAY}; return made;`,
    `with ({ made: 1 }) made; await ${PAY};`,
    `{ function f() {} var v = 1; } f(v); await ${PAY}; return arguments.length;`,
    `if (typeof window !== "undefined") document.title; await ${PAY};`,
    `if (globalThis.process) process.exit(); await ${PAY};`,
    `out: for (;;) break out; class A { x = 1; #y; m() { return this.#y; } } await ${PAY};`,
    `await ${PAY}; return [${[...RESERVED_GLOBALS].filter((name) => !/^(eval|Function|globalThis|Temporal|Atomics|SharedArrayBuffer)$/.test(name))}].length;`,
    `await ${PAY}; { const bank = { mine: () => 1 }; bank.mine(); }`,
    `const b = bank; const { open } = b; await open(); await bank[["op", "en"].join("")]();`,
    `if ("close" in bank) await bank.close(); await ${PAY};`,
  ],
  "faults that are handled or never reached": [
    `try { await ${BAD}; } catch {}`,
    "try { await bank.nope(); missing; } catch {}",
    `await ${BAD}.catch(() => {});`,
    `await ${BAD}.then(() => {}, () => {});`,
    `await ${BAD}.then(() => {}).catch(() => {});`,
    `await Promise.allSettled([${BAD}]);`,
    `await Promise.any([${BAD}, ${PAY}]);`,
    `const all = [1].map(async () => { await ${BAD}; }); await Promise.allSettled(all);`,
    `const p = ${BAD}; try { await p; } catch {}`,
    `async function f() { await ${BAD}; } try { await f(); } catch {}`,
    `const safely = async (f) => { try { return await f(); } catch {} }; await safely(() => ${BAD});`,
    `try { await ${BAD}; } finally { return 1; }`,
    `async function main() { await ${PAY}; missing; } await main().catch(() => {});`,
    `function unused() { missing; } await ${PAY}; return 1;`,
    `const DRY = true; if (!DRY) await ${BAD}; DRY || missing; await ${PAY};`,
    `await ${PAY}; return 1; missing;`,
  ],
  "every form of program": [
    `\uFEFF#!/usr/bin/env node\r\nawait ${PAY};\r\n`,
    `Here it is:\n\`\`\`ts\nawait ${PAY};\n\`\`\`\nDone.`,
    `async () => { await ${PAY}; }`,
    `async function (input) { await ${PAY}; }`,
    `export default async function main() { await ${PAY}; }`,
    `export const n = 1; export async function main() { await ${PAY}; }`,
    `(async () => { await ${PAY}; })();`,
    `/// <reference path="other.d.ts" />\n${PAY}`,
  ],
};

test.each(Object.entries(LOOSE))("loose JavaScript passes: %s", async (_kind, programs) => {
  const { runtime } = checkedRig();
  for (const program of programs) {
    const { status, error, warnings } = await runtime.run(program);
    expect.soft({ status, error }, program).toEqual({ status: "completed", error: undefined });
    expect.soft(warnings.join(), program).not.toContain("before it ran");
  }
});

test.each([
  `try { await ${PAY}; } catch (e) { process.exit(1); }`,
  `await ${PAY}.catch(() => process.exit(1));`,
  `await ${PAY}.then(() => {}, () => process.exit(1));`,
  "if (!r) process.exit(0);",
  'if (!r) throw new ValidationError("x");',
  "switch (r) { case 5: break; default: assertNever(1); }",
  'if (Object.keys(bank).includes("nope")) await bank.nope();',
  'const mode = "a"; if (mode === "b") await bank.dry();',
  `r ? 1 : await ${BAD};`,
  "r ?? missing;",
  "let n = r; n ||= missing;",
  "const { n = missing } = { n: r };",
  "r.nothing?.f(missing);",
  "r.nothing?.[missing];",
  `for (const x of [r]) if (!x) await ${BAD};`,
  `for (const x of [r]) { if (x) continue; await ${BAD}; }`,
  "out: { for (;;) if (r) break out; missing; }",
  `if (r) return r; await ${BAD};`,
  `for (const n of [1, 2]) { try { return await ${PAY}; } catch {} } throw new RetryError();`,
  "function die() { process.exit(1); } if (!r) die();",
])("a fault that may not be reached is a warning, and the program runs: %s", async (line) => {
  const program = `await ${PAY}; const r = await bank.balance({ of: "a" });\n${line}`;
  const { status, warnings } = await checkedRig().runtime.run(program);
  expect({ status, warnings }).toEqual({
    status: "completed",
    warnings: [expect.stringMatching(/^Line 2 fails if it is reached: \S/)],
  });
});
