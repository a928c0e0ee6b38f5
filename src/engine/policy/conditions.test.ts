import { expect, test } from "vitest";
import type { Condition } from "../../catalog/rules.ts";
import { conditionsHold } from "./conditions.ts";

test.each<[Condition, unknown, boolean, boolean]>([
  ["*.md", "a.md", true, true],
  ["*.md", "a.txt", false, false],
  ["*.md", ["a.md", "b.txt"], false, true],
  ["*.md", [], false, false],
  ["*.md", undefined, false, false],
  [true, true, true, true],
  [true, "true", false, true],
  [null, null, true, true],
  [{ gt: 100 }, 101n, true, true],
  [{ gt: 100 }, "1000", false, true],
  [{ gte: 1, lt: 5 }, 5, false, false],
  [{ in: ["eur", "usd"] }, "gbp", false, false],
  [{ equals: [1, 2] }, [1, 2], true, true],
  [{ under: "/srv/out" }, "/srv/out/a/b", true, true],
  [{ under: "/srv/out" }, "/srv/outside", false, false],
  [{ under: "/srv/out" }, "/srv/out/../keys", false, false],
  [{ under: "/srv/out" }, "out/a", false, true],
  [{ under: "/srv/out" }, "/srv/keep/z\\..\\..\\out\\y", false, true],
  [{ under: "/srv/out" }, "/srv/out/..\\keys", false, true],
  [{ under: "/srv/out" }, "/srv/out/%2e%2e/keys", false, true],
  [{ under: "/srv/out" }, "file:///srv/out/a", false, true],
  [{ under: "~/.ssh" }, "/home/me/.ssh/id", false, true],
  [{ under: "out" }, "./out/a", true, true],
  [{ under: "out" }, "../work/out/a", false, true],
  [{ under: ".." }, "a", false, true],
  [{ under: "../out" }, "a", false, true],
  [{ under: "../out" }, "../out/a", true, true],
  [{ under: "." }, "a/b", true, true],
  [{ under: "." }, "a/../../b", false, true],
])("%o on %o: a rule that permits gives %s, one that restricts %s", (condition, value, permits, restricts) => {
  expect(conditionsHold({ "a.b": condition }, { a: { b: value } }, "permits")).toBe(permits);
  expect(conditionsHold({ "a.b": condition }, { a: { b: value } }, "restricts")).toBe(restricts);
});

test("a path runs through lists, and never into the prototype", () => {
  const when = { "files.path": "docs/*" };
  expect(conditionsHold(when, { files: [{ path: "docs/a" }, { path: "docs/b" }] }, "permits")).toBe(true);
  expect(conditionsHold(when, { files: [{ path: "docs/a" }, {}] }, "permits")).toBe(false);
  expect(conditionsHold({ "constructor.name": "Object" }, {}, "permits")).toBe(false);
});
