// The pieces that schemas are made of. Each words its own fault, and none quotes the value that it was given.
import * as z from "zod/mini";
import { nearest } from "../catalog/nearest.ts";
import type { KeyPath, Mistake } from "./mistake.ts";

type Shape = z.ZodMiniType;

/** A zod issue has one message, so the problem and the fix travel as its two lines. */
export function fault(problem: string, fix: string): { error: string } {
  return { error: `${problem}\n${fix}` };
}

export const text = z
  .string(fault("must be a string", "Write it in double quotes."))
  .check(z.refine((value) => !value.includes("\0"), fault("holds a NUL character", "Remove it.")));

export const filledText = text.check(z.minLength(1, fault("is empty", "Give it a value, or remove it.")));

export const flag = z.boolean(fault("must be true or false", "Write it without quotes."));

export const callback = z.custom((value) => typeof value === "function", fault("must be a function", "Pass one."));

export function wholeNumber(least: number, most: number): Shape {
  return z.custom(
    (value) => typeof value === "number" && Number.isInteger(value) && value >= least && value <= most,
    fault(`must be a whole number from ${least} to ${most}`, "Write it without quotes or a unit."),
  );
}

export function oneOf(words: readonly string[]): Shape {
  return z.enum(words, fault("has a value that Pawl does not know", `Use one of: ${words.join(", ")}.`));
}

export function listOf(item: Shape): Shape {
  return z.array(item, fault("must be a list", "Put its items in square brackets."));
}

export function namesTo(value: Shape): Shape {
  return z.record(z.string(), value, fault("must be an object", 'Write it as { "name": … }.'));
}

/** An object with these methods, such as a store. */
export function part(noun: string, methods: readonly string[]): Shape {
  return z.custom(
    (value) =>
      typeof value === "object" &&
      value !== null &&
      methods.every((method) => typeof Reflect.get(value, method) === "function"),
    fault(`must be ${noun}`, `Pass an object with the methods ${methods.join(", ")}.`),
  );
}

/** An object of optional keys and no others. `advice` answers wrong keys that are not typos. */
export function keys(shapes: Record<string, Shape>, advice: Record<string, string> = {}): Shape {
  const known = Object.keys(shapes);
  const optional = Object.fromEntries(Object.entries(shapes).map(([key, shape]) => [key, z.optional(shape)]));
  return z.strictObject(optional, {
    error(issue) {
      const choices = `The keys here are: ${known.join(", ")}.`;
      if (issue.code !== "unrecognized_keys") return fault("must be an object", choices).error;
      const key = issue.keys[0] ?? "";
      const meant = nearest(key, known);
      const fix = (Object.hasOwn(advice, key) && advice[key]) || (meant ? `Did you mean "${meant}"?` : choices);
      return fault("is not a known key", fix).error;
    },
  });
}

export function firstMistake(shape: Shape, value: unknown): Mistake | undefined {
  const issue = shape.safeParse(value).error?.issues[0];
  return issue && toMistake(issue, []);
}

function toMistake(issue: z.core.$ZodIssue, parent: KeyPath): Mistake {
  const path = [...parent, ...issue.path.map((step) => (typeof step === "number" ? step : String(step)))];
  if (issue.code === "invalid_union") {
    // The branch that took the value's type says more than the union can.
    const inner = issue.errors
      .map(([first]) => first)
      .find((first) => first && (first.path.length > 0 || first.code !== "invalid_type"));
    if (inner) return toMistake(inner, path);
  }
  if (issue.code === "unrecognized_keys") path.push(issue.keys[0] ?? "");
  const [problem = "is not valid", fix = "Correct it, or remove it."] = issue.message.split("\n");
  return { path, problem, fix };
}
