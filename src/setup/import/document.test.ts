import fc from "fast-check";
import { expect, test } from "vitest";
import { editDocument, parseDocument } from "./document.ts";

test("adding and removing JSON keys keeps every comment, however the file is laid out", () => {
  const gap = fc.constantFrom("", " ", "\n", "\n\t", " /* c, } */ ", " // c\n");
  const member = fc.tuple(gap, gap, gap);
  const property = fc.property(
    fc.array(member, { maxLength: 4 }),
    fc.boolean(),
    gap,
    fc.nat(4),
    (gaps, trailing, last, gone) => {
      const members = gaps.map(([before, after], index) => `${before}"k${index}": [${index}]${after}`);
      const text = `{"s":{${members.join(",")}${trailing && members.length > 0 ? "," : ""}${last}}}`;
      const result = editDocument(text, "a.json", [
        { kind: "remove", path: ["s", `k${gone}`] },
        { kind: "add", path: ["s", "new", "list"], value: "x" },
      ]);
      const kept = gaps.map((_, index) => [`k${index}`, [index]]).filter((_, index) => index !== gone);
      expect(parseDocument(result, "a.json")).toEqual({ s: { ...Object.fromEntries(kept), new: { list: ["x"] } } });
      expect(result.match(/ c\b/g)).toEqual(text.match(/ c\b/g));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['# a\u2028[\ns.a = 1\nb = "[\\"\\\\"\n', '# a\u2028[\nb = "[\\"\\\\"\n'],
  ["[s]\na = { x = 1 }\nb.x = 2\n", "[s]\nb.x = 2\n"],
  ["s.a.x = 1\n[t]\nv = '''\n[s.a]\n'''\n[ s . 'a' . env ]\ny = \"]#\"", "[t]\nv = '''\n[s.a]\n'''\n"],
  ["[s.ab]\nx = 1\n\n[s.a]\nx = [\n[1],\n]\n\n# t\n[t]\nx = 1\n", "[s.ab]\nx = 1\n\n# t\n[t]\nx = 1\n"],
])("a TOML table is cut however it is written: %j", (text, result) => {
  expect(editDocument(text, "a.toml", [{ kind: "remove", path: ["s", "a"] }])).toBe(result);
});

test("a list in a TOML table can be replaced", () => {
  const result = editDocument('[s.a]\nx = 1\nl = ["p"]\n', "a.toml", [
    { kind: "set", path: ["s", "a", "l"], value: ["p", "q"] },
  ]);
  expect(parseDocument(result, "a.toml")).toEqual({ s: { a: { x: 1, l: ["p", "q"] } } });
});

test.each([
  ["a.toml", "s = { a = { x = 1 }, b = 2 }\n"],
  ["a.json", '{ "s": { "a": 1, "a": 2 } }'],
])("an edit of %s that would not hold is refused", (file, text) => {
  expect(() => editDocument(text, file, [{ kind: "remove", path: ["s", "a"] }])).toThrow("Cannot change s.a");
});

test("a TOML file with a string of many megabytes can be changed", () => {
  const kept = `b = """${"x".repeat(12e6)}"""\n`;
  expect(editDocument(`s.a = 1\n${kept}`, "a.toml", [{ kind: "remove", path: ["s", "a"] }]) === kept).toBe(true);
});
