import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { refused } from "./fixtures/compile.ts";
import { schemaToTypeScript as withDefaults } from "./schema-to-type.ts";

/** The short form, unless a test asks for the open one. */
const schemaToTypeScript: typeof withDefaults = (schema, name, options) =>
  withDefaults(schema, name, { open: false, ...options });

test("by default an object takes the keys that its schema does not list", () => {
  expect(withDefaults({ type: "object", properties: { a: { type: "number" } } })).toContain("[key: string]");
});

const string = { type: "string" };
const number = { type: "number" };
const object = (properties, more = {}) => ({ type: "object", properties, required: Object.keys(properties), ...more });

function check(schema, good, bad, options = {}) {
  const statement = (value) => `const value: T = ${value};`;
  const text = schemaToTypeScript(schema, "T", options);
  expect(refused(text, [...good, ...bad].map(statement))).toEqual(bad.map(statement));
  return text;
}

test("properties beside a reference appear with those that it refers to", () => {
  const schema = { $ref: "#/$defs/base", ...object({ b: number }), $defs: { base: object({ a: string }) } };
  check(schema, ['{ a: "", b: 1 }'], ['{ a: "" }', "{ b: 1 }"]);
});

test("a schema that refers to itself becomes a recursive type", () => {
  const schema = object({ id: number, children: { type: "array", items: { $ref: "#" } } });
  const text = check(schema, ["{ id: 1, children: [{ id: 2, children: [] }] }"], ["{ id: 1, children: [{ id: 2 }] }"]);
  expect(text).toBe("type T = { id: number; children: T[] };\n");
});

test("all 20 objects of a oneOf are typed", () => {
  const all = [...Array(20).keys()];
  const schema = { oneOf: all.map((n) => object({ kind: { const: n }, [`field${n}`]: number })) };
  const instances = (value) => all.map((n) => `{ kind: ${n}, field${n}: ${value} }`);
  check(schema, instances("1"), instances('""'));
});

test("a description stays a comment, whatever it holds", () => {
  const description = "a */ type Leak = 1; /* **// \u2028\u001b[2J\n@ts-expect-error";
  const text = schemaToTypeScript(object({ a: { ...string, description, default: "*/" } }, { description }), "T");
  expect(refused(text, ['const a: T = { a: "" };', "let b: Leak;"])).toEqual(["let b: Leak;"]);
  expect(text).not.toContain("\u001b");
});

test("what is used twice is named, and what is used once is written in place", () => {
  const [point, size] = [{ $ref: "#/$defs/point" }, { $ref: "#/$defs/size" }];
  const $defs = { point: object({ x: number }), size: object({ w: number }), unused: object({ u: number }) };
  expect(schemaToTypeScript(object({ from: point, to: { ...point }, size }, { $defs }), "Line")).toBe(
    "type Line = { from: Point; to: Point; size: { w: number } };\ntype Point = { x: number };\n",
  );
});

test("references resolve by id, by anchor and by escaped pointer", () => {
  const $defs = {
    one: { $id: "nested/one.json", $ref: "#/$defs/inner", $defs: { inner: number } },
    two: { $anchor: "two", type: "boolean" },
    "a/b %": string,
  };
  const properties = { a: { $ref: "nested/one.json" }, b: { $ref: "#two" }, c: { $ref: "#/$defs/a~1b%20%25" } };
  expect(
    schemaToTypeScript(object({ ...properties, d: { $ref: "gone.json" } }, { $id: "https://a.test/", $defs })),
  ).toBe("type Schema = { a: number; b: boolean; c: string; d: unknown };\n");
});

test("tuples of old and new drafts read alike", () => {
  const old = { type: "array", items: [string, number], additionalItems: false, minItems: 1 };
  const recent = { type: "array", prefixItems: [string, number], items: false, minItems: 1 };
  expect(check(old, ['[""]', '["", 1]'], ["[]", '["", 1, 1]'])).toBe(schemaToTypeScript(recent, "T"));
});

test("OpenAPI's nullable, files, dates and read-only properties are understood", () => {
  const schema = object({
    a: { ...string, nullable: true },
    b: { enum: [1], "x-nullable": true },
    c: { type: "file" },
    d: { ...string, format: "date-time" },
    id: { ...number, readOnly: true },
  });
  const good = ["{ a: null, b: null, c: new Uint8Array(), d: new Date() }", '{ a: "", b: 1, c: "", d: "", id: 1 }'];
  check(schema, good, ['{ a: new Date(), b: 1, c: "", d: "" }', '{ a: "", b: 1, c: 1, d: "" }']);
});

test("a discriminator selects among children that extend the parent that lists them", () => {
  const ref = (name) => ({ $ref: `#/$defs/${name}` });
  const discriminator = { propertyName: "kind", mapping: { cat: "#/$defs/Cat" } };
  const $defs = {
    Pet: object({ kind: string }, { oneOf: [ref("Cat"), ref("Dog")], discriminator }),
    Cat: { allOf: [ref("Pet"), object({ lives: number })] },
    Dog: { allOf: [ref("Pet"), object({ bark: string })] },
  };
  check(
    { ...ref("Pet"), $defs },
    ['{ kind: "cat", lives: 9 }', '{ kind: "Dog", bark: "" }'],
    ['{ kind: "cat", bark: "" }'],
  );
});

test("only the open form takes properties that are not listed", () => {
  check(object({ a: number }), [], ["{ a: 1, b: 1 }"]);
  check(object({ a: number }), ["{ a: 1, b: 1 }"], ['{ a: "" }'], { open: true });
});

test("a type never takes the name of a built-in that it may need, or a keyword", () => {
  const date = object({ at: { ...string, format: "date-time" } }, { title: "date" });
  const text = schemaToTypeScript(object({ a: date, b: date }), "class");
  expect(refused(text, ["const c: Class = { a: { at: new Date() }, b: { at: '' } };"])).toEqual([]);
});

const nest = (times, wrap, seed = string) => Array.from({ length: times }).reduce(wrap, seed);
const chain = (link) => {
  const links = Array.from({ length: 5000 }, (_, n) => [`d${n}`, link(() => ({ $ref: `#/$defs/d${n + 1}` }))]);
  return { $ref: "#/$defs/d0", $defs: Object.fromEntries(links) };
};
const loop = { type: "object", properties: {} };
loop.properties.self = loop;
const choice = (n) => ({ anyOf: [object({ [`a${n}`]: string }), object({ [`b${n}`]: string })] });

test.each([
  ["50,000 levels deep", nest(50_000, (inner) => object({ inner }))],
  ["doubling at each of 60 levels", nest(60, (inner) => object({ a: inner, b: inner }))],
  ["a cycle of objects", loop],
  ["a reference to itself alone", { anyOf: [{ $ref: "#" }, string], allOf: [{ $ref: "#" }] }],
  ["a long chain of references", chain((next) => next())],
  ["a long chain of doubled references", chain((next) => ({ allOf: [next(), next()] }))],
  ["a product of 40 unions", { allOf: Array.from({ length: 40 }, (_, n) => choice(n)) }],
  ["an enum of 200,000 values", { type: "number", enum: [...Array(200_000).keys()] }],
  ["keywords of the wrong kind", { type: 3, properties: [], required: true, items: "x", enum: {}, oneOf: 1, $ref: {} }],
])("a schema that is %s gives a bounded type that compiles", (_, schema) => {
  const text = schemaToTypeScript(schema, "T");
  expect(text.length).toBeLessThan(10_000);
  expect(refused(text, ["let value: T;"])).toEqual([]);
});

test("no open type rejects a value that a validator accepts", () => {
  const key = fc.constantFrom("a", "b", "valueOf");
  const { value, schema } = fc.letrec((tie) => {
    const some = fc.array(tie("schema"), { minLength: 1, maxLength: 2 });
    const kind = fc.constantFrom("object", "array", "string", "integer", "null");
    const scalar = fc.constantFrom(null, 1, -1.5, "x", true);
    const values = [
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ];
    const keywords = [
      ...["allOf", "anyOf", "oneOf", "prefixItems"].map((name) => some.map((list) => ({ [name]: list }))),
      ...["items", "additionalProperties", "not"].map((name) => tie("schema").map((inner) => ({ [name]: inner }))),
      fc.record({ properties: fc.dictionary(key, tie("schema")) }),
      fc.record({ patternProperties: fc.dictionary(key, tie("schema")) }),
      fc.record({ required: fc.uniqueArray(key) }),
      fc.record({ type: fc.uniqueArray(kind, { minLength: 1 }) }),
      fc.record({ const: tie("value") }),
    ];
    const merged = fc
      .array(fc.oneof(...keywords), { minLength: 1, maxLength: 3 })
      .map((all) => Object.assign({}, ...all));
    return {
      value: fc.oneof({ maxDepth: 2, depthIdentifier: "value" }, scalar, ...values),
      schema: fc.oneof({ maxDepth: 3 }, fc.record({ type: kind }), { arbitrary: merged, weight: 6 }),
    };
  });
  const ajv = new Ajv2020({ strict: false, ownProperties: true });
  const schemas = fc.sample(schema, { seed: 1, numRuns: 150 });
  const values = fc.sample(value, { seed: 2, numRuns: 30 });
  const statements = schemas.flatMap((each, n) => {
    // Ajv's deep equality calls `valueOf`.
    const comparable = values.filter((one) => !/"const".*valueOf|valueOf.*"const"/.test(JSON.stringify([each, one])));
    const validate = ajv.compile(each);
    return comparable.filter((one) => validate(one)).map((one) => `const value: T${n} = ${JSON.stringify(one)};`);
  });
  expect(statements.length).toBeGreaterThan(1000);
  expect(
    refused(schemas.map((each, n) => schemaToTypeScript(each, `T${n}`, { open: true })).join(""), statements),
  ).toEqual([]);
});

test("a tuple may hold lists of itself as optional and rest elements", () => {
  const lists = { type: "array", items: { $ref: "#" } };
  check({ type: ["array", "null"], prefixItems: [lists], items: false }, ["[[null, []]]", "null"], ["1"]);
  check({ type: ["array", "null"], prefixItems: [number], items: lists }, ["[1, [null]]"], ['[""]']);
});

test("a discriminator's mapping to what is no reference is passed over", () => {
  const discriminator = { propertyName: "kind", mapping: { odd: { toString: 1 } } };
  const schema = { oneOf: [{ $ref: "#/$defs/cat" }], discriminator, $defs: { cat: object({ a: string }) } };
  expect(schemaToTypeScript(schema, "T")).toBe('type T = { a: string } & { kind: "cat" };\n');
});

test("thousands of references to one schema of 50,000 keys still give a type", () => {
  const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, value()]));
  const keys = many(50_000, () => 1);
  const $defs = { large: { ...keys, ...string, description: "Large.", default: keys } };
  const properties = many(5000, () => ({ $ref: "#/$defs/large" }));
  expect(schemaToTypeScript(object(properties, { $defs }), "T")).toContain("/** Large. */\n  k4999: string;");
});
