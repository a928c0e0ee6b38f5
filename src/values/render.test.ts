import { format, inspect } from "node:util";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { render, renderLog } from "./render.ts";

const nest = (depth: number, wrap: (inner: unknown) => unknown) => Array.from({ length: depth }).reduce(wrap, 1);

test.each([
  [{ a: [1, -0, 2n, null, undefined], "b c": "it's\n\0\ud800", d: {}, e: [] }],
  [new Map([[{ k: 1 }, new Set(["a"])]])],
  [[new Date(0), new Date(Number.NaN), /a/g, Symbol("s"), Math.max, Object(1), new WeakMap()]],
  [[Uint8Array.of(1, 2), new Map(), new (class Point {})()]],
  [Object.assign(new Array(9), { 2: "x" })],
])("sample %# reads as it does in Node", (value) => {
  expect(render(value)).toBe(inspect(value, { depth: null, breakLength: Number.POSITIVE_INFINITY }));
});

test("an error shows its name, message and properties, and a URL its address", () => {
  const error = Object.assign(new TypeError("no", { cause: 1 }), { code: "x" });
  expect(render(error)).toBe("[TypeError: no] { code: 'x', cause: 1 }");
  expect(render(new URL("https://a.example"))).toBe("URL 'https://a.example/'");
});

test("no getter runs, and an object that throws does not spoil the rest", () => {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  const value = Object.defineProperty({ proxy }, "a", { enumerable: true, get: () => expect.unreachable() });
  expect(render(value)).toBe("{ proxy: [Unreadable], a: [Getter] }");
});

test("a cycle is marked, and a shared object is shown each time", () => {
  const shared = { n: 1 };
  const list: unknown[] = [shared, shared];
  list.push(list);
  expect(render(list)).toBe("[ { n: 1 }, { n: 1 }, [Circular] ]");
});

test.each([false, true])("deep nesting and exponential sharing give bounded text (multiline: %s)", (multiline) => {
  const deep = render(
    nest(100_000, (inner) => [inner]),
    { multiline },
  );
  expect(deep).toContain("[ 1 ]");
  expect(deep.length).toBeLessThan(500_000);
  const wide = render(
    nest(100, (inner) => [inner, inner]),
    { multiline },
  );
  expect(wide).toContain("[Repeated]");
  expect(wide.length).toBeLessThan(100_000);
});

test("only what does not fit on a line is spread", () => {
  const long = "x".repeat(70);
  expect(render({ a: [1], b: [long] }, { multiline: true })).toBe(`{\n  a: [ 1 ],\n  b: [\n    '${long}'\n  ]\n}`);
});

test("a cut is marked, keeps within the limit and reads no further", () => {
  const getPrototypeOf = vi.fn(() => null);
  const unread = new Proxy({}, { getPrototypeOf });
  expect(render(["😀".repeat(50), unread], { maxLength: 15 })).toBe("[ '😀😀… [cut]");
  expect(getPrototypeOf).not.toHaveBeenCalled();
  const within = fc.property(fc.anything(), fc.nat(60), (value, maxLength) => {
    const whole = render(value);
    if (whole.length <= maxLength) expect(render(value, { maxLength })).toBe(whole);
    expect(render(value, { maxLength }).length).toBeLessThanOrEqual(maxLength);
    expect(renderLog(["%j %s", value, value, value], maxLength).length).toBeLessThanOrEqual(maxLength);
  });
  fc.assert(within, { seed: 1 });
});

test.each([
  [[]],
  [["100%% %s"]],
  [["a", 1, "b", { c: "d" }]],
  [["%s is %d, %i, %f%%", "x", "1.5", 2.9, "3.5kg", "more"]],
  [["%j %O %cplain %x %s %", { a: [1] }, "q", "color: red"]],
  [["%d %d %s", 5n, {}, -0]],
  [[1, "%s", 2]],
])("console.log of %o prints what Node prints", (args) => {
  expect(renderLog(args)).toBe(format(...args));
});

test("billions of holes are passed in one step", () => {
  expect(render(new Array(2 ** 32 - 1))).toBe("[ <4294967295 empty items> ]");
});
