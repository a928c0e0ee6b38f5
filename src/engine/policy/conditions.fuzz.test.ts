import { posix } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { awkwardJson, fuzz } from "../../../test/support/fuzz.ts";
import { matchesGlob } from "../../catalog/glob.ts";
import { conditionsHold } from "./conditions.ts";

const textOf = (units: string[], maxLength: number) => fc.string({ unit: fc.constantFrom(...units), maxLength });
const glob = textOf(["a", "b", "😀", "\n", "*", "?"], 6);

fuzz("a glob agrees with the equivalent regular expression", 3000, fc.tuple(glob, glob), ([pattern, text]) => {
  const expression = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`, "su");
  expect(matchesGlob(pattern, text)).toBe(expression.test(text));
});

const path = textOf(["/", "/", "..", "../", ".", "out", "out/", "x"], 7);
const folder = fc.constantFrom("/out", "/out/", "/", "out", "./out/x", ".", "..", "../out", "/x/../out");

fuzz(
  "a path is permitted only inside its folder, and always restricted there",
  1500,
  fc.tuple(folder, path),
  (each) => {
    const [under, given] = each;
    const holds = (rule: "permits" | "restricts") => conditionsHold({ path: { under } }, { path: given }, rule);
    for (const start of ["/", "/out", "/x/out/x"]) {
      const way = posix.relative(posix.resolve(start, under), posix.resolve(start, given));
      if (way.split("/")[0] === "..") expect(holds("permits"), start).toBe(false);
      else expect(holds("restricts"), start).toBe(true);
    }
  },
);

const json = awkwardJson(["a", "0"]);
const condition = fc.oneof(
  glob,
  fc.constantFrom(null, true, 0),
  fc.record(
    { equals: json, in: fc.array(json, { maxLength: 2 }), glob, under: path, lt: fc.nat(2) },
    { requiredKeys: [] },
  ),
);
const when = fc.dictionary(fc.constantFrom("a", "a.a", "a.0", "toString", "__proto__.a"), condition, { maxKeys: 2 });

fuzz("what a condition permits, it also restricts", 400, fc.tuple(when, json), ([conditions, a]) => {
  const [permits, restricts] = ["permits", "restricts"].map((rule) => conditionsHold(conditions, { a }, rule));
  expect(permits && !restricts).toBe(false);
});
