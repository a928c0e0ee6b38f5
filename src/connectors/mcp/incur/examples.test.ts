import { expect, test } from "vitest";
import { examplesOf } from "./examples.ts";

const text = { type: "string" };
const options = {
  properties: { n: { type: "integer" }, dry: { type: "boolean" }, tags: { type: "array", items: text }, o: {} },
};
const read = (line: string, properties: object) =>
  examplesOf({ name: "pr add", schema: { args: { properties }, options }, examples: [{ command: `pr add${line}` }] });

test("an example's line is read back into typed arguments", () => {
  expect(read("", {})).toEqual([{}]);
  expect(read(" fix it --n 2 --dry false --tags a,b", { title: text })).toEqual([
    { title: "fix it", n: 2, dry: false, tags: ["a", "b"] },
  ]);
  expect(read(" a 7", { from: text, to: { type: "number" } })).toEqual([{ from: "a", to: 7 }]);
});

test.each([" a b c", " a b --o [object Object]", " a b --other 1", " a b --n many"])(
  "the example `%s`, which lost something in print, is left out",
  (line) => expect(read(line, { from: text, to: text })).toEqual([]),
);
