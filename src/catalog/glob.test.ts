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

test("many stars against a long near miss still give an answer", () => {
  expect(matchesGlob(`${"*a".repeat(100)}*b`, "a".repeat(100_000))).toBe(false);
});
