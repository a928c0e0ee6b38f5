import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesGlob } from "./glob.ts";

test.each([
  ["*.delete_*", "a.b/c\n.delete_row", true],
  ["files.write_*", "filesXwrite_a", false],
  ["bank.open", "bank.open\n", false],
  ["a?c", "a😀c", true],
  ["[a]+", "[a]+", true],
  ["**", "", true],
  ["?", "", false],
])("%j against %j is %s", (pattern, text, expected) => {
  expect(matchesGlob(pattern, text)).toBe(expected);
});

test("it agrees with the equivalent regular expression", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "😀", "\n", "*", "?"), maxLength: 6 });
  const agrees = fc.property(text, text, (pattern, subject) => {
    const expression = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`, "su");
    return matchesGlob(pattern, subject) === expression.test(subject);
  });
  expect(fc.check(agrees, { seed: 1, numRuns: 5000 }).counterexample).toBeNull();
});

test("many stars against a long near miss still give an answer", () => {
  expect(matchesGlob(`${"*a".repeat(100)}*b`, "a".repeat(100_000))).toBe(false);
});
