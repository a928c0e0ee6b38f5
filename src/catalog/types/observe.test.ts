import fc from "fast-check";
import { expect, test } from "vitest";
import { observeShape } from "./observe.ts";
import { schemaToTypeScript } from "./schema-to-type.ts";

const learn = (...values) => values.reduce((known, value) => observeShape(known, value), undefined);
const typeOf = (...values) => schemaToTypeScript(learn(...values), "T", { open: false }).slice("type T = ".length, -2);

test("results merge: a key that was once missing is optional, and kinds add up", () => {
  expect(typeOf({ id: 1, tags: [], note: "x" }, { id: null, tags: ["a"], more: true })).toBe(
    "{ id: number | null; tags: string[]; note?: string; more?: boolean }",
  );
});

test("values that JSON lacks keep their kinds, and a Map keeps none of its keys", () => {
  expect(typeOf({ a: 1n, b: new Date(), c: new Uint8Array(1), d: new Map([["secret", 1]]), e: new Set(["x"]) })).toBe(
    "{ a: bigint; b: Date; c: Uint8Array; d: Map<unknown, number>; e: Set<string> }",
  );
  expect(typeOf(undefined)).toBe("undefined");
});

test.each([
  "42",
  "a@example.com",
  "src/main.ts",
  "README.md",
  "2026-01-02",
  "f47ac10b-58cc-4372-a567-0e02b2c3d479",
  "cus_NffrFeUfNV2Hib",
  "U024BE7LH",
  "PROJ-12",
  "deadbeefcafe",
  "two words",
])("the key %s is data, and is not kept", (key) => {
  expect(typeOf({ [key]: 1 })).toBe("{ [key: string]: number }");
  expect(JSON.stringify(learn({ a: 1, b: 1, c: 1, d: 1, [key]: 1 }))).not.toContain(key);
});

test.each([
  "html_url",
  "createdAt",
  "sha256",
  "address_line1",
  "_id",
  "@odata.nextLink",
  "content-type",
  "名前",
  "__proto__",
])("the key %s is a field", (key) => expect(Object.keys(learn({ [key]: 1 }).properties)).toEqual([key]));

test("wide objects, many records alike, and keys that keep changing become an index signature", () => {
  const word = (n) => `k${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
  const keyed = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, n) => [word(n), value]));
  expect(typeOf(keyed(500, 1))).toBe("{ [key: string]: number }");
  expect(typeOf(keyed(10, { age: 1 }))).toBe("{ [key: string]: { age: number } }");
  expect(typeOf(...Array.from({ length: 200 }, (_, n) => ({ [word(n)]: 1 })))).toBe("{ [key: string]: number }");
});

test("a huge, deep or circular result gives a small shape after a bounded look", () => {
  let reads = 0;
  const wide = new Proxy(
    {},
    {
      ownKeys: () => [..."abcdefgh"],
      getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
      get: () => {
        reads++;
        return rows;
      },
    },
  );
  const rows = Array(1_000_000).fill(wide);
  expect(JSON.stringify(learn(rows, rows, rows)).length).toBeLessThan(30_000);
  expect(reads).toBeLessThan(200_000);
});

test("seeing a result again teaches nothing, and what was known is never changed", () => {
  const value = fc.anything({ key: fc.constantFrom("a", "b", "c", "7"), withMap: true, withDate: true, maxDepth: 3 });
  const property = fc.property(value, value, (first, second) => {
    const known = learn(first, first);
    const before = JSON.stringify(known);
    const merged = learn(first, second, second);
    observeShape(known, second);
    expect(JSON.stringify(known)).toBe(before);
    const stored = JSON.parse(JSON.stringify(merged));
    expect(observeShape(stored, second)).toBe(stored);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
