import fc from "fast-check";
import { expect } from "vitest";
import { awkwardJson, fuzz, spoiled } from "../../test/support/fuzz.ts";
import { checkArguments } from "./check-arguments.ts";
import { normalizeSchema } from "./schema-dialects.ts";

/** One rule as each dialect spells it, and as a plain test. */
interface Rule {
  spell(dialect: string): object;
  holds(value: unknown): boolean;
}

const OPENAPI = "";
const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const LATEST = "https://json-schema.org/draft/2020-12/schema";
/** Names that are keywords too. */
const NAMES = ["id", "nullable", "required", "$schema", "enum", "items"];

const printable = (rule: Rule) =>
  Object.assign(rule, { [fc.toStringMethod]: () => JSON.stringify(rule.spell(LATEST)) });

const above = (bound: number): Rule => ({
  spell: (dialect) => {
    const flagged = dialect === OPENAPI || dialect === DRAFT_4;
    return { type: "number", ...(flagged ? { minimum: bound, exclusiveMinimum: true } : { exclusiveMinimum: bound }) };
  },
  holds: (value) => typeof value === "number" && value > bound,
});
const among = (values: number[]): Rule => ({
  spell: () => ({ enum: values }),
  holds: (value) => values.includes(value as number),
});
const orNull = (inner: Rule): Rule => ({
  spell: (dialect) =>
    dialect === OPENAPI
      ? { ...inner.spell(dialect), nullable: true }
      : { anyOf: [inner.spell(dialect), { type: "null" }] },
  holds: (value) => value === null || inner.holds(value),
});
const either = (rules: Rule[]): Rule => ({
  spell: (dialect) => ({ anyOf: rules.map((rule) => rule.spell(dialect)) }),
  holds: (value) => rules.some((rule) => rule.holds(value)),
});
const not = (inner: Rule): Rule => ({
  spell: (dialect) => ({ not: inner.spell(dialect) }),
  holds: (value) => !inner.holds(value),
});
const startsWith = (inner: Rule): Rule => ({
  spell: (dialect) => ({ type: "array", [dialect === LATEST ? "prefixItems" : "items"]: [inner.spell(dialect)] }),
  holds: (value) => Array.isArray(value) && (value.length === 0 || inner.holds(value[0])),
});
const having = ([name, inner]: [string, Rule]): Rule => ({
  spell: (dialect) => ({ type: "object", properties: { [name]: inner.spell(dialect) }, required: [name] }),
  holds: (value) => Object.hasOwn(Object(value), name) && inner.holds(Object(value)[name]),
});

const { rule } = fc.letrec<{ rule: Rule }>((tie) => ({
  rule: fc.oneof(
    { maxDepth: 3 },
    fc.nat(1).map(above),
    fc.subarray([0, 1]).map(among),
    ...[orNull, orNull, not, startsWith].map((wrap) => tie("rule").map(wrap)),
    fc.tuple(tie("rule"), tie("rule")).map(either),
    fc.tuple(fc.constantFrom(...NAMES), tie("rule")).map(having),
  ),
}));

const SIMPLE = [null, 0, 1, 2, "a"];
const VALUES = SIMPLE.flatMap((value) => [value, [value, 0], Object.fromEntries(NAMES.map((name) => [name, value]))]);
const cases = fc.tuple(rule.map(printable), fc.constantFrom(OPENAPI, OPENAPI, DRAFT_4, DRAFT_7, LATEST));

fuzz("a rule accepts the same values in every dialect", 50, cases, async ([each, dialect]) => {
  const tool = { name: "t", input: { ...(dialect && { $schema: dialect }), ...each.spell(dialect) } };
  for (const value of VALUES) {
    const { faults, warning } = await checkArguments(tool, value);
    expect([value, faults.length === 0, warning]).toEqual([value, each.holds(value), undefined]);
  }
});

const KEYWORDS = [...NAMES, "$ref", "$dynamicRef", "allOf", "type", "properties", "#"];
const damaged = spoiled(
  cases.map(([each, dialect]) => ({ $schema: dialect, ...each.spell(dialect) })),
  KEYWORDS,
);

fuzz("any JSON is left as it is, and gives a verdict", 50, fc.tuple(damaged, awkwardJson(NAMES)), async (each) => {
  const [input, args] = each;
  const before = JSON.stringify(each);
  normalizeSchema(input);
  expect(await checkArguments({ name: "t", input }, args)).toMatchObject({ faults: expect.any(Array) });
  expect(JSON.stringify(each)).toBe(before);
});
