import fc from "fast-check";
import { expect, test } from "vitest";
import { toDisplayJson, toLosslessJson } from "./json.ts";

test("an undefined property is dropped, and dates and URLs become text", () => {
  const json = toLosslessJson({ a: undefined, at: [new Date(0)], url: new URL("https://a.example") });
  expect(json).toStrictEqual({ at: ["1970-01-01T00:00:00.000Z"], url: "https://a.example/" });
});

test.each([[undefined], [1n], [Number.NaN], [new Map()], [new Set()], [Buffer.of(1)], [new Date(Number.NaN)], [/a/]])(
  "%o is refused with its path and a remedy",
  (value) => {
    const refusal = { code: "invalid_arguments", message: expect.stringMatching(/^args\.a\[0\] is /) };
    expect(() => toLosslessJson({ a: [value] })).toThrow(
      expect.objectContaining({ ...refusal, hint: expect.any(String) }),
    );
  },
);

test("a cycle is refused, but a shared reference is copied", () => {
  const shared: unknown[] = [];
  expect((toLosslessJson([shared, shared]) as unknown[])[1]).not.toBe(shared);
  shared.push(shared);
  expect(() => toLosslessJson(shared)).toThrow("args[0] is part of a cycle");
  expect(toDisplayJson(shared)).toEqual(["[Circular]"]);
});

test("plain JSON is unchanged, with a __proto__ key too", () => {
  const unchanged = fc.property(fc.json(), (json) => {
    const value = JSON.parse(`{"__proto__":${json}}`);
    expect(JSON.stringify(toLosslessJson(value))).toBe(JSON.stringify(value));
    expect(JSON.stringify(toDisplayJson(value))).toBe(JSON.stringify(value));
  });
  fc.assert(unchanged, { seed: 1 });
});

test("everything that JSON lacks has a readable form", () => {
  const pairs: [unknown, unknown][] = [
    [undefined, null],
    [5n, "5"],
    [Number.NaN, "NaN"],
    [new Date(Number.NaN), "Invalid Date"],
    [new Map([["a", new Set([1])]]), { a: [1] }],
    [new Map([[1, /a/g]]), [[1, "/a/g"]]],
    [new TypeError("no"), { name: "TypeError", message: "no" }],
    [Uint8Array.of(1, 2), { type: "Uint8Array", base64: "AQI=" }],
  ];
  for (const [value, json] of pairs) expect(toDisplayJson(value)).toStrictEqual(json);
});
