import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode, MAX_DEPTH } from "./codec.ts";

const seeded = { seed: 1, numRuns: 500 };
const failure = (code: string, text = "") => expect.objectContaining({ code, message: expect.stringContaining(text) });
const nest = (depth: number, leaf: unknown, wrap = (inner: unknown): unknown => [inner]) =>
  Array.from({ length: depth }).reduce(wrap, leaf);

test.each([
  [undefined, '~{"~":"undefined"}'],
  [-0, '~{"~":"number","v":"-0"}'],
  [Number.NaN, '~{"~":"number","v":"NaN"}'],
  [-12n, '~{"~":"bigint","v":"-12"}'],
  [new Date(5), '~{"~":"date","v":5}'],
  [new Date(Number.NaN), '~{"~":"date","v":null}'],
  [new Map([[1, "a"]]), '~{"~":"map","v":[1,"a"]}'],
  [new Set([1]), '~{"~":"set","v":[1]}'],
  [new TypeError("no"), '~{"~":"error","v":["TypeError","no"]}'],
  [/a\/b/giu, '~{"~":"regexp","v":["a\\\\/b","giu"]}'],
  [Uint8Array.of(1, 2), '~{"~":"Uint8Array","v":"AQI="}'],
  [Uint8Array.of(1, 2).buffer, '~{"~":"ArrayBuffer","v":"AQI="}'],
  [Int16Array.of(9, -2).subarray(1), '~{"~":"Int16Array","v":"/v8="}'],
  [{ "~": "date", v: 5 }, '{"~":"date","v":5}'],
  [{ "~": "date", v: 5n }, '~{"~~":"date","v":{"~":"bigint","v":"5"}}'],
  ["~\0\ud800\n", '"~\\u0000\\ud800\\n"'],
])("%o keeps the text that journals hold, and comes back unchanged", (value, text) => {
  expect(encode(value)).toBe(text);
  expect(decode(text)).toStrictEqual(value);
});

test("plain JSON is written as JSON.stringify writes it", () => {
  const isPlain = fc.property(fc.json({ stringUnit: "binary" }), (json) => {
    const text = JSON.stringify(JSON.parse(json));
    expect(encode(JSON.parse(text))).toBe(text);
  });
  fc.assert(isPlain, seeded);
});

test("any mix of values and awkward keys comes back unchanged, and fits a limit of exactly its size", () => {
  const key = fc.constantFrom("~", "~~", "~a", "v", "__proto__", "toJSON", "", "é", "1");
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  const survives = fc.property(fc.anything({ key, maxDepth: 4, stringUnit: "binary", ...kinds }), (value) => {
    const text = encode(value);
    expect(decode(text)).toEqual(value);
    expect(encode(decode(text), Buffer.byteLength(text))).toBe(text);
    expect(() => encode(value, Buffer.byteLength(text) - 1)).toThrow(failure("too_large"));
  });
  fc.assert(survives, seeded);
});

test("a Buffer comes back as bytes that share no memory", () => {
  const bytes = decode(encode(Buffer.from("hi"))) as Uint8Array;
  expect(bytes).toStrictEqual(Uint8Array.of(104, 105));
  expect(bytes.buffer.byteLength).toBe(2);
});

test("an instance gives its toJSON or else its own properties, and an error keeps its name", () => {
  class Point {
    x = 1;
  }
  expect(encode([new URL("https://a.example/"), new Point(), Object(2)])).toBe('["https://a.example/",{"x":1},2]');
  const error = decode(encode(Object.assign(new Error("no"), { name: "ToolCallError" })));
  expect(String(error)).toBe("ToolCallError: no");
});

test("values from another realm are recognized", () => {
  const foreign = runInNewContext("({ at: new Date(1), all: [new Set([1])] })");
  expect(decode(encode(foreign))).toStrictEqual({ at: new Date(1), all: [new Set([1])] });
});

test("what is not data is refused by its path", () => {
  expect(() => encode({ rows: [1, { "a b": () => 1 }] })).toThrow(
    failure("unencodable", 'value.rows[1]["a b"] is a f'),
  );
  expect(() => encode(new Map([["k", Symbol()]]))).toThrow(failure("unencodable", "value.k is a symbol"));
  expect(() => encode({ ids: new Map().keys() })).toThrow(failure("unencodable", "value.ids is an iterator"));
  expect(() => encode([Promise.resolve()])).toThrow(expect.objectContaining({ hint: expect.stringMatching(/await/) }));
  expect(() => encode({ a: { toJSON: () => JSON.parse("{") } })).toThrow(failure("unencodable", "value.a could not"));
});

test("a cycle is named where it closes, even if it would pass the size limit first", () => {
  const node: Record<string, unknown> = { text: "x".repeat(100) };
  node.next = { back: node };
  for (const limit of [150, 1e6]) {
    expect(() => encode({ node }, limit)).toThrow(
      failure("unencodable", "value.node.next.back refers back to value.node,"),
    );
  }
});

test("nesting is allowed up to the limit, also for a part that was first met higher up", () => {
  const deepest = nest(MAX_DEPTH, 1n, (inner) => new Set([inner]));
  expect(encode(decode(encode(deepest)))).toBe(encode(deepest));
  expect(() => encode([deepest])).toThrow(failure("unencodable", "500 levels"));
  const shared = nest(400, "x".repeat(1000));
  expect(() => encode([shared, nest(200, shared)])).toThrow(failure("unencodable", "500 levels"));
});

test("an exponential graph and a huge sparse array are refused without being walked", () => {
  let reads = 0;
  const leaf = Object.defineProperty({}, "n", { enumerable: true, get: () => ++reads });
  expect(() => encode(nest(100, leaf, (inner) => [inner, inner]))).toThrow(failure("too_large"));
  expect(reads).toBeLessThan(1000);
  expect(() => encode(new Array(2 ** 32 - 1))).toThrow(failure("too_large"));
});

test.each([
  "",
  "~",
  "{secret",
  '~{"~":"constructor","v":""}',
  '~{"~":"bigint","v":"0x1"}',
  '~{"~":"map","v":[1]}',
  '~{"~":"Uint8Array","v":"!!!!"}',
  '~{"~":"Int32Array","v":"AQI="}',
  '~{"~":"regexp","v":["(",""]}',
  '~{"~a":1}',
])("the text %j is undecodable", (text) => {
  expect(() => decode(text)).toThrow(failure("undecodable"));
});

test("a __proto__ key stays a key", () => {
  for (const text of ['~{"__proto__":{"~":"set","v":[]}}', '~{"~~":1,"__proto__":{"admin":true}}']) {
    const value = decode(text) as object;
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    expect(Object.keys(value)).toContain("__proto__");
  }
});
