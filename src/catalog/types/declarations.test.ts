import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUILTIN_DECLARATIONS } from "./builtins.ts";
import { declareConnectors } from "./declarations.ts";
import { connectorOf, refused } from "./fixtures/compile.ts";

const string = { type: "string" };
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

test("a connector is one constant, with comments, marks, examples and the types of results", () => {
  const amount = { type: "number", description: "In cents.", minimum: 1 };
  const bank = connectorOf("my-bank", [
    { name: "pay-out", description: "Pays.", input: object({ amount }), output: string, examples: [{ amount: 5 }] },
    { name: "list", input: { type: "object", properties: { after: string } } },
  ]);
  const [pay, list] = bank.tools;
  const tools = [
    { ...pay, asks: "always" },
    { ...list, observed: object({ id: string }) },
  ];
  expect(declareConnectors([{ ...bank, tools, instructions: "Be careful." }])).toBe(`/** ("my-bank") Be careful. */
declare const my_bank: {
  /** [asks approval] ("pay-out") Pays. @example pay_out({"amount":5}) */
  pay_out(args: {
    /** In cents. @minimum 1 */
    amount: number;
  }): Promise<string>;
  /** [result type observed, not declared] */
  list(args?: { after?: string }): Promise<{ id: string }>;
};
`);
  expect(declareConnectors([{ ...bank, tools }], { comments: false })).not.toContain("/*");
});

test("tools with awkward names can each be called, and in the open form by their original names", () => {
  const names = [
    "a-b",
    "a_b",
    "a.b",
    "3d.view",
    "delete",
    "then",
    "constructor",
    "__proto__",
    "查询",
    "new",
    "get",
    'x*/"',
  ];
  const t = connectorOf(
    "t",
    names.map((name, n) => ({ name, input: object({ n: { const: n } }) })),
  );
  const calls = t.tools.map(({ identifier }, n) => `t.${identifier}({ n: ${n} });`);
  const wrong = 't["a-b"]({ n: 1 });';
  const originals = names.map((name, n) => `t[${JSON.stringify(name)}]({ n: ${n} });`);
  expect(refused(declareConnectors([t]), calls)).toEqual([]);
  expect(refused(declareConnectors([t], { open: true }), [...calls, ...originals, wrong])).toEqual([wrong]);
});

const NAMES = ["Event", "Response", "Record", "Promise", "Date", "string", "a-b", "a_b", "AB", "1", "查询"];
const shared = { components: { schemas: Object.fromEntries(NAMES.map((name) => [name, object({ [name]: string })])) } };
const mixed = [{ name: "delete", input: object({ id: string }), output: { allOf: NAMES.map(ref) } }];

test("connectors and types named like the platform's compile and are typed", () => {
  const names = ["fetch", "event", "process", "Response", "string", "keyof", "Math", "input"];
  const connectors = names.map((name) => connectorOf(name, mixed, { shared }));
  const good = connectors.map(({ global }) => `(await ${global}.delete({ id: "" }))["a-b"].length;`);
  const bad = connectors.map(({ global }) => `${global}.delete({ id: 1 });`);
  expect(refused(BUILTIN_DECLARATIONS + declareConnectors(connectors), [...good, ...bad])).toEqual(bad);
});

test("declarations compile beside the DOM library, whichever of its globals a connector is named for", () => {
  const libs = readdirSync("node_modules/@typescript").find((name) => name.startsWith("typescript-"));
  const dom = readFileSync(join("node_modules/@typescript", libs, "lib/lib.dom.d.ts"), "utf8");
  const names = new Set([...dom.matchAll(/^declare \w+ (\w+)/gm)].map((match) => match[1]));
  expect([...names]).toEqual(expect.arrayContaining(["name", "event", "fetch"]));
  const connectors = [...names].map((name) => connectorOf(name, mixed, { shared }));
  const text = BUILTIN_DECLARATIONS + declareConnectors(connectors);
  expect(refused(text, ['fetch.delete({ id: "" });'], "es2023,dom")).toEqual([]);
});

test("a shared type is lenient only if an argument uses it", () => {
  const fields = { at: { ...string, format: "date-time" }, id: { ...string, readOnly: true } };
  const schemas = { Sent: object(fields), Got: object(fields) };
  const api = connectorOf("api", [{ name: "put", input: ref("Sent"), output: ref("Got") }], {
    shared: { components: { schemas } },
  });
  const call = "const got = await api.put({ at: new Date() }); got.at.length + got.id.length;";
  expect(refused(declareConnectors([api]), [call, "api.put();"])).toEqual(["api.put();"]);
});

test("a reference is looked for in the tool's own schema before the shared one", () => {
  const input = { ...object({ own: { $ref: "#/$defs/a" }, other: { $ref: "#/$defs/b" } }), $defs: { a: string } };
  const api = connectorOf("api", [{ name: "f", input }], {
    shared: { $defs: { a: { type: "null" }, b: { type: "number" } } },
  });
  expect(declareConnectors([api])).toContain("{ own: string; other: number }");
});

test("the open form passes whatever may run, and reads no output schema", () => {
  const input = object({ text: string, list: { type: "array", items: string }, meta: { type: "object" } });
  const unread = Object.defineProperty({ name: "f", input }, "output", { get: () => expect.unreachable() });
  const text = declareConnectors([connectorOf("api", [unread], { values: "json" })], { open: true });
  const good = '(await api.f({ text: new Date(), list: [""] as const, meta: new Error(), more: 1 })).any.thing;';
  const bad = "api.f({ text: 1, list: [], meta: {} });";
  expect(refused(text, [good, bad])).toEqual([bad]);
});

test("shared schemas that repeat one object without end stay bounded", () => {
  const bomb = Array.from({ length: 35 }).reduce((inner) => object({ a: inner, b: inner }), string);
  const api = connectorOf("api", [{ name: "f", input: ref("Bomb") }], {
    shared: { components: { schemas: { Bomb: bomb } } },
  });
  expect(declareConnectors([api]).length).toBeLessThan(2_000_000);
});

test("the built-ins are typed as a program uses them", () => {
  const statements = [
    '(await codemode.search("x")).results[0].signature.length;',
    '(await codemode.describe("x")).omitted.join();',
    '(await codemode.step("x", async () => 1)).toFixed();',
    'await codemode.run("x", input.rows); await codemode.connectors["a-b"].f(); codemode.executionId.length;',
    "try {} catch (error) { if (error instanceof ToolCallError) error.toolName.length + error.status; }",
  ];
  expect(refused(BUILTIN_DECLARATIONS, [...statements, "codemode.serch();"])).toEqual(["codemode.serch();"]);
});

test("a read-only property is not required of an argument, whichever part of an allOf requires it", () => {
  const Base = { type: "object", properties: { id: { ...string, readOnly: true }, size: { type: "integer" } } };
  const input = { allOf: [ref("Base"), { required: ["id", "size"] }] };
  const api = connectorOf("api", [{ name: "f", input }], { shared: { components: { schemas: { Base } } } });
  expect(refused(declareConnectors([api]), ["api.f({ size: 1 });", "api.f({});"])).toEqual(["api.f({});"]);
  expect(refused(declareConnectors([api], { open: true }), ["api.f({ size: 1n, id: new Date() });"])).toEqual([]);
});
