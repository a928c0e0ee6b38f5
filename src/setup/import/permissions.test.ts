import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesGlob } from "../../catalog/glob.ts";
import { toolGlobs } from "./permissions.ts";

test("a tool fits a remainder just when the client's name for it fits the client's rule", () => {
  const text = (units: string) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 5 });
  const property = fc.property(text("ab_*?"), text("ab_"), text("ab_"), (pattern, prefix, tool) => {
    expect(toolGlobs(pattern, prefix).some((rest) => matchesGlob(rest, tool))).toBe(
      matchesGlob(pattern, prefix + tool),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
